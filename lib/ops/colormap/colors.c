/* Colour maps as curves, and the palette of classes and tracks.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "colors.h"

#include "kernels/colormap-params.h"

#include <math.h>

#define OPAQUE 0xff000000
#define N_TERMS 16

/* Red, green and blue as Chebyshev series over the map, in sixteenths of a code, fitted for the
 * least greatest error against Matplotlib's tables. Turbo is by Anton Mikhailov, of Google. The
 * others are by Nathaniel Smith and Stefan van der Walt, viridis with Eric Firing. */
static const gint16 curves[][3][N_TERMS] = {
  [GST_GPU_COLORMAP_TURBO] = {
    { 2057, 1263, -492, -949, -191, 394, -67, -144, 98, 9, -59, 35, 22, -37, 5, 19 },
    { 1779, -395, -1883, 276, 330, 15, -47, -13, -13, 0, 9, 5, 6, -3, -13, 1 },
    { 1441, -1465, -494, 920, -594, 170, 187, -94, -75, 3, 45, 29, -35, -20, 34, 5 },
  },
  [GST_GPU_COLORMAP_VIRIDIS] = {
    { 1663, 1217, 1040, 327, -135, -80, -7, 27, 9, -15, -6, 7, 4, -3, -4, 1 },
    { 2112, 1855, -234, -20, -35, 3, 9, 3, -1, 0, 1, -1, 1, -1, 1, -2 },
    { 1530, -599, -696, 86, 60, 117, 60, 20, 17, 5, -3, -4, -4, -3, -3, 0 },
  },
  [GST_GPU_COLORMAP_INFERNO] = {
    { 2406, 2171, -540, -205, 83, 35, 57, 5, 14, 11, -1, 1, -1, -4, 0, 0 },
    { 1534, 2039, 595, 25, -78, -27, -25, 15, -4, -18, 15, -5, -1, 6, -8, 0 },
    { 1142, 439, 26, 941, 205, -11, -42, -96, 8, 17, 12, 11, -21, -24, -10, 9 },
  },
  [GST_GPU_COLORMAP_MAGMA] = {
    { 2407, 2249, -483, -253, 68, 31, 31, -23, -15, 8, 6, -1, 0, -4, 0, 4 },
    { 1505, 1959, 588, 83, -79, -30, -14, 32, 19, -30, 5, 4, -5, 10, -6, -6 },
    { 1685, 1003, -179, 625, 27, -112, 1, -30, 31, 21, -24, -2, 6, -5, 9, -1 },
  },
  [GST_GPU_COLORMAP_PLASMA] = {
    { 2674, 1842, -603, -50, -36, 0, -10, 14, -5, 3, -1, 2, -1, 1, 0, 1 },
    { 1534, 2018, 492, -114, 47, 25, -40, 11, 11, -15, 6, 3, -6, 2, 2, -6 },
    { 1666, -1066, -302, 289, -7, -2, 24, -10, -24, -7, -8, -8, -4, -2, -2, -3 },
  },
};

/* White text is readable on each, and neighbours are far apart in hue. */
static const guint32 palette[GPU_PALETTE_SIZE] = { 0x0b9aa8, 0xe8590c, 0x1d9e4b, 0xb535c9, 0xc98a00,
  0x1f7ae0, 0xe03131, 0x7a4de8, 0xa65a2a, 0x6a9a12, 0x3b4fd8, 0xd6246e, 0x0f8a6c, 0xe2569b,
  0x2596cf, 0x8f1f4b, 0x5c6f8a };

/**
 * gst_gpu_palette_get_color:
 * @number: a class or a track
 *
 * The palette of `gpucolormap colormap=classes` and of `color-by`, which repeats after 17 colours.
 *
 * Returns: an opaque colour, as ARGB
 */
guint32
gst_gpu_palette_get_color (guint64 number)
{
  return OPAQUE | palette[number % G_N_ELEMENTS (palette)];
}

/* Clenshaw's recurrence, for x from -1 to 1. */
static guint32
evaluate (const gint16 terms[N_TERMS], gdouble x)
{
  gdouble last = 0, before = 0;

  for (gint k = N_TERMS - 1; k > 0; k--) {
    gdouble sum = terms[k] + 2 * x * last - before;

    before = last;
    last = sum;
  }

  gdouble code = round ((terms[0] + x * last - before) / 16);
  return (guint32) CLAMP (code, 0, 255);
}

guint32
gst_gpu_colormap_get_color (GstGpuColormap colormap, guint index)
{
  if (colormap == GST_GPU_COLORMAP_CLASSES)
    return gst_gpu_palette_get_color (index);
  if (colormap == GST_GPU_COLORMAP_GRAY)
    return OPAQUE | index * 0x010101;

  gdouble x = 2.0 * index / (GPU_COLORMAP_SIZE - 1) - 1;
  return OPAQUE | evaluate (curves[colormap][0], x) << 16 | evaluate (curves[colormap][1], x) << 8 |
      evaluate (curves[colormap][2], x);
}
