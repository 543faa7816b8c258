/* Checks and references the application's OpenCL objects, and copies its 2D images.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "context.h"
#include "memory.h"

/* Reads a property of an object into a variable. */
#define GET(error, name, object, what, variable) \
  OPENCL_CALL (error, name, object, what, sizeof (variable), &(variable), NULL)

static gboolean
context_find_device (gpointer native, gpointer *device, GError **error)
{
  cl_uint count;

  if (!GET (error, clGetContextInfo, native, CL_CONTEXT_NUM_DEVICES, count))
    return FALSE;

  g_autofree cl_device_id *devices = g_new0 (cl_device_id, count);
  if (!OPENCL_CALL (error, clGetContextInfo, native, CL_CONTEXT_DEVICES,
          count * sizeof (cl_device_id), devices, NULL))
    return FALSE;
  for (cl_uint i = 0; i < count; i++) {
    if (!*device || devices[i] == *device) {
      *device = devices[i];
      return TRUE;
    }
  }
  return gst_gpu_refuse (error, "the device is not one of the context's");
}

static gboolean
check_owner (Context *self, cl_context owner, const gchar *what, GError **error)
{
  return owner == self->handle || gst_gpu_refuse (error, "the %s belongs to another context", what);
}

static gboolean
stream_adopt (gpointer context, gpointer stream, GError **error)
{
  cl_command_queue_properties properties;
  cl_device_id device;
  cl_context owner;

  if (!stream)
    return gst_gpu_refuse (error, "the queue is NULL");
  if (!GET (error, clGetCommandQueueInfo, stream, CL_QUEUE_CONTEXT, owner) ||
      !check_owner (context, owner, "queue", error) ||
      !GET (error, clGetCommandQueueInfo, stream, CL_QUEUE_DEVICE, device) ||
      !GET (error, clGetCommandQueueInfo, stream, CL_QUEUE_PROPERTIES, properties))
    return FALSE;
  if (device != ((Context *) context)->device)
    return gst_gpu_refuse (error, "the queue belongs to another device");
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    return gst_gpu_refuse (error, "the queue runs out of order");
  return OPENCL_CALL (error, clRetainCommandQueue, stream);
}

static gboolean
event_adopt (gpointer context, gpointer event, GError **error)
{
  cl_command_queue queue;
  cl_context owner;

  /* Another queue may wait for an event only once its own has been flushed. */
  return GET (error, clGetEventInfo, event, CL_EVENT_CONTEXT, owner) &&
      check_owner (context, owner, "event", error) &&
      GET (error, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, queue) &&
      (!queue || OPENCL_CALL (error, clFlush, queue)) && OPENCL_CALL (error, clRetainEvent, event);
}

static gboolean
check_memory (Context *self, cl_mem memory, cl_mem_object_type wanted, GError **error)
{
  cl_mem_object_type type;
  cl_context owner;

  if (!GET (error, clGetMemObjectInfo, memory, CL_MEM_CONTEXT, owner) ||
      !check_owner (self, owner, "memory", error) ||
      !GET (error, clGetMemObjectInfo, memory, CL_MEM_TYPE, type))
    return FALSE;
  return type == wanted ||
      gst_gpu_refuse (
          error, "the memory is not a %s", wanted == CL_MEM_OBJECT_BUFFER ? "buffer" : "2D image");
}

static gboolean
block_adopt (gpointer context, GstGpuBlock *block, GError **error)
{
  size_t size;
  void *host;

  if (!check_memory (context, block->handle, CL_MEM_OBJECT_BUFFER, error) ||
      !GET (error, clGetMemObjectInfo, block->handle, CL_MEM_SIZE, size) ||
      !GET (error, clGetMemObjectInfo, block->handle, CL_MEM_HOST_PTR, host))
    return FALSE;
  if (size < block->size)
    return gst_gpu_refuse (
        error, "the memory has %zu bytes, not %" G_GSIZE_FORMAT, size, block->size);
  if (GPOINTER_TO_SIZE (host) % GST_GPU_BLOCK_ALIGNMENT != 0)
    return gst_gpu_refuse (
        error, "the buffer's host pointer is not a multiple of %d", GST_GPU_BLOCK_ALIGNMENT);
  return OPENCL_CALL (error, clRetainMemObject, block->handle);
}

static gboolean
copy_dense (cl_command_queue queue, cl_mem texture, gboolean to_texture, const GstGpuRows *place,
    const size_t region[3], GError **error)
{
  const size_t origin[3] = { 0 };

  if (to_texture)
    return OPENCL_CALL (error, clEnqueueCopyBufferToImage, queue, place->block->handle, texture,
        place->offset, origin, region, 0, NULL, NULL);
  return OPENCL_CALL (error, clEnqueueCopyImageToBuffer, queue, texture, place->block->handle,
      origin, region, place->offset, 0, NULL, NULL);
}

static gboolean
copy_texture (gpointer context, gpointer stream, gpointer texture, gboolean to_texture,
    const GstGpuRows *place, gsize row_size, gsize rows, GError **error)
{
  size_t region[3] = { 0, 0, 1 }, pixel_size;

  if (!check_memory (context, texture, CL_MEM_OBJECT_IMAGE2D, error) ||
      !GET (error, clGetImageInfo, texture, CL_IMAGE_WIDTH, region[0]) ||
      !GET (error, clGetImageInfo, texture, CL_IMAGE_HEIGHT, region[1]) ||
      !GET (error, clGetImageInfo, texture, CL_IMAGE_ELEMENT_SIZE, pixel_size))
    return FALSE;
  if (region[0] * pixel_size != row_size || region[1] != rows)
    return gst_gpu_refuse (error,
        "the 2D image has %zu rows of %zu bytes, and the plane %" G_GSIZE_FORMAT
        " of %" G_GSIZE_FORMAT,
        region[1], region[0] * pixel_size, rows, row_size);
  if (place->stride == row_size && place->offset % pixel_size == 0)
    return copy_dense (stream, texture, to_texture, place, region, error);

  /* OpenCL's copies of images know no stride. */
  GstGpuBlock block = { .kind = GST_GPU_BLOCK_DEVICE, .size = row_size * rows };
  GstGpuRows dense = { .block = &block, .stride = row_size };
  if (!gst_gpu_opencl_block_alloc (context, &block, error))
    return FALSE;

  gboolean ok = (!to_texture ||
                    gst_gpu_opencl_copy (context, stream, &dense, place, row_size, rows, error)) &&
      copy_dense (stream, texture, to_texture, &dense, region, error) &&
      (to_texture || gst_gpu_opencl_copy (context, stream, place, &dense, row_size, rows, error));
  gst_gpu_opencl_block_free (context, &block);
  return ok;
}

const GstGpuInteropDriver gst_gpu_opencl_interop = {
  .counts_references = TRUE,
  .context_find_device = context_find_device,
  .stream_adopt = stream_adopt,
  .event_adopt = event_adopt,
  .block_adopt = block_adopt,
  .copy_texture = copy_texture,
};
