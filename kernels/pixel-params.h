/* How samples are stored and colours converted; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/types.h"

/* The values of GstGpuDataType. */
#define GPU_FLOAT32 0
#define GPU_FLOAT16 1
#define GPU_UINT8 2
#define GPU_INT8 3
#define GPU_UINT16 4

typedef struct GPU_ALIGNED
{
  int type;
  /* Unused bits below a 16-bit code. */
  int shift;
  /* Where an integer saturates. */
  float least;
  float greatest;
} GpuSampleType;

/* Where the samples of a component lie. The first is at `offset`; all three are in bytes. */
typedef struct GPU_ALIGNED
{
  gpu_long offset;
  int x_step;
  int y_step;
} GpuAddress;

/* Two affine maps with a clamp between them. Each row has three factors and then an offset. */
typedef struct GPU_ALIGNED
{
  float before[3][4];
  float after[3][4];
  float least;
  float greatest;
  float alpha_scale;
  float alpha_offset;
} GpuColorMap;
