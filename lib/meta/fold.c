/* A meta that stands for any number of objects, so that many buffers can share them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "fold.h"
#include "move.h"

#include <gst/gpu/gpu-memory.h>
#include <gst/gpu/gpu-objects.h>

#if HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

/* Reference counted, and never changed once it is shared. */
typedef struct
{
  /* Has no memory, and no metas but objects and folds. */
  GstBuffer *buffer;
  /* Its regions by id; NULL for an id that several have. */
  GHashTable *regions;
  gint highest_id;
} Crowd;

typedef struct
{
  GstMeta parent;

  Crowd *crowd;
  /* One of the crowd's metas that the buffer has by itself, or NULL. */
  const GstMeta *apart;
  /* Whether the pixels have moved since, and how. */
  gboolean moved;
  GstGpuGeometry geometry;
} Fold;

gboolean
gst_gpu_meta_has_objects (const GstMeta *meta)
{
#if HAVE_GST_ANALYTICS
  if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE)
    return TRUE;
#endif
  return gst_gpu_meta_is_region (meta) || gst_gpu_meta_is_fold (meta);
}

static void
copy_meta (GstBuffer *destination, const GstMeta *meta, GstBuffer *source)
{
  GstMetaTransformCopy copy = { .region = FALSE, .size = (gsize) -1 };

  if (meta->info->transform_func)
    meta->info->transform_func (
        destination, (GstMeta *) meta, source, _gst_meta_transform_copy, &copy);
}

static Crowd *
crowd_new (void)
{
  Crowd *crowd = g_atomic_rc_box_new (Crowd);

  *crowd = (Crowd){ gst_buffer_new (), g_hash_table_new (NULL, NULL), -1 };
  return crowd;
}

static void
crowd_clear (gpointer data)
{
  Crowd *crowd = data;

  gst_buffer_unref (crowd->buffer);
  g_hash_table_unref (crowd->regions);
}

/* Call this once its buffer has all metas. */
static Crowd *
crowd_finish (Crowd *crowd)
{
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (crowd->buffer, &state));) {
    if (gst_gpu_meta_is_region (meta)) {
      gpointer id = GINT_TO_POINTER (((GstVideoRegionOfInterestMeta *) meta)->id);

      if (!g_hash_table_insert (crowd->regions, id, meta))
        g_hash_table_insert (crowd->regions, id, NULL);
    }
  }
  crowd->highest_id = gst_gpu_buffer_get_highest_id (crowd->buffer);
  return crowd;
}

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  *(Fold *) meta = (Fold){ *meta, params };
  return TRUE;
}

static void
free_meta (GstMeta *meta, GstBuffer *buffer)
{
  g_atomic_rc_box_release_full (((Fold *) meta)->crowd, crowd_clear);
}

/* Whoever else copies or scales the buffer gets metas that they know. */
static gboolean
transform_meta (
    GstBuffer *destination, GstMeta *meta, GstBuffer *source, GQuark type, gpointer data)
{
  g_autoptr (GstBuffer) opened = gst_gpu_fold_open (meta);
  gpointer state = NULL;
  gboolean known = FALSE;

  for (GstMeta *object; (object = gst_buffer_iterate_meta (opened, &state));) {
    if (gst_gpu_meta_has_objects (object))
      known |= object->info->transform_func (destination, object, opened, type, data);
  }
  return known || GST_META_TRANSFORM_IS_COPY (type);
}

static gpointer
register_meta (gpointer data)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
    GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };

  return (gpointer) gst_meta_register (
      gst_meta_api_type_register ("GstGpuFoldedObjectsMetaAPI", tags), "GstGpuFoldedObjectsMeta",
      sizeof (Fold), init_meta, free_meta, transform_meta);
}

/* Takes the reference to `crowd`. */
static Fold *
add_fold (GstBuffer *buffer, Crowd *crowd)
{
  static GOnce once = G_ONCE_INIT;

  return (Fold *) gst_buffer_add_meta (buffer, g_once (&once, register_meta, NULL), crowd);
}

gboolean
gst_gpu_meta_is_fold (const GstMeta *meta)
{
  return meta->info->init_func == init_meta;
}

GstBuffer *
gst_gpu_fold_open (const GstMeta *meta)
{
  const Fold *fold = (const Fold *) meta;
  g_autoptr (GstBuffer) plain = gst_buffer_new ();
  gpointer state = NULL;

  for (GstMeta *object; (object = gst_buffer_iterate_meta (fold->crowd->buffer, &state));) {
    if (object != fold->apart)
      copy_meta (plain, object, fold->crowd->buffer);
  }
  if (!fold->moved)
    return g_steal_pointer (&plain);

  GstBuffer *moved = gst_buffer_new ();
  gst_gpu_buffer_move_metas (moved, plain, &fold->geometry);
  return moved;
}

void
gst_gpu_fold_move (GstBuffer *destination, const GstMeta *meta, const GstGpuGeometry *geometry)
{
  const Fold *from = (const Fold *) meta;
  Fold *to;

  if (from->moved && geometry) {
    Crowd *outer = crowd_new ();

    gst_gpu_fold_move (outer->buffer, meta, NULL);
    to = add_fold (destination, crowd_finish (outer));
  } else {
    to = add_fold (destination, g_atomic_rc_box_acquire (from->crowd));
    to->apart = from->apart;
  }
  to->moved = from->moved || geometry;
  to->geometry = geometry ? *geometry : from->geometry;
}

gint
gst_gpu_buffer_get_highest_id (GstBuffer *buffer)
{
  gpointer state = NULL;
  gint highest = -1;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (gst_gpu_meta_is_region (meta))
      highest = MAX (highest, ((GstVideoRegionOfInterestMeta *) meta)->id);
    else if (gst_gpu_meta_is_fold (meta))
      highest = MAX (highest, ((Fold *) meta)->crowd->highest_id);
  }
  return highest;
}

/* Gives `buffer` the fold, and as a meta of its own the region that has this id, if just one has.
 */
static void
single_out (GstBuffer *buffer, const Fold *fold, gint id)
{
  const GstMeta *region = g_hash_table_lookup (fold->crowd->regions, GINT_TO_POINTER (id));

  if (!region || fold->apart) {
    gst_gpu_fold_move (buffer, &fold->parent, NULL);
    return;
  }

  Fold *rest = add_fold (buffer, g_atomic_rc_box_acquire (fold->crowd));
  *rest = (Fold){ rest->parent, rest->crowd, region, fold->moved, fold->geometry };
  if (fold->moved)
    gst_gpu_move_region (buffer, (const GstVideoRegionOfInterestMeta *) region, &fold->geometry);
  else
    copy_meta (buffer, region, fold->crowd->buffer);
}

/* With a `crowd`, the objects go there. */
static GstBuffer *
share (GstBuffer *frame, gint object_id, Crowd *crowd)
{
  GstBuffer *shared = gst_buffer_new ();
  gpointer state = NULL;

  /* Registering that meta mends the copying of analytics, and without the plugin nothing has. */
  gst_gpu_geometry_meta_get_info ();
  gst_buffer_copy_into (shared, frame, GST_BUFFER_COPY_ALL & ~GST_BUFFER_COPY_META, 0, -1);
  GST_BUFFER_FLAG_UNSET (shared, GST_BUFFER_FLAG_TAG_MEMORY);
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (frame, &state));) {
    if (!gst_gpu_meta_is_fold (meta))
      copy_meta (crowd && gst_gpu_meta_has_objects (meta) ? crowd->buffer : shared, meta, frame);
    else if (crowd)
      gst_gpu_fold_move (crowd->buffer, meta, NULL);
    else
      single_out (shared, (const Fold *) meta, object_id);
  }

  /* Another's pool must get its buffer back whole. Our allocator takes back the memory itself, and
   * with the original gone, drawing needs no copy. */
  if (frame->pool && gst_buffer_n_memory (frame) > 0 &&
      !gst_gpu_memory_get_context (gst_buffer_peek_memory (frame, 0)))
    gst_buffer_add_parent_buffer_meta (shared, frame);
  return shared;
}

/**
 * gst_gpu_buffer_fold_objects:
 * @frame: a buffer
 *
 * For work that is done once for each of a frame's objects, and would otherwise walk or copy all of
 * them each time. The result has the frame's memory and metas, but all of its objects in one meta.
 *
 * gst_gpu_buffer_get_objects() lists folded objects, and gst_gpu_buffer_move_metas() moves them at
 * no cost. A copy of the buffer has them as ordinary metas again.
 *
 * Returns: (transfer full): the new buffer
 */
GstBuffer *
gst_gpu_buffer_fold_objects (GstBuffer *frame)
{
  g_return_val_if_fail (GST_IS_BUFFER (frame), NULL);

  Crowd *crowd = crowd_new ();
  GstBuffer *folded = share (frame, -1, crowd);

  add_fold (folded, crowd_finish (crowd));
  return folded;
}

/**
 * gst_gpu_buffer_unfold_object:
 * @frame: a buffer
 * @object_id: the id of a #GstVideoRegionOfInterestMeta that gst_gpu_buffer_fold_objects() folded
 *
 * The result has the frame's memory and metas, and that region as an ordinary meta. It stays folded
 * with the rest if another has the same id.
 *
 * Returns: (transfer full): the new buffer
 */
GstBuffer *
gst_gpu_buffer_unfold_object (GstBuffer *frame, gint object_id)
{
  g_return_val_if_fail (GST_IS_BUFFER (frame), NULL);

  return share (frame, object_id, NULL);
}
