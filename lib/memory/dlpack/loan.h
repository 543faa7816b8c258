/* Lends a buffer's bytes to a reader outside the library, on the host or on a CUDA stream.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "memory/kinds/kind.h"

/* Starts as zeros. */
typedef struct
{
  GstBuffer *buffer;
  /* The first byte that was asked for, as the borrower addresses it. */
  guint8 *data;
  /* On the host: open while its memory is set. */
  GstMapInfo map;

  /* On CUDA: the borrower's stream, and the access, which is open while it has an allocation. */
  GstGpuStream *stream;
  GstGpuAccess access;
  /* Whether the memory can wait for that stream by itself. */
  gboolean tracked;
} GstGpuLoan;

/* The number of the CUDA device that can address the buffer, or -1. `on_host` tells whether the
 * host addresses the same bytes. */
gint gst_gpu_loan_find_cuda_device (GstBuffer *buffer, gboolean *on_host);

/* Blocks until the host may read those bytes. */
gboolean gst_gpu_loan_begin_on_host (
    GstGpuLoan *loan, GstBuffer *buffer, gsize offset, gsize size, GError **error);

/* Orders `stream`, as gst_gpu_dlpack_export() takes it, after the buffer's writer. */
gboolean gst_gpu_loan_begin_on_cuda (
    GstGpuLoan *loan, GstBuffer *buffer, gsize offset, guintptr stream, GError **error);

/* Gives the buffer back, from any thread and after a failure too. Nobody rewrites it before the
 * work that the stream holds now is done. */
void gst_gpu_loan_end (GstGpuLoan *loan);
