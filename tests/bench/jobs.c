/* Lists the jobs, and chooses from them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "jobs.h"

#include <math.h>
#include <string.h>

static const BenchWorkload *const tables[] = {
  bench_ceilings,
  bench_cuda_memory_workloads,
  bench_transform_workloads,
  bench_batch_workloads,
  bench_wall_workloads,
  bench_draw_workloads,
  bench_track_workloads,
  bench_model_workloads,
  bench_generality_workloads,
  bench_warp_workloads,
  bench_picture_workloads,
  bench_live_workloads,
  bench_first_use_workloads,
  bench_scale_workloads,
  bench_cpu_workloads,
};

static void
free_job (gpointer data)
{
  BenchJob *job = data;

  gst_clear_object (&job->device.context);
  gst_clear_structure (&job->counts);
  g_free (job->device_name);
  g_free (job->remark);
  g_free (job);
}

static const BenchJob *
find_first (GPtrArray *jobs, const gchar *name)
{
  for (guint i = 0; name && i < jobs->len; i++) {
    const BenchJob *job = jobs->pdata[i];

    if (g_str_equal (job->workload->name, name))
      return job;
  }
  return NULL;
}

static void
add_jobs (GPtrArray *jobs, const BenchOptions *options, const BenchWorkload *workload)
{
  const BenchJob *ours = NULL;

  for (guint c = 0; c < BENCH_MAX_CONTENDERS && workload->contenders[c].label; c++) {
    BenchJob *job = g_new (BenchJob, 1);

    *job = (BenchJob){ options, workload, &workload->contenders[c], jobs->len,
      .first = ours ? ours->first : job, .push_time = NAN, .cpu_time = NAN, .device_memory = NAN };
    if (!ours)
      job->baseline = find_first (jobs, workload->baseline);
    else if (job->contender->opencl_twin)
      job->baseline = ours;
    if (!bench_job_is_peer (job))
      ours = job;
    g_ptr_array_add (jobs, job);
  }
}

GPtrArray *
bench_list_jobs (const BenchOptions *options, GPtrArray *swept)
{
  GPtrArray *jobs = g_ptr_array_new_with_free_func (free_job);

  for (guint t = 0; t < G_N_ELEMENTS (tables); t++) {
    for (const BenchWorkload *workload = tables[t]; workload->name; workload++)
      add_jobs (jobs, options, workload);
  }
  for (guint i = 0; i < swept->len; i++)
    add_jobs (jobs, options, swept->pdata[i]);
  return jobs;
}

/* Adds to @picked the workloads that match @pattern, and their baselines. */
static gboolean
pick (GHashTable *picked, GPtrArray *jobs, const gchar *pattern, BenchFlags unless, GError **error)
{
  gboolean found = FALSE;

  if (!g_str_has_prefix (pattern, "sweep") && !strchr (pattern, ':'))
    unless |= BENCH_FLAG_SWEPT;
  for (guint i = 0; i < jobs->len; i++) {
    const BenchJob *job = jobs->pdata[i];

    if ((job->workload->flags & unless) || !g_pattern_match_simple (pattern, job->workload->name))
      continue;
    g_hash_table_add (picked, (gpointer) job->workload);
    if (job->baseline)
      g_hash_table_add (picked, (gpointer) job->baseline->workload);
    found = TRUE;
  }
  if (!found)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "no workload is named %s; see --list", pattern);
  return found;
}

static gboolean
pick_all (GHashTable *picked, GPtrArray *jobs, const BenchChoice *choice, GError **error)
{
  const BenchOptions *options = ((BenchJob *) jobs->pdata[0])->options;
  g_auto (GStrv) numbers = g_strsplit (choice->sweeps ? choice->sweeps : "", ",", -1);

  for (const BenchWorkload *ceiling = bench_ceilings; ceiling->name; ceiling++)
    g_hash_table_add (picked, (gpointer) ceiling);
  for (gchar **number = numbers; *number; number++) {
    g_autofree gchar *pattern = g_strdup_printf ("sweep%s-*", g_strstrip (*number));

    if (!pick (picked, jobs, pattern, 0, error))
      return FALSE;
  }
  for (gchar **pattern = choice->patterns; pattern && *pattern; pattern++) {
    if (!pick (picked, jobs, *pattern, 0, error))
      return FALSE;
  }
  return choice->patterns || choice->sweeps ||
      pick (picked, jobs, "*", options->quick ? BENCH_FLAG_NOT_QUICK : 0, error);
}

/* Leaves @size cases of each sweep, which are the same whatever other sweeps are picked. */
static void
thin_out (GHashTable *picked, GPtrArray *jobs, guint size)
{
  for (guint i = 0; i < jobs->len;) {
    const BenchJob *start = jobs->pdata[i];
    g_autoptr (GRand) random = g_rand_new_with_seed (start->options->seed);
    g_autoptr (GPtrArray) cases = g_ptr_array_new ();

    for (; i < jobs->len; i++) {
      const BenchJob *job = jobs->pdata[i];

      if (job->workload->group != start->workload->group)
        break;
      if (job == job->first && (job->workload->flags & BENCH_FLAG_SWEPT) &&
          g_hash_table_contains (picked, job->workload))
        g_ptr_array_add (cases, (gpointer) job->workload);
    }
    while (cases->len > size)
      g_hash_table_remove (picked,
          g_ptr_array_steal_index_fast (cases, g_rand_int_range (random, 0, (gint) cases->len)));
  }
}

static gboolean
is_wanted (const BenchJob *job, const BenchChoice *choice)
{
  if (!bench_job_is_peer (job))
    return choice->opencl || !job->contender->on_request;
  return !choice->no_peers && (choice->all_peers || !job->contender->on_request);
}

GPtrArray *
bench_choose_jobs (GPtrArray *jobs, const BenchChoice *choice, GError **error)
{
  g_autoptr (GHashTable) picked = g_hash_table_new (NULL, NULL);
  GPtrArray *chosen;

  if (!pick_all (picked, jobs, choice, error))
    return NULL;
  if (choice->sample)
    thin_out (picked, jobs, choice->sample);

  chosen = g_ptr_array_new ();
  for (guint i = 0; i < jobs->len; i++) {
    BenchJob *job = jobs->pdata[i];

    if (g_hash_table_contains (picked, job->workload) && is_wanted (job, choice))
      g_ptr_array_add (chosen, job);
  }
  return chosen;
}
