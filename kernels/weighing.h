/* The weights of colours that are filtered premultiplied.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel.h"
#include "kernels/weighing-params.h"

/* The sum of the alpha that a sample covers. With `fields`, that is in the sample's own. */
GPU_FUNCTION float
gpu_load_weight (GPU_SOURCE source, const GpuWeighing *weighing, GpuSampleType type, int c, int x,
    int y, bool fields)
{
  GpuWeighedGrid grid = c == 0 ? weighing->grids[0] : weighing->grids[1];
  int left = (grid.first[0] + x) << grid.sub[0], row = grid.first[1] + y;
  int top = fields ? ((row & ~1) << grid.sub[1]) + (row & 1) : row << grid.sub[1];
  float sum = 0.0f;

  GPU_NO_UNROLL
  for (int i = 0; i < 1 << (grid.sub[0] + grid.sub[1]); i++) {
    int column = min (left + (i & ((1 << grid.sub[0]) - 1)), weighing->last[0]);
    int line = min (top + (i >> grid.sub[0]) * (fields ? 2 : 1), weighing->last[1]);

    sum += gpu_load_sample (source + weighing->alpha.offset +
            (gpu_long) line * weighing->alpha.y_step + column * weighing->alpha.x_step,
        type);
  }
  return sum;
}

GPU_FUNCTION float
gpu_unweigh (const GpuWeighing *weighing, int c, float sum, float weight)
{
  return weight > 0.0f ? sum / weight : weighing->black[c];
}
