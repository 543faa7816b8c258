/* Reads what ROS's camera_info adds to a lens: the rectification and projection matrices, and the
 * window of the sensor that the frames show.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reading.h"

#include <math.h>

/* Less moves no pixel by more than a hundredth. */
#define LEAST_TURN 1e-6
#define LEAST_SHIFT 0.005

#define OWN (GST_GPU_REACH_NEAR | GST_GPU_REACH_OWN)

gboolean
gst_gpu_read_rotation (GstGpuVector *rotation, const GstGpuMember *member, GError **error)
{
  gfloat matrix[9];

  if (!gst_gpu_vector_read (rotation, member, error))
    return FALSE;
  if (gst_gpu_vector_is_zero (rotation)) {
    rotation->count = 0;
    return TRUE;
  }
  for (guint i = 0; i < 9; i++)
    matrix[i] = (gfloat) CLAMP (rotation->values[i], -2, 2);
  return (rotation->count == 9 && gst_gpu_is_rotation (matrix)) ||
      gst_gpu_refuse (error, "%s is not a 3 by 3 rotation of under 90 degrees", member->key);
}

/* The fourth column places the camera in a stereo pair, and moves no pixel. */
gboolean
gst_gpu_read_projection (GstGpuVector *camera, const GstGpuMember *member, GError **error)
{
  GstGpuVector matrix;

  *camera = (GstGpuVector){ 0 };
  if (!gst_gpu_vector_read (&matrix, member, error))
    return FALSE;
  if (gst_gpu_vector_is_zero (&matrix))
    return TRUE;

  const gdouble *x = matrix.values, *y = x + matrix.count / 3, *w = y + matrix.count / 3;
  if ((matrix.count != 9 && matrix.count != 12) || x[0] <= 0 || x[1] != 0 || y[0] != 0 ||
      y[1] <= 0 || w[0] != 0 || w[1] != 0 || w[2] != 1 ||
      x[0] + y[1] + fabs (x[2]) + fabs (y[2]) > G_MAXFLOAT)
    return gst_gpu_refuse (
        error, "%s is not of the form fx 0 cx Tx, 0 fy cy Ty, 0 0 1 0", member->key);
  *camera = (GstGpuVector){ 4, { x[0], y[1], x[2], y[2] } };
  return TRUE;
}

gboolean
gst_gpu_rotation_matters (const GstGpuVector *rotation)
{
  for (guint i = 0; i < rotation->count; i++) {
    if (fabs (rotation->values[i] - (i % 4 == 0)) > LEAST_TURN)
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_gpu_projection_matters (const GstGpuVector *camera, const GstGpuLens *lens)
{
  for (guint i = 0; i < camera->count; i++) {
    if (fabs (camera->values[i] - lens->camera_matrix[i]) > LEAST_SHIFT)
      return TRUE;
  }
  return FALSE;
}

/* A bare P is a projection unless a translation beside it makes it a pose. */
static void
settle_projections (GstGpuReading *reading)
{
  for (guint i = 0, tries = 0; i < reading->seen->len; i++) {
    GstGpuSeen *seen = &g_array_index (reading->seen, GstGpuSeen, i);

    if (seen->role == GST_GPU_ROLE_BARE_P &&
        (!seen->field->scope->has_translation ||
            (tries++ < GST_GPU_MOST_MATCHES &&
                gst_gpu_read_projection (&(GstGpuVector){ 0 }, &seen->field->member, NULL))))
      seen->role = GST_GPU_ROLE_PROJECTION;
  }
}

/* A bare R rectifies if it stands with the projection, or with the camera and no translation. */
static void
settle_rotations (GstGpuReading *reading, const GstGpuField *projection)
{
  for (guint i = 0; i < reading->seen->len; i++) {
    GstGpuSeen *seen = &g_array_index (reading->seen, GstGpuSeen, i);
    const GstGpuScope *scope = seen->field->scope;
    gboolean with_projection =
        projection && projection->scope == scope && projection->role == GST_GPU_ROLE_BARE_P;

    if (seen->role == GST_GPU_ROLE_BARE_R &&
        (with_projection ||
            (!scope->has_translation &&
                (seen->reach == GST_GPU_REACH_NEAR || scope->anchor || scope->tagged))))
      seen->role = GST_GPU_ROLE_RECTIFICATION;
  }
}

static void
note_unapplied (GstGpuReading *reading, const GstGpuField *rotation, const GstGpuField *projection)
{
  if (rotation && projection)
    gst_gpu_reading_note (reading, "%s and %s are not applied without rectify=true",
        rotation->member.key, projection->member.key);
  else if (rotation || projection)
    gst_gpu_reading_note (reading, "%s is not applied without rectify=true",
        (rotation ? rotation : projection)->member.key);
}

gboolean
gst_gpu_reading_take_rectification (GstGpuReading *reading, gboolean rectify, GError **error)
{
  const GstGpuField *fields[2] = { NULL };
  g_autoptr (GError) cause = NULL;
  GstGpuVector rotation, projection;
  GstGpuLens *lens = &reading->lens;

  settle_projections (reading);
  gboolean usable = gst_gpu_reading_take (reading, GST_GPU_ROLE_PROJECTION, OWN,
      gst_gpu_read_projection, &projection, &fields[1], &cause);
  settle_rotations (reading, fields[1]);
  usable = usable &&
      gst_gpu_reading_take (reading, GST_GPU_ROLE_RECTIFICATION, OWN, gst_gpu_read_rotation,
          &rotation, &fields[0], &cause);

  if (!usable && rectify)
    return gst_gpu_refuse (error, "rectify is set, but %s", cause->message);
  if (!usable) {
    gst_gpu_reading_note (reading, "its rectification is not applied: %s", cause->message);
  } else if (!rectify) {
    note_unapplied (reading, gst_gpu_rotation_matters (&rotation) ? fields[0] : NULL,
        gst_gpu_projection_matters (&projection, lens) ? fields[1] : NULL);
  } else if (rotation.count + projection.count == 0) {
    gst_gpu_reading_note (
        reading, "rectify is set, but it has no rectification_matrix or projection_matrix (R, P)");
  } else {
    for (guint i = 0; i < rotation.count; i++)
      lens->rotation[i] = (gfloat) rotation.values[i];
    for (guint i = 0; i < projection.count; i++)
      lens->projection[i] = (gfloat) projection.values[i];
  }
  return TRUE;
}

/* Gives x, y, width and height. A list is the valid part of OpenCV's output, and no window. */
static gboolean
read_window (GstGpuVector *window, const GstGpuMember *member, GError **error)
{
  static const gchar *const keys[] = { "xoffset ", "yoffset ", "width ", "height " };
  gboolean whole = TRUE;

  *window = (GstGpuVector){ G_N_ELEMENTS (keys) };
  for (guint i = 0; i < window->count; i++) {
    GstGpuVector part;

    if (!gst_gpu_vector_read_inside (&part, member->value, keys[i], error))
      return FALSE;
    window->values[i] = part.values[0];
    whole &= part.count == 1 && gst_gpu_is_count (part.values[0]);
  }
  if (whole ||
      (gst_gpu_node_count (member->value) > 0 && gst_gpu_vector_is_zero (window) &&
          gst_gpu_is_one_of (
              gst_gpu_node_get (member->value, 0)->key, "xoffset yoffset width height dorectify ")))
    return TRUE;
  return gst_gpu_refuse (error, "it is not x_offset, y_offset, width and height in whole pixels");
}

static void
take_binning (GstGpuReading *reading, guint axis)
{
  const GstGpuField *field;
  GstGpuVector factor;

  if (gst_gpu_reading_take (reading, GST_GPU_ROLE_BINNING_X + axis, OWN | GST_GPU_REACH_SHARED,
          gst_gpu_vector_read, &factor, &field, NULL) &&
      gst_gpu_is_count (factor.values[0]) && factor.values[0] <= G_MAXUINT16)
    reading->lens.binning[axis] = factor.values[0] > 1 ? (guint16) factor.values[0] : 0;
  else
    gst_gpu_reading_note (reading, "%s is not applied: it is not one factor", field->member.key);
}

/* The lens is of use without them, so what is wrong here is only noted. */
void
gst_gpu_reading_take_window (GstGpuReading *reading)
{
  g_autoptr (GError) cause = NULL;
  const GstGpuField *field;
  GstGpuVector window;

  take_binning (reading, 0);
  take_binning (reading, 1);

  GstGpuLens tried = reading->lens;
  if (gst_gpu_reading_take (reading, GST_GPU_ROLE_WINDOW, GST_GPU_REACH_NEAR | GST_GPU_REACH_SHARED,
          read_window, &window, &field, &cause)) {
    for (guint i = 0; i < window.count; i++)
      tried.window[i] = (gint) window.values[i];
    if (tried.window[0] == 0 && tried.window[1] == 0 && tried.window[2] == tried.width &&
        tried.window[3] == tried.height)
      return;
    if (gst_gpu_lens_check_window (&tried, &cause)) {
      reading->lens = tried;
      return;
    }
  }
  gst_gpu_reading_note (reading, "%s is not applied: %s", field->member.key, cause->message);
}
