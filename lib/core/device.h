/* What the library knows of a device.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "backend/driver.h"
#include "fork.h"

struct _GstGpuDevice
{
  GObject parent;

  GstGpuBackend backend;
  gint id;
  const GstGpuDriver *driver;
  GstGpuDeviceDescription description;
  GstGpuPlatform *platform;
};

/* NULL if this build lacks the back end. The driver may not be loaded yet. */
const GstGpuDriver *gst_gpu_backend_get_driver (GstGpuBackend backend);

/* Sets `*backend` to what the variable GST_GPU_BACKEND names, if that is set. */
gboolean gst_gpu_backend_read_environment (GstGpuBackend *backend, GError **error);

/* Puts a device on its platform, which is added to `platforms` if it is not there yet. */
void gst_gpu_platforms_add_device (GPtrArray *platforms, GstGpuDevice *device);
