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
/* clang-format on */

/* What DETECTOR_CHAIN computes. */
extern const RefParams bench_letterbox;
/* And what NPP computes in its place. */
extern const RefParams bench_area_letterbox;

/* Contenders, for a workload from NV12_1080P to DETECTOR_TENSOR. */
#define OUR_DETECTOR "gpunormalize", DETECTOR_CHAIN, .data = &bench_letterbox
