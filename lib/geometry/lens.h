/* Checking a calibration, wherever it came from, and fitting it to a frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "base/error.h"

#include <gst/gpu/gpu-lens.h>

gboolean gst_gpu_are_finite (const gdouble *values, guint count);

/* The message names the part that is unusable, as the element's properties spell it. */
gboolean gst_gpu_lens_check (const GstGpuLens *lens, GError **error);

gboolean gst_gpu_lens_check_window (const GstGpuLens *lens, GError **error);

/* Whether it is a rotation, but for rounding, that leaves the camera looking forward. */
gboolean gst_gpu_is_rotation (const gfloat matrix[9]);

/* A lens in the pixels of one frame. */
typedef struct
{
  /* fx, fy, cx and cy of the frame, and of the output. */
  gdouble camera[4];
  gdouble projection[4];
  /* From the frame without its distortion to the output, row by row. */
  gdouble rectification[9];
} GstGpuFittedLens;

/* Fails if frames of this size cannot be those that were calibrated. */
gboolean gst_gpu_lens_fit (
    const GstGpuLens *lens, gint width, gint height, GstGpuFittedLens *fitted, GError **error);

/* How many coefficients there are without the trailing zeros. */
guint gst_gpu_lens_count_significant (const GstGpuLens *lens);
