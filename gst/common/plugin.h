/* What every element shares: the debug category and the authors' name.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN (gst_gpu_element_debug);
#define GST_CAT_DEFAULT gst_gpu_element_debug

#define GST_GPU_AUTHORS "The gst-gpu authors"
