/* Bilinear and nearest warps of integer pictures into any other colours, layout or type.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/warp.h"

/* A GPU gains by having the loads of all rows under way together. A CPU has one kernel for both
 * filters, and with more code would only compile longer.
 */
#if !defined(__CUDACC__) && GPU_WANTS(3)
#define UNROLL_ROWS GPU_NO_UNROLL
#define ONE_TAP(nearest) false
#else
#define UNROLL_ROWS GPU_UNROLL
#define ONE_TAP(nearest) (nearest)
#endif

/* So many pixels inside the frame's edge the taps of every plane are usable, and so many outside it
 * nothing of the picture shows. */
#define MARGIN 2.0f

/* The top left of four taps, and their weights in reading order, times GPU_TINY_SCALE. */
typedef struct
{
  int x;
  int y;
  float weights[4];
} Spot;

/* Where taps may be outside, a position beyond the last sample stays on it. */
GPU_FUNCTION Spot
find_spot (const GpuWarpGrid *grid, Point p, bool nearest, bool inside)
{
  float at[2] = { p.x, p.y }, fractions[2];
  int firsts[2];

  GPU_UNROLL
  for (int axis = 0; axis < 2; axis++) {
    float position = at[axis] * grid->scale[axis] + grid->shift[axis];

    if (!inside)
      position = fmin (fmax (position, 0.0f), (float) (grid->size[axis] - 1));
    firsts[axis] = (int) (nearest ? position + 0.5f : position);
    if (!inside && !nearest)
      firsts[axis] = min (firsts[axis], grid->size[axis] - 2);
    fractions[axis] = nearest ? 0.0f : position - (float) firsts[axis];
  }

  float lower = fractions[1] * GPU_TINY_SCALE, upper = GPU_TINY_SCALE - lower;
  Spot spot = { firsts[0], firsts[1],
    { upper - upper * fractions[0], upper * fractions[0], lower - lower * fractions[0],
        lower * fractions[0] } };
  return spot;
}

/* How far inside the frame's nearest edge a point lies. */
GPU_FUNCTION float
find_depth (const GpuWarpGrid *frame, Point p)
{
  float x = 0.5f * (float) frame->size[0], y = 0.5f * (float) frame->size[1];

  return fmin (
      x - fabs (p.x + (frame->shift[0] + 0.5f - x)), y - fabs (p.y + (frame->shift[1] + 0.5f - y)));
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

/* The taps of a spot, which are `size` bytes each and `skip` bytes into their pixels. */
GPU_FUNCTION void
load_taps (GPU_SOURCE source, GpuAddress plane, int x_step, int skip, int size, Spot spot,
    bool nearest, uint *taps)
{
  uint index = (uint) (spot.y * plane.y_step + spot.x * x_step);

  GPU_UNROLL
  for (int k = 0; k < 4; k++) {
    int corner = nearest ? 0 : k;
    GPU_SOURCE tap = source + (plane.offset + (corner >> 1) * plane.y_step) + index +
        (corner & 1) * x_step + skip;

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
  for (int k = 0; k < (ONE_TAP (nearest) ? 1 : 4); k++)
    sum += spot.weights[k] *
        (byte < 0 ? gpu_tiny_from_short (taps[k] & mask) : gpu_tiny_from_byte (taps[k], byte));
  return sum;
}

GPU_FUNCTION float
read_component (GPU_SOURCE source, const GpuWarp *warp, int c, int layout, Spot spot, bool nearest)
{
  bool deep = layout == GPU_WARP_SHORTS;
  uint taps[4];

  load_taps (source, warp->inputs[c], layout < GPU_WARP_BYTES ? 1 : warp->inputs[c].x_step, 0,
      deep ? 2 : 1, spot, nearest, taps);
  return blend (taps, spot, -1, deep ? ~0u << warp->input_type.shift : ~0u, nearest);
}

/* The input's components at a point, in the units that the matrix takes. */
GPU_FUNCTION void
read_pixel (GPU_SOURCE source, const GpuWarp *warp, int input_mask, int layout, Point p,
    bool nearest, bool inside, float *values)
{
  Spot spot = find_spot (&warp->grids[0], p, nearest, inside);
  Spot second = find_spot (&warp->grids[1], p, nearest, inside);
  bool any = layout >= GPU_WARP_BYTES;
  uint taps[4];

  if (layout <= GPU_WARP_ALPHA_WORDS) {
    load_taps (source, warp->packed, 4, 0, 4, spot, nearest, taps);
    GPU_UNROLL
    for (int c = 0; c < (layout == GPU_WARP_WORDS ? 3 : 4); c++)
      values[c] = blend (taps, spot, warp->places[c] & 3, 0, nearest);
  } else if (layout == GPU_WARP_TRIPLES) {
    float bytes[3];

    GPU_UNROLL
    for (int k = 0; k < 3; k++) {
      load_taps (source, warp->packed, 3, k, 1, spot, nearest, taps);
      bytes[k] = blend (taps, spot, -1, ~0u, nearest);
    }
    values[0] = warp->places[0] ? bytes[2] : bytes[0];
    values[1] = bytes[1];
    values[2] = warp->places[0] ? bytes[0] : bytes[2];
  } else {
    if (!any || (input_mask & 1))
      values[0] = read_component (source, warp, 0, layout, spot, nearest);
    if (layout == GPU_WARP_PAIRS) {
      load_taps (source, warp->packed, 2, 0, 2, second, nearest, taps);
      values[1] = blend (taps, second, warp->places[1] & 1, 0, nearest);
      values[2] = blend (taps, second, warp->places[2] & 1, 0, nearest);
    } else if (!any || (input_mask & 6)) {
      values[1] = read_component (source, warp, 1, layout, second, nearest);
      values[2] = read_component (source, warp, 2, layout, second, nearest);
    }
    if (any && (input_mask & 8))
      values[3] = read_component (source, warp, 3, layout, spot, nearest);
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
write_component (GPU_GLOBAL uchar *first, int y_step, int rows, int most, GpuSampleType type,
    int known_type, const float *fractions)
{
  type.type = known_type;
  UNROLL_ROWS
  for (int i = 0; i < most; i++) {
    if (i < rows && known_type == GPU_UINT8)
      first[(uint) (i * y_step)] = (uchar) gpu_make_byte (fractions[i]);
    else if (i < rows)
      gpu_store_sample (first + (uint) (i * y_step), type,
          fractions[i] * (type.greatest - type.least) + type.least);
  }
}

/* A pixel of three or four floats, in as few stores as its address allows. */
GPU_FUNCTION void
write_floats (GPU_GLOBAL uchar *first, const GpuWarp *warp, const float *pixel)
{
  bool odd = ((size_t) first & 4) != 0;

  if (warp->outputs[0].x_step == 16) {
    *(GPU_GLOBAL float4 *) first = GPU_FLOAT4 (pixel[0], pixel[1], pixel[2], pixel[3]);
  } else {
    *(GPU_GLOBAL float2 *) (first + (odd ? 4 : 0)) =
        GPU_FLOAT2 (odd ? pixel[1] : pixel[0], odd ? pixel[2] : pixel[1]);
    *(GPU_GLOBAL float *) (first + (odd ? 0 : 8)) = odd ? pixel[0] : pixel[2];
  }
}

/* Stores the first `rows` of a column of `most` pixels, which is a constant. */
GPU_FUNCTION void
write_pixels (GPU_DESTINATION destination, const GpuWarp *warp, int output_mask, int x, int y,
    int rows, int most, float (*values)[4], float share)
{
  if (warp->whole_pixels) {
    GPU_GLOBAL uchar *first = locate (destination, warp->outputs[0], x, y);
    float pixels[GPU_WARP_ROWS][4];

    UNROLL_ROWS
    for (int i = 0; i < most; i++) {
      GPU_UNROLL
      for (int c = 0; c < 4; c++)
        pixels[i][c] = convert (warp, c, values[i], share);
    }
    if (warp->output_type.type == GPU_FLOAT32) {
      UNROLL_ROWS
      for (int i = 0; i < most; i++) {
        if (i < rows)
          write_floats (first + (uint) (i * warp->outputs[0].y_step), warp, pixels[i]);
      }
      return;
    }
    UNROLL_ROWS
    for (int i = 0; i < most; i++) {
      uint low = gpu_pick_bytes (gpu_make_byte (pixels[i][0]), gpu_make_byte (pixels[i][1]), 0x40);
      uint high = gpu_pick_bytes (gpu_make_byte (pixels[i][2]), gpu_make_byte (pixels[i][3]), 0x40);
      uint word = gpu_pick_bytes (low, high, warp->order + (warp->order & 0x2222));

      if (i < rows)
        *(GPU_GLOBAL uint *) (first + (uint) (i * warp->outputs[0].y_step)) = word;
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
    for (int i = 0; i < most; i++)
      fractions[i] = convert (warp, c, values[i], share);
    if (type.type == GPU_UINT8)
      write_component (first, warp->outputs[c].y_step, rows, most, type, GPU_UINT8, fractions);
    else if (type.type == GPU_FLOAT32)
      write_component (first, warp->outputs[c].y_step, rows, most, type, GPU_FLOAT32, fractions);
    else
      write_component (first, warp->outputs[c].y_step, rows, most, type, type.type, fractions);
  }
}

/* One sample of each of a job's components, where the border may show. */
GPU_FUNCTION void
make_edge (GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp *warp,
    const GpuWarpJob *job, int x, int y, bool chroma, bool nearest)
{
  Point p = find_source (&warp->map, job, (float) x, (float) y, true);
  float share = find_share (&warp->grids[0], p, chroma ? 2.0f : 1.0f, nearest);
  float values[1][4] = { { 0.0f } };

  if (share != 0.0f && warp->layout == GPU_WARP_SHORTS)
    read_pixel (source, warp, job->input_mask, GPU_WARP_SHORTS, p, nearest, false, values[0]);
  else if (share != 0.0f)
    read_pixel (source, warp, job->input_mask, GPU_WARP_BYTES, p, nearest, false, values[0]);
  write_pixels (destination, warp, job->output_mask, x, y, 1, 1, values, share);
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
  float values[GPU_WARP_ROWS][4] = { { 0.0f } };
  bool inside = true, outside = true;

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
    float depth = find_depth (&warp->grids[0], points[i]);

    inside &= depth > MARGIN;
    outside &= depth < -MARGIN;
  }

  if (!inside && !outside) {
    GPU_NO_UNROLL
    for (int row = y; row < min (y + GPU_WARP_ROWS, job.size[1]); row++)
      make_edge (destination, source, warp, &job, x, row, chroma, nearest);
    return;
  }

  /* Each layout has its own copy of the loop, with constant steps. */
  GPU_UNROLL
  for (int layout = 0; layout <= GPU_WARP_SHORTS; layout++) {
    if (layout != warp->layout || outside)
      continue;
    UNROLL_ROWS
    for (int i = 0; i < GPU_WARP_ROWS; i++)
      read_pixel (source, warp, job.input_mask, layout, points[i], nearest, true, values[i]);
  }
  write_pixels (destination, warp, job.output_mask, x, y, job.size[1] - y, GPU_WARP_ROWS, values,
      outside ? 0.0f : 1.0f);
}

#define COLORS_KERNEL(name, nearest) \
  GPU_DENSE_KERNEL (GPU_WARP_WIDTH, GPU_WARP_HEIGHT, 1024) \
  void name (GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp warp) \
  { \
    make_samples (destination, source, &warp, nearest); \
  }

#if GPU_WANTS(1)
COLORS_KERNEL (warp_colors, false)
#endif
#if GPU_WANTS(2)
COLORS_KERNEL (warp_colors_nearest, true)
#endif
#if !defined(__CUDACC__) && GPU_WANTS(3)
COLORS_KERNEL (warp_colors_on_cpu, warp.nearest)
#endif
