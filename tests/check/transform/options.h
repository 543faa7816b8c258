/* The library's options for a reference's parameters, for suites that link the library.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "reference/reference.h"

#include <gst/gpu/gpu.h>

static inline GstGpuTransformOptions
test_transform_options (const RefParams *params)
{
  static const GstGpuMethod methods[] = { GST_GPU_METHOD_BILINEAR, GST_GPU_METHOD_NEAREST,
    GST_GPU_METHOD_BICUBIC, GST_GPU_METHOD_LANCZOS, GST_GPU_METHOD_AREA };
  static const GstGpuFit fits[] = { GST_GPU_FIT_STRETCH, GST_GPU_FIT_CONTAIN, GST_GPU_FIT_COVER };
  GstGpuTransformOptions options;

  gst_gpu_transform_options_init (&options);
  options.method = methods[params->method];
  options.antialias = !params->no_antialias;
  options.fit = fits[params->fit];
  options.anchor = params->top_left ? GST_GPU_ANCHOR_TOP_LEFT : GST_GPU_ANCHOR_CENTER;
  options.crop_fraction = params->crop_fraction ? params->crop_fraction : 1;
  options.border_color = params->border;
  options.direction = params->direction;
  return options;
}
