/* Sets each result against its peer, its target and the device's limit, and prints that.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench.h"

/* A figure that may have a target. Each number here is NAN where it does not apply. */
typedef struct
{
  gdouble value;
  gdouble at_least, at_most;
} BenchRatio;

typedef struct
{
  /* For a peer, its time over ours; for us, our time over the baseline's. */
  BenchRatio ratio;
  BenchRatio absolute; /* the job's value itself */

  /* Picoseconds for each byte read or written, less a launch; and that over the baseline's. */
  gdouble per_byte;
  BenchRatio per_byte_ratio;

  gdouble limit; /* microseconds that the slowest ceiling allows */
  BenchRatio over_limit;
  const gchar *bound_by; /* that ceiling's name */
} BenchVerdict;

/* One ratio over the workloads of a group that have it. */
typedef struct
{
  guint count, missed;
  gdouble worst;
  const gchar *worst_name;
  BenchRatio mean; /* geometric */
} BenchSpread;

typedef struct
{
  const BenchGroup *group;
  guint chosen, done; /* workloads */
  guint faulty;       /* jobs that failed or were wrong, the peers' too */
  BenchSpread lead, over_limit, opencl;
} BenchSummary;

/* The ceilings come first in @jobs, here and below. */
BenchVerdict bench_judge (GPtrArray *jobs, const BenchJob *job);
/* A BenchSummary for each group. */
GArray *bench_summarize (GPtrArray *jobs);

gboolean bench_job_has_value (const BenchJob *job);
gboolean bench_ratio_has_target (const BenchRatio *ratio);
gboolean bench_ratio_is_met (const BenchRatio *ratio);
gdouble bench_job_get_gigabytes_a_second (const BenchJob *job);
const gchar *bench_status_get_name (BenchStatus status);

/* Prints the jobs from @start up to @end, which are whole workloads. */
void bench_print_rows (GPtrArray *jobs, guint start, guint end);
void bench_print_summary (GPtrArray *jobs);
void bench_print_tap (GPtrArray *jobs);
gboolean bench_write_json (GPtrArray *jobs, const gchar *path, GError **error);
