/* Queuing kernels on a stream.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "base/vector.h"
#include "context.h"

#include <gst/gpu/gpu-stream.h>

/* A kernel, and the driver's replay of it or NULL. */
typedef struct
{
  gpointer kernel;
  gpointer handle;
} GstGpuReplay;

/* What a stream keeps for them. The lock guards all that follows it. */
typedef struct
{
  gboolean allowed;
  GMutex lock;
  gboolean pay;
  guint launches;
  gint64 timed_since;
  GST_GPU_VECTOR (GstGpuReplay) made;
} GstGpuReplays;

void gst_gpu_replays_init (GstGpuReplays *replays, GstGpuContext *context);
void gst_gpu_replays_clear (GstGpuReplays *replays, GstGpuContext *context);

/* For a built-in kernel, which lives as long as the context. */
gboolean gst_gpu_stream_launch (
    GstGpuStream *stream, gpointer kernel, const GstGpuLaunch *launch, GError **error);
/* The same, but the statistics do not count it. */
gboolean gst_gpu_stream_queue_kernel (
    GstGpuStream *stream, gpointer kernel, const GstGpuLaunch *launch, GError **error);
/* For the application's kernel, of which the stream keeps nothing. */
gboolean gst_gpu_stream_launch_once (
    GstGpuStream *stream, gpointer kernel, const GstGpuLaunch *launch, GError **error);
