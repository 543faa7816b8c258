/* Uploads tables through pageable pages or a ring of page-locked slots.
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
wait_and_forget (GstGpuEvent **copied, GError **error)
{
  if (*copied && !gst_gpu_event_wait (*copied, error))
    return FALSE;
  g_clear_pointer (copied, gst_gpu_event_unref);
  return TRUE;
}

/* No driver promises when it reads pageable memory, so a page is reused only after an event. */
static guint8 *
take_from_page (GstGpuTable *table, GstGpuStream *stream, gsize size, GError **error)
{
  const gsize page_size = 2 * stream->context->driver->largest_inline_copy;

  if (table->page_used + size > page_size) {
    if (!wait_and_forget (&table->pages[!table->page].copied, error) ||
        !(table->pages[table->page].copied = gst_gpu_stream_seal (stream, error)))
      return NULL;
    table->page = !table->page;
    table->page_used = 0;
  }
  if (!table->pages[table->page].host)
    table->pages[table->page].host = g_malloc (page_size);
  table->page_used += size;
  return table->pages[table->page].host + table->page_used - size;
}

static gboolean
write_pieces (GstGpuTable *table, GstGpuStream *stream, const GstGpuTablePiece *pieces, gsize count,
    gsize size, GError **error)
{
  __auto_type slot = &table->slots[table->next_slot++ % GST_GPU_TABLE_SLOTS];
  gboolean small = size > 0 && size <= stream->context->driver->largest_inline_copy;

  table->size = 0;
  /* The slot is made even if this write needs none, so that a later one allocates nothing. */
  if (!wait_and_forget (&slot->copied, error) ||
      !gst_gpu_allocation_reserve (&table->device, stream, GST_GPU_BLOCK_DEVICE, size, error) ||
      !gst_gpu_allocation_reserve (
          &slot->host, stream, GST_GPU_BLOCK_PINNED, table->device->block.size, error))
    return FALSE;

  guint8 *host = small ? take_from_page (table, stream, size, error) : slot->host->block.host;
  if (!host || !copy_pieces (table, stream, host, pieces, count, error) ||
      (!small && !(slot->copied = gst_gpu_stream_seal (stream, error))))
    return FALSE;
  table->size = size;
  return TRUE;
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
    g_clear_pointer (&table->slots[i].copied, gst_gpu_event_unref);
    g_clear_pointer (&table->slots[i].host, gst_gpu_allocation_unref);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (table->pages); i++) {
    g_clear_pointer (&table->pages[i].copied, gst_gpu_event_unref);
    g_clear_pointer (&table->pages[i].host, g_free);
  }
  g_clear_pointer (&table->device, gst_gpu_allocation_unref);
  table->size = 0;
}
