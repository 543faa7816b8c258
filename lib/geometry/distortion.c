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
/* The search for the turn starts at this radius, and grows by this factor. */
#define NEAREST 0.01
#define GROWTH 1.01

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

static gdouble
get_denominator (const GstGpuDistortion *distortion, gdouble r)
{
  const gdouble *k = distortion->k;

  return 1 + r * r * (k[5] + r * r * (k[6] + r * r * k[7]));
}

/* The bent radius, in the direction in which the tangential terms hold it back most. */
static gdouble
get_least_radius (const GstGpuDistortion *distortion, gdouble r)
{
  const gdouble *k = distortion->k;
  gdouble length = distortion->kind == GPU_DISTORTION_PINHOLE ? hypot (k[2], k[3]) : 0;
  Point way = length > 0 ? (Point){ -k[3] / length, -k[2] / length } : (Point){ 1, 0 };
  Point bent = distort (distortion, (Point){ r * way.x, r * way.y });

  return bent.x * way.x + bent.y * way.y;
}

static gboolean
moves_outwards (const GstGpuDistortion *distortion, gdouble from, gdouble r)
{
  return get_denominator (distortion, from) * get_denominator (distortion, r) > 0 &&
      get_least_radius (distortion, r * (1 + 1e-6)) > get_least_radius (distortion, r * (1 - 1e-6));
}

/* A fitted rational model often has a pole that a zero all but cancels. That spoils a thin ring,
 * and the picture goes on beyond it. */
static gboolean
is_thin_ring (const GstGpuDistortion *distortion, gdouble r)
{
  return fabs (get_denominator (distortion, r)) < 0.1 &&
      get_least_radius (distortion, 1.1 * r) > get_least_radius (distortion, 0.95 * r);
}

static gdouble
find_turn (const GstGpuDistortion *distortion)
{
  gdouble inside = 0, outside = NEAREST;

  while (moves_outwards (distortion, inside, outside) || is_thin_ring (distortion, outside)) {
    inside = outside;
    outside *= GROWTH;
    if (outside > FARTHEST)
      return INFINITY;
  }
  for (gint i = 0; i < MOST_STEPS; i++) {
    gdouble middle = (inside + outside) / 2;

    *(moves_outwards (distortion, inside, middle) ? &inside : &outside) = middle;
  }
  return inside;
}

void
gst_gpu_distortion_find_reach (GstGpuDistortion *distortion)
{
  /* Each frame asks again, and the search takes longer than a GPU's warp. */
  static _Thread_local GstGpuDistortion last;
  gboolean same = last.kind == distortion->kind;

  if (distortion->kind != GPU_DISTORTION_PINHOLE && distortion->kind != GPU_DISTORTION_FISHEYE) {
    distortion->reach = INFINITY;
    return;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (last.k); i++)
    same &= last.k[i] == distortion->k[i];
  distortion->reach = same ? last.reach : find_turn (distortion);
  last = *distortion;
}

static Point
get_target (const GstGpuDistortion *distortion, const gdouble point[2])
{
  return (Point){ (point[0] - distortion->center[0]) / distortion->focal[0],
    (point[1] - distortion->center[1]) / distortion->focal[1] };
}

/* The place on the turn that bends to the side of `target`. */
static Point
get_turn (const GstGpuDistortion *distortion, Point target)
{
  gdouble direction = atan2 (target.y, target.x), angle = direction;
  Point turn;

  /* Tangential terms bend sideways a little. */
  for (gint i = 0; i < 3; i++) {
    turn = (Point){ distortion->reach * cos (angle), distortion->reach * sin (angle) };

    Point bent = distort (distortion, turn);
    angle += direction - atan2 (bent.y, bent.x);
  }
  return turn;
}

gboolean
gst_gpu_distortion_reaches (const GstGpuDistortion *distortion, const gdouble point[2])
{
  if (distortion->kind == GPU_DISTORTION_NONE || isinf (distortion->reach))
    return TRUE;

  Point target = get_target (distortion, point);
  Point edge = distort (distortion, get_turn (distortion, target));
  return hypot (target.x, target.y) < hypot (edge.x, edge.y);
}

gboolean
gst_gpu_distortion_apply (const GstGpuDistortion *distortion, gdouble point[2])
{
  if (distortion->kind == GPU_DISTORTION_NONE)
    return TRUE;

  Point straight = { (point[0] - distortion->center[0]) / distortion->straight_focal[0],
    (point[1] - distortion->center[1]) / distortion->straight_focal[1] };
  Point p = distort (distortion, straight);
  point[0] = distortion->center[0] + p.x * distortion->focal[0];
  point[1] = distortion->center[1] + p.y * distortion->focal[1];
  return hypot (straight.x, straight.y) < distortion->reach && isfinite (point[0]) &&
      isfinite (point[1]);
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
  return determinant > 0 && a + d > 0 && hypot (at.x, at.y) < distortion->reach &&
      fabs (at.x) + fabs (at.y) < FARTHEST;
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

  Point target = get_target (distortion, point);
  gboolean reaches = gst_gpu_distortion_reaches (distortion, point);
  Guess guess;

  if (reaches)
    make_guess (distortion, (Point){ 0, 0 }, target, &guess);
  else
    guess = (Guess){ get_turn (distortion, target), INFINITY };
  for (gint i = 0; reaches && i < MOST_STEPS && guess.miss > PRECISION; i++) {
    if (!improve (distortion, target, &guess))
      break;
  }
  point[0] = distortion->center[0] + guess.at.x * distortion->straight_focal[0];
  point[1] = distortion->center[1] + guess.at.y * distortion->straight_focal[1];
  return guess.miss <= PRECISION;
}
