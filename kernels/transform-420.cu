/* The tuned conversions between 8-bit 4:2:0 and four-byte RGB at the same size, and from that RGB
 * to 4:1:1 and 4:1:0.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* An item makes a block of 4x4 pixels. Each of its rows is one word of luma and one chunk of RGB.
 */

#include "kernels/transform.h"

#define BLOCK GPU_420_BLOCK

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

/* Gives the block's chroma from the 4x4 samples around it, with the edges repeated. */
GPU_FUNCTION void
upsample (GPU_SOURCE source, GpuAddress address, const GpuConversion *params, int x, int y,
    int width, int height, float result[BLOCK][BLOCK])
{
  int columns[4];
  float rows[4][BLOCK];

  GPU_UNROLL
  for (int i = 0; i < 4; i++)
    columns[i] = min (max (x / 2 - 1 + i, 0), (width - 1) / 2) * address.x_step;

  GPU_UNROLL
  for (int j = 0; j < 4; j++) {
    GPU_GLOBAL const uchar *row =
        source + gpu_locate (address, 0, min (max (y / 2 - 1 + j, 0), (height - 1) / 2));
    float samples[4];

    GPU_UNROLL
    for (int i = 0; i < 4; i++)
      samples[i] = (float) row[columns[i]];
    GPU_UNROLL
    for (int i = 0; i < BLOCK; i++)
      rows[j][i] =
          blend (samples[1 + i / 2], samples[i / 2 + 2 * (i % 2)], params->shares[0][i % 2]);
  }

  GPU_UNROLL
  for (int j = 0; j < BLOCK; j++) {
    GPU_UNROLL
    for (int i = 0; i < BLOCK; i++)
      result[j][i] =
          blend (rows[1 + j / 2][i], rows[j / 2 + 2 * (j % 2)][i], params->shares[1][j % 2]);
  }
}

GPU_FUNCTION void
make_rgb_block (GPU_SOURCE source, GPU_DESTINATION destination,
    GPU_GLOBAL const GpuConversion *GPU_RESTRICT shared_params)
{
  GpuConversion params = *shared_params;
  int x = (GPU_GROUP_X * GPU_420_WIDTH + GPU_ITEM_X) * BLOCK,
      y = (GPU_GROUP_Y * GPU_420_HEIGHT + GPU_ITEM_Y) * BLOCK;
  float u[BLOCK][BLOCK], v[BLOCK][BLOCK];
  uint luma[BLOCK];

  if (x >= params.width || y >= params.height)
    return;

  GPU_UNROLL
  for (int j = 0; j < BLOCK; j++)
    luma[j] = *(GPU_GLOBAL const uint *) (source +
        gpu_locate (params.yuv[0], x, min (y + j, params.height - 1)));
  upsample (source, params.yuv[1], &params, x, y, params.width, params.height, u);
  upsample (source, params.yuv[2], &params, x, y, params.width, params.height, v);

  GPU_GLOBAL uchar *row = destination + gpu_locate (params.rgb, x, y);
  GPU_UNROLL
  for (int j = 0; j < BLOCK; j++, row += params.rgb.y_step) {
    uint pixels[BLOCK];

    GPU_UNROLL
    for (int i = 0; i < BLOCK; i++) {
      float own = (float) ((luma[j] >> (8 * i)) & 0xff);

      pixels[i] = gpu_join_bytes (make_byte (params.matrix[0], own, u[j][i], v[j][i]),
          make_byte (params.matrix[1], own, u[j][i], v[j][i]),
          make_byte (params.matrix[2], own, u[j][i], v[j][i]), 0xff);
      pixels[i] = gpu_rotate_left (pixels[i], params.rotation);
    }

    if (y + j < params.height && params.aligned && x + BLOCK <= params.width) {
      *(GPU_GLOBAL uint4 *) row = GPU_UINT4 (pixels[0], pixels[1], pixels[2], pixels[3]);
    } else if (y + j < params.height) {
      GPU_UNROLL
      for (int i = 0; i < BLOCK; i++) {
        if (x + i < params.width)
          ((GPU_GLOBAL uint *) row)[i] = pixels[i];
      }
    }
  }
}

/* Loads the block's part of a row with a pixel on either side, and puts the colours first. */
GPU_FUNCTION void
load_pixels (GPU_SOURCE source, const GpuConversion *params, int x, int y, uint pixels[BLOCK + 2])
{
  GPU_GLOBAL const uint *row = (GPU_GLOBAL const uint *) (source +
      gpu_locate (params->rgb, 0, min (max (y, 0), params->height - 1)));

  pixels[0] = row[max (x - 1, 0)];
  pixels[BLOCK + 1] = row[min (x + BLOCK, params->width - 1)];
  if (params->aligned && x + BLOCK <= params->width) {
    uint4 chunk = *(GPU_GLOBAL const uint4 *) (row + x);

    pixels[1] = chunk.x;
    pixels[2] = chunk.y;
    pixels[3] = chunk.z;
    pixels[4] = chunk.w;
  } else {
    GPU_UNROLL
    for (int i = 0; i < BLOCK; i++)
      pixels[1 + i] = row[min (x + i, params->width - 1)];
  }
}

/* The whole-number weights of a chroma sample's four pixels from `first` on. Returns their sum. */
GPU_FUNCTION uint
get_taps (const int *filter, int first, int length, uint taps[4])
{
  GPU_UNROLL
  for (int t = 0; t < 4; t++)
    taps[t] = first + t >= 0 && first + t < length ? filter[t] : 0;
  return taps[0] + taps[1] + taps[2] + taps[3];
}

GPU_FUNCTION uint
make_luma (const GpuConversion *params, uint pixel)
{
  return make_byte (params->matrix[0], (float) (pixel & 0xff), (float) ((pixel >> 8) & 0xff),
      (float) ((pixel >> 16) & 0xff));
}

GPU_FUNCTION void
store_luma (
    GPU_DESTINATION destination, const GpuConversion *params, int x, int y, const uint *pixels)
{
  GPU_GLOBAL uchar *row = destination + gpu_locate (params->yuv[0], x, y);
  uint luma[BLOCK];

  GPU_UNROLL
  for (int i = 0; i < BLOCK; i++)
    luma[i] = make_luma (params, pixels[i]);

  if (x + BLOCK <= params->width) {
    *(GPU_GLOBAL uint *) row = gpu_join_bytes (luma[0], luma[1], luma[2], luma[3]);
    return;
  }
  GPU_UNROLL
  for (int i = 0; i < BLOCK; i++) {
    if (x + i < params->width)
      row[i] = (uchar) luma[i];
  }
}

GPU_FUNCTION void
make_yuv_block (GPU_SOURCE source, GPU_DESTINATION destination,
    GPU_GLOBAL const GpuConversion *GPU_RESTRICT shared_params)
{
  GpuConversion params = *shared_params;
  int x = (GPU_GROUP_X * GPU_420_WIDTH + GPU_ITEM_X) * BLOCK,
      y = (GPU_GROUP_Y * GPU_420_HEIGHT + GPU_ITEM_Y) * BLOCK;
  uint pixels[BLOCK + 2][BLOCK + 2], taps[2][2][4], totals[2][2];
  /* For each chroma sample, the sums of the first and third colour in two halves, and the second's.
   */
  uint outer[2][2] = { { 0 } }, middle[2][2] = { { 0 } };

  if (x >= params.width || y >= params.height)
    return;

  GPU_UNROLL
  for (int j = 0; j < BLOCK + 2; j++)
    load_pixels (source, &params, x, y - 1 + j, pixels[j]);
  GPU_UNROLL
  for (int k = 0; k < 2; k++) {
    totals[0][k] = get_taps (params.filters[0], x - 1 + 2 * k, params.width, taps[0][k]);
    totals[1][k] = get_taps (params.filters[1], y - 1 + 2 * k, params.height, taps[1][k]);
  }

  GPU_UNROLL
  for (int j = 0; j < BLOCK + 2; j++) {
    GPU_UNROLL
    for (int i = 0; i < BLOCK + 2; i++)
      pixels[j][i] >>= params.rotation;
    if (j >= 1 && j <= BLOCK && y + j - 1 < params.height)
      store_luma (destination, &params, x, y + j - 1, &pixels[j][1]);

    GPU_UNROLL
    for (int i = 0; i < 2; i++) {
      uint row_outer = 0, row_middle = 0;

      GPU_UNROLL
      for (int t = 0; t < 4; t++) {
        row_outer += taps[0][i][t] * (pixels[j][2 * i + t] & 0xff00ff);
        row_middle += taps[0][i][t] * (pixels[j][2 * i + t] & 0xff00);
      }
      GPU_UNROLL
      for (int k = 0; k < 2; k++) {
        if (j >= 2 * k && j < 2 * k + 4) {
          outer[k][i] += taps[1][k][j - 2 * k] * row_outer;
          middle[k][i] += taps[1][k][j - 2 * k] * row_middle;
        }
      }
    }
  }

  GPU_UNROLL
  for (int k = 0; k < 4; k++) {
    int i = k % 2, j = k / 2;
    float scale = gpu_reciprocal ((float) (totals[0][i] * totals[1][j]));
    float a = (float) (outer[j][i] & 0xffff) * scale, b = (float) (middle[j][i] >> 8) * scale,
          c = (float) (outer[j][i] >> 16) * scale;

    if (x + 2 * i < params.width && y + 2 * j < params.height) {
      destination[gpu_locate (params.yuv[1], x / 2 + i, y / 2 + j)] =
          (uchar) make_byte (params.matrix[1], a, b, c);
      destination[gpu_locate (params.yuv[2], x / 2 + i, y / 2 + j)] =
          (uchar) make_byte (params.matrix[2], a, b, c);
    }
  }
}

/* A chroma sample for four pixels reaches from REACH before the first to REACH after the third. */
#define REACH 3
#define WIDE_TAPS (2 * REACH + 3)

/* The whole-number weight of the pixel that lies `tap` - REACH from the block's `first`. */
GPU_FUNCTION int
get_wide_tap (int cosited, int tap, int first, int length)
{
  int pixel = first + tap - REACH, from_middle = 2 * (tap - REACH) - (cosited ? 0 : 3);

  return pixel >= 0 && pixel < length ? max (8 - max (from_middle, -from_middle), 0) : 0;
}

/* Loads the block's part of a row, and that of the block on either side. */
GPU_FUNCTION void
load_three_blocks (GPU_SOURCE source, const GpuConversion *params, int x, int y, uint *pixels)
{
  GPU_GLOBAL const uint *row = (GPU_GLOBAL const uint *) (source + gpu_locate (params->rgb, 0, y));

  GPU_UNROLL
  for (int i = 0; i < 3 * BLOCK; i += BLOCK) {
    int left = max (x + i - BLOCK, 0), last = params->width - 1;
    uint4 chunk = params->aligned && left + BLOCK <= params->width
        ? *(GPU_GLOBAL const uint4 *) (row + left)
        : GPU_UINT4 (row[min (left, last)], row[min (left + 1, last)], row[min (left + 2, last)],
              row[min (left + 3, last)]);

    pixels[i] = chunk.x >> params->rotation;
    pixels[i + 1] = chunk.y >> params->rotation;
    pixels[i + 2] = chunk.z >> params->rotation;
    pixels[i + 3] = chunk.w >> params->rotation;
  }
}

GPU_FUNCTION void
store_wide_luma (
    GPU_DESTINATION destination, const GpuConversion *params, int x, int y, const uint *pixels)
{
  if (params->yuv[0].x_step == 1) {
    store_luma (destination, params, x, y, pixels);
    return;
  }
  GPU_UNROLL
  for (int i = 0; i < BLOCK; i++) {
    if (x + i < params->width)
      destination[gpu_locate (params->yuv[0], x + i, y)] = (uchar) make_luma (params, pixels[i]);
  }
}

/* A `square` chroma sample has the whole block, and any other one of its rows. */
GPU_FUNCTION void
make_wide_block (GPU_SOURCE source, GPU_DESTINATION destination,
    GPU_GLOBAL const GpuConversion *GPU_RESTRICT shared_params, bool square)
{
  GpuConversion params = *shared_params;
  int x = (GPU_GROUP_X * GPU_420_WIDTH + GPU_ITEM_X) * BLOCK,
      y = (GPU_GROUP_Y * GPU_420_HEIGHT + GPU_ITEM_Y) * BLOCK;
  uint taps[WIDE_TAPS], across = 0, down = 0, sums[3] = { 0, 0, 0 };

  if (x >= params.width || y >= params.height)
    return;

  GPU_UNROLL
  for (int t = 0; t < WIDE_TAPS; t++) {
    taps[t] = get_wide_tap (params.cosited[0], t, x, params.width);
    across += taps[t];
  }

  int last = min (square ? y + WIDE_TAPS - REACH : y + BLOCK, params.height) - 1;
  GPU_NO_UNROLL
  for (int row = square ? max (y - REACH, 0) : y; row <= last; row++) {
    uint weight = square ? get_wide_tap (params.cosited[1], row - y + REACH, y, params.height) : 1;
    uint pixels[3 * BLOCK], outer = 0, middle = 0;

    load_three_blocks (source, &params, x, row, pixels);
    if (row >= y && row < y + BLOCK)
      store_wide_luma (destination, &params, x, row, &pixels[BLOCK]);
    GPU_UNROLL
    for (int t = 0; t < WIDE_TAPS; t++) {
      outer += taps[t] * (pixels[BLOCK - REACH + t] & 0xff00ff);
      middle += taps[t] * (pixels[BLOCK - REACH + t] & 0xff00);
    }
    sums[0] += weight * (outer & 0xffff);
    sums[1] += weight * (middle >> 8);
    sums[2] += weight * (outer >> 16);
    down += weight;
    if (square && row < last)
      continue;

    float scale = gpu_reciprocal ((float) (across * down));
    GPU_UNROLL
    for (int c = 1; c < 3; c++)
      destination[gpu_locate (params.yuv[c], x / BLOCK, square ? y / BLOCK : row)] =
          (uchar) make_byte (params.matrix[c], (float) sums[0] * scale, (float) sums[1] * scale,
              (float) sums[2] * scale);
    sums[0] = sums[1] = sums[2] = down = 0;
  }
}

#if GPU_WANTS(0)
GPU_LEAN_KERNEL (GPU_420_WIDTH, GPU_420_HEIGHT)
void
transform_from_420 (GPU_DESTINATION destination, GPU_PLAN plan, int params, GPU_SOURCE source)
{
  make_rgb_block (source, destination, (GPU_GLOBAL const GpuConversion *) (plan + params));
}

GPU_LEAN_KERNEL (GPU_420_WIDTH, GPU_420_HEIGHT)
void
transform_to_420 (GPU_DESTINATION destination, GPU_PLAN plan, int params, GPU_SOURCE source)
{
  make_yuv_block (source, destination, (GPU_GLOBAL const GpuConversion *) (plan + params));
}
#endif

#if GPU_WANTS(1)
GPU_LEAN_KERNEL (GPU_420_WIDTH, GPU_420_HEIGHT)
void
transform_to_411 (GPU_DESTINATION destination, GPU_PLAN plan, int params, GPU_SOURCE source)
{
  make_wide_block (source, destination, (GPU_GLOBAL const GpuConversion *) (plan + params), false);
}

GPU_LEAN_KERNEL (GPU_420_WIDTH, GPU_420_HEIGHT)
void
transform_to_410 (GPU_DESTINATION destination, GPU_PLAN plan, int params, GPU_SOURCE source)
{
  make_wide_block (source, destination, (GPU_GLOBAL const GpuConversion *) (plan + params), true);
}
#endif
