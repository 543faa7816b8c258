/* What the peers that call NVIDIA's NPP share.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cuda-driver.h"

/* NPP's own types, as of version 13. */
typedef struct
{
  gint width, height;
} Size;

typedef struct
{
  gint x, y, width, height;
} Rect;

typedef struct
{
  gpointer stream;
  gint device, multiprocessors, threads_per_multiprocessor, threads_per_block;
  gsize shared_memory_per_block;
  gint major, minor;
  guint stream_flags;
  gint reserved;
} Context;

typedef struct _BenchNpp BenchNpp;

/* A peer fills in the first three before it measures, and may start its own struct with this one.
 */
struct _BenchNpp
{
  /* Queues the work for one frame. */
  gboolean (*make) (BenchNpp *npp, const guint8 *frame, guint8 *output, GError **error);
  gsize output_size;
  /* Bytes on the device for `make`, which start as zeros. */
  gsize scratch_size;

  const BenchCuda *cuda;
  Context context;
  GstVideoInfo info;
  guint length; /* of the ring of frames */
  guint done;   /* frames so far */
  /* One allocation on the device. */
  guint8 *frames, *outputs, *scratch;
};

/* Opens the device, and reads the workload's input caps into `info`. */
gboolean bench_npp_open (BenchNpp *npp, BenchJob *job, GError **error);

/* Times `make` on a ring of noise, and gives the job the last output. */
gboolean bench_npp_measure (BenchNpp *npp, BenchJob *job, GError **error);

gboolean bench_npp_check (gint status, const gchar *step, GError **error);
