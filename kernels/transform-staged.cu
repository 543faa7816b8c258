/* The transform for filters of up to four taps, through shared memory at both ends.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* Global memory is read and written in wide, contiguous pieces whatever the formats and the turn.
 */

#include "kernels/transform-staged-cells.h"
#include "kernels/transform-staged-mosaic.h"
#include "kernels/transform-staged-passes.h"

#define ITEM GPU_STAGED_ITEM
#define PLAN GPU_GLOBAL const uchar *GPU_RESTRICT
#define STRIP GPU_LOCAL const GpuStagedStrip *

GPU_FUNCTION void
fetch_table (GPU_LOCAL uchar *to, PLAN from, int size)
{
  GPU_NO_UNROLL
  for (int i = 16 * ITEM; i < size; i += 16 * GPU_STAGED_ITEMS)
    gpu_fetch (to + i, from + i, 16);
}

GPU_FUNCTION uint4
swap_piece (uint4 piece)
{
  return GPU_UINT4 (gpu_swap_halves (piece.x), gpu_swap_halves (piece.y), gpu_swap_halves (piece.z),
      gpu_swap_halves (piece.w));
}

/* Only single bytes can be `swapped` on their way. */
GPU_FUNCTION void
fetch_plane (GPU_LOCAL uchar *shared, GPU_SOURCE source, GPU_LOCAL const GpuStagedPlane *from,
    GpuStagedReach across, GpuStagedReach down, int unit, int swapped)
{
  GpuStagedPlane plane = *from;
  GPU_LOCAL const uint *rows = &AT (const uint, down.first);
  int x, top;

  find_start (&plane, unit, &x, &top);
  GPU_NO_UNROLL
  for (; x < across.count; x += plane.lanes * unit) {
    GPU_GLOBAL const uchar *column = source + (plane.offset + across.first + (x ^ swapped));
    GPU_LOCAL uchar *piece = shared + plane.place + x + top * plane.pitch;

    GPU_NO_UNROLL
    for (int y = top; y < down.count; y += plane.rows, piece += plane.rows * plane.pitch) {
      GPU_GLOBAL const uchar *bytes = column + (size_t) rows[y] * plane.stride;

      if (unit == 1)
        *piece = *bytes;
      else
        gpu_fetch (piece, bytes, unit);
    }
  }
}

/* Swaps the words in the wider pieces that this item has fetched, so that it needs no barrier. */
GPU_FUNCTION void
swap_plane (GPU_LOCAL uchar *shared, GPU_LOCAL const GpuStagedPlane *from, int width, int height)
{
  GpuStagedPlane plane = *from;
  int x, top;

  find_start (&plane, plane.unit, &x, &top);
  GPU_NO_UNROLL
  for (; plane.unit > 1 && x < width; x += plane.lanes * plane.unit) {
    GPU_NO_UNROLL
    for (int y = top; y < height; y += plane.rows) {
      int place = plane.place + y * plane.pitch + x;

      if (plane.unit == 16)
        AT (uint4, place) = swap_piece (AT (uint4, place));
      else
        AT (uint, place) = gpu_swap_halves (AT (uint, place));
    }
  }
}

/* A turned tile's rows are not whole pieces apart. */
GPU_FUNCTION void
move_piece (GPU_GLOBAL uchar *to, GPU_LOCAL const uchar *from, int unit, bool turned, int swapped)
{
  GPU_LOCAL const uint *words = (GPU_LOCAL const uint *) from;

  if (unit == 1) {
    *to = *from;
  } else if (unit == 4) {
    *(GPU_GLOBAL uint *) to = swapped ? gpu_swap_halves (*words) : *words;
  } else {
    uint4 piece = turned ? GPU_UINT4 (words[0], words[1], words[2], words[3])
                         : *(GPU_LOCAL const uint4 *) from;

    *(GPU_GLOBAL uint4 *) to = swapped ? swap_piece (piece) : piece;
  }
}

GPU_FUNCTION void
deliver_plane (GPU_LOCAL const uchar *shared, GPU_DESTINATION destination,
    GPU_LOCAL const GpuStagedPlane *to, int tile_x, int tile_y, int unit, bool turned, int swapped)
{
  GpuStagedPlane plane = *to;
  int left = tile_x * plane.tile_size[0], top = tile_y * plane.tile_size[1];
  int width = min (plane.tile_size[0], plane.size[0] - left),
      height = min (plane.tile_size[1], plane.size[1] - top);
  int x, first;

  find_start (&plane, unit, &x, &first);
  GPU_NO_UNROLL
  for (; x < width; x += plane.lanes * unit) {
    uint offset = plane.offset + (top + first) * plane.stride + left + x;
    GPU_LOCAL const uchar *piece =
        shared + plane.place + first * plane.pitch + (unit == 1 ? x ^ swapped : x);

    GPU_NO_UNROLL
    for (int y = first; y < height && x + unit <= width; y += plane.rows) {
      move_piece (destination + offset, piece, unit, turned, swapped);
      offset += plane.rows * plane.stride;
      piece += plane.rows * plane.pitch;
    }
  }
}

/* The bytes at the right of the picture that fill no piece. */
GPU_FUNCTION void
deliver_rest (GPU_LOCAL const uchar *shared, GPU_DESTINATION destination,
    GPU_LOCAL const GpuStagedPlane *plane, int tile_x, int tile_y, int swapped)
{
  int left = tile_x * plane->tile_size[0], top = tile_y * plane->tile_size[1];
  int width = plane->size[0] - left;

  if (width >= plane->tile_size[0])
    return;

  int x = (width & -plane->unit) + ITEM % 16;
  int height = x < width ? min (plane->tile_size[1], plane->size[1] - top) : 0;
  GPU_NO_UNROLL
  for (int y = ITEM / 16; y < height; y += GPU_STAGED_ITEMS / 16)
    destination[plane->offset + (top + y) * plane->stride + left + x] =
        shared[plane->place + y * plane->pitch + (x ^ swapped)];
}

GPU_FUNCTION void
make_tile (GPU_LOCAL uchar *shared, GPU_DESTINATION destination, PLAN plan,
    GpuStagedArgument argument, GPU_SOURCE source, int input, int output, bool toned,
    const GpuStagedTonedArgument *whole, const GpuStagedCells *cells)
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

  bool integers = !toned && input <= WORDS && output <= WORDS;
  bool unpacks = integers && cells[0].order;
  if (unpacks)
    fetch_cells (shared, source, job->sources, across->reach[0], down->reach[0], &cells[0], input);
  GPU_NO_UNROLL
  for (int i = 0; !unpacks && i < (input == MOSAIC ? 1 : job->n_sources); i++) {
    int p = input == MOSAIC ? GPU_STAGED_RAW : i;
    GPU_LOCAL const GpuStagedPlane *plane = &job->sources[p];

    if (plane->unit == 16)
      fetch_plane (shared, source, plane, across->reach[p], down->reach[p], 16, 0);
    else if (plane->unit == 4)
      fetch_plane (shared, source, plane, across->reach[p], down->reach[p], 4, 0);
    else
      fetch_plane (shared, source, plane, across->reach[p], down->reach[p], 1,
          input == WORDS ? job->swapped[0] : 0);
  }
  gpu_finish_fetches ();
  GPU_NO_UNROLL
  for (int p = 0; input == WORDS && job->swapped[0] && p < job->n_sources; p++)
    swap_plane (shared, &job->sources[p], across->reach[p].count, down->reach[p].count);
  GPU_BARRIER ();
  if (input == MOSAIC)
    demosaic_tile (shared, job, across, down);

  Types types = { input, output, toned, whole, job->input_type, job->input_mask, job->output_type };
  GPU_NO_UNROLL
  for (int i = job->shares[GPU_ITEM_Y]; i < job->shares[GPU_ITEM_Y + 1]; i++) {
    GpuStagedPart part = job->parts[i];
    GPU_LOCAL const GpuStagedPass *pass = &job->passes[part.pass];

    make_part (shared, pass, part, across->shown[pass->sites], down->shown[pass->sites], &types);
  }
  GPU_BARRIER ();

  bool turned = job->transposed;
  bool may_swap = output == WORDS || (output == FLOATS && (input == FLOATS || toned));
  int swapped = may_swap ? job->swapped[1] : 0;
  int tile_x = turned ? GPU_GROUP_Y : GPU_GROUP_X, tile_y = turned ? GPU_GROUP_X : GPU_GROUP_Y;
  if (integers && cells[1].order) {
    deliver_cells (shared, destination, job->results, tile_x, tile_y, turned, &cells[1], output);
    return;
  }
  GPU_NO_UNROLL
  for (int p = 0; p < job->n_results; p++) {
    GPU_LOCAL const GpuStagedPlane *plane = &job->results[p];

    if (plane->unit == 16 && turned)
      deliver_plane (shared, destination, plane, tile_x, tile_y, 16, true, swapped);
    else if (plane->unit == 16)
      deliver_plane (shared, destination, plane, tile_x, tile_y, 16, false, swapped);
    else if (plane->unit == 4)
      deliver_plane (shared, destination, plane, tile_x, tile_y, 4, false, swapped);
    else
      deliver_plane (shared, destination, plane, tile_x, tile_y, 1, false, swapped);
    deliver_rest (shared, destination, plane, tile_x, tile_y, swapped);
  }
}

#define STAGED_KERNEL(name, input, output) \
  GPU_DENSE_KERNEL (GPU_STAGED_LANES, GPU_STAGED_TEAMS, 768) \
  void name ( \
      GPU_DESTINATION destination, PLAN plan, GpuStagedArgument argument, GPU_SOURCE source) \
  { \
    GPU_SHARED uint4 shared[GPU_STAGED_BYTES / 16]; \
    make_tile ((GPU_LOCAL uchar *) shared, destination, plan, argument, source, input, output, \
        false, 0, 0); \
  }
#define INTEGER_KERNEL(name, input, output) \
  GPU_DENSE_KERNEL (GPU_STAGED_LANES, GPU_STAGED_TEAMS, 768) \
  void name (GPU_DESTINATION destination, PLAN plan, const GpuStagedIntegerArgument argument, \
      GPU_SOURCE source) \
  { \
    GPU_SHARED uint4 shared[GPU_STAGED_BYTES / 16]; \
    make_tile ((GPU_LOCAL uchar *) shared, destination, plan, argument.tables, source, input, \
        output, false, 0, argument.cells); \
  }
#define TONED_KERNEL(name, input, output) \
  GPU_DENSE_KERNEL (GPU_STAGED_LANES, GPU_STAGED_TEAMS, 768) \
  void name (GPU_DESTINATION destination, PLAN plan, const GpuStagedTonedArgument argument, \
      GPU_SOURCE source) \
  { \
    GPU_SHARED uint4 shared[GPU_STAGED_BYTES / 16]; \
    make_tile ((GPU_LOCAL uchar *) shared, destination, plan, argument.tables, source, input, \
        output, true, &argument, 0); \
  }

#if GPU_WANTS(1)
INTEGER_KERNEL (staged_bytes_to_bytes, BYTES, BYTES)
#endif
#if GPU_WANTS(2)
INTEGER_KERNEL (staged_bytes_to_words, BYTES, WORDS)
#endif
#if GPU_WANTS(3)
STAGED_KERNEL (staged_bytes_to_floats, BYTES, FLOATS)
#endif
#if GPU_WANTS(4)
INTEGER_KERNEL (staged_words_to_bytes, WORDS, BYTES)
#endif
#if GPU_WANTS(5)
INTEGER_KERNEL (staged_words_to_words, WORDS, WORDS)
#endif
#if GPU_WANTS(6)
STAGED_KERNEL (staged_words_to_floats, WORDS, FLOATS)
#endif
#if GPU_WANTS(7)
STAGED_KERNEL (staged_mosaic_to_bytes, MOSAIC, BYTES)
#endif
#if GPU_WANTS(8)
STAGED_KERNEL (staged_mosaic_to_words, MOSAIC, WORDS)
#endif
#if GPU_WANTS(9)
STAGED_KERNEL (staged_mosaic_to_floats, MOSAIC, FLOATS)
#endif
#if GPU_WANTS(10)
STAGED_KERNEL (staged_floats, FLOATS, FLOATS)
#endif
#if GPU_WANTS(11)
TONED_KERNEL (staged_words_toned, WORDS, FLOATS)
#endif
#if GPU_WANTS(12)
TONED_KERNEL (staged_words_to_bytes_toned, WORDS, BYTES)
#endif
