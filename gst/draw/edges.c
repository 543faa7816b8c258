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

/* Adds the edges at the corner (x, y), in cells. `set` has the four cells around it, clockwise
 * from the top left. */
static void
trace_corner (GArray *edges, const gboolean set[4], gint x, gint y, gboolean smooth)
{
  static const gdouble arms[4][2] = { { 0, -0.5 }, { 0.5, 0 }, { 0, 0.5 }, { -0.5, 0 } };
  const gdouble *from = NULL;

  if (!smooth) {
    if (set[1] != set[2])
      gst_gpu_edges_add (edges, x, y, x + 1, y);
    if (set[2] != set[3])
      gst_gpu_edges_add (edges, x, y, x, y + 1);
    return;
  }
  /* Starting at a cell that is set joins those that meet only at this corner. */
  for (gint k = 0, i = set[0] ? 0 : 1; k < 4; k++, i = (i + 1) % 4) {
    if (set[i] == set[(i + 1) % 4])
      continue;
    if (from)
      gst_gpu_edges_add (edges, x + from[0], y + from[1], x + arms[i][0], y + arms[i][1]);
    from = from ? NULL : arms[i];
  }
}

/* Whether the cells around STRIDE corners, from the one after cell `x` on, are all alike. */
static inline gboolean
is_even (const guint8 *above, const guint8 *below, gint x)
{
  return memcmp (above + x, above + x + 1, STRIDE) == 0 &&
      memcmp (below + x, below + x + 1, STRIDE) == 0 && above[x] == below[x];
}

static void
trace_row (
    GArray *edges, const guint8 *above, const guint8 *below, gint columns, gint y, gboolean smooth)
{
  for (gint x = 0; x <= columns; x++) {
    while (x > 0 && x + STRIDE <= columns && is_even (above, below, x - 1))
      x += STRIDE;

    const gboolean set[4] = { x > 0 && above[x - 1], x < columns && above[x],
      x < columns && below[x], x > 0 && below[x - 1] };
    if ((set[0] + set[1] + set[2] + set[3]) % 4 != 0)
      trace_corner (edges, set, x, y, smooth);
  }
}

gboolean
gst_gpu_edges_add_cells (GArray *edges, const guint8 *cells, gint columns, gint rows,
    const GstGpuExtent *box, gboolean smooth)
{
  g_autofree guint8 *blank = g_malloc0 (columns);
  const gdouble corner[2] = { box->x - box->half_width, box->y - box->half_height };
  const gdouble cell[2] = { 2 * box->half_width / columns, 2 * box->half_height / rows };
  guint first = edges->len;

  for (gint y = 0; y <= rows; y++) {
    trace_row (edges, y > 0 ? cells + (gsize) (y - 1) * columns : blank,
        y < rows ? cells + (gsize) y * columns : blank, columns, y, smooth);
    if (edges->len - first > MOST_CELL_EDGES) {
      g_array_set_size (edges, first);
      return FALSE;
    }
  }

  gdouble *numbers = (gdouble *) edges->data;
  for (guint i = 4 * first; i < 4 * edges->len; i++)
    numbers[i] = corner[i % 2] + numbers[i] * cell[i % 2];
  return edges->len > first;
}
