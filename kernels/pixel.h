/* Loading, converting and storing samples of any format.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel-params.h"
#include "kernels/shim.h"

#define GPU_SOURCE GPU_GLOBAL const uchar *GPU_RESTRICT
#define GPU_DESTINATION GPU_GLOBAL uchar *GPU_RESTRICT

GPU_FUNCTION float
gpu_load_sample (GPU_GLOBAL const uchar *address, GpuSampleType sample)
{
  switch (sample.type) {
    case GPU_UINT8:
      return (float) *address;
    case GPU_UINT16:
      return (float) (*(GPU_GLOBAL const ushort *) address >> sample.shift);
    case GPU_INT8:
      return (float) *(GPU_GLOBAL const signed char *) address;
    case GPU_FLOAT16:
      return gpu_load_half (address);
    default:
      return *(GPU_GLOBAL const float *) address;
  }
}

/* Rounds and saturates; NaN becomes 0. */
GPU_FUNCTION int
gpu_make_code (float value, GpuSampleType sample)
{
  value = value == value ? value : 0.0f;
  return gpu_round_to_int (gpu_clamp (value, sample.least, sample.greatest));
}

/* Saturates 0 to 1, and gives its 8-bit code in the low byte. Adding 2^23 does the rounding. */
GPU_FUNCTION uint
gpu_make_byte (float fraction)
{
  return gpu_float_bits (gpu_saturate (fraction) * 255.0f + 0x1p23f);
}

GPU_FUNCTION void
gpu_store_sample (GPU_GLOBAL uchar *address, GpuSampleType sample, float value)
{
  if (sample.type == GPU_FLOAT32)
    *(GPU_GLOBAL float *) address = value;
  else if (sample.type == GPU_FLOAT16)
    gpu_store_half (address, value);
  else if (sample.type == GPU_UINT16)
    *(GPU_GLOBAL ushort *) address = (ushort) (gpu_make_code (value, sample) << sample.shift);
  else
    *address = (uchar) gpu_make_code (value, sample);
}

GPU_FUNCTION float
gpu_apply_row (const float *row, const float *values, bool finite)
{
  float sum = row[3];

  GPU_UNROLL
  for (int i = 0; i < 3; i++)
    sum += finite || row[i] != 0.0f ? row[i] * values[i] : 0.0f;
  return sum;
}

GPU_FUNCTION float
gpu_clamp_color (const GpuColorMap *map, float value, bool finite)
{
  if (finite)
    return gpu_clamp (value, map->least, map->greatest);
  return value < map->least ? map->least : value > map->greatest ? map->greatest : value;
}

/* One half of the map, with no clamp. */
GPU_FUNCTION void
gpu_apply_rows (const GpuColorMap *map, bool after, float *values)
{
  const float in[3] = { values[0], values[1], values[2] };

  GPU_UNROLL
  for (int i = 0; i < 3; i++)
    values[i] = gpu_apply_row (after ? map->after[i] : map->before[i], in, false);
}

/* Converts three components and alpha in place. Unless the caller knows them to be `finite`, a NaN
 * or an infinity is kept, and reaches only the components that depend on it. */
GPU_FUNCTION void
gpu_convert_color (const GpuColorMap *map, float *values, bool finite)
{
  float between[3];

  GPU_UNROLL
  for (int i = 0; i < 3; i++)
    between[i] = gpu_clamp_color (map, gpu_apply_row (map->before[i], values, finite), finite);
  GPU_UNROLL
  for (int i = 0; i < 3; i++)
    values[i] = gpu_apply_row (map->after[i], between, finite);
  values[3] = gpu_clamp_color (map, values[3], finite) * map->alpha_scale + map->alpha_offset;
}

/* The same for one finite component, of a map in which none depends on another. */
GPU_FUNCTION float
gpu_convert_component (const GpuColorMap *map, int c, float value)
{
  if (c == 3)
    return gpu_clamp_color (map, value, true) * map->alpha_scale + map->alpha_offset;
  return gpu_clamp_color (map, value * map->before[c][c] + map->before[c][3], true) *
      map->after[c][c] +
      map->after[c][3];
}
