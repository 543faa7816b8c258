/* What is measured on a pipeline: its time for each frame, its start-up and the memory it holds.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda-driver.h"
#include "rig.h"

#include <string.h>

#define MEGABYTE 1e6
#define PUSHES 9
#define SWEPT_SETTLING_ROUNDS 2
#define SETTLING_ROUNDS 16 /* after the first lap, for the pools to reach their size */

static const gchar *const counted[] = { "frames", "launches", "uploads", "downloads",
  "allocations" };

typedef struct
{
  BenchRig *rig;
  guint rounds;
} Stream;

/* Returns a GError, or NULL. */
static gpointer
run_stream (gpointer data)
{
  Stream *stream = data;
  GError *error = NULL;

  bench_rig_run (stream->rig, stream->rounds, &error);
  return error;
}

static gboolean
run_streams (gpointer data, guint rounds, GError **error)
{
  GPtrArray *rigs = data;
  g_autofree GThread **threads = g_new (GThread *, rigs->len);
  g_autofree Stream *streams = g_new (Stream, rigs->len);
  gboolean done;

  for (guint i = 1; i < rigs->len; i++) {
    streams[i] = (Stream){ rigs->pdata[i], rounds };
    threads[i] = g_thread_new ("stream", run_stream, &streams[i]);
  }
  done = bench_rig_run (rigs->pdata[0], rounds, error);
  for (guint i = 1; i < rigs->len; i++) {
    g_autoptr (GError) cause = g_thread_join (threads[i]);

    if (cause && done) {
      g_propagate_error (error, g_steal_pointer (&cause));
      done = FALSE;
    }
  }
  return done;
}

static gboolean
warm_up (BenchJob *job, GPtrArray *rigs, GError **error)
{
  const BenchRig *rig = rigs->pdata[0];
  const guint settling =
      job->workload->flags & BENCH_FLAG_SWEPT ? SWEPT_SETTLING_ROUNDS : SETTLING_ROUNDS;

  return run_streams (rigs,
      bench_feed_get_length (rig->feeds->pdata[0]) + (job->options->quick ? 0 : settling), error);
}

/* Times @rigs, and notes what the first one's elements counted meanwhile. */
static gboolean
time_and_count (BenchJob *job, GPtrArray *rigs, GError **error)
{
  BenchRig *rig = rigs->pdata[0];
  const guint64 uploads = bench_rig_count (rig, "uploads");
  guint64 before[G_N_ELEMENTS (counted)];

  for (guint i = 0; i < G_N_ELEMENTS (counted); i++)
    before[i] = bench_rig_count (rig, counted[i]);
  if (!bench_time (job, run_streams, rigs, error))
    return FALSE;
  if (bench_job_is_peer (job))
    return TRUE;

  job->counts = gst_structure_new_empty ("counts");
  for (guint i = 0; i < G_N_ELEMENTS (counted); i++)
    gst_structure_set (job->counts, counted[i], G_TYPE_UINT64,
        bench_rig_count (rig, counted[i]) - before[i], NULL);
  if (job->workload->source == BENCH_SOURCE_ON_DEVICE &&
      bench_rig_count (rig, "uploads") != uploads) {
    g_set_error (
        error, BENCH_ERROR, BENCH_ERROR_FAILED, "frames on the device were uploaded again");
    return FALSE;
  }
  return TRUE;
}

/* The streaming thread's own share of a frame, with nothing to wait for. */
static gboolean
time_pushes (BenchJob *job, BenchRig *rig, GError **error)
{
  gdouble times[PUSHES];

  for (guint i = 0; i < PUSHES; i++) {
    const gdouble start = bench_read_clock (CLOCK_MONOTONIC);

    if (!bench_rig_push (rig, error))
      return FALSE;
    times[i] = bench_read_clock (CLOCK_MONOTONIC) - start;
    if (!bench_rig_run (rig, 0, error))
      return FALSE;
  }
  job->push_time = bench_find_median (times, PUSHES) / rig->feeds->len;
  return TRUE;
}

gboolean
bench_measure_pipeline (BenchJob *job, GError **error)
{
  g_autoptr (GPtrArray) rigs = g_ptr_array_new_with_free_func ((GDestroyNotify) bench_rig_free);
  guint frames_each_round = 0;
  gdouble not_held;

  gst_gpu_context_trim_pool (job->device.context);
  not_held = bench_read_device_gauge (job);
  do {
    BenchRig *rig = bench_rig_new (job, error);

    if (!rig)
      return FALSE;
    g_ptr_array_add (rigs, rig);
    if (!bench_rig_start (rig, 0, error))
      return FALSE;
    frames_each_round += rig->feeds->len;
    for (guint i = 0; i < rig->feeds->len; i++)
      not_held += bench_feed_get_device_bytes (rig->feeds->pdata[i]);
  } while (rigs->len < job->workload->streams);

  if (!warm_up (job, rigs, error) || !time_and_count (job, rigs, error))
    return FALSE;
  job->device_memory = (bench_read_device_gauge (job) - not_held) / MEGABYTE / rigs->len;
  job->value /= frames_each_round;
  job->low /= frames_each_round;
  job->high /= frames_each_round;
  job->cpu_time /= frames_each_round;

  for (guint i = 0; i < rigs->len; i++) {
    if (!bench_rig_take_output (rigs->pdata[i], error))
      return FALSE;
  }
  /* Last, since it puts one stream ahead. An aggregator's push only queues the frame. */
  return job->options->quick || job->contender->inputs || time_pushes (job, rigs->pdata[0], error);
}

/* Milliseconds from the driver's context to the first output in the CPU's hands. */
gboolean
bench_measure_start_up (BenchJob *job, GError **error)
{
  const gint64 start = g_get_monotonic_time ();
  g_autoptr (BenchRig) rig = bench_rig_new (job, error);
  gdouble elapsed;

  if (!rig || !bench_rig_start (rig, 1, error) || !bench_rig_take_output (rig, error))
    return FALSE;
  elapsed = (gdouble) (g_get_monotonic_time () - start) / G_TIME_SPAN_MILLISECOND;
  bench_job_set_median (job, &elapsed, 1);
  return TRUE;
}

typedef gboolean (*Gauge) (BenchJob *job, gdouble *bytes, GError **error);

/* Megabytes by which @gauge rises from an open device to one stream's steady state. */
static gboolean
measure_growth (BenchJob *job, Gauge gauge, GError **error)
{
  g_autoptr (BenchRig) rig = bench_rig_new (job, error);
  gdouble before, after, growth;

  if (!rig || !gauge (job, &before, error) || !bench_rig_start (rig, 1, error) ||
      !bench_rig_run (rig, job->options->quick ? 4 : 200, error) || !gauge (job, &after, error))
    return FALSE;
  growth = (after - before) / MEGABYTE;
  bench_job_set_median (job, &growth, 1);
  return bench_rig_take_output (rig, error);
}

/* No driver says how much it has page-locked, but all of that is resident. */
static gboolean
gauge_resident (BenchJob *job, gdouble *bytes, GError **error)
{
  g_autofree gchar *status = NULL;
  const gchar *line = NULL;

  if (g_file_get_contents ("/proc/self/status", &status, NULL, NULL))
    line = strstr (status, "VmRSS:");
  if (!line) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_ABSENT, "no VmRSS in /proc/self/status");
    return FALSE;
  }
  *bytes = 1024 * g_ascii_strtod (line + strlen ("VmRSS:"), NULL);
  return TRUE;
}

gboolean
bench_measure_device_memory (BenchJob *job, GError **error)
{
  return measure_growth (job, bench_gauge_device, error);
}

gboolean
bench_measure_host_memory (BenchJob *job, GError **error)
{
  return measure_growth (job, gauge_resident, error);
}
