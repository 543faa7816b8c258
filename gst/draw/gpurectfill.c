/* The gpurectfill element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gpurectfill
 *
 * Fills, outlines, blurs or pixelates fixed rectangles, polygons and then the buffer's objects.
 * With nothing to draw, buffers pass through untouched. If a shape cannot be drawn, no frame
 * passes.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! gpurectfill mode=pixelate rects="<<40,60,200,120>>" ! fakesink
 * ```
 */

#include "common/object-loss.h"
#include "drawer.h"
#include "edges.h"
#include "palette.h"
#include "points.h"

#include <math.h>

/* Coordinates are cut off here, where no outline's width reaches back into a frame. */
#define FAR_AWAY (G_MAXINT / 4.0)
/* A decimal fraction of the frame, such as 0.1 of 640, is a whole pixel but for this. */
#define ROUNDING_ERROR 1e-6
#define WIDEST_MARGIN 10

typedef enum
{
  SHAPE_BOX,
  SHAPE_ORIENTED,
  SHAPE_ELLIPSE,
  SHAPE_MASK,
} Shape;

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
  gdouble x;
  gdouble y;
  gdouble width;
  gdouble height;
  const GValue *polygons;
  GstGpuUnits units;
  Shape shape;
  gdouble margin;
  Mode mode;
  guint32 color;
  GstGpuColorBy color_by;
  gint line_width;
  gint strength;

  /* Four doubles for each of `rects`. */
  GArray *boxes;
  /* The points of each of `polygons`. */
  GPtrArray *corners;
  /* Of the shape at hand. */
  GArray *edges;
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

  return (!gst_gpu_filter_changed (filter, &self->rects) ||
             read_rects (self->boxes, self->rects, error)) &&
      (!gst_gpu_filter_changed (filter, &self->polygons) ||
          gst_gpu_read_paths (&self->corners, self->polygons, "polygons", 3, error));
}

static GstGpuMask
get_mask (const GstGpuRectFill *self)
{
  return self->mode == MODE_BLUR ? GST_GPU_MASK_BLUR : GST_GPU_MASK_PIXELATE;
}

static void
add_box (GstGpuRectFill *self, gint x, gint y, gint width, gint height, guint32 color)
{
  GstGpuDrawList *list = self->parent.list;

  if (self->mode == MODE_BLUR || self->mode == MODE_PIXELATE)
    gst_gpu_draw_list_add_mask (list, x, y, width, height, get_mask (self), self->strength);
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

static void
add_rect (GstGpuRectFill *self, const gdouble rect[4], const gdouble scale[2], guint32 color)
{
  gint x, y, width, height;

  round_outwards (rect[0], rect[2], scale[0], &x, &width);
  round_outwards (rect[1], rect[3], scale[1], &y, &height);
  add_box (self, x, y, width, height, color);
}

/* Draws what the edges so far enclose, and empties them. */
static void
add_area (GstGpuRectFill *self, gdouble grow, guint32 color)
{
  GstGpuDrawList *list = self->parent.list;

  if (self->mode == MODE_BLUR || self->mode == MODE_PIXELATE)
    gst_gpu_draw_list_add_area_mask (
        list, GST_GPU_EDGES (self->edges), grow, get_mask (self), self->strength);
  if (self->mode == MODE_FILL || self->mode == MODE_FILL_OUTLINE)
    gst_gpu_draw_list_add_area_fill (list, GST_GPU_EDGES (self->edges), grow, color);
  if (self->mode == MODE_OUTLINE || self->mode == MODE_FILL_OUTLINE)
    gst_gpu_draw_list_add_area_outline (list, GST_GPU_EDGES (self->edges), grow, self->line_width,
        self->mode == MODE_OUTLINE ? color : color | 0xff000000);
  g_array_set_size (self->edges, 0);
}

static gboolean
hides (const GstGpuRectFill *self)
{
  return self->mode >= MODE_BLUR || (self->mode != MODE_OUTLINE && self->color >> 24 == 0xff);
}

/* Where to draw an object's shape: so far from its own place, and so many pixels larger. */
typedef struct
{
  gdouble right;
  gdouble down;
  gdouble grow;
} Offset;

/* These two fail where the object's upright box must stand in. */
static gboolean
add_turned_shape (
    GstGpuRectFill *self, const GstGpuDetection *detection, Offset offset, guint32 color)
{
  gdouble x1, y1, x2, y2, half = 0.5 + self->margin;

  gst_gpu_detection_get_box (detection, &x1, &y1, &x2, &y2);
  const GstGpuExtent extent = { (x1 + x2) / 2 + offset.right, (y1 + y2) / 2 + offset.down,
    (x2 - x1) * half, (y2 - y1) * half, gst_gpu_detection_get_angle (detection) };
  if (!(x1 < x2 && y1 < y2 && isfinite (extent.angle)) ||
      MAX (extent.half_width, extent.half_height) > FAR_AWAY ||
      (self->shape == SHAPE_ORIENTED && extent.angle == 0))
    return FALSE;

  if (self->shape == SHAPE_ELLIPSE)
    gst_gpu_edges_add_ellipse (self->edges, &extent);
  else
    gst_gpu_edges_add_box (self->edges, &extent);
  add_area (self, offset.grow, color);
  return TRUE;
}

/* Spares the host the tracing of its border, where the device can do without. */
static gboolean
add_cells (GstGpuRectFill *self, const GstGpuExtent *box, const GstGpuCells *cells, guint32 color)
{
  if (self->mode == MODE_OUTLINE || self->mode == MODE_FILL_OUTLINE ||
      MAX (fabs (box->x) + box->half_width, fabs (box->y) + box->half_height) > FAR_AWAY)
    return FALSE;

  /* A buffer's boxes are whole pixels. */
  gint x = (gint) (box->x - box->half_width), width = (gint) (2 * box->half_width);
  gint y = (gint) (box->y - box->half_height), height = (gint) (2 * box->half_height);
  return self->mode == MODE_FILL
      ? gst_gpu_draw_list_add_cells_fill (self->parent.list, x, y, width, height, cells, color)
      : gst_gpu_draw_list_add_cells_mask (
            self->parent.list, x, y, width, height, cells, get_mask (self), self->strength);
}

/* Stretching a mask would uncover parts of it, so the margin goes all around its border. */
static gboolean
add_object_mask (
    GstGpuRectFill *self, const GstGpuDetection *detection, Offset offset, guint32 color)
{
  const GstGpuCells *cells = gst_gpu_detection_get_cells (detection);
  gdouble x1, y1, x2, y2;

  gst_gpu_detection_get_bounds (detection, &x1, &y1, &x2, &y2);
  const GstGpuExtent box = { (x1 + x2) / 2 + offset.right, (y1 + y2) / 2 + offset.down,
    (x2 - x1) / 2, (y2 - y1) / 2 };
  gdouble grow = self->margin * MAX (x2 - x1, y2 - y1) + offset.grow;

  if (cells && grow == 0 && add_cells (self, &box, cells, color))
    return TRUE;

  gint columns, rows;
  GBytes *bytes = gst_gpu_detection_get_mask (detection, &columns, &rows);
  if (!bytes || grow > GST_GPU_MAX_LINE_WIDTH ||
      !gst_gpu_edges_add_cells (
          self->edges, g_bytes_get_data (bytes, NULL), columns, rows, &box, !hides (self)))
    return FALSE;
  add_area (self, grow, color);
  return TRUE;
}

static gboolean
add_shape (GstGpuRectFill *self, const GstGpuDetection *detection, Offset offset, guint32 color)
{
  return self->shape != SHAPE_BOX &&
      (self->shape == SHAPE_MASK ? add_object_mask : add_turned_shape) (
          self, detection, offset, color);
}

/* Boxes are x1, y1, x2 and y2. A mask's margin is the same on every side. */
static void
grow_by_margin (const GstGpuRectFill *self, gdouble box[4], gboolean as_mask)
{
  const gdouble size[2] = { box[2] - box[0], box[3] - box[1] };

  for (gint axis = 0; axis < 2; axis++) {
    gdouble margin = self->margin * (as_mask ? MAX (size[0], size[1]) : size[axis]);

    box[axis] -= margin;
    box[2 + axis] += margin;
  }
}

static void
add_corners (GstGpuRectFill *self, const gdouble box[4], guint32 color)
{
  add_rect (self, (gdouble[]){ box[0], box[1], box[2] - box[0], box[3] - box[1] },
      (gdouble[]){ 1, 1 }, color);
}

/* Fails if the object does not show all that was seen, since the frame's edge has cut it short. */
static gboolean
add_shape_where_seen (GstGpuRectFill *self, const GstGpuDetection *detection, const gdouble now[4],
    const gdouble seen[4], guint32 color)
{
  /* A resize rounds each box and mask outwards by itself, so the two may differ by a pixel. */
  gdouble doubt = G_SQRT2 * (1.5 + self->margin);
  gdouble shifts[4];

  for (gint i = 0; i < 4; i++)
    shifts[i] = seen[i] - now[i];
  return fabs (shifts[2] - shifts[0]) <= 1 && fabs (shifts[3] - shifts[1]) <= 1 &&
      add_shape (self, detection,
          (Offset){ (shifts[0] + shifts[2]) / 2, (shifts[1] + shifts[3]) / 2, doubt }, color);
}

/* What hides an object that a tracker has moved also hides where it was last seen. */
static void
add_whole_object (GstGpuRectFill *self, const GstGpuDetection *detection, guint32 color)
{
  gdouble now[4], seen[4];
  gboolean moved = hides (self) &&
      gst_gpu_detection_get_last_seen (detection, &seen[0], &seen[1], &seen[2], &seen[3]);
  gboolean shaped = add_shape (self, detection, (Offset){ 0 }, color);

  if (shaped && !moved)
    return;
  gst_gpu_detection_get_bounds (detection, &now[0], &now[1], &now[2], &now[3]);
  if (shaped && add_shape_where_seen (self, detection, now, seen, color))
    return;

  grow_by_margin (self, now, FALSE);
  if (moved) {
    grow_by_margin (self, seen, shaped && self->shape == SHAPE_MASK);
    for (gint i = 0; i < 4; i++)
      now[i] = i < 2 ? MIN (now[i], seen[i]) : MAX (now[i], seen[i]);
  }
  add_corners (self, now, color);
}

static void
add_plain_object (GstGpuRectFill *self, const GstGpuObject *object, guint32 color)
{
  if (self->margin == 0) {
    add_box (self, object->x, object->y, object->width, object->height, color);
    return;
  }

  gdouble box[4] = { object->x, object->y, (gdouble) object->x + object->width,
    (gdouble) object->y + object->height };
  grow_by_margin (self, box, FALSE);
  add_corners (self, box, color);
}

/* `shape` may be NULL. */
static void
add_object (const GstGpuObject *object, const GstGpuDetection *shape, gpointer element)
{
  GstGpuRectFill *self = element;
  guint32 color = gst_gpu_palette_pick (self->color_by, object, self->color);

  if (shape && (object->may_have_shape || self->shape == SHAPE_ELLIPSE))
    add_whole_object (self, shape, color);
  else
    add_plain_object (self, object, color);
}

/* Whether there is more to draw than each object's region. */
static gboolean
needs_whole (const GstGpuRectFill *self, const GArray *objects)
{
  if (self->shape == SHAPE_ELLIPSE)
    return TRUE;
  if (self->shape == SHAPE_BOX && self->margin == 0 && !hides (self))
    return FALSE;
  for (guint i = 0; i < objects->len; i++) {
    if (g_array_index (objects, GstGpuObject, i).may_have_shape)
      return TRUE;
  }
  return FALSE;
}

static gboolean
gst_gpu_rect_fill_compose (GstGpuDrawer *drawer, GstBuffer *buffer, GError **error)
{
  GstGpuRectFill *self = GST_GPU_RECT_FILL (drawer);
  gdouble scale[2];

  gst_gpu_units_get_scale (self->units, &drawer->parent.in_info, scale);
  for (guint i = 0; i < self->boxes->len; i++)
    add_rect (self, &g_array_index (self->boxes, gdouble, 4 * i), scale, self->color);
  add_rect (self, (gdouble[]){ self->x, self->y, self->width, self->height }, scale, self->color);
  for (guint i = 0; i < self->corners->len; i++) {
    gst_gpu_edges_add_path (self->edges, self->corners->pdata[i], scale, TRUE);
    add_area (self, 0, self->color);
  }

  gboolean has_warned = self->met_unlabelled;
  g_autoptr (GArray) objects =
      gst_gpu_selection_get_objects (&drawer->selection, buffer, &self->met_unlabelled);
  if (self->met_unlabelled && !has_warned)
    GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS,
        ("classes=%s leaves out objects that have no label; unset it to cover them",
            drawer->selection.classes),
        (NULL));

  const GstGpuObject *all = (const GstGpuObject *) objects->data;
  if (needs_whole (self, objects)) {
    gst_gpu_buffer_foreach_shape (buffer, all, objects->len, add_object, self);
  } else {
    for (guint i = 0; i < objects->len; i++)
      add_object (&all[i], NULL, self);
  }
  return TRUE;
}

static gboolean
gst_gpu_rect_fill_sink_event (GstBaseTransform *base, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    gst_gpu_pad_check_for_object_loss (base->sinkpad);
  return GST_BASE_TRANSFORM_CLASS (gst_gpu_rect_fill_parent_class)->sink_event (base, event);
}

static void
gst_gpu_rect_fill_finalize (GObject *object)
{
  GstGpuRectFill *self = GST_GPU_RECT_FILL (object);

  g_array_unref (self->boxes);
  g_array_unref (self->edges);
  g_clear_pointer (&self->corners, g_ptr_array_unref);

  G_OBJECT_CLASS (gst_gpu_rect_fill_parent_class)->finalize (object);
}

static void
gst_gpu_rect_fill_class_init (GstGpuRectFillClass *klass)
{
  static const GEnumValue shapes[] = {
    { SHAPE_BOX, "The upright box around it", "box" },
    { SHAPE_ORIENTED, "Its box, turned by its angle", "oriented" },
    { SHAPE_ELLIPSE, "The ellipse in its turned box", "ellipse" },
    { SHAPE_MASK, "Its mask, or else its upright box", "mask" },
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
    { MEMBER (x),
        g_param_spec_double ("x", "X", "The left edge of one more rectangle", -FAR_AWAY, FAR_AWAY,
            0, GST_GPU_PARAM_FLAGS) },
    { MEMBER (y),
        g_param_spec_double ("y", "Y", "The top edge of one more rectangle", -FAR_AWAY, FAR_AWAY, 0,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (width),
        g_param_spec_double ("width", "Width", "The width of one more rectangle", 0, FAR_AWAY, 0,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (height),
        g_param_spec_double ("height", "Height", "The height of one more rectangle", 0, FAR_AWAY, 0,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (polygons),
        gst_gpu_param_spec_numbers (
            "polygons", "Polygons", "Fixed polygons, as <<x1,y1,x2,y2,x3,y3,...>,...>") },
    { MEMBER (units),
        gst_gpu_param_spec_units ("What rects, polygons, x, y, width and height count") },
    { MEMBER (shape),
        g_param_spec_enum ("shape", "Shape", "What to draw of each object",
            gst_gpu_register_enum ("GstGpuRectShape", shapes), SHAPE_BOX, GST_GPU_PARAM_FLAGS) },
    { MEMBER (margin),
        g_param_spec_double ("margin", "Margin",
            "Grow each object by this share of its size on every side", 0, WIDEST_MARGIN, 0,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (mode),
        g_param_spec_enum ("mode", "Mode", "What to do to each shape",
            gst_gpu_register_enum ("GstGpuRectMode", modes), MODE_FILL, GST_GPU_PARAM_FLAGS) },
    { MEMBER (color),
        gst_gpu_param_spec_color ("color", "Colour",
            "The colour as 0xAARRGGBB; blur and pixelate ignore it", 0xff00ff00) },
    { MEMBER (color_by),
        gst_gpu_param_spec_color_by ("Colour objects from a palette, with the alpha of color") },
    { MEMBER (line_width),
        g_param_spec_int ("line-width", "Line width",
            "An outline's thickness in pixels, inside the shape", 0, GST_GPU_MAX_SIZE, 2,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (strength),
        g_param_spec_int ("strength", "Strength",
            "The blur's radius or the cells' size in pixels; 0 is an eighth of the longer side", 0,
            G_MAXINT, 0, GST_GPU_PARAM_FLAGS) },
  };

  G_OBJECT_CLASS (klass)->finalize = gst_gpu_rect_fill_finalize;
  gst_gpu_drawer_install_properties (klass, 0, table, G_N_ELEMENTS (table), TRUE);
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_gpu_rect_fill_sink_event;
  GST_GPU_FILTER_CLASS (klass)->apply = gst_gpu_rect_fill_apply;
  drawer_class->compose = gst_gpu_rect_fill_compose;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "GPU boxes and privacy masks",
      "Filter/Editor/Video/Hardware",
      "Fills, outlines, blurs or pixelates rectangles, polygons and the objects in each "
      "buffer's metadata, on a CUDA or OpenCL device",
      GST_GPU_AUTHORS);
}

static void
gst_gpu_rect_fill_init (GstGpuRectFill *self)
{
  self->boxes = g_array_new (FALSE, FALSE, sizeof (gdouble[4]));
  self->edges = gst_gpu_edges_new ();
}
