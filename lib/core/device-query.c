/* What applications ask about a device.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "device.h"

#include <gst/gpu/gpu-enumtypes.h>

/* By name, since drivers disagree on the ids: PoCL gives Intel's for AMD's processors. */
static const gchar *const vendor_patterns[] = {
  [GST_GPU_VENDOR_AMD] = "AMD|Advanced Micro Devices",
  [GST_GPU_VENDOR_ARM] = "^ARM\\b",
  [GST_GPU_VENDOR_INTEL] = "Intel",
  [GST_GPU_VENDOR_NVIDIA] = "NVIDIA",
  [GST_GPU_VENDOR_QUALCOMM] = "Qualcomm",
};

/**
 * gst_gpu_device_get_platform:
 * @device: a device
 *
 * Returns: (transfer none): its platform
 */
GstGpuPlatform *
gst_gpu_device_get_platform (GstGpuDevice *device)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), NULL);

  return device->platform;
}

/**
 * gst_gpu_device_get_handle:
 * @device: a device
 *
 * Returns: (transfer none): the `cl_device_id`, or the `CUdevice` for GPOINTER_TO_INT()
 */
gpointer
gst_gpu_device_get_handle (GstGpuDevice *device)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), NULL);

  return device->description.handle;
}

/**
 * gst_gpu_device_get_properties:
 * @device: a device
 *
 * Gives all that `gpu-info --verbose` shows, under the same keys. `device-id` is a #gint, and every
 * other number a #guint64. Extents and sets of flags are a #GstValueArray, and enumerations are
 * strings. What a driver does not know is 0 or empty. On CUDA this opens the device for a moment,
 * for `free-memory`, which is left out if that fails.
 *
 * Returns: (transfer full): a structure named `device`
 */
GstStructure *
gst_gpu_device_get_properties (GstGpuDevice *device)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), NULL);

  const GstGpuDeviceDescription *about = &device->description;
  g_autoptr (GEnumClass) kinds = g_type_class_ref (GST_TYPE_GPU_DEVICE_KIND);
  /* clang-format off */
  GstStructure *properties = gst_structure_new ("device",
      "backend", G_TYPE_STRING, gst_gpu_backend_get_name (device->backend),
      "device-id", G_TYPE_INT, device->id,
      "name", G_TYPE_STRING, about->name,
      "vendor", G_TYPE_STRING, about->vendor,
      "type", G_TYPE_STRING, g_enum_get_value (kinds, about->kind)->value_nick,
      "total-memory", G_TYPE_UINT64, about->total_memory,
      "compute-units", G_TYPE_UINT64, (guint64) about->compute_units,
      "integrated", G_TYPE_BOOLEAN, about->kind == GST_GPU_DEVICE_KIND_INTEGRATED_GPU,
      "can-map-host-memory", G_TYPE_BOOLEAN,
          gst_gpu_device_has_feature (device, GST_GPU_FEATURE_MAPPED_MEMORY),
      NULL);
  /* clang-format on */

  device->driver->describe (about, properties);
  return properties;
}

/**
 * gst_gpu_device_get_total_memory:
 * @device: a device
 *
 * Returns: the size of its memory in bytes
 */
guint64
gst_gpu_device_get_total_memory (GstGpuDevice *device)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), 0);

  return device->description.total_memory;
}

/* NVIDIA's OpenCL does not tell what is free, and CUDA does for the same GPU. */
static GstGpuDevice *
find_on_cuda (GstGpuDevice *device)
{
  GPtrArray *devices =
      device->backend != GST_GPU_BACKEND_CUDA && device->description.pci_address >= 0
      ? gst_gpu_backend_get_devices (GST_GPU_BACKEND_CUDA, NULL)
      : NULL;

  for (guint i = 0; devices && i < devices->len; i++) {
    if (((GstGpuDevice *) devices->pdata[i])->description.pci_address ==
        device->description.pci_address)
      return devices->pdata[i];
  }
  return NULL;
}

/**
 * gst_gpu_device_get_free_memory:
 * @device: a device
 * @bytes: (out): how much of its memory is free now
 * @error: %GST_GPU_ERROR_UNAVAILABLE if the driver does not tell
 *
 * OpenCL itself has no such query. There this works on AMD's GPUs, on NVIDIA's if the CUDA back end
 * does, and on every device that shares the host's memory.
 *
 * Returns: whether it is known
 */
gboolean
gst_gpu_device_get_free_memory (GstGpuDevice *device, guint64 *bytes, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device) && bytes, FALSE);

  if (!gst_gpu_backend_check_process (device->backend, error))
    return FALSE;

  GstGpuDevice *twin = find_on_cuda (device), *asked = twin ? twin : device;
  if (!asked->driver->get_free_memory (&asked->description, bytes, error)) {
    g_prefix_error (
        error, "%s on %s: ", gst_gpu_backend_get_name (device->backend), device->description.name);
    return FALSE;
  }
  *bytes = MIN (*bytes, device->description.total_memory);
  return TRUE;
}

/**
 * gst_gpu_device_get_vendor:
 * @device: a device
 *
 * Returns: who made the hardware
 */
GstGpuVendor
gst_gpu_device_get_vendor (GstGpuDevice *device)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), GST_GPU_VENDOR_OTHER);

  for (GstGpuVendor vendor = GST_GPU_VENDOR_AMD; vendor < G_N_ELEMENTS (vendor_patterns);
       vendor++) {
    if (g_regex_match_simple (
            vendor_patterns[vendor], device->description.vendor, G_REGEX_CASELESS, 0))
      return vendor;
  }
  return GST_GPU_VENDOR_OTHER;
}

/**
 * gst_gpu_device_has_feature:
 * @device: a device
 * @feature: a feature
 *
 * Returns: whether the device has it
 */
gboolean
gst_gpu_device_has_feature (GstGpuDevice *device, GstGpuFeature feature)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), FALSE);

  return (guint) feature <= GST_GPU_FEATURE_MAPPED_MEMORY &&
      ((device->description.features >> feature) & 1);
}

/**
 * gst_gpu_device_has_extension:
 * @device: a device
 * @name: the whole name of an OpenCL extension, such as "cl_khr_fp16"
 *
 * Returns: whether the device has it; a CUDA device has none
 */
gboolean
gst_gpu_device_has_extension (GstGpuDevice *device, const gchar *name)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device) && name, FALSE);

  return device->description.extensions &&
      g_strv_contains ((const gchar *const *) device->description.extensions, name);
}

/**
 * gst_gpu_device_get_svm:
 * @device: a device
 *
 * Returns: the kinds of shared virtual memory that it has, or 0
 */
GstGpuSvmFlags
gst_gpu_device_get_svm (GstGpuDevice *device)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), 0);

  return device->description.svm;
}
