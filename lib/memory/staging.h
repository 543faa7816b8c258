/* Copying a frame from memory that the device cannot reach.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format/image-info.h"

/* Copies the rows of `buffer`, whose layout `from` is in bounds, to `data` with the layout `to`.
 * A large frame is shared among `threads`, since one core cannot keep the bus busy. */
gboolean gst_gpu_stage_rows (guint8 *data, const GstGpuImageInfo *to, GstBuffer *buffer,
    const GstGpuImageInfo *from, GstTaskPool **threads, GError **error);
