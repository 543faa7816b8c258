/* Builds a document's tree, after undoing what editors do to text.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "document.h"

#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define FENCE "```"
#define DOS_END_OF_FILE '\x1a'

static void
free_node (gpointer data)
{
  GstGpuNode *node = data;

  g_clear_pointer (&node->members, g_array_unref);
  g_free (node);
}

void
gst_gpu_document_free (GstGpuDocument *document)
{
  g_ptr_array_unref (document->nodes);
  g_string_chunk_free (document->strings);
  g_free (document);
}

GstGpuNode *
gst_gpu_document_new_node (GstGpuDocument *document, const gchar *text)
{
  GstGpuNode *node = g_new0 (GstGpuNode, 1);

  node->text = text ? g_string_chunk_insert (document->strings, text) : NULL;
  g_ptr_array_add (document->nodes, node);
  return node;
}

void
gst_gpu_document_add (
    GstGpuDocument *document, GstGpuNode *parent, const gchar *key, GstGpuNode *value)
{
  GstGpuMember member = { key ? g_string_chunk_insert (document->strings, key) : NULL, value };

  if (!parent->members)
    parent->members = g_array_new (FALSE, FALSE, sizeof member);
  g_array_append_val (parent->members, member);
  parent->height = MAX (parent->height, value->height + 1);
}

gboolean
gst_gpu_document_check_depth (gsize depth, GError **error)
{
  return depth <= GST_GPU_DOCUMENT_MAX_DEPTH ||
      gst_gpu_refuse (error, "it nests more than %d deep", GST_GPU_DOCUMENT_MAX_DEPTH);
}

gchar *
gst_gpu_take_line (gchar **text)
{
  gchar *line = *text, *end = line + strcspn (line, "\n");

  if (!*line)
    return NULL;
  *text = *end ? end + 1 : end;
  *end = '\0';
  line[strcspn (line, "#")] = '\0';
  return g_strchomp (line + strspn (line, " \t"));
}

/* Keys and numbers are ASCII, so an encoding with no mark can only spoil comments and names. */
static gchar *
decode (const gchar *bytes, gsize size, GError **error)
{
  if (size >= 2 && (memcmp (bytes, "\xff\xfe", 2) == 0 || memcmp (bytes, "\xfe\xff", 2) == 0)) {
    gsize end = 2;

    /* What follows a terminator is not text, nor is half a character. */
    while (end + 1 < size && (bytes[end] || bytes[end + 1]))
      end += 2;
    return g_convert (bytes, (gssize) end, "UTF-8", "UTF-16", NULL, NULL, error);
  }
  if (memchr (bytes, 0, size)) {
    (void) gst_gpu_refuse (error, "it is binary; save the calibration as text, such as YAML");
    return NULL;
  }
  return g_utf8_make_valid (bytes, (gssize) size);
}

/* Leaves plain spaces and LF: no tabs in the indentation, which YAML forbids, and no Markdown fence
 * from the page that the text was copied from. */
static gchar *
clean (const gchar *from)
{
  GString *text = g_string_new (NULL);
  gboolean indenting = TRUE;

  if (g_str_has_prefix (from, UTF8_MARK))
    from += strlen (UTF8_MARK);
  for (; *from; from++) {
    if (indenting && strncmp (from, FENCE, strlen (FENCE)) == 0) {
      from += strcspn (from, "\r\n") - 1;
    } else if (indenting && *from == '\t') {
      g_string_append (text, "    ");
    } else if (strncmp (from, NO_BREAK_SPACE, 2) == 0) {
      g_string_append_c (text, ' ');
      from++;
    } else if (*from != DOS_END_OF_FILE && !(from[0] == '\r' && from[1] == '\n')) {
      g_string_append_c (text, *from == '\r' ? '\n' : *from);
      indenting = *from == '\r' || *from == '\n' || (indenting && *from == ' ');
    }
  }
  return g_string_free (text, FALSE);
}

static gboolean
read_text (GstGpuDocument *document, const gchar *text, GError **error)
{
  const gchar *start = text + strspn (text, " \t\n");

  if (*start == '<')
    return gst_gpu_document_read_xml (document, text, error);
  if (gst_gpu_document_is_ini (text))
    return gst_gpu_document_read_ini (document, text, error);
  if (gst_gpu_document_is_colmap (text))
    return gst_gpu_document_read_colmap (document, text, error);
  if (*start != '{' && *start != '[' && !g_str_has_prefix (start, "//") &&
      !g_str_has_prefix (start, "/* ") && !g_str_has_prefix (start, "/*\n"))
    return gst_gpu_document_read_yaml (document, text, error);

  /* JSON with trailing commas, single quotes or bare keys is still YAML. */
  g_autoptr (GError) cause = NULL;
  if (gst_gpu_document_read_json (document, text, &cause))
    return TRUE;
  document->root = gst_gpu_document_new_node (document, NULL);
  if (*start != '/' && gst_gpu_document_read_yaml (document, text, NULL))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

GstGpuDocument *
gst_gpu_document_parse (const gchar *bytes, gsize size, GError **error)
{
  g_autofree gchar *decoded = decode (bytes, size, error);

  if (!decoded)
    return NULL;

  g_autofree gchar *text = clean (decoded);
  g_autoptr (GstGpuDocument) document = g_new0 (GstGpuDocument, 1);
  document->nodes = g_ptr_array_new_with_free_func (free_node);
  document->strings = g_string_chunk_new (1024);
  document->root = gst_gpu_document_new_node (document, NULL);
  if (read_text (document, text, error))
    return g_steal_pointer (&document);
  if (strstr (decoded, "\n\t") && strstr (decoded, "\n "))
    g_prefix_error (error, "its indentation mixes tabs and spaces, and ");
  return NULL;
}
