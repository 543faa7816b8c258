/* Uploads tables with their commands or through a ring of page-locked slots.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "table.h"

#include <string.h>

static gboolean
copy_pieces (GstGpuTable *table, GstGpuStream *stream, guint8 *host, const GstGpuTablePiece *pieces,
    gsize count, GError **error)
{
  GstGpuRows to = { .block = &table->device->block }, from = { .host = host };
  gsize size = 0;

  for (gsize i = 0; i < count; size += pieces[i++].size) {
    if (pieces[i].size > 0)
      memcpy (host + size, pieces[i].data, pieces[i].size);
  }
  table->last = host;
  return gst_gpu_stream_copy (stream, &to, &from, size, 1, error);
}

static gboolean
write_pieces (GstGpuTable *table, GstGpuStream *stream, const GstGpuTablePiece *pieces, gsize count,
    gsize size, GError **error)
{
  __auto_type slot = &table->slots[table->next_slot++ % GST_GPU_TABLE_SLOTS];

  table->size = 0;
  if (slot->copied && !gst_gpu_event_wait (slot->copied, error))
    return FALSE;
  g_clear_pointer (&slot->copied, gst_gpu_event_unref);

  /* The slot is made even if this write needs none, so that a later one allocates nothing. */
  if (!gst_gpu_buffer_reserve (&table->device, stream, GST_GPU_BLOCK_DEVICE, size, error) ||
      !gst_gpu_buffer_reserve (
          &slot->host, stream, GST_GPU_BLOCK_PINNED, table->device->block.size, error))
    return FALSE;

  gsize largest_inline = stream->context->driver->largest_inline_copy;
  if (size <= largest_inline) {
    if (!table->small)
      table->small = g_malloc (largest_inline);
    if (!copy_pieces (table, stream, table->small, pieces, count, error))
      return FALSE;
    table->size = size;
    return TRUE;
  }
  if (!copy_pieces (table, stream, slot->host->block.host, pieces, count, error))
    return FALSE;

  slot->copied = gst_gpu_stream_seal (stream, error);
  if (slot->copied)
    table->size = size;
  return slot->copied != NULL;
}

gboolean
gst_gpu_table_write (
    GstGpuTable *table, GstGpuStream *stream, gconstpointer data, gsize size, GError **error)
{
  return write_pieces (table, stream, &(GstGpuTablePiece){ data, size }, 1, size, error);
}

static gboolean
starts_with (const GstGpuTable *table, const GstGpuTablePiece *pieces, gsize count)
{
  const guint8 *last = table->last;

  for (gsize i = 0; i < count; last += pieces[i++].size) {
    if (pieces[i].size > 0 && memcmp (last, pieces[i].data, pieces[i].size) != 0)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_table_update (GstGpuTable *table, GstGpuStream *stream, const GstGpuTablePiece *pieces,
    gsize count, GError **error)
{
  gsize size = 0;

  for (gsize i = 0; i < count; i++)
    size += pieces[i].size;
  return size == 0 || (size == table->size && starts_with (table, pieces, count)) ||
      write_pieces (table, stream, pieces, count, size, error);
}

void
gst_gpu_table_clear (GstGpuTable *table)
{
  for (guint i = 0; i < GST_GPU_TABLE_SLOTS; i++) {
    if (table->slots[i].copied)
      gst_gpu_event_wait (table->slots[i].copied, NULL);
    g_clear_pointer (&table->slots[i].copied, gst_gpu_event_unref);
    g_clear_pointer (&table->slots[i].host, gst_gpu_buffer_unref);
  }
  g_clear_pointer (&table->small, g_free);
  g_clear_pointer (&table->device, gst_gpu_buffer_unref);
  table->size = 0;
}
