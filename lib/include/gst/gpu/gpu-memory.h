/* GstMemory that lives on a device and copies itself only when it has to.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-stream.h>

G_BEGIN_DECLS

/**
 * GST_GPU_MEMORY_TYPE:
 *
 * The type of a #GstGpuAllocator's memory, for gst_memory_is_type().
 */
#define GST_GPU_MEMORY_TYPE "GstGpuMemory"

/**
 * GstGpuMemoryMode:
 * @GST_GPU_MEMORY_MODE_AUTO: mapped on integrated GPUs and CPUs, unless the CPU would read that
 *   uncached; pinned elsewhere
 * @GST_GPU_MEMORY_MODE_PINNED: device memory, with a page-locked mirror made on first CPU use
 * @GST_GPU_MEMORY_MODE_MAPPED: one allocation that both the host and the device address
 */
typedef enum
{
  GST_GPU_MEMORY_MODE_AUTO,
  GST_GPU_MEMORY_MODE_PINNED,
  GST_GPU_MEMORY_MODE_MAPPED,
} GstGpuMemoryMode;

/**
 * GstGpuAllocator:
 *
 * Makes memory that travels under plain caps. A CPU map waits for the device and downloads, and
 * gst_gpu_worker_map() uploads, each only if its side is stale. Freed memory is kept for the next
 * allocation of its size. The memory stays valid on any thread until its last reference is gone.
 *
 * Its signal `error` carries the #GError of a call that has none: an allocation by a pool, or a map
 * or a copy of its memory. It is emitted on that call's thread, before the call returns.
 */
#define GST_TYPE_GPU_ALLOCATOR (gst_gpu_allocator_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuAllocator, gst_gpu_allocator, GST, GPU_ALLOCATOR, GstAllocator)

GST_GPU_API
GstAllocator *gst_gpu_allocator_new (GstGpuContext *context, GstGpuMemoryMode mode, GError **error);

GST_GPU_API
GstMemory *gst_gpu_allocator_alloc (GstGpuAllocator *allocator, gsize size, GError **error);

GST_GPU_API
GstMemory *gst_gpu_allocator_wrap (GstGpuAllocator *allocator, gpointer handle, gsize size,
    GstGpuEvent *ready, gpointer user_data, GDestroyNotify notify, GError **error);

GST_GPU_API
GstGpuContext *gst_gpu_memory_get_context (GstMemory *memory);

GST_GPU_API
void gst_gpu_buffer_get_uncropped_size (GstBuffer *buffer, gint *width, gint *height);

G_END_DECLS
