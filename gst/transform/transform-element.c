/* Takes up changed settings between frames, and runs the transform with them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "transform-element.h"

#define PARENT_CLASS g_type_class_peek_static (GST_TYPE_GPU_CONVERTER)

GstGpuSettings
gst_gpu_transform_element_get_settings (GstGpuTransformElement *self)
{
  GST_OBJECT_LOCK (self);
  GstGpuSettings settings = self->settings;
  GST_OBJECT_UNLOCK (self);
  return settings;
}

/* Whether the output would be the input's buffer again. */
static gboolean
changes_nothing (GstGpuTransformElement *self)
{
  const GstGpuFilter *filter = GST_GPU_FILTER (self);
  const GstGpuImageInfo *in = &filter->in_info;
  const GstGpuSettings *settings = &self->settings;
  GstVideoRectangle crop = { 0, 0, in->width, in->height };
  GstGpuGeometry geometry;

  if (!gst_gpu_converter_keeps_pixels (GST_GPU_CONVERTER (self)) || settings->keep_frames ||
      settings->input_range.count || settings->output_range.count ||
      gst_gpu_settings_standardize (settings) ||
      !gst_gpu_settings_apply_crop (settings, &crop, NULL) ||
      !gst_gpu_transform_options_get_geometry (
          &self->options, in, &crop, &filter->out_info, &geometry, NULL))
    return FALSE;
  return geometry.matrix[0] == 1 && geometry.matrix[4] == 1 && geometry.matrix[2] == 0 &&
      geometry.matrix[5] == 0 && geometry.picture.w == in->width &&
      geometry.picture.h == in->height;
}

gboolean
gst_gpu_transform_element_configure (GstGpuFilter *filter, GstCaps *output)
{
  GstGpuTransformElement *self = GST_GPU_TRANSFORM_ELEMENT (filter);

  gst_gpu_filter_set_passthrough (filter, changes_nothing (self));
  return GST_GPU_FILTER_CLASS (PARENT_CLASS)->configure (filter, output);
}

/* Takes an event, and returns it as downstream should see it. */
static GstEvent *
pass_tags (GstGpuTransformElement *self, GstEvent *event)
{
  GstGpuSettings settings = gst_gpu_transform_element_get_settings (self);

  self->has_reset_tags = gst_gpu_settings_follow_tags (&settings);
  return self->has_reset_tags ? gst_gpu_orientation_reset_tag (event) : event;
}

/* The tags that went by before `video-direction` became or stopped being `auto`. */
static void
resend_tags (GstGpuTransformElement *self)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  GstEvent *event;

  for (guint i = 0; (event = gst_pad_get_sticky_event (base->sinkpad, GST_EVENT_TAG, i)); i++)
    gst_pad_push_event (base->srcpad, pass_tags (self, event));
}

static gboolean
gst_gpu_transform_element_apply (GstGpuFilter *filter, GError **error)
{
  GstGpuTransformElement *self = GST_GPU_TRANSFORM_ELEMENT (filter);
  const GstGpuSettings *settings = &self->settings;
  GstGpuTransformOptions options;

  if (!gst_gpu_settings_get_options (
          settings, gst_gpu_orientation_get (&self->orientation), &options, error))
    return FALSE;

  if (options.fit == GST_GPU_FIT_AUTO && settings->add_borders && self->adds_borders)
    options.fit = GST_GPU_FIT_CONTAIN;
  /* The direction may be the tags', and only a quarter turn changes the shape. */
  filter->properties.must_renegotiate |= gst_gpu_direction_transposes (options.direction) !=
      gst_gpu_direction_transposes (self->options.direction);
  self->options = options;
  GST_GPU_CONVERTER (self)->tone_map = options.tone_map;
  if (gst_gpu_settings_change_values (settings, &filter->properties))
    self->checked_format = NULL;

  if (gst_gpu_filter_changed (filter, &settings->direction) &&
      (self->has_reset_tags || gst_gpu_settings_follow_tags (settings)) &&
      gst_pad_has_current_caps (GST_BASE_TRANSFORM_SRC_PAD (self)))
    resend_tags (self);
  return TRUE;
}

static gboolean
gst_gpu_transform_element_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstGpuTransformElement *self = GST_GPU_TRANSFORM_ELEMENT (base);

  if (gst_gpu_orientation_handle_event (&self->orientation, event))
    gst_gpu_properties_invalidate (&GST_GPU_FILTER (self)->properties);
  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG)
    event = pass_tags (self, event);
  return GST_BASE_TRANSFORM_CLASS (PARENT_CLASS)->sink_event (base, event);
}

void
gst_gpu_transform_element_make_wish (GstGpuConverter *converter, GstGpuWish *wish)
{
  GstGpuTransformElement *self = GST_GPU_TRANSFORM_ELEMENT (converter);
  GstVideoRectangle crop = { 0, 0, wish->width, wish->height };

  /* A crop outside the frame is reported with the first frame. */
  gst_gpu_settings_apply_crop (&self->settings, &crop, NULL);
  if (gst_gpu_direction_transposes (self->options.direction))
    *wish = (GstGpuWish){ crop.h, crop.w, wish->par_d, wish->par_n };
  else
    *wish = (GstGpuWish){ crop.w, crop.h, wish->par_n, wish->par_d };
  wish->square_pixels = wish->whole_chroma = self->settings.fit != GST_GPU_FIT_AUTO;
}

static gboolean
gst_gpu_transform_element_get_geometry (GstGpuConverter *converter, const GstGpuImageInfo *in,
    GstVideoRectangle *crop, const GstGpuImageInfo *out, GstGpuGeometry *geometry, GError **error)
{
  GstGpuTransformElement *self = GST_GPU_TRANSFORM_ELEMENT (converter);

  return gst_gpu_settings_apply_crop (&self->settings, crop, error) &&
      gst_gpu_transform_options_get_geometry (&self->options, in, crop, out, geometry, error);
}

static GObject *
gst_gpu_transform_element_new_operation (GstGpuStream *stream)
{
  return G_OBJECT (gst_gpu_transform_new (stream));
}

static gboolean
gst_gpu_transform_element_convert (GstGpuConverter *converter, GObject *operation, GstGpuImage *in,
    const GstVideoRectangle *crop, GstGpuImage *out, GError **error)
{
  GstGpuTransformElement *self = GST_GPU_TRANSFORM_ELEMENT (converter);
  GstGpuTransformInput input = { in, *crop };
  const GstGpuFormat *format = gst_gpu_image_get_info (out)->format;

  if (format != self->checked_format &&
      !gst_gpu_settings_check_output (&self->settings, format, GST_ELEMENT (self), error))
    return FALSE;
  self->checked_format = format;
  return gst_gpu_transform_run (
      GST_GPU_TRANSFORM (operation), &self->options, &input, 1, out, error);
}

static gboolean
gst_gpu_transform_element_start (GstBaseTransform *base)
{
  GST_GPU_TRANSFORM_ELEMENT (base)->orientation = (GstGpuOrientation){ 0 };
  return GST_BASE_TRANSFORM_CLASS (PARENT_CLASS)->start (base);
}

void
gst_gpu_transform_element_class_init (gpointer klass, GstGpuSettingsFlags flags)
{
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstGpuFilterClass *filter_class = GST_GPU_FILTER_CLASS (klass);
  GstGpuConverterClass *converter_class = GST_GPU_CONVERTER_CLASS (klass);

  base_class->start = gst_gpu_transform_element_start;
  base_class->sink_event = gst_gpu_transform_element_sink_event;
  filter_class->configure = gst_gpu_transform_element_configure;
  filter_class->apply = gst_gpu_transform_element_apply;
  converter_class->make_wish = gst_gpu_transform_element_make_wish;
  converter_class->get_geometry = gst_gpu_transform_element_get_geometry;
  converter_class->new_operation = gst_gpu_transform_element_new_operation;
  converter_class->convert = gst_gpu_transform_element_convert;

  gst_gpu_settings_install_properties (klass, offsetof (GstGpuTransformElement, settings), flags);
}
