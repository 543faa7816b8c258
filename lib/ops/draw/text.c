/* Adds shaped text to a draw list.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "list.h"
#include "shaped-text.h"

/* Farther out than any text reaches, and near enough that sums do not overflow. */
#define FAR_AWAY (1 << 28)

typedef struct
{
  GstGpuDrawList *list;
  const GstGpuPlacedGlyph *glyphs;
  gint x;
  gint y;
  /* The list's. */
  gint width;
  gint height;
  gsize stamp;
  /* Says which digits to draw. */
  const gchar *text;
  /* Whether the whole text is in view, so that all of its glyphs are worth rasterising. */
  gboolean whole;
} Pen;

/* Gives a glyph's place in the frame, and sees that the atlas has it. Returns its bitmap, or NULL
 * if it is not to be drawn. */
static inline const GstGpuBitmap *
place (const Pen *pen, const GstGpuPlacedGlyph *placed, gboolean outline, PangoRectangle *area)
{
  GstGpuGlyph *glyph =
      placed->choices ? placed->choices[pen->text[placed->cluster] - '0'] : placed->glyph;
  const GstGpuBitmap *bitmap = &glyph->bitmaps[outline];
  GstGpuDrawList *list = pen->list;

  *area = (PangoRectangle){ pen->x + placed->x + bitmap->area.x,
    pen->y + placed->y + bitmap->area.y, bitmap->area.width, bitmap->area.height };
  if (area->x + area->width <= 0 || area->y + area->height <= 0 || area->x >= pen->width ||
      area->y >= pen->height)
    return NULL;
  return G_LIKELY (bitmap->stamp == pen->stamp) ||
          (!list->error && gst_gpu_glyph_rasterize (glyph, outline, &list->atlas, &list->error))
      ? bitmap
      : NULL;
}

/* Takes a copy of the pen, which then stays in registers. */
static void
add_visible_glyphs (Pen pen, const GstGpuPart *part, gboolean outline, guint32 color)
{
  GstGpuDrawList *list = pen.list;
  GpuDrawGlyph *first = gst_gpu_vector_reserve (&list->glyphs, part->count), *next = first;
  const GstGpuPlacedGlyph *placed = pen.glyphs + part->first, *end = placed + part->count;
  gint x0 = G_MAXSHORT, y0 = G_MAXSHORT, x1 = 0, y1 = 0;

  for (PangoRectangle area; placed < end; placed++) {
    const GstGpuBitmap *bitmap = place (&pen, placed, outline, &area);

    if (!bitmap)
      continue;
    next->box.x0 = area.x;
    next->box.y0 = area.y;
    next->box.x1 = area.x + area.width;
    next->box.y1 = area.y + area.height;
    next->offset = bitmap->offset;
    next++->zero = 0;
    x0 = MIN (x0, area.x);
    y0 = MIN (y0, area.y);
    x1 = MAX (x1, area.x + area.width);
    y1 = MAX (y1, area.y + area.height);
  }

  GpuDrawItem *item =
      gst_gpu_draw_list_append (list, GPU_DRAW_GLYPHS, x0, y0, x1 - x0, y1 - y0, color);
  if (item) {
    item->as.glyphs.offset = (gint) (list->glyphs.length * sizeof *first);
    item->as.glyphs.count = (gshort) (next - first);
    list->glyphs.length += next - first;
  }
}

/* Sees that the atlas has `glyph`, and makes its record for `placed`, if one can hold it. */
static gboolean
keep_glyph (const Pen *pen, const GstGpuPlacedGlyph *placed, GstGpuGlyph *glyph, gboolean outline,
    GpuDrawGlyph *record, GpuDrawBox *around)
{
  const GstGpuBitmap *bitmap = &glyph->bitmaps[outline];
  GstGpuDrawList *list = pen->list;
  gint x = placed->x + bitmap->area.x, y = placed->y + bitmap->area.y;

  if (MIN (x, y) < G_MINSHORT || MAX (x + bitmap->area.width, y + bitmap->area.height) > G_MAXSHORT)
    return FALSE;
  if (bitmap->stamp != pen->stamp &&
      !gst_gpu_glyph_rasterize (glyph, outline, &list->atlas, &list->error))
    return FALSE;
  *record =
      (GpuDrawGlyph){ { x, y, x + bitmap->area.width, y + bitmap->area.height }, bitmap->offset };
  *around = gst_gpu_join_boxes (*around, record->box);
  return TRUE;
}

static gboolean
keep_glyphs (const Pen *pen, GstGpuPart *part, gboolean outline)
{
  GstGpuDrawList *list = pen->list;
  guint n_fixed = part->count - part->n_digits, n_records = n_fixed + 10 * part->n_digits;
  /* Borrowed, and not added to the list. */
  GpuDrawGlyph *records = gst_gpu_vector_reserve (&list->glyphs, n_records);
  GstGpuKeptGlyphs kept = { pen->stamp, .box = { G_MAXSHORT, G_MAXSHORT, G_MINSHORT, G_MINSHORT } };

  for (guint i = 0, seen = 0; i < part->count; i++) {
    const GstGpuPlacedGlyph *placed = &pen->glyphs[part->first + i];

    if (!placed->choices) {
      if (!keep_glyph (pen, placed, placed->glyph, outline, &records[i - seen], &kept.box))
        return FALSE;
      continue;
    }
    GpuDrawGlyph *choices = &records[n_fixed + 10 * seen++];
    for (gint k = 0; k < 10; k++) {
      if (!keep_glyph (pen, placed, placed->choices[k], outline, &choices[k], &kept.box))
        return FALSE;
    }
  }

  gsize size = n_records * sizeof *records;
  guint8 *data = gst_gpu_atlas_append (&list->atlas, size, &kept.offset, &list->error);
  if (!data)
    return FALSE;
  memcpy (data, records, size);
  part->kept[outline] = kept;
  return TRUE;
}

/* A text that is drawn again costs an item for each part, whatever its digits are. */
static inline void
add_glyphs (const Pen *pen, GstGpuPart *part, gboolean outline, guint32 color)
{
  GstGpuDrawList *list = pen->list;
  const GstGpuKeptGlyphs *kept = &part->kept[outline];

  if (!pen->whole || part->n_digits > GPU_DRAW_MOST_DIGITS ||
      (kept->stamp != pen->stamp && (list->error || !keep_glyphs (pen, part, outline)))) {
    add_visible_glyphs (*pen, part, outline, color);
    return;
  }

  GpuDrawItem *item = gst_gpu_draw_list_append (list, GPU_DRAW_GLYPHS, pen->x + kept->box.x0,
      pen->y + kept->box.y0, kept->box.x1 - kept->box.x0, kept->box.y1 - kept->box.y0, color);
  if (!item)
    return;

  guint64 digits = 0;
  for (guint i = part->n_digits; i-- > 0;)
    digits = digits << 4 | (pen->text[part->digits[i]] - '0');
  item->as.glyphs = (GpuDrawGlyphs){ kept->offset, TRUE, part->count - part->n_digits,
    part->n_digits, { (guint32) digits, digits >> 32 }, pen->x, pen->y };
}

static void
add_colored_glyph (const Pen *pen, const GstGpuPart *part, guint32 color)
{
  PangoRectangle area;
  const GstGpuBitmap *bitmap = place (pen, &pen->glyphs[part->first], FALSE, &area);
  GpuDrawItem *item = bitmap ? gst_gpu_draw_list_append (pen->list, GPU_DRAW_PREMULTIPLIED, area.x,
                                   area.y, area.width, area.height, 0)
                             : NULL;

  if (item)
    item->as.picture =
        (GpuDrawPicture){ bitmap->offset, area.width, area.height, .u = item->box.x0 - area.x,
          .v = item->box.y0 - area.y, .du = 1, .dv = 1, .alpha = (gfloat) (color >> 24) / 255 };
}

static void
add_rows (const Pen *pen, const PangoRectangle *area, gint first, gint end, guint32 color)
{
  gint x = PANGO_PIXELS (area->x);
  gint covered =
      MIN (area->y + area->height, (first + 1) * PANGO_SCALE) - MAX (area->y, first * PANGO_SCALE);
  guint32 alpha = PANGO_PIXELS ((color >> 24) * covered);

  gst_gpu_draw_list_add_fill (pen->list, pen->x + x, pen->y + first,
      PANGO_PIXELS (area->x + area->width) - x, end - first, alpha << 24 | (color & 0xffffff));
}

/* An underline covers its first and last rows only in part. */
static void
add_rectangle (const Pen *pen, const PangoRectangle *area, guint32 color)
{
  gint top = PANGO_PIXELS_FLOOR (area->y), bottom = PANGO_PIXELS_CEIL (area->y + area->height) - 1;

  if (area->height > 0)
    add_rows (pen, area, top, top + 1, color);
  if (bottom > top + 1)
    add_rows (pen, area, top + 1, bottom, color);
  if (bottom > top)
    add_rows (pen, area, bottom, bottom + 1, color);
}

static void
add_part (const Pen *pen, GstGpuPart *part, guint32 color)
{
  color = (color & ~part->color_mask) | part->color;
  if (color >> 24 == 0)
    return;
  if (part->kind == GST_GPU_PART_GLYPHS)
    add_glyphs (pen, part, FALSE, color);
  else if (part->kind == GST_GPU_PART_COLORED_GLYPH)
    add_colored_glyph (pen, part, color);
  else
    add_rectangle (pen, &part->rectangle, color);
}

static void
add_shape (GstGpuDrawList *list, const GstGpuShape *shape, const gchar *text, gint x, gint y,
    guint32 color, guint32 outline_color)
{
  if (!shape || list->atlas.stamp == 0)
    return;

  GstGpuPart *parts = (GstGpuPart *) shape->parts->data;
  Pen pen = { list, (const GstGpuPlacedGlyph *) shape->glyphs->data, CLAMP (x, -FAR_AWAY, FAR_AWAY),
    CLAMP (y, -FAR_AWAY, FAR_AWAY), list->width, list->height, list->atlas.stamp, text,
    x >= 0 && y >= 0 && x <= list->width - shape->extents.width &&
        y <= list->height - shape->extents.height };

  for (guint i = 0; i < shape->parts->len; i++) {
    if (parts[i].kind == GST_GPU_PART_BACKGROUND)
      add_part (&pen, &parts[i], 0xff000000);
  }
  for (guint i = 0; outline_color >> 24 && i < shape->parts->len; i++) {
    if (parts[i].kind == GST_GPU_PART_GLYPHS)
      add_glyphs (&pen, &parts[i], TRUE, outline_color);
  }
  for (guint i = 0; i < shape->parts->len; i++) {
    if (parts[i].kind != GST_GPU_PART_BACKGROUND)
      add_part (&pen, &parts[i], color);
  }
}

/**
 * gst_gpu_draw_list_add_text:
 * @list: a list
 * @font: the font
 * @text: UTF-8, in which bad bytes are drawn as U+FFFD
 * @markup: whether @text is Pango markup
 * @x: the left edge of its #GstGpuTextExtents
 * @y: their top edge
 * @color: the colour of text to which markup gives none; emoji take only its alpha
 * @outline_color: the colour of a line around the letters, or 0 for none
 *
 * Adds a text. One that gst_gpu_font_measure() refuses makes gst_gpu_draw_list_run() fail. The list
 * keeps no reference to the font.
 */
void
gst_gpu_draw_list_add_text (GstGpuDrawList *list, GstGpuFont *font, const gchar *text,
    gboolean markup, gint x, gint y, guint32 color, guint32 outline_color)
{
  g_return_if_fail (GST_IS_GPU_DRAW_LIST (list) && GST_IS_GPU_FONT (font) && text);

  const GstGpuShape *shape =
      gst_gpu_font_get_shape (font, text, markup, gst_gpu_draw_list_get_error_slot (list));
  add_shape (list, shape, text, x, y, color, outline_color);
}

/**
 * gst_gpu_draw_list_add_shaped_text:
 * @list: a list
 * @text: the text; one that has not been set adds nothing
 * @x: the left edge of its #GstGpuTextExtents
 * @y: their top edge
 * @color: the colour of text to which markup gives none; emoji take only its alpha
 * @outline_color: the colour of a line around the letters, or 0 for none
 *
 * Does what gst_gpu_draw_list_add_text() does. The list keeps no reference to @text, which may be
 * set anew at once.
 */
void
gst_gpu_draw_list_add_shaped_text (GstGpuDrawList *list, GstGpuShapedText *text, gint x, gint y,
    guint32 color, guint32 outline_color)
{
  g_return_if_fail (GST_IS_GPU_DRAW_LIST (list) && GST_IS_GPU_SHAPED_TEXT (text));

  const GstGpuShape *shape =
      gst_gpu_shaped_text_get_shape (text, gst_gpu_draw_list_get_error_slot (list));
  add_shape (list, shape, text->string->str, x, y, color, outline_color);
}
