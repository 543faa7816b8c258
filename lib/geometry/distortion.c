/* The lens models on the host, and their inverses by Newton's method.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "distortion.h"

#include <math.h>

#define MOST_STEPS 40
#define MOST_HALVINGS 20
/* These three are in focal lengths. */
#define PRECISION 1e-10
#define DIFFERENCE 1e-7
#define FARTHEST 1e3

typedef struct
{
  gdouble x, y;
} Point;

static Point
distort (const GstGpuDistortion *distortion, Point p)
{
  const gdouble *k = distortion->k;
  gdouble r2 = p.x * p.x + p.y * p.y;

  if (distortion->kind == GPU_DISTORTION_PINHOLE) {
    gdouble scale =
        (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]))) +
        2 * (k[2] * p.y + k[3] * p.x);

    return (Point){ p.x * scale + k[3] * r2, p.y * scale + k[2] * r2 };
  }

  gdouble r = MAX (sqrt (r2), PRECISION), angle = atan (r), a2 = angle * angle;
  gdouble bent = distortion->kind == GPU_DISTORTION_FISHEYE
      ? angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))))
      : tan (r < G_PI_2 ? r : NAN);
  return (Point){ p.x * bent / r, p.y * bent / r };
}

gboolean
gst_gpu_distortion_apply (const GstGpuDistortion *distortion, gdouble point[2])
{
  if (distortion->kind == GPU_DISTORTION_NONE)
    return TRUE;

  Point p = distort (distortion,
      (Point){ (point[0] - distortion->center[0]) / distortion->straight_focal[0],
          (point[1] - distortion->center[1]) / distortion->straight_focal[1] });
  point[0] = distortion->center[0] + p.x * distortion->focal[0];
  point[1] = distortion->center[1] + p.y * distortion->focal[1];
  return isfinite (point[0]) && isfinite (point[1]);
}

/* A guess, how far it misses, and Newton's step from it. */
typedef struct
{
  Point at;
  gdouble miss;
  Point step;
} Guess;

/* Fails past the radius where a polynomial turns back, since what lies there is a mirror image. */
static gboolean
make_guess (const GstGpuDistortion *distortion, Point at, Point target, Guess *guess)
{
  Point here = distort (distortion, at), miss = { target.x - here.x, target.y - here.y };
  Point right = distort (distortion, (Point){ at.x + DIFFERENCE, at.y });
  Point below = distort (distortion, (Point){ at.x, at.y + DIFFERENCE });
  gdouble a = right.x - here.x, b = below.x - here.x, c = right.y - here.y, d = below.y - here.y;
  gdouble determinant = (a * d - b * c) / DIFFERENCE;

  *guess = (Guess){ at, hypot (miss.x, miss.y),
    { (d * miss.x - b * miss.y) / determinant, (a * miss.y - c * miss.x) / determinant } };
  return determinant > 0 && a + d > 0 && fabs (at.x) + fabs (at.y) < FARTHEST;
}

static gboolean
improve (const GstGpuDistortion *distortion, Point target, Guess *guess)
{
  Point step = guess->step;

  for (gint i = 0; i < MOST_HALVINGS; i++, step = (Point){ step.x / 2, step.y / 2 }) {
    Guess next;

    if (make_guess (
            distortion, (Point){ guess->at.x + step.x, guess->at.y + step.y }, target, &next) &&
        next.miss < guess->miss) {
      *guess = next;
      return TRUE;
    }
  }
  return FALSE;
}

gboolean
gst_gpu_distortion_undo (const GstGpuDistortion *distortion, gdouble point[2])
{
  if (distortion->kind == GPU_DISTORTION_NONE)
    return TRUE;

  Point target = { (point[0] - distortion->center[0]) / distortion->focal[0],
    (point[1] - distortion->center[1]) / distortion->focal[1] };
  Guess guess;

  make_guess (distortion, (Point){ 0, 0 }, target, &guess);
  for (gint i = 0; i < MOST_STEPS && guess.miss > PRECISION; i++) {
    if (!improve (distortion, target, &guess))
      break;
  }
  point[0] = distortion->center[0] + guess.at.x * distortion->straight_focal[0];
  point[1] = distortion->center[1] + guess.at.y * distortion->straight_focal[1];
  return guess.miss <= PRECISION;
}
