/* The non-linear colour stage: transfer functions, primaries and tone mapping.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel.h"
#include "kernels/tone-params.h"

/* A kernel that only OpenCL runs may ask for vectors. */
#ifdef GPU_REAL_IS_VECTOR
#define GPU_REAL float16
#else
#define GPU_REAL float
#endif

#define GPU_LN_2 0.693147181f

/* The standard's formula loses four digits in floats, which a colour at the edge of the gamut
 * cannot spare. This is the same curve in logarithms: its pole, and a minimax fit to the rest that
 * is within 2e-7 of the light, or of reference white below that. */
GPU_FUNCTION GPU_REAL
gpu_decode_pq (GPU_REAL signal)
{
  GPU_REAL t = gpu_log2 (signal);
  GPU_REAL rest = -0.0521230117f +
      t * (0.445534424f + t * (-0.0109196477f + t * (3.33013953e-4f + t * -2.13534514e-5f)));

  return gpu_exp2 (rest - gpu_log2 (0.994261161f - t) * (1.0f / GPU_PQ_M1));
}

GPU_FUNCTION GPU_REAL
gpu_encode_pq (GPU_REAL log_light)
{
  GPU_REAL y = gpu_exp2 (GPU_PQ_M1 * log_light);

  return gpu_exp2 (GPU_PQ_M2 *
      gpu_log2 ((GPU_PQ_C1 + GPU_PQ_C2 * y) * gpu_reciprocal_of_normal (1.0f + GPU_PQ_C3 * y)));
}

GPU_FUNCTION GPU_REAL
gpu_decode_hlg (GPU_REAL signal)
{
  GPU_REAL high = gpu_exp2 ((signal - GPU_HLG_C) * (1.0f / (GPU_HLG_A * GPU_LN_2)));

  return signal > 0.5f ? (high + GPU_HLG_B) * (1.0f / 12) : signal * signal * (1.0f / 3);
}

/* From the scene's light to the display's. */
GPU_FUNCTION void
gpu_show_hlg (GPU_REAL *rgb)
{
  GPU_REAL gain = gpu_exp2 ((GPU_HLG_GAMMA - 1.0f) * gpu_log2 (GPU_HLG_LUMINANCE (rgb)));
  GPU_UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] *= gain;
}

/* From the logarithms of light. */
GPU_FUNCTION void
gpu_encode_hlg (GPU_REAL *rgb)
{
  GPU_REAL light[3] = { gpu_exp2 (rgb[0]), gpu_exp2 (rgb[1]), gpu_exp2 (rgb[2]) };
  GPU_REAL gain = (1.0f / GPU_HLG_GAMMA - 1.0f) * gpu_log2 (GPU_HLG_LUMINANCE (light) + 1e-30f);

  GPU_UNROLL
  for (int c = 0; c < 3; c++) {
    GPU_REAL low = 1.73205081f * gpu_exp2 (0.5f * (rgb[c] + gain));

    rgb[c] = low > 0.5f ? GPU_HLG_A * GPU_LN_2 * gpu_log2 (4.0f * low * low - GPU_HLG_B) + GPU_HLG_C
                        : low;
  }
}

/* From light to the logarithms of the other side's, times `factor`. One gain for all three keeps
 * the hue. */
GPU_FUNCTION void
gpu_map_light (const GpuTone *tone, GPU_REAL *rgb, float factor)
{
  GPU_REAL logs[3];

  GPU_UNROLL
  for (int c = 0; c < 3; c++)
    logs[c] = gpu_log2 (gpu_saturate (
        tone->matrix[c][0] * rgb[0] + tone->matrix[c][1] * rgb[1] + tone->matrix[c][2] * rgb[2]));

  GPU_REAL brightest = fmax (fmax (logs[0], logs[1]), logs[2]);
  GPU_REAL x = gpu_saturate (brightest * tone->knee[0] + tone->knee[1]);
  GPU_REAL gain =
      fmin (tone->gain + x * x * (tone->roll[0] + x * (tone->roll[1] + x * tone->roll[2])),
          tone->ceiling - brightest);
  GPU_UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] = logs[c] * factor + gain * factor;
}

#define GPU_EACH_PIXEL(statement) \
  GPU_UNROLL \
  for (int i = 0; i < count; i++) \
    statement;
#define GPU_EACH_COLOR(expression) \
  GPU_UNROLL \
  for (int i = 0; i < 3 * count; i++) { \
    GPU_REAL value = pixels[i / 3][i % 3]; \
    pixels[i / 3][i % 3] = expression; \
  }

GPU_FUNCTION void
gpu_decode_together (const GpuTone *tone, GPU_REAL pixels[][4], int count)
{
  GPU_EACH_COLOR (gpu_saturate (value))
  if (tone->from == GPU_CURVE_PQ) {
    GPU_EACH_COLOR (gpu_decode_pq (value))
  } else if (tone->from == GPU_CURVE_HLG) {
    GPU_EACH_COLOR (gpu_decode_hlg (value))
  } else {
    GPU_EACH_COLOR (gpu_exp2 (tone->exponents[0] * gpu_log2 (value)))
  }
}

GPU_FUNCTION void
gpu_tone_together (const GpuTone *tone, GPU_REAL pixels[][4], int count, bool decoded)
{
  if (!decoded)
    gpu_decode_together (tone, pixels, count);
  if (tone->from == GPU_CURVE_HLG) {
    GPU_EACH_PIXEL (gpu_show_hlg (pixels[i]))
  }

  float factor = tone->to == GPU_CURVE_POWER ? tone->exponents[1] : 1.0f;
  GPU_EACH_PIXEL (gpu_map_light (tone, pixels[i], factor))

  if (tone->to == GPU_CURVE_POWER) {
    GPU_EACH_COLOR (gpu_exp2 (value))
    if (tone->ceiling > 0.0f) {
      GPU_EACH_COLOR (gpu_saturate (value))
    }
  } else if (tone->to == GPU_CURVE_PQ) {
    GPU_EACH_COLOR (gpu_saturate (gpu_encode_pq (value)))
  } else {
    GPU_EACH_PIXEL (gpu_encode_hlg (pixels[i]))
    GPU_EACH_COLOR (gpu_saturate (value))
  }
}

GPU_FUNCTION void
gpu_tone_pixels (const GpuTone *tone, GPU_REAL pixels[][4], int count, bool decoded)
{
#if GPU_NVIDIA || defined(__CUDACC__)
  gpu_tone_together (tone, pixels, count, decoded);
#else
  /* Where logarithms are long routines, a copy for each pixel takes many seconds to build. The
   * pixels move past one copy, so that no index varies and they stay in registers. */
  GPU_NO_UNROLL
  for (int done = 0; done < count; done++) {
    GPU_REAL first[1][4] = { { pixels[0][0], pixels[0][1], pixels[0][2] } };

    gpu_tone_together (tone, first, 1, decoded);
    GPU_UNROLL
    for (int i = 0; i < 3 * count; i++)
      pixels[i / 3][i % 3] = i / 3 + 1 < count ? pixels[i / 3 + 1][i % 3] : first[0][i % 3];
  }
#endif
}

/* Converts a constant `count` of pixels in place. Both ends are clamped, and NaN becomes 0. */
#define gpu_apply_tone(tone, pixels, count) gpu_tone_pixels (tone, pixels, count, false)
/* The same for pixels that have been through the table of their curve. */
#define gpu_apply_decoded_tone(tone, pixels, count) gpu_tone_pixels (tone, pixels, count, true)

#ifndef GPU_REAL_IS_VECTOR
/* gpu_convert_color() with the stage in its middle. */
GPU_FUNCTION void
gpu_convert_toned_color (const GpuColorMap *map, const GpuTone *tone, float pixel[1][4])
{
  gpu_apply_rows (map, false, pixel[0]);
  gpu_apply_tone (tone, pixel, 1);
  gpu_apply_rows (map, true, pixel[0]);
  pixel[0][3] = gpu_clamp_color (map, pixel[0][3], false) * map->alpha_scale + map->alpha_offset;
}
#endif
