/* Opens fonts through Fontconfig, and caches the texts shaped with them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "font.h"

#include "base/object.h"
#include "font-file.h"

#include <pango/pangofc-fontmap.h>
#include <string.h>

/* As in textoverlay. */
#define DOTS_PER_INCH 96
#define DEFAULT_FONT "Sans 12"
/* Pango's coordinates end at twice this. */
#define WIDEST_LINE 1000000
#define MOST_STRETCH 8.0

/* The caches start again when they hold more than this. */
#define MOST_CACHED_BYTES (3 << 20)
#define MOST_CACHED_GLYPHS 16384
#define MOST_CACHED_FONTS 128
#define BYTES_FOR_EACH_SHAPE 256

GST_GPU_DEFINE_TYPE (GstGpuFont, gst_gpu_font, G_TYPE_OBJECT)

static inline gchar
fold_digit (gchar c)
{
  return c >= '0' && c <= '9' ? '0' : c;
}

static guint
hash_pattern (gconstpointer key)
{
  guint hash = 0;

  for (const gchar *c = key; *c; c++)
    hash = hash * 33 + (guchar) fold_digit (*c);
  return hash;
}

static gboolean
is_same_pattern (gconstpointer first, gconstpointer second)
{
  const gchar *a = first, *b = second;

  for (; *a && fold_digit (*a) == fold_digit (*b); a++)
    b++;
  return *a == *b;
}

static void
forget_shapes (GstGpuFont *self)
{
  g_hash_table_remove_all (self->patterns);
  g_hash_table_remove_all (self->exact[FALSE]);
  g_hash_table_remove_all (self->exact[TRUE]);
  self->cached_bytes = 0;
  self->generation++;
}

static void
gst_gpu_font_finalize (GObject *object)
{
  GstGpuFont *self = GST_GPU_FONT (object);

  g_hash_table_unref (self->patterns);
  g_hash_table_unref (self->exact[FALSE]);
  g_hash_table_unref (self->exact[TRUE]);
  g_hash_table_unref (self->shaper.glyphs);
  g_hash_table_unref (self->shaper.fonts);
  g_clear_object (&self->shaper.layout);
  gst_gpu_font_map_remove_file (self->map);
  g_object_unref (self->map);

  G_OBJECT_CLASS (gst_gpu_font_parent_class)->finalize (object);
}

static void
gst_gpu_font_class_init (GstGpuFontClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_font_finalize;
}

static void
gst_gpu_font_init (GstGpuFont *self)
{
  GDestroyNotify free_shape = (GDestroyNotify) gst_gpu_shape_free;

  self->patterns = g_hash_table_new_full (hash_pattern, is_same_pattern, NULL, free_shape);
  self->exact[FALSE] = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_shape);
  self->exact[TRUE] = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_shape);
  self->shaper.glyphs = gst_gpu_glyph_set_new ();
  self->shaper.fonts = g_hash_table_new (NULL, NULL);
  self->map = pango_cairo_font_map_new_for_font_type (CAIRO_FONT_TYPE_FT);
}

static gboolean
has_family (PangoFontMap *map, const gchar *name)
{
  static const gchar *const generic[] = { "sans", "sans-serif", "serif", "mono", "monospace" };
  g_autofree PangoFontFamily **families = NULL;
  gint count;

  for (gsize i = 0; i < G_N_ELEMENTS (generic); i++) {
    if (g_ascii_strcasecmp (name, generic[i]) == 0)
      return TRUE;
  }
  pango_font_map_list_families (map, &families, &count);
  for (gint i = 0; i < count; i++) {
    if (g_ascii_strcasecmp (name, pango_font_family_get_name (families[i])) == 0)
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_any_family (PangoFontMap *map, const gchar *families)
{
  g_auto (GStrv) names = g_strsplit (families, ",", -1);

  for (gchar **name = names; *name; name++) {
    if (has_family (map, g_strstrip (*name)))
      return TRUE;
  }
  return FALSE;
}

static PangoFontDescription *
parse_description (const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text ? text : "", -1);
  g_autoptr (PangoFontDescription) defaults = pango_font_description_from_string (DEFAULT_FONT);
  PangoFontDescription *description = pango_font_description_from_string (valid);

  if (pango_font_description_get_size (description) == 0)
    pango_font_description_unset_fields (description, PANGO_FONT_MASK_SIZE);
  pango_font_description_merge (description, defaults, FALSE);
  return description;
}

/* Returns the size in pixels, or 0 if that is too large. Smaller than 1 would not load. */
static gdouble
apply_scale (
    PangoContext *context, PangoFontDescription *description, gdouble scale, gdouble min_size)
{
  pango_cairo_context_set_resolution (context, DOTS_PER_INCH);

  gdouble unscaled = gst_gpu_get_pixel_size (context, description),
          size = MAX (unscaled * scale, MAX (min_size, 1));
  if (size > GST_GPU_MAX_FONT_SIZE)
    return 0;
  pango_cairo_context_set_resolution (context, DOTS_PER_INCH * size / unscaled);
  if (pango_font_description_get_size_is_absolute (description))
    pango_font_description_set_absolute_size (description, size * PANGO_SCALE);
  return size;
}

/* Pango applies a pattern's matrix to the glyphs and to their advances. */
static void
stretch_pattern (FcPattern *pattern, gpointer factor)
{
  FcPatternAddMatrix (pattern, FC_MATRIX, &(FcMatrix){ .xx = *(gdouble *) factor, .yy = 1 });
}

static void
stretch_fonts (PangoFontMap *map, gdouble factor)
{
  factor = CLAMP (factor, 1 / MOST_STRETCH, MOST_STRETCH);
  pango_fc_font_map_set_default_substitute (
      PANGO_FC_FONT_MAP (map), stretch_pattern, g_memdup2 (&factor, sizeof factor), g_free);
}

/* Grey antialiasing, and glyphs on whole pixels so that one bitmap serves every place. */
static PangoLayout *
make_layout (PangoFontMap *map)
{
  PangoContext *context = pango_font_map_create_context (map);
  cairo_font_options_t *options = cairo_font_options_create ();

  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_ON);
  pango_cairo_context_set_font_options (context, options);
  cairo_font_options_destroy (options);

  PangoLayout *layout = pango_layout_new (context);
  g_object_unref (context);
  return layout;
}

/**
 * gst_gpu_font_new:
 * @description: (nullable): a Pango font description, such as "Sans Bold 12"; "Sans 12" fills in
 *   what it leaves out
 * @file: (nullable) (type filename): a TTF, OTF or TTC file to try before the description's
 *   families; of a collection, the family that the description names, or else the first
 * @scale: multiplies the size; at 1, a point is 4/3 of a pixel
 * @error: why not
 *
 * Opens a font. Characters that it lacks come from the other installed fonts.
 *
 * Returns: (transfer full): the font, or %NULL
 */
GstGpuFont *
gst_gpu_font_new (const gchar *description, const gchar *file, gdouble scale, GError **error)
{
  return gst_gpu_font_new_full (description, file, scale, 0, 1, error);
}

/**
 * gst_gpu_font_new_full:
 * @description: (nullable): as for gst_gpu_font_new()
 * @file: (nullable) (type filename): likewise
 * @scale: likewise
 * @min_size: the fewest pixels that the scaled size may have
 * @pixel_aspect_ratio: the width of a shown pixel over its height, which is kept from 1/8 to 8
 * @error: why not
 *
 * Opens a font that stays readable on small frames, and keeps its proportions on pixels that are
 * not square. Its size counts rows.
 *
 * Returns: (transfer full): the font, or %NULL
 */
GstGpuFont *
gst_gpu_font_new_full (const gchar *description, const gchar *file, gdouble scale, gdouble min_size,
    gdouble pixel_aspect_ratio, GError **error)
{
  g_return_val_if_fail (scale >= 0 && min_size >= 0 && pixel_aspect_ratio > 0, NULL);

  g_autoptr (GstGpuFont) self = create_instance ();
  g_autoptr (PangoFontDescription) parsed = parse_description (description);
  g_autofree gchar *name = pango_font_description_to_string (parsed);
  g_autofree gchar *families = g_strdup (pango_font_description_get_family (parsed));
  gboolean unchosen = FALSE;
  if (file && !gst_gpu_font_map_add_file (self->map, file, parsed, &unchosen, error))
    return NULL;

  if (pixel_aspect_ratio != 1)
    stretch_fonts (self->map, 1 / pixel_aspect_ratio);
  self->shaper.layout = make_layout (self->map);
  PangoContext *context = pango_layout_get_context (self->shaper.layout);
  gdouble size = apply_scale (context, parsed, scale, min_size);
  if (size == 0) {
    gst_gpu_refuse (error, "the font \"%s\", scaled by %g, is beyond the limit of %d pixels", name,
        scale, GST_GPU_MAX_FONT_SIZE);
    return NULL;
  }

  g_autoptr (PangoFont) loaded = pango_context_load_font (context, parsed);
  if (!loaded) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
        "Fontconfig has no font for \"%s\", nor any other", name);
    return NULL;
  }
  if (file && !gst_gpu_check_font_file (loaded, file, error))
    return NULL;

  self->substitute = (!file || unchosen) && !has_any_family (self->map, families);
  self->shaper.pen_width = MAX (size / 8, 1.5);
  pango_layout_set_font_description (self->shaper.layout, parsed);
  gst_gpu_font_set_wrap (self, 0, GST_GPU_LINE_ALIGNMENT_START);
  return g_steal_pointer (&self);
}

/**
 * gst_gpu_font_is_substitute:
 * @font: a font
 *
 * Returns: whether none of the families asked for is installed or in the font's collection, so
 *   that another was chosen
 */
gboolean
gst_gpu_font_is_substitute (GstGpuFont *font)
{
  g_return_val_if_fail (GST_IS_GPU_FONT (font), FALSE);

  return font->substitute;
}

/**
 * gst_gpu_font_set_wrap:
 * @font: a font
 * @width: the most pixels in a line, or 0 for no wrapping, which is the default
 * @alignment: where shorter lines go
 *
 * Sets how later texts are broken into lines: between words, or inside one that does not fit.
 */
void
gst_gpu_font_set_wrap (GstGpuFont *font, gint width, GstGpuLineAlignment alignment)
{
  g_return_if_fail (GST_IS_GPU_FONT (font) && (guint) alignment <= GST_GPU_LINE_ALIGNMENT_END);

  static const PangoAlignment alignments[] = { PANGO_ALIGN_LEFT, PANGO_ALIGN_CENTER,
    PANGO_ALIGN_RIGHT };
  PangoLayout *layout = font->shaper.layout;
  gint units = PANGO_SCALE * (width > 0 ? MIN (width, WIDEST_LINE) : WIDEST_LINE);

  if (pango_layout_get_width (layout) == units &&
      pango_layout_get_alignment (layout) == alignments[alignment])
    return;
  pango_layout_set_width (layout, units);
  pango_layout_set_alignment (layout, alignments[alignment]);
  forget_shapes (font);
}

/* Shapes point to glyphs, and glyphs to fonts. */
static void
trim_caches (GstGpuFont *self)
{
  GstGpuShaper *shaper = &self->shaper;
  gboolean fonts = g_hash_table_size (shaper->fonts) > MOST_CACHED_FONTS;
  gboolean glyphs = fonts || g_hash_table_size (shaper->glyphs) > MOST_CACHED_GLYPHS;

  if (glyphs || self->cached_bytes > MOST_CACHED_BYTES)
    forget_shapes (self);
  if (glyphs)
    g_hash_table_remove_all (shaper->glyphs);
  if (fonts) {
    g_hash_table_remove_all (shaper->fonts);
    pango_fc_font_map_cache_clear (PANGO_FC_FONT_MAP (self->map));
  }
}

/* An array's memory is a power of two. */
static gsize
get_array_size (GArray *array)
{
  return (gsize) 1 << g_bit_storage (
             (gulong) MAX (array->len, 1) * g_array_get_element_size (array) - 1);
}

static GstGpuShape *
add_shape (GstGpuFont *self, GHashTable *cache, const gchar *text, gboolean markup, GError **error)
{
  gsize length = strlen (text);

  if (length > GST_GPU_MAX_TEXT_LENGTH) {
    gst_gpu_refuse (error, "a text of %" G_GSIZE_FORMAT " bytes is beyond the limit of %d", length,
        GST_GPU_MAX_TEXT_LENGTH);
    return NULL;
  }

  trim_caches (self);

  GstGpuShape *shape = gst_gpu_shape_new (&self->shaper, text, markup, error);
  if (shape) {
    g_hash_table_insert (cache, shape->text, shape);
    self->cached_bytes += BYTES_FOR_EACH_SHAPE + length + get_array_size (shape->glyphs) +
        get_array_size (shape->parts);
  }
  return shape;
}

GstGpuShape *
gst_gpu_font_get_shape (GstGpuFont *font, const gchar *text, gboolean markup, GError **error)
{
  GHashTable *exact = font->exact[markup != FALSE];
  GstGpuShape *shape;

  if (!markup) {
    if (!(shape = g_hash_table_lookup (font->patterns, text)))
      return add_shape (font, font->patterns, text, FALSE, error);
    if (shape->digits || strcmp (shape->text, text) == 0 ||
        gst_gpu_shape_takes_any_digits (shape, &font->shaper))
      return shape;
  }
  shape = g_hash_table_lookup (exact, text);
  return shape ? shape : add_shape (font, exact, text, markup, error);
}

/**
 * gst_gpu_font_measure:
 * @font: a font
 * @text: UTF-8, in which bad bytes count as U+FFFD
 * @markup: whether @text is Pango markup
 * @extents: (out caller-allocates): the room that it takes
 * @error: bad markup, or a limit that was reached
 *
 * Measures a text as gst_gpu_draw_list_add_text() would draw it.
 *
 * Returns: whether it could be laid out
 */
gboolean
gst_gpu_font_measure (GstGpuFont *font, const gchar *text, gboolean markup,
    GstGpuTextExtents *extents, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_FONT (font) && text && extents, FALSE);

  const GstGpuShape *shape = gst_gpu_font_get_shape (font, text, markup, error);
  if (shape)
    *extents = shape->extents;
  return shape != NULL;
}
