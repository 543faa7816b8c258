/* Maps buffers for the device, and orders their next users after the work.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "memory/kinds/cuda.h"
#include "layout.h"
#include "staging.h"
#include "worker.h"

/* Staged rows suit the widest loads, and an ordinary frame is still one dense copy. */
#define STAGING_ALIGNMENT 16

/**
 * gst_gpu_worker_can_reach:
 * @worker: a worker
 * @buffer: a buffer
 *
 * Returns: whether the buffer is one memory, a #GstGpuAllocator's or CUDAMemory, of the worker's
 * context. The device works on those in place; any other is read through a copy.
 */
gboolean
gst_gpu_worker_can_reach (GstGpuWorker *worker, GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_GPU_WORKER (worker) && GST_IS_BUFFER (buffer), FALSE);

  if (gst_buffer_n_memory (buffer) != 1)
    return FALSE;
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  return gst_gpu_memory_get_context (memory) == worker->context ||
      gst_gpu_cuda_memory_is_in (memory, worker->context);
}

static gboolean
map_storage (GstGpuWorker *self, GstGpuAccess *access, GstMemory *memory,
    const GstGpuImageInfo *info, GError **error)
{
  access->storage = gst_gpu_memory_get_storage (memory);

  GstGpuAllocation *buffer = gst_gpu_storage_begin_device (
      access->storage, self->stream, access->write, &self->uploads, error);
  if (buffer)
    access->image = gst_gpu_image_new_in (buffer, info);
  return buffer != NULL;
}

static gboolean
map_own (GstGpuWorker *self, GstGpuAccess *access, GstBuffer *buffer, GstGpuImageInfo *info,
    GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  gsize offset = memory->offset;

  /* A writable buffer may still share its memory, with another branch of a tee for one. */
  if (access->write && (!gst_memory_is_writable (memory) || GST_MEMORY_IS_READONLY (memory))) {
    g_autoptr (GstMemory) copy =
        gst_gpu_allocator_alloc (self->allocator, offset + memory->size, error);

    if (!copy ||
        !gst_gpu_storage_copy (gst_gpu_memory_get_storage (copy),
            gst_gpu_memory_get_storage (memory), 0, copy->size, error))
      return FALSE;
    gst_memory_resize (copy, (gssize) offset, memory->size);
    memory = g_steal_pointer (&copy);
    gst_buffer_replace_memory (buffer, 0, memory);
  }
  return map_storage (self, access, memory, info, error);
}

static gboolean
map_cuda (GstGpuWorker *self, GstGpuAccess *access, GstBuffer *buffer, const GstGpuImageInfo *info,
    GError **error)
{
  g_autoptr (GstGpuAllocation) device =
      gst_gpu_cuda_memory_begin (buffer, self->stream, access->write, &access->cuda_map, error);

  if (!device)
    return FALSE;
  access->cuda_buffer = buffer;
  access->image = gst_gpu_image_new_in (device, info);
  /* Only a reference to the buffer stops its pool from issuing the memory again. */
  if (!access->write)
    g_ptr_array_add (self->holding, gst_buffer_ref (buffer));
  return TRUE;
}

static gboolean
map_copy (GstGpuWorker *self, GstGpuAccess *access, GstBuffer *buffer, const GstGpuImageInfo *info,
    GError **error)
{
  GstGpuImageInfo staged = *info;

  if (access->write || info->batch > 1)
    return gst_gpu_refuse (
        error, "the device cannot address the buffer, so it can only read one picture from it");

  gst_gpu_image_info_pack (&staged, STAGING_ALIGNMENT);
  GstMemory *memory = gst_gpu_allocator_alloc (self->allocator, staged.size, error);
  if (!memory)
    return FALSE;
  /* Held so that the next frame is staged elsewhere while this one is on the bus. */
  g_ptr_array_add (self->holding, memory);

  guint8 *data = gst_gpu_storage_begin_host (gst_gpu_memory_get_storage (memory), TRUE, error);
  if (!data || !gst_gpu_stage_rows (data, &staged, buffer, info, &self->staging_threads, error))
    return FALSE;
  if (gst_gpu_allocator_get_transfers (self->allocator)->mapped)
    g_atomic_pointer_add (&self->uploads, 1);
  return map_storage (self, access, memory, &staged, error);
}

static gboolean
map_buffer (GstGpuWorker *self, GstGpuAccess *access, GstBuffer *buffer, GstGpuImageInfo *info,
    GError **error)
{
  GstMemory *memory =
      gst_gpu_worker_can_reach (self, buffer) ? gst_buffer_peek_memory (buffer, 0) : NULL;
  gboolean cuda = memory && !gst_gpu_memory_get_storage (memory);

  if (!gst_gpu_read_layout (buffer, info, error))
    return FALSE;

  GstGpuImageInfo in_storage = *info;
  for (guint p = 0; memory && !cuda && p < info->format->n_planes; p++)
    in_storage.offset[p] += memory->offset;

  if (!memory || !gst_gpu_image_info_is_addressable (&in_storage))
    return map_copy (self, access, buffer, info, error);
  return cuda ? map_cuda (self, access, buffer, info, error)
              : map_own (self, access, buffer, &in_storage, error);
}

/**
 * gst_gpu_worker_map:
 * @worker: a worker
 * @buffer: a buffer, which the caller keeps until it has submitted
 * @info: what the buffer's caps describe; a #GstVideoMeta overrides the layout
 * @flags: %GST_MAP_READ, or with %GST_MAP_WRITE for a writable buffer that the worker can reach
 * @error: why not, such as a buffer that is too short
 *
 * Gives the buffer's pixels as an image for work on the worker's stream, after uploading them if
 * need be. The host does not wait. If the buffer has a #GstVideoCropMeta, the image is the whole
 * frame. Memory that is shared with another buffer is copied before it is written.
 *
 * Returns: (transfer none): the image, valid until gst_gpu_worker_submit(), or %NULL
 */
GstGpuImage *
gst_gpu_worker_map (GstGpuWorker *worker, GstBuffer *buffer, const GstGpuImageInfo *info,
    GstMapFlags flags, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_WORKER (worker) && GST_IS_BUFFER (buffer), NULL);
  g_return_val_if_fail (info && info->format, NULL);
  g_return_val_if_fail (!(flags & GST_MAP_WRITE) || gst_buffer_is_writable (buffer), NULL);

  GstGpuAccess access = { .write = (flags & GST_MAP_WRITE) != 0 };
  GstGpuImageInfo layout = *info;
  if (!map_buffer (worker, &access, buffer, &layout, error))
    return NULL;
  g_array_append_val (worker->accesses, access);
  return access.image;
}

gboolean
gst_gpu_worker_end_accesses (GstGpuWorker *worker, GstGpuEvent *done, GError **error)
{
  gboolean ok = TRUE;

  for (guint i = 0; i < worker->accesses->len; i++) {
    GstGpuAccess *access = &g_array_index (worker->accesses, GstGpuAccess, i);

    if (access->cuda_buffer)
      ok &=
          gst_gpu_cuda_memory_end (access->cuda_buffer, &access->cuda_map, done, ok ? error : NULL);
    else if (done)
      gst_gpu_storage_end_device (access->storage, done, access->write);
    gst_gpu_image_unref (access->image);
  }
  g_array_set_size (worker->accesses, 0);
  return ok;
}
