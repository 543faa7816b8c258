/* Reads and compares colour spaces.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "color-space.h"

#define DEFAULT_PEAK 1000
#define LEAST_PEAK 100
#define GREATEST_PEAK 10000
/* A mastering display's luminance counts in these. */
#define CANDELAS_PER_UNIT 1e-4

static gdouble
read_peak (const GstStructure *structure)
{
  const gchar *level_text = gst_structure_get_string (structure, "content-light-level");
  const gchar *display_text = gst_structure_get_string (structure, "mastering-display-info");
  GstVideoContentLightLevel level = { 0 };
  GstVideoMasteringDisplayInfo display = { 0 };

  if (level_text && !gst_video_content_light_level_from_string (&level, level_text))
    return -1;
  if (level.max_content_light_level)
    return level.max_content_light_level;
  if (display_text && !gst_video_mastering_display_info_from_string (&display, display_text))
    return -1;
  return display.max_display_mastering_luminance * CANDELAS_PER_UNIT;
}

void
gst_gpu_image_info_read_color_space (GstGpuImageInfo *info, const GstStructure *structure)
{
  const gchar *text = gst_structure_get_string (structure, "colorimetry");
  GstVideoColorimetry colorimetry = { 0 };

  if (text && gst_video_colorimetry_from_string (&colorimetry, text)) {
    info->transfer = colorimetry.transfer;
    info->primaries = colorimetry.primaries;
  }
  if (info->transfer == GST_VIDEO_TRANSFER_SMPTE2084)
    info->peak = (gfloat) read_peak (structure);
}

static gboolean
is_hdr (GstVideoTransferFunction transfer)
{
  return transfer == GST_VIDEO_TRANSFER_SMPTE2084 || transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

static gboolean
states_primaries (const GstGpuImageInfo *info)
{
  return info->primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN &&
      (guint) info->primaries <= GST_VIDEO_COLOR_PRIMARIES_EBU3213;
}

/**
 * gst_gpu_image_info_is_hdr:
 * @info: a description
 *
 * Returns: whether its transfer function is PQ or HLG
 */
gboolean
gst_gpu_image_info_is_hdr (const GstGpuImageInfo *info)
{
  g_return_val_if_fail (info, FALSE);

  return is_hdr (info->transfer);
}

/**
 * gst_gpu_image_info_get_peak:
 * @info: a description
 *
 * The light that tone mapping takes for the image's brightest. For PQ that is its `peak` if that is
 * from 100 to 10,000, else 1,000. For HLG it is 1,000, and for SDR reference white, 203.
 *
 * Returns: the light in cd/m²
 */
gdouble
gst_gpu_image_info_get_peak (const GstGpuImageInfo *info)
{
  g_return_val_if_fail (info, DEFAULT_PEAK);

  if (info->transfer == GST_VIDEO_TRANSFER_SMPTE2084)
    return info->peak >= LEAST_PEAK && info->peak <= GREATEST_PEAK ? info->peak : DEFAULT_PEAK;
  return is_hdr (info->transfer) ? GST_GPU_HLG_PEAK : GST_GPU_REFERENCE_WHITE;
}

GstGpuColorSpace
gst_gpu_image_info_get_color_space (const GstGpuImageInfo *info)
{
  GstGpuColorSpace space = { info->transfer, info->primaries };

  if (!is_hdr (info->transfer) && info->transfer != GST_VIDEO_TRANSFER_GAMMA10)
    space.transfer = GST_VIDEO_TRANSFER_BT709;
  if (!states_primaries (info))
    space.primaries = is_hdr (info->transfer) || info->matrix == GST_VIDEO_COLOR_MATRIX_BT2020
        ? GST_VIDEO_COLOR_PRIMARIES_BT2020
        : GST_VIDEO_COLOR_PRIMARIES_BT709;
  return space;
}

static gboolean
differ_in_range (GstGpuColorSpace a, GstGpuColorSpace b)
{
  return a.transfer != b.transfer && (is_hdr (a.transfer) || is_hdr (b.transfer));
}

GstGpuColorSpace
gst_gpu_tone_map_get_target (
    GstGpuToneMap tone_map, const GstGpuImageInfo *source, const GstGpuImageInfo *destination)
{
  GstGpuColorSpace from = gst_gpu_image_info_get_color_space (source),
                   to = gst_gpu_image_info_get_color_space (destination);

  if (tone_map == GST_GPU_TONE_MAP_ON)
    return to;
  if (destination->transfer == GST_VIDEO_TRANSFER_UNKNOWN)
    to.transfer = from.transfer;
  if (!states_primaries (destination) && !differ_in_range (from, to))
    to.primaries = from.primaries;
  return to;
}

/**
 * gst_gpu_tone_map_converts:
 * @tone_map: the choice
 * @source: what is read
 * @destination: what is written
 *
 * Colours are converted between HDR and SDR, between PQ and HLG, and between BT.2020 and other
 * primaries. Lesser differences are only relabelled. A source with no transfer function is SDR.
 *
 * Returns: whether a transform or a warp converts the transfer function or the primaries
 */
gboolean
gst_gpu_tone_map_converts (
    GstGpuToneMap tone_map, const GstGpuImageInfo *source, const GstGpuImageInfo *destination)
{
  g_return_val_if_fail (source && destination, FALSE);

  GstGpuColorSpace from = gst_gpu_image_info_get_color_space (source),
                   to = gst_gpu_tone_map_get_target (tone_map, source, destination);
  gboolean differ_in_gamut = states_primaries (source) &&
      (from.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020) !=
          (to.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020);

  return tone_map != GST_GPU_TONE_MAP_OFF && (differ_in_range (from, to) || differ_in_gamut);
}
