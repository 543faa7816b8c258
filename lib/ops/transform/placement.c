/* Fits the source's picture into the destination, and gives the geometry of that.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "placement.h"

#include "geometry/geometry.h"
#include "ops/sampling.h"

#include <math.h>

/* Keeps the arithmetic of absurd aspect ratios within integers. */
#define LARGEST_PICTURE (1 << 29)
/* Makes up for a product of doubles that falls just short of a whole number. */
#define NUDGE 1e-6

static gint
to_size (gdouble size)
{
  return (gint) CLAMP (floor (size + NUDGE), 1, LARGEST_PICTURE);
}

/* `shape` is the picture's width and height, in any unit, as the output's pixels would count them.
 */
static void
contain (GstGpuRange picture[2], const gdouble shape[2], const gint frame[2], const gint grid[2],
    GstGpuAnchor anchor)
{
  gdouble scale = MIN (frame[0] / shape[0], frame[1] / shape[1]);

  for (gint axis = 0; axis < 2; axis++) {
    gint size = MIN (GST_ROUND_UP_N (to_size (shape[axis] * scale + 0.5), grid[axis]), frame[axis]);
    gint start = anchor == GST_GPU_ANCHOR_CENTER ? (frame[axis] - size) / 2 : 0;

    picture[axis] = (GstGpuRange){ GST_ROUND_DOWN_N (start, grid[axis]), size };
  }
}

/* Rounds as torchvision does: Resize truncates, and CenterCrop rounds half to even. */
static void
cover (GstGpuRange picture[2], const gdouble shape[2], const gint frame[2], gdouble fraction,
    GstGpuAnchor anchor)
{
  gdouble scale =
      MAX (to_size (frame[0] / fraction) / shape[0], to_size (frame[1] / fraction) / shape[1]);

  for (gint axis = 0; axis < 2; axis++) {
    gint size = to_size (shape[axis] * scale), excess = size - frame[axis];
    gint cut = excess / 2 + (excess % 4 == 3);

    picture[axis] = (GstGpuRange){ anchor == GST_GPU_ANCHOR_CENTER ? -cut : 0, size };
  }
}

void
gst_gpu_placement_init (GstGpuPlacement *placement, const GstGpuTransformOptions *options,
    const GstGpuImageInfo *source, const GstVideoRectangle *crop,
    const GstGpuImageInfo *destination)
{
  static const GstGpuPlacement orientations[] = {
    [GST_VIDEO_ORIENTATION_90R] = { .transpose = TRUE, .flip = { TRUE, FALSE } },
    [GST_VIDEO_ORIENTATION_180] = { .flip = { TRUE, TRUE } },
    [GST_VIDEO_ORIENTATION_90L] = { .transpose = TRUE, .flip = { FALSE, TRUE } },
    [GST_VIDEO_ORIENTATION_HORIZ] = { .flip = { TRUE, FALSE } },
    [GST_VIDEO_ORIENTATION_VERT] = { .flip = { FALSE, TRUE } },
    [GST_VIDEO_ORIENTATION_UL_LR] = { .transpose = TRUE },
    [GST_VIDEO_ORIENTATION_UR_LL] = { .transpose = TRUE, .flip = { TRUE, TRUE } },
  };
  const GstGpuComponent *chroma = &destination->format->components[1];
  const gint frame[2] = { destination->width, destination->height };
  const gint grid[2] = { 1 << chroma->sub_x, 1 << chroma->sub_y };

  *placement = orientations[options->direction];
  placement->source_sub_y = source->format->components[1].sub_y;
  placement->crop[0] = (GstGpuRange){ crop->x, crop->w };
  placement->crop[1] = (GstGpuRange){ crop->y, crop->h };

  gdouble shown[2] = { (gdouble) placement->crop[0].size * source->par_n,
    (gdouble) placement->crop[1].size * source->par_d };
  gdouble shape[2] = { shown[placement->transpose] * destination->par_d,
    shown[!placement->transpose] * destination->par_n };

  if (options->fit == GST_GPU_FIT_CONTAIN) {
    contain (placement->picture, shape, frame, grid, options->anchor);
  } else if (options->fit == GST_GPU_FIT_COVER) {
    cover (placement->picture, shape, frame, options->crop_fraction, options->anchor);
  } else {
    placement->picture[0] = (GstGpuRange){ 0, frame[0] };
    placement->picture[1] = (GstGpuRange){ 0, frame[1] };
  }
}

gboolean
gst_gpu_placement_keeps_size (const GstGpuPlacement *placement)
{
  return placement->crop[0].size == placement->picture[placement->transpose].size &&
      placement->crop[1].size == placement->picture[!placement->transpose].size;
}

gboolean
gst_gpu_placement_keeps_fields (const GstGpuPlacement *placement)
{
  return !placement->transpose &&
      gst_gpu_can_keep_fields (
          placement->source_sub_y, placement->crop[1].size, placement->picture[1].size);
}

/* The crop's first row goes to the picture's first or, flipped, to its last. */
static gboolean
swaps_fields (const GstGpuPlacement *placement)
{
  GstGpuRange picture = placement->picture[1];
  gint row = picture.start + (placement->flip[1] ? picture.size - 1 : 0);

  return gst_gpu_placement_keeps_fields (placement) && ((placement->crop[1].start ^ row) & 1);
}

GstGpuRange
gst_gpu_range_clip (GstGpuRange range, gint limit)
{
  gint start = MAX (range.start, 0);

  return (GstGpuRange){ start, MIN (range.start + range.size, limit) - start };
}

/**
 * gst_gpu_transform_options_get_geometry:
 * @options: the options
 * @source: the source's description
 * @crop: (nullable): the part of the source that is read, or %NULL for all of it
 * @destination: the destination's description
 * @geometry: (out caller-allocates): where the pixels go
 * @error: the unusable option, or that the crop is not inside the source
 *
 * Tells where a transform puts the source's pixels, without running it.
 *
 * Returns: whether there is such a transform
 */
gboolean
gst_gpu_transform_options_get_geometry (const GstGpuTransformOptions *options,
    const GstGpuImageInfo *source, const GstVideoRectangle *crop,
    const GstGpuImageInfo *destination, GstGpuGeometry *geometry, GError **error)
{
  GstGpuPlacement placement;
  GstVideoRectangle part;

  g_return_val_if_fail (options && source && destination && geometry, FALSE);

  if (!gst_gpu_resolve_crop (source, crop, &part, error) ||
      !gst_gpu_transform_options_check (options, error))
    return FALSE;

  gst_gpu_placement_init (&placement, options, source, &part, destination);
  GstGpuRange x = gst_gpu_range_clip (placement.picture[0], destination->width);
  GstGpuRange y = gst_gpu_range_clip (placement.picture[1], destination->height);
  *geometry = (GstGpuGeometry){
    .source_width = source->width,
    .source_height = source->height,
    .matrix[8] = 1,
    .picture = { x.start, y.start, x.size, y.size },
    .swaps_fields = swaps_fields (&placement),
  };

  gst_gpu_geometry_set_resamples_fields (geometry,
      source->interleaved && gst_gpu_placement_keeps_fields (&placement) &&
          placement.crop[1].size != placement.picture[1].size);

  for (gint axis = 0; axis < 2; axis++) {
    gint source_axis = axis ^ placement.transpose;
    GstGpuRange from = placement.crop[source_axis], to = placement.picture[axis];
    gdouble scale = (placement.flip[axis] ? -1.0 : 1.0) * to.size / from.size;

    geometry->matrix[3 * axis + source_axis] = scale;
    geometry->matrix[3 * axis + 2] =
        to.start + (placement.flip[axis] ? to.size : 0) - from.start * scale;
  }
  return TRUE;
}
