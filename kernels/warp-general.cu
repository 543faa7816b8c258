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
  const GpuSampleType bytes = { GPU_UINT8 };
  bool repeat = chroma || warp->grids[c == 1 || c == 2].subsampled || warp->fields;
  Footprint at = find_footprint (warp, c, p, parity, n_taps);
  float sum = n_taps < 4 && warp->input_type.type == GPU_UINT8
      ? gather (source, at.plane, bytes, at.x, at.y, n_taps, repeat)
      : gather (source, at.plane, warp->input_type, at.x, at.y, n_taps, repeat);

  return (repeat ? share * sum : sum) + (1.0f - share) * warp->input_border[c];
}

GPU_FUNCTION void
make_sample (GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp *warp, int n_taps)
{
  float values[4];
  Site site;

  if (!find_site (warp, &site))
    return;

  float share = cover (&warp->grids[0], site.point, n_taps, site.chroma);
  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    values[c] = 0.0f;
    if (share != 0.0f && (site.input_mask & (1 << c)))
      values[c] = resample (source, warp, c, site.point, site.y & 1, share, n_taps, site.chroma);
  }
  gpu_convert_color (&warp->color, values, false);

  float border = 1.0f - fmin (fmax (share, 0.0f), 1.0f);
  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (site.output_mask & (1 << c))
      gpu_store_sample (locate (destination, warp->outputs[c], site.x, site.y), warp->output_type,
          share != 0.0f ? values[c] + border * warp->border_rest[c] : warp->output_border[c]);
  }
}

GPU_WARP_KERNEL (warp_nearest) { make_sample (destination, source, &warp, 1); }

GPU_WARP_KERNEL (warp_bilinear) { make_sample (destination, source, &warp, 2); }

GPU_WARP_KERNEL (warp_bicubic) { make_sample (destination, source, &warp, 4); }
