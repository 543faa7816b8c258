/* Checks and places a layer, and tells where its pixels go.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "layer.h"

#include "core/image.h"
#include "geometry/geometry.h"
#include "ops/sampling.h"

#include <math.h>

gboolean
gst_gpu_intersect (
    const GstVideoRectangle *a, const GstVideoRectangle *b, GstVideoRectangle *shared)
{
  gint x = MAX (a->x, b->x), y = MAX (a->y, b->y);
  gint64 right = MIN ((gint64) a->x + a->w, (gint64) b->x + b->w);
  gint64 bottom = MIN ((gint64) a->y + a->h, (gint64) b->y + b->h);

  if (right <= x || bottom <= y)
    return FALSE;
  *shared = (GstVideoRectangle){ x, y, (gint) (right - x), (gint) (bottom - y) };
  return TRUE;
}

gboolean
gst_gpu_layer_check (const GstGpuLayer *layer, GError **error)
{
  const GstVideoRectangle *place = &layer->place;
  GstVideoRectangle crop;

  if (!(layer->alpha >= 0 && layer->alpha <= 1))
    return gst_gpu_refuse (error, "alpha must be from 0 to 1");
  if ((guint) place->w > GST_GPU_MAX_LAYER_SIZE || (guint) place->h > GST_GPU_MAX_LAYER_SIZE)
    return gst_gpu_refuse (error, "width and height must be from 0 to %d, not %dx%d",
        GST_GPU_MAX_LAYER_SIZE, place->w, place->h);
  if (layer->image && layer->image->info.batch != 1)
    return gst_gpu_refuse (error, "a batch cannot be a source");
  return !layer->image || gst_gpu_resolve_crop (&layer->image->info, &layer->crop, &crop, error);
}

gboolean
gst_gpu_layer_get_area (
    const GstGpuLayer *layer, const GstGpuImageInfo *destination, GstVideoRectangle *area)
{
  const GstVideoRectangle frame = { 0, 0, destination->width, destination->height };

  return layer->image && layer->alpha > 0 && gst_gpu_intersect (&layer->place, &frame, area);
}

gboolean
gst_gpu_source_take_field (GstGpuPlanSource *source)
{
  GstGpuImageInfo *info = &source->info;
  gint top = (source->crop.y + 1) / 2, bottom = (source->crop.y + source->crop.h + 1) / 2;
  gboolean takes = info->interleaved && top < bottom;

  info->interleaved = FALSE;
  for (guint p = 0; takes && p < info->format->n_planes; p++)
    takes = info->stride[p] <= G_MAXINT / 2;
  if (!takes)
    return FALSE;

  for (guint p = 0; p < info->format->n_planes; p++)
    info->stride[p] *= 2;
  info->height = (info->height + 1) / 2;
  source->crop.y = top;
  source->crop.h = bottom - top;
  return TRUE;
}

/**
 * gst_gpu_layer_init:
 * @layer: (out caller-allocates): the layer to fill
 * @image: (nullable): its source
 *
 * Makes an opaque layer of all of @image, at its own size in the top left corner.
 */
void
gst_gpu_layer_init (GstGpuLayer *layer, GstGpuImage *image)
{
  g_return_if_fail (layer);

  *layer = (GstGpuLayer){ image, .alpha = 1 };
  if (image)
    layer->place = (GstVideoRectangle){ 0, 0, image->info.width, image->info.height };
}

/* Where one of `count` cells starts: between samples of chroma, or at the very end. */
static gint
find_edge (guint index, guint count, gint length, guint sub)
{
  return index == count ? length : (gint) ((guint64) index * length / count) >> sub << sub;
}

/**
 * gst_gpu_layer_place_in_grid:
 * @layer: a layer with its image and its crop
 * @destination: the description of the whole picture
 * @index: the layer's cell, counted row by row
 * @count: how many cells there are
 * @columns: the cells in a row; 0 makes the grid as square as it can be
 * @error: why not
 *
 * Sets the layer's place to the largest within its cell that keeps the display aspect ratio. With
 * more cells in a row than there are samples, some places are empty.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_layer_place_in_grid (GstGpuLayer *layer, const GstGpuImageInfo *destination, guint index,
    guint count, guint columns, GError **error)
{
  g_return_val_if_fail (layer && layer->image && destination, FALSE);

  if (index >= count)
    return gst_gpu_refuse (error, "a grid of %u has no cell %u", count, index);
  if (!gst_gpu_image_info_check (destination, error))
    return FALSE;
  if (columns == 0)
    columns = (guint) ceil (sqrt (count));

  const GstGpuComponent *chroma = &destination->format->components[1];
  guint rows = (count - 1) / columns + 1, column = index % columns, row = index / columns;
  gint x = find_edge (column, columns, destination->width, chroma->sub_x);
  gint y = find_edge (row, rows, destination->height, chroma->sub_y);
  GstGpuImageInfo cell = *destination;
  GstGpuTransformOptions options;
  GstGpuGeometry fitted = { 0 };

  cell.width = find_edge (column + 1, columns, destination->width, chroma->sub_x) - x;
  cell.height = find_edge (row + 1, rows, destination->height, chroma->sub_y) - y;
  gst_gpu_transform_options_init (&options);
  options.fit = GST_GPU_FIT_CONTAIN;
  if (cell.width > 0 && cell.height > 0 &&
      !gst_gpu_transform_options_get_geometry (
          &options, &layer->image->info, &layer->crop, &cell, &fitted, error))
    return FALSE;

  layer->place = fitted.picture;
  layer->place.x += x;
  layer->place.y += y;
  return TRUE;
}

/**
 * gst_gpu_layer_get_geometry:
 * @layer: a layer
 * @destination: the description of the whole picture
 * @geometry: (out caller-allocates): where the layer's pixels go
 *
 * Tells that for gst_gpu_buffer_gather_objects(), whatever other layers lie over this one.
 *
 * Returns: whether the layer is usable, and shows anything
 */
gboolean
gst_gpu_layer_get_geometry (
    const GstGpuLayer *layer, const GstGpuImageInfo *destination, GstGpuGeometry *geometry)
{
  GstVideoRectangle area;

  g_return_val_if_fail (layer && destination && geometry, FALSE);

  if (!gst_gpu_layer_check (layer, NULL) || !gst_gpu_layer_get_area (layer, destination, &area))
    return FALSE;

  const GstGpuImageInfo *in = &layer->image->info;
  const GstVideoRectangle *place = &layer->place;
  GstGpuPlanSource source = { *in };
  gst_gpu_resolve_crop (in, &layer->crop, &source.crop, NULL);

  gboolean is_field = gst_gpu_source_take_field (&source);
  gdouble x = (gdouble) place->w / source.crop.w, y = (gdouble) place->h / source.crop.h;
  *geometry = (GstGpuGeometry){ in->width, in->height,
    { x, 0, place->x - x * source.crop.x, 0, is_field ? y / 2 : y, place->y - y * source.crop.y, 0,
        0, 1 },
    area };
  gst_gpu_geometry_set_resamples_fields (geometry, is_field);
  return TRUE;
}
