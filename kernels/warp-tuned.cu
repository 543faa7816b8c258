/* Bilinear and nearest warps of 8-bit pictures whose colours stay as they are, in fixed point.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/warp.h"

/* Rounding a position to this many binary places moves a value by at most 1/32 code on each axis.
 */
#define PLACES 12
#define ONE (1 << PLACES)

/* The top left tap, and how far past it the position is, in units of 1 / ONE. */
typedef struct
{
  int x;
  int y;
  uint right;
  uint down;
} Spot;

GPU_FUNCTION Spot
find_spot (const GpuWarp *warp, const GpuWarpGrid *grid, Point p)
{
  float half_step = warp->nearest ? 0.5f * ONE : 0.5f;
  int fraction = warp->nearest ? 0 : ONE - 1;
  int x = gpu_floor_to_int (p.x * (grid->scale[0] * ONE) + (grid->shift[0] * ONE + half_step));
  int y = gpu_floor_to_int (p.y * (grid->scale[1] * ONE) + (grid->shift[1] * ONE + half_step));
  Spot spot = { x >> PLACES, y >> PLACES, (uint) (x & fraction), (uint) (y & fraction) };

  return spot;
}

/* Finds the spots of an item's samples, and returns whether all their taps are inside, and none in
 * the first `margin` rows or columns. */
GPU_FUNCTION bool
find_spots (const GpuWarp *warp, const GpuWarpJob *job, const GpuWarpGrid *grid, int x, int y,
    int margin, bool lens, Spot *spots)
{
  bool inside = y + GPU_WARP_ROWS <= job->size[1];

  GPU_UNROLL
  for (int i = 0; i < GPU_WARP_ROWS; i++) {
    spots[i] = find_spot (
        warp, grid, find_source (&warp->map, job, (float) x, (float) y + (float) i, lens));
    inside = inside && (uint) (spots[i].x - margin) < (uint) max (grid->size[0] - 1 - margin, 0) &&
        (uint) (spots[i].y - margin) < (uint) max (grid->size[1] - 1 - margin, 0);
  }
  return inside;
}

/* Filters four pixels of four bytes, in reading order. */
GPU_FUNCTION uint
blend_words (const GpuWarp *warp, Spot spot, const uint *taps)
{
  /* Two 16-bit weights for each row, 65535 in all. Rounding this one up keeps all four positive. */
  uint corner = (spot.right * spot.down + 255) >> 8;
  uint lower = 16 * spot.down + 65535 * corner;
  uint upper = 65535 + 16 * 65535 * spot.right - lower;
  uint halves[2];

  GPU_UNROLL
  for (int i = 0; i < 2; i++) {
    uint above = gpu_pick_bytes (taps[0], taps[1], i ? 0x7362 : 0x5140);
    uint below = gpu_pick_bytes (taps[2], taps[3], i ? 0x7362 : 0x5140);
    uint first = gpu_add_pair (lower, below, false, gpu_add_pair (upper, above, false, 0x8000));
    uint second = gpu_add_pair (lower, below, true, gpu_add_pair (upper, above, true, 0x8000));

    halves[i] = gpu_pick_bytes (first, second, 0x6262);
  }
  /* Bytes 0 and 1 of the first half are 0 and 1 here, and those of the second half 4 and 5. */
  return gpu_pick_bytes (halves[0], halves[1], warp->order + (warp->order & 0x2222)) | warp->opaque;
}

/* Pixels are aligned words on both sides, and the first planes tell where. */
GPU_FUNCTION void
warp_words_item (GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp *warp, bool lens)
{
  const GpuWarpJob *job = &warp->jobs[0];
  const GpuWarpGrid *grid = &warp->grids[0];
  int x = GPU_GROUP_X * GPU_WARP_WIDTH + GPU_ITEM_X;
  int y = (GPU_GROUP_Y * GPU_WARP_HEIGHT + GPU_ITEM_Y) * GPU_WARP_ROWS;
  Spot spots[GPU_WARP_ROWS];
  uint taps[GPU_WARP_ROWS][4];

  if (x >= job->size[0] || y >= job->size[1])
    return;

  GPU_GLOBAL const uint *in = (GPU_GLOBAL const uint *) (source + warp->inputs[0].offset);
  GPU_GLOBAL uint *out = (GPU_GLOBAL uint *) (destination + warp->outputs[0].offset);
  int in_pitch = warp->inputs[0].y_step >> 2, out_pitch = warp->outputs[0].y_step >> 2;

  /* All the loads are under way before the first is needed. */
  if (find_spots (warp, job, grid, x, y, 0, lens, spots)) {
    GPU_UNROLL
    for (int i = 0; i < GPU_WARP_ROWS; i++) {
      int index = spots[i].y * in_pitch + spots[i].x;
      GPU_GLOBAL const uint *above = in + index, *below = in + (index + in_pitch);

      taps[i][0] = above[0];
      taps[i][1] = above[1];
      taps[i][2] = below[0];
      taps[i][3] = below[1];
    }
  } else {
    GPU_UNROLL
    for (int i = 0; i < GPU_WARP_ROWS; i++) {
      GPU_UNROLL
      for (int k = 0; k < 4; k++) {
        int column = spots[i].x + (k & 1), row = spots[i].y + (k >> 1);

        taps[i][k] = (uint) column < (uint) grid->size[0] && (uint) row < (uint) grid->size[1]
            ? in[row * in_pitch + column]
            : warp->border_word;
      }
    }
  }

  GPU_UNROLL
  for (int i = 0; i < GPU_WARP_ROWS; i++) {
    uint word = blend_words (warp, spots[i], taps[i]);

    if (y + i < job->size[1])
      out[(y + i) * out_pitch + x] = word;
  }
}

GPU_FUNCTION uchar
blend_bytes (GPU_SOURCE first, int x_step, int y_step, Spot spot)
{
  GPU_SOURCE above = first + (spot.y * y_step + spot.x * x_step);
  GPU_SOURCE below = above + y_step;
  uint upper = above[0] * (ONE - spot.right) + above[x_step] * spot.right;
  uint lower = below[0] * (ONE - spot.right) + below[x_step] * spot.right;

  return (uchar) ((upper * (ONE - spot.down) + lower * spot.down + ONE * ONE / 2) >> (2 * PLACES));
}

/* One sample of each of a job's components, where taps may be outside. */
GPU_FUNCTION void
warp_bytes_edge (GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp *warp, bool chroma,
    int x, int y, bool lens)
{
  const GpuWarpJob *job = &warp->jobs[chroma];
  const GpuWarpGrid *grid = &warp->grids[chroma];
  const GpuSampleType bytes = { GPU_UINT8 };
  Point p = find_source (&warp->map, job, (float) x, (float) y, lens);
  float share =
      warp->nearest ? cover (&warp->grids[0], p, 1, chroma) : cover (&warp->grids[0], p, 2, chroma);
  Spot spot = find_spot (warp, grid, p);
  Taps across = { spot.x, (float) spot.right * (1.0f / ONE), grid->size[0] };
  Taps down = { spot.y, (float) spot.down * (1.0f / ONE), grid->size[1] };

  GPU_UNROLL
  for (int c = chroma; c < 3; c++) {
    if (job->output_mask & (1 << c)) {
      float value = (1.0f - share) * warp->output_border[c];

      if (share != 0.0f)
        value += share * gather (source, warp->inputs[c], bytes, across, down, 2, true);
      *locate (destination, warp->outputs[c], x, y) =
          (uchar) gpu_round_to_int (fmin (value, 255.0f));
    }
  }
}

/* Each output component comes from the same input component, and a job's share their grid. */
GPU_FUNCTION void
warp_bytes_job (
    GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp *warp, bool chroma, bool lens)
{
  const GpuWarpJob *job = &warp->jobs[chroma];
  int x = GPU_GROUP_X * GPU_WARP_WIDTH + GPU_ITEM_X;
  int y = ((GPU_GROUP_Y - (chroma ? warp->second_job : 0)) * GPU_WARP_HEIGHT + GPU_ITEM_Y) *
      GPU_WARP_ROWS;
  Spot spots[GPU_WARP_ROWS];

  if (x >= job->size[0] || y >= job->size[1])
    return;

  /* The first chroma sample is also the nearest to some positions outside the frame. */
  if (!find_spots (warp, job, &warp->grids[chroma], x, y, chroma && warp->nearest, lens, spots)) {
    GPU_NO_UNROLL
    for (int row = y; row < min (y + GPU_WARP_ROWS, job->size[1]); row++)
      warp_bytes_edge (destination, source, warp, chroma, x, row, lens);
    return;
  }

  GPU_UNROLL
  for (int c = chroma; c < 3; c++) {
    if (job->output_mask & (1 << c)) {
      GpuAddress in = warp->inputs[c], out = warp->outputs[c];
      GPU_GLOBAL uchar *first = locate (destination, out, x, y);
      uchar values[GPU_WARP_ROWS];

      GPU_UNROLL
      for (int i = 0; i < GPU_WARP_ROWS; i++)
        values[i] = blend_bytes (source + in.offset, in.x_step, in.y_step, spots[i]);
      GPU_UNROLL
      for (int i = 0; i < GPU_WARP_ROWS; i++)
        first[i * out.y_step] = values[i];
    }
  }
}

GPU_FUNCTION void
warp_bytes_item (GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp *warp, bool lens)
{
  if (GPU_GROUP_Y < warp->second_job)
    warp_bytes_job (destination, source, warp, false, lens);
  else
    warp_bytes_job (destination, source, warp, true, lens);
}

GPU_WARP_KERNEL (warp_words) { warp_words_item (destination, source, &warp, false); }

GPU_WARP_KERNEL (warp_words_lens) { warp_words_item (destination, source, &warp, true); }

GPU_WARP_KERNEL (warp_bytes) { warp_bytes_item (destination, source, &warp, false); }

GPU_WARP_KERNEL (warp_bytes_lens) { warp_bytes_item (destination, source, &warp, true); }
