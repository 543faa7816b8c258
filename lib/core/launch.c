/* Queues kernels on a stream, as replays where launches follow each other closely.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "launch.h"

#include "base/debug.h"
#include "stream.h"

/* A replay saves two microseconds, but the driver takes device memory for the first. So a stream
 * replays only once it has made this many launches at least this close together, on average. */
#define TIMED_LAUNCHES 64
#define MICROSECONDS_APART 50

void
gst_gpu_replays_init (GstGpuReplays *replays, GstGpuContext *context)
{
  const gchar *wish = context->device->description.replays ? g_getenv ("GST_GPU_GRAPHS") : "never";

  g_mutex_init (&replays->lock);
  replays->allowed = g_strcmp0 (wish, "never") != 0;
  replays->pay = g_strcmp0 (wish, "always") == 0;
}

void
gst_gpu_replays_clear (GstGpuReplays *replays, GstGpuContext *context)
{
  for (gsize i = 0; i < replays->made.length; i++) {
    if (replays->made.data[i].handle)
      GST_GPU_DRIVER_RELEASE (context, replay->destroy, replays->made.data[i].handle);
  }
  g_free (replays->made.data);
  g_mutex_clear (&replays->lock);
}

static gboolean
replays_pay (GstGpuReplays *replays)
{
  if (!replays->pay && replays->launches++ % TIMED_LAUNCHES == 0) {
    gint64 now = g_get_monotonic_time ();

    replays->pay = now - replays->timed_since < (gint64) TIMED_LAUNCHES * MICROSECONDS_APART;
    replays->timed_since = now;
  }
  return replays->pay;
}

/* NULL if none could be made. */
static gpointer
get_replay (GstGpuStream *stream, gpointer kernel, const GstGpuLaunch *launch)
{
  GstGpuReplays *replays = &stream->replays;

  for (gsize i = 0; i < replays->made.length; i++) {
    if (replays->made.data[i].kernel == kernel)
      return replays->made.data[i].handle;
  }

  g_autoptr (GError) error = NULL;
  GstGpuReplay replay = { kernel,
    GST_GPU_DRIVER_CALL (stream->context, &error, replay->create, kernel, launch) };
  GST_DEBUG ("stream %" G_GSIZE_FORMAT " replays a kernel as a graph: %s", stream->id,
      error ? error->message : "from now on");
  gst_gpu_vector_append (&replays->made, replay);
  return replay.handle;
}

gboolean
gst_gpu_stream_queue_kernel (
    GstGpuStream *stream, gpointer kernel, const GstGpuLaunch *launch, GError **error)
{
  /* The application may be capturing a stream whose handle it has into a graph of its own. */
  if (!stream->replays.allowed || g_atomic_int_get (&stream->exposed))
    return GST_GPU_STREAM_CALL (stream, error, kernel_launch, kernel, launch);

  g_mutex_lock (&stream->replays.lock);
  gpointer replay = replays_pay (&stream->replays) ? get_replay (stream, kernel, launch) : NULL;
  gboolean ok = replay ? GST_GPU_STREAM_CALL (stream, error, replay->launch, replay, launch)
                       : GST_GPU_STREAM_CALL (stream, error, kernel_launch, kernel, launch);
  g_mutex_unlock (&stream->replays.lock);
  return ok;
}

gboolean
gst_gpu_stream_launch (
    GstGpuStream *stream, gpointer kernel, const GstGpuLaunch *launch, GError **error)
{
  g_return_val_if_fail (launch->n_args <= GST_GPU_MAX_KERNEL_ARGS, FALSE);

  g_atomic_pointer_add (&stream->launches, 1);
  return gst_gpu_stream_queue_kernel (stream, kernel, launch, error);
}

gboolean
gst_gpu_stream_launch_once (
    GstGpuStream *stream, gpointer kernel, const GstGpuLaunch *launch, GError **error)
{
  g_atomic_pointer_add (&stream->launches, 1);
  return GST_GPU_STREAM_CALL (stream, error, kernel_launch, kernel, launch);
}
