/* Times a loop in the steady state.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench.h"

#include <stdlib.h>

#define RUNS 7
#define RUN_TIME (25 * G_TIME_SPAN_MILLISECOND)
#define SHORT_RUNS 3
#define SHORT_RUN_TIME (2 * G_TIME_SPAN_MILLISECOND)
#define MIN_FRAMES 4

static gint
compare_doubles (gconstpointer a, gconstpointer b)
{
  const gdouble x = *(const gdouble *) a, y = *(const gdouble *) b;

  return (x > y) - (x < y);
}

/* In microseconds. */
gdouble
bench_read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (gdouble) now.tv_sec * 1e6 + (gdouble) now.tv_nsec / 1e3;
}

/* These two sort @values. */
gdouble
bench_find_median (gdouble *values, guint count)
{
  qsort (values, count, sizeof *values, compare_doubles);
  return values[count / 2];
}

void
bench_job_set_median (BenchJob *job, gdouble *values, guint count)
{
  job->value = bench_find_median (values, count);
  job->low = values[0];
  job->high = values[count - 1];
}

static gboolean
time_run (BenchLoop loop, gpointer data, guint frames, gdouble *each, GError **error)
{
  const gint64 start = g_get_monotonic_time ();

  if (!loop (data, frames, error))
    return FALSE;
  *each = (gdouble) MAX (g_get_monotonic_time () - start, 1) / frames;
  return TRUE;
}

/* Sets the job's value to the microseconds that each of @loop's frames takes. The caller has
 * already done whatever happens only once, such as each frame's first upload. */
gboolean
bench_time (BenchJob *job, BenchLoop loop, gpointer data, GError **error)
{
  const gboolean brief = (job->workload->flags & (BENCH_FLAG_SWEPT | BENCH_FLAG_STEADY)) != 0;
  const guint runs = job->options->quick ? 1 : brief ? SHORT_RUNS : RUNS;
  const gdouble run_time =
      (brief ? SHORT_RUN_TIME : RUN_TIME) * (job->workload->streams > 1 ? 4 : 1);
  guint frames = job->options->quick ? 1 : MIN_FRAMES;
  gdouble times[RUNS], cpu_start;

  /* Finding the length of a run also brings the device's clocks up. */
  while (!job->options->quick) {
    if (!time_run (loop, data, frames, &times[0], error))
      return FALSE;
    if (times[0] * frames >= run_time)
      break;
    frames = (guint) MIN (1.1 * run_time / times[0] + 1, 8.0 * frames);
  }

  cpu_start = bench_read_clock (CLOCK_PROCESS_CPUTIME_ID);
  for (guint i = 0; i < runs; i++) {
    if (!time_run (loop, data, frames, &times[i], error))
      return FALSE;
  }
  job->cpu_time = (bench_read_clock (CLOCK_PROCESS_CPUTIME_ID) - cpu_start) / (runs * frames);
  bench_job_set_median (job, times, runs);
  return TRUE;
}
