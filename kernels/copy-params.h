/* The copy kernel's parameters; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/types.h"

/* Each item copies so many bytes in each of so many rows. */
#define GPU_COPY_CHUNK 16
#define GPU_COPY_ROWS 4
#define GPU_COPY_WIDTH 32
#define GPU_COPY_HEIGHT 4

/* Offsets and strides are multiples of GPU_COPY_CHUNK. */
typedef struct GPU_ALIGNED
{
  gpu_long to;
  gpu_long from;
  int to_stride;
  int from_stride;
  int row_size;
  int rows;
} GpuCopyPlane;

typedef struct GPU_ALIGNED
{
  GpuCopyPlane planes[4];
} GpuCopy;
