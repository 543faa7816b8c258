/* What the running configuration's device is, for suites that link the library.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

#include "runner.h"

static inline gboolean
test_device_is_cpu (void)
{
  GstGpuDevice *device =
      test_backend_is ("opencl") ? gst_gpu_device_find (GST_GPU_BACKEND_OPENCL, -1, NULL) : NULL;

  return device && gst_gpu_device_get_kind (device) == GST_GPU_DEVICE_KIND_CPU;
}

/* The uploads that so many frames cost, each in one block of system memory. */
static inline guint64
test_uploads_for (guint64 frames)
{
  return test_device_is_cpu () && !test_memory_mode_is ("pinned") ? 0 : frames;
}
