/* Events: points in a stream.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stream.h"

/* Microseconds between two looks at an event. */
#define SHORTEST_PAUSE 10
#define LONGEST_PAUSE 250

G_DEFINE_BOXED_TYPE (GstGpuEvent, gst_gpu_event, gst_gpu_event_ref, gst_gpu_event_unref)

/**
 * gst_gpu_stream_record_event:
 * @stream: a stream
 * @error: the driver's error
 *
 * Returns: (transfer full): an event for everything queued so far, or %NULL
 */
GstGpuEvent *
gst_gpu_stream_record_event (GstGpuStream *stream, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_STREAM (stream), NULL);

  gpointer handle = GST_GPU_DRIVER_CALL (stream->context, error, event_record, stream->handle);
  if (!handle)
    return NULL;

  GstGpuEvent *event = g_atomic_rc_box_new0 (GstGpuEvent);
  event->context = gst_object_ref (stream->context);
  event->handle = handle;
  event->stream_id = stream->id;
  return event;
}

/**
 * gst_gpu_event_new_wrapped:
 * @context: a context
 * @handle: a `cl_event` of the context, or a `CUevent` that has been recorded
 * @error: why not
 *
 * Wraps the application's event. A `cl_event` is retained; a `CUevent` must stay alive, and not be
 * recorded again, for as long as the result lives.
 *
 * Returns: (transfer full): the event, or %NULL
 */
GstGpuEvent *
gst_gpu_event_new_wrapped (GstGpuContext *context, gpointer handle, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);

  if (handle ? !GST_GPU_DRIVER_CALL (context, error, interop->event_adopt, handle)
             : !gst_gpu_refuse (error, "the event to wrap is NULL"))
    return NULL;

  GstGpuEvent *event = g_atomic_rc_box_new0 (GstGpuEvent);
  event->context = gst_object_ref (context);
  event->handle = handle;
  event->borrowed = !context->driver->interop->counts_references;
  return event;
}

/**
 * gst_gpu_event_ref:
 * @event: an event
 *
 * Returns: (transfer full): the event
 */
GstGpuEvent *
gst_gpu_event_ref (GstGpuEvent *event)
{
  return g_atomic_rc_box_acquire (event);
}

static void
clear_event (gpointer data)
{
  GstGpuEvent *event = data;

  if (!event->borrowed)
    GST_GPU_DRIVER_RELEASE (event->context, event_free, event->handle);
  gst_object_unref (event->context);
}

/**
 * gst_gpu_event_unref:
 * @event: (transfer full): an event
 *
 * Drops a reference. Streams that wait for the event still do.
 */
void
gst_gpu_event_unref (GstGpuEvent *event)
{
  g_atomic_rc_box_release_full (event, clear_event);
}

/**
 * gst_gpu_event_wait:
 * @event: an event
 * @error: the failure of the work before it
 *
 * Blocks until the event is complete.
 *
 * Returns: whether the work succeeded
 */
gboolean
gst_gpu_event_wait (GstGpuEvent *event, GError **error)
{
  g_return_val_if_fail (event, FALSE);

  if (g_atomic_int_get (&event->complete))
    return TRUE;
  if (!GST_GPU_DRIVER_CALL (event->context, error, event_wait, event->handle))
    return FALSE;
  g_atomic_int_set (&event->complete, TRUE);
  return TRUE;
}

/**
 * gst_gpu_event_get_handle:
 * @event: an event
 *
 * Returns: (transfer none): the `CUevent` or `cl_event`, valid for as long as the event
 */
gpointer
gst_gpu_event_get_handle (GstGpuEvent *event)
{
  g_return_val_if_fail (event, NULL);

  return event->handle;
}

/**
 * gst_gpu_event_query:
 * @event: an event
 * @done: (out): whether it is complete
 * @error: the failure of the work before it
 *
 * Asks without waiting.
 *
 * Returns: whether all is well
 */
gboolean
gst_gpu_event_query (GstGpuEvent *event, gboolean *done, GError **error)
{
  g_return_val_if_fail (event && done, FALSE);

  *done = g_atomic_int_get (&event->complete);
  if (!*done && !GST_GPU_DRIVER_CALL (event->context, error, event_query, event->handle, done))
    return FALSE;
  if (*done)
    g_atomic_int_set (&event->complete, TRUE);
  return TRUE;
}

gboolean
gst_gpu_event_poll (GstGpuEvent *event, gint64 deadline, gboolean *done, GError **error)
{
  for (gulong pause = SHORTEST_PAUSE; gst_gpu_event_query (event, done, error);
       pause = MIN (2 * pause, LONGEST_PAUSE)) {
    if (*done || g_get_monotonic_time () >= deadline)
      return TRUE;
    g_usleep (pause);
  }
  return FALSE;
}
