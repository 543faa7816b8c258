/* Plans the non-linear colour stage, in double precision, for every operation.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format/color-space.h"
#include "kernels/tone-params.h"

/* The stage between two images, whose `from` is 0 if they need none. */
GpuTone gst_gpu_plan_tone (
    GstGpuToneMap tone_map, const GstGpuImageInfo *in, const GstGpuImageInfo *out);

/* The same for the colours that users give, which are SDR BT.709. Only HDR needs one. */
GpuTone gst_gpu_plan_paint_tone (const GstGpuImageInfo *out);

/* Converts such a colour, in 0 to 1, in place. */
void gst_gpu_convert_paint (gdouble rgb[3], const GstGpuImageInfo *out);

/* Fills in the table of the curve that the stage comes from. */
void gst_gpu_tone_write_curve (const GpuTone *tone, gfloat pieces[GPU_CURVE_PIECES][4]);
