/* Tells whether two images share memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "image.h"

/* `count` runs of `length` bytes, each `step` after the last. */
typedef struct
{
  gsize start;
  gsize length;
  gsize step;
  gsize count;
} Runs;

static gsize
get_end (Runs runs)
{
  return runs.start + (runs.count - 1) * runs.step + runs.length;
}

/* The index of the first run that ends after `address`; past the last if none does. */
static gsize
find_run (Runs runs, gsize address)
{
  if (address < runs.start + runs.length)
    return 0;
  return runs.count > 1 ? (address - runs.start - runs.length) / runs.step + 1 : 1;
}

static gboolean
has_run_before (Runs runs, gsize index, gsize address)
{
  return index < runs.count && runs.start + index * runs.step < address;
}

static gboolean
rows_meet (Runs a, Runs b)
{
  gsize first = find_run (a, b.start);

  /* With one stride, all rows after the first lie alike. */
  if (a.step == b.step)
    a.count = MIN (a.count, first + 2);
  for (gsize row = first; has_run_before (a, row, get_end (b)); row++) {
    gsize start = a.start + row * a.step;

    if (has_run_before (b, find_run (b, start), start + a.length))
      return TRUE;
  }
  return FALSE;
}

static gsize
get_base (GstGpuImage *image)
{
  const GstGpuAllocation *allocation = image->allocation;

  return allocation->context->driver->handles_are_addresses
      ? GPOINTER_TO_SIZE (allocation->block.handle)
      : 0;
}

/* In the first picture of a batch. */
static Runs
get_rows (GstGpuImage *image, guint plane)
{
  const GstGpuImageInfo *info = &image->info;
  Runs rows = { get_base (image) + info->offset[plane], .step = info->stride[plane] };

  gst_gpu_format_get_plane_size (
      info->format, plane, info->width, info->height, &rows.length, &rows.count);
  return rows;
}

static gboolean
planes_meet (GstGpuImage *first, guint first_plane, GstGpuImage *second, guint second_plane)
{
  Runs a = get_rows (first, first_plane), b = get_rows (second, second_plane);
  const Runs slots = { b.start, get_end (b) - b.start, MAX (second->info.size, 1),
    second->info.batch };

  for (gint i = 0; i < first->info.batch; i++, a.start += first->info.size) {
    for (gsize k = find_run (slots, a.start); has_run_before (slots, k, get_end (a)); k++) {
      b.start = slots.start + k * second->info.size;
      if (rows_meet (a, b))
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean
blocks_meet (GstGpuImage *first, GstGpuImage *second)
{
  const GstGpuBlock *a = &first->allocation->block, *b = &second->allocation->block;

  if (!first->allocation->context->driver->handles_are_addresses)
    return a->handle == b->handle;
  return get_base (first) < get_base (second) + b->size &&
      get_base (second) < get_base (first) + a->size;
}

gboolean
gst_gpu_image_check_apart (GstGpuImage *source, GstGpuImage *destination, GError **error)
{
  if (!blocks_meet (source, destination))
    return TRUE;
  for (guint p = 0; p < source->info.format->n_planes; p++) {
    for (guint q = 0; q < destination->info.format->n_planes; q++) {
      if (planes_meet (source, p, destination, q))
        return gst_gpu_refuse (error, "the destination overlaps the source");
    }
  }
  return TRUE;
}
