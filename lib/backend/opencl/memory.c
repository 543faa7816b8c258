/* Allocates, clears and copies OpenCL's buffers.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "memory.h"

#include "context.h"
#include "device.h"

#include <stdlib.h>

/* What implementations ask of host memory before they use it in place. */
#define HOST_ALIGNMENT 4096

static gboolean
create_buffer (Context *self, GstGpuBlock *block, cl_mem_flags flags, GError **error)
{
  guint64 limit = gst_gpu_opencl_get_number (self->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  cl_int status;

  /* NVIDIA's driver accepts any size here. */
  if (block->size > limit) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY,
        "the device allows at most %" G_GUINT64_FORMAT " bytes in one buffer", limit);
    return FALSE;
  }

  block->handle =
      clCreateBuffer (self->handle, CL_MEM_READ_WRITE | flags, block->size, block->host, &status);
  return gst_gpu_opencl_check (status, "clCreateBuffer", error);
}

/* A driver may put an allocation off until its first use, where a full device would fail some
 * unrelated call. The migration is that use, and must be over before a stream writes. */
static gboolean
alloc_device (Context *self, GstGpuBlock *block, GError **error)
{
  if (!create_buffer (
          self, block, block->kind == GST_GPU_BLOCK_LENDABLE ? CL_MEM_ALLOC_HOST_PTR : 0, error))
    return FALSE;

  cl_mem buffer = block->handle;
  if (OPENCL_CALL (error, clEnqueueMigrateMemObjects, self->queue, 1, &buffer,
          CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL) &&
      OPENCL_CALL (error, clFinish, self->queue))
    return TRUE;
  clReleaseMemObject (buffer);
  return FALSE;
}

/* OpenCL has no call for page-locked memory. A host buffer that stays mapped is that on drivers
 * where it matters. */
static gboolean
alloc_pinned (Context *self, GstGpuBlock *block, GError **error)
{
  cl_mem_flags access = block->kind == GST_GPU_BLOCK_WRITE_COMBINED ? CL_MEM_HOST_WRITE_ONLY : 0;
  cl_int status;

  if (!create_buffer (self, block, CL_MEM_ALLOC_HOST_PTR | access, error))
    return FALSE;
  block->host = clEnqueueMapBuffer (self->queue, block->handle, CL_TRUE,
      CL_MAP_WRITE_INVALIDATE_REGION, 0, block->size, 0, NULL, NULL, &status);
  if (gst_gpu_opencl_check (status, "clEnqueueMapBuffer", error))
    return TRUE;
  clReleaseMemObject (block->handle);
  return FALSE;
}

static void CL_CALLBACK
free_host (cl_mem buffer, void *host)
{
  free (host);
}

static gboolean
alloc_mapped (Context *self, GstGpuBlock *block, GError **error)
{
  block->host =
      aligned_alloc (HOST_ALIGNMENT, GST_ROUND_UP_N (block->size, (gsize) HOST_ALIGNMENT));
  if (!block->host) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY, "the host is out of memory");
    return FALSE;
  }

  if (create_buffer (self, block, CL_MEM_USE_HOST_PTR, error)) {
    if (OPENCL_CALL (
            error, clSetMemObjectDestructorCallback, block->handle, free_host, block->host))
      return TRUE;
    clReleaseMemObject (block->handle);
  }
  free (block->host);
  return FALSE;
}

static gboolean
is_pinned (const GstGpuBlock *block)
{
  return block->kind == GST_GPU_BLOCK_PINNED || block->kind == GST_GPU_BLOCK_WRITE_COMBINED;
}

gboolean
gst_gpu_opencl_block_alloc (gpointer context, GstGpuBlock *block, GError **error)
{
  if (is_pinned (block))
    return alloc_pinned (context, block, error);
  if (block->kind == GST_GPU_BLOCK_MAPPED)
    return alloc_mapped (context, block, error);
  if (block->kind == GST_GPU_BLOCK_REGISTERED)
    return create_buffer (context, block, CL_MEM_USE_HOST_PTR, error);
  return alloc_device (context, block, error);
}

void
gst_gpu_opencl_block_free (gpointer context, GstGpuBlock *block)
{
  Context *self = context;

  if (is_pinned (block) || (block->kind == GST_GPU_BLOCK_LENDABLE && block->host)) {
    clEnqueueUnmapMemObject (self->queue, block->handle, block->host, 0, NULL, NULL);
    clFinish (self->queue);
  }
  clReleaseMemObject (block->handle);
}

gboolean
gst_gpu_opencl_block_clear (
    gpointer context, gpointer stream, const GstGpuBlock *block, GError **error)
{
  const cl_uint zero[4] = { 0 };
  gsize pattern_size = block->size % sizeof zero == 0 ? sizeof zero : 1;

  return OPENCL_CALL (error, clEnqueueFillBuffer, stream, block->handle, zero, pattern_size, 0,
      block->size, 0, NULL, NULL);
}

gboolean
gst_gpu_opencl_block_lend (
    gpointer context, gpointer stream, GstGpuBlock *block, GstMapFlags access, GError **error)
{
  cl_map_flags flags = CL_MAP_READ | (access & GST_MAP_WRITE ? CL_MAP_WRITE : 0);
  cl_int status = CL_SUCCESS;

  if (block->host &&
      !OPENCL_CALL (
          error, clEnqueueUnmapMemObject, stream, block->handle, block->host, 0, NULL, NULL))
    return FALSE;
  block->host = access ? clEnqueueMapBuffer (stream, block->handle, CL_FALSE, flags, 0, block->size,
                             0, NULL, NULL, &status)
                       : NULL;
  return gst_gpu_opencl_check (status, "clEnqueueMapBuffer", error);
}

static gboolean
copy_bytes (cl_command_queue queue, const GstGpuRows *to, const GstGpuRows *from, gsize size,
    GError **error)
{
  if (!from->block)
    return OPENCL_CALL (error, clEnqueueWriteBuffer, queue, to->block->handle, CL_FALSE, to->offset,
        size, from->host + from->offset, 0, NULL, NULL);
  if (!to->block)
    return OPENCL_CALL (error, clEnqueueReadBuffer, queue, from->block->handle, CL_FALSE,
        from->offset, size, to->host + to->offset, 0, NULL, NULL);
  return OPENCL_CALL (error, clEnqueueCopyBuffer, queue, from->block->handle, to->block->handle,
      from->offset, to->offset, size, 0, NULL, NULL);
}

static gboolean
copy_each_row (cl_command_queue queue, GstGpuRows to, GstGpuRows from, gsize row_size, gsize rows,
    GError **error)
{
  for (gsize row = 0; row < rows; row++, to.offset += to.stride, from.offset += from.stride) {
    if (!copy_bytes (queue, &to, &from, row_size, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_opencl_copy (gpointer context, gpointer stream, const GstGpuRows *to,
    const GstGpuRows *from, gsize row_size, gsize rows, GError **error)
{
  if (rows == 1)
    return copy_bytes (stream, to, from, row_size, error);

  const size_t to_origin[3] = { to->offset % to->stride, to->offset / to->stride };
  const size_t from_origin[3] = { from->offset % from->stride, from->offset / from->stride };
  const size_t region[3] = { row_size, rows, 1 };

  if (!from->block)
    return OPENCL_CALL (error, clEnqueueWriteBufferRect, stream, to->block->handle, CL_FALSE,
        to_origin, from_origin, region, to->stride, 0, from->stride, 0, from->host, 0, NULL, NULL);
  if (!to->block)
    return OPENCL_CALL (error, clEnqueueReadBufferRect, stream, from->block->handle, CL_FALSE,
        from_origin, to_origin, region, from->stride, 0, to->stride, 0, to->host, 0, NULL, NULL);
  /* Within one buffer a rectangle's copy takes only one stride, and PoCL may see an overlap where
   * rows cross a multiple of it. */
  if (to->block->handle == from->block->handle &&
      (to->stride != from->stride || MAX (to_origin[0], from_origin[0]) + row_size > to->stride))
    return copy_each_row (stream, *to, *from, row_size, rows, error);
  return OPENCL_CALL (error, clEnqueueCopyBufferRect, stream, from->block->handle,
      to->block->handle, from_origin, to_origin, region, from->stride, 0, to->stride, 0, 0, NULL,
      NULL);
}
