/* The transform for filters of up to four taps, through shared memory at both ends.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* Global memory is read and written in wide, contiguous pieces whatever the formats and the turn.
 */

#include "kernels/transform-staged-passes.h"

#define ITEM (GPU_ITEM_Y * GPU_STAGED_LANES + GPU_ITEM_X)
#define PLAN GPU_GLOBAL const uchar *GPU_RESTRICT
#define STRIP GPU_LOCAL const GpuStagedStrip *

/* Divides by the number whose `reciprocal` is 2^31 divided by it, plus 1. */
GPU_FUNCTION int
gpu_divide (int number, uint reciprocal)
{
  return (int) gpu_high_product (2u * (uint) number, reciprocal);
}

GPU_FUNCTION void
fetch_table (GPU_LOCAL uchar *to, PLAN from, int size)
{
  GPU_NO_UNROLL
  for (int i = 16 * ITEM; i < size; i += 16 * GPU_STAGED_ITEMS)
    gpu_fetch (to + i, from + i, 16);
}

GPU_FUNCTION void
fetch_plane (GPU_LOCAL uchar *shared, GPU_SOURCE source, GPU_LOCAL const GpuStagedPlane *from,
    GpuStagedReach across, GpuStagedReach down, int unit)
{
  GpuStagedPlane plane = *from;
  GPU_GLOBAL const uchar *start = source + plane.offset + across.first;

  GPU_NO_UNROLL
  for (int i = ITEM; i < down.count * plane.units; i += GPU_STAGED_ITEMS) {
    int y = gpu_divide (i, plane.reciprocal), x = i - y * plane.units;
    GPU_GLOBAL const uchar *piece =
        start + (gpu_long) AT (const int, down.first + 4 * y) * plane.stride + x * unit;

    if (x < across.count && unit == 1)
      shared[plane.place + i] = *piece;
    else if (x < across.count)
      gpu_fetch (shared + plane.place + i * unit, piece, unit);
  }
}

/* The tile's rows are whole pieces apart unless they are turned. */
GPU_FUNCTION void
deliver_plane (GPU_LOCAL const uchar *shared, GPU_DESTINATION destination,
    GPU_LOCAL const GpuStagedPlane *to, int tile_x, int tile_y, int unit, bool turned)
{
  GpuStagedPlane plane = *to;
  int left = tile_x * plane.tile_size[0], top = tile_y * plane.tile_size[1];
  int width = min (plane.tile_size[0], plane.size[0] - left),
      height = min (plane.tile_size[1], plane.size[1] - top);
  GPU_GLOBAL uchar *start = destination + plane.offset + (gpu_long) top * plane.stride + left;

  GPU_NO_UNROLL
  for (int i = ITEM; i < height * plane.units; i += GPU_STAGED_ITEMS) {
    int y = gpu_divide (i, plane.reciprocal), x = (i - y * plane.units) * unit;
    int place = plane.place + y * plane.pitch + x;
    GPU_GLOBAL uchar *piece = start + (gpu_long) y * plane.stride + x;

    if (x + unit > width)
      continue;
    if (unit == 1)
      *piece = shared[place];
    else if (unit == 4)
      *(GPU_GLOBAL uint *) piece = AT (const uint, place);
    else if (!turned)
      *(GPU_GLOBAL uint4 *) piece = AT (const uint4, place);
    else
      *(GPU_GLOBAL uint4 *) piece = GPU_UINT4 (AT (const uint, place), AT (const uint, place + 4),
          AT (const uint, place + 8), AT (const uint, place + 12));
  }

  int whole = width & -unit;
  GPU_NO_UNROLL
  for (int i = ITEM; whole < width && i < height * unit; i += GPU_STAGED_ITEMS) {
    int y = i / unit, x = whole + i % unit;

    if (x < width)
      start[(gpu_long) y * plane.stride + x] = shared[plane.place + y * plane.pitch + x];
  }
}

GPU_FUNCTION void
make_tile (GPU_LOCAL uchar *shared, GPU_DESTINATION destination, PLAN plan,
    GpuStagedArgument argument, GPU_SOURCE source, int input, int output)
{
  GPU_LOCAL const GpuStagedJob *job = (GPU_LOCAL const GpuStagedJob *) shared;
  int places[2] = { (int) sizeof *job, (int) sizeof *job + argument.strip_sizes[0] };
  STRIP across = (STRIP) (shared + places[0]);
  STRIP down = (STRIP) (shared + places[1]);

  fetch_table (shared, plan + argument.job, sizeof *job);
  fetch_table (shared + places[0],
      plan + argument.strips[0] + GPU_GROUP_X * argument.strip_sizes[0], argument.strip_sizes[0]);
  fetch_table (shared + places[1],
      plan + argument.strips[1] + GPU_GROUP_Y * argument.strip_sizes[1], argument.strip_sizes[1]);
  gpu_finish_fetches ();
  GPU_BARRIER ();

  GPU_NO_UNROLL
  for (int p = 0; p < job->n_sources; p++) {
    GPU_LOCAL const GpuStagedPlane *plane = &job->sources[p];

    if (plane->unit == 16)
      fetch_plane (shared, source, plane, across->reach[p], down->reach[p], 16);
    else if (plane->unit == 4)
      fetch_plane (shared, source, plane, across->reach[p], down->reach[p], 4);
    else
      fetch_plane (shared, source, plane, across->reach[p], down->reach[p], 1);
  }
  gpu_finish_fetches ();
  GPU_BARRIER ();

  Types types = { input, output, job->input_type, job->input_mask, job->output_type };
  GPU_NO_UNROLL
  for (int i = GPU_ITEM_Y; i < job->n_parts; i += GPU_STAGED_TEAMS) {
    GpuStagedPart part = job->parts[i];
    GPU_LOCAL const GpuStagedPass *pass = &job->passes[part.pass];

    make_part (shared, pass, part, across->shown[pass->sites], down->shown[pass->sites], &types);
  }
  GPU_BARRIER ();

  bool turned = job->transposed;
  int tile_x = turned ? GPU_GROUP_Y : GPU_GROUP_X, tile_y = turned ? GPU_GROUP_X : GPU_GROUP_Y;
  GPU_NO_UNROLL
  for (int p = 0; p < job->n_results; p++) {
    GPU_LOCAL const GpuStagedPlane *plane = &job->results[p];

    if (plane->unit == 16)
      deliver_plane (shared, destination, plane, tile_x, tile_y, 16, turned);
    else if (plane->unit == 4)
      deliver_plane (shared, destination, plane, tile_x, tile_y, 4, turned);
    else
      deliver_plane (shared, destination, plane, tile_x, tile_y, 1, turned);
  }
}

#define STAGED_KERNEL(name, input, output) \
  GPU_DENSE_KERNEL (GPU_STAGED_LANES, GPU_STAGED_TEAMS, 896) \
  void name ( \
      GPU_DESTINATION destination, PLAN plan, GpuStagedArgument argument, GPU_SOURCE source) \
  { \
    GPU_SHARED uint4 shared[GPU_STAGED_BYTES / 16]; \
    make_tile ((GPU_LOCAL uchar *) shared, destination, plan, argument, source, input, output); \
  }

#if GPU_WANTS(1)
STAGED_KERNEL (staged_bytes_to_bytes, BYTES, BYTES)
#endif
#if GPU_WANTS(2)
STAGED_KERNEL (staged_bytes_to_wide, BYTES, WIDE)
#endif
#if GPU_WANTS(3)
STAGED_KERNEL (staged_words_to_bytes, WORDS, BYTES)
#endif
#if GPU_WANTS(4)
STAGED_KERNEL (staged_words_to_wide, WORDS, WIDE)
#endif
#if GPU_WANTS(5)
STAGED_KERNEL (staged_floats, FLOATS, WIDE)
#endif
