/* Uploads tables through a ring of page-locked slots.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "table.h"

#include <string.h>

static gboolean
write_pieces (GstGpuTable *table, GstGpuStream *stream, const GstGpuTablePiece *pieces, gsize count,
    gsize size, GError **error)
{
  __auto_type slot = &table->slots[table->next_slot++ % GST_GPU_TABLE_SLOTS];

  table->size = 0;
  if (slot->copied && !gst_gpu_event_wait (slot->copied, error))
    return FALSE;
  g_clear_pointer (&slot->copied, gst_gpu_event_unref);

  if (!gst_gpu_buffer_reserve (&table->device, stream, GST_GPU_BLOCK_DEVICE, size, error) ||
      !gst_gpu_buffer_reserve (
          &slot->host, stream, GST_GPU_BLOCK_PINNED, table->device->block.size, error))
    return FALSE;

  for (gsize i = 0, start = 0; i < count; start += pieces[i++].size) {
    if (pieces[i].size > 0)
      memcpy ((guint8 *) slot->host->block.host + start, pieces[i].data, pieces[i].size);
  }
  GstGpuRows to = { .block = &table->device->block }, from = { .host = slot->host->block.host };
  if (!gst_gpu_stream_copy (stream, &to, &from, size, 1, error))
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
  const guint8 *last = table->slots[(table->next_slot - 1) % GST_GPU_TABLE_SLOTS].host->block.host;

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
  g_clear_pointer (&table->device, gst_gpu_buffer_unref);
  table->size = 0;
}
