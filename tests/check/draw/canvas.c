/* Blends layers onto float64 planes, one sample at a time.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "canvas.h"

#include <math.h>

/* Gives a pixel's components in the frame's units, multiplied by the coverage that it returns. */
typedef double (*Source) (const TestImage *image, int x, int y, double *values, gconstpointer data);

static gboolean
holds (RefBox box, gint64 x, gint64 y)
{
  return x >= box.x && x - box.x < box.width && y >= box.y && y - box.y < box.height;
}

static RefBox
clip (RefBox box, const TestVideo *video)
{
  int x = CLAMP (box.x, 0, video->width), y = CLAMP (box.y, 0, video->height);
  return (RefBox){ x, y, CLAMP ((gint64) box.x + box.width, x, video->width) - x,
    CLAMP ((gint64) box.y + box.height, y, video->height) - y };
}

/* The sample of a component that a pixel shows. Of interlaced 4:2:0, the last row may have none. */
static gboolean
find_sample (const TestImage *image, int c, int *x, int *y)
{
  const TestFormat *format = image->video.format;
  if (c == 0 || c == TEST_ALPHA)
    return TRUE;
  *x /= format->sub_x;
  *y = image->video.interlace ? *y / (2 * format->sub_y) * 2 + *y % 2 : *y / format->sub_y;
  gboolean exists = *y < image->planes[c].height;
  *y = MIN (*y, image->planes[c].height - 1);
  return exists;
}

static void
blend_alpha (TestImage *image, RefBox box, Source source, gconstpointer data)
{
  double max = test_format_max (image->video.format);
  for (int y = box.y; y < box.y + box.height; y++)
    for (int x = box.x; x < box.x + box.width; x++) {
      double values[4] = { 0 }, cover = source (image, x, y, values, data);
      double *alpha = test_image_at (image, TEST_ALPHA, x, y);
      if (cover > 0)
        *alpha = (cover + CLAMP (*alpha / max, 0, 1) * (1 - cover)) * max;
    }
}

typedef struct
{
  double value, cover, showing;
} Sum;

/* Each sample takes the mean of what lies on its pixels and of what still shows of them. Unless it
 * is `opaque`, a pixel shows by its alpha. */
static void
blend_component (TestImage *image, int c, RefBox box, RefBox around, Source source,
    gconstpointer data, gboolean opaque)
{
  g_autofree Sum *sums = g_new0 (Sum, (gsize) around.width * around.height);
  int left = around.x, top = around.y;
  find_sample (image, c, &left, &top);

  for (int y = around.y; y < around.y + around.height; y++)
    for (int x = around.x; x < around.x + around.width; x++) {
      double values[4] = { 0 }, cover = holds (box, x, y) ? source (image, x, y, values, data) : 0;
      int column = x, row = y;
      if (find_sample (image, c, &column, &row)) {
        Sum *sum = &sums[(row - top) * around.width + column - left];
        double alpha = opaque
            ? 1
            : *test_image_at (image, TEST_ALPHA, x, y) / test_format_max (image->video.format);
        *sum = (Sum){ sum->value + values[c], sum->cover + cover,
          sum->showing + CLAMP (alpha, 0, 1) * (1 - cover) };
      }
    }

  for (int i = 0; i < around.width * around.height; i++)
    if (sums[i].cover > 0) {
      double *sample = test_image_at (image, c, left + i % around.width, top + i / around.width);
      double showing = sums[i].showing;
      *sample = (sums[i].value + (showing > 0 ? *sample * showing : 0)) / (sums[i].cover + showing);
    }
}

static void
composite (TestImage *image, RefBox box, Source source, gconstpointer data, gboolean replaces_alpha)
{
  gboolean has_alpha = test_format_has_alpha (image->video.format);
  box = clip (box, &image->video);
  if (box.width == 0 || box.height == 0)
    return;

  gboolean opaque = !has_alpha || replaces_alpha;
  RefBox around = { box.x / 4 * 4, box.y / 8 * 8, GST_ROUND_UP_4 (box.x % 4 + box.width),
    GST_ROUND_UP_8 (box.y % 8 + box.height) };
  for (int c = 0; c < (has_alpha && opaque ? 4 : 3); c++)
    if (image->planes[c].width)
      blend_component (image, c, box, clip (around, &image->video), source, data, opaque);
  if (!opaque)
    blend_alpha (image, box, source, data);
}

typedef struct
{
  RefShader shader;
  gconstpointer data;
  TestVideo video;
} Layer;

static double
convert_layer (const TestImage *image, int x, int y, double *values, gconstpointer data)
{
  const Layer *layer = data;
  const TestFormat *format = layer->video.format;
  double rgba[4] = { 0 }, max = test_format_max (format), kr = 0.299, kb = 0.114;
  layer->shader (x, y, rgba, layer->data);

  if (format->family == TEST_RGB) {
    for (int c = 0; c < 3; c++)
      values[c] = rgba[c] * max;
    return rgba[3];
  }
  if (format->family == TEST_YUV && layer->video.matrix == GST_VIDEO_COLOR_MATRIX_BT709)
    kr = 0.2126, kb = 0.0722;
  if (format->family == TEST_YUV && layer->video.matrix == GST_VIDEO_COLOR_MATRIX_BT2020)
    kr = 0.2627, kb = 0.0593;

  double luma = kr * rgba[0] + (1 - kr - kb) * rgba[1] + kb * rgba[2], unit = (max + 1) / 256;
  gboolean full = format->family == TEST_GRAY || layer->video.range == GST_VIDEO_COLOR_RANGE_0_255;
  double span = full ? max : 224 * unit;
  values[0] = full ? luma * max : (16 * rgba[3] + 219 * luma) * unit;
  values[1] = 128 * unit * rgba[3] + span * (rgba[2] - luma) / (2 - 2 * kb);
  values[2] = 128 * unit * rgba[3] + span * (rgba[0] - luma) / (2 - 2 * kr);
  return rgba[3];
}

void
ref_blend (TestImage *image, RefBox box, RefShader shader, gconstpointer data)
{
  Layer layer = { shader, data, test_video_resolve (&image->video) };
  composite (image, box, convert_layer, &layer, FALSE);
}

static void
add_color (double rgba[4], guint32 argb, gboolean premultiplied, double weight)
{
  double alpha = (argb >> 24) / 255.0;
  for (int c = 0; c < 3; c++) {
    double value = ((argb >> (16 - 8 * c)) & 255) / 255.0;
    rgba[c] += weight * (premultiplied ? MIN (value, alpha) : value * alpha);
  }
  rgba[3] += weight * alpha;
}

typedef struct
{
  RefBox box;
  gint64 line_width;
  guint32 argb;
} Outline;

static void
shade_outline (int x, int y, double rgba[4], gconstpointer data)
{
  const Outline *outline = data;
  gint64 right = (gint64) x - outline->box.x, down = (gint64) y - outline->box.y;
  if (MIN (MIN (right, outline->box.width - 1 - right),
          MIN (down, outline->box.height - 1 - down)) < outline->line_width)
    add_color (rgba, outline->argb, FALSE, 1);
}

void
ref_outline (TestImage *image, RefBox box, int line_width, guint32 argb)
{
  ref_blend (image, box, shade_outline, &(Outline){ box, line_width, argb });
}

void
ref_fill (TestImage *image, RefBox box, guint32 argb)
{
  ref_outline (image, box, G_MAXINT, argb);
}

static void
shade_picture (int x, int y, double rgba[4], gconstpointer data)
{
  const RefPicture *picture = data;
  double u = (x - picture->box.x + 0.5) * picture->width / picture->box.width - 0.5;
  double v = (y - picture->box.y + 0.5) * picture->height / picture->box.height - 0.5;

  for (int j = (int) floor (v); j <= (int) floor (v) + 1; j++)
    for (int i = (int) floor (u); i <= (int) floor (u) + 1; i++)
      add_color (rgba,
          picture->pixels[CLAMP (j, 0, picture->height - 1) * picture->width +
              CLAMP (i, 0, picture->width - 1)],
          picture->premultiplied, picture->alpha * (1 - fabs (u - i)) * (1 - fabs (v - j)));
}

void
ref_picture (TestImage *image, const RefPicture *picture)
{
  ref_blend (image, picture->box, shade_picture, picture);
}

typedef struct
{
  RefBox box;
  int size, columns, rows;
  gboolean blur;
  double (*means)[4];
} Cells;

static double
b_spline (double distance)
{
  distance = fabs (distance);
  return distance < 0.5 ? 0.75 - distance * distance : pow (MAX (1.5 - distance, 0), 2) / 2;
}

static double
interpolate_cells (const TestImage *image, int x, int y, double *values, gconstpointer data)
{
  const Cells *cells = data;
  double u = (x - cells->box.x + 0.5) / cells->size, v = (y - cells->box.y + 0.5) / cells->size;

  for (int j = (int) v - 1; j <= (int) v + 1; j++)
    for (int i = (int) u - 1; i <= (int) u + 1; i++) {
      double weight = cells->blur ? b_spline (u - i - 0.5) * b_spline (v - j - 0.5)
                                  : i == (int) u && j == (int) v;
      int cell = CLAMP (j, 0, cells->rows - 1) * cells->columns + CLAMP (i, 0, cells->columns - 1);
      for (int c = 0; c < 4; c++)
        values[c] += weight * cells->means[cell][c];
    }
  return 1;
}

void
ref_mask (TestImage *image, const TestImage *source, RefBox box, int cell, gboolean blur)
{
  box = clip (box, &image->video);
  Cells cells = { box, cell, (box.width + cell - 1) / cell, (box.height + cell - 1) / cell, blur };
  cells.means = g_malloc0_n ((gsize) cells.columns * cells.rows + 1, sizeof *cells.means);

  for (int y = 0; y < box.height; y++)
    for (int x = 0; x < box.width; x++) {
      double pixels =
          MIN (cell, box.width - x / cell * cell) * MIN (cell, box.height - y / cell * cell);
      for (int c = 0; c < 4; c++) {
        int column = box.x + x, row = box.y + y;
        if (!source->planes[c].width)
          continue;
        find_sample (source, c, &column, &row);
        cells.means[y / cell * cells.columns + x / cell][c] +=
            *test_image_at (source, c, column, row) / pixels;
      }
    }
  composite (image, box, interpolate_cells, &cells, TRUE);
  g_free (cells.means);
}

GstVideoRegionOfInterestMeta *
test_add_object (GstBuffer *buffer, const char *label, RefBox box, double confidence)
{
  GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta (
      buffer, label, box.x, box.y, box.width, box.height);
  if (confidence >= 0)
    gst_video_region_of_interest_meta_add_param (
        meta, gst_structure_new ("detection", "confidence", G_TYPE_DOUBLE, confidence, NULL));
  return meta;
}

RefBox
test_random_box (const TestVideo *video)
{
  return (RefBox){ test_random_int (-video->width / 4 - 1, video->width - 1),
    test_random_int (-video->height / 4 - 1, video->height - 1),
    test_random_int (1, video->width + 2), test_random_int (1, video->height + 2) };
}

TestImage *
test_draw (TestRig *rig, const TestVideo *video, GstBuffer *buffer)
{
  test_rig_set_input (rig, video);
  g_autoptr (GstBuffer) output = test_rig_process (rig, buffer);
  return test_image_unpack (video, output);
}

TestImage *
test_pull_image (GstElement *pipeline)
{
  g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "appsink");
  g_assert_nonnull (sample);
  TestVideo video = test_video_from_caps (gst_sample_get_caps (sample), NULL);
  return test_image_unpack (&video, gst_sample_get_buffer (sample));
}
