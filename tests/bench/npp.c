/* Runs and times a peer's calls of NPP.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "npp.h"

#define OUTPUTS 2 /* as many as a pipeline's sink makes its pool alternate between */

static gboolean
describe_device (Context *context, const BenchCuda *cuda, gint ordinal, GError **error)
{
  gint shared_memory = 0;
  const struct
  {
    gint attribute; /* a CUdevice_attribute */
    gint *value;
  } queries[] = { { 1, &context->threads_per_block }, { 8, &shared_memory },
    { 16, &context->multiprocessors }, { 39, &context->threads_per_multiprocessor },
    { 75, &context->major }, { 76, &context->minor } };

  for (guint i = 0; i < G_N_ELEMENTS (queries); i++) {
    if (!BENCH_CUDA_CALL (
            error, cuda->DeviceGetAttribute (queries[i].value, queries[i].attribute, cuda->device)))
      return FALSE;
  }
  context->shared_memory_per_block = shared_memory;
  context->device = ordinal;
  context->stream = cuda->stream;
  context->stream_flags = BENCH_CUDA_STREAM_NON_BLOCKING;
  return TRUE;
}

gboolean
bench_npp_open (BenchNpp *npp, BenchJob *job, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (job->workload->input);

  gst_video_info_from_caps (&npp->info, caps);
  npp->length = bench_noise_count_frames (job, npp->info.size);
  npp->cuda = bench_cuda_open (&job->device, error);
  return npp->cuda && describe_device (&npp->context, npp->cuda, job->device.id, error);
}

static guint8 *
frame_at (BenchNpp *npp, guint index)
{
  return npp->frames + index % npp->length * npp->info.size;
}

static guint8 *
output_at (BenchNpp *npp, guint index)
{
  return npp->outputs + index % OUTPUTS * npp->output_size;
}

static gboolean
copy_and_wait (BenchNpp *npp, gpointer to, gconstpointer from, gsize size, GError **error)
{
  const BenchCuda *cuda = npp->cuda;

  return BENCH_CUDA_CALL (error, cuda->MemcpyAsync (to, from, size, cuda->stream)) &&
      BENCH_CUDA_CALL (error, cuda->StreamSynchronize (cuda->stream));
}

static gboolean
upload_frames (BenchNpp *npp, GError **error)
{
  g_autoptr (GBytes) noise = bench_noise_new (npp->info.size);

  for (guint i = 0; i < npp->length; i++) {
    g_autoptr (GBytes) frame = bench_noise_get_frame (noise, i);

    if (!copy_and_wait (
            npp, frame_at (npp, i), g_bytes_get_data (frame, NULL), npp->info.size, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
run_frames (gpointer data, guint frames, GError **error)
{
  BenchNpp *npp = data;

  for (guint i = 0; i < frames; i++, npp->done++) {
    if (!npp->make (npp, frame_at (npp, npp->done), output_at (npp, npp->done), error))
      return FALSE;
  }
  return BENCH_CUDA_CALL (error, npp->cuda->StreamSynchronize (npp->cuda->stream));
}

static gboolean
take_output (BenchNpp *npp, BenchJob *job, GError **error)
{
  gpointer output = g_malloc (npp->output_size);

  job->output = g_bytes_new_take (output, npp->output_size);
  job->input_index = (npp->done - 1) % npp->length;
  job->bytes_in = npp->info.size;
  job->bytes_out = npp->output_size;
  return copy_and_wait (npp, output, output_at (npp, npp->done - 1), npp->output_size, error);
}

gboolean
bench_npp_measure (BenchNpp *npp, BenchJob *job, GError **error)
{
  const BenchCuda *cuda = npp->cuda;
  const gsize ring_size = npp->length * npp->info.size;
  const gsize size = ring_size + OUTPUTS * npp->output_size + npp->scratch_size;
  gpointer memory;

  if (!BENCH_CUDA_CALL (error, cuda->MemAlloc (&memory, size)))
    return FALSE;
  npp->frames = memory;
  npp->outputs = npp->frames + ring_size;
  npp->scratch = npp->outputs + OUTPUTS * npp->output_size;

  const gboolean done =
      BENCH_CUDA_CALL (error, cuda->MemsetD8Async (memory, 0, size, cuda->stream)) &&
      upload_frames (npp, error) && run_frames (npp, npp->length, error) &&
      bench_time (job, run_frames, npp, error) && take_output (npp, job, error);
  cuda->MemFree (memory);
  return done;
}

/* A status above 0 is only a warning. */
gboolean
bench_npp_check (gint status, const gchar *step, GError **error)
{
  if (status < 0)
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "NPP's %s: status %d", step, status);
  return status >= 0;
}
