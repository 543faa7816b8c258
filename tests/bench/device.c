/* Finds and opens the device that a job is to run on.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench.h"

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
  if (!chosen || job->workload->device == BENCH_DEVICE_CHOSEN)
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
