/* The worker process: measures the jobs that it is told to.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"
#include "runner.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void
measure (BenchJob *job)
{
  const BenchMeasure function =
      job->contender->measure ? job->contender->measure : bench_measure_pipeline;
  g_autoptr (GError) error = NULL;

  if (bench_device_open (job, &error) && function (job, &error))
    job->status = BENCH_STATUS_OK;
  else if (g_error_matches (error, BENCH_ERROR, BENCH_ERROR_ABSENT))
    bench_job_set_outcome (job, BENCH_STATUS_ABSENT, error->message);
  else
    bench_job_set_outcome (job, BENCH_STATUS_FAILED, error->message);
}

/* Any error comes again when the job is measured. */
static void
negotiate (BenchJob *job)
{
  g_autoptr (BenchRig) rig = bench_device_open (job, NULL) ? bench_rig_new (job, NULL) : NULL;

  if (rig)
    bench_rig_start (rig, BENCH_NO_FRAMES, NULL);
}

gboolean
bench_work (GPtrArray *jobs, const gchar *folder, gboolean rehearse, GError **error)
{
  const BenchOptions *options = ((BenchJob *) jobs->pdata[0])->options;
  const gint answers = dup (STDOUT_FILENO);
  gboolean working = TRUE;
  gchar line[32];
  guint64 index;

  /* What a driver prints is no answer. */
  dup2 (STDERR_FILENO, STDOUT_FILENO);
  /* The main process ends the run, after the workload at hand. */
  signal (SIGINT, SIG_IGN);
  signal (SIGTERM, SIG_IGN);
  alarm (0);
  while (working && fgets (line, sizeof line, stdin)) {
    BenchJob *job;

    if (!g_ascii_string_to_unsigned (g_strchomp (line), 10, 0, jobs->len - 1, &index, error))
      return FALSE;
    job = jobs->pdata[index];
    alarm (options->timeout);
    (rehearse ? negotiate : measure) (job);
    alarm (0);
    working = (rehearse || bench_save_result (job, folder, error)) && write (answers, ".", 1) == 1;
    g_clear_pointer (&job->output, g_bytes_unref);
  }
  /* This limits the drivers' work at exit. */
  alarm (options->timeout);
  bench_feed_forget_rings ();
  return working;
}
