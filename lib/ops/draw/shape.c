/* Lays a text out with Pango, and records what a renderer would draw.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "shape.h"

#include "layout.h"

/* Each pixel of an item looks at all of its glyphs, so a part ends at the first gap after some. */
#define ENOUGH_GLYPHS 8
#define MOST_GLYPHS 256

typedef struct
{
  PangoRenderer parent;

  GstGpuShaper *shaper;
  GstGpuShape *shape;
} GstGpuRecorder;

typedef PangoRendererClass GstGpuRecorderClass;

static GType gst_gpu_recorder_get_type (void);
G_DEFINE_TYPE (GstGpuRecorder, gst_gpu_recorder, PANGO_TYPE_RENDERER)

static GstGpuPart *
add_part (PangoRenderer *renderer, GstGpuPartKind kind, PangoRenderPart role)
{
  GstGpuShape *shape = ((GstGpuRecorder *) renderer)->shape;
  const PangoColor *color = pango_renderer_get_color (renderer, role);
  guint32 alpha = pango_renderer_get_alpha (renderer, role);
  GstGpuPart part = { kind, .first = shape->glyphs->len };

  if (color) {
    part.color_mask = 0xffffff;
    part.color = (color->red >> 8) << 16 | (color->green >> 8) << 8 | color->blue >> 8;
  }
  if (alpha) {
    part.color_mask |= 0xff000000;
    part.color |= (alpha >> 8) << 24;
  }
  g_array_append_val (shape->parts, part);
  return &g_array_index (shape->parts, GstGpuPart, shape->parts->len - 1);
}

/* Letters whose outlines may touch stay in one part, where their coverage adds up. */
static gboolean
belongs_to (const GstGpuPart *part, const GstGpuShape *shape, const GstGpuPlacedGlyph *next)
{
  if (!part || part->kind != GST_GPU_PART_GLYPHS || next->glyph->colored ||
      part->count == MOST_GLYPHS)
    return FALSE;

  const GstGpuPlacedGlyph *last =
      &g_array_index (shape->glyphs, GstGpuPlacedGlyph, shape->glyphs->len - 1);
  gint gap = next->x + next->glyph->ink.x - (last->x + last->glyph->ink.x + last->glyph->ink.width);
  return part->count < ENOUGH_GLYPHS || gap < next->glyph->pen_width + 2;
}

static void
record_run (PangoRenderer *renderer, const char *text, PangoGlyphItem *run, int x, int y)
{
  GstGpuRecorder *self = (GstGpuRecorder *) renderer;
  PangoFont *font = run->item->analysis.font;
  GstGpuPart *part = NULL;

  for (gint i = 0; font && i < run->glyphs->num_glyphs; i++) {
    const PangoGlyphInfo *info = &run->glyphs->glyphs[i];
    gint left = x + info->geometry.x_offset, baseline = y + info->geometry.y_offset;
    GstGpuPlacedGlyph placed = {
      gst_gpu_glyph_set_get (
          self->shaper->glyphs, font, info, left, baseline, self->shaper->pen_width),
      NULL,
      PANGO_PIXELS_FLOOR (left),
      PANGO_PIXELS_FLOOR (baseline),
      run->item->offset + run->glyphs->log_clusters[i],
    };

    x += info->geometry.width;
    if (placed.glyph->ink.width <= 0 || placed.glyph->ink.height <= 0)
      continue;
    if (!belongs_to (part, self->shape, &placed))
      part = add_part (renderer,
          placed.glyph->colored ? GST_GPU_PART_COLORED_GLYPH : GST_GPU_PART_GLYPHS,
          PANGO_RENDER_PART_FOREGROUND);
    part->count++;
    g_array_append_val (self->shape->glyphs, placed);
  }
}

static void
record_rectangle (
    PangoRenderer *renderer, PangoRenderPart role, int x, int y, int width, int height)
{
  GstGpuPart *part = add_part (renderer,
      role == PANGO_RENDER_PART_BACKGROUND ? GST_GPU_PART_BACKGROUND : GST_GPU_PART_LINE, role);

  part->rectangle = (PangoRectangle){ x, y, width, height };
}

static void
record_wavy_line (PangoRenderer *renderer, int x, int y, int width, int height)
{
  record_rectangle (renderer, PANGO_RENDER_PART_UNDERLINE, x, y, width, height / 2);
}

static void
gst_gpu_recorder_class_init (GstGpuRecorderClass *klass)
{
  klass->draw_glyph_item = record_run;
  klass->draw_rectangle = record_rectangle;
  klass->draw_error_underline = record_wavy_line;
}

static void
gst_gpu_recorder_init (GstGpuRecorder *self)
{
}

gdouble
gst_gpu_get_pixel_size (PangoContext *context, const PangoFontDescription *description)
{
  gdouble size = pango_units_to_double (pango_font_description_get_size (description));

  return pango_font_description_get_size_is_absolute (description)
      ? size
      : size * pango_cairo_context_get_resolution (context) / 72;
}

GstGpuShape *
gst_gpu_shape_new (GstGpuShaper *shaper, const gchar *text, gboolean markup, GError **error)
{
  PangoRectangle logical;

  if (!gst_gpu_shaper_set_text (shaper, text, markup, error))
    return NULL;

  GstGpuShape *shape = g_new0 (GstGpuShape, 1);
  shape->text = g_strdup (text);
  shape->glyphs = g_array_new (FALSE, FALSE, sizeof (GstGpuPlacedGlyph));
  shape->parts = g_array_new (FALSE, FALSE, sizeof (GstGpuPart));
  pango_layout_get_pixel_extents (shaper->layout, NULL, &logical);
  shape->extents = (GstGpuTextExtents){ logical.width, logical.height,
    PANGO_PIXELS (pango_layout_get_baseline (shaper->layout)) - logical.y };

  GstGpuRecorder *recorder = g_object_new (gst_gpu_recorder_get_type (), NULL);
  recorder->shaper = shaper;
  recorder->shape = shape;
  pango_renderer_draw_layout (
      &recorder->parent, shaper->layout, -logical.x * PANGO_SCALE, -logical.y * PANGO_SCALE);
  g_object_unref (recorder);
  return shape;
}

void
gst_gpu_shape_free (GstGpuShape *shape)
{
  g_clear_pointer (&shape->digits, g_array_unref);
  g_array_unref (shape->glyphs);
  g_array_unref (shape->parts);
  g_free (shape->text);
  g_free (shape);
}
