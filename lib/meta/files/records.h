/* Cuts a file of any length into records: its lines, or the items of its JSON list.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

#define GST_GPU_MOST_RECORD_MEBIBYTES 16

typedef struct
{
  gint64 offset;
  /* From 1. */
  gint64 line;
} GstGpuPlace;

typedef struct
{
  gint descriptor;
  /* What the file had when it was opened. Whatever is added later is not read. */
  gint64 size;
  gboolean is_list;
  /* Where the next record is looked for. Set it to seek. */
  GstGpuPlace next;

  /* The last record, where it starts, and whether the file ended in it. */
  GString *text;
  GstGpuPlace place;
  gboolean unended;

  gint64 first_offset;
  gchar *window;
  gint64 window_start;
  gint64 window_size;
} GstGpuRecords;

/* `self` needs clearing even if this fails. */
gboolean gst_gpu_records_open (GstGpuRecords *self, const gchar *filename, GError **error);
void gst_gpu_records_clear (GstGpuRecords *self);

/* The file's first character that is no white space, or 0. */
gchar gst_gpu_records_peek (GstGpuRecords *self);

/* Goes to the first record. */
gboolean gst_gpu_records_rewind (GstGpuRecords *self, GError **error);

/* Reads a record that is not blank. At the end it fails with no error. */
gboolean gst_gpu_records_next (GstGpuRecords *self, GError **error);
