/* Reads a camera's matrix, model, coefficients and size.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reading.h"

#include <math.h>
#include <string.h>

/* Of the focal length. Since the output keeps the camera matrix, skew all but cancels out. */
#define MOST_SKEW 0.01
#define LEAST_SKEW 1e-5

#define AROUND (GST_GPU_REACH_NEAR | GST_GPU_REACH_SHARED)
#define ANYWHERE (AROUND | GST_GPU_REACH_OWN)

/* Open3D writes one list, column by column. MATLAB's IntrinsicMatrix is transposed too, but counts
 * its pixels from 1. */
static gboolean
is_from_open3d (const GstGpuMember *member, const gdouble *m)
{
  return strcmp (member->key, "intrinsic_matrix") == 0 && gst_gpu_node_count (member->value) == 9 &&
      m[1] == 0 && m[2] == 0 && m[5] == 0 && (m[6] != 0 || m[7] != 0);
}

gboolean
gst_gpu_read_camera (GstGpuVector *camera, const GstGpuMember *member, GError **error)
{
  GstGpuVector matrix;
  const gdouble *m = matrix.values;

  if (!gst_gpu_vector_read (&matrix, member, error))
    return FALSE;
  if (matrix.count == 4 && gst_gpu_is_one_of (member->key, "intrinsics ")) {
    *camera = matrix;
    return TRUE;
  }
  if (matrix.count != 9)
    return gst_gpu_refuse (
        error, "%s has %u numbers, and a camera matrix has 9", member->key, matrix.count);
  if (is_from_open3d (member, m))
    matrix = (GstGpuVector){ 9, { m[0], m[3], m[6], 0, m[4], m[7], 0, 0, m[8] } };
  if (m[0] == 0 || m[4] == 0 || m[8] == 0)
    return gst_gpu_refuse (error, "%s is singular, as an uncalibrated camera's is", member->key);
  if (m[3] != 0 || m[6] != 0 || m[7] != 0 || m[8] != 1)
    return gst_gpu_refuse (error, "%s is not of the form fx 0 cx, 0 fy cy, 0 0 1%s", member->key,
        m[2] == 0 && m[5] == 0 ? "; it seems to be transposed" : "");
  if (fabs (m[1]) > MOST_SKEW * fabs (m[0]))
    return gst_gpu_refuse (error, "%s has more skew than can be ignored", member->key);
  *camera = (GstGpuVector){ 4, { m[0], m[4], m[2], m[5], m[1] } };
  return TRUE;
}

static gboolean
read_number (GstGpuVector *number, const GstGpuMember *member, GError **error)
{
  const gchar *text = member->value->text;

  if (!gst_gpu_vector_read (number, member, error))
    return FALSE;
  return number->count == 1 ||
      gst_gpu_refuse (error, "%s is \"%.40s\", which is not one number%s", member->key, text,
          strchr (text, ',') ? "; write decimals with a point" : "");
}

/* Reads `count` scalars from the role `start` on. Those that are missing have no field. */
static gboolean
take_scalars (GstGpuReading *reading, GstGpuRole start, guint count, gdouble *values,
    const GstGpuField **fields, GError **error)
{
  for (guint i = 0; i < count; i++) {
    GstGpuVector number;

    if (!gst_gpu_reading_take (
            reading, start + i, ANYWHERE, read_number, &number, &fields[i], error))
      return FALSE;
    values[i] = number.values[0];
  }
  return TRUE;
}

static gboolean
take_camera (GstGpuReading *reading, GError **error)
{
  static const gchar *const names[] = { "fx", "fy", "cx", "cy" };
  gdouble *camera = reading->lens.camera_matrix;
  const GstGpuField *fields[4];
  GstGpuVector matrix;

  if (!gst_gpu_reading_take (reading, GST_GPU_ROLE_CAMERA_MATRIX,
          GST_GPU_REACH_NEAR | GST_GPU_REACH_OWN, gst_gpu_read_camera, &matrix, fields, error))
    return FALSE;
  if (fields[0]) {
    memcpy (camera, matrix.values, sizeof reading->lens.camera_matrix);
    if (fabs (matrix.values[4]) > LEAST_SKEW * fabs (camera[0]))
      gst_gpu_reading_note (reading, "the skew in %s is not applied", fields[0]->member.key);
    return TRUE;
  }

  if (!take_scalars (reading, GST_GPU_ROLE_FX, 4, camera, fields, error))
    return FALSE;
  for (guint i = 0; i < 4; i++) {
    if (!fields[i])
      return gst_gpu_refuse (error, "it has no camera matrix, and its %s is missing", names[i]);
  }
  if (camera[0] > 0 && camera[0] < 10 && fabs (camera[2]) <= 1 && fabs (camera[3]) <= 1)
    return gst_gpu_refuse (error, "%s and %s seem to be shares of the image's size, not pixels",
        fields[0]->member.key, fields[2]->member.key);
  return TRUE;
}

gboolean
gst_gpu_read_model (GstGpuVector *model, const GstGpuMember *member, GError **error)
{
  const gchar *name = member->value->text;
  const gchar *dot = strrchr (member->key, '.');
  gboolean flag = gst_gpu_is_one_of (member->key, GST_GPU_FISHEYE_FLAG_KEYS) ||
      (dot && gst_gpu_is_one_of (dot, GST_GPU_FISHEYE_FLAG_KEYS));

  if (gst_gpu_is_one_of (name, flag ? "1 10 true yes on " : GST_GPU_FISHEYE_MODELS))
    *model = (GstGpuVector){ 1, { GST_GPU_LENS_MODEL_FISHEYE } };
  else if (gst_gpu_is_one_of (name, flag ? "0 00 false no off " : GST_GPU_PINHOLE_MODELS))
    *model = (GstGpuVector){ 1, { GST_GPU_LENS_MODEL_PINHOLE } };
  else if (!gst_gpu_is_one_of (name, " null none "))
    return gst_gpu_refuse (error, "%s is \"%.60s\", which is not %s", member->key,
        name ? name : "a list",
        flag ? "true or false" : "a known model: plumb_bob, rational_polynomial or equidistant");
  return TRUE;
}

static gboolean
take_model (GstGpuReading *reading, GError **error)
{
  GstGpuVector model;

  for (GstGpuRole role = GST_GPU_ROLE_MODEL; role <= GST_GPU_ROLE_VAGUE_MODEL; role++) {
    GstGpuReach reach = role == GST_GPU_ROLE_MODEL && !reading->basic ? ANYWHERE : AROUND;

    if (!gst_gpu_reading_take (reading, role, reach, gst_gpu_read_model, &model, NULL, error))
      return FALSE;
    if (model.count > 0) {
      reading->lens.model_from_file = TRUE;
      reading->lens.model = (GstGpuLensModel) model.values[0];
      break;
    }
  }
  return TRUE;
}

/* The names tell the model where the file does not: only a pinhole has p1 and p2, and only a
 * fisheye has k4 without them. */
static gboolean
take_named_coefficients (GstGpuReading *reading, GError **error)
{
  enum
  {
    K1,
    K2,
    P1,
    P2,
    K3,
    K4,
    K5,
    K6,
    COUNT
  };
  GstGpuLens *lens = &reading->lens;
  const GstGpuField *fields[COUNT];
  gdouble k[COUNT];
  guint end = 0;

  if (!take_scalars (reading, GST_GPU_ROLE_K1, COUNT, k, fields, error))
    return FALSE;
  for (guint i = 0; i < COUNT; i++)
    end = fields[i] ? i + 1 : end;
  if (end == 0)
    return TRUE;

  gboolean pinhole = fields[P1] || fields[P2] || end > K5, fisheye = !pinhole && k[K4] != 0;
  if (lens->model_from_file && lens->model == GST_GPU_LENS_MODEL_PINHOLE && fisheye)
    return gst_gpu_refuse (error,
        "it is ambiguous: its model is a pinhole, but %s without p1 and "
        "p2 is a fisheye's",
        fields[K4]->member.key);
  if (!lens->model_from_file && (pinhole || fisheye)) {
    lens->model_from_file = TRUE;
    lens->model = fisheye ? GST_GPU_LENS_MODEL_FISHEYE : GST_GPU_LENS_MODEL_PINHOLE;
  }

  if (!lens->model_from_file || lens->model == GST_GPU_LENS_MODEL_PINHOLE) {
    lens->n_coefficients = end > K4 ? COUNT : MAX (end, 4);
    memcpy (lens->coefficients, k, sizeof k);
    return TRUE;
  }
  for (guint i = P1; i < COUNT; i++) {
    if (k[i] != 0 && i != K3 && i != K4)
      return gst_gpu_refuse (
          error, "its model is a fisheye, which has no %s", fields[i]->member.key);
  }
  lens->n_coefficients = 4;
  memcpy (lens->coefficients, (const gdouble[]){ k[K1], k[K2], k[K3], k[K4] }, 4 * sizeof *k);
  return TRUE;
}

static gboolean
take_coefficients (GstGpuReading *reading, GError **error)
{
  const GstGpuField *field;
  GstGpuVector list;

  if (!gst_gpu_reading_take (
          reading, GST_GPU_ROLE_DISTORTION, ANYWHERE, gst_gpu_vector_read, &list, &field, error))
    return FALSE;
  memcpy (reading->lens.coefficients, list.values, sizeof list.values);
  reading->lens.n_coefficients = list.count;
  return field || take_named_coefficients (reading, error);
}

/* Gives the width and the height, from a list, from "640x480" or from keys of their own. */
static gboolean
read_size (GstGpuVector *size, const GstGpuMember *member, GError **error)
{
  GstGpuVector height;

  if (member->value->text) {
    g_autofree gchar *text = g_strdelimit (g_strdup (member->value->text), "xX", ' ');

    return gst_gpu_vector_read (
        size, &(GstGpuMember){ member->key, &(GstGpuNode){ .text = text } }, error);
  }
  if (!gst_gpu_vector_read_inside (size, member->value, "width w ", error) ||
      !gst_gpu_vector_read_inside (&height, member->value, "height h ", error))
    return FALSE;
  if (size->count + height.count == 0)
    return gst_gpu_vector_read (size, member, error);
  if (size->count != 1 || height.count != 1)
    return gst_gpu_refuse (error, "%s is not one width and one height", member->key);
  size->values[size->count++] = height.values[0];
  return TRUE;
}

static gboolean
take_size (GstGpuReading *reading, GError **error)
{
  /* In order of trust. */
  static const GstGpuRole roles[][2] = { { GST_GPU_ROLE_IMAGE_WIDTH, GST_GPU_ROLE_IMAGE_HEIGHT },
    { GST_GPU_ROLE_IMAGE_SIZE, GST_GPU_ROLE_NONE }, { GST_GPU_ROLE_WIDTH, GST_GPU_ROLE_HEIGHT } };
  /* A camera's own size overrides a shared one, however they are spelled. */
  static const GstGpuReach reaches[] = { GST_GPU_REACH_NEAR, GST_GPU_REACH_SHARED };

  for (guint step = 0; step < G_N_ELEMENTS (reaches) * G_N_ELEMENTS (roles); step++) {
    const GstGpuRole *pair = roles[step % G_N_ELEMENTS (roles)];
    GstGpuReach reach = reaches[step / G_N_ELEMENTS (roles)];
    GstGpuVector size, height;

    if (!gst_gpu_reading_take (reading, pair[0], reach, pair[1] ? gst_gpu_vector_read : read_size,
            &size, NULL, error) ||
        !gst_gpu_reading_take (reading, pair[1], reach, gst_gpu_vector_read, &height, NULL, error))
      return FALSE;
    if (size.count + height.count == 0)
      continue;
    if (size.count + height.count != 2 || (pair[1] && size.count != 1))
      return gst_gpu_refuse (error, "its image size is not one width and one height");

    const gdouble sides[2] = { size.values[0], height.count ? height.values[0] : size.values[1] };
    if (!gst_gpu_is_count (sides[0]) || !gst_gpu_is_count (sides[1]))
      return gst_gpu_refuse (error, "its image size is not in whole pixels");
    reading->lens.width = (gint) sides[0];
    reading->lens.height = (gint) sides[1];
    break;
  }
  return TRUE;
}

gboolean
gst_gpu_reading_take_intrinsics (GstGpuReading *reading, GError **error)
{
  if (!take_model (reading, error) || !take_camera (reading, error) ||
      !take_coefficients (reading, error) || !take_size (reading, error))
    return FALSE;

  /* A model that is only assumed may yet be replaced, so the one that takes more is tried. */
  GstGpuLens tried = reading->lens;
  tried.model = tried.model_from_file ? tried.model : GST_GPU_LENS_MODEL_PINHOLE;
  return gst_gpu_lens_check (&tried, error);
}
