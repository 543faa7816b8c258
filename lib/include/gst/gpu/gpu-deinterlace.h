/* Whole pictures from the fields of interlaced video.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-image.h>

G_BEGIN_DECLS

/**
 * GstGpuDeinterlaceMethod:
 * @GST_GPU_DEINTERLACE_METHOD_BOB: interpolate between the field's own rows
 * @GST_GPU_DEINTERLACE_METHOD_ADAPTIVE: take the other field's rows as far as nothing moves
 */
typedef enum
{
  GST_GPU_DEINTERLACE_METHOD_BOB,
  GST_GPU_DEINTERLACE_METHOD_ADAPTIVE,
} GstGpuDeinterlaceMethod;

/**
 * GstGpuDeinterlacer:
 *
 * Deinterlaces on one stream, which it keeps alive. It remembers no frame. Use it from one thread
 * at a time.
 */
#define GST_TYPE_GPU_DEINTERLACER (gst_gpu_deinterlacer_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuDeinterlacer, gst_gpu_deinterlacer, GST, GPU_DEINTERLACER, GObject)

GST_GPU_API
GstGpuDeinterlacer *gst_gpu_deinterlacer_new (GstGpuStream *stream);

GST_GPU_API
gboolean gst_gpu_deinterlacer_run (GstGpuDeinterlacer *deinterlacer, GstGpuDeinterlaceMethod method,
    GstGpuImage *previous, GstGpuImage *current, GstGpuImage *next, GstVideoFieldOrder order,
    guint field, GstGpuImage *destination, GError **error);

G_END_DECLS
