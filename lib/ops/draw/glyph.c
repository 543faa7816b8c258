/* Has Pango rasterise single glyphs into an atlas.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "glyph.h"

#include <gst/gpu/gpu-format.h>
#include <math.h>
#include <string.h>

static guint
hash_glyph (gconstpointer key)
{
  const GstGpuGlyph *glyph = key;

  return g_direct_hash (glyph->font) ^ glyph->index ^ (guint) (glyph->phase_x << 10) ^
      (guint) (glyph->phase_y << 20);
}

static gboolean
is_same_glyph (gconstpointer first, gconstpointer second)
{
  const GstGpuGlyph *a = first, *b = second;

  return a->font == b->font && a->index == b->index && a->phase_x == b->phase_x &&
      a->phase_y == b->phase_y;
}

static void
free_glyph (gpointer glyph)
{
  g_object_unref (((GstGpuGlyph *) glyph)->font);
  g_free (glyph);
}

GHashTable *
gst_gpu_glyph_set_new (void)
{
  return g_hash_table_new_full (hash_glyph, is_same_glyph, free_glyph, NULL);
}

static PangoRectangle
widen (PangoRectangle ink, gint margin)
{
  return (PangoRectangle){ ink.x - margin, ink.y - margin, GST_ROUND_UP_4 (ink.width + 2 * margin),
    ink.height + 2 * margin };
}

GstGpuGlyph *
gst_gpu_glyph_set_get (
    GHashTable *set, PangoFont *font, const PangoGlyphInfo *info, gint x, gint y, gdouble pen_width)
{
  GstGpuGlyph wanted = { .font = font,
    .index = info->glyph,
    .phase_x = x & (PANGO_SCALE - 1),
    .phase_y = y & (PANGO_SCALE - 1) };
  GstGpuGlyph *glyph = g_hash_table_lookup (set, &wanted);

  if (glyph)
    return glyph;

  glyph = g_memdup2 (&wanted, sizeof wanted);
  g_object_ref (font);
  glyph->colored = info->attr.is_color;
  glyph->pen_width = pen_width;
  pango_font_get_glyph_extents (font, info->glyph, &glyph->ink, NULL);
  if (glyph->ink.width > 0) {
    glyph->ink.x += glyph->phase_x;
    glyph->ink.y += glyph->phase_y;
  }
  pango_extents_to_pixels (&glyph->ink, NULL);

  /* Hinting and the filter that scales an emoji both reach beyond the stated ink. */
  gint margin = 1 + glyph->ink.height / 64;
  glyph->bitmaps[FALSE].area = widen (glyph->ink, margin);
  glyph->bitmaps[TRUE].area = widen (glyph->ink, margin + (gint) ceil (pen_width / 2));
  g_hash_table_add (set, glyph);
  return glyph;
}

static void
paint (cairo_t *cairo, const GstGpuGlyph *glyph, gboolean outline)
{
  /* Cairo would round a current point to 1/256 of a pixel, which can give another bitmap. */
  PangoGlyphInfo info = { .glyph = glyph->index,
    .geometry = { .x_offset = glyph->phase_x, .y_offset = glyph->phase_y },
    .attr = { .is_cluster_start = TRUE, .is_color = glyph->colored } };
  PangoGlyphString string = { .num_glyphs = 1, .glyphs = &info, .log_clusters = &(gint){ 0 } };
  PangoRectangle logical;

  /* The box for a missing character is centred in this width. */
  pango_font_get_glyph_extents (glyph->font, glyph->index, NULL, &logical);
  info.geometry.width = logical.width;

  cairo_set_source_rgb (cairo, 1, 1, 1);
  if (outline) {
    pango_cairo_glyph_string_path (cairo, glyph->font, &string);
    cairo_set_line_width (cairo, glyph->pen_width);
    cairo_set_line_join (cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_stroke (cairo);
  } else {
    pango_cairo_show_glyph_string (cairo, glyph->font, &string);
  }
}

gboolean
gst_gpu_glyph_rasterize (GstGpuGlyph *glyph, gboolean outline, GstGpuAtlas *atlas, GError **error)
{
  GstGpuBitmap *bitmap = &glyph->bitmaps[outline];
  PangoRectangle area = bitmap->area;

  if (area.width >= GST_GPU_MAX_SIZE || area.height >= GST_GPU_MAX_SIZE)
    return gst_gpu_refuse (error, "a glyph of %dx%d pixels is beyond the limit of %d on a side",
        area.width, area.height, GST_GPU_MAX_SIZE);

  gint stride = area.width * (glyph->colored ? 4 : 1);
  gsize size = (gsize) stride * area.height;
  guint8 *data = gst_gpu_atlas_append (atlas, size, &bitmap->offset, error);
  if (!data)
    return FALSE;

  cairo_surface_t *surface = cairo_image_surface_create_for_data (memset (data, 0, size),
      glyph->colored ? CAIRO_FORMAT_ARGB32 : CAIRO_FORMAT_A8, area.width, area.height, stride);
  cairo_t *cairo = cairo_create (surface);
  cairo_move_to (cairo, -area.x, -area.y);
  paint (cairo, glyph, outline);

  cairo_status_t status = cairo_status (cairo);
  cairo_destroy (cairo);
  cairo_surface_destroy (surface);
  if (status != CAIRO_STATUS_SUCCESS) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "cannot rasterise a glyph: %s",
        cairo_status_to_string (status));
    return FALSE;
  }
  bitmap->stamp = atlas->stamp;
  return TRUE;
}
