/* A CUDA context's state, and calls with it current.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "loader.h"

typedef struct
{
  CUcontext handle;
  CUdevice device;
  gboolean primary;

  /* Freed events, kept because every frame records one. */
  GMutex lock;
  GPtrArray *spare_events;
} Context;

static inline gboolean
leave (gboolean result)
{
  CUcontext previous;

  gst_gpu_cuda.cuCtxPopCurrent (&previous);
  return result;
}

#define ENTER(context, error) CUDA_CALL (error, cuCtxPushCurrent, ((Context *) (context))->handle)

/* Makes one call with the context current, and leaves the thread as the application had it. */
#define IN_CONTEXT(context, error, name, ...) \
  (ENTER (context, error) && \
      leave (gst_gpu_cuda_check (gst_gpu_cuda.name (__VA_ARGS__), #name, error)))

/* The same for a release, whose failure nobody could act on. */
#define RELEASE(context, name, handle) ((void) IN_CONTEXT (context, NULL, name, handle))

/* Fills and returns `values`, which has room for GST_GPU_MAX_KERNEL_ARGS. */
static inline void **
list_arguments (const GstGpuLaunch *launch, void **values)
{
  for (guint i = 0; i < launch->n_args; i++)
    values[i] = (void *) launch->args[i].value;
  return values;
}

extern const GstGpuReplayDriver gst_gpu_cuda_replay;
extern const GstGpuInteropDriver gst_gpu_cuda_interop;
extern const GstGpuTimerDriver gst_gpu_cuda_timer;
