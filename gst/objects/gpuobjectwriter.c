/* The gpuobjectwriter element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gpuobjectwriter
 *
 * Writes each frame's objects to a file of JSON Lines or MOT's rows, or posts them on the bus.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! gpuobjectreader location=objects.jsonl ! \
 *   gpuobjectwriter location=tracks.txt ! fakesink
 * ```
 */

#include "common/plugin.h"
#include "object-file.h"

G_DECLARE_FINAL_TYPE (
    GstGpuObjectWriter, gst_gpu_object_writer, GST, GPU_OBJECT_WRITER, GstGpuObjectFile)

struct _GstGpuObjectWriter
{
  GstGpuObjectFile parent;

  gboolean post_messages;
};

G_DEFINE_TYPE (GstGpuObjectWriter, gst_gpu_object_writer, GST_TYPE_GPU_OBJECT_FILE)
GST_ELEMENT_REGISTER_DEFINE (
    gpuobjectwriter, "gpuobjectwriter", GST_RANK_NONE, gst_gpu_object_writer_get_type ())

static gpointer
open_file (GstGpuObjectFile *base, GError **error)
{
  return gst_gpu_detection_writer_new (base->location, base->format, error);
}

static gboolean
post (GstGpuObjectFile *base, GstBuffer *buffer, const GstVideoRectangle *visible, GError **error)
{
  const GstGpuFrameCount *frame = &base->frame;
  g_autofree gchar *json = gst_gpu_buffer_get_objects_as_json (
      buffer, frame->number, frame->time, visible->w, visible->h, error);

  if (json)
    gst_element_post_message (GST_ELEMENT (base),
        gst_message_new_element (GST_OBJECT (base),
            gst_structure_new ("gpu-objects", "json", G_TYPE_STRING, json, NULL)));
  return json != NULL;
}

/* Returns a buffer with the objects of that part, counted from its corner. */
static GstBuffer *
cut_out (GstBuffer *buffer, const GstVideoRectangle *part)
{
  const GstGpuGeometry shift = { part->x + part->w, part->y + part->h,
    { 1, 0, -part->x, 0, 1, -part->y, 0, 0, 1 }, { 0, 0, part->w, part->h } };
  GstBuffer *objects = gst_buffer_new ();

  gst_gpu_buffer_move_metas (objects, buffer, &shift);
  return objects;
}

static gboolean
process (
    GstGpuObjectFile *base, GstBuffer *buffer, const GstVideoRectangle *visible, GError **error)
{
  const GstGpuFrameCount *frame = &base->frame;
  gboolean posts = GST_GPU_OBJECT_WRITER (base)->post_messages;

  if (!base->file && !posts)
    return gst_gpu_refuse_property (
        error, "location must name a file, unless post-messages is set");

  g_autoptr (GstBuffer) cut = visible->x || visible->y ? cut_out (buffer, visible) : NULL;
  buffer = cut ? cut : buffer;
  return (!base->file ||
             gst_gpu_detection_writer_write (
                 base->file, buffer, frame->number, frame->time, visible->w, visible->h, error)) &&
      (!posts || post (base, buffer, visible, error));
}

static void
gst_gpu_object_writer_class_init (GstGpuObjectWriterClass *klass)
{
  const GstGpuProperty table[] = {
    { GST_GPU_MEMBER (GstGpuObjectWriter, post_messages),
        g_param_spec_boolean ("post-messages", "Post messages",
            "Post each frame's line of JSON on the bus", FALSE, GST_GPU_PARAM_FLAGS) },
  };

  gst_gpu_properties_install (klass, 0, table, G_N_ELEMENTS (table));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Object writer",
      "Filter/Metadata/Video", "Writes the objects of frames to a file", GST_GPU_AUTHORS);
  klass->parent_class.open = open_file;
  klass->parent_class.process = process;
}

static void
gst_gpu_object_writer_init (GstGpuObjectWriter *self)
{
  gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (self), TRUE);
}
