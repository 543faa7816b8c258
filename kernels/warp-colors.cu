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
/* Gives sums the same unit, whether or not the device reads samples as subnormal floats. */
#define WEIGHT (GPU_TINY_SCALE * (GPU_TINY_REST * GPU_WARP_UNIT))

/* The top left of four taps, and their weights in reading order, times WEIGHT. */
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

  float lower = fractions[1] * WEIGHT, upper = WEIGHT - lower;
  Spot spot = { firsts[0], firsts[1],
    { upper - upper * fractions[0], upper * fractions[0], lower - lower * fractions[0],
        lower * fractions[0] } };
  return spot;
}

/* Whether a point lies within so many pixels of the frame, or so far inside it if that is below 0.
 */
GPU_FUNCTION bool
is_within (const GpuWarp *warp, Point p, float pixels)
{
  return (fabs (p.x - warp->middle[0]) < warp->radii[0] + pixels) &
      (fabs (p.y - warp->middle[1]) < warp->radii[1] + pixels);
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

/* Output component `c`, from 0 to 1. Only at the `edge` is the picture's share less than 1. */
GPU_FUNCTION float
convert (const GpuWarp *warp, int c, const float *values, bool edge, float share)
{
  float sum = warp->rows[c][3], border = warp->border_fractions[c];

  GPU_UNROLL
  for (int k = 0; k < (c == 3 ? 1 : 3); k++)
    sum += warp->rows[c][k] * values[c == 3 ? 3 : k];
  return gpu_saturate (edge ? share * (sum - border) + border : sum);
}

GPU_FUNCTION GPU_GLOBAL uchar *
find_output (GPU_GLOBAL uchar *destination, GpuAddress plane, int x, int y, int row)
{
  return destination + plane.offset + (uint) (y * plane.y_step + x * plane.x_step) +
      (gpu_long) row * plane.y_step;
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

/* Stores a column of pixels component by component, as samples of `size` bytes. */
GPU_FUNCTION void
write_components (GPU_DESTINATION destination, const GpuWarp *warp, int output_mask, int size,
    int x, int y, int rows, float (*values)[4], bool edge, float share)
{
  GpuSampleType type = warp->output_type;
  /* Adding this rounds, and leaves a code, signed or not, in the low bits. */
  float rounder = 0x1p23f - type.least, span = type.greatest - type.least;

  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (!(output_mask & (1 << c)))
      continue;
    UNROLL_ROWS
    for (int i = 0; i < rows; i++) {
      GPU_GLOBAL uchar *sample = find_output (destination, warp->outputs[c], x, y, i);
      float fraction = convert (warp, c, values[i], edge, share);
      uint code = gpu_float_bits (fraction * span + rounder);

      if (size == 1)
        *sample = (uchar) code;
      else if (size == 4)
        *(GPU_GLOBAL float *) sample = fraction;
      else if (type.type == GPU_FLOAT16)
        gpu_store_half (sample, fraction);
      else
        *(GPU_GLOBAL ushort *) sample = (ushort) (code << type.shift);
    }
  }
}

GPU_FUNCTION void
write_pixels (GPU_DESTINATION destination, const GpuWarp *warp, int output_mask, int x, int y,
    int rows, float (*values)[4], bool edge, float share)
{
  int type = warp->output_type.type;

  if (warp->whole_pixels && type == GPU_UINT8) {
    UNROLL_ROWS
    for (int i = 0; i < rows; i++) {
      uint bytes[4];

      GPU_UNROLL
      for (int c = 0; c < 4; c++)
        bytes[c] = gpu_make_byte (convert (warp, c, values[i], edge, share));
      *(GPU_GLOBAL uint *) find_output (destination, warp->outputs[0], x, y, i) =
          gpu_pick_bytes (gpu_pick_bytes (bytes[0], bytes[1], 0x40),
              gpu_pick_bytes (bytes[2], bytes[3], 0x40), warp->order + (warp->order & 0x2222));
    }
  } else if (warp->whole_pixels) {
    UNROLL_ROWS
    for (int i = 0; i < rows; i++) {
      float pixel[4];

      GPU_UNROLL
      for (int c = 0; c < 4; c++)
        pixel[c] = convert (warp, c, values[i], edge, share);
      write_floats (find_output (destination, warp->outputs[0], x, y, i), warp, pixel);
    }
  } else if (type == GPU_UINT8 || type == GPU_INT8) {
    write_components (destination, warp, output_mask, 1, x, y, rows, values, edge, share);
  } else if (type == GPU_FLOAT32) {
    write_components (destination, warp, output_mask, 4, x, y, rows, values, edge, share);
  } else {
    write_components (destination, warp, output_mask, 2, x, y, rows, values, edge, share);
  }
}

/* One sample of each of a job's components, where the border may show. */
GPU_FUNCTION void
make_edge (GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp *warp,
    const GpuWarpJob *job, int x, int y, bool chroma, bool nearest, bool outside)
{
  float values[1][4] = { { 0.0f } }, share = 0.0f;

  if (!outside) {
    Point p = find_source (&warp->map, job, (float) x, (float) y, true);

    share = find_share (&warp->grids[0], p, chroma ? 2.0f : 1.0f, nearest);
    if (warp->layout == GPU_WARP_SHORTS)
      read_pixel (source, warp, job->input_mask, GPU_WARP_SHORTS, p, nearest, false, values[0]);
    else
      read_pixel (source, warp, job->input_mask, GPU_WARP_BYTES, p, nearest, false, values[0]);
  }
  write_pixels (destination, warp, job->output_mask, x, y, 1, values, true, share);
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

  bool inside = y + GPU_WARP_ROWS <= job.size[1], outside = true;
  UNROLL_ROWS
  for (int i = 0; i < GPU_WARP_ROWS; i++)
    inside &= is_within (warp, points[i], -MARGIN);
  if (inside) {
    /* Each layout has its own copy of the loop, with constant steps. */
    GPU_UNROLL
    for (int layout = 0; layout <= GPU_WARP_SHORTS; layout++) {
      if (layout != warp->layout)
        continue;
      UNROLL_ROWS
      for (int i = 0; i < GPU_WARP_ROWS; i++)
        read_pixel (source, warp, job.input_mask, layout, points[i], nearest, true, values[i]);
    }
    write_pixels (destination, warp, job.output_mask, x, y, GPU_WARP_ROWS, values, false, 1.0f);
    return;
  }

  UNROLL_ROWS
  for (int i = 0; i < GPU_WARP_ROWS; i++)
    outside &= !is_within (warp, points[i], MARGIN);
  GPU_NO_UNROLL
  for (int row = y; row < min (y + GPU_WARP_ROWS, job.size[1]); row++)
    make_edge (destination, source, warp, &job, x, row, chroma, nearest, outside);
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
