/* Measures, compares and prints shapes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "shape.h"

#include "format/number-type.h"

#include <string.h>

void
gst_gpu_shape_measure (GstGpuTensorInfo *info)
{
  info->size = info->bits / 8;
  for (guint d = 0; d < info->rank; d++)
    info->size *= (gsize) info->shape[d];
}

GstGpuTensorInfo
gst_gpu_shape_with_batch (const GstGpuTensorInfo *info, gint64 batch)
{
  GstGpuTensorInfo result = *info;

  result.shape[0] = batch;
  gst_gpu_shape_measure (&result);
  return result;
}

gboolean
gst_gpu_shape_is_equal (const GstGpuTensorInfo *a, const GstGpuTensorInfo *b)
{
  return a->kind == b->kind && a->bits == b->bits && a->rank == b->rank &&
      memcmp (a->shape, b->shape, a->rank * sizeof *a->shape) == 0;
}

void
gst_gpu_shape_describe (const GstGpuTensorInfo *info, const gchar *name, GString *list)
{
  g_autofree gchar *valid = name ? g_utf8_make_valid (name, -1) : NULL;

  g_string_append_printf (list, "%s%s%s%s [", list->len ? ", " : "", valid ? valid : "",
      valid ? ": " : "", gst_gpu_number_type_find (info->kind, info->bits)->name);
  for (guint d = 0; d < info->rank; d++) {
    if (d > 0)
      g_string_append_c (list, ',');
    if (info->shape[d] < 0)
      g_string_append_c (list, '?');
    else
      g_string_append_printf (list, "%" G_GINT64_FORMAT, info->shape[d]);
  }
  g_string_append_c (list, ']');
}
