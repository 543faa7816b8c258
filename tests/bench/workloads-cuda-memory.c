/* Resizing and converting as behind NVDEC: frames come and go as CUDAMemory, for us as for the
 * peers.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "windows.h"
#include "workloads.h"

static const RefParams turned = { .direction = GST_VIDEO_ORIENTATION_90R };
static const RefParams turned_letterbox = { .fit = REF_CONTAIN,
  .direction = GST_VIDEO_ORIENTATION_90R };
static const RefParams aliased_turned_letterbox = {
  .no_antialias = TRUE, .fit = REF_CONTAIN, .direction = GST_VIDEO_ORIENTATION_90R
};
static const RefParams defaults = { 0 };
static const RefParams premultiplied = { .premultiply = TRUE };
static const RefParams toned_letterbox = { .fit = REF_CONTAIN, .tone_map = REF_TONE_MAP_ON };

/* clang-format off */
#define HDR_4K(curve) \
  RGB_FIELDS (P010_10LE, 3840, 2160) ",colorimetry=bt2100-" #curve ",chroma-site=mpeg2"
#define TURN " video-direction=90r"
#define STOCK(properties, fields) \
  "cudaconvertscale", "cudaconvertscale" properties, CUDA_VIDEO fields, .cuda_input = TRUE

#define ROW(name, title, extra, from, to, element, ours, theirs, params, at_least) \
  { "cuda-" name, title ", in CUDAMemory", BENCH_FLAG_WINDOWS | (extra), \
    .input = VIDEO from, .output = VIDEO to, .check = bench_check_windows, \
    .contenders = { \
      { element, element ours, .cuda_memory = TRUE, .data = (params) }, \
      { STOCK (theirs, to), .data = (params), .target = (at_least) } } }

#define CONVERT(name, title, from, to, at_least) \
  ROW (name, title, BENCH_FLAG_NOT_QUICK, from, to, "gpuconvert", "", "", &bench_aliased, at_least)

const BenchWorkload bench_cuda_memory_workloads[] = {
  { "cuda-detector", "1080p NV12 to a letterboxed 640x640 float32 tensor, from CUDAMemory",
    DETECTOR,
    .contenders = {
      { OUR_DETECTOR, .cuda_memory = TRUE },
      { STOCK ("", LETTERBOX), .data = &bench_aliased_letterbox, .target = 1.1 },
      { "CV-CUDA in three calls", .measure = bench_measure_cvcuda_detector,
        .data = &bench_letterbox, .target = 5, .on_request = TRUE } } },
  { "cuda-detector-turned", "The detector's input from a turned frame, from CUDAMemory",
    BENCH_FLAG_NOT_QUICK, DETECTOR,
    .contenders = {
      { "gpunormalize", DETECTOR_CHAIN TURN, .cuda_memory = TRUE, .data = &turned_letterbox },
      { STOCK (TURN, LETTERBOX), .data = &aliased_turned_letterbox, .target = 1 } } },
  ROW ("turn-4k", "4K NV12 turned by 90 degrees", BENCH_FLAG_NOT_QUICK,
      NV12_4K, YUV_FIELDS (NV12, 2160, 3840), "gpuresize", TURN, TURN, &turned, 2),
  ROW ("enlarge-4k", "1080p to 4K NV12", BENCH_FLAG_NOT_QUICK,
      YUV_FIELDS (NV12, 1920, 1080), NV12_4K, "gpuresize", "", "", &bench_aliased, 2),
  ROW ("shrink-4k", "4K to 720p NV12 without antialiasing", 0, NV12_4K, NV12_720P,
      "gpuresize", " antialias=false", "", &bench_aliased, 1.2),
  CONVERT ("nv12-to-rgb", "4K NV12 to RGB", NV12_4K, RGB_FIELDS (RGB, 3840, 2160), 1.5),
  CONVERT ("nv12-to-i420", "4K NV12 to I420", NV12_4K, YUV_FIELDS (I420, 3840, 2160), 1.5),
  CONVERT ("p010-to-nv12", "4K P010 to NV12", YUV_FIELDS (P010_10LE, 3840, 2160), NV12_4K, 1.5),
  CONVERT ("bgra-to-rgba", "4K BGRA to RGBA", RGB_FIELDS (BGRA, 3840, 2160), RGBA_4K, 1.5),
  CONVERT ("nv12-to-rgba", "4K NV12 to RGBA", NV12_4K, RGBA_4K, 2.5),
  CONVERT ("rgba-to-nv12", "4K RGBA to NV12", RGBA_4K, NV12_4K, 2.5),
  { "cuda-pq-to-sdr", "4K P010 PQ to SDR NV12, in CUDAMemory",
    BENCH_FLAG_WINDOWS | BENCH_FLAG_NOT_QUICK, .input = VIDEO HDR_4K (pq), .output = VIDEO NV12_4K,
    .check = bench_check_windows, .over_limit_at_most = 4,
    .contenders = { { "gpuconvert", "gpuconvert", .cuda_memory = TRUE, .data = &bench_aliased } } },
  { "cuda-hlg-to-1080p", "4K P010 HLG to 1080p SDR NV12, in CUDAMemory",
    BENCH_FLAG_WINDOWS | BENCH_FLAG_NOT_QUICK, .input = VIDEO HDR_4K (hlg), .output = NV12_1080P,
    .check = bench_check_windows,
    .contenders = { { "gpuresize", "gpuresize", .cuda_memory = TRUE, .data = &defaults } } },
  { "cuda-hlg-detector", "The detector's input from 4K P010 HLG, in CUDAMemory",
    BENCH_FLAG_NOT_QUICK, .input = VIDEO HDR_4K (hlg), .output = DETECTOR_TENSOR,
    .check = bench_check_transform,
    .contenders = { { "gpunormalize", DETECTOR_CHAIN " tone-map=on", .cuda_memory = TRUE,
      .data = &toned_letterbox } } },
  { "cuda-premultiply", "4K to 720p RGBA with premultiplied colours, in CUDAMemory",
    BENCH_FLAG_WINDOWS | BENCH_FLAG_NOT_QUICK, .input = VIDEO RGBA_4K,
    .output = VIDEO RGB_FIELDS (RGBA, 1280, 720), .check = bench_check_windows,
    .contenders = { { "gpuresize", "gpuresize premultiply=true", .cuda_memory = TRUE,
      .data = &premultiplied } } },
  { NULL },
};
/* clang-format on */
