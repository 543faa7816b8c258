/* A stream's insides, and the calls on it that only the library makes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "context.h"
#include "launch.h"

#include <gst/gpu/gpu-stream.h>

struct _GstGpuStream
{
  GObject parent;

  GstGpuContext *context;
  /* Where its work goes now. Changed under the context's `streams_lock`. */
  gpointer handle;
  /* The handle that it was made with, and what keeps any other alive. */
  gpointer home;
  GstMiniObject *host;
  gboolean owns_handle;
  /* Never used twice, unlike an address. */
  gsize id;

  /* Counts for the statistics, changed atomically. */
  gsize launches;
  gsize allocations;

  /* Whether it is in its context's list. */
  gboolean listed;
  /* All changed atomically. The commands queued so far, and as of the last wait. */
  gsize queued;
  gsize finished;
  /* Whether the application has the handle, and may queue work that is not counted. */
  gint exposed;
  gint has_callbacks;

  /* Changed under the context's `deferred_lock`: its event that is yet to be recorded, how many
   * frames share that, and what `prompt_frames` was last set to. */
  GstGpuEvent *deferred;
  guint deferred_frames;
  gint last_prompt_frames;
  /* How many more frames' events are not deferred. Changed atomically. */
  gint prompt_frames;

  GstGpuReplays replays;
};

struct _GstGpuEvent
{
  GstGpuContext *context;
  /* A deferred event has its stream instead, until gst_gpu_event_settle(). Not a reference. */
  gpointer handle;
  GstGpuStream *due_on;
  gboolean borrowed;
  /* 0 if it is the application's. */
  gsize stream_id;
  /* Set, atomically, once someone has seen it complete. */
  gint complete;
  gint references;
};

/* Calls a driver function that queues work, with the stream's handle first. */
#define GST_GPU_STREAM_CALL(stream, error, function, ...) \
  gst_gpu_stream_count (stream, \
      GST_GPU_DRIVER_CALL ((stream)->context, error, function, (stream)->handle, __VA_ARGS__))

static inline gboolean
gst_gpu_stream_count (GstGpuStream *stream, gboolean result)
{
  g_atomic_pointer_add (&stream->queued, 1);
  return result;
}

/* Takes the driver's event. */
GstGpuEvent *gst_gpu_event_new (GstGpuContext *context, gpointer handle, gsize stream_id);

/* TRUE if the stream surely holds no work. It does not ask the driver. */
gboolean gst_gpu_stream_is_known_idle (GstGpuStream *stream);

/* For calls that block if they get no stream. Returns a reference to `given`, if that is of
 * `context`; with none, waits for the context's streams and returns the one for blocking calls. */
GstGpuStream *gst_gpu_stream_begin_call (
    GstGpuContext *context, GstGpuStream *given, GError **error);
/* Waits if no stream was given, and drops `stream`. Returns whether `ok` still holds. */
gboolean gst_gpu_stream_end_call (
    GstGpuStream *stream, GstGpuStream *given, gboolean ok, GError **error);

/* Wraps a native stream of `context`, which must outlive the result. Checkpoints do not cover it.
 */
GstGpuStream *gst_gpu_stream_wrap (GstGpuContext *context, gpointer handle);

/* Records the end of what was just queued. If it cannot, it waits for the work instead. */
GstGpuEvent *gst_gpu_stream_seal (GstGpuStream *stream, GError **error);

/* The same for a frame's end. Where events are costly, a few frames in a row may share one, which
 * is recorded after the last of them or when it is first needed. */
GstGpuEvent *gst_gpu_stream_seal_frame (GstGpuStream *stream, GError **error);

/* Records the event if it was deferred. On success it has a handle, or else it is complete. */
gboolean gst_gpu_event_settle (GstGpuEvent *event, GError **error);
/* Records the stream's deferred event, so that it does not come to follow a wait or unknown work.
 */
void gst_gpu_stream_settle (GstGpuStream *stream);

/* Orders later work on `stream` after what a native stream holds now. */
gboolean gst_gpu_stream_follow_native (GstGpuStream *stream, gpointer other, GError **error);

/* Orders later work on a native stream after the event. */
gboolean gst_gpu_event_precede_native (GstGpuEvent *event, gpointer stream, GError **error);

/* Sends the stream's later work, still in order, to another native stream, and references `host`
 * for that long. A stream whose handle the application knows cannot move. */
gboolean gst_gpu_stream_can_move (GstGpuStream *stream);
gboolean gst_gpu_stream_move (
    GstGpuStream *stream, gpointer handle, GstMiniObject *host, GError **error);

/* Queues a copy of `rows` rows of `row_size` bytes; one side at least is on the device. */
gboolean gst_gpu_stream_copy (GstGpuStream *stream, const GstGpuRows *to, const GstGpuRows *from,
    gsize row_size, gsize rows, GError **error);

/* Waits until the event is complete or the monotonic time is `deadline`. Neither this
 * nor the application ever gets a deferred event. */
gboolean gst_gpu_event_poll (GstGpuEvent *event, gint64 deadline, gboolean *done, GError **error);
