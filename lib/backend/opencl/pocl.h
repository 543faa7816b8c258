/* What PoCL's errors leave unsaid.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "check.h"

gboolean gst_gpu_opencl_is_pocl (cl_platform_id platform);

/* If the platform is PoCL and cannot write its cache, says so and what to do. Else NULL. */
gchar *gst_gpu_opencl_find_cache_problem (cl_platform_id platform);
