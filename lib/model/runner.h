/* One run of a session for several requests: gathers their inputs, and hands out the outputs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "request.h"
#include "runtime/session.h"

/* For one thread. */
typedef struct _GstGpuRunner GstGpuRunner;

/* Keeps neither alive. `stream` is the session's, if that is on the device. */
GstGpuRunner *gst_gpu_runner_new (const GstGpuSession *session, GstGpuStream *stream);
void gst_gpu_runner_free (GstGpuRunner *runner);

/* Runs parts that can join each other, as a batch of `size`, which may be more than they have. On
 * the device, `*done` then is the end of the work. */
gboolean gst_gpu_runner_run (GstGpuRunner *runner, const GstGpuPart *parts, guint n_parts,
    guint size, GstGpuEvent **done, GError **error);
