/* The transform for CPUs: vectors of GPU_LANES, at any address and in square blocks.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/serial-params.h"
#include "kernels/shim.h"

/* Where the CPU's vectors are narrower, passing these to a built-in function draws a warning. */
#pragma clang diagnostic ignored "-Wpsabi"

/* A stage is compiled once, however many callers it has. */
#define SERIAL_STAGE static __attribute__ ((noinline))
#define SERIAL_JOB GPU_GLOBAL const GpuSerialJob *GPU_RESTRICT

/* Unlike vload16() and vstore16(), these are sure to be one access. */
typedef uchar16 __attribute__ ((aligned (1), may_alias)) loose_uchar16;
typedef ushort16 __attribute__ ((aligned (1), may_alias)) loose_ushort16;
typedef uint16 __attribute__ ((aligned (1), may_alias)) loose_uint16;
typedef uint8 __attribute__ ((aligned (1), may_alias)) loose_uint8;
typedef uint4 __attribute__ ((aligned (1), may_alias)) loose_uint4;
typedef float16 __attribute__ ((aligned (4), may_alias)) loose_float16;

#define FLOATS_AT(pointer) (*(const loose_float16 *) (pointer))
/* The elements of two vectors of eight, in turns. */
#define WEAVE(type, a, b) (((type) (a, b)).s08192a3b4c5d6e7f)

/* Transposes `blocks` squares. Row r of square b goes to out[b * block_pitch + r * row_pitch]. */
SERIAL_STAGE void
transpose (const float16 *in, int blocks, float16 *out, int block_pitch, int row_pitch)
{
  GPU_NO_UNROLL
  for (; blocks > 0; blocks--, in += GPU_LANES, out += block_pitch) {
    float16 rows[GPU_LANES], next[GPU_LANES];

    GPU_UNROLL
    for (int r = 0; r < GPU_LANES; r++)
      rows[r] = in[r];
    /* Squares of four by four trade places, and are then transposed within themselves. */
    GPU_UNROLL
    for (int r = 0; r < 8; r++) {
      next[r] = (float16) (rows[r].lo, rows[r + 8].lo);
      next[r + 8] = (float16) (rows[r].hi, rows[r + 8].hi);
    }
    GPU_UNROLL
    for (int i = 0; i < 8; i++) {
      int r = i + (i & 4);
      float16 a = next[r], b = next[r + 4];

      rows[r] = (float16) (a.s0123, b.s0123, a.s89ab, b.s89ab);
      rows[r + 4] = (float16) (a.s4567, b.s4567, a.scdef, b.scdef);
    }
    GPU_UNROLL
    for (int r = 0; r < GPU_LANES; r += 2) {
      float16 a = rows[r], b = rows[r + 1];

      next[r] = (float16) (a.s01, b.s01, a.s45, b.s45, a.s89, b.s89, a.scd, b.scd);
      next[r + 1] = (float16) (a.s23, b.s23, a.s67, b.s67, a.sab, b.sab, a.sef, b.sef);
    }
    GPU_UNROLL
    for (int i = 0; i < 8; i++) {
      int r = 2 * (i & 6) + (i & 1), to = 2 * i;
      float16 a = next[r], b = next[r + 2];

      out[to * row_pitch] = (float16) (a.s02, b.s02, a.s46, b.s46, a.s8a, b.s8a, a.sce, b.sce);
      out[(to + 1) * row_pitch] =
          (float16) (a.s13, b.s13, a.s57, b.s57, a.s9b, b.s9b, a.sdf, b.sdf);
    }
  }
}
