/* The float64 definition of a deinterlaced picture.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference.h"

#include <math.h>

/* One column of a component, through five fields; the shown one is at time 0. */
typedef struct
{
  const TestImage *frames[5];
  int component, x, y;
} Column;

static double
at (const Column *column, int time, int rows_down)
{
  const TestImage *frame = column->frames[time + 2];
  int y = column->y + rows_down;

  while (y < 0)
    y += 2;
  while (y >= frame->planes[column->component].height)
    y -= 2;
  return *test_image_at (frame, column->component, column->x, y);
}

static double
woven (const Column *column, int rows_down)
{
  return (at (column, -1, rows_down) + at (column, 1, rows_down)) / 2;
}

static double
cubic (const Column *column, double sharpness)
{
  return (0.5 + sharpness) * (at (column, 0, -1) + at (column, 0, 1)) -
      sharpness * (at (column, 0, -3) + at (column, 0, 3));
}

static double
adapt (const Column *column, double span)
{
  const double above = at (column, 0, -1), below = at (column, 0, 1), still = woven (column, 0);
  const double change = fabs (at (column, -1, 0) - at (column, 1, 0));
  double reach = change / 2;

  for (int time = -2; time <= 2; time += 4)
    reach = fmax (
        reach, (fabs (at (column, time, -1) - above) + fabs (at (column, time, 1) - below)) / 2);
  if (reach == 0)
    return still;
  for (int sign = -1; sign <= 1; sign += 2) {
    const double near = fmin (sign * (still - above), sign * (still - below));
    const double far =
        fmax (sign * (woven (column, -2) - above), sign * (woven (column, 2) - below));

    reach = fmax (reach, fmin (near, far));
  }

  static const double binomial[] = { 1, -4, 6, -4, 1 };
  const double edge = fabs (above - below) + span / 255, trust = edge / (edge + change);
  double guess = cubic (column, (3 - 2 * trust) / 32);
  for (int i = 0; i < 5; i++)
    guess += trust * binomial[i] / 16 * woven (column, 2 * i - 4);
  return fmin (fmax (guess, still - reach), still + reach);
}

TestImage *
ref_deinterlace (const TestImage *previous, const TestImage *frame, const TestImage *next,
    gboolean top_first, int field)
{
  const TestImage *stream[] = { previous, previous, frame, frame, next, next };
  TestImage *result = test_image_copy (frame);
  Column column;

  for (int time = -2; time <= 2; time++) {
    const TestImage *own = stream[2 + field + time];

    column.frames[time + 2] = own ? own : stream[2 + field - time];
  }
  result->video.interlace = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;

  for (int c = 0; c < 4; c++) {
    const TestPlane *plane = &frame->planes[c];

    column.component = c;
    for (column.y = top_first == (field == 0); plane->height > 1 && column.y < plane->height;
         column.y += 2) {
      for (column.x = 0; column.x < plane->width; column.x++)
        *test_image_at (result, c, column.x, column.y) =
            previous || next ? adapt (&column, plane->span) : cubic (&column, 1.0 / 16);
    }
  }
  return result;
}
