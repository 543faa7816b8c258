/* A source whose frames the caller fills, in downstream's pool or in system memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/video/video.h>

/* Called on the streaming thread. */
typedef void (*SourceFill) (GstVideoFrame *frame, guint number, gpointer data);

/* Sends `n_frames` of the video that downstream asks for. */
GstElement *source_new (guint n_frames, gboolean use_pool, SourceFill fill, gpointer data);
