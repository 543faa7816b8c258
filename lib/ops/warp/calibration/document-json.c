/* Reads JSON, with the comments that OpenCV writes, with json-glib.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "document.h"

#include "base/json.h"

#include <json-glib/json-glib.h>
#include <string.h>

/* json-glib searches all of an object's keys for each one that comes again. */
#define MOST_KEYS 20000

typedef struct
{
  GstGpuDocument *document;
  /* The node of each JsonObject. */
  GHashTable *objects;
} Reader;

/* OpenCV escapes apostrophes, which JSON forbids. */
static gchar *
skip_string (gchar *quote)
{
  gchar *at = quote + 1;

  while (*at && *at != '"') {
    if (at[0] == '\\' && at[1] == '\'')
      at[0] = '\'';
    at += at[0] == '\\' && at[1] ? 2 : 1;
  }
  return *at ? at + 1 : at;
}

static gchar *
blank_comment (gchar *at)
{
  const gchar *ending = at[1] == '/' ? "\n" : "*/";
  gsize length = strlen (ending);

  at[0] = at[1] = ' ';
  for (; *at && strncmp (at, ending, length) != 0; at++)
    *at = *at == '\n' ? '\n' : ' ';
  if (*at == '*')
    at[0] = at[1] = ' ';
  return at;
}

/* OpenCV writes numbers that are not finite as YAML does. They become null. */
static gboolean
replace_not_finite (gchar *at)
{
  static const gchar null[4] = { 'n', 'u', 'l', 'l' };
  gchar *point = at + (*at == '-');

  if (g_ascii_strncasecmp (point, ".nan", sizeof null) != 0 &&
      g_ascii_strncasecmp (point, ".inf", sizeof null) != 0)
    return FALSE;
  *at = ' ';
  memcpy (point, null, sizeof null);
  return TRUE;
}

static void
make_plain (gchar *text)
{
  for (gchar *at = text; *at;) {
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
      at = blank_comment (at);
    else if (*at == '"')
      at = skip_string (at);
    /* Only some versions of json-glib take "1." for a number. */
    else if (*at == '.' && !g_ascii_isalnum (at[1]))
      *at++ = ' ';
    else if (!replace_not_finite (at))
      at++;
  }
}

static GstGpuNode *
get_object_node (Reader *reader, JsonObject *object)
{
  GstGpuNode *node = g_hash_table_lookup (reader->objects, object);

  if (!node) {
    node = gst_gpu_document_new_node (reader->document, NULL);
    g_hash_table_insert (reader->objects, json_object_ref (object), node);
  }
  return node;
}

static const gchar *
get_text (JsonNode *json, gchar number[G_ASCII_DTOSTR_BUF_SIZE])
{
  GType type = json && JSON_NODE_HOLDS_VALUE (json) ? json_node_get_value_type (json) : G_TYPE_NONE;

  if (type == G_TYPE_STRING)
    return json_node_get_string (json);
  if (type == G_TYPE_BOOLEAN)
    return json_node_get_boolean (json) ? "true" : "false";
  if (type == G_TYPE_INT64 || type == G_TYPE_DOUBLE)
    return g_ascii_dtostr (number, G_ASCII_DTOSTR_BUF_SIZE, json_node_get_double (json));
  return "null";
}

static GstGpuNode *
convert (Reader *reader, JsonNode *json)
{
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];

  if (json && JSON_NODE_HOLDS_OBJECT (json))
    return get_object_node (reader, json_node_get_object (json));
  if (!json || !JSON_NODE_HOLDS_ARRAY (json))
    return gst_gpu_document_new_node (reader->document, get_text (json, number));

  GstGpuNode *list = gst_gpu_document_new_node (reader->document, NULL);
  JsonArray *array = json_node_get_array (json);
  for (guint i = 0; i < json_array_get_length (array); i++)
    gst_gpu_document_add (
        reader->document, list, NULL, convert (reader, json_array_get_element (array, i)));
  return list;
}

/* Members are taken as they come, since the finished object keeps only the last of a key. */
static void
add_member (JsonParser *parser, JsonObject *object, const gchar *key, Reader *reader)
{
  gst_gpu_document_add (reader->document, get_object_node (reader, object), key,
      convert (reader, json_object_get_member (object, key)));
}

gboolean
gst_gpu_document_read_json (GstGpuDocument *document, const gchar *text, GError **error)
{
  g_autofree gchar *plain = g_strdup (text);
  GstGpuJsonSize size;

  make_plain (plain);
  if (!gst_gpu_json_measure (plain, &size, error) ||
      !gst_gpu_document_check_depth (size.depth, error))
    return FALSE;
  if (size.keys > MOST_KEYS)
    return gst_gpu_refuse (error, "it has over %d keys", MOST_KEYS);

  g_autoptr (GHashTable) objects =
      g_hash_table_new_full (NULL, NULL, (GDestroyNotify) json_object_unref, NULL);
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (GError) cause = NULL;
  Reader reader = { document, objects };

  g_signal_connect (parser, "object-member", G_CALLBACK (add_member), &reader);
  if (!json_parser_load_from_data (parser, plain, -1, &cause))
    return gst_gpu_refuse (
        error, "it is not valid JSON: %.300s", cause ? cause->message : "no reason given");
  document->root = convert (&reader, json_parser_get_root (parser));
  return TRUE;
}
