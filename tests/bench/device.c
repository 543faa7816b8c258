/* Finds and opens the device that a job is to run on, and says which memory its frames are in.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda-driver.h"

#include <math.h>

#define CUDA_FEATURE "memory:CUDAMemory"

static GstGpuDevice *
find_chosen (const BenchOptions *options, GError **error)
{
  GstGpuBackend backend = GST_GPU_BACKEND_AUTO;

  if (options->backend)
    backend =
        g_str_equal (options->backend, "cuda") ? GST_GPU_BACKEND_CUDA : GST_GPU_BACKEND_OPENCL;
  return gst_gpu_device_find (backend, options->device_id, error);
}

/* The OpenCL device with @twin's name, or the first CPU if @twin is NULL. */
static GstGpuDevice *
find_in_opencl (GstGpuDevice *twin, GError **error)
{
  GPtrArray *devices = gst_gpu_backend_get_devices (GST_GPU_BACKEND_OPENCL, NULL);

  for (guint i = 0; devices && i < devices->len; i++) {
    GstGpuDevice *device = devices->pdata[i];

    if (twin ? g_str_equal (gst_gpu_device_get_name (device), gst_gpu_device_get_name (twin))
             : gst_gpu_device_get_kind (device) == GST_GPU_DEVICE_KIND_CPU)
      return device;
  }
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_ABSENT, "OpenCL lists no %s",
      twin ? gst_gpu_device_get_name (twin) : "CPU device");
  return NULL;
}

static GstGpuDevice *
find_device (const BenchJob *job, GError **error)
{
  GstGpuDevice *chosen;

  if (job->workload->device == BENCH_DEVICE_CPU)
    return find_in_opencl (NULL, error);
  chosen = find_chosen (job->options, error);
  if (!chosen || (job->workload->device == BENCH_DEVICE_CHOSEN && !job->contender->opencl_twin))
    return chosen;
  if (gst_gpu_device_get_backend (chosen) == GST_GPU_BACKEND_CUDA)
    return find_in_opencl (chosen, error);
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_ABSENT, "the back end is not CUDA");
  return NULL;
}

gboolean
bench_device_open (BenchJob *job, GError **error)
{
  GstGpuDevice *device = find_device (job, error);

  if (!device)
    return FALSE;
  job->device = (BenchDevice){
    .backend = gst_gpu_device_get_backend (device) == GST_GPU_BACKEND_CUDA ? "cuda" : "opencl",
    .id = gst_gpu_device_get_id (device),
    .name = gst_gpu_device_get_name (device),
    .context = gst_gpu_context_get_default (device, error),
  };
  if (gst_gpu_device_get_kind (device) == GST_GPU_DEVICE_KIND_CPU) {
    g_autoptr (GstStructure) properties = gst_gpu_device_get_properties (device);

    job->device.threads =
        g_value_get_uint64 (gst_structure_get_value (properties, "compute-units"));
  }
  return job->device.context != NULL;
}

gboolean
bench_device_has_cuda_memory (const BenchDevice *device)
{
  return g_str_equal (device->backend, "cuda") &&
      gst_gpu_format_fits_cuda_memory (gst_gpu_format_from_name ("NV12"));
}

/* The caps on the chain's sink or source side, on the job's open device. */
GstCaps *
bench_job_make_caps (const BenchJob *job, GstPadDirection side)
{
  GstCaps *caps = gst_caps_from_string (
      side == GST_PAD_SINK ? job->workload->input : bench_job_output_caps (job));

  if ((side == GST_PAD_SINK && job->contender->cuda_input) ||
      (job->contender->cuda_memory && bench_device_has_cuda_memory (&job->device) &&
          gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw")))
    gst_caps_set_features (caps, 0, gst_caps_features_from_string (CUDA_FEATURE));
  return caps;
}

/* Other memory under such caps would work, and be timed under the wrong name. */
gboolean
bench_check_memory (GstBuffer *buffer, const GstCaps *caps, GError **error)
{
  if (!gst_caps_features_contains (gst_caps_get_features (caps, 0), CUDA_FEATURE) ||
      gst_memory_is_type (gst_buffer_peek_memory (buffer, 0), "gst.cuda.memory"))
    return TRUE;
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "a frame is not the caps' " CUDA_FEATURE);
  return FALSE;
}

/* CUDA sees all that is in use on its card, OpenCL's memory too. */
gboolean
bench_gauge_device (BenchJob *job, gdouble *bytes, GError **error)
{
  const BenchDevice twin = { "cuda", MAX (job->options->device_id, 0) };
  const BenchCuda *cuda =
      bench_cuda_open (job->contender->opencl_twin ? &twin : &job->device, error);
  gsize available, total;

  if (!cuda || !BENCH_CUDA_CALL (error, cuda->MemGetInfo (&available, &total)))
    return FALSE;
  *bytes = (gdouble) (total - available);
  return TRUE;
}

/* The same, or NAN. */
gdouble
bench_read_device_gauge (BenchJob *job)
{
  gdouble bytes;

  return bench_gauge_device (job, &bytes, NULL) ? bytes : NAN;
}
