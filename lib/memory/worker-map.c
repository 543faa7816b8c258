/* Maps buffers for the device, and orders their next users after the work.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "worker.h"

#include "core/waiting.h"

static gboolean
is_reachable (GstGpuWorker *self, const GstGpuMemoryKind *kind, GstBuffer *buffer)
{
  return kind->is_in && kind->is_in (gst_buffer_peek_memory (buffer, 0), self->context);
}

/**
 * gst_gpu_worker_can_reach:
 * @worker: a worker
 * @buffer: a buffer
 *
 * Returns: whether the buffer is one memory, a #GstGpuAllocator's or CUDAMemory, of the worker's
 * context. The device works on those in place; any other can only be read, on a GPU through a copy.
 */
gboolean
gst_gpu_worker_can_reach (GstGpuWorker *worker, GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_GPU_WORKER (worker) && GST_IS_BUFFER (buffer), FALSE);

  return is_reachable (worker, gst_gpu_get_buffer_kind (buffer), buffer);
}

static void
shift_planes (GstGpuImageInfo *info, gsize bytes)
{
  for (guint p = 0; p < info->format->n_planes; p++)
    info->offset[p] += bytes;
}

/* The buffer's own kind if the device can work on it in place. */
static const GstGpuMemoryKind *
choose_kind (GstGpuWorker *self, GstBuffer *buffer, GstGpuImageInfo layout)
{
  const GstGpuMemoryKind *kind = gst_gpu_get_buffer_kind (buffer);

  if (!is_reachable (self, kind, buffer))
    return &gst_gpu_memory_kind_system;
  shift_planes (&layout, gst_buffer_peek_memory (buffer, 0)->offset);
  return gst_gpu_image_info_is_addressable (&layout) ? kind : &gst_gpu_memory_kind_system;
}

gboolean
gst_gpu_worker_postpone (GstGpuWorker *worker, gpointer next, GError **error)
{
  gpointer last = worker->postponed;

  worker->postponed = next;
  if (!last || last == next || gst_gpu_stream_follow_native (worker->stream, last, error))
    return TRUE;
  /* Its buffers are given back as having been waited for. */
  gst_gpu_context_wait_for_stream (worker->context, last, NULL);
  return FALSE;
}

/**
 * gst_gpu_worker_map:
 * @worker: a worker
 * @buffer: a buffer, which the caller keeps until it has submitted
 * @info: what the buffer's caps describe; a #GstVideoMeta overrides the layout
 * @flags: %GST_MAP_READ, or with %GST_MAP_WRITE for a writable buffer that the worker can reach;
 * a read may have %GST_GPU_MAP_MORE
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

  GstGpuImageInfo layout = *info;
  gboolean write = (flags & GST_MAP_WRITE) != 0;
  if (!gst_gpu_read_next_layout (buffer, &layout, &worker->layouts[write], error))
    return NULL;

  GstGpuAccess access = { choose_kind (worker, buffer, layout), buffer, worker->stream, write,
    worker, .may_postpone = !write && (flags & GST_GPU_MAP_MORE) };
  if (!access.kind->begin (&access, &layout, error))
    return NULL;
  /* Only a reference to the buffer stops its pool from issuing the memory again. */
  if (!access.write && !access.kind->tracks_reads) {
    GstGpuHold hold = { GST_MINI_OBJECT (gst_buffer_ref (buffer)), access.kind, access.writers };

    gst_gpu_vector_append (&worker->holding, hold);
  }

  shift_planes (&layout, access.start);
  GstGpuMapping mapping = { access, gst_gpu_image_new_in (access.allocation, &layout) };
  gst_gpu_vector_append (&worker->accesses, mapping);
  if (access.may_postpone && !access.postponed)
    return mapping.image;
  return gst_gpu_worker_postpone (worker, access.postponed, error) ? mapping.image : NULL;
}

gboolean
gst_gpu_worker_end_accesses (GstGpuWorker *worker, GstGpuEvent *done, GError **error)
{
  gboolean ok = TRUE;

  for (guint i = 0; i < worker->accesses.length; i++) {
    GstGpuMapping *mapping = &worker->accesses.data[i];

    ok &= gst_gpu_access_end (&mapping->access, done, ok ? error : NULL);
    gst_gpu_image_unref (mapping->image);
  }
  worker->accesses.length = 0;
  return ok;
}
