/* The edges of paths, boxes, ellipses and objects' masks.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "edges.h"

#include <math.h>
#include <string.h>

/* How many pixels an ellipse's edges may stray from it. */
#define FLATNESS 0.02
#define LEAST_ELLIPSE_EDGES 8
#define MOST_ELLIPSE_EDGES 4096
#define MOST_CELL_EDGES 65536
/* How many cells are compared at a time. */
#define STRIDE 8

GArray *
gst_gpu_edges_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (gdouble[4]));
}

void
gst_gpu_edges_add (GArray *edges, gdouble x1, gdouble y1, gdouble x2, gdouble y2)
{
  const gdouble edge[4] = { x1, y1, x2, y2 };

  g_array_append_vals (edges, edge, 1);
}

void
gst_gpu_edges_add_path (
    GArray *edges, const GArray *numbers, const gdouble scale[2], gboolean closed)
{
  const gdouble *at = (const gdouble *) numbers->data;

  for (guint i = 0; i + (closed ? 0 : 2) < numbers->len; i += 2) {
    guint next = (i + 2) % numbers->len;

    gst_gpu_edges_add (edges, at[i] * scale[0], at[i + 1] * scale[1], at[next] * scale[0],
        at[next + 1] * scale[1]);
  }
}

/* The regular polygon around a circle, stretched and turned as the extent is. */
static void
add_ring (GArray *edges, const GstGpuExtent *extent, gint count)
{
  gdouble cosine = cos (extent->angle), sine = sin (extent->angle);
  gdouble step_cosine = cos (2 * G_PI / count), step_sine = sin (2 * G_PI / count);
  gdouble u = 1, v = tan (G_PI / count), first[2] = { 0 }, last[2] = { 0 };

  for (gint i = 0; i < count; i++) {
    gdouble across = u * extent->half_width, down = v * extent->half_height;
    const gdouble point[2] = { extent->x + across * cosine - down * sine,
      extent->y + across * sine + down * cosine };
    gdouble next_u = u * step_cosine - v * step_sine;

    if (i == 0)
      memcpy (first, point, sizeof first);
    else
      gst_gpu_edges_add (edges, last[0], last[1], point[0], point[1]);
    memcpy (last, point, sizeof last);
    v = u * step_sine + v * step_cosine;
    u = next_u;
  }
  gst_gpu_edges_add (edges, last[0], last[1], first[0], first[1]);
}

void
gst_gpu_edges_add_box (GArray *edges, const GstGpuExtent *box)
{
  add_ring (edges, box, 4);
}

void
gst_gpu_edges_add_ellipse (GArray *edges, const GstGpuExtent *ellipse)
{
  gdouble count = G_PI * sqrt (MAX (ellipse->half_width, ellipse->half_height) / (2 * FLATNESS));

  /* With a multiple of four, it stays in its box. */
  add_ring (
      edges, ellipse, 4 * (gint) ceil (CLAMP (count, LEAST_ELLIPSE_EDGES, MOST_ELLIPSE_EDGES) / 4));
}

/* The four cells around a corner. */
enum
{
  TOP_LEFT = 1,
  BOTTOM_LEFT = 2,
  TOP_RIGHT = 4,
  BOTTOM_RIGHT = 8,
  ALL_FOUR = 15,
};

/* Positions are in cells until the end. */
typedef struct
{
  gdouble (*edges)[4];
  guint count;
  /* The last level edge and each column's last upright one, counted from 1, which may grow. */
  guint level;
  guint *upright;
} Border;

static inline void
add_edge (Border *border, gdouble x1, gdouble y1, gdouble x2, gdouble y2)
{
  gdouble *edge = border->edges[border->count++];

  edge[0] = x1;
  edge[1] = y1;
  edge[2] = x2;
  edge[3] = y2;
}

/* Adds an edge of one cell along an axis, or makes `*last` so much longer if it ends there. */
static inline void
add_step (Border *border, guint *last, gdouble x, gdouble y, gint axis)
{
  if (*last && border->edges[*last - 1][2] == x && border->edges[*last - 1][3] == y) {
    border->edges[*last - 1][2 + axis]++;
  } else {
    add_edge (border, x, y, x + !axis, y + axis);
    *last = border->count;
  }
}

/* Adds at most two edges. */
static inline void
trace_corner (Border *border, guint set, gint x, gint y, gboolean smooth)
{
  if (!smooth) {
    if (!(set & TOP_RIGHT) != !(set & BOTTOM_RIGHT))
      add_step (border, &border->level, x, y, 0);
    if (!(set & BOTTOM_LEFT) != !(set & BOTTOM_RIGHT))
      add_step (border, &border->upright[x], x, y, 1);
  } else if (set == (TOP_LEFT | TOP_RIGHT) || set == (BOTTOM_LEFT | BOTTOM_RIGHT)) {
    add_step (border, &border->level, x - 0.5, y, 0);
  } else if (set == (TOP_LEFT | BOTTOM_LEFT) || set == (TOP_RIGHT | BOTTOM_RIGHT)) {
    add_step (border, &border->upright[x], x, y - 0.5, 1);
  } else {
    /* Cutting off the cells that are not set joins those that meet only at this corner. */
    for (guint cut = set & (set - 1) ? ALL_FOUR & ~set : set; cut; cut &= cut - 1) {
      guint cell = cut & -cut;

      add_edge (border, x, y + (cell & (TOP_LEFT | TOP_RIGHT) ? -0.5 : 0.5),
          x + (cell & (TOP_LEFT | BOTTOM_LEFT) ? -0.5 : 0.5), y);
    }
  }
}

/* Whether each of the STRIDE cells after the first is the same as that. */
static inline gboolean
is_even (const guint8 *cells)
{
  return memcmp (cells, cells + 1, STRIDE) == 0;
}

static void
trace_row (
    Border *border, const guint8 *above, const guint8 *below, gint columns, gint y, gboolean smooth)
{
  guint set = 0;

  for (gint x = 0; x <= columns; x++) {
    set >>= 2;
    if (x < columns)
      set |= (above[x] ? TOP_RIGHT : 0) | (below[x] ? BOTTOM_RIGHT : 0);
    if (set != 0 && set != ALL_FOUR) {
      trace_corner (border, set, x, y, smooth);
      continue;
    }
    while (x + STRIDE < columns && is_even (above + x) && is_even (below + x))
      x += STRIDE;
  }
}

gboolean
gst_gpu_edges_add_cells (GArray *edges, const guint8 *cells, gint columns, gint rows,
    const GstGpuExtent *box, gboolean smooth)
{
  g_autofree guint8 *blank = g_malloc0 (columns);
  g_autofree guint *upright = g_new0 (guint, columns + 1);
  const gdouble corner[2] = { box->x - box->half_width, box->y - box->half_height };
  const gdouble cell[2] = { 2 * box->half_width / columns, 2 * box->half_height / rows };
  const guint first = edges->len, most_in_row = 2 * (columns + 1);
  Border border = { .count = first, .upright = upright };

  for (gint y = 0; y <= rows; y++) {
    if (edges->len < border.count + most_in_row)
      g_array_set_size (edges, border.count + 4 * most_in_row);
    border.edges = (gpointer) edges->data;
    trace_row (&border, y > 0 ? cells + (gsize) (y - 1) * columns : blank,
        y < rows ? cells + (gsize) y * columns : blank, columns, y, smooth);
    if (border.count - first > MOST_CELL_EDGES) {
      border.count = first;
      break;
    }
  }

  for (guint i = first; i < border.count; i++) {
    for (gint k = 0; k < 4; k++)
      border.edges[i][k] = corner[k % 2] + border.edges[i][k] * cell[k % 2];
  }
  g_array_set_size (edges, border.count);
  return border.count > first;
}
