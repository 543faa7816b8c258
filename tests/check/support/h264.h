/* A lossless H.264 stream of numbered frames, for hosts that have a decoder and no encoder.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format.h"

/* The appsrc @name sends the frames of test_feed() as H.264. @video is 8-bit 4:2:0 of even size. */
void test_feed_h264 (
    GstElement *pipeline, const char *name, const TestVideo *video, guint n_frames);
