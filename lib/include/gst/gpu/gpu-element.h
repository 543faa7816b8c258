/* Sharing a context between elements and with the application.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-context.h>
#include <gst/gpu/gpu-format.h>

G_BEGIN_DECLS

/* Any thread may call these. They post messages and send queries, so hold no element's lock. */

/**
 * GST_GPU_CONTEXT_TYPE:
 *
 * The type of the #GstContext that carries a #GstGpuContext.
 */
#define GST_GPU_CONTEXT_TYPE "gst.gpu.context"

GST_GPU_API
GstContext *gst_gpu_context_to_gst_context (GstGpuContext *context);

GST_GPU_API
GstGpuContext *gst_gpu_context_from_gst_context (GstContext *gst_context);

GST_GPU_API
GstGpuContext *gst_gpu_element_find_context (
    GstElement *element, GstGpuBackend backend, gint device_id, GError **error);

GST_GPU_API
gboolean gst_gpu_element_answer_context_query (GstElement *element, GstQuery *query,
    GstGpuContext *context, GstGpuBackend backend, gint device_id);

GST_GPU_API
gboolean gst_gpu_format_fits_cuda_memory (const GstGpuFormat *format);

G_END_DECLS
