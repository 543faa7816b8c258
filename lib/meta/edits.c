/* Changes objects that are on a buffer, and keeps all else that they carry.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "base/error.h"
#include "edits.h"
#include "fold.h"

#include <gst/gpu/gpu-objects.h>

#if HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

struct _GstGpuObjectEdits
{
  guint count;
  GstGpuObjectEdit *each;
};

G_DEFINE_BOXED_TYPE (
    GstGpuObjectEdits, gst_gpu_object_edits, gst_gpu_object_edits_ref, gst_gpu_object_edits_unref)

/**
 * gst_gpu_object_edits_new:
 * @n_objects: how many objects the buffer has
 *
 * Returns: (transfer full): edits that change nothing yet
 */
GstGpuObjectEdits *
gst_gpu_object_edits_new (guint n_objects)
{
  GstGpuObjectEdits *edits = g_atomic_rc_box_new (GstGpuObjectEdits);
  GQuark blank = g_quark_from_static_string ("");

  *edits = (GstGpuObjectEdits){ n_objects, g_new0 (GstGpuObjectEdit, n_objects) };
  for (guint i = 0; i < n_objects; i++)
    edits->each[i].findings.label = blank;
  return edits;
}

/**
 * gst_gpu_object_edits_ref:
 * @edits: edits
 *
 * Returns: (transfer full): @edits
 */
GstGpuObjectEdits *
gst_gpu_object_edits_ref (GstGpuObjectEdits *edits)
{
  return g_atomic_rc_box_acquire (edits);
}

static void
clear_edits (gpointer data)
{
  GstGpuObjectEdits *edits = data;

  for (guint i = 0; i < edits->count; i++)
    g_clear_pointer (&edits->each[i].findings.attributes, g_array_unref);
  g_free (edits->each);
}

/**
 * gst_gpu_object_edits_unref:
 * @edits: (transfer full): edits
 *
 * Drops a reference.
 */
void
gst_gpu_object_edits_unref (GstGpuObjectEdits *edits)
{
  g_atomic_rc_box_release_full (edits, clear_edits);
}

/**
 * gst_gpu_object_edits_add_attribute:
 * @edits: edits
 * @index: which object
 * @label: what a classifier says of it, from a fixed set like all labels
 * @confidence: how sure it is; negative if it does not say
 *
 * Adds an attribute after those that the object has.
 */
void
gst_gpu_object_edits_add_attribute (
    GstGpuObjectEdits *edits, guint index, const gchar *label, gdouble confidence)
{
  g_return_if_fail (edits && index < edits->count);

  gst_gpu_detection_add_attribute (&edits->each[index].findings, label, confidence);
}

/**
 * gst_gpu_object_edits_set_track:
 * @edits: edits
 * @index: which object
 * @track: the number that follows it from frame to frame
 *
 * Gives the object a track, in place of any that it has.
 */
void
gst_gpu_object_edits_set_track (GstGpuObjectEdits *edits, guint index, guint64 track)
{
  g_return_if_fail (edits && index < edits->count);

  gst_gpu_detection_set_track (&edits->each[index].findings, track);
}

/**
 * gst_gpu_object_edits_remove_track:
 * @edits: edits
 * @index: which object
 *
 * Leaves the object with no track.
 */
void
gst_gpu_object_edits_remove_track (GstGpuObjectEdits *edits, guint index)
{
  g_return_if_fail (edits && index < edits->count);

  edits->each[index].findings.has_track = FALSE;
  edits->each[index].removes_track = TRUE;
}

/**
 * gst_gpu_object_edits_move:
 * @edits: edits
 * @index: which object
 * @right: how many pixels to the right of where the buffer has it
 * @down: and how many down
 *
 * Moves the object with its keypoints and its mask. It stays on the buffer even outside the frame,
 * and keeps its old place for gst_gpu_detection_get_last_seen().
 */
void
gst_gpu_object_edits_move (GstGpuObjectEdits *edits, guint index, gint right, gint down)
{
  g_return_if_fail (edits && index < edits->count);

  edits->each[index].right = right;
  edits->each[index].down = down;
}

/* Adds the buffer's objects to `*count`. Fails if an analytics meta would grow too large. */
static gboolean
count_objects (GstBuffer *buffer, const GstGpuObjectEdits *edits, guint *count, GError **error)
{
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (gst_gpu_meta_is_region (meta)) {
      ++*count;
    } else if (gst_gpu_meta_is_fold (meta)) {
      g_autoptr (GstBuffer) opened = gst_gpu_fold_open (meta);

      if (!count_objects (opened, edits, count, error))
        return FALSE;
#if HAVE_GST_ANALYTICS
    } else if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE) {
      GstAnalyticsRelationMeta *analytics = (GstAnalyticsRelationMeta *) meta;
      gsize n_entries = gst_analytics_relation_get_length (analytics);
      gpointer place = NULL;

      for (GstAnalyticsMtd entry; gst_analytics_relation_meta_iterate (
               analytics, &place, gst_analytics_od_mtd_get_mtd_type (), &entry);
           ++*count) {
        if (*count < edits->count)
          n_entries += gst_gpu_analytics_count_edit (&edits->each[*count]);
      }
      if (!gst_gpu_analytics_check_count (n_entries, error))
        return FALSE;
#endif
    }
  }
  return TRUE;
}

static void
edit_region (GstVideoRegionOfInterestMeta *region, const GstGpuObjectEdit *edit)
{
  for (GstStructure *track; edit->removes_track &&
       (track = gst_video_region_of_interest_meta_get_param (region, "object_id"));) {
    region->params = g_list_remove (region->params, track);
    gst_structure_free (track);
  }
  gst_gpu_region_add_findings (region, &edit->findings);
  if (gst_gpu_object_edit_moves (edit))
    gst_gpu_region_shift (region, edit->right, edit->down);
}

/* Puts the objects of `meta`, which is then of no more use, at the end of `buffer`. */
static void
append_edited (GstBuffer *buffer, GstMeta *meta, const GstGpuObjectEdit **next)
{
  if (gst_gpu_meta_is_region (meta)) {
    GstVideoRegionOfInterestMeta *old = (GstVideoRegionOfInterestMeta *) meta;
    GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta_id (
        buffer, old->roi_type, old->x, old->y, old->w, old->h);

    region->id = old->id;
    region->parent_id = old->parent_id;
    region->params = g_steal_pointer (&old->params);
    edit_region (region, (*next)++);
  } else if (gst_gpu_meta_is_fold (meta)) {
    g_autoptr (GstBuffer) opened = gst_gpu_fold_open (meta);
    gpointer state = NULL;

    for (GstMeta *inner; (inner = gst_buffer_iterate_meta (opened, &state));)
      append_edited (buffer, inner, next);
#if HAVE_GST_ANALYTICS
  } else if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE) {
    gst_gpu_edit_analytics (buffer, meta, next);
#endif
  }
}

static gboolean
remove_if_listed (GstBuffer *buffer, GstMeta **meta, gpointer metas)
{
  if (*meta == g_queue_peek_head (metas)) {
    GST_META_FLAG_UNSET (g_queue_pop_head (metas), GST_META_FLAG_LOCKED);
    *meta = NULL;
  }
  return !g_queue_is_empty (metas);
}

/**
 * gst_gpu_buffer_edit_objects:
 * @buffer: a writable buffer
 * @edits: the changes
 * @error: why not: the buffer has another number of objects, or the result is beyond a limit
 *
 * Changes objects in whichever kind of meta they travel. They keep their order, their ids, and the
 * parameters and related entries that others gave them. Pointers to their metas do not stay valid.
 *
 * Returns: whether they were changed; if not, none was
 */
gboolean
gst_gpu_buffer_edit_objects (GstBuffer *buffer, const GstGpuObjectEdits *edits, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && edits, FALSE);

  const GstGpuObjectEdit *next = edits->each;
  GQueue replaced = G_QUEUE_INIT;
  gpointer state = NULL;
  guint count = 0;

  if (!gst_buffer_is_writable (buffer))
    return gst_gpu_refuse (error, "objects cannot be changed on a buffer that is not writable");
  if (!count_objects (buffer, edits, &count, error))
    return FALSE;
  if (count != edits->count)
    return gst_gpu_refuse (
        error, "the edits are for %u objects, and the buffer has %u", edits->count, count);
  for (guint i = 0; i < count; i++) {
    if (!gst_gpu_detection_check (&edits->each[i].findings, i, error))
      return FALSE;
  }
  if (count == 0)
    return TRUE;

  /* Only regions change in place. To keep the order, all that follow a new meta are new too. */
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (g_queue_is_empty (&replaced) && gst_gpu_meta_is_region (meta))
      edit_region ((GstVideoRegionOfInterestMeta *) meta, next++);
    else if (gst_gpu_meta_has_objects (meta))
      g_queue_push_tail (&replaced, meta);
  }
  for (const GList *item = replaced.head; item; item = item->next)
    append_edited (buffer, item->data, &next);
  if (!g_queue_is_empty (&replaced))
    gst_buffer_foreach_meta (buffer, remove_if_listed, &replaced);
  return TRUE;
}
