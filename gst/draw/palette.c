/* Gives classes and tracks their colours.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "palette.h"

#include "common/param-specs.h"

/* White text is readable on each, and neighbours are far apart in hue. */
static const guint32 palette[] = { 0x0b9aa8, 0xe8590c, 0x1d9e4b, 0xb535c9, 0xc98a00, 0x1f7ae0,
  0xe03131, 0x7a4de8, 0xa65a2a, 0x6a9a12, 0x3b4fd8, 0xd6246e, 0x0f8a6c, 0xe2569b, 0x2596cf,
  0x8f1f4b, 0x5c6f8a };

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
  return (color & 0xff000000) | palette[key % G_N_ELEMENTS (palette)];
}
