/* Bayer to planar float RGB with the filter of Malvar, He and Cutler (2004).
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/demosaic-params.h"
#include "kernels/mosaic.h"
#include "kernels/pixel.h"

GPU_FUNCTION float
fetch (GPU_GLOBAL const uchar *source, const GpuDemosaic *params, int x, int y)
{
  gpu_long row = params->offset + (gpu_long) gpu_mirror (y, params->height) * params->stride;

  return gpu_load_sample (
      source + row + gpu_mirror (x, params->width) * params->step, params->type);
}

/* The sum of the samples at +(dx, dy) and -(dx, dy). */
GPU_FUNCTION float
fetch_pair (GPU_GLOBAL const uchar *source, const GpuDemosaic *params, int x, int y, int dx, int dy)
{
  return fetch (source, params, x + dx, y + dy) + fetch (source, params, x - dx, y - dy);
}

GPU_KERNEL (GPU_DEMOSAIC_WIDTH, GPU_DEMOSAIC_HEIGHT)
void
demosaic (GPU_GLOBAL float *GPU_RESTRICT destination, GPU_GLOBAL const uchar *GPU_RESTRICT source,
    GpuDemosaic params)
{
  int x = GPU_GROUP_X * GPU_DEMOSAIC_WIDTH + GPU_ITEM_X;
  int y = GPU_GROUP_Y * GPU_DEMOSAIC_HEIGHT + GPU_ITEM_Y;

  if (x >= params.width || y >= params.height)
    return;

  float own = fetch (source, &params, x, y);
  float near_x = fetch_pair (source, &params, x, y, 1, 0);
  float near_y = fetch_pair (source, &params, x, y, 0, 1);
  float far_x = fetch_pair (source, &params, x, y, 2, 0);
  float far_y = fetch_pair (source, &params, x, y, 0, 2);
  float corners =
      fetch_pair (source, &params, x, y, 1, 1) + fetch_pair (source, &params, x, y, 1, -1);

  /* The colour whose samples lie on all four sides, in the row, in the column and at the corners.
   */
  float sides = (4.0f * own + 2.0f * (near_x + near_y) - far_x - far_y) * 0.125f;
  float in_row = (5.0f * own + 4.0f * near_x - far_x + 0.5f * far_y - corners) * 0.125f;
  float in_column = (5.0f * own + 4.0f * near_y - far_y + 0.5f * far_x - corners) * 0.125f;
  float diagonal = (6.0f * own + 2.0f * corners - 1.5f * (far_x + far_y)) * 0.125f;

  bool red_row = (y & 1) == params.red_y, red_column = (x & 1) == params.red_x;
  float rgb[3] = {
    red_row ? (red_column ? own : in_row) : (red_column ? in_column : diagonal),
    red_row == red_column ? sides : own,
    red_row ? (red_column ? diagonal : in_column) : (red_column ? in_row : own),
  };

  GPU_UNROLL
  for (int c = 0; c < 3; c++)
    destination[(c * params.height + y) * params.width + x] =
        fmin (fmax (rgb[c], 0.0f), params.type.greatest);
}
