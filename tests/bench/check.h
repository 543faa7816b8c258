/* Checks a job's output against the tests' float64 reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench.h"
#include "reference/reference.h"

/* The frame of noise that the job's output was made from. */
GBytes *bench_check_get_input_bytes (const BenchJob *job);
TestImage *bench_check_get_input (const BenchJob *job);
TestVideo bench_check_get_input_video (const BenchJob *job);
TestImage *bench_check_unpack (const TestVideo *video, GBytes *bytes);

/* The stream that the contender's output caps describe. */
TestVideo bench_check_get_output_video (const BenchJob *job);

/* Our output must be as accurate as the tests demand. A peer, whose arithmetic is its own, must
 * show the same detail. */
gboolean bench_check_image (
    BenchJob *job, GBytes *output, const TestImage *expected, GError **error);

gboolean bench_check_unpacked (
    BenchJob *job, const TestImage *actual, const TestImage *expected, GError **error);

/* A BenchCheck for contenders whose `data` is a RefParams. */
gboolean bench_check_transform (BenchJob *job, GBytes *output, GError **error);
