/* Prints the results as a table, or as TAP.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ceilings.h"
#include "report.h"

#include <math.h>
#include <string.h>

static void
print_ceilings (GPtrArray *jobs)
{
  const BenchJob *first = jobs->pdata[0];
  g_autofree gchar *version = gst_version_string ();

  g_print ("\n%s, %s%s\n", first->device_name ? first->device_name : "No device", version,
      first->options->quick ? " (a quick run: its times mean little)" : "");
  for (guint i = 0; i < BENCH_N_CEILINGS; i++) {
    const BenchJob *job = jobs->pdata[i];

    g_print ("  %-42s", job->workload->title);
    if (job->status != BENCH_STATUS_OK)
      g_print ("%s: %s\n", bench_status_get_name (job->status), job->remark);
    else if (i == BENCH_CEILING_LAUNCH)
      g_print ("%8.1f us\n", job->value);
    else
      g_print ("%8.1f GB/s\n", bench_job_get_gigabytes_a_second (job));
  }
}

static void
append_number (GString *line, gint width, gint decimals, gdouble number)
{
  if (isnan (number))
    g_string_append_printf (line, " %*s", width, "");
  else
    g_string_append_printf (line, " %*.*f", width, decimals, number);
}

static void
append_target (GString *notes, const BenchRatio *ratio)
{
  const gboolean is_floor = !isnan (ratio->at_least);

  if (bench_ratio_has_target (ratio))
    g_string_append_printf (notes, " (%s %.3g: %s)",
        is_floor ? ">=" : "<=", is_floor ? ratio->at_least : ratio->at_most,
        bench_ratio_is_met (ratio) ? "met" : "MISSED");
}

static void
append_comparisons (GString *line, const BenchJob *job, const BenchVerdict *verdict)
{
  if (!isnan (verdict->ratio.value)) {
    g_string_append_printf (line, "; %.2fx %s", verdict->ratio.value,
        bench_job_is_peer (job) ? "ours"
            : job == job->first ? job->workload->baseline
                                : "CUDA");
    append_target (line, &verdict->ratio);
  }
  if (!isnan (verdict->per_byte_ratio.value)) {
    g_string_append_printf (line, ", %.2fx by byte", verdict->per_byte_ratio.value);
    append_target (line, &verdict->per_byte_ratio);
  }
  if (bench_ratio_has_target (&verdict->over_limit)) {
    g_string_append (line, "; xLimit");
    append_target (line, &verdict->over_limit);
  }
  append_target (line, &verdict->absolute);
}

/* A wrong picture's description is long, and ends with a summary. */
static const gchar *
last_line (const gchar *text)
{
  const gchar *end = strrchr (text, '\n');

  return end ? end + 1 + strspn (end + 1, " ") : text;
}

static void
append_fault (GString *line, const BenchJob *job)
{
  g_string_append_printf (
      line, "  %s: %s", bench_status_get_name (job->status), last_line (job->remark));
}

static void
append_row (GString *line, GPtrArray *jobs, const BenchJob *job)
{
  const BenchVerdict verdict = bench_judge (jobs, job);
  const BenchJob *first = jobs->pdata[0];

  if (job == job->first)
    g_string_append_printf (line, "%-42s", job->workload->name);
  else
    g_string_append_printf (
        line, "\n  %-40s", job->contender->opencl_twin ? "OpenCL" : job->contender->label);

  if (bench_job_has_value (job)) {
    g_string_append_printf (
        line, " %8.1f %-2s", job->value, job->workload->unit ? job->workload->unit : "us");
    append_number (
        line, 5, 0, job->high > job->low ? 100 * (job->high - job->low) / job->value : NAN);
    append_number (line, 6, 1, verdict.limit);
    append_number (line, 6, 2, verdict.over_limit.value);
    append_number (line, 6, 1, job->push_time);
    append_number (line, 6, 0, job->cpu_time);
    append_number (line, 4, 0, job->device_memory);
  }
  if (job->status != BENCH_STATUS_OK)
    append_fault (line, job);
  else
    g_string_append_printf (line, "  %s", job->remark ? job->remark : "not checked");
  append_comparisons (line, job, &verdict);
  if (job->contender->cuda_memory && bench_job_has_value (job) && !job->in_cuda_memory &&
      !job->workload->group)
    g_string_append (line, "; NOT in CUDAMemory");
  if (bench_job_has_value (job) && first->device_name &&
      g_strcmp0 (job->device_name, first->device_name) != 0)
    g_string_append_printf (line, "; on %s", job->device_name);
}

/* In a group, a workload has one line. */
static void
append_briefly (GString *line, GPtrArray *jobs, const BenchJob *job)
{
  const BenchVerdict verdict = bench_judge (jobs, job);

  g_string_append_printf (line, " | %s", job->contender->label);
  if (bench_job_has_value (job))
    g_string_append_printf (line, " %.1f", job->value);
  if (job->status != BENCH_STATUS_OK)
    append_fault (line, job);
  append_comparisons (line, job, &verdict);
}

void
bench_print_rows (GPtrArray *jobs, guint start, guint end)
{
  g_autoptr (GString) line = g_string_new (NULL);

  if (start < BENCH_N_CEILINGS && end >= BENCH_N_CEILINGS) {
    print_ceilings (jobs);
    g_print ("\n%-42s %11s %5s %6s %6s %6s %6s %4s  %s\n", "Workload, and its peers", "Median",
        "Span%", "Limit", "xLimit", "Push", "CPU", "MB", "Output; ratio (target)");
  }
  for (guint i = MAX (start, BENCH_N_CEILINGS); i < end; i++) {
    const BenchJob *job = jobs->pdata[i];

    (job->workload->group && job != job->first ? append_briefly : append_row) (line, jobs, job);
    if (i + 1 == end || ((BenchJob *) jobs->pdata[i + 1])->first != job->first) {
      g_print ("%s\n", line->str);
      g_string_truncate (line, 0);
    }
  }
}

static void
print_spread (const gchar *title, const BenchSpread *spread)
{
  g_autoptr (GString) target = g_string_new (NULL);

  append_target (target, &spread->mean);
  if (spread->count)
    g_print ("  %-17s mean %.2fx%s, worst %.2fx (%s), %u of %u missed\n", title, spread->mean.value,
        target->str, spread->worst, spread->worst_name, spread->missed, spread->count);
}

void
bench_print_summary (GPtrArray *jobs)
{
  g_autoptr (GArray) summaries = bench_summarize (jobs);
  guint targets = 0, met = 0, left = 0;

  g_print ("\nTimes are microseconds for one frame. Span: slowest less fastest run. Limit: at the "
           "ceilings above.\nPush: the streaming thread's time, with the device idle. CPU: all "
           "threads' time, waits included.\nMB: device memory that the chain holds. Means are "
           "geometric.\n\n");
  for (guint i = 0; i < summaries->len; i++) {
    const BenchSummary *summary = &g_array_index (summaries, BenchSummary, i);

    g_print ("%s: %u of %u cases timed, %u faults\n", summary->group->name, summary->done,
        summary->chosen, summary->faulty);
    print_spread ("Peer over ours:", &summary->lead);
    print_spread ("Over the limit:", &summary->over_limit);
    print_spread ("OpenCL over CUDA:", &summary->opencl);
  }
  for (guint i = 0; i < jobs->len; i++) {
    const BenchJob *job = jobs->pdata[i];
    const BenchVerdict verdict = bench_judge (jobs, job);
    const BenchRatio *ratios[] = { &verdict.ratio, &verdict.absolute, &verdict.per_byte_ratio,
      &verdict.over_limit };

    left += job == job->first && job->status == BENCH_STATUS_PENDING;
    for (guint r = 0; r < G_N_ELEMENTS (ratios); r++) {
      targets += bench_ratio_has_target (ratios[r]);
      met += bench_ratio_is_met (ratios[r]);
    }
  }
  g_print ("Targets, which are set for CUDA on an H100: %u met, %u missed.\n", met, targets - met);
  if (left)
    g_print ("Stopped early: %u workloads were not run.\n", left);
}

void
bench_print_tap (GPtrArray *jobs)
{
  g_print ("1..%u\n", jobs->len);
  for (guint i = 0; i < jobs->len; i++) {
    const BenchJob *job = jobs->pdata[i];
    const gboolean pending = job->status == BENCH_STATUS_PENDING;
    const gboolean absent = pending || job->status == BENCH_STATUS_ABSENT;
    const gboolean ok = absent || job->status == BENCH_STATUS_OK;

    g_print ("%s %u %s, %s%s%s\n", ok ? "ok" : "not ok", i + 1, job->workload->name,
        job->contender->label, absent ? " # SKIP " : "",
        pending      ? "stopped early"
            : absent ? job->remark
                     : "");
    if (!ok)
      g_printerr ("%s, %s: %s\n", job->workload->name, job->contender->label, job->remark);
  }
}
