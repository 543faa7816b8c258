/* Where in a file the records with some key lie.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "records.h"

typedef struct
{
  gint64 key;
  GstGpuPlace place;
} GstGpuMark;

/* While keys rise, it marks only some of the records, and no more than a fixed number. Otherwise it
 * must be made anew, `complete`, with a mark for each. */
typedef struct
{
  GArray *marks;
  gboolean complete;
  gboolean disordered;
  /* The first line without this key, or 0. */
  gint64 lacking_line;

  gint64 last_key;
  gint64 spacing;
} GstGpuIndex;

void gst_gpu_index_reset (GstGpuIndex *self, gboolean complete);
void gst_gpu_index_clear (GstGpuIndex *self);

/* Takes each record in the file's order. A negative key is none. */
void gst_gpu_index_add (GstGpuIndex *self, gint64 key, GstGpuPlace place);

/* Sorts a complete index. Records with the same key keep their order. */
void gst_gpu_index_finish (GstGpuIndex *self);

/* How many marks have a lower key. */
guint gst_gpu_index_count_below (const GstGpuIndex *self, gint64 key);
