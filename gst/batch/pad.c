/* A sink pad's caps, its queue's bound, and the times of its frames.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pad.h"

#include "common/caps.h"
#include "common/class-check.h"
#include "rate.h"

/* A live frame whose time is further than this beyond its arrival has a wrong timestamp. */
#define MOST_LEAD GST_SECOND

G_DEFINE_TYPE (GstGpuBatchPad, gst_gpu_batch_pad, GST_TYPE_AGGREGATOR_PAD)

/* The wait is a query's, which GstAggregator also ends at a flush, an error or the pad's release.
 */
static void
wait_for_room (GstGpuBatchPad *self, GstAggregator *owner)
{
  if (gst_gpu_backlog_is_full (&self->backlog, owner)) {
    gst_gpu_input_queue_query (&self->input, owner, NULL);
    gst_gpu_backlog_reset (&self->backlog);
  }
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstGpuBatchPad *self = (GstGpuBatchPad *) pad;

  wait_for_room (self, GST_AGGREGATOR (parent));
  if (gst_gpu_buffer_is_gap (buffer))
    gst_gpu_backlog_add_event (&self->backlog);
  else
    gst_gpu_backlog_add_frame (&self->backlog, GST_AGGREGATOR (parent));
  return self->enqueue (pad, parent, buffer);
}

GstFlowReturn
gst_gpu_batch_pad_queue_event (GstAggregator *owner, GstAggregatorPad *pad, GstEvent *event)
{
  GstAggregatorClass *base = g_type_class_peek (GST_TYPE_AGGREGATOR);
  GstGpuBatchPad *self = GST_GPU_BATCH_PAD (pad);

  gst_gpu_class_check_handle_event (GST_PAD (pad), event);
  if (GST_EVENT_IS_SERIALIZED (event) && GST_EVENT_TYPE (event) != GST_EVENT_FLUSH_STOP &&
      GST_EVENT_TYPE (event) != GST_EVENT_EOS) {
    wait_for_room (self, owner);
    gst_gpu_backlog_add_event (&self->backlog);
  }
  return base->sink_event_pre_queue (owner, pad, event);
}

static GstFlowReturn
gst_gpu_batch_pad_flush (GstAggregatorPad *pad, GstAggregator *owner)
{
  gst_gpu_backlog_reset (&GST_GPU_BATCH_PAD (pad)->backlog);
  return GST_FLOW_OK;
}

static void
gst_gpu_batch_pad_constructed (GObject *object)
{
  GstGpuBatchPad *self = GST_GPU_BATCH_PAD (object);

  G_OBJECT_CLASS (gst_gpu_batch_pad_parent_class)->constructed (object);

  gst_gpu_input_init (&self->input, &self->parent, gst_gpu_batch_rate_prefer_demanded);
  self->enqueue = GST_PAD_CHAINFUNC (self);
  gst_pad_set_chain_function (GST_PAD (self), chain);
}

static void
gst_gpu_batch_pad_finalize (GObject *object)
{
  GstGpuBatchPad *self = GST_GPU_BATCH_PAD (object);

  gst_clear_caps (&self->caps);
  gst_gpu_input_clear (&self->input);
  gst_gpu_backlog_clear (&self->backlog);

  G_OBJECT_CLASS (gst_gpu_batch_pad_parent_class)->finalize (object);
}

static void
gst_gpu_batch_pad_class_init (GstGpuBatchPadClass *klass)
{
  G_OBJECT_CLASS (klass)->constructed = gst_gpu_batch_pad_constructed;
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_batch_pad_finalize;
  GST_AGGREGATOR_PAD_CLASS (klass)->flush = gst_gpu_batch_pad_flush;
}

static void
gst_gpu_batch_pad_init (GstGpuBatchPad *self)
{
  gst_gpu_backlog_init (&self->backlog);
}

gboolean
gst_gpu_batch_pad_handle_event (GstGpuBatchPad *pad, GstEvent *event)
{
  GstCaps *caps;

  gst_gpu_orientation_handle_event (&pad->orientation, event);
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return TRUE;

  gst_event_parse_caps (event, &caps);
  gboolean usable = gst_gpu_image_info_from_caps (&pad->info, caps, NULL);
  gst_caps_replace (&pad->caps, usable ? caps : NULL);
  if (!gst_structure_get_fraction (
          gst_caps_get_structure (caps, 0), "framerate", &pad->fps_n, &pad->fps_d))
    pad->fps_n = 0;
  pad->mixed_fields = gst_gpu_caps_mix_fields (caps);
  return usable;
}

/* Gives the running times between which the buffer shows. Fails if it is outside the segment. */
static gboolean
get_times (const GstSegment *segment, GstBuffer *buffer, GstClockTime *start, GstClockTime *end)
{
  GstClockTime pts = GST_BUFFER_PTS (buffer), duration = GST_BUFFER_DURATION (buffer), from, to;

  *start = *end = GST_CLOCK_TIME_NONE;
  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (pts))
    return TRUE;

  /* An end that no clock time can hold is as good as none. */
  gboolean lasts = duration < GST_CLOCK_TIME_NONE - pts;
  if (!gst_segment_clip (segment, GST_FORMAT_TIME, pts, pts + (lasts ? duration : 0), &from, &to))
    return FALSE;
  from = gst_segment_to_running_time (segment, GST_FORMAT_TIME, from);
  to = gst_segment_to_running_time (segment, GST_FORMAT_TIME, to);
  *start = MIN (from, to);
  if (lasts)
    *end = MAX (from, to);
  return TRUE;
}

static GstSegment
get_segment (GstAggregatorPad *pad)
{
  GST_OBJECT_LOCK (pad);
  GstSegment segment = pad->segment;
  GST_OBJECT_UNLOCK (pad);
  return segment;
}

GstBuffer *
gst_gpu_batch_pad_clip (GstAggregator *owner, GstAggregatorPad *pad, GstBuffer *buffer)
{
  GstGpuBatchPad *self = (GstGpuBatchPad *) pad;
  GstSegment segment = get_segment (pad);
  GstClockTime start, end;

  self->arrival = gst_gpu_buffer_is_gap (buffer) ? GST_CLOCK_TIME_NONE
                                                 : gst_gpu_backlog_take_frame (&self->backlog);
  if (!get_times (&segment, buffer, &start, &end))
    gst_clear_buffer (&buffer);
  return buffer;
}

static gboolean
is_from_future (const GstGpuBatchPad *pad, GstClockTime start)
{
  return GST_CLOCK_TIME_IS_VALID (start) && start > pad->arrival &&
      start - pad->arrival > MOST_LEAD;
}

GstClockTime
gst_gpu_batch_pad_peek_time (GstGpuBatchPad *pad, GstClockTime now)
{
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (&pad->parent);
  GstClockTime start, end;

  if (!buffer)
    return GST_CLOCK_TIME_NONE;

  GstSegment segment = get_segment (&pad->parent);
  get_times (&segment, buffer, &start, &end);
  pad->arrival = MIN (pad->arrival, now);
  return GST_CLOCK_TIME_IS_VALID (start) && !is_from_future (pad, start) ? start : pad->arrival;
}

gboolean
gst_gpu_batch_frame_take (GstGpuBatchFrame *frame, gboolean at_deadline)
{
  GstGpuBatchPad *pad = frame->pad;

  frame->start = frame->end = GST_CLOCK_TIME_NONE;
  frame->segment = get_segment (&pad->parent);
  if (!(frame->buffer = gst_aggregator_pad_pop_buffer (&pad->parent)))
    return FALSE;

  get_times (&frame->segment, frame->buffer, &frame->start, &frame->end);
  /* A sink would wait for that time, and hold up every batch behind it. */
  if (at_deadline && is_from_future (pad, frame->start)) {
    GST_WARNING_OBJECT (pad, "a frame for %" GST_TIME_FORMAT " came at %" GST_TIME_FORMAT,
        GST_TIME_ARGS (frame->start), GST_TIME_ARGS (pad->arrival));
    if (GST_CLOCK_TIME_IS_VALID (frame->end))
      frame->end -= frame->start - pad->arrival;
    frame->start = pad->arrival;
  }
  if (pad->mixed_fields)
    pad->info.interleaved =
        GST_BUFFER_FLAG_IS_SET (frame->buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  if (gst_gpu_buffer_is_gap (frame->buffer))
    gst_clear_buffer (&frame->buffer);
  return TRUE;
}

void
gst_gpu_batch_frame_clear (gpointer frame)
{
  gst_clear_buffer (&((GstGpuBatchFrame *) frame)->buffer);
  gst_object_unref (((GstGpuBatchFrame *) frame)->pad);
}
