/* A text as Pango has laid it out: glyphs and rectangles at whole pixels.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "glyph.h"
#include "kernels/draw-params.h"

#include <gst/gpu/gpu-font.h>

typedef struct
{
  GstGpuGlyph *glyph;
  /* For a digit that may be any of the ten, the glyph of each; else NULL. */
  GstGpuGlyph *const *choices;
  gint x;
  gint y;
  /* The byte of the text that it stands for. */
  gint cluster;
} GstGpuPlacedGlyph;

typedef enum
{
  GST_GPU_PART_BACKGROUND,
  GST_GPU_PART_LINE,
  /* A few neighbours, which become one item. */
  GST_GPU_PART_GLYPHS,
  GST_GPU_PART_COLORED_GLYPH,
} GstGpuPartKind;

/* The records of a part's glyphs, or of their outlines, in an atlas. */
typedef struct
{
  /* That of the atlas. */
  gsize stamp;
  gint offset;
  /* Around any of its glyphs, from the text's corner. */
  GpuDrawBox box;
} GstGpuKeptGlyphs;

typedef struct
{
  GstGpuPartKind kind;
  /* The bits of the text's colour that markup replaces, and their values. */
  guint32 color_mask;
  guint32 color;
  /* In Pango's units. */
  PangoRectangle rectangle;
  guint first;
  guint count;
  /* How many of its glyphs have choices, and the clusters of the first of them. */
  guint n_digits;
  guint16 digits[GPU_DRAW_MOST_DIGITS];
  GstGpuKeptGlyphs kept[2];
} GstGpuPart;

typedef struct
{
  gchar *text;
  GstGpuTextExtents extents;
  /* Of GstGpuPlacedGlyph and GstGpuPart. */
  GArray *glyphs;
  GArray *parts;

  /* Holds the glyphs' choices. NULL unless the shape serves its text with any other digits. */
  GArray *digits;
  gboolean digits_tried;
} GstGpuShape;

/* What shapes texts in one font. */
typedef struct
{
  PangoLayout *layout;
  /* The glyphs that shapes point to. */
  GHashTable *glyphs;
  /* A hash of each font that markup has asked for. Pango keeps some 30 KiB of each for ever. */
  GHashTable *fonts;
  gdouble pen_width;
} GstGpuShaper;

GstGpuShape *gst_gpu_shape_new (
    GstGpuShaper *shaper, const gchar *text, gboolean markup, GError **error);
void gst_gpu_shape_free (GstGpuShape *shape);

/* Whether the shape of a plain text serves it with any other digits too. */
gboolean gst_gpu_shape_takes_any_digits (GstGpuShape *shape, GstGpuShaper *shaper);

/* A font's size in pixels, in a context. */
gdouble gst_gpu_get_pixel_size (PangoContext *context, const PangoFontDescription *description);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuShape, gst_gpu_shape_free)
