/* The transform for CPUs: from a source's samples to resampled vectors of floats.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/serial-vector.h"
#include "kernels/transform.h"

#define SERIAL_INPUT GPU_GLOBAL const GpuSerialInput *GPU_RESTRICT
/* The samples that are filtered vertically in one go. */
#define BLOCK (2 * GPU_LANES)

GPU_FUNCTION float16
load_samples (GPU_GLOBAL const uchar *first, int step, uint mask)
{
  uint16 words = load_words (first, step);

  return convert_float16 (as_int16 (step == 1 ? words : words & mask));
}

/* The rows that one output row comes from. */
typedef struct
{
  gpu_long first;
  gpu_long stride;
  int count;
  GPU_GLOBAL const float *weights;
  /* What lies between one four of weights and the next. */
  int gap;
} Taps;

GPU_FUNCTION void
filter_blocks (
    GPU_SOURCE source, Taps taps, int step, uint mask, int blocks, float16 *out, int pitch)
{
  GPU_GLOBAL const uchar *first = source + taps.first;
  int pairs = taps.count & ~1;

  /* Two rows at a time, after the last one of an odd count. */
  if (pairs < taps.count) {
    GPU_GLOBAL const uchar *a = first + pairs * taps.stride;
    float weight = taps.weights[pairs + (pairs >> 2) * taps.gap];
    float16 *sum = out;

    GPU_NO_UNROLL
    for (int i = 0; i < blocks; i++, a += BLOCK * step, sum += 2 * pitch) {
      sum[0] = weight * load_samples (a, step, mask);
      sum[pitch] = weight * load_samples (a + GPU_LANES * step, step, mask);
    }
  }
  GPU_NO_UNROLL
  for (int t = 0; t < pairs; t += 2, first += 2 * taps.stride) {
    GPU_GLOBAL const float *weights = taps.weights + t + (t >> 2) * taps.gap;
    GPU_GLOBAL const uchar *a = first, *b = a + taps.stride;
    float weight_a = weights[0], weight_b = weights[1];
    float16 *sum = out;

    GPU_NO_UNROLL
    for (int i = 0; i < blocks; i++) {
      GPU_UNROLL
      for (int k = 0; k < 2; k++, a += GPU_LANES * step, b += GPU_LANES * step, sum += pitch) {
        float16 before = 0.0f;

        if (t > 0 || pairs < taps.count)
          before = *sum;
        *sum = weight_a * load_samples (a, step, mask) +
            (weight_b * load_samples (b, step, mask) + before);
      }
    }
  }
}

/* Samples `from` to `count` one by one, and zeros up to the end of the block. */
GPU_FUNCTION void
filter_samples (
    GPU_SOURCE source, Taps taps, int step, uint mask, int from, int count, float16 *out, int pitch)
{
  GPU_NO_UNROLL
  for (int i = from; i < count || i % BLOCK; i++) {
    GPU_GLOBAL const uchar *sample = source + taps.first + i * step;
    float sum = 0.0f;

    GPU_NO_UNROLL
    for (int t = 0; i < count && t < taps.count; t++, sample += taps.stride)
      sum += taps.weights[t + (t >> 2) * taps.gap] *
          (float) (mask > 0xff ? *(GPU_GLOBAL const ushort *) sample & mask : *sample);
    ((float *) (out + i / GPU_LANES * pitch))[i % GPU_LANES] = sum;
  }
}

/* Makes `columns` of the picture's rows from `y` on, in whole blocks. A row's vectors are `rows`
 * apart, and rows past `last` repeat it. */
SERIAL_STAGE void
filter_vertically (GPU_SOURCE source, GPU_PLAN plan, SERIAL_JOB job, SERIAL_INPUT input,
    GpuSpan columns, int y, int last, int rows, float16 *out)
{
  int step = input->address.x_step, blocks = (columns.count + BLOCK - 1) / BLOCK;
  uint mask = job->sample_mask;

  GPU_NO_UNROLL
  for (int r = 0; r < rows; r++, out++) {
    int row = min (y + r, last), whole = blocks;
    GpuSpan span = gpu_get_span (plan, input->y.spans, row);
    Taps taps = { gpu_locate (input->address, columns.first, span.first),
      (gpu_long) input->address.y_step * input->y.tap_step, span.count,
      (GPU_GLOBAL const float *) gpu_get_weights (plan, input->y, row), 4 * input->y.length - 4 };
    gpu_long room = job->capacity - taps.first - (taps.count - 1) * taps.stride - 16;

    /* Vectors may read past the end of a row, but not of the buffer. */
    if (room < blocks * BLOCK * step)
      whole = max ((int) room, 0) / (BLOCK * step);
    if (step == 1)
      filter_blocks (source, taps, 1, mask, whole, out, rows);
    else if (step == 2)
      filter_blocks (source, taps, 2, mask, whole, out, rows);
    else if (step == 3)
      filter_blocks (source, taps, 3, mask, whole, out, rows);
    else if (step == 4)
      filter_blocks (source, taps, 4, mask, whole, out, rows);
    else if (step == 8)
      filter_blocks (source, taps, 8, mask, whole, out, rows);
    else
      whole = 0;
    filter_samples (source, taps, step, mask, whole * BLOCK, columns.count, out, rows);
  }
}

/* Makes `vectors` by the input's pattern, whose first tap is at `line`. */
GPU_FUNCTION void
apply_pattern (SERIAL_INPUT input, const float *line, int vectors, float16 *GPU_RESTRICT out)
{
  float4 w = *(GPU_GLOBAL const float4 *) input->weights[0];
  float4 v = *(GPU_GLOBAL const float4 *) input->weights[1];

  if (input->pattern == GPU_PATTERN_DOUBLE) {
    GPU_NO_UNROLL
    for (int i = 0; i < vectors; i += 2, line += GPU_LANES) {
      float16 a = FLOATS_AT (line), b = FLOATS_AT (line + 1), c = FLOATS_AT (line + 2);
      float16 even = w.x * a + (w.y * b + w.z * c), odd = v.x * a + (v.y * b + v.z * c);

      out[i] = PICK_FOURS (even, odd, 0, 16, 1, 17, 2);
      out[i + 1] = PICK_FOURS (even, odd, 8, 24, 9, 25, 2);
    }
  } else if (input->pattern == GPU_PATTERN_HALVE) {
    GPU_NO_UNROLL
    for (int i = 0; i < vectors; i++, line += 2 * GPU_LANES) {
      float16 a = FLOATS_AT (line), b = FLOATS_AT (line + GPU_LANES);
      float16 c = FLOATS_AT (line + 2), d = FLOATS_AT (line + GPU_LANES + 2);

      out[i] = w.x * EVEN (a, b) + (w.y * ODD (a, b) + (w.z * EVEN (c, d) + w.w * ODD (c, d)));
    }
  } else {
    GPU_NO_UNROLL
    for (int i = 0; i < vectors; i++, line += GPU_LANES)
      out[i] = w.x * FLOATS_AT (line) +
          (w.y * FLOATS_AT (line + 1) + (w.z * FLOATS_AT (line + 2) + w.w * FLOATS_AT (line + 3)));
  }
}

/* Resamples `count` samples of one row from `x` on, which need the input's `columns`. */
GPU_FUNCTION void
resample_row (GPU_SOURCE source, GPU_PLAN plan, SERIAL_JOB job, SERIAL_INPUT input, GpuSpan columns,
    int x, int count, int y, float16 *scratch, float16 *out)
{
  int pattern = input->pattern;

  filter_vertically (
      source, plan, job, input, columns, y, y, 1, pattern == GPU_PATTERN_COPY ? out : scratch + 1);
  if (pattern == GPU_PATTERN_COPY)
    return;

  /* A pattern's taps of no weight reach beyond the columns, and must not find a NaN there. */
  const float *line = (const float *) (scratch + 1);
  int advance = pattern == GPU_PATTERN_DOUBLE ? x / 2 : pattern == GPU_PATTERN_HALVE ? 2 * x : x;
  scratch[0] = scratch[1 + (columns.count + BLOCK - 1) / BLOCK * 2] = 0.0f;
  apply_pattern (input, line + (input->origin + advance - columns.first),
      (count + GPU_LANES - 1) / GPU_LANES, out);

  /* The row's ends have weights of their own. */
  GpuSpan regular = input->regular;
  GPU_NO_UNROLL
  for (int i = x; i < x + count; i++) {
    if ((uint) (i - regular.first) < (uint) regular.count) {
      i = regular.first + regular.count - 1;
      continue;
    }

    GpuSpan taps = gpu_get_span (plan, input->x.spans, i);
    float4 w = *gpu_get_weights (plan, input->x, i);
    const float *tap = line + (taps.first - columns.first);
    ((float *) out)[i - x] = w.x * tap[0] + w.y * tap[1] + w.z * tap[2] + w.w * tap[3];
  }
}

/* The same for GPU_LANES rows and any filter. Each vector that it makes is a column, so that one
 * operation serves a tap of all the rows. */
GPU_FUNCTION void
resample_rows (GPU_SOURCE source, GPU_PLAN plan, SERIAL_JOB job, SERIAL_INPUT input,
    GpuSpan columns, int x, int count, int y, int last, float16 *scratch, float16 *out)
{
  GPU_GLOBAL const GpuSpan *spans = (GPU_GLOBAL const GpuSpan *) (plan + input->x.spans) + x;
  GPU_GLOBAL const float *first = (GPU_GLOBAL const float *) gpu_get_weights (plan, input->x, x);
  int pitch = 4 * input->x.length;

  filter_vertically (source, plan, job, input, columns, y, last, GPU_LANES, scratch);
  transpose (scratch, (columns.count + GPU_LANES - 1) / GPU_LANES, scratch, GPU_LANES, 1);
  scratch[columns.count] = scratch[columns.count + 1] = scratch[columns.count + 2] = 0.0f;

  GPU_NO_UNROLL
  for (int i = 0; i < count; i++, first += 4) {
    const float16 *tap = scratch + (spans[i].first - columns.first);
    GPU_GLOBAL const float *w = first;
    float16 sum = w[0] * tap[0] + (w[1] * tap[1] + (w[2] * tap[2] + w[3] * tap[3]));

    GPU_NO_UNROLL
    for (int left = spans[i].count - 4; left > 0; left -= 4) {
      tap += 4;
      w += pitch;
      sum += w[0] * tap[0] + (w[1] * tap[1] + (w[2] * tap[2] + w[3] * tap[3]));
    }
    out[i] = sum;
  }
}
