/* Rebuilds an analytics meta with its detections moved or edited, since its API cannot edit one.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/debug.h"
#include "edits.h"
#include "move.h"

#include <gst/analytics/analytics.h>
#include <math.h>
#include <string.h>

/* More than the meta puts before each entry's own bytes. */
#define ENTRY_HEADER 48
/* The meta grows in steps of its first size, so whoever adds to it must find some room. */
#define SPARE_ENTRIES 8

typedef struct Entry
{
  GstAnalyticsMtd from;
  GstAnalyticsMtdType type;
  gboolean kept;
  /* Whether it is related to a detection that is dropped. */
  gboolean lost_owner;
  /* Of a detection that has moved. */
  GstGpuTurnedBox box;
  gfloat confidence;
  /* Of a detection that is being edited, or NULL. */
  const GstGpuObjectEdit *edit;
  GstVideoRectangle last_seen;
  /* Whether another entry says where it was last seen. */
  gboolean was_shifted;
  /* The first detection that it is related to and that is kept, or NULL. */
  struct Entry *owner;
  guint new_id;
} Entry;

typedef struct
{
  Entry *first;
  Entry *second;
} Relation;

gboolean
gst_gpu_read_detection (gpointer entry, GstGpuTurnedBox *box, gfloat *confidence)
{
  GstVideoRectangle *r = &box->upright;

  box->angle = 0;
#if GST_CHECK_VERSION(1, 26, 0)
  if (!gst_analytics_od_mtd_get_oriented_location (
          entry, &r->x, &r->y, &r->w, &r->h, &box->angle, confidence))
    return FALSE;
#else
  if (!gst_analytics_od_mtd_get_location (entry, &r->x, &r->y, &r->w, &r->h, confidence))
    return FALSE;
#endif
  r->w = MAX (r->w, 0);
  r->h = MAX (r->h, 0);
  if (!isfinite (box->angle))
    box->angle = 0;
  return TRUE;
}

static gboolean
is_detection (const Entry *entry)
{
  return entry->type == gst_analytics_od_mtd_get_mtd_type ();
}

static gboolean
survives (Entry *entry, const GstGpuGeometry *geometry)
{
  if (is_detection (entry))
    return gst_gpu_read_detection (&entry->from, &entry->box, &entry->confidence) &&
        gst_gpu_geometry_move_turned_box (geometry, &entry->box);
  if (entry->type == gst_analytics_cls_mtd_get_mtd_type () ||
      entry->type == gst_analytics_tracking_mtd_get_mtd_type () ||
      gst_gpu_analytics_type_is_shape (entry->type) || !gst_gpu_geometry_moves_pixels (geometry))
    return TRUE;
  GST_INFO ("dropping analytics of the type %s, which cannot be moved",
      gst_analytics_mtd_type_get_name (entry->type));
  return FALSE;
}

/* An entry's id is its place in the meta. One that GStreamer has blanked has no type. */
static Entry *
list_entries (GstAnalyticsRelationMeta *meta, gsize count, const GstGpuGeometry *geometry)
{
  Entry *entries = g_new0 (Entry, count);

  for (guint id = 0; id < count; id++) {
    Entry *entry = &entries[id];

    entry->from = (GstAnalyticsMtd){ id, meta };
    entry->type = gst_analytics_mtd_get_mtd_type (&entry->from);
    entry->kept = entry->type && (!geometry || survives (entry, geometry));
  }
  return entries;
}

static GArray *
list_relations (Entry *entries, gsize count)
{
  GArray *relations = g_array_new (FALSE, FALSE, sizeof (Relation));

  for (Entry *entry = entries; entry < entries + count; entry++) {
    GstAnalyticsMtd other;
    gpointer state = NULL;

    while (gst_analytics_relation_meta_get_direct_related (entry->from.meta, entry->from.id,
        GST_ANALYTICS_REL_TYPE_ANY, GST_ANALYTICS_MTD_TYPE_ANY, &state, &other))
      g_array_append_vals (relations, &(Relation){ entry, &entries[other.id] }, 1);
  }
  return relations;
}

static void
note_owner (Entry *entry, Entry *other)
{
  if (is_detection (other) && !is_detection (entry)) {
    if (other->kept && !entry->owner)
      entry->owner = other;
    entry->lost_owner |= !other->kept;
  }
}

/* Drops the entries that belong to detections, if all of those are dropped. */
static void
drop_orphans (Entry *entries, gsize count, const GArray *relations)
{
  for (guint i = 0; i < relations->len; i++) {
    const Relation *relation = &g_array_index (relations, Relation, i);

    note_owner (relation->first, relation->second);
    note_owner (relation->second, relation->first);
  }
  for (Entry *entry = entries; entry < entries + count; entry++)
    entry->kept &= entry->owner || !entry->lost_owner;
}

gsize
gst_gpu_analytics_count_edit (const GstGpuObjectEdit *edit)
{
  return gst_gpu_analytics_count_findings (&edit->findings) + gst_gpu_object_edit_moves (edit);
}

/* Each time that a meta grows it copies its square table of relations, so this one is made at its
 * full size. A pool must not keep it, since the next frame's may be far larger. */
static GstAnalyticsRelationMeta *
add_meta (GstBuffer *buffer, Entry *entries, gsize count)
{
  GstAnalyticsRelationMetaInitParams sizes = { SPARE_ENTRIES,
    (gsize) SPARE_ENTRIES * ENTRY_HEADER };

  for (Entry *entry = entries; entry < entries + count; entry++) {
    gsize added = entry->edit ? gst_gpu_analytics_count_edit (entry->edit) : 0;

    if (entry->kept) {
      sizes.initial_relation_order += 1 + added;
      sizes.initial_buf_size += ENTRY_HEADER + gst_analytics_mtd_get_size (&entry->from) +
          added * GST_GPU_ANALYTICS_ENTRY_SIZE;
    }
  }

  /* gst_buffer_add_analytics_relation_meta_full() would return the one that is being replaced. */
  GstMeta *meta = gst_buffer_add_meta (buffer, gst_analytics_relation_meta_get_info (), &sizes);
  GST_META_FLAG_UNSET (meta, GST_META_FLAG_POOLED);
  return (GstAnalyticsRelationMeta *) meta;
}

static GstAnalyticsRelationMeta *
find_or_add_meta (GstBuffer *buffer, Entry *entries, gsize count)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);

  if (meta &&
      (gst_analytics_relation_get_length (meta) > 0 ||
          GST_META_FLAG_IS_SET (meta, GST_META_FLAG_LOCKED)))
    return meta;
  if (meta)
    gst_buffer_remove_meta (buffer, (GstMeta *) meta);
  return add_meta (buffer, entries, count);
}

GstMeta *
gst_gpu_reserve_analytics (GstBuffer *destination, GstBuffer *const *sources, guint count)
{
  GstAnalyticsRelationMetaInitParams sizes = { SPARE_ENTRIES,
    (gsize) SPARE_ENTRIES * ENTRY_HEADER };

  for (guint i = 0; i < count; i++) {
    GstAnalyticsRelationMeta *from = gst_buffer_get_analytics_relation_meta (sources[i]);

    for (guint id = 0; from && id < gst_analytics_relation_get_length (from); id++) {
      sizes.initial_relation_order++;
      sizes.initial_buf_size +=
          ENTRY_HEADER + gst_analytics_mtd_get_size (&(GstAnalyticsMtd){ id, from });
    }
  }
  if (sizes.initial_relation_order == SPARE_ENTRIES ||
      gst_buffer_get_analytics_relation_meta (destination))
    return NULL;

  GstMeta *meta = (GstMeta *) gst_buffer_add_analytics_relation_meta_full (destination, &sizes);
  meta->flags = GST_META_FLAG_LOCKED;
  return meta;
}

static gboolean
add_moved_detection (Entry *entry, GstAnalyticsRelationMeta *meta, GstAnalyticsMtd *added)
{
  const GstVideoRectangle *r = &entry->box.upright;
  GQuark type = gst_analytics_od_mtd_get_obj_type (&entry->from);

#if GST_CHECK_VERSION(1, 26, 0)
  return gst_analytics_relation_meta_add_oriented_od_mtd (
      meta, type, r->x, r->y, r->w, r->h, entry->box.angle, entry->confidence, added);
#else
  return gst_analytics_relation_meta_add_od_mtd (
      meta, type, r->x, r->y, r->w, r->h, entry->confidence, added);
#endif
}

/* Keypoints and masks move with their detection: by `geometry`, or else by its edit. Fails for one
 * that is not its detection's. */
static gboolean
add_moved_shape (Entry *entry, const GstGpuGeometry *geometry, GstAnalyticsRelationMeta *meta,
    GstAnalyticsMtd *added)
{
  g_auto (GstGpuObjectShape) shape = { 0 };
  GstAnalyticsMtd owner = entry->owner ? entry->owner->from : (GstAnalyticsMtd){ 0 };
  gfloat confidence;

  if (!entry->owner || !gst_gpu_read_detection (&owner, &shape.box, &confidence) ||
      !gst_gpu_analytics_read_shape (&entry->from, &shape))
    return FALSE;
  entry->owner->was_shifted |= shape.last_seen.w > 0;
  if (!geometry)
    gst_gpu_object_shape_shift (&shape, entry->owner->edit->right, entry->owner->edit->down);
  else if (!gst_gpu_object_shape_move (&shape, geometry))
    return FALSE;
  return gst_gpu_analytics_add_keypoints (meta, &shape, added) ||
      gst_gpu_analytics_add_mask (meta, &shape, &entry->from, added) ||
      gst_gpu_analytics_add_last_seen (meta, &shape, added);
}

/* An entry is its bytes, and then its type takes the references that those hold. A detection holds
 * none, and is not asked: in 1.28.1 it refuses to be copied. */
static gboolean
add_copy (Entry *entry, GstBuffer *destination, GstAnalyticsRelationMeta *meta, GstBuffer *source,
    GstAnalyticsMtd *added)
{
  const GstAnalyticsMtdImpl *type = GSIZE_TO_POINTER (entry->type);
  GstMetaTransformCopy copy = { .region = FALSE, .size = (gsize) -1 };
  gsize size = gst_analytics_mtd_get_size (&entry->from);
  gpointer bytes = gst_analytics_relation_meta_add_mtd (meta, type, size, added);

  if (!bytes)
    return FALSE;
  memcpy (bytes, gst_analytics_relation_meta_get_mtd_data (entry->from.meta, entry->from.id), size);
  if (type->mtd_meta_transform && !is_detection (entry))
    type->mtd_meta_transform (destination, added, source, _gst_meta_transform_copy, &copy);
  return TRUE;
}

static gboolean
is_shifted (const Entry *entry)
{
  return entry && entry->edit && gst_gpu_object_edit_moves (entry->edit);
}

static gboolean
is_replaced_track (const Entry *detection, const Entry *other)
{
  return detection->edit &&
      (detection->edit->findings.has_track || detection->edit->removes_track) &&
      other->type == gst_analytics_tracking_mtd_get_mtd_type ();
}

static void
rebuild (GstBuffer *destination, GstAnalyticsRelationMeta *to, GstBuffer *source, Entry *entries,
    gsize count, const GArray *relations, const GstGpuGeometry *geometry)
{
  for (gsize i = 0; i < count; i++) {
    Entry *entry = &entries[i];
    GstAnalyticsMtd added = { 0 };

    if (!entry->kept)
      continue;
    if ((geometry || is_shifted (entry)) && is_detection (entry))
      entry->kept = add_moved_detection (entry, to, &added);
    else if ((geometry || is_shifted (entry->owner)) &&
        gst_gpu_analytics_type_is_shape (entry->type))
      entry->kept = add_moved_shape (entry, geometry, to, &added) ||
          (!(geometry && gst_gpu_geometry_moves_pixels (geometry)) &&
              add_copy (entry, destination, to, source, &added));
    else
      entry->kept = add_copy (entry, destination, to, source, &added);
    entry->new_id = added.id;
  }

  for (guint i = 0; i < relations->len; i++) {
    const Entry *first = g_array_index (relations, Relation, i).first,
                *second = g_array_index (relations, Relation, i).second;

    if (first->kept && second->kept && !is_replaced_track (first, second) &&
        !is_replaced_track (second, first))
      gst_analytics_relation_meta_set_relation (to,
          gst_analytics_relation_meta_get_relation (
              first->from.meta, first->from.id, second->from.id),
          first->new_id, second->new_id);
  }
}

gboolean
gst_gpu_move_analytics (
    GstBuffer *destination, GstMeta *meta, GstBuffer *source, const GstGpuGeometry *geometry)
{
  if (meta->info->api != GST_ANALYTICS_RELATION_META_API_TYPE)
    return FALSE;

  GstAnalyticsRelationMeta *from = (GstAnalyticsRelationMeta *) meta;
  gsize count = gst_analytics_relation_get_length (from);
  g_autofree Entry *entries = list_entries (from, count, geometry);
  g_autoptr (GArray) relations = list_relations (entries, count);

  drop_orphans (entries, count, relations);
  rebuild (destination, find_or_add_meta (destination, entries, count), source, entries, count,
      relations, geometry);
  return TRUE;
}

void
gst_gpu_edit_analytics (GstBuffer *destination, GstMeta *meta, const GstGpuObjectEdit **next)
{
  /* A segmentation takes no reference to its mask if it is copied within one buffer. */
  g_autoptr (GstBuffer) source = gst_buffer_new ();
  GstAnalyticsRelationMeta *from = (GstAnalyticsRelationMeta *) meta;
  gsize count = gst_analytics_relation_get_length (from);
  g_autofree Entry *entries = list_entries (from, count, NULL);
  g_autoptr (GArray) relations = list_relations (entries, count);

  for (Entry *entry = entries; entry < entries + count; entry++) {
    GstGpuObjectShape shape = { 0 };

    if (is_detection (entry) &&
        gst_gpu_read_detection (&entry->from, &shape.box, &entry->confidence)) {
      entry->edit = (*next)++;
      gst_gpu_object_shape_shift (&shape, entry->edit->right, entry->edit->down);
      entry->box = shape.box;
      entry->last_seen = shape.last_seen;
    }
  }
  drop_orphans (entries, count, relations);

  GstAnalyticsRelationMeta *to = add_meta (destination, entries, count);
  rebuild (destination, to, source, entries, count, relations, NULL);
  for (Entry *entry = entries; entry < entries + count; entry++) {
    const GstGpuObjectShape shape = { entry->box, .last_seen = entry->last_seen };
    GstAnalyticsMtd added;

    if (!entry->edit || !entry->kept)
      continue;
    gst_gpu_analytics_add_findings (&(GstAnalyticsMtd){ entry->new_id, to }, &entry->edit->findings,
        GST_BUFFER_PTS (destination));
    if (is_shifted (entry) && !entry->was_shifted &&
        gst_gpu_analytics_add_last_seen (to, &shape, &added))
      gst_analytics_relation_meta_set_relation (
          to, GST_ANALYTICS_REL_TYPE_RELATE_TO, entry->new_id, added.id);
  }
}
