/* The transform for CPUs: from vectors of floats to the destination's bytes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel.h"
#include "kernels/serial-vector.h"

#define SERIAL_WORD GPU_GLOBAL const GpuSerialWord *GPU_RESTRICT

/* A tile of each input. The spare vectors keep them in different sets of the cache. */
typedef float16 Tile[GPU_SERIAL_VECTORS + 4];

GPU_FUNCTION float16
clamp_vector (float16 value, float16 least, float16 greatest)
{
  value = value > least ? value : least;
  return value < greatest ? value : greatest;
}

GPU_FUNCTION void
apply_matrix (SERIAL_JOB job, Tile *tiles, int vectors)
{
  GPU_NO_UNROLL
  for (int i = 0; i < vectors; i++) {
    float16 a = tiles[0][i], b = tiles[1][i], c = tiles[2][i];

    GPU_UNROLL
    for (int k = 0; k < 3; k++) {
      GPU_GLOBAL const float *row = job->matrix[k];

      tiles[k][i] = clamp_vector (
          row[0] * a + (row[1] * b + (row[2] * c + row[3])), job->least, job->greatest);
    }
  }
}

/* Rounds to the nearest half-precision number. Adding a power of two that is 13 binary places above
 * the value, or above the least normal one, leaves that number's last bits in a float's. */
GPU_FUNCTION uint16
make_halves (float16 value)
{
  uint16 bits = as_uint16 (value);
  float16 size = clamp_vector (as_float16 (bits & 0x7fffffffu), 0.0f, 65536.0f);
  uint16 exponent = as_uint16 (clamp_vector (size, 0x1p-14f, 65536.0f)) & 0x7f800000u;
  uint16 digits = as_uint16 (size + as_float16 (exponent + (13u << 23))) & 0xfffu;

  return ((exponent >> 13) - (113u << 10) + digits) | ((bits >> 16) & 0x8000u);
}

/* Joins a term to the words, which `before` has with a pitch of 0 or 1. */
GPU_FUNCTION void
add_term (GpuSerialTerm term, int n_factors, bool halves, const Tile *tiles, int vectors,
    const uint16 *before, int pitch, uint16 *words)
{
  const float16 *a = tiles[term.inputs[0]], *b = tiles[term.inputs[1]], *c = tiles[term.inputs[2]];
  /* One count for all lanes would make a slower instruction. */
  volatile uint16 opaque_shift = (uint16) ((uint) term.shift);
  uint16 shift = opaque_shift;

  GPU_NO_UNROLL
  for (int i = 0; i < vectors; i += 2) {
    GPU_UNROLL
    for (int k = i; k < i + 2; k++, before += pitch) {
      float16 value = a[k];

      if (n_factors == 3)
        value = term.row[0] * value + (term.row[1] * b[k] + (term.row[2] * c[k] + term.row[3]));
      else if (n_factors == 1)
        value = term.row[0] * value + term.row[3];
      if (n_factors > 0)
        value = clamp_vector (value, term.least, term.greatest);
      words[k] =
          *before ^ (halves ? make_halves (value) : as_uint16 (value + term.rounder)) << shift;
    }
  }
}

GPU_FUNCTION void
make_words (SERIAL_JOB job, SERIAL_WORD word, const Tile *tiles, int vectors, uint16 *words)
{
  const uint16 fixed = word->fixed;

  GPU_NO_UNROLL
  for (int i = 0; word->terms.count == 0 && i < vectors; i++)
    words[i] = fixed;
  GPU_NO_UNROLL
  for (int t = 0; t < word->terms.count; t++) {
    GpuSerialTerm term = job->terms[word->terms.first + t];
    const uint16 *before = t ? words : &fixed;

    if (job->halves)
      add_term (term, 3, true, tiles, vectors, before, t > 0, words);
    else if (term.n_factors == 3)
      add_term (term, 3, false, tiles, vectors, before, t > 0, words);
    else if (term.n_factors == 1)
      add_term (term, 1, false, tiles, vectors, before, t > 0, words);
    else
      add_term (term, 0, false, tiles, vectors, before, t > 0, words);
  }
}

/* Stores the low `size` bytes of each word, and leaves the `foreign` bits as they are. */
GPU_FUNCTION void
store_vector (GPU_GLOBAL uchar *first, int size, uint foreign, uint16 words)
{
  if (size == 1) {
    *(GPU_GLOBAL loose_uchar16 *) first = convert_uchar16 (words);
  } else if (size == 2) {
    GPU_GLOBAL loose_ushort16 *out = (GPU_GLOBAL loose_ushort16 *) first;

    *out =
        foreign ? convert_ushort16 (words) | (*out & (ushort) foreign) : convert_ushort16 (words);
  } else if (size == 3) {
    const uint4 places = (uint4) (0, 8, 16, 0);
    uint16 shifts = (uint16) (places, places, places, places).s01245689acde0000;
    uint16 tight = words.s01245689acde0000 >> shifts | words.s1235679abdef0000 << (24u - shifts);

    *(GPU_GLOBAL loose_uint8 *) first = tight.lo;
    *(GPU_GLOBAL loose_uint4 *) (first + 32) = tight.s89ab;
  } else {
    GPU_GLOBAL loose_uint16 *out = (GPU_GLOBAL loose_uint16 *) first;

    *out = foreign ? words | (*out & foreign) : words;
  }
}

/* At least a vector of words that lie side by side. The last vector may overlap the one before. */
GPU_FUNCTION void
store_vectors (
    GPU_GLOBAL uchar *first, int size, uint foreign, bool reverse, const uint *words, int count)
{
  GPU_NO_UNROLL
  for (int next = 0; next < count; next += GPU_LANES) {
    int i = min (next, count - GPU_LANES);
    uint16 vector = *(const loose_uint16 *) (words + i);

    if (reverse)
      store_vector (first - (i + GPU_LANES - 1) * size, size, foreign, vector.sfedcba9876543210);
    else
      store_vector (first + i * size, size, foreign, vector);
  }
}

GPU_FUNCTION void
store_one_by_one (
    GPU_GLOBAL uchar *first, int step, int size, uint foreign, const uint *words, int count)
{
  if (size == 4 && !foreign && (size_t) first % 4 == 0) {
    GPU_NO_UNROLL
    for (int i = 0; i < count; i++)
      *(GPU_GLOBAL uint *) (first + i * step) = words[i];
    return;
  }
  GPU_NO_UNROLL
  for (int byte = 0; byte < size; byte++) {
    GPU_NO_UNROLL
    for (int i = 0; !(foreign >> 8 * byte & 1) && i < count; i++)
      first[i * step + byte] = (uchar) (words[i] >> 8 * byte);
  }
}

/* Stores `runs` of `count` words, `pitch` apart, along the destination's rows from `x`, `y` on. */
SERIAL_STAGE void
store_words (GPU_DESTINATION destination, SERIAL_JOB job, SERIAL_WORD word, int x, int y, int count,
    int runs, const uint *words, int pitch)
{
  GpuAddress address = word->address;
  GPU_GLOBAL uchar *first = destination + gpu_locate (address, x, y);
  int size = word->size;
  uint foreign = word->foreign;
  bool reverse = address.x_step < 0;
  /* In a turned job the foreign bits may be another item's. */
  bool dense = abs (address.x_step) == size && count >= GPU_LANES && !(foreign && job->turned);

  GPU_NO_UNROLL
  for (; runs > 0; runs--, first += address.y_step, words += pitch) {
    if (dense && size == 1)
      store_vectors (first, 1, 0, reverse, words, count);
    else if (dense && size == 2)
      store_vectors (first, 2, foreign, reverse, words, count);
    else if (dense && size == 3)
      store_vectors (first, 3, 0, reverse, words, count);
    else if (dense)
      store_vectors (first, 4, foreign, reverse, words, count);
    else
      store_one_by_one (first, address.x_step, size, foreign, words, count);
  }
}
