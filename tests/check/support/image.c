/* A frame as float64 planes, one for each component, in the format's own units.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "image.h"

#include <math.h>
#include <string.h>

#include "runner.h"

static int
component_size (const TestFormat *format, int component, int size, int subsampling)
{
  if (!format->components[component].step)
    return 0;
  return component == 1 || component == 2 ? (size + subsampling - 1) / subsampling : size;
}

int
test_video_component_width (const TestVideo *video, int component)
{
  return component_size (video->format, component, video->width, video->format->sub_x);
}

int
test_video_component_height (const TestVideo *video, int component)
{
  return component_size (video->format, component, video->height, video->format->sub_y);
}

gboolean
test_video_lacks_sample (const TestVideo *video, int component, int x)
{
  if (component != 2 || x != video->width / 2)
    return FALSE;
  return g_str_equal (video->format->name, "UYVP")
      ? video->width % 8 == 3
      : video->width % 6 == 3 && g_str_has_suffix (video->format->name, "LE32");
}

double
test_format_coarsen (const TestFormat *format, int component, double code)
{
  if (!format->group)
    return code;
  double unit = test_format_max (format) / ((1 << format->group->fields[component].bits) - 1);
  return round (round (code / unit) * unit);
}

/* Makes an image of codes one that its format can hold. */
static TestImage *
coarsen (TestImage *image)
{
  for (int c = 0; image->video.format->group && c < 4; c++)
    for (int y = 0; y < image->planes[c].height; y++)
      for (int x = 0; x < image->planes[c].width; x++) {
        double *sample = test_image_at (image, c, x, y);
        *sample = test_video_lacks_sample (&image->video, c, x)
            ? sample[-1]
            : test_format_coarsen (image->video.format, c, *sample);
      }
  return image;
}

static gsize
n_samples (const TestPlane *plane)
{
  return (gsize) plane->width * plane->height;
}

TestImage *
test_image_new (const TestVideo *video)
{
  TestImage *image = g_new0 (TestImage, 1);
  image->video = *video;
  for (int c = 0; c < 4; c++) {
    TestPlane *plane = &image->planes[c];
    plane->width = test_video_component_width (video, c);
    plane->height = test_video_component_height (video, c);
    plane->data = g_new0 (double, n_samples (plane));
    plane->span = test_format_max (video->format) - test_format_min (video->format);
  }
  return image;
}

TestImage *
test_image_new_random (const TestVideo *video)
{
  const TestFormat *format = video->format;
  TestImage *image = test_image_new (video);
  int min = (int) test_format_min (format), max = (int) test_format_max (format);
  for (int c = 0; c < 4; c++)
    for (gsize i = 0; i < n_samples (&image->planes[c]); i++)
      image->planes[c].data[i] = test_format_is_float (format)
          ? test_format_quantize (format, test_random_double (-0.25, 1.25))
          : test_random_int (min, max);
  return coarsen (image);
}

TestImage *
test_image_new_flat (const TestVideo *video, double first, double second, double third)
{
  const double color[] = { first, second, third, test_format_max (video->format) };
  TestImage *image = test_image_new (video);
  for (int c = 0; c < 4; c++)
    for (gsize i = 0; i < n_samples (&image->planes[c]); i++)
      image->planes[c].data[i] = color[c];
  return image;
}

TestImage *
test_image_new_numbered (const TestVideo *video, guint number)
{
  TestImage *image = test_image_new (video);
  double unit = test_format_max (video->format) / 255;
  for (int c = 0; c < 4; c++)
    for (int y = 0; y < image->planes[c].height; y++)
      for (int x = 0; x < image->planes[c].width; x++) {
        guint level =
            16 + (number * (37 + 22 * c) + x * (3 + c) + y * (7 - c)) % TEST_NUMBERED_PERIOD;
        *test_image_at (image, c, x, y) = test_format_quantize (video->format, level * unit);
      }
  return coarsen (image);
}

TestImage *
test_image_copy (const TestImage *image)
{
  TestImage *copy = g_memdup2 (image, sizeof *image);
  for (int c = 0; c < 4; c++)
    copy->planes[c].data =
        g_memdup2 (image->planes[c].data, n_samples (&image->planes[c]) * sizeof (double));
  return copy;
}

void
test_image_free (TestImage *image)
{
  for (int c = 0; c < 4; c++)
    g_free (image->planes[c].data);
  g_free (image);
}

double
test_format_quantize (const TestFormat *format, double value)
{
  if (format->sample == TEST_F32)
    return (float) value;
  if (format->sample == TEST_F16)
    return test_half_to_double (test_half_from_double (value));
  if (isnan (value))
    return 0;
  return fmin (fmax (floor (value + 0.5), test_format_min (format)), test_format_max (format));
}

void
test_image_quantize (TestImage *image)
{
  for (int c = 0; c < 4; c++) {
    TestPlane *plane = &image->planes[c];
    for (gsize i = 0; i < n_samples (plane); i++)
      plane->data[i] = test_format_quantize (image->video.format, plane->data[i]);
  }
  coarsen (image);
}

guint16
test_half_from_double (double value)
{
  int sign = signbit (value) ? 0x8000 : 0;
  double magnitude = fabs (value);
  if (isnan (value))
    return 0x7e00;
  if (magnitude >= 65520)
    return sign | 0x7c00;
  /* A mantissa that rounds up to 2048 carries into the exponent by itself. */
  int exponent = magnitude < 0x1p-14 ? -14 : ilogb (magnitude);
  return sign | (((exponent + 14) << 10) + (int) nearbyint (ldexp (magnitude, 10 - exponent)));
}

double
test_half_to_double (guint16 bits)
{
  int exponent = (bits >> 10) & 31, mantissa = bits & 1023;
  double magnitude = exponent ? ldexp (1024 + mantissa, exponent - 25) : ldexp (mantissa, -24);
  if (exponent == 31)
    magnitude = mantissa ? NAN : INFINITY;
  return bits & 0x8000 ? -magnitude : magnitude;
}
