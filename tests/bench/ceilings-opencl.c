/* Times copies and launches through OpenCL.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ceilings.h"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

typedef struct
{
  BenchCeiling ceiling;
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem device, other;
  gpointer host; /* `other`, mapped: OpenCL's way to page-locked memory */
  gsize size;
} Work;

static gboolean
check (cl_int status, const gchar *step, GError **error)
{
  if (status != CL_SUCCESS)
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "%s: OpenCL error %d", step, status);
  return status == CL_SUCCESS;
}

static cl_int
enqueue (const Work *work)
{
  const size_t one = 1;

  switch (work->ceiling) {
    case BENCH_CEILING_COPY:
      return clEnqueueCopyBuffer (
          work->queue, work->device, work->other, 0, 0, work->size, 0, NULL, NULL);
    case BENCH_CEILING_UPLOAD:
      return clEnqueueWriteBuffer (
          work->queue, work->device, CL_FALSE, 0, work->size, work->host, 0, NULL, NULL);
    case BENCH_CEILING_DOWNLOAD:
      return clEnqueueReadBuffer (
          work->queue, work->device, CL_FALSE, 0, work->size, work->host, 0, NULL, NULL);
    default:
      return clEnqueueNDRangeKernel (work->queue, work->kernel, 1, NULL, &one, &one, 0, NULL, NULL);
  }
}

static gboolean
repeat (gpointer data, guint count, GError **error)
{
  const Work *work = data;

  for (guint i = 0; i < count; i++) {
    if (!check (enqueue (work), "enqueuing", error))
      return FALSE;
  }
  return check (clFinish (work->queue), "waiting", error);
}

static cl_int
prepare_launch (Work *work, cl_context context)
{
  const gchar *source = "kernel void empty (void) {}";
  cl_int status;
  cl_program program = clCreateProgramWithSource (context, 1, &source, NULL, &status);

  if (!program)
    return status;
  status = clBuildProgram (program, 0, NULL, NULL, NULL, NULL);
  if (status == CL_SUCCESS)
    work->kernel = clCreateKernel (program, "empty", &status);
  clReleaseProgram (program);
  return status;
}

static cl_int
prepare_copy (Work *work, cl_context context, GBytes *noise)
{
  const gboolean crosses_bus = work->ceiling != BENCH_CEILING_COPY;
  gpointer data = (gpointer) g_bytes_get_data (noise, &work->size);
  cl_int status;

  work->device = clCreateBuffer (context, CL_MEM_COPY_HOST_PTR, work->size, data, &status);
  if (work->device)
    work->other =
        clCreateBuffer (context, CL_MEM_COPY_HOST_PTR | (crosses_bus ? CL_MEM_ALLOC_HOST_PTR : 0),
            work->size, data, &status);
  if (work->other && crosses_bus)
    work->host = clEnqueueMapBuffer (work->queue, work->other, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
        0, work->size, 0, NULL, NULL, &status);
  return status;
}

static void
release (Work *work)
{
  if (work->host)
    clEnqueueUnmapMemObject (work->queue, work->other, work->host, 0, NULL, NULL);
  clFinish (work->queue);
  if (work->other)
    clReleaseMemObject (work->other);
  if (work->device)
    clReleaseMemObject (work->device);
  if (work->kernel)
    clReleaseKernel (work->kernel);
}

gboolean
bench_opencl_time_ceiling (BenchJob *job, BenchCeiling ceiling, GBytes *noise, GError **error)
{
  g_autoptr (GstGpuStream) stream = gst_gpu_stream_new (job->device.context, error);
  cl_context context = gst_gpu_context_get_handle (job->device.context);
  Work work = { ceiling };
  gboolean done;

  if (!stream)
    return FALSE;
  work.queue = gst_gpu_stream_get_handle (stream);
  done = check (ceiling == BENCH_CEILING_LAUNCH ? prepare_launch (&work, context)
                                                : prepare_copy (&work, context, noise),
             "preparing", error) &&
      repeat (&work, 1, error) && bench_time (job, repeat, &work, error);
  release (&work);
  return done;
}
