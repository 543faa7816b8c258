/* Copies frames' tensors into larger ones, on the device.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "native.h"

GstGpuWorker *
gst_gpu_py_open_device (GstElement *element, GError **error)
{
  GstGpuBackend backend;
  GstGpuMemoryMode mode;
  gint device_id;

  g_object_get (element, "backend", &backend, "device-id", &device_id, "memory-mode", &mode, NULL);
  g_autoptr (GstGpuContext) context =
      gst_gpu_element_find_context (element, backend, device_id, error);
  return context ? gst_gpu_worker_new (context, mode, error) : NULL;
}

/* The library copies images, so the bytes are taken as grey ones with the longest rows. */
gboolean
gst_gpu_py_copy_bytes (GstGpuWorker *worker, GstBuffer *to, gsize to_offset, GstBuffer *from,
    gsize from_offset, gsize size, GError **error)
{
  const GstGpuFormat *bytes = gst_gpu_format_from_name ("GRAY8");

  for (gsize done = 0; done < size;) {
    gint width = (gint) MIN (size - done, GST_GPU_MAX_SIZE);
    gint height = (gint) MIN ((size - done) / width, GST_GPU_MAX_SIZE);
    GstGpuImageInfo info;

    if (!gst_gpu_image_info_init (&info, bytes, width, height, error))
      return FALSE;
    info.offset[0] = from_offset + done;
    GstGpuImage *source = gst_gpu_worker_map (worker, from, &info, GST_MAP_READ, error);
    info.offset[0] = to_offset + done;
    GstGpuImage *destination =
        source ? gst_gpu_worker_map (worker, to, &info, GST_MAP_WRITE, error) : NULL;
    if (!destination ||
        !gst_gpu_image_copy (source, destination, gst_gpu_worker_get_stream (worker), error))
      return FALSE;
    done += (gsize) width * height;
  }
  return TRUE;
}

GstBuffer *
gst_gpu_py_new_buffer (GstGpuWorker *worker, gsize size, GError **error)
{
  GstMemory *memory = gst_gpu_allocator_alloc (gst_gpu_worker_get_allocator (worker), size, error);
  GstBuffer *buffer = memory ? gst_buffer_new () : NULL;

  if (buffer)
    gst_buffer_append_memory (buffer, memory);
  return buffer;
}

static gboolean
copy_piece (GstGpuWorker *worker, GstBuffer *to, gsize to_offset, const GstGpuPyPiece *piece,
    GError **error)
{
  GstBufferList *buffers = gst_sample_get_buffer_list (piece->chunk);
  gsize each = gst_buffer_get_size (gst_buffer_list_get (buffers, 0)), size;

  for (gsize done = 0; done < piece->size; done += size) {
    gsize at = piece->offset + done;

    size = MIN (piece->size - done, each - at % each);
    if (!gst_gpu_py_copy_bytes (worker, to, to_offset + done,
            gst_buffer_list_get (buffers, (guint) (at / each)), at % each, size, error))
      return FALSE;
  }
  return TRUE;
}

GstSample *
gst_gpu_py_gather (GstGpuWorker *worker, const GstGpuPyPiece *pieces, guint n_pieces,
    const GstGpuTensorInfo *tensor, GError **error)
{
  GstBuffer *first = gst_buffer_list_get (gst_sample_get_buffer_list (pieces->chunk), 0);
  g_autoptr (GstCaps) caps = gst_gpu_caps_new_for_tensors (tensor, 1);

  if (n_pieces == 1 && GST_BUFFER_FLAG_IS_SET (first, GST_GPU_PY_BUFFER_FLAG_BATCH) &&
      gst_buffer_get_size (first) == tensor->size)
    return gst_sample_new (first, caps, NULL, NULL);

  g_autoptr (GstBuffer) buffer = gst_gpu_py_new_buffer (worker, tensor->size, error);
  gboolean ok = buffer != NULL;
  gsize offset = 0;

  for (guint i = 0; ok && i < n_pieces; offset += pieces[i++].size)
    ok = copy_piece (worker, buffer, offset, &pieces[i], error);
  ok &= gst_gpu_worker_submit (worker, ok ? error : NULL);
  return ok ? gst_sample_new (buffer, caps, NULL, NULL) : NULL;
}
