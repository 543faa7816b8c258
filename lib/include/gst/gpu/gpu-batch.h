/* What each slot of a batched tensor shows.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-geometry.h>

G_BEGIN_DECLS

/* A slot is a plain value that owns nothing. Any thread may read a buffer's slots. */

/**
 * GST_GPU_BATCH_META_NAME:
 *
 * The #GstCustomMeta of a batched tensor. Its field `slots` is an array with a structure for each
 * slot, whose fields are those of #GstGpuBatchSlot: `valid` (boolean), `pad` (int), `pts`
 * (guint64), `object-id`, `source-width` and `source-height` (int), and `matrix` (an array of 9
 * doubles).
 */
#define GST_GPU_BATCH_META_NAME "GstGpuBatchMeta"

/**
 * GstGpuBatchSlot:
 * @valid: whether the slot shows a picture, and not just the border colour
 * @pad: the number in the name of the slot's sink pad, or -1
 * @pts: the frame's own timestamp
 * @object_id: the id of the object that the slot shows, or -1 for a whole frame
 * @source_width: the width of the first source frame
 * @source_height: its height
 * @matrix: maps that frame to the slot, row by row; pixel (0,0) covers 0 to 1
 *
 * Start from gst_gpu_batch_slot_init().
 */
typedef struct
{
  gboolean valid;
  gint pad;
  GstClockTime pts;
  gint object_id;
  gint source_width;
  gint source_height;
  gdouble matrix[9];

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstGpuBatchSlot;

GST_GPU_API
void gst_gpu_batch_slot_init (GstGpuBatchSlot *slot);

GST_GPU_API
void gst_gpu_batch_slot_set_frame (
    GstGpuBatchSlot *slot, GstBuffer *frame, const GstGpuGeometry *geometry);

GST_GPU_API
gboolean gst_gpu_batch_slot_map_box_to_source (
    const GstGpuBatchSlot *slot, gdouble *x1, gdouble *y1, gdouble *x2, gdouble *y2);

GST_GPU_API
const GstMetaInfo *gst_gpu_batch_meta_get_info (void);

GST_GPU_API
void gst_gpu_buffer_set_batch_slots (
    GstBuffer *buffer, const GstGpuBatchSlot *slots, guint n_slots);

GST_GPU_API
void gst_gpu_buffer_set_batch_slots_pointers (
    GstBuffer *buffer, GstGpuBatchSlot *const *slots, guint n_slots, GError **error);

GST_GPU_API
guint gst_gpu_buffer_get_n_batch_slots (GstBuffer *buffer);

GST_GPU_API
gboolean gst_gpu_buffer_get_batch_slot (GstBuffer *buffer, guint index, GstGpuBatchSlot *slot);

G_END_DECLS
