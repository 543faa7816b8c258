/* The staged kernel's first and last steps for pixels that are one bit-packed cell each.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* In shared memory such a pixel is four samples, and twice the size: a cell of 32 bits becomes
 * words, and one of 16 becomes bytes. The codes are those of kernels/packing.cu. */

#pragma once

#include "kernels/transform-staged-read.h"

/* The half of its slots that an item takes first, so that eight items meet in no bank. */
#define FIRST_HALF (GPU_STAGED_ITEM & 4 ? 16 : 0)

GPU_FUNCTION uint
get_field (const GpuFields *fields, uint cell, int k)
{
  return cell >> fields->places[k] & fields->masks[k];
}

/* Only alpha has fewer bits than a word's code, and its scale is a whole number. */
GPU_FUNCTION uint2
unpack_words (const GpuStagedCells *cells, uint word)
{
  const GpuFields *fields = &cells->fields;
  uint cell = gpu_pick_bytes (word, 0, cells->order);
  uint alpha_scale = fields->scales[3] >> (GPU_PACKING_PLACES - 16);

  return GPU_UINT2 (get_field (fields, cell, 0) + get_field (fields, cell, 1) * 0x10000,
      get_field (fields, cell, 2) + get_field (fields, cell, 3) * alpha_scale);
}

/* Each code is rounded into the top byte of a word. */
GPU_FUNCTION uint
unpack_bytes (const GpuFields *fields, uint cell)
{
  uint codes[3];

  GPU_UNROLL
  for (int k = 0; k < 3; k++)
    codes[k] =
        get_field (fields, cell, k) * (fields->scales[k] << (24 - GPU_PACKING_PLACES)) + (1u << 23);
  return gpu_pick_bytes (gpu_pick_bytes (codes[0], codes[1], 0x73), codes[2] >> 24, 0x5410);
}

GPU_FUNCTION uint2
unpack_word (const GpuStagedCells *cells, uint word, int type)
{
  if (type == WORDS)
    return unpack_words (cells, word);
  return GPU_UINT2 (unpack_bytes (&cells->fields, word), unpack_bytes (&cells->fields, word >> 16));
}

GPU_FUNCTION uint4
unpack_half (const GpuStagedCells *cells, uint first, uint second, int type)
{
  uint2 low = unpack_word (cells, first, type), high = unpack_word (cells, second, type);

  return GPU_UINT4 (low.x, low.y, high.x, high.y);
}

/* Each piece arrives in its own slot and is unpacked there, so that no barrier comes between. */
GPU_FUNCTION void
fetch_cells (GPU_LOCAL uchar *shared, GPU_SOURCE source, GPU_LOCAL const GpuStagedPlane *from,
    GpuStagedReach across, GpuStagedReach down, const GpuStagedCells *cells, int type)
{
  GpuStagedPlane plane = *from;
  GPU_LOCAL const uint *rows = &AT (const uint, down.first);
  int left, top, side = FIRST_HALF;

  find_start (&plane, GPU_STAGED_SLOT, &left, &top);
  GPU_NO_UNROLL
  for (int x = left; x < across.count; x += plane.lanes * GPU_STAGED_SLOT) {
    GPU_GLOBAL const uchar *column = source + (plane.offset + (uint) (across.first + x) / 2);

    GPU_NO_UNROLL
    for (int y = top; y < down.count; y += plane.rows)
      gpu_fetch (shared + plane.place + y * plane.pitch + x + side,
          column + (size_t) rows[y] * plane.stride, 16);
  }
  gpu_finish_fetches ();

  GPU_NO_UNROLL
  for (int x = left; x < across.count; x += plane.lanes * GPU_STAGED_SLOT) {
    GPU_NO_UNROLL
    for (int y = top; y < down.count; y += plane.rows) {
      int slot = plane.place + y * plane.pitch + x;
      uint4 piece = AT (uint4, slot + side);

      AT (uint4, slot + side) =
          unpack_half (cells, side ? piece.z : piece.x, side ? piece.w : piece.y, type);
      AT (uint4, slot + 16 - side) =
          unpack_half (cells, side ? piece.x : piece.z, side ? piece.y : piece.w, type);
    }
  }
}

GPU_FUNCTION uint
make_field (const GpuFields *fields, uint code, int k)
{
  return gpu_rescale_code (code, fields->scales[k]) << fields->places[k];
}

GPU_FUNCTION uint
pack_bytes (const GpuFields *fields, uint pixel)
{
  uint cell = 0;

  GPU_UNROLL
  for (int k = 0; k < 3; k++)
    cell |= make_field (fields, gpu_pick_bytes (pixel, 0, 0x4440 + k), k);
  return cell;
}

GPU_FUNCTION uint
pack_word (const GpuStagedCells *cells, uint low, uint high, int type)
{
  const GpuFields *fields = &cells->fields;

  if (type == BYTES)
    return pack_bytes (fields, low) + pack_bytes (fields, high) * 0x10000;

  uint cell = (low & 0xffff) << fields->places[0] | (low >> 16) << fields->places[1] |
      (high & 0xffff) << fields->places[2] | make_field (fields, high >> 16, 3);
  return gpu_pick_bytes (cell, 0, cells->order);
}

/* A turned tile's rows are not whole pieces apart. */
GPU_FUNCTION uint2
pack_half (const GpuStagedCells *cells, GPU_LOCAL const uchar *from, bool turned, int type)
{
  GPU_LOCAL const uint *words = (GPU_LOCAL const uint *) from;
  uint4 piece =
      turned ? GPU_UINT4 (words[0], words[1], words[2], words[3]) : *(GPU_LOCAL const uint4 *) from;

  return GPU_UINT2 (
      pack_word (cells, piece.x, piece.y, type), pack_word (cells, piece.z, piece.w, type));
}

/* The first `size` bytes of a piece, at the right of the picture. */
GPU_FUNCTION void
store_rest (GPU_GLOBAL uchar *to, uint4 piece, int size)
{
  GPU_NO_UNROLL
  for (int i = 0; i < size; i += 2) {
    uint word = i < 4 ? piece.x : i < 8 ? piece.y : i < 12 ? piece.z : piece.w;

    *(GPU_GLOBAL ushort *) (to + i) = (ushort) (word >> 8 * (i & 2));
  }
}

GPU_FUNCTION void
deliver_cells (GPU_LOCAL const uchar *shared, GPU_DESTINATION destination,
    GPU_LOCAL const GpuStagedPlane *to, int tile_x, int tile_y, bool turned,
    const GpuStagedCells *cells, int type)
{
  GpuStagedPlane plane = *to;
  int left = tile_x * plane.tile_size[0], top = tile_y * plane.tile_size[1];
  int width = min (plane.tile_size[0], plane.size[0] - left),
      height = min (plane.tile_size[1], plane.size[1] - top);
  int x, first, side = FIRST_HALF;

  /* A row of a tile never has more slots than a group has items. */
  find_start (&plane, GPU_STAGED_SLOT, &x, &first);
  uint offset = plane.offset + (top + first) * plane.stride + (uint) (left + x) / 2;
  GPU_NO_UNROLL
  for (int y = first; y < height && x < width; y += plane.rows) {
    GPU_LOCAL const uchar *slot = shared + plane.place + y * plane.pitch + x;
    uint2 one = pack_half (cells, slot + side, turned, type),
          other = pack_half (cells, slot + 16 - side, turned, type);
    uint4 piece = side ? GPU_UINT4 (other.x, other.y, one.x, one.y)
                       : GPU_UINT4 (one.x, one.y, other.x, other.y);

    if (x + GPU_STAGED_SLOT <= width)
      *(GPU_GLOBAL uint4 *) (destination + offset) = piece;
    else
      store_rest (destination + offset, piece, (width - x) / 2);
    offset += plane.rows * plane.stride;
  }
}
