/* Tensors of pictures: between a tensor's description and an image's.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tensor.h"

#include "base/error.h"
#include "image-info.h"
#include "number-type.h"

#define PICTURE_RANK 4

/* Where each lies among the last four dimensions. The batch is the first. */
static const struct
{
  guint channels, height, width;
} axes[] = { [GST_GPU_LAYOUT_NCHW] = { 1, 2, 3 }, [GST_GPU_LAYOUT_NHWC] = { 3, 1, 2 } };

/**
 * gst_gpu_tensor_info_init_pictures:
 * @info: (out caller-allocates): the description to fill
 * @layout: the order of the dimensions
 * @channels: the channels
 * @type: the type of the samples
 * @width: pixels in a row
 * @height: rows
 * @batch: the number of pictures
 * @error: what is out of range
 *
 * Describes a tensor of pictures, which has four dimensions.
 *
 * Returns: whether the arguments are usable
 */
gboolean
gst_gpu_tensor_info_init_pictures (GstGpuTensorInfo *info, GstGpuLayout layout,
    GstGpuChannels channels, GstGpuDataType type, gint width, gint height, gint batch,
    GError **error)
{
  gint64 shape[PICTURE_RANK] = { batch };

  g_return_val_if_fail (layout <= GST_GPU_LAYOUT_NHWC && channels <= GST_GPU_CHANNELS_GRAY, FALSE);
  g_return_val_if_fail (type <= GST_GPU_DATA_TYPE_UINT16, FALSE);

  const GstGpuNumberType *number = gst_gpu_number_type_of (type);
  shape[axes[layout].channels] = gst_gpu_channels_count (channels);
  shape[axes[layout].height] = height;
  shape[axes[layout].width] = width;
  return gst_gpu_tensor_info_init (info, number->kind, number->bits, shape, PICTURE_RANK, error);
}

gboolean
gst_gpu_tensor_read_single (GstGpuTensorInfo *tensor, const GstCaps *caps, GError **error)
{
  if (gst_gpu_caps_get_n_tensors (caps) > 1)
    return gst_gpu_refuse (error, "the caps do not give the type and dimensions of one tensor");
  if (!gst_gpu_tensor_info_from_caps (tensor, caps, 0, error))
    return FALSE;

  for (; tensor->rank < PICTURE_RANK; tensor->rank++) {
    for (guint d = tensor->rank; d > 0; d--)
      tensor->shape[d] = tensor->shape[d - 1];
    tensor->shape[0] = 1;
  }
  return TRUE;
}

static const GstGpuFormat *
find_format (const GstGpuTensorInfo *tensor, GstGpuLayout layout, GstGpuChannels channels)
{
  for (GstGpuDataType type = 0; type < GST_GPU_N_PICTURE_TYPES; type++) {
    if (gst_gpu_number_type_of (type) == gst_gpu_number_type_find (tensor->kind, tensor->bits))
      return gst_gpu_format_for_tensor (layout, channels, type);
  }
  return NULL;
}

static gint
get_length (const GstGpuTensorInfo *tensor, guint axis)
{
  return (gint) tensor->shape[tensor->rank - PICTURE_RANK + axis];
}

static gboolean
describe (GstGpuImageInfo *info, const GstGpuTensorInfo *tensor, GstGpuLayout layout,
    GstGpuChannels channels, GError **error)
{
  gint count = get_length (tensor, axes[layout].channels);

  for (guint d = 0; d < tensor->rank - PICTURE_RANK; d++) {
    if (tensor->shape[d] != 1)
      return gst_gpu_refuse (error, "the tensor has more than four dimensions");
  }
  if (count != gst_gpu_channels_count (channels))
    return gst_gpu_refuse (
        error, "the tensor has %d channels, not %d", count, gst_gpu_channels_count (channels));

  const GstGpuFormat *format = find_format (tensor, layout, channels);
  if (!format)
    return gst_gpu_refuse (error, "a picture's numbers are float32, float16, uint8 or int8");
  if (!gst_gpu_image_info_init (info, format, get_length (tensor, axes[layout].width),
          get_length (tensor, axes[layout].height), error))
    return FALSE;
  info->batch = get_length (tensor, 0);
  return gst_gpu_image_info_check (info, error);
}

gboolean
gst_gpu_tensor_guess_info (GstGpuImageInfo *info, const GstCaps *caps, GError **error)
{
  GstGpuTensorInfo tensor = { 0 };

  if (!gst_gpu_tensor_read_single (&tensor, caps, error))
    return FALSE;
  for (GstGpuLayout layout = GST_GPU_LAYOUT_NCHW; layout <= GST_GPU_LAYOUT_NHWC; layout++) {
    for (GstGpuChannels channels = 0; channels <= GST_GPU_CHANNELS_GRAY; channels++) {
      if (get_length (&tensor, axes[layout].channels) == gst_gpu_channels_count (channels))
        return describe (info, &tensor, layout, channels, error);
    }
  }
  return gst_gpu_refuse (error, "the tensor does not have 1, 3 or 4 channels");
}

/**
 * gst_gpu_image_info_from_tensor_caps:
 * @info: (out caller-allocates): the description to fill
 * @caps: fixed `other/tensors` caps
 * @layout: the order of the tensor's dimensions
 * @channels: its channels and their order
 * @error: what is missing or does not fit
 *
 * Like gst_gpu_image_info_from_caps(), with the two things that a tensor's caps leave unsaid.
 *
 * Returns: whether the caps can describe such a tensor
 */
gboolean
gst_gpu_image_info_from_tensor_caps (GstGpuImageInfo *info, const GstCaps *caps,
    GstGpuLayout layout, GstGpuChannels channels, GError **error)
{
  GstGpuTensorInfo tensor = { 0 };

  g_return_val_if_fail (info && GST_IS_CAPS (caps), FALSE);
  g_return_val_if_fail (layout <= GST_GPU_LAYOUT_NHWC && channels <= GST_GPU_CHANNELS_GRAY, FALSE);

  return gst_gpu_tensor_read_single (&tensor, caps, error) &&
      describe (info, &tensor, layout, channels, error);
}
