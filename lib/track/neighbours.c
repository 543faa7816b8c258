/* A k-d tree in an array: the middle point of each range parts the rest of it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "neighbours.h"

#define LEAF 8
#define MOST_VISITS 1024

GstGpuBoxPoint
gst_gpu_box_point (const GstGpuTrackBox *box, guint name)
{
  return (GstGpuBoxPoint){ { (gfloat) box->centre[0], (gfloat) box->centre[1],
                               (gfloat) box->size[0], (gfloat) box->size[1] },
    name };
}

static guint
find_widest_axis (const GstGpuBoxPoint *points, guint count)
{
  GstGpuBoxPoint least = points[0], most = points[0];
  guint widest = 0;

  for (guint i = 1; i < count; i++) {
    for (guint axis = 0; axis < 4; axis++) {
      least.at[axis] = MIN (least.at[axis], points[i].at[axis]);
      most.at[axis] = MAX (most.at[axis], points[i].at[axis]);
    }
  }
  for (guint axis = 1; axis < 4; axis++) {
    if (most.at[axis] - least.at[axis] > most.at[widest] - least.at[widest])
      widest = axis;
  }
  return widest;
}

/* Hoare's selection. Its pivots come from a hash, since boxes often come in some order. */
static void
find_middle (GstGpuBoxPoint *points, guint count, guint axis)
{
  gssize first = 0, last = (gssize) count - 1, middle = count / 2;

  for (guint64 hash = count; first < last;) {
    hash = hash * G_GUINT64_CONSTANT (6364136223846793005) + 1;

    gfloat pivot = points[first + (gssize) (hash >> 33) % (last - first + 1)].at[axis];
    gssize i = first, k = last;
    while (i <= k) {
      while (points[i].at[axis] < pivot)
        i++;
      while (points[k].at[axis] > pivot)
        k--;
      if (i <= k) {
        GstGpuBoxPoint point = points[i];

        points[i++] = points[k];
        points[k--] = point;
      }
    }
    if (k < middle)
      first = i;
    if (middle < i)
      last = k;
  }
}

void
gst_gpu_neighbours_arrange (GstGpuBoxPoint *points, guint count)
{
  if (count <= LEAF)
    return;

  guint axis = find_widest_axis (points, count), half = count / 2;

  find_middle (points, count, axis);
  points[half].axis = axis;
  gst_gpu_neighbours_arrange (points, half);
  gst_gpu_neighbours_arrange (points + half + 1, count - half - 1);
}

/* Distances are squared. */
typedef struct
{
  GstGpuBoxPoint target;
  gfloat farthest;
  guint visits;
  guint count;
  /* The nearest first. */
  gfloat distances[GST_GPU_MOST_NEIGHBOURS];
  guint *names;
} Search;

static inline void
visit (Search *search, const GstGpuBoxPoint *point)
{
  gfloat distance = 0;

  search->visits++;
  for (guint axis = 0; axis < 4; axis++) {
    gfloat step = point->at[axis] - search->target.at[axis];

    distance += step * step;
  }
  if (!(distance < search->farthest))
    return;

  guint place = MIN (search->count, GST_GPU_MOST_NEIGHBOURS - 1);
  search->count = place + 1;
  for (; place > 0 && search->distances[place - 1] > distance; place--) {
    search->distances[place] = search->distances[place - 1];
    search->names[place] = search->names[place - 1];
  }
  search->distances[place] = distance;
  search->names[place] = point->name;
  if (search->count == GST_GPU_MOST_NEIGHBOURS)
    search->farthest = search->distances[GST_GPU_MOST_NEIGHBOURS - 1];
}

static void
descend (Search *search, const GstGpuBoxPoint *points, guint count)
{
  if (count <= LEAF) {
    for (guint i = 0; i < count; i++)
      visit (search, &points[i]);
    return;
  }

  const GstGpuBoxPoint *middle = points + count / 2, *sides[2] = { points, middle + 1 };
  const guint counts[2] = { count / 2, count - count / 2 - 1 };
  gfloat beyond = search->target.at[middle->axis] - middle->at[middle->axis];
  gboolean own = beyond > 0;

  descend (search, sides[own], counts[own]);
  visit (search, middle);
  if (beyond * beyond < search->farthest && search->visits < MOST_VISITS)
    descend (search, sides[!own], counts[!own]);
}

guint
gst_gpu_neighbours_find (const GstGpuBoxPoint *points, guint count, const GstGpuTrackBox *box,
    gdouble radius, guint names[GST_GPU_MOST_NEIGHBOURS])
{
  Search search = { gst_gpu_box_point (box, 0), (gfloat) (radius * radius), .names = names };

  descend (&search, points, count);
  return search.count;
}
