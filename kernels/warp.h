/* What the warp kernels share: finding a sample's source, and filtering there.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel.h"
#include "kernels/warp-params.h"

#define GPU_WARP_KERNEL(name) \
  GPU_KERNEL (GPU_WARP_WIDTH, GPU_WARP_HEIGHT) \
  void name (GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp warp)

/* Far from any frame. */
#define NOWHERE (-1e5f)
#define HORIZON 1e-20f
#define HALF_TURN 3.14159265f
#define CUBIC_A (-0.75f)

typedef struct
{
  float x;
  float y;
} Point;

GPU_FUNCTION Point
distort (const GpuWarpMap *map, Point p)
{
  const float *k = map->k;
  float r2 = p.x * p.x + p.y * p.y;
  Point bent;

  if (map->distortion == GPU_DISTORTION_PINHOLE) {
    float radial = 1.0f + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));

    if (map->rational)
      radial /= 1.0f + r2 * (k[5] + r2 * (k[6] + r2 * k[7]));

    float scale = radial + 2.0f * (k[2] * p.y + k[3] * p.x);

    bent.x = p.x * scale + k[3] * r2;
    bent.y = p.y * scale + k[2] * r2;
  } else {
    float r = fmax (sqrt (r2), 1e-9f), scale;

    if (map->distortion == GPU_DISTORTION_FISHEYE) {
      float angle = atan (r), a2 = angle * angle;

      scale = angle * (1.0f + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) / r;
    } else {
      /* tan() would bring along code and memory for huge angles. */
      float turns = r * (1.0f / HALF_TURN);

      scale = turns < 0.5f ? sinpi (turns) / (cospi (turns) * r) : NOWHERE;
    }
    bent.x = p.x * scale;
    bent.y = p.y * scale;
  }

  /* This also does away with NaN. */
  bent.x = r2 < map->reach_squared ? fmax (bent.x * map->focal[0], NOWHERE) : NOWHERE;
  bent.y = fmax (bent.y * map->focal[1], NOWHERE);
  return bent;
}

/* The position that a job's sample shows. Only a caller that knows of no lens leaves `lens` off. */
GPU_FUNCTION Point
find_source (const GpuWarpMap *map, const GpuWarpJob *job, float x, float y, bool lens)
{
  const float *m = map->matrix;
  float u = x * job->step[0] + job->start[0], v = y * job->step[1] + job->start[1];
  float w = m[7] * v + (m[6] * u + m[8]), scale = gpu_reciprocal_of_normal (w);
  Point p = { (m[1] * v + (m[0] * u + m[2])) * scale, (m[4] * v + (m[3] * u + m[5])) * scale };

  if (lens && map->distortion != GPU_DISTORTION_NONE)
    p = distort (map, p);
  p.x = w > HORIZON ? p.x : NOWHERE;
  return p;
}

/* Held near enough to the grid that it converts to an integer; NaN ends up outside. */
GPU_FUNCTION float
place (const GpuWarpGrid *grid, int axis, float position)
{
  return fmin (fmax (position * grid->scale[axis] + grid->shift[axis], -4.0f),
      (float) (grid->size[axis] + 4));
}

/* A filter of 1, 2 or 4 taps on one axis. */
typedef struct
{
  int first;
  float fraction;
  int size;
} Taps;

GPU_FUNCTION Taps
make_taps (float position, int size, int n_taps)
{
  float whole = floor (n_taps == 1 ? position + 0.5f : position);
  Taps taps = { (int) whole - (n_taps == 4), position - whole, size };

  return taps;
}

GPU_FUNCTION float
get_weight (Taps taps, int n_taps, int tap)
{
  /* From the nearer of the two middle taps. */
  float t = tap < n_taps / 2 ? taps.fraction : 1.0f - taps.fraction;

  if (n_taps < 4)
    return n_taps == 1 ? 1.0f : tap == 0 ? 1.0f - t : taps.fraction;
  if (tap == 0 || tap == 3)
    return CUBIC_A * t * (1.0f - t) * (1.0f - t);
  return ((CUBIC_A + 2.0f) * t - (CUBIC_A + 3.0f)) * t * t + 1.0f;
}

GPU_FUNCTION bool
is_inside (Taps taps, int tap)
{
  return (uint) (taps.first + tap) < (uint) taps.size;
}

/* How much of a sample is picture on one axis; exactly 1 away from the edges. A subsampled output's
 * chroma may lie on the very edge of the frame, so it starts to fade only there. */
GPU_FUNCTION float
cover_axis (float position, int size, int n_taps, bool chroma)
{
  Taps taps = make_taps (position, size, n_taps);
  float inside = 0.0f;

  if (chroma) {
    inside = fmin (fmax (2.0f * fmin (position + 1.0f, (float) size - position), 0.0f), 1.0f);
    return n_taps == 1 ? floor (inside + 0.5f) : inside;
  }
  GPU_UNROLL
  for (int i = 0; i < n_taps; i++)
    inside += is_inside (taps, i) ? get_weight (taps, n_taps, i) : 0.0f;
  return is_inside (taps, 0) && is_inside (taps, n_taps - 1) ? 1.0f : inside;
}

GPU_FUNCTION float
cover (const GpuWarpGrid *frame, Point p, int n_taps, bool chroma)
{
  return cover_axis (place (frame, 0, p.x), frame->size[0], n_taps, chroma) *
      cover_axis (place (frame, 1, p.y), frame->size[1], n_taps, chroma);
}

/* Taps outside the plane `repeat` its edge, or else add nothing. A sample that has no weight is
 * left out, since it may be NaN. */
GPU_FUNCTION float
gather (GPU_SOURCE source, GpuAddress plane, GpuSampleType type, Taps x, Taps y, int n_taps,
    bool repeat)
{
  float sum = 0.0f;

  _Pragma ("unroll 2") for (int j = 0; j < n_taps; j++)
  {
    GPU_SOURCE row =
        source + plane.offset + (gpu_long) min (max (y.first + j, 0), y.size - 1) * plane.y_step;
    float row_weight = repeat || is_inside (y, j) ? get_weight (y, n_taps, j) : 0.0f;

    GPU_UNROLL
    for (int i = 0; i < n_taps; i++) {
      float weight = repeat || is_inside (x, i) ? get_weight (x, n_taps, i) * row_weight : 0.0f;
      float sample =
          gpu_load_sample (row + min (max (x.first + i, 0), x.size - 1) * plane.x_step, type);

      sum += weight != 0.0f ? weight * sample : 0.0f;
    }
  }
  return sum;
}

GPU_FUNCTION GPU_GLOBAL uchar *
locate (GPU_GLOBAL uchar *destination, GpuAddress plane, int x, int y)
{
  return destination + plane.offset + (gpu_long) y * plane.y_step + x * plane.x_step;
}

/* The sample of an item that makes only one, and the position that it shows. */
typedef struct
{
  int x;
  int y;
  bool chroma;
  int input_mask;
  int output_mask;
  Point point;
} Site;

/* The middle of four pixels may lie beyond a frame that ends among them, and then moves to its
 * edge. */
GPU_FUNCTION float
keep_in_frame (const GpuWarpJob *frame, const GpuWarpJob *job, int axis, int sample)
{
  float edge = (float) frame->size[axis] - 0.5f + (frame->start[axis] - job->start[axis]);

  return fmin ((float) sample, edge * (job->step[axis] == 4.0f ? 0.25f : 1.0f));
}

/* Returns whether the item has one. */
GPU_FUNCTION bool
find_site (const GpuWarp *warp, Site *site)
{
  bool chroma = GPU_GROUP_Y >= warp->second_job;
  GpuWarpJob job = warp->jobs[0];
  int x = GPU_GROUP_X * GPU_WARP_WIDTH + GPU_ITEM_X;
  int y = (GPU_GROUP_Y - (chroma ? warp->second_job : 0)) * GPU_WARP_HEIGHT + GPU_ITEM_Y;

  if (chroma)
    job = warp->jobs[1];
  if (x >= job.size[0] || y >= job.size[1])
    return false;

  Point p = find_source (&warp->map, &job, keep_in_frame (warp->jobs, &job, 0, x),
      keep_in_frame (warp->jobs, &job, 1, y), true);
  Site found = { x, y, chroma, job.input_mask, job.output_mask, p };
  *site = found;
  return true;
}

/* An input's taps in its plane or, if there are fields, in one of those. */
typedef struct
{
  GpuAddress plane;
  int field;
  Taps x;
  Taps y;
} Footprint;

/* Of component `c` at `p`, for an output row of the given parity. */
GPU_FUNCTION Footprint
find_footprint (const GpuWarp *warp, int c, Point p, int parity, int n_taps)
{
  const GpuWarpGrid *grid = &warp->grids[c == 1 || c == 2];
  float row = place (grid, 1, p.y);
  int rows = grid->size[1];
  Footprint at;

  at.plane = warp->inputs[c];
  at.field = parity ^ grid->first_field;
  if (warp->fields) {
    row = 0.5f * (row - (float) at.field);
    rows = (rows + 1 - at.field) / 2;
    at.plane.offset += at.field * at.plane.y_step;
    at.plane.y_step *= 2;
  }
  at.x = make_taps (place (grid, 0, p.x), grid->size[0], n_taps);
  at.y = make_taps (row, rows, n_taps);
  return at;
}
