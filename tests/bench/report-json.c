/* Writes the results as JSON.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ceilings.h"
#include "report.h"

#include <json-glib/json-glib.h>
#include <math.h>

/* These two leave out what does not apply. */
static void
set_number (JsonObject *object, const gchar *name, gdouble number)
{
  if (isfinite (number))
    json_object_set_double_member (object, name, number);
}

static void
set_text (JsonObject *object, const gchar *name, const gchar *text)
{
  if (text)
    json_object_set_string_member (object, name, text);
}

static JsonObject *
add_object (JsonObject *parent, const gchar *name)
{
  JsonObject *object = json_object_new ();

  json_object_set_object_member (parent, name, object);
  return object;
}

static void
set_ratio (JsonObject *parent, const gchar *name, const BenchRatio *ratio)
{
  JsonObject *object;

  if (isnan (ratio->value))
    return;
  object = add_object (parent, name);
  set_number (object, "value", ratio->value);
  set_number (object, "at-least", ratio->at_least);
  set_number (object, "at-most", ratio->at_most);
  if (bench_ratio_has_target (ratio))
    json_object_set_boolean_member (object, "met", bench_ratio_is_met (ratio));
}

static void
set_counts (JsonObject *parent, const GstStructure *counts)
{
  JsonObject *object = add_object (parent, "counts");

  for (gint i = 0; i < gst_structure_n_fields (counts); i++) {
    const gchar *name = gst_structure_nth_field_name (counts, i);

    json_object_set_int_member (
        object, name, (gint64) g_value_get_uint64 (gst_structure_get_value (counts, name)));
  }
}

static JsonObject *
describe_result (const BenchJob *job)
{
  JsonObject *object = json_object_new ();

  set_text (object, "label", job->contender->label);
  set_text (object, "chain", job->contender->chain);
  set_text (object, "device", job->device_name);
  set_text (object, "status", bench_status_get_name (job->status));
  set_text (object, "remark", job->remark);
  if (bench_job_has_value (job)) {
    set_text (object, "unit", job->workload->unit ? job->workload->unit : "us");
    set_number (object, "median", job->value);
    set_number (object, "lowest", job->low);
    set_number (object, "highest", job->high);
    set_number (object, "push", job->push_time);
    set_number (object, "cpu", job->cpu_time);
    set_number (object, "device-megabytes", job->device_memory);
    set_number (object, "took-seconds", job->took);
    json_object_set_boolean_member (object, "cuda-memory", job->in_cuda_memory);
    json_object_set_int_member (object, "bytes", (gint64) (job->bytes_in + job->bytes_out));
  }
  if (job->counts)
    set_counts (object, job->counts);
  return object;
}

static JsonObject *
describe_contender (GPtrArray *jobs, const BenchJob *job)
{
  const BenchVerdict verdict = bench_judge (jobs, job);
  JsonObject *object = describe_result (job);

  set_ratio (object, bench_job_is_peer (job) ? "over-ours" : "over-baseline", &verdict.ratio);
  set_ratio (object, "per-byte-over-baseline", &verdict.per_byte_ratio);
  if (bench_ratio_has_target (&verdict.absolute))
    set_ratio (object, "target", &verdict.absolute);
  set_number (object, "picoseconds-per-byte", verdict.per_byte);
  set_number (object, "limit", verdict.limit);
  set_ratio (object, "over-limit", &verdict.over_limit);
  set_text (object, "bound-by", verdict.bound_by);
  return object;
}

static void
add_workloads (JsonObject *workloads, GPtrArray *jobs)
{
  JsonObject *workload = NULL;
  JsonArray *peers = NULL;

  for (guint i = BENCH_N_CEILINGS; i < jobs->len; i++) {
    const BenchJob *job = jobs->pdata[i];

    if (job->status == BENCH_STATUS_PENDING)
      break;
    if (bench_job_is_peer (job)) {
      json_array_add_object_element (peers, describe_contender (jobs, job));
      continue;
    }
    if (job != job->first) {
      json_object_set_object_member (workload,
          job->contender->opencl_twin ? "opencl" : "own-memory", describe_contender (jobs, job));
      continue;
    }
    workload = add_object (workloads, job->workload->name);
    set_text (workload, "title", job->workload->title);
    set_text (workload, "group", job->workload->group ? job->workload->group->name : NULL);
    set_text (workload, "baseline", job->workload->baseline);
    json_object_set_object_member (workload, "ours", describe_contender (jobs, job));
    peers = json_array_new ();
    json_object_set_array_member (workload, "peers", peers);
  }
}

static void
set_spread (JsonObject *parent, const gchar *name, const BenchSpread *spread)
{
  JsonObject *object;

  if (!spread->count)
    return;
  object = add_object (parent, name);
  json_object_set_int_member (object, "count", spread->count);
  json_object_set_int_member (object, "missed", spread->missed);
  set_number (object, "worst", spread->worst);
  set_text (object, "worst-case", spread->worst_name);
  set_ratio (object, "mean", &spread->mean);
}

static void
add_groups (JsonObject *groups, GPtrArray *jobs)
{
  g_autoptr (GArray) summaries = bench_summarize (jobs);

  for (guint i = 0; i < summaries->len; i++) {
    const BenchSummary *summary = &g_array_index (summaries, BenchSummary, i);
    JsonObject *group = add_object (groups, summary->group->name);

    set_text (group, "title", summary->group->title);
    json_object_set_int_member (group, "chosen", summary->chosen);
    json_object_set_int_member (group, "done", summary->done);
    json_object_set_int_member (group, "faults", summary->faulty);
    set_spread (group, "peer-over-ours", &summary->lead);
    set_spread (group, "over-limit", &summary->over_limit);
    set_spread (group, "opencl-over-cuda", &summary->opencl);
  }
}

gboolean
bench_write_json (GPtrArray *jobs, const gchar *path, GError **error)
{
  const BenchJob *first = jobs->pdata[0];
  g_autoptr (JsonObject) root = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), root);
  g_autoptr (JsonGenerator) generator = json_generator_new ();
  g_autofree gchar *version = gst_version_string ();
  JsonObject *ceilings;

  set_text (root, "device", first->device_name);
  set_text (root, "gstreamer", version);
  json_object_set_boolean_member (root, "quick", first->options->quick);
  json_object_set_int_member (root, "seed", first->options->seed);
  ceilings = add_object (root, "ceilings");
  for (guint i = 0; i < BENCH_N_CEILINGS; i++) {
    const BenchJob *job = jobs->pdata[i];
    JsonObject *ceiling = describe_result (job);

    if (i != BENCH_CEILING_LAUNCH)
      set_number (ceiling, "gigabytes-a-second", bench_job_get_gigabytes_a_second (job));
    json_object_set_object_member (ceilings, job->workload->name, ceiling);
  }
  add_groups (add_object (root, "groups"), jobs);
  add_workloads (add_object (root, "workloads"), jobs);

  json_generator_set_root (generator, node);
  json_generator_set_pretty (generator, TRUE);
  return json_generator_to_file (generator, path, error);
}
