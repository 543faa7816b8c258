/* Allocates from the atlas, keeps it bounded and uploads what is new.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "atlas.h"

/* That of a GpuDrawGlyph. */
#define ALIGNMENT 16
#define MEBIBYTE ((gsize) 1 << 20)
/* How much may pile up beyond what one frame needs. */
#define SLACK (4 * MEBIBYTE)
#define LIMIT (512 * MEBIBYTE)
/* Pictures that grow a little now and then should not each cost page-locked allocations. */
#define LEAST_STAGING (MEBIBYTE / 4)

gboolean
gst_gpu_atlas_begin (GstGpuAtlas *atlas)
{
  static gsize last_stamp;

  if (atlas->needed == G_MAXSIZE)
    atlas->needed = atlas->used;
  /* Beyond half of the limit, a frame that replaces everything would not fit. */
  if (atlas->stamp && atlas->used <= MIN (atlas->needed + SLACK, LIMIT / 2))
    return FALSE;

  atlas->stamp = (gsize) g_atomic_pointer_add (&last_stamp, 1) + 1;
  atlas->used = atlas->pending.length = 0;
  atlas->needed = G_MAXSIZE;
  return TRUE;
}

guint8 *
gst_gpu_atlas_append (GstGpuAtlas *atlas, gsize size, gint *offset, GError **error)
{
  size = GST_ROUND_UP_N (size, ALIGNMENT);
  if (size > LIMIT - atlas->used) {
    gst_gpu_refuse (error, "the glyphs and pictures of one frame exceed the limit of %d MiB",
        (gint) (LIMIT / MEBIBYTE));
    return NULL;
  }

  guint8 *data = gst_gpu_vector_reserve (&atlas->pending, size);
  *offset = (gint) atlas->used;
  atlas->pending.length += size;
  atlas->used += size;
  return data;
}

static gboolean
copy (GstGpuStream *stream, GstGpuAllocation *to, gsize offset, GstGpuAllocation *from, gsize size,
    GError **error)
{
  GstGpuRows destination = { &to->block, .offset = offset }, source = { &from->block };

  return gst_gpu_stream_copy (stream, &destination, &source, size, 1, error);
}

static gboolean
grow (GstGpuAtlas *atlas, GstGpuStream *stream, gsize kept, GError **error)
{
  g_autoptr (GstGpuAllocation) larger = NULL;

  if (!gst_gpu_allocation_reserve (&larger, stream, GST_GPU_BLOCK_DEVICE,
          MIN (2 * MAX (atlas->used, SLACK), LIMIT), error) ||
      (kept > 0 && !copy (stream, larger, 0, atlas->device, kept, error)) ||
      !gst_gpu_stream_wait (stream, error))
    return FALSE;
  g_clear_pointer (&atlas->device, gst_gpu_allocation_unref);
  atlas->device = g_steal_pointer (&larger);
  return TRUE;
}

gboolean
gst_gpu_atlas_upload (GstGpuAtlas *atlas, GstGpuStream *stream, GError **error)
{
  gsize size = atlas->pending.length, start = atlas->used - size;

  if (size == 0)
    return TRUE;
  if ((!atlas->device || atlas->device->block.size < atlas->used) &&
      !grow (atlas, stream, start, error))
    return FALSE;
  if (!gst_gpu_allocation_reserve (
          &atlas->staging.device, stream, GST_GPU_BLOCK_DEVICE, MAX (size, LEAST_STAGING), error) ||
      !gst_gpu_table_write (&atlas->staging, stream, atlas->pending.data, size, error) ||
      !copy (stream, atlas->device, start, atlas->staging.device, size, error))
    return FALSE;
  atlas->pending.length = 0;
  return TRUE;
}

void
gst_gpu_atlas_clear (GstGpuAtlas *atlas)
{
  gst_gpu_table_clear (&atlas->staging);
  g_clear_pointer (&atlas->device, gst_gpu_allocation_unref);
  g_free (atlas->pending.data);
}
