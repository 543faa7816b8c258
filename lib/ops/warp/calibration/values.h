/* Keys and numbers as calibration files spell them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "document.h"

typedef struct
{
  guint count;
  gdouble values[GST_GPU_LENS_MAX_COEFFICIENTS];
} GstGpuVector;

/* Whether `text`, which may be NULL, is one of the lower-case `names`, each of which ends in a
 * space, whatever its letter case and punctuation. */
gboolean gst_gpu_is_one_of (const gchar *text, const gchar *names);

/* Reads a number, a list, a list of lists, or a matrix with `rows`, `cols` and `data`, row by row.
 */
gboolean gst_gpu_vector_read (GstGpuVector *vector, const GstGpuMember *member, GError **error);
