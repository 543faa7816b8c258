/* Makes requests, and reaches their tensors from the host and the device.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "request.h"

#include <string.h>

GstGpuRequest *
gst_gpu_request_new (GstGpuAllocator *allocator, gsize n_inputs, gsize n_outputs, guint pictures)
{
  GstGpuRequest *request = g_atomic_rc_box_new (GstGpuRequest);

  *request = (GstGpuRequest){
    .allocator = gst_object_ref (allocator),
    .has_pictures = pictures > 0,
    .count = MAX (pictures, 1),
    .inputs = g_new0 (GstGpuTensor, n_inputs),
    .n_inputs = n_inputs,
    .outputs = g_new0 (GstGpuTensor, n_outputs),
    .n_outputs = n_outputs,
  };
  return request;
}

GstGpuRequest *
gst_gpu_request_ref (GstGpuRequest *request)
{
  return g_atomic_rc_box_acquire (request);
}

static void
free_tensors (GstGpuTensor *tensors, gsize count)
{
  for (gsize i = 0; i < count; i++)
    g_clear_pointer (&tensors[i].memory, gst_memory_unref);
  g_free (tensors);
}

static void
release (gpointer data)
{
  GstGpuRequest *request = data;

  free_tensors (request->inputs, request->n_inputs);
  free_tensors (request->outputs, request->n_outputs);
  g_clear_error (&request->error);
  g_clear_pointer (&request->done, gst_gpu_event_unref);
  gst_object_unref (request->allocator);
}

void
gst_gpu_request_unref (GstGpuRequest *request)
{
  g_atomic_rc_box_release_full (request, release);
}

gboolean
gst_gpu_request_allocate (
    GstGpuRequest *request, GstGpuTensor *tensor, const GstGpuTensorInfo *info, GError **error)
{
  /* The allocator reuses memory of the same size, so there should be few sizes. */
  gsize room = request->count == 1 ? 1 : (gsize) 1 << g_bit_storage (request->count - 1);

  tensor->info = *info;
  tensor->memory = gst_gpu_allocator_alloc (request->allocator, MAX (info->size * room, 1), error);
  return tensor->memory != NULL;
}

gboolean
gst_gpu_request_can_join (const GstGpuRequest *a, const GstGpuRequest *b)
{
  gboolean alike = a->has_pictures && b->has_pictures;

  for (gsize i = 0; alike && i < a->n_inputs; i++)
    alike = gst_gpu_shape_is_equal (&a->inputs[i].info, &b->inputs[i].info);
  return alike;
}

guint8 *
gst_gpu_tensor_on_host (const GstGpuTensor *tensor, gboolean write, GError **error)
{
  guint8 *data =
      gst_gpu_storage_begin_host (gst_gpu_memory_get_storage (tensor->memory), write, error);

  return data ? data + tensor->memory->offset : NULL;
}

gboolean
gst_gpu_tensor_copy_on_host (const GstGpuTensor *tensor, gboolean write, gsize start, guint8 *bytes,
    gsize size, GError **error)
{
  GstGpuStorage *storage = gst_gpu_memory_get_storage (tensor->memory);
  guint8 *own = gst_gpu_storage_map (storage, write, error);

  if (!own)
    return FALSE;
  own += tensor->memory->offset + start;
  memcpy (write ? own : bytes, write ? bytes : own, size);
  gst_gpu_storage_unmap (storage, write);
  return TRUE;
}

GstGpuAllocation *
gst_gpu_tensor_begin (
    const GstGpuTensor *tensor, GstGpuStream *stream, gboolean write, GError **error)
{
  return gst_gpu_storage_begin_device (
      gst_gpu_memory_get_storage (tensor->memory), stream, write, NULL, error);
}

void
gst_gpu_tensor_end (const GstGpuTensor *tensor, GstGpuEvent *done, gboolean write)
{
  if (done)
    gst_gpu_storage_end_device (gst_gpu_memory_get_storage (tensor->memory), done, write);
}
