/* The warp with the non-linear colour stage or premultiplied colours, for any formats and filter.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* Taps repeat the frame's edge, and the border is blended in once the colour is converted. */

#include "kernels/tone.h"
#include "kernels/warp.h"
#include "kernels/weighing.h"

GPU_FUNCTION float
gather_weighed (GPU_SOURCE source, const GpuWarp *warp, const GpuWeighing *weighing, int c,
    Footprint at, int n_taps)
{
  float sum = 0.0f, total = 0.0f;

  GPU_NO_UNROLL
  for (int i = 0; i < n_taps * n_taps; i++) {
    int x = min (max (at.x.first + i % n_taps, 0), at.x.size - 1);
    int y = min (max (at.y.first + i / n_taps, 0), at.y.size - 1);
    float tap = get_weight (at.x, n_taps, i % n_taps) * get_weight (at.y, n_taps, i / n_taps);

    if (tap != 0.0f) {
      float weight = tap *
          gpu_load_weight (source, weighing, warp->input_type, c, x,
              warp->fields ? 2 * y + at.field : y, warp->fields);

      sum += weight *
          gpu_load_sample (
              source + at.plane.offset + (gpu_long) y * at.plane.y_step + x * at.plane.x_step,
              warp->input_type);
      total += weight;
    }
  }
  return gpu_unweigh (weighing, c, sum, total);
}

/* Returns the share of the sample that is picture. */
GPU_FUNCTION float
resample (GPU_SOURCE source, const GpuWarp *warp, const GpuWarpStages *stages, const Site *site,
    int n_taps, float *values)
{
  float share = gpu_saturate (cover (&warp->grids[0], site->point, n_taps, site->chroma));

  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (share == 0.0f || !(site->input_mask & (1 << c)))
      continue;

    Footprint at = find_footprint (warp, c, site->point, site->y & 1, n_taps);
    values[c] = n_taps > 1 && c < 3 && stages->weighs_samples
        ? gather_weighed (source, warp, &stages->weighing, c, at, n_taps)
        : gather (source, at.plane, warp->input_type, at.x, at.y, n_taps, true);
  }
  return share;
}

GPU_FUNCTION float
blend (float picture, float border, float share)
{
  return share == 0.0f ? border : share * picture + (1.0f - share) * border;
}

GPU_KERNEL (GPU_WARP_WIDTH, GPU_WARP_HEIGHT)
void
warp_toned (
    GPU_DESTINATION destination, GPU_SOURCE source, const GpuWarp warp, const GpuWarpStages stages)
{
  float pixel[1][4] = { { 0.0f } }, *values = pixel[0];
  Site site;

  if (!find_site (&warp, &site))
    return;

  float share = stages.n_taps == 1 ? resample (source, &warp, &stages, &site, 1, values)
      : stages.n_taps == 2         ? resample (source, &warp, &stages, &site, 2, values)
                                   : resample (source, &warp, &stages, &site, 4, values);
  float picture =
      share * (stages.alpha_scale != 0.0f ? gpu_saturate (values[3] * stages.alpha_scale) : 1.0f);
  float both = picture + (1.0f - share) * stages.border_alpha;
  float color_share = stages.weighs_border && both > 0.0f ? picture / both : share;

  if (warp.input_type.type == GPU_UINT8 || warp.input_type.type == GPU_UINT16)
    values[3] = gpu_clamp (values[3], 0.0f, warp.input_type.greatest);
  if (stages.tone.from)
    gpu_convert_toned_color (&warp.color, &stages.tone, pixel);
  else
    gpu_convert_color (&warp.color, values, false);

  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (site.output_mask & (1 << c))
      gpu_store_sample (locate (destination, warp.outputs[c], site.x, site.y), warp.output_type,
          blend (values[c], warp.output_border[c], c < 3 ? color_share : share));
  }
}
