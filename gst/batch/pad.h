/* One of gpubatch's inputs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "transform/orientation.h"
#include "common/device.h"

#include <gst/base/gstaggregator.h>

#define GST_TYPE_GPU_BATCH_PAD (gst_gpu_batch_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuBatchPad, gst_gpu_batch_pad, GST, GPU_BATCH_PAD, GstAggregatorPad)

struct _GstGpuBatchPad
{
  GstAggregatorPad parent;

  /* The number in its name. */
  gint number;
  GstPadChainFunction enqueue;
  /* How many buffers wait in its queue, changed atomically. */
  gint backlog;
  /* Upstream's thread's. */
  GstClockTime last_pts;

  /* Stands in the queue for a serialized query, which under the lock waits here for its answer. */
  GstQuery *ticket;
  GMutex query_lock;
  GstQuery *query;
  gboolean answered;

  /* The aggregating thread's: what holds for the buffer at the head of the queue. */
  GstCaps *caps;
  GstGpuImageInfo info;
  gboolean mixed_fields;
  GstGpuOrientation orientation;
};

/* What a pad gives to one round. */
typedef struct
{
  GstGpuBatchPad *pad;
  /* NULL if it has nothing to show. */
  GstBuffer *buffer;
  GstSegment segment;
  /* Running times, of a gap too, or GST_CLOCK_TIME_NONE. */
  GstClockTime start;
  GstClockTime end;
} GstGpuBatchFrame;

/* Follows the serialized events that describe the frames. Fails on unusable caps. */
gboolean gst_gpu_batch_pad_handle_event (GstGpuBatchPad *pad, GstEvent *event);

/* Returns once a serialized query has been answered or flushed. NULL only waits for its turn. */
gboolean gst_gpu_batch_pad_queue_query (
    GstAggregator *owner, GstAggregatorPad *pad, GstQuery *query);

/* Answers any query from upstream, the serialized ones on the aggregating thread. */
gboolean gst_gpu_batch_pad_query (
    GstGpuBatchPad *pad, GstGpuElementDevice *device, GstQuery *query);

/* GstAggregator's `clip`: takes a buffer that leaves the queue, and drops it if it is outside the
 * segment. */
GstBuffer *gst_gpu_batch_pad_clip (GstAggregator *owner, GstAggregatorPad *pad, GstBuffer *buffer);

/* Returns whether a frame or a gap is waiting, and gives its running time. */
gboolean gst_gpu_batch_pad_peek_time (GstGpuBatchPad *pad, GstClockTime *time);

/* Fills in a frame that has only its pad, with whatever is waiting. Returns whether anything was.
 */
gboolean gst_gpu_batch_frame_take (GstGpuBatchFrame *frame);

/* Drops the references to the pad and the buffer. */
void gst_gpu_batch_frame_clear (gpointer frame);
