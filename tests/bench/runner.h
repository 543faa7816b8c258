/* Runs the jobs in a worker process, so that one that crashes or hangs costs only its own figure.
 *
 * The main process writes a job's index to the worker's standard input. The worker leaves
 * N.output and N.result in a folder, and answers with a byte on its standard output.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench.h"

/* The jobs from @start up to @end are ended and checked. */
typedef gboolean (*BenchProgress) (
    GPtrArray *jobs, guint start, guint end, gpointer data, GError **error);

/* runner.c. @command is this program's own. Jobs stay pending after a signal or the budget. */
gboolean bench_run_jobs (
    GPtrArray *jobs, gchar **command, BenchProgress progress, gpointer data, GError **error);

/* worker.c. @jobs is all of them. With @rehearse, chains are only given their caps. */
gboolean bench_work (GPtrArray *jobs, const gchar *folder, gboolean rehearse, GError **error);

/* results.c */
void bench_job_set_outcome (BenchJob *job, BenchStatus status, const gchar *remark);
gboolean bench_save_result (const BenchJob *job, const gchar *folder, GError **error);
gboolean bench_load_result (BenchJob *job, const gchar *folder);
GBytes *bench_take_file (const gchar *folder, const BenchJob *job, const gchar *kind);
