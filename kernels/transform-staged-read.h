/* How the staged kernel filters the source's samples in shared memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* Samples are addressed one by one, so that no routine knows a layout. An item keeps its columns'
 * last few rows, filtered across, in registers. */

#pragma once

#include "kernels/tone.h"
#include "kernels/transform-staged-params.h"

#define COLUMNS GPU_STAGED_COLUMNS
#define MOST_TAPS GPU_STAGED_MOST_TAPS
#define GPU_STAGED_ITEM (GPU_ITEM_Y * GPU_STAGED_LANES + GPU_ITEM_X)
#define AT(type, place) (*(GPU_LOCAL type *) (shared + (place)))

/* What a kernel is compiled for. From FLOATS, or in a toned kernel, an output of FLOATS may be of
 * any type. */
#define BYTES 0
#define WORDS 1
#define FLOATS 2
#define MOSAIC 3

typedef struct
{
  /* Known when the kernel is compiled. */
  int input;
  int output;
  bool toned;

  const GpuStagedTonedArgument *argument;
  int input_type;
  int input_mask;
  GpuSampleType output_type;
} Types;

typedef struct
{
  int offset;
  float weights[MOST_TAPS];
} Entry;

/* Known when a routine is compiled. */
typedef struct
{
  int n_inputs;
  int taps;
  bool packed;
  /* Whether most rows of the result take two more of the source. */
  bool halves;
} Reading;

typedef struct
{
  /* Each input's first tap in the first staged row; if packed, the pixel's and how to pick them. */
  GPU_LOCAL const uchar *starts[3][COLUMNS];
  uint picks[4];
  Entry columns[COLUMNS];
  int step;
  int pitch;

  /* The coming row's entry, and the first staged row that the ring has not seen. */
  Entry row;
  GPU_LOCAL const uchar *entry;
  int unseen;
  float ring[4][COLUMNS][MOST_TAPS];
} Reader;

/* The row and the byte in it at which an item starts. An item that is left over gets no row. */
GPU_FUNCTION void
find_start (const GpuStagedPlane *plane, int unit, int *x, int *y)
{
  int row = (GPU_STAGED_ITEM * plane->reciprocal) >> 16;

  *x = (GPU_STAGED_ITEM - row * plane->lanes) * unit;
  *y = row < plane->rows ? row : GPU_STAGED_BYTES;
}

/* Integers come out divided by GPU_TINY_SCALE and GPU_TINY_REST. */
GPU_FUNCTION float
load (GPU_LOCAL const uchar *sample, const Types *types)
{
  if (types->input == BYTES)
    return gpu_tiny_from_short (*sample);
  if (types->input == WORDS)
    return gpu_tiny_from_short (*(GPU_LOCAL const ushort *) sample & types->input_mask);
  if (types->input == MOSAIC)
    return gpu_tiny_from_short (*(GPU_LOCAL const ushort *) sample);
  return types->input_type == GPU_FLOAT16 ? gpu_load_local_half (sample)
                                          : *(GPU_LOCAL const float *) sample;
}

GPU_FUNCTION float
load_from_pixel (GPU_LOCAL const uchar *pixel, uint pick, const Types *types)
{
  if (types->input == BYTES)
    return gpu_tiny_from_short (gpu_pick_bytes (*(GPU_LOCAL const uint *) pixel, 0, pick));

  uint2 words = *(GPU_LOCAL const uint2 *) pixel;
  return gpu_tiny_from_short (gpu_pick_bytes (words.x, words.y, pick) & types->input_mask);
}

/* A NaN or an infinity with no weight counts for nothing. */
GPU_FUNCTION float
add_product (float sum, float weight, float value, const Types *types)
{
  return types->input == FLOATS && weight == 0.0f ? sum : sum + weight * value;
}

GPU_FUNCTION float
weigh (const float *weights, const float *values, int taps, const Types *types)
{
  float sum = types->input == FLOATS && weights[0] == 0.0f ? 0.0f : weights[0] * values[0];

  GPU_UNROLL
  for (int t = 1; t < MOST_TAPS; t++)
    sum = t < taps ? add_product (sum, weights[t], values[t], types) : sum;
  return sum;
}

GPU_FUNCTION float
limit (float value, float least, float greatest, const Types *types)
{
  if (types->input == FLOATS)
    return value < least ? least : value > greatest ? greatest : value;
  return gpu_clamp (value, least, greatest);
}

GPU_FUNCTION Entry
get_entry (GPU_LOCAL const uchar *at, int taps, const Types *types)
{
  Entry entry = { 0, { 1.0f, 0.0f, 0.0f, 0.0f } };

  if (taps == 1) {
    entry.offset = *(GPU_LOCAL const int *) at;
  } else if (taps == 2) {
    uint2 words = *(GPU_LOCAL const uint2 *) at;

    entry.offset = (int) words.x;
    entry.weights[1] = gpu_bits_float (words.y);
    entry.weights[0] = 1.0f - entry.weights[1];
  } else {
    uint4 words = *(GPU_LOCAL const uint4 *) at;

    entry.offset = (int) words.x;
    entry.weights[1] = gpu_bits_float (words.y);
    entry.weights[2] = gpu_bits_float (words.z);
    entry.weights[3] = gpu_bits_float (words.w);
    entry.weights[0] = 1.0f - entry.weights[1] - entry.weights[2] - entry.weights[3];
    if (types->input == FLOATS && fabs (entry.weights[0]) < 3e-7f)
      entry.weights[0] = 0.0f;
  }
  return entry;
}

/* Reads the pass's inputs from the `first` on. */
GPU_FUNCTION void
start_reading (Reader *reader, GPU_LOCAL const uchar *shared, GPU_LOCAL const GpuStagedPass *pass,
    int first, Reading how, const int *columns, int top, const Types *types)
{
  GpuStagedTrack track = pass->tracks[first > 0];

  GPU_UNROLL
  for (int k = 0; k < 4; k++) {
    uint sample = how.n_inputs == 3 && k < 3 ? pass->inputs[k] : k;

    reader->picks[k] = types->input == BYTES ? 0x4440 + sample : 0x10 + 0x22 * sample;
  }
  GPU_UNROLL
  for (int j = 0; j < COLUMNS; j++) {
    Entry *column = &reader->columns[j];

    *column = get_entry (shared + track.entries[0] + 4 * how.taps * columns[j], how.taps, types);
    GPU_UNROLL
    for (int t = 0; t < MOST_TAPS; t++) {
      column->weights[t] *= types->input == FLOATS ? 1.0f : GPU_TINY_SCALE;
      GPU_UNROLL
      for (int k = 0; k < 4; k++)
        reader->ring[k][j][t] = 0.0f;
    }
    GPU_UNROLL
    for (int k = 0; k < 3; k++)
      reader->starts[k][j] = shared + column->offset +
          (how.packed || k >= how.n_inputs ? pass->pixel : pass->inputs[first + k]);
  }
  reader->step = how.packed    ? 4 << (types->input == WORDS)
      : types->input == MOSAIC ? 2
                               : track.steps[0];
  reader->pitch = track.steps[1];
  reader->entry = shared + track.entries[1] + 4 * how.taps * top;
  reader->row = get_entry (reader->entry, how.taps, types);
  reader->unseen = 0;
}

/* Filters a staged row across, into the ring. */
GPU_FUNCTION void
push_row (Reader *reader, int row, Reading how, const Types *types)
{
  GPU_UNROLL
  for (int i = 0; i < 4 * COLUMNS; i++) {
    int k = i % 4, j = i / 4;
    float samples[MOST_TAPS] = { 0.0f };

    if (k >= how.n_inputs)
      continue;
    GPU_UNROLL
    for (int t = 0; t < MOST_TAPS; t++) {
      GPU_LOCAL const uchar *at = reader->starts[how.packed ? 0 : k][j] + row + t * reader->step;
      /* Co-sited chroma has only three. */
      bool idle = how.halves && t == 3 && reader->columns[j].weights[3] == 0.0f;

      if (t < how.taps && !idle)
        samples[t] = how.packed ? load_from_pixel (at, reader->picks[k], types) : load (at, types);
      if (t > 0 && t < how.taps)
        reader->ring[k][j][t - 1] = reader->ring[k][j][t];
    }
    reader->ring[k][j][how.taps - 1] = weigh (reader->columns[j].weights, samples, how.taps, types);
  }
}

/* Gives the next row's inputs, from the `first` on. Integers are divided by GPU_TINY_REST. */
GPU_FUNCTION void
read_row (Reader *reader, int first, Reading how, float values[COLUMNS][4], const Types *types)
{
  Entry row = reader->row;

  reader->entry += 4 * how.taps;
  reader->row = get_entry (reader->entry, how.taps, types);
  if (how.taps == 1) {
    push_row (reader, row.offset, how, types);
  } else {
    reader->unseen = max (reader->unseen, row.offset - (how.taps - 1) * reader->pitch);
    if (how.halves && reader->unseen < row.offset) {
      /* In one run of code, the ring moves once for both. */
      GPU_NO_UNROLL
      do {
        push_row (reader, reader->unseen, how, types);
        push_row (reader, reader->unseen + reader->pitch, how, types);
        reader->unseen += 2 * reader->pitch;
      } while (reader->unseen < row.offset);
    }
    GPU_NO_UNROLL
    for (; reader->unseen <= row.offset; reader->unseen += reader->pitch)
      push_row (reader, reader->unseen, how, types);
  }

  GPU_UNROLL
  for (int i = 0; i < 4 * COLUMNS; i++) {
    int k = i % 4, j = i / 4;

    if (k < how.n_inputs)
      values[j][first + k] = weigh (row.weights, reader->ring[k][j], how.taps, types);
  }
}
