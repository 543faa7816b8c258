/* The integer formats of raw video.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format.h"

/* Appends the common formats, or the others, that the running GStreamer has. */
void gst_gpu_add_video_formats (GPtrArray *formats, gboolean common);
