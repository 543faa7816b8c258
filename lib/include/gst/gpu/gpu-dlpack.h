/* Lending tensors and frames to other libraries through DLPack.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-prelude.h>

G_BEGIN_DECLS

/* Any thread may call these. An exported tensor holds its buffer until it is deleted. */

/* From <dlpack/dlpack.h>, which only those who look inside need. */
#ifndef __GI_SCANNER__
struct DLManagedTensor;
struct DLManagedTensorVersioned;
#endif

/**
 * GstGpuDlpackDevice:
 * @GST_GPU_DLPACK_DEVICE_CPU: `kDLCPU`
 * @GST_GPU_DLPACK_DEVICE_CUDA: `kDLCUDA`
 *
 * Where an exported tensor lies, with the values of `DLDeviceType`.
 */
typedef enum
{
  GST_GPU_DLPACK_DEVICE_CPU = 1,
  GST_GPU_DLPACK_DEVICE_CUDA = 2,
} GstGpuDlpackDevice;

GST_GPU_API
GstGpuDlpackDevice gst_gpu_dlpack_get_device (GstSample *sample, gint *cuda_device_id);

GST_GPU_API
struct DLManagedTensor *gst_gpu_dlpack_export (
    GstSample *sample, gint plane, GstGpuDlpackDevice device, guintptr stream, GError **error);

GST_GPU_API
void gst_gpu_dlpack_release (struct DLManagedTensor *tensor);

GST_GPU_API
struct DLManagedTensorVersioned *gst_gpu_dlpack_export_versioned (GstSample *sample, gint plane,
    GstGpuDlpackDevice device, guintptr stream, gboolean copy, GError **error);

GST_GPU_API
void gst_gpu_dlpack_release_versioned (struct DLManagedTensorVersioned *tensor);

G_END_DECLS
