/* Checks a calibration.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lens.h"

#include <math.h>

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
  return check_coefficients (lens, error);
}
