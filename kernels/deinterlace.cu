/* Makes a whole picture of one field, with a column of a few words or samples for each item.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

typedef float Value;

#include "kernels/deinterlace.h"

#define RUN GPU_DEINTERLACE_RUN

/* A word's samples have `bits` bits; 0 stands for one sample of any type. */
GPU_FUNCTION uint
load_unit (GPU_GLOBAL const uchar *address, GpuSampleType type, int bits)
{
  return bits ? *(GPU_GLOBAL const uint *) address
              : gpu_float_bits (gpu_load_sample (address, type));
}

GPU_FUNCTION void
store_unit (GPU_GLOBAL uchar *address, uint unit, int room, GpuSampleType type, int bits)
{
  if (!bits) {
    gpu_store_sample (address, type, gpu_bits_float (unit));
  } else if (room >= 4) {
    *(GPU_GLOBAL uint *) address = unit;
  } else {
    GPU_NO_UNROLL
    for (int i = 0; i < room; i++)
      address[i] = (uchar) (unit >> 8 * i);
  }
}

/* A code in the low bits of 2^23 is that much more than 2^23, and a subtraction is cheaper than a
 * conversion. */
GPU_FUNCTION float
get_sample (uint unit, int index, GpuSampleType type, int bits)
{
  if (!bits)
    return gpu_bits_float (unit);

  uint word = bits == 8 ? gpu_pick_bytes (unit, 0x4b000000, 0x7440 + index)
                        : ((unit >> 16 * index) & 0xffff) >> type.shift | 0x4b000000;
  return gpu_bits_float (word) - 0x1p23f;
}

GPU_FUNCTION uint
put_sample (float value, int index, GpuSampleType type, int bits)
{
  if (!bits)
    return gpu_float_bits (value);

  uint code = gpu_float_bits (gpu_clamp (value, 0.0f, type.greatest) + 0x1p23f) & 0xffff;
  return code << (bits * index + (bits == 8 ? 0 : type.shift));
}

GPU_FUNCTION uint
make_unit (const uint units[TAPS], GpuSampleType type, float step, int bits, bool adaptive)
{
  uint result = 0;

  GPU_UNROLL
  for (int i = 0; i < (bits == 8 ? 4 : bits == 16 ? 2 : 1); i++) {
    float values[TAPS];

    GPU_UNROLL
    for (int tap = 0; tap < TAPS; tap++)
      values[tap] = get_sample (units[tap], i, type, bits);
    result |= put_sample (adaptive ? adapt (values, step) : interpolate (values), i, type, bits);
  }
  return result;
}

/* Gives the taps of each missing row from `y` on. A row needs only one more of each field. */
GPU_FUNCTION void
load_taps (uint units[RUN][TAPS], GPU_GLOBAL const uchar *const *fields,
    const GpuDeinterlacePlane *plane, int x, int y, GpuSampleType type, int bits, bool adaptive)
{
  GPU_UNROLL
  for (int i = 0; i < RUN * TAPS; i++) {
    int r = i / TAPS, tap = i % TAPS, field = get_field (tap);
    int row = plane->rows > 1 ? keep_inside (y + (2 * r + get_distance (tap)), plane->rows) : 0;

    if (!adaptive && tap >= EARLIER)
      units[r][tap] = 0;
    else if (r > 0 && tap + 1 < TAPS && get_field (tap + 1) == field)
      units[r][tap] = units[r - 1][tap + 1];
    else
      units[r][tap] = load_unit (fields[field] + locate (plane, field, x, row), type, bits);
  }
}

/* In each pair of rows from `top` on, it copies the shown unit and makes the other. */
GPU_FUNCTION void
do_pairs (GPU_DESTINATION output, GPU_GLOBAL const uchar *const *fields,
    const GpuDeinterlace *params, const GpuDeinterlacePlane *plane, int x, int top, int bits,
    bool adaptive)
{
  /* A lone row stands for both fields. */
  int parity = plane->rows > 1 ? params->parity : 0, room = plane->row_size - x;
  uint units[RUN][TAPS], made[RUN];

  load_taps (units, fields, plane, x, top + 1 - parity, params->type, bits, adaptive);
  GPU_UNROLL
  for (int r = 0; r < RUN; r++)
    made[r] = make_unit (units[r], params->type, params->step, bits, adaptive);

  GPU_UNROLL
  for (int i = 0; i < 2 * RUN; i++) {
    uint kept = units[i / 2][SHOWN + 1 + i % 2];

    if (top + i < plane->rows)
      store_unit (output + locate (plane, OUTPUT, x, top + i), i % 2 == parity ? kept : made[i / 2],
          room, params->type, bits);
  }
}

GPU_FUNCTION void
do_run (GPU_DESTINATION output, GPU_GLOBAL const uchar *const *fields, const GpuDeinterlace *params,
    const GpuDeinterlacePlane *plane, int run, int bits)
{
  int x = (GPU_GROUP_X * GPU_DEINTERLACE_WIDTH + GPU_ITEM_X) * (bits ? 4 : params->sample_size);
  int top = 2 * RUN * run;

  if (x >= plane->row_size || top >= plane->rows)
    return;
  if (params->adaptive)
    do_pairs (output, fields, params, plane, x, top, bits, true);
  else
    do_pairs (output, fields, params, plane, x, top, bits, false);
}

#if GPU_WANTS(1)
DEFINE_KERNEL (deinterlace_samples, GPU_DEINTERLACE_WIDTH, do_run, 0)
#endif
#if GPU_WANTS(2)
DEFINE_KERNEL (deinterlace_bytes, GPU_DEINTERLACE_WIDTH, do_run, 8)
#endif
#if GPU_WANTS(3)
DEFINE_KERNEL (deinterlace_shorts, GPU_DEINTERLACE_WIDTH, do_run, 16)
#endif
