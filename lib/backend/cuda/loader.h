/* The CUDA driver's functions, looked up on first use.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "backend/driver.h"

#include <cuda.h>

/* cuda.h defines these names as their versioned symbols, so the table and the look-up get those. */
/* clang-format off */
#define GST_GPU_CUDA_FUNCTIONS(F) \
  F (cuCtxGetDevice) \
  F (cuCtxPopCurrent) \
  F (cuCtxPushCurrent) \
  F (cuCtxSynchronize) \
  F (cuDeviceGet) \
  F (cuDeviceGetAttribute) \
  F (cuDeviceGetCount) \
  F (cuDeviceGetName) \
  F (cuDevicePrimaryCtxRelease) \
  F (cuDevicePrimaryCtxRetain) \
  F (cuDeviceTotalMem) \
  F (cuDriverGetVersion) \
  F (cuEventCreate) \
  F (cuEventDestroy) \
  F (cuEventQuery) \
  F (cuEventRecord) \
  F (cuEventSynchronize) \
  F (cuGetErrorName) \
  F (cuGetErrorString) \
  F (cuInit) \
  F (cuLaunchKernel) \
  F (cuMemAlloc) \
  F (cuMemFree) \
  F (cuMemFreeHost) \
  F (cuMemGetInfo) \
  F (cuMemHostAlloc) \
  F (cuMemHostGetDevicePointer) \
  F (cuMemHostRegister) \
  F (cuMemHostUnregister) \
  F (cuMemcpy2DAsync) \
  F (cuMemcpyAsync) \
  F (cuMemsetD8Async) \
  F (cuModuleGetFunction) \
  F (cuModuleLoadDataEx) \
  F (cuModuleUnload) \
  F (cuPointerGetAttributes) \
  F (cuStreamCreate) \
  F (cuStreamDestroy) \
  F (cuStreamGetCtx) \
  F (cuStreamQuery) \
  F (cuStreamSynchronize) \
  F (cuStreamWaitEvent)

/* An old driver may lack these. */
#define GST_GPU_CUDA_GRAPH_FUNCTIONS(F) \
  F (cuGraphAddKernelNode) \
  F (cuGraphCreate) \
  F (cuGraphDestroy) \
  F (cuGraphExecDestroy) \
  F (cuGraphExecKernelNodeSetParams) \
  F (cuGraphInstantiateWithFlags) \
  F (cuGraphLaunch)
/* clang-format on */

typedef struct
{
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name. */
#define GST_GPU_CUDA_MEMBER(name) __typeof__ (name) *name;
  GST_GPU_CUDA_FUNCTIONS (GST_GPU_CUDA_MEMBER)
  GST_GPU_CUDA_GRAPH_FUNCTIONS (GST_GPU_CUDA_MEMBER)
#undef GST_GPU_CUDA_MEMBER
  gboolean has_graphs;

  /* The first cuEventElapsedTime, which every driver has. */
  CUresult (*get_elapsed_time) (float *milliseconds, CUevent start, CUevent end);
  /* cuFuncGetParamInfo, or NULL before CUDA 12.4. */
  CUresult (*get_parameter) (CUfunction function, size_t index, size_t *offset, size_t *size);
} GstGpuCudaFunctions;

extern GstGpuCudaFunctions gst_gpu_cuda;

/* Opens and initialises the driver. Called once, by discovery. */
gboolean gst_gpu_cuda_load (GError **error);

/* Turns a failed call's result into an error, and returns whether the call succeeded. */
gboolean gst_gpu_cuda_check (gint result, const gchar *call, GError **error);

const gchar *gst_gpu_cuda_get_error_name (gint result);

#define CUDA_CALL(error, name, ...) \
  gst_gpu_cuda_check (gst_gpu_cuda.name (__VA_ARGS__), #name, error)
