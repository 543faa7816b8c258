/* What the host tells the device of a batch of regions; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/transform-params.h"

/* The values of GstGpuMethod. */
#define GPU_NEAREST 0
#define GPU_BILINEAR 1
#define GPU_BICUBIC 2
#define GPU_LANCZOS 3
#define GPU_AREA 4

/* The items in a group. A region has a row of groups for each of its filters, and one for its job.
 */
#define GPU_REGION_ITEMS 128
#define GPU_REGION_FILTERS 4

/* Arrays of two are by the source's axis. Those of two by two are first by grid: 0 for a component
 * that has a sample for each pixel on that axis, and 1 for a subsampled one. */

/* How a component's samples lie along an axis. */
typedef struct
{
  /* log2 of the subsampling, and twice the position of the first sample, in pixels. */
  int sub;
  int phase;
  /* The samples, or 0 if nothing is read from this grid. */
  int length;
} GpuGrid;

/* What the jobs of all regions of like sources have in common. */
typedef struct GPU_ALIGNED
{
  /* For the first slot, without its picture, filters and tiles. */
  GpuJob job;
  gpu_long slot_size;
  int method;
  int antialias;
  int flip[2];
  GpuGrid inputs[2][2];
  GpuGrid outputs[2];
  /* For each component, its grids and its index in the job's planes. */
  int grids[4][2];
  int planes[4];
} GpuPattern;

/* One job of one slot. `job`, `chunks` and `tables` count words from the first that the device
 * fills. */
typedef struct GPU_ALIGNED
{
  int pattern;
  int job;
  int source;
  int slot;

  /* In pixels: what is read, and where it goes. Then the job's samples that show it. */
  GpuSpan crop[2];
  GpuSpan picture[2];
  GpuSpan shown[2];
  int keeps_size;
  int fields;

  /* A filter's spans, which its weights follow, and a bound on its taps. 0 taps if there is none.
   */
  int tables[2][2];
  int taps[2][2];

  /* 0 for the general kernel. */
  int tile_width;
  int tile_height;
  /* For each plane in turn, a span for each column of tiles; and a bound on their counts. */
  int chunks;
  int most_chunks[4];
} GpuRegion;

/* The argument of the kernel that writes the jobs. */
typedef struct
{
  int regions;
  int first_filled;
} GpuRegionList;

/* The words of that many spans, after which a table's weights are aligned. */
#define GPU_SPAN_WORDS(count) (((count) + 1) / 2 * 4)
