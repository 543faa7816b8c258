/* Buffers of one tensor, and tensors of pictures.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-image-info.h>
#include <gst/gpu/gpu-tensor-info.h>

/* Refuses caps with several tensors. The rank is at least four, since NNStreamer may leave out
 * outer dimensions of 1. */
gboolean gst_gpu_tensor_read_single (GstGpuTensorInfo *tensor, const GstCaps *caps, GError **error);

/* Describes a tensor of pictures with the likeliest layout and channels. */
gboolean gst_gpu_tensor_guess_info (GstGpuImageInfo *info, const GstCaps *caps, GError **error);
