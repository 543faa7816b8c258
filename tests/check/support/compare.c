/* Compares images, exactly or at the accuracy that the elements promise.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "compare.h"

#include <math.h>

#include "runner.h"

#define MAX_LISTED 6

static gboolean
sample_matches (
    const TestFormat *format, int c, double actual, double expected, double span, TestMatch match)
{
  double stored = test_format_quantize (format, expected);
  /* A narrow field is rounded from a code of the format's depth, and the tolerance is on that. */
  if (format->group) {
    int slack = match != TEST_EXACT && isfinite (expected);
    return actual >= test_format_coarsen (format, c, stored - slack) &&
        actual <= test_format_coarsen (format, c, stored + slack);
  }
  if (actual == stored || (isnan (actual) && isnan (stored)))
    return TRUE;
  if (match == TEST_EXACT || !isfinite (expected))
    return FALSE;
  if (match == TEST_8_BITS) {
    double step = MAX (test_format_is_float (format) ? span / 255 : 1, span / 255);
    if (fabs (round (actual / step) - round (stored / step)) <= 1)
      return TRUE;
  }
  if (!test_format_is_float (format))
    return fabs (actual - stored) == 1 && actual <= test_format_max (format);

  double tolerance = 1e-4 * span;
  if (format->sample == TEST_F16)
    tolerance += ldexp (1, ilogb (fmax (fabs (expected), 0x1p-14)) - 10);
  return fabs (actual - expected) <= tolerance;
}

static void
describe_plane (
    GString *text, const TestImage *actual, const TestImage *expected, int c, TestMatch match)
{
  static const char *const names[] = {
    [TEST_YUV] = "YUVA", [TEST_RGB] = "RGBA", [TEST_GRAY] = "Y", [TEST_BAYER] = "S"
  };
  const TestFormat *format = expected->video.format;
  const TestPlane *plane = &expected->planes[c];
  int wrong = 0, left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;
  double worst = 0;

  if (c == TEST_ALPHA && format->padded)
    match = TEST_EXACT;
  for (int y = 0; y < plane->height; y++)
    for (int x = 0; x < plane->width; x++) {
      double got = *test_image_at (actual, c, x, y), wanted = *test_image_at (expected, c, x, y);
      if (sample_matches (format, c, got, wanted, plane->span, match) ||
          test_video_lacks_sample (&expected->video, c, x))
        continue;
      if (wrong++ < MAX_LISTED)
        g_string_append_printf (
            text, "\n  %c(%d,%d) is %.7g, not %.7g", names[format->family][c], x, y, got, wanted);
      worst = fmax (worst, fabs (got - test_format_quantize (format, wanted)));
      left = MIN (left, x);
      top = MIN (top, y);
      right = MAX (right, x);
      bottom = y;
    }
  if (wrong)
    g_string_append_printf (text, "\n  %c: %d of %d wrong, by up to %.7g, in (%d,%d)-(%d,%d)",
        names[format->family][c], wrong, plane->width * plane->height, worst, left, top, right,
        bottom);
}

char *
test_image_difference (const TestImage *actual, const TestImage *expected, TestMatch match)
{
  const TestVideo *got = &actual->video, *wanted = &expected->video;
  if (got->format != wanted->format || got->width != wanted->width || got->height != wanted->height)
    return g_strdup_printf ("got %s %dx%d, not %s %dx%d", got->format->name, got->width,
        got->height, wanted->format->name, wanted->width, wanted->height);

  g_autoptr (GString) text = g_string_new (NULL);
  for (int c = 0; c < 4; c++)
    describe_plane (text, actual, expected, c, match);
  if (!text->len)
    return NULL;
  return g_strdup_printf (
      "%s %dx%d differs:%s", got->format->name, got->width, got->height, text->str);
}

void
test_assert_image_at (
    const char *file, int line, const TestImage *actual, const TestImage *expected, TestMatch match)
{
  char *difference = test_image_difference (actual, expected, match);
  if (difference)
    test_fail_at (file, line, "%s", difference);
}

double
test_image_psnr (const TestImage *actual, const TestImage *expected)
{
  double sum = 0, count = 0;
  for (int c = 0; c < TEST_ALPHA; c++) {
    const TestPlane *plane = &expected->planes[c];
    g_assert_cmpint (actual->planes[c].width, ==, plane->width);
    g_assert_cmpint (actual->planes[c].height, ==, plane->height);
    for (int i = 0; i < plane->width * plane->height; i++) {
      sum += pow ((actual->planes[c].data[i] - plane->data[i]) / plane->span, 2);
      count++;
    }
  }
  return 10 * log10 (count / sum);
}
