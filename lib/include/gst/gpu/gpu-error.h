/* The library's errors, and checking the application's own driver calls.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-device.h>

G_BEGIN_DECLS

/* Any thread may call these. The caller frees a GError; names are static. */

/**
 * GstGpuError:
 * @GST_GPU_ERROR_FAILED: the driver refused a call
 * @GST_GPU_ERROR_UNAVAILABLE: a back end, a device or a feature is missing
 * @GST_GPU_ERROR_INVALID: an argument or a buffer is unusable
 * @GST_GPU_ERROR_NO_MEMORY: device or page-locked memory ran out
 * @GST_GPU_ERROR_BUILD: a program did not build or load; the message has the log
 * @GST_GPU_ERROR_DEVICE_LOST: the context is beyond repair, and all later work on it fails
 *
 * Messages name the cause, the device and the driver's own error.
 */
typedef enum
{
  GST_GPU_ERROR_FAILED,
  GST_GPU_ERROR_UNAVAILABLE,
  GST_GPU_ERROR_INVALID,
  GST_GPU_ERROR_NO_MEMORY,
  GST_GPU_ERROR_BUILD,
  GST_GPU_ERROR_DEVICE_LOST,
} GstGpuError;

/**
 * GST_GPU_ERROR:
 *
 * The domain of the library's errors, whose codes are #GstGpuError.
 */
#define GST_GPU_ERROR (gst_gpu_error_quark ())

GST_GPU_API
GQuark gst_gpu_error_quark (void);

GST_GPU_API
const gchar *gst_gpu_backend_get_error_name (GstGpuBackend backend, gint result);

GST_GPU_API
gboolean gst_gpu_backend_check_result (GstGpuBackend backend, gint result, const gchar *call,
    const gchar *file, const gchar *function, gint line, GError **error);

/**
 * GST_GPU_CHECK_CUDA:
 * @call: a call of the CUDA driver API, or a `CUresult`
 * @error: a #GError's address, or %NULL
 *
 * Makes the call once, and is %TRUE if it succeeded. A failure is logged and reported with the
 * call's text, file and line, as gst_gpu_backend_check_result() describes.
 */
#define GST_GPU_CHECK_CUDA(call, error) \
  gst_gpu_backend_check_result ( \
      GST_GPU_BACKEND_CUDA, (gint) (call), #call, __FILE__, G_STRFUNC, __LINE__, error)

/**
 * GST_GPU_CHECK_OPENCL:
 * @call: a call of OpenCL, or a `cl_int` status
 * @error: a #GError's address, or %NULL
 *
 * Like GST_GPU_CHECK_CUDA(), for OpenCL.
 */
#define GST_GPU_CHECK_OPENCL(call, error) \
  gst_gpu_backend_check_result ( \
      GST_GPU_BACKEND_OPENCL, (gint) (call), #call, __FILE__, G_STRFUNC, __LINE__, error)

G_END_DECLS
