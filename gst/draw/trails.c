/* Keeps the recent centres of each track.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "trails.h"

#include "edges.h"

typedef struct
{
  guint64 frame;
  gdouble x;
  gdouble y;
} Visit;

struct _GstGpuTrails
{
  /* From a track to a GArray of Visits, the oldest first, which is never empty. */
  GHashTable *tracks;
  guint64 frame;
};

GstGpuTrails *
gst_gpu_trails_new (void)
{
  GstGpuTrails *self = g_new0 (GstGpuTrails, 1);

  self->tracks =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, (GDestroyNotify) g_array_unref);
  return self;
}

void
gst_gpu_trails_free (GstGpuTrails *self)
{
  g_hash_table_unref (self->tracks);
  g_free (self);
}

void
gst_gpu_trails_advance (GstGpuTrails *self, guint length)
{
  GHashTableIter iterator;
  gpointer value;

  self->frame++;
  g_hash_table_iter_init (&iterator, self->tracks);
  while (g_hash_table_iter_next (&iterator, NULL, &value)) {
    GArray *visits = value;
    guint old = 0;

    while (old < visits->len && self->frame - g_array_index (visits, Visit, old).frame > length)
      old++;
    if (old == visits->len)
      g_hash_table_iter_remove (&iterator);
    else
      g_array_remove_range (visits, 0, old);
  }
}

void
gst_gpu_trails_follow (GstGpuTrails *self, const GstGpuObject *object, GArray *edges)
{
  const Visit visit = { self->frame, object->x + object->width / 2.0,
    object->y + object->height / 2.0 };
  GArray *visits = g_hash_table_lookup (self->tracks, &object->track);

  if (!visits) {
    visits = g_array_new (FALSE, FALSE, sizeof (Visit));
    g_hash_table_insert (self->tracks, g_memdup2 (&object->track, sizeof object->track), visits);
  } else if (g_array_index (visits, Visit, visits->len - 1).frame == self->frame) {
    /* Of a frame's objects with one track, the first counts. */
    return;
  }
  g_array_append_val (visits, visit);

  const Visit *path = (const Visit *) visits->data;
  for (guint i = 1; i < visits->len; i++)
    gst_gpu_edges_add (edges, path[i - 1].x, path[i - 1].y, path[i].x, path[i].y);
}
