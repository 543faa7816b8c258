/* The CUDA back end, on the driver API alone.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "context.h"
#include "device.h"

#include <string.h>

#define FATBIN_MAGIC 0xba55ed50
#define FATBIN_HEADER_SIZE 16

static gpointer
context_open (gpointer device, gpointer native, GError **error)
{
  CUcontext handle = native;

  if (!native && !CUDA_CALL (error, cuDevicePrimaryCtxRetain, &handle, GPOINTER_TO_INT (device)))
    return NULL;

  Context *self = g_new0 (Context, 1);
  self->handle = handle;
  self->device = GPOINTER_TO_INT (device);
  self->primary = !native;
  self->spare_events = g_ptr_array_new ();
  g_mutex_init (&self->lock);
  return self;
}

static void
context_close (gpointer context)
{
  Context *self = context;

  for (guint i = 0; i < self->spare_events->len; i++)
    RELEASE (self, cuEventDestroy, self->spare_events->pdata[i]);
  if (self->primary)
    gst_gpu_cuda.cuDevicePrimaryCtxRelease (self->device);
  g_ptr_array_unref (self->spare_events);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static gpointer
context_get_native (gpointer context)
{
  return ((Context *) context)->handle;
}

static gboolean
context_wait (gpointer context, GError **error)
{
  return IN_CONTEXT (context, error, cuCtxSynchronize, );
}

static gboolean
stream_new (gpointer context, gpointer *stream, GError **error)
{
  /* Non-blocking, or a model on the default stream would hold up every pipeline. */
  return IN_CONTEXT (context, error, cuStreamCreate, (CUstream *) stream, CU_STREAM_NON_BLOCKING);
}

static void
stream_free (gpointer context, gpointer stream)
{
  RELEASE (context, cuStreamDestroy, stream);
}

static gboolean
stream_wait (gpointer context, gpointer stream, GError **error)
{
  return IN_CONTEXT (context, error, cuStreamSynchronize, stream);
}

static gboolean
stream_wait_event (gpointer context, gpointer stream, gpointer event, GError **error)
{
  return IN_CONTEXT (context, error, cuStreamWaitEvent, stream, event, 0);
}

/* Ends a query that was made with the context current. */
static gboolean
leave_query (CUresult result, const gchar *call, gboolean *done, GError **error)
{
  *done = result == CUDA_SUCCESS;
  return leave (result == CUDA_ERROR_NOT_READY || gst_gpu_cuda_check (result, call, error));
}

static gboolean
stream_query (gpointer context, gpointer stream, gboolean *done, GError **error)
{
  return ENTER (context, error) &&
      leave_query (gst_gpu_cuda.cuStreamQuery (stream), "cuStreamQuery", done, error);
}

static gboolean
event_query (gpointer context, gpointer event, gboolean *done, GError **error)
{
  return ENTER (context, error) &&
      leave_query (gst_gpu_cuda.cuEventQuery (event), "cuEventQuery", done, error);
}

static void
event_free (gpointer context, gpointer event)
{
  Context *self = context;

  g_mutex_lock (&self->lock);
  g_ptr_array_add (self->spare_events, event);
  g_mutex_unlock (&self->lock);
}

static gpointer
event_record (gpointer context, gpointer stream, GError **error)
{
  Context *self = context;
  CUevent event = NULL;

  g_mutex_lock (&self->lock);
  if (self->spare_events->len > 0)
    event = g_ptr_array_steal_index_fast (self->spare_events, self->spare_events->len - 1);
  g_mutex_unlock (&self->lock);

  if (!event && !IN_CONTEXT (self, error, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING))
    return NULL;
  if (!IN_CONTEXT (self, error, cuEventRecord, event, stream)) {
    event_free (self, event);
    return NULL;
  }
  return event;
}

static gboolean
event_wait (gpointer context, gpointer event, GError **error)
{
  return IN_CONTEXT (context, error, cuEventSynchronize, event);
}

static void
block_free (gpointer context, GstGpuBlock *block)
{
  if (block->kind == GST_GPU_BLOCK_DEVICE)
    RELEASE (context, cuMemFree, (CUdeviceptr) block->handle);
  else if (block->kind == GST_GPU_BLOCK_REGISTERED)
    RELEASE (context, cuMemHostUnregister, block->host);
  else if (block->kind != GST_GPU_BLOCK_FOREIGN)
    RELEASE (context, cuMemFreeHost, block->host);
}

static gboolean
block_alloc (gpointer context, GstGpuBlock *block, GError **error)
{
  gboolean mapped = block->kind == GST_GPU_BLOCK_MAPPED || block->kind == GST_GPU_BLOCK_REGISTERED;
  guint flags = CU_MEMHOSTALLOC_PORTABLE | (mapped ? CU_MEMHOSTALLOC_DEVICEMAP : 0) |
      (block->kind == GST_GPU_BLOCK_WRITE_COMBINED ? CU_MEMHOSTALLOC_WRITECOMBINED : 0);
  CUdeviceptr address = 0;

  if (block->kind == GST_GPU_BLOCK_DEVICE) {
    if (!IN_CONTEXT (context, error, cuMemAlloc, &address, block->size))
      return FALSE;
  } else if (block->kind == GST_GPU_BLOCK_REGISTERED) {
    if (!IN_CONTEXT (context, error, cuMemHostRegister, block->host, block->size,
            CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP))
      return FALSE;
  } else if (!IN_CONTEXT (
                 context, error, cuMemHostAlloc, (void **) &block->host, block->size, flags)) {
    return FALSE;
  }

  if (mapped && !IN_CONTEXT (context, error, cuMemHostGetDevicePointer, &address, block->host, 0)) {
    block_free (context, block);
    return FALSE;
  }
  block->handle = GSIZE_TO_POINTER (address);
  return TRUE;
}

static gboolean
block_clear (gpointer context, gpointer stream, const GstGpuBlock *block, GError **error)
{
  return IN_CONTEXT (
      context, error, cuMemsetD8Async, (CUdeviceptr) block->handle, 0, block->size, stream);
}

/* Addressing is unified on every 64-bit platform, so the driver can tell host from device. */
static CUdeviceptr
get_address (const GstGpuRows *rows)
{
  return (CUdeviceptr) (rows->block ? rows->block->handle : rows->host) + rows->offset;
}

static gboolean
copy (gpointer context, gpointer stream, const GstGpuRows *to, const GstGpuRows *from,
    gsize row_size, gsize rows, GError **error)
{
  if (rows == 1)
    return IN_CONTEXT (
        context, error, cuMemcpyAsync, get_address (to), get_address (from), row_size, stream);

  CUDA_MEMCPY2D params = {
    .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
    .srcDevice = get_address (from),
    .srcPitch = from->stride,
    .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
    .dstDevice = get_address (to),
    .dstPitch = to->stride,
    .WidthInBytes = row_size,
    .Height = rows,
  };
  return IN_CONTEXT (context, error, cuMemcpy2DAsync, &params, stream);
}

/* The driver takes no size, and would read past the end of an image that was cut short. */
static gboolean
is_whole_image (const guint8 *data, gsize size)
{
  if (size < FATBIN_HEADER_SIZE || GST_READ_UINT32_LE (data) != FATBIN_MAGIC)
    return strlen ((const gchar *) data) + 1 >= size;

  gsize header = GST_READ_UINT16_LE (data + 6);
  return header <= size && GST_READ_UINT64_LE (data + 8) <= size - header;
}

static gpointer
program_load (gpointer context, const GstGpuProgramSource *source, GError **error)
{
  gchar log[4096] = "";
  CUjit_option options[] = { CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES };
  void *values[] = { log, GSIZE_TO_POINTER (sizeof log - 1) };
  g_autoptr (GError) cause = NULL;
  CUmodule module;

  if (source->cuda_size && !is_whole_image (source->cuda_image, source->cuda_size)) {
    g_set_error (
        error, GST_GPU_ERROR, GST_GPU_ERROR_BUILD, "the code is neither PTX nor a whole fatbin");
    return NULL;
  }
  if (IN_CONTEXT (context, &cause, cuModuleLoadDataEx, &module, source->cuda_image,
          G_N_ELEMENTS (options), options, values))
    return module;
  g_set_error (error, cause->domain, cause->code, "%s%s%s", cause->message, *log ? "\n" : "", log);
  return NULL;
}

static void
program_free (gpointer context, gpointer program)
{
  RELEASE (context, cuModuleUnload, program);
}

static gpointer
kernel_new (gpointer context, gpointer program, const gchar *name, GError **error)
{
  CUfunction function;

  return IN_CONTEXT (context, error, cuModuleGetFunction, &function, program, name) ? function
                                                                                    : NULL;
}

static void
kernel_free (gpointer context, gpointer kernel)
{
  /* A function belongs to its module. */
}

static gboolean
kernel_launch (
    gpointer context, gpointer stream, gpointer kernel, const GstGpuLaunch *launch, GError **error)
{
  const guint *groups = launch->groups, *size = launch->group_size;
  void *values[GST_GPU_MAX_KERNEL_ARGS];

  return IN_CONTEXT (context, error, cuLaunchKernel, kernel, groups[0], groups[1], groups[2],
      size[0], size[1], size[2], launch->shared_size, stream, list_arguments (launch, values),
      NULL);
}

static gboolean
check_parameters (CUfunction function, const GstGpuLaunch *launch, GError **error)
{
  size_t offset, size;
  guint count = 0;

  for (; gst_gpu_cuda.get_parameter (function, count, &offset, &size) == CUDA_SUCCESS; count++) {
    if (count < launch->n_args && launch->args[count].size != size)
      return gst_gpu_refuse (error, "parameter %u has %zu bytes, and its argument %" G_GSIZE_FORMAT,
          count, size, launch->args[count].size);
  }
  return count == launch->n_args ||
      gst_gpu_refuse (error, "it has %u parameters, and got %u arguments", count, launch->n_args);
}

static gboolean
kernel_check (
    gpointer context, gpointer kernel, const GstGpuLaunch *launch, guint64 blocks, GError **error)
{
  return !gst_gpu_cuda.get_parameter ||
      (ENTER (context, error) && leave (check_parameters (kernel, launch, error)));
}

const GstGpuDriver gst_gpu_cuda_driver = {
  .coherent_mapping = TRUE,
  .handles_are_addresses = TRUE,
  .has_default_stream = TRUE,
  .largest_inline_copy = 65536,
  .interop = &gst_gpu_cuda_interop,
  .timer = &gst_gpu_cuda_timer,
  .replay = &gst_gpu_cuda_replay,
  .check = gst_gpu_cuda_check,
  .get_error_name = gst_gpu_cuda_get_error_name,
  .discover = gst_gpu_cuda_discover,
  .describe = gst_gpu_cuda_describe,
  .get_free_memory = gst_gpu_cuda_get_free_memory,
  .context_open = context_open,
  .context_close = context_close,
  .context_get_native = context_get_native,
  .context_wait = context_wait,
  .stream_new = stream_new,
  .stream_free = stream_free,
  .stream_wait = stream_wait,
  .stream_wait_event = stream_wait_event,
  .stream_query = stream_query,
  .event_record = event_record,
  .event_free = event_free,
  .event_wait = event_wait,
  .event_query = event_query,
  .block_alloc = block_alloc,
  .block_free = block_free,
  .block_clear = block_clear,
  .copy = copy,
  .program_load = program_load,
  .program_free = program_free,
  .kernel_new = kernel_new,
  .kernel_free = kernel_free,
  .kernel_launch = kernel_launch,
  .kernel_check = kernel_check,
};
