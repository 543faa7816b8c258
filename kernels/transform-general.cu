/* The transform for any format and any ratio: each item gathers its own taps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/tone.h"
#include "kernels/transform.h"
#include "kernels/weighing.h"

/* A sum that carries its rounding error along, or thousands of taps would miss a 16-bit code. */
typedef struct
{
  float value;
  float error;
} Sum;

GPU_FUNCTION void
add (Sum *sum, float term)
{
  float value = sum->value + term;

  sum->error += (sum->value - value) + term;
  sum->value = value;
}

GPU_FUNCTION float
total (Sum sum)
{
  return isfinite (sum.error) ? sum.value + sum.error : sum.value;
}

GPU_FUNCTION float
gather (GPU_SOURCE source, GPU_PLAN plan, GpuInput input, GpuSampleType type, int x, int y)
{
  GpuSpan columns = gpu_get_span (plan, input.x.spans, x);
  GpuSpan rows = gpu_get_span (plan, input.y.spans, y);
  Sum sum = { 0.0f, 0.0f };

  for (int j = 0; j < rows.count; j++) {
    GPU_GLOBAL const uchar *sample =
        source + gpu_locate (input.address, columns.first, rows.first + j * input.y.tap_step);
    Sum row = { 0.0f, 0.0f };

    for (int i = 0; i < columns.count; i++, sample += input.address.x_step)
      add (&row, gpu_get_weight (plan, input.x, x, i) * gpu_load_sample (sample, type));
    add (&sum, gpu_get_weight (plan, input.y, y, j) * total (row));
  }
  return total (sum);
}

/* Gives the sum of an input's samples times their alpha, and that of the alpha. */
GPU_FUNCTION float2
gather_weighed (
    GPU_SOURCE source, GPU_PLAN plan, GPU_JOB job, const GpuWeighing *weighing, int c, int x, int y)
{
  GpuInput input = job->inputs[c];
  GpuSampleType type = job->input_type;
  GpuSpan columns = gpu_get_span (plan, input.x.spans, x);
  GpuSpan rows = gpu_get_span (plan, input.y.spans, y);
  Sum colors = { 0.0f, 0.0f }, weights = { 0.0f, 0.0f };

  for (int j = 0; j < rows.count; j++) {
    int row = rows.first + j * input.y.tap_step;

    for (int i = 0; i < columns.count; i++) {
      GPU_GLOBAL const uchar *sample = source + gpu_locate (input.address, columns.first + i, row);
      float tap = gpu_get_weight (plan, input.x, x, i) * gpu_get_weight (plan, input.y, y, j);
      float weight = weighing->takes_pairs ? gpu_load_sample (sample + sizeof (float), type)
                                           : gpu_load_weight (source, weighing, type, c,
                                                 columns.first + i, row, input.y.tap_step > 1);

      add (&colors, tap * (weighing->takes_pairs ? 1.0f : weight) * gpu_load_sample (sample, type));
      add (&weights, tap * weight);
    }
  }
  return GPU_FLOAT2 (total (colors), total (weights));
}

GPU_FUNCTION void
resample_weighed (GPU_SOURCE source, GPU_PLAN plan, GPU_JOB job, int c, int x, int y, float *values)
{
  GpuWeighing weighing = *(GPU_GLOBAL const GpuWeighing *) (plan + job->weighing);
  float2 sums = gather_weighed (source, plan, job, &weighing, c, x, y);

  values[c] = weighing.makes_pairs ? sums.x : gpu_unweigh (&weighing, c, sums.x, sums.y);
  if (weighing.makes_pairs)
    values[1] = sums.y;
}

GPU_FUNCTION void
make_sample (GPU_SOURCE source, GPU_DESTINATION destination, GPU_PLAN plan, GPU_JOB job, bool toned)
{
  int x = GPU_TILE_X (job) * GPU_GENERAL_WIDTH + GPU_ITEM_X;
  int y = GPU_TILE_Y (job) * GPU_GENERAL_HEIGHT + GPU_ITEM_Y;
  bool inside = x >= job->left && x < job->right && y >= job->top && y < job->bottom;
  GpuColorMap color = job->color;
  float pixel[1][4] = { { 0.0f } }, *values = pixel[0];

  if (x >= job->width || y >= job->height)
    return;

  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (!inside || !(job->input_mask & (1 << c)))
      continue;
    if (toned && c < 3 && job->weighing)
      resample_weighed (source, plan, job, c, x - job->left, y - job->top, values);
    else
      values[c] =
          gather (source, plan, job->inputs[c], job->input_type, x - job->left, y - job->top);
  }
  if (toned && job->tone) {
    GpuTone tone = *(GPU_GLOBAL const GpuTone *) (plan + job->tone);

    gpu_convert_toned_color (&color, &tone, pixel);
  } else {
    gpu_convert_color (&color, values, false);
  }

  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (job->output_mask & (1 << c))
      gpu_store_sample (destination + gpu_locate (job->outputs[c], x, y), job->output_type,
          inside ? values[c] : job->border[c]);
  }
}

/* clang-format off */
#if GPU_WANTS(0)
GPU_TRANSFORM_KERNELS (transform_general, GPU_GENERAL_WIDTH, GPU_GENERAL_HEIGHT,
    make_sample (source, destination, plan, job, false);)
#endif
#if GPU_WANTS(1)
GPU_BATCH_KERNEL_AS (GPU_LEAN_KERNEL (GPU_GENERAL_WIDTH, GPU_GENERAL_HEIGHT),
    transform_general_toned, GPU_JOB job = GPU_OWN_JOB;,
    make_sample (source, destination, plan, job, true);)
#endif
/* clang-format on */
