/* A point in all of a context's streams at once.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "checkpoint.h"

#include "waiting.h"

struct _GstGpuCheckpoint
{
  GstGpuContext *context;
  /* The driver's events, one for each stream that was busy. */
  GPtrArray *events;
};

static void
add_stream (GstGpuCheckpoint *self, gpointer stream)
{
  GstGpuContext *context = self->context;
  gboolean done = FALSE;

  if (context->driver->stream_query &&
      GST_GPU_DRIVER_CALL (context, NULL, stream_query, stream, &done) && done)
    return;

  gpointer event = GST_GPU_DRIVER_CALL (context, NULL, event_record, stream);
  if (event)
    g_ptr_array_add (self->events, event);
  else
    GST_GPU_DRIVER_CALL (context, NULL, stream_wait, stream);
}

GstGpuCheckpoint *
gst_gpu_checkpoint_new (GstGpuContext *context)
{
  GstGpuCheckpoint *self = g_new (GstGpuCheckpoint, 1);

  *self = (GstGpuCheckpoint){ context, g_ptr_array_new () };
  g_mutex_lock (&context->streams_lock);
  for (guint i = 0; i < context->streams->len; i++) {
    GstGpuStream *stream = context->streams->pdata[i];

    if (!gst_gpu_stream_is_known_idle (stream))
      add_stream (self, stream->handle);
  }
  g_mutex_unlock (&context->streams_lock);
  if (context->driver->has_default_stream)
    add_stream (self, NULL);
  return self;
}

void
gst_gpu_checkpoint_free (GstGpuCheckpoint *checkpoint)
{
  for (guint i = 0; i < checkpoint->events->len; i++)
    GST_GPU_DRIVER_RELEASE (checkpoint->context, event_free, checkpoint->events->pdata[i]);
  g_ptr_array_unref (checkpoint->events);
  g_free (checkpoint);
}

gboolean
gst_gpu_checkpoint_is_passed (GstGpuCheckpoint *checkpoint)
{
  gboolean done = TRUE;

  for (guint i = 0; done && i < checkpoint->events->len; i++) {
    if (!GST_GPU_DRIVER_CALL (
            checkpoint->context, NULL, event_query, checkpoint->events->pdata[i], &done))
      return FALSE;
  }
  return done;
}

gboolean
gst_gpu_checkpoint_wait (GstGpuCheckpoint *checkpoint, GError **error)
{
  gboolean ok = gst_gpu_context_check_alive (checkpoint->context, error);

  for (guint i = 0; i < checkpoint->events->len; i++)
    ok &= gst_gpu_context_wait_for_event (
        checkpoint->context, checkpoint->events->pdata[i], ok ? error : NULL);
  return ok;
}

gboolean
gst_gpu_context_wait_for_streams (GstGpuContext *context, GError **error)
{
  g_autoptr (GstGpuCheckpoint) checkpoint = gst_gpu_checkpoint_new (context);

  return gst_gpu_checkpoint_wait (checkpoint, error);
}
