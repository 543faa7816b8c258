/* Registers the elements. It touches no driver, so they are always listed and a process may fork.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "common/plugin.h"

#include <gst/gpu/gpu.h>

GST_DEBUG_CATEGORY (gst_gpu_element_debug);

#define DECLARE(name) GST_ELEMENT_REGISTER_DECLARE (name);
FOR_EACH_ELEMENT (DECLARE)

static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean ok = TRUE;

  GST_DEBUG_CATEGORY_INIT (gst_gpu_element_debug, "gpuelement", 0, "The gst-gpu elements");
  gst_gpu_geometry_meta_get_info ();

#define REGISTER(name) ok &= GST_ELEMENT_REGISTER (name, plugin);
  FOR_EACH_ELEMENT (REGISTER)
  return ok;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, gpu,
    "Video processing on CUDA and OpenCL devices", plugin_init, VERSION, "LGPL", PACKAGE,
    "Unknown package origin")
