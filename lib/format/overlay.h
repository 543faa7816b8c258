/* The pixels of a GstVideoOverlayRectangle.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/video/video.h>

#define GST_GPU_OVERLAY_PIXEL_SIZE 4

/* Whether the video meta of an overlay rectangle's pixels lies inside their buffer. */
gboolean gst_gpu_overlay_pixels_are_usable (GstBuffer *pixels);
