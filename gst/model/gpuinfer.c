/* The gpuinfer element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gpuinfer
 *
 * Runs an ONNX model on tensors, and gives its outputs as tensors of any rank with the input's
 * metas. Upstream learns the model's type and size from the caps.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! gpunormalize ! gpuinfer model=depth.onnx ! gpudenormalize ! \
 *   gpucolormap ! autovideosink
 * ```
 */

#include "model-element.h"

G_DECLARE_FINAL_TYPE (GstGpuInfer, gst_gpu_infer, GST, GPU_INFER, GstGpuModelElement)

struct _GstGpuInfer
{
  GstGpuModelElement parent;

  /* The streaming thread's. */
  GstSegment segment;
  GstCaps *input;
  /* NULL until a run has shown what they are. Events that must follow them wait on the sink pad. */
  GstCaps *output;
  /* Whether a gap has made it look for them. */
  gboolean probed;
};

G_DEFINE_TYPE (GstGpuInfer, gst_gpu_infer, GST_TYPE_GPU_MODEL_ELEMENT)
GST_ELEMENT_REGISTER_DECLARE (gpuinfer);
GST_ELEMENT_REGISTER_DEFINE (gpuinfer, "gpuinfer", GST_RANK_NONE, gst_gpu_infer_get_type ());

static gboolean
follows_caps (GstEvent *event)
{
  return GST_EVENT_IS_STICKY (event) && GST_EVENT_TYPE (event) != GST_EVENT_STREAM_START &&
      GST_EVENT_TYPE (event) != GST_EVENT_CAPS && GST_EVENT_TYPE (event) != GST_EVENT_EOS;
}

static gboolean
send_held_event (GstPad *pad, GstEvent **event, gpointer srcpad)
{
  if (follows_caps (*event))
    gst_pad_push_event (srcpad, gst_event_ref (*event));
  return TRUE;
}

/* Caps that are refused make the next push fail. */
static void
set_output (GstGpuInfer *self, GstCaps *caps)
{
  GstGpuModelElement *base = &self->parent;
  gboolean first = !self->output;

  if (!first && gst_caps_is_equal (caps, self->output))
    return;
  gst_caps_replace (&self->output, caps);
  gst_pad_push_event (base->srcpad, gst_event_new_caps (caps));
  if (first)
    gst_pad_sticky_events_foreach (base->sinkpad, send_held_event, base->srcpad);
}

static GstBuffer *
run (GstGpuInfer *self, GstBuffer *buffer, GError **error)
{
  g_autoptr (GstSample) input = gst_sample_new (buffer, self->input, NULL, NULL);
  g_autoptr (GstSample) output =
      gst_gpu_model_run (self->parent.model, self->parent.device.worker, input, error);

  if (!output)
    return NULL;
  set_output (self, gst_sample_get_caps (output));
  return gst_buffer_ref (gst_sample_get_buffer (output));
}

/* A gap needs its segment, which no caps may follow for the first time, so a run on zeros finds
 * them. A failure is left to the first buffer. */
static void
find_output (GstGpuInfer *self)
{
  g_autoptr (GstBuffer) zeros = gst_buffer_new ();
  GstGpuTensorInfo info;

  if (!self->input || !self->parent.model)
    return;
  for (guint i = 0; i < gst_gpu_caps_get_n_tensors (self->input); i++) {
    gpointer data = gst_gpu_tensor_info_from_caps (&info, self->input, i, NULL)
        ? g_try_malloc0 (info.size)
        : NULL;

    if (!data)
      return;
    zeros = gst_buffer_append (zeros, gst_buffer_new_wrapped (data, info.size));
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (GstBuffer) output = run (self, zeros, &error);
  if (!output)
    GST_INFO_OBJECT (self, "no caps before the gap: %s", error->message);
}

static GstFlowReturn
gst_gpu_infer_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstGpuInfer *self = GST_GPU_INFER (parent);
  GstGpuModelElement *base = &self->parent;
  GError *error = NULL;

  gst_gpu_properties_sync (&base->properties, &self->segment, buffer);
  GstBuffer *output = gst_gpu_model_element_update (base) ? run (self, buffer, &error) : NULL;
  gst_buffer_unref (buffer);
  if (!output)
    return error ? gst_gpu_reporter_fail (&base->device.reporter, error) : GST_FLOW_ERROR;
  g_atomic_pointer_add (&base->device.frames, 1);
  return gst_pad_push (base->srcpad, output);
}

static gboolean
gst_gpu_infer_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstGpuInfer *self = GST_GPU_INFER (parent);
  GstEventType type = GST_EVENT_TYPE (event);
  GstCaps *caps;

  if (type == GST_EVENT_FLUSH_STOP)
    gst_gpu_element_device_flush (&self->parent.device);
  if (type == GST_EVENT_SEGMENT)
    gst_event_copy_segment (event, &self->segment);
  if (type == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    gst_caps_replace (&self->input, caps);
  }
  if (type == GST_EVENT_GAP && !self->output && !self->probed) {
    self->probed = TRUE;
    find_output (self);
  }
  /* A sink prerolls on these, and so needs its segment even without caps. */
  if ((type == GST_EVENT_EOS || type == GST_EVENT_GAP) && !self->output)
    gst_pad_sticky_events_foreach (pad, send_held_event, self->parent.srcpad);

  if (type != GST_EVENT_CAPS && !(follows_caps (event) && !self->output))
    return gst_pad_event_default (pad, parent, event);
  gst_event_unref (event);
  return TRUE;
}

static gboolean
answer_caps (GstGpuModelElement *self, GstPad *pad, GstQuery *query)
{
  GST_OBJECT_LOCK (self);
  g_autoptr (GstCaps) caps = self->model ? gst_gpu_model_get_input_caps (self->model)
                                         : gst_pad_get_pad_template_caps (pad);
  GST_OBJECT_UNLOCK (self);

  GstCaps *filter;
  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) result =
      gst_caps_intersect_full (caps, filter ? filter : caps, GST_CAPS_INTERSECT_FIRST);
  gst_query_set_caps_result (query, result);
  return TRUE;
}

static gboolean
gst_gpu_infer_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstGpuModelElement *self = GST_GPU_MODEL_ELEMENT (parent);

  if (gst_gpu_model_element_answer_query (self, query))
    return TRUE;
  if (pad == self->sinkpad && GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    return answer_caps (self, pad, query);
  if (pad == self->sinkpad && GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return !GST_PAD_IS_FLUSHING (pad) &&
        gst_gpu_element_device_propose_allocation (&self->device, query);
  return gst_pad_query_default (pad, parent, query);
}

static GstStateChangeReturn
gst_gpu_infer_change_state (GstElement *element, GstStateChange transition)
{
  GstGpuInfer *self = GST_GPU_INFER (element);
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_gpu_infer_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    gst_clear_caps (&self->input);
    gst_clear_caps (&self->output);
    self->probed = FALSE;
  }
  return result;
}

static void
gst_gpu_infer_constructed (GObject *object)
{
  GstGpuModelElement *base = GST_GPU_MODEL_ELEMENT (object);

  G_OBJECT_CLASS (gst_gpu_infer_parent_class)->constructed (object);
  gst_pad_set_chain_function (base->sinkpad, gst_gpu_infer_chain);
  gst_pad_set_event_function (base->sinkpad, gst_gpu_infer_sink_event);
  gst_pad_set_query_function (base->sinkpad, gst_gpu_infer_query);
  gst_pad_set_query_function (base->srcpad, gst_gpu_infer_query);
  /* Any tensors are let in, so that the error about them can name both shapes. */
  GST_PAD_SET_ACCEPT_TEMPLATE (base->sinkpad);
  GST_PAD_SET_ACCEPT_INTERSECT (base->sinkpad);
  gst_pad_use_fixed_caps (base->srcpad);
}

static void
gst_gpu_infer_class_init (GstGpuInferClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (GST_GPU_TENSOR_MEDIA_TYPE);

  G_OBJECT_CLASS (klass)->constructed = gst_gpu_infer_constructed;
  element_class->change_state = gst_gpu_infer_change_state;
  gst_element_class_set_static_metadata (element_class, "GPU inference", "Filter/Tensor/Hardware",
      "Runs an ONNX model on tensors, with ONNX Runtime", GST_GPU_AUTHORS);
  gst_element_class_add_pad_template (
      element_class, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (
      element_class, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
}

static void
gst_gpu_infer_init (GstGpuInfer *self)
{
}
