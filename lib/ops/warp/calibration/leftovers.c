/* Finds the keys that would change the picture, and that a reading has not used.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reading.h"

#include <math.h>
#include <string.h>

/* Beyond so many, a field is named without being read. */
#define MOST_READ 256
#define MOST_NAMED 12
/* A file may repeat a value with fewer digits. */
#define ROUNDING 1e-4

static gboolean
differ (const gdouble *a, const gdouble *b, guint count)
{
  for (guint i = 0; i < count; i++) {
    if (fabs (a[i] - b[i]) > ROUNDING * MAX (fabs (b[i]), 0.1))
      return TRUE;
  }
  return FALSE;
}

static gboolean
differ_from_floats (const GstGpuVector *vector, const gfloat *values)
{
  gdouble wide[G_N_ELEMENTS (vector->values)];

  for (guint i = 0; i < vector->count; i++)
    wide[i] = values[i];
  return differ (vector->values, wide, vector->count);
}

/* What the lens has for a scalar key. */
static gdouble
get_scalar (const GstGpuLens *lens, GstGpuRole role)
{
  /* Where a fisheye has each of the pinhole's names; the last is a zero. */
  static const guint8 fisheye[] = { 0, 1, 15, 15, 2, 3, 15, 15 };

  if (role < GST_GPU_ROLE_K1)
    return lens->camera_matrix[role - GST_GPU_ROLE_FX];

  guint index = role - GST_GPU_ROLE_K1;
  return lens->coefficients[lens->model == GST_GPU_LENS_MODEL_FISHEYE ? fisheye[index] : index];
}

/* Whether it stands with the lens's own keys, and so is not another thing of the same name. */
static gboolean
is_beside_lens (const GstGpuSeen *seen)
{
  const GstGpuScope *scope = seen->field->scope;

  return seen->reach == GST_GPU_REACH_NEAR || scope->group || scope->anchor ||
      gst_gpu_is_one_of (scope->name, "camera cam image mirrorparameters ");
}

static gboolean
matters (const GstGpuSeen *seen, const GstGpuLens *lens)
{
  const GstGpuMember *member = &seen->field->member;
  GstGpuVector v = { 0 };

  switch (seen->role) {
    case GST_GPU_ROLE_CAMERA_MATRIX:
      return !gst_gpu_read_camera (&v, member, NULL) || differ (v.values, lens->camera_matrix, 4);
    case GST_GPU_ROLE_DISTORTION:
      return !gst_gpu_vector_read (&v, member, NULL) ||
          differ (v.values, lens->coefficients, G_N_ELEMENTS (v.values));
    case GST_GPU_ROLE_MODEL:
      return !gst_gpu_read_model (&v, member, NULL) || (v.count > 0 && v.values[0] != lens->model);
    case GST_GPU_ROLE_VAGUE_MODEL:
      /* Kalibr calls a fisheye's projection a pinhole. */
      return gst_gpu_is_one_of (member->value->text, GST_GPU_OTHER_MODELS) ||
          (lens->model != GST_GPU_LENS_MODEL_FISHEYE &&
              gst_gpu_is_one_of (member->value->text, GST_GPU_FISHEYE_MODELS));
    case GST_GPU_ROLE_RECTIFICATION:
      return !gst_gpu_read_rotation (&v, member, NULL) ||
          (lens->rotation[8] ? differ_from_floats (&v, lens->rotation)
                             : gst_gpu_rotation_matters (&v));
    case GST_GPU_ROLE_PROJECTION:
      return !gst_gpu_read_projection (&v, member, NULL) ||
          (lens->projection[0] ? differ_from_floats (&v, lens->projection)
                               : gst_gpu_projection_matters (&v, lens));
    case GST_GPU_ROLE_UNSUPPORTED:
      return gst_gpu_vector_read (&v, member, NULL) ? !gst_gpu_vector_is_zero (&v)
                                                    : !member->value->text;
    case GST_GPU_ROLE_IMAGE_WIDTH:
    case GST_GPU_ROLE_IMAGE_HEIGHT:
    case GST_GPU_ROLE_IMAGE_SIZE:
    case GST_GPU_ROLE_WIDTH:
    case GST_GPU_ROLE_HEIGHT:
      return TRUE;
    default:
      return gst_gpu_vector_read (&v, member, NULL) &&
          differ (v.values, &(gdouble){ get_scalar (lens, seen->role) }, 1);
  }
}

static gboolean
is_candidate (const GstGpuSeen *seen, const GstGpuLens *lens)
{
  if (seen->used)
    return FALSE;
  switch (seen->role) {
    case GST_GPU_ROLE_IMAGE_WIDTH:
    case GST_GPU_ROLE_IMAGE_HEIGHT:
      return lens->width == 0;
    case GST_GPU_ROLE_IMAGE_SIZE:
    case GST_GPU_ROLE_WIDTH:
    case GST_GPU_ROLE_HEIGHT:
      return lens->width == 0 && is_beside_lens (seen);
    case GST_GPU_ROLE_UNSUPPORTED:
      return is_beside_lens (seen);
    default:
      return seen->role <= GST_GPU_ROLE_PROJECTION;
  }
}

void
gst_gpu_reading_note_leftovers (GstGpuReading *reading)
{
  const gchar *keys[MOST_NAMED + 1] = { NULL };
  guint count = 0, n_read = 0;

  for (guint i = 0; i < reading->seen->len && count < MOST_NAMED; i++) {
    const GstGpuSeen *seen = &g_array_index (reading->seen, GstGpuSeen, i);

    if (is_candidate (seen, &reading->lens) && !g_strv_contains (keys, seen->field->member.key) &&
        (n_read++ >= MOST_READ || matters (seen, &reading->lens)))
      keys[count++] = seen->field->member.key;
  }
  if (count == 0)
    return;

  g_autofree gchar *list = g_strjoinv (", ", (gchar **) keys);
  gst_gpu_reading_note (reading, "%s %s not applied", list, count > 1 ? "are" : "is");
}
