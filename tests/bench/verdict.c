/* Works out ratios and limits from the results.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ceilings.h"
#include "report.h"

#include <math.h>

const gchar *
bench_status_get_name (BenchStatus status)
{
  static const gchar *const names[] = { "pending", "ok", "absent", "failed", "wrong" };

  return names[status];
}

gboolean
bench_job_has_value (const BenchJob *job)
{
  return job && (job->status == BENCH_STATUS_OK || job->status == BENCH_STATUS_WRONG);
}

/* A wrong output's time is shown, but nothing is concluded from it. */
static gdouble
value_of (const BenchJob *job)
{
  return job && job->status == BENCH_STATUS_OK ? job->value : NAN;
}

gdouble
bench_job_get_gigabytes_a_second (const BenchJob *job)
{
  return (gdouble) (job->bytes_in + job->bytes_out) / value_of (job) / 1e3;
}

gboolean
bench_ratio_has_target (const BenchRatio *ratio)
{
  return !isnan (ratio->value) && !(isnan (ratio->at_least) && isnan (ratio->at_most));
}

gboolean
bench_ratio_is_met (const BenchRatio *ratio)
{
  return ratio->value >= ratio->at_least || ratio->value <= ratio->at_most;
}

/* A batch's frames share one launch. */
static gdouble
get_launch_time (GPtrArray *jobs, const BenchJob *job)
{
  return value_of (jobs->pdata[BENCH_CEILING_LAUNCH]) / MAX (job->contender->inputs, 1);
}

static void
raise_limit (BenchVerdict *verdict, const BenchJob *ceiling, guint64 bytes)
{
  const gdouble time = (gdouble) bytes / bench_job_get_gigabytes_a_second (ceiling) / 1e3;

  if (time > verdict->limit || (isnan (verdict->limit) && !isnan (time))) {
    verdict->limit = time;
    verdict->bound_by = ceiling->workload->name;
  }
}

/* Copies and kernels can overlap, so the limit is the largest of them and not their sum. */
static void
find_limit (BenchVerdict *verdict, GPtrArray *jobs, const BenchJob *job)
{
  verdict->limit = get_launch_time (jobs, job);
  if (!isnan (verdict->limit))
    verdict->bound_by = ((const BenchJob *) jobs->pdata[BENCH_CEILING_LAUNCH])->workload->name;
  /* Such frames are on the device, and drawing touches only a part of each. */
  if (job->workload->source == BENCH_SOURCE_HANDED_OVER)
    return;
  raise_limit (verdict, jobs->pdata[BENCH_CEILING_COPY], job->bytes_in + job->bytes_out);
  if (job->workload->source != BENCH_SOURCE_ON_DEVICE)
    raise_limit (verdict, jobs->pdata[BENCH_CEILING_UPLOAD], job->bytes_in);
  if (job->workload->cpu_reader)
    raise_limit (verdict, jobs->pdata[BENCH_CEILING_DOWNLOAD], job->bytes_out);
}

static gdouble
time_per_byte (GPtrArray *jobs, const BenchJob *job)
{
  const gdouble time = value_of (job) - get_launch_time (jobs, job);

  return time > 0 ? 1e6 * time / (gdouble) (job->bytes_in + job->bytes_out) : NAN;
}

static gdouble
target_or_none (gdouble target)
{
  return target > 0 ? target : NAN;
}

BenchVerdict
bench_judge (GPtrArray *jobs, const BenchJob *job)
{
  const BenchWorkload *workload = job->workload;
  const BenchJob *baseline = job->baseline;
  const BenchContender *contender = job->contender;
  const BenchRatio none = { NAN, NAN, NAN };
  BenchVerdict verdict = { none, none, NAN, none, NAN, none, NULL };

  if (job->status != BENCH_STATUS_OK)
    return verdict;
  if (bench_job_is_peer (job)) {
    verdict.ratio.value = job->value / value_of (job->first);
    verdict.ratio.at_least = target_or_none (
        contender->short_target > 0 && job->value < BENCH_SHORT_TIME ? contender->short_target
                                                                     : contender->target);
    return verdict;
  }
  if (job != job->first) {
    verdict.ratio =
        (BenchRatio){ job->value / value_of (baseline), NAN, target_or_none (contender->target) };
    return verdict;
  }

  if (workload->baseline)
    verdict.ratio =
        (BenchRatio){ job->value / value_of (baseline), NAN, target_or_none (workload->at_most) };
  else
    verdict.absolute = (BenchRatio){ job->value, NAN, target_or_none (workload->at_most) };

  /* The ceilings are those of the chosen device. */
  if (workload->unit || workload->device == BENCH_DEVICE_CPU)
    return verdict;
  find_limit (&verdict, jobs, job);
  verdict.over_limit = (BenchRatio){ job->value / verdict.limit, NAN,
    target_or_none (workload->over_limit_at_most) };
  if (workload->source == BENCH_SOURCE_ON_DEVICE)
    verdict.per_byte = time_per_byte (jobs, job);
  if (workload->per_byte_at_most > 0)
    verdict.per_byte_ratio = (BenchRatio){ verdict.per_byte / time_per_byte (jobs, baseline), NAN,
      workload->per_byte_at_most };
  return verdict;
}

static void
add_to_spread (BenchSpread *spread, const BenchJob *job, const BenchRatio *ratio, gint better)
{
  if (isnan (ratio->value))
    return;
  if (!spread->count || better * ratio->value < better * spread->worst) {
    spread->worst = ratio->value;
    spread->worst_name = job->workload->name;
  }
  spread->missed += bench_ratio_has_target (ratio) && !bench_ratio_is_met (ratio);
  spread->mean.value =
      exp ((spread->count * log (spread->mean.value) + log (ratio->value)) / (spread->count + 1));
  spread->count++;
}

static BenchSummary *
find_summary (GArray *summaries, const BenchGroup *group)
{
  const BenchSpread empty = { .mean = { 1, NAN, NAN } };
  BenchSummary summary = { group, .lead = empty, .over_limit = empty, .opencl = empty };

  if (!summaries->len ||
      g_array_index (summaries, BenchSummary, summaries->len - 1).group != group) {
    summary.lead.mean.at_least = target_or_none (group->mean_at_least);
    g_array_append_val (summaries, summary);
  }
  return &g_array_index (summaries, BenchSummary, summaries->len - 1);
}

GArray *
bench_summarize (GPtrArray *jobs)
{
  GArray *summaries = g_array_new (FALSE, FALSE, sizeof (BenchSummary));

  for (guint i = 0; i < jobs->len; i++) {
    const BenchJob *job = jobs->pdata[i];

    if (!job->workload->group)
      continue;

    const BenchVerdict verdict = bench_judge (jobs, job);
    BenchSummary *summary = find_summary (summaries, job->workload->group);

    summary->chosen += job == job->first;
    summary->done += job == job->first && job->status == BENCH_STATUS_OK;
    summary->faulty += job->status == BENCH_STATUS_FAILED || job->status == BENCH_STATUS_WRONG;
    add_to_spread (&summary->over_limit, job, &verdict.over_limit, -1);
    if (bench_job_is_peer (job))
      add_to_spread (&summary->lead, job, &verdict.ratio, 1);
    else if (job->contender->opencl_twin)
      add_to_spread (&summary->opencl, job, &verdict.ratio, -1);
  }
  return summaries;
}
