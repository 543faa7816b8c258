/* Checks a calibration, and fits it to a frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lens.h"

#include "matrix.h"

#include <math.h>

/* How far a rotation's rows may be from unit length and right angles. */
#define ROUNDING 0.02

gboolean
gst_gpu_are_finite (const gdouble *values, guint count)
{
  for (guint i = 0; i < count; i++) {
    if (!isfinite (values[i]))
      return FALSE;
  }
  return TRUE;
}

guint
gst_gpu_lens_count_significant (const GstGpuLens *lens)
{
  guint count = lens->n_coefficients;

  while (count > 0 && lens->coefficients[count - 1] == 0)
    count--;
  return count;
}

static gboolean
check_coefficients (const GstGpuLens *lens, GError **error)
{
  guint count = lens->n_coefficients;

  if (count > GST_GPU_LENS_MAX_COEFFICIENTS)
    return gst_gpu_refuse (error, "distortion has %u numbers, which no model takes", count);
  if (!gst_gpu_are_finite (lens->coefficients, count))
    return gst_gpu_refuse (error, "distortion must be finite numbers");

  guint significant = gst_gpu_lens_count_significant (lens);
  if (significant == 0)
    return TRUE;
  if (lens->model == GST_GPU_LENS_MODEL_FISHEYE && (count < 4 || significant > 4))
    return gst_gpu_refuse (error,
        "distortion has %u numbers, and the fisheye lens-model takes k1,k2,k3,k4 and then only "
        "zeros",
        count);
  if (count < 4 || significant > (count < 8 ? 5 : 8))
    return gst_gpu_refuse (error,
        "distortion has %u numbers, and the pinhole lens-model takes k1,k2,p1,p2[,k3[,k4,k5,k6]] "
        "and then only zeros%s",
        count, significant > 8 ? " (thin prism and tilt terms are not supported)" : "");
  return TRUE;
}

gboolean
gst_gpu_is_rotation (const gfloat matrix[9])
{
  for (gint i = 0; i < 9; i++) {
    const gfloat *a = &matrix[i / 3 * 3], *b = &matrix[i % 3 * 3];

    if (!(fabsf (a[0] * b[0] + a[1] * b[1] + a[2] * b[2] - (gfloat) (a == b)) <= ROUNDING))
      return FALSE;
  }
  return matrix[8] > 0 && matrix[0] * matrix[4] - matrix[1] * matrix[3] > 0;
}

static gboolean
are_zeros (const gfloat *values, guint count)
{
  while (count > 0 && values[count - 1] == 0)
    count--;
  return count == 0;
}

static gboolean
check_rectification (const GstGpuLens *lens, GError **error)
{
  const gfloat *p = lens->projection;

  if (!are_zeros (lens->rotation, 9) && !gst_gpu_is_rotation (lens->rotation))
    return gst_gpu_refuse (error, "the lens's rotation is not one of under 90 degrees");
  return are_zeros (p, 4) || (p[0] > 0 && p[1] > 0 && isfinite (p[0] + p[1] + p[2] + p[3])) ||
      gst_gpu_refuse (error, "the lens's projection must be finite, with fx and fy above 0");
}

gboolean
gst_gpu_lens_check_window (const GstGpuLens *lens, GError **error)
{
  const gint *w = lens->window;

  if ((w[0] | w[1] | w[2] | w[3]) == 0 ||
      (w[0] >= 0 && w[1] >= 0 && w[2] > 0 && w[3] > 0 &&
          (lens->width == 0 || (w[2] <= lens->width - w[0] && w[3] <= lens->height - w[1]))))
    return TRUE;
  return gst_gpu_refuse (error,
      "a window of %dx%d at (%d,%d) is not a part of the calibrated frame", w[2], w[3], w[0], w[1]);
}

gboolean
gst_gpu_lens_check (const GstGpuLens *lens, GError **error)
{
  const gdouble *camera = lens->camera_matrix;

  if ((guint) lens->model > GST_GPU_LENS_MODEL_FISHEYE)
    return gst_gpu_refuse (error, "lens-model is not a known model");
  if (!gst_gpu_are_finite (camera, 4))
    return gst_gpu_refuse (error, "camera-matrix must be finite numbers");
  if (!(camera[0] > 0 && camera[1] > 0))
    return gst_gpu_refuse (
        error, "camera-matrix is singular or mirrored: fx and fy must be above 0");
  if (lens->width < 0 || lens->height < 0 || (lens->width == 0) != (lens->height == 0))
    return gst_gpu_refuse (
        error, "the calibrated size, %dx%d, is not a size", lens->width, lens->height);
  return check_coefficients (lens, error) && check_rectification (lens, error) &&
      gst_gpu_lens_check_window (lens, error);
}

/* A side may have been rounded, as from 1920x1080 to 854x480. */
static gboolean
has_aspect (gint width, gint height, gdouble across, gdouble down)
{
  return fabs (width * down - height * across) < MAX (across, down);
}

/* Whether a frame has the shape of so many calibrated pixels, binned or not. */
static gboolean
has_shape (const GstGpuLens *lens, gint width, gint height, gint across, gint down)
{
  return has_aspect (width, height, across, down) ||
      has_aspect (width, height, (gdouble) across / MAX (lens->binning[0], 1),
          (gdouble) down / MAX (lens->binning[1], 1));
}

/**
 * gst_gpu_lens_shows_window:
 * @lens: a lens
 * @width: a frame's width
 * @height: its height
 *
 * Tells whether a warp takes such a frame as the lens's window. One that has the calibrated size,
 * or another shape than the window, is taken as the whole calibrated frame.
 *
 * Returns: whether it does; %FALSE if the lens has no window
 */
gboolean
gst_gpu_lens_shows_window (const GstGpuLens *lens, gint width, gint height)
{
  g_return_val_if_fail (lens, FALSE);

  return lens->window[2] > 0 && !(width == lens->width && height == lens->height) &&
      has_shape (lens, width, height, lens->window[2], lens->window[3]);
}

/* `part` is the x, y, width and height that a frame of `size` shows. */
static void
fit_camera (gdouble camera[4], const gint part[4], const gint size[2])
{
  for (gint axis = 0; axis < 2; axis++) {
    gdouble scale = (gdouble) size[axis] / part[2 + axis];

    camera[axis] *= scale;
    camera[2 + axis] = (camera[2 + axis] - part[axis] + 0.5) * scale - 0.5;
  }
}

static void
set_rectification (GstGpuFittedLens *fitted, const GstGpuLens *lens)
{
  const gdouble *k = fitted->camera, *p = fitted->projection;
  gdouble *m = fitted->rectification, rotation[9];
  gboolean turns = !are_zeros (lens->rotation, 9);

  for (gint i = 0; i < 9; i++) {
    m[i] = i % 4 == 0;
    rotation[i] = turns ? lens->rotation[i] : m[i];
  }
  if (!turns && lens->projection[0] == 0)
    return;
  gst_gpu_matrix_append (m, 1 / k[0], 1 / k[1], -k[2] / k[0], -k[3] / k[1]);
  gst_gpu_matrix_multiply (m, rotation, m);
  gst_gpu_matrix_append (m, p[0], p[1], p[2], p[3]);
}

gboolean
gst_gpu_lens_fit (
    const GstGpuLens *lens, gint width, gint height, GstGpuFittedLens *fitted, GError **error)
{
  const gint whole[4] = { 0, 0, lens->width ? lens->width : width,
    lens->width ? lens->height : height };
  const gint *part = gst_gpu_lens_shows_window (lens, width, height) ? lens->window : whole;

  if (!has_shape (lens, width, height, part[2], part[3]))
    return gst_gpu_refuse (error,
        "the camera was calibrated at %dx%d, and the %dx%d frame has another aspect ratio%s",
        lens->width, lens->height, width, height, lens->window[2] ? " than that or the roi" : "");

  for (gint i = 0; i < 4; i++) {
    fitted->camera[i] = lens->camera_matrix[i];
    fitted->projection[i] = lens->projection[0] ? lens->projection[i] : lens->camera_matrix[i];
  }
  fit_camera (fitted->camera, part, (const gint[]){ width, height });
  fit_camera (fitted->projection, part, (const gint[]){ width, height });
  set_rectification (fitted, lens);
  return TRUE;
}
