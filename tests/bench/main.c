/* gpu-bench: times whole pipelines beside their peers, and checks what they make.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cases.h"
#include "jobs.h"
#include "report.h"
#include "runner.h"
#include "sweeps.h"

#include <unistd.h>

typedef struct
{
  BenchOptions options;
  BenchChoice choice;
  gboolean list, tap, rehearse;
  gchar *json, *worker;
} Arguments;

G_DEFINE_QUARK (BenchError, bench_error)

static gboolean
check_choice (const gchar *what, const gchar *value, const gchar *choices, GError **error)
{
  g_auto (GStrv) list = g_strsplit (choices, ", ", -1);

  if (!value || g_strv_contains ((const gchar *const *) list, value))
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "unknown %s \"%s\"; choose from %s",
      what, value, choices);
  return FALSE;
}

static gboolean
check_minimum (const gchar *option, gint value, gint minimum, GError **error)
{
  if (value < minimum)
    g_set_error (
        error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s must be %d or more", option, minimum);
  return value >= minimum;
}

static gboolean
parse_arguments (Arguments *arguments, gchar ***argv, GError **error)
{
  BenchOptions *options = &arguments->options;
  BenchChoice *choice = &arguments->choice;
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  const GOptionEntry entries[] = {
    { "list", 'l', 0, G_OPTION_ARG_NONE, &arguments->list, "List the workloads" },
    { "backend", 'b', 0, G_OPTION_ARG_STRING, &options->backend, "cuda or opencl", "NAME" },
    { "device-id", 'd', 0, G_OPTION_ARG_INT, &options->device_id, "The back end's device", "N" },
    { "memory-mode", 'm', 0, G_OPTION_ARG_STRING, &options->memory_mode, "auto, pinned or mapped",
        "NAME" },
    { "quick", 'q', 0, G_OPTION_ARG_NONE, &options->quick,
        "A few frames each: checks the outputs, and its times mean little" },
    { "no-peers", 0, 0, G_OPTION_ARG_NONE, &choice->no_peers, "Run only our own elements" },
    { "all-peers", 0, 0, G_OPTION_ARG_NONE, &choice->all_peers,
        "Also run the peers that are slow to load (PyTorch, CV-CUDA)" },
    { "sweeps", 's', 0, G_OPTION_ARG_STRING, &choice->sweeps,
        "Run these sweeps in place of the listed workloads", "1,2,3" },
    { "sample", 'n', 0, G_OPTION_ARG_INT, &choice->sample, "Only so many cases of each sweep",
        "N" },
    { "seed", 0, 0, G_OPTION_ARG_INT, &options->seed, "Picks the sample and the checked bands (1)",
        "N" },
    { "opencl", 0, 0, G_OPTION_ARG_NONE, &choice->opencl,
        "Also sweep in our own memory, through CUDA and OpenCL on the same card" },
    { "frames", 'f', 0, G_OPTION_ARG_STRING, &options->frames,
        "The memory of the sweeps and cases: cuda (CUDAMemory, where it can be), own or host",
        "NAME" },
    { "no-checks", 0, 0, G_OPTION_ARG_NONE, &options->no_checks, "Do not check the outputs" },
    { "profile", 0, 0, G_OPTION_ARG_NONE, &options->profile,
        "For a profiler: four frames of ours at full size, and no other kernel" },
    { "budget", 0, 0, G_OPTION_ARG_INT, &options->budget,
        "Begin no workload after so long, and report those done", "SECONDS" },
    { "rehearse", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &arguments->rehearse },
    { "json", 'j', 0, G_OPTION_ARG_FILENAME, &arguments->json, "Also write JSON, as results come",
        "FILE" },
    { "tap", 0, 0, G_OPTION_ARG_NONE, &arguments->tap, "Print test results instead of the table" },
    { "timeout", 0, 0, G_OPTION_ARG_INT, &options->timeout,
        "Give up on a measurement after so long (30)", "SECONDS" },
    { "worker", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &arguments->worker },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &choice->patterns, NULL,
        "[WORKLOAD|CASE...]" },
    { NULL },
  };

  g_option_context_set_summary (context,
      "Times each workload beside its peers and the device's own limits. Names may hold * and ?.\n"
      "A sweep's cases are chosen by --sweeps, or by names that begin with \"sweep\".\n"
      "A case of your own is " BENCH_CASE_SYNTAX ", with the properties\n"
      "video-direction, antialias, method and fit. Its output may also be float32 or float16.\n"
      "Fails if one of our outputs is wrong or missing, and never for a time.");
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse_strv (context, argv, error))
    return FALSE;

  if (options->profile)
    options->quick = options->no_checks = choice->no_peers = TRUE;
  if (!options->backend)
    options->backend = g_strdup (g_getenv ("GST_GPU_BACKEND"));
  if (options->backend && (!*options->backend || g_str_equal (options->backend, "auto")))
    g_clear_pointer (&options->backend, g_free);
  return check_choice ("back end", options->backend, "cuda, opencl", error) &&
      check_choice ("memory mode", options->memory_mode, "auto, pinned, mapped", error) &&
      check_choice ("memory for frames", options->frames, "cuda, own, host", error) &&
      check_minimum ("--timeout", options->timeout, 1, error) &&
      check_minimum ("--budget", options->budget, 0, error) &&
      check_minimum ("--sample", choice->sample, 0, error) &&
      check_minimum ("--device-id", options->device_id, -1, error);
}

static void
print_list (GPtrArray *jobs)
{
  for (guint i = 0; i < jobs->len; i++) {
    const BenchJob *job = jobs->pdata[i];

    if (job == job->first)
      g_print ("%-42s %s\n", job->workload->name, job->workload->title);
  }
}

/* A peer's trouble is in the report, but is no failure of ours. */
static gboolean
check_ours (GPtrArray *jobs, GError **error)
{
  for (guint i = 0; i < jobs->len; i++) {
    const BenchJob *job = jobs->pdata[i];

    if (!bench_job_is_peer (job) &&
        (job->status == BENCH_STATUS_FAILED || job->status == BENCH_STATUS_WRONG)) {
      g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "%s: %s", job->workload->name,
          bench_status_get_name (job->status));
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
report_progress (GPtrArray *jobs, guint start, guint end, gpointer data, GError **error)
{
  const Arguments *arguments = data;

  if (!arguments->tap)
    bench_print_rows (jobs, start, end);
  return !arguments->json || bench_write_json (jobs, arguments->json, error);
}

static gboolean
run (Arguments *arguments, gchar **command, GError **error)
{
  g_autoptr (BenchSweeps) sweeps = NULL;
  g_autoptr (GPtrArray) jobs = NULL, chosen = NULL;

  if (arguments->worker)
    alarm (arguments->options.timeout);
  /* This brings the registry up to date, so the workers need not. */
  gst_init (NULL, NULL);
  g_setenv ("GST_REGISTRY_UPDATE", "no", TRUE);
  sweeps = bench_sweeps_new (&arguments->options, arguments->choice.patterns, error);
  if (!sweeps)
    return FALSE;
  jobs = bench_list_jobs (&arguments->options, sweeps->workloads);
  if (arguments->worker)
    return bench_work (jobs, arguments->worker, arguments->rehearse, error);

  chosen = bench_choose_jobs (jobs, &arguments->choice, error);
  if (!chosen)
    return FALSE;
  if (arguments->choice.sweeps && sweeps->lacking->len)
    g_printerr (
        "Not swept, since the library or the reference lacks them:%s\n", sweeps->lacking->str);
  if (arguments->list) {
    print_list (chosen);
    return TRUE;
  }

  if (!bench_run_jobs (chosen, command, report_progress, arguments, error))
    return FALSE;
  (arguments->tap ? bench_print_tap : bench_print_summary) (chosen);
  return check_ours (chosen, error);
}

int
main (int argc, char **argv)
{
  Arguments arguments = { .options = { .device_id = -1, .seed = 1, .timeout = 30 } };
  g_auto (GStrv) words = g_strdupv (argv);
  g_autoptr (GError) error = NULL;

  if (!parse_arguments (&arguments, &words, &error) || !run (&arguments, argv, &error))
    g_printerr ("gpu-bench: %s\n", error->message);
  bench_noise_forget ();
  g_strfreev (arguments.choice.patterns);
  g_free (arguments.choice.sweeps);
  g_free (arguments.options.backend);
  g_free (arguments.options.memory_mode);
  g_free (arguments.options.frames);
  g_free (arguments.json);
  g_free (arguments.worker);
  return !error ? 0 : error->domain == G_OPTION_ERROR ? 2 : 1;
}
