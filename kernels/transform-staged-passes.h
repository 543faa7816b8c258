/* The staged kernel's passes: from filtered samples to the tile's, in shared memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/transform-staged-read.h"

/* A CPU runs this kernel only to test it, and builds one routine for all far sooner. */
#if defined(__OPENCL_VERSION__) && (defined(__x86_64__) || defined(__aarch64__))
#define ONE_ROUTINE
#endif

/* Adding this rounds to an integer, and leaves it in the low bits. */
#define ROUNDER 0x1.8p23f

typedef struct
{
  GpuStagedOutput outputs[3];
  int n_outputs;
  uint order;
  /* Where the row's samples would go if their output's place were 0. */
  GPU_LOCAL uchar *columns[COLUMNS];
  bool wanted[COLUMNS];
} Writer;

#define EACH_COLUMN(writer, place, statement) \
  GPU_UNROLL \
  for (int j = 0; j < COLUMNS; j++) { \
    GPU_LOCAL uchar *at = (writer)->columns[j] + (place); \
    if ((writer)->wanted[j]) \
      statement; \
  }
#define PUT(type, value) *(GPU_LOCAL type *) at = (type) (value)

/* Between integers, the values come with ROUNDER added. */
GPU_FUNCTION void
store (const Writer *writer, int place, const float *values, const Types *types)
{
  GpuSampleType type = types->output_type;

  if (types->output == BYTES) {
    EACH_COLUMN (writer, place, PUT (uchar, gpu_float_bits (values[j])))
  } else if (types->output == WORDS) {
    EACH_COLUMN (writer, place, PUT (ushort, gpu_float_bits (values[j]) << type.shift))
  } else if (type.type == GPU_FLOAT32) {
    EACH_COLUMN (writer, place, PUT (float, values[j]))
  } else if (type.type == GPU_FLOAT16 || (types->input != FLOATS && !types->toned)) {
    EACH_COLUMN (writer, place, gpu_store_local_half (at, values[j]))
  } else if (type.type == GPU_UINT16) {
    EACH_COLUMN (writer, place, PUT (ushort, gpu_make_code (values[j], type) << type.shift))
  } else {
    EACH_COLUMN (writer, place, PUT (uchar, gpu_make_code (values[j], type)))
  }
}

GPU_FUNCTION void
convert (const GpuStagedOutput *output, float values[COLUMNS][4], int n_inputs, float *results,
    const Types *types)
{
  GPU_UNROLL
  for (int j = 0; j < COLUMNS; j++) {
    float sum = output->row[3];

    GPU_UNROLL
    for (int k = 0; k < 3; k++)
      sum = k < n_inputs ? add_product (sum, output->row[k], values[j][k], types) : sum;
    results[j] = types->output != FLOATS ? gpu_saturate (sum) * output->greatest + output->least
                                         : limit (sum, output->least, output->greatest, types);
  }
}

GPU_FUNCTION uint
join (float first, float second, float third, uint order)
{
  uint two = gpu_pick_bytes (gpu_float_bits (first), gpu_float_bits (second), 0x40);

  return gpu_pick_bytes (gpu_pick_bytes (two, gpu_float_bits (third), 0x410), 0xff, order);
}

GPU_FUNCTION uint
join_unchanged (const float *values, uint order)
{
  uint bytes[4];

  GPU_UNROLL
  for (int k = 0; k < 4; k++)
    bytes[k] = gpu_float_bits (values[k] * GPU_TINY_REST + ROUNDER);
  return gpu_pick_bytes (gpu_join_bytes (bytes[0], bytes[1], bytes[2], bytes[3]), 0xff, order);
}

GPU_FUNCTION void
write_row (const Writer *writer, float values[COLUMNS][4], int n_inputs, const Types *types)
{
  const GpuStagedOutput *outputs = writer->outputs;
  float results[3][COLUMNS];

  if (n_inputs == 4) {
    EACH_COLUMN (writer, outputs->place, PUT (uint, join_unchanged (values[j], writer->order)))
    return;
  }

  convert (&outputs[0], values, n_inputs, results[0], types);
  if (n_inputs == 1 || writer->n_outputs == 1) {
    store (writer, outputs[0].place, results[0], types);
    return;
  }

  convert (&outputs[1], values, n_inputs, results[1], types);
  convert (&outputs[2], values, n_inputs, results[2], types);
  if (types->output == BYTES && writer->order) {
    EACH_COLUMN (writer, outputs->place,
        PUT (uint, join (results[0][j], results[1][j], results[2][j], writer->order)))
    return;
  }
  GPU_UNROLL
  for (int o = 0; o < 3; o++) {
    if (o < 2 || writer->n_outputs == 3)
      store (writer, outputs[o].place, results[o], types);
  }
}

GPU_FUNCTION void
tone_row (const GpuStagedTonedArgument *argument, float values[COLUMNS][4])
{
  const float scale = GPU_TINY_REST / GPU_STAGED_REST;

  GPU_UNROLL
  for (int j = 0; j < COLUMNS; j++) {
    const float inputs[3] = { values[j][0] * scale, values[j][1] * scale, values[j][2] * scale };

    GPU_UNROLL
    for (int c = 0; c < 3; c++)
      values[j][c] = gpu_apply_row (argument->before[c], inputs, true);
  }
  gpu_apply_tone (&argument->tone, values, COLUMNS);
}

GPU_FUNCTION void
filter_rows (GPU_LOCAL uchar *shared, GPU_LOCAL const GpuStagedPass *pass, Writer *writer,
    const int *columns, int top, int bottom, Reading first, Reading second, const Types *types)
{
  float scale = types->input == FLOATS || types->toned ? 1.0f : GPU_TINY_REST;
  float least = pass->least / scale, greatest = pass->greatest / scale;
  int step = pass->steps[1];
  Reader readers[2];

  if (first.halves && first.n_inputs == 3) {
    writer->n_outputs = 2;
    writer->order = 0;
  }
  start_reading (&readers[0], shared, pass, 0, first, columns, top, types);
  if (second.n_inputs)
    start_reading (&readers[1], shared, pass, first.n_inputs, second, columns, top, types);
  GPU_UNROLL
  for (int o = 0; o < 3; o++) {
    GpuStagedOutput *output = &writer->outputs[o];

    *output = pass->outputs[o];
    GPU_UNROLL
    for (int k = 0; k < 3; k++)
      output->row[k] *= scale;
    if (types->output != FLOATS) {
      output->greatest -= output->least;
      output->least += ROUNDER;
    }
  }

  GPU_NO_UNROLL
  for (int rows = bottom - top; rows > 0; rows--) {
    float values[COLUMNS][4];

    read_row (&readers[0], 0, first, values, types);
    if (second.n_inputs)
      read_row (&readers[1], first.n_inputs, second, values, types);
    GPU_UNROLL
    for (int i = 0; i < 3 * COLUMNS; i++) {
      if (first.n_inputs == 3 && first.taps == MOST_TAPS && !first.halves)
        values[i / 3][i % 3] = limit (values[i / 3][i % 3], least, greatest, types);
    }
    if (types->toned)
      tone_row (types->argument, values);
    write_row (writer, values, first.n_inputs + second.n_inputs, types);
    GPU_UNROLL
    for (int j = 0; j < COLUMNS; j++)
      writer->columns[j] += step;
  }
}

GPU_FUNCTION void
fill_rows (GPU_LOCAL const GpuStagedPass *pass, const Writer *writer, int rows, bool border,
    const Types *types)
{
  int step = pass->steps[1];

  GPU_NO_UNROLL
  for (int o = 0; o < (writer->order ? 1 : writer->n_outputs); o++) {
    GPU_LOCAL const GpuStagedOutput *output = &pass->outputs[o];
    int place = output->place;
    float values[COLUMNS];

    GPU_UNROLL
    for (int j = 0; j < COLUMNS; j++)
      values[j] =
          (border ? output->border : output->least) + (types->output != FLOATS ? ROUNDER : 0.0f);
    GPU_NO_UNROLL
    for (int row = 0; row < rows; row++, place += step) {
      if (types->output == BYTES && writer->order) {
        EACH_COLUMN (writer, place, PUT (uint, pass->border))
      } else {
        store (writer, place, values, types);
      }
    }
  }
}

GPU_FUNCTION void
run_routine (GPU_LOCAL uchar *shared, GPU_LOCAL const GpuStagedPass *pass, Writer *writer,
    const int *columns, int top, int bottom, const Types *types)
{
  int routine = pass->routine;
  bool codes = types->input == FLOATS || types->output != FLOATS;
  bool any = types->input != MOSAIC, integers = any && types->input != FLOATS;
  bool bytes = types->input == BYTES && types->output == BYTES;

#ifdef ONE_ROUTINE
  Reading chosen[2] = { { 0 } };
#define RUN(first, second) chosen[0] = first, chosen[1] = second
#else
#define RUN(first, second) \
  filter_rows (shared, pass, writer, columns, top, bottom, first, second, types)
#endif
#define ROUTINE(possible, name, n_first, first_taps, packed, halves, n_second, second_taps) \
  if ((possible) && (!types->toned || (n_second) > 0) && routine == (name)) { \
    Reading first = { n_first, first_taps, packed, halves }; \
    Reading second = { n_second, second_taps, false, false }; \
    RUN (first, second); \
  } else
  ROUTINE (any, GPU_STAGED_ONE (1), 1, 1, false, false, 0, 0)
  ROUTINE (any, GPU_STAGED_ONE (2), 1, 2, false, false, 0, 0)
  ROUTINE (any, GPU_STAGED_ONE (4), 1, 4, false, true, 0, 0)
  ROUTINE (true, GPU_STAGED_THREE (1), 3, 1, false, false, 0, 0)
  ROUTINE (true, GPU_STAGED_THREE (2), 3, 2, false, false, 0, 0)
  ROUTINE (true, GPU_STAGED_THREE (4), 3, 4, false, false, 0, 0)
  ROUTINE (integers, GPU_STAGED_MIXED (1), 1, 1, false, false, 2, 2)
  ROUTINE (integers, GPU_STAGED_MIXED (2), 1, 2, false, false, 2, 2)
  ROUTINE (types->toned, GPU_STAGED_MIXED (4), 1, 4, false, false, 2, 4)
  ROUTINE (types->toned, GPU_STAGED_HALVED, 1, 4, false, true, 2, 1)
  ROUTINE (integers, GPU_STAGED_PACKED (4), 3, 4, true, false, 0, 0)
  ROUTINE (bytes, GPU_STAGED_PIXELS (1), 4, 1, true, false, 0, 0)
  ROUTINE (bytes, GPU_STAGED_PIXELS (2), 4, 2, true, false, 0, 0)
  ROUTINE (codes, GPU_STAGED_CHROMA (false), 3, 4, false, true, 0, 0)
  ROUTINE (codes && integers, GPU_STAGED_CHROMA (true), 3, 4, true, true, 0, 0)
  fill_rows (pass, writer, bottom - top, false, types);
#ifdef ONE_ROUTINE
  if (routine != GPU_STAGED_FILL)
    filter_rows (shared, pass, writer, columns, top, bottom, chosen[0], chosen[1], types);
#endif
}

GPU_FUNCTION void
make_part (GPU_LOCAL uchar *shared, GPU_LOCAL const GpuStagedPass *pass, GpuStagedPart part,
    GpuStagedShown across, GpuStagedShown down, const Types *types)
{
  int top = max (part.top, down.first), bottom = min (part.bottom, down.end), columns[COLUMNS];
  Writer writer;

  writer.n_outputs = pass->n_outputs;
  writer.order = pass->order;
  GPU_UNROLL
  for (int j = 0; j < COLUMNS; j++) {
    columns[j] = part.left + j * GPU_STAGED_LANES + GPU_ITEM_X;
    writer.columns[j] = shared + columns[j] * pass->steps[0] + part.top * pass->steps[1];
    writer.wanted[j] = columns[j] < pass->width;
  }
  if (across.has_border || down.has_border)
    fill_rows (pass, &writer, part.bottom - part.top, true, types);
  if (top >= bottom || across.first >= across.end)
    return;

  GPU_UNROLL
  for (int j = 0; j < COLUMNS; j++) {
    writer.columns[j] += (top - part.top) * pass->steps[1];
    writer.wanted[j] = columns[j] >= across.first && columns[j] < across.end;
    columns[j] = writer.wanted[j] ? columns[j] : across.first;
  }
  run_routine (shared, pass, &writer, columns, top, bottom, types);
}
