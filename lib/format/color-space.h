/* Transfer functions and primaries: what caps say of them, and when they call for conversion.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-image-info.h>

/* In cd/m²: BT.2408's reference white, and the display on which HLG is shown. */
#define GST_GPU_REFERENCE_WHITE 203.0
#define GST_GPU_HLG_PEAK 1000.0

/* With nothing unknown. The transfer is PQ, HLG, linear or BT.709, which stands for all others. */
typedef struct
{
  GstVideoTransferFunction transfer;
  GstVideoColorPrimaries primaries;
} GstGpuColorSpace;

/* Sets the transfer, the primaries and the peak from the caps of video. */
void gst_gpu_image_info_read_color_space (GstGpuImageInfo *info, const GstStructure *structure);

GstGpuColorSpace gst_gpu_image_info_get_color_space (const GstGpuImageInfo *info);

/* What the pixels of `source` become in `destination`, where they are converted. */
GstGpuColorSpace gst_gpu_tone_map_get_target (
    GstGpuToneMap tone_map, const GstGpuImageInfo *source, const GstGpuImageInfo *destination);
