/* The gpurectfill element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gpurectfill
 *
 * Fills, outlines, blurs or pixelates fixed rectangles and then the buffer's objects. With nothing
 * to draw, buffers pass through untouched. If a rectangle cannot be drawn, no frame passes.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! gpurectfill mode=pixelate rects="<<40,60,200,120>>" ! fakesink
 * ```
 */

#include "drawer.h"
#include "palette.h"

#include <math.h>

/* Coordinates are cut off here, where no outline's width reaches back into a frame. */
#define FAR_AWAY (G_MAXINT / 4.0)
/* A decimal fraction of the frame, such as 0.1 of 640, is a whole pixel but for this. */
#define ROUNDING_ERROR 1e-6

typedef enum
{
  UNITS_PIXELS,
  UNITS_FRACTION,
} Units;

typedef enum
{
  MODE_FILL,
  MODE_OUTLINE,
  MODE_FILL_OUTLINE,
  MODE_BLUR,
  MODE_PIXELATE,
} Mode;

#define MEMBER(name) GST_GPU_MEMBER (GstGpuRectFill, name)

G_DECLARE_FINAL_TYPE (GstGpuRectFill, gst_gpu_rect_fill, GST, GPU_RECT_FILL, GstGpuDrawer)

struct _GstGpuRectFill
{
  GstGpuDrawer parent;

  const GValue *rects;
  Units units;
  Mode mode;
  guint32 color;
  GstGpuColorBy color_by;
  gint line_width;
  gint strength;

  /* Four doubles for each of `rects`. */
  GArray *boxes;
  gboolean invisible;
  gboolean met_unlabelled;
};

G_DEFINE_TYPE (GstGpuRectFill, gst_gpu_rect_fill, GST_TYPE_GPU_DRAWER)
GST_ELEMENT_REGISTER_DECLARE (gpurectfill);
GST_ELEMENT_REGISTER_DEFINE (
    gpurectfill, "gpurectfill", GST_RANK_NONE, gst_gpu_rect_fill_get_type ());

static gboolean
read_rects (GArray *rects, const GValue *list, GError **error)
{
  g_array_set_size (rects, 0);
  for (guint i = 0; i < gst_value_array_get_size (list); i++) {
    const GValue *entry = gst_value_array_get_value (list, i);
    gdouble numbers[4];

    if (!GST_VALUE_HOLDS_ARRAY (entry) || gst_value_array_get_size (entry) != 4)
      return gst_gpu_refuse_property (
          error, "rects must be like <<x,y,width,height>,...>, and entry %u is not", i + 1);
    for (guint k = 0; k < 4; k++) {
      numbers[k] = gst_gpu_value_get_number (gst_value_array_get_value (entry, k));
      if (!isfinite (numbers[k]))
        return gst_gpu_refuse_property (
            error, "entry %u of rects holds something that is not a finite number", i + 1);
    }
    if (numbers[2] < 0 || numbers[3] < 0)
      return gst_gpu_refuse_property (error, "entry %u of rects has a negative size", i + 1);
    g_array_append_vals (rects, numbers, 1);
  }
  return TRUE;
}

static gboolean
gst_gpu_rect_fill_apply (GstGpuFilter *filter, GError **error)
{
  GstGpuRectFill *self = GST_GPU_RECT_FILL (filter);
  guint32 color = self->color;
  gboolean invisible = color >> 24 == 0 && self->mode < MODE_BLUR;

  if (invisible && !self->invisible)
    GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS,
        ("color is 0x%08x, whose alpha of 0 hides nothing; opaque is 0x%08x", color,
            color | 0xff000000),
        (NULL));
  self->invisible = invisible;

  return !gst_gpu_filter_changed (filter, &self->rects) ||
      read_rects (self->boxes, self->rects, error);
}

static void
add_box (GstGpuRectFill *self, gint x, gint y, gint width, gint height, guint32 color)
{
  GstGpuDrawList *list = self->parent.list;

  if (self->mode == MODE_BLUR || self->mode == MODE_PIXELATE)
    gst_gpu_draw_list_add_mask (list, x, y, width, height,
        self->mode == MODE_BLUR ? GST_GPU_MASK_BLUR : GST_GPU_MASK_PIXELATE, self->strength);
  if (self->mode == MODE_FILL || self->mode == MODE_FILL_OUTLINE)
    gst_gpu_draw_list_add_fill (list, x, y, width, height, color);
  if (self->mode == MODE_OUTLINE || self->mode == MODE_FILL_OUTLINE)
    gst_gpu_draw_list_add_outline (list, x, y, width, height, self->line_width,
        self->mode == MODE_OUTLINE ? color : color | 0xff000000);
}

/* Gives the pixels that a span touches, so that a mask never falls short. */
static void
round_outwards (gdouble start, gdouble length, gdouble unit, gint *first, gint *count)
{
  gdouble from = floor (start * unit + ROUNDING_ERROR),
          to = ceil ((start + length) * unit - ROUNDING_ERROR);

  *first = (gint) CLAMP (from, -FAR_AWAY, FAR_AWAY);
  *count = length > 0 ? (gint) CLAMP (to, -FAR_AWAY, FAR_AWAY) - *first : 0;
}

static gboolean
gst_gpu_rect_fill_compose (GstGpuDrawer *drawer, GstBuffer *buffer, GError **error)
{
  GstGpuRectFill *self = GST_GPU_RECT_FILL (drawer);
  const GstGpuImageInfo *info = &drawer->parent.in_info;
  gboolean fraction = self->units == UNITS_FRACTION;

  for (guint i = 0; i < self->boxes->len; i++) {
    const gdouble *rect = &g_array_index (self->boxes, gdouble, 4 * i);
    gint x, y, width, height;

    round_outwards (rect[0], rect[2], fraction ? info->width : 1, &x, &width);
    round_outwards (rect[1], rect[3], fraction ? info->height : 1, &y, &height);
    add_box (self, x, y, width, height, self->color);
  }

  gboolean has_warned = self->met_unlabelled;
  g_autoptr (GArray) objects =
      gst_gpu_selection_get_objects (&drawer->selection, buffer, &self->met_unlabelled);
  if (self->met_unlabelled && !has_warned)
    GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS,
        ("classes=%s leaves out objects that have no label; unset it to cover them",
            drawer->selection.classes),
        (NULL));
  for (guint i = 0; i < objects->len; i++) {
    const GstGpuObject *object = &g_array_index (objects, GstGpuObject, i);

    add_box (self, object->x, object->y, object->width, object->height,
        gst_gpu_palette_pick (self->color_by, object, self->color));
  }
  return TRUE;
}

static void
gst_gpu_rect_fill_finalize (GObject *object)
{
  g_array_unref (GST_GPU_RECT_FILL (object)->boxes);

  G_OBJECT_CLASS (gst_gpu_rect_fill_parent_class)->finalize (object);
}

static void
gst_gpu_rect_fill_class_init (GstGpuRectFillClass *klass)
{
  static const GEnumValue units[] = {
    { UNITS_PIXELS, "Pixels", "pixels" },
    { UNITS_FRACTION, "Fractions of the frame, rounded outwards", "fraction" },
    { 0 },
  };
  static const GEnumValue modes[] = {
    { MODE_FILL, "Fill with the colour", "fill" },
    { MODE_OUTLINE, "A line inside the edge", "outline" },
    { MODE_FILL_OUTLINE, "Fill, with an opaque outline", "fill-outline" },
    { MODE_BLUR, "Blur", "blur" },
    { MODE_PIXELATE, "Replace each square cell by its mean", "pixelate" },
    { 0 },
  };
  GstGpuDrawerClass *drawer_class = GST_GPU_DRAWER_CLASS (klass);
  const GstGpuProperty table[] = {
    { MEMBER (rects),
        gst_gpu_param_spec_numbers (
            "rects", "Rectangles", "Fixed rectangles, as <<x,y,width,height>,...>") },
    { MEMBER (units),
        g_param_spec_enum ("units", "Units", "What the numbers in rects count",
            gst_gpu_register_enum ("GstGpuRectUnits", units), UNITS_PIXELS, GST_GPU_PARAM_FLAGS) },
    { MEMBER (mode),
        g_param_spec_enum ("mode", "Mode", "What to do to each rectangle",
            gst_gpu_register_enum ("GstGpuRectMode", modes), MODE_FILL, GST_GPU_PARAM_FLAGS) },
    { MEMBER (color),
        gst_gpu_param_spec_color ("color", "Colour",
            "The colour as 0xAARRGGBB; blur and pixelate ignore it", 0xff00ff00) },
    { MEMBER (color_by),
        gst_gpu_param_spec_color_by ("Colour objects from a palette, with the alpha of color") },
    { MEMBER (line_width),
        g_param_spec_int ("line-width", "Line width",
            "An outline's thickness in pixels, inside the rectangle", 0, GST_GPU_MAX_SIZE, 2,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (strength),
        g_param_spec_int ("strength", "Strength",
            "The blur's radius or the cells' size in pixels; 0 is an eighth of the longer side", 0,
            G_MAXINT, 0, GST_GPU_PARAM_FLAGS) },
  };

  G_OBJECT_CLASS (klass)->finalize = gst_gpu_rect_fill_finalize;
  gst_gpu_drawer_install_properties (klass, 0, table, G_N_ELEMENTS (table), TRUE);
  GST_GPU_FILTER_CLASS (klass)->apply = gst_gpu_rect_fill_apply;
  drawer_class->compose = gst_gpu_rect_fill_compose;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "GPU boxes and privacy masks",
      "Filter/Editor/Video/Hardware",
      "Fills, outlines, blurs or pixelates the rectangles in rects and the objects in each "
      "buffer's metadata, on a CUDA or OpenCL device",
      GST_GPU_AUTHORS);
}

static void
gst_gpu_rect_fill_init (GstGpuRectFill *self)
{
  self->boxes = g_array_new (FALSE, FALSE, sizeof (gdouble[4]));
}
