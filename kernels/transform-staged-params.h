/* The plan that the staged kernel carries out; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/packing-params.h"
#include "kernels/pixel-params.h"
#include "kernels/tone-params.h"

/* A group makes one tile of the destination in shared memory, which holds in this order: the
 * GpuStagedJob, the strip of the tile's column and that of its row, the bytes of the source that
 * the tile needs, and the tile. A "place" is an offset there, in bytes. Columns and rows are in the
 * source's orientation, and signed steps turn the result. */

#define GPU_STAGED_LANES 32
#define GPU_STAGED_TEAMS 4
#define GPU_STAGED_ITEMS (GPU_STAGED_LANES * GPU_STAGED_TEAMS)
#define GPU_STAGED_BYTES (31 * 1024)

/* A team makes a band of this many columns at a time, from the top down. */
#define GPU_STAGED_COLUMNS 2
#define GPU_STAGED_BAND (GPU_STAGED_COLUMNS * GPU_STAGED_LANES)

#define GPU_STAGED_MOST_TAPS 4
/* Four passes of two bands, cut where one team's share ends. */
#define GPU_STAGED_MOST_PARTS (4 * 2 + GPU_STAGED_TEAMS - 1)

/* A pass's routine, by how many inputs it has and their taps. MIXED reads the first input through
 * one track, and the other two through another. PACKED loads its three as one pixel of four
 * samples. PIXELS does so too, and stores all four bytes with no change of colour. CHROMA is THREE
 * or PACKED with four taps, for two outputs and inputs that need no limits. A toned kernel has only
 * MIXED, alone has it with four taps, and has HALVED: MIXED with four taps and then one. */
#define GPU_STAGED_FILL 0
#define GPU_STAGED_ONE(taps) (taps)
#define GPU_STAGED_THREE(taps) (8 + (taps))
#define GPU_STAGED_MIXED(first_taps) (16 + (first_taps))
#define GPU_STAGED_PACKED(taps) (24 + (taps))
#define GPU_STAGED_PIXELS(taps) (32 + (taps))
#define GPU_STAGED_HALVED 39
#define GPU_STAGED_CHROMA(packed) (40 + (packed))

/* A plane of either image, and its part in shared memory. Both images are below 4 GiB. */
typedef struct GPU_ALIGNED
{
  unsigned int offset;
  unsigned int stride;
  int place;
  int pitch;

  /* It moves in pieces of 16, 4 or 1 bytes, with `lanes` items for each of `rows` rows at a time.
   * `reciprocal` is 2^16 divided by `lanes`, rounded up. */
  int unit;
  int lanes;
  int rows;
  int reciprocal;

  /* For the destination: the bytes in a row and the rows, of the plane and of a tile. A mosaic
   * has its width here. */
  int size[2];
  int tile_size[2];
} GpuStagedPlane;

/* A filter's entries, in the strips. An entry has a word for each tap: an offset in the staged
 * plane, and then each weight but the first, which makes the sum 1. A column's offset is that of
 * its first tap. A row's is that of its last, and is never less than the row's before it. */
typedef struct GPU_ALIGNED
{
  int entries[2];
  /* From one tap to the next, by axis. */
  int steps[2];
} GpuStagedTrack;

/* An affine map of a pass's inputs, kept between two limits. From integers to integers,
 * the map gives 0 at the lower limit and 1 at the upper. */
typedef struct GPU_ALIGNED
{
  float row[4];
  float least;
  float greatest;
  float border;
  int place;
} GpuStagedOutput;

/* Makes up to three components that lie alike. A fill stores their `least`. */
typedef struct GPU_ALIGNED
{
  int routine;
  int n_outputs;
  /* From one output sample to the next, by axis. */
  int steps[2];

  /* Places; for PACKED, which sample of the pixel at `pixel`. */
  int inputs[3];
  /* Which of a strip's `shown` applies, and the samples across a tile. */
  short sites;
  short width;

  GpuStagedTrack tracks[2];
  GpuStagedOutput outputs[3];
  /* The limits of filtered inputs, for filters that overshoot. */
  float least;
  float greatest;
  int pixel;
  /* Unless 0, the outputs are bytes of the word at the first one's place. This is their order for
   * gpu_pick_bytes(), in which 4 stands for a byte of 255, and the border's word. */
  int order;
  unsigned int border;
} GpuStagedPass;

/* Some rows of a band. */
typedef struct GPU_ALIGNED
{
  int pass;
  int left;
  int top;
  int bottom;
} GpuStagedPart;

/* A Bayer source is staged as the plane GPU_STAGED_RAW, and becomes the three before it. */
#define GPU_STAGED_RAW 3

typedef struct
{
  int red_x;
  int red_y;
  int sample_size;
  /* Of a demosaiced word: its greatest value, and the bits that it drops from sixteenths. */
  int greatest;
  int drop;
} GpuStagedMosaic;

typedef struct GPU_ALIGNED
{
  int n_sources;
  int n_results;
  int transposed;
  int input_type;

  /* The bits of a 16-bit input that count. */
  int input_mask;
  /* Where each team's parts start, and the last one's end. */
  int shares[GPU_STAGED_TEAMS + 1];
  GpuStagedMosaic mosaic;
  /* 1 if the source has big-endian words, and if the destination has; else 0. */
  int swapped[2];
  GpuSampleType output_type;

  GpuStagedPlane sources[4];
  GpuStagedPlane results[4];
  GpuStagedPass passes[4];
  GpuStagedPart parts[GPU_STAGED_MOST_PARTS];
} GpuStagedJob;

/* The samples of a tile that show the picture, along one axis. */
typedef struct GPU_ALIGNED
{
  int first;
  int end;
  int has_border;
} GpuStagedShown;

/* What to stage of a plane. For a column of tiles: the first byte of each row, and how many bytes.
 * For a row of tiles: the place of a list of the plane's rows, and its length. */
typedef struct __attribute__ ((aligned (8)))
{
  int first;
  int count;
} GpuStagedReach;

/* What the tiles of a column, or of a row, have in common. Entries and lists follow it. */
typedef struct GPU_ALIGNED
{
  /* For outputs at full size, and for subsampled ones. */
  GpuStagedShown shown[2];
  GpuStagedReach reach[4];
} GpuStagedStrip;

/* Where the job and the first strip of each axis are in the plan, in bytes. */
typedef struct
{
  int job;
  int strips[2];
  int strip_sizes[2];
} GpuStagedArgument;

/* The bytes that a piece of 16 takes in shared memory if its pixels are bit-packed cells. It is the
 * `unit` of such a plane, of which only `offset` and `stride` count packed bytes. */
#define GPU_STAGED_SLOT 32

typedef struct
{
  GpuFields fields;
  /* A word's bytes for gpu_pick_bytes(), or 0 if the image has no such cells. */
  unsigned int order;
} GpuStagedCells;

/* The kernels from integers to integers also take the source's cells and the destination's. */
typedef struct
{
  GpuStagedArgument tables;
  GpuStagedCells cells[2];
} GpuStagedIntegerArgument;

/* The most that GPU_TINY_REST is. */
#define GPU_STAGED_REST 0x1p49f

/* A toned kernel takes three inputs through `before`, whose factors are GPU_STAGED_REST too large,
 * and `tone`, and then makes its outputs of them. As an argument they take up no registers. */
typedef struct GPU_ALIGNED
{
  GpuStagedArgument tables;
  float before[3][4];
  GpuTone tone;
} GpuStagedTonedArgument;
