/* Reads ROS's INI layout, where a key has a line of its own and its numbers follow, and the usual
 * one with "key=value". GKeyFile takes only the second.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "values.h"

#include <string.h>

typedef struct
{
  GstGpuDocument *document;
  /* The open section; before the first, the root. */
  GstGpuNode *section;
  const gchar *name;
  /* The last [image], whose size is that of the cameras after it. */
  GstGpuNode *image;
  /* The key whose numbers may go on. */
  const gchar *key;
  GString *value;
} Reader;

static gboolean
is_section (const gchar *line)
{
  gsize length = strlen (line);

  return length > 2 && line[0] == '[' && line[length - 1] == ']' &&
      strcspn (line + 1, "[]{,:\"") == length - 2 &&
      (g_ascii_isalpha (line[1]) || !line[1 + strspn (line + 1, "0123456789_") + 1]);
}

static gboolean
is_assignment (const gchar *line)
{
  return g_ascii_isalpha (*line) && strchr (line, '=') && !strchr (line, ':');
}

gboolean
gst_gpu_document_is_ini (const gchar *text)
{
  g_autofree gchar *copy = g_strdup (text);
  gboolean first = TRUE;

  for (gchar *rest = copy, *line; (line = gst_gpu_take_line (&rest));) {
    if ((first && (is_section (line) || is_assignment (line))) ||
        g_ascii_strcasecmp (line, "[image]") == 0)
      return TRUE;
    first &= !*line || *line == ';';
  }
  return FALSE;
}

static void
end_key (Reader *reader)
{
  if (reader->key)
    gst_gpu_document_add (reader->document, reader->section, reader->key,
        gst_gpu_document_new_node (reader->document, g_strstrip (reader->value->str)));
  reader->key = NULL;
  g_string_truncate (reader->value, 0);
}

static void
end_section (Reader *reader)
{
  GstGpuDocument *document = reader->document;

  end_key (reader);
  if (!reader->name)
    return;
  if (gst_gpu_is_one_of (reader->name, "image ")) {
    reader->image = reader->section;
  } else if (reader->image) {
    for (guint i = 0; i < MIN (gst_gpu_node_count (reader->image), 4); i++) {
      const GstGpuMember *member = gst_gpu_node_get (reader->image, i);

      if (gst_gpu_is_one_of (member->key, "width height "))
        gst_gpu_document_add (document, reader->section, member->key, member->value);
    }
  }
  gst_gpu_document_add (document, document->root, reader->name, reader->section);
}

/* A key's name may have spaces, so without a sign it ends before the first number. */
static void
start_key (Reader *reader, gchar *line)
{
  gchar *end = line + strcspn (line, "=:");

  if (!*end) {
    for (end = line; *end && !(strchr (" \t", *end) && strchr ("0123456789+-.", end[1]));)
      end++;
  }
  end_key (reader);
  g_string_assign (reader->value, *end ? end + 1 : end);
  *end = '\0';
  reader->key = g_strchomp (line);
}

gboolean
gst_gpu_document_read_ini (GstGpuDocument *document, const gchar *text, GError **error)
{
  g_autofree gchar *copy = g_strdup (text);
  g_autoptr (GString) value = g_string_new (NULL);
  Reader reader = { document, document->root, .value = value };
  guint number = 0;

  for (gchar *rest = copy, *line; (line = gst_gpu_take_line (&rest));) {
    number++;
    if (is_section (line)) {
      end_section (&reader);
      line[strlen (line) - 1] = '\0';
      reader.name = line + 1;
      /* ROS's calibrator prints the numbers before the file too, and people copy it all. */
      if (reader.section == document->root && gst_gpu_is_one_of (reader.name, "image "))
        document->root = gst_gpu_document_new_node (document, NULL);
      reader.section = gst_gpu_document_new_node (document, NULL);
    } else if (!*line || *line == ';' || *line == '(') {
      continue;
    } else if (g_ascii_isalpha (*line)) {
      start_key (&reader, line);
    } else if (reader.key) {
      g_string_append (g_string_append_c (value, '\n'), line);
    } else if (reader.name) {
      return gst_gpu_refuse (error, "it is not a valid INI file: line %u has no key", number);
    }
  }
  end_section (&reader);
  return TRUE;
}
