/* Counts a queue's frames and events, since their timestamps may be anything.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "backlog.h"

/* Between these two, a queue takes what the latency holds of the fastest camera's frames. */
#define FEWEST_FRAMES 16
#define MOST_FRAMES 1024
#define SHORTEST_FRAME (4 * GST_MSECOND)
#define MOST_EVENTS 1024

void
gst_gpu_backlog_init (GstGpuBacklog *backlog)
{
  g_mutex_init (&backlog->lock);
  backlog->arrivals = g_array_new (FALSE, FALSE, sizeof (GstClockTime));
}

void
gst_gpu_backlog_clear (GstGpuBacklog *backlog)
{
  g_mutex_clear (&backlog->lock);
  g_array_unref (backlog->arrivals);
}

void
gst_gpu_backlog_reset (GstGpuBacklog *backlog)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&backlog->lock);

  g_array_set_size (backlog->arrivals, 0);
  backlog->n_events = 0;
}

gboolean
gst_gpu_backlog_is_full (GstGpuBacklog *backlog, GstAggregator *owner)
{
  g_mutex_lock (&backlog->lock);
  guint n_frames = backlog->arrivals->len, n_events = backlog->n_events;
  g_mutex_unlock (&backlog->lock);

  if (n_events >= MOST_EVENTS || n_frames >= MOST_FRAMES)
    return TRUE;
  if (n_frames < FEWEST_FRAMES)
    return FALSE;

  GstClockTime latency = gst_aggregator_get_latency (owner);
  if (!GST_CLOCK_TIME_IS_VALID (latency))
    g_object_get (owner, "latency", &latency, NULL);
  return n_frames >= latency / SHORTEST_FRAME;
}

void
gst_gpu_backlog_add_frame (GstGpuBacklog *backlog, GstAggregator *owner)
{
  GstClockTime now = gst_element_get_current_running_time (GST_ELEMENT (owner));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&backlog->lock);

  g_array_append_val (backlog->arrivals, now);
}

GstClockTime
gst_gpu_backlog_take_frame (GstGpuBacklog *backlog)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&backlog->lock);

  if (backlog->arrivals->len == 0)
    return GST_CLOCK_TIME_NONE;

  GstClockTime arrival = g_array_index (backlog->arrivals, GstClockTime, 0);
  g_array_remove_index (backlog->arrivals, 0);
  return arrival;
}

void
gst_gpu_backlog_add_event (GstGpuBacklog *backlog)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&backlog->lock);

  backlog->n_events++;
}

void
gst_gpu_backlog_take_event (GstGpuBacklog *backlog)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&backlog->lock);

  backlog->n_events -= backlog->n_events > 0;
}
