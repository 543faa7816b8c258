/* Names the video that an element cannot take. GStreamer only says that negotiation has failed.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* Makes a sink pad's element post an error when it is sent such caps, and a warning when they are
 * all that upstream offers, since upstream may yet find another way. A cause is not posted again in
 * a stream. */
void gst_gpu_pad_report_lacking_video (GstPad *pad);
