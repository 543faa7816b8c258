/* Live streams: the processor time that waiting for the device costs, and a frame's latency.
 *
 * Each stream has a thread, which pushes a frame at its own phase of every period and waits for the
 * result through the library. Waiting costs what those threads spend in that call, and all that
 * the process's other threads spend, since a driver or the library may wait on one of its own.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"
#include "workloads.h"

#define STREAMS 64
#define PERIOD (1e6 / 30) /* microseconds */
#define FRAMES 45
#define SETTLING_ROUNDS 8

typedef struct
{
  BenchRig *rig;
  gdouble start;
  guint frames;
  gdouble own_time; /* the thread's, outside its waits */
  gdouble latencies[FRAMES];
  GError *error;
} Stream;

static gpointer
play (gpointer data)
{
  Stream *stream = data;
  BenchDrain *drain = stream->rig->drain;

  for (guint i = 0; i < stream->frames; i++) {
    const gdouble early = stream->start + i * PERIOD - bench_read_clock (CLOCK_MONOTONIC);
    gdouble begun;

    g_usleep ((gulong) MAX (early, 0));
    begun = bench_read_clock (CLOCK_MONOTONIC);
    if (!bench_rig_push (stream->rig, &stream->error) ||
        !bench_drain_follow (drain, &stream->error))
      break;
    stream->own_time += bench_read_clock (CLOCK_THREAD_CPUTIME_ID);
    if (!bench_drain_wait_for_reader (drain, &stream->error))
      break;
    stream->latencies[i] = bench_read_clock (CLOCK_MONOTONIC) - begun;
    stream->own_time -= bench_read_clock (CLOCK_THREAD_CPUTIME_ID);
  }
  stream->own_time += bench_read_clock (CLOCK_THREAD_CPUTIME_ID);
  return NULL;
}

static guint
count_frames (const BenchJob *job)
{
  return job->options->quick ? 2 : FRAMES;
}

/* Gives the processor's time that waiting takes for each frame. */
static gboolean
play_all (BenchJob *job, GPtrArray *rigs, gdouble *waiting, GError **error)
{
  g_autofree Stream *streams = g_new (Stream, rigs->len);
  g_autofree GThread **threads = g_new (GThread *, rigs->len);
  const gdouble start = bench_read_clock (CLOCK_MONOTONIC) + PERIOD;
  const gdouble cpu_start = bench_read_clock (CLOCK_PROCESS_CPUTIME_ID);
  const guint frames = rigs->len * count_frames (job);
  gdouble own_time = 0;
  gboolean done = TRUE;

  for (guint i = 0; i < rigs->len; i++) {
    streams[i] = (Stream){ rigs->pdata[i], start + PERIOD * i / rigs->len, count_frames (job) };
    threads[i] = g_thread_new ("stream", play, &streams[i]);
  }
  for (guint i = 0; i < rigs->len; i++) {
    g_thread_join (threads[i]);
    own_time += streams[i].own_time;
    if (streams[i].error && done)
      g_propagate_error (error, g_error_copy (streams[i].error));
    done = done && !streams[i].error;
    g_clear_error (&streams[i].error);
  }
  job->cpu_time = (bench_read_clock (CLOCK_PROCESS_CPUTIME_ID) - cpu_start) / frames;
  *waiting = job->cpu_time - own_time / frames;
  return done;
}

static BenchRig *
start_stream (BenchJob *job, GError **error)
{
  g_autoptr (BenchRig) rig = NULL;

  /* A quick run is for the output, which a CPU can make. */
  if (job->device.threads && !job->options->quick) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_ABSENT, "the device is the host's processor");
    return NULL;
  }
  rig = bench_rig_new (job, error);
  if (!rig || !bench_rig_start (rig, 2, error) ||
      !bench_rig_run (rig, job->options->quick ? 1 : SETTLING_ROUNDS, error) ||
      !bench_drain_follow (rig->drain, error) || !bench_drain_wait_for_reader (rig->drain, error))
    return NULL;
  return g_steal_pointer (&rig);
}

/* In percent of one core. */
static gboolean
measure_waiting (BenchJob *job, GError **error)
{
  g_autoptr (GPtrArray) rigs = g_ptr_array_new_with_free_func ((GDestroyNotify) bench_rig_free);
  gdouble waiting, share;

  while (rigs->len < (job->options->quick ? 2 : STREAMS)) {
    BenchRig *rig = start_stream (job, error);

    if (!rig)
      return FALSE;
    g_ptr_array_add (rigs, rig);
  }
  if (!play_all (job, rigs, &waiting, error))
    return FALSE;
  share = 100 * waiting * rigs->len / PERIOD;
  bench_job_set_median (job, &share, 1);
  return bench_rig_take_output (rigs->pdata[0], error);
}

/* From the push to the end of the wait. */
static gboolean
measure_latency (BenchJob *job, GError **error)
{
  g_autoptr (BenchRig) rig = start_stream (job, error);
  Stream stream = { rig, bench_read_clock (CLOCK_MONOTONIC), count_frames (job) };

  if (!rig)
    return FALSE;
  play (&stream);
  if (stream.error) {
    g_propagate_error (error, stream.error);
    return FALSE;
  }
  bench_job_set_median (job, stream.latencies, stream.frames);
  return bench_rig_take_output (rig, error);
}

/* clang-format off */
const BenchWorkload bench_live_workloads[] = {
  { "live-waiting", "Waiting in 64 live streams of detector-from-pool, as a share of one core",
    DETECTOR, .source = BENCH_SOURCE_POOL, .unit = "%", .at_most = 5,
    .contenders = { { OUR_DETECTOR, .measure = measure_waiting } } },
  { "live-latency", "One such stream's time from the push to the tensor",
    BENCH_FLAG_NOT_QUICK, DETECTOR, .source = BENCH_SOURCE_POOL, .unit = "us",
    .contenders = { { OUR_DETECTOR, .measure = measure_latency } } },
  { "live-waiting-cuda", "Waiting in 64 live streams of cuda-detector, as a share of one core",
    BENCH_FLAG_NOT_QUICK, DETECTOR, .unit = "%", .at_most = 5,
    .contenders = { { OUR_DETECTOR, .cuda_memory = TRUE, .measure = measure_waiting } } },
  { "live-latency-cuda", "One such stream's time from the push to the tensor",
    DETECTOR, .unit = "us",
    .contenders = { { OUR_DETECTOR, .cuda_memory = TRUE, .measure = measure_latency } } },
  { NULL },
};
/* clang-format on */
