/* Finds where a buffer's pixels lie, and checks that against the buffer.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format/image-info.h"

/* Changes `info`, which the caps gave, to the buffer's own layout. Under a crop meta that is the
 * whole frame's. Fails unless every row lies inside the buffer. */
gboolean gst_gpu_read_layout (GstBuffer *buffer, GstGpuImageInfo *info, GError **error);

/* A layout that was found good for a buffer of `size` bytes. Starts as zeros. */
typedef struct
{
  GstGpuImageInfo info;
  gsize size;
} GstGpuGoodLayout;

/* gst_gpu_read_layout() for a stream of buffers, which checks only what differs from `last`. */
gboolean gst_gpu_read_next_layout (
    GstBuffer *buffer, GstGpuImageInfo *info, GstGpuGoodLayout *last, GError **error);
