/* The first step of every operation on a Bayer image.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "core/image.h"

/* Queues demosaicing into `*scratch`, which grows as needed, and returns the result's image. */
GstGpuImage *gst_gpu_demosaic (
    GstGpuImage *source, GstGpuAllocation **scratch, GstGpuStream *stream, GError **error);
