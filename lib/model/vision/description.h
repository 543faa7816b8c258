/* What a model's files say about it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "model/model.h"

/* How a model's numbers become confidences. */
typedef enum
{
  GST_GPU_SCORING_UNKNOWN,
  GST_GPU_SCORING_PLAIN,
  GST_GPU_SCORING_SIGMOID,
  GST_GPU_SCORING_SOFTMAX,
} GstGpuScoring;

/* Starts as zeros. */
typedef struct
{
  /* Settings, as recipe.h reads them: of the picture, and of its values where those are floats. The
   * second is NULL unless something is known. */
  GstStructure *picture;
  GstStructure *values;

  /* May be empty. */
  GPtrArray *labels;
  /* The user's file, or NULL. */
  gchar *labels_file;
  /* How many classes the model's own metadata names, whatever that file has; or 0. */
  gint n_named;

  GstGpuScoring scoring;
  gboolean is_from_hub;
  /* From Ultralytics' metadata. */
  gboolean is_from_ultralytics;
  gboolean is_end_to_end;
  gboolean is_detr;
  gboolean names_its_head;
  gboolean has_angle;
  gint n_keypoints;
  gint keypoint_size;
  /* The most pictures of a run that it answers for, or 0 for any number. */
  gint most_pictures;
} GstGpuDescription;

/* `labels` names a file that replaces the model's, or is NULL. */
gboolean gst_gpu_description_read (GstGpuDescription *description, GstGpuModel *model,
    GstGpuTask task, const gchar *labels, GError **error);
void gst_gpu_description_clear (GstGpuDescription *description);

/* Fails unless there is a label for each class, and at most `spare` more. */
gboolean gst_gpu_description_check_labels (
    const GstGpuDescription *description, gint n_classes, gint spare, GError **error);

/* For its readers. */

/* Gives a class its label. Those that it skips are named by their numbers. */
gboolean gst_gpu_description_set_label (
    GstGpuDescription *description, gint64 index, const gchar *label, GError **error);

/* The text of a file, without a byte order mark. The message does not name the file. */
gchar *gst_gpu_description_read_text (const gchar *file, GError **error);

/* Reads config.json and preprocessor_config.json, as far as the folder has them. */
gboolean gst_gpu_description_read_hub (
    GstGpuDescription *description, const gchar *folder, GstGpuTask task, GError **error);
