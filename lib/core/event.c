/* Events: points in a stream.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stream.h"
#include "waiting.h"

G_DEFINE_BOXED_TYPE (GstGpuEvent, gst_gpu_event, gst_gpu_event_ref, gst_gpu_event_unref)

GstGpuEvent *
gst_gpu_event_new (GstGpuContext *context, gpointer handle, gsize stream_id)
{
  GstGpuEvent *event = g_malloc (sizeof *event);

  *event = (GstGpuEvent){ g_object_ref (context), handle, .stream_id = stream_id, .references = 1 };
  return event;
}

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
  return handle ? gst_gpu_event_new (stream->context, handle, stream->id) : NULL;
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

  GstGpuEvent *event = gst_gpu_event_new (context, handle, 0);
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
  g_return_val_if_fail (event, NULL);

  g_atomic_int_inc (&event->references);
  return event;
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
  g_return_if_fail (event);

  if (!g_atomic_int_dec_and_test (&event->references))
    return;
  if (event->handle && !event->borrowed)
    GST_GPU_DRIVER_RELEASE (event->context, event_free, event->handle);
  g_object_unref (event->context);
  g_free (event);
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

  if (!gst_gpu_event_settle (event, error))
    return FALSE;
  if (g_atomic_int_get (&event->complete))
    return TRUE;
  if (!gst_gpu_context_wait_for_event (event->context, event->handle, error))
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

  *done = FALSE;
  return gst_gpu_event_settle (event, error) && gst_gpu_event_poll (event, 0, done, error);
}

gboolean
gst_gpu_event_poll (GstGpuEvent *event, gint64 deadline, gboolean *done, GError **error)
{
  *done = g_atomic_int_get (&event->complete);
  if (!*done && !gst_gpu_context_poll_event (event->context, event->handle, deadline, done, error))
    return FALSE;
  if (*done)
    g_atomic_int_set (&event->complete, TRUE);
  return TRUE;
}

gboolean
gst_gpu_event_precede_native (GstGpuEvent *event, gpointer stream, GError **error)
{
  return g_atomic_int_get (&event->complete) ||
      GST_GPU_DRIVER_CALL (event->context, error, stream_wait_event, stream, event->handle);
}
