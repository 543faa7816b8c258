/* What an element that holds frames back adds to the answers of others.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* Raises the minimum of each pool in an allocation query, up to its maximum. */
void gst_gpu_query_add_held_buffers (GstQuery *query, guint count);

void gst_gpu_query_add_latency (GstQuery *query, GstClockTime own);
