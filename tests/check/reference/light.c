/* The reference's transfer functions, primaries and tone mapping: BT.2100, BT.2390 and BT.2408.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include <math.h>

#include "parts.h"

#define PQ GST_VIDEO_TRANSFER_SMPTE2084
#define HLG GST_VIDEO_TRANSFER_ARIB_STD_B67
#define WHITE 203.0
#define HLG_DISPLAY 1000.0

/* BT.2100, table 4. Light is in cd/m². */
static const double m1 = 2610.0 / 16384, m2 = 2523.0 / 4096 * 128, c1 = 3424.0 / 4096,
                    c2 = 2413.0 / 4096 * 32, c3 = 2392.0 / 4096 * 32;

static double
pq_eotf (double signal)
{
  double root = pow (signal, 1 / m2);
  return 10000 * pow (fmax (root - c1, 0) / (c2 - c3 * root), 1 / m1);
}

static double
pq_inverse_eotf (double light)
{
  double power = pow (light / 10000, m1);
  return pow ((c1 + c2 * power) / (1 + c3 * power), m2);
}

/* BT.2100, table 5. */
#define HLG_A 0.17883277
#define HLG_B (1 - 4 * HLG_A)
#define HLG_C (0.5 - HLG_A * log (4 * HLG_A))

static double
luminance (const double rgb[3])
{
  return 0.2627 * rgb[0] + 0.6780 * rgb[1] + 0.0593 * rgb[2];
}

static void
hlg_eotf (double rgb[3])
{
  for (int c = 0; c < 3; c++)
    rgb[c] = rgb[c] <= 0.5 ? rgb[c] * rgb[c] / 3 : (exp ((rgb[c] - HLG_C) / HLG_A) + HLG_B) / 12;
  double scene = luminance (rgb);
  for (int c = 0; c < 3; c++)
    rgb[c] *= HLG_DISPLAY * pow (scene, 1.2 - 1);
}

static void
hlg_inverse_eotf (double rgb[3])
{
  double shown = luminance (rgb) / HLG_DISPLAY;
  for (int c = 0; c < 3 && shown > 0; c++) {
    double scene = pow (shown, (1 - 1.2) / 1.2) * rgb[c] / HLG_DISPLAY;
    rgb[c] = scene <= 1.0 / 12 ? sqrt (3 * scene) : HLG_A * log (12 * scene - HLG_B) + HLG_C;
  }
}

/* BT.2390, section 5.4.1, with both blacks at 0. */
static double
eetf (double light, double source_peak, double target_peak)
{
  if (source_peak <= target_peak)
    return fmin (light, target_peak);

  double top = pq_inverse_eotf (source_peak), e = fmin (pq_inverse_eotf (light) / top, 1);
  double max_lum = pq_inverse_eotf (target_peak) / top, ks = 1.5 * max_lum - 0.5;
  double t = (e - ks) / (1 - ks), t2 = t * t, t3 = t2 * t;
  if (e >= ks)
    e = (2 * t3 - 3 * t2 + 1) * ks + (t3 - 2 * t2 + t) * (1 - ks) + (-2 * t3 + 3 * t2) * max_lum;
  return pq_eotf (e * top);
}

/* The x and y of red, green and blue. White is D65. */
static const double *
chromaticities (GstVideoColorPrimaries primaries)
{
  static const double bt709[] = { 0.64, 0.33, 0.30, 0.60, 0.15, 0.06 };
  static const double bt2020[] = { 0.708, 0.292, 0.170, 0.797, 0.131, 0.046 };
  static const double p3[] = { 0.68, 0.32, 0.265, 0.69, 0.15, 0.06 };

  if (primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020)
    return bt2020;
  if (primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432)
    return p3;
  g_assert_cmpint (primaries, ==, GST_VIDEO_COLOR_PRIMARIES_BT709);
  return bt709;
}

/* How much of primary @c's x, y and z there is in @xyz: twice a triangle's area, to a scale. */
static double
share_of (const double *corners, int c, const double xyz[3])
{
  const double *a = corners + (gsize) (c + 1) % 3 * 2, *b = corners + (gsize) (c + 2) % 3 * 2;
  return xyz[0] * (a[1] - b[1]) + xyz[1] * (b[0] - a[0]) +
      (xyz[0] + xyz[1] + xyz[2]) * (a[0] * b[1] - b[0] * a[1]);
}

static void
change_primaries (GstVideoColorPrimaries from, GstVideoColorPrimaries to, double rgb[3])
{
  static const double d65[3] = { 0.3127, 0.3290, 0.3583 };
  const double *source = chromaticities (from), *target = chromaticities (to);
  double xyz[3] = { 0 };

  for (int c = 0; c < 3; c++) {
    const double *xy = source + (gsize) c * 2, own[3] = { xy[0], xy[1], 1 - xy[0] - xy[1] };
    for (int k = 0; k < 3; k++)
      xyz[k] += rgb[c] * own[k] * share_of (source, c, d65) / share_of (source, c, own);
  }
  for (int c = 0; c < 3 && from != to; c++)
    rgb[c] = fmax (share_of (target, c, xyz) / share_of (target, c, d65), 0);
}

static double
full_scale (RefLight light)
{
  return light.transfer == PQ ? 10000 : light.transfer == HLG ? HLG_DISPLAY : WHITE;
}

static double
gamma_of (RefLight light)
{
  return light.transfer == GST_VIDEO_TRANSFER_GAMMA10 ? 1 : 2.4;
}

RefLight
ref_light (const TestVideo *video)
{
  return (RefLight){ video->transfer ? video->transfer : GST_VIDEO_TRANSFER_BT709,
    video->primaries ? video->primaries : GST_VIDEO_COLOR_PRIMARIES_BT709,
    video->transfer == PQ && video->peak ? video->peak : 1000 };
}

gboolean
ref_light_is_hdr (RefLight light)
{
  return full_scale (light) > WHITE;
}

gboolean
ref_lights_differ (RefLight a, RefLight b)
{
  return full_scale (a) != full_scale (b) ||
      (a.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020) !=
      (b.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020);
}

void
ref_light_convert (RefLight from, RefLight to, double rgb[3])
{
  for (int c = 0; c < 3; c++) {
    rgb[c] = fmin (fmax (rgb[c], 0), 1);
    if (from.transfer != HLG)
      rgb[c] = from.transfer == PQ ? pq_eotf (rgb[c]) : WHITE * pow (rgb[c], gamma_of (from));
  }
  if (from.transfer == HLG)
    hlg_eotf (rgb);

  change_primaries (from.primaries, to.primaries, rgb);
  double most = fmax (rgb[0], fmax (rgb[1], rgb[2]));
  for (int c = 0; c < 3 && most > 0 && full_scale (from) > full_scale (to); c++)
    rgb[c] *= eetf (most, from.peak, full_scale (to)) / most;

  if (to.transfer == HLG)
    hlg_inverse_eotf (rgb);
  for (int c = 0; c < 3; c++) {
    if (to.transfer != HLG)
      rgb[c] =
          to.transfer == PQ ? pq_inverse_eotf (rgb[c]) : pow (rgb[c] / WHITE, 1 / gamma_of (to));
    rgb[c] = fmin (rgb[c], 1);
  }
}
