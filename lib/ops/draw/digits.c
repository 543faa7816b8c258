/* Lets clocks and confidences change without being shaped again. In most fonts all digits have one
 * width and affect no neighbour; that is checked, once for each text, by shaping it with each
 * digit.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "shape.h"

#include <string.h>

#define N_PAIRS 100
/* In bytes. A longer text is not worth shaping ten times. */
#define LONGEST_TEXT 1024

G_STATIC_ASSERT (LONGEST_TEXT <= G_MAXUINT16);

/* The glyphs that may stand at one digit's place. */
typedef struct
{
  GstGpuGlyph *glyphs[10];
} Choices;

/* Whether no two digits kern, join or change each other in the run's font. */
static gboolean
has_independent_digits (const PangoGlyphItem *run)
{
  PangoGlyphString *shaped = pango_glyph_string_new ();
  PangoAnalysis analysis = run->item->analysis;
  gchar pairs[2 * N_PAIRS];

  for (gint i = 0; i < N_PAIRS; i++) {
    pairs[2 * i] = (gchar) ('0' + i / 10);
    pairs[2 * i + 1] = (gchar) ('0' + i % 10);
  }
  analysis.level = 0;
  pango_shape (pairs, sizeof pairs, &analysis, shaped);

  gboolean independent = shaped->num_glyphs == sizeof pairs;
  for (gsize i = 0; independent && i < sizeof pairs; i++) {
    const PangoGlyphInfo *info = &shaped->glyphs[i];

    independent = info->glyph == shaped->glyphs[2 * (pairs[i] - '0') + 1].glyph &&
        memcmp (&info->geometry, &shaped->glyphs[0].geometry, sizeof info->geometry) == 0;
  }
  pango_glyph_string_free (shaped);
  return independent;
}

static gboolean
has_digit (const gchar *text, gint length)
{
  for (gint i = 0; i < length; i++) {
    if (g_ascii_isdigit (text[i]))
      return TRUE;
  }
  return FALSE;
}

static gboolean
all_runs_have_independent_digits (PangoLayout *layout)
{
  const gchar *text = pango_layout_get_text (layout);

  for (const GSList *line = pango_layout_get_lines_readonly (layout); line; line = line->next) {
    for (const GSList *item = ((PangoLayoutLine *) line->data)->runs; item; item = item->next) {
      const PangoGlyphItem *run = item->data;

      if (has_digit (text + run->item->offset, run->item->length) && !has_independent_digits (run))
        return FALSE;
    }
  }
  return TRUE;
}

/* Notes `variant`'s glyphs as those of `digit`, if it differs from `shape` in nothing else. */
static gboolean
learn_variant (const GstGpuShape *shape, const GstGpuShape *variant, gint digit, GArray *digits)
{
  guint count = 0;

  if (variant->glyphs->len != shape->glyphs->len ||
      variant->extents.width != shape->extents.width ||
      variant->extents.height != shape->extents.height)
    return FALSE;

  for (guint i = 0; i < shape->glyphs->len; i++) {
    const GstGpuPlacedGlyph *a = &g_array_index (shape->glyphs, GstGpuPlacedGlyph, i),
                            *b = &g_array_index (variant->glyphs, GstGpuPlacedGlyph, i);
    gboolean is_digit = g_ascii_isdigit (shape->text[a->cluster]);

    if (a->x != b->x || a->y != b->y || a->cluster != b->cluster ||
        a->glyph->colored != b->glyph->colored || (!is_digit && a->glyph != b->glyph))
      return FALSE;
    if (is_digit) {
      g_array_set_size (digits, MAX (digits->len, count + 1));
      g_array_index (digits, Choices, count++).glyphs[digit] = b->glyph;
    }
  }
  return TRUE;
}

static GArray *
learn_digits (const GstGpuShape *shape, GstGpuShaper *shaper)
{
  g_autoptr (GArray) digits = g_array_new (FALSE, FALSE, sizeof (Choices));
  g_autofree gchar *text = g_strdup (shape->text);

  /* Clusters count the bytes of the repaired text. */
  if (strlen (text) > LONGEST_TEXT || !g_utf8_validate (text, -1, NULL))
    return NULL;

  for (gint digit = 0; digit < 10; digit++) {
    g_strdelimit (text, "0123456789", (gchar) ('0' + digit));

    g_autoptr (GstGpuShape) variant = gst_gpu_shape_new (shaper, text, FALSE, NULL);
    if (!variant || !learn_variant (shape, variant, digit, digits))
      return NULL;
  }
  return all_runs_have_independent_digits (shaper->layout) ? g_steal_pointer (&digits) : NULL;
}

static void
offer_choices (GstGpuShape *shape)
{
  for (guint i = 0, next = 0; i < shape->parts->len; i++) {
    GstGpuPart *part = &g_array_index (shape->parts, GstGpuPart, i);

    for (guint k = part->first; k < part->first + part->count; k++) {
      GstGpuPlacedGlyph *placed = &g_array_index (shape->glyphs, GstGpuPlacedGlyph, k);

      if (!g_ascii_isdigit (shape->text[placed->cluster]))
        continue;
      placed->choices = g_array_index (shape->digits, Choices, next++).glyphs;
      if (part->n_digits < GPU_DRAW_MOST_DIGITS)
        part->digits[part->n_digits] = (guint16) placed->cluster;
      part->n_digits++;
    }
    part->kept[FALSE].stamp = part->kept[TRUE].stamp = 0;
  }
}

gboolean
gst_gpu_shape_takes_any_digits (GstGpuShape *shape, GstGpuShaper *shaper)
{
  if (!shape->digits_tried && (shape->digits = learn_digits (shape, shaper)))
    offer_choices (shape);
  shape->digits_tried = TRUE;
  return shape->digits != NULL;
}
