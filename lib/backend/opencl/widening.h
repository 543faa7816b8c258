/* Keeps PoCL from aborting when one kernel runs on several queues.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "check.h"

/* One kernel's launches. Use it from one thread at a time. */
typedef struct _GstGpuWidening GstGpuWidening;

GstGpuWidening *gst_gpu_widening_new (void);
void gst_gpu_widening_free (GstGpuWidening *self);

/* clEnqueueNDRangeKernel() on three axes. */
gboolean gst_gpu_widening_launch (GstGpuWidening *self, cl_command_queue queue, cl_kernel kernel,
    const size_t *offset, const size_t global[3], const size_t local[3], GError **error);
