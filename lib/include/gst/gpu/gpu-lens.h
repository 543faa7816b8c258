/* A camera's calibration, and reading it from a file.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-prelude.h>

G_BEGIN_DECLS

/* A lens is a plain value that owns nothing. Any thread may load one. */

/**
 * GST_GPU_LENS_MAX_COEFFICIENTS:
 *
 * How many distortion coefficients a #GstGpuLens holds, trailing zeros included.
 */
#define GST_GPU_LENS_MAX_COEFFICIENTS 16

/**
 * GstGpuLensModel:
 * @GST_GPU_LENS_MODEL_PINHOLE: OpenCV's standard model: k1, k2, p1, p2[, k3[, k4, k5, k6]]
 * @GST_GPU_LENS_MODEL_FISHEYE: OpenCV's equidistant model: k1, k2, k3, k4
 */
typedef enum
{
  GST_GPU_LENS_MODEL_PINHOLE,
  GST_GPU_LENS_MODEL_FISHEYE,
} GstGpuLensModel;

/**
 * GstGpuLens:
 * @model: what the coefficients mean
 * @model_from_file: whether gst_gpu_lens_load() found @model in the file
 * @width: the width of the frames that were calibrated, or 0 if it is that of any frame
 * @height: their height, or 0
 * @camera_matrix: fx, fy, cx and cy, in pixels whose centres lie on whole numbers
 * @n_coefficients: how many coefficients there are; 0 if there is no distortion
 * @coefficients: the model's coefficients, which zeros may follow
 * @rotation: turns the camera's rays before they are projected, row by row, as ROS's R; or zeros
 * @projection: fx, fy, cx and cy of the output, as in ROS's P; or zeros to keep @camera_matrix
 * @window: x, y, width and height of the part of the calibrated frame that frames show; or zeros
 * @binning: how many calibrated pixels make one of a frame's, across and down; 0 is 1
 *
 * A camera's calibration. Start from zeros.
 */
typedef struct
{
  GstGpuLensModel model;
  gboolean model_from_file;
  gint width;
  gint height;
  gdouble camera_matrix[4];
  guint n_coefficients;
  gdouble coefficients[GST_GPU_LENS_MAX_COEFFICIENTS];
  gfloat rotation[9];
  gfloat projection[4];
  gint window[4];
  guint16 binning[2];

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING_LARGE - 72 / GLIB_SIZEOF_VOID_P];
} GstGpuLens;

GST_GPU_API
gboolean gst_gpu_lens_load (GstGpuLens *lens, const gchar *filename, GError **error);

GST_GPU_API
gboolean gst_gpu_lens_shows_window (const GstGpuLens *lens, gint width, gint height);

/**
 * GstGpuCalibration:
 *
 * A calibration file that has been read, with one camera or several. It never changes, so any
 * thread may use it.
 */
#define GST_TYPE_GPU_CALIBRATION (gst_gpu_calibration_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuCalibration, gst_gpu_calibration, GST, GPU_CALIBRATION, GObject)

GST_GPU_API
GstGpuCalibration *gst_gpu_calibration_new (const gchar *filename, GError **error);

GST_GPU_API
const gchar *const *gst_gpu_calibration_get_cameras (GstGpuCalibration *calibration);

GST_GPU_API
gboolean gst_gpu_calibration_get_lens (GstGpuCalibration *calibration, const gchar *camera,
    gboolean rectify, GstGpuLens *lens, gchar **warning, GError **error);

G_END_DECLS
