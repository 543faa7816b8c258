/* Groups devices by the driver that has them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "device.h"
#include "base/object.h"

struct _GstGpuPlatform
{
  GObject parent;

  /* That of its first device. */
  const GstGpuDeviceDescription *description;
  GPtrArray *devices;
};

GST_GPU_DEFINE_TYPE (GstGpuPlatform, gst_gpu_platform, G_TYPE_OBJECT)

static void
gst_gpu_platform_class_init (GstGpuPlatformClass *klass)
{
}

static void
gst_gpu_platform_init (GstGpuPlatform *self)
{
  self->devices = g_ptr_array_new ();
}

void
gst_gpu_platforms_add_device (GPtrArray *platforms, GstGpuDevice *device)
{
  for (guint i = 0; i < platforms->len && !device->platform; i++) {
    GstGpuPlatform *platform = platforms->pdata[i];

    if (platform->description->platform == device->description.platform)
      device->platform = platform;
  }
  if (!device->platform) {
    device->platform = create_instance ();
    device->platform->description = &device->description;
    g_ptr_array_add (platforms, device->platform);
  }
  g_ptr_array_add (device->platform->devices, device);
}

/**
 * gst_gpu_platform_get_name:
 * @platform: a platform
 *
 * Returns: the driver's name for itself
 */
const gchar *
gst_gpu_platform_get_name (GstGpuPlatform *platform)
{
  g_return_val_if_fail (GST_IS_GPU_PLATFORM (platform), NULL);

  return platform->description->platform_name;
}

/**
 * gst_gpu_platform_get_vendor:
 * @platform: a platform
 *
 * Returns: who made the driver
 */
const gchar *
gst_gpu_platform_get_vendor (GstGpuPlatform *platform)
{
  g_return_val_if_fail (GST_IS_GPU_PLATFORM (platform), NULL);

  return platform->description->platform_vendor;
}

/**
 * gst_gpu_platform_get_version:
 * @platform: a platform
 *
 * Returns: the newest version that it supports, as text like "CUDA 13.0"
 */
const gchar *
gst_gpu_platform_get_version (GstGpuPlatform *platform)
{
  g_return_val_if_fail (GST_IS_GPU_PLATFORM (platform), NULL);

  return platform->description->platform_version;
}

/**
 * gst_gpu_platform_get_devices:
 * @platform: a platform
 *
 * Returns: (transfer none) (element-type GstGpuDevice): its devices, at least one
 */
GPtrArray *
gst_gpu_platform_get_devices (GstGpuPlatform *platform)
{
  g_return_val_if_fail (GST_IS_GPU_PLATFORM (platform), NULL);

  return platform->devices;
}
