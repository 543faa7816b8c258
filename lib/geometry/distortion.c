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
distort (const GstGpuBend *bend, Point p)
{
  const gdouble *k = bend->k;
  gdouble r2 = p.x * p.x + p.y * p.y;

  if (bend->kind == GPU_BEND_PINHOLE) {
    gdouble scale =
        (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]))) +
        2 * (k[2] * p.y + k[3] * p.x);

    return (Point){ p.x * scale + k[3] * r2, p.y * scale + k[2] * r2 };
  }

  gdouble r = MAX (sqrt (r2), PRECISION), angle = atan (r), a2 = angle * angle;
  gdouble bent = bend->kind == GPU_BEND_FISHEYE
      ? angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))))
      : tan (r < G_PI_2 ? r : NAN);
  return (Point){ p.x * bent / r, p.y * bent / r };
}

gboolean
gst_gpu_bend_apply (const GstGpuBend *bend, gdouble point[2])
{
  if (bend->kind == GPU_BEND_NONE)
    return TRUE;

  Point p = distort (bend,
      (Point){ (point[0] - bend->center[0]) / bend->straight_focal[0],
          (point[1] - bend->center[1]) / bend->straight_focal[1] });
  point[0] = bend->center[0] + p.x * bend->focal[0];
  point[1] = bend->center[1] + p.y * bend->focal[1];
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
make_guess (const GstGpuBend *bend, Point at, Point target, Guess *guess)
{
  Point here = distort (bend, at), miss = { target.x - here.x, target.y - here.y };
  Point right = distort (bend, (Point){ at.x + DIFFERENCE, at.y });
  Point below = distort (bend, (Point){ at.x, at.y + DIFFERENCE });
  gdouble a = right.x - here.x, b = below.x - here.x, c = right.y - here.y, d = below.y - here.y;
  gdouble determinant = (a * d - b * c) / DIFFERENCE;

  *guess = (Guess){ at, hypot (miss.x, miss.y),
    { (d * miss.x - b * miss.y) / determinant, (a * miss.y - c * miss.x) / determinant } };
  return determinant > 0 && a + d > 0 && fabs (at.x) + fabs (at.y) < FARTHEST;
}

static gboolean
improve (const GstGpuBend *bend, Point target, Guess *guess)
{
  Point step = guess->step;

  for (gint i = 0; i < MOST_HALVINGS; i++, step = (Point){ step.x / 2, step.y / 2 }) {
    Guess next;

    if (make_guess (bend, (Point){ guess->at.x + step.x, guess->at.y + step.y }, target, &next) &&
        next.miss < guess->miss) {
      *guess = next;
      return TRUE;
    }
  }
  return FALSE;
}

gboolean
gst_gpu_bend_undo (const GstGpuBend *bend, gdouble point[2])
{
  if (bend->kind == GPU_BEND_NONE)
    return TRUE;

  Point target = { (point[0] - bend->center[0]) / bend->focal[0],
    (point[1] - bend->center[1]) / bend->focal[1] };
  Guess guess;

  make_guess (bend, (Point){ 0, 0 }, target, &guess);
  for (gint i = 0; i < MOST_STEPS && guess.miss > PRECISION; i++) {
    if (!improve (bend, target, &guess))
      break;
  }
  point[0] = bend->center[0] + guess.at.x * bend->straight_focal[0];
  point[1] = bend->center[1] + guess.at.y * bend->straight_focal[1];
  return guess.miss <= PRECISION;
}
