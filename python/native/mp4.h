/* Keeps qtdemux and parsers from dropping pictures at the ends of an MP4 file's edits.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* `file` feeds qtdemux. `*has_edits` will say whether the first video track has an edit list. */
void gst_gpu_py_mp4_watch_file (GstPad *file, gboolean *has_edits);

/* Opens the segments that leave this pad of qtdemux. */
void gst_gpu_py_mp4_watch_track (GstPad *track);

/* What such a segment event said before, or NULL. */
const GstSegment *gst_gpu_py_mp4_get_edit (GstEvent *event);
