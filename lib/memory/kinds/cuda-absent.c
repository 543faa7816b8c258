/* The bridge in a build without gstreamer-cuda: nothing is CUDAMemory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda.h"

#include <gst/gpu/gpu-element.h>

gboolean
gst_gpu_format_fits_cuda_memory (const GstGpuFormat *format)
{
  return FALSE;
}

GstGpuContext *
gst_gpu_cuda_context_import (GstContext *gst_context, gint device_id)
{
  return NULL;
}

GstContext *
gst_gpu_cuda_context_export (GstGpuContext *context)
{
  return NULL;
}

GstGpuContext *
gst_gpu_cuda_memory_get_context (GstMemory *memory)
{
  return NULL;
}

gboolean
gst_gpu_cuda_memory_is_in (GstMemory *memory, GstGpuContext *context)
{
  return FALSE;
}

void
gst_gpu_cuda_memory_get_layout (GstMemory *memory, GstGpuImageInfo *info)
{
}

GstGpuAllocation *
gst_gpu_cuda_memory_begin (
    GstBuffer *buffer, GstGpuStream *stream, gboolean write, GstMapInfo *map, GError **error)
{
  g_return_val_if_reached (NULL);
}

gboolean
gst_gpu_cuda_memory_end (GstBuffer *buffer, GstMapInfo *map, GstGpuEvent *done, GError **error)
{
  g_return_val_if_reached (FALSE);
}

GstBufferPool *
gst_gpu_cuda_pool_get (GstGpuContext *context, GstBufferPool *offered)
{
  return NULL;
}

void
gst_gpu_cuda_pool_add_stream (GstBufferPool *pool, GstStructure *config)
{
  g_return_if_reached ();
}
