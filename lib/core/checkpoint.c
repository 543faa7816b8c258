/* A point in all of a context's streams at once.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "checkpoint.h"

struct _GstGpuFence
{
  GstGpuContext *context;
  /* The driver's events, one for each stream that was busy. */
  GPtrArray *events;
};

static void
add_stream (GstGpuFence *self, gpointer stream)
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

GstGpuFence *
gst_gpu_fence_new (GstGpuContext *context)
{
  GstGpuFence *self = g_new (GstGpuFence, 1);

  *self = (GstGpuFence){ context, g_ptr_array_new () };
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
gst_gpu_fence_free (GstGpuFence *fence)
{
  for (guint i = 0; i < fence->events->len; i++)
    fence->context->driver->event_free (fence->context->state, fence->events->pdata[i]);
  g_ptr_array_unref (fence->events);
  g_free (fence);
}

gboolean
gst_gpu_fence_is_passed (GstGpuFence *fence)
{
  gboolean done = TRUE;

  for (guint i = 0; done && i < fence->events->len; i++) {
    if (!GST_GPU_DRIVER_CALL (fence->context, NULL, event_query, fence->events->pdata[i], &done))
      return FALSE;
  }
  return done;
}

gboolean
gst_gpu_fence_wait (GstGpuFence *fence, GError **error)
{
  gboolean ok = gst_gpu_context_check_alive (fence->context, error);

  for (guint i = 0; i < fence->events->len; i++)
    ok &= GST_GPU_DRIVER_CALL (
        fence->context, ok ? error : NULL, event_wait, fence->events->pdata[i]);
  return ok;
}

gboolean
gst_gpu_context_wait_for_streams (GstGpuContext *context, GError **error)
{
  g_autoptr (GstGpuFence) fence = gst_gpu_fence_new (context);

  return gst_gpu_fence_wait (fence, error);
}
