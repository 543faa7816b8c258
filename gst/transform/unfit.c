/* Finds a letterbox's picture, and its size in the source, from the geometry meta.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "unfit.h"

#include <math.h>

gboolean
gst_gpu_fitting_update (GstGpuFitting *fitting, GstBuffer *buffer)
{
  GstGpuFitting old = *fitting;

  if (!gst_gpu_buffer_get_geometry (
          buffer, &fitting->source_width, &fitting->source_height, fitting->matrix))
    *fitting = (GstGpuFitting){ 0 };

  gboolean changed =
      old.source_width != fitting->source_width || old.source_height != fitting->source_height;
  for (gsize i = 0; i < G_N_ELEMENTS (old.matrix); i++)
    changed |= old.matrix[i] != fitting->matrix[i];
  return changed;
}

/* Narrows one side of a picture by its row of the matrix. */
static gboolean
narrow (const GstGpuFitting *fitting, const gdouble row[3], gint *start, gint *size, gint *original)
{
  gdouble end = row[0] * fitting->source_width + row[1] * fitting->source_height + row[2];
  gdouble from = fmax (round (fmin (row[2], end)), 0),
          to = fmin (round (fmax (row[2], end)), *size);

  if ((row[0] == 0) == (row[1] == 0) || !isfinite (end) || to <= from)
    return FALSE;

  gdouble length = round ((to - from) / fabs (row[0] + row[1]));
  *start = (gint) from;
  *size = (gint) (to - from);
  *original = (gint) CLAMP (length, 1, GST_GPU_MAX_SIZE);
  return TRUE;
}

GstGpuPicturePart
gst_gpu_fitting_find_picture (const GstGpuFitting *fitting, gint width, gint height)
{
  const GstGpuPicturePart whole = { { 0, 0, width, height }, width, height };
  const gdouble *m = fitting->matrix;
  GstGpuPicturePart part = whole;

  return m[6] == 0 && m[7] == 0 && m[8] == 1 &&
          narrow (fitting, m, &part.rectangle.x, &part.rectangle.w, &part.source_width) &&
          narrow (fitting, m + 3, &part.rectangle.y, &part.rectangle.h, &part.source_height)
      ? part
      : whole;
}
