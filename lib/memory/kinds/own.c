/* The library's own memory as a kind.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "own.h"

#include "memory/worker.h"

static gboolean
owns (GstMemory *memory)
{
  return gst_gpu_memory_get_storage (memory) != NULL;
}

gboolean
gst_gpu_access_begin_own (GstGpuAccess *access, GstMemory *memory, GError **error)
{
  GstGpuStorage *storage = gst_gpu_memory_get_storage (memory);
  GstGpuAllocation *device = gst_gpu_storage_begin_device (storage, access->stream, access->write,
      access->worker ? &access->worker->uploads : NULL, error);

  if (!device)
    return FALSE;
  access->state = storage;
  access->allocation = gst_gpu_allocation_ref (device);
  access->start = memory->offset;
  return TRUE;
}

gboolean
gst_gpu_access_end_own (GstGpuAccess *access, GstGpuEvent *done, GError **error)
{
  if (done)
    gst_gpu_storage_end_device (access->state, done, access->write);
  return TRUE;
}

static gboolean
begin (GstGpuAccess *access, GstGpuImageInfo *info, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (access->buffer, 0);

  /* A writable buffer may still share its memory, with another branch of a tee for one. */
  if (access->write && (!gst_memory_is_writable (memory) || GST_MEMORY_IS_READONLY (memory))) {
    g_autoptr (GstMemory) copy =
        gst_gpu_allocator_alloc (access->worker->allocator, memory->offset + memory->size, error);

    if (!copy ||
        !gst_gpu_storage_copy (gst_gpu_memory_get_storage (copy),
            gst_gpu_memory_get_storage (memory), 0, copy->size, error))
      return FALSE;
    gst_memory_resize (copy, (gssize) memory->offset, memory->size);
    memory = g_steal_pointer (&copy);
    gst_buffer_replace_memory (access->buffer, 0, memory);
  }
  return gst_gpu_access_begin_own (access, memory, error);
}

static GstGpuContext *
get_context (GstMemory *memory)
{
  return gst_object_ref (gst_gpu_memory_get_context (memory));
}

static gboolean
is_in (GstMemory *memory, GstGpuContext *context)
{
  return gst_gpu_memory_get_context (memory) == context;
}

static GstBufferPool *
get_pool (GstGpuWorker *worker, GstBufferPool *offered, gboolean for_output)
{
  return gst_gpu_buffer_pool_new (worker->allocator);
}

const GstGpuMemoryKind gst_gpu_memory_kind_own = {
  /* One being filled, one on the bus and one being read. */
  .input_buffers = 3,
  .tracks_reads = TRUE,
  .owns = owns,
  .begin = begin,
  .end = gst_gpu_access_end_own,
  .get_context = get_context,
  .is_in = is_in,
  .get_pool = get_pool,
};
