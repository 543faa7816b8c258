/* The staged kernel's arithmetic: from the source's bytes to the tile's, both in shared memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* Samples are addressed one by one, so that no routine knows a layout. An item keeps its columns'
 * last few rows, filtered across, in registers. */

#pragma once

#include "kernels/pixel.h"
#include "kernels/transform-staged-params.h"

#define COLUMNS GPU_STAGED_COLUMNS
#define MOST_TAPS GPU_STAGED_MOST_TAPS
#define AT(type, place) (*(GPU_LOCAL type *) (shared + (place)))

/* What a kernel is compiled for. WIDE is any output but bytes from integers. */
#define BYTES 0
#define WORDS 1
#define FLOATS 2
#define WIDE 3

/* Adding this rounds to an integer, and leaves it in the low bits. */
#define ROUNDER 0x1.8p23f

typedef struct
{
  /* Known when the kernel is compiled. */
  int input;
  int output;

  int input_type;
  int input_mask;
  GpuSampleType output_type;
} Types;

typedef struct
{
  int offset;
  float weights[MOST_TAPS];
} Entry;

typedef struct
{
  int starts[3][COLUMNS];
  Entry columns[COLUMNS];
  int step;
  int pitch;

  /* The coming row's entry and its place, and the first staged row that the ring has not seen. */
  Entry row;
  int row_place;
  int unseen;
  float ring[3][COLUMNS][MOST_TAPS];
} Reader;

typedef struct
{
  GpuStagedOutput outputs[3];
  int n_outputs;
  int columns[COLUMNS];
  bool wanted[COLUMNS];
} Writer;

/* An integer comes out divided by GPU_TINY_SCALE and GPU_TINY_REST. */
GPU_FUNCTION float
load (GPU_LOCAL const uchar *shared, int place, const Types *types)
{
  if (types->input == BYTES)
    return gpu_tiny_from_short (shared[place]);
  if (types->input == WORDS)
    return gpu_tiny_from_short (AT (const ushort, place) & types->input_mask);
  return types->input_type == GPU_FLOAT16 ? gpu_load_local_half (shared + place)
                                          : AT (const float, place);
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
get_entry (GPU_LOCAL const uchar *shared, int place, int taps, const Types *types)
{
  Entry entry = { 0, { 1.0f, 0.0f, 0.0f, 0.0f } };

  if (taps == 1) {
    entry.offset = AT (const int, place);
  } else if (taps == 2) {
    uint2 words = AT (const uint2, place);

    entry.offset = (int) words.x;
    entry.weights[1] = gpu_bits_float (words.y);
    entry.weights[0] = 1.0f - entry.weights[1];
  } else {
    uint4 words = AT (const uint4, place);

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

GPU_FUNCTION void
start_reading (Reader *reader, GPU_LOCAL const uchar *shared, GpuStagedTrack track,
    GPU_LOCAL const int *inputs, int n_inputs, int taps, const int *columns, int top,
    const Types *types)
{
  GPU_UNROLL
  for (int j = 0; j < COLUMNS; j++) {
    reader->columns[j] = get_entry (shared, track.entries[0] + 4 * taps * columns[j], taps, types);
    GPU_UNROLL
    for (int t = 0; t < MOST_TAPS; t++)
      reader->columns[j].weights[t] *= types->input == FLOATS ? 1.0f : GPU_TINY_SCALE;
    GPU_UNROLL
    for (int k = 0; k < 3; k++) {
      reader->starts[k][j] = k < n_inputs ? inputs[k] + reader->columns[j].offset : 0;
      GPU_UNROLL
      for (int t = 0; t < MOST_TAPS; t++)
        reader->ring[k][j][t] = 0.0f;
    }
  }
  reader->step = track.steps[0];
  reader->pitch = track.steps[1];
  reader->row_place = track.entries[1] + 4 * taps * top;
  reader->row = get_entry (shared, reader->row_place, taps, types);
  reader->unseen = 0;
}

/* Filters a staged row across, into the ring. */
GPU_FUNCTION void
push_row (Reader *reader, GPU_LOCAL const uchar *shared, int row, int n_inputs, int taps,
    const Types *types)
{
  GPU_UNROLL
  for (int i = 0; i < 3 * COLUMNS; i++) {
    int k = i / COLUMNS, j = i % COLUMNS;
    float samples[MOST_TAPS];

    if (k >= n_inputs)
      continue;
    GPU_UNROLL
    for (int t = 0; t < MOST_TAPS; t++) {
      samples[t] =
          t < taps ? load (shared, reader->starts[k][j] + row + t * reader->step, types) : 0.0f;
      if (t > 0 && t < taps)
        reader->ring[k][j][t - 1] = reader->ring[k][j][t];
    }
    reader->ring[k][j][taps - 1] = weigh (reader->columns[j].weights, samples, taps, types);
  }
}

/* Gives the next row's inputs, from the `first` on. Integers are divided by GPU_TINY_REST. */
GPU_FUNCTION void
read_row (Reader *reader, GPU_LOCAL const uchar *shared, int first, int n_inputs, int taps,
    float values[COLUMNS][3], const Types *types)
{
  Entry row = reader->row;

  reader->row_place += 4 * taps;
  reader->row = get_entry (shared, reader->row_place, taps, types);
  if (taps == 1) {
    push_row (reader, shared, row.offset, n_inputs, taps, types);
  } else {
    reader->unseen = max (reader->unseen, row.offset - (taps - 1) * reader->pitch);
    GPU_NO_UNROLL
    for (; reader->unseen <= row.offset; reader->unseen += reader->pitch)
      push_row (reader, shared, reader->unseen, n_inputs, taps, types);
  }

  GPU_UNROLL
  for (int i = 0; i < 3 * COLUMNS; i++) {
    int k = i / COLUMNS, j = i % COLUMNS;

    if (k < n_inputs)
      values[j][first + k] = weigh (row.weights, reader->ring[k][j], taps, types);
  }
}

/* Stores a sample in each wanted column. Bytes come with ROUNDER added. */
GPU_FUNCTION void
store (GPU_LOCAL uchar *shared, const Writer *writer, int place, const float *values,
    const Types *types)
{
  GpuSampleType type = types->output_type;

#define EACH_COLUMN(statement) \
  GPU_UNROLL \
  for (int j = 0; j < COLUMNS; j++) { \
    int at = place + writer->columns[j]; \
    if (writer->wanted[j]) \
      statement; \
  }
  if (types->output == BYTES) {
    EACH_COLUMN (shared[at] = (uchar) gpu_float_bits (values[j]))
  } else if (type.type == GPU_UINT16 && types->input != FLOATS) {
    EACH_COLUMN (AT (ushort, at) = (ushort) (gpu_float_bits (values[j] + ROUNDER) << type.shift))
  } else if (type.type == GPU_FLOAT32) {
    EACH_COLUMN (AT (float, at) = values[j])
  } else if (type.type == GPU_FLOAT16 || types->input != FLOATS) {
    EACH_COLUMN (gpu_store_local_half (shared + at, values[j]))
  } else if (type.type == GPU_UINT16) {
    EACH_COLUMN (AT (ushort, at) = (ushort) (gpu_make_code (values[j], type) << type.shift))
  } else {
    EACH_COLUMN (shared[at] = (uchar) gpu_make_code (values[j], type))
  }
#undef EACH_COLUMN
}

GPU_FUNCTION void
write_row (GPU_LOCAL uchar *shared, const Writer *writer, int row, float values[COLUMNS][3],
    int n_inputs, const Types *types)
{
  GPU_UNROLL
  for (int o = 0; o < 3; o++) {
    const GpuStagedOutput *output = &writer->outputs[o];
    float results[COLUMNS];

    if (o > 0 && o >= writer->n_outputs)
      break;
    GPU_UNROLL
    for (int j = 0; j < COLUMNS; j++) {
      float sum = output->row[3];

      GPU_UNROLL
      for (int k = 0; k < 3; k++)
        sum = k < n_inputs ? add_product (sum, output->row[k], values[j][k], types) : sum;
      results[j] = types->output == BYTES ? gpu_saturate (sum) * output->greatest + output->least
                                          : limit (sum, output->least, output->greatest, types);
    }
    store (shared, writer, output->place + row, results, types);
  }
}

/* Reads `n_first` inputs through the first track and `n_second` through the second. */
GPU_FUNCTION void
filter_rows (GPU_LOCAL uchar *shared, GPU_LOCAL const GpuStagedPass *pass, Writer *writer,
    const int *columns, int top, int bottom, int n_first, int first_taps, int n_second,
    int second_taps, const Types *types)
{
  float scale = types->input == FLOATS ? 1.0f : GPU_TINY_REST;
  float least = pass->least / scale, greatest = pass->greatest / scale;
  int step = pass->steps[1];
  Reader first, second;

  start_reading (
      &first, shared, pass->tracks[0], pass->inputs, n_first, first_taps, columns, top, types);
  if (n_second)
    start_reading (&second, shared, pass->tracks[1], pass->inputs + n_first, n_second, second_taps,
        columns, top, types);
  GPU_UNROLL
  for (int o = 0; o < 3; o++) {
    GpuStagedOutput *output = &writer->outputs[o];

    *output = pass->outputs[o];
    GPU_UNROLL
    for (int k = 0; k < 3; k++)
      output->row[k] *= scale;
    if (types->output == BYTES) {
      output->greatest -= output->least;
      output->least += ROUNDER;
    }
  }

  GPU_NO_UNROLL
  for (int row = top * step; row != bottom * step; row += step) {
    float values[COLUMNS][3];

    read_row (&first, shared, 0, n_first, first_taps, values, types);
    if (n_second)
      read_row (&second, shared, n_first, n_second, second_taps, values, types);
    GPU_UNROLL
    for (int i = 0; i < 3 * COLUMNS; i++) {
      if (n_first == 3 && first_taps == MOST_TAPS)
        values[i / 3][i % 3] = limit (values[i / 3][i % 3], least, greatest, types);
    }
    write_row (shared, writer, row, values, n_first + n_second, types);
  }
}

GPU_FUNCTION void
fill_rows (GPU_LOCAL uchar *shared, GPU_LOCAL const GpuStagedPass *pass, const Writer *writer,
    int top, int bottom, bool border, const Types *types)
{
  int step = pass->steps[1];

  GPU_NO_UNROLL
  for (int o = 0; o < writer->n_outputs; o++) {
    GPU_LOCAL const GpuStagedOutput *output = &pass->outputs[o];
    int place = output->place + top * step;
    float values[COLUMNS];

    GPU_UNROLL
    for (int j = 0; j < COLUMNS; j++)
      values[j] =
          (border ? output->border : output->least) + (types->output == BYTES ? ROUNDER : 0.0f);
    for (int row = top; row < bottom; row++, place += step)
      store (shared, writer, place, values, types);
  }
}

GPU_FUNCTION void
make_part (GPU_LOCAL uchar *shared, GPU_LOCAL const GpuStagedPass *pass, GpuStagedPart part,
    GpuStagedShown across, GpuStagedShown down, const Types *types)
{
  int top = max (part.top, down.first), bottom = min (part.bottom, down.end), columns[COLUMNS];
  Writer writer;

  writer.n_outputs = pass->n_outputs;
  GPU_UNROLL
  for (int j = 0; j < COLUMNS; j++) {
    columns[j] = part.left + j * GPU_STAGED_LANES + GPU_ITEM_X;
    writer.columns[j] = columns[j] * pass->steps[0];
    writer.wanted[j] = columns[j] < pass->width;
  }
  if (across.has_border || down.has_border)
    fill_rows (shared, pass, &writer, part.top, part.bottom, true, types);
  if (top >= bottom || across.first >= across.end)
    return;

  GPU_UNROLL
  for (int j = 0; j < COLUMNS; j++) {
    writer.wanted[j] = columns[j] >= across.first && columns[j] < across.end;
    columns[j] = writer.wanted[j] ? columns[j] : across.first;
  }

#define FILTER(n_first, first_taps, n_second, second_taps) \
  filter_rows (shared, pass, &writer, columns, top, bottom, n_first, first_taps, n_second, \
      second_taps, types)
  int routine = pass->routine;
  /* No format of floats is subsampled. */
  bool can_mix = types->input != FLOATS;

  if (routine == GPU_STAGED_ONE (1))
    FILTER (1, 1, 0, 0);
  else if (routine == GPU_STAGED_ONE (2))
    FILTER (1, 2, 0, 0);
  else if (routine == GPU_STAGED_ONE (4))
    FILTER (1, 4, 0, 0);
  else if (routine == GPU_STAGED_THREE (1))
    FILTER (3, 1, 0, 0);
  else if (routine == GPU_STAGED_THREE (2))
    FILTER (3, 2, 0, 0);
  else if (routine == GPU_STAGED_THREE (4))
    FILTER (3, 4, 0, 0);
  else if (can_mix && routine == GPU_STAGED_MIXED (1))
    FILTER (1, 1, 2, 2);
  else if (can_mix && routine == GPU_STAGED_MIXED (2))
    FILTER (1, 2, 2, 2);
  else if (can_mix && routine == GPU_STAGED_MIXED (4))
    FILTER (1, 4, 2, 4);
  else
    fill_rows (shared, pass, &writer, top, bottom, false, types);
}
