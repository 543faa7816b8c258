/* Carries a job's result and output from the worker to the main process, as files.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "runner.h"

#include <glib/gstdio.h>

#define RESULT_TYPE "(umsmsdddttumsdddb)"

static gchar *
job_file (const gchar *folder, const BenchJob *job, const gchar *kind)
{
  return g_strdup_printf ("%s/%u.%s", folder, job->index, kind);
}

void
bench_job_set_outcome (BenchJob *job, BenchStatus status, const gchar *remark)
{
  job->status = status;
  g_free (job->remark);
  job->remark = g_strdup (remark);
}

static gboolean
write_file (const gchar *path, gconstpointer data, gsize size, GError **error)
{
  return g_file_set_contents_full (path, data, (gssize) size,
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, error);
}

gboolean
bench_save_result (const BenchJob *job, const gchar *folder, GError **error)
{
  g_autofree gchar *output = job_file (folder, job, "output");
  g_autofree gchar *path = job_file (folder, job, "result");
  g_autofree gchar *counts = job->counts ? gst_structure_to_string (job->counts) : NULL;
  g_autofree gchar *remark = job->remark ? g_utf8_make_valid (job->remark, -1) : NULL;
  g_autoptr (GVariant) result =
      g_variant_ref_sink (g_variant_new (RESULT_TYPE, job->status, job->device.name, remark,
          job->value, job->low, job->high, job->bytes_in, job->bytes_out, job->input_index, counts,
          job->push_time, job->cpu_time, job->device_memory, job->in_cuda_memory));

  if (job->output && !job->options->no_checks &&
      !write_file (
          output, g_bytes_get_data (job->output, NULL), g_bytes_get_size (job->output), error))
    return FALSE;
  return write_file (path, g_variant_get_data (result), g_variant_get_size (result), error);
}

/* Removes the file too. */
GBytes *
bench_take_file (const gchar *folder, const BenchJob *job, const gchar *kind)
{
  g_autofree gchar *path = job_file (folder, job, kind);
  gchar *data;
  gsize size;

  if (!g_file_get_contents (path, &data, &size, NULL))
    return NULL;
  g_unlink (path);
  return g_bytes_new_take (data, size);
}

gboolean
bench_load_result (BenchJob *job, const gchar *folder)
{
  g_autoptr (GBytes) bytes = bench_take_file (folder, job, "result");
  g_autoptr (GVariant) result = NULL;
  g_autofree gchar *counts = NULL;

  if (!bytes)
    return FALSE;
  result =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (RESULT_TYPE), bytes, FALSE));
  g_variant_get (result, RESULT_TYPE, &job->status, &job->device_name, &job->remark, &job->value,
      &job->low, &job->high, &job->bytes_in, &job->bytes_out, &job->input_index, &counts,
      &job->push_time, &job->cpu_time, &job->device_memory, &job->in_cuda_memory);
  job->counts = counts ? gst_structure_new_from_string (counts) : NULL;
  return TRUE;
}
