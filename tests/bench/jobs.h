/* The list of all jobs, and the command line's choice from it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench.h"

typedef struct
{
  gchar **patterns; /* of workloads' names */
  gchar *sweeps;    /* their numbers, with commas between */
  gint sample;      /* cases of each sweep; 0 is all */
  gboolean no_peers, all_peers, opencl;
} BenchChoice;

/* The tables' jobs and then those of the workloads @swept, alike in every process. */
GPtrArray *bench_list_jobs (const BenchOptions *options, GPtrArray *swept);

/* The array borrows from @jobs, and begins with the ceilings. */
GPtrArray *bench_choose_jobs (GPtrArray *jobs, const BenchChoice *choice, GError **error);
