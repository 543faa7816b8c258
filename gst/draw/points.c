/* Reads and checks lists of positions.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "points.h"

#include "common/param-specs.h"

#include <math.h>

#define MOST_POINTS 4096
#define FARTHEST 1e9

GParamSpec *
gst_gpu_param_spec_units (const gchar *blurb)
{
  static const GEnumValue values[] = {
    { GST_GPU_UNITS_PIXELS, "Pixels", "pixels" },
    { GST_GPU_UNITS_FRACTION, "Fractions of the frame", "fraction" },
    { 0 },
  };
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, gst_gpu_register_enum ("GstGpuRectUnits", values));
  return g_param_spec_enum (
      "units", "Units", blurb, type, GST_GPU_UNITS_PIXELS, GST_GPU_PARAM_FLAGS);
}

void
gst_gpu_units_get_scale (GstGpuUnits units, const GstGpuImageInfo *info, gdouble scale[2])
{
  scale[0] = units == GST_GPU_UNITS_FRACTION ? info->width : 1;
  scale[1] = units == GST_GPU_UNITS_FRACTION ? info->height : 1;
}

/* An entry that is not a list has no numbers. */
static gboolean
read_entries (GPtrArray **entries, const GValue *list, const gchar *property, GError **error)
{
  g_clear_pointer (entries, g_ptr_array_unref);
  *entries = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  for (guint i = 0; i < gst_value_array_get_size (list); i++) {
    const GValue *entry = gst_value_array_get_value (list, i);
    guint count = GST_VALUE_HOLDS_ARRAY (entry) ? gst_value_array_get_size (entry) : 0;
    GArray *numbers = g_array_new (FALSE, FALSE, sizeof (gdouble));

    g_ptr_array_add (*entries, numbers);
    for (guint k = 0; k < count; k++) {
      gdouble number = gst_gpu_value_get_number (gst_value_array_get_value (entry, k));

      if (!isfinite (number) || fabs (number) > FARTHEST)
        return gst_gpu_refuse_property (error,
            "entry %u of %s holds something that is not a number from -%.0f to %.0f", i + 1,
            property, FARTHEST, FARTHEST);
      g_array_append_val (numbers, number);
    }
  }
  return TRUE;
}

gboolean
gst_gpu_read_paths (GPtrArray **entries, const GValue *list, const gchar *property,
    guint least_points, GError **error)
{
  if (!read_entries (entries, list, property, error))
    return FALSE;
  for (guint i = 0; i < (*entries)->len; i++) {
    const GArray *numbers = (*entries)->pdata[i];

    if (numbers->len % 2 != 0 || numbers->len < 2 * least_points || numbers->len > 2 * MOST_POINTS)
      return gst_gpu_refuse_property (error,
          "%s must be like <<x1,y1,x2,y2,...>,...> with %u to %d points each, and entry %u is not",
          property, least_points, MOST_POINTS, i + 1);
  }
  return TRUE;
}

gboolean
gst_gpu_read_circles (GPtrArray **entries, const GValue *list, GError **error)
{
  if (!read_entries (entries, list, "circles", error))
    return FALSE;
  for (guint i = 0; i < (*entries)->len; i++) {
    const GArray *numbers = (*entries)->pdata[i];

    if (numbers->len != 3)
      return gst_gpu_refuse_property (
          error, "circles must be like <<x,y,radius>,...>, and entry %u is not", i + 1);
    if (g_array_index (numbers, gdouble, 2) < 0)
      return gst_gpu_refuse_property (error, "entry %u of circles has a negative radius", i + 1);
  }
  return TRUE;
}
