/* A font's insides.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "shape.h"

struct _GstGpuFont
{
  GObject parent;

  /* Its own, since Pango's may not be shared between threads. */
  PangoFontMap *map;
  GstGpuShaper shaper;
  gboolean substitute;

  /* Shapes by their text: plain ones with all digits taken as equal, plain ones whose digits cannot
   * be exchanged, and markup. */
  GHashTable *patterns;
  GHashTable *exact[2];
  gsize cached_bytes;
  /* Changes whenever shapes are dropped. */
  gsize generation;
};

/* Returns a shape that serves the text, valid until the font's `generation` changes. */
GstGpuShape *gst_gpu_font_get_shape (
    GstGpuFont *font, const gchar *text, gboolean markup, GError **error);
