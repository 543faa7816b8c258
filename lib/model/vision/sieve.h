/* The device's share of decoding, so that little comes to the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "core/table.h"
#include "head.h"

/* Starts as zeros, with a stream. For one thread at a time. Results last until the next call. */
typedef struct
{
  GstGpuStream *stream;
  GstGpuAllocation *marks;
  GstGpuAllocation *device;
  GstGpuAllocation *host;
  GstGpuTable table;
  /* How many rows the last picture had. */
  gint expected;
} GstGpuSieve;

void gst_gpu_sieve_clear (GstGpuSieve *sieve);

/* Each row is its number, as a gint32, and then its columns as floats. */
typedef struct
{
  const gfloat *numbers;
  gint count;
  gboolean has_nan;
} GstGpuRowsOver;

/* Gives the rows that may reach the threshold, in their order. */
gboolean gst_gpu_sieve_find_rows (GstGpuSieve *sieve, const GstGpuHead *head,
    const GstGpuTensor *outputs, gdouble threshold, GstGpuRowsOver *rows, GError **error);

/* A mask to make. */
typedef struct
{
  gint width;
  gint height;
  /* Takes a cell's column and row, and 1, to its centre's x and y in the model's picture. */
  gdouble matrix[6];
  const gfloat *weights;
} GstGpuMaskOrder;

/* Returns the cells of each mask, one after another. The weights are read first. */
const guint8 *gst_gpu_sieve_make_masks (GstGpuSieve *sieve, const GstGpuHead *head,
    const GstGpuTensor *outputs, const GstGpuMaskOrder *orders, guint count, GError **error);
