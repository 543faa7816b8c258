/* The warp for any pair of formats and any filter: each item makes one sample of each component.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/warp.h"

/* Input component `c` at `p`, for an output row of the given parity, of which `share` is picture.
 * Chroma and fields have no sample at the frame's edge, so they follow the frame's share and not
 * their own taps', or a warp that moves nothing would show the border. */
GPU_FUNCTION float
resample (GPU_SOURCE source, const GpuWarp *warp, int c, Point p, int parity, float share,
    int n_taps, bool chroma)
{
  const GpuWarpGrid *grid = &warp->grids[c == 1 || c == 2];
  const GpuSampleType bytes = { GPU_UINT8 };
  bool repeat = chroma || grid->subsampled || warp->fields;
  GpuAddress plane = warp->inputs[c];
  float row = place (grid, 1, p.y);
  int rows = grid->size[1];

  if (warp->fields) {
    int field = parity ^ grid->first_field;

    row = 0.5f * (row - (float) field);
    rows = (rows + 1 - field) / 2;
    plane.offset += field * plane.y_step;
    plane.y_step *= 2;
  }

  Taps x = make_taps (place (grid, 0, p.x), grid->size[0], n_taps);
  Taps y = make_taps (row, rows, n_taps);
  float sum = n_taps < 4 && warp->input_type.type == GPU_UINT8
      ? gather (source, plane, bytes, x, y, n_taps, repeat)
      : gather (source, plane, warp->input_type, x, y, n_taps, repeat);
  return (repeat ? share * sum : sum) + (1.0f - share) * warp->input_border[c];
}

GPU_FUNCTION void
make_sample (GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp *warp, int n_taps)
{
  bool chroma = GPU_GROUP_Y >= warp->second_job;
  GpuWarpJob job = warp->jobs[0];
  int x = GPU_GROUP_X * GPU_WARP_WIDTH + GPU_ITEM_X;
  int y = (GPU_GROUP_Y - (chroma ? warp->second_job : 0)) * GPU_WARP_HEIGHT + GPU_ITEM_Y;
  float values[4];

  if (chroma)
    job = warp->jobs[1];
  if (x >= job.size[0] || y >= job.size[1])
    return;

  Point p = find_source (&warp->map, &job, (float) x, (float) y, true);
  float share = cover (&warp->grids[0], p, n_taps, chroma);

  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    values[c] = 0.0f;
    if (share != 0.0f && (job.input_mask & (1 << c)))
      values[c] = resample (source, warp, c, p, y & 1, share, n_taps, chroma);
  }
  gpu_convert_color (&warp->color, values, false);

  float border = 1.0f - fmin (fmax (share, 0.0f), 1.0f);
  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (job.output_mask & (1 << c))
      gpu_store_sample (locate (destination, warp->outputs[c], x, y), warp->output_type,
          share != 0.0f ? values[c] + border * warp->border_rest[c] : warp->output_border[c]);
  }
}

GPU_WARP_KERNEL (warp_nearest) { make_sample (destination, source, &warp, 1); }

GPU_WARP_KERNEL (warp_bilinear) { make_sample (destination, source, &warp, 2); }

GPU_WARP_KERNEL (warp_bicubic) { make_sample (destination, source, &warp, 4); }
