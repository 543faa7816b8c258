/* How the tiled kernel's items share out a tile, and store it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/transform.h"

#define BAND 4
/* The samples that an item stores of each component. */
#define RUN (GPU_TILE_WIDTH * GPU_TILE_HEIGHT / (GPU_TILE_LANES * GPU_TILE_WARPS))
/* The cells for one component of a column while items trade. The spare one spreads the banks. */
#define TRADED_CELLS (GPU_TILE_HEIGHT / BAND + 1)
/* The cells for one component of the tile. Those beyond its columns spread the banks too. */
#define TRADED_PLANE (GPU_TILE_WIDTH * TRADED_CELLS + 7)

#define ITEM ((uint) (GPU_ITEM_Y * GPU_TILE_LANES + GPU_ITEM_X))

/* Elsewhere no barrier depends on a condition, or PoCL would compile what follows it many times. */
#define SKIPS_BARRIERS GPU_NVIDIA

typedef GPU_LOCAL const GpuJob *LocalJob;

/* An item's samples in the job: `count` of them from `x`, `y` on, down or, if it is turned, across.
 */
typedef struct
{
  int x;
  int y;
  int count;
} Run;

/* The group's tile, from `left`, `top` up to `right`, `bottom`. */
typedef struct
{
  int left;
  int top;
  int right;
  int bottom;
} Tile;

GPU_FUNCTION Tile
get_tile (LocalJob job)
{
  Tile tile = { GPU_TILE_X (job) * job->tile_width, GPU_TILE_Y (job) * job->tile_height };

  tile.right = min (tile.left + job->tile_width, job->width);
  tile.bottom = min (tile.top + job->tile_height, job->height);
  return tile;
}

GPU_FUNCTION Run
get_run (Tile tile, uint item, bool across)
{
  Run run = { tile.left + (int) (across ? item / GPU_TILE_HEIGHT * RUN : item % GPU_TILE_WIDTH),
    tile.top + (int) (across ? item % GPU_TILE_HEIGHT : item / GPU_TILE_WIDTH * RUN) };

  if (across)
    run.count = run.y < tile.bottom ? tile.right - run.x : 0;
  else
    run.count = run.x < tile.right ? tile.bottom - run.y : 0;
  return run;
}

GPU_FUNCTION void
store_words (GPU_DESTINATION destination, LocalJob job, Run run, float values[RUN][4])
{
  GpuAddress address = job->outputs[0];
  int step = job->turned ? address.x_step : address.y_step;

  address.offset &= ~(gpu_long) 3;
  GPU_GLOBAL uchar *pixel = destination + gpu_locate (address, run.x, run.y);
  GPU_UNROLL
  for (int r = 0; r < RUN; r++, pixel += step) {
    uint word = 0;

    GPU_UNROLL
    for (int c = 0; c < 4; c++)
      word |= (gpu_make_byte (values[r][c] * (1.0f / 255)) & 0xff)
          << (8 * ((int) job->outputs[c].offset & 3));
    if (r < run.count)
      *(GPU_GLOBAL uint *) pixel = word;
  }
}

/* Stores place `from` of `values` as component `c`. */
GPU_FUNCTION void
store_component (GPU_DESTINATION destination, LocalJob job, int c, Run run, float values[RUN][4],
    int from, int known_type)
{
  GpuSampleType type = job->output_type;
  GpuAddress address = job->outputs[c];
  GPU_GLOBAL uchar *sample = destination + gpu_locate (address, run.x, run.y);
  int step = job->turned ? address.x_step : address.y_step;

  type.type = known_type;
  GPU_UNROLL
  for (int r = 0; r < RUN; r++, sample += step) {
    /* Adding this leaves a code in the float's low bits. */
    uint code = gpu_float_bits (gpu_clamp (values[r][from], type.least, type.greatest) + 0x1.8p23f);

    if (r >= run.count)
      continue;
    if (known_type == GPU_UINT8)
      *sample = (uchar) code;
    else if (known_type == GPU_UINT16)
      *(GPU_GLOBAL ushort *) sample = (ushort) (code << type.shift);
    else
      gpu_store_sample (sample, type, values[r][from]);
  }
}

GPU_FUNCTION void
store_samples (
    GPU_DESTINATION destination, LocalJob job, Run run, float values[RUN][4], int known_type)
{
  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (job->output_mask & (1 << c))
      store_component (destination, job, c, run, values, c, known_type);
  }
}

/* Puts the item's run down a column where the others can take it. */
GPU_FUNCTION void
give (GPU_LOCAL float4 *cells, int mask, float values[RUN][4])
{
  cells += ITEM % GPU_TILE_WIDTH * TRADED_CELLS + ITEM / GPU_TILE_WIDTH * (RUN / BAND);
  GPU_BARRIER ();
  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (mask & (1 << c)) {
      GPU_UNROLL
      for (int r = 0; r < RUN; r += BAND)
        cells[c * TRADED_PLANE + r / BAND] =
            GPU_FLOAT4 (values[r][c], values[r + 1][c], values[r + 2][c], values[r + 3][c]);
    }
  }
  GPU_BARRIER ();
}

/* Takes component `c` of an item's run into place `to` of `values`. */
GPU_FUNCTION void
take (GPU_LOCAL const float4 *cells, int c, uint item, bool across, float values[RUN][4], int to)
{
  cells += c * TRADED_PLANE;
  if (across) {
    cells += item / GPU_TILE_HEIGHT * RUN * TRADED_CELLS;
    GPU_UNROLL
    for (int r = 0; r < RUN; r++)
      values[r][to] =
          ((GPU_LOCAL const float *) (cells + r * TRADED_CELLS))[item % GPU_TILE_HEIGHT];
  } else {
    cells += item % GPU_TILE_WIDTH * TRADED_CELLS + item / GPU_TILE_WIDTH * (RUN / BAND);
    GPU_UNROLL
    for (int r = 0; r < RUN; r += BAND) {
      float4 cell = cells[r / BAND];

      values[r][to] = cell.x;
      values[r + 1][to] = cell.y;
      values[r + 2][to] = cell.z;
      values[r + 3][to] = cell.w;
    }
  }
}

/* The rarer outputs share one loop, which builds faster. Where they are interleaved, neighbouring
 * items store the components of one pixel, so that a warp leaves no gaps. */
GPU_FUNCTION void
store_in_turn (GPU_DESTINATION destination, LocalJob job, Tile tile, GPU_LOCAL const float4 *cells,
    float values[RUN][4])
{
  int type = job->output_type.type, mask = job->output_mask;

  GPU_NO_UNROLL
  for (uint turn = 0; mask >> turn; turn++) {
    uint item = ITEM, c = turn;

    if (job->interleaved) {
      uint share = turn * GPU_TILE_LANES * GPU_TILE_WARPS + ITEM;

      item = mask == 7 ? share / 3 : share / 4;
      c = share - item * (mask == 7 ? 3 : 4);
      take (cells, c, item, job->turned, values, 0);
    }

    Run run = get_run (tile, item, job->turned);
    if (mask & (1 << c)) {
      if (type == GPU_FLOAT32)
        store_component (destination, job, c, run, values, 0, GPU_FLOAT32);
      else if (type == GPU_FLOAT16)
        store_component (destination, job, c, run, values, 0, GPU_FLOAT16);
      else
        store_component (destination, job, c, run, values, 0, GPU_UINT16);
    }

    GPU_UNROLL
    for (int i = 0; i < RUN * 3; i++)
      values[i / 3][i % 3] = values[i / 3][i % 3 + 1];
  }
}

/* Stores the runs that the items have made down the columns, with neighbouring items at
 * neighbouring addresses. A `uniform` tile has one colour. */
GPU_FUNCTION void
store_tile (GPU_DESTINATION destination, LocalJob job, Tile tile, bool uniform,
    GPU_LOCAL float4 *cells, float values[RUN][4])
{
  bool turns = job->turned && !uniform;
  int traded = turns | job->interleaved ? job->output_mask : 0;

  if ((traded != 0) | !SKIPS_BARRIERS)
    give (cells, traded, values);
  if (turns & !job->interleaved) {
    GPU_UNROLL
    for (int c = 0; c < 4; c++) {
      if (traded & (1 << c))
        take (cells, c, ITEM, true, values, c);
    }
  }

  Run run = get_run (tile, ITEM, job->turned);
  int type = job->output_type.type;
  if (job->interleaved | (type == GPU_FLOAT16) | (type == GPU_UINT16))
    store_in_turn (destination, job, tile, cells, values);
  else if (run.count <= 0)
    return;
  else if (type == GPU_FLOAT32)
    store_samples (destination, job, run, values, GPU_FLOAT32);
  else if (job->packed)
    store_words (destination, job, run, values);
  else
    store_samples (destination, job, run, values, GPU_UINT8);
}
