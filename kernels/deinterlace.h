/* The deinterlacing filter, on a `Value` that the includer defines: a float, or a vector of them.
 * It looks only up, down and across time, so a plane is rows of samples of any components.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/deinterlace-params.h"
#include "kernels/pixel.h"

/* What a missing sample is made from, each from the top down: the shown field's four nearest rows,
 * two rows of the fields two before and two after it, and five of the fields next to it. */
#define SHOWN 0
#define EARLIER 4
#define LATER 6
#define BEFORE 8
#define AFTER 13
#define TAPS 18

#define OUTPUT GPU_DEINTERLACE_FIELDS

GPU_FUNCTION Value
interpolate (const Value *v)
{
  return (9.0f * (v[SHOWN + 1] + v[SHOWN + 2]) - v[SHOWN] - v[SHOWN + 3]) / 16.0f;
}

/* docs/accuracy.md defines this. */
GPU_FUNCTION Value
adapt (const Value *v, float step)
{
  Value above = v[SHOWN + 1], below = v[SHOWN + 2], woven[5];

  GPU_UNROLL
  for (int i = 0; i < 5; i++)
    woven[i] = 0.5f * (v[BEFORE + i] + v[AFTER + i]);

  Value change = fabs (v[BEFORE + 2] - v[AFTER + 2]);
  Value motion = 0.5f *
      fmax (change,
          fmax (fabs (v[EARLIER] - above) + fabs (v[EARLIER + 1] - below),
              fabs (v[LATER] - above) + fabs (v[LATER + 1] - below)));

  Value up = woven[2] - above, down = woven[2] - below;
  Value far_up = woven[1] - above, far_down = woven[3] - below;
  Value comb = fmax (fmin (fmin (up, down), fmax (far_up, far_down)),
      -fmax (fmax (up, down), fmin (far_up, far_down)));
  Value reach = motion > 0.0f ? fmax (motion, comb) : 0.0f;

  Value edge = fabs (above - below) + step;
  Value trust = edge * gpu_reciprocal_of_normal (edge + change);
  Value curve = above + below - v[SHOWN] - v[SHOWN + 3];
  Value detail = 6.0f * woven[2] - 4.0f * (woven[1] + woven[3]) + woven[0] + woven[4];
  Value guess = 0.5f * (above + below) + (1.5f * curve + trust * (detail - curve)) / 16.0f;

  return gpu_clamp (guess, woven[2] - reach, woven[2] + reach);
}

/* Which of the five fields a tap reads, and how many rows below the missing one. */
GPU_FUNCTION int
get_field (int tap)
{
  return tap < EARLIER ? 2 : tap < LATER ? 0 : tap < BEFORE ? 4 : tap < AFTER ? 1 : 3;
}

GPU_FUNCTION int
get_distance (int tap)
{
  return tap < EARLIER ? 2 * tap - 3
      : tap < BEFORE   ? 2 * (tap % 2) - 1
                       : 2 * ((tap - BEFORE) % 5) - 4;
}

/* Beyond its first and last rows, a field repeats them. */
GPU_FUNCTION int
keep_inside (int y, int rows)
{
  return y < 0 ? y & 1 : y < rows ? y : rows - 1 - ((rows - 1 - y) & 1);
}

GPU_FUNCTION gpu_long
locate (const GpuDeinterlacePlane *plane, int image, int x, int y)
{
  return plane->offsets[image] + x + (gpu_long) y * plane->strides[image];
}

/* A kernel that calls `work` with its plane, and the number of its row of items in that.
 * Indexing the parameters by a variable would copy all of them to the stack. */
#define DEFINE_KERNEL(name, width, work, bits) \
  GPU_KERNEL (width, GPU_DEINTERLACE_HEIGHT) \
  void name (GPU_DESTINATION output, GPU_SOURCE earlier, GPU_SOURCE before, GPU_SOURCE shown, \
      GPU_SOURCE after, GPU_SOURCE later, GpuDeinterlace params) \
  { \
    GPU_GLOBAL const uchar *fields[] = { earlier, before, shown, after, later }; \
    GpuDeinterlacePlane plane = params.planes[0]; \
    int first = 0; \
\
    GPU_UNROLL \
    for (int p = 1; p < 4; p++) { \
      if (GPU_GROUP_Y >= params.first_groups[p]) { \
        plane = params.planes[p]; \
        first = params.first_groups[p]; \
      } \
    } \
    work (output, fields, &params, &plane, \
        (GPU_GROUP_Y - first) * GPU_DEINTERLACE_HEIGHT + GPU_ITEM_Y, bits); \
  }
