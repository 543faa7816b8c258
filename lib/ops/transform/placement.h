/* Where a transform's options put the picture.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format/image-info.h"

#include <gst/gpu/gpu-transform.h>

typedef struct
{
  gint start;
  gint size;
} GstGpuRange;

/* Arrays are by axis, x and then y. */
typedef struct
{
  /* In the source. */
  GstGpuRange crop[2];
  /* In the destination, beyond which `cover` reaches. */
  GstGpuRange picture[2];
  /* The destination's first pixels that are left alone. Only an upright picture has any. */
  gint skipped[2];
  /* By the destination's axis. */
  gboolean flip[2];
  gboolean transpose;
  /* log2 of the vertical subsampling of the source's chroma. */
  gint source_sub_y;
} GstGpuPlacement;

/* `crop` is what gst_gpu_resolve_crop() gave. */
void gst_gpu_placement_init (GstGpuPlacement *placement, const GstGpuTransformOptions *options,
    const GstGpuImageInfo *source, const GstVideoRectangle *crop,
    const GstGpuImageInfo *destination);

/* Whether the picture is neither enlarged nor shrunk. */
gboolean gst_gpu_placement_keeps_size (const GstGpuPlacement *placement);

/* Whether an interleaved source is resampled field by field. */
gboolean gst_gpu_placement_keeps_fields (const GstGpuPlacement *placement);

/* The part of `range` that lies in 0 to `limit`. */
GstGpuRange gst_gpu_range_clip (GstGpuRange range, gint limit);
