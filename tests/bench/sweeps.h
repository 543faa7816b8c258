/* The sweeps: workloads that are enumerated from the registry and from our table of formats.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench.h"

typedef struct
{
  GPtrArray *workloads; /* of BenchWorkload */
  GString *lacking;     /* the formats that we or the reference lack, each after a space */
  GStringChunk *texts;
  GPtrArray *cases; /* of BenchCase */
} BenchSweeps;

/* After gst_init(). Without GStreamer's CUDA converter, on OpenCL or for frames on the host, the
 * peer is the CPU's. Those of @words that have a colon are cases, as in cases.h, and are added
 * under that name. */
BenchSweeps *bench_sweeps_new (const BenchOptions *options, gchar **words, GError **error);
void bench_sweeps_free (BenchSweeps *sweeps);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchSweeps, bench_sweeps_free)
