/* The properties and warnings about colour that the elements share.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

GParamSpec *gst_gpu_param_spec_tone_map (void);
GParamSpec *gst_gpu_param_spec_premultiply (void);

/* What an element has warned of since it started. */
typedef struct
{
  gboolean of_codes;
  gboolean of_peak;
} GstGpuColorWarnings;

/* Posts each warning once: that HDR's codes lose their label, and that a stated peak is absurd. */
void gst_gpu_warn_of_colors (GstGpuColorWarnings *warned, GstElement *element,
    GstGpuToneMap tone_map, const GstGpuImageInfo *in, const GstGpuImageInfo *out);
