/* Works out the primaries' matrix and the roll-off of highlights.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tone.h"

#include "geometry/matrix.h"

#include <math.h>

#define PQ_PEAK 10000.0
/* BT.1886's display, with a black of 0. */
#define SDR_GAMMA 2.4
/* No row of a matrix between known primaries adds up to more. */
#define HEADROOM 8.0

/* From cd/m². */
static gdouble
encode_pq (gdouble light)
{
  gdouble y = pow (light / PQ_PEAK, GPU_PQ_M1);

  return pow ((GPU_PQ_C1 + GPU_PQ_C2 * y) / (1 + GPU_PQ_C3 * y), GPU_PQ_M2);
}

static gdouble
decode_pq (gdouble signal)
{
  gdouble y = pow (signal, 1.0 / GPU_PQ_M2);

  return PQ_PEAK * pow (MAX (y - GPU_PQ_C1, 0) / (GPU_PQ_C2 - GPU_PQ_C3 * y), 1.0 / GPU_PQ_M1);
}

static gint
get_curve (GstGpuColorSpace space)
{
  return space.transfer == GST_VIDEO_TRANSFER_SMPTE2084   ? GPU_CURVE_PQ
      : space.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67 ? GPU_CURVE_HLG
                                                          : GPU_CURVE_POWER;
}

static gdouble
get_gamma (GstGpuColorSpace space)
{
  return space.transfer == GST_VIDEO_TRANSFER_GAMMA10 ? 1 : SDR_GAMMA;
}

/* The light of a signal of 1, in cd/m². */
static gdouble
get_full_scale (gint curve)
{
  return curve == GPU_CURVE_PQ ? PQ_PEAK
      : curve == GPU_CURVE_HLG ? GST_GPU_HLG_PEAK
                               : GST_GPU_REFERENCE_WHITE;
}

/* From light in those primaries to Bradford's cone responses, of which white has 1 each. */
static void
find_cones (gdouble cones[9], GstVideoColorPrimaries primaries)
{
  static const gdouble bradford[9] = { 0.8951, 0.2664, -0.1614, -0.7502, 1.7135, 0.0367, 0.0389,
    -0.0685, 1.0296 };
  const GstVideoColorPrimariesInfo *p = gst_video_color_primaries_get_info (primaries);
  gdouble xyz[9] = { p->Rx, p->Gx, p->Bx, p->Ry, p->Gy, p->By, 1 - p->Rx - p->Ry, 1 - p->Gx - p->Gy,
    1 - p->Bx - p->By };
  /* The standards round their white to four places, and GStreamer's D65 has five. */
  gdouble x = round (p->Wx * 1e4) / 1e4, y = round (p->Wy * 1e4) / 1e4;
  gdouble white[9] = { x, 0, 0, y, 0, 0, 1 - x - y }, shares[9];

  gst_gpu_matrix_invert (shares, xyz);
  gst_gpu_matrix_multiply (shares, shares, white);
  gst_gpu_matrix_multiply (white, bradford, white);
  gst_gpu_matrix_multiply (cones, bradford, xyz);
  for (gsize i = 0; i < 9; i++)
    cones[i] *= shares[i % 3 * 3] / white[i / 3 * 3];
}

static void
find_matrix (gdouble matrix[9], GstVideoColorPrimaries from, GstVideoColorPrimaries to)
{
  gdouble source[9], target[9];

  find_cones (source, from);
  find_cones (target, to);
  gst_gpu_matrix_invert (matrix, target);
  gst_gpu_matrix_multiply (matrix, matrix, source);
  for (gint i = 0; from == to && i < 9; i++)
    matrix[i] = i % 4 == 0;
}

/* BT.2390's curve for a black of 0, in PQ signals. */
typedef struct
{
  gdouble knee;
  gdouble peak;
  gdouble target;
} RollOff;

static gdouble
roll_off (const RollOff *curve, gdouble light)
{
  gdouble span = curve->peak - curve->knee, t = (encode_pq (light) - curve->knee) / span;

  return decode_pq (curve->knee + t * (1 - t) * (1 - t) * span +
      t * t * (3 - 2 * t) * (curve->target - curve->knee));
}

/* The factors of three powers, from the `lowest` up, whose sum has those values at those points. */
static void
fit_powers (gdouble factors[3], const gdouble points[3], const gdouble values[3], gint lowest)
{
  gdouble powers[9], inverse[9];

  for (gint i = 0; i < 9; i++)
    powers[i] = pow (points[i / 3], lowest + i % 3);
  gst_gpu_matrix_invert (inverse, powers);
  for (gsize k = 0; k < 3; k++)
    factors[k] = inverse[3 * k] * values[0] + inverse[3 * k + 1] * values[1] +
        inverse[3 * k + 2] * values[2];
}

/* Fits the gain at three points, which leaves it within 0.15 of an 8-bit code everywhere. `unit` is
 * the light for which the kernel has 1. */
static void
fit_roll_off (GpuTone *tone, gdouble peak, gdouble target, gdouble unit)
{
  static const gdouble points[3] = { 0.25, 0.75, 1 };
  RollOff curve = { .peak = encode_pq (peak), .target = encode_pq (target) };
  gdouble gains[3], factors[3];

  curve.knee = 1.5 * curve.target - 0.5 * curve.peak;
  gdouble knee = decode_pq (curve.knee), stops = log2 (peak / knee);
  for (gsize i = 0; i < 3; i++) {
    gdouble light = knee * exp2 (points[i] * stops);

    gains[i] = log2 (roll_off (&curve, light) / light);
  }
  fit_powers (factors, points, gains, 2);

  tone->knee[0] = (gfloat) (1 / stops);
  tone->knee[1] = (gfloat) (log2 (unit / knee) / stops);
  for (gsize k = 0; k < 3; k++)
    tone->roll[k] = (gfloat) factors[k];
}

GpuTone
gst_gpu_plan_tone (GstGpuToneMap tone_map, const GstGpuImageInfo *in, const GstGpuImageInfo *out)
{
  if (!gst_gpu_tone_map_converts (tone_map, in, out))
    return (GpuTone){ 0 };

  GstGpuColorSpace from = gst_gpu_image_info_get_color_space (in),
                   to = gst_gpu_tone_map_get_target (tone_map, in, out);
  GpuTone tone = { get_curve (from), get_curve (to),
    { (gfloat) get_gamma (from), (gfloat) (1 / get_gamma (to)) }, .ceiling = INFINITY };
  gdouble unit = HEADROOM * get_full_scale (tone.from), target = get_full_scale (tone.to);
  gdouble peak = gst_gpu_image_info_get_peak (in), matrix[9];

  find_matrix (matrix, from.primaries, to.primaries);
  for (gint i = 0; i < 9; i++)
    tone.matrix[i / 3][i % 3] = (gfloat) (matrix[i] / HEADROOM);
  tone.gain = (gfloat) log2 (unit / target);
  if (get_full_scale (tone.from) > target) {
    tone.ceiling = 0;
    if (peak > target)
      fit_roll_off (&tone, peak, target, unit);
  }
  return tone;
}

static gdouble
decode (const GpuTone *tone, gdouble signal)
{
  if (tone->from == GPU_CURVE_PQ)
    return decode_pq (signal) / PQ_PEAK;
  if (tone->from == GPU_CURVE_POWER)
    return pow (signal, tone->exponents[0]);
  return signal > 0.5 ? (exp ((signal - GPU_HLG_C) / GPU_HLG_A) + GPU_HLG_B) / 12
                      : signal * signal / 3;
}

void
gst_gpu_tone_write_curve (const GpuTone *tone, gfloat pieces[GPU_CURVE_PIECES][4])
{
  /* Each meets the curve in its middle, which keeps black black, and at three more points. */
  static const gdouble points[3][3] = { { 0.06, 0.25, 0.47 }, { -0.45, 0.3, 0.47 },
    { -0.47, -0.32, -0.15 } };

  for (gint k = 0; k < GPU_CURVE_PIECES; k++) {
    const gdouble *t = points[(k > 0) + (k == GPU_CURVE_PIECES - 1)];
    gdouble middle = decode (tone, k / (GPU_CURVE_PIECES - 1.0)), rises[3], factors[3];

    for (gint i = 0; i < 3; i++)
      rises[i] = decode (tone, (k + t[i]) / (GPU_CURVE_PIECES - 1)) - middle;
    fit_powers (factors, t, rises, 1);
    pieces[k][0] = (gfloat) middle;
    for (gint i = 0; i < 3; i++)
      pieces[k][1 + i] = (gfloat) (factors[i] / pow (GPU_CURVE_PIECE, 1 + i));
  }
}

GpuTone
gst_gpu_plan_paint_tone (const GstGpuImageInfo *out)
{
  const GstGpuImageInfo paint = { .transfer = GST_VIDEO_TRANSFER_BT709,
    .primaries = GST_VIDEO_COLOR_PRIMARIES_BT709 };

  return gst_gpu_plan_tone (
      gst_gpu_image_info_is_hdr (out) ? GST_GPU_TONE_MAP_AUTO : GST_GPU_TONE_MAP_OFF, &paint, out);
}

/* From light as a share of the display's peak. */
static gdouble
encode_hlg (gdouble light, gdouble luminance)
{
  gdouble scene = light > 0 ? light * pow (luminance, 1.0 / GPU_HLG_GAMMA - 1) : 0;

  return 12 * scene > 1 ? GPU_HLG_A * log (12 * scene - GPU_HLG_B) + GPU_HLG_C : sqrt (3 * scene);
}

void
gst_gpu_convert_paint (gdouble rgb[3], const GstGpuImageInfo *out)
{
  GpuTone tone = gst_gpu_plan_paint_tone (out);
  gdouble light[3] = { 0 };

  if (!tone.from)
    return;
  for (gint c = 0; c < 3; c++) {
    for (gint k = 0; k < 3; k++)
      light[c] += tone.matrix[c][k] * pow (rgb[k], SDR_GAMMA);
    light[c] = MAX (light[c], 0) * exp2 (tone.gain);
  }
  for (gint c = 0; c < 3; c++)
    rgb[c] = tone.to == GPU_CURVE_PQ ? encode_pq (light[c] * PQ_PEAK)
                                     : encode_hlg (light[c], GPU_HLG_LUMINANCE (light));
}
