/* Reads YAML, and OpenCV's dialect of it, with libyaml.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "document.h"

#include <string.h>
#include <yaml.h>

/* libyaml compares each with all before it. */
#define MOST_TAG_DIRECTIVES 64
#define LONGEST_KEY 256

/* A mapping or a sequence whose end has not come. */
typedef struct
{
  GstGpuNode *node;
  gboolean mapping;
  /* A mapping's key that waits for its value. */
  GstGpuNode *key;
  const gchar *anchor;
} Level;

typedef struct
{
  GstGpuDocument *document;
  Level levels[GST_GPU_DOCUMENT_MAX_DEPTH];
  guint depth;
  /* Holds only complete nodes, so that no alias makes a loop. */
  GHashTable *anchors;
} Reader;

/* OpenCV writes "%YAML:1.0", which is no directive, and escapes apostrophes, which YAML forbids. */
static gboolean
remove_dialect (gchar *text, GError **error)
{
  gboolean opencv = FALSE;
  guint tags = 0;

  for (gchar *at = text; *at; at++) {
    if ((at == text || at[-1] == '\n') && strncmp (at, "%YAML", 5) == 0) {
      *at = '#';
      opencv = TRUE;
    } else if (opencv && at[0] == '\\' && (at[1] == '\\' || at[1] == '\'')) {
      at[0] = *(at + 1);
      at++;
    } else if (strncmp (at, "%TAG", 4) == 0 && ++tags > MOST_TAG_DIRECTIVES) {
      return gst_gpu_refuse (error, "it has over %d %%TAG directives", MOST_TAG_DIRECTIVES);
    }
  }
  return TRUE;
}

static const gchar *
keep_anchor (Reader *reader, const yaml_char_t *anchor)
{
  return anchor ? g_string_chunk_insert (reader->document->strings, (const gchar *) anchor) : NULL;
}

/* A file's documents count as one, since OpenCV starts another each time that it appends. */
static void
add_to_root (GstGpuDocument *document, const GstGpuNode *node)
{
  for (guint i = 0; i < gst_gpu_node_count (node); i++) {
    const GstGpuMember *member = gst_gpu_node_get (node, i);

    gst_gpu_document_add (document, document->root, member->key, member->value);
  }
}

static gboolean
finish (Reader *reader, GstGpuNode *node, const gchar *anchor, GError **error)
{
  if (reader->depth == 0) {
    add_to_root (reader->document, node);
    g_hash_table_remove_all (reader->anchors);
    return TRUE;
  }
  if (anchor)
    g_hash_table_insert (reader->anchors, (gpointer) anchor, node);

  Level *level = &reader->levels[reader->depth - 1];
  if (level->mapping && !level->key) {
    level->key = node;
    return TRUE;
  }

  /* An alias could have a long key copied any number of times. */
  const gchar *key = level->key ? level->key->text : NULL;
  if (level->key && (!key || strnlen (key, LONGEST_KEY) == LONGEST_KEY))
    key = "";
  if (g_strcmp0 (key, "<<") == 0)
    return gst_gpu_refuse (error, "YAML's merge key, <<, is not supported");
  gst_gpu_document_add (reader->document, level->node, key, node);
  level->key = NULL;
  return gst_gpu_document_check_depth (reader->depth + node->height, error);
}

static gboolean
start (Reader *reader, gboolean mapping, const yaml_char_t *anchor, GError **error)
{
  if (!gst_gpu_document_check_depth (reader->depth + 1, error))
    return FALSE;
  reader->levels[reader->depth++] = (Level){ gst_gpu_document_new_node (reader->document, NULL),
    mapping, NULL, keep_anchor (reader, anchor) };
  return TRUE;
}

static gboolean
handle (Reader *reader, const yaml_event_t *event, GError **error)
{
  GstGpuNode *node;

  switch (event->type) {
    case YAML_SCALAR_EVENT:
      node = gst_gpu_document_new_node (reader->document, (const gchar *) event->data.scalar.value);
      return finish (reader, node, keep_anchor (reader, event->data.scalar.anchor), error);
    case YAML_ALIAS_EVENT:
      if (!(node = g_hash_table_lookup (reader->anchors, event->data.alias.anchor)))
        return gst_gpu_refuse (
            error, "the alias on line %zu refers to nothing before it", event->start_mark.line + 1);
      return finish (reader, node, NULL, error);
    case YAML_MAPPING_START_EVENT:
      return start (reader, TRUE, event->data.mapping_start.anchor, error);
    case YAML_SEQUENCE_START_EVENT:
      return start (reader, FALSE, event->data.sequence_start.anchor, error);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
      g_return_val_if_fail (reader->depth > 0, FALSE);
      reader->depth--;
      return finish (
          reader, reader->levels[reader->depth].node, reader->levels[reader->depth].anchor, error);
    default:
      return TRUE;
  }
}

static gboolean
read_events (Reader *reader, yaml_parser_t *parser, GError **error)
{
  gboolean ok = TRUE, more = TRUE;

  while (ok && more) {
    yaml_event_t event;

    if (!yaml_parser_parse (parser, &event))
      return gst_gpu_refuse (error, "it is not valid YAML: line %zu: %s",
          parser->problem_mark.line + 1, parser->problem ? parser->problem : "out of memory");
    ok = handle (reader, &event, error);
    more = event.type != YAML_STREAM_END_EVENT;
    yaml_event_delete (&event);
  }
  return ok;
}

static gboolean
read_plain (GstGpuDocument *document, const gchar *text, GError **error)
{
  g_autoptr (GHashTable) anchors = g_hash_table_new (g_str_hash, g_str_equal);
  Reader reader = { document, .anchors = anchors };
  yaml_parser_t parser;

  if (!yaml_parser_initialize (&parser))
    return gst_gpu_refuse (error, "libyaml is out of memory");
  document->root = gst_gpu_document_new_node (document, NULL);
  yaml_parser_set_input_string (&parser, (const guchar *) text, strlen (text));
  gboolean ok = read_events (&reader, &parser, error);
  yaml_parser_delete (&parser);
  return ok;
}

/* For OpenCV a key ends at its colon, as in "data:[1, 2]" and "{ x:1, y:2 }". YAML wants a space.
 */
static gchar *
add_spaces (const gchar *from)
{
  GString *text = g_string_new (NULL);
  gboolean in_key = TRUE, has_name = FALSE;
  gsize braces = 0;

  for (; *from; from++) {
    g_string_append_c (text, *from);
    braces += *from == '{';
    braces -= braces > 0 && *from == '}';
    if (*from == ':' && in_key && has_name && !strchr (" \n/\\", from[1]))
      g_string_append_c (text, ' ');

    if (*from == '\n' || *from == '{' || (*from == ',' && braces > 0)) {
      in_key = TRUE;
      has_name = FALSE;
    } else {
      in_key &= g_ascii_isalnum (*from) || strchr (" _-.", *from);
      has_name |= g_ascii_isalpha (*from);
    }
  }
  return g_string_free (text, FALSE);
}

gboolean
gst_gpu_document_read_yaml (GstGpuDocument *document, const gchar *text, GError **error)
{
  g_autofree gchar *plain = g_strdup (text);
  g_autoptr (GError) cause = NULL;

  if (!remove_dialect (plain, error))
    return FALSE;

  /* A text that goes on over several lines may have such a colon too. */
  g_autofree gchar *spaced = add_spaces (plain);
  if (read_plain (document, spaced, &cause) ||
      (strcmp (spaced, plain) != 0 && read_plain (document, plain, NULL)))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}
