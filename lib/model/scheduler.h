/* The thread that loads and runs a session, and makes batches of all its clients' requests.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runner.h"

/* Any thread may call these. The scheduler's thread waits for nothing but the model, so no client
 * can hold up another. */
typedef struct _GstGpuScheduler GstGpuScheduler;

/* Blocks until its thread has loaded the model. Only that thread loads, runs and frees the session,
 * since the runtime changes its caller's CUDA context and floating-point mode. `stream`, which may
 * be NULL, must outlive it. */
GstGpuScheduler *gst_gpu_scheduler_new (const GstGpuRuntime *runtime, const gchar *file,
    const GstGpuProvider *provider, GstGpuBackend backend, GstGpuStream *stream, GError **error);
/* It must have no clients. */
void gst_gpu_scheduler_free (GstGpuScheduler *scheduler);

const GstGpuSession *gst_gpu_scheduler_get_session (GstGpuScheduler *scheduler);

/* Adds the fields `runs`, `pictures` and `largest-batch`. */
void gst_gpu_scheduler_get_stats (GstGpuScheduler *scheduler, GstStructure *stats);

/* Runs a request that has no pictures. On the device, it is only queued on return. */
gboolean gst_gpu_scheduler_run (GstGpuScheduler *scheduler, GstGpuRequest *request, GError **error);

/* A stream of pictures, for which a batch waits. */
GstGpuClient *gst_gpu_client_new (GstGpuScheduler *scheduler);
void gst_gpu_client_free (GstGpuClient *client);

/* The most pictures that it wants in a run, and the most that the model can answer for; either may
 * be 0. The least of those holds for all. */
void gst_gpu_client_set_batch_size (GstGpuClient *client, guint size, guint most);

/* How many such pictures it should have under way, for the model never to wait. */
guint gst_gpu_client_get_depth (GstGpuClient *client, const GstGpuTensorInfo *picture);

/* Never blocks. */
void gst_gpu_client_submit (GstGpuClient *client, GstGpuRequest *request);

/* Blocks until the request's outputs are there, or it has failed. */
gboolean gst_gpu_client_wait (GstGpuClient *client, GstGpuRequest *request, GError **error);

/* Makes a request fail at once, or with NULL all that the client has under way. */
void gst_gpu_client_cancel (GstGpuClient *client, GstGpuRequest *request);
