/* Describes gpufontoverlay's properties.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "text-settings.h"

#include "drawer.h"

#define MEMBER(name) GST_GPU_MEMBER (GstGpuTextSettings, name)

void
gst_gpu_text_settings_install_properties (gpointer klass, gsize offset)
{
  static const GEnumValue horizontal[] = {
    { HALIGN_LEFT, "xpad from the left edge", "left" },
    { HALIGN_CENTER, "Centred", "center" },
    { HALIGN_RIGHT, "xpad from the right edge", "right" },
    { HALIGN_POSITION, "Centred on xpos, and kept inside", "position" },
    { 0 },
  };
  static const GEnumValue vertical[] = {
    { VALIGN_BASELINE, "The same as bottom", "baseline" },
    { VALIGN_BOTTOM, "ypad from the bottom edge", "bottom" },
    { VALIGN_TOP, "ypad from the top edge", "top" },
    { VALIGN_POSITION, "Centred on ypos, and kept inside", "position" },
    { VALIGN_CENTER, "Centred", "center" },
    { 0 },
  };
  const GstGpuProperty table[] = {
    { MEMBER (text),
        g_param_spec_string (
            "text", "Text", "The caption, drawn as written", "", GST_GPU_PARAM_FLAGS) },
    { MEMBER (use_markup),
        g_param_spec_boolean (
            "use-markup", "Use markup", "Read text as Pango markup", FALSE, GST_GPU_PARAM_FLAGS) },
    { MEMBER (template),
        g_param_spec_string ("template", "Template",
            "The caption when text is empty, with {frame}, {pts}, {time:FORMAT} (as in {time:%F "
            "%T}), {fps} and {objects}",
            "", GST_GPU_PARAM_FLAGS) },
    { MEMBER (datetime_epoch),
        g_param_spec_boxed ("datetime-epoch", "Datetime epoch",
            "If set (as in 2025-06-01T12:00:00Z), {time} is this plus the stream time, and not the "
            "wall clock",
            G_TYPE_DATE_TIME, GST_GPU_PARAM_FLAGS) },
    { MEMBER (label_template),
        g_param_spec_string ("label-template", "Label template",
            "Each object's label, with {label}, {confidence}, {track} and {attributes}; empty "
            "draws no labels",
            "{label} {confidence}", GST_GPU_PARAM_FLAGS) },
    { MEMBER (silent),
        g_param_spec_boolean ("silent", "Silent", "Draw nothing", FALSE, GST_GPU_PARAM_FLAGS) },
    { MEMBER (font_desc),
        g_param_spec_string ("font-desc", "Font description",
            "A Pango font description, such as \"Sans Bold 20\"", "Sans 12", GST_GPU_PARAM_FLAGS) },
    { MEMBER (font_file),
        g_param_spec_string ("font-file", "Font file",
            "A TTF, OTF or TTC file to use before the family of font-desc", NULL,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (auto_resize),
        g_param_spec_boolean ("auto-resize", "Resize automatically",
            "Scale the font by the frame's width over 640", TRUE, GST_GPU_PARAM_FLAGS) },
    { MEMBER (label_scale),
        g_param_spec_double ("label-scale", "Label scale", "A label's size against the caption's",
            0.01, 100, 0.5, GST_GPU_PARAM_FLAGS) },
    { MEMBER (min_label_size),
        g_param_spec_int ("min-label-size", "Minimum label size",
            "The smallest font size of a label, in pixels; 0 is none", 0, GST_GPU_MAX_FONT_SIZE, 11,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (shaded_background),
        g_param_spec_boolean ("shaded-background", "Shaded background",
            "Darken the picture behind the text", FALSE, GST_GPU_PARAM_FLAGS) },
    { MEMBER (color),
        gst_gpu_param_spec_color (
            "color", "Colour", "The text's colour, as 0xAARRGGBB", 0xffffffff) },
    { MEMBER (outline_color),
        gst_gpu_param_spec_color ("outline-color", "Outline colour",
            "The colour around the letters, as 0xAARRGGBB", 0xff000000) },
    { MEMBER (background_color),
        gst_gpu_param_spec_color ("background-color", "Background colour",
            "The colour behind the text, as 0xAARRGGBB", 0) },
    { MEMBER (color_by),
        gst_gpu_param_spec_color_by ("Give labels backgrounds from gpurectfill's palette") },
    { MEMBER (halignment),
        g_param_spec_enum ("halignment", "Horizontal alignment", "Where the caption goes across",
            gst_gpu_register_enum ("GstGpuTextHAlign", horizontal), HALIGN_LEFT,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (valignment),
        g_param_spec_enum ("valignment", "Vertical alignment", "Where the caption goes up and down",
            gst_gpu_register_enum ("GstGpuTextVAlign", vertical), VALIGN_TOP,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (xpos),
        g_param_spec_double ("xpos", "Horizontal position",
            "The caption's centre as a fraction of the width, with halignment=position", 0, 1, 0.5,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (ypos),
        g_param_spec_double ("ypos", "Vertical position",
            "The caption's centre as a fraction of the height, with valignment=position", 0, 1, 0.5,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (xpad),
        g_param_spec_int ("xpad", "Horizontal padding", "Pixels from the left or right edge", 0,
            G_MAXINT, 25, GST_GPU_PARAM_FLAGS) },
    { MEMBER (ypad),
        g_param_spec_int ("ypad", "Vertical padding", "Pixels from the top or bottom edge", 0,
            G_MAXINT, 25, GST_GPU_PARAM_FLAGS) },
  };

  gst_gpu_drawer_install_properties (klass, offset, table, G_N_ELEMENTS (table), TRUE);
}
