/* The gpuobjectreader element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gpuobjectreader
 *
 * Gives each frame its objects from a file of JSON Lines, MOT's rows or COCO's results.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! gpuobjectreader location=objects.jsonl ! \
 *   gpurectfill mode=outline ! autovideosink
 * ```
 */

#include "common/label-query.h"
#include "common/plugin.h"
#include "object-file.h"

G_DECLARE_FINAL_TYPE (
    GstGpuObjectReader, gst_gpu_object_reader, GST, GPU_OBJECT_READER, GstGpuObjectFile)

struct _GstGpuObjectReader
{
  GstGpuObjectFile parent;

  GstGpuObjectMeta meta;
  /* Of the file that is open. */
  gboolean has_warned;
};

G_DEFINE_TYPE (GstGpuObjectReader, gst_gpu_object_reader, GST_TYPE_GPU_OBJECT_FILE)
GST_ELEMENT_REGISTER_DEFINE (
    gpuobjectreader, "gpuobjectreader", GST_RANK_NONE, gst_gpu_object_reader_get_type ())

static gpointer
open_file (GstGpuObjectFile *base, GError **error)
{
  GST_GPU_OBJECT_READER (base)->has_warned = FALSE;
  return gst_gpu_detection_reader_new (base->location, base->format, error);
}

static void
move_into_part (GPtrArray *detections, const GstVideoRectangle *part)
{
  const GstGpuGeometry shift = { part->w, part->h, { 1, 0, part->x, 0, 1, part->y, 0, 0, 1 },
    *part };

  for (guint i = detections->len; i-- > 0;) {
    if (!gst_gpu_detection_move (detections->pdata[i], &shift))
      g_ptr_array_remove_index (detections, i);
  }
}

static gboolean
process (
    GstGpuObjectFile *base, GstBuffer *buffer, const GstVideoRectangle *visible, GError **error)
{
  GstGpuObjectReader *self = GST_GPU_OBJECT_READER (base);
  const GstGpuFrameCount *frame = &base->frame;

  if (!base->file)
    return gst_gpu_refuse_property (error, "location must name a file of objects");

  g_autoptr (GPtrArray) found = gst_gpu_detection_reader_read (
      base->file, frame->number, frame->time, frame->duration, visible->w, visible->h, error);
  const gchar *warning = gst_gpu_detection_reader_get_warning (base->file);

  if (warning && !self->has_warned)
    GST_ELEMENT_WARNING (self, STREAM, FORMAT, ("%s", warning), (NULL));
  self->has_warned = warning != NULL;
  if (found && (visible->x || visible->y))
    move_into_part (found, visible);
  return found &&
      gst_gpu_buffer_add_detections (
          buffer, (GstGpuDetection *const *) found->pdata, found->len, self->meta, error);
}

static gboolean
gst_gpu_object_reader_query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  if (gst_gpu_query_is_labels (query))
    gst_gpu_query_add_labels (query, NULL);
  return GST_BASE_TRANSFORM_CLASS (gst_gpu_object_reader_parent_class)
      ->query (base, direction, query);
}

/* A frame that upstream dropped for being late could not be counted. */
static gboolean
gst_gpu_object_reader_src_event (GstBaseTransform *base, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_QOS)
    return GST_BASE_TRANSFORM_CLASS (gst_gpu_object_reader_parent_class)->src_event (base, event);
  gst_event_unref (event);
  return TRUE;
}

static void
gst_gpu_object_reader_class_init (GstGpuObjectReaderClass *klass)
{
  const GstGpuProperty table[] = {
    { GST_GPU_MEMBER (GstGpuObjectReader, meta),
        g_param_spec_enum ("meta", "Meta", "How the objects travel on a frame",
            GST_TYPE_GPU_OBJECT_META, GST_GPU_OBJECT_META_ROI, GST_GPU_PARAM_FLAGS) },
  };

  gst_gpu_properties_install (klass, 0, table, G_N_ELEMENTS (table));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Object reader",
      "Filter/Metadata/Video", "Gives frames their objects from a file", GST_GPU_AUTHORS);
  GST_BASE_TRANSFORM_CLASS (klass)->query = gst_gpu_object_reader_query;
  GST_BASE_TRANSFORM_CLASS (klass)->src_event = gst_gpu_object_reader_src_event;
  klass->parent_class.open = open_file;
  klass->parent_class.process = process;
}

static void
gst_gpu_object_reader_init (GstGpuObjectReader *self)
{
  gst_base_transform_set_in_place (GST_BASE_TRANSFORM (self), TRUE);
}
