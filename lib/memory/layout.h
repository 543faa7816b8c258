/* Finds where a buffer's pixels lie, and checks that against the buffer.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format/image-info.h"

/* Changes `info`, which the caps gave, to the buffer's own layout. Under a crop meta that is the
 * whole frame's. Fails unless every row lies inside the buffer. */
gboolean gst_gpu_read_layout (GstBuffer *buffer, GstGpuImageInfo *info, GError **error);
