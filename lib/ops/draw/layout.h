/* Handing a text to Pango, within limits that keep it quick.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "shape.h"

/* Sets the text of the shaper's layout, or fails with the limit that it is beyond. */
gboolean gst_gpu_shaper_set_text (
    GstGpuShaper *shaper, const gchar *text, gboolean markup, GError **error);
