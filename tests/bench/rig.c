/* Builds a contender's chain and drives it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

static gboolean
has_property (GstElement *element, const gchar *name)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (element), name) != NULL;
}

static gboolean
is_ours (GstElement *element)
{
  return has_property (element, "backend") && has_property (element, "memory-mode");
}

/* A context of its own would take a stock element longer to make than a sweep's case takes. */
static void
share_cuda_context (GstElement *element, GstGpuContext *ours)
{
  g_autoptr (GstQuery) query = gst_query_new_context ("gst.cuda.context");
  GstContext *context;

  if (gst_gpu_element_answer_context_query (element, query, ours, GST_GPU_BACKEND_AUTO, -1)) {
    gst_query_parse_context (query, &context);
    gst_element_set_context (element, context);
  }
}

static void
configure (GstElement *element, const BenchJob *job)
{
  const BenchDevice *device = &job->device;

  if (is_ours (element)) {
    gst_util_set_object_arg (G_OBJECT (element), "backend", device->backend);
    g_object_set (element, "device-id", device->id, NULL);
    if (job->options->memory_mode)
      gst_util_set_object_arg (G_OBJECT (element), "memory-mode", job->options->memory_mode);
  } else if (has_property (element, "n-threads")) {
    g_object_set (element, "n-threads", device->threads, NULL);
  } else if (has_property (element, "cuda-device-id") && g_str_equal (device->backend, "cuda")) {
    g_object_set (element, "cuda-device-id", device->id, NULL);
    if (job->workload->flags & BENCH_FLAG_SWEPT)
      share_cuda_context (element, device->context);
  }
}

/* Sets @error from the bus, if an element has posted one. */
static gboolean
pop_error (BenchRig *rig, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (rig->pipeline);
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  g_autoptr (GError) cause = NULL;

  if (!message)
    return FALSE;
  gst_message_parse_error (message, &cause, NULL);
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "%s: %s", GST_MESSAGE_SRC_NAME (message),
      cause->message);
  return TRUE;
}

static gboolean
fail (BenchRig *rig, const gchar *symptom, GError **error)
{
  if (!pop_error (rig, error))
    g_set_error_literal (error, BENCH_ERROR, BENCH_ERROR_FAILED, symptom);
  return FALSE;
}

static gboolean
set_state (BenchRig *rig, GstState state, GError **error)
{
  return gst_element_set_state (rig->pipeline, state) != GST_STATE_CHANGE_FAILURE ||
      fail (rig, "the chain does not start", error);
}

static GstElement *
parse_chain (const gchar *chain, GError **error)
{
  g_autoptr (GstParseContext) context = gst_parse_context_new ();
  g_autofree gchar *description = g_strdup_printf ("pipeline.( %s )", chain);
  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) missing = NULL;
  GstElement *pipeline =
      gst_parse_launch_full (description, context, GST_PARSE_FLAG_FATAL_ERRORS, &cause);

  if (pipeline)
    return gst_object_ref_sink (pipeline);
  missing = gst_parse_context_get_missing_elements (context);
  if (missing)
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_ABSENT, "no element %s", missing[0]);
  else
    g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}

BenchRig *
bench_rig_new (BenchJob *job, GError **error)
{
  g_autoptr (BenchRig) rig = g_new0 (BenchRig, 1);
  g_autoptr (GstPad) pad = NULL;

  rig->job = job;
  rig->feeds = g_ptr_array_new_with_free_func ((GDestroyNotify) bench_feed_free);
  rig->pipeline = parse_chain (job->contender->chain, error);
  if (!rig->pipeline) {
    /* Only a peer may be absent. */
    if (error && !bench_job_is_peer (job) && (*error)->domain == BENCH_ERROR)
      (*error)->code = BENCH_ERROR_FAILED;
    return NULL;
  }
  for (GList *item = GST_BIN_CHILDREN (rig->pipeline); item; item = item->next) {
    configure (item->data, job);
    for (guint i = 0; !item->prev && i < job->contender->inputs; i++)
      gst_object_unref (gst_element_request_pad_simple (item->data, "sink_%u"));
  }

  pad = gst_bin_find_unlinked_pad (GST_BIN (rig->pipeline), GST_PAD_SRC);
  rig->drain = bench_drain_new (job, pad, error);
  return rig->drain && set_state (rig, GST_STATE_READY, error) ? g_steal_pointer (&rig) : NULL;
}

void
bench_rig_free (BenchRig *rig)
{
  if (rig->pipeline)
    gst_element_set_state (rig->pipeline, GST_STATE_NULL);
  g_ptr_array_unref (rig->feeds);
  g_clear_pointer (&rig->drain, bench_drain_free);
  gst_clear_object (&rig->pipeline);
  g_free (rig);
}

/* Passes over textoverlay's pad for text, which stays unlinked. */
static GstPad *
find_free_input (GstElement *pipeline)
{
  for (GList *child = GST_BIN_CHILDREN (pipeline); child; child = child->next) {
    for (GList *pad = GST_ELEMENT (child->data)->sinkpads; pad; pad = pad->next) {
      if (!gst_pad_is_linked (pad->data) && !g_str_equal (GST_PAD_NAME (pad->data), "text_sink"))
        return gst_object_ref (pad->data);
    }
  }
  return NULL;
}

/* @frames is for bench_feed_new(). */
gboolean
bench_rig_start (BenchRig *rig, guint frames, GError **error)
{
  if (!set_state (rig, GST_STATE_PLAYING, error))
    return FALSE;

  for (;;) {
    g_autoptr (GstPad) pad = find_free_input (rig->pipeline);
    g_autoptr (GError) cause = NULL;
    BenchFeed *feed;

    if (!pad)
      return rig->feeds->len > 0 || fail (rig, "the chain has no free sink pad", error);
    feed = bench_feed_new (rig->job, pad, frames, &cause);
    if (!feed)
      return fail (rig, cause->message, error);
    g_ptr_array_add (rig->feeds, feed);
  }
}

/* Returns when every round has left the chain's queues and the device has finished it. */
static gboolean
finish (BenchRig *rig, GError **error)
{
  while (bench_drain_get_count (rig->drain) < rig->rounds) {
    if (pop_error (rig, error))
      return FALSE;
    g_thread_yield ();
  }
  return bench_drain_wait_for_device (rig->drain, error);
}

gboolean
bench_rig_push (BenchRig *rig, GError **error)
{
  for (guint i = 0; i < rig->feeds->len; i++) {
    GstFlowReturn flow = bench_feed_push (rig->feeds->pdata[i]);

    if (flow != GST_FLOW_OK)
      return fail (rig, gst_flow_get_name (flow), error);
  }
  rig->rounds++;
  return TRUE;
}

gboolean
bench_rig_run (BenchRig *rig, guint rounds, GError **error)
{
  for (guint round = 0; round < rounds; round++) {
    if (!bench_rig_push (rig, error))
      return FALSE;
  }
  return finish (rig, error);
}

gboolean
bench_rig_take_output (BenchRig *rig, GError **error)
{
  g_autoptr (GBytes) output = NULL;
  BenchJob *job = rig->job;
  gsize size;

  g_assert (rig->feeds->len > 0);
  for (guint i = 0; i < rig->feeds->len; i++) {
    GstFlowReturn flow = bench_feed_push_known (rig->feeds->pdata[i], &job->input_index);

    if (flow != GST_FLOW_OK)
      return fail (rig, gst_flow_get_name (flow), error);
  }
  rig->rounds++;
  if (!finish (rig, error) || !(output = bench_drain_read (rig->drain, &size, error)))
    return FALSE;

  if (job->output)
    return g_bytes_equal (job->output, output) || fail (rig, "the streams' outputs differ", error);
  job->bytes_in = bench_feed_get_frame_size (rig->feeds->pdata[0]);
  job->bytes_out = size / rig->feeds->len;
  job->output = g_steal_pointer (&output);
  return TRUE;
}

guint64
bench_rig_count (BenchRig *rig, const gchar *name)
{
  guint64 sum = 0;

  for (GList *item = GST_BIN_CHILDREN (rig->pipeline); item; item = item->next) {
    g_autoptr (GstStructure) stats = NULL;

    if (is_ours (item->data)) {
      g_object_get (item->data, "stats", &stats, NULL);
      sum += g_value_get_uint64 (gst_structure_get_value (stats, name));
    }
  }
  return sum;
}
