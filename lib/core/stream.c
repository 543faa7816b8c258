/* Streams: queues of device work.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stream.h"

#include "callback.h"
#include "checkpoint.h"
#include "base/object.h"
#include "upload-pacing.h"
#include "waiting.h"

/* How long a marker on an idle queue is given to complete. */
#define MARKER_TIME G_TIME_SPAN_MILLISECOND

GST_GPU_DEFINE_TYPE (GstGpuStream, gst_gpu_stream, G_TYPE_OBJECT)

static void
gst_gpu_stream_finalize (GObject *object)
{
  GstGpuStream *self = GST_GPU_STREAM (object);

  gst_gpu_stream_settle (self);
  /* No checkpoint could cover its work afterwards. */
  if (self->listed) {
    if (!gst_gpu_stream_is_known_idle (self))
      gst_gpu_context_wait_for_stream (self->context, self->handle, NULL);
    g_mutex_lock (&self->context->streams_lock);
    g_ptr_array_remove_fast (self->context->streams, self);
    gst_gpu_pacing_forget (self);
    g_mutex_unlock (&self->context->streams_lock);
  }
  gst_gpu_replays_clear (&self->replays, self->context);
  if (self->owns_handle)
    GST_GPU_DRIVER_RELEASE (self->context, stream_free, self->home);
  if (!gst_gpu_context_is_inherited (self->context))
    gst_clear_mini_object (&self->host);
  gst_object_unref (self->context);

  G_OBJECT_CLASS (gst_gpu_stream_parent_class)->finalize (object);
}

static void
gst_gpu_stream_class_init (GstGpuStreamClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_stream_finalize;
}

static void
gst_gpu_stream_init (GstGpuStream *self)
{
  static gsize last_id;

  self->id = (gsize) g_atomic_pointer_add (&last_id, 1) + 1;
}

GstGpuStream *
gst_gpu_stream_wrap (GstGpuContext *context, gpointer handle)
{
  GstGpuStream *self = create_instance ();

  self->context = gst_object_ref (context);
  self->handle = self->home = handle;
  gst_gpu_replays_init (&self->replays, context);
  return self;
}

static GstGpuStream *
add_to_list (GstGpuStream *self)
{
  self->listed = TRUE;
  g_mutex_lock (&self->context->streams_lock);
  g_ptr_array_add (self->context->streams, self);
  g_mutex_unlock (&self->context->streams_lock);
  return self;
}

/**
 * gst_gpu_stream_new:
 * @context: a context
 * @error: the driver's error
 *
 * Makes a stream that runs beside all others, CUDA's default stream included.
 *
 * Returns: (transfer full): the stream, or %NULL
 */
GstGpuStream *
gst_gpu_stream_new (GstGpuContext *context, GError **error)
{
  gpointer handle = NULL;

  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);

  if (!GST_GPU_DRIVER_CALL (context, error, stream_new, &handle))
    return NULL;

  GstGpuStream *self = gst_gpu_stream_wrap (context, handle);
  self->owns_handle = TRUE;
  return add_to_list (self);
}

/**
 * gst_gpu_stream_new_wrapped:
 * @context: a context
 * @handle: a `CUstream`, %NULL for CUDA's default stream, or a `cl_command_queue` that runs in
 * order
 * @error: why not, such as a handle of another context
 *
 * Wraps the application's stream. An OpenCL queue is retained; a CUDA stream must outlive the
 * result.
 *
 * Returns: (transfer full): the stream, or %NULL
 */
GstGpuStream *
gst_gpu_stream_new_wrapped (GstGpuContext *context, gpointer handle, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);

  if (!GST_GPU_DRIVER_CALL (context, error, interop->stream_adopt, handle))
    return NULL;

  GstGpuStream *self = gst_gpu_stream_wrap (context, handle);
  self->owns_handle = context->driver->interop->counts_references;
  self->exposed = TRUE;
  return add_to_list (self);
}

GstGpuStream *
gst_gpu_stream_begin_call (GstGpuContext *context, GstGpuStream *given, GError **error)
{
  if (given && given->context != context) {
    gst_gpu_refuse (error, "the stream belongs to another context");
    return NULL;
  }
  if (given)
    return g_object_ref (given);
  if (!gst_gpu_context_wait_for_streams (context, error))
    return NULL;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->streams_lock);
  if (!context->blocking_stream &&
      !GST_GPU_DRIVER_CALL (context, error, stream_new, &context->blocking_stream))
    return NULL;
  return gst_gpu_stream_wrap (context, context->blocking_stream);
}

gboolean
gst_gpu_stream_end_call (GstGpuStream *stream, GstGpuStream *given, gboolean ok, GError **error)
{
  if (!given)
    ok &= gst_gpu_stream_wait (stream, ok ? error : NULL);
  g_object_unref (stream);
  return ok;
}

/**
 * gst_gpu_stream_get_context:
 * @stream: a stream
 *
 * Returns: (transfer none): its context
 */
GstGpuContext *
gst_gpu_stream_get_context (GstGpuStream *stream)
{
  g_return_val_if_fail (GST_IS_GPU_STREAM (stream), NULL);

  return stream->context;
}

/**
 * gst_gpu_stream_get_handle:
 * @stream: a stream
 *
 * Returns: (transfer none): the `CUstream` or `cl_command_queue`
 */
gpointer
gst_gpu_stream_get_handle (GstGpuStream *stream)
{
  g_return_val_if_fail (GST_IS_GPU_STREAM (stream), NULL);

  g_atomic_int_set (&stream->exposed, TRUE);
  gst_gpu_stream_settle (stream);
  return stream->handle;
}

gboolean
gst_gpu_stream_is_known_idle (GstGpuStream *stream)
{
  return !g_atomic_int_get (&stream->exposed) &&
      g_atomic_pointer_get (&stream->finished) == g_atomic_pointer_get (&stream->queued);
}

/**
 * gst_gpu_stream_query:
 * @stream: a stream
 * @done: (out): whether the device has done all that is queued
 * @error: the failure of any work on it
 *
 * Asks without waiting for the work. OpenCL can only be asked through a marker, so there the answer
 * may take a millisecond, and a busy host may see %FALSE a little longer than the work lasts. To
 * poll, prefer gst_gpu_event_query().
 *
 * Returns: whether all is well
 */
gboolean
gst_gpu_stream_query (GstGpuStream *stream, gboolean *done, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_STREAM (stream) && done, FALSE);

  *done = FALSE;
  if (stream->context->driver->stream_query)
    return GST_GPU_DRIVER_CALL (stream->context, error, stream_query, stream->handle, done);
  if ((*done = gst_gpu_stream_is_known_idle (stream)))
    return gst_gpu_context_check_alive (stream->context, error);

  g_autoptr (GstGpuEvent) marker = gst_gpu_stream_record_event (stream, error);
  return marker && gst_gpu_event_poll (marker, g_get_monotonic_time () + MARKER_TIME, done, error);
}

/**
 * gst_gpu_stream_wait:
 * @stream: a stream
 * @error: the failure of any work on it
 *
 * Blocks until everything queued so far is done and, unless a callback calls this, until the
 * callbacks added so far have run.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_stream_wait (GstGpuStream *stream, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_STREAM (stream), FALSE);

  guint64 ticket =
      g_atomic_int_get (&stream->has_callbacks) ? gst_gpu_callbacks_get_last_ticket () : 0;
  gsize queued = (gsize) g_atomic_pointer_get (&stream->queued);
  gboolean ok = gst_gpu_context_wait_for_stream (stream->context, stream->handle, error);

  if (ok)
    g_atomic_pointer_set (&stream->finished, queued);
  if (ticket)
    gst_gpu_callbacks_wait (stream->context, stream->id, ticket);
  return ok;
}

/**
 * gst_gpu_stream_wait_event:
 * @stream: a stream
 * @event: an event of the same context
 * @error: the driver's error
 *
 * Makes later work on the stream wait for the event. The host does not wait.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_stream_wait_event (GstGpuStream *stream, GstGpuEvent *event, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_STREAM (stream) && event, FALSE);

  if (event->context != stream->context)
    return gst_gpu_refuse (error, "the event belongs to another context than the stream");
  if (event->stream_id == stream->id)
    return TRUE;
  if (!gst_gpu_event_settle (event, error))
    return FALSE;
  if (g_atomic_int_get (&event->complete))
    return TRUE;
  gst_gpu_stream_settle (stream);
  return GST_GPU_STREAM_CALL (stream, error, stream_wait_event, event->handle);
}

GstGpuEvent *
gst_gpu_stream_seal (GstGpuStream *stream, GError **error)
{
  GstGpuEvent *done = gst_gpu_stream_record_event (stream, error);

  if (!done)
    gst_gpu_stream_wait (stream, NULL);
  return done;
}

static gboolean
order_natives (GstGpuContext *context, gpointer first, gpointer second, GError **error)
{
  gpointer event = GST_GPU_DRIVER_CALL (context, error, event_record, first);

  if (!event)
    return FALSE;

  gboolean ok = GST_GPU_DRIVER_CALL (context, error, stream_wait_event, second, event);
  GST_GPU_DRIVER_RELEASE (context, event_free, event);
  return ok;
}

gboolean
gst_gpu_stream_follow_native (GstGpuStream *stream, gpointer other, GError **error)
{
  return other == stream->handle ||
      gst_gpu_stream_count (stream, order_natives (stream->context, other, stream->handle, error));
}

gboolean
gst_gpu_stream_can_move (GstGpuStream *stream)
{
  return !g_atomic_int_get (&stream->exposed);
}

gboolean
gst_gpu_stream_move (GstGpuStream *stream, gpointer handle, GstMiniObject *host, GError **error)
{
  if (handle == stream->handle)
    return TRUE;
  if (!gst_gpu_stream_is_known_idle (stream) &&
      !order_natives (stream->context, stream->handle, handle, error))
    return FALSE;

  g_mutex_lock (&stream->context->streams_lock);
  stream->handle = handle;
  g_mutex_unlock (&stream->context->streams_lock);
  gst_mini_object_replace (&stream->host, host);
  return TRUE;
}

gboolean
gst_gpu_stream_copy (GstGpuStream *stream, const GstGpuRows *to, const GstGpuRows *from,
    gsize row_size, gsize rows, GError **error)
{
  if (to->stride == row_size && from->stride == row_size) {
    row_size *= rows;
    rows = 1;
  }
  return GST_GPU_STREAM_CALL (stream, error, copy, to, from, row_size, rows);
}
