/* What each format makes of a record, and how it writes a frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "base/error.h"
#include "meta/detection.h"

#define GST_GPU_JSONL_VERSION 1
/* All masks of one frame have at most this many cells, since a few digits can stand for millions.
 */
#define GST_GPU_MOST_MASK_CELLS (1 << 28)

typedef enum
{
  GST_GPU_KEY_PTS,
  GST_GPU_KEY_FRAME,
  GST_GPU_N_KEYS,
} GstGpuKey;

/* Which frame a record belongs to, by each key. -1 where it does not say. */
typedef struct
{
  gint64 by[GST_GPU_N_KEYS];
  gboolean has_version;
} GstGpuKeys;

/* One frame, and the objects found for it so far. */
typedef struct
{
  gint width;
  gint height;
  GPtrArray *detections;
  gint64 mask_cells;
} GstGpuFinds;

/* Checks that json-glib can take the text, and picks out its keys, many times faster than json-glib
 * would. `cut` is set if it fails only because the text ends too soon. */
gboolean gst_gpu_json_skim (
    const GString *text, gboolean coco, GstGpuKeys *keys, gboolean *cut, GError **error);

/* The text must have been skimmed. */
gboolean gst_gpu_json_read (const GString *text, gboolean coco, GstGpuFinds *finds, GError **error);

#define GST_GPU_MOT_FIELDS 7

/* What a file's first rows have told. */
typedef struct
{
  /* The column of each field, or -1. Set by a header or the first object. */
  gint columns[GST_GPU_MOT_FIELDS];
  gboolean has_columns;
  /* The line of the first object, or 0, and how many cells it has. */
  gint64 first_line;
  guint n_cells;
  /* The first line with a number such as 1,5, and the first with one such as 1.500; or 0. */
  gint64 decimal_comma_line;
  gint64 thousands_point_line;
} GstGpuMot;

/* Gives the row's keys, or none for a header or a row without cells, and its object if there are
 * `finds`. `cut` is set if the row might be the start of a whole one, even if it can be read. */
gboolean gst_gpu_mot_read (GstGpuMot *mot, GString *text, gint64 line, GstGpuKeys *keys,
    GstGpuFinds *finds, gboolean *cut, GError **error);

/* Adds a detection for a box of x, y, width and height, and returns it, or NULL. */
GstGpuDetection *gst_gpu_finds_add (GstGpuFinds *finds, const gdouble box[4], const gchar *label,
    gdouble confidence, GError **error);

/* The shortest text that gives the same float again. */
void gst_gpu_append_real (GString *text, gdouble number);

void gst_gpu_mot_append (GString *text, GstBuffer *buffer, gint64 frame);
