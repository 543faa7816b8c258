/* Adds to allocation and latency queries that have been answered.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "queries.h"

void
gst_gpu_query_add_held_buffers (GstQuery *query, guint count)
{
  for (guint i = 0; i < gst_query_get_n_allocation_pools (query); i++) {
    g_autoptr (GstBufferPool) pool = NULL;
    guint size, min, max;

    gst_query_parse_nth_allocation_pool (query, i, &pool, &size, &min, &max);
    min = MIN (min + count, max ? max : G_MAXUINT);
    gst_query_set_nth_allocation_pool (query, i, pool, size, min, max);
  }
}

void
gst_gpu_query_add_latency (GstQuery *query, GstClockTime own)
{
  GstClockTime least, most;
  gboolean live;

  gst_query_parse_latency (query, &live, &least, &most);
  gst_query_set_latency (
      query, live, least + own, GST_CLOCK_TIME_IS_VALID (most) ? most + own : most);
}
