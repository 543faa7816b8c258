/* OpenCL 1.2's API, and its errors as GErrors.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "backend/driver.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* Turns a failed call's status into an error, and returns whether the call succeeded. */
gboolean gst_gpu_opencl_check (cl_int status, const gchar *call, GError **error);

/* The same for a wait. OpenCL has no status for a lost device, and does not say which work failed,
 * so after such a failure none of the context's memory can be trusted. */
gboolean gst_gpu_opencl_check_work (cl_int status, const gchar *call, GError **error);

const gchar *gst_gpu_opencl_get_error_name (gint status);

#define OPENCL_CALL(error, name, ...) gst_gpu_opencl_check (name (__VA_ARGS__), #name, error)
