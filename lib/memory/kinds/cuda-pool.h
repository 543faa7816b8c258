/* The library's pool of CUDAMemory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcudabufferpool.h>

/* Before 1.24 CUDAMemory has no stream, and its producers finish before they push. */
#define MEMORY_HAS_STREAM GST_CHECK_VERSION (1, 24, 0)

/* A GstCudaBufferPool. If it `alternates`, only every other memory has the configured stream. */
GstBufferPool *gst_gpu_cuda_pool_new (GstCudaContext *context, gboolean alternates);
