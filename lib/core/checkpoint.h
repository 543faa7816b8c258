/* A point in all of a context's streams at once.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "stream.h"

/* Holds no reference to its context, so that the context may own it. */
typedef struct _GstGpuFence GstGpuFence;

/* Follows what the context's streams, and CUDA's default stream, hold now. */
GstGpuFence *gst_gpu_fence_new (GstGpuContext *context);
void gst_gpu_fence_free (GstGpuFence *fence);

gboolean gst_gpu_fence_is_passed (GstGpuFence *fence);
gboolean gst_gpu_fence_wait (GstGpuFence *fence, GError **error);

/* Makes a fence and waits for it. */
gboolean gst_gpu_context_wait_for_streams (GstGpuContext *context, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuFence, gst_gpu_fence_free)
