/* A text that remembers where its font's cache has its shape.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "shaped-text.h"

G_DEFINE_TYPE (GstGpuShapedText, gst_gpu_shaped_text, G_TYPE_OBJECT)

static void
gst_gpu_shaped_text_finalize (GObject *object)
{
  GstGpuShapedText *self = GST_GPU_SHAPED_TEXT (object);

  g_clear_object (&self->font);
  g_string_free (self->string, TRUE);

  G_OBJECT_CLASS (gst_gpu_shaped_text_parent_class)->finalize (object);
}

static void
gst_gpu_shaped_text_class_init (GstGpuShapedTextClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_shaped_text_finalize;
}

static void
gst_gpu_shaped_text_init (GstGpuShapedText *self)
{
  self->string = g_string_new (NULL);
}

/**
 * gst_gpu_shaped_text_new:
 *
 * Returns: (transfer full): a text that draws nothing until it is set
 */
GstGpuShapedText *
gst_gpu_shaped_text_new (void)
{
  return g_object_new (GST_TYPE_GPU_SHAPED_TEXT, NULL);
}

/**
 * gst_gpu_shaped_text_set:
 * @text: a text
 * @font: the font, to which it keeps a reference
 * @string: UTF-8, in which bad bytes count as U+FFFD
 * @markup: whether @string is Pango markup
 * @extents: (out caller-allocates): the room that it takes, until gst_gpu_font_set_wrap() changes
 *   that
 * @error: bad markup, or a limit that was reached
 *
 * Replaces the text, and measures it. After a failure, a list to which it is added fails too.
 *
 * Returns: whether it could be laid out
 */
gboolean
gst_gpu_shaped_text_set (GstGpuShapedText *text, GstGpuFont *font, const gchar *string,
    gboolean markup, GstGpuTextExtents *extents, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_SHAPED_TEXT (text) && GST_IS_GPU_FONT (font), FALSE);
  g_return_val_if_fail (string && extents, FALSE);

  g_set_object (&text->font, font);
  g_string_assign (text->string, string);
  text->markup = markup;
  text->shape = NULL;
  if (gst_gpu_shaped_text_get_shape (text, error))
    *extents = text->shape->extents;
  return text->shape != NULL;
}
