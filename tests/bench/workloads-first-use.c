/* The time to the first output when the driver has no compiled kernel on disk, for each class.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "windows.h"
#include "workloads.h"

static const RefParams defaults = { 0 };
static const RefParams turned = { .direction = GST_VIDEO_ORIENTATION_90R };

/* clang-format off */
#define ROW(name, title, chain, to, params) \
  { "first-use-" name, "With cold caches, the first frame of 1080p NV12 " title, \
    FIRST_USE | BENCH_FLAG_WINDOWS, .input = NV12_1080P, .output = VIDEO to, \
    .check = bench_check_windows, FIRST_USERS ("ours", chain, .data = (params)) }

const BenchWorkload bench_first_use_workloads[] = {
  { "first-use-detector", "With cold caches, the first frame of the detector's input",
    FIRST_USE, DETECTOR, FIRST_USERS (OUR_DETECTOR) },
  ROW ("convert", "to RGB", "gpuconvert", RGB_FIELDS (RGB, 1920, 1080), &defaults),
  ROW ("shrink", "to 720p", "gpuresize", NV12_720P, &defaults),
  ROW ("enlarge", "to 4K", "gpuresize", NV12_4K, &defaults),
  ROW ("turn", "turned", "gpuresize video-direction=90r", YUV_FIELDS (NV12, 1080, 1920), &turned),
  { NULL },
};
/* clang-format on */
