/* Lines and areas: rectangles and masks that are cut to a figure of straight edges.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "list.h"

#include <math.h>

#define MOST_RECORDS (1 << 22)
/* Up to here, a double still tells where in a pixel an edge passes. */
#define FARTHEST 1e13
/* Keeps what is added to a position in the range of an int. */
#define FAR_AWAY (G_MAXINT / 4.0)
/* The kernel looks at squares of up to three pixels. */
#define SLACK 2

G_STATIC_ASSERT (sizeof (GpuDrawFigure) == sizeof (GpuDrawEdge));
G_STATIC_ASSERT (offsetof (GpuDrawCut, figure) >= sizeof (GpuDrawGlyphs));

typedef struct
{
  const gdouble *numbers;
  guint n_numbers;
  gint style;
  gdouble grow;
  gdouble line_width;
} Figure;

/* Unlike fmin() and fmax(), this is inlined. */
static inline gdouble
limit (gdouble value, gdouble least, gdouble most)
{
  return CLAMP (value, least, most);
}

static gboolean
is_width (gdouble pixels)
{
  return pixels >= 0 && pixels <= GST_GPU_MAX_LINE_WIDTH;
}

/* Gives the pixels that it may touch. Fails if it has no edges, or is refused. */
static gboolean
find_bounds (GstGpuDrawList *list, const Figure *figure, GstVideoRectangle *bounds)
{
  gdouble least[2] = { FAR_AWAY, FAR_AWAY }, most[2] = { -FAR_AWAY, -FAR_AWAY };
  GError **error = gst_gpu_draw_list_get_error_slot (list);

  if (figure->n_numbers % 4 != 0)
    return gst_gpu_refuse (error, "a shape's edges take four numbers each: x1, y1, x2 and y2");
  if (!is_width (figure->grow) || !is_width (figure->line_width))
    return gst_gpu_refuse (error, "a shape's line width and growth must be from 0 to %d pixels",
        GST_GPU_MAX_LINE_WIDTH);
  for (guint i = 0; i < figure->n_numbers; i++) {
    if (!isfinite (figure->numbers[i]))
      return gst_gpu_refuse (error, "edge %u of a shape is not finite", i / 4);

    /* As the kernel sees it, where a decimal fraction of the frame is a whole pixel. */
    gdouble number = (gfloat) limit (figure->numbers[i], -FAR_AWAY, FAR_AWAY);
    least[i % 2] = MIN (least[i % 2], number);
    most[i % 2] = MAX (most[i % 2], number);
  }
  bounds->x = (gint) floor (least[0] - figure->grow);
  bounds->y = (gint) floor (least[1] - figure->grow);
  bounds->w = (gint) ceil (most[0] + figure->grow) - bounds->x;
  bounds->h = (gint) ceil (most[1] + figure->grow) - bounds->y;
  return figure->n_numbers > 0;
}

static void
keep_edge (GstGpuDrawList *list, const gdouble *from, const gdouble *to, const gdouble *window)
{
  *gst_gpu_vector_reserve (&list->edges, 1) = (GpuDrawEdge){
    (gfloat) limit (from[0], window[0], window[2]), (gfloat) limit (from[1], window[1], window[3]),
    (gfloat) limit (to[0], window[0], window[2]), (gfloat) limit (to[1], window[1], window[3])
  };
  list->edges.length++;
}

/* What lies outside the window is pressed onto its sides, which keeps loops closed and floats
 * exact enough. */
static void
clip_edge (GstGpuDrawList *list, const gdouble *numbers, const gdouble *window)
{
  gdouble ends[4], cuts[4];
  gint n_cuts = 0;

  for (gint i = 0; i < 4; i++)
    ends[i] = limit (numbers[i], -FARTHEST, FARTHEST);
  for (gint side = 0; side < 4; side++) {
    gdouble start = ends[side % 2] - window[side], end = ends[2 + side % 2] - window[side];

    if ((start < 0) == (end < 0))
      continue;

    gdouble cut = start / (start - end);
    gint place = n_cuts++;
    for (; place > 0 && cuts[place - 1] > cut; place--)
      cuts[place] = cuts[place - 1];
    cuts[place] = cut;
  }

  gdouble from[2] = { ends[0], ends[1] };
  for (gint i = 0; i < n_cuts; i++) {
    const gdouble to[2] = { ends[0] + cuts[i] * (ends[2] - ends[0]),
      ends[1] + cuts[i] * (ends[3] - ends[1]) };

    keep_edge (list, from, to, window);
    memcpy (from, to, sizeof from);
  }
  keep_edge (list, from, ends + 2, window);
}

/* The bands of the box that the edge matters in, counted from the box's first. */
static void
find_bands (const GpuDrawEdge *edge, gdouble reach, GpuDrawBox box, gint *first, gint *end)
{
  gdouble top = MIN (edge->y0, edge->y1) - reach, bottom = MAX (edge->y0, edge->y1) + reach;

  *first = (gint) limit (top, box.y0, box.y1 - 1) / GPU_DRAW_BAND - box.y0 / GPU_DRAW_BAND;
  *end = (gint) limit (bottom, box.y0, box.y1 - 1) / GPU_DRAW_BAND - box.y0 / GPU_DRAW_BAND + 1;
  if (bottom < box.y0 || top > box.y1)
    *end = *first;
}

/* Sorts the clipped edges into the bands of the list's last item, and cuts that to them. */
static void
store_figure (GstGpuDrawList *list, const Figure *figure, gdouble reach)
{
  GpuDrawItem *item = &list->items.data[list->items.length - 1];
  gint first_band = item->box.y0 / GPU_DRAW_BAND, first, end;
  gint n_bands = (item->box.y1 - 1) / GPU_DRAW_BAND + 1 - first_band;
  gsize heading = 1 + GST_ROUND_UP_4 (n_bands + 1) / 4, total = heading;
  GpuDrawEdge *records = gst_gpu_vector_reserve (&list->figures, heading);
  gint *starts = memset (records + 1, 0, (heading - 1) * sizeof *records);

  for (gsize i = 0; i < list->edges.length && total <= MOST_RECORDS; i++) {
    find_bands (&list->edges.data[i], reach, item->box, &first, &end);
    total += end - first;
    for (gint band = first; band < end; band++)
      starts[band]++;
  }
  if (list->figures.length + total > MOST_RECORDS) {
    gst_gpu_refuse (gst_gpu_draw_list_get_error_slot (list),
        "the shapes of one frame exceed the limit of %d edges", MOST_RECORDS);
    return;
  }

  /* Each band is filled from its end, which leaves its start. */
  starts[0] += (gint) heading;
  for (gint band = 1; band <= n_bands; band++)
    starts[band] += starts[band - 1];
  records = gst_gpu_vector_reserve (&list->figures, total);
  starts = (gint *) (records + 1);
  for (gsize i = 0; i < list->edges.length; i++) {
    find_bands (&list->edges.data[i], reach, item->box, &first, &end);
    for (gint band = first; band < end; band++)
      records[--starts[band]] = list->edges.data[i];
  }

  const GpuDrawFigure header = { figure->style, first_band, (gfloat) figure->grow,
    (gfloat) figure->line_width };
  memcpy (records, &header, sizeof header);
  item->as.cut.figure = (gint) list->figures.length + 1;
  list->figures.length += total;
}

static void
cut_last_item (GstGpuDrawList *list, const Figure *figure)
{
  gdouble reach = MAX (figure->grow, figure->line_width - figure->grow) + SLACK;
  const gdouble window[4] = { -reach, -reach, list->width + reach, list->height + reach };

  list->edges.length = 0;
  for (guint i = 0; i < figure->n_numbers; i += 4)
    clip_edge (list, figure->numbers + i, window);
  store_figure (list, figure, reach);
}

static void
add_colored (GstGpuDrawList *list, const Figure *figure, guint32 color)
{
  GstVideoRectangle bounds = { 0 };

  if (find_bounds (list, figure, &bounds) && color >> 24 &&
      gst_gpu_draw_list_append (
          list, GPU_DRAW_RECTANGLE, bounds.x, bounds.y, bounds.w, bounds.h, color))
    cut_last_item (list, figure);
}

/**
 * gst_gpu_draw_list_add_lines:
 * @list: a list
 * @edges: (array length=n_numbers): x1, y1, x2 and y2 of each line; pixel (0,0) covers 0 to 1
 * @n_numbers: four for each line
 * @line_width: their thickness
 * @color: the colour
 *
 * Adds antialiased lines with round ends, so one of no length is a disc. Where they overlap, they
 * are blended once.
 */
void
gst_gpu_draw_list_add_lines (
    GstGpuDrawList *list, const gdouble *edges, guint n_numbers, gdouble line_width, guint32 color)
{
  g_return_if_fail (GST_IS_GPU_DRAW_LIST (list) && (edges || n_numbers == 0));

  if (line_width != 0)
    add_colored (
        list, &(Figure){ edges, n_numbers, GPU_DRAW_LINES, line_width / 2, line_width }, color);
}

/**
 * gst_gpu_draw_list_add_area_fill:
 * @list: a list
 * @edges: (array length=n_numbers): x1, y1, x2 and y2 of each edge, which form closed loops
 * @n_numbers: four for each edge
 * @grow: how many pixels the area reaches beyond its edges
 * @color: the colour
 *
 * Fills what an odd number of the loops enclose. An opaque colour hides each pixel that the area
 * touches, and any other is antialiased.
 */
void
gst_gpu_draw_list_add_area_fill (
    GstGpuDrawList *list, const gdouble *edges, guint n_numbers, gdouble grow, guint32 color)
{
  g_return_if_fail (GST_IS_GPU_DRAW_LIST (list) && (edges || n_numbers == 0));

  gint style = color >> 24 == 0xff ? GPU_DRAW_TOUCHED : GPU_DRAW_AREA;
  add_colored (list, &(Figure){ edges, n_numbers, style, grow }, color);
}

/**
 * gst_gpu_draw_list_add_area_outline:
 * @list: a list
 * @edges: (array length=n_numbers): as for gst_gpu_draw_list_add_area_fill()
 * @n_numbers: four for each edge
 * @grow: how many pixels the area reaches beyond its edges
 * @line_width: the line's thickness, inside the area
 * @color: the colour
 *
 * Adds an area's antialiased outline.
 */
void
gst_gpu_draw_list_add_area_outline (GstGpuDrawList *list, const gdouble *edges, guint n_numbers,
    gdouble grow, gdouble line_width, guint32 color)
{
  g_return_if_fail (GST_IS_GPU_DRAW_LIST (list) && (edges || n_numbers == 0));

  if (line_width != 0)
    add_colored (list, &(Figure){ edges, n_numbers, GPU_DRAW_OUTLINE, grow, line_width }, color);
}

/**
 * gst_gpu_draw_list_add_area_mask:
 * @list: a list
 * @edges: (array length=n_numbers): as for gst_gpu_draw_list_add_area_fill()
 * @n_numbers: four for each edge
 * @grow: how many pixels the area reaches beyond its edges
 * @mask: the kind of mask
 * @strength: as for gst_gpu_draw_list_add_mask()
 *
 * Adds the mask of the upright box around an area, on each pixel that the area touches.
 */
void
gst_gpu_draw_list_add_area_mask (GstGpuDrawList *list, const gdouble *edges, guint n_numbers,
    gdouble grow, GstGpuMask mask, gint strength)
{
  g_return_if_fail (GST_IS_GPU_DRAW_LIST (list) && (edges || n_numbers == 0));

  const Figure figure = { edges, n_numbers, GPU_DRAW_TOUCHED, grow };
  gsize before = list->items.length;
  GstVideoRectangle bounds = { 0 };

  if (find_bounds (list, &figure, &bounds))
    gst_gpu_draw_list_add_mask (list, bounds.x, bounds.y, bounds.w, bounds.h, mask, strength);
  if (list->items.length > before)
    cut_last_item (list, &figure);
}
