/* NNStreamer's caps for the tensors that the settings describe.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "settings.h"

/* Caps with open dimensions and rate, and the types that `settings` allow; all if that is NULL. */
GstCaps *gst_gpu_tensor_caps_new (const GstGpuSettings *settings);

/* Returns fixed caps within `offer` for `batch` pictures. What neither the settings nor the offer
 * decide is the default, and `width` by `height`. Returns NULL if they contradict each other. */
GstCaps *gst_gpu_tensor_fixate (
    const GstStructure *offer, const GstGpuSettings *settings, gint width, gint height, gint batch);

/* Describes a tensor with fixed caps, whose layout and channels only the settings can tell. */
gboolean gst_gpu_tensor_get_info (
    const GstCaps *caps, const GstGpuSettings *settings, GstGpuImageInfo *info);

/* Whether a video format has the layout, channels and data type, as far as those were set in
 * `data`, the GstGpuSettings. */
gboolean gst_gpu_format_suits_settings (const GstGpuFormat *format, gconstpointer data);
