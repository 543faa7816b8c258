/* The reference's crop, orientation and fit.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include <math.h>

#include "reference.h"

static RefRect
clip (const TestVideo *input, RefRect crop)
{
  if (!crop.width)
    return (RefRect){ 0, 0, input->width, input->height };
  int right = MIN (crop.x + crop.width, input->width);
  int bottom = MIN (crop.y + crop.height, input->height);
  int left = MAX (crop.x, 0), top = MAX (crop.y, 0);
  g_assert_true (left < right && top < bottom);
  return (RefRect){ left, top, right - left, bottom - top };
}

static void
orient (RefGeometry *geometry, GstVideoOrientationMethod direction)
{
  static const gboolean table[][3] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = { FALSE, FALSE, FALSE },
    [GST_VIDEO_ORIENTATION_90R] = { TRUE, TRUE, FALSE },
    [GST_VIDEO_ORIENTATION_180] = { FALSE, TRUE, TRUE },
    [GST_VIDEO_ORIENTATION_90L] = { TRUE, FALSE, TRUE },
    [GST_VIDEO_ORIENTATION_HORIZ] = { FALSE, TRUE, FALSE },
    [GST_VIDEO_ORIENTATION_VERT] = { FALSE, FALSE, TRUE },
    [GST_VIDEO_ORIENTATION_UL_LR] = { TRUE, FALSE, FALSE },
    [GST_VIDEO_ORIENTATION_UR_LL] = { TRUE, TRUE, TRUE },
  };
  g_assert_cmpuint (direction, <, G_N_ELEMENTS (table));
  geometry->transposed = table[direction][0];
  geometry->reversed[0] = table[direction][1];
  geometry->reversed[1] = table[direction][2];
}

static void
contain_axis (gint64 numerator, gint64 denominator, int frame, int grid, gboolean top_left,
    int *start, int *size)
{
  int rounded = (int) CLAMP ((2 * numerator + denominator) / (2 * denominator), 1, frame);
  *size = MIN (GST_ROUND_UP_N (rounded, grid), frame);
  *start = top_left ? 0 : (frame - *size) / 2 / grid * grid;
}

/* The picture's shape is @across : @down, in output pixels. */
static RefRect
contain (const TestVideo *output, gint64 across, gint64 down, gboolean top_left)
{
  RefRect picture;
  contain_axis (output->height * across, down, output->width, output->format->sub_x, top_left,
      &picture.x, &picture.width);
  contain_axis (output->width * down, across, output->height, output->format->sub_y, top_left,
      &picture.y, &picture.height);
  return picture;
}

static RefRect
cover (const TestVideo *output, gint64 across, gint64 down, const RefParams *params)
{
  double fraction = params->crop_fraction ? params->crop_fraction : 1;
  gint64 width = (gint64) floor (output->width / fraction + 1e-6);
  gint64 height = (gint64) floor (output->height / fraction + 1e-6);
  RefRect picture = { 0, 0, (int) MAX (width, height * across / down),
    (int) MAX (height, width * down / across) };
  if (!params->top_left) {
    picture.x = -(int) nearbyint ((picture.width - output->width) / 2.0);
    picture.y = -(int) nearbyint ((picture.height - output->height) / 2.0);
  }
  return picture;
}

static void
fill_matrix (RefGeometry *geometry)
{
  const RefRect *crop = &geometry->crop, *picture = &geometry->picture;
  for (int row = 0; row < 2; row++) {
    int column = geometry->transposed ? 1 - row : row;
    double size = row ? picture->height : picture->width;
    double start = row ? picture->y : picture->x;
    double scale = size / (column ? crop->height : crop->width);
    if (geometry->reversed[row]) {
      scale = -scale;
      start += size;
    }
    geometry->matrix[3 * row + column] = scale;
    geometry->matrix[3 * row + 2] = start - scale * (column ? crop->y : crop->x);
  }
  geometry->matrix[8] = 1;
}

RefGeometry
ref_geometry (const TestVideo *input, const TestVideo *output, const RefParams *params)
{
  TestVideo from = test_video_resolve (input), to = test_video_resolve (output);
  RefGeometry geometry = { .crop = clip (input, params->crop) };
  orient (&geometry, params->direction);

  gint64 shown_width = (gint64) geometry.crop.width * from.par_n;
  gint64 shown_height = (gint64) geometry.crop.height * from.par_d;
  gint64 across = (geometry.transposed ? shown_height : shown_width) * to.par_d;
  gint64 down = (geometry.transposed ? shown_width : shown_height) * to.par_n;

  if (params->place.width)
    geometry.picture = params->place;
  else if (params->fit == REF_CONTAIN)
    geometry.picture = contain (output, across, down, params->top_left);
  else if (params->fit == REF_COVER)
    geometry.picture = cover (output, across, down, params);
  else
    geometry.picture = (RefRect){ 0, 0, output->width, output->height };
  fill_matrix (&geometry);
  return geometry;
}
