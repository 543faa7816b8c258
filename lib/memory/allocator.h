/* What the library knows of its allocator and memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "storage.h"

#include <gst/gpu/gpu-memory.h>

/* The memory's storage, in which it starts at `memory->offset`; NULL for another allocator's. */
GstGpuStorage *gst_gpu_memory_get_storage (GstMemory *memory);

GstGpuTransfers *gst_gpu_allocator_get_transfers (GstGpuAllocator *allocator);

/* Returns the last error that the signal `error` carried, or NULL, and forgets it. */
GError *gst_gpu_allocator_take_error (GstGpuAllocator *allocator);

/* Takes a storage that has room for `size` bytes with the prefix and the padding. */
GstMemory *gst_gpu_memory_new (GstGpuAllocator *allocator, GstGpuStorage *storage, gsize size,
    const GstAllocationParams *params);

/* A pool, not yet configured, for any caps that gst_gpu_image_info_from_caps() reads. Its memory is
 * the allocator's, whichever one its configuration names. For GStreamer's own video formats it
 * takes the options of a GstVideoBufferPool. */
GstBufferPool *gst_gpu_buffer_pool_new (GstGpuAllocator *allocator);
