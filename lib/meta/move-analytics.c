/* Rebuilds an analytics meta with its detections moved, since its API cannot edit one.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/debug.h"
#include "move.h"

#include <gst/analytics/analytics.h>
#include <math.h>

#define DROPPED G_MAXUINT

#if GST_CHECK_VERSION(1, 26, 0)
/* A turned box keeps its centre and its angle as far as the geometry allows, and is not clipped. */
static gboolean
move_oriented (const GstAnalyticsMtd *from, GstAnalyticsRelationMeta *meta,
    const GstGpuGeometry *geometry, GstAnalyticsMtd *to)
{
  gfloat angle, confidence;
  gint x, y, width, height;

  gst_analytics_od_mtd_get_oriented_location (from, &x, &y, &width, &height, &angle, &confidence);
  if (angle == 0)
    return FALSE;

  /* The centre, and the middles of the right and bottom edges. */
  gdouble cx = x + width / 2.0, cy = y + height / 2.0, c = cosf (angle) / 2.0,
          s = sinf (angle) / 2.0;
  const gdouble points[3][2] = { { cx, cy }, { cx + c * width, cy + s * width },
    { cx - s * height, cy + c * height } };
  GstGpuBox moved[3];
  for (gint i = 0; i < 3; i++) {
    moved[i] = (GstGpuBox){ points[i][0], points[i][1], points[i][0], points[i][1] };
    if (!gst_gpu_geometry_map_box (geometry, &moved[i]) ||
        fabs (moved[i].x1) + fabs (moved[i].y1) > G_MAXINT / 8.0)
      return FALSE;
  }

  cx = moved[0].x1;
  cy = moved[0].y1;
  gdouble half_width = hypot (moved[1].x1 - cx, moved[1].y1 - cy),
          half_height = hypot (moved[2].x1 - cx, moved[2].y1 - cy);
  return gst_analytics_relation_meta_add_oriented_od_mtd (meta,
      gst_analytics_od_mtd_get_obj_type (from), (gint) lround (cx - half_width),
      (gint) lround (cy - half_height), (gint) lround (2 * half_width),
      (gint) lround (2 * half_height), (gfloat) atan2 (moved[1].y1 - cy, moved[1].x1 - cx),
      confidence, to);
}
#endif

static gboolean
move_detection (GstAnalyticsMtd *from, GstAnalyticsRelationMeta *meta,
    const GstGpuGeometry *geometry, GstAnalyticsMtd *to)
{
  GstVideoRectangle box;
  gfloat confidence;

  if (!gst_analytics_od_mtd_get_location (from, &box.x, &box.y, &box.w, &box.h, &confidence) ||
      !gst_gpu_geometry_move_object (geometry, box.x, box.y, box.w, box.h, &box))
    return FALSE;
#if GST_CHECK_VERSION(1, 26, 0)
  if (move_oriented (from, meta, geometry, to))
    return TRUE;
#endif
  return gst_analytics_relation_meta_add_od_mtd (
      meta, gst_analytics_od_mtd_get_obj_type (from), box.x, box.y, box.w, box.h, confidence, to);
}

static gboolean
copy_classes (GstAnalyticsMtd *from, GstAnalyticsRelationMeta *meta, GstAnalyticsMtd *to)
{
  gsize length = gst_analytics_cls_mtd_get_length (from);
  g_autofree gfloat *levels = g_new (gfloat, length + 1);
  g_autofree GQuark *classes = g_new (GQuark, length + 1);

  for (gsize i = 0; i < length; i++) {
    levels[i] = gst_analytics_cls_mtd_get_level (from, i);
    classes[i] = gst_analytics_cls_mtd_get_quark (from, i);
  }
  return gst_analytics_relation_meta_add_cls_mtd (meta, length, levels, classes, to);
}

static gboolean
copy_track (GstAnalyticsMtd *from, GstAnalyticsRelationMeta *meta, GstAnalyticsMtd *to)
{
  GstClockTime first_seen, last_seen;
  gboolean lost;
  guint64 id;

  return gst_analytics_tracking_mtd_get_info (from, &id, &first_seen, &last_seen, &lost) &&
      gst_analytics_relation_meta_add_tracking_mtd (meta, id, first_seen, to) &&
      gst_analytics_tracking_mtd_update_last_seen (to, last_seen) &&
      (!lost || gst_analytics_tracking_mtd_set_lost (to));
}

static gboolean
is_detection (GstAnalyticsMtd *entry)
{
  return gst_analytics_mtd_get_mtd_type (entry) == gst_analytics_od_mtd_get_mtd_type ();
}

static gboolean
are_related (GstAnalyticsRelationMeta *meta, const GstAnalyticsMtd *a, const GstAnalyticsMtd *b)
{
  return gst_analytics_relation_meta_get_relation (meta, a->id, b->id) ||
      gst_analytics_relation_meta_get_relation (meta, b->id, a->id);
}

/* Whether the entry belongs to detections, and all of those were dropped. */
static gboolean
is_orphan (GArray *entries, const guint *new_ids, GstAnalyticsMtd *entry)
{
  gboolean orphan = FALSE;

  for (guint i = 0; i < entries->len; i++) {
    GstAnalyticsMtd *other = &g_array_index (entries, GstAnalyticsMtd, i);

    if (are_related (entry->meta, entry, other) && is_detection (other)) {
      if (new_ids[i] != DROPPED)
        return FALSE;
      orphan = TRUE;
    }
  }
  return orphan;
}

static gboolean
copy_entry (GstAnalyticsMtd *from, GstAnalyticsRelationMeta *meta, GstAnalyticsMtd *to)
{
  GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type (from);

  if (type == gst_analytics_cls_mtd_get_mtd_type ())
    return copy_classes (from, meta, to);
  if (type == gst_analytics_tracking_mtd_get_mtd_type ())
    return copy_track (from, meta, to);
  GST_INFO ("dropping analytics of the type %s, which cannot be moved",
      gst_analytics_mtd_type_get_name (type));
  return FALSE;
}

gboolean
gst_gpu_move_analytics (GstBuffer *destination, GstMeta *meta, const GstGpuGeometry *geometry)
{
  if (meta->info->api != GST_ANALYTICS_RELATION_META_API_TYPE)
    return FALSE;

  GstAnalyticsRelationMeta *from = (GstAnalyticsRelationMeta *) meta,
                           *to = gst_buffer_add_analytics_relation_meta (destination);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (GstAnalyticsMtd));
  GstAnalyticsMtd entry, added;
  gpointer state = NULL;

  while (gst_analytics_relation_meta_iterate (from, &state, GST_ANALYTICS_MTD_TYPE_ANY, &entry))
    g_array_append_val (entries, entry);

  GstAnalyticsMtd *all = (GstAnalyticsMtd *) entries->data;
  g_autofree guint *new_ids = g_new (guint, entries->len);
  for (guint i = 0; i < entries->len; i++)
    new_ids[i] = is_detection (&all[i]) && move_detection (&all[i], to, geometry, &added) ? added.id
                                                                                          : DROPPED;
  for (guint i = 0; i < entries->len; i++) {
    if (!is_detection (&all[i]) && !is_orphan (entries, new_ids, &all[i]) &&
        copy_entry (&all[i], to, &added))
      new_ids[i] = added.id;
  }

  for (guint i = 0; i < entries->len; i++) {
    for (guint k = 0; new_ids[i] != DROPPED && k < entries->len; k++) {
      GstAnalyticsRelTypes relation =
          gst_analytics_relation_meta_get_relation (from, all[i].id, all[k].id);

      if (relation && new_ids[k] != DROPPED)
        gst_analytics_relation_meta_set_relation (to, relation, new_ids[i], new_ids[k]);
    }
  }
  return TRUE;
}
