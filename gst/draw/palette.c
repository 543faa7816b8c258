/* Gives classes and tracks their colours.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "palette.h"

#include "common/param-specs.h"

static GType
color_by_get_type (void)
{
  static const GEnumValue values[] = {
    { GST_GPU_COLOR_BY_NONE, "One colour for all", "none" },
    { GST_GPU_COLOR_BY_CLASS, "A colour for each label", "class" },
    { GST_GPU_COLOR_BY_TRACK, "A colour for each track, or else each id", "track" },
    { 0 },
  };
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, gst_gpu_register_enum ("GstGpuColorBy", values));
  return type;
}

GParamSpec *
gst_gpu_param_spec_color_by (const gchar *blurb)
{
  return g_param_spec_enum ("color-by", "Colour by", blurb, color_by_get_type (),
      GST_GPU_COLOR_BY_NONE, GST_GPU_PARAM_FLAGS);
}

guint32
gst_gpu_palette_pick (GstGpuColorBy by, const GstGpuObject *object, guint32 color)
{
  guint64 key = object->has_track ? object->track : (guint) object->id;

  if (by == GST_GPU_COLOR_BY_NONE)
    return color;
  /* A quark's number depends on what else the process has seen. */
  if (by == GST_GPU_COLOR_BY_CLASS)
    key = object->label ? g_str_hash (g_quark_to_string (object->label)) : 0;
  return (color & 0xff000000) | (gst_gpu_palette_get_color (key) & 0xffffff);
}
