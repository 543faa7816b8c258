/* The blending kernel's parameters and its table; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel-params.h"

/* The groups, with an item for each sample, and the pixels on a side of a tile. */
#define GPU_BLEND_WIDTH 32
#define GPU_BLEND_HEIGHT 4
#define GPU_BLEND_TILE 64

/* A layer that is in the destination already, unless a later one of its kind hides it. */
#define GPU_BLEND_OPAQUE 0
/* One with the same alpha everywhere, which is sampled as the destination is. */
#define GPU_BLEND_EVEN 1
/* One with an alpha for each pixel, and every component at full size. */
#define GPU_BLEND_OWN_ALPHA 2

/* The table starts with these, from the bottom up. */
typedef struct GPU_ALIGNED
{
  /* Floats in the destination's units, addressed from the destination's corner. */
  GpuAddress samples[4];
  int left;
  int top;
  int right;
  int bottom;
  int kind;
  float alpha;
} GpuBlendLayer;

/* A tile that a translucent layer touches, and where the indices of all its layers are. */
typedef struct GPU_ALIGNED
{
  int left;
  int top;
  int first;
  int count;
} GpuBlendTile;

typedef struct GPU_ALIGNED
{
  GpuSampleType type;
  GpuAddress outputs[4];
  int width;
  int height;
  /* log2 of the chroma's subsampling. */
  int sub[2];
  /* A bit for each component that is written: those at full size, and the others. */
  int masks[2];
  /* The words of the table at which these start. */
  int tiles;
  int indices;
  float background_alpha;
} GpuBlend;
