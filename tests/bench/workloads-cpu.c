/* Conversions with no GPU, beside videoconvertscale with as many threads. As for that element,
 * frames come in the source's own memory, and the sink reads each result.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "windows.h"
#include "workloads.h"

static const BenchGroup cpu = { "cpu", "With no GPU, beside videoconvertscale", 1 };
static const RefParams defaults = { 0 };

/* clang-format off */
#define CASE(name, title, extra, element, from, to) \
  { "cpu-" name, title " on the CPU", BENCH_FLAG_WINDOWS | (extra), &cpu, BENCH_DEVICE_CPU, \
    .input = VIDEO from, .output = VIDEO to, .source = BENCH_SOURCE_PAGEABLE, .cpu_reader = TRUE, \
    .check = bench_check_windows, \
    .contenders = { \
      { element, element, .data = &defaults }, \
      { "videoconvertscale", "videoconvertscale", .data = &bench_aliased } } }

#define CONVERT(extra, from_model, from, to_model, to) \
  CASE (#from "-to-" #to, "1080p " #from " to " #to, extra, "gpuconvert", \
      from_model##_FIELDS (from, 1920, 1080), to_model##_FIELDS (to, 1920, 1080))

#define RESIZE(extra, model, format, from_width, from_height, to_width, to_height) \
  CASE (#format "-" #from_height "p-to-" #to_height "p", \
      #from_height "p " #format " to " #to_height "p", extra, "gpuresize", \
      model##_FIELDS (format, from_width, from_height), model##_FIELDS (format, to_width, to_height))

const BenchWorkload bench_cpu_workloads[] = {
  CONVERT (0, YUV, NV12, RGB, RGB),
  CONVERT (BENCH_FLAG_NOT_QUICK, YUV, I420, RGB, BGRx),
  CONVERT (BENCH_FLAG_NOT_QUICK, YUV, YUY2, YUV, I420),
  CONVERT (BENCH_FLAG_NOT_QUICK, RGB, BGRx, YUV, NV12),
  RESIZE (0, YUV, I420, 1920, 1080, 1280, 720),
  CONVERT (BENCH_FLAG_NOT_QUICK, YUV, NV12, YUV, I420),
  CONVERT (BENCH_FLAG_NOT_QUICK, YUV, UYVY, RGB, RGBA),
  CONVERT (BENCH_FLAG_NOT_QUICK, RGB, RGB, YUV, I420),
  CONVERT (BENCH_FLAG_NOT_QUICK, RGB, BGRA, RGB, RGB),
  CONVERT (BENCH_FLAG_NOT_QUICK, YUV, P010_10LE, YUV, NV12),
  RESIZE (BENCH_FLAG_NOT_QUICK, YUV, NV12, 1280, 720, 1920, 1080),
  RESIZE (BENCH_FLAG_NOT_QUICK, RGB, RGBA, 1920, 1080, 640, 360),
  { NULL },
};
/* clang-format on */
