/* The main process's side: hands out the jobs, and checks their outputs now and then.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "runner.h"

#include "ceilings.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

#define CHECK_INTERVAL G_TIME_SPAN_SECOND
#define JOBS_FOR_EACH_REHEARSER 10 /* one takes as long to start as several kernels to compile */

typedef struct
{
  gchar **command;
  gchar *folder;
  gint64 deadline;
  GAsyncQueue *rehearsals; /* of jobs */
} Runner;

typedef enum
{
  WORKER_PLAIN,
  WORKER_COLD,
  WORKER_REHEARSING,
} WorkerKind;

static volatile sig_atomic_t interrupted;

static gboolean
must_stop (const Runner *runner)
{
  return interrupted || g_get_monotonic_time () >= runner->deadline;
}

static void
blame (BenchJob *job, gint wait_status)
{
  g_autofree gchar *remark = NULL;

  if (!WIFSIGNALED (wait_status))
    remark = g_strdup_printf ("the worker exited with status %d", WEXITSTATUS (wait_status));
  else if (WTERMSIG (wait_status) == SIGALRM)
    remark = g_strdup_printf ("no result after %d s", job->options->timeout);
  else
    remark = g_strdup (g_strsignal (WTERMSIG (wait_status)));
  bench_job_set_outcome (job, BENCH_STATUS_FAILED, remark);
}

static gboolean
wants_fresh_process (const BenchJob *job)
{
  return (job->workload->flags & BENCH_FLAG_FRESH_PROCESS) != 0;
}

static GSubprocess *
start_worker (const Runner *runner, WorkerKind kind, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) arguments = NULL;

  g_strv_builder_add_many (builder, runner->command[0], "--worker", runner->folder,
      kind == WORKER_REHEARSING ? "--rehearse" : NULL, NULL);
  g_strv_builder_addv (builder, (const gchar **) runner->command + 1);
  arguments = g_strv_builder_end (builder);
  if (kind == WORKER_COLD) {
    g_subprocess_launcher_setenv (launcher, "CUDA_CACHE_DISABLE", "1", TRUE);
    g_subprocess_launcher_setenv (launcher, "POCL_KERNEL_CACHE", "0", TRUE);
  }
  return g_subprocess_launcher_spawnv (launcher, (const gchar *const *) arguments, error);
}

/* Returns the wait status. */
static gint
stop_worker (GSubprocess **place)
{
  g_autoptr (GSubprocess) worker = g_steal_pointer (place);

  if (!worker)
    return 0;
  g_output_stream_close (g_subprocess_get_stdin_pipe (worker), NULL, NULL);
  g_subprocess_wait (worker, NULL, NULL);
  return g_subprocess_get_status (worker);
}

/* Returns FALSE if the worker died. */
static gboolean
order (GSubprocess *worker, const BenchJob *job)
{
  gchar answer;

  return g_output_stream_printf (
             g_subprocess_get_stdin_pipe (worker), NULL, NULL, NULL, "%u\n", job->index) &&
      g_input_stream_read (g_subprocess_get_stdout_pipe (worker), &answer, 1, NULL, NULL) == 1;
}

static gboolean
run_job (const Runner *runner, GSubprocess **worker, BenchJob *job, GError **error)
{
  const gint64 start = g_get_monotonic_time ();
  const WorkerKind kind =
      job->workload->flags & BENCH_FLAG_COLD_CACHES ? WORKER_COLD : WORKER_PLAIN;

  if (wants_fresh_process (job))
    stop_worker (worker);
  if (!*worker && !(*worker = start_worker (runner, kind, error)))
    return FALSE;
  if (!order (*worker, job) || !bench_load_result (job, runner->folder))
    blame (job, stop_worker (worker));
  /* After a failure the driver may be unusable. */
  if (wants_fresh_process (job) || job->status == BENCH_STATUS_FAILED)
    stop_worker (worker);
  job->took = (gdouble) (g_get_monotonic_time () - start) / G_TIME_SPAN_SECOND;
  return TRUE;
}

static gpointer
rehearse_some (gpointer data)
{
  const Runner *runner = data;
  GSubprocess *worker = start_worker (runner, WORKER_REHEARSING, NULL);
  const BenchJob *job;

  while (worker && !must_stop (runner) && (job = g_async_queue_try_pop (runner->rehearsals))) {
    if (!order (worker, job))
      break;
  }
  stop_worker (&worker);
  return NULL;
}

/* The stock converter compiles a kernel for each pair of formats when it gets its caps, under one
 * lock for the process. NVRTC keeps its results on disk since CUDA 12.9, so other processes can do
 * that first, side by side. */
static void
rehearse (Runner *runner, GPtrArray *jobs)
{
  g_autoptr (GAsyncQueue) queue = g_async_queue_new ();
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  const gint64 start = g_get_monotonic_time ();
  guint count;

  for (guint i = 0; i < jobs->len; i++) {
    BenchJob *job = jobs->pdata[i];

    if ((job->workload->flags & BENCH_FLAG_SWEPT) && bench_job_is_peer (job) &&
        job->contender->cuda_input)
      g_async_queue_push (queue, job);
  }
  count =
      MIN (g_get_num_processors (), (guint) g_async_queue_length (queue) / JOBS_FOR_EACH_REHEARSER);
  if (count < 2)
    return;
  runner->rehearsals = queue;
  while (threads->len < count)
    g_ptr_array_add (threads, g_thread_new ("rehearse", rehearse_some, runner));
  for (guint i = 0; i < count; i++)
    g_thread_join (threads->pdata[i]);
  runner->rehearsals = NULL;
  g_printerr ("The peer compiled its kernels in %.1f s\n",
      (gdouble) (g_get_monotonic_time () - start) / G_TIME_SPAN_SECOND);
}

static void
check_output (gpointer data, gpointer folder)
{
  BenchJob *job = data;
  g_autoptr (GBytes) output = bench_take_file (folder, job, "output");
  g_autoptr (GError) error = NULL;

  if (!output)
    bench_job_set_outcome (job, BENCH_STATUS_FAILED, "no output to check");
  else if (!job->workload->check (job, output, &error))
    bench_job_set_outcome (job, BENCH_STATUS_WRONG, error->message);
}

/* The reference is slow, so this uses every core, while the worker is idle. */
static void
check_outputs (const Runner *runner, GPtrArray *jobs, guint start, guint end)
{
  GThreadPool *pool =
      g_thread_pool_new (check_output, runner->folder, (gint) g_get_num_processors (), FALSE, NULL);

  for (guint i = start; i < end; i++) {
    BenchJob *job = jobs->pdata[i];

    if (job->status == BENCH_STATUS_OK && job->workload->check && !job->options->no_checks)
      g_thread_pool_push (pool, job, NULL);
  }
  g_thread_pool_free (pool, FALSE, TRUE);
}

/* Runs whole workloads from *@next on, until it is time to check them. */
static gboolean
run_some (const Runner *runner, GSubprocess **worker, GPtrArray *jobs, guint *next, GError **error)
{
  const gint64 end = g_get_monotonic_time () + CHECK_INTERVAL;

  for (; *next < jobs->len; ++*next) {
    BenchJob *job = jobs->pdata[*next];

    if (job == job->first && *next >= BENCH_N_CEILINGS &&
        (must_stop (runner) || g_get_monotonic_time () >= end))
      break;
    if (!run_job (runner, worker, job, error))
      return FALSE;
  }
  return TRUE;
}

static void
remove_folder (const gchar *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const gchar *name;

  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree gchar *path = g_build_filename (folder, name, NULL);

    g_unlink (path);
  }
  g_rmdir (folder);
}

static void
on_interrupt (int number)
{
  interrupted = TRUE;
}

gboolean
bench_run_jobs (
    GPtrArray *jobs, gchar **command, BenchProgress progress, gpointer data, GError **error)
{
  const gint budget = ((BenchJob *) jobs->pdata[0])->options->budget;
  g_autofree gchar *folder = g_dir_make_tmp ("gpu-bench-XXXXXX", error);
  Runner runner = { command, folder,
    budget ? g_get_monotonic_time () + budget * G_TIME_SPAN_SECOND : G_MAXINT64 };
  GSubprocess *worker = NULL;
  gboolean working;
  guint next = 0;

  if (!folder)
    return FALSE;
  /* An interrupted run still reports what it has, and cleans up. */
  signal (SIGINT, on_interrupt);
  signal (SIGTERM, on_interrupt);
  signal (SIGPIPE, SIG_IGN);
  rehearse (&runner, jobs);
  do {
    const guint start = next;

    working = run_some (&runner, &worker, jobs, &next, error);
    check_outputs (&runner, jobs, start, next);
    working = working && progress (jobs, start, next, data, error);
  } while (working && next < jobs->len && !must_stop (&runner));
  stop_worker (&worker);
  signal (SIGINT, SIG_DFL);
  signal (SIGTERM, SIG_DFL);
  remove_folder (folder);
  return working;
}
