/* How much of a pixel the cells of an object's mask cover.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/draw-shade.h"

/* The bits of nine cells or more, from one that may be a column or a row outside the grid. */
GPU_FUNCTION uint
get_cells (GPU_GLOBAL const uchar *bits, int stride, int column, int row)
{
  GPU_GLOBAL const uchar *at = bits + (row + 1) * stride + ((column + 8) >> 3);

  return ((uint) at[0] | (uint) at[1] << 8) >> (column & 7);
}

/* A cell's bit between those of its neighbours in the row. */
#define get_three_cells(bits, stride, column, row) (get_cells (bits, stride, (column) -1, row) & 7u)

/* The share of a cell that is both in its part from `u` to `v` and in the triangle at its corner
 * (0, 0), which reaches to the middle of two sides. */
GPU_FUNCTION float
get_corner_share (float u0, float u1, float v0, float v1)
{
  float width = u1 - u0, height = v1 - v0, depth = fmax (0.5f - u0 - v0, 0.0f);
  float right = fmax (depth - width, 0.0f), below = fmax (depth - height, 0.0f);

  return depth >= width + height ? width * height
                                 : 0.5f * (depth * depth - right * right - below * below);
}

/* A cell that is set loses a corner which no other such cell touches, and one that is not gains a
 * corner between two that are. `rows` has the three cells above, around and below it. */
GPU_FUNCTION float
get_cell_share (const uint *rows, float u0, float u1, float v0, float v1)
{
  bool set = rows[1] & 2u;
  float share = set ? (u1 - u0) * (v1 - v0) : 0.0f;

  if (set ? (rows[1] & 5u) == 5u : (rows[1] & 5u) == 0u)
    return share;
  GPU_UNROLL
  for (int corner = 0; corner < 4; corner++) {
    bool right = corner & 1, below = corner & 2;
    uint side = right ? 4u : 1u, next = below ? rows[2] : rows[0];

    if (set ? !(rows[1] & side) && !(next & (side | 2u)) : (rows[1] & side) && (next & 2u))
      share += (set ? -1.0f : 1.0f) *
          get_corner_share (right ? 1.0f - u1 : u0, right ? 1.0f - u0 : u1, below ? 1.0f - v1 : v0,
              below ? 1.0f - v0 : v1);
  }
  return share;
}

/* The pixel counts from the grid's start, and lies on it. */
GPU_FUNCTION float
get_smooth_share (const GpuDrawGrid *grid, GPU_GLOBAL const uchar *bits, int x, int y)
{
  float left = (float) x * grid->cells_per_pixel[0], right = left + grid->cells_per_pixel[0];
  float top = (float) y * grid->cells_per_pixel[1], bottom = top + grid->cells_per_pixel[1];
  int stride = GPU_DRAW_GRID_STRIDE (grid->cells[0]);
  float covered = 0.0f, all = 0.0f;

  GPU_NO_UNROLL
  for (int row = (int) top; (float) row < bottom && row < grid->cells[1]; row++) {
    float v0 = fmax (top - (float) row, 0.0f), v1 = fmin (bottom - (float) row, 1.0f);

    GPU_NO_UNROLL
    for (int column = (int) left; (float) column < right && column < grid->cells[0]; column++) {
      float u0 = fmax (left - (float) column, 0.0f), u1 = fmin (right - (float) column, 1.0f);
      uint rows[3] = { get_three_cells (bits, stride, column, row - 1),
        get_three_cells (bits, stride, column, row),
        get_three_cells (bits, stride, column, row + 1) };

      covered += get_cell_share (rows, u0, u1, v0, v1);
      all += (u1 - u0) * (v1 - v0);
    }
  }
  /* Rounding leaves neither a trace outside nor a gap inside. */
  return covered < 1e-4f * all ? 0.0f : covered >= 0.9999f * all ? 1.0f : covered / all;
}

/* In whole numbers, so that no touched pixel is missed. */
GPU_FUNCTION bool
touches_cells (const GpuDrawGrid *grid, GPU_GLOBAL const uchar *bits, int x, int y)
{
  int stride = GPU_DRAW_GRID_STRIDE (grid->cells[0]), first = x * grid->cells[0] / grid->size[0];

  GPU_NO_UNROLL
  for (int row = y * grid->cells[1] / grid->size[1]; row * grid->size[1] < (y + 1) * grid->cells[1];
       row++) {
    GPU_NO_UNROLL
    for (int column = first; column * grid->size[0] < (x + 1) * grid->cells[0]; column++) {
      if (get_three_cells (bits, stride, column, row) & 2u)
        return true;
    }
  }
  return false;
}

/* Whether the quad lies on the grid, with all of its cells `set` or all not, and so their
 * neighbours.
 */
GPU_FUNCTION bool
is_uniform (const GpuDrawGrid *grid, GPU_GLOBAL const uchar *bits, const Quad *quad, bool *set)
{
  int x = quad->x[0] - grid->start[0], right = quad->x[1] + 1 - grid->start[0];
  int y = quad->y[0] - grid->start[1], bottom = quad->y[1] + 1 - grid->start[1];
  int first = (int) ((float) x * grid->cells_per_pixel[0]) - 1,
      last = min ((int) ((float) right * grid->cells_per_pixel[0]) + 1, grid->cells[0]);
  int top = (int) ((float) y * grid->cells_per_pixel[1]) - 1,
      lowest = min ((int) ((float) bottom * grid->cells_per_pixel[1]) + 1, grid->cells[1]);

  if ((x | y) < 0 || right > grid->size[0] || bottom > grid->size[1] || last - first > 8)
    return false;

  uint wanted = (2u << (last - first)) - 1, any = 0, all = wanted;
  GPU_NO_UNROLL
  for (int row = top; row <= lowest; row++) {
    uint cells = get_cells (bits, GPU_DRAW_GRID_STRIDE (grid->cells[0]), first, row);

    any |= cells;
    all &= cells;
  }
  *set = all == wanted;
  return *set || !(any & wanted);
}

/* Gives each pixel's share of the grid at `record`, and returns whether any has one. */
GPU_FUNCTION bool
cover_with_cells (GPU_GLOBAL const uchar *record, bool smooth, const Quad *quad, float *shares)
{
  GpuDrawGrid grid = *(GPU_GLOBAL const GpuDrawGrid *) record;
  GPU_GLOBAL const uchar *bits = record + sizeof grid;
  bool any = false, set;

  if (is_uniform (&grid, bits, quad, &set)) {
    shares[0] = shares[1] = shares[2] = shares[3] = 1.0f;
    return set;
  }

  GPU_NO_UNROLL
  for (int i = 0; i < 4; i++) {
    int x = (i & 1 ? quad->x[1] : quad->x[0]) - grid.start[0];
    int y = (i & 2 ? quad->y[1] : quad->y[0]) - grid.start[1];
    float share = 0.0f;

    if (x >= 0 && x < grid.size[0] && y >= 0 && y < grid.size[1])
      share = smooth                          ? get_smooth_share (&grid, bits, x, y)
          : touches_cells (&grid, bits, x, y) ? 1.0f
                                              : 0.0f;
    any |= share > 0.0f;
    GPU_UNROLL
    for (int k = 0; k < 4; k++)
      shares[k] = k == i ? share : shares[k];
  }
  return any;
}
