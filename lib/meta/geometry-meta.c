/* Keeps on a buffer the matrix from its first source frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "move.h"
#include "names.h"

#include <math.h>
#include <string.h>

void
gst_gpu_structure_set_geometry (
    GstStructure *fields, gint source_width, gint source_height, const gdouble matrix[9])
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, 9);
  for (gint i = 0; i < 9; i++) {
    GValue number = G_VALUE_INIT;

    g_value_set_double (g_value_init (&number, G_TYPE_DOUBLE), matrix[i]);
    gst_value_array_append_and_take_value (&array, &number);
  }
  gst_structure_set (fields, "source-width", G_TYPE_INT, source_width, "source-height", G_TYPE_INT,
      source_height, NULL);
  gst_structure_take_value (fields, "matrix", &array);
}

static struct
{
  GstGpuName matrix;
  GstGpuName width;
  GstGpuName height;
} names;

static void
make_names (void)
{
  static gsize made;

  if (g_once_init_enter (&made)) {
    gst_gpu_name_set (&names.matrix, "matrix");
    gst_gpu_name_set (&names.width, "source-width");
    gst_gpu_name_set (&names.height, "source-height");
    g_once_init_leave (&made, TRUE);
  }
}

static gboolean
read_int (const GValue *value, gint *number)
{
  if (!value || G_VALUE_TYPE (value) != G_TYPE_INT)
    return FALSE;
  *number = g_value_get_int (value);
  return TRUE;
}

gboolean
gst_gpu_structure_get_geometry (
    const GstStructure *fields, gint *source_width, gint *source_height, gdouble matrix[9])
{
  make_names ();

  const GValue *array = gst_gpu_structure_get_field (fields, names.matrix);
  if (!array || !GST_VALUE_HOLDS_ARRAY (array) || gst_value_array_get_size (array) != 9)
    return FALSE;
  for (guint i = 0; i < 9; i++) {
    const GValue *number = gst_value_array_get_value (array, i);

    if (G_VALUE_TYPE (number) != G_TYPE_DOUBLE)
      return FALSE;
    matrix[i] = number->data[0].v_double;
  }
  return read_int (gst_gpu_structure_get_field (fields, names.width), source_width) &&
      read_int (gst_gpu_structure_get_field (fields, names.height), source_height);
}

static void
add_meta (GstBuffer *buffer, gint source_width, gint source_height, const gdouble matrix[9])
{
  GstMeta *meta = gst_buffer_add_meta (buffer, gst_gpu_geometry_meta_get_info (), NULL);

  gst_gpu_structure_set_geometry (
      gst_custom_meta_get_structure ((GstCustomMeta *) meta), source_width, source_height, matrix);
}

/* Before 1.28 a stock scaler does not say where its borders are, so the meta survives only where it
 * has none. */
static gboolean
follow_scaler (gdouble matrix[9], const GstVideoInfo *in, const GstVideoInfo *out)
{
  gdouble x = (gdouble) out->width / in->width, y = (gdouble) out->height / in->height;
  gdouble stretch = x / y * out->par_n / out->par_d * in->par_d / in->par_n;

  gst_gpu_matrix_multiply (matrix, (const gdouble[9]){ x, 0, 0, 0, y, 0, 0, 0, 1 }, matrix);
  return fabs (stretch - 1) < 1e-9;
}

#if GST_CHECK_VERSION(1, 28, 0)
/* GStreamer gives the ratio of two sizes in single precision. */
static gdouble
restore_ratio (gfloat factor, gint from, gint to)
{
  return factor == (gfloat) to / (gfloat) from ? (gdouble) to / from : factor;
}

static void
follow_matrix (gdouble matrix[9], const GstVideoMetaTransformMatrix *transform)
{
  const GstVideoRectangle *in = &transform->in_rectangle, *out = &transform->out_rectangle;
  gdouble step[9];

  for (gint i = 0; i < 9; i++)
    step[i] = transform->matrix[i / 3][i % 3];
  step[0] = restore_ratio (transform->matrix[0][0], in->w, out->w);
  step[4] = restore_ratio (transform->matrix[1][1], in->h, out->h);
  /* videoflip mirrors the pixels' numbers and not their edges, so its picture starts at -1. */
  for (gdouble *row = step; row < step + 6; row += 3) {
    if (row[0] + row[1] == -1 && row[0] * in->w + row[1] * in->h + row[2] == -1)
      row[2] += 1;
  }
  gst_gpu_matrix_prepend_shift (step, -in->x, -in->y);
  gst_gpu_matrix_append (step, 1, 1, out->x, out->y);
  gst_gpu_matrix_multiply (matrix, step, matrix);
}
#endif

static gboolean
follow (gdouble matrix[9], GQuark type, gconstpointer data)
{
  const GstVideoMetaTransform *scale = data;

#if GST_CHECK_VERSION(1, 28, 0)
  if (GST_VIDEO_META_TRANSFORM_IS_MATRIX (type)) {
    follow_matrix (matrix, data);
    return TRUE;
  }
#endif
  return GST_META_TRANSFORM_IS_COPY (type) ||
      (GST_VIDEO_META_TRANSFORM_IS_SCALE (type) &&
          follow_scaler (matrix, scale->in_info, scale->out_info));
}

/* The videoscale of 1.20 copies a meta as it is, directly after it has had it scaled. */
static gboolean
undoes_scaling (const GstBuffer *destination, const GstCustomMeta *meta, GQuark type)
{
  static _Thread_local gconstpointer scaled[2];
  gboolean same = scaled[0] == destination && scaled[1] == meta;

  scaled[0] = GST_VIDEO_META_TRANSFORM_IS_SCALE (type) ? destination : NULL;
  scaled[1] = meta;
  return same && GST_META_TRANSFORM_IS_COPY (type);
}

static gboolean
transform_meta (GstBuffer *destination, GstCustomMeta *meta, GstBuffer *source, GQuark type,
    gpointer data, gpointer user_data)
{
  GstCustomMeta *earlier =
      (GstCustomMeta *) gst_buffer_get_meta (destination, meta->meta.info->api);
  gint width, height;
  gdouble matrix[9];

  if (!GST_CHECK_VERSION (1, 22, 0) && undoes_scaling (destination, meta, type) && earlier)
    return TRUE;
  if (!gst_gpu_structure_get_geometry (
          gst_custom_meta_get_structure (meta), &width, &height, matrix) ||
      !follow (matrix, type, data))
    return FALSE;

  /* A mixer brings a meta from each input, and its picture has no one source. */
  if (!earlier)
    add_meta (destination, width, height, matrix);
  else if (earlier == meta || GST_META_TRANSFORM_IS_COPY (type))
    gst_gpu_structure_set_geometry (gst_custom_meta_get_structure (earlier), width, height, matrix);
  else
    gst_structure_remove_all_fields (gst_custom_meta_get_structure (earlier));
  return TRUE;
}

static gpointer
register_meta (gpointer data)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
    GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };

#if HAVE_GST_ANALYTICS
  /* The plugin comes by here as it loads, and the library before it first moves a meta. */
  gst_gpu_mend_analytics_copies ();
#endif
  return (gpointer) gst_meta_register_custom (
      GST_GPU_GEOMETRY_META_NAME, tags, transform_meta, NULL, NULL);
}

/**
 * gst_gpu_geometry_meta_get_info:
 *
 * Returns: (transfer none): the registration of %GST_GPU_GEOMETRY_META_NAME
 */
const GstMetaInfo *
gst_gpu_geometry_meta_get_info (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, register_meta, NULL);
}

/* A pooled buffer may still have the meta of its last frame, which is usually the same. */
static void
set_meta (GstBuffer *buffer, gint source_width, gint source_height, const gdouble matrix[9])
{
  gdouble kept[9];
  gint width, height;
  gboolean same = gst_gpu_buffer_get_geometry (buffer, &width, &height, kept) &&
      width == source_width && height == source_height;

  for (gint i = 0; same && i < 9; i++)
    same = kept[i] == matrix[i];
  if (same)
    return;

  gst_gpu_geometry_detach (buffer);
  add_meta (buffer, source_width, source_height, matrix);
}

void
gst_gpu_geometry_detach (GstBuffer *buffer)
{
  GstMeta *meta = gst_buffer_get_meta (buffer, gst_gpu_geometry_meta_get_info ()->api);

  if (meta)
    gst_buffer_remove_meta (buffer, meta);
}

void
gst_gpu_geometry_trace (const GstGpuGeometry *geometry, GstBuffer *source, gint *source_width,
    gint *source_height, gdouble matrix[9])
{
  if (gst_gpu_buffer_get_geometry (source, source_width, source_height, matrix)) {
    gst_gpu_matrix_multiply (matrix, geometry->matrix, matrix);
    return;
  }
  *source_width = geometry->source_width;
  *source_height = geometry->source_height;
  memcpy (matrix, geometry->matrix, sizeof geometry->matrix);
}

void
gst_gpu_geometry_attach (const GstGpuGeometry *geometry, GstBuffer *destination, GstBuffer *source)
{
  gint width, height;
  gdouble matrix[9];

  gst_gpu_geometry_trace (geometry, source, &width, &height, matrix);
  set_meta (destination, width, height, matrix);
}

/**
 * gst_gpu_buffer_get_geometry:
 * @buffer: a buffer
 * @source_width: (out): the width of the first source frame
 * @source_height: (out): its height
 * @matrix: (out caller-allocates) (array fixed-size=9): maps that frame to this buffer, row by row
 *
 * Returns: whether the buffer has a %GST_GPU_GEOMETRY_META_NAME
 */
gboolean
gst_gpu_buffer_get_geometry (
    GstBuffer *buffer, gint *source_width, gint *source_height, gdouble matrix[9])
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && source_width && source_height && matrix, FALSE);

  GstMeta *meta = gst_buffer_get_meta (buffer, gst_gpu_geometry_meta_get_info ()->api);
  return meta &&
      gst_gpu_structure_get_geometry (gst_custom_meta_get_structure ((GstCustomMeta *) meta),
          source_width, source_height, matrix);
}

/**
 * gst_gpu_buffer_map_box_to_source:
 * @buffer: a frame or a tensor
 * @x1: (inout): the left edge of a box in the buffer, which becomes one in the first source frame
 * @y1: (inout): the top edge
 * @x2: (inout): the right edge
 * @y2: (inout): the bottom edge
 *
 * Takes a model's box back to the picture, clamped to it. A box in the border comes back empty.
 *
 * Returns: whether the buffer has a geometry meta, and the box a source
 */
gboolean
gst_gpu_buffer_map_box_to_source (
    GstBuffer *buffer, gdouble *x1, gdouble *y1, gdouble *x2, gdouble *y2)
{
  gdouble matrix[9];
  gint width, height;

  g_return_val_if_fail (GST_IS_BUFFER (buffer) && x1 && y1 && x2 && y2, FALSE);

  return gst_gpu_buffer_get_geometry (buffer, &width, &height, matrix) &&
      gst_gpu_matrix_map_box_back (matrix, width, height, x1, y1, x2, y2);
}
