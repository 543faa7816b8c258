/* Pixel formats and tensor layouts.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-prelude.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

/**
 * GST_GPU_MAX_SIZE:
 *
 * The most pixels on a side of an image.
 */
#define GST_GPU_MAX_SIZE 16384

/**
 * GstGpuColorModel:
 * @GST_GPU_COLOR_MODEL_YUV: luma and two chroma components
 * @GST_GPU_COLOR_MODEL_RGB: red, green and blue, full range
 * @GST_GPU_COLOR_MODEL_GRAY: one component, full range
 * @GST_GPU_COLOR_MODEL_BAYER: a sensor's mosaic; input only
 */
typedef enum
{
  GST_GPU_COLOR_MODEL_YUV,
  GST_GPU_COLOR_MODEL_RGB,
  GST_GPU_COLOR_MODEL_GRAY,
  GST_GPU_COLOR_MODEL_BAYER,
} GstGpuColorModel;

/**
 * GstGpuDataType:
 * @GST_GPU_DATA_TYPE_FLOAT32: IEEE single precision, nominally 0 to 1
 * @GST_GPU_DATA_TYPE_FLOAT16: IEEE half precision, nominally 0 to 1
 * @GST_GPU_DATA_TYPE_UINT8: 0 to 255
 * @GST_GPU_DATA_TYPE_INT8: -128 to 127; tensors only
 * @GST_GPU_DATA_TYPE_UINT16: 10 to 16 bits in a word; video only
 */
typedef enum
{
  GST_GPU_DATA_TYPE_FLOAT32,
  GST_GPU_DATA_TYPE_FLOAT16,
  GST_GPU_DATA_TYPE_UINT8,
  GST_GPU_DATA_TYPE_INT8,
  GST_GPU_DATA_TYPE_UINT16,
} GstGpuDataType;

GST_GPU_API
const gchar *gst_gpu_data_type_to_string (GstGpuDataType type);

/**
 * GstGpuLayout:
 * @GST_GPU_LAYOUT_NCHW: a plane for each channel
 * @GST_GPU_LAYOUT_NHWC: the channels of a pixel side by side
 */
typedef enum
{
  GST_GPU_LAYOUT_NCHW,
  GST_GPU_LAYOUT_NHWC,
} GstGpuLayout;

/**
 * GstGpuChannels:
 * @GST_GPU_CHANNELS_RGB: red, green, blue
 * @GST_GPU_CHANNELS_BGR: blue, green, red
 * @GST_GPU_CHANNELS_RGBA: red, green, blue, alpha
 * @GST_GPU_CHANNELS_GRAY: one channel
 */
typedef enum
{
  GST_GPU_CHANNELS_RGB,
  GST_GPU_CHANNELS_BGR,
  GST_GPU_CHANNELS_RGBA,
  GST_GPU_CHANNELS_GRAY,
} GstGpuChannels;

/**
 * GstGpuFormat:
 *
 * How an image's samples lie in memory. Formats are static: never free one, compare them by
 * address, and use them from any thread.
 */
typedef struct _GstGpuFormat GstGpuFormat;

#define GST_TYPE_GPU_FORMAT (gst_gpu_format_get_type ())
GST_GPU_API
GType gst_gpu_format_get_type (void);

GST_GPU_API
const GstGpuFormat *gst_gpu_format_from_name (const gchar *name);

GST_GPU_API
const GstGpuFormat *gst_gpu_format_get_nth (guint index);

GST_GPU_API
const GstGpuFormat *gst_gpu_format_for_tensor (
    GstGpuLayout layout, GstGpuChannels channels, GstGpuDataType type);

GST_GPU_API
const gchar *gst_gpu_format_get_name (const GstGpuFormat *format);

GST_GPU_API
GstGpuColorModel gst_gpu_format_get_color_model (const GstGpuFormat *format);

GST_GPU_API
GstGpuDataType gst_gpu_format_get_data_type (const GstGpuFormat *format);

GST_GPU_API
guint gst_gpu_format_get_depth (const GstGpuFormat *format);

GST_GPU_API
guint gst_gpu_format_get_n_planes (const GstGpuFormat *format);

GST_GPU_API
gboolean gst_gpu_format_has_alpha (const GstGpuFormat *format);

GST_GPU_API
gboolean gst_gpu_format_is_common (const GstGpuFormat *format);

GST_GPU_API
void gst_gpu_format_get_subsampling (
    const GstGpuFormat *format, guint *horizontal, guint *vertical);

GST_GPU_API
gboolean gst_gpu_format_has_tensor_layout (
    const GstGpuFormat *format, GstGpuLayout layout, GstGpuChannels channels);

G_END_DECLS
