/* The staged kernel's first step for Bayer: the tile's source becomes three planes of words.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/mosaic.h"
#include "kernels/transform-staged-read.h"

/* Mirrors two columns beyond each edge of the picture. `origin` is where column 0 would be. */
GPU_FUNCTION void
mirror_edges (GPU_LOCAL uchar *origin, int pitch, int rows, int size, int first, int end, int width)
{
  for (int i = GPU_STAGED_ITEM; i < 8 * rows; i += GPU_STAGED_ITEMS) {
    int reach = 1 + (i & 1), byte = (i >> 2) & 1, edge = i & 2 ? width - 1 : 0;
    int step = i & 2 ? reach : -reach;
    GPU_LOCAL uchar *sample = origin + (i >> 3) * pitch + edge * size + byte;

    if (byte < size && (i & 2 ? end + 2 > width : first < 2))
      sample[step * size] = sample[-step * size];
  }
}

/* Makes 2x2 pixels of which the first is not green. `planes` are its colour's, green's, the
 * third's.
 */
GPU_FUNCTION void
make_cell (GPU_LOCAL const uchar *raw, int raw_pitch, GPU_LOCAL uchar *cell, const int planes[3],
    int pitch, int size, int greatest, int drop)
{
  int samples[6 * 6];

  GPU_UNROLL
  for (int i = 0; i < 36; i++) {
    GPU_LOCAL const uchar *at = raw + i / 6 * raw_pitch + (i % 6 - 2) * size;

    samples[i] = size == 1 ? *at : *(GPU_LOCAL const ushort *) at;
  }

  GPU_UNROLL
  for (int i = 0; i < 4; i++) {
    int colors[3];

    gpu_demosaic (colors, &samples[(2 + i / 2) * 6 + 2 + i % 2], 6, i == 1 || i == 2, i / 2);
    GPU_UNROLL
    for (int c = 0; c < 3; c++) {
      bool is_own_byte = size == 1 && c == (i + 1) / 2;
      int value = size == 1 ? colors[c] : (colors[c] + (1 << drop >> 1)) >> drop;

      *(GPU_LOCAL ushort *) (cell + planes[c] + i / 2 * pitch + i % 2 * 2) =
          (ushort) (is_own_byte ? value : max (min (value, greatest), 0));
    }
  }
}

GPU_FUNCTION void
make_cells (GPU_LOCAL uchar *shared, GPU_LOCAL const GpuStagedJob *job,
    GPU_LOCAL const uchar *origin, int first, int end, int top, int rows, int size)
{
  GpuStagedMosaic mosaic = job->mosaic;
  int red_row = (top ^ mosaic.red_y ^ 1) & 1,
      left = first - ((first ^ mosaic.red_x ^ red_row ^ 1) & 1);
  int planes[3] = { job->sources[red_row ? 0 : 2].place, job->sources[1].place,
    job->sources[red_row ? 2 : 0].place };
  int pitch = job->sources[0].pitch, raw_pitch = job->sources[GPU_STAGED_RAW].pitch;
  int across = (end - left + 1) / 2, count = across * ((rows + 1) / 2);
  float reciprocal = gpu_reciprocal_of_normal ((float) across);

  GPU_NO_UNROLL
  for (int i = GPU_STAGED_ITEM; i < count; i += GPU_STAGED_ITEMS) {
    int y = (int) (((float) i + 0.5f) * reciprocal), x = left + 2 * (i - y * across);

    make_cell (origin + 2 * y * raw_pitch + x * size, raw_pitch,
        shared + 2 * y * pitch + 2 * (x - first), planes, pitch, size, mosaic.greatest,
        mosaic.drop);
  }
}

/* The raw rows are staged, from two above the first that the passes read. */
GPU_FUNCTION void
demosaic_tile (GPU_LOCAL uchar *shared, GPU_LOCAL const GpuStagedJob *job,
    GPU_LOCAL const GpuStagedStrip *across, GPU_LOCAL const GpuStagedStrip *down)
{
  GPU_LOCAL const GpuStagedPlane *raw = &job->sources[GPU_STAGED_RAW];
  GPU_LOCAL uchar *origin = shared + raw->place - across->reach[GPU_STAGED_RAW].first;
  int first = across->reach[0].first / 2, end = first + across->reach[0].count / 2;
  int rows = first < end ? down->reach[0].count : 0, size = job->mosaic.sample_size;

  if (rows > 0 && (first < 2 || end + 2 > raw->size[0]))
    mirror_edges (
        origin, raw->pitch, down->reach[GPU_STAGED_RAW].count, size, first, end, raw->size[0]);
  GPU_BARRIER ();
  if (rows > 0 && size == 1)
    make_cells (shared, job, origin, first, end, AT (const int, down->reach[0].first), rows, 1);
  else if (rows > 0)
    make_cells (shared, job, origin, first, end, AT (const int, down->reach[0].first), rows, 2);
  GPU_BARRIER ();
}
