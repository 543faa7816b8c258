/* Neutral names for what CUDA and OpenCL C 1.2 spell differently.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

/* Kernels are written in what both accept:
 * - Every pointer carries GPU_GLOBAL or GPU_LOCAL unless it points at a private variable, and
 *   structs hold no pointers: pass offsets into a buffer.
 * - Vectors only move data. Make them with GPU_FLOAT4 and read them through .x, .y, .z and .w.
 * - No doubles. Float literals end in f, and maths functions go by their unsuffixed names.
 * - GPU_SHARED arrays are declared at the top of a kernel, not in a function.
 * - A group's size is fixed, stated with GPU_KERNEL and at most GPU_MAX_GROUP_SIZE.
 * - All of a group's items reach each barrier. */

#include "kernels/types.h"

#define GPU_UNROLL _Pragma ("unroll")
#define GPU_NO_UNROLL _Pragma ("unroll 1")

#ifdef __CUDACC__

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;

#define GPU_KERNEL(width, height) extern "C" __global__ __launch_bounds__ ((width) * (height))
/* Limits the registers, so that 768 items fit a multiprocessor. */
#define GPU_LEAN_KERNEL(width, height) \
  extern "C" __global__ __launch_bounds__ ((width) * (height), 768 / ((width) * (height)))
#define GPU_FUNCTION static __device__ __forceinline__
#define GPU_GLOBAL
#define GPU_LOCAL
#define GPU_SHARED __shared__
#define GPU_RESTRICT __restrict__
#define GPU_BARRIER() __syncthreads ()
#define GPU_ITEM_X ((int) threadIdx.x)
#define GPU_ITEM_Y ((int) threadIdx.y)
#define GPU_GROUP_X ((int) blockIdx.x)
#define GPU_GROUP_Y ((int) blockIdx.y)
#define GPU_GROUP_Z ((int) blockIdx.z)
#define GPU_FLOAT2 make_float2
#define GPU_FLOAT4 make_float4
#define GPU_UINT4 make_uint4

/* Converting an integer is slow, and reading its bits as a subnormal float is free and exact. The
 * result is the integer divided by GPU_TINY_SCALE and by GPU_TINY_REST, 2^149 in all. */
#define gpu_tiny_from_short(value) __uint_as_float (value)
#define gpu_tiny_from_byte(word, index) __uint_as_float (__byte_perm (word, 0, 0x4440 + (index)))
#define GPU_TINY_SCALE 0x1p100f
#define GPU_TINY_REST 0x1p49f

#define gpu_round_to_int(value) __float2int_rn (value)
#define gpu_saturate __saturatef
#define gpu_float_bits __float_as_uint
#define gpu_reciprocal(value) __fdividef (1.0f, value)
#define gpu_rotate_left(word, bits) __funnelshift_l (word, word, bits)
/* The low bytes of four words, from the least significant up. */
#define gpu_join_bytes(a, b, c, d) \
  __byte_perm (__byte_perm (a, b, 0x40), __byte_perm (c, d, 0x40), 0x5410)

GPU_FUNCTION float
gpu_load_half (const uchar *address)
{
  float value;

  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(*(const ushort *) address));
  return value;
}

GPU_FUNCTION void
gpu_store_half (uchar *address, float value)
{
  ushort bits;

  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  *(ushort *) address = bits;
}

/* Saturates. */
#define gpu_floor_to_int(value) __float2int_rd (value)

/* Each of the four hexadecimal digits of `order` picks a byte: 0 to 3 of `low`, 4 to 7 of `high`.
 */
#define gpu_pick_bytes(low, high, order) __byte_perm (low, high, order)

/* gpu_reciprocal() without the five instructions that it spends on subnormals. */
GPU_FUNCTION float
gpu_reciprocal_of_normal (float value)
{
  float result;

  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

#else

#define GPU_KERNEL(width, height) __kernel __attribute__ ((reqd_work_group_size (width, height, 1)))
#define GPU_LEAN_KERNEL GPU_KERNEL
#define GPU_FUNCTION static inline __attribute__ ((always_inline))
#define GPU_GLOBAL __global
#define GPU_LOCAL __local
#define GPU_SHARED __local
#define GPU_RESTRICT restrict
#define GPU_BARRIER() barrier (CLK_LOCAL_MEM_FENCE)
#define GPU_ITEM_X ((int) get_local_id (0))
#define GPU_ITEM_Y ((int) get_local_id (1))
#define GPU_GROUP_X ((int) get_group_id (0))
#define GPU_GROUP_Y ((int) get_group_id (1))
#define GPU_GROUP_Z ((int) get_group_id (2))
#define GPU_FLOAT2 (float2)
#define GPU_FLOAT4 (float4)
#define GPU_UINT4 (uint4)

/* Subnormals may be flushed or slow here. */
#define gpu_tiny_from_short(value) ((float) (value))
#define gpu_tiny_from_byte(word, index) ((float) (((word) >> (8 * (index))) & 0xff))
#define GPU_TINY_SCALE 1.0f
#define GPU_TINY_REST 1.0f

#define gpu_round_to_int(value) ((int) rint (value))
#define gpu_saturate(value) fmin (fmax (value, 0.0f), 1.0f)
#define gpu_float_bits as_uint
#define gpu_reciprocal(value) (1.0f / (value))
#define gpu_rotate_left(word, bits) rotate (word, (uint) (bits))
#define gpu_join_bytes(a, b, c, d) \
  as_uint ((uchar4) ((uchar) (a), (uchar) (b), (uchar) (c), (uchar) (d)))
#define gpu_load_half(address) vload_half (0, (__global const half *) (address))
#define gpu_store_half(address, value) vstore_half_rte (value, 0, (__global half *) (address))
#define gpu_floor_to_int(value) ((int) floor (clamp (value, -0x1p30f, 0x1p30f)))
#define gpu_reciprocal_of_normal gpu_reciprocal

GPU_FUNCTION uint
gpu_pick_bytes (uint low, uint high, uint order)
{
  uint result = 0;

  GPU_UNROLL
  for (int i = 0; i < 4; i++, order >>= 4)
    result |= (((order & 4 ? high : low) >> (8 * (order & 3))) & 0xff) << (8 * i);
  return result;
}

#endif

/* For a value that is not NaN. A CPU has no instruction for fmin() and fmax(). */
#ifdef GPU_RUNS_ON_CPU
#define gpu_clamp(value, least, greatest) gpu_lesser (gpu_greater (value, least), greatest)
#define gpu_lesser(a, b) ((a) < (b) ? (a) : (b))
#define gpu_greater(a, b) ((a) > (b) ? (a) : (b))
#else
#define gpu_clamp(value, least, greatest) fmin (fmax (value, least), greatest)
#endif

/* Adds to `sum` the two halves of `weights` times the first, or with `upper` the last, two bytes.
 */
GPU_FUNCTION uint
gpu_add_pair (uint weights, uint bytes, bool upper, uint sum)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  return upper ? __dp2a_hi (weights, bytes, sum) : __dp2a_lo (weights, bytes, sum);
#else
  bytes >>= upper ? 16 : 0;
  return sum + (weights & 0xffff) * (bytes & 0xff) + (weights >> 16) * ((bytes >> 8) & 0xff);
#endif
}
