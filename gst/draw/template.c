/* Parses templates once, and expands them for each frame or object.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "template.h"

#include "common/param-specs.h"

#include <string.h>

#define LITERAL (-1)

typedef struct
{
  gint field;
  /* The literal text, or the argument. */
  gchar *text;
  gssize length;
} Piece;

struct _GstGpuTemplate
{
  GArray *pieces;
  guint fields;
  GString *text;
};

static void
clear_piece (gpointer piece)
{
  g_free (((Piece *) piece)->text);
}

static void
add_piece (GstGpuTemplate *self, gint field, const gchar *text)
{
  g_array_append_vals (self->pieces, &(Piece){ field, g_strdup (text), (gssize) strlen (text) }, 1);
}

static void
end_literal (GstGpuTemplate *self)
{
  if (self->text->len > 0)
    add_piece (self, LITERAL, self->text->str);
  g_string_truncate (self->text, 0);
}

static gboolean
add_placeholder (GstGpuTemplate *self, const gchar *inside, const gchar *const *names)
{
  for (gint i = 0; names[i]; i++) {
    if (g_str_has_suffix (names[i], ":") ? g_str_has_prefix (inside, names[i])
                                         : g_str_equal (inside, names[i])) {
      self->fields |= 1U << i;
      end_literal (self);
      add_piece (self, i, inside + strlen (names[i]));
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
parse (GstGpuTemplate *self, const gchar *source, const gchar *const *names, const gchar *property,
    GError **error)
{
  for (const gchar *c = source; *c; c++) {
    gboolean doubled = (*c == '{' || *c == '}') && c[1] == *c;

    if (*c != '{' || doubled) {
      g_string_append_c (self->text, *c);
      c += doubled;
      continue;
    }

    const gchar *end = strchr (c, '}');
    if (!end)
      return gst_gpu_refuse_property (
          error, "%s leaves the placeholder %s open; write {{ for a brace", property, c);

    g_autofree gchar *inside = g_strndup (c + 1, end - c - 1);
    if (!add_placeholder (self, inside, names))
      return gst_gpu_refuse_property (
          error, "%s has the unknown placeholder {%s}; write {{ for a brace", property, inside);
    c = end;
  }
  end_literal (self);
  return TRUE;
}

GstGpuTemplate *
gst_gpu_template_new (
    const gchar *source, const gchar *const *names, const gchar *property, GError **error)
{
  g_autofree gchar *valid = g_utf8_make_valid (source, -1);
  GstGpuTemplate *self = g_new0 (GstGpuTemplate, 1);

  self->pieces = g_array_new (FALSE, FALSE, sizeof (Piece));
  g_array_set_clear_func (self->pieces, clear_piece);
  self->text = g_string_new (NULL);
  if (!parse (self, valid, names, property, error))
    g_clear_pointer (&self, gst_gpu_template_free);
  return self;
}

void
gst_gpu_template_free (GstGpuTemplate *self)
{
  g_array_unref (self->pieces);
  g_string_free (self->text, TRUE);
  g_free (self);
}

guint
gst_gpu_template_get_fields (const GstGpuTemplate *self)
{
  return self->fields;
}

gchar *
gst_gpu_template_expand (GstGpuTemplate *self, GstGpuFillIn fill_in, gpointer data)
{
  g_string_truncate (self->text, 0);
  for (guint i = 0; i < self->pieces->len; i++) {
    const Piece *piece = &g_array_index (self->pieces, Piece, i);

    if (piece->field == LITERAL)
      g_string_append_len (self->text, piece->text, piece->length);
    else
      fill_in (self->text, piece->field, piece->text, data);
  }
  return self->text->str;
}

const gchar *
gst_gpu_template_strip (GstGpuTemplate *self)
{
  gchar *start = self->text->str, *end = start + self->text->len;

  while (start < end && g_ascii_isspace (*start))
    start++;
  while (start < end && g_ascii_isspace (end[-1]))
    *--end = '\0';
  return start;
}

void
gst_gpu_append_number (GString *text, guint64 value, gint digits, gint decimals)
{
  gchar buffer[32], *end = buffer + sizeof buffer, *start = end;

  for (gint place = -decimals; value > 0 || place < digits; place++, value /= 10) {
    if (place == 0 && decimals > 0)
      *--start = '.';
    *--start = (gchar) ('0' + value % 10);
  }
  g_string_append_len (text, start, end - start);
}
