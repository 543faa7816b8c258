/* Reading a calibration from memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "geometry/lens.h"

/* gst_gpu_lens_load() for a file's contents. */
gboolean gst_gpu_lens_parse (GstGpuLens *lens, const gchar *bytes, gsize size, GError **error);
