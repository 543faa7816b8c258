/* Where a detector's outputs keep what.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "description.h"

typedef enum
{
  GST_GPU_BOXES_CENTERED,
  GST_GPU_BOXES_CORNERS,
  /* An offset from the row's grid cell, and the logarithm of the size, in strides. */
  GST_GPU_BOXES_IN_CELLS,
} GstGpuBoxes;

/* The outputs are a table with a row for each candidate. A row has the box's four numbers, perhaps
 * the objectness, the scores, and then the extras: keypoints, a mask's weights or an angle. */
typedef struct
{
  GstGpuDecoder family;
  /* The size of the picture. */
  gint width;
  gint height;

  /* Which outputs have the table, its boxes if those are apart, and the masks' prototypes; or -1.
   */
  gint table;
  gint boxes_apart;
  gint prototypes;
  /* Whether the table is stored column by column. */
  gboolean transposed;
  gint n_rows;
  gint n_columns;

  GstGpuBoxes boxes;
  /* Whether boxes are shares of the picture's size, and not pixels. */
  gboolean relative;
  gboolean has_objectness;
  /* Whether a row has one score and a class's number, instead of a score for each class. */
  gboolean states_class;
  gint first_score;
  /* With softmax, the last is for no object. */
  gint n_scores;
  GstGpuScoring scoring;
  /* Whether several rows show one object. */
  gboolean needs_suppression;

  gint first_extra;
  gint n_keypoints;
  gint keypoint_size;
  gint n_weights;
  gboolean has_angle;
} GstGpuHead;

/* What the outputs' shapes cannot tell. */
typedef struct
{
  const GstGpuSession *session;
  const GstGpuDescription *description;
  GstGpuDecoder decoder;
  /* Whether an output in YOLOX's layout has its boxes in pixels already. */
  gboolean in_pixels;
} GstGpuHeadHints;

/* Finds the layout of the outputs for one picture of that size. */
gboolean gst_gpu_head_find (GstGpuHead *head, const GstGpuHeadHints *hints,
    const GstGpuTensor *outputs, gint width, gint height, GError **error);

/* The same for a first run, whose values it may read. Completes the hints for the later ones. */
gboolean gst_gpu_head_discover (GstGpuHead *head, GstGpuHeadHints *hints,
    const GstGpuTensor *outputs, gint width, gint height, GError **error);

/* The grid cell of a row of GST_GPU_BOXES_IN_CELLS. */
void gst_gpu_head_locate (const GstGpuHead *head, gint row, gint *x, gint *y, gint *stride);

/* Lists a run's outputs, for a message. */
gchar *gst_gpu_describe_outputs (const GstGpuSession *session, const GstGpuTensor *outputs);

/* Whether a tensor is floats that the decoders read, for one picture. */
gboolean gst_gpu_output_is_readable (const GstGpuTensorInfo *info);

/* One number of such a tensor on the host. */
gfloat gst_gpu_output_get (const GstGpuTensorInfo *info, const guint8 *data, gsize index);
