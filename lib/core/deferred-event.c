/* Spares a driver whose events are costly those that nobody waits for.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stream.h"
#include "waiting.h"

/* Whoever waits for the first of them may wait for all. */
#define MOST_FRAMES 8
/* After a deferred event was needed, some frames get theirs at once, which also flushes their work:
 * twice as many each time running, up to this. */
#define MOST_PROMPT_FRAMES 256

/* With the lock held, which keeps the stream alive. Returns the stream's reference. */
static GstGpuEvent *
record (GstGpuStream *stream)
{
  GstGpuContext *context = stream->context;
  GstGpuEvent *event = stream->deferred;

  g_atomic_pointer_set (
      &event->handle, GST_GPU_DRIVER_CALL (context, NULL, event_record, stream->handle));
  if (!event->handle && gst_gpu_context_wait_for_stream (context, stream->handle, NULL))
    g_atomic_int_set (&event->complete, TRUE);
  event->due_on = NULL;
  g_atomic_pointer_set (&stream->deferred, NULL);
  return event;
}

static GstGpuEvent *
record_early (GstGpuStream *stream)
{
  stream->last_prompt_frames = CLAMP (2 * stream->last_prompt_frames, 1, MOST_PROMPT_FRAMES);
  g_atomic_int_set (&stream->prompt_frames, stream->last_prompt_frames);
  return record (stream);
}

void
gst_gpu_stream_settle (GstGpuStream *stream)
{
  if (!g_atomic_pointer_get (&stream->deferred))
    return;

  g_mutex_lock (&stream->context->deferred_lock);
  g_autoptr (GstGpuEvent) recorded = stream->deferred ? record_early (stream) : NULL;
  g_mutex_unlock (&stream->context->deferred_lock);
}

gboolean
gst_gpu_event_settle (GstGpuEvent *event, GError **error)
{
  GstGpuContext *context = event->context;

  if (G_LIKELY (g_atomic_pointer_get (&event->handle)))
    return TRUE;

  g_mutex_lock (&context->deferred_lock);
  g_autoptr (GstGpuEvent) recorded = event->due_on ? record_early (event->due_on) : NULL;
  g_mutex_unlock (&context->deferred_lock);

  if (event->handle || g_atomic_int_get (&event->complete))
    return TRUE;
  if (gst_gpu_context_check_alive (context, error))
    gst_gpu_context_fail (context,
        g_error_new_literal (GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "a frame's end cannot be told"),
        error);
  return FALSE;
}

static gboolean
may_defer (GstGpuStream *stream)
{
  if (!stream->context->driver->costly_events || g_atomic_int_get (&stream->exposed))
    return FALSE;
  if (g_atomic_int_get (&stream->prompt_frames) <= 0)
    return TRUE;
  g_atomic_int_add (&stream->prompt_frames, -1);
  return FALSE;
}

GstGpuEvent *
gst_gpu_stream_seal_frame (GstGpuStream *stream, GError **error)
{
  if (!may_defer (stream))
    return gst_gpu_stream_seal (stream, error);
  if (!gst_gpu_context_check_alive (stream->context, error))
    return NULL;

  g_mutex_lock (&stream->context->deferred_lock);
  if (!stream->deferred) {
    GstGpuEvent *event = gst_gpu_event_new (stream->context, NULL, stream->id);

    event->due_on = stream;
    stream->deferred_frames = 0;
    g_atomic_pointer_set (&stream->deferred, event);
  }

  gboolean full = ++stream->deferred_frames == MOST_FRAMES;
  GstGpuEvent *end = full ? record (stream) : gst_gpu_event_ref (stream->deferred);
  if (full)
    stream->last_prompt_frames = 0;
  g_mutex_unlock (&stream->context->deferred_lock);
  return end;
}
