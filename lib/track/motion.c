/* The centre has a velocity, which white noise changes. The size only wanders, so that a box which
 * is out of sight does not shrink to nothing.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "motion.h"

#include <math.h>

/* Variances, in the box's sizes and in seconds. Of a detector's box: */
#define MEASUREMENT (0.06 * 0.06)
/* Of a new track's velocity: */
#define FIRST_VELOCITY 4.0
/* What a second adds to those of the velocity and of the size: */
#define ACCELERATION 0.1
#define GROWTH 0.01
/* A track that keeps erring to one side is turning, so the square of its drift adds acceleration.
 */
#define TURNING 2.0
#define DRIFT_GAIN 0.25

GstGpuMotion
gst_gpu_motion_begin (const GstGpuTrackBox *box)
{
  return (GstGpuMotion){ *box, .centre_variance = MEASUREMENT, .velocity_variance = FIRST_VELOCITY,
    .size_variance = MEASUREMENT };
}

void
gst_gpu_motion_predict (GstGpuMotion *motion, gdouble seconds)
{
  const gdouble *drift = motion->drift;
  gdouble noise = (ACCELERATION + TURNING * (drift[0] * drift[0] + drift[1] * drift[1])) * seconds;

  for (gint axis = 0; axis < 2; axis++)
    motion->box.centre[axis] += motion->velocity[axis] * seconds;
  motion->centre_variance +=
      seconds * (2 * motion->covariance + seconds * (motion->velocity_variance + noise / 3));
  motion->covariance += seconds * (motion->velocity_variance + noise / 2);
  motion->velocity_variance += noise;
  motion->size_variance += GROWTH * seconds;
}

void
gst_gpu_motion_correct (GstGpuMotion *motion, const GstGpuTrackBox *seen)
{
  gdouble variance = motion->centre_variance + MEASUREMENT;
  gdouble centre_gain = motion->centre_variance / variance;
  gdouble velocity_gain = motion->covariance / variance;
  gdouble size_gain = motion->size_variance / (motion->size_variance + MEASUREMENT);

  for (gint axis = 0; axis < 2; axis++) {
    gdouble error = seen->centre[axis] - motion->box.centre[axis];

    motion->drift[axis] +=
        DRIFT_GAIN * (error / motion->box.size[axis] / sqrt (variance) - motion->drift[axis]);
    motion->box.centre[axis] += centre_gain * error;
    motion->velocity[axis] += velocity_gain * error;
    motion->box.size[axis] += size_gain * (seen->size[axis] - motion->box.size[axis]);
  }
  motion->velocity_variance =
      MAX (motion->velocity_variance - velocity_gain * motion->covariance, 0);
  motion->centre_variance = centre_gain * MEASUREMENT;
  motion->covariance = velocity_gain * MEASUREMENT;
  motion->size_variance = size_gain * MEASUREMENT;
}

gdouble
gst_gpu_motion_get_doubt (const GstGpuMotion *motion)
{
  return sqrt (motion->centre_variance + MEASUREMENT);
}
