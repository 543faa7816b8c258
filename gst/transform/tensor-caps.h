/* NNStreamer's caps for the tensors that the settings describe.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "settings.h"

/* Caps with open dimensions and rate, and the types that `settings` allow; all if that is NULL.
 * Each type has a structure of its own, since NNStreamer reads `types` only as a string. */
GstCaps *gst_gpu_tensor_caps_new (const GstGpuSettings *settings);

/* All types in one structure, for a pad template. No peer should be shown these. */
GstCaps *gst_gpu_tensor_caps_new_template (void);

/* Those of `ours` that the pad's peer takes, in its order. It is not shown them. */
GstCaps *gst_gpu_tensor_caps_ask_peer (GstPad *pad, GstCaps *ours);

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
