/* Finds and describes CUDA's devices.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "context.h"
#include "device.h"

#define ATTRIBUTE(name) gst_gpu_cuda_get_attribute (device, CU_DEVICE_ATTRIBUTE_##name)
#define VENDOR "NVIDIA Corporation"

gint
gst_gpu_cuda_get_attribute (CUdevice device, CUdevice_attribute attribute)
{
  gint value = 0;

  gst_gpu_cuda.cuDeviceGetAttribute (&value, attribute, device);
  return value;
}

static gchar *
find_problem (CUdevice device)
{
  gint major = ATTRIBUTE (COMPUTE_CAPABILITY_MAJOR);
  gint minor = ATTRIBUTE (COMPUTE_CAPABILITY_MINOR);
  gint driver = 0;

  gst_gpu_cuda.cuDriverGetVersion (&driver);
  if (driver / 1000 < CUDA_VERSION / 1000)
    return g_strdup_printf ("its driver supports CUDA %d, and this build needs CUDA %d",
        driver / 1000, CUDA_VERSION / 1000);
  if (major * 10 + minor < CUDA_OLDEST_ARCHITECTURE)
    return g_strdup_printf ("its compute capability is %d.%d, and this build needs %d.%d", major,
        minor, CUDA_OLDEST_ARCHITECTURE / 10, CUDA_OLDEST_ARCHITECTURE % 10);
  return NULL;
}

static gint
get_capability (CUdevice device)
{
  return ATTRIBUTE (COMPUTE_CAPABILITY_MAJOR) * 10 + ATTRIBUTE (COMPUTE_CAPABILITY_MINOR);
}

/* "CUDA for Tegra": the CPU caches page-locked memory only where I/O is coherent. That began with
 * compute capability 7.2, and only such devices can register host memory. */
static gboolean
has_uncached_pinning (CUdevice device)
{
  return ATTRIBUTE (INTEGRATED) &&
      (get_capability (device) < 72 || !ATTRIBUTE (HOST_REGISTER_SUPPORTED));
}

static guint
get_features (CUdevice device)
{
  gint capability = get_capability (device);

  return GST_GPU_FEATURE_BIT (FLOAT16, capability >= 53) | GST_GPU_FEATURE_BIT (FLOAT64, TRUE) |
      GST_GPU_FEATURE_BIT (ATOMICS, TRUE) | GST_GPU_FEATURE_BIT (ATOMICS64, TRUE) |
      GST_GPU_FEATURE_BIT (SUBGROUPS, capability >= 30) | GST_GPU_FEATURE_BIT (TEXTURES, TRUE) |
      GST_GPU_FEATURE_BIT (MAPPED_MEMORY, ATTRIBUTE (CAN_MAP_HOST_MEMORY));
}

static GstGpuSvmFlags
get_svm (CUdevice device)
{
  return (ATTRIBUTE (MANAGED_MEMORY) ? GST_GPU_SVM_COARSE_GRAIN_BUFFER : 0) |
      (ATTRIBUTE (CONCURRENT_MANAGED_ACCESS) ? GST_GPU_SVM_FINE_GRAIN_BUFFER : 0) |
      (ATTRIBUTE (PAGEABLE_MEMORY_ACCESS) ? GST_GPU_SVM_FINE_GRAIN_SYSTEM : 0) |
      (ATTRIBUTE (HOST_NATIVE_ATOMIC_SUPPORTED) ? GST_GPU_SVM_ATOMICS : 0);
}

gboolean
gst_gpu_cuda_get_free_memory (const GstGpuDeviceDescription *device, guint64 *bytes, GError **error)
{
  Context primary = { .device = GPOINTER_TO_INT (device->handle) };
  size_t available = 0, total;

  if (!CUDA_CALL (error, cuDevicePrimaryCtxRetain, &primary.handle, primary.device))
    return FALSE;

  gboolean ok = IN_CONTEXT (&primary, error, cuMemGetInfo, &available, &total);
  gst_gpu_cuda.cuDevicePrimaryCtxRelease (primary.device);
  *bytes = available;
  return ok;
}

gboolean
gst_gpu_cuda_discover (GArray *descriptions, GError **error)
{
  gint count = 0, driver = 0;

  if (!gst_gpu_cuda_load (error) || !CUDA_CALL (error, cuDeviceGetCount, &count))
    return FALSE;
  if (count == 0) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE, "the NVIDIA driver sees no GPU");
    return FALSE;
  }
  gst_gpu_cuda.cuDriverGetVersion (&driver);

  for (gint i = 0; i < count; i++) {
    CUdevice device;
    size_t total_memory;
    gchar name[256];

    if (!CUDA_CALL (error, cuDeviceGet, &device, i) ||
        !CUDA_CALL (error, cuDeviceGetName, name, sizeof name, device) ||
        !CUDA_CALL (error, cuDeviceTotalMem, &total_memory, device))
      return FALSE;

    GstGpuDeviceDescription description = {
      .handle = GINT_TO_POINTER (device),
      .name = g_strdup (name),
      .kind = ATTRIBUTE (INTEGRATED) ? GST_GPU_DEVICE_KIND_INTEGRATED_GPU
                                     : GST_GPU_DEVICE_KIND_DISCRETE_GPU,
      .problem = find_problem (device),
      .vendor = g_strdup (VENDOR),
      .total_memory = total_memory,
      .compute_units = ATTRIBUTE (MULTIPROCESSOR_COUNT),
      .largest_group = ATTRIBUTE (MAX_THREADS_PER_BLOCK),
      .largest_shared = ATTRIBUTE (MAX_SHARED_MEMORY_PER_BLOCK),
      .largest_allocation = total_memory,
      .features = get_features (device),
      .svm = get_svm (device),
      .pci_address = GST_GPU_PCI_ADDRESS (ATTRIBUTE (PCI_DOMAIN_ID), ATTRIBUTE (PCI_BUS_ID)),
      .spins = TRUE,
      .uncached_pinning = has_uncached_pinning (device),
      .votes = ATTRIBUTE (COMPUTE_CAPABILITY_MAJOR) >= 7,
      /* With older drivers and GPUs, a graph's launch is not known to be quicker. */
      .replays =
          gst_gpu_cuda.has_graphs && driver >= 13000 && ATTRIBUTE (COMPUTE_CAPABILITY_MAJOR) >= 8,
      .platform_name = g_strdup ("NVIDIA CUDA"),
      .platform_vendor = g_strdup (VENDOR),
      .platform_version = g_strdup_printf ("CUDA %d.%d", driver / 1000, driver % 1000 / 10),
    };
    g_array_append_val (descriptions, description);
  }
  return TRUE;
}
