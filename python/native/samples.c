/* Makes samples of other libraries' arrays, and joins the objects of a frame's slots.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "native.h"

#define REGION_API GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE

/* What wraps one CUDA device's arrays. To free a stream would wait for the device. */
typedef struct
{
  GstAllocator *allocator;
  GstGpuStream *stream;
} Importer;

static const Importer *
get_importer (gint device_id, GError **error)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GstGpuDevice *device = gst_gpu_device_find (GST_GPU_BACKEND_CUDA, device_id, error);
  g_autoptr (GstGpuContext) context = device ? gst_gpu_context_get_default (device, error) : NULL;

  if (!context)
    return NULL;

  /* A default context stays for the life of the process. */
  Importer *importer = g_object_get_data (G_OBJECT (context), "gstgpu-importer");
  if (!importer) {
    importer = g_new0 (Importer, 1);
    g_object_set_data (G_OBJECT (context), "gstgpu-importer", importer);
  }
  if (!importer->allocator)
    importer->allocator = gst_gpu_allocator_new (context, GST_GPU_MEMORY_MODE_PINNED, error);
  if (importer->allocator && !importer->stream)
    importer->stream = gst_gpu_stream_new_wrapped (context, NULL, error);
  return importer->stream ? importer : NULL;
}

static GstMemory *
wrap_memory (const GstGpuPyArray *array, GDestroyNotify release, gpointer owner, GError **error)
{
  if (array->device_id < 0)
    return gst_memory_new_wrapped (0, array->data, array->size, 0, array->size, owner, release);

  const Importer *importer = get_importer (array->device_id, error);
  g_autoptr (GstGpuEvent) ready =
      importer ? gst_gpu_stream_record_event (importer->stream, error) : NULL;
  return ready ? gst_gpu_allocator_wrap (GST_GPU_ALLOCATOR (importer->allocator), array->data,
                     array->size, ready, owner, release, error)
               : NULL;
}

static void
add_layout (GstBuffer *buffer, const GstGpuPyArray *array, const GstStructure *caps,
    const GstGpuImageInfo *info)
{
  const gchar *name = gst_structure_get_string (caps, "format");
  gsize offsets[GST_VIDEO_MAX_PLANES];
  gint strides[GST_VIDEO_MAX_PLANES];

  for (guint p = 0; p < GST_VIDEO_MAX_PLANES; p++) {
    offsets[p] = p * array->plane_size;
    strides[p] = array->stride;
  }
  /* GStreamer does not know the float formats, whose rows are dense. */
  if (gst_video_format_from_string (name) != GST_VIDEO_FORMAT_UNKNOWN)
    gst_buffer_add_video_meta_full (buffer, 0, gst_video_format_from_string (name), info->width,
        info->height, gst_gpu_format_get_n_planes (info->format), offsets, strides);
}

/* A picture of another size is taken to be the same one, stretched. */
static void
inherit (GstBuffer *buffer, GstCaps *caps, const GstGpuImageInfo *info, GstSample *like)
{
  static const gchar *const of_any[] = { "framerate", NULL };
  static const gchar *const of_same[] = { "framerate", "pixel-aspect-ratio", "colorimetry",
    "interlace-mode", "field-order", NULL };
  const GstCaps *their_caps = gst_sample_get_caps (like);
  GstGpuImageInfo theirs = { 0 };

  if (info)
    gst_gpu_image_info_from_caps (&theirs, their_caps, NULL);

  gboolean resized =
      theirs.format && (info->width != theirs.width || info->height != theirs.height);
  GstGpuGeometry stretch = { theirs.width, theirs.height };
  if (resized) {
    stretch.matrix[0] = (gdouble) info->width / theirs.width;
    stretch.matrix[4] = (gdouble) info->height / theirs.height;
    stretch.matrix[8] = 1;
    stretch.picture = (GstVideoRectangle){ 0, 0, info->width, info->height };
  }
  gst_buffer_copy_into (buffer, gst_sample_get_buffer (like),
      GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  gst_gpu_buffer_move_metas (buffer, gst_sample_get_buffer (like), resized ? &stretch : NULL);

  gboolean same = info && theirs.format == info->format && !resized;
  for (const gchar *const *field = same ? of_same : of_any; *field; field++) {
    const GValue *value = gst_structure_get_value (gst_caps_get_structure (their_caps, 0), *field);

    if (value)
      gst_caps_set_value (caps, *field, value);
  }
}

GstSample *
gst_gpu_py_wrap_array (const GstGpuPyArray *array, const GstCaps *given, GstSample *like,
    GDestroyNotify release, gpointer owner, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_copy (given);
  gboolean is_video = gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw");
  GstGpuImageInfo info;

  GstMemory *memory = !is_video || gst_gpu_image_info_from_caps (&info, caps, error)
      ? wrap_memory (array, release, owner, error)
      : NULL;
  if (!memory) {
    if (release)
      release (owner);
    return NULL;
  }

  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  GST_MINI_OBJECT_FLAG_SET (memory, GST_MEMORY_FLAG_READONLY);
  gst_buffer_append_memory (buffer, memory);
  if (is_video)
    add_layout (buffer, array, gst_caps_get_structure (caps, 0), &info);
  if (like)
    inherit (buffer, caps, is_video ? &info : NULL, like);
  return gst_sample_new (buffer, caps, like ? gst_sample_get_segment (like) : NULL, NULL);
}

void
gst_gpu_py_add_regions (GstBuffer *into, GstBuffer *from, GstBuffer *bare)
{
  guint old = gst_buffer_get_n_meta (bare, REGION_API);
  gpointer state = NULL;
  gint id = 0;

  if (gst_buffer_get_n_meta (from, REGION_API) == old)
    return;

  g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (into);
  for (guint i = 0; i < objects->len; i++)
    id = MAX (id, g_array_index (objects, GstGpuObject, i).id);

  GstVideoRegionOfInterestMeta *region;
  for (guint i = 0;
       (region = (gpointer) gst_buffer_iterate_meta_filtered (from, &state, REGION_API)); i++) {
    if (i < old)
      continue;

    GstVideoRegionOfInterestMeta *copy = gst_buffer_add_video_region_of_interest_meta_id (
        into, region->roi_type, region->x, region->y, region->w, region->h);
    copy->id = ++id;
    copy->parent_id = region->parent_id;
    for (GList *link = region->params; link; link = link->next)
      gst_video_region_of_interest_meta_add_param (copy, gst_structure_copy (link->data));
  }
}

gint
gst_gpu_py_find_object (GstBuffer *buffer, gint id, guint *n_objects)
{
  g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (buffer);
  gint place = -1, count = 0;

  for (guint i = 0; i < objects->len; i++) {
    if (g_array_index (objects, GstGpuObject, i).id == id) {
      place = (gint) i;
      count++;
    }
  }
  *n_objects = objects->len;
  return count == 1 ? place : -1;
}
