/* Registers the library's debug category on first use.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "debug.h"

GstDebugCategory *
gst_gpu_debug_category (void)
{
  static GstDebugCategory *category;
  static gsize once;

  if (g_once_init_enter (&once)) {
    GST_DEBUG_CATEGORY_INIT (category, "gpu", 0, "The gst-gpu library");
    g_once_init_leave (&once, 1);
  }
  return category;
}
