/* Opens the file in the streaming thread, and follows the stream's position.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "object-file.h"

#include "common/caps.h"
#include "common/crop-meta.h"

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_gpu_object_file_parent_class)
#define GET_CLASS(self) ((GstGpuObjectFileClass *) G_OBJECT_GET_CLASS (self))

G_DEFINE_ABSTRACT_TYPE (GstGpuObjectFile, gst_gpu_object_file, GST_TYPE_BASE_TRANSFORM)

static gboolean
apply (GstObject *owner, GError **error)
{
  GstGpuObjectFile *self = (GstGpuObjectFile *) owner;

  if (!gst_gpu_properties_changed (&self->properties, &self->location) &&
      !gst_gpu_properties_changed (&self->properties, &self->format))
    return TRUE;

  g_clear_object (&self->file);
  self->failed = *self->location && !(self->file = GET_CLASS (self)->open (self, error));
  return !self->failed;
}

static gboolean
gst_gpu_object_file_set_caps (GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
  gst_gpu_frame_count_set_caps (&((GstGpuObjectFile *) base)->frame, input);
  return TRUE;
}

static gboolean
gst_gpu_object_file_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstGpuObjectFile *self = (GstGpuObjectFile *) base;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    const GstSegment *segment;

    gst_event_parse_segment (event, &segment);
    self->frame.jumped |= segment->time != base->segment.time ||
        segment->start != base->segment.start || segment->base != base->segment.base;
  }
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    self->frame.jumped = TRUE;
  return PARENT_CLASS->sink_event (base, event);
}

static gboolean
gst_gpu_object_file_src_event (GstBaseTransform *base, GstEvent *event)
{
  GstClockTimeDiff lateness = 0;

  if (GST_EVENT_TYPE (event) == GST_EVENT_QOS)
    gst_event_parse_qos (event, NULL, NULL, &lateness, NULL);
  if (lateness > 0)
    g_atomic_int_set (&((GstGpuObjectFile *) base)->hurried, TRUE);
  return PARENT_CLASS->src_event (base, event);
}

static gboolean
process (GstGpuObjectFile *self, GstBuffer *buffer, GError **error)
{
  GstGpuImageInfo whole = { .width = self->frame.width, .height = self->frame.height };
  GstVideoRectangle visible;

  gst_gpu_buffer_get_uncropped_size (buffer, &whole.width, &whole.height);
  return gst_gpu_get_visible_part (buffer, &whole, &visible, error) &&
      GET_CLASS (self)->process (self, buffer, &visible, error);
}

static GstFlowReturn
gst_gpu_object_file_transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstGpuObjectFile *self = (GstGpuObjectFile *) base;
  GError *error = NULL;

  gst_gpu_frame_count_advance (
      &self->frame, &base->segment, buffer, g_atomic_int_get (&self->hurried));
  if (!gst_gpu_properties_update (&self->properties, apply, &error))
    return gst_gpu_reporter_fail (&self->reporter, error);
  if (self->failed)
    return GST_FLOW_ERROR;
  if (process (self, buffer, &error))
    return GST_FLOW_OK;
  self->failed = self->file != NULL;
  return gst_gpu_reporter_fail (&self->reporter, error);
}

static gboolean
gst_gpu_object_file_stop (GstBaseTransform *base)
{
  GstGpuObjectFile *self = (GstGpuObjectFile *) base;

  g_clear_object (&self->file);
  self->frame = (GstGpuFrameCount){ 0 };
  g_atomic_int_set (&self->hurried, FALSE);
  gst_gpu_properties_reset (&self->properties);
  return TRUE;
}

static void
gst_gpu_object_file_finalize (GObject *object)
{
  gst_gpu_reporter_clear (&((GstGpuObjectFile *) object)->reporter);
  G_OBJECT_CLASS (gst_gpu_object_file_parent_class)->finalize (object);
}

static void
gst_gpu_object_file_class_init (GstGpuObjectFileClass *klass)
{
  GstBaseTransformClass *base = GST_BASE_TRANSFORM_CLASS (klass);
  const GstGpuProperty table[] = {
    { GST_GPU_MEMBER (GstGpuObjectFile, location),
        g_param_spec_string (
            "location", "Location", "The file of objects", NULL, GST_GPU_PARAM_FLAGS) },
    { GST_GPU_MEMBER (GstGpuObjectFile, format),
        g_param_spec_enum ("format", "Format", "What kind of file it is",
            GST_TYPE_GPU_OBJECT_FORMAT, GST_GPU_OBJECT_FORMAT_AUTO, GST_GPU_PARAM_FLAGS) },
  };

  G_OBJECT_CLASS (klass)->finalize = gst_gpu_object_file_finalize;
  gst_gpu_properties_class_init (klass, offsetof (GstGpuObjectFile, properties));
  gst_gpu_properties_install (klass, 0, table, G_N_ELEMENTS (table));
  gst_gpu_add_any_video_templates (GST_ELEMENT_CLASS (klass));
  base->set_caps = gst_gpu_object_file_set_caps;
  base->sink_event = gst_gpu_object_file_sink_event;
  base->src_event = gst_gpu_object_file_src_event;
  base->transform_ip = gst_gpu_object_file_transform_ip;
  base->stop = gst_gpu_object_file_stop;
  gst_type_mark_as_plugin_api (GST_TYPE_GPU_OBJECT_FILE, 0);
}

static void
gst_gpu_object_file_init (GstGpuObjectFile *self)
{
  gst_gpu_reporter_init (&self->reporter, GST_ELEMENT (self));
  gst_base_transform_set_gap_aware (&self->parent, TRUE);
}
