/* Keeps a tensor's source frames, upright where their tag has been followed.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "keeper.h"

#include "common/caps.h"
#include "common/crop-meta.h"
#include "settings.h"

/* Plain caps for the visible part, turned. A mosaic cannot be turned, and becomes RGB. */
static GstCaps *
turn_caps (GstCaps *input, const GstGpuImageInfo *in, const GstVideoRectangle *visible,
    gboolean transposes)
{
  GstCaps *caps = gst_gpu_caps_remove_memory (input, GST_GPU_BACKEND_AUTO);
  GstStructure *structure = gst_caps_get_structure (caps, 0);

  if (gst_gpu_format_get_color_model (in->format) == GST_GPU_COLOR_MODEL_BAYER) {
    gst_structure_set_name (structure, "video/x-raw");
    gst_structure_set (structure, "format", G_TYPE_STRING,
        gst_gpu_format_get_depth (in->format) > 8 ? "RGBA64_LE" : "RGB", NULL);
  }
  gst_structure_set (structure, "width", G_TYPE_INT, transposes ? visible->h : visible->w, "height",
      G_TYPE_INT, transposes ? visible->w : visible->h, NULL);
  /* The buffer's flags tell the order, and a quarter turn leaves no fields. */
  gst_structure_remove_field (structure, "field-order");
  if (transposes)
    gst_structure_set (structure, "pixel-aspect-ratio", GST_TYPE_FRACTION, in->par_d, in->par_n,
        "interlace-mode", G_TYPE_STRING, "progressive", NULL);
  return caps;
}

static void
set_field_flags (GstBuffer *buffer, const GstCaps *input, gboolean interleaved, gboolean swapped)
{
  gboolean top_first = GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF) ||
      gst_gpu_structure_get_field_order (gst_caps_get_structure (input, 0)) ==
          GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;

  GST_BUFFER_FLAG_UNSET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);
  if (!interleaved)
    GST_BUFFER_FLAG_UNSET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  else if (top_first != swapped)
    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);
}

static GstGpuTransform *
get_turner (GstGpuKeeper *self, GstGpuStream *stream)
{
  if (!self->turners)
    self->turners = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
  if (!g_hash_table_contains (self->turners, stream))
    g_hash_table_insert (self->turners, stream, gst_gpu_transform_new (stream));
  return g_hash_table_lookup (self->turners, stream);
}

static GstSample *
turn_frame (GstGpuKeeper *self, GstGpuWorker *worker, GstSample *frame, GstGpuImage *image,
    GstVideoOrientationMethod direction, GError **error)
{
  const GstGpuImageInfo *in = gst_gpu_image_get_info (image);
  gboolean transposes = gst_gpu_direction_transposes (direction);
  GstBuffer *input = gst_sample_get_buffer (frame);
  GstGpuTransformInput source = { image };
  GstGpuTransformOptions options;
  GstGpuImageInfo out;
  GstMemory *memory;

  gst_gpu_transform_options_init (&options);
  options.direction = direction;
  if (!gst_gpu_get_visible_part (input, in, &source.crop, error))
    return NULL;

  g_autoptr (GstCaps) caps = turn_caps (gst_sample_get_caps (frame), in, &source.crop, transposes);
  if (!gst_gpu_image_info_from_caps (&out, caps, error) ||
      !gst_gpu_transform_options_get_geometry (
          &options, in, &source.crop, &out, &self->turn, error) ||
      !(memory = gst_gpu_allocator_alloc (gst_gpu_worker_get_allocator (worker), out.size, error)))
    return NULL;

  g_autoptr (GstBuffer) output = gst_buffer_new ();
  gst_buffer_copy_into (output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  gst_buffer_append_memory (output, memory);
  gst_gpu_buffer_move_metas (output, input, &self->turn);
  set_field_flags (
      output, gst_sample_get_caps (frame), in->interleaved && !transposes, self->turn.swaps_fields);

  GstGpuImage *upright = gst_gpu_worker_map (worker, output, &out, GST_MAP_WRITE, error);
  if (!upright ||
      !gst_gpu_transform_run (get_turner (self, gst_gpu_worker_get_stream (worker)), &options,
          &source, 1, upright, error))
    return NULL;
  return gst_sample_new (output, caps, gst_sample_get_segment (frame), NULL);
}

gboolean
gst_gpu_keeper_take (GstGpuKeeper *keeper, GstGpuWorker *worker, GstSample *frame,
    GstGpuImage *image, GstVideoOrientationMethod tagged, GError **error)
{
  gst_gpu_keeper_release (keeper);
  keeper->turned = tagged != GST_VIDEO_ORIENTATION_IDENTITY;
  keeper->frame = keeper->turned ? turn_frame (keeper, worker, frame, image, tagged, error)
                                 : gst_sample_ref (frame);
  return keeper->frame != NULL;
}

/* Makes a geometry start from the upright frame: its matrix follows the turn's inverse. */
static void
start_upright (GstGpuGeometry *geometry, const GstGpuGeometry *turn)
{
  gdouble x[3] = { 1, 0, 0 }, y[3] = { 0, 1, 0 };

  for (gint i = 0; i < 3; i++)
    gst_gpu_geometry_map_to_source (turn, &x[i], &y[i]);
  for (gdouble *row = geometry->matrix; row < geometry->matrix + 9; row += 3) {
    gdouble a = row[0], b = row[1];

    row[0] = a * (x[0] - x[2]) + b * (y[0] - y[2]);
    row[1] = a * (x[1] - x[2]) + b * (y[1] - y[2]);
    row[2] += a * x[2] + b * y[2];
  }
  geometry->source_width = turn->picture.w;
  geometry->source_height = turn->picture.h;
}

void
gst_gpu_keeper_attach (
    const GstGpuKeeper *keeper, GstBuffer *tensor, guint slot, const GstGpuGeometry *geometry)
{
  GstGpuGeometry from_kept = *geometry;

  if (keeper->turned)
    start_upright (&from_kept, &keeper->turn);
  gst_gpu_buffer_keep_frame (tensor, slot, keeper->frame, &from_kept);
}

void
gst_gpu_keeper_release (GstGpuKeeper *keeper)
{
  g_clear_pointer (&keeper->frame, gst_sample_unref);
}

void
gst_gpu_keeper_clear (GstGpuKeeper *keeper)
{
  gst_gpu_keeper_release (keeper);
  g_clear_pointer (&keeper->turners, g_hash_table_unref);
}
