/* Takes up changed settings between frames, and runs the transform with them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "transform-element.h"

G_DEFINE_ABSTRACT_TYPE (GstGpuScaler, gst_gpu_scaler, GST_TYPE_GPU_CONVERTER)

void
gst_gpu_scaler_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstGpuScaler *self = GST_GPU_SCALER (object);

  GST_OBJECT_LOCK (self);
  gboolean known = gst_gpu_settings_set_property (&self->properties, id, value);
  GST_OBJECT_UNLOCK (self);
  gst_gpu_filter_mark_changed (GST_GPU_FILTER (self));
  if (!known)
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

void
gst_gpu_scaler_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstGpuScaler *self = GST_GPU_SCALER (object);

  GST_OBJECT_LOCK (self);
  gboolean known = gst_gpu_settings_get_property (&self->properties, id, value);
  GST_OBJECT_UNLOCK (self);
  if (!known)
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

GstGpuSettings
gst_gpu_scaler_get_settings (GstGpuScaler *scaler)
{
  GST_OBJECT_LOCK (scaler);
  GstGpuSettings settings = scaler->streaming ? scaler->settings : scaler->properties;
  GST_OBJECT_UNLOCK (scaler);
  return settings;
}

/* Whether the output would be the input's buffer again. */
static gboolean
changes_nothing (GstGpuScaler *self)
{
  const GstGpuFilter *filter = GST_GPU_FILTER (self);
  const GstGpuImageInfo *in = &filter->in_info;
  const GstGpuSettings *settings = &self->settings;
  GstVideoRectangle crop = { 0, 0, in->width, in->height };
  GstGpuGeometry geometry;

  if (!gst_gpu_filter_has_same_caps (GST_GPU_FILTER (self)) || settings->keep_frames ||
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

static gboolean
gst_gpu_scaler_configure (GstGpuFilter *filter, GstCaps *output)
{
  GstGpuScaler *self = GST_GPU_SCALER (filter);

  self->output_checked = FALSE;
  gst_gpu_filter_set_passthrough (filter, changes_nothing (self));
  return GST_GPU_FILTER_CLASS (gst_gpu_scaler_parent_class)->configure (filter, output);
}

/* The tags that went by before `video-direction` became or stopped being `auto`. */
static void
resend_tags (GstGpuScaler *self)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  GstEvent *event;

  for (guint i = 0; (event = gst_pad_get_sticky_event (base->sinkpad, GST_EVENT_TAG, i)); i++)
    gst_pad_push_event (base->srcpad,
        self->settings.direction == GST_VIDEO_ORIENTATION_AUTO
            ? gst_gpu_orientation_reset_tag (event)
            : event);
}

static gboolean
gst_gpu_scaler_update (GstGpuFilter *filter, GError **error)
{
  GstGpuScaler *self = GST_GPU_SCALER (filter);
  GstGpuTransformOptions options;

  GST_OBJECT_LOCK (self);
  GstGpuSettings settings = self->properties, before = self->settings;
  gboolean usable = gst_gpu_settings_get_options (
      &settings, gst_gpu_orientation_get (&self->orientation), &options, error);
  if (usable) {
    self->settings = settings;
    self->streaming = TRUE;
  }
  GST_OBJECT_UNLOCK (self);
  if (!usable)
    return FALSE;

  if (options.fit == GST_GPU_FIT_AUTO && settings.add_borders &&
      GST_GPU_SCALER_GET_CLASS (self)->adds_borders)
    options.fit = GST_GPU_FIT_CONTAIN;
  gboolean turned = gst_gpu_direction_transposes (options.direction) !=
      gst_gpu_direction_transposes (self->options.direction);
  self->options = options;
  self->output_checked = FALSE;

  g_autoptr (GstCaps) output = gst_pad_get_current_caps (GST_BASE_TRANSFORM_SRC_PAD (self));
  if (!output)
    return TRUE;
  if ((settings.direction == GST_VIDEO_ORIENTATION_AUTO) !=
      (before.direction == GST_VIDEO_ORIENTATION_AUTO))
    resend_tags (self);
  if (turned || gst_gpu_settings_change_shape (&before, &settings))
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
  /* Caps that come out the same are not set again. If these no longer fit, others will come. */
  GST_GPU_FILTER_GET_CLASS (self)->configure (filter, output);
  return TRUE;
}

static gboolean
gst_gpu_scaler_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstGpuScaler *self = GST_GPU_SCALER (base);

  if (gst_gpu_orientation_handle_event (&self->orientation, event))
    gst_gpu_filter_mark_changed (GST_GPU_FILTER (self));
  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG &&
      gst_gpu_scaler_get_settings (self).direction == GST_VIDEO_ORIENTATION_AUTO)
    event = gst_gpu_orientation_reset_tag (event);
  return GST_BASE_TRANSFORM_CLASS (gst_gpu_scaler_parent_class)->sink_event (base, event);
}

static void
gst_gpu_scaler_make_wish (GstGpuConverter *converter, GstGpuWish *wish)
{
  GstGpuScaler *self = GST_GPU_SCALER (converter);
  GstVideoRectangle crop = { 0, 0, wish->width, wish->height };

  /* A crop outside the frame is reported with the first frame. */
  gst_gpu_settings_apply_crop (&self->settings, &crop, NULL);
  if (gst_gpu_direction_transposes (self->options.direction))
    *wish = (GstGpuWish){ crop.h, crop.w, wish->par_d, wish->par_n };
  else
    *wish = (GstGpuWish){ crop.w, crop.h, wish->par_n, wish->par_d };
  wish->square_pixels = self->settings.fit != GST_GPU_FIT_AUTO;
}

static gboolean
gst_gpu_scaler_get_geometry (GstGpuConverter *converter, const GstGpuImageInfo *in,
    GstVideoRectangle *crop, const GstGpuImageInfo *out, GstGpuGeometry *geometry, GError **error)
{
  GstGpuScaler *self = GST_GPU_SCALER (converter);

  return gst_gpu_settings_apply_crop (&self->settings, crop, error) &&
      gst_gpu_transform_options_get_geometry (&self->options, in, crop, out, geometry, error);
}

static GObject *
gst_gpu_scaler_new_operation (GstGpuStream *stream)
{
  return G_OBJECT (gst_gpu_transform_new (stream));
}

static gboolean
gst_gpu_scaler_convert (GstGpuConverter *converter, GObject *operation, GstGpuImage *in,
    const GstVideoRectangle *crop, GstGpuImage *out, GError **error)
{
  GstGpuScaler *self = GST_GPU_SCALER (converter);
  GstGpuTransformInput input = { in, *crop };

  if (!self->output_checked &&
      !gst_gpu_settings_check_output (
          &self->settings, gst_gpu_image_get_info (out)->format, GST_ELEMENT (self), error))
    return FALSE;
  self->output_checked = TRUE;
  return gst_gpu_transform_run (
      GST_GPU_TRANSFORM (operation), &self->options, &input, 1, out, error);
}

static gboolean
gst_gpu_scaler_start (GstBaseTransform *base)
{
  GST_GPU_SCALER (base)->orientation = (GstGpuOrientation){ 0 };
  return GST_BASE_TRANSFORM_CLASS (gst_gpu_scaler_parent_class)->start (base);
}

static gboolean
gst_gpu_scaler_stop (GstBaseTransform *base)
{
  GstGpuScaler *self = GST_GPU_SCALER (base);

  GST_OBJECT_LOCK (self);
  self->streaming = FALSE;
  GST_OBJECT_UNLOCK (self);
  return GST_BASE_TRANSFORM_CLASS (gst_gpu_scaler_parent_class)->stop (base);
}

static void
gst_gpu_scaler_class_init (GstGpuScalerClass *klass)
{
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstGpuFilterClass *filter_class = GST_GPU_FILTER_CLASS (klass);
  GstGpuConverterClass *converter_class = GST_GPU_CONVERTER_CLASS (klass);

  base_class->start = gst_gpu_scaler_start;
  base_class->stop = gst_gpu_scaler_stop;
  base_class->sink_event = gst_gpu_scaler_sink_event;
  filter_class->configure = gst_gpu_scaler_configure;
  filter_class->update = gst_gpu_scaler_update;
  converter_class->make_wish = gst_gpu_scaler_make_wish;
  converter_class->get_geometry = gst_gpu_scaler_get_geometry;
  converter_class->new_operation = gst_gpu_scaler_new_operation;
  converter_class->convert = gst_gpu_scaler_convert;

  gst_type_mark_as_plugin_api (GST_TYPE_GPU_SCALER, 0);
}

static void
gst_gpu_scaler_init (GstGpuScaler *self)
{
  gst_gpu_settings_init (&self->properties);
  gst_gpu_settings_init (&self->settings);
  gst_gpu_transform_options_init (&self->options);
}
