/* Properties that hold lists of positions, and `units`, which says what those count.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

typedef enum
{
  GST_GPU_UNITS_PIXELS,
  GST_GPU_UNITS_FRACTION,
} GstGpuUnits;

GParamSpec *gst_gpu_param_spec_units (const gchar *blurb);

/* How many pixels one unit is, across and down. */
void gst_gpu_units_get_scale (GstGpuUnits units, const GstGpuImageInfo *info, gdouble scale[2]);

/* Each replaces `*entries` by an array that has a GArray of doubles for each entry of `list`. */
gboolean gst_gpu_read_paths (GPtrArray **entries, const GValue *list, const gchar *property,
    guint least_points, GError **error);
gboolean gst_gpu_read_circles (GPtrArray **entries, const GValue *list, GError **error);
