/* gpubatch's output timeline, whose timestamps are running times.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "pad.h"

/* The aggregating thread's, except that any thread may set the first two flags, atomically. */
typedef struct
{
  GstAggregator *owner;
  /* After a start, a flush or a seek, the segment must be worked out again. */
  gint stale;
  /* A seek that failed has restarted the pipeline's running time, but not the inputs'. */
  gint interrupted;
  /* The inputs' running time at which the output's is 0. Only such a seek moves it from 0. */
  GstClockTime origin;
  /* Whether a buffer has taken the segment downstream, and the number of the inputs' last one. */
  gboolean announced;
  guint32 seqnum;
} GstGpuTimeline;

void gst_gpu_timeline_reset (GstGpuTimeline *timeline);

/* The running time from which the deadline of a live batch counts, if a frame is waiting. */
GstClockTime gst_gpu_timeline_get_next_time (GstGpuTimeline *timeline);

/* Starts a round whose earliest frame or gap is `first`. */
void gst_gpu_timeline_advance (GstGpuTimeline *timeline, const GstGpuBatchFrame *first);

/* Tells downstream that the round gave no tensor. */
void gst_gpu_timeline_push_gap (GstGpuTimeline *timeline, const GstGpuBatchFrame *first);

/* These answer for all inputs together: seekable if each is, and as long as the longest. */
gboolean gst_gpu_timeline_query_seeking (GstGpuTimeline *timeline, GstQuery *query);
gboolean gst_gpu_timeline_query_duration (GstGpuTimeline *timeline, GstQuery *query);

/* Takes a seek, on any thread, and hands it to `forward` only if it is in time and every
 * input can seek. */
gboolean gst_gpu_timeline_seek (
    GstGpuTimeline *timeline, GstEvent *event, gboolean (*forward) (GstAggregator *, GstEvent *));
