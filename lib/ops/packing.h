/* Stand-ins of whole bytes or words for bit-packed and big-endian images, for every operation.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "core/image.h"
#include "kernels/packing-params.h"

/* The fields of a format's cells, for a kernel that packs them or for one that unpacks them. */
GpuFields gst_gpu_describe_fields (const GstGpuFormat *format, gboolean packs);

/* The description of an image's stand-in, or the image's own if it needs none. */
GstGpuImageInfo gst_gpu_describe_stand_in (const GstGpuImageInfo *info);

/* Returns an image for kernels to write in place of `image`: itself if its format needs no packing,
 * else one in `*scratch`, which grows as needed. */
GstGpuImage *gst_gpu_get_stand_in (
    GstGpuImage *image, GstGpuAllocation **scratch, GstGpuStream *stream, GError **error);

/* The same for kernels to read, with the image's samples queued to arrive in it. */
GstGpuImage *gst_gpu_unpack (
    GstGpuImage *image, GstGpuAllocation **scratch, GstGpuStream *stream, GError **error);

/* Queues giving an image the samples of its stand-in, unless the two are one. */
gboolean gst_gpu_pack (
    GstGpuImage *stand_in, GstGpuImage *image, GstGpuStream *stream, GError **error);
