/* Reads OpenCV's XML with GMarkup.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "document.h"

#include <string.h>

typedef struct
{
  GstGpuDocument *document;
  /* The root, and then the open elements. */
  GstGpuNode *open[GST_GPU_DOCUMENT_MAX_DEPTH + 1];
  guint depth;
  /* Since the last tag; comments may cut it into pieces. */
  GString *text;
} Reader;

static void
start_element (GMarkupParseContext *context, const gchar *name, const gchar **attributes,
    const gchar **values, gpointer data, GError **error)
{
  Reader *reader = data;

  if (gst_gpu_document_check_depth (reader->depth + 1, error))
    reader->open[++reader->depth] = gst_gpu_document_new_node (reader->document, NULL);
  g_string_truncate (reader->text, 0);
}

static void
end_element (GMarkupParseContext *context, const gchar *name, gpointer data, GError **error)
{
  Reader *reader = data;
  GstGpuNode *node = reader->open[reader->depth--];
  const gchar *prefix_end = strrchr (name, ':');

  /* OpenCV puts quotes around some strings, and calls a list's items "_". */
  if (!node->members)
    node->text = g_string_chunk_insert (
        reader->document->strings, g_strstrip (g_strdelimit (reader->text->str, "\"", ' ')));
  name = prefix_end ? prefix_end + 1 : name;
  gst_gpu_document_add (
      reader->document, reader->open[reader->depth], strcmp (name, "_") == 0 ? NULL : name, node);
  g_string_truncate (reader->text, 0);
}

static void
add_text (
    GMarkupParseContext *context, const gchar *text, gsize length, gpointer data, GError **error)
{
  g_string_append_len (((Reader *) data)->text, text, (gssize) length);
}

gboolean
gst_gpu_document_read_xml (GstGpuDocument *document, const gchar *text, GError **error)
{
  static const GMarkupParser parser = { start_element, end_element, add_text };
  g_autoptr (GString) pieces = g_string_new (NULL);
  Reader reader = { document, { document->root }, .text = pieces };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &reader, NULL);
  g_autoptr (GError) cause = NULL;

  if (g_markup_parse_context_parse (context, text, -1, &cause) &&
      g_markup_parse_context_end_parse (context, &cause))
    return TRUE;
  return gst_gpu_refuse (error, "%s%.300s",
      cause->domain == G_MARKUP_ERROR ? "it is not valid XML: " : "", cause->message);
}
