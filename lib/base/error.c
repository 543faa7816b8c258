/* The error domain, which the back ends and everything above them share.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "error.h"

GQuark
gst_gpu_error_quark (void)
{
  return g_quark_from_static_string ("gst-gpu-error-quark");
}

gboolean
gst_gpu_refuse (GError **error, const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (
      error, g_error_new_valist (GST_GPU_ERROR, GST_GPU_ERROR_INVALID, format, args));
  va_end (args);
  return FALSE;
}
