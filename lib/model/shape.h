/* The shapes of a model's tensors. Unlike those of caps, they may be empty, open or scalar.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-tensor-info.h>

/* Sets the size from the lengths, of which none is open. */
void gst_gpu_shape_measure (GstGpuTensorInfo *info);

/* The same tensor with another first length. */
GstGpuTensorInfo gst_gpu_shape_with_batch (const GstGpuTensorInfo *info, gint64 batch);

gboolean gst_gpu_shape_is_equal (const GstGpuTensorInfo *a, const GstGpuTensorInfo *b);

/* Adds an item such as `images: float32 [?,3,640,640]` to a list. `name` may be NULL. */
void gst_gpu_shape_describe (const GstGpuTensorInfo *info, const gchar *name, GString *list);
