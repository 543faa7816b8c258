/* The built-in programs of a context, loaded on first use.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "stream.h"

typedef struct _GstGpuLoadedProgram GstGpuLoadedProgram;

void gst_gpu_loaded_program_free (GstGpuLoadedProgram *program);

/* Returns the driver's handle for a kernel, valid as long as the context, or NULL. */
gpointer gst_gpu_context_get_kernel (
    GstGpuContext *context, const GstGpuProgramSource *source, const gchar *name, GError **error);

/* A built-in kernel; static if it has a variant. Where programs are built from source on first use,
 * one with a `variant` above 0 is built alone, with GPU_VARIANT defined as that. */
typedef struct
{
  const GstGpuProgramSource *program;
  const gchar *name;
  guint group_size[2];
  guint variant;
} GstGpuKernelInfo;

/* What GST_GPU_KERNELS asks for, in tests and fault finding. */
typedef enum
{
  GST_GPU_FORCE_NOTHING,
  GST_GPU_FORCE_GPU,
  GST_GPU_FORCE_TILED,
  GST_GPU_FORCE_GENERAL,
} GstGpuForcedKernels;

GstGpuForcedKernels gst_gpu_get_forced_kernels (void);

/* Splits the kernel's groups if they do not fit the device; see GPU_SPLIT in kernels/shim.h. */
gpointer gst_gpu_context_load_kernel (
    GstGpuContext *context, const GstGpuKernelInfo *info, GError **error);

/* The same for one that may not be split. If it does not fit, succeeds with `*kernel` NULL. */
gboolean gst_gpu_context_load_whole_kernel (
    GstGpuContext *context, const GstGpuKernelInfo *info, gpointer *kernel, GError **error);

/* How many groups of `size` cover `count`. */
static inline guint
gst_gpu_count_groups (gint count, gint size)
{
  return (guint) ((count + size - 1) / size);
}
