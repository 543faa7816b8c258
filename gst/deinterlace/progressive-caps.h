/* The caps on the other side of a deinterlacer.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* In all three, `doubles` says whether each field becomes a frame. */

/* The outputs for these inputs. */
GstCaps *gst_gpu_caps_to_progressive (const GstCaps *inputs, gboolean doubles);

/* The inputs for these outputs. */
GstCaps *gst_gpu_caps_from_progressive (const GstCaps *outputs, gboolean doubles);

/* The one output among `offered` for fixed input caps, or empty caps. */
GstCaps *gst_gpu_caps_fixate_progressive (
    const GstCaps *input, const GstCaps *offered, gboolean doubles);
