/* A point in all of a context's streams at once.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "stream.h"

/* Holds no reference to its context, so that the context may own it. */
typedef struct _GstGpuCheckpoint GstGpuCheckpoint;

/* Follows what the context's streams, and CUDA's default stream, hold now. */
GstGpuCheckpoint *gst_gpu_checkpoint_new (GstGpuContext *context);
void gst_gpu_checkpoint_free (GstGpuCheckpoint *checkpoint);

gboolean gst_gpu_checkpoint_is_passed (GstGpuCheckpoint *checkpoint);
gboolean gst_gpu_checkpoint_wait (GstGpuCheckpoint *checkpoint, GError **error);

/* Makes a checkpoint and waits for it. */
gboolean gst_gpu_context_wait_for_streams (GstGpuContext *context, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuCheckpoint, gst_gpu_checkpoint_free)
