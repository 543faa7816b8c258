/* Blends translucent layers into a picture that has the opaque ones and the background.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/blend-params.h"
#include "kernels/pixel.h"

#define LAYER GPU_GLOBAL const GpuBlendLayer *
#define GROUPS_ACROSS (GPU_BLEND_TILE / GPU_BLEND_WIDTH)

/* The samples that share one site, and the pixels from `left`, `top` up to `right`, `bottom` that
 * they stand for. */
typedef struct
{
  int x;
  int y;
  int mask;
  int left;
  int top;
  int right;
  int bottom;
} Site;

GPU_FUNCTION gpu_long
locate (GpuAddress address, int x, int y)
{
  return address.offset + (gpu_long) x * address.x_step + (gpu_long) y * address.y_step;
}

GPU_FUNCTION float
load (GPU_SOURCE scratch, LAYER layer, int c, int x, int y)
{
  return *(GPU_GLOBAL const float *) (scratch + locate (layer->samples[c], x, y));
}

/* Adds a sample of the layer to the premultiplied `sums`. */
GPU_FUNCTION void
add_sample (GPU_SOURCE scratch, LAYER layer, GpuSampleType type, int mask, int x, int y,
    float alpha, float *sums)
{
  bool integers = (type.type == GPU_UINT8) | (type.type == GPU_UINT16);

  /* A colour that does not show may be NaN. */
  if (!(alpha > 0.0f))
    return;

  GPU_UNROLL
  for (int c = 0; c < 3; c++) {
    if (mask & (1 << c)) {
      float value = load (scratch, layer, c, x, y);

      sums[c] += alpha * (integers ? gpu_clamp (value, type.least, type.greatest) : value);
    }
  }
  sums[3] += alpha;
}

/* Gives the mean of the layer's premultiplied pixels, of which those outside it are transparent. */
GPU_FUNCTION void
add_pixels (GPU_SOURCE scratch, LAYER layer, GpuSampleType type, Site site, float *sums)
{
  float share = layer->alpha / (float) ((site.right - site.left) * (site.bottom - site.top));

  for (int y = max (site.top, layer->top); y < min (site.bottom, layer->bottom); y++) {
    for (int x = max (site.left, layer->left); x < min (site.right, layer->right); x++)
      add_sample (scratch, layer, type, site.mask, x, y,
          share * gpu_saturate (load (scratch, layer, 3, x, y) / type.greatest), sums);
  }
}

/* A group's first index is its tile, the second its part of that, and the third 1 for chroma. */
GPU_KERNEL (GPU_BLEND_WIDTH, GPU_BLEND_HEIGHT)
void
blend (GPU_GLOBAL uchar *image, GPU_SOURCE scratch, GPU_GLOBAL const int *GPU_RESTRICT table,
    GpuBlend params)
{
  GpuBlendTile tile = ((GPU_GLOBAL const GpuBlendTile *) (table + params.tiles))[GPU_GROUP_X];
  bool chroma = GPU_GROUP_Z > 0;
  int sub_x = chroma ? params.sub[0] : 0, sub_y = chroma ? params.sub[1] : 0;
  int across = (GPU_GROUP_Y % GROUPS_ACROSS * GPU_BLEND_WIDTH + GPU_ITEM_X) << sub_x;
  int down = (GPU_GROUP_Y / GROUPS_ACROSS * GPU_BLEND_HEIGHT + GPU_ITEM_Y) << sub_y;
  int left = tile.left + across, top = tile.top + down;
  Site site = { left >> sub_x, top >> sub_y, chroma ? params.masks[1] : params.masks[0], left, top,
    min (left + (1 << sub_x), params.width), min (top + (1 << sub_y), params.height) };

  if (max (across, down) >= GPU_BLEND_TILE || left >= params.width || top >= params.height)
    return;

  /* From the top down: what the layers add up to, and the share that they leave to what is below.
   */
  float total[4] = { 0.0f, 0.0f, 0.0f, 0.0f }, rest = 1.0f, base_alpha = params.background_alpha;
  for (int i = tile.count - 1; i >= 0 && rest > 0.0f; i--) {
    LAYER layer = (LAYER) table + table[params.indices + tile.first + i];
    bool holds =
        (left >= layer->left) & (left < layer->right) & (top >= layer->top) & (top < layer->bottom);
    float sums[4] = { 0.0f, 0.0f, 0.0f, 0.0f };

    if (layer->kind == GPU_BLEND_OWN_ALPHA) {
      add_pixels (scratch, layer, params.type, site, sums);
    } else if (holds && layer->kind == GPU_BLEND_EVEN) {
      add_sample (scratch, layer, params.type, site.mask, site.x, site.y, layer->alpha, sums);
    } else if (holds) {
      base_alpha = 1.0f;
      break;
    }

    GPU_UNROLL
    for (int c = 0; c < 4; c++)
      total[c] += rest * sums[c];
    rest *= fmax (1.0f - sums[3], 0.0f);
  }
  /* Any less is the rounding error of a filter, and says nothing of the colour. */
  if (total[3] <= 1e-6f)
    return;

  float below = rest * base_alpha, alpha = total[3] + below;
  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (site.mask & (1 << c)) {
      GPU_GLOBAL uchar *sample = image + locate (params.outputs[c], site.x, site.y);
      float base = c < 3 && below > 0.0f ? below * gpu_load_sample (sample, params.type) : 0.0f;

      gpu_store_sample (
          sample, params.type, c < 3 ? (total[c] + base) / alpha : alpha * params.type.greatest);
    }
  }
}
