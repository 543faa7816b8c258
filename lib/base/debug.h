/* The library's debug category, `gpu`.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

GstDebugCategory *gst_gpu_debug_category (void);

#define GST_CAT_DEFAULT (gst_gpu_debug_category ())
