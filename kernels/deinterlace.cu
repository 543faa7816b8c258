/* Makes a whole picture of one field, with a word or a sample for each item.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

typedef float Value;

#include "kernels/deinterlace.h"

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

  uint code = (unit >> bits * index) & ((1u << bits) - 1);
  return gpu_bits_float ((bits == 8 ? code : code >> type.shift) | 0x4b000000) - 0x1p23f;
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
make_unit (GPU_GLOBAL const uchar *const *fields, const GpuDeinterlacePlane *plane, int x, int y,
    GpuSampleType type, float step, int bits, bool adaptive)
{
  uint units[TAPS], result = 0;

  GPU_UNROLL
  for (int tap = 0; tap < TAPS; tap++) {
    int field = get_field (tap), row = keep_inside (y + get_distance (tap), plane->rows);

    units[tap] = adaptive || tap < EARLIER
        ? load_unit (fields[field] + locate (plane, field, x, row), type, bits)
        : 0;
  }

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

/* An item has one unit in each of a pair of rows: it copies the shown one, and makes the other. */
GPU_FUNCTION void
do_pair (GPU_DESTINATION output, GPU_GLOBAL const uchar *const *fields,
    const GpuDeinterlace *params, const GpuDeinterlacePlane *plane, int pair, int bits)
{
  int x = (GPU_GROUP_X * GPU_DEINTERLACE_WIDTH + GPU_ITEM_X) * (bits ? 4 : params->sample_size);
  int top = 2 * pair, room = plane->row_size - x;
  /* A lone row stands for both fields. */
  int parity = plane->rows > 1 ? params->parity : 0;
  int shown = top + parity, missing = top + 1 - parity;
  GpuSampleType type = params->type;

  if (room <= 0 || top >= plane->rows)
    return;

  uint kept =
      load_unit (fields[2] + locate (plane, 2, x, keep_inside (shown, plane->rows)), type, bits);
  if (missing < plane->rows)
    store_unit (output + locate (plane, OUTPUT, x, missing),
        params->adaptive ? make_unit (fields, plane, x, missing, type, params->step, bits, true)
                         : make_unit (fields, plane, x, missing, type, params->step, bits, false),
        room, type, bits);
  if (shown < plane->rows)
    store_unit (output + locate (plane, OUTPUT, x, shown), kept, room, type, bits);
}

#if GPU_WANTS(1)
DEFINE_KERNEL (deinterlace_samples, GPU_DEINTERLACE_WIDTH, do_pair, 0)
#endif
#if GPU_WANTS(2)
DEFINE_KERNEL (deinterlace_bytes, GPU_DEINTERLACE_WIDTH, do_pair, 8)
#endif
#if GPU_WANTS(3)
DEFINE_KERNEL (deinterlace_shorts, GPU_DEINTERLACE_WIDTH, do_pair, 16)
#endif
