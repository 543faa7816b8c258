/* Several of Pango's steps take time by the square of a text's length, and each font takes
 * milliseconds to load. What a text will cost is found first, in linear time.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "layout.h"

#include <math.h>
#include <string.h>

/* Pango's coordinates end a little later. */
#define MOST_HEIGHT 2000000
/* Pango walks the text from its start for each line. */
#define MOST_LINES_BY_BYTES (2048.0 * GST_GPU_MAX_TEXT_LENGTH)
/* For each line of a word that is too long, it shapes all that is left of the word. This bounds the
 * sum of such words' characters times their lines. */
#define MOST_RESHAPED 500000
/* For each run it walks those before it in the line. */
#define MOST_RUNS 10000
/* A text of so few bytes is within those three limits. */
#define CHEAP_LENGTH 512
/* HarfBuzz looks back from each mark to its letter. */
#define MOST_MARKS 1024
/* Each style of markup counts once for each script in it. */
#define MOST_FONTS 192
/* To find a character that a font lacks, Pango may load all that are installed, in that style. */
#define MOST_STYLES_WITH_FALLBACK 12

typedef struct
{
  PangoFont *font;
  /* Sets of hashes. */
  GHashTable *fonts;
  GHashTable *styles_with_fallback;
} Census;

/* Characters, and their width in pixels. */
typedef struct
{
  gdouble count;
  gdouble width;
} Stretch;

typedef struct
{
  gdouble wrap;
  /* The next character's. */
  const PangoLogAttr *breaks;
  /* What has not ended yet. */
  Stretch word;
  Stretch paragraph;
  gdouble runs;
  gboolean beyond_ascii;

  gdouble lines;
  gdouble reshaped;
  /* The sum of the squares of the lines' runs. */
  gdouble crowding;
} Cost;

static gboolean
check_marks (const gchar *text, GError **error)
{
  for (guint count = 0; *text; text = g_utf8_next_char (text)) {
    gunichar c = g_utf8_get_char (text);

    count = c >= 0x80 && (g_unichar_ismark (c) || g_unichar_iszerowidth (c)) ? count + 1 : 0;
    if (count > MOST_MARKS)
      return gst_gpu_refuse (
          error, "the text is beyond the limit of %d combining marks in a row", MOST_MARKS);
  }
  return TRUE;
}

static void
count_fonts (Census *census, guint style, const gchar *text, const gchar *end)
{
  g_hash_table_add (census->fonts, GUINT_TO_POINTER (style));
  for (; text < end; text = g_utf8_next_char (text)) {
    gunichar c = g_utf8_get_char (text);

    if (c < 0x80)
      continue;

    GUnicodeScript script = g_unichar_get_script (c);
    if (script > G_UNICODE_SCRIPT_INHERITED && script != G_UNICODE_SCRIPT_LATIN)
      g_hash_table_add (census->fonts, GUINT_TO_POINTER (style + script));
    if (census->font && !pango_font_has_char (census->font, c))
      g_hash_table_add (census->styles_with_fallback, GUINT_TO_POINTER (style));
  }
}

/* Returns a hash of all that makes Pango load a font or HarfBuzz make a plan for the iterator's
 * range. */
static guint
hash_style (PangoAttrIterator *iterator, PangoFontDescription *description)
{
  PangoLanguage *language = NULL;
  GSList *others = NULL;

  pango_attr_iterator_get_font (iterator, description, &language, &others);

  g_autofree gchar *name = pango_font_description_to_string (description);
  guint hash = g_str_hash (name) * 31 + g_direct_hash (language);
  for (const GSList *item = others; item; item = item->next) {
    const PangoAttribute *attribute = item->data;

    if (attribute->klass->type == PANGO_ATTR_FONT_SCALE ||
        attribute->klass->type == PANGO_ATTR_GRAVITY)
      hash = hash * 31 + ((const PangoAttrInt *) attribute)->value;
    else if (attribute->klass->type == PANGO_ATTR_FONT_FEATURES)
      hash = hash * 31 + g_str_hash (((const PangoAttrFontFeatures *) attribute)->features);
  }
  g_slist_free_full (others, (GDestroyNotify) pango_attribute_destroy);
  return hash * 1021;
}

static gboolean
check_census (const Census *census, GError **error)
{
  if (g_hash_table_size (census->fonts) > MOST_FONTS)
    return gst_gpu_refuse (error,
        "the markup is beyond the limit of %d fonts, counting each size, style and script",
        MOST_FONTS);
  return g_hash_table_size (census->styles_with_fallback) <= MOST_STYLES_WITH_FALLBACK ||
      gst_gpu_refuse (error,
          "the markup is beyond the limit of %d sizes and styles with characters that the font "
          "lacks",
          MOST_STYLES_WITH_FALLBACK);
}

static gboolean
check_fonts (GstGpuShaper *shaper, const gchar *text, PangoAttrList *attributes, GError **error)
{
  PangoContext *context = pango_layout_get_context (shaper->layout);
  const PangoFontDescription *base = pango_layout_get_font_description (shaper->layout);
  g_autoptr (PangoFont) font = pango_context_load_font (context, base);
  g_autoptr (GHashTable) fonts = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) styles = g_hash_table_new (NULL, NULL);
  g_autoptr (PangoAttrIterator) iterator = pango_attr_list_get_iterator (attributes);
  Census census = { font, fonts, styles };
  gint length = (gint) strlen (text), start, end;

  do {
    g_autoptr (PangoFontDescription) description = pango_font_description_copy (base);
    guint style = hash_style (iterator, description);

    if (gst_gpu_get_pixel_size (context, description) > GST_GPU_MAX_FONT_SIZE)
      return gst_gpu_refuse (
          error, "the markup asks for a font beyond the limit of %d pixels", GST_GPU_MAX_FONT_SIZE);
    pango_attr_iterator_range (iterator, &start, &end);
    count_fonts (&census, style, text + MIN (start, length), text + MIN (end, length));
    g_hash_table_add (shaper->fonts, GUINT_TO_POINTER (style));
    if (!check_census (&census, error))
      return FALSE;
  } while (pango_attr_iterator_next (iterator));
  return TRUE;
}

/* A guess that needs no font, in ems. */
static gdouble
guess_advance (gunichar c)
{
  if (c == '\t')
    return 2.5;
  if (g_unichar_iszerowidth (c))
    return 0;
  return g_unichar_iswide (c) ? 1 : 0.55;
}

static gdouble
count_lines (const Cost *cost, const Stretch *stretch)
{
  return CLAMP (ceil (stretch->width / cost->wrap), 1, MAX (stretch->count, 1));
}

static void
end_word (Cost *cost)
{
  cost->reshaped += cost->word.count * (count_lines (cost, &cost->word) - 1);
  cost->word = (Stretch){ 0 };
}

/* Empty paragraphs cost nothing. */
static void
end_paragraph (Cost *cost)
{
  gdouble lines = count_lines (cost, &cost->paragraph);

  end_word (cost);
  cost->lines += cost->paragraph.count > 0 ? lines : 0;
  cost->crowding += cost->runs * cost->runs / lines;
  cost->runs = 0;
  cost->paragraph = (Stretch){ 0 };
}

/* Where this changes, a run may end. Beside other scripts, ASCII's signs may change direction. */
static gint
get_kind (Cost *cost, gunichar c)
{
  if (c < 0x80)
    return cost->beyond_ascii && !g_ascii_isalpha (c) ? -2 - g_ascii_isdigit (c) : -4;
  cost->beyond_ascii = TRUE;
  return g_unichar_get_script (c);
}

/* Adds text in one style, whose em and letter spacing are in pixels. */
static void
add_range (Cost *cost, const gchar *text, const gchar *end, gdouble em, gdouble spacing)
{
  for (gint last = G_MININT; text < end; text = g_utf8_next_char (text)) {
    gunichar c = g_utf8_get_char (text);
    gdouble advance = MAX (guess_advance (c) * em + spacing, 0);
    gint kind = get_kind (cost, c);

    if ((cost->breaks++)->is_line_break)
      end_word (cost);
    if (c != '\n' && c != '\r' && c != 0x2029) {
      cost->word = (Stretch){ cost->word.count + 1, cost->word.width + advance };
      cost->paragraph = (Stretch){ cost->paragraph.count + 1, cost->paragraph.width + advance };
      cost->runs += kind != last || c == '\t';
      last = kind;
    }
    if (c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029)
      end_paragraph (cost);
  }
}

static Cost
estimate_cost (PangoLayout *layout, const gchar *text, gint length, PangoAttrList *attributes)
{
  g_autoptr (PangoAttrList) list =
      attributes ? pango_attr_list_ref (attributes) : pango_attr_list_new ();
  g_autoptr (PangoAttrIterator) iterator = pango_attr_list_get_iterator (list);
  gint n_breaks = (gint) g_utf8_strlen (text, length) + 1, start, end;
  g_autofree PangoLogAttr *breaks = g_new0 (PangoLogAttr, n_breaks);
  Cost cost = { pango_units_to_double (pango_layout_get_width (layout)), breaks };

  pango_default_break (text, length, NULL, breaks, n_breaks);
  pango_attr_break (text, length, list, 0, breaks, n_breaks);
  do {
    g_autoptr (PangoFontDescription) description =
        pango_font_description_copy (pango_layout_get_font_description (layout));
    const PangoAttrInt *spacing =
        (PangoAttrInt *) pango_attr_iterator_get (iterator, PANGO_ATTR_LETTER_SPACING);

    pango_attr_iterator_get_font (iterator, description, NULL, NULL);
    pango_attr_iterator_range (iterator, &start, &end);
    add_range (&cost, text + MIN (start, length), text + MIN (end, length),
        gst_gpu_get_pixel_size (pango_layout_get_context (layout), description),
        spacing ? pango_units_to_double (spacing->value) : 0);
  } while (pango_attr_iterator_next (iterator));
  end_paragraph (&cost);
  cost.breaks = NULL;
  return cost;
}

static gboolean
check_cost (const Cost *cost, gint length, GError **error)
{
  if (cost->lines * length > MOST_LINES_BY_BYTES)
    return gst_gpu_refuse (error,
        "the text needs about %.0f lines, and the limit for one of %d bytes is %.0f", cost->lines,
        length, floor (MOST_LINES_BY_BYTES / length));
  return cost->crowding <= (gdouble) MOST_RUNS * MOST_RUNS ||
      gst_gpu_refuse (error,
          "the text is beyond the limit of %d tabs and changes of script or style in one line, or "
          "fewer in each of several",
          MOST_RUNS);
}

static gboolean
check_height (PangoLayout *layout, GError **error)
{
  gdouble height = 0;

  for (const GSList *line = pango_layout_get_lines_readonly (layout); line; line = line->next) {
    PangoRectangle logical;

    pango_layout_line_get_extents (line->data, NULL, &logical);
    height += pango_units_to_double (logical.height);
  }
  return height <= MOST_HEIGHT ||
      gst_gpu_refuse (
          error, "the text's lines are beyond the limit of %d pixels in height", MOST_HEIGHT);
}

gboolean
gst_gpu_shaper_set_text (GstGpuShaper *shaper, const gchar *text, gboolean markup, GError **error)
{
  PangoLayout *layout = shaper->layout;
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  g_autoptr (PangoAttrList) attributes = NULL;
  g_autoptr (GError) cause = NULL;
  g_autofree gchar *parsed = NULL;

  if (markup && !pango_parse_markup (valid, -1, 0, &attributes, &parsed, NULL, &cause))
    return gst_gpu_refuse (error, "bad markup: %s", cause->message);

  const gchar *plain = markup ? parsed : valid;
  gint length = (gint) strlen (plain);
  if (!check_marks (plain, error) || (markup && !check_fonts (shaper, plain, attributes, error)))
    return FALSE;

  Cost cost =
      length > CHEAP_LENGTH ? estimate_cost (layout, plain, length, attributes) : (Cost){ 0 };
  if (!check_cost (&cost, length, error))
    return FALSE;

  /* Where words are so long that keeping the others whole would be slow, lines break anywhere. */
  pango_layout_set_wrap (
      layout, cost.reshaped > MOST_RESHAPED ? PANGO_WRAP_CHAR : PANGO_WRAP_WORD_CHAR);
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_text (layout, plain, -1);
  return check_height (layout, error);
}
