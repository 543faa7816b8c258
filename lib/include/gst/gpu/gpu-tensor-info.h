/* The description of a tensor of any rank, and its caps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-format.h>

G_BEGIN_DECLS

/* A description is a plain value that owns nothing. Any thread may call these. */

/**
 * GST_GPU_TENSOR_MEDIA_TYPE:
 *
 * The name of the caps of tensors, which are NNStreamer's.
 */
#define GST_GPU_TENSOR_MEDIA_TYPE "other/tensors"

/**
 * GST_GPU_MAX_RANK:
 *
 * The most dimensions of a tensor.
 */
#define GST_GPU_MAX_RANK 16

/**
 * GstGpuNumberKind:
 * @GST_GPU_NUMBER_KIND_INT: a signed integer of 8, 16, 32 or 64 bits
 * @GST_GPU_NUMBER_KIND_UINT: an unsigned integer of 8, 16, 32 or 64 bits
 * @GST_GPU_NUMBER_KIND_FLOAT: an IEEE number of 16, 32 or 64 bits, or one of 8 in no stated
 * encoding
 *
 * With a number of bits, the type of a tensor's items. #GstGpuDataType names those of images.
 */
typedef enum
{
  GST_GPU_NUMBER_KIND_INT,
  GST_GPU_NUMBER_KIND_UINT,
  GST_GPU_NUMBER_KIND_FLOAT,
} GstGpuNumberKind;

/**
 * GstGpuTensorInfo:
 * @kind: the kind of number that each item is
 * @bits: the bits in an item
 * @rank: the number of dimensions
 * @shape: the length of each, the outermost first, as in NumPy; caps list them the other way round
 * @size: bytes in the whole tensor
 *
 * A dense array in row-major order. Start from one of the functions that fill it, and do not change
 * its fields. gst_gpu_image_info_from_tensor_caps() describes one that holds pictures as an image.
 */
typedef struct
{
  GstGpuNumberKind kind;
  guint bits;
  guint rank;
  gint64 shape[GST_GPU_MAX_RANK];
  gsize size;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstGpuTensorInfo;

#define GST_TYPE_GPU_TENSOR_INFO (gst_gpu_tensor_info_get_type ())
GST_GPU_API
GType gst_gpu_tensor_info_get_type (void);

GST_GPU_API
gboolean gst_gpu_tensor_info_init (GstGpuTensorInfo *info, GstGpuNumberKind kind, guint bits,
    const gint64 *shape, guint rank, GError **error);

GST_GPU_API
gboolean gst_gpu_tensor_info_init_pictures (GstGpuTensorInfo *info, GstGpuLayout layout,
    GstGpuChannels channels, GstGpuDataType type, gint width, gint height, gint batch,
    GError **error);

GST_GPU_API
gboolean gst_gpu_tensor_info_from_caps (
    GstGpuTensorInfo *info, const GstCaps *caps, guint index, GError **error);

GST_GPU_API
guint gst_gpu_caps_get_n_tensors (const GstCaps *caps);

GST_GPU_API
GstCaps *gst_gpu_caps_new_for_tensors (const GstGpuTensorInfo *infos, guint n_infos);

GST_GPU_API
GstCaps *gst_gpu_caps_new_for_tensors_pointers (
    GstGpuTensorInfo *const *infos, guint n_infos, GError **error);

G_END_DECLS
