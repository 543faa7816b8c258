/* The colour map kernels' parameters; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel-params.h"

/* A group has an item for each colour of a map. At most as many groups measure a range. */
#define GPU_COLORMAP_SIZE 256
#define GPU_COLORMAP_TILE_ROWS 8

#define GPU_PALETTE_SIZE 17

typedef struct GPU_ALIGNED
{
  GpuSampleType type;
  GpuAddress source;
  /* Four bytes a pixel. */
  GpuAddress destination;
  int width;
  int height;
  /* How many groups measure the range; with none, it is `least` to `greatest`. */
  int n_parts;
  float least;
  float greatest;
  int classes;
  unsigned int black;
} GpuColormap;
