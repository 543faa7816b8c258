/* The properties that choose the device, and `stats`.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "device.h"

#define MEMBER(name) GST_GPU_MEMBER (GstGpuElementDevice, name)

GstStructure *
gst_gpu_element_device_get_stats (GstGpuElementDevice *device)
{
  GstStructure *stats = device->worker ? gst_gpu_worker_get_stats (device->worker)
                                       : gst_structure_copy (device->last_stats);

  gst_structure_set (stats, "frames", G_TYPE_UINT64,
      (guint64) (gsize) g_atomic_pointer_get (&device->frames), NULL);
  return stats;
}

static void
get_stats (gpointer device, GValue *value)
{
  g_value_take_boxed (value, gst_gpu_element_device_get_stats (device));
}

void
gst_gpu_element_device_install_properties (gpointer klass, gsize offset)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  const GstGpuProperty table[] = {
    { MEMBER (backend),
        g_param_spec_enum ("backend", "Back end",
            "The API to run on, read when the element leaves the NULL state; auto takes the "
            "application's context, GST_GPU_BACKEND, a neighbour's context, or the best device "
            "found",
            GST_TYPE_GPU_BACKEND, GST_GPU_BACKEND_AUTO, flags) },
    { MEMBER (device_id),
        g_param_spec_int ("device-id", "Device",
            "The device's index within its back end, as gpu-info lists it, read when the element "
            "leaves the NULL state; -1 follows a neighbour, else takes the first",
            -1, G_MAXINT, -1, flags) },
    { MEMBER (memory_mode),
        g_param_spec_enum ("memory-mode", "Memory mode",
            "pinned is device memory with a page-locked mirror, mapped is one allocation for host "
            "and device; auto is mapped on integrated GPUs and CPUs",
            GST_TYPE_GPU_MEMORY_MODE, GST_GPU_MEMORY_MODE_AUTO, flags) },
    { .spec = g_param_spec_boxed ("stats", "Statistics",
          "The backend and device in use, and counts of frames, launches, uploads, downloads and "
          "allocations since the device was opened",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS),
        .get = get_stats },
  };

  gst_gpu_properties_install (klass, offset, table, G_N_ELEMENTS (table));
}
