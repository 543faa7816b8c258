/* Each stream that waits on the device for an upload slows all uploads a little: sixteen of them
 * cost an NVIDIA card up to a tenth of its bus. So when the bus has a queue anyway, the host waits.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "upload-pacing.h"

#include <string.h>

/* The upload may itself be waiting, for an application's kernel that reads the last frame. */
#define LONGEST_WAIT (5 * G_TIME_SPAN_MILLISECOND)

/* Its place among the latest uploaders, or else the last place. */
static gsize
find_place (GstGpuStream *stream)
{
  gsize place = 0;

  while (place < GST_GPU_LATEST_UPLOADERS - 1 && stream->context->uploaders[place] != stream)
    place++;
  return place;
}

/* Makes `stream` the latest uploader. Returns whether even the earliest of the others is busy. */
static gboolean
join_queue (GstGpuStream *stream)
{
  GstGpuContext *context = stream->context;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->streams_lock);
  gpointer *uploaders = context->uploaders;

  memmove (uploaders + 1, uploaders, find_place (stream) * sizeof *uploaders);
  uploaders[0] = stream;

  const GstGpuStream *earliest = uploaders[GST_GPU_LATEST_UPLOADERS - 1];
  gboolean idle;
  return earliest && GST_GPU_DRIVER_CALL (context, NULL, stream_query, earliest->handle, &idle) &&
      !idle;
}

void
gst_gpu_pace_upload (GstGpuStream *stream, GstGpuEvent *done)
{
  gboolean complete;

  /* A failure is met again by whoever waits for the event. */
  if (stream->context->driver->stream_query && join_queue (stream))
    gst_gpu_event_poll (done, g_get_monotonic_time () + LONGEST_WAIT, &complete, NULL);
}

void
gst_gpu_pacing_forget (GstGpuStream *stream)
{
  gpointer *place = &stream->context->uploaders[find_place (stream)];

  if (*place == stream)
    *place = NULL;
}
