/* Follows the packets of an MPEG transport stream on their way into tsdemux.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "ending.h"

typedef struct _GstGpuPyTransport GstGpuPyTransport;

/* `file` is the pad that gives the file's bytes. Free the result with g_free() after it. */
GstGpuPyTransport *gst_gpu_py_transport_watch (GstPad *file, const GstCaps *type);

/* Names the video by tsdemux's pad for it. */
void gst_gpu_py_transport_choose (GstGpuPyTransport *self, GstPad *video);

/* Whether packets of the video are missing from what tsdemux has read. */
gboolean gst_gpu_py_transport_has_loss (const GstGpuPyTransport *self);

/* Once tsdemux has read everything. */
GstGpuPyEnding gst_gpu_py_transport_get_ending (const GstGpuPyTransport *self);
