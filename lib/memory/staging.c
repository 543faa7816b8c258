/* Copies a frame's rows on the CPU, whatever its strides and however many memories it has.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "staging.h"

#include <gst/gpu/gpu-error.h>
#include <string.h>

#define MOST_THREADS 4
/* Less than this is copied sooner than a thread wakes. */
#define BYTES_FOR_A_THREAD ((gsize) 512 << 10)

typedef struct
{
  guint8 *to;
  const guint8 *from;
  gssize to_stride;
  gssize from_stride;
  gsize row_size;
  gsize rows;
} Plane;

/* One thread's share: the `index`th of `count` bands of every plane. */
typedef struct
{
  const Plane *planes;
  guint n_planes;
  guint index;
  guint count;
} Band;

static void
copy_band (void *data)
{
  const Band *band = data;

  for (const Plane *plane = band->planes; plane < band->planes + band->n_planes; plane++) {
    gssize first = (gssize) (plane->rows * band->index / band->count);
    gssize end = (gssize) (plane->rows * (band->index + 1) / band->count);
    gboolean dense =
        plane->to_stride == plane->from_stride && (gsize) plane->to_stride == plane->row_size;
    gssize run = dense ? end - first : 1;

    for (gssize row = first; row < end; row += run)
      memcpy (plane->to + row * plane->to_stride, plane->from + row * plane->from_stride,
          run * plane->row_size);
  }
}

static void
copy_planes (const Plane *planes, guint n_planes, gsize size, GstTaskPool **threads)
{
  guint count = CLAMP (size / BYTES_FOR_A_THREAD, 1, MOST_THREADS);
  gpointer handles[MOST_THREADS] = { NULL };
  Band bands[MOST_THREADS];

  if (count > 1 && !*threads) {
    *threads = gst_shared_task_pool_new ();
    gst_shared_task_pool_set_max_threads (GST_SHARED_TASK_POOL (*threads), MOST_THREADS - 1);
    gst_task_pool_prepare (*threads, NULL);
  }

  for (guint i = count; i-- > 0;) {
    bands[i] = (Band){ planes, n_planes, i, count };
    if (i == 0 || !(handles[i] = gst_task_pool_push (*threads, copy_band, &bands[i], NULL)))
      copy_band (&bands[i]);
  }
  for (guint i = 1; i < count; i++) {
    if (handles[i])
      gst_task_pool_join (*threads, handles[i]);
  }
}

/* Maps only the memories that hold the plane, since mapping several merges them. */
static gboolean
map_plane (Plane *plane, GstBuffer *buffer, gsize offset, GstMapInfo *map)
{
  gssize span = plane->from_stride * (gssize) (plane->rows - 1);
  gsize above = span < 0 ? -span : 0, skip;
  guint index, length;

  if (!gst_buffer_find_memory (
          buffer, offset - above, ABS (span) + plane->row_size, &index, &length, &skip))
    return FALSE;

  /* Unlike the buffer's map, the memory's stays valid when another plane's is merged. */
  GstMemory *memory = gst_buffer_get_memory_range (buffer, index, (gint) length);
  if (!memory || !gst_memory_make_mapped (memory, map, GST_MAP_READ))
    return FALSE;
  plane->from = map->data + skip + above;
  return TRUE;
}

gboolean
gst_gpu_stage_rows (guint8 *data, const GstGpuImageInfo *to, GstBuffer *buffer,
    const GstGpuImageInfo *from, GstTaskPool **threads, GError **error)
{
  Plane planes[GST_VIDEO_MAX_PLANES];
  GstMapInfo maps[GST_VIDEO_MAX_PLANES];
  guint n_planes = from->format->n_planes, n_mapped;

  for (n_mapped = 0; n_mapped < n_planes; n_mapped++) {
    Plane *plane = &planes[n_mapped];

    *plane =
        (Plane){ data + to->offset[n_mapped], NULL, to->stride[n_mapped], from->stride[n_mapped] };
    gst_gpu_format_get_plane_size (
        from->format, n_mapped, from->width, from->height, &plane->row_size, &plane->rows);
    if (!map_plane (plane, buffer, from->offset[n_mapped], &maps[n_mapped]))
      break;
  }

  if (n_mapped == n_planes)
    copy_planes (planes, n_planes, to->size, threads);
  else
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID,
        "plane %u of the buffer cannot be mapped for reading", n_mapped);

  for (guint p = 0; p < n_mapped; p++) {
    g_autoptr (GstMemory) memory = maps[p].memory;

    gst_memory_unmap (memory, &maps[p]);
  }
  return n_mapped == n_planes;
}
