/* Copies the rows of all of a picture's planes, and nothing between them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/copy-params.h"
#include "kernels/shim.h"

GPU_FUNCTION void
copy_plane (GPU_GLOBAL uchar *GPU_RESTRICT to, GPU_GLOBAL const uchar *GPU_RESTRICT from,
    GpuCopyPlane plane)
{
  int x = (GPU_GROUP_X * GPU_COPY_WIDTH + GPU_ITEM_X) * GPU_COPY_CHUNK;
  int top = (GPU_GROUP_Y * GPU_COPY_HEIGHT + GPU_ITEM_Y) * GPU_COPY_ROWS;
  int length = min (plane.row_size - x, GPU_COPY_CHUNK);
  int rows = min (plane.rows - top, GPU_COPY_ROWS);

  to += plane.to + (gpu_long) top * plane.to_stride + x;
  from += plane.from + (gpu_long) top * plane.from_stride + x;
  if (length == GPU_COPY_CHUNK && rows == GPU_COPY_ROWS) {
    uint4 chunks[GPU_COPY_ROWS];

    GPU_UNROLL
    for (int y = 0; y < GPU_COPY_ROWS; y++)
      chunks[y] = *(GPU_GLOBAL const uint4 *) (from + (gpu_long) y * plane.from_stride);
    GPU_UNROLL
    for (int y = 0; y < GPU_COPY_ROWS; y++)
      *(GPU_GLOBAL uint4 *) (to + (gpu_long) y * plane.to_stride) = chunks[y];
    return;
  }

  for (int y = 0; y < rows; y++) {
    for (int i = 0; i < length; i++)
      to[(gpu_long) y * plane.to_stride + i] = from[(gpu_long) y * plane.from_stride + i];
  }
}

GPU_KERNEL (GPU_COPY_WIDTH, GPU_COPY_HEIGHT)
void
copy (GPU_GLOBAL uchar *GPU_RESTRICT to, GPU_GLOBAL const uchar *GPU_RESTRICT from, GpuCopy params)
{
  GpuCopyPlane plane = params.planes[0];

  /* An index that is not a constant would move the parameters to local memory. */
  GPU_UNROLL
  for (int p = 1; p < 4; p++) {
    if (p == GPU_GROUP_Z)
      plane = params.planes[p];
  }
  copy_plane (to, from, plane);
}
