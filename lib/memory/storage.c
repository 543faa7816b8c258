/* Lazy copies between a storage's two sides, and the order of their users.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "storage.h"

#include "core/upload-pacing.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this many streams' reads, a reader waits for the oldest, which can then be forgotten. */
#define MOST_READS 16
/* After the host has read what a stream wrote this many times running, the download starts early.
 */
#define READS_BEFORE_PREFETCH 2
/* As page-locked memory has. */
#define MIRROR_ALIGNMENT ((gsize) 4096)

struct _GstGpuStorage
{
  GstGpuTransfers *transfers;
  gboolean mapped;
  gsize size;
  /* The bytes before this are not ours: they only align wrapped memory. */
  gsize start;
  GstGpuAllocation *device;

  /* Never held while the host waits for the device. */
  GMutex lock;
  /* The host side in pinned mode, once it has been needed. */
  GstGpuAllocation *mirror;
  gboolean host_stale;
  gboolean device_stale;
  /* What the host may do with a lendable block, and how many maps count on its address. */
  GstMapFlags lent;
  gint maps;

  /* The last write to the device side, and each stream's last read since. */
  GstGpuEvent *write;
  GPtrArray *reads;
  /* The last copy to or from the host side. */
  GstGpuEvent *transfer;

  /* The stream whose results the host has been reading, how often in a row, and whether it has yet
   * to read the latest. */
  gsize watched_stream;
  guint streak;
  gboolean unread;
};

/* What the host must wait for once it has let go of the lock. */
typedef struct
{
  GPtrArray *events;
  /* One that has work with no event behind it. */
  GstGpuStream *stream;
} Waits;

static void
wait_later (Waits *waits, GstGpuEvent *event)
{
  if (!event || g_atomic_int_get (&event->complete))
    return;
  if (!waits->events)
    waits->events = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_gpu_event_unref);
  g_ptr_array_add (waits->events, gst_gpu_event_ref (event));
}

static gboolean
unlock_and_wait (GstGpuStorage *self, Waits *waits, GError **error)
{
  g_autoptr (GPtrArray) events = g_steal_pointer (&waits->events);

  g_mutex_unlock (&self->lock);
  if (waits->stream)
    gst_gpu_stream_wait (waits->stream, NULL);
  for (guint i = 0; events && i < events->len; i++) {
    if (!gst_gpu_event_wait (events->pdata[i], error))
      return FALSE;
  }
  return TRUE;
}

static void
set_event (GstGpuEvent **place, GstGpuEvent *event)
{
  g_clear_pointer (place, gst_gpu_event_unref);
  *place = gst_gpu_event_ref (event);
}

static void
note_write (GstGpuStorage *self, GstGpuEvent *done)
{
  set_event (&self->write, done);
  g_ptr_array_set_size (self->reads, 0);
}

static void
note_read (GstGpuStorage *self, GstGpuEvent *done, Waits *waits)
{
  for (guint i = 0; i < self->reads->len; i++) {
    if (((GstGpuEvent *) self->reads->pdata[i])->stream_id == done->stream_id) {
      set_event ((GstGpuEvent **) &self->reads->pdata[i], done);
      return;
    }
  }

  while (self->reads->len >= MOST_READS &&
      g_atomic_int_get (&((GstGpuEvent *) self->reads->pdata[0])->complete))
    g_ptr_array_remove_index (self->reads, 0);
  if (self->reads->len >= MOST_READS)
    wait_later (waits, self->reads->pdata[0]);
  g_ptr_array_add (self->reads, gst_gpu_event_ref (done));
}

/* The events that a user must come after. Each read came after the write. */
static GstGpuEvent **
get_users (GstGpuStorage *self, gboolean write, guint *count)
{
  if (write && self->reads->len > 0) {
    *count = self->reads->len;
    return (GstGpuEvent **) self->reads->pdata;
  }
  *count = self->write != NULL;
  return &self->write;
}

static gboolean
order_after_users (GstGpuStorage *self, GstGpuStream *stream, gboolean write, GError **error)
{
  guint count;
  GstGpuEvent **users = get_users (self, write, &count);

  /* A stream that has read since the write is behind it already. */
  for (guint i = 0; !write && i < self->reads->len; i++) {
    if (((GstGpuEvent *) self->reads->pdata[i])->stream_id == stream->id)
      return TRUE;
  }
  for (guint i = 0; i < count; i++) {
    if (!gst_gpu_stream_wait_event (stream, users[i], error))
      return FALSE;
  }
  return TRUE;
}

static void
wait_for_users (GstGpuStorage *self, gboolean write, Waits *waits)
{
  guint count;
  GstGpuEvent **users = get_users (self, write, &count);

  for (guint i = 0; i < count; i++)
    wait_later (waits, users[i]);
}

static gboolean
is_lendable (GstGpuStorage *self)
{
  return self->device->block.kind == GST_GPU_BLOCK_LENDABLE;
}

static gboolean
has_one_side (GstGpuStorage *self)
{
  return self->mapped && (self->device->context->driver->coherent_mapping || is_lendable (self));
}

static guint8 *
get_host (GstGpuStorage *self)
{
  return (self->mirror ? self->mirror : self->device)->block.host;
}

/* Records the end of what was just queued. If it cannot, the host waits for the stream later. */
static GstGpuEvent *
seal (GstGpuStream *stream, Waits *waits, GError **error)
{
  GstGpuEvent *done = gst_gpu_stream_record_event (stream, error);

  if (!done)
    waits->stream = stream;
  return done;
}

static gboolean
start_transfer (GstGpuStorage *self, gboolean upload, Waits *waits, GError **error)
{
  GstGpuStream *stream = upload ? self->transfers->upload : self->transfers->download;
  GstGpuRows device = { .block = &self->device->block, .offset = self->start };
  GstGpuRows host = { .host = get_host (self), .offset = self->start };

  if (!order_after_users (self, stream, upload, error) ||
      !gst_gpu_stream_copy (stream, upload ? &device : &host, upload ? &host : &device,
          self->size - self->start, 1, error))
    return FALSE;

  g_autoptr (GstGpuEvent) done = seal (stream, waits, error);
  if (!done)
    return FALSE;

  set_event (&self->transfer, done);
  if (upload) {
    note_write (self, done);
  } else {
    note_read (self, done, waits);
    if (!self->mapped)
      g_atomic_pointer_add (&self->transfers->downloads, 1);
  }
  self->host_stale = self->device_stale = FALSE;
  return TRUE;
}

/* Gives a lendable block to the host for that access, or with 0 to the device. */
static gboolean
lend (GstGpuStorage *self, GstMapFlags access, Waits *waits, GError **error)
{
  GstGpuStream *stream = self->transfers->download;

  self->lent = 0;
  if (!order_after_users (self, stream, TRUE, error) ||
      !GST_GPU_STREAM_CALL (stream, error, block_lend, &self->device->block, access))
    return FALSE;

  g_autoptr (GstGpuEvent) done = seal (stream, waits, error);
  if (!done)
    return FALSE;
  note_write (self, done);
  self->lent = access;
  return TRUE;
}

/* Makes a lent block fit for the device's use. */
static gboolean
take_back (GstGpuStorage *self, gboolean write, Waits *waits, GError **error)
{
  if (!write && self->lent == GST_MAP_READ)
    return TRUE;
  if (g_atomic_int_get (&self->maps) == 0)
    return lend (self, 0, waits, error);

  /* A decoder keeps its reference frames mapped. The block stays the host's, as a mirror. */
  if (self->lent & GST_MAP_WRITE) {
    GstGpuAllocation *device =
        gst_gpu_allocation_new (self->device->context, GST_GPU_BLOCK_DEVICE, self->size, error);

    if (!device)
      return FALSE;
    g_atomic_pointer_add (&self->transfers->allocations, 1);
    self->mirror = self->device;
    self->device = device;
    self->mapped = FALSE;
    self->device_stale = TRUE;
  }
  self->lent = 0;
  return TRUE;
}

static gboolean
clear (GstGpuStorage *self, GError **error)
{
  if (self->mapped && !is_lendable (self)) {
    memset (get_host (self), 0, self->size);
    self->device_stale = !has_one_side (self);
    return TRUE;
  }
  return gst_gpu_allocation_clear (self->device, self->transfers->upload, error) &&
      (self->write = gst_gpu_stream_seal (self->transfers->upload, error));
}

static GstGpuStorage *
take_allocation (GstGpuTransfers *transfers, GstGpuAllocation *device, gsize size)
{
  GstGpuStorage *self = g_new0 (GstGpuStorage, 1);

  self->transfers = transfers;
  self->mapped =
      device->block.kind == GST_GPU_BLOCK_MAPPED || device->block.kind == GST_GPU_BLOCK_LENDABLE;
  self->size = size;
  self->device = device;
  self->reads = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_gpu_event_unref);
  g_mutex_init (&self->lock);
  return self;
}

GstGpuStorage *
gst_gpu_storage_wrap (
    GstGpuTransfers *transfers, GstGpuAllocation *device, gsize start, GstGpuEvent *ready)
{
  GstGpuStorage *self =
      take_allocation (transfers, gst_gpu_allocation_ref (device), device->block.size);

  self->start = start;
  self->host_stale = TRUE;
  self->write = ready ? gst_gpu_event_ref (ready) : NULL;
  return self;
}

gboolean
gst_gpu_storage_is_wrapped (GstGpuStorage *storage)
{
  return storage->device->block.kind == GST_GPU_BLOCK_FOREIGN;
}

GstGpuStorage *
gst_gpu_storage_new (GstGpuTransfers *transfers, gsize size, GError **error)
{
  GstGpuContext *context = transfers->upload->context;
  GstGpuBlockKind shared = context->device->description.copies_host_memory ? GST_GPU_BLOCK_LENDABLE
                                                                           : GST_GPU_BLOCK_MAPPED;
  GstGpuAllocation *device = gst_gpu_allocation_new (
      context, transfers->mapped ? shared : GST_GPU_BLOCK_DEVICE, size, error);

  if (!device)
    return NULL;
  g_atomic_pointer_add (&transfers->allocations, 1);

  GstGpuStorage *self = take_allocation (transfers, device, MAX (size, 1));
  if (!clear (self, error))
    g_clear_pointer (&self, gst_gpu_storage_free);
  return self;
}

void
gst_gpu_storage_free (GstGpuStorage *storage)
{
  Waits waits = { NULL };

  g_mutex_lock (&storage->lock);
  /* The owner of wrapped memory gets what the host wrote last. */
  if (storage->device_stale && gst_gpu_storage_is_wrapped (storage))
    start_transfer (storage, TRUE, &waits, NULL);
  wait_for_users (storage, TRUE, &waits);
  unlock_and_wait (storage, &waits, NULL);

  g_clear_pointer (&storage->write, gst_gpu_event_unref);
  g_clear_pointer (&storage->transfer, gst_gpu_event_unref);
  g_ptr_array_unref (storage->reads);
  g_clear_pointer (&storage->mirror, gst_gpu_allocation_unref);
  gst_gpu_allocation_unref (storage->device);
  g_mutex_clear (&storage->lock);
  g_free (storage);
}

gsize
gst_gpu_storage_get_size (GstGpuStorage *storage)
{
  return storage->size;
}

void
gst_gpu_storage_discard (GstGpuStorage *storage)
{
  g_mutex_lock (&storage->lock);
  storage->host_stale = storage->device_stale = FALSE;
  g_mutex_unlock (&storage->lock);
}

static gboolean
has_pageable_mirror (GstGpuStorage *self)
{
  return self->transfers->upload->context->device->description.uncached_pinning;
}

static GstGpuAllocation *
new_mirror (GstGpuStorage *self, GError **error)
{
  GstGpuContext *context = self->transfers->upload->context;

  if (!has_pageable_mirror (self))
    return gst_gpu_allocation_new (context, GST_GPU_BLOCK_PINNED, self->size, error);

  guint8 *host = aligned_alloc (MIRROR_ALIGNMENT, GST_ROUND_UP_N (self->size, MIRROR_ALIGNMENT));
  if (!host) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY, "the host is out of memory");
    return NULL;
  }

  GstGpuAllocation *mirror = gst_gpu_allocation_wrap (context, NULL, self->size);
  mirror->user_data = mirror->block.host = host;
  mirror->notify = free;
  return mirror;
}

/* Lets go of the lock meanwhile, since a driver may wait for the device before it allocates. */
static gboolean
ensure_mirror (GstGpuStorage *self, GError **error)
{
  if (get_host (self))
    return TRUE;

  g_mutex_unlock (&self->lock);
  GstGpuAllocation *mirror = new_mirror (self, error);
  g_mutex_lock (&self->lock);
  if (!mirror)
    return FALSE;

  if (self->mirror) {
    g_mutex_unlock (&self->lock);
    gst_gpu_allocation_unref (mirror);
    g_mutex_lock (&self->lock);
    return TRUE;
  }
  self->mirror = mirror;
  g_atomic_pointer_add (&self->transfers->allocations, 1);
  if (!self->host_stale)
    memset (get_host (self), 0, self->size);
  return TRUE;
}

static void
note_host_read (GstGpuStorage *self)
{
  gsize writer = self->write->stream_id;

  self->streak = writer == self->watched_stream ? MIN (self->streak + 1, READS_BEFORE_PREFETCH) : 1;
  self->watched_stream = writer;
  self->unread = FALSE;
}

static void
note_host_write (GstGpuStorage *self)
{
  g_mutex_lock (&self->lock);
  self->device_stale |= !has_one_side (self) && !self->host_stale;
  g_mutex_unlock (&self->lock);
}

guint8 *
gst_gpu_storage_begin_host (GstGpuStorage *storage, gboolean write, GError **error)
{
  GstGpuDevice *device = storage->transfers->upload->context->device;
  GstMapFlags access = write ? GST_MAP_READWRITE : GST_MAP_READ;
  Waits waits = { NULL };

  /* A GPU's driver keeps page-locked memory out of a forked child. */
  if (device->description.kind != GST_GPU_DEVICE_KIND_CPU &&
      !gst_gpu_backend_check_process (device->backend, error))
    return NULL;

  g_mutex_lock (&storage->lock);
  /* A write-only user may leave bytes as they are, so it gets the download too. */
  if ((is_lendable (storage) && (access & ~storage->lent) &&
          !lend (storage, access, &waits, error)) ||
      !ensure_mirror (storage, error) ||
      (storage->host_stale && !start_transfer (storage, FALSE, &waits, error))) {
    unlock_and_wait (storage, &waits, NULL);
    return NULL;
  }
  if (storage->mapped)
    wait_for_users (storage, write, &waits);
  wait_later (&waits, storage->transfer);
  if (storage->unread && !write)
    note_host_read (storage);

  guint8 *host = get_host (storage);
  if (!unlock_and_wait (storage, &waits, error))
    return NULL;
  /* Only now does the host's side hold the bytes that an upload would take. */
  if (write)
    note_host_write (storage);
  return host;
}

guint8 *
gst_gpu_storage_map (GstGpuStorage *storage, gboolean write, GError **error)
{
  g_atomic_int_inc (&storage->maps);
  guint8 *host = gst_gpu_storage_begin_host (storage, write, error);
  if (!host)
    g_atomic_int_add (&storage->maps, -1);
  return host;
}

void
gst_gpu_storage_unmap (GstGpuStorage *storage, gboolean write)
{
  /* The device may have taken its copy while the map was open. */
  if (write)
    note_host_write (storage);
  g_atomic_int_add (&storage->maps, -1);
}

GstGpuAllocation *
gst_gpu_storage_begin_device (
    GstGpuStorage *storage, GstGpuStream *stream, gboolean write, gsize *uploads, GError **error)
{
  Waits waits = { NULL };

  g_mutex_lock (&storage->lock);
  if (storage->lent && !take_back (storage, write, &waits, error)) {
    unlock_and_wait (storage, &waits, NULL);
    return NULL;
  }
  if (storage->device_stale) {
    g_autoptr (GstGpuEvent) upload = start_transfer (storage, TRUE, &waits, error)
        ? gst_gpu_event_ref (storage->transfer)
        : NULL;

    unlock_and_wait (storage, &waits, NULL);
    if (!upload)
      return NULL;
    if (uploads && !storage->mapped)
      g_atomic_pointer_add (uploads, 1);
    gst_gpu_pace_upload (storage->transfers->upload, upload);
    g_mutex_lock (&storage->lock);
  }

  gboolean ok = order_after_users (storage, stream, write, error);
  g_mutex_unlock (&storage->lock);
  return ok ? storage->device : NULL;
}

static void
note_result (GstGpuStorage *self, GstGpuEvent *done, Waits *waits)
{
  if (self->unread && self->write->stream_id == self->watched_stream)
    self->streak = 0;
  note_write (self, done);
  self->unread = TRUE;
  self->host_stale = !has_one_side (self);

  /* If this fails, the map that follows tries again and reports it. A copy to pageable memory would
   * hold the host up. */
  if (self->host_stale && self->streak == READS_BEFORE_PREFETCH &&
      done->stream_id == self->watched_stream && !has_pageable_mirror (self))
    start_transfer (self, FALSE, waits, NULL);
}

void
gst_gpu_storage_end_device (GstGpuStorage *storage, GstGpuEvent *done, gboolean write)
{
  Waits waits = { NULL };

  g_mutex_lock (&storage->lock);
  if (write)
    note_result (storage, done, &waits);
  else
    note_read (storage, done, &waits);
  unlock_and_wait (storage, &waits, NULL);
}

static gboolean
copy_on_host (GstGpuStorage *to, GstGpuStorage *from, gsize offset, gsize size, GError **error)
{
  const guint8 *source = gst_gpu_storage_begin_host (from, FALSE, error);
  guint8 *destination = source ? gst_gpu_storage_begin_host (to, TRUE, error) : NULL;

  if (destination)
    memcpy (destination, source + offset, size);
  return destination != NULL;
}

gboolean
gst_gpu_storage_copy (
    GstGpuStorage *to, GstGpuStorage *from, gsize offset, gsize size, GError **error)
{
  GstGpuStream *stream = to->transfers->upload;

  g_mutex_lock (&from->lock);
  gboolean only_on_host = from->device_stale;
  g_mutex_unlock (&from->lock);
  if (only_on_host || size == 0)
    return copy_on_host (to, from, offset, size, error);

  GstGpuAllocation *source = gst_gpu_storage_begin_device (from, stream, FALSE, NULL, error);
  if (!source || !gst_gpu_storage_begin_device (to, stream, TRUE, NULL, error) ||
      !gst_gpu_stream_copy (stream, &(GstGpuRows){ &to->device->block },
          &(GstGpuRows){ &source->block, .offset = offset }, size, 1, error))
    return FALSE;

  g_autoptr (GstGpuEvent) done = gst_gpu_stream_seal (stream, error);
  if (done) {
    gst_gpu_storage_end_device (from, done, FALSE);
    gst_gpu_storage_end_device (to, done, TRUE);
  }
  return done != NULL;
}
