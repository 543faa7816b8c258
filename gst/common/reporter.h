/* An element's errors, on their way to the bus.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

/* A member of the element, for any thread. It needs no device. */
typedef struct
{
  GstElement *element;

  /* Whether the device or its memory has failed this stream. Changed atomically. The lock is held
   * until the error is posted, so that it comes before those that stopping the stream causes. */
  gint failed;
  GRecMutex lock;
  /* Under that lock: the error that has ended every negotiation since the last good one, or NULL.
   */
  gchar *refusal;
} GstGpuReporter;

void gst_gpu_reporter_init (GstGpuReporter *reporter, GstElement *element);
void gst_gpu_reporter_clear (GstGpuReporter *reporter);

/* Forgets all failures, for a new stream. */
void gst_gpu_reporter_reset (GstGpuReporter *reporter);

/* Whether an error of the device has been posted. No frame may pass then, until a flush: upstream
 * may have pushed one that it could not write. */
gboolean gst_gpu_reporter_has_failed (GstGpuReporter *reporter);

/* Posts a library error on the bus, with its message as the text, and frees it; NULL stands for a
 * pool's failure. Of the device's errors only a stream's first is posted. Returns GST_FLOW_ERROR.
 */
GstFlowReturn gst_gpu_reporter_fail (GstGpuReporter *reporter, GError *error);

/* The same for an error that ends a negotiation, which GStreamer tries several times: one that was
 * just posted is not posted again. */
void gst_gpu_reporter_refuse_caps (GstGpuReporter *reporter, GError *error);

/* Whether the cause of the last negotiation's failure is on the bus. */
gboolean gst_gpu_reporter_has_refused_caps (GstGpuReporter *reporter);

/* Call this when a negotiation has succeeded. */
void gst_gpu_reporter_forget_refusal (GstGpuReporter *reporter);
