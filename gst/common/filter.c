/* A GstBaseTransform on a device.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "filter.h"

#include "caps.h"
#include "lacking.h"

G_DEFINE_ABSTRACT_TYPE (GstGpuFilter, gst_gpu_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_gpu_filter_parent_class)

static void
gst_gpu_filter_finalize (GObject *object)
{
  gst_gpu_element_device_clear (&GST_GPU_FILTER (object)->device);

  G_OBJECT_CLASS (gst_gpu_filter_parent_class)->finalize (object);
}

static GstStateChangeReturn
gst_gpu_filter_change_state (GstElement *element, GstStateChange transition)
{
  GstGpuFilter *self = GST_GPU_FILTER (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    self->proposed = FALSE;
  GstStateChangeReturn result =
      gst_gpu_element_device_change_state (&self->device, gst_gpu_filter_parent_class, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_gpu_properties_reset (&self->properties);
  return result;
}

static GstCaps *
gst_gpu_filter_transform_caps (
    GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GstGpuFilter *self = GST_GPU_FILTER (base);
  GstGpuFilterClass *klass = GST_GPU_FILTER_GET_CLASS (self);
  gboolean to_input = direction == GST_PAD_SRC;
  GstGpuBackend backend = gst_gpu_element_device_get_backend (&self->device);
  g_autoptr (GstCaps) own_template =
      gst_pad_get_pad_template_caps (to_input ? base->srcpad : base->sinkpad);
  g_autoptr (GstCaps) other_template =
      gst_pad_get_pad_template_caps (to_input ? base->sinkpad : base->srcpad);

  g_autoptr (GstCaps) plain =
      gst_gpu_caps_remove_memory (gst_caps_is_any (caps) ? own_template : caps, backend);
  GstCaps *formats = klass->transform_formats ? klass->transform_formats (self, direction, plain)
                                              : gst_caps_ref (plain);
  g_autoptr (GstCaps) any_memory = gst_gpu_caps_add_memory (formats, backend, to_input);
  g_autoptr (GstCaps) result =
      gst_caps_intersect_full (any_memory, other_template, GST_CAPS_INTERSECT_FIRST);

  return filter ? gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&result);
}

static gboolean
gst_gpu_filter_accept_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps)
{
  g_autoptr (GError) error = NULL;
  GstGpuImageInfo info;

  if (direction == GST_PAD_SINK && gst_caps_is_fixed (caps) &&
      !gst_gpu_image_info_from_caps (&info, caps, &error)) {
    GST_WARNING_OBJECT (base, "refusing %" GST_PTR_FORMAT ": %s", caps, error->message);
    return FALSE;
  }
  return PARENT_CLASS->accept_caps (base, direction, caps);
}

static GstCaps *
gst_gpu_filter_fixate_caps (
    GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  GstGpuFilterClass *klass = GST_GPU_FILTER_GET_CLASS (base);

  if (direction == GST_PAD_SINK) {
    other = gst_gpu_caps_choose_memory (other, base->srcpad);
    if (klass->fixate_output)
      return klass->fixate_output (GST_GPU_FILTER (base), caps, other);
  }
  return gst_caps_fixate (other);
}

static gboolean
gst_gpu_filter_set_caps (GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
  GstGpuFilter *self = GST_GPU_FILTER (base);
  GstGpuFilterClass *klass = GST_GPU_FILTER_GET_CLASS (self);
  g_autoptr (GError) error = NULL;

  if (!gst_gpu_image_info_from_caps (&self->in_info, input, &error) ||
      !gst_gpu_image_info_from_caps (&self->out_info, output, &error)) {
    GST_WARNING_OBJECT (self, "unusable caps: %s", error->message);
    return FALSE;
  }
  self->mixed_fields = gst_gpu_caps_mix_fields (input);
  self->same_memory = gst_gpu_caps_get_memory_kind (input) == gst_gpu_caps_get_memory_kind (output);
  self->field_order = self->in_info.interleaved
      ? gst_gpu_structure_get_field_order (gst_caps_get_structure (input, 0))
      : GST_VIDEO_FIELD_ORDER_UNKNOWN;
  return !klass->configure || klass->configure (self, output);
}

gboolean
gst_gpu_filter_has_same_caps (GstGpuFilter *filter)
{
  const GstGpuImageInfo *in = &filter->in_info, *out = &filter->out_info;
  const guint cosited = GST_VIDEO_CHROMA_SITE_COSITED;
  guint horizontal, vertical;

  if (!filter->same_memory || !in->format || in->format != out->format)
    return FALSE;

  gst_gpu_format_get_subsampling (in->format, &horizontal, &vertical);
  guint sitings = vertical > 1 ? cosited : horizontal > 1 ? GST_VIDEO_CHROMA_SITE_H_COSITED : 0;
  return in->width == out->width && in->height == out->height && in->matrix == out->matrix &&
      in->range == out->range && ((in->chroma_site ^ out->chroma_site) & sitings) == 0;
}

void
gst_gpu_filter_set_passthrough (GstGpuFilter *filter, gboolean passthrough)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (filter);

  g_atomic_int_set (&filter->forwards, passthrough);
  if (gst_base_transform_is_passthrough (base) == passthrough || (passthrough && filter->proposed))
    return;
  gst_base_transform_set_passthrough (base, passthrough);
  if (gst_pad_has_current_caps (base->srcpad)) {
    gst_base_transform_reconfigure_src (base);
    gst_base_transform_reconfigure_sink (base);
  }
}

static gboolean
gst_gpu_filter_propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  GstGpuFilter *self = GST_GPU_FILTER (base);

  if (!PARENT_CLASS->propose_allocation (base, decided, query))
    return FALSE;
  /* In passthrough, downstream has answered. */
  self->proposed |= decided != NULL;
  return !decided || gst_gpu_element_device_propose_allocation (&self->device, query);
}

/* What downstream can take in the way of metas, upstream may send, unless it describes memory. The
 * base class sees to that only in its own `decide_allocation`. */
static void
remove_memory_metas (GstQuery *query)
{
  const GQuark tag = g_quark_from_static_string (GST_META_TAG_MEMORY_STR);

  for (guint i = gst_query_get_n_allocation_metas (query); i-- > 0;) {
    if (gst_meta_api_type_has_tag (gst_query_parse_nth_allocation_meta (query, i, NULL), tag))
      gst_query_remove_nth_allocation_meta (query, i);
  }
}

static gboolean
gst_gpu_filter_decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  GstGpuFilter *self = GST_GPU_FILTER (base);

  self->peer_takes_strides = gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  g_autoptr (GstBufferPool) pool = gst_gpu_element_device_decide_allocation (&self->device, query);
  remove_memory_metas (query);
  return pool != NULL;
}

static gboolean
apply (GstObject *owner, GError **error)
{
  GstGpuFilter *self = GST_GPU_FILTER (owner);
  GstGpuFilterClass *klass = GST_GPU_FILTER_GET_CLASS (self);

  if (klass->apply && !klass->apply (self, error))
    return FALSE;

  g_autoptr (GstCaps) output = gst_pad_get_current_caps (GST_BASE_TRANSFORM_SRC_PAD (self));
  if (output && self->properties.must_renegotiate)
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
  /* Caps that come out the same are not set again. If these no longer fit, others will come. */
  if (output && klass->configure)
    klass->configure (self, output);
  return TRUE;
}

static gboolean
gst_gpu_filter_query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  GstGpuFilter *self = GST_GPU_FILTER (base);

  if (gst_gpu_element_device_answer_query (&self->device, query))
    return TRUE;
  /* Unlike events, queries reach a pad that is inactive, when the device may be closed. */
  if (GST_QUERY_IS_SERIALIZED (query) && GST_PAD_IS_FLUSHING (base->sinkpad))
    return FALSE;
  if (direction == GST_PAD_SINK && !gst_gpu_element_device_drain_for_query (&self->device, query))
    return FALSE;
  if (!PARENT_CLASS->query (base, direction, query))
    return FALSE;
  if (direction == GST_PAD_SINK && GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_gpu_query_put_common_formats_first (query);
  return TRUE;
}

static gboolean
gst_gpu_filter_start (GstBaseTransform *base)
{
  gst_gpu_properties_reset (&GST_GPU_FILTER (base)->properties);
  return TRUE;
}

static gboolean
gst_gpu_filter_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstGpuFilter *self = GST_GPU_FILTER (base);
  GstEventType type = GST_EVENT_TYPE (event);
  GError *error = NULL;

  if (type == GST_EVENT_FLUSH_STOP)
    gst_gpu_element_device_flush (&self->device);
  if (type == GST_EVENT_EOS)
    gst_gpu_element_device_drain (&self->device);
  if (type == GST_EVENT_CAPS && !gst_gpu_properties_update (&self->properties, apply, &error)) {
    gst_gpu_reporter_refuse_caps (&self->device.reporter, error);
    gst_event_unref (event);
    return FALSE;
  }
  return PARENT_CLASS->sink_event (base, event);
}

static GstFlowReturn
gst_gpu_filter_submit_input_buffer (GstBaseTransform *base, gboolean discont, GstBuffer *buffer)
{
  GstGpuFilter *self = GST_GPU_FILTER (base);
  GError *error = NULL;

  /* Not in `before_transform`, which comes too late to renegotiate or to end passthrough. */
  gst_gpu_properties_sync (&self->properties, &base->segment, buffer);
  if (gst_gpu_reporter_has_failed (&self->device.reporter) ||
      !gst_gpu_properties_update (&self->properties, apply, &error)) {
    gst_buffer_unref (buffer);
    return error ? gst_gpu_reporter_fail (&self->device.reporter, error) : GST_FLOW_ERROR;
  }

  gboolean interlaced = GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  GstFlowReturn flow = PARENT_CLASS->submit_input_buffer (base, discont, buffer);
  if (self->mixed_fields)
    self->in_info.interleaved = interlaced;
  if (flow == GST_FLOW_OK)
    g_atomic_pointer_add (&self->device.frames, 1);
  return flow;
}

gboolean
gst_gpu_filter_peer_takes_layout (GstGpuFilter *filter, GstBuffer *buffer)
{
  const GstVideoMeta *meta = filter->peer_takes_strides ? NULL : gst_buffer_get_video_meta (buffer);
  const GstGpuImageInfo *plain = &filter->out_info;

  for (guint p = 0; meta && p < gst_gpu_format_get_n_planes (plain->format); p++) {
    if (meta->offset[p] != plain->offset[p] || meta->stride[p] != plain->stride[p])
      return FALSE;
  }
  return TRUE;
}

static GstFlowReturn
gst_gpu_filter_prepare_output_buffer (GstBaseTransform *base, GstBuffer *input, GstBuffer **output)
{
  GstGpuFilter *self = GST_GPU_FILTER (base);

  if (self->forwards && gst_gpu_filter_peer_takes_layout (self, input) &&
      !gst_buffer_get_video_crop_meta (input)) {
    *output = input;
    return GST_FLOW_OK;
  }

  GstFlowReturn flow = PARENT_CLASS->prepare_output_buffer (base, input, output);
  return flow == GST_FLOW_ERROR ? gst_gpu_reporter_fail (&self->device.reporter, NULL) : flow;
}

static gboolean
gst_gpu_filter_copy_metadata (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  return gst_buffer_copy_into (
      output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
}

void
gst_gpu_filter_update_field_flag (
    GstGpuFilter *filter, GstBuffer *output, const GstGpuGeometry *geometry)
{
  if (!geometry->swaps_fields || !filter->in_info.interleaved)
    return;
  if (filter->field_order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ||
      GST_BUFFER_FLAG_IS_SET (output, GST_VIDEO_BUFFER_FLAG_TFF))
    GST_BUFFER_FLAG_UNSET (output, GST_VIDEO_BUFFER_FLAG_TFF);
  else
    GST_BUFFER_FLAG_SET (output, GST_VIDEO_BUFFER_FLAG_TFF);
}

GstFlowReturn
gst_gpu_filter_submit (GstGpuFilter *filter, GError *error)
{
  gst_gpu_worker_submit (filter->device.worker, error ? NULL : &error);
  return error ? gst_gpu_reporter_fail (&filter->device.reporter, error) : GST_FLOW_OK;
}

static void
gst_gpu_filter_class_init (GstGpuFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->finalize = gst_gpu_filter_finalize;
  gst_gpu_properties_class_init (klass, offsetof (GstGpuFilter, properties));
  gst_gpu_element_device_install_properties (klass, offsetof (GstGpuFilter, device));

  GST_ELEMENT_CLASS (klass)->change_state = gst_gpu_filter_change_state;

  base_class->start = gst_gpu_filter_start;
  base_class->transform_caps = gst_gpu_filter_transform_caps;
  base_class->accept_caps = gst_gpu_filter_accept_caps;
  base_class->fixate_caps = gst_gpu_filter_fixate_caps;
  base_class->set_caps = gst_gpu_filter_set_caps;
  base_class->propose_allocation = gst_gpu_filter_propose_allocation;
  base_class->decide_allocation = gst_gpu_filter_decide_allocation;
  base_class->query = gst_gpu_filter_query;
  base_class->sink_event = gst_gpu_filter_sink_event;
  base_class->submit_input_buffer = gst_gpu_filter_submit_input_buffer;
  base_class->prepare_output_buffer = gst_gpu_filter_prepare_output_buffer;
  base_class->copy_metadata = gst_gpu_filter_copy_metadata;

  gst_type_mark_as_plugin_api (GST_TYPE_GPU_FILTER, 0);
}

static void
gst_gpu_filter_init (GstGpuFilter *self)
{
  gst_gpu_element_device_init (&self->device, GST_ELEMENT (self));
  gst_gpu_pad_report_lacking_video (GST_BASE_TRANSFORM_SINK_PAD (self));
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}
