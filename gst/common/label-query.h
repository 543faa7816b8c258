/* How an element learns which labels the elements upstream can give.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* A source of objects sends this sticky event before its first frame, and when its labels change.
 * It only says that it is time to ask. */
GstEvent *gst_gpu_event_new_labels (void);
gboolean gst_gpu_event_is_labels (GstEvent *event);

/* The query must reach every branch, and GStreamer stops at the first that returns TRUE. So a
 * source of objects adds to it, and then leaves it to the default handler. */
gboolean gst_gpu_query_is_labels (GstQuery *query);
/* Takes `labels`. NULL or none means that the source may give any. */
void gst_gpu_query_add_labels (GstQuery *query, GStrv labels);

/* Returns all the labels that may reach the element, or NULL if that is not known. */
GPtrArray *gst_gpu_element_query_labels (GstElement *element);

/* Whether a detector or a reader of objects lies upstream. The element may be anyone's. */
gboolean gst_gpu_element_follows_source_of_objects (GstElement *element);
