/* A composition without its pixels, and the pieces in which it is made.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "layer.h"

/* A layer that shows, but for its source. It has no padding, so memcmp() compares two. */
typedef struct
{
  GstVideoRectangle place;
  /* The part of that which is in the destination. */
  GstVideoRectangle area;
  gfloat alpha;
  gboolean has_own_alpha;
} GstGpuSceneLayer;

typedef struct
{
  /* Needs no packing. */
  GstGpuImageInfo destination;
  guint32 background;
  /* Of GstGpuSceneLayer, from the bottom up. A layer's index is its slot, and the slot after the
   * last is the background's. */
  GArray *layers;
} GstGpuScene;

static inline gboolean
gst_gpu_scene_layer_is_opaque (const GstGpuSceneLayer *layer)
{
  return layer->alpha == 1 && !layer->has_own_alpha;
}

/* The piece that fills `area` of `image`. Its picture is at `place`, or nowhere if that is NULL. */
GstGpuPiece gst_gpu_cut_piece (const GstGpuImageInfo *image, const GstVideoRectangle *area,
    const GstVideoRectangle *place, gint slot);

/* Returns GstGpuPieces that cover the destination once: what the opaque layers leave of each other,
 * and of the background. */
GArray *gst_gpu_scene_cut_base (const GstGpuScene *scene, GError **error);
