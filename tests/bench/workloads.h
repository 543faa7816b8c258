/* Caps and chains that the tables of workloads share.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "check.h"

/* clang-format off */
#define SHAPE(width, height) \
  ",width=" #width ",height=" #height ",pixel-aspect-ratio=1/1,framerate=30/1"
#define RGB_FIELDS(format, width, height) ",format=" #format SHAPE (width, height)
#define YUV_FIELDS(format, width, height) \
  RGB_FIELDS (format, width, height) ",colorimetry=bt709,chroma-site=mpeg2"

#define VIDEO "video/x-raw"
#define CUDA_VIDEO "video/x-raw(memory:CUDAMemory)"
#define TENSOR(type, side) \
  "other/tensors,format=static,num_tensors=1,types=" #type \
  ",dimensions=(string)" #side ":" #side ":3:1,framerate=30/1"

#define NV12_1080P VIDEO YUV_FIELDS (NV12, 1920, 1080)
#define DETECTOR_CHAIN "gpunormalize width=640 height=640 fit=contain"
#define DETECTOR_TENSOR TENSOR (float32, 640)
#define DETECTOR .input = NV12_1080P, .output = DETECTOR_TENSOR, .check = bench_check_transform
#define LETTERBOX RGB_FIELDS (RGBP, 640, 640)
#define NV12_4K YUV_FIELDS (NV12, 3840, 2160)
#define RGBA_4K RGB_FIELDS (RGBA, 3840, 2160)
#define NV12_720P YUV_FIELDS (NV12, 1280, 720)
/* clang-format on */

/* What DETECTOR_CHAIN computes. */
extern const RefParams bench_letterbox;
/* And what NPP computes in its place. */
extern const RefParams bench_area_letterbox;
/* And the stock elements, which cannot antialias. */
extern const RefParams bench_aliased_letterbox;
extern const RefParams bench_aliased;

/* For a workload with ten times as much in it as @smaller. */
#define TENFOLD(smaller) .baseline = (smaller), .at_most = 12

/* The flags and the rest of a workload that times one contender's first frame. */
/* clang-format off */
#define FIRST_USE (BENCH_FLAG_FRESH_PROCESS | BENCH_FLAG_COLD_CACHES | BENCH_FLAG_NOT_QUICK)
#define FIRST_USERS(...) .unit = "ms", .contenders = { \
  { __VA_ARGS__, .measure = bench_measure_start_up }, \
  { __VA_ARGS__, .measure = bench_measure_start_up, .ours = TRUE, .opencl_twin = TRUE, \
    .on_request = TRUE } }
/* clang-format on */

/* Contenders, for a workload from NV12_1080P to DETECTOR_TENSOR. */
#define OUR_DETECTOR "gpunormalize", DETECTOR_CHAIN, .data = &bench_letterbox
