/* The demosaicing filter of Malvar, He and Cutler (2004) in whole numbers, and a mosaic's edges.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/shim.h"

/* Mirrors without repeating the edge, which keeps each sample's colour. */
GPU_FUNCTION int
gpu_mirror (int i, int size)
{
  i = i < 0 ? -i : i;
  i = i >= size ? 2 * size - 2 - i : i;
  return min (i < 0 ? -i : i, size - 1);
}

/* Gives the colours at a sample in sixteenths of a code, not clamped: that of the even rows, green,
 * and that of the odd rows. The last three arguments are constants. */
GPU_FUNCTION void
gpu_demosaic (int colors[3], const int *at, int pitch, bool green, bool odd_row)
{
  int near_x = at[-1] + at[1], near_y = at[-pitch] + at[pitch];
  int far_x = at[-2] + at[2], far_y = at[-2 * pitch] + at[2 * pitch];
  int corners = (at[-pitch - 1] + at[-pitch + 1]) + (at[pitch - 1] + at[pitch + 1]);
  int in_row = odd_row ? 2 : 0;

  if (green) {
    int both = 10 * *at - 2 * corners;

    colors[in_row] = both + 8 * near_x - 2 * far_x + far_y;
    colors[1] = 16 * *at;
    colors[2 - in_row] = both + 8 * near_y - 2 * far_y + far_x;
  } else {
    colors[in_row] = 16 * *at;
    colors[1] = 8 * *at + 4 * (near_x + near_y) - 2 * (far_x + far_y);
    colors[2 - in_row] = 12 * *at + 4 * corners - 3 * (far_x + far_y);
  }
}
