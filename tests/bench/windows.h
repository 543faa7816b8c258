/* Checks a full-size output cheaply: a band across it, a band down it, and two corners.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "check.h"

/* Both are for a progressive picture that is stretched over the whole output. The
 * contender's `data` is a RefParams. */

/* The windows of the job's output, one after the other. */
GBytes *bench_windows_download (
    const BenchJob *job, GstGpuImage *output, GstGpuStream *stream, GError **error);

/* A BenchCheck for workloads with BENCH_FLAG_WINDOWS. */
gboolean bench_check_windows (BenchJob *job, GBytes *output, GError **error);
