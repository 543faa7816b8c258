/* Checks on an image's description.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format.h"

#include <gst/gpu/gpu-image-info.h>

/* Checks the format, size and colorimetry, which an application may have filled in by hand. */
gboolean gst_gpu_image_info_check (const GstGpuImageInfo *info, GError **error);

/* Checks that every row lies inside `available` bytes. Strides may be anything, negative too. */
gboolean gst_gpu_image_info_check_bounds (
    const GstGpuImageInfo *info, gsize available, GError **error);

/* Whether kernels can address the layout: rows go down and do not overlap, samples are aligned. */
gboolean gst_gpu_image_info_is_addressable (const GstGpuImageInfo *info);

/* Lays the planes out one after another, with strides that are multiples of `alignment`. */
void gst_gpu_image_info_pack (GstGpuImageInfo *info, gsize alignment);

gboolean gst_gpu_image_info_is_equal (const GstGpuImageInfo *a, const GstGpuImageInfo *b);

/* Compares only the format, the size and the batch. */
gboolean gst_gpu_image_info_has_same_shape (const GstGpuImageInfo *a, const GstGpuImageInfo *b);
