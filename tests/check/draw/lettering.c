/* Renders layouts with cairo, and blends the result as one layer.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lettering.h"

#include <math.h>
#include <pango/pangofc-fontmap.h>

static PangoLayout *
make_layout (PangoFontMap *map, const char *font, double scale, const char *text)
{
  PangoContext *context = pango_font_map_create_context (map);
  cairo_font_options_t *options = cairo_font_options_create ();
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_ON);
  pango_cairo_context_set_font_options (context, options);
  cairo_font_options_destroy (options);
  pango_cairo_context_set_resolution (context, 96 * scale);

  g_autoptr (PangoFontDescription) description = pango_font_description_from_string (font);
  PangoLayout *layout = pango_layout_new (context);
  g_object_unref (context);
  pango_layout_set_font_description (layout, description);
  pango_layout_set_wrap (layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_text (layout, text, -1);
  return layout;
}

PangoLayout *
ref_layout_new (const char *font, double scale, const char *text)
{
  return make_layout (pango_cairo_font_map_get_default (), font, scale, text);
}

static void
add_matrix (FcPattern *pattern, gpointer matrix)
{
  FcPatternAddMatrix (pattern, FC_MATRIX, matrix);
}

PangoLayout *
ref_layout_new_for_video (const char *font, const TestVideo *video, const char *text)
{
  if (video->par_n == video->par_d)
    return ref_layout_new (font, 1, text);

  PangoFontMap *map = pango_cairo_font_map_new ();
  FcMatrix matrix = { (double) video->par_d / video->par_n, 0, 0, 1 };

  pango_fc_font_map_set_default_substitute (
      PANGO_FC_FONT_MAP (map), add_matrix, g_memdup2 (&matrix, sizeof matrix), g_free);
  PangoLayout *layout = make_layout (map, font, 1, text);
  g_object_unref (map);
  return layout;
}

RefBox
ref_layout_box (PangoLayout *layout)
{
  PangoRectangle logical;
  pango_layout_get_pixel_extents (layout, NULL, &logical);
  return (RefBox){ logical.x, logical.y, logical.width, logical.height };
}

/* White drawing, to be tinted. */
typedef struct
{
  RefBox box;
  guint32 tint;
  guint32 *pixels;
  cairo_t *cairo;
} Sheet;

/* Covers the layout and well beyond, as far as the frame goes. Cairo's origin is the layout's. */
static Sheet
open_sheet (const TestImage *image, PangoLayout *layout, int x, int y, guint32 tint)
{
  RefBox logical = ref_layout_box (layout);
  int margin = 4 + pango_layout_get_baseline (layout) / PANGO_SCALE;
  Sheet sheet = { { MAX (x - margin, 0), MAX (y - margin, 0) }, tint };

  sheet.box.width = MAX (MIN (x + logical.width + margin, image->video.width) - sheet.box.x, 1);
  sheet.box.height = MAX (MIN (y + logical.height + margin, image->video.height) - sheet.box.y, 1);
  sheet.pixels = g_new0 (guint32, (gsize) sheet.box.width * sheet.box.height);

  cairo_surface_t *surface = cairo_image_surface_create_for_data ((guchar *) sheet.pixels,
      CAIRO_FORMAT_ARGB32, sheet.box.width, sheet.box.height, 4 * sheet.box.width);
  sheet.cairo = cairo_create (surface);
  cairo_surface_destroy (surface);
  cairo_translate (sheet.cairo, x - logical.x - sheet.box.x, y - logical.y - sheet.box.y);
  cairo_set_source_rgb (sheet.cairo, 1, 1, 1);
  return sheet;
}

static void
shade_sheet (int x, int y, double rgba[4], gconstpointer data)
{
  const Sheet *sheet = data;
  guint32 pixel = sheet->pixels[(y - sheet->box.y) * sheet->box.width + x - sheet->box.x];
  double alpha = (sheet->tint >> 24) / 255.0;

  for (int c = 0, shift = 16; c < 3; c++, shift -= 8)
    rgba[c] = alpha * ((pixel >> shift) & 255) * ((sheet->tint >> shift) & 255) / (255 * 255);
  rgba[3] = alpha * (pixel >> 24) / 255;
}

static void
close_sheet (Sheet *sheet, TestImage *image)
{
  g_assert_cmpint (cairo_status (sheet->cairo), ==, CAIRO_STATUS_SUCCESS);
  cairo_destroy (sheet->cairo);
  ref_blend (image, sheet->box, shade_sheet, sheet);
  g_free (sheet->pixels);
}

/* Cairo 1.18 draws glyphs between pixels, but clips a run to where they would be on whole ones. Two
 * spaces of no width, beyond opposite corners of the run, move that clip away from the ink. */
static void
unclip_run (PangoGlyphItem *run)
{
  PangoGlyphString *space = pango_glyph_string_new ();
  PangoGlyphString *glyphs = run->glyphs;
  int count = glyphs->num_glyphs, width = pango_glyph_string_get_width (glyphs);
  /* Without the flag that adds a hyphen. */
  PangoAnalysis analysis = { .font = run->item->analysis.font };
  PangoRectangle ink, before, after;

  pango_shape (" ", 1, &analysis, space);
  PangoGlyph blank = space->glyphs[0].glyph;
  pango_glyph_string_free (space);
  if (count == 0 || blank & PANGO_GLYPH_UNKNOWN_FLAG)
    return;
  pango_glyph_string_extents (glyphs, analysis.font, &ink, &before);
  pango_glyph_string_set_size (glyphs, count + 2);
  for (int i = 0; i < 2; i++) {
    int margin = (i ? 2 : -2) * PANGO_SCALE;

    glyphs->glyphs[count + i] = (PangoGlyphInfo){ blank,
      { 0, ink.x + i * ink.width + margin - width, ink.y + i * ink.height + margin } };
    glyphs->log_clusters[count + i] = glyphs->log_clusters[count - 1];
  }
  /* A space may be taller than the box for a missing character, and would move the line. */
  pango_glyph_string_extents (glyphs, analysis.font, NULL, &after);
  if (after.y != before.y || after.height != before.height)
    pango_glyph_string_set_size (glyphs, count);
}

void
ref_text (TestImage *image, PangoLayout *layout, int x, int y, guint32 argb)
{
  Sheet sheet = open_sheet (image, layout, x, y, argb);
  g_autoptr (PangoLayout) copy = pango_layout_copy (layout);

  for (const GSList *line = pango_layout_get_lines (copy); line; line = line->next) {
    for (const GSList *run = ((PangoLayoutLine *) line->data)->runs; run; run = run->next)
      unclip_run (run->data);
  }
  pango_cairo_show_layout (sheet.cairo, copy);
  close_sheet (&sheet, image);
}

static void
stroke_run (cairo_t *cairo, PangoLayoutIter *iter, const PangoGlyphItem *run)
{
  PangoRectangle logical;
  pango_layout_iter_get_run_extents (iter, NULL, &logical);

  for (int i = 0, x = logical.x; i < run->glyphs->num_glyphs; i++) {
    PangoGlyphString one = { 1, &run->glyphs->glyphs[i], &(int){ 0 } };
    cairo_move_to (cairo, pango_units_to_double (x),
        pango_units_to_double (pango_layout_iter_get_baseline (iter)));
    pango_cairo_glyph_string_path (cairo, run->item->analysis.font, &one);
    cairo_stroke (cairo);
    x += one.glyphs->geometry.width;
  }
}

void
ref_text_outline (TestImage *image, PangoLayout *layout, int x, int y, double size, guint32 argb)
{
  Sheet sheet = open_sheet (image, layout, x, y, argb);
  g_autoptr (PangoLayoutIter) iter = pango_layout_get_iter (layout);

  cairo_set_operator (sheet.cairo, CAIRO_OPERATOR_ADD);
  cairo_set_line_join (sheet.cairo, CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_width (sheet.cairo, fmax (size / 8, 1.5));
  do {
    const PangoGlyphItem *run = pango_layout_iter_get_run_readonly (iter);
    if (run)
      stroke_run (sheet.cairo, iter, run);
  } while (pango_layout_iter_next_run (iter));
  close_sheet (&sheet, image);
}

void
ref_label (TestImage *image, const char *text, double size, RefBox object, guint32 plate)
{
  g_autoptr (PangoLayout) layout = ref_layout_new ("Sans 12", size / 16, text);
  int margin = pango_layout_get_baseline (layout) / PANGO_SCALE / 4;
  RefBox box = ref_layout_box (layout);

  box.width += 2 * margin;
  box.x = CLAMP (object.x, 0, image->video.width - box.width);
  box.y = object.y < box.height ? object.y : object.y - box.height;
  box.y = CLAMP (box.y, 0, image->video.height - box.height);
  ref_fill (image, box, plate);
  ref_text_outline (image, layout, box.x + margin, box.y, size, 0xff000000);
  ref_text (image, layout, box.x + margin, box.y, 0xffffffff);
}
