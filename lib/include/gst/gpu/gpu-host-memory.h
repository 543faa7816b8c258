/* Host memory that a device reaches quickly.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-image.h>

G_BEGIN_DECLS

/**
 * GstGpuHostMemoryKind:
 * @GST_GPU_HOST_MEMORY_PAGE_LOCKED: for uploads and downloads that overlap with other work
 * @GST_GPU_HOST_MEMORY_MAPPED: has a second address, at which kernels use it
 * @GST_GPU_HOST_MEMORY_WRITE_COMBINED: page-locked, for uploads only; the host reads it very slowly
 */
typedef enum
{
  GST_GPU_HOST_MEMORY_PAGE_LOCKED,
  GST_GPU_HOST_MEMORY_MAPPED,
  GST_GPU_HOST_MEMORY_WRITE_COMBINED,
} GstGpuHostMemoryKind;

/**
 * GstGpuHostMemory:
 *
 * Reference-counted host memory of one context. Dropping its last reference waits for the work that
 * the context's streams hold, so keep it for as long as frames come. It may be used from any
 * thread; the order of reads and writes of its bytes is the caller's affair.
 */
typedef struct _GstGpuHostMemory GstGpuHostMemory;

#define GST_TYPE_GPU_HOST_MEMORY (gst_gpu_host_memory_get_type ())
GST_GPU_API
GType gst_gpu_host_memory_get_type (void);

GST_GPU_API
GstGpuHostMemory *gst_gpu_host_memory_new (
    GstGpuContext *context, GstGpuHostMemoryKind kind, gsize size, GError **error);

GST_GPU_API
GstGpuHostMemory *gst_gpu_host_memory_new_wrapped (
    GstGpuContext *context, gpointer data, gsize size, GError **error);

GST_GPU_API
GstGpuHostMemory *gst_gpu_host_memory_ref (GstGpuHostMemory *memory);

GST_GPU_API
void gst_gpu_host_memory_unref (GstGpuHostMemory *memory);

GST_GPU_API
gpointer gst_gpu_host_memory_get_data (GstGpuHostMemory *memory);

GST_GPU_API
gsize gst_gpu_host_memory_get_size (GstGpuHostMemory *memory);

GST_GPU_API
gpointer gst_gpu_host_memory_get_handle (GstGpuHostMemory *memory);

GST_GPU_API
GstGpuImage *gst_gpu_host_memory_get_image (
    GstGpuHostMemory *memory, const GstGpuImageInfo *info, GError **error);

GST_GPU_API
gboolean gst_gpu_host_memory_sync_to_device (
    GstGpuHostMemory *memory, GstGpuStream *stream, GError **error);

GST_GPU_API
gboolean gst_gpu_host_memory_sync_to_host (
    GstGpuHostMemory *memory, GstGpuStream *stream, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuHostMemory, gst_gpu_host_memory_unref)

G_END_DECLS
