/* A stream's insides, and the calls on it that only the library makes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "context.h"

#include <gst/gpu/gpu-stream.h>

struct _GstGpuStream
{
  GObject parent;

  GstGpuContext *context;
  gpointer handle;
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
};

struct _GstGpuEvent
{
  GstGpuContext *context;
  gpointer handle;
  gboolean borrowed;
  /* 0 if it is the application's. */
  gsize stream_id;
  /* Set, atomically, once someone has seen it complete. */
  gint complete;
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

/* Orders later work on `stream` after what `other` holds now. */
gboolean gst_gpu_stream_wait_stream (GstGpuStream *stream, GstGpuStream *other, GError **error);

/* Queues a copy of `rows` rows of `row_size` bytes; one side at least is on the device. */
gboolean gst_gpu_stream_copy (GstGpuStream *stream, const GstGpuRows *to, const GstGpuRows *from,
    gsize row_size, gsize rows, GError **error);

/* Waits until the event is complete or the monotonic time is `deadline`. It sleeps, where the
 * drivers' own waits may keep a core busy. */
gboolean gst_gpu_event_poll (GstGpuEvent *event, gint64 deadline, gboolean *done, GError **error);
