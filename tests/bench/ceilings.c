/* The rows for the device's own limits.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ceilings.h"

static gboolean
measure_ceiling (BenchJob *job, GError **error)
{
  /* A copy on the device must be far larger than the cache. */
  static const gsize sizes[BENCH_N_CEILINGS] = { 256 << 20, 32 << 20, 32 << 20, 1 << 10 };
  const BenchCeiling ceiling = job->workload - bench_ceilings;
  const gsize size = sizes[ceiling] / (job->options->quick ? 16 : 1);

  if (job->options->profile) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_ABSENT, "not measured for a profile");
    return FALSE;
  }

  g_autoptr (GBytes) all_noise = bench_noise_new (size);
  g_autoptr (GBytes) noise = bench_noise_get_frame (all_noise, 0);

  job->bytes_in = ceiling == BENCH_CEILING_LAUNCH ? 0 : size;
  job->bytes_out = ceiling == BENCH_CEILING_COPY ? size : 0;
#ifdef BENCH_HAVE_OPENCL
  if (g_str_equal (job->device.backend, "opencl"))
    return bench_opencl_time_ceiling (job, ceiling, noise, error);
#endif
  return bench_cuda_time_ceiling (job, ceiling, noise, error);
}

#define CEILING(name, title) \
  { \
    name, title, BENCH_FLAG_STEADY, .contenders = { { "driver", .measure = measure_ceiling } } \
  }

const BenchWorkload bench_ceilings[] = {
  [BENCH_CEILING_COPY] = CEILING ("device-copy", "A copy on the device, read plus written"),
  [BENCH_CEILING_UPLOAD] = CEILING ("upload", "An upload from page-locked memory"),
  [BENCH_CEILING_DOWNLOAD] = CEILING ("download", "A download to page-locked memory"),
  [BENCH_CEILING_LAUNCH] = CEILING ("launch", "A launch of an empty kernel"),
  [BENCH_N_CEILINGS] = { NULL },
};
