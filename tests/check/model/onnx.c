/* The few messages of ONNX's Protocol Buffers that a model needs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "onnx.h"

#include <string.h>

typedef GString Message;

struct Onnx
{
  Message *model;
  Message *graph;
  guint n_literals;
};

static void
put_varint (Message *message, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (message, (char) (value | 0x80));
  g_string_append_c (message, (char) value);
}

static Message *
put_int (Message *message, guint field, gint64 value)
{
  put_varint (message, field << 3);
  put_varint (message, (guint64) value);
  return message;
}

static Message *
put_bytes (Message *message, guint field, const void *data, gsize size)
{
  put_varint (message, field << 3 | 2);
  put_varint (message, size);
  return g_string_append_len (message, data, (gssize) size);
}

static Message *
put_text (Message *message, guint field, const char *text)
{
  return put_bytes (message, field, text, strlen (text));
}

/* Takes @inner. */
static Message *
put_message (Message *message, guint field, Message *inner)
{
  put_bytes (message, field, inner->str, inner->len);
  g_string_free (inner, TRUE);
  return message;
}

static Message *
empty (void)
{
  return g_string_new (NULL);
}

static gint64
to_int (const char *text)
{
  return g_ascii_strtoll (text, NULL, 10);
}

Onnx *
onnx_new (void)
{
  return g_memdup2 (&(Onnx){ put_message (put_int (empty (), 1, 8), 8, put_int (empty (), 2, 17)),
                        put_text (empty (), 2, "test") },
      sizeof (Onnx));
}

void
onnx_save (Onnx *onnx, const char *path)
{
  g_autoptr (GString) model = put_message (onnx->model, 7, onnx->graph);

  g_assert_true (g_file_set_contents_full (
      path, model->str, (gssize) model->len, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
  g_free (onnx);
}

static void
declare (Onnx *onnx, guint field, const char *name, OnnxType type, const char *shape)
{
  g_auto (GStrv) lengths = g_strsplit (shape, ",", -1);
  Message *dimensions = empty ();

  for (char **length = lengths; *length; length++)
    put_message (dimensions, 1,
        g_ascii_isdigit (**length) ? put_int (empty (), 1, to_int (*length))
                                   : put_text (empty (), 2, *length));
  Message *tensor = put_message (put_int (empty (), 1, type), 2, dimensions);
  put_message (onnx->graph, field,
      put_message (put_text (empty (), 1, name), 2, put_message (empty (), 1, tensor)));
}

void
onnx_input (Onnx *onnx, const char *name, OnnxType type, const char *shape)
{
  declare (onnx, 11, name, type, shape);
}

void
onnx_output (Onnx *onnx, const char *name, OnnxType type, const char *shape)
{
  declare (onnx, 12, name, type, shape);
}

gsize
onnx_count (const char *shape)
{
  g_auto (GStrv) lengths = g_strsplit (shape, ",", -1);
  gsize count = 1;

  for (char **length = lengths; *length; length++)
    count *= MAX (to_int (*length), 1);
  return count;
}

void
onnx_floats (Onnx *onnx, const char *name, const char *shape, const float *values)
{
  g_auto (GStrv) lengths = g_strsplit (shape, ",", -1);
  Message *tensor = put_text (put_int (empty (), 2, ONNX_FLOAT32), 8, name);

  for (char **length = lengths; *length; length++)
    put_int (tensor, 1, MAX (to_int (*length), 1));
  put_message (onnx->graph, 5, put_bytes (tensor, 9, values, onnx_count (shape) * sizeof *values));
}

void
onnx_metadata (Onnx *onnx, const char *key, const char *value)
{
  put_message (onnx->model, 14, put_text (put_text (empty (), 1, key), 2, value));
}

/* Returns the name by which a node takes that input. */
static char *
name_input (Onnx *onnx, const char *input)
{
  if (g_ascii_isalpha (*input) || !*input)
    return g_strdup (input);

  char *name = g_strdup_printf ("literal%u", onnx->n_literals++);
  if (*input != '[') {
    onnx_floats (onnx, name, "", &(float){ (float) g_ascii_strtod (input, NULL) });
    return name;
  }

  g_auto (GStrv) items = g_strsplit (input + 1, ":", -1);
  Message *tensor = put_text (put_int (empty (), 2, ONNX_INT64), 8, name);
  put_int (tensor, 1, g_strv_length (items));
  for (char **item = items; *item; item++)
    put_int (tensor, 7, to_int (*item));
  put_message (onnx->graph, 5, tensor);
  return name;
}

static Message *
make_attribute (const char *text)
{
  g_auto (GStrv) parts = g_strsplit_set (text, "=,", -1);
  gboolean is_list = g_str_equal (parts[0], "axes") || g_str_equal (parts[0], "perm");
  Message *attribute = put_int (put_text (empty (), 1, parts[0]), 20, is_list ? 7 : 2);

  for (char **value = parts + 1; *value; value++)
    put_int (attribute, is_list ? 8 : 3, to_int (*value));
  return attribute;
}

static void
add_node (Onnx *onnx, const char *line)
{
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  g_auto (GStrv) inputs = g_strsplit (words[3], ",", -1);
  Message *node = put_text (put_text (empty (), 2, words[0]), 4, words[2]);

  for (char **input = inputs; *input; input++) {
    g_autofree char *name = name_input (onnx, *input);

    put_text (node, 1, name);
  }
  for (char **word = words + 4; *word; word++)
    put_message (node, 5, make_attribute (*word));
  put_message (onnx->graph, 1, node);
}

void
onnx_nodes (Onnx *onnx, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line; line++)
    add_node (onnx, *line);
}
