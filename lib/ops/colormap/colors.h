/* The colours of each colour map.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-colormap.h>

/* Colour `index` of GPU_COLORMAP_SIZE, as opaque ARGB. */
guint32 gst_gpu_colormap_get_color (GstGpuColormap colormap, guint index);
