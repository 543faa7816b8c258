/* Finding and choosing devices.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-prelude.h>

G_BEGIN_DECLS

/**
 * GstGpuBackend:
 * @GST_GPU_BACKEND_AUTO: the first back end that has a usable device
 * @GST_GPU_BACKEND_CUDA: NVIDIA's CUDA driver
 * @GST_GPU_BACKEND_OPENCL: any OpenCL 1.2 device
 */
typedef enum
{
  GST_GPU_BACKEND_AUTO,
  GST_GPU_BACKEND_CUDA,
  GST_GPU_BACKEND_OPENCL,
} GstGpuBackend;

/**
 * GstGpuDeviceKind:
 * @GST_GPU_DEVICE_KIND_DISCRETE_GPU: a GPU with memory of its own
 * @GST_GPU_DEVICE_KIND_INTEGRATED_GPU: a GPU that shares the host's memory
 * @GST_GPU_DEVICE_KIND_ACCELERATOR: another kind of compute device
 * @GST_GPU_DEVICE_KIND_CPU: the host's processor
 */
typedef enum
{
  GST_GPU_DEVICE_KIND_DISCRETE_GPU,
  GST_GPU_DEVICE_KIND_INTEGRATED_GPU,
  GST_GPU_DEVICE_KIND_ACCELERATOR,
  GST_GPU_DEVICE_KIND_CPU,
} GstGpuDeviceKind;

/**
 * GstGpuVendor:
 * @GST_GPU_VENDOR_OTHER: none of the below
 * @GST_GPU_VENDOR_AMD: AMD
 * @GST_GPU_VENDOR_ARM: Arm
 * @GST_GPU_VENDOR_INTEL: Intel
 * @GST_GPU_VENDOR_NVIDIA: NVIDIA
 * @GST_GPU_VENDOR_QUALCOMM: Qualcomm
 */
typedef enum
{
  GST_GPU_VENDOR_OTHER,
  GST_GPU_VENDOR_AMD,
  GST_GPU_VENDOR_ARM,
  GST_GPU_VENDOR_INTEL,
  GST_GPU_VENDOR_NVIDIA,
  GST_GPU_VENDOR_QUALCOMM,
} GstGpuVendor;

/**
 * GstGpuFeature:
 * @GST_GPU_FEATURE_FLOAT16: arithmetic in half precision; every device loads and stores it
 * @GST_GPU_FEATURE_FLOAT64: arithmetic in double precision
 * @GST_GPU_FEATURE_ATOMICS: atomic operations on 32-bit integers
 * @GST_GPU_FEATURE_ATOMICS64: atomic operations on 64-bit integers
 * @GST_GPU_FEATURE_SUBGROUPS: warp shuffles, or OpenCL's sub-groups
 * @GST_GPU_FEATURE_TEXTURES: textures, or OpenCL's image objects
 * @GST_GPU_FEATURE_MAPPED_MEMORY: kernels address mapped host memory in place, with no copy
 *
 * What an application's own kernels may use. The library's need none of these.
 */
typedef enum
{
  GST_GPU_FEATURE_FLOAT16,
  GST_GPU_FEATURE_FLOAT64,
  GST_GPU_FEATURE_ATOMICS,
  GST_GPU_FEATURE_ATOMICS64,
  GST_GPU_FEATURE_SUBGROUPS,
  GST_GPU_FEATURE_TEXTURES,
  GST_GPU_FEATURE_MAPPED_MEMORY,
} GstGpuFeature;

/**
 * GstGpuSvmFlags:
 * @GST_GPU_SVM_COARSE_GRAIN_BUFFER: allocations that host and device use in turn; managed memory
 * @GST_GPU_SVM_FINE_GRAIN_BUFFER: allocations that both use at once
 * @GST_GPU_SVM_FINE_GRAIN_SYSTEM: kernels address any of the host's memory
 * @GST_GPU_SVM_ATOMICS: atomic operations work between host and device
 *
 * Kinds of shared virtual memory, with the values of OpenCL's `cl_device_svm_capabilities`.
 */
typedef enum /*< flags >*/
{
  GST_GPU_SVM_COARSE_GRAIN_BUFFER = 1 << 0,
  GST_GPU_SVM_FINE_GRAIN_BUFFER = 1 << 1,
  GST_GPU_SVM_FINE_GRAIN_SYSTEM = 1 << 2,
  GST_GPU_SVM_ATOMICS = 1 << 3,
} GstGpuSvmFlags;

/**
 * GstGpuPlatform:
 *
 * A driver that has devices: the CUDA driver, or one OpenCL platform. Like devices, platforms never
 * change, live as long as the process and may be used from any thread.
 */
#define GST_TYPE_GPU_PLATFORM (gst_gpu_platform_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuPlatform, gst_gpu_platform, GST, GPU_PLATFORM, GObject)

/**
 * GstGpuDevice:
 *
 * A device that a back end found. Devices never change, live as long as the process and may be
 * used from any thread.
 */
#define GST_TYPE_GPU_DEVICE (gst_gpu_device_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuDevice, gst_gpu_device, GST, GPU_DEVICE, GObject)

GST_GPU_API
const gchar *gst_gpu_backend_get_name (GstGpuBackend backend);

GST_GPU_API
GPtrArray *gst_gpu_backend_get_devices (GstGpuBackend backend, GError **error);

GST_GPU_API
GPtrArray *gst_gpu_backend_get_platforms (GstGpuBackend backend, GError **error);

GST_GPU_API
gboolean gst_gpu_backend_check_usable (GstGpuBackend backend, GError **error);

GST_GPU_API
const gchar *gst_gpu_platform_get_name (GstGpuPlatform *platform);

GST_GPU_API
const gchar *gst_gpu_platform_get_vendor (GstGpuPlatform *platform);

GST_GPU_API
const gchar *gst_gpu_platform_get_version (GstGpuPlatform *platform);

GST_GPU_API
GPtrArray *gst_gpu_platform_get_devices (GstGpuPlatform *platform);

GST_GPU_API
GstGpuDevice *gst_gpu_device_get_default (GError **error);

GST_GPU_API
GstGpuDevice *gst_gpu_device_find (GstGpuBackend backend, gint id, GError **error);

GST_GPU_API
GstGpuBackend gst_gpu_device_get_backend (GstGpuDevice *device);

GST_GPU_API
gint gst_gpu_device_get_id (GstGpuDevice *device);

GST_GPU_API
const gchar *gst_gpu_device_get_name (GstGpuDevice *device);

GST_GPU_API
GstGpuDeviceKind gst_gpu_device_get_kind (GstGpuDevice *device);

GST_GPU_API
gboolean gst_gpu_device_check_compatible (GstGpuDevice *device, GError **error);

GST_GPU_API
GstGpuPlatform *gst_gpu_device_get_platform (GstGpuDevice *device);

GST_GPU_API
gpointer gst_gpu_device_get_handle (GstGpuDevice *device);

GST_GPU_API
GstStructure *gst_gpu_device_get_properties (GstGpuDevice *device);

GST_GPU_API
guint64 gst_gpu_device_get_total_memory (GstGpuDevice *device);

GST_GPU_API
gboolean gst_gpu_device_get_free_memory (GstGpuDevice *device, guint64 *bytes, GError **error);

GST_GPU_API
GstGpuVendor gst_gpu_device_get_vendor (GstGpuDevice *device);

GST_GPU_API
gboolean gst_gpu_device_has_feature (GstGpuDevice *device, GstGpuFeature feature);

GST_GPU_API
gboolean gst_gpu_device_has_extension (GstGpuDevice *device, const gchar *name);

GST_GPU_API
GstGpuSvmFlags gst_gpu_device_get_svm (GstGpuDevice *device);

G_END_DECLS
