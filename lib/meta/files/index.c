/* Halves its marks whenever they fill their room.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "index.h"

#define MOST_MARKS 65536
#define FIRST_SPACING 4096
#define MARK(self, i) g_array_index ((self)->marks, GstGpuMark, i)

void
gst_gpu_index_clear (GstGpuIndex *self)
{
  g_clear_pointer (&self->marks, g_array_unref);
}

void
gst_gpu_index_reset (GstGpuIndex *self, gboolean complete)
{
  gst_gpu_index_clear (self);
  *self = (GstGpuIndex){ g_array_new (FALSE, FALSE, sizeof (GstGpuMark)), complete,
    .spacing = FIRST_SPACING };
}

void
gst_gpu_index_add (GstGpuIndex *self, gint64 key, GstGpuPlace place)
{
  guint count = self->marks->len;

  if (key < 0) {
    self->lacking_line = self->lacking_line ? self->lacking_line : place.line;
    return;
  }
  self->disordered |= key < self->last_key;
  self->last_key = key;
  if (self->complete || count == 0 ||
      place.offset - MARK (self, count - 1).place.offset >= self->spacing)
    g_array_append_vals (self->marks, &(GstGpuMark){ key, place }, 1);

  if (!self->complete && self->marks->len == MOST_MARKS) {
    for (guint i = 0; i < MOST_MARKS / 2; i++)
      MARK (self, i) = MARK (self, 2 * i);
    g_array_set_size (self->marks, MOST_MARKS / 2);
    self->spacing *= 2;
  }
}

static gint
compare_marks (gconstpointer a, gconstpointer b)
{
  const GstGpuMark *first = a, *second = b;

  return (first->key > second->key) - (first->key < second->key);
}

void
gst_gpu_index_finish (GstGpuIndex *self)
{
  g_array_sort (self->marks, compare_marks);
}

guint
gst_gpu_index_count_below (const GstGpuIndex *self, gint64 key)
{
  guint low = 0, high = self->marks->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (MARK (self, middle).key < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
