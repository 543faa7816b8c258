/* Decodes rows, and measures how far boxes overlap.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "candidates.h"

#include <math.h>
#include <string.h>

#define EPSILON 1e-7

static gboolean
read_box (const GstGpuHead *head, gint number, GstGpuCandidate *box)
{
  const gfloat *row = box->row;
  gint x, y, stride;

  *box = (GstGpuCandidate){ row[0], row[1], row[2], row[3], .row = row };
  if (head->boxes == GST_GPU_BOXES_CORNERS) {
    box->width -= box->x;
    box->height -= box->y;
    box->x += box->width / 2;
    box->y += box->height / 2;
  } else if (head->boxes == GST_GPU_BOXES_IN_CELLS) {
    gst_gpu_head_locate (head, number, &x, &y, &stride);
    box->x = (box->x + x) * stride;
    box->y = (box->y + y) * stride;
    box->width = exp (box->width) * stride;
    box->height = exp (box->height) * stride;
  }
  if (head->relative) {
    box->x *= head->width;
    box->y *= head->height;
    box->width *= head->width;
    box->height *= head->height;
  }
  if (head->has_angle)
    box->angle = row[head->n_columns - 1];
  return fabs (box->x) + fabs (box->y) + fabs (box->width) + fabs (box->height) +
      fabs (box->angle) <
      G_MAXFLOAT;
}

/* Gives the candidate the likeliest class, and its score. */
static void
read_class (const GstGpuHead *head, GstGpuCandidate *candidate)
{
  const gfloat *scores = candidate->row + head->first_score;
  gboolean softmax = head->scoring == GST_GPU_SCORING_SOFTMAX;
  gdouble sum = 0;

  for (gint c = 1; c < head->n_scores - softmax; c++) {
    if (scores[c] > scores[candidate->class] || isnan (scores[candidate->class]))
      candidate->class = c;
  }
  candidate->score = scores[candidate->class];
  for (gint c = 0; softmax && c < head->n_scores; c++)
    sum += exp (scores[c] - candidate->score);

  if (softmax)
    candidate->score = 1 / sum;
  if (head->has_objectness)
    candidate->score *= scores[-1];
  if (head->states_class && scores[1] >= 0)
    candidate->class = (gint) MIN (scores[1], 1e9F);
  else if (head->states_class)
    candidate->score = isnan (scores[1]) ? NAN : -1;
}

/* As floats, since the model's are: 0.7f is less than 0.7. */
static void
offer (
    GArray *candidates, const GstGpuCandidate *candidate, GstGpuRowsOver *rows, gdouble threshold)
{
  if (!(fabs (candidate->score) < G_MAXFLOAT))
    rows->has_nan = TRUE;
  else if ((gfloat) candidate->score >= (gfloat) threshold)
    g_array_append_vals (candidates, candidate, 1);
}

static gint
compare_scores (gconstpointer a, gconstpointer b)
{
  gdouble first = ((const GstGpuCandidate *) a)->score,
          second = ((const GstGpuCandidate *) b)->score;

  return (first < second) - (first > second);
}

GArray *
gst_gpu_candidates_read (const GstGpuHead *head, GstGpuRowsOver *rows, gdouble threshold)
{
  GArray *candidates = g_array_new (FALSE, FALSE, sizeof (GstGpuCandidate));

  for (gint i = 0; i < rows->count; i++) {
    GstGpuCandidate candidate = { .row = rows->numbers + (gsize) i * (1 + head->n_columns) + 1 };
    gint32 number;

    memcpy (&number, candidate.row - 1, sizeof number);
    if (!read_box (head, number, &candidate)) {
      rows->has_nan = TRUE;
    } else if (head->scoring == GST_GPU_SCORING_SIGMOID) {
      /* Each class is judged alone, so a row may be several objects. */
      for (; candidate.class < head->n_scores; candidate.class ++) {
        candidate.score = 1 / (1 + exp (-candidate.row[head->first_score + candidate.class]));
        offer (candidates, &candidate, rows, threshold);
      }
    } else {
      read_class (head, &candidate);
      offer (candidates, &candidate, rows, threshold);
    }
  }
  g_array_sort (candidates, compare_scores);
  return candidates;
}

static gdouble
share (gdouble center_a, gdouble size_a, gdouble center_b, gdouble size_b)
{
  return MAX (MIN (center_a + size_a / 2, center_b + size_b / 2) -
          MAX (center_a - size_a / 2, center_b - size_b / 2),
      0);
}

static gdouble
get_overlap (const GstGpuCandidate *a, const GstGpuCandidate *b)
{
  gdouble both = share (a->x, a->width, b->x, b->width) * share (a->y, a->height, b->y, b->height);

  return both > 0 ? both / (a->width * a->height + b->width * b->height - both) : 0;
}

/* ProbIoU, by which oriented detectors are trained and judged: one less the Hellinger distance of
 * two Gaussians, each with its box's mean and covariance. */
static gdouble
get_turned_overlap (const GstGpuCandidate *a, const GstGpuCandidate *b)
{
  const GstGpuCandidate *boxes[] = { a, b };
  gdouble xx = 0, yy = 0, xy = 0, spreads = 1, dx = a->x - b->x, dy = a->y - b->y;

  for (gsize i = 0; i < G_N_ELEMENTS (boxes); i++) {
    gdouble along = boxes[i]->width * boxes[i]->width / 12, c = cos (boxes[i]->angle);
    gdouble across = boxes[i]->height * boxes[i]->height / 12, s = sin (boxes[i]->angle);

    xx += along * c * c + across * s * s;
    yy += along * s * s + across * c * c;
    xy += (along - across) * c * s;
    spreads *= along * across;
  }

  gdouble determinant = xx * yy - xy * xy + EPSILON;
  gdouble distance = (yy * dx * dx + xx * dy * dy - 2 * xy * dx * dy) / (4 * determinant) +
      log (determinant / (4 * sqrt (spreads) + EPSILON)) / 2;
  return 1 - sqrt (1 - exp (-MAX (distance, 0)));
}

gboolean
gst_gpu_candidate_is_suppressed (const GstGpuCandidate *candidate, const GstGpuHead *head,
    const GArray *all, const GPtrArray *kept, gdouble iou_threshold)
{
  if (!head->needs_suppression)
    return FALSE;

  /* As their maker has it, an oriented box suppresses others even if it is suppressed itself. */
  const GstGpuCandidate *first = (const GstGpuCandidate *) all->data;
  for (gsize i = 0; i < (head->has_angle ? (gsize) (candidate - first) : kept->len); i++) {
    const GstGpuCandidate *better = head->has_angle ? &first[i] : kept->pdata[i];

    if (better->class == candidate->class &&
        (head->has_angle ? get_turned_overlap : get_overlap) (better, candidate) > iou_threshold)
      return TRUE;
  }
  return FALSE;
}
