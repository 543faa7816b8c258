/* Plans colour conversion and normalisation, in double precision, for every operation.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format/image-info.h"
#include "kernels/weighing-params.h"

#include <gst/gpu/gpu-transform.h>

GpuSampleType gst_gpu_get_sample_type (const GstGpuFormat *format);

/* Plans the way from `in`'s components to `out`'s. `normalization` may be NULL. */
void gst_gpu_color_map_init (GpuColorMap *map, const GstGpuImageInfo *in,
    const GstGpuImageInfo *out, const GstGpuNormalization *normalization);

/* Makes room for a GpuTone between the two halves of that map: they meet at R, G and B in 0 to 1.
 */
void gst_gpu_color_map_open (GpuColorMap *map, const GstGpuImageInfo *in,
    const GstGpuImageInfo *out, const GstGpuNormalization *normalization);

/* Which of `in`'s components the outputs in `output_mask` depend on, a bit for each. */
gint gst_gpu_color_map_get_input_mask (const GpuColorMap *map, gint output_mask);

/* For an image with alpha, whose samples count from those of the pixel at `x`, `y`. */
GpuWeighing gst_gpu_plan_weighing (const GstGpuImageInfo *in, gint x, gint y);

/* Gives `out`'s four components for an ARGB colour, taken as a fraction of the input range. On HDR,
 * white is reference white. */
void gst_gpu_color_from_argb (gfloat values[4], guint32 argb, const GstGpuImageInfo *out,
    const GstGpuNormalization *normalization);
