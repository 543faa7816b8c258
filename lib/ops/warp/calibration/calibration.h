/* Reading a calibration from memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "geometry/lens.h"

/* gst_gpu_calibration_new() for a file's contents. `name` starts each message. */
GstGpuCalibration *gst_gpu_calibration_parse (
    const gchar *name, const gchar *bytes, gsize size, GError **error);
