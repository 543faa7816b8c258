/* Several pictures in one: side by side, or over each other.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-transform.h>

G_BEGIN_DECLS

/**
 * GST_GPU_MAX_LAYERS:
 *
 * The most layers in one picture.
 */
#define GST_GPU_MAX_LAYERS 1024

/**
 * GST_GPU_MAX_LAYER_SIZE:
 *
 * The most pixels on a side of a layer's place, however few of them are in view.
 */
#define GST_GPU_MAX_LAYER_SIZE 16777216

/**
 * GstGpuLayer:
 * @image: (nullable): the source; without one, the layer shows nothing. Of an interleaved image
 *   only the top field is shown
 * @crop: the part to read, inside the image; a width of 0 means all of it
 * @place: where that part is stretched to, which may lie outside the destination, or be empty
 * @alpha: the layer's opacity, from 0 to 1, by which the image's own alpha is multiplied
 *
 * One picture of a composition. Start from gst_gpu_layer_init(). It holds no reference to @image.
 */
typedef struct
{
  GstGpuImage *image;
  GstVideoRectangle crop;
  GstVideoRectangle place;
  gdouble alpha;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstGpuLayer;

/**
 * GstGpuComposer:
 *
 * Composes on one stream, which it keeps alive, and keeps its last plan for as long as only the
 * pixels change. Use it from one thread at a time.
 */
#define GST_TYPE_GPU_COMPOSER (gst_gpu_composer_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuComposer, gst_gpu_composer, GST, GPU_COMPOSER, GObject)

GST_GPU_API
void gst_gpu_layer_init (GstGpuLayer *layer, GstGpuImage *image);

GST_GPU_API
gboolean gst_gpu_layer_place_in_grid (GstGpuLayer *layer, const GstGpuImageInfo *destination,
    guint index, guint count, guint columns, GError **error);

GST_GPU_API
gboolean gst_gpu_layer_get_geometry (
    const GstGpuLayer *layer, const GstGpuImageInfo *destination, GstGpuGeometry *geometry);

GST_GPU_API
GstGpuComposer *gst_gpu_composer_new (GstGpuStream *stream);

GST_GPU_API
void gst_gpu_composer_set_filter (
    GstGpuComposer *composer, GstGpuMethod method, gboolean antialias);

GST_GPU_API
void gst_gpu_composer_set_background (GstGpuComposer *composer, guint32 color);

GST_GPU_API
gboolean gst_gpu_composer_run (GstGpuComposer *composer, const GstGpuLayer *layers, guint n_layers,
    GstGpuImage *destination, GError **error);

GST_GPU_API
gboolean gst_gpu_composer_run_pointers (GstGpuComposer *composer, GstGpuLayer *const *layers,
    guint n_layers, GstGpuImage *destination, GError **error);

G_END_DECLS
