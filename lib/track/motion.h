/* A Kalman filter for a box that moves at a nearly constant velocity.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Each has x and then y. */
typedef struct
{
  gdouble centre[2];
  gdouble size[2];
} GstGpuTrackBox;

/* Every noise is a share of the box's size, so both axes have the same variances. */
typedef struct
{
  GstGpuTrackBox box;
  /* Pixels a second. */
  gdouble velocity[2];
  /* The recent mean of its errors, in standard deviations. */
  gdouble drift[2];
  gdouble centre_variance;
  gdouble covariance;
  gdouble velocity_variance;
  gdouble size_variance;
} GstGpuMotion;

GstGpuMotion gst_gpu_motion_begin (const GstGpuTrackBox *box);

void gst_gpu_motion_predict (GstGpuMotion *motion, gdouble seconds);

void gst_gpu_motion_correct (GstGpuMotion *motion, const GstGpuTrackBox *seen);

/* The standard deviation of where it will be seen, as a share of its size. */
gdouble gst_gpu_motion_get_doubt (const GstGpuMotion *motion);
