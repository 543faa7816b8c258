/* Runs host callbacks on threads of our own, since inside a driver's callback nothing may call the
 * driver. Each stream with callbacks pending has one thread.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "callback.h"

typedef struct
{
  guint64 ticket;
  gsize stream_id;
  /* Only to be compared. */
  GstGpuContext *context;
  GstGpuEvent *event;
  GstGpuStreamCallback function;
  gpointer user_data;
} Callback;

static GMutex lock;
static GCond progress;
/* By ticket. A callback stays here while it runs. */
static GQueue pending;
static guint64 last_ticket;
static GThreadPool *threads;
static GPrivate in_callback;

static Callback *
find_first (GstGpuContext *context, gsize stream_id)
{
  for (GList *link = pending.head; link; link = link->next) {
    Callback *callback = link->data;

    if (callback->context == context && (!stream_id || callback->stream_id == stream_id))
      return callback;
  }
  return NULL;
}

static void
run_stream (gpointer first, gpointer unused)
{
  g_private_set (&in_callback, &in_callback);
  for (Callback *callback = first, *next; callback; callback = next) {
    g_autoptr (GError) error = NULL;
    gboolean done;

    gst_gpu_event_poll (callback->event, G_MAXINT64, &done, &error);
    gst_gpu_event_unref (callback->event);
    callback->function (error, callback->user_data);

    g_mutex_lock (&lock);
    g_queue_remove (&pending, callback);
    next = find_first (callback->context, callback->stream_id);
    g_cond_broadcast (&progress);
    g_mutex_unlock (&lock);
    g_free (callback);
  }
  g_private_set (&in_callback, NULL);
}

/**
 * gst_gpu_stream_add_callback:
 * @stream: a stream
 * @callback: (scope async) (closure user_data): what to call
 * @user_data: its argument
 * @error: the driver's error
 *
 * Has @callback called once, when the work queued so far is done or has failed. A stream's
 * callbacks run one at a time, in order. Unlike CUDA's, they do not hold up the work queued after
 * them.
 *
 * Returns: whether it will be called
 */
gboolean
gst_gpu_stream_add_callback (
    GstGpuStream *stream, GstGpuStreamCallback callback, gpointer user_data, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_STREAM (stream) && callback, FALSE);

  GstGpuEvent *event = gst_gpu_stream_record_event (stream, error);
  if (!event)
    return FALSE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Callback *entry = g_new (Callback, 1);
  gboolean has_thread = find_first (stream->context, stream->id) != NULL;

  *entry = (Callback){ ++last_ticket, stream->id, stream->context, event, callback, user_data };
  g_queue_push_tail (&pending, entry);
  g_atomic_int_set (&stream->has_callbacks, TRUE);
  if (!threads)
    threads = g_thread_pool_new (run_stream, NULL, -1, FALSE, NULL);
  if (!has_thread)
    g_thread_pool_push (threads, entry, NULL);
  return TRUE;
}

guint64
gst_gpu_callbacks_get_last_ticket (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return last_ticket;
}

void
gst_gpu_callbacks_wait (GstGpuContext *context, gsize stream_id, guint64 ticket)
{
  if (g_private_get (&in_callback) || gst_gpu_context_is_inherited (context))
    return;

  g_mutex_lock (&lock);
  for (Callback *first; (first = find_first (context, stream_id)) && first->ticket <= ticket;)
    g_cond_wait (&progress, &lock);
  g_mutex_unlock (&lock);
}
