/* A shaped text's insides.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "font.h"

struct _GstGpuShapedText
{
  GObject parent;

  /* NULL until it is set. */
  GstGpuFont *font;
  GString *string;
  gboolean markup;
  /* In the font's cache, while that has this generation; or NULL. */
  const GstGpuShape *shape;
  gsize generation;
};

/* Returns NULL if the text has not been set, or cannot be shaped. */
static inline const GstGpuShape *
gst_gpu_shaped_text_get_shape (GstGpuShapedText *text, GError **error)
{
  if (text->font && (!text->shape || text->generation != text->font->generation)) {
    text->shape = gst_gpu_font_get_shape (text->font, text->string->str, text->markup, error);
    text->generation = text->font->generation;
  }
  return text->shape;
}
