/* A detector's input from five calls of NVIDIA's NPP, which is opened at run time.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "npp.h"

#define SIDE 640
#define PLANE (SIDE * SIDE)
#define TENSOR_SIZE (sizeof (gfloat) * 3 * PLANE)
#define INTERPOLATION_AREA 8

typedef struct
{
  BenchNpp base;

  gint (*nv12_to_rgb) (const guint8 *const from[2], gint from_step, guint8 *to, gint to_step,
      Size size, Context context);
  gint (*resize) (const guint8 *from, gint from_step, Size from_size, Rect from_area, guint8 *to,
      gint to_step, Size to_size, Rect to_area, gint interpolation, Context context);
  gint (*split) (const guint8 *from, gint from_step, guint8 *const to[3], gint to_step, Size size,
      Context context);
  gint (*to_float) (
      const guint8 *from, gint from_step, gfloat *to, gint to_step, Size size, Context context);
  gint (*multiply) (gfloat factor, gfloat *image, gint step, Size size, Context context);
} Npp;

static gboolean
load_npp (Npp *npp, GError **error)
{
#define LOAD(library, name, field) \
  bench_load_symbol ("libnppi" library ".so.13", "nppi" name "_Ctx", &npp->field, error)
  return LOAD ("cc", "NV12ToRGB_709CSC_8u_P2C3R", nv12_to_rgb) &&
      LOAD ("g", "Resize_8u_C3R", resize) && LOAD ("dei", "Copy_8u_C3P3R", split) &&
      LOAD ("dei", "Convert_8u32f_C1R", to_float) && LOAD ("al", "MulC_32f_C1IR", multiply);
#undef LOAD
}

/* The frame is wider than it is high. Channels are split while they are still bytes. The canvas
 * needs no clearing: resizing leaves its bars alone. */
static gboolean
make_tensor (BenchNpp *base, const guint8 *frame, guint8 *output, GError **error)
{
  const Npp *npp = (Npp *) base;
  gfloat *tensor = (gfloat *) output;
  guint8 *const canvas = base->scratch, *const planes = canvas + 3 * PLANE,
                *const rgb = planes + 3 * PLANE;
  const Size size = { base->info.width, base->info.height };
  const Size picture = { SIDE, size.height * SIDE / size.width };
  const Size square = { SIDE, SIDE }, stacked = { SIDE, 3 * SIDE };
  const guint8 *const nv12[] = { frame, frame + base->info.offset[1] };
  guint8 *const rgb_planes[] = { planes, planes + PLANE, planes + 2 * PLANE };
  guint8 *const below_bar = canvas + (gsize) (SIDE - picture.height) / 2 * 3 * SIDE;
  const gint float_step = SIDE * sizeof (gfloat);

#define CALL(name, ...) bench_npp_check (npp->name (__VA_ARGS__, base->context), #name, error)
  return CALL (nv12_to_rgb, nv12, base->info.stride[0], rgb, 3 * size.width, size) &&
      CALL (resize, rgb, 3 * size.width, size, (Rect){ 0, 0, size.width, size.height }, below_bar,
          3 * SIDE, picture, (Rect){ 0, 0, picture.width, picture.height }, INTERPOLATION_AREA) &&
      CALL (split, canvas, 3 * SIDE, rgb_planes, SIDE, square) &&
      CALL (to_float, planes, SIDE, tensor, float_step, stacked) &&
      CALL (multiply, 1.0f / 255, tensor, float_step, stacked);
#undef CALL
}

gboolean
bench_measure_npp_detector (BenchJob *job, GError **error)
{
  Npp npp = { { make_tensor, TENSOR_SIZE } };

  if (!bench_npp_open (&npp.base, job, error) || !load_npp (&npp, error))
    return FALSE;
  npp.base.scratch_size = 3 * (2 * PLANE + (gsize) npp.base.info.width * npp.base.info.height);
  return bench_npp_measure (&npp.base, job, error);
}
