/* Bilinear and nearest warps of integer pictures into any other colours, layout or type.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/warp.h"

/* A GPU gains by having the loads of all rows under way together. A CPU would only compile longer.
 */
#if !defined(__CUDACC__) && (defined(__x86_64__) || defined(__aarch64__))
#define UNROLL_ROWS GPU_NO_UNROLL
#else
#define UNROLL_ROWS GPU_UNROLL
#endif

/* The top left of four taps, and their weights in reading order, times GPU_TINY_SCALE. */
typedef struct
{
  int x;
  int y;
  float weights[4];
} Spot;

/* All four taps are usable: beyond the last sample, the position stays on it. */
GPU_FUNCTION Spot
find_spot (const GpuWarpGrid *grid, Point p, bool nearest)
{
  float at[2] = { p.x, p.y }, fractions[2];
  int firsts[2];

  GPU_UNROLL
  for (int axis = 0; axis < 2; axis++) {
    float position = fmin (fmax (at[axis] * grid->scale[axis] + grid->shift[axis], 0.0f),
        (float) (grid->size[axis] - 1));

    firsts[axis] = nearest ? (int) (position + 0.5f) : min ((int) position, grid->size[axis] - 2);
    fractions[axis] = nearest ? 0.0f : position - (float) firsts[axis];
  }

  float lower = fractions[1] * GPU_TINY_SCALE, upper = GPU_TINY_SCALE - lower;
  Spot spot = { firsts[0], firsts[1],
    { upper - upper * fractions[0], upper * fractions[0], lower - lower * fractions[0],
        lower * fractions[0] } };
  return spot;
}

/* As cover(), in closed form. `slope` is 2 for a subsampled output's chroma, else 1. */
GPU_FUNCTION float
find_share (const GpuWarpGrid *frame, Point p, float slope, bool nearest)
{
  float at[2] = { p.x, p.y }, share = 1.0f;

  GPU_UNROLL
  for (int axis = 0; axis < 2; axis++) {
    float position = at[axis] + frame->shift[axis];
    float before = slope * (position + 1.0f),
          after = slope * ((float) frame->size[axis] - position);

    /* A position half way to the next pixel belongs to that one; chroma's range is closed. */
    share *= nearest ? (float) (before >= 0.5f && (after > 0.5f || (after == 0.5f && slope > 1.0f)))
                     : gpu_saturate (fmin (gpu_saturate (before), after));
  }
  return share;
}

/* The taps of a spot, which are `size` bytes each. */
GPU_FUNCTION void
load_taps (
    GPU_SOURCE source, GpuAddress plane, int x_step, int size, Spot spot, bool nearest, uint *taps)
{
  GPU_SOURCE first = source + plane.offset;
  int above = spot.y * plane.y_step + spot.x * x_step;

  GPU_UNROLL
  for (int k = 0; k < (nearest ? 1 : 4); k++) {
    GPU_SOURCE tap = first + (above + (k >> 1) * plane.y_step) + (k & 1) * x_step;

    taps[k] = size == 4 ? *(GPU_GLOBAL const uint *) tap
        : size == 2     ? *(GPU_GLOBAL const ushort *) tap
                        : *tap;
  }
}

/* Filters one byte of the taps or, if `byte` is negative, their bits in `mask`. */
GPU_FUNCTION float
blend (const uint *taps, Spot spot, int byte, uint mask, bool nearest)
{
  float sum = 0.0f;

  GPU_UNROLL
  for (int k = 0; k < (nearest ? 1 : 4); k++)
    sum += spot.weights[k] *
        (byte < 0 ? gpu_tiny_from_short (taps[k] & mask) : gpu_tiny_from_byte (taps[k], byte));
  return sum;
}

GPU_FUNCTION float
read_component (GPU_SOURCE source, const GpuWarp *warp, int c, int layout, Spot spot, bool nearest)
{
  bool deep = layout == GPU_WARP_SHORTS;
  uint taps[4];

  load_taps (source, warp->inputs[c], layout < GPU_WARP_BYTES ? 1 : warp->inputs[c].x_step,
      deep ? 2 : 1, spot, nearest, taps);
  return blend (taps, spot, -1, deep ? ~0u << warp->input_type.shift : ~0u, nearest);
}

/* The input's components at an item's points, in the units that the matrix takes. */
GPU_FUNCTION void
read_pixels (GPU_SOURCE source, const GpuWarp *warp, int input_mask, int layout,
    const Point *points, bool nearest, float (*values)[4])
{
  UNROLL_ROWS
  for (int i = 0; i < GPU_WARP_ROWS; i++) {
    Spot spot = find_spot (&warp->grids[0], points[i], nearest);
    uint taps[4];

    if (layout == GPU_WARP_WORDS) {
      load_taps (source, warp->inputs[0], 4, 4, spot, nearest, taps);
      GPU_UNROLL
      for (int c = 0; c < 4; c++) {
        if (c < 3 || (input_mask & 8))
          values[i][c] = blend (taps, spot, warp->places[c] & 3, 0, nearest);
      }
      continue;
    }

    bool any = layout >= GPU_WARP_BYTES;
    Spot second = find_spot (&warp->grids[1], points[i], nearest);
    if (!any || (input_mask & 1))
      values[i][0] = read_component (source, warp, 0, layout, spot, nearest);
    if (layout == GPU_WARP_PAIRS) {
      load_taps (source, warp->inputs[1], 2, 2, second, nearest, taps);
      values[i][1] = blend (taps, second, warp->places[1] & 1, 0, nearest);
      values[i][2] = blend (taps, second, warp->places[2] & 1, 0, nearest);
    } else if (!any || (input_mask & 6)) {
      values[i][1] = read_component (source, warp, 1, layout, second, nearest);
      values[i][2] = read_component (source, warp, 2, layout, second, nearest);
    }
    if (any && (input_mask & 8))
      values[i][3] = read_component (source, warp, 3, layout, spot, nearest);
  }
}

/* Output component `c`, from 0 to 1. */
GPU_FUNCTION float
convert (const GpuWarp *warp, int c, const float *values, float share)
{
  const float *row = warp->rows[c];
  float beyond_border = row[3];

  GPU_UNROLL
  for (int k = 0; k < (c == 3 ? 1 : 3); k++)
    beyond_border += GPU_TINY_REST * row[k] * values[c == 3 ? 3 : k];
  return gpu_saturate (share * beyond_border + warp->border_fractions[c]);
}

GPU_FUNCTION void
write_component (GPU_GLOBAL uchar *first, int y_step, int rows, GpuSampleType type, int known_type,
    const float *fractions)
{
  type.type = known_type;
  UNROLL_ROWS
  for (int i = 0; i < GPU_WARP_ROWS; i++) {
    if (i < rows && known_type == GPU_UINT8)
      first[i * y_step] = (uchar) gpu_make_byte (fractions[i]);
    else if (i < rows)
      gpu_store_sample (
          first + i * y_step, type, fractions[i] * (type.greatest - type.least) + type.least);
  }
}

GPU_FUNCTION void
write_pixels (GPU_DESTINATION destination, const GpuWarp *warp, int output_mask, int x, int y,
    int rows, float (*values)[4], const float *shares)
{
  if (warp->order) {
    GPU_GLOBAL uchar *first = locate (destination, warp->outputs[0], x, y);

    UNROLL_ROWS
    for (int i = 0; i < GPU_WARP_ROWS; i++) {
      uint bytes[4];

      GPU_UNROLL
      for (int c = 0; c < 4; c++)
        bytes[c] = gpu_make_byte (convert (warp, c, values[i], shares[i]));
      if (i < rows)
        *(GPU_GLOBAL uint *) (first + i * warp->outputs[0].y_step) =
            gpu_pick_bytes (gpu_pick_bytes (bytes[0], bytes[1], 0x40),
                gpu_pick_bytes (bytes[2], bytes[3], 0x40), warp->order + (warp->order & 0x2222));
    }
    return;
  }

  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (!(output_mask & (1 << c)))
      continue;

    GpuSampleType type = warp->output_type;
    GPU_GLOBAL uchar *first = locate (destination, warp->outputs[c], x, y);
    float fractions[GPU_WARP_ROWS];

    UNROLL_ROWS
    for (int i = 0; i < GPU_WARP_ROWS; i++)
      fractions[i] = convert (warp, c, values[i], shares[i]);
    if (type.type == GPU_UINT8)
      write_component (first, warp->outputs[c].y_step, rows, type, GPU_UINT8, fractions);
    else if (type.type == GPU_FLOAT32)
      write_component (first, warp->outputs[c].y_step, rows, type, GPU_FLOAT32, fractions);
    else
      write_component (first, warp->outputs[c].y_step, rows, type, type.type, fractions);
  }
}

GPU_FUNCTION void
make_samples (GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp *warp, bool nearest)
{
  bool chroma = GPU_GROUP_Y >= warp->second_job;
  GpuWarpJob job = warp->jobs[0];
  int x = GPU_GROUP_X * GPU_WARP_WIDTH + GPU_ITEM_X;
  int y = ((GPU_GROUP_Y - (chroma ? warp->second_job : 0)) * GPU_WARP_HEIGHT + GPU_ITEM_Y) *
      GPU_WARP_ROWS;
  Point points[GPU_WARP_ROWS];
  float values[GPU_WARP_ROWS][4] = { { 0.0f } }, shares[GPU_WARP_ROWS], any_share = 0.0f;

  if (chroma)
    job = warp->jobs[1];
  if (x >= job.size[0] || y >= job.size[1])
    return;

  if (warp->map.distortion == GPU_DISTORTION_NONE) {
    UNROLL_ROWS
    for (int i = 0; i < GPU_WARP_ROWS; i++)
      points[i] = find_source (&warp->map, &job, (float) x, (float) y + (float) i, false);
  } else {
    UNROLL_ROWS
    for (int i = 0; i < GPU_WARP_ROWS; i++)
      points[i] = find_source (&warp->map, &job, (float) x, (float) y + (float) i, true);
  }
  UNROLL_ROWS
  for (int i = 0; i < GPU_WARP_ROWS; i++) {
    shares[i] = find_share (&warp->grids[0], points[i], chroma ? 2.0f : 1.0f, nearest);
    any_share += shares[i];
  }

  /* Each layout has its own copy of the loop, with constant steps. */
  GPU_UNROLL
  for (int layout = 0; layout <= GPU_WARP_SHORTS; layout++) {
    if (layout == warp->layout && any_share > 0.0f)
      read_pixels (source, warp, job.input_mask, layout, points, nearest, values);
  }
  write_pixels (destination, warp, job.output_mask, x, y, job.size[1] - y, values, shares);
}

GPU_WARP_KERNEL (warp_colors) { make_samples (destination, source, &warp, false); }

GPU_WARP_KERNEL (warp_colors_nearest) { make_samples (destination, source, &warp, true); }
