/* Warns when a stock element on the way from a source of objects will not move them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* Call this when caps arrive at a sink pad of an element that has `use-meta`. The check runs before
 * the next frame, and other frames pay nothing. An element is named only once. */
void gst_gpu_pad_check_for_object_loss (GstPad *pad);
