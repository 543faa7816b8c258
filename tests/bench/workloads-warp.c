/* Workloads for gpuwarp, and NPP's perspective warp as its peer.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "npp.h"
#include "warp/warp-reference.h"
#include "workloads.h"

#define INTERPOLATION_LINEAR 2

typedef struct
{
  BenchNpp base;
  const RefWarp *params;

  gint (*warp) (const guint8 *from, Size from_size, gint from_step, Rect from_area, guint8 *to,
      gint to_step, Rect to_area, const gdouble *matrix, gint interpolation, Context context);
} Npp;

static gboolean
warp_frame (BenchNpp *base, const guint8 *frame, guint8 *output, GError **error)
{
  const Npp *npp = (Npp *) base;
  const Rect all = { 0, 0, base->info.width, base->info.height };
  const gint step = base->info.stride[0];
  const gint status = npp->warp (frame, (Size){ all.width, all.height }, step, all, output, step,
      all, npp->params->matrix, INTERPOLATION_LINEAR, base->context);

  return bench_npp_check (status, "WarpPerspective", error);
}

static gboolean
measure_npp (BenchJob *job, GError **error)
{
  Npp npp = { { warp_frame }, job->contender->data };

  if (!bench_npp_open (&npp.base, job, error) ||
      !bench_load_symbol ("libnppig.so.13", "nppiWarpPerspective_8u_C4R_Ctx", &npp.warp, error))
    return FALSE;
  npp.base.output_size = npp.base.info.size;
  return bench_npp_measure (&npp.base, job, error);
}

static gboolean
check_warp (BenchJob *job, GBytes *output, GError **error)
{
  const TestVideo video = bench_check_get_output_video (job);
  g_autoptr (TestImage) input = bench_check_get_input (job);
  g_autoptr (TestImage) expected = ref_warp (input, &video, job->contender->data);

  return bench_check_image (job, output, expected, error);
}

/* clang-format off */
/* A keystone correction that fills the output, since NPP does not write a border. */
#define KEYSTONE 1.11, 0.11, -125, 0.012, 1.14, -35, 0.00001, 0.00007, 1
#define CAMERA 1400, 1395, 955.5, 542.25
#define DISTORTION -0.28, 0.09, 0.0005, -0.0003, -0.012
#define QUOTE(...) #__VA_ARGS__
#define LIST(numbers) "\"<" QUOTE (numbers) ">\""

static const RefWarp keystone = { .border = 0xff000000, .n_matrix = 9, .matrix = { KEYSTONE } };
static const RefWarp lens = { .border = 0xff000000, .camera = { CAMERA },
  .n_distortion = 5, .distortion = { DISTORTION } };

#define RGBA_1080P VIDEO RGB_FIELDS (RGBA, 1920, 1080)
#define OUR_KEYSTONE "gpuwarp", "gpuwarp matrix=" LIST (KEYSTONE), .data = &keystone
#define OUR_LENS "gpuwarp", \
  "gpuwarp camera-matrix=" LIST (CAMERA) " distortion=" LIST (DISTORTION), .data = &lens

const BenchWorkload bench_warp_workloads[] = {
  { "warp-perspective", "1080p RGBA through a perspective matrix, bilinear, on the device",
    .input = RGBA_1080P, .output = RGBA_1080P, .check = check_warp,
    .contenders = {
      { OUR_KEYSTONE },
      { "nppiWarpPerspective", .measure = measure_npp, .data = &keystone, .target = 1 } } },
  { "warp-undistort", "1080p NV12 with its lens distortion removed, bilinear, on the device",
    .input = NV12_1080P, .output = NV12_1080P, .check = check_warp,
    .contenders = { { OUR_LENS } } },
  { "warp-undistort-to-rgba", "The same, to RGBA",
    BENCH_FLAG_NOT_QUICK, .input = NV12_1080P, .output = RGBA_1080P, .check = check_warp,
    .baseline = "warp-undistort", .at_most = 1.5, .contenders = { { OUR_LENS } } },
  { "cuda-warp-undistort", "1080p NV12 with its lens distortion removed, bilinear, in CUDAMemory",
    BENCH_FLAG_NOT_QUICK, .input = NV12_1080P, .output = NV12_1080P, .check = check_warp,
    .contenders = { { OUR_LENS, .cuda_memory = TRUE } } },
  { "cuda-warp-undistort-to-rgba", "The same, to RGBA",
    BENCH_FLAG_NOT_QUICK, .input = NV12_1080P, .output = RGBA_1080P, .check = check_warp,
    .baseline = "cuda-warp-undistort", .at_most = 1.5,
    .contenders = { { OUR_LENS, .cuda_memory = TRUE } } },
  { "first-use-warp", "With cold caches, the first frame of warp-undistort-to-rgba",
    FIRST_USE, .input = NV12_1080P, .output = RGBA_1080P, .check = check_warp,
    FIRST_USERS (OUR_LENS) },
  { NULL },
};
/* clang-format on */
