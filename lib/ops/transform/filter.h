/* Filter weights along one axis, worked out in double precision.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/transform-params.h"
#include "ops/sampling.h"
#include "placement.h"

/* Has no padding, so that two can be compared with memcmp(). */
typedef struct
{
  GstGpuMethod method;
  gboolean antialias;
  gboolean flip;
  /* Whether even and odd samples are two fields. */
  gboolean fields;

  /* In pixels. */
  GstGpuRange crop;
  GstGpuRange picture;
  GstGpuSiting input;
  GstGpuSiting output;

  /* The samples in the input plane. */
  gint input_length;
  /* The output samples to work out. A flipped table lists them from the last. */
  GstGpuRange samples;
} GstGpuAxisFilter;

/* A filter's table in a plan. */
typedef struct
{
  GpuAxis axis;
  gint most_taps;
  /* The input samples that it reads. */
  GstGpuRange reach;
} GstGpuFilterTable;

/* How far a filter reaches before it is widened. */
gint gst_gpu_get_radius (GstGpuMethod method, gboolean antialias);

/* Appends the filter's table to a plan's words. */
GstGpuFilterTable gst_gpu_axis_filter_write (const GstGpuAxisFilter *filter, GArray *words);

/* Appends `size` zero bytes, aligned for any struct of the plan, and returns their word's index. */
gint gst_gpu_words_append (GArray *words, gsize size);

#define GST_GPU_WORDS_AT(words, type, index) ((type *) &g_array_index (words, gint32, index))
