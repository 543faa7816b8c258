/* The tuned conversions between 8-bit 4:2:0 and four-byte RGB at the same size, and from that RGB
 * to 4:1:1 and 4:1:0.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* An item makes a block of 4x4 pixels. Each of its rows is one word of luma and one chunk of RGB.
 */

#include "kernels/transform-420.h"

GPU_FUNCTION void
upsample (GPU_SOURCE source, GpuBlockPlane plane, const GpuConversion *params, int x, int y,
    float result[BLOCK][BLOCK])
{
  ChromaRow rows[4];

  GPU_UNROLL
  for (int j = 0; j < 4; j++)
    rows[j] = load_chroma (source, plane, params, x, y / 2 - 1 + j, false);
  GPU_UNROLL
  for (int j = 0; j < BLOCK; j++) {
    GPU_UNROLL
    for (int i = 0; i < BLOCK; i++)
      result[j][i] = blend (
          rows[1 + j / 2].wide[i], rows[j / 2 + 2 * (j % 2)].wide[i], params->shares[1][j % 2]);
  }
}

GPU_FUNCTION void
make_rgb_block (
    GPU_SOURCE source, GPU_DESTINATION destination, const GpuConversion *params, int x, int y)
{
  float u[BLOCK][BLOCK], v[BLOCK][BLOCK];
  uint luma[BLOCK];

  GPU_UNROLL
  for (int j = 0; j < BLOCK; j++)
    luma[j] = *(GPU_GLOBAL const uint *) (source +
        locate (params->yuv[0], x, min (y + j, params->height - 1)));
  upsample (source, params->yuv[1], params, x, y, u);
  upsample (source, params->yuv[2], params, x, y, v);

  GPU_GLOBAL uchar *row = destination + locate (params->full, x, y);
  GPU_UNROLL
  for (int j = 0; j < BLOCK; j++, row += params->full.y_step) {
    uint pixels[BLOCK];

    GPU_UNROLL
    for (int i = 0; i < BLOCK; i++) {
      float own = (float) ((luma[j] >> (8 * i)) & 0xff);

      pixels[i] = gpu_join_bytes (make_byte (params->matrix[0], own, u[j][i], v[j][i]),
          make_byte (params->matrix[1], own, u[j][i], v[j][i]),
          make_byte (params->matrix[2], own, u[j][i], v[j][i]), 0xff);
      pixels[i] = gpu_rotate_left (pixels[i], params->rotation);
    }

    if (y + j < params->height && params->aligned && x + BLOCK <= params->width) {
      *(GPU_GLOBAL uint4 *) row = GPU_UINT4 (pixels[0], pixels[1], pixels[2], pixels[3]);
    } else if (y + j < params->height) {
      GPU_UNROLL
      for (int i = 0; i < BLOCK; i++) {
        if (x + i < params->width)
          ((GPU_GLOBAL uint *) row)[i] = pixels[i];
      }
    }
  }
}

/* Loads a block's part of a row, which is `whole` if it is known to be an aligned chunk. */
GPU_FUNCTION void
load_block (
    GPU_GLOBAL const uint *row, const GpuConversion *params, int x, bool whole, uint *pixels)
{
  int last = params->width - 1;
  uint4 chunk = whole ? *(GPU_GLOBAL const uint4 *) (row + x)
                      : GPU_UINT4 (row[min (x, last)], row[min (x + 1, last)],
                            row[min (x + 2, last)], row[min (x + 3, last)]);

  pixels[0] = chunk.x, pixels[1] = chunk.y, pixels[2] = chunk.z, pixels[3] = chunk.w;
}

/* Of pixels whose colours come first. */
GPU_FUNCTION void
make_luma (const GpuConversion *params, const uint *pixels, uint luma[BLOCK])
{
  GPU_UNROLL
  for (int i = 0; i < BLOCK; i++)
    luma[i] = make_byte (params->matrix[0], (float) (pixels[i] & 0xff),
        (float) ((pixels[i] >> 8) & 0xff), (float) ((pixels[i] >> 16) & 0xff));
}

/* Loads the block with a pixel on each side. */
GPU_FUNCTION void
load_pixels (GPU_SOURCE source, const GpuConversion *params, int x, int y, bool whole,
    uint pixels[BLOCK + 2][BLOCK + 2])
{
  GPU_UNROLL
  for (int j = 0; j < BLOCK + 2; j++) {
    GPU_GLOBAL const uint *row = (GPU_GLOBAL const uint *) find_row (source, params, y - 1 + j);

    pixels[j][0] = row[max (x - 1, 0)];
    pixels[j][BLOCK + 1] = row[min (x + BLOCK, params->width - 1)];
    load_block (row, params, x, whole, &pixels[j][1]);
  }
}

GPU_FUNCTION void
make_yuv_block (
    GPU_SOURCE source, GPU_DESTINATION destination, const GpuConversion *params, int x, int y)
{
  uint pixels[BLOCK + 2][BLOCK + 2], luma[BLOCK];
  /* For each chroma sample, the sums of the first and third colour in two halves, and the second's.
   */
  uint outer[4] = { 0, 0, 0, 0 }, middle[4] = { 0, 0, 0, 0 };

  if (params->aligned && x + BLOCK <= params->width)
    load_pixels (source, params, x, y, true, pixels);
  else
    load_pixels (source, params, x, y, false, pixels);

  Taps taps = get_taps (params, x, y);
  GPU_UNROLL
  for (int j = 0; j < BLOCK + 2; j++) {
    GPU_UNROLL
    for (int i = 0; i < BLOCK + 2; i++)
      pixels[j][i] >>= params->rotation;
    make_luma (params, &pixels[j][1], luma);
    if (j >= 1 && j <= BLOCK)
      store_luma (destination, params, x, y + j - 1, luma);

    GPU_UNROLL
    for (int i = 0; i < 2; i++) {
      uint row_outer = 0, row_middle = 0;

      GPU_UNROLL
      for (int t = 0; t < 4; t++) {
        row_outer += taps.weights[0][i][t] * (pixels[j][2 * i + t] & 0xff00ff);
        row_middle += taps.weights[0][i][t] * (pixels[j][2 * i + t] & 0xff00);
      }
      GPU_UNROLL
      for (int k = 0; k < 2; k++) {
        if (j >= 2 * k && j < 2 * k + 4) {
          outer[2 * k + i] += taps.weights[1][k][j - 2 * k] * row_outer;
          middle[2 * k + i] += taps.weights[1][k][j - 2 * k] * row_middle;
        }
      }
    }
  }

  GPU_UNROLL
  for (int k = 0; k < 4; k++) {
    float scale =
        gpu_reciprocal_of_normal ((float) (taps.totals[0][k % 2] * taps.totals[1][k / 2]));

    store_chroma (destination, params, x, y, k, (float) (outer[k] & 0xffff) * scale,
        (float) (middle[k] >> 8) * scale, (float) (outer[k] >> 16) * scale);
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

GPU_FUNCTION void
store_wide_luma (
    GPU_DESTINATION destination, const GpuConversion *params, int x, int y, const uint *pixels)
{
  uint luma[BLOCK];

  make_luma (params, pixels, luma);
  if (params->yuv[0].x_step == 1) {
    store_luma (destination, params, x, y, luma);
    return;
  }
  GPU_UNROLL
  for (int i = 0; i < BLOCK; i++) {
    if (x + i < params->width && y < params->height)
      destination[locate (params->yuv[0], x + i, y)] = (uchar) luma[i];
  }
}

/* Filters `count` rows across from `top` on, into sums as make_yuv_block() has them. `own` gets the
 * block's own pixels. */
GPU_FUNCTION void
filter_wide_rows (GPU_SOURCE source, const GpuConversion *params, int x, int top, int count,
    const uint *taps, bool whole, uint own[][BLOCK], uint sums[][2])
{
  GPU_UNROLL
  for (int j = 0; j < WIDE_TAPS && j < count; j++) {
    GPU_GLOBAL const uint *row = (GPU_GLOBAL const uint *) find_row (source, params, top + j);
    uint pixels[3 * BLOCK];

    GPU_UNROLL
    for (int i = 0; i < 3 * BLOCK; i += BLOCK)
      load_block (row, params, max (x + i - BLOCK, 0), whole, &pixels[i]);
    sums[j][0] = sums[j][1] = 0;
    GPU_UNROLL
    for (int t = 0; t < WIDE_TAPS; t++) {
      uint pixel = pixels[BLOCK - REACH + t] >> params->rotation;

      sums[j][0] += taps[t] * (pixel & 0xff00ff);
      sums[j][1] += taps[t] * (pixel & 0xff00);
      if (t >= REACH && t < REACH + BLOCK)
        own[j][t - REACH] = pixel;
    }
  }
}

/* A `square` chroma sample has the whole block, and any other one of its rows. */
GPU_FUNCTION void
make_wide_block (GPU_SOURCE source, GPU_DESTINATION destination, const GpuConversion *params, int x,
    int y, bool square)
{
  const int above = square ? REACH : 0, count = square ? WIDE_TAPS : BLOCK;
  uint taps[WIDE_TAPS], own[WIDE_TAPS][BLOCK], rows[WIDE_TAPS][2];
  uint across = 0, down = 0, sums[3] = { 0, 0, 0 };

  GPU_UNROLL
  for (int t = 0; t < WIDE_TAPS; t++) {
    taps[t] = get_wide_tap (params->cosited[0], t, x, params->width);
    across += taps[t];
  }
  if (params->aligned && x + 2 * BLOCK <= params->width)
    filter_wide_rows (source, params, x, y - above, count, taps, true, own, rows);
  else
    filter_wide_rows (source, params, x, y - above, count, taps, false, own, rows);

  GPU_UNROLL
  for (int j = 0; j < WIDE_TAPS && j < count; j++) {
    uint weight = square ? get_wide_tap (params->cosited[1], j, y, params->height) : 1;

    if (j >= above && j < above + BLOCK)
      store_wide_luma (destination, params, x, y - above + j, own[j]);
    sums[0] += weight * (rows[j][0] & 0xffff);
    sums[1] += weight * (rows[j][1] >> 8);
    sums[2] += weight * (rows[j][0] >> 16);
    down += weight;
    if (square ? j < count - 1 : y + j >= params->height)
      continue;

    float scale = gpu_reciprocal_of_normal ((float) (across * down));
    GPU_UNROLL
    for (int c = 1; c < 3; c++)
      destination[locate (params->yuv[c], x / BLOCK, square ? y / BLOCK : y + j)] =
          (uchar) make_byte (params->matrix[c], (float) sums[0] * scale, (float) sums[1] * scale,
              (float) sums[2] * scale);
    sums[0] = sums[1] = sums[2] = down = 0;
  }
}

/* `call` sees the first pixel of the item's block as `x` and `y`. */
#define BLOCK_KERNEL(name, items, call) \
  CONVERSION_KERNEL (name, items, GpuConversion) \
  { \
    int x = (GPU_GROUP_X * GPU_420_WIDTH + GPU_ITEM_X) * BLOCK; \
    int y = (GPU_GROUP_Y * GPU_420_HEIGHT + GPU_ITEM_Y) * BLOCK; \
\
    if (x < params.width && y < params.height) \
      call; \
  }

#if GPU_WANTS(0)
BLOCK_KERNEL (transform_from_420, 768, make_rgb_block (source, destination, &params, x, y))
BLOCK_KERNEL (transform_to_420, 768, make_yuv_block (source, destination, &params, x, y))
#endif
#if GPU_WANTS(1)
BLOCK_KERNEL (transform_to_411, 768, make_wide_block (source, destination, &params, x, y, false))
#endif
#if GPU_WANTS(2)
BLOCK_KERNEL (transform_to_410, 512, make_wide_block (source, destination, &params, x, y, true))
#endif
