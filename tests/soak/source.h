/* A source whose frames the caller fills, in downstream's pool or in system memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/video/video.h>

/* Called on the streaming thread. FALSE ends the stream instead. */
typedef gboolean (*SourceFill) (GstVideoFrame *frame, guint number, gpointer data);

/* Sends the video that downstream asks for. */
GstElement *source_new (gboolean use_pool, SourceFill fill, gpointer data);
