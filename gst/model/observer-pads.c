/* An observer's events, queries and thread.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "common/caps.h"
#include "common/class-check.h"
#include "common/label-query.h"
#include "common/lacking.h"
#include "common/queries.h"
#include "observer.h"

/* One frame in a run and one behind it. A pool of no more only makes batches smaller. */
#define HELD_FRAMES 2

static gboolean
resume (GstGpuObserver *self)
{
  gst_gpu_pending_reset (&self->pending, TRUE);
  GST_GPU_OBSERVER_GET_CLASS (self)->forget (self);
  return gst_pad_start_task (self->parent.srcpad, gst_gpu_observer_push_next, self, NULL);
}

static void
interrupt (GstGpuObserver *self)
{
  gst_gpu_pending_interrupt (&self->pending);

  GST_OBJECT_LOCK (self);
  g_autoptr (GstGpuPredictor) predictor = self->predictor ? g_object_ref (self->predictor) : NULL;
  GST_OBJECT_UNLOCK (self);
  if (predictor)
    gst_gpu_predictor_cancel (predictor);
}

static gboolean
activate_source (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstGpuObserver *self = GST_GPU_OBSERVER (parent);

  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  if (active)
    return resume (self);
  interrupt (self);
  return gst_pad_stop_task (pad);
}

static gboolean
start_flush (GstGpuObserver *self, GstEvent *event)
{
  interrupt (self);

  gboolean ok = gst_pad_push_event (self->parent.srcpad, event);
  gst_pad_pause_task (self->parent.srcpad);
  return ok;
}

static gboolean
stop_flush (GstGpuObserver *self, GstEvent *event)
{
  GstPad *srcpad = self->parent.srcpad;

  /* It may come without a start. */
  interrupt (self);
  gst_pad_pause_task (srcpad);
  gst_gpu_element_device_flush (&self->parent.device);
  gst_gpu_pending_reset (&self->pending, FALSE);

  gboolean ok = gst_pad_push_event (srcpad, event);
  GST_PAD_STREAM_LOCK (srcpad);
  if (!GST_PAD_IS_FLUSHING (srcpad))
    resume (self);
  GST_PAD_STREAM_UNLOCK (srcpad);
  return ok;
}

static gboolean
read_caps (GstGpuObserver *self, GstEvent *event)
{
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  self->mixed_fields = gst_gpu_caps_mix_fields (caps);
  if (gst_gpu_image_info_from_caps (&self->info, caps, &error))
    return TRUE;
  GST_WARNING_OBJECT (self, "unusable caps: %s", error->message);
  self->info.format = NULL;
  return FALSE;
}

/* For a serialized event, once no frame is pending. */
static gboolean
follow_event (GstGpuObserver *self, GstEvent *event)
{
  GstEventType type = GST_EVENT_TYPE (event);
  gboolean starts = type == GST_EVENT_STREAM_START || type == GST_EVENT_SEGMENT;
  GstFlowReturn flow =
      starts || type == GST_EVENT_EOS ? gst_gpu_pending_take_flow (&self->pending) : GST_FLOW_OK;

  /* No later frame brings upstream the news. */
  if (flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  if (gst_gpu_orientation_handle_event (&self->orientation, event) || starts ||
      type == GST_EVENT_CAPS)
    GST_GPU_OBSERVER_GET_CLASS (self)->forget (self);
  if (type == GST_EVENT_SEGMENT)
    gst_event_copy_segment (event, &self->segment);
  return type != GST_EVENT_CAPS || read_caps (self, event);
}

static GstFlowReturn
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstGpuObserver *self = GST_GPU_OBSERVER (parent);
  GstEventType type = GST_EVENT_TYPE (event);
  GstFlowReturn failure = type == GST_EVENT_CAPS ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
  gboolean ok = FALSE;

  gst_gpu_class_check_handle_event (pad, event);
  if (type == GST_EVENT_FLUSH_START) {
    ok = start_flush (self, event);
  } else if (type == GST_EVENT_FLUSH_STOP) {
    ok = stop_flush (self, event);
  } else if (!GST_EVENT_IS_SERIALIZED (event) ||
      (gst_gpu_pending_drain (&self->pending) && follow_event (self, event))) {
    ok = gst_pad_push_event (self->parent.srcpad, event);
  } else {
    gst_event_unref (event);
  }
  /* Upstream then sends a sticky event again after the flush. */
  return ok                                             ? GST_FLOW_OK
      : gst_gpu_pending_is_interrupted (&self->pending) ? GST_FLOW_FLUSHING
                                                        : failure;
}

static gboolean
answer_caps (GstGpuObserver *self, GstPad *pad, GstPad *other, GstQuery *query)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) ours =
      gst_gpu_caps_for_backend (all, gst_gpu_element_device_get_backend (&self->parent.device));
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) theirs = gst_pad_peer_query_caps (other, filter);
  g_autoptr (GstCaps) result = gst_caps_intersect_full (theirs, ours, GST_CAPS_INTERSECT_FIRST);
  gst_query_set_caps_result (query, result);
  if (GST_PAD_IS_SINK (pad))
    gst_gpu_query_put_common_formats_first (query);
  return TRUE;
}

/* Downstream gets the same buffers, so its answer counts. Where it has no pool, ours saves a copy.
 */
static gboolean
answer_allocation (GstGpuObserver *self, GstQuery *query)
{
  GstCaps *caps;
  guint index;

  gst_pad_peer_query (self->parent.srcpad, query);
  gst_query_parse_allocation (query, &caps, NULL);
  if (caps && gst_query_get_n_allocation_pools (query) == 0) {
    gboolean takes_strides = gst_gpu_caps_get_memory_kind (caps) ||
        gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);

    gst_gpu_element_device_propose_allocation (&self->parent.device, query);
    if (!takes_strides && gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, &index))
      gst_query_remove_nth_allocation_meta (query, index);
  }

  gst_gpu_query_add_held_buffers (query, HELD_FRAMES);
  return TRUE;
}

static gboolean
answer_latency (GstGpuObserver *self, GstQuery *query)
{
  GstClockTime wait;
  gboolean live;

  if (!gst_pad_peer_query (self->parent.sinkpad, query))
    return FALSE;
  gst_query_parse_latency (query, &live, NULL, NULL);
  g_atomic_int_set (&self->live, live != FALSE);
  g_object_get (self, "batch-timeout", &wait, NULL);
  if (live)
    gst_gpu_query_add_latency (query, wait);
  return TRUE;
}

static void
add_labels (GstGpuObserver *self, GstQuery *query)
{
  const GstGpuObserverClass *klass = GST_GPU_OBSERVER_GET_CLASS (self);

  GST_OBJECT_LOCK (self);
  if (!klass->adds_objects || klass->adds_objects (self))
    gst_gpu_query_add_labels (
        query, self->predictor ? gst_gpu_predictor_get_labels (self->predictor) : NULL);
  GST_OBJECT_UNLOCK (self);
}

static gboolean
answer_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstGpuObserver *self = GST_GPU_OBSERVER (parent);
  GstGpuModelElement *base = &self->parent;
  GstPad *other = pad == base->sinkpad ? base->srcpad : base->sinkpad;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    /* Which memory suits the frames is for the next element to say. */
    return gst_gpu_caps_answer_probe (query) ? gst_pad_peer_query (other, query)
                                             : answer_caps (self, pad, other, query);
  }
  if (gst_gpu_model_element_answer_query (base, query))
    return TRUE;
  if (pad == base->srcpad && GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    return answer_latency (self, query);
  if (pad == base->srcpad && gst_gpu_query_is_labels (query))
    add_labels (self, query);
  if (pad == base->sinkpad && GST_QUERY_IS_SERIALIZED (query)) {
    if (!gst_gpu_pending_drain (&self->pending))
      return FALSE;
    if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
      return answer_allocation (self, query);
  }
  return gst_pad_query_default (pad, parent, query);
}

void
gst_gpu_observer_connect_pads (GstGpuObserver *observer)
{
  GstPad *sink = observer->parent.sinkpad, *source = observer->parent.srcpad;

  gst_pad_set_chain_function (sink, gst_gpu_observer_chain);
  gst_pad_set_event_full_function (sink, sink_event);
  gst_pad_set_query_function (sink, answer_query);
  gst_pad_set_query_function (source, answer_query);
  gst_pad_set_activatemode_function (source, activate_source);
  /* Downstream may name a field that the caps leave to its default. */
  GST_PAD_SET_ACCEPT_INTERSECT (sink);
  gst_gpu_pad_report_lacking_video (sink);
}
