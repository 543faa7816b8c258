/* What the transform kernels share: their arguments and reading the plan.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel.h"
#include "kernels/transform-params.h"

#define GPU_PLAN GPU_GLOBAL const int *GPU_RESTRICT
#define GPU_JOB GPU_GLOBAL const GpuJob *GPU_RESTRICT

#define GPU_TILE_X(job) ((job)->first_tile[0] + GPU_GROUP_X)
#define GPU_TILE_Y(job) ((job)->first_tile[1] + GPU_GROUP_Y)

/* OpenCL cannot put buffers in an array, so a batch's sources are arguments. */
/* clang-format off */
#define GPU_FOR_SOURCES(F) \
  F (0) F (1) F (2) F (3) F (4) F (5) F (6) F (7) F (8) F (9) F (10) F (11) F (12) F (13) F (14) \
  F (15) F (16) F (17) F (18) F (19) F (20) F (21) F (22) F (23) F (24) F (25) F (26) F (27) \
  F (28) F (29) F (30) F (31)
#define GPU_SOURCE_ARGUMENT(n) , GPU_SOURCE source##n
#define GPU_PICK_SOURCE(n) job->source == (n) ? source##n :
#define GPU_OWN_JOB ((GPU_GLOBAL const GpuJob *) (plan + jobs) + GPU_GROUP_Z)

/* Defines the kernels NAME, with one source, and NAME_batch. Each group's third index picks a job
 * from those at word `jobs`, and `body` sees `job`, `source`, `destination` and `plan`. */
#define GPU_TRANSFORM_KERNELS(name, width, height, body) \
  GPU_TRANSFORM_KERNELS_AS (GPU_LEAN_KERNEL (width, height), name, GPU_JOB job = GPU_OWN_JOB;, body)
/* The same for any `kind` of kernel, whose `start` declares `job`. */
#define GPU_TRANSFORM_KERNELS_AS(kind, name, start, body) \
  kind void \
  name (GPU_DESTINATION destination, GPU_PLAN plan, int jobs, GPU_SOURCE source) \
  { \
    start \
    body \
  } \
  GPU_BATCH_KERNEL_AS (kind, name##_batch, start, body)
#define GPU_BATCH_KERNEL_AS(kind, name, start, body) \
  kind void \
  name (GPU_DESTINATION destination, GPU_PLAN plan, int jobs \
      GPU_FOR_SOURCES (GPU_SOURCE_ARGUMENT)) \
  { \
    start \
    GPU_SOURCE source = GPU_FOR_SOURCES (GPU_PICK_SOURCE) source0; \
    body \
  }
/* clang-format on */

GPU_FUNCTION GpuSpan
gpu_get_span (GPU_PLAN plan, int spans, int index)
{
  return ((GPU_GLOBAL const GpuSpan *) (plan + spans))[index];
}

/* A sample's first four weights. The next four are `axis.length` further on. */
GPU_FUNCTION GPU_GLOBAL const float4 *
gpu_get_weights (GPU_PLAN plan, GpuAxis axis, int index)
{
  return (GPU_GLOBAL const float4 *) (plan + axis.weights) + index;
}

GPU_FUNCTION float
gpu_get_weight (GPU_PLAN plan, GpuAxis axis, int index, int tap)
{
  return ((GPU_GLOBAL const float *) gpu_get_weights (
      plan, axis, index + (tap >> 2) * axis.length))[tap & 3];
}

GPU_FUNCTION gpu_long
gpu_locate (GpuAddress address, int x, int y)
{
  return address.offset + (gpu_long) x * address.x_step + (gpu_long) y * address.y_step;
}
