/* The plan that the transform kernels carry out; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel-params.h"

/* A plan is an array of 32-bit words that holds tables and jobs, which refer to tables by index. */

/* How many source buffers one launch can read. */
#define GPU_MAX_SOURCES 32

/* The general kernel's groups, with an item for each sample. */
#define GPU_GENERAL_WIDTH 32
#define GPU_GENERAL_HEIGHT 4

/* The tiled kernel's groups have GPU_TILE_WARPS rows of GPU_TILE_LANES items. They make up to
 * GPU_TILE_WIDTH samples in each of GPU_TILE_HEIGHT rows. A cell is one vertically filtered input
 * sample in a band of four rows; with the job, they fill the 32 KiB that every device has. */
#define GPU_TILE_LANES 32
#define GPU_TILE_WARPS 4
#define GPU_TILE_WIDTH 64
#define GPU_TILE_HEIGHT 16
#define GPU_TILE_CELLS 1984
/* A warp filters a block: this many chunks of one plane, in each row of a band. */
#define GPU_TILE_BLOCK 8

/* The widest load, in bytes. */
#define GPU_CHUNK 16
#define GPU_SAMPLES_IN_CHUNK(deep) ((deep) ? GPU_CHUNK / 2 : GPU_CHUNK)

#define GPU_MIXES_BEFORE 1
#define GPU_MIXES_AFTER 2

/* A run of input samples or chunks. */
typedef struct __attribute__ ((aligned (8)))
{
  int first;
  int count;
} GpuSpan;

/* A filter along one axis, for the samples of a job that show the picture. */
typedef struct GPU_ALIGNED
{
  /* A GpuSpan for each sample. */
  int spans;
  /* Floats, in fours padded with zeros: every sample's first four weights, then their next four. */
  int weights;
  int length;
  /* 2 where the taps stay within a field, else 1. */
  int tap_step;
} GpuAxis;

typedef struct GPU_ALIGNED
{
  GpuAddress address;
  GpuAxis x;
  GpuAxis y;
  /* For the tiled kernel: the `spans` of its plane; where, in a tile's row of floats, its first
   * sample would lie if the tile began at chunk 0; and the floats from one sample to the next. */
  int tile_spans;
  int tile_offset;
  int tile_step;
} GpuInput;

/* A source plane as the tiled kernel reads it: whole chunks, whatever components they hold. */
typedef struct GPU_ALIGNED
{
  GpuAddress address;
  GpuAxis y;
  /* A GpuSpan of chunks for each column of tiles. */
  int spans;
  /* Where it starts in a tile's row of floats. */
  int tile_offset;
  /* Unless its chunks are aligned, they are loaded word by word, up to the end of the row. */
  int row_words;
  int aligned;
  /* No column of tiles has more chunks, and no row more taps. */
  int most_chunks;
  int most_taps;
  int first_block;
} GpuPlane;

/* Makes the components of one picture that share their sites: all of them, or the luma or the
 * chroma of a subsampled format. A job lies in the source's orientation; its outputs' steps turn
 * it. */
typedef struct GPU_ALIGNED
{
  int width;
  int height;
  int source;
  int tile_width;

  /* The part that shows the picture; the rest is border. */
  int left;
  int top;
  int right;
  int bottom;

  /* A bit for each component that is read, and written. The second and third are read together. */
  int input_mask;
  int output_mask;
  int n_planes;
  /* Whether the outputs are the four bytes of an aligned word. */
  int packed;
  /* In which of the colour map's two steps a component depends on another than its own. */
  int mixes;
  /* The tile that group (0, 0) makes. */
  int first_tile[2];
  int tile_height;
  /* Whether the job's columns are the destination's rows. */
  int turned;
  /* The blocks in a band, and in two bits for each, from the lowest up, its plane. */
  int n_blocks;
  gpu_long block_planes;
  /* The words at which its GpuTone and its GpuWeighing lie, or 0. Only a toned kernel reads them.
   */
  int tone;
  int weighing;
  /* The vertical taps of all the blocks that one warp filters, on average. */
  int warp_taps;
  /* Whether the outputs are three or four samples of a pixel, too large to share a word. */
  int interleaved;

  GpuSampleType input_type;
  GpuSampleType output_type;
  GpuColorMap color;
  float border[4];
  GpuInput inputs[4];
  GpuAddress outputs[4];
  GpuPlane planes[4];
} GpuJob;
