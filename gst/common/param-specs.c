/* Makes the GParamSpecs that the elements share, and reads lists of numbers.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "param-specs.h"

#include <gst/gpu/gpu.h>
#include <math.h>

GParamSpec *
gst_gpu_param_spec_numbers (const gchar *name, const gchar *nick, const gchar *blurb)
{
  /* With an element type, GLib would replace a bad item with a default and only print a warning. */
  return gst_param_spec_array (name, nick, blurb, NULL, GST_GPU_PARAM_FLAGS);
}

GParamSpec *
gst_gpu_param_spec_color (const gchar *name, const gchar *nick, const gchar *blurb, guint32 color)
{
  return g_param_spec_uint (name, nick, blurb, 0, G_MAXUINT32, color, GST_GPU_PARAM_FLAGS);
}

GParamSpec *
gst_gpu_param_spec_method (void)
{
  return g_param_spec_enum ("method", "Method",
      "The resampling filter; area averages what each output pixel covers, and it and "
      "nearest ignore antialias",
      GST_TYPE_GPU_METHOD, GST_GPU_METHOD_BILINEAR, GST_GPU_PARAM_FLAGS);
}

GParamSpec *
gst_gpu_param_spec_antialias (void)
{
  return g_param_spec_boolean ("antialias", "Antialias",
      "Widen the filter when shrinking, as Pillow and torchvision do; without it, pixels "
      "match OpenCV",
      TRUE, GST_GPU_PARAM_FLAGS);
}

GType
gst_gpu_register_enum (const gchar *name, const GEnumValue *values)
{
  GType type = g_enum_register_static (name, values);

  gst_type_mark_as_plugin_api (type, 0);
  return type;
}

gdouble
gst_gpu_value_get_number (const GValue *value)
{
  g_auto (GValue) number = G_VALUE_INIT;

  if (!G_IS_VALUE (value) || G_VALUE_HOLDS_BOOLEAN (value) ||
      !g_value_transform (value, g_value_init (&number, G_TYPE_DOUBLE)))
    return NAN;
  return g_value_get_double (&number);
}

void
gst_gpu_numbers_from_value (GstGpuNumbers *numbers, const GValue *array)
{
  numbers->count = gst_value_array_get_size (array);
  for (guint i = 0; i < MIN (numbers->count, GST_GPU_MOST_NUMBERS); i++)
    numbers->values[i] = gst_gpu_value_get_number (gst_value_array_get_value (array, i));
}

void
gst_gpu_numbers_to_value (const GstGpuNumbers *numbers, GValue *array)
{
  g_value_reset (array);
  for (guint i = 0; i < MIN (numbers->count, GST_GPU_MOST_NUMBERS); i++) {
    GValue number = G_VALUE_INIT;

    g_value_set_double (g_value_init (&number, G_TYPE_DOUBLE), numbers->values[i]);
    gst_value_array_append_and_take_value (array, &number);
  }
}

gboolean
gst_gpu_numbers_are_finite (const GstGpuNumbers *numbers)
{
  for (guint i = 0; i < MIN (numbers->count, GST_GPU_MOST_NUMBERS); i++) {
    if (!isfinite (numbers->values[i]))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_refuse_property (GError **error, const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (
      error, g_error_new_valist (GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, format, args));
  va_end (args);
  return FALSE;
}
