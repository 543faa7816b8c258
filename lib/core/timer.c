/* Measures the device's time between two points of a stream.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stream.h"
#include "base/object.h"

enum
{
  START,
  STOP,
  N_MARKS,
};

struct _GstGpuTimer
{
  GObject parent;

  GstGpuStream *stream;
  gpointer handle;
  /* How many of the marks are set. */
  guint n_marks;
};

GST_GPU_DEFINE_TYPE (GstGpuTimer, gst_gpu_timer, G_TYPE_OBJECT)

static void
gst_gpu_timer_finalize (GObject *object)
{
  GstGpuTimer *self = GST_GPU_TIMER (object);
  GstGpuContext *context = self->stream->context;

  GST_GPU_DRIVER_RELEASE (context, timer->destroy, self->handle);
  g_object_unref (self->stream);

  G_OBJECT_CLASS (gst_gpu_timer_parent_class)->finalize (object);
}

static void
gst_gpu_timer_class_init (GstGpuTimerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_timer_finalize;
}

static void
gst_gpu_timer_init (GstGpuTimer *self)
{
}

/**
 * gst_gpu_timer_new:
 * @stream: the stream whose work it times
 * @error: the driver's error
 *
 * On OpenCL a measurement includes two hand-overs between queues, so time a series of short
 * operations rather than one.
 *
 * Returns: (transfer full): a timer, or %NULL
 */
GstGpuTimer *
gst_gpu_timer_new (GstGpuStream *stream, GError **error)
{
  gpointer handle = NULL;

  g_return_val_if_fail (GST_IS_GPU_STREAM (stream), NULL);

  if (!GST_GPU_DRIVER_CALL (stream->context, error, timer->create, &handle))
    return NULL;

  GstGpuTimer *self = create_instance ();
  self->stream = g_object_ref (stream);
  self->handle = handle;
  return self;
}

static gboolean
mark (GstGpuTimer *self, guint which, GError **error)
{
  gboolean ok = GST_GPU_STREAM_CALL (self->stream, error, timer->mark, self->handle, which);

  self->n_marks = ok ? which + 1 : which;
  return ok;
}

/**
 * gst_gpu_timer_start:
 * @timer: a timer
 * @error: the driver's error
 *
 * Begins a new measurement, after the work queued so far. The host does not wait.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_timer_start (GstGpuTimer *timer, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_TIMER (timer), FALSE);

  return mark (timer, START, error);
}

/**
 * gst_gpu_timer_stop:
 * @timer: a timer that was started
 * @error: why not
 *
 * Ends the measurement, after the work queued so far. The host does not wait.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_timer_stop (GstGpuTimer *timer, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_TIMER (timer), FALSE);

  if (timer->n_marks < STOP)
    return gst_gpu_refuse (error, "the timer was not started");
  return mark (timer, STOP, error);
}

/**
 * gst_gpu_timer_get_elapsed:
 * @timer: a timer that was stopped
 * @elapsed: (out): the device's time from start to stop, in nanoseconds
 * @error: why not
 *
 * Blocks until the device has reached the stop.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_timer_get_elapsed (GstGpuTimer *timer, GstClockTime *elapsed, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_TIMER (timer) && elapsed, FALSE);

  if (timer->n_marks < N_MARKS)
    return gst_gpu_refuse (error, "the timer was not stopped");
  return GST_GPU_DRIVER_CALL (timer->stream->context, error, timer->read, timer->handle, elapsed);
}
