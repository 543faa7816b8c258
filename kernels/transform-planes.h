/* The last step of fitting a job to its tiles, which the host or the device takes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/transform-params.h"

#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
#include "kernels/shim.h"
#define GPU_PLANNING_FUNCTION GPU_FUNCTION
#define GPU_PLANNED_JOB GPU_LOCAL GpuJob *
#else
#define GPU_PLANNING_FUNCTION static inline
#define GPU_PLANNED_JOB GpuJob *
#endif

/* Lays the planes, which know their chunks and taps, one after another in a tile's row. */
GPU_PLANNING_FUNCTION void
gpu_lay_out_planes (GPU_PLANNED_JOB job)
{
  int chunks = 0, blocks = 0, taps = 0;
  gpu_long block_planes = 0;

  for (int p = 0; p < job->n_planes; p++) {
    int most = job->planes[p].most_chunks;

    job->planes[p].tile_offset = chunks * GPU_SAMPLES_IN_CHUNK (job->input_type.type == GPU_UINT16);
    job->planes[p].first_block = blocks;
    chunks += most;
    for (int i = 0; i < most; i += GPU_TILE_BLOCK, taps += job->planes[p].most_taps)
      block_planes |= (gpu_long) p << 2 * blocks++;
  }
  job->n_blocks = blocks;
  job->warp_taps = taps * job->tile_height / GPU_TILE_HEIGHT;
  job->block_planes = block_planes;
}

/* Then points component `c` at its plane. All in a plane have the same rows and vertical filter. */
GPU_PLANNING_FUNCTION void
gpu_link_input (GPU_PLANNED_JOB job, int c, int plane)
{
  job->planes[plane].y = job->inputs[c].y;
  job->inputs[c].tile_spans = job->planes[plane].spans;
  job->inputs[c].tile_offset += job->planes[plane].tile_offset;
}
