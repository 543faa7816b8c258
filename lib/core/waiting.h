/* How the host waits for a device. Events and streams here are the driver's.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "context.h"

/* Looks at the event until it is complete or the monotonic time is `deadline`, mostly asleep.
 * With a `deadline` of 0 it looks once, which does not count as a wait. */
gboolean gst_gpu_context_poll_event (
    GstGpuContext *context, gpointer event, gint64 deadline, gboolean *done, GError **error);

/* These leave the waiting to the driver only if that sleeps. */
gboolean gst_gpu_context_wait_for_event (GstGpuContext *context, gpointer event, GError **error);
gboolean gst_gpu_context_wait_for_stream (GstGpuContext *context, gpointer stream, GError **error);
