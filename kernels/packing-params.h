/* The parameters of the kernels that unpack and pack samples; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/types.h"

#define GPU_PACKING_WIDTH 64
#define GPU_PACKING_HEIGHT 4

/* The shapes of cells: a number, the bytes and the samples in a cell, the bytes in an unpacked
 * sample, and the cells that an item takes. */
/* clang-format off */
#define GPU_FOR_CELLS(F) \
  F (0, 2, 1, 2, 8) F (1, 2, 4, 1, 4) F (2, 3, 4, 1, 4) F (3, 4, 3, 2, 4) F (4, 4, 4, 2, 2) \
  F (5, 5, 4, 2, 4)
/* clang-format on */

/* Scales are in units of 2 to the minus this. */
#define GPU_PACKING_PLACES 20

#define gpu_rescale_code(code, scale) \
  (((code) * (scale) + (1u << (GPU_PACKING_PLACES - 1))) >> GPU_PACKING_PLACES)

/* For each sample of a cell: its lowest bit, its greatest code there, and the factor between its
 * codes in the two images. */
typedef struct
{
  int places[4];
  unsigned int masks[4];
  unsigned int scales[4];
} GpuFields;

/* A plane of one of the two images, in bytes. */
typedef struct GPU_ALIGNED
{
  gpu_long offset;
  int stride;
  int row_size;
} GpuPackingRows;

typedef struct GPU_ALIGNED
{
  GpuPackingRows from;
  GpuPackingRows to;
  int rows;
  /* The first of its rows of groups. */
  int first_group;
  /* Unless 0, the byte of an unpacked row at which a word lies that the packed row has no room for,
   * and the byte of the word that it repeats. */
  int lacking;
  int repeated;
} GpuPackingPlane;

typedef struct GPU_ALIGNED
{
  GpuPackingPlane planes[4];
  /* From one picture of a batch to the next. */
  gpu_long from_size;
  gpu_long to_size;
  GpuFields fields;
  int shape;
  int big_endian;
} GpuPacking;
