/* Moves samples between cells of bit fields, or big-endian words, and whole bytes or words.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* Samples keep their order, so a row is only a run of cells, whatever components they hold. */

#include "kernels/packing-params.h"
#include "kernels/pixel.h"

#define MOST_WORDS 8
#define MOST_CELLS 8

/* Known when a routine is compiled. */
typedef struct
{
  int size;
  int n_samples;
  int sample_size;
  int n_cells;
} Shape;

/* The widest pieces, in bytes, that `count` words can move in; 1 at the end of a row. */
GPU_FUNCTION int
find_unit (GPU_GLOBAL const uchar *address, int count, int left)
{
  int widest = count % 4 == 0 ? 16 : count % 2 == 0 ? 8 : 4;

  if (left < 4 * count || (size_t) address % 4)
    return 1;
  return (size_t) address % widest ? 4 : widest;
}

/* Bytes beyond the `left` that the row has are 0. */
GPU_FUNCTION void
load_words (uint *words, GPU_SOURCE from, int count, int left)
{
  int unit = find_unit (from, count, left);

  if (count % 4 == 0 && unit == 16) {
    GPU_UNROLL
    for (int i = 0; i < MOST_WORDS && i < count; i += 4) {
      uint4 piece = *(GPU_GLOBAL const uint4 *) (from + 4 * i);

      words[i] = piece.x, words[i + 1] = piece.y, words[i + 2] = piece.z, words[i + 3] = piece.w;
    }
  } else if (count % 4 == 2 && unit == 8) {
    GPU_UNROLL
    for (int i = 0; i < MOST_WORDS && i < count; i += 2) {
      uint2 piece = *(GPU_GLOBAL const uint2 *) (from + 4 * i);

      words[i] = piece.x, words[i + 1] = piece.y;
    }
  } else if (unit == 4) {
    GPU_UNROLL
    for (int i = 0; i < MOST_WORDS && i < count; i++)
      words[i] = ((GPU_GLOBAL const uint *) from)[i];
  } else {
    GPU_UNROLL
    for (int i = 0; i < MOST_WORDS && i < count; i++) {
      words[i] = 0;
      GPU_NO_UNROLL
      for (int byte = 4 * i; byte < min (4 * i + 4, left); byte++)
        words[i] |= (uint) from[byte] << 8 * (byte & 3);
    }
  }
}

GPU_FUNCTION void
store_words (GPU_DESTINATION to, const uint *words, int count, int left)
{
  int unit = find_unit (to, count, left);

  if (count % 4 == 0 && unit == 16) {
    GPU_UNROLL
    for (int i = 0; i < MOST_WORDS && i < count; i += 4)
      *(GPU_GLOBAL uint4 *) (to + 4 * i) =
          GPU_UINT4 (words[i], words[i + 1], words[i + 2], words[i + 3]);
  } else if (count % 4 == 2 && unit == 8) {
    GPU_UNROLL
    for (int i = 0; i < MOST_WORDS && i < count; i += 2)
      *(GPU_GLOBAL uint2 *) (to + 4 * i) = GPU_UINT2 (words[i], words[i + 1]);
  } else if (unit == 4) {
    GPU_UNROLL
    for (int i = 0; i < MOST_WORDS && i < count; i++)
      ((GPU_GLOBAL uint *) to)[i] = words[i];
  } else {
    GPU_UNROLL
    for (int i = 0; i < MOST_WORDS && i < count; i++) {
      GPU_NO_UNROLL
      for (int byte = 4 * i; byte < min (4 * i + 4, left); byte++)
        to[byte] = (uchar) (words[i] >> 8 * (byte & 3));
    }
  }
}

/* The little-endian number in `size` bytes from the `first` on. None spans more than two words. */
GPU_FUNCTION gpu_long
get_bytes (const uint *words, int first, int size)
{
  int skipped = 8 * (first % 4);
  gpu_long value = words[first / 4] >> skipped;

  if (skipped + 8 * size > 32)
    value |= (gpu_long) (words[first / 4 + 1] & ~0u >> (64 - skipped - 8 * size)) << (32 - skipped);
  return value & (((gpu_long) 1 << 8 * size) - 1);
}

GPU_FUNCTION void
put_bytes (uint *words, int first, int size, gpu_long value)
{
  int skipped = 8 * (first % 4);

  words[first / 4] |= (uint) value << skipped;
  if (skipped + 8 * size > 32)
    words[first / 4 + 1] |= (uint) (value >> (32 - skipped));
}

/* Between a cell's bytes and its value, either way. Only cells of 4 or 5 bytes have a choice. */
GPU_FUNCTION gpu_long
order_cell (gpu_long cell, int size, bool big_endian)
{
  if (size < 4 || !big_endian)
    return cell;

  gpu_long turned = gpu_pick_bytes ((uint) cell, 0, 0x0123);
  return size == 4 ? turned : turned << 8 | cell >> 32;
}

GPU_FUNCTION void
convert_cell (
    const GpuPacking *params, Shape shape, int index, const uint *in, uint *out, bool packs)
{
  const GpuFields *fields = &params->fields;
  gpu_long cell = packs
      ? 0
      : order_cell (get_bytes (in, index * shape.size, shape.size), shape.size, params->big_endian);

  GPU_UNROLL
  for (int k = 0; k < 4 && k < shape.n_samples; k++) {
    int first = (index * shape.n_samples + k) * shape.sample_size;

    if (packs) {
      uint code =
          gpu_rescale_code ((uint) get_bytes (in, first, shape.sample_size), fields->scales[k]);

      cell |= (gpu_long) (code & fields->masks[k]) << fields->places[k];
    } else {
      uint code = (uint) (cell >> fields->places[k]) & fields->masks[k];

      put_bytes (out, first, shape.sample_size, gpu_rescale_code (code, fields->scales[k]));
    }
  }
  if (packs)
    put_bytes (
        out, index * shape.size, shape.size, order_cell (cell, shape.size, params->big_endian));
}

/* An item's part of a row. */
GPU_FUNCTION void
convert_cells (GPU_DESTINATION to, GPU_SOURCE from, const GpuPacking *params,
    const GpuPackingPlane *plane, Shape shape, bool packs)
{
  int packed = shape.n_cells * shape.size,
      unpacked = shape.n_cells * shape.n_samples * shape.sample_size;
  int in_size = packs ? unpacked : packed, out_size = packs ? packed : unpacked;
  int x = GPU_GROUP_X * GPU_PACKING_WIDTH + GPU_ITEM_X;
  int in_left = plane->from.row_size - x * in_size, out_left = plane->to.row_size - x * out_size;
  uint in[MOST_WORDS], out[MOST_WORDS] = { 0 };

  if (in_left <= 0 || out_left <= 0)
    return;

  load_words (in, from + x * in_size, in_size / 4, in_left);
  GPU_UNROLL
  for (int i = 0; i < MOST_CELLS && i < shape.n_cells; i++) {
    if (shape.n_samples > 1)
      convert_cell (params, shape, i, in, out, packs);
    else
      out[i / 2] = gpu_swap_halves (in[i / 2]);
  }
  store_words (to + x * out_size, out, out_size / 4, out_left);

  if (!packs && plane->lacking && in_left <= in_size) {
    to[plane->lacking] = to[plane->repeated];
    to[plane->lacking + 1] = to[plane->repeated + 1];
  }
}

GPU_FUNCTION void
convert_row (GPU_DESTINATION destination, GPU_SOURCE source, const GpuPacking *params, bool packs)
{
  GpuPackingPlane plane = params->planes[0];

  GPU_UNROLL
  for (int p = 1; p < 4; p++) {
    if (GPU_GROUP_Y >= params->planes[p].first_group)
      plane = params->planes[p];
  }

  gpu_long y = (GPU_GROUP_Y - plane.first_group) * GPU_PACKING_HEIGHT + GPU_ITEM_Y;
  if (y >= plane.rows)
    return;
  source += GPU_GROUP_Z * params->from_size + plane.from.offset + y * plane.from.stride;
  destination += GPU_GROUP_Z * params->to_size + plane.to.offset + y * plane.to.stride;

#define ROUTINE(number, size, n_samples, sample_size, n_cells) \
  if (params->shape == (number)) { \
    Shape shape = { size, n_samples, sample_size, n_cells }; \
    convert_cells (destination, source, params, &plane, shape, packs); \
  }
  GPU_FOR_CELLS (ROUTINE)
}

GPU_KERNEL (GPU_PACKING_WIDTH, GPU_PACKING_HEIGHT)
void
unpack (GPU_DESTINATION destination, GPU_SOURCE source, const GpuPacking params)
{
  convert_row (destination, source, &params, false);
}

GPU_KERNEL (GPU_PACKING_WIDTH, GPU_PACKING_HEIGHT)
void
pack (GPU_DESTINATION destination, GPU_SOURCE source, const GpuPacking params)
{
  convert_row (destination, source, &params, true);
}
