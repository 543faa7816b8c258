/* Refusing bad input.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-error.h>

/* Sets an error of the code GST_GPU_ERROR_INVALID, and returns FALSE. */
gboolean gst_gpu_refuse (GError **error, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
