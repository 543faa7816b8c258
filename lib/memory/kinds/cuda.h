/* GStreamer's own CUDA contexts, memory and pools. Without gstreamer-cuda, there are none.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "core/image.h"

#define GST_GPU_CUDA_CONTEXT_TYPE "gst.cuda.context"
#define GST_GPU_CUDA_FEATURE "memory:CUDAMemory"

/* Returns the context behind a `gst.cuda.context`, or NULL if that is on another device than
 * `device_id`, where that is not -1, or cannot be used. */
GstGpuContext *gst_gpu_cuda_context_import (GstContext *gst_context, gint device_id);

/* Returns a `gst.cuda.context` for a CUDA context, else NULL. */
GstContext *gst_gpu_cuda_context_export (GstGpuContext *context);

/* Returns the context of CUDAMemory, or NULL for any other. */
GstGpuContext *gst_gpu_cuda_memory_get_context (GstMemory *memory);

/* Whether `memory` is CUDAMemory that `context` can address. */
gboolean gst_gpu_cuda_memory_is_in (GstMemory *memory, GstGpuContext *context);

/* If `memory` is CUDAMemory of any context, gives `info` its layout. */
void gst_gpu_cuda_memory_get_layout (GstMemory *memory, GstGpuImageInfo *info);

/* Maps such a buffer and orders `stream` after the work pending on it. */
GstGpuAllocation *gst_gpu_cuda_memory_begin (
    GstBuffer *buffer, GstGpuStream *stream, gboolean write, GstMapInfo *map, GError **error);

/* Undoes the map. After a write, makes the memory's next user wait for `done`, if there is one. */
gboolean gst_gpu_cuda_memory_end (
    GstBuffer *buffer, GstMapInfo *map, GstGpuEvent *done, GError **error);

/* Returns `offered`, which may be NULL, if it makes CUDAMemory for `context`, else a new pool. */
GstBufferPool *gst_gpu_cuda_pool_get (GstGpuContext *context, GstBufferPool *offered);

/* Gives such a pool's memory a stream where it can have one, so that writing it need not block. */
void gst_gpu_cuda_pool_add_stream (GstBufferPool *pool, GstStructure *config);
