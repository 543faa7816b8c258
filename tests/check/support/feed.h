/* Drives a pipeline's appsrc with numbered frames, at 30 a second and with seeking.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format.h"

/* Called on the streaming thread. */
typedef GstBuffer *(*TestMakeFrame) (const TestVideo *video, guint number);

/* The appsrc @name sends frames 0 to @n_frames - 1 of test_image_new_numbered(), then EOS. */
void test_feed (GstElement *pipeline, const char *name, const TestVideo *video, guint n_frames);
/* The same with other caps and another content. */
void test_feed_full (GstElement *pipeline, const char *name, const GstCaps *caps,
    const TestVideo *video, guint n_frames, TestMakeFrame make_frame);
/* The same with caps that may change. The samples must outlive the pipeline; their buffers are
 * copied. */
void test_feed_samples (
    GstElement *pipeline, const char *name, GstSample *const *samples, guint n_frames);

/* test_image_new_numbered() in the default layout. */
GstBuffer *test_frame_new_numbered (const TestVideo *video, guint number);
GstClockTime test_frame_time (guint number);
guint test_frame_at (GstClockTime time);
/* By the buffer's PTS. */
guint test_frame_number (const GstBuffer *buffer);
