/* Folds two colour matrices and the clamp between them into one row for each output.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stage.h"

#include <math.h>

typedef struct
{
  gdouble row[4];
  gdouble limits[2];
} Folded;

/* gain * clamp (inner) + offset */
static Folded
fold_clamped (const GpuColorMap *map, const gfloat inner[4], gdouble gain, gdouble offset)
{
  if (!inner || gain == 0)
    return (Folded){ { 0, 0, 0, offset }, { offset, offset } };

  Folded folded = { { gain * inner[0], gain * inner[1], gain * inner[2],
      gain * inner[3] + offset } };
  folded.limits[gain < 0] = gain * map->least + offset;
  folded.limits[gain > 0] = gain * map->greatest + offset;
  return folded;
}

static gboolean
are_equal (const gfloat a[4], const gfloat b[4])
{
  return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3];
}

static gboolean
fold (const GpuColorMap *map, gint c, Folded *folded, gboolean *clamps)
{
  static const gfloat identity[3][4] = { { 1 }, { 0, 1 }, { 0, 0, 1 } };

  if (c == GST_GPU_ALPHA) {
    *folded = fold_clamped (map, identity[0], map->alpha_scale, map->alpha_offset);
    return TRUE;
  }

  const gfloat *outer = map->after[c], *inner = NULL;
  gboolean one_inner = TRUE, plain = TRUE;
  gdouble gain = 0, magnitude = 0;
  for (gint k = 0; k < 3; k++) {
    if (outer[k] != 0) {
      inner = inner ? inner : map->before[k];
      one_inner &= are_equal (inner, map->before[k]);
      plain &= are_equal (identity[k], map->before[k]);
      gain += outer[k];
      magnitude += fabsf (outer[k]);
    }
  }

  if (one_inner) {
    /* The factors of grey's chroma cancel but for their rounding. */
    *folded = fold_clamped (map, inner, fabs (gain) <= 1e-6 * magnitude ? 0 : gain, outer[3]);
  } else if (plain) {
    *folded = (Folded){ { outer[0], outer[1], outer[2], outer[3] }, { -INFINITY, INFINITY } };
    *clamps = isfinite (map->greatest);
  }
  return one_inner || plain;
}

static gdouble
to_code (gdouble value, GpuSampleType type)
{
  return rint (CLAMP (value, type.least, type.greatest));
}

gboolean
gst_gpu_staged_fold_color (
    const GstGpuStage *stage, const GpuJob *job, gint c, GpuStagedOutput *output, gboolean *clamps)
{
  GpuSampleType type = job->output_type;
  gdouble border = job->border[c], scale = 1, origin = 0;
  gboolean toned = stage->picture.tone.from && c != GST_GPU_ALPHA;
  Folded folded = { .limits = { -INFINITY, INFINITY } };

  for (gint k = 0; toned && k < 4; k++)
    folded.row[k] = job->color.after[c][k];
  if (!toned && !fold (&job->color, c, &folded, clamps))
    return FALSE;

  /* Rounding a limit changes nothing that is rounded after it. */
  if (type.type != GPU_FLOAT32 && type.type != GPU_FLOAT16) {
    folded.limits[0] = to_code (folded.limits[0], type);
    folded.limits[1] = to_code (folded.limits[1], type);
    border = to_code (border, type);
  }
  if (stage->integers) {
    origin = folded.limits[0];
    scale = folded.limits[1] > origin ? 1 / (folded.limits[1] - origin) : 0;
  }

  *output = (GpuStagedOutput){ .least = (gfloat) folded.limits[0],
    .greatest = (gfloat) folded.limits[1],
    .border = (gfloat) border };
  output->row[3] = (gfloat) ((folded.row[3] - origin) * scale);
  for (gint k = 0; k < 3; k++) {
    output->row[k] = (gfloat) ldexp (folded.row[k] * scale, toned ? 0 : -job->input_type.shift);
    /* The kernel multiplies it by up to 2^49. */
    if (!(fabsf (output->row[k]) < 0x1p70F))
      return FALSE;
  }
  return TRUE;
}
