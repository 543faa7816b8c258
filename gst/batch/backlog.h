/* What waits in the queue of one of gpubatch's pads, which GstAggregator bounds by time alone.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/base/gstaggregator.h>

/* For any thread. Its lock is never held while another is taken. */
typedef struct
{
  GMutex lock;
  /* The running time at which each frame came, the oldest first. */
  GArray *arrivals;
  guint n_events;
} GstGpuBacklog;

void gst_gpu_backlog_init (GstGpuBacklog *backlog);
void gst_gpu_backlog_clear (GstGpuBacklog *backlog);

/* Call this when the queue is empty. */
void gst_gpu_backlog_reset (GstGpuBacklog *backlog);

/* Whether upstream must let the queue run empty before it adds to it. */
gboolean gst_gpu_backlog_is_full (GstGpuBacklog *backlog, GstAggregator *owner);

void gst_gpu_backlog_add_frame (GstGpuBacklog *backlog, GstAggregator *owner);

/* Returns when the frame came, or GST_CLOCK_TIME_NONE if there was no clock. */
GstClockTime gst_gpu_backlog_take_frame (GstGpuBacklog *backlog);

/* For serialized events, gaps among them. */
void gst_gpu_backlog_add_event (GstGpuBacklog *backlog);
void gst_gpu_backlog_take_event (GstGpuBacklog *backlog);
