/* Knows everyone who keeps idle memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "spares.h"

typedef struct
{
  GWeakRef object;
  GstGpuFreeSpares free_spares;
  GList link;
} Keeper;

typedef struct
{
  GObject *object;
  GstGpuFreeSpares free_spares;
} Visit;

static GMutex lock;
static GQueue keepers;

static void
forget (gpointer data, GObject *gone)
{
  Keeper *keeper = data;

  g_mutex_lock (&lock);
  g_queue_unlink (&keepers, &keeper->link);
  g_mutex_unlock (&lock);
  g_weak_ref_clear (&keeper->object);
  g_free (keeper);
}

void
gst_gpu_spares_add_keeper (gpointer keeper, GstGpuFreeSpares free_spares)
{
  Keeper *entry = g_new (Keeper, 1);

  *entry = (Keeper){ .free_spares = free_spares, .link.data = entry };
  g_weak_ref_init (&entry->object, keeper);
  g_object_weak_ref (keeper, forget, entry);
  g_mutex_lock (&lock);
  g_queue_push_tail_link (&keepers, &entry->link);
  g_mutex_unlock (&lock);
}

void
gst_gpu_spares_free_all (void)
{
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (Visit));

  g_mutex_lock (&lock);
  for (GList *link = keepers.head; link; link = link->next) {
    Keeper *keeper = link->data;
    Visit visit = { g_weak_ref_get (&keeper->object), keeper->free_spares };

    if (visit.object)
      g_array_append_val (visits, visit);
  }
  g_mutex_unlock (&lock);

  for (guint i = 0; i < visits->len; i++) {
    const Visit *visit = &g_array_index (visits, Visit, i);

    visit->free_spares (visit->object);
    g_object_unref (visit->object);
  }
}
