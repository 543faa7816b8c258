/* Where a source's samples lie, for the operations that resample it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format/image-info.h"
#include "kernels/pixel-params.h"

/* How a plane's samples lie along an axis. */
typedef struct
{
  /* log2 of the subsampling. */
  gint sub;
  /* Whether a subsampled sample lies on the first of its pixels, not in their middle. */
  gboolean cosited;
} GstGpuSiting;

GpuAddress gst_gpu_get_address (const GstGpuImageInfo *info, gint component);

/* Axis 0 is x, and 1 is y. */
GstGpuSiting gst_gpu_get_siting (const GstGpuImageInfo *info, gint component, gint axis);

/* Twice the position of a plane's first sample, in pixels. */
static inline gint
gst_gpu_siting_get_phase (GstGpuSiting siting)
{
  return siting.cosited ? 1 : 1 << siting.sub;
}

/* Whether an interleaved picture is tall enough, before and after, to be resampled by fields. */
gboolean gst_gpu_can_keep_fields (gint source_sub_y, gint source_rows, gint destination_rows);

/* Gives the part of an image that `crop` names: all of it for NULL or a width of 0. Fails if that
 * is not inside the image. */
gboolean gst_gpu_resolve_crop (const GstGpuImageInfo *info, const GstVideoRectangle *crop,
    GstVideoRectangle *part, GError **error);
