/* Device access to GstBuffers, whatever memory they hold.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-image.h>
#include <gst/gpu/gpu-memory.h>

G_BEGIN_DECLS

/**
 * GstGpuWorker:
 *
 * One line of work on a device, such as an element's: a stream, an allocator, and the events and
 * references that keep buffers safe while the device is behind. For each frame, map its buffers,
 * queue work on the stream, and submit. Use it from one thread at a time; its context, allocator
 * and statistics may be asked for from any.
 */
#define GST_TYPE_GPU_WORKER (gst_gpu_worker_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuWorker, gst_gpu_worker, GST, GPU_WORKER, GObject)

/**
 * GST_GPU_MAP_MORE:
 *
 * A flag for gst_gpu_worker_map(): no work uses the image until after a map without this flag.
 * Frames that one stream has written, such as those of a batch, are then waited for together.
 */
#define GST_GPU_MAP_MORE GST_MAP_FLAG_LAST

GST_GPU_API
GstGpuWorker *gst_gpu_worker_new (GstGpuContext *context, GstGpuMemoryMode mode, GError **error);

GST_GPU_API
GstGpuContext *gst_gpu_worker_get_context (GstGpuWorker *worker);

GST_GPU_API
GstGpuStream *gst_gpu_worker_get_stream (GstGpuWorker *worker);

GST_GPU_API
GstGpuStream *gst_gpu_worker_switch_stream (GstGpuWorker *worker, GstBuffer *output);

GST_GPU_API
GstGpuAllocator *gst_gpu_worker_get_allocator (GstGpuWorker *worker);

GST_GPU_API
GstStructure *gst_gpu_worker_get_stats (GstGpuWorker *worker);

GST_GPU_API
gboolean gst_gpu_worker_can_reach (GstGpuWorker *worker, GstBuffer *buffer);

GST_GPU_API
GstGpuImage *gst_gpu_worker_map (GstGpuWorker *worker, GstBuffer *buffer,
    const GstGpuImageInfo *info, GstMapFlags flags, GError **error);

GST_GPU_API
gboolean gst_gpu_worker_submit (GstGpuWorker *worker, GError **error);

GST_GPU_API
gboolean gst_gpu_worker_drain (GstGpuWorker *worker, GError **error);

GST_GPU_API
gboolean gst_gpu_worker_propose_allocation (GstGpuWorker *worker, GstQuery *query, GError **error);

GST_GPU_API
gboolean gst_gpu_worker_decide_allocation (GstGpuWorker *worker, GstQuery *query, GError **error);

G_END_DECLS
