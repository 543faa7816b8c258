/* The two halves of a job for the serial kernel.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "job.h"
#include "kernels/serial-params.h"

/* Sets the inputs in `mask` and the tiles, whose tables go to `words`. Fails if no tile fits. */
gboolean gst_gpu_serial_job_set_inputs (
    GpuSerialJob *serial, const GstGpuJob *job, const GstGpuFormat *from, gint mask, GArray *words);

/* Sets the colours and the words, and returns the mask of the input components that they need.
 * `overshoots` tells whether the filters have negative weights, and the job's `tone` is set
 * already. */
gint gst_gpu_serial_job_set_outputs (GpuSerialJob *serial, const GpuJob *job,
    const GstGpuFormat *from, const GstGpuFormat *to, gboolean overshoots);
