/* Checks on a calibration, wherever it came from.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "base/error.h"

#include <gst/gpu/gpu-lens.h>

gboolean gst_gpu_are_finite (const gdouble *values, guint count);

/* The message names the part that is unusable, as the element's properties spell it. */
gboolean gst_gpu_lens_check (const GstGpuLens *lens, GError **error);

/* How many coefficients there are without the trailing zeros. */
guint gst_gpu_lens_count_significant (const GstGpuLens *lens);
