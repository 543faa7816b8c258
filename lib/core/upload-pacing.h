/* Keeps the bus at its full rate when many streams upload at once.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "stream.h"

/* Call it for each frame's upload, before another stream is told to wait for `done`. It may sleep
 * for a bounded time. */
void gst_gpu_pace_upload (GstGpuStream *stream, GstGpuEvent *done);

/* For a stream's end, with the context's `streams_lock` held. */
void gst_gpu_pacing_forget (GstGpuStream *stream);
