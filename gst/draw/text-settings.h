/* gpufontoverlay's properties.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "palette.h"

/* The numbers are textoverlay's. */
enum
{
  HALIGN_LEFT,
  HALIGN_CENTER,
  HALIGN_RIGHT,
  HALIGN_POSITION = 4,
};

enum
{
  VALIGN_BASELINE,
  VALIGN_BOTTOM,
  VALIGN_TOP,
  VALIGN_POSITION,
  VALIGN_CENTER,
};

typedef struct
{
  const gchar *text;
  gboolean use_markup;
  const gchar *template;
  GDateTime *datetime_epoch;
  const gchar *label_template;
  gboolean silent;

  const gchar *font_desc;
  const gchar *font_file;
  gboolean auto_resize;
  gdouble label_scale;
  gint min_label_size;
  gboolean shaded_background;
  guint32 color;
  guint32 outline_color;
  guint32 background_color;
  GstGpuColorBy color_by;

  gint halignment;
  gint valignment;
  gdouble xpos;
  gdouble ypos;
  gint xpad;
  gint ypad;
} GstGpuTextSettings;

/* `offset` is that of the settings in the instance, which is a GstGpuDrawer. */
void gst_gpu_text_settings_install_properties (gpointer klass, gsize offset);
