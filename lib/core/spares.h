/* Memory that lies idle for reuse, and makes way when an allocation fails.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib-object.h>

typedef void (*GstGpuFreeSpares) (gpointer keeper);

/* Lists an object that keeps spares, for as long as it lives. */
void gst_gpu_spares_add_keeper (gpointer keeper, GstGpuFreeSpares free_spares);

/* Frees every keeper's spares. Contexts share a device's memory, and devices the host's. Call it
 * with no keeper's lock held. */
void gst_gpu_spares_free_all (void);
