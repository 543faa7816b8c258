/* Makes a whole picture of one field on a CPU, with a pair of rows of integers for each item.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

typedef float16 Value;

#include "kernels/deinterlace.h"

GPU_FUNCTION Value
load (__global const uchar *address, int shift, int bits)
{
  return convert_float16 (bits == 8
          ? convert_int16 (vload16 (0, address))
          : convert_int16 (vload16 (0, (__global const ushort *) address)) >> shift);
}

GPU_FUNCTION void
store (__global uchar *address, Value value, GpuSampleType type, int bits)
{
  int16 codes = as_int16 (clamp (value, 0.0f, type.greatest) + 0x1p23f);

  if (bits == 8)
    vstore16 (convert_uchar16 (codes), 0, address);
  else
    vstore16 (convert_ushort16 (codes << type.shift), 0, (__global ushort *) address);
}

/* The last vector of a row ends with it, and so may overlap the one before. */
GPU_FUNCTION void
make_row (__global uchar *to, __global const uchar *const *rows, int row_size, GpuSampleType type,
    float step, int bits, bool adaptive)
{
  int size = GPU_DEINTERLACE_LANES * bits / 8;

  for (int start = 0; start < row_size; start += size) {
    int x = min (start, row_size - size);
    Value values[TAPS];

    GPU_UNROLL
    for (int tap = 0; tap < TAPS; tap++)
      values[tap] = adaptive || tap < EARLIER ? load (rows[tap] + x, type.shift, bits) : 0.0f;
    store (to + x, adaptive ? adapt (values, step) : interpolate (values), type, bits);
  }
}

GPU_FUNCTION void
do_rows (GPU_DESTINATION output, __global const uchar *const *fields, const GpuDeinterlace *params,
    const GpuDeinterlacePlane *plane, int pair, int bits)
{
  /* A lone row stands for both fields. */
  int parity = plane->rows > 1 ? params->parity : 0;
  int shown = 2 * pair + parity, missing = 2 * pair + 1 - parity, row_size = plane->row_size;

  if (shown < plane->rows) {
    __global const uchar *from = fields[2] + locate (plane, 2, 0, shown);
    __global uchar *to = output + locate (plane, OUTPUT, 0, shown);

    for (int start = 0; start < row_size; start += GPU_DEINTERLACE_LANES) {
      int x = min (start, row_size - GPU_DEINTERLACE_LANES);

      vstore16 (vload16 (0, from + x), 0, to + x);
    }
  }
  if (missing >= plane->rows)
    return;

  __global uchar *to = output + locate (plane, OUTPUT, 0, missing);
  __global const uchar *rows[TAPS];
  GPU_UNROLL
  for (int tap = 0; tap < TAPS; tap++)
    rows[tap] = fields[get_field (tap)] +
        locate (plane, get_field (tap), 0, keep_inside (missing + get_distance (tap), plane->rows));
  if (params->adaptive)
    make_row (to, rows, row_size, params->type, params->step, bits, true);
  else
    make_row (to, rows, row_size, params->type, params->step, bits, false);
}

#if GPU_WANTS(1)
DEFINE_KERNEL (deinterlace_serial_bytes, 1, do_rows, 8)
#endif
#if GPU_WANTS(2)
DEFINE_KERNEL (deinterlace_serial_shorts, 1, do_rows, 16)
#endif
