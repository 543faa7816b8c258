/* A gpubatch between appsrcs and an appsink, and checks of its slots against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "reference/reference.h"
#include "support/support.h"

#include <gst/app/app.h>
#include <gst/gpu/gpu.h>

/* What BATCH computes. */
#define BATCH "gpubatch name=batch width=24 height=20 fit=contain border-color=0xff204080"
extern const RefParams letterbox;

/* In the NULL state, with the appsrcs in0, in1 and so on at sink_0, sink_1 and so on. */
GstElement *batcher_new (const char *properties, guint n_inputs, gboolean live);
/* Adds the appsrc for sink_@pad, in the pipeline's state. */
void batcher_add_input (GstElement *pipeline, guint pad, gboolean live);
GstElement *batcher_input (GstElement *pipeline, guint pad);

/* Takes @buffer, and sends it with @video's caps. */
void batcher_push_buffer (
    GstElement *pipeline, guint pad, const TestVideo *video, GstBuffer *buffer);
/* The numbered frame, with that number's timestamp. */
GstBuffer *numbered_frame (const TestVideo *video, guint number);
void batcher_push (GstElement *pipeline, guint pad, const TestVideo *video, guint number);
void batcher_end (GstElement *pipeline, guint pad);

/* The next tensor, which must have @n_slots. */
GstSample *batcher_pull (GstElement *pipeline, guint n_slots);

/* Checks the slot's pixels and geometry for a numbered frame, and returns its description. */
GstGpuBatchSlot assert_slot (GstSample *tensor, guint index, gint pad, const TestVideo *video,
    guint number, const RefParams *params);
void assert_empty_slot (GstSample *tensor, guint index, gint pad);
