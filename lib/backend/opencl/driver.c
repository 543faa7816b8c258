/* The OpenCL back end.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "context.h"
#include "device.h"

#include <stdlib.h>

/* What implementations ask of host memory before they use it in place. */
#define HOST_ALIGNMENT 4096

typedef struct
{
  cl_kernel handle;
  /* Arguments are state of the kernel, from setting them until the launch is queued. */
  GMutex lock;
} Kernel;

static gboolean
stream_new (gpointer context, gpointer *stream, GError **error)
{
  Context *self = context;
  cl_int status;

  *stream = clCreateCommandQueue (self->handle, self->device, 0, &status);
  return gst_gpu_opencl_check (status, "clCreateCommandQueue", error);
}

static void
stream_free (gpointer context, gpointer stream)
{
  clReleaseCommandQueue (stream);
}

static void
context_close (gpointer context)
{
  Context *self = context;

  g_clear_pointer (&self->queue, clReleaseCommandQueue);
  clReleaseContext (self->handle);
  g_free (self);
}

static cl_context
create_context (cl_device_id device, GError **error)
{
  cl_platform_id platform;
  cl_int status;

  if (!OPENCL_CALL (error, clGetDeviceInfo, device, CL_DEVICE_PLATFORM, sizeof (cl_platform_id),
          &platform, NULL))
    return NULL;

  cl_context_properties properties[] = { CL_CONTEXT_PLATFORM, (cl_context_properties) platform, 0 };
  cl_context handle = clCreateContext (properties, 1, &device, NULL, NULL, &status);
  return gst_gpu_opencl_check (status, "clCreateContext", error) ? handle : NULL;
}

static gpointer
context_open (gpointer device, gpointer native, GError **error)
{
  cl_context handle = native ? native : create_context (device, error);

  if (!handle || (native && !OPENCL_CALL (error, clRetainContext, handle)))
    return NULL;

  Context *self = g_new0 (Context, 1);
  self->handle = handle;
  self->device = device;
  if (!stream_new (self, (gpointer *) &self->queue, error))
    g_clear_pointer (&self, context_close);
  return self;
}

static gpointer
context_get_native (gpointer context)
{
  return ((Context *) context)->handle;
}

static gboolean
stream_wait (gpointer context, gpointer stream, GError **error)
{
  return gst_gpu_opencl_check_work (clFinish (stream), "clFinish", error);
}

static gboolean
stream_wait_event (gpointer context, gpointer stream, gpointer event, GError **error)
{
  cl_event handle = event;

  return OPENCL_CALL (error, clEnqueueBarrierWithWaitList, stream, 1, &handle, NULL);
}

static gpointer
event_record (gpointer context, gpointer stream, GError **error)
{
  cl_event event = NULL;

  /* Another queue may wait for an event only once its own queue has been flushed. */
  if (!OPENCL_CALL (error, clEnqueueMarkerWithWaitList, stream, 0, NULL, &event) ||
      !OPENCL_CALL (error, clFlush, stream))
    g_clear_pointer (&event, clReleaseEvent);
  return event;
}

static void
event_free (gpointer context, gpointer event)
{
  clReleaseEvent (event);
}

static gboolean
event_wait (gpointer context, gpointer event, GError **error)
{
  cl_event handle = event;

  return gst_gpu_opencl_check_work (clWaitForEvents (1, &handle), "clWaitForEvents", error);
}

static gboolean
event_query (gpointer context, gpointer event, gboolean *done, GError **error)
{
  cl_int state;

  if (!OPENCL_CALL (error, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
          &state, NULL))
    return FALSE;
  *done = state == CL_COMPLETE;
  return state >= CL_COMPLETE || gst_gpu_opencl_check_work (state, "queued work", error);
}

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
  if (!create_buffer (self, block, 0, error))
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

static gboolean
block_alloc (gpointer context, GstGpuBlock *block, GError **error)
{
  if (is_pinned (block))
    return alloc_pinned (context, block, error);
  if (block->kind == GST_GPU_BLOCK_MAPPED)
    return alloc_mapped (context, block, error);
  if (block->kind == GST_GPU_BLOCK_REGISTERED)
    return create_buffer (context, block, CL_MEM_USE_HOST_PTR, error);
  return alloc_device (context, block, error);
}

static void
block_free (gpointer context, GstGpuBlock *block)
{
  Context *self = context;

  if (is_pinned (block)) {
    clEnqueueUnmapMemObject (self->queue, block->handle, block->host, 0, NULL, NULL);
    clFinish (self->queue);
  }
  clReleaseMemObject (block->handle);
}

static gboolean
block_clear (gpointer context, gpointer stream, const GstGpuBlock *block, GError **error)
{
  const cl_uint zero[4] = { 0 };
  gsize pattern_size = block->size % sizeof zero == 0 ? sizeof zero : 1;

  return OPENCL_CALL (error, clEnqueueFillBuffer, stream, block->handle, zero, pattern_size, 0,
      block->size, 0, NULL, NULL);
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
copy (gpointer context, gpointer stream, const GstGpuRows *to, const GstGpuRows *from,
    gsize row_size, gsize rows, GError **error)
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
  return OPENCL_CALL (error, clEnqueueCopyBufferRect, stream, from->block->handle,
      to->block->handle, from_origin, to_origin, region, from->stride, 0, to->stride, 0, 0, NULL,
      NULL);
}

static gchar *
get_build_log (cl_program program, cl_device_id device)
{
  size_t size = 0;

  clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  gchar *log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return g_strchomp (log);
}

static gpointer
program_load (gpointer context, const GstGpuProgramSource *source, GError **error)
{
  Context *self = context;
  const char *text = source->opencl_source;
  g_autofree gchar *options =
      source->options ? g_strconcat ("-cl-kernel-arg-info ", source->options, NULL) : g_strdup ("");
  g_autoptr (GError) cause = NULL;
  cl_int status;

  cl_program program = clCreateProgramWithSource (self->handle, 1, &text, NULL, &status);
  if (!gst_gpu_opencl_check (status, "clCreateProgramWithSource", error))
    return NULL;
  if (OPENCL_CALL (&cause, clBuildProgram, program, 1, &self->device, options, NULL, NULL))
    return program;

  g_autofree gchar *log = get_build_log (program, self->device);
  g_set_error (error, cause->domain, cause->code, "%s\n%s", cause->message, log);
  clReleaseProgram (program);
  return NULL;
}

static void
program_free (gpointer context, gpointer program)
{
  clReleaseProgram (program);
}

static gpointer
kernel_new (gpointer context, gpointer program, const gchar *name, GError **error)
{
  cl_int status;
  cl_kernel handle = clCreateKernel (program, name, &status);

  if (!gst_gpu_opencl_check (status, "clCreateKernel", error))
    return NULL;

  Kernel *kernel = g_new0 (Kernel, 1);
  kernel->handle = handle;
  g_mutex_init (&kernel->lock);
  return kernel;
}

static void
kernel_free (gpointer context, gpointer data)
{
  Kernel *kernel = data;

  clReleaseKernel (kernel->handle);
  g_mutex_clear (&kernel->lock);
  g_free (kernel);
}

static gboolean
kernel_launch (
    gpointer context, gpointer stream, gpointer data, const GstGpuLaunch *launch, GError **error)
{
  Kernel *kernel = data;
  size_t global[3], local[3];
  gboolean ok = TRUE;

  for (gint i = 0; i < 3; i++) {
    local[i] = launch->group_size[i];
    global[i] = local[i] * launch->groups[i];
  }

  g_mutex_lock (&kernel->lock);
  for (guint i = 0; ok && i < launch->n_args; i++)
    ok = OPENCL_CALL (
        error, clSetKernelArg, kernel->handle, i, launch->args[i].size, launch->args[i].value);
  ok = ok &&
      OPENCL_CALL (error, clEnqueueNDRangeKernel, stream, kernel->handle, 3, NULL, global, local, 0,
          NULL, NULL);
  g_mutex_unlock (&kernel->lock);
  return ok;
}

/* PoCL aborts where other drivers refuse the launch. */
static gboolean
check_shared_memory (Context *self, const GstGpuLaunch *launch, GError **error)
{
  guint64 size = 0;

  for (guint i = 0; i < launch->n_args; i++)
    size += launch->args[i].value ? 0 : launch->args[i].size;

  guint64 limit = size ? gst_gpu_opencl_get_number (self->device, CL_DEVICE_LOCAL_MEM_SIZE) : 0;
  return size <= limit ||
      gst_gpu_refuse (error,
          "it got %" G_GUINT64_FORMAT
          " bytes of shared memory, and the device has %" G_GUINT64_FORMAT,
          size, limit);
}

/* Only images and pipes have an access qualifier. */
static gboolean
takes_object (cl_kernel kernel, cl_uint index)
{
  cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;

  clGetKernelArgInfo (kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
  return access != CL_KERNEL_ARG_ACCESS_NONE;
}

static gboolean
kernel_check (
    gpointer context, gpointer data, const GstGpuLaunch *launch, guint64 blocks, GError **error)
{
  cl_kernel kernel = ((Kernel *) data)->handle;
  cl_uint count;

  if (!OPENCL_CALL (error, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL))
    return FALSE;
  if (count != launch->n_args)
    return gst_gpu_refuse (
        error, "it has %u parameters, and got %u arguments", count, launch->n_args);

  /* The driver would follow a number that is given for a buffer. */
  for (cl_uint i = 0; i < count; i++) {
    cl_kernel_arg_address_qualifier space;

    if (clGetKernelArgInfo (
            kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL) != CL_SUCCESS)
      break;

    gboolean is_block =
        space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    gboolean is_shared = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
    if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL && takes_object (kernel, i))
      return gst_gpu_refuse (
          error, "parameter %u takes an OpenCL image object, and images here are buffers", i);
    if (is_block != (gboolean) ((blocks >> i) & 1) || is_shared != !launch->args[i].value)
      return gst_gpu_refuse (error, "parameter %u takes %s, and its argument is not that", i,
          is_block        ? "device memory"
              : is_shared ? "shared memory"
                          : "a value");
  }
  return check_shared_memory (context, launch, error);
}

const GstGpuDriver gst_gpu_opencl_driver = {
  .coherent_mapping = FALSE,
  .interop = &gst_gpu_opencl_interop,
  .timer = &gst_gpu_opencl_timer,
  .check = gst_gpu_opencl_check,
  .get_error_name = gst_gpu_opencl_get_error_name,
  .discover = gst_gpu_opencl_discover,
  .describe = gst_gpu_opencl_describe,
  .get_free_memory = gst_gpu_opencl_get_free_memory,
  .context_open = context_open,
  .context_close = context_close,
  .context_get_native = context_get_native,
  .stream_new = stream_new,
  .stream_free = stream_free,
  .stream_wait = stream_wait,
  .stream_wait_event = stream_wait_event,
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
