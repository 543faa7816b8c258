/* The kinds of GstMemory that the library can work with.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-device.h>
#include <gst/gpu/gpu-format.h>

G_BEGIN_DECLS

/**
 * GstGpuMemoryKind:
 *
 * One kind of memory: a #GstGpuAllocator's, system memory, or another library's on a device, such
 * as CUDAMemory. Kinds are static, so they may be compared by address and used from any thread.
 */
typedef struct _GstGpuMemoryKind GstGpuMemoryKind;

#define GST_TYPE_GPU_MEMORY_KIND (gst_gpu_memory_kind_get_type ())
GST_GPU_API
GType gst_gpu_memory_kind_get_type (void);

GST_GPU_API
const GstGpuMemoryKind *gst_gpu_memory_kind_get_nth (guint index);

GST_GPU_API
const GstGpuMemoryKind *gst_gpu_memory_kind_from_features (const GstCapsFeatures *features);

GST_GPU_API
const GstGpuMemoryKind *gst_gpu_memory_get_kind (GstMemory *memory);

GST_GPU_API
const gchar *gst_gpu_memory_kind_get_feature (const GstGpuMemoryKind *kind);

GST_GPU_API
gboolean gst_gpu_memory_kind_is_on_device (const GstGpuMemoryKind *kind);

GST_GPU_API
gboolean gst_gpu_memory_kind_fits_backend (const GstGpuMemoryKind *kind, GstGpuBackend backend);

GST_GPU_API
gboolean gst_gpu_memory_kind_fits_format (const GstGpuMemoryKind *kind, const GstGpuFormat *format);

G_END_DECLS
