/* What the sink pads of all aggregators share: their number, their latency and their queries.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "device.h"

#include <gst/base/gstaggregator.h>

/* Takes the caps that a pad could have, and returns those to offer. */
typedef GstCaps *(*GstGpuOfferFunc) (GstCaps *caps, GstPad *src_pad, gboolean filtered);

/* A member of the pad. */
typedef struct
{
  GstAggregatorPad *pad;
  /* The number in its name. */
  gint number;
  GstGpuOfferFunc offer;

  /* Stands in the queue for a serialized query, which under the lock waits here for its answer. */
  GstQuery *ticket;
  GMutex query_lock;
  GstQuery *query;
  gboolean answered;
} GstGpuInput;

/* What GstAggregator makes of a gap event. */
static inline gboolean
gst_gpu_buffer_is_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0;
}

/* For a pad that has been constructed. `offer` may be NULL. */
void gst_gpu_input_init (GstGpuInput *input, GstAggregatorPad *pad, GstGpuOfferFunc offer);
void gst_gpu_input_clear (GstGpuInput *input);

/* GstAggregator's `sink_query_pre_queue`. Returns once a serialized query has been answered or
 * flushed. NULL only waits for its turn. */
gboolean gst_gpu_input_queue_query (GstGpuInput *input, GstAggregator *owner, GstQuery *query);

/* Answers any query from upstream, the serialized ones on the aggregating thread. */
gboolean gst_gpu_input_query (GstGpuInput *input, GstGpuElementDevice *device, GstQuery *query);
