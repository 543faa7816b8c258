/* The warp kernels' parameters; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/tone-params.h"
#include "kernels/weighing-params.h"

/* Every kernel's groups. An item of the general kernel makes one sample, and an item of a tuned one
 * GPU_WARP_ROWS samples below each other, so that neighbouring items read neighbouring pixels. */
#define GPU_WARP_WIDTH 32
#define GPU_WARP_HEIGHT 4
#define GPU_WARP_ROWS 4

/* How a lens bends positions. The last is the inverse of an ideal fisheye. */
#define GPU_DISTORTION_NONE 0
#define GPU_DISTORTION_PINHOLE 1
#define GPU_DISTORTION_FISHEYE 2
#define GPU_DISTORTION_BULGE 3

/* How the kernel for colours finds the input's samples: as three or four bytes of an aligned word;
 * as three bytes; in three planes of bytes; in a plane of bytes and one of aligned pairs; or at any
 * steps. */
#define GPU_WARP_WORDS 0
#define GPU_WARP_ALPHA_WORDS 1
#define GPU_WARP_TRIPLES 2
#define GPU_WARP_PLANES 3
#define GPU_WARP_PAIRS 4
#define GPU_WARP_BYTES 5
#define GPU_WARP_SHORTS 6
/* What a code of 1 is worth once that kernel has filtered it. */
#define GPU_WARP_UNIT 0x1p-49f

/* From the output to the input: a homography, the lens, and a scale. Both sides count from a point
 * in the middle of the picture, where floats are densest. */
typedef struct GPU_ALIGNED
{
  float matrix[9];
  int distortion;
  float focal[2];
  /* In OpenCV's order. */
  float k[8];
  /* The square of the radius beyond which the lens shows nothing. */
  float reach_squared;
  /* Whether any of the last three coefficients is not 0. */
  int rational;
} GpuWarpMap;

/* The usable samples of a plane. A position of the map lies at position * scale + shift in them. */
typedef struct GPU_ALIGNED
{
  float scale[2];
  float shift[2];
  int size[2];
  /* The parity of the rows that the output's even rows show, if there are fields. */
  int first_field;
  int subsampled;
} GpuWarpGrid;

/* The output components that share their sites: all, or a subsampled format's luma or chroma. */
typedef struct GPU_ALIGNED
{
  /* Sample i lies at i * step + start for the map. */
  float step[2];
  float start[2];
  int size[2];
  /* A bit for each component that is read, and written. */
  int input_mask;
  int output_mask;
} GpuWarpJob;

/* Stays under the 1024 bytes of arguments that every OpenCL device takes. */
typedef struct GPU_ALIGNED
{
  GpuWarpMap map;
  GpuWarpJob jobs[2];
  /* Of components 0 and 3, and of components 1 and 2. */
  GpuWarpGrid grids[2];
  GpuAddress inputs[4];
  GpuAddress outputs[4];
  GpuSampleType input_type;
  GpuSampleType output_type;
  GpuColorMap color;

  /* The border colour as the input would hold it, and as the output does. */
  float input_border[4];
  float output_border[4];
  /* What the first lacks of the second once converted, such as a grey input's colour. */
  float border_rest[4];

  /* The rows of groups from this one on do the second job. */
  int second_job;
  int fields;
  int nearest;

  /* For pixels that are words: the border, which byte of the input each byte of the output takes
   * (a hexadecimal digit each), and bits to set. */
  unsigned int border_word;
  unsigned int order;
  unsigned int opaque;

  /* For the kernel for colours, whose `order` counts components: the input's words, triples or
   * pairs, and each component's byte in them. */
  int layout;
  GpuAddress packed;
  int places[4];
  /* Whether the output's pixels are aligned words, or floats in the order of the rows. */
  int whole_pixels;
  /* From the filtered samples to the output, where its range is 0 to 1. Alpha's row has one factor,
   * the first. */
  float rows[4][4];
  float border_fractions[4];
  /* The position of the frame's middle, and the distances to its edges. */
  float middle[2];
  float radii[2];
} GpuWarp;

/* The toned kernel's last argument. */
typedef struct GPU_ALIGNED
{
  GpuTone tone;
  GpuWeighing weighing;
  int n_taps;
  /* Whether colours are weighed by alpha: the input's samples, and the picture against the border.
   */
  int weighs_samples;
  int weighs_border;
  /* The input's alpha times this, or 0 if it has none, is from 0 to 1, as the border's is. */
  float alpha_scale;
  float border_alpha;
} GpuWarpStages;
