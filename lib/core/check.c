/* Names and reports the results of the application's own driver calls.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/debug.h"
#include "device.h"

/* CUDA's names come from its driver, which discovery loads. */
static const GstGpuDriver *
get_loaded_driver (GstGpuBackend backend)
{
  if (backend == GST_GPU_BACKEND_CUDA)
    gst_gpu_backend_get_devices (backend, NULL);
  return gst_gpu_backend_get_driver (backend);
}

/**
 * gst_gpu_backend_get_error_name:
 * @backend: CUDA or OpenCL
 * @result: a `CUresult`, or an OpenCL status
 *
 * Returns: (nullable): a name like "CL_INVALID_VALUE"; %NULL if the number has none, if the build
 *   lacks the back end, or for CUDA if its driver is not installed
 */
const gchar *
gst_gpu_backend_get_error_name (GstGpuBackend backend, gint result)
{
  g_return_val_if_fail (backend == GST_GPU_BACKEND_CUDA || backend == GST_GPU_BACKEND_OPENCL, NULL);

  const GstGpuDriver *driver = get_loaded_driver (backend);
  return driver ? driver->get_error_name (result) : NULL;
}

/**
 * gst_gpu_backend_check_result:
 * @backend: CUDA or OpenCL
 * @result: what a call of its driver returned
 * @call: the call's text
 * @file: where the call is
 * @function: the function that it is in
 * @line: its line
 * @error: the file, the line, the call and the result's name
 *
 * What GST_GPU_CHECK_CUDA() and GST_GPU_CHECK_OPENCL() call. A failure also goes to GStreamer's
 * log, as an error of the category `gpu` at the caller's place; `GST_DEBUG=gpu:1` shows it.
 *
 * Returns: whether the result is success
 */
gboolean
gst_gpu_backend_check_result (GstGpuBackend backend, gint result, const gchar *call,
    const gchar *file, const gchar *function, gint line, GError **error)
{
  g_return_val_if_fail (
      backend == GST_GPU_BACKEND_CUDA || backend == GST_GPU_BACKEND_OPENCL, FALSE);
  g_return_val_if_fail (call && file && function, FALSE);

  if (result == 0)
    return TRUE;

  const GstGpuDriver *driver = get_loaded_driver (backend);
  GError *cause = NULL;
  if (driver)
    driver->check (result, call, &cause);
  else
    cause = g_error_new (GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "%s failed with %d", call, result);

#ifndef GST_DISABLE_GST_DEBUG
  gst_debug_log (
      GST_CAT_DEFAULT, GST_LEVEL_ERROR, file, function, line, NULL, "%s", cause->message);
#endif
  g_propagate_prefixed_error (error, cause, "%s:%d: ", file, line);
  return FALSE;
}
