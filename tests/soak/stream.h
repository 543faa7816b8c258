/* One pipeline of the soak, which numbers its frames and checks each at the end of the chain.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* A frame's pixels have room for no larger numbers. */
#define STREAM_MOST_STREAMS 256
#define STREAM_MOST_FRAMES (1 << 24)

typedef struct _Stream Stream;

/* Starts playing, with no frame allowed yet. */
Stream *stream_new (guint id, guint n_frames);
void stream_free (Stream *stream);

/* Lets the source go on until it has sent this many frames in all. */
void stream_allow (Stream *stream, guint n_frames);
/* How many frames have come out right. A wrong one, or a bus error, fails the test. */
guint stream_poll (Stream *stream, gboolean *ended);
/* Fails the test unless every element has counted each frame. */
void stream_assert_counts (Stream *stream);
