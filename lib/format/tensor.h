/* Reading NNStreamer's caps for a tensor.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-image-info.h>

#define GST_GPU_TENSOR_MEDIA_TYPE "other/tensors"

/* As many as NNStreamer's caps can have. */
#define GST_GPU_MOST_DIMENSIONS 16

/* Gives the sizes, innermost first, and how many there are: at least four, since NNStreamer may
 * leave out trailing dimensions of 1. Returns 0 if they are unusable. */
guint gst_gpu_tensor_read_dimensions (
    const GstStructure *structure, gint sizes[GST_GPU_MOST_DIMENSIONS], GError **error);

/* Describes a tensor of pictures with the likeliest layout and channels. */
gboolean gst_gpu_tensor_guess_info (
    GstGpuImageInfo *info, const GstStructure *structure, GError **error);
