/* The device's own limits, measured with bare driver calls.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench.h"

/* In the order of bench_ceilings[]. */
typedef enum
{
  BENCH_CEILING_COPY,
  BENCH_CEILING_UPLOAD,
  BENCH_CEILING_DOWNLOAD,
  BENCH_CEILING_LAUNCH,
  BENCH_N_CEILINGS,
} BenchCeiling;

/* Each times one copy of @noise, or one launch of an empty kernel. */
gboolean bench_cuda_time_ceiling (
    BenchJob *job, BenchCeiling ceiling, GBytes *noise, GError **error);
gboolean bench_opencl_time_ceiling (
    BenchJob *job, BenchCeiling ceiling, GBytes *noise, GError **error);
