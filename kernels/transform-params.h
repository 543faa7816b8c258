/* The plan that the transform kernels carry out; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel-params.h"

/* A plan is an array of 32-bit words that holds tables and jobs, which refer to tables by index. */

/* How many source buffers one launch can read. */
#define GPU_MAX_SOURCES 32

/* The general kernel's groups, with an item for each sample. */
#define GPU_GENERAL_WIDTH 32
#define GPU_GENERAL_HEIGHT GPU_TILE_HEIGHT

/* The tiled kernel's groups make up to GPU_TILE_WIDTH samples in each of GPU_TILE_HEIGHT rows, and
 * keep GPU_TILE_FLOATS vertically filtered input samples for each row. */
#define GPU_TILE_LANES 32
#define GPU_TILE_HEIGHT 4
#define GPU_TILE_WIDTH (GPU_TILE_LANES * GPU_TILE_HEIGHT)
#define GPU_TILE_FLOATS 1536

/* The widest load, in bytes. */
#define GPU_CHUNK 16

/* The 4:2:0 conversion kernels' groups, with an item for each square block of pixels. */
#define GPU_420_WIDTH 32
#define GPU_420_HEIGHT 4
#define GPU_420_BLOCK 4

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
  /* Whether any output depends on another component than its own. */
  int mixes;
  /* The tile that group (0, 0) makes. */
  int first_tile[2];

  GpuSampleType input_type;
  GpuSampleType output_type;
  GpuColorMap color;
  float border[4];
  GpuInput inputs[4];
  GpuAddress outputs[4];
  GpuPlane planes[4];
} GpuJob;

/* What the 4:2:0 conversion kernels have in place of a job. Arrays of two are by axis. */
typedef struct GPU_ALIGNED
{
  int width;
  int height;
  /* Whether the rows of RGB are whole chunks apart. */
  int aligned;
  /* The bits of alpha or padding that come before the colours. */
  int rotation;
  GpuAddress rgb;
  GpuAddress yuv[3];
  /* Gives 0 to 1, with the colours in the order of their bytes. */
  float matrix[3][4];
  /* To RGB: the share of the chroma sample before an even pixel, and of that after an odd one. */
  float shares[2][2];
  /* From RGB: the weights of chroma sample j's pixels, from 2j - 1 on. */
  int filters[2][4];
} GpuConversion;
