/* gpufontoverlay's properties.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "drawer.h"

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

enum
{
  PROP_TEXT = 1,
  PROP_USE_MARKUP,
  PROP_TEMPLATE,
  PROP_DATETIME_EPOCH,
  PROP_FONT_DESC,
  PROP_FONT_FILE,
  PROP_AUTO_RESIZE,
  PROP_SILENT,
  PROP_SHADED_BACKGROUND,
  PROP_COLOR,
  PROP_OUTLINE_COLOR,
  PROP_BACKGROUND_COLOR,
  PROP_HALIGNMENT,
  PROP_VALIGNMENT,
  PROP_XPOS,
  PROP_YPOS,
  PROP_XPAD,
  PROP_YPAD,
  PROP_LABEL_TEMPLATE,
  PROP_LABEL_SCALE,
  PROP_COLOR_BY,
  N_PROPERTIES,
};

void gst_gpu_text_install_properties (GstGpuDrawerClass *drawer_class);
