/* What the kernels that convert to and from 4:2:0 share: chroma's filters, and 8-bit YUV.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel.h"
#include "kernels/transform-420-params.h"

#define BLOCK GPU_420_BLOCK

/* `items` fit a multiprocessor. The plan holds a toned kernel's curve, and nothing else. */
#define CONVERSION_KERNEL(name, items, type) \
  GPU_DENSE_KERNEL (GPU_420_WIDTH, GPU_420_HEIGHT, items) \
  void name (GPU_DESTINATION destination, GPU_GLOBAL const float4 *GPU_RESTRICT plan, \
      const type params, GPU_SOURCE source)

GPU_FUNCTION uint
locate (GpuBlockPlane plane, int x, int y)
{
  return plane.offset + (uint) x * plane.x_step + (uint) y * plane.y_step;
}

/* Beyond the picture, its first or last row. */
GPU_FUNCTION GPU_GLOBAL const uchar *
find_row (GPU_SOURCE source, const GpuConversion *params, int y)
{
  return source + locate (params->full, 0, min (max (y, 0), params->height - 1));
}

/* Applies a row of a matrix whose results are in 0 to 1. */
GPU_FUNCTION uint
make_byte (const float *row, float a, float b, float c)
{
  return gpu_make_byte (row[3] + row[0] * a + row[1] * b + row[2] * c);
}

GPU_FUNCTION float
blend (float own, float neighbour, float share)
{
  return own + share * (neighbour - own);
}

/* The samples of a row of chroma around a block, and its values at the block's pixels. */
typedef struct
{
  float samples[4];
  float wide[BLOCK];
} ChromaRow;

/* The edges are repeated. */
GPU_FUNCTION ChromaRow
load_chroma (
    GPU_SOURCE source, GpuBlockPlane plane, const GpuConversion *params, int x, int y, bool deep)
{
  GPU_GLOBAL const uchar *start =
      source + locate (plane, 0, min (max (y, 0), (params->height - 1) >> 1));
  ChromaRow row;

  GPU_UNROLL
  for (int i = 0; i < 4; i++) {
    GPU_GLOBAL const uchar *at = start +
        (gpu_long) min (max (x / 2 - 1 + i, 0), (params->width - 1) >> 1) * (int) plane.x_step;

    row.samples[i] = (float) (deep ? *(GPU_GLOBAL const ushort *) at & params->greatest : *at);
  }
  GPU_UNROLL
  for (int i = 0; i < BLOCK; i++)
    row.wide[i] =
        blend (row.samples[1 + i / 2], row.samples[i / 2 + 2 * (i % 2)], params->shares[0][i % 2]);
  return row;
}

/* By axis, the whole-number weights of the four pixels of the block's two chroma samples. */
typedef struct
{
  uint weights[2][2][4];
  uint totals[2][2];
} Taps;

GPU_FUNCTION Taps
get_taps (const GpuConversion *params, int x, int y)
{
  Taps taps;

  GPU_UNROLL
  for (int i = 0; i < 4; i++) {
    int axis = i / 2, k = i % 2, first = (axis ? y : x) - 1 + 2 * k;
    uint *weights = taps.weights[axis][k];

    GPU_UNROLL
    for (int t = 0; t < 4; t++)
      weights[t] = (uint) (first + t) < (uint) (axis ? params->height : params->width)
          ? params->filters[axis][t]
          : 0;
    taps.totals[axis][k] = weights[0] + weights[1] + weights[2] + weights[3];
  }
  return taps;
}

/* Stores the low bytes of `luma`. */
GPU_FUNCTION void
store_luma (
    GPU_DESTINATION destination, const GpuConversion *params, int x, int y, const uint luma[BLOCK])
{
  GPU_GLOBAL uchar *row = destination + (locate (params->yuv[0], 0, y) + x);

  if (y < params->height && x + BLOCK <= params->width)
    *(GPU_GLOBAL uint *) row = gpu_join_bytes (luma[0], luma[1], luma[2], luma[3]);
  if (y < params->height && x + BLOCK > params->width) {
    GPU_UNROLL
    for (int i = 0; i < BLOCK - 1; i++) {
      if (x + i < params->width)
        row[i] = (uchar) luma[i];
    }
  }
}

/* Stores the block's chroma sample `k`, which has those colours. */
GPU_FUNCTION void
store_chroma (GPU_DESTINATION destination, const GpuConversion *params, int x, int y, int k,
    float a, float b, float c)
{
  GPU_UNROLL
  for (int o = 1; o < 3; o++) {
    uint code = make_byte (params->matrix[o], a, b, c);

    if (x + k % 2 * 2 < params->width && y + k / 2 * 2 < params->height)
      destination[locate (params->yuv[o], x / 2 + k % 2, y / 2 + k / 2)] = (uchar) code;
  }
}
