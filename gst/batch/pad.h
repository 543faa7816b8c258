/* One of gpubatch's inputs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "transform/orientation.h"
#include "backlog.h"
#include "common/input.h"

#define GST_TYPE_GPU_BATCH_PAD (gst_gpu_batch_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuBatchPad, gst_gpu_batch_pad, GST, GPU_BATCH_PAD, GstAggregatorPad)

struct _GstGpuBatchPad
{
  GstAggregatorPad parent;

  GstGpuInput input;
  GstPadChainFunction enqueue;
  GstGpuBacklog backlog;

  /* The aggregating thread's: what holds for the buffer at the head of the queue. */
  GstCaps *caps;
  GstGpuImageInfo info;
  gint fps_n;
  gint fps_d;
  gboolean mixed_fields;
  GstGpuOrientation orientation;
  /* The running time at which it came, if that is known yet. */
  GstClockTime arrival;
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

/* GstAggregator's `sink_event_pre_queue`, which waits while the queue is full. */
GstFlowReturn gst_gpu_batch_pad_queue_event (
    GstAggregator *owner, GstAggregatorPad *pad, GstEvent *event);

/* GstAggregator's `clip`: takes a buffer that leaves the queue, and drops it if it is outside the
 * segment. */
GstBuffer *gst_gpu_batch_pad_clip (GstAggregator *owner, GstAggregatorPad *pad, GstBuffer *buffer);

/* The running time of the frame or gap that is waiting, if one is. Where it has none, or one far in
 * the future, that is the time at which it came. */
GstClockTime gst_gpu_batch_pad_peek_time (GstGpuBatchPad *pad, GstClockTime now);

/* Fills in a frame that has only its pad, with whatever is waiting. Returns whether anything was.
 * `at_deadline`, a time far in the future gives way to the one at which the frame came. */
gboolean gst_gpu_batch_frame_take (GstGpuBatchFrame *frame, gboolean at_deadline);

/* Drops the references to the pad and the buffer. */
void gst_gpu_batch_frame_clear (gpointer frame);
