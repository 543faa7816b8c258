/* Turns a classifier's scores into attributes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "results.h"

#include <math.h>

/* How far probabilities in half precision may add up to other than 1. */
#define SUM_TOLERANCE 0.01

typedef struct
{
  gdouble score;
  guint class;
} Choice;

static guint
count_scores (const GstGpuTensorInfo *info)
{
  return info->size / (info->bits / 8);
}

const GstGpuTensor *
gst_gpu_results_find_scores (
    const GstGpuHeadHints *hints, const GstGpuTensor *outputs, GError **error)
{
  const GstGpuTensor *tensor = outputs;

  for (gsize i = 0; i < hints->session->n_outputs; i++) {
    if (g_str_equal (hints->session->outputs[i].name, "logits"))
      tensor = &outputs[i];
  }

  const GstGpuTensorInfo *info = &tensor->info;
  gboolean is_list = gst_gpu_output_is_readable (info) && info->size > 0 &&
      count_scores (info) == MAX (info->shape[1], info->shape[info->rank - 1]);
  if (is_list &&
      gst_gpu_description_check_labels (hints->description, (gint) count_scores (info), 0, error))
    return tensor;

  g_autofree gchar *shapes = gst_gpu_describe_outputs (hints->session, outputs);
  if (is_list)
    g_prefix_error (error, "by its outputs, %s, ", shapes);
  else
    gst_gpu_refuse (error,
        "its outputs, %s, are not a list of floats with a score for each class; run it with "
        "gpudetect or gpuinfer",
        shapes);
  return NULL;
}

/* Scores that are probabilities already stay as they are. Returns FALSE for NaN. */
static gboolean
to_confidences (Choice *choices, guint count, GstGpuScoring scoring)
{
  gdouble least = INFINITY, greatest = -INFINITY, sum = 0;

  for (guint c = 0; c < count; c++) {
    least = MIN (least, choices[c].score);
    greatest = MAX (greatest, choices[c].score);
    sum += choices[c].score;
  }
  if (isnan (sum) || !isfinite (greatest))
    return FALSE;

  if (scoring == GST_GPU_SCORING_SIGMOID || count == 1) {
    for (guint c = 0; c < count; c++)
      choices[c].score = 1 / (1 + exp (-choices[c].score));
  } else if (least < 0 || fabs (sum - 1) > SUM_TOLERANCE) {
    sum = 0;
    for (guint c = 0; c < count; c++)
      sum += choices[c].score = expf ((gfloat) (choices[c].score - greatest));
    for (guint c = 0; c < count; c++)
      choices[c].score /= sum;
  }
  return TRUE;
}

static gint
compare_choices (gconstpointer a, gconstpointer b)
{
  const Choice *first = a, *second = b;

  return first->score != second->score ? (first->score < second->score ? 1 : -1)
                                       : (gint) first->class - (gint) second->class;
}

static void
add_attributes (GstGpuResults *self, GstGpuDetection *object, Choice *choices, guint count)
{
  guint kept = 0;

  for (guint c = 0; c < count; c++) {
    if ((gfloat) choices[c].score < (gfloat) self->recipe.threshold)
      continue;
    if (self->recipe.top_k > 1 || kept == 0)
      choices[kept++] = choices[c];
    else if (choices[c].score > choices[0].score)
      choices[0] = choices[c];
  }
  qsort (choices, kept, sizeof *choices, compare_choices);
  for (guint i = 0; i < MIN (kept, (guint) self->recipe.top_k); i++)
    gst_gpu_detection_add_attribute (
        object, self->hints.description->labels->pdata[choices[i].class], choices[i].score);
}

gboolean
gst_gpu_results_add_classes (GstGpuResults *results, const GstGpuTensor *outputs,
    const GstVideoRectangle *parts, guint n_parts, GError **error)
{
  const GstGpuTensor *tensor = gst_gpu_results_find_scores (&results->hints, outputs, error);
  const guint8 *data = tensor ? gst_gpu_tensor_on_host (tensor, FALSE, error) : NULL;

  if (!data)
    return FALSE;

  const guint count = count_scores (&tensor->info);
  g_autofree Choice *choices = g_new (Choice, count);
  for (const GstVideoRectangle *part = parts; part < parts + n_parts; part++) {
    GstGpuDetection *object =
        gst_gpu_detection_new (part->x, part->y, part->x + part->w, part->y + part->h, NULL, -1);

    for (guint c = 0; c < count; c++)
      choices[c] = (Choice){ gst_gpu_output_get (&tensor->info, data, c), c };
    if (to_confidences (choices, count, results->hints.description->scoring))
      add_attributes (results, object, choices, count);
    else
      results->has_nan = TRUE;
    g_ptr_array_add (results->objects, object);
    data += tensor->info.size;
  }
  return TRUE;
}
