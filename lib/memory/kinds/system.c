/* Any memory that the CPU can map, which the device reads through a copy.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "memory/staging.h"
#include "memory/worker.h"
#include "own.h"

/* Staged rows suit the widest loads, and an ordinary frame is still one dense copy. */
#define STAGING_ALIGNMENT 16

static gboolean
owns (GstMemory *memory)
{
  return TRUE;
}

static gboolean
begin (GstGpuAccess *access, GstGpuImageInfo *info, GError **error)
{
  GstGpuWorker *worker = access->worker;
  GstGpuImageInfo given = *info;

  if (access->write || info->batch > 1)
    return gst_gpu_refuse (
        error, "the device cannot address the buffer, so it can only read one picture from it");

  gst_gpu_image_info_pack (info, STAGING_ALIGNMENT);
  GstMemory *memory = gst_gpu_allocator_alloc (worker->allocator, info->size, error);
  if (!memory)
    return FALSE;
  /* Held so that the next frame is staged elsewhere while this one is on the bus. */
  g_ptr_array_add (worker->holding, memory);

  guint8 *data = gst_gpu_storage_begin_host (gst_gpu_memory_get_storage (memory), TRUE, error);
  if (!data ||
      !gst_gpu_stage_rows (data, info, access->buffer, &given, &worker->staging_threads, error))
    return FALSE;
  if (gst_gpu_allocator_get_transfers (worker->allocator)->mapped)
    g_atomic_pointer_add (&worker->uploads, 1);
  return gst_gpu_access_begin_own (access, memory, error);
}

const GstGpuMemoryKind gst_gpu_memory_kind_system = {
  /* The device never reads the buffer itself. */
  .tracks_reads = TRUE,
  .owns = owns,
  .begin = begin,
  .end = gst_gpu_access_end_own,
};
