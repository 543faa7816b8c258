/* Copies the structs that an array points to.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gather.h"

#include "error.h"

#include <string.h>

gpointer
gst_gpu_gather (gconstpointer pointers, guint count, gsize size, const gchar *what, GError **error)
{
  const gconstpointer *items = pointers;
  g_autofree guint8 *gathered = g_malloc_n (MAX (count, 1), size);

  for (guint i = 0; i < count; i++) {
    if (!items || !items[i]) {
      gst_gpu_refuse (error, "%s %u is missing", what, i);
      return NULL;
    }
    memcpy (gathered + i * size, items[i], size);
  }
  return g_steal_pointer (&gathered);
}
