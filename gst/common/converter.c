/* Negotiation, mapping and metadata for the elements that make a new picture.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "converter.h"

#include "compat.h"
#include "caps.h"
#include "crop-meta.h"

#include <gst/video/navigation.h>
#include <string.h>

G_DEFINE_ABSTRACT_TYPE (GstGpuConverter, gst_gpu_converter, GST_TYPE_GPU_FILTER)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_gpu_converter_parent_class)

static GstVideoFieldOrder
move_field_order (GstVideoFieldOrder order, gboolean swapped)
{
  if (!swapped || order == GST_VIDEO_FIELD_ORDER_UNKNOWN)
    return order;
  return order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ? GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST
                                                        : GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
}

/* Only the sizes will tell whether the fields swap, so a stated order may also be the other one. */
static void
open_field_order (GstStructure *structure)
{
  GstVideoFieldOrder order = gst_gpu_structure_get_field_order (structure);
  GValue both = G_VALUE_INIT;

  if (order == GST_VIDEO_FIELD_ORDER_UNKNOWN)
    return;
  gst_value_list_init (&both, 2);
  for (gint swapped = 0; swapped < 2; swapped++) {
    GValue name = G_VALUE_INIT;

    g_value_set_static_string (g_value_init (&name, G_TYPE_STRING),
        gst_video_field_order_to_string (move_field_order (order, swapped)));
    gst_value_list_append_and_take_value (&both, &name);
  }
  gst_structure_take_value (structure, "field-order", &both);
}

static GstCaps *
gst_gpu_converter_transform_formats (GstGpuFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  static const gchar *const media_types[] = { "video/x-raw", "video/x-bayer" };
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    for (gsize k = 0; k < G_N_ELEMENTS (media_types); k++) {
      GstStructure *structure = gst_structure_copy (gst_caps_get_structure (caps, i));

      gst_structure_set_name (structure, media_types[k]);
      gst_structure_remove_fields (structure, "format", "colorimetry", "chroma-site",
          "content-light-level", "mastering-display-info", NULL);
      if (GST_GPU_CONVERTER_GET_CLASS (filter)->scales) {
        gst_structure_remove_fields (structure, "width", "height", "pixel-aspect-ratio", NULL);
        open_field_order (structure);
      }
      result = gst_caps_merge_structure_full (
          result, structure, gst_caps_features_copy (gst_caps_get_features (caps, i)));
    }
  }
  return result;
}

/* Corrects the field order of fixed output caps, and returns whether they are still on offer. */
static gboolean
settle_field_order (GstGpuConverter *self, const GstCaps *input, const GstGpuImageInfo *in,
    GstCaps *output, const GstCaps *offered)
{
  GstVideoFieldOrder order = gst_gpu_structure_get_field_order (gst_caps_get_structure (input, 0));
  GstVideoRectangle crop = { 0, 0, in->width, in->height };
  GstGpuGeometry geometry;
  GstGpuImageInfo out;

  if (order == GST_VIDEO_FIELD_ORDER_UNKNOWN || gst_caps_is_empty (output))
    return TRUE;

  gboolean swapped = in->interleaved && gst_gpu_image_info_from_caps (&out, output, NULL) &&
      GST_GPU_CONVERTER_GET_CLASS (self)->get_geometry (self, in, &crop, &out, &geometry, NULL) &&
      geometry.swaps_fields;
  gst_caps_set_simple (output, "field-order", G_TYPE_STRING,
      gst_video_field_order_to_string (move_field_order (order, swapped)), NULL);
  return gst_caps_can_intersect (output, offered);
}

static GstCaps *
gst_gpu_converter_fixate_output (GstGpuFilter *filter, GstCaps *input, GstCaps *output)
{
  GstGpuConverter *self = GST_GPU_CONVERTER (filter);
  GstGpuConverterClass *klass = GST_GPU_CONVERTER_GET_CLASS (filter);
  g_autoptr (GstCaps) offered = output;
  GstGpuImageInfo in;

  if (!gst_gpu_image_info_from_caps (&in, input, NULL))
    return gst_caps_new_empty ();

  GstGpuWish wish = { in.width, in.height, in.par_n, in.par_d };
  if (klass->make_wish)
    klass->make_wish (self, &wish);
  wish.sdr = self->tone_map == GST_GPU_TONE_MAP_ON;

  g_autoptr (GstCaps) fixed = gst_gpu_fixate_video (offered, input, &in, &wish);
  if (settle_field_order (self, input, &in, fixed, offered))
    return g_steal_pointer (&fixed);
  GST_WARNING_OBJECT (self, "downstream refuses the field order of %" GST_PTR_FORMAT, fixed);
  return gst_caps_new_empty ();
}

static gboolean
update_geometry (GstGpuConverter *self, const GstGpuImageInfo *in, const GstVideoRectangle *visible,
    GError **error)
{
  GstGpuGeometry geometry = { 0 };

  self->crop = *visible;
  gboolean found = GST_GPU_CONVERTER_GET_CLASS (self)->get_geometry (
      self, in, &self->crop, &self->parent.out_info, &geometry, error);

  GST_OBJECT_LOCK (self);
  self->has_geometry = found;
  self->geometry = geometry;
  self->visible = *visible;
  GST_OBJECT_UNLOCK (self);
  return found;
}

static gboolean
has_geometry_for (
    GstGpuConverter *self, const GstGpuImageInfo *in, const GstVideoRectangle *visible)
{
  return self->has_geometry && self->geometry.source_width == in->width &&
      self->geometry.source_height == in->height &&
      memcmp (&self->visible, visible, sizeof *visible) == 0;
}

/* Navigation works from the moment that there are caps. A failure is left to the first frame. */
static gboolean
gst_gpu_converter_configure (GstGpuFilter *filter, GstCaps *output)
{
  GstGpuConverter *self = GST_GPU_CONVERTER (filter);
  const GstGpuImageInfo *in = &filter->in_info;
  GstVideoFieldOrder stated =
      gst_gpu_structure_get_field_order (gst_caps_get_structure (output, 0));

  if (update_geometry (self, in, &(GstVideoRectangle){ 0, 0, in->width, in->height }, NULL) &&
      stated != GST_VIDEO_FIELD_ORDER_UNKNOWN &&
      filter->field_order != GST_VIDEO_FIELD_ORDER_UNKNOWN &&
      stated != move_field_order (filter->field_order, self->geometry.swaps_fields))
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
  return TRUE;
}

gboolean
gst_gpu_converter_keeps_pixels (GstGpuConverter *converter)
{
  GstGpuFilter *filter = &converter->parent;

  return gst_gpu_filter_has_same_caps (filter) &&
      !gst_gpu_tone_map_converts (converter->tone_map, &filter->in_info, &filter->out_info);
}

static gboolean
gst_gpu_converter_stop (GstBaseTransform *base)
{
  GstGpuConverter *self = GST_GPU_CONVERTER (base);

  for (gsize i = 0; i < G_N_ELEMENTS (self->operations); i++) {
    g_clear_object (&self->operations[i]);
    self->streams[i] = NULL;
  }
  self->warned = (GstGpuColorWarnings){ 0 };
  return TRUE;
}

static gboolean
gst_gpu_converter_propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  if (!PARENT_CLASS->propose_allocation (base, decided, query))
    return FALSE;
  if (decided)
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return TRUE;
}

static gboolean
gst_gpu_converter_src_event (GstBaseTransform *base, GstEvent *event)
{
  GstGpuConverter *self = GST_GPU_CONVERTER (base);
  gdouble x, y;

  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION &&
      !g_atomic_int_get (&GST_GPU_FILTER (base)->forwards) &&
      gst_navigation_event_get_coordinates (event, &x, &y)) {
    GST_OBJECT_LOCK (self);
    gboolean mapped =
        self->has_geometry && gst_gpu_geometry_map_to_source (&self->geometry, &x, &y);
    x -= self->visible.x;
    y -= self->visible.y;
    GST_OBJECT_UNLOCK (self);

    if (mapped) {
      event = gst_event_make_writable (event);
      gst_navigation_event_set_coordinates (event, x, y);
    }
  }
  return PARENT_CLASS->src_event (base, event);
}

/* Makes the stream that suits the output buffer the current one, and returns its operation. */
static GObject *
switch_operation (GstGpuConverter *self, GstBuffer *output)
{
  GstGpuStream *stream = gst_gpu_worker_switch_stream (self->parent.device.worker, output);
  gsize i = self->streams[0] && self->streams[0] != stream;

  if (!self->streams[i]) {
    self->streams[i] = stream;
    self->operations[i] = GST_GPU_CONVERTER_GET_CLASS (self)->new_operation (stream);
  }
  return self->operations[i];
}

static void
convert (GstGpuConverter *self, GstBuffer *input, GstBuffer *output, GError **error)
{
  GstGpuConverterClass *klass = GST_GPU_CONVERTER_GET_CLASS (self);
  GstGpuFilter *filter = &self->parent;
  GObject *operation = switch_operation (self, output);
  GstVideoRectangle visible;

  GstGpuImage *in = gst_gpu_element_device_map_input (
      &filter->device, input, &filter->in_info, GST_MAP_READ, error);
  const GstGpuImageInfo *info = in ? gst_gpu_image_get_info (in) : NULL;
  if (!info || !gst_gpu_get_visible_part (input, info, &visible, error) ||
      !(has_geometry_for (self, info, &visible) || update_geometry (self, info, &visible, error)))
    return;

  GstGpuImage *out =
      gst_gpu_worker_map (filter->device.worker, output, &filter->out_info, GST_MAP_WRITE, error);
  if (!out || !klass->convert (self, operation, in, &self->crop, out, error))
    return;
  gst_gpu_warn_of_colors (
      &self->warned, GST_ELEMENT (self), self->tone_map, &filter->in_info, &filter->out_info);
  gst_gpu_filter_update_field_flag (filter, output, &self->geometry);
  gst_gpu_buffer_renew_metas (output, input,
      klass->scales || gst_buffer_get_video_crop_meta (input) ? &self->geometry : NULL);
  if (klass->finish)
    klass->finish (self, input, in, output, error);
}

static GstFlowReturn
gst_gpu_converter_transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  GError *error = NULL;

  if (output == input)
    return GST_FLOW_OK;
  convert (GST_GPU_CONVERTER (base), input, output, &error);
  return gst_gpu_filter_submit (GST_GPU_FILTER (base), error);
}

static void
gst_gpu_converter_class_init (GstGpuConverterClass *klass)
{
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstGpuFilterClass *filter_class = GST_GPU_FILTER_CLASS (klass);

  gst_gpu_add_pad_template (GST_ELEMENT_CLASS (klass), "sink", GST_PAD_SINK, GST_PAD_ALWAYS,
      gst_gpu_caps_add_compositions (gst_gpu_caps_new_template (TRUE), FALSE));
  gst_gpu_add_pad_template (GST_ELEMENT_CLASS (klass), "src", GST_PAD_SRC, GST_PAD_ALWAYS,
      gst_gpu_caps_add_compositions (gst_gpu_caps_new_template (FALSE), FALSE));

  base_class->stop = gst_gpu_converter_stop;
  base_class->propose_allocation = gst_gpu_converter_propose_allocation;
  base_class->src_event = gst_gpu_converter_src_event;
  base_class->transform = gst_gpu_converter_transform;
  filter_class->transform_formats = gst_gpu_converter_transform_formats;
  filter_class->fixate_output = gst_gpu_converter_fixate_output;
  filter_class->configure = gst_gpu_converter_configure;

  gst_type_mark_as_plugin_api (GST_TYPE_GPU_CONVERTER, 0);
}

static void
gst_gpu_converter_init (GstGpuConverter *self)
{
}
