/* What the kernels that convert to and from 4:2:0 have in place of a job; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel-params.h"
#include "kernels/tone-params.h"

/* Their groups, with an item for each square block of pixels, or for a strip of that width. */
#define GPU_420_WIDTH 32
#define GPU_420_HEIGHT 4
#define GPU_420_BLOCK 4
/* How many strips fit a multiprocessor. */
#define GPU_420_STRIPS 640

/* Where the samples of a component lie in an image below 4 GiB, in bytes. */
typedef struct
{
  unsigned int offset;
  unsigned int x_step;
  unsigned int y_step;
} GpuBlockPlane;

/* Arrays of two are by axis. */
typedef struct GPU_ALIGNED
{
  int width;
  int height;
  /* The image that has a pixel for each luma sample, or the deep luma, and the 8-bit YUV. */
  GpuBlockPlane full;
  GpuBlockPlane yuv[3];
  /* Of four-byte RGB: whether its rows are 16 bytes apart, and the bits before its colours. */
  int aligned;
  int rotation;
  /* Gives 0 to 1, with the colours in the order in which the kernel has them. */
  float matrix[3][4];
  /* The share of the chroma sample before an even pixel, and of that after an odd one. */
  float shares[2][2];
  /* The weights of chroma sample j's pixels, from 2j - 1 on. */
  int filters[2][4];
  int cosited[2];

  /* The pairs of rows in a strip. */
  int steps;
  /* A cell's bytes, for gpu_pick_bytes(). */
  unsigned int order;
  /* The lowest bit of each of a cell's colours. */
  int places[3];
  /* The greatest demosaiced value, or the bits that count in a cell's field or in a deep sample. */
  int greatest;
} GpuConversion;

typedef struct GPU_ALIGNED
{
  GpuConversion plain;
  GpuBlockPlane chroma[2];
  /* From the source's words to R', G' and B' in 0 to 1. R' has no factor for U, and B' none for V.
   */
  float before[3][4];
  GpuTone tone;
} GpuTonedConversion;
