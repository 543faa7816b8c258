/* Encloses a turned box, which a stretch makes a parallelogram and a lens bends.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "turned-box.h"

#include <math.h>

/* How many points stand for an edge that a lens bends. */
#define EDGE_POINTS 16
/* In pixels. An angle in single precision is never quite a quarter turn. */
#define SLACK 1e-3
/* Sums of a few such coordinates fit an integer. */
#define FAR_AWAY (G_MAXINT / 8.0)

/* `u` and `v` run from -1 to 1 along the box's width and height. */
static void
get_point (const GstGpuTurnedBox *box, gdouble u, gdouble v, gdouble point[2])
{
  const GstVideoRectangle *upright = &box->upright;
  gdouble c = cos ((gdouble) box->angle), s = sin ((gdouble) box->angle);

  point[0] = upright->x + (upright->w + u * c * upright->w - v * s * upright->h) / 2;
  point[1] = upright->y + (upright->h + u * s * upright->w + v * c * upright->h) / 2;
}

GstVideoRectangle
gst_gpu_turned_box_get_bounds (const GstGpuTurnedBox *box)
{
  gdouble low[2] = { FAR_AWAY, FAR_AWAY }, high[2] = { -FAR_AWAY, -FAR_AWAY }, point[2];

  if (box->angle == 0)
    return box->upright;

  for (gint corner = 0; corner < 4; corner++) {
    get_point (box, corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, point);
    for (gint axis = 0; axis < 2; axis++) {
      gdouble place = CLAMP (point[axis], -FAR_AWAY, FAR_AWAY);

      low[axis] = MIN (low[axis], floor (place + SLACK));
      high[axis] = MAX (high[axis], ceil (place - SLACK));
    }
  }
  return (GstVideoRectangle){ (gint) low[0], (gint) low[1], (gint) (high[0] - low[0]),
    (gint) (high[1] - low[1]) };
}

static gboolean
move_point (const GstGpuGeometry *geometry, const GstGpuTurnedBox *box, gdouble u, gdouble v,
    gdouble point[2])
{
  get_point (box, u, v, point);
  return gst_gpu_geometry_map_point (geometry, point) &&
      fabs (point[0]) + fabs (point[1]) < FAR_AWAY;
}

/* The least whole span about `centre`, a multiple of one half, that reaches `reach` both ways. */
static void
make_span (gdouble centre, gdouble reach, gint *start, gint *size)
{
  *start = (gint) floor (centre - MAX (reach - SLACK, SLACK));
  *size = (gint) (2 * (centre - *start));
}

/* Fails if part of the box has no place, as beyond a horizon. */
static gboolean
enclose (const GstGpuGeometry *geometry, const GstGpuTurnedBox *box, GstGpuTurnedBox *result)
{
  gboolean bent = gst_gpu_geometry_get_distortion (geometry).kind != GPU_DISTORTION_NONE;
  gint steps = bent ? EDGE_POINTS : 1, stray = gst_gpu_geometry_get_stray_rows (geometry);
  gdouble centre[2], point[2], reach[2] = { 0, 0 };
  GstGpuTurnedBox grown = { { box->upright.x - stray, box->upright.y - stray,
                                box->upright.w + 2 * stray, box->upright.h + 2 * stray },
    box->angle };

  if (!move_point (geometry, box, 0, 0, centre) || !move_point (geometry, box, 1, 0, point))
    return FALSE;
  result->angle = (gfloat) atan2 (point[1] - centre[1], point[0] - centre[0]);
  centre[0] = round (2 * centre[0]) / 2;
  centre[1] = round (2 * centre[1]) / 2;

  gdouble c = cos ((gdouble) result->angle), s = sin ((gdouble) result->angle);
  for (gint i = 0; i < 4 * steps; i++) {
    gint edge = i / steps;
    gdouble side = edge < 2 ? 1 : -1, along = side * (2.0 * (i % steps) / steps - 1);

    if (!move_point (geometry, &grown, edge % 2 ? -along : side, edge % 2 ? side : along, point))
      return FALSE;
    reach[0] = MAX (reach[0], fabs (c * (point[0] - centre[0]) + s * (point[1] - centre[1])));
    reach[1] = MAX (reach[1], fabs (c * (point[1] - centre[1]) - s * (point[0] - centre[0])));
  }
  make_span (centre[0], reach[0] + stray, &result->upright.x, &result->upright.w);
  make_span (centre[1], reach[1] + stray, &result->upright.y, &result->upright.h);
  return TRUE;
}

static gboolean
is_cut_off (const GstGpuGeometry *geometry, const GstGpuTurnedBox *box)
{
  GstVideoRectangle r = gst_gpu_turned_box_get_bounds (box);

  return gst_gpu_geometry_cuts_off (geometry, r.x, r.y) ||
      gst_gpu_geometry_cuts_off (geometry, (gdouble) r.x + r.w, (gdouble) r.y + r.h);
}

gboolean
gst_gpu_geometry_move_turned_box (const GstGpuGeometry *geometry, GstGpuTurnedBox *box)
{
  GstVideoRectangle bounds = gst_gpu_turned_box_get_bounds (box);
  GstGpuTurnedBox turned;

  if (!gst_gpu_geometry_move_object (geometry, bounds.x, bounds.y, bounds.w, bounds.h, &bounds))
    return FALSE;

  const GstVideoRectangle *upright = &box->upright;
  gboolean turns = box->angle != 0 &&
      fabs ((gdouble) upright->x) + fabs ((gdouble) upright->y) + upright->w + upright->h <
          FAR_AWAY &&
      enclose (geometry, box, &turned) && !is_cut_off (geometry, &turned);
  *box = turns ? turned : (GstGpuTurnedBox){ bounds, 0 };
  return TRUE;
}
