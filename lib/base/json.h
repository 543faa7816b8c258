/* Looking through JSON before json-glib does, since that recurses without a limit.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "error.h"

typedef struct
{
  gsize depth;
  gsize keys;
} GstGpuJsonSize;

/* Fails on several values in a row, and on whatever else a version of json-glib might take for a
 * string or a comment, so that the counts hold. */
gboolean gst_gpu_json_measure (const gchar *text, GstGpuJsonSize *size, GError **error);
