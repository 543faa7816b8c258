/* Reference-counted allocations on the device or in page-locked host memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "allocation.h"

#include "block-pool.h"
#include "checkpoint.h"

#define SIZE_STEP ((gsize) 256)

GstGpuBuffer *
gst_gpu_buffer_wrap (GstGpuContext *context, gpointer handle, gsize size)
{
  GstGpuBuffer *buffer = g_atomic_rc_box_new0 (GstGpuBuffer);

  buffer->context = gst_object_ref (context);
  buffer->block = (GstGpuBlock){ .kind = GST_GPU_BLOCK_DEVICE, .size = size, .handle = handle };
  return buffer;
}

static GstGpuBuffer *
own_block (GstGpuContext *context, const GstGpuBlock *block)
{
  GstGpuBuffer *buffer = gst_gpu_buffer_wrap (context, NULL, 0);

  buffer->block = *block;
  buffer->owns_block = TRUE;
  return buffer;
}

static GstGpuBlock
plan_block (GstGpuBlockKind kind, gsize size)
{
  return (
      GstGpuBlock){ .kind = kind, .size = GST_ROUND_UP_N (CLAMP (size, 1, G_MAXSSIZE), SIZE_STEP) };
}

GstGpuBuffer *
gst_gpu_buffer_new (GstGpuContext *context, GstGpuBlockKind kind, gsize size, GError **error)
{
  GstGpuBlock block = plan_block (kind, size);

  if (gst_gpu_context_get_pool_size (context) > 0) {
    if (GST_GPU_DRIVER_CALL (context, NULL, block_alloc, &block))
      return own_block (context, &block);
    gst_gpu_context_trim_pool (context);
    block = plan_block (kind, size);
  }
  if (GST_GPU_DRIVER_CALL (context, error, block_alloc, &block))
    return own_block (context, &block);

  g_prefix_error (error, "cannot allocate %" G_GSIZE_FORMAT " bytes of %s memory: ", size,
      kind == GST_GPU_BLOCK_DEVICE ? "device" : "page-locked");
  return NULL;
}

GstGpuBuffer *
gst_gpu_buffer_new_pooled (GstGpuContext *context, gsize size, GError **error)
{
  GstGpuBlock block = plan_block (GST_GPU_BLOCK_DEVICE, size);
  GstGpuBuffer *buffer = gst_gpu_block_pool_take (context, &block)
      ? own_block (context, &block)
      : gst_gpu_buffer_new (context, block.kind, size, error);

  if (buffer)
    buffer->pooled = TRUE;
  return buffer;
}

static gboolean
check_range (gpointer address, gsize size, GError **error)
{
  if (!address)
    return gst_gpu_refuse (error, "the memory to wrap is NULL");
  return (size > 0 && size <= G_MAXSSIZE) ||
      gst_gpu_refuse (error, "memory of %" G_GSIZE_FORMAT " bytes cannot be wrapped", size);
}

GstGpuBuffer *
gst_gpu_buffer_adopt (GstGpuContext *context, gpointer handle, gsize size, GError **error)
{
  GstGpuBlock block = { .kind = GST_GPU_BLOCK_FOREIGN, .size = size, .handle = handle };

  if (!check_range (handle, size, error) ||
      !GST_GPU_DRIVER_CALL (context, error, interop->block_adopt, &block))
    return NULL;
  return own_block (context, &block);
}

GstGpuBuffer *
gst_gpu_buffer_register (GstGpuContext *context, gpointer host, gsize size, GError **error)
{
  GstGpuBlock block = { .kind = GST_GPU_BLOCK_REGISTERED, .size = size, .host = host };

  if (!check_range (host, size, error) ||
      !GST_GPU_DRIVER_CALL (context, error, block_alloc, &block))
    return NULL;
  return own_block (context, &block);
}

GstGpuBuffer *
gst_gpu_buffer_ref (GstGpuBuffer *buffer)
{
  return g_atomic_rc_box_acquire (buffer);
}

static void
release (gpointer data)
{
  GstGpuBuffer *buffer = data;

  if (buffer->outlives_work)
    gst_gpu_context_wait_for_streams (buffer->context, NULL);
  if (buffer->pooled)
    gst_gpu_block_pool_give (buffer->context, &buffer->block);
  else if (buffer->owns_block)
    buffer->context->driver->block_free (buffer->context->state, &buffer->block);
  /* The application frees its memory here, in a native context that may end with ours. */
  if (buffer->notify)
    buffer->notify (buffer->user_data);
  gst_object_unref (buffer->context);
}

void
gst_gpu_buffer_unref (GstGpuBuffer *buffer)
{
  g_atomic_rc_box_release_full (buffer, release);
}

gboolean
gst_gpu_buffer_reserve (
    GstGpuBuffer **buffer, GstGpuStream *stream, GstGpuBlockKind kind, gsize size, GError **error)
{
  if (*buffer) {
    if ((*buffer)->block.size >= size)
      return TRUE;
    if (!gst_gpu_stream_wait (stream, error))
      return FALSE;
    size = MAX (size, (*buffer)->block.size * 2);
    g_clear_pointer (buffer, gst_gpu_buffer_unref);
  }

  *buffer = gst_gpu_buffer_new (stream->context, kind, size, error);
  if (*buffer)
    g_atomic_pointer_add (&stream->allocations, 1);
  return *buffer != NULL;
}

gboolean
gst_gpu_buffer_clear (GstGpuBuffer *buffer, GstGpuStream *stream, GError **error)
{
  return GST_GPU_STREAM_CALL (stream, error, block_clear, &buffer->block);
}
