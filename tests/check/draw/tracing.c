/* Has Cairo draw shapes enlarged, since its own antialiasing has only 15 rows to a pixel.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tracing.h"

#include <math.h>

#define ZOOM 8
#define WHITE 65535.0

const int ref_coco_bones[][2] = { { 15, 13 }, { 13, 11 }, { 16, 14 }, { 14, 12 }, { 11, 12 },
  { 5, 11 }, { 6, 12 }, { 5, 6 }, { 5, 7 }, { 6, 8 }, { 7, 9 }, { 8, 10 }, { 1, 2 }, { 0, 1 },
  { 0, 2 }, { 1, 3 }, { 2, 4 }, { 3, 5 }, { 4, 6 } };

RefTrace *
ref_trace_new (const TestVideo *video)
{
  cairo_surface_t *surface =
      cairo_image_surface_create (CAIRO_FORMAT_A8, ZOOM * video->width, ZOOM * video->height);
  cairo_t *cairo = cairo_create (surface);

  cairo_surface_destroy (surface);
  cairo_scale (cairo, ZOOM, ZOOM);
  cairo_set_tolerance (cairo, 0.01);
  cairo_set_fill_rule (cairo, CAIRO_FILL_RULE_EVEN_ODD);
  cairo_set_line_cap (cairo, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cairo, CAIRO_LINE_JOIN_ROUND);
  return cairo;
}

void
ref_trace_path (RefTrace *trace, const double *numbers, int n_points)
{
  cairo_new_sub_path (trace);
  for (int i = 0; i < 2 * n_points; i += 2)
    cairo_line_to (trace, numbers[i], numbers[i + 1]);
}

void
ref_trace_stroke (RefTrace *trace, double width)
{
  cairo_set_line_width (trace, width);
  cairo_stroke (trace);
}

void
ref_trace_fill (RefTrace *trace, double grow)
{
  cairo_close_path (trace);
  cairo_fill_preserve (trace);
  ref_trace_stroke (trace, 2 * grow);
}

double
ref_trace_at (RefTrace *trace, int x, int y)
{
  cairo_surface_t *surface = cairo_get_target (trace);
  const guchar *data = cairo_image_surface_get_data (surface);
  int stride = cairo_image_surface_get_stride (surface), sum = 0;

  g_assert_cmpint (cairo_status (trace), ==, CAIRO_STATUS_SUCCESS);
  cairo_surface_flush (surface);
  for (int i = 0; i < ZOOM * ZOOM; i++)
    sum += data[(ZOOM * y + i / ZOOM) * stride + ZOOM * x + i % ZOOM];
  return sum / (255.0 * ZOOM * ZOOM);
}

void
ref_assert_coverage (const TestImage *drawn, RefTrace *trace, int alpha)
{
  for (int y = 0; y < drawn->video.height; y++)
    for (int x = 0; x < drawn->video.width; x++) {
      double actual = *test_image_at (drawn, 0, x, y) / WHITE * 255 / alpha;
      double expected = ref_trace_at (trace, x, y);

      test_assert (fabs (actual - expected) <= 1 / 16.0, "%d,%d is covered by %.3f and not %.3f", x,
          y, actual, expected);
    }
}

void
ref_assert_hidden (const TestImage *drawn, RefTrace *least, RefTrace *most)
{
  for (int y = 0; y < drawn->video.height; y++)
    for (int x = 0; x < drawn->video.width; x++) {
      double value = *test_image_at (drawn, 0, x, y);

      test_assert (value == 0 || value == WHITE, "%d,%d is half hidden", x, y);
      if (value == 0)
        test_assert (ref_trace_at (least, x, y) == 0, "%d,%d is touched, but shows", x, y);
      else
        test_assert (ref_trace_at (most, x, y) > 0, "%d,%d is hidden, but not touched", x, y);
    }
}

typedef struct
{
  const TestImage *drawn;
  guint32 argb;
} Stencil;

/* Coverage comes in 256ths, which undoes the stencil's own rounding. */
static void
shade_stencil (int x, int y, double rgba[4], gconstpointer data)
{
  const Stencil *stencil = data;
  double alpha = (stencil->argb >> 24) / 255.0;

  rgba[3] = alpha * round (*test_image_at (stencil->drawn, 0, x, y) / WHITE / alpha * 256) / 256;
  for (int c = 0; c < 3; c++)
    rgba[c] = rgba[3] * ((stencil->argb >> (16 - 8 * c)) & 255) / 255;
}

void
ref_blend_drawn (TestImage *image, const TestImage *drawn, guint32 argb)
{
  ref_blend (image, (RefBox){ 0, 0, image->video.width, image->video.height }, shade_stencil,
      &(Stencil){ drawn, argb });
}

void
test_set_random_path (
    TestRig *rig, const char *property, const TestVideo *video, double *numbers, int n_points)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < 2 * n_points; i++) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    /* Each edge in a pixel adds its own error, so a thin frame must not press them all together. */
    int span = MAX (i % 2 ? video->height : video->width, 40);

    /* In 32nds, which Cairo's fixed point holds exactly. */
    numbers[i] = round (32 * test_random_double (-0.2, 1.2) * span) / 32;
    g_string_append_printf (
        text, "%s%s", i ? "," : "", g_ascii_dtostr (digits, sizeof digits, numbers[i]));
  }
  test_context ("%s=<<%s>> on %s of %dx%d", property, text->str, video->format->name, video->width,
      video->height);
  test_set (test_rig_element (rig), "%s=\"<<%s>>\"", property, text->str);
}
