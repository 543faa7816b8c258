/* The deinterlacing kernels' parameters; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel-params.h"

#define GPU_DEINTERLACE_WIDTH 64
#define GPU_DEINTERLACE_HEIGHT 2
/* The pairs of rows that an item takes, but in the serial kernels. */
#define GPU_DEINTERLACE_RUN 4

/* The samples in a vector of the serial kernels, and the fewest in a row that they take. */
#define GPU_DEINTERLACE_LANES 16

/* The field that is shown, with two before it and two after, and then the output. */
#define GPU_DEINTERLACE_FIELDS 5
#define GPU_DEINTERLACE_IMAGES (GPU_DEINTERLACE_FIELDS + 1)

typedef struct GPU_ALIGNED
{
  /* In bytes. */
  gpu_long offsets[GPU_DEINTERLACE_IMAGES];
  int strides[GPU_DEINTERLACE_IMAGES];
  int row_size;
  int rows;
} GpuDeinterlacePlane;

typedef struct GPU_ALIGNED
{
  GpuDeinterlacePlane planes[4];
  /* The planes follow each other in the rows of groups. */
  int first_groups[4];
  GpuSampleType type;
  int sample_size;
  /* Of the shown field's rows. */
  int parity;
  int adaptive;
  /* A 255th of the range of samples. */
  float step;
} GpuDeinterlace;
