/* Takes the chosen candidates back through the letterbox and the orientation.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "results.h"

#include <math.h>
#include <string.h>

/* A mask has a cell for each of the model's pixels, up to this many on a side. */
#define MOST_MASK_SIDE 256
#define MASKS_AT_ONCE 512

/* The model's picture as a view of the source. */
typedef struct
{
  const GstVideoRectangle *part;
  /* The first two rows of each way's matrix. */
  const gdouble *to_model;
  gdouble to_source[6];
} View;

static View
make_view (const GstVideoRectangle *part, const GstGpuGeometry *geometry)
{
  const gdouble *m = geometry->matrix, d = m[0] * m[4] - m[1] * m[3];

  return (View){ part, m,
    { m[4] / d, -m[1] / d, (m[1] * m[5] - m[4] * m[2]) / d, -m[3] / d, m[0] / d,
        (m[3] * m[2] - m[0] * m[5]) / d } };
}

/* With `w` of 1 for a point, and of 0 for a direction. */
static void
map (const gdouble m[6], gdouble x, gdouble y, gdouble w, gdouble result[2])
{
  result[0] = m[0] * x + m[1] * y + m[2] * w;
  result[1] = m[3] * x + m[4] * y + m[5] * w;
}

/* NULL if nothing of it is in view. An upright box is clipped, and with a mask has whole pixels. */
static GstGpuDetection *
place_box (const View *view, const GstGpuHead *head, const GstGpuCandidate *box, const gchar *label)
{
  const GstVideoRectangle *part = view->part;
  gdouble c = cos (box->angle) / 2, s = sin (box->angle) / 2, center[2], along[2], across[2];

  map (view->to_source, box->x, box->y, 1, center);
  map (view->to_source, box->width * c, box->width * s, 0, along);
  map (view->to_source, -box->height * s, box->height * c, 0, across);

  gdouble dx = fabs (along[0]) + fabs (across[0]), dy = fabs (along[1]) + fabs (across[1]);
  gdouble x1 = MAX (center[0] - dx, part->x), x2 = MIN (center[0] + dx, part->x + part->w);
  gdouble y1 = MAX (center[1] - dy, part->y), y2 = MIN (center[1] + dy, part->y + part->h);
  if (!(box->width > 0 && box->height > 0 && x1 < x2 && y1 < y2))
    return NULL;
  if (head->n_weights)
    return gst_gpu_detection_new (floor (x1), floor (y1), ceil (x2), ceil (y2), label, box->score);
  if (!head->has_angle)
    return gst_gpu_detection_new (x1, y1, x2, y2, label, box->score);

  /* A stretch makes it a parallelogram, which this box encloses. */
  gdouble length = hypot (along[0], along[1]);
  dx = length + fabs (along[0] * across[0] + along[1] * across[1]) / length;
  dy = fabs (along[0] * across[1] - along[1] * across[0]) / length;

  GstGpuDetection *turned = gst_gpu_detection_new (
      center[0] - dx, center[1] - dy, center[0] + dx, center[1] + dy, label, box->score);
  gst_gpu_detection_set_angle (turned, atan2 (along[1], along[0]));
  return turned;
}

static gboolean
add_keypoints (GstGpuDetection *object, const View *view, const GstGpuHead *head, const gfloat *row,
    GError **error)
{
  g_autofree gfloat *points = g_new0 (gfloat, 3 * head->n_keypoints);
  const gfloat *given = row + head->first_extra;

  for (gfloat *point = points; point < points + 3 * head->n_keypoints; point += 3) {
    gdouble place[2], score = head->keypoint_size == 3 ? given[2] : 1;

    map (view->to_source, given[0], given[1], 1, place);
    if (fabs (place[0]) + fabs (place[1]) + fabs (score) < G_MAXFLOAT) {
      point[0] = (gfloat) place[0];
      point[1] = (gfloat) place[1];
      point[2] = (gfloat) score;
    }
    given += head->keypoint_size;
  }
  return gst_gpu_detection_set_keypoints (object, points, 3 * head->n_keypoints, error);
}

static GstGpuMaskOrder
order_mask (const GstGpuDetection *object, const View *view, const gfloat *weights)
{
  const gdouble *m = view->to_model;
  gdouble x1, y1, x2, y2, start[2];

  gst_gpu_detection_get_box (object, &x1, &y1, &x2, &y2);
  gint width = (gint) CLAMP (ceil ((x2 - x1) * hypot (m[0], m[3])), 1, MOST_MASK_SIDE);
  gint height = (gint) CLAMP (ceil ((y2 - y1) * hypot (m[1], m[4])), 1, MOST_MASK_SIDE);
  gdouble dx = (x2 - x1) / width, dy = (y2 - y1) / height;

  map (m, x1 + dx / 2, y1 + dy / 2, 1, start);
  return (GstGpuMaskOrder){ width, height,
    { m[0] * dx, m[1] * dy, start[0], m[3] * dx, m[4] * dy, start[1] }, weights };
}

/* An object whose mask is empty keeps only its box, so that something of it is hidden. */
static gboolean
add_masks (GstGpuDetection **objects, const GstGpuMaskOrder *orders, guint count,
    GstGpuSieve *sieve, const GstGpuHead *head, const GstGpuTensor *outputs, GError **error)
{
  const guint8 *cells = gst_gpu_sieve_make_masks (sieve, head, outputs, orders, count, error);

  for (guint i = 0; cells && i < count; i++) {
    gsize size = (gsize) orders[i].width * orders[i].height;
    g_autoptr (GBytes) mask = memchr (cells, 255, size) ? g_bytes_new (cells, size) : NULL;

    if (!gst_gpu_detection_set_mask (objects[i], mask, orders[i].width, orders[i].height, error))
      return FALSE;
    cells += size;
  }
  return cells != NULL;
}

static gboolean
add_all_masks (GPtrArray *objects, const GPtrArray *shown, const View *view, GstGpuSieve *sieve,
    const GstGpuHead *head, const GstGpuTensor *outputs, GError **error)
{
  GstGpuDetection **first = (GstGpuDetection **) objects->pdata + objects->len - shown->len;
  g_autofree GstGpuMaskOrder *orders = g_new (GstGpuMaskOrder, shown->len);
  /* The sieve's next result takes the place of the rows. */
  g_autofree gfloat *weights = g_new (gfloat, (gsize) shown->len * head->n_weights);

  for (guint i = 0; i < shown->len; i++) {
    const gfloat *row = ((const GstGpuCandidate *) shown->pdata[i])->row;
    gfloat *own = weights + (gsize) i * head->n_weights;

    memcpy (own, row + head->first_extra, head->n_weights * sizeof *own);
    orders[i] = order_mask (first[i], view, own);
  }
  for (guint i = 0; i < shown->len; i += MASKS_AT_ONCE) {
    if (!add_masks (first + i, orders + i, MIN (shown->len - i, MASKS_AT_ONCE), sieve, head,
            outputs, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_results_add_objects (GstGpuResults *results, GstGpuSieve *sieve,
    const GstGpuTensor *outputs, const GstVideoRectangle *part, const GstGpuGeometry *geometry,
    GError **error)
{
  const GstGpuDescription *description = results->hints.description;
  const GstGpuRecipe *recipe = &results->recipe;
  const View view = make_view (part, geometry);
  GstGpuRowsOver rows;
  GstGpuHead head;

  if (!gst_gpu_head_find (
          &head, &results->hints, outputs, results->width, results->height, error) ||
      !gst_gpu_sieve_find_rows (sieve, &head, outputs, recipe->threshold, &rows, error))
    return FALSE;

  g_autoptr (GArray) all = gst_gpu_candidates_read (&head, &rows, recipe->threshold);
  g_autoptr (GPtrArray) shown = g_ptr_array_new ();
  results->has_nan |= rows.has_nan;
  for (guint i = 0; i < all->len && shown->len < (guint) recipe->max_objects; i++) {
    GstGpuCandidate *candidate = &g_array_index (all, GstGpuCandidate, i);

    if (gst_gpu_candidate_is_suppressed (candidate, &head, all, shown, recipe->iou_threshold))
      continue;
    if (!gst_gpu_description_check_labels (description, candidate->class + 1, G_MAXINT, error))
      return FALSE;

    GstGpuDetection *object =
        place_box (&view, &head, candidate, description->labels->pdata[candidate->class]);
    if (!object)
      continue;
    g_ptr_array_add (results->objects, object);
    g_ptr_array_add (shown, candidate);
    if (head.n_keypoints && !add_keypoints (object, &view, &head, candidate->row, error))
      return FALSE;
  }
  return !head.n_weights || shown->len == 0 ||
      add_all_masks (results->objects, shown, &view, sieve, &head, outputs, error);
}
