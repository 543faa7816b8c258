/* The description of an image: format, size, layout and colorimetry.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-format.h>

G_BEGIN_DECLS

/* A description is a plain value that owns nothing. Any thread may call these. */

/**
 * GstGpuImageInfo:
 * @format: the format
 * @width: pixels in a row
 * @height: rows
 * @batch: how many such pictures follow each other, @size bytes apart; 1 for video
 * @offset: the byte at which each plane starts
 * @stride: bytes from one row to the next, for each plane
 * @size: bytes in one picture
 * @matrix: the matrix of a YUV format
 * @range: the range of a YUV format
 * @chroma_site: where the chroma samples of a subsampled format lie
 * @interleaved: whether even and odd rows are two fields
 * @par_n: the pixel aspect ratio's numerator
 * @par_d: the pixel aspect ratio's denominator
 * @transfer: the transfer function, if known
 * @primaries: the primaries, if known
 * @peak: the brightest light of a PQ image in cd/m², as stated; 0 if it is not, and negative if
 *   that is unreadable. See gst_gpu_image_info_get_peak()
 *
 * What #GstVideoInfo is to GStreamer's formats, for those and for float, Bayer and tensor layouts.
 * Start from gst_gpu_image_info_init() or gst_gpu_image_info_from_caps(), which leave no field
 * unknown but the last three.
 */
typedef struct
{
  const GstGpuFormat *format;
  gint width;
  gint height;
  gint batch;
  gint stride[GST_VIDEO_MAX_PLANES];
  gsize offset[GST_VIDEO_MAX_PLANES];
  gsize size;
  GstVideoColorMatrix matrix;
  GstVideoColorRange range;
  GstVideoChromaSite chroma_site;
  gboolean interleaved;
  gint par_n;
  gint par_d;
  GstVideoTransferFunction transfer;
  GstVideoColorPrimaries primaries;
  gfloat peak;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING - 1 - 8 / GLIB_SIZEOF_VOID_P];
} GstGpuImageInfo;

/**
 * GstGpuToneMap:
 * @GST_GPU_TONE_MAP_AUTO: convert to the destination's transfer function and primaries; where
 *   those are unknown, as a tensor's are, keep the source's
 * @GST_GPU_TONE_MAP_ON: the same, but where they are unknown convert to SDR BT.709
 * @GST_GPU_TONE_MAP_OFF: only relabel
 */
typedef enum
{
  GST_GPU_TONE_MAP_AUTO,
  GST_GPU_TONE_MAP_ON,
  GST_GPU_TONE_MAP_OFF,
} GstGpuToneMap;

#define GST_TYPE_GPU_IMAGE_INFO (gst_gpu_image_info_get_type ())
GST_GPU_API
GType gst_gpu_image_info_get_type (void);

GST_GPU_API
gboolean gst_gpu_image_info_init (
    GstGpuImageInfo *info, const GstGpuFormat *format, gint width, gint height, GError **error);

GST_GPU_API
gboolean gst_gpu_image_info_from_caps (GstGpuImageInfo *info, const GstCaps *caps, GError **error);

GST_GPU_API
gboolean gst_gpu_image_info_from_tensor_caps (GstGpuImageInfo *info, const GstCaps *caps,
    GstGpuLayout layout, GstGpuChannels channels, GError **error);

GST_GPU_API
gboolean gst_gpu_image_info_is_hdr (const GstGpuImageInfo *info);

GST_GPU_API
gdouble gst_gpu_image_info_get_peak (const GstGpuImageInfo *info);

GST_GPU_API
gboolean gst_gpu_tone_map_converts (
    GstGpuToneMap tone_map, const GstGpuImageInfo *source, const GstGpuImageInfo *destination);

G_END_DECLS
