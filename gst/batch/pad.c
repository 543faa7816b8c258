/* A sink pad's caps and queries, its queue's bound, and the times of its frames.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pad.h"

#include "common/caps.h"
#include "common/lacking.h"
#include "rate.h"

#include <string.h>

/* A live frame whose time is further than this beyond its arrival has a wrong timestamp. */
#define MOST_LEAD GST_SECOND

#define QUERY_TICKET \
  ((GstQueryType) GST_QUERY_MAKE_TYPE (1000, GST_QUERY_TYPE_DOWNSTREAM | GST_QUERY_TYPE_SERIALIZED))

G_DEFINE_TYPE (GstGpuBatchPad, gst_gpu_batch_pad, GST_TYPE_AGGREGATOR_PAD)

/* What GstAggregator makes of a gap event. */
static gboolean
is_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0;
}

/* The wait is a query's, which GstAggregator also ends at a flush, an error or the pad's release.
 */
static void
wait_for_room (GstGpuBatchPad *self, GstAggregator *owner)
{
  if (gst_gpu_backlog_is_full (&self->backlog, owner)) {
    gst_gpu_batch_pad_queue_query (owner, &self->parent, NULL);
    gst_gpu_backlog_reset (&self->backlog);
  }
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstGpuBatchPad *self = (GstGpuBatchPad *) pad;

  wait_for_room (self, GST_AGGREGATOR (parent));
  if (is_gap (buffer))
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

  if (GST_EVENT_IS_SERIALIZED (event) && GST_EVENT_TYPE (event) != GST_EVENT_FLUSH_STOP &&
      GST_EVENT_TYPE (event) != GST_EVENT_EOS) {
    wait_for_room (self, owner);
    gst_gpu_backlog_add_event (&self->backlog);
  }
  return base->sink_event_pre_queue (owner, pad, event);
}

/* Without an answer about latency there is no deadline, and one stalled input holds up all. So a
 * camera that is not connected yet counts as having none, until its first frame makes the element
 * ask again. And no input has a maximum, which fails the query if it is below another's minimum. */
static GstPadProbeReturn
ask_latency (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  g_autoptr (GstPad) peer =
      GST_QUERY_TYPE (query) == GST_QUERY_LATENCY ? gst_pad_get_peer (pad) : NULL;
  GstClockTime least = 0;
  gboolean live = FALSE;

  if (!peer)
    return GST_PAD_PROBE_OK;
  if (gst_pad_query (peer, query))
    gst_query_parse_latency (query, &live, &least, NULL);
  gst_query_set_latency (query, live, least, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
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

  const gchar *digits = strrchr (GST_OBJECT_NAME (self), '_');
  guint64 number = digits ? g_ascii_strtoull (digits + 1, NULL, 10) : 0;
  self->number = (gint) MIN (number, G_MAXINT);
  self->enqueue = GST_PAD_CHAINFUNC (self);
  gst_pad_set_chain_function (GST_PAD (self), chain);
  gst_pad_add_probe (GST_PAD (self), GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      ask_latency, NULL, NULL);
  gst_gpu_pad_report_lacking_video (GST_PAD (self));
}

static void
gst_gpu_batch_pad_finalize (GObject *object)
{
  GstGpuBatchPad *self = GST_GPU_BATCH_PAD (object);

  gst_clear_caps (&self->caps);
  gst_query_unref (self->ticket);
  g_mutex_clear (&self->query_lock);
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
  self->ticket = gst_query_new_custom (QUERY_TICKET, gst_structure_new_empty ("ticket"));
  g_mutex_init (&self->query_lock);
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

static GstCaps *
get_possible_caps (GstGpuBatchPad *pad, GstGpuElementDevice *device)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (GST_PAD (pad));

  return gst_gpu_caps_for_backend (all, gst_gpu_element_device_get_backend (device));
}

static gboolean
answer_caps (GstGpuBatchPad *pad, GstGpuElementDevice *device, GstQuery *query)
{
  g_autoptr (GstCaps) possible = get_possible_caps (pad, device);
  GstGpuImageInfo info;
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_parse_accept_caps (query, &caps);
    gst_query_set_accept_caps_result (query,
        gst_caps_can_intersect (caps, possible) &&
            gst_gpu_image_info_from_caps (&info, caps, NULL));
    return TRUE;
  }

  gst_query_parse_caps (query, &caps);
  g_autoptr (GstCaps) result = gst_gpu_batch_rate_prefer_demanded (caps
          ? gst_caps_intersect_full (caps, possible, GST_CAPS_INTERSECT_FIRST)
          : gst_caps_ref (possible),
      GST_AGGREGATOR_SRC_PAD (device->element), caps != NULL);
  gst_query_set_caps_result (query, result);
  gst_gpu_query_put_common_formats_first (query);
  return TRUE;
}

static gboolean
answer (GstGpuBatchPad *pad, GstGpuElementDevice *device, GstQuery *query)
{
  GstQueryType type = GST_QUERY_TYPE (query);

  if (gst_gpu_element_device_answer_query (device, query))
    return TRUE;
  if (type == GST_QUERY_CAPS || type == GST_QUERY_ACCEPT_CAPS)
    return answer_caps (pad, device, query);
  if (!gst_gpu_element_device_drain_for_query (device, query))
    return FALSE;
  if (type != GST_QUERY_ALLOCATION)
    return gst_pad_query_default (GST_PAD (pad), GST_OBJECT (device->element), query);

  gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return gst_gpu_element_device_propose_allocation (device, query);
}

/* At a flush, GStreamer 1.22 lets a query's sender go on, and free it, while it is being answered.
 */
gboolean
gst_gpu_batch_pad_queue_query (GstAggregator *owner, GstAggregatorPad *pad, GstQuery *query)
{
  GstAggregatorClass *base = g_type_class_peek (GST_TYPE_AGGREGATOR);
  GstGpuBatchPad *self = GST_GPU_BATCH_PAD (pad);

  if (query && !GST_QUERY_IS_SERIALIZED (query))
    return base->sink_query_pre_queue (owner, pad, query);

  g_mutex_lock (&self->query_lock);
  self->query = query;
  self->answered = FALSE;
  g_mutex_unlock (&self->query_lock);
  base->sink_query_pre_queue (owner, pad, self->ticket);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->query_lock);
  self->query = NULL;
  return self->answered;
}

gboolean
gst_gpu_batch_pad_query (GstGpuBatchPad *pad, GstGpuElementDevice *device, GstQuery *query)
{
  if (query != pad->ticket)
    return answer (pad, device, query);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pad->query_lock);
  if (pad->query)
    pad->answered = answer (pad, device, g_steal_pointer (&pad->query));
  return TRUE;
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

  self->arrival =
      is_gap (buffer) ? GST_CLOCK_TIME_NONE : gst_gpu_backlog_take_frame (&self->backlog);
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
  if (is_gap (frame->buffer))
    gst_clear_buffer (&frame->buffer);
  return TRUE;
}

void
gst_gpu_batch_frame_clear (gpointer frame)
{
  gst_clear_buffer (&((GstGpuBatchFrame *) frame)->buffer);
  gst_object_unref (((GstGpuBatchFrame *) frame)->pad);
}
