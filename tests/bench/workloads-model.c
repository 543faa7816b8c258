/* gpudetect and gpuclassify beside ONNX Runtime alone. They need these variables:
 *
 *   GST_GPU_BENCH_DETECTOR, GST_GPU_BENCH_CLASSIFIER  folders with a model.onnx that takes float32
 *                                                     of a fixed size, in batches of any
 *   GST_GPU_BENCH_CLIP                                a raw H.264 stream of 1080p, which is looped
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "model/runtime/session.h"
#include "workloads.h"

#include <math.h>

#define BATCH 16
/* Frames leave a batch at a time, so a window spans many of those. */
#define WINDOW G_TIME_SPAN_SECOND
#define WINDOWS 3
#define PATIENCE (60 * G_TIME_SPAN_SECOND)
#define ROW 4096

typedef struct
{
  GMutex lock;
  GCond counted;
  guint64 frames;
  gint objects;
  guint64 lacking;
} Tally;

static gboolean
is_on_cuda (const BenchJob *job)
{
  return g_str_equal (job->device.backend, "cuda");
}

static const gchar *
get_variable (const gchar *name, GError **error)
{
  if (!g_getenv (name))
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_ABSENT, "%s is not set", name);
  return g_getenv (name);
}

static gboolean
fail (GError **error, const gchar *cause)
{
  g_set_error_literal (error, BENCH_ERROR, BENCH_ERROR_FAILED, cause);
  return FALSE;
}

/* Each has another size on each frame. */
static GstPadProbeReturn
add_objects (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  static gint frames;
  GstBuffer *frame = info->data = gst_buffer_make_writable (info->data);

  for (gint i = 0, n = g_atomic_int_add (&frames, 1) % 1000; i < GPOINTER_TO_INT (count); i++)
    gst_buffer_add_video_region_of_interest_meta (frame, "car", (i * 197 + n * 13) % 1560,
        (i * 89 + n * 7) % 640, 32 + (i * 37 + n * 11) % 320, 32 + (i * 53 + n * 17) % 400);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  g_autoptr (GPtrArray) objects = gst_gpu_buffer_get_detections (info->data);
  Tally *tally = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&tally->lock);

  for (gint i = 0; i < tally->objects; i++)
    tally->lacking += !gst_gpu_detection_get_n_attributes (objects->pdata[i]);
  tally->frames++;
  g_cond_signal (&tally->counted);
  return GST_PAD_PROBE_OK;
}

static GstElement *
make_pipeline (BenchJob *job, Tally *tally, GPtrArray *elements, GError **error)
{
  const gchar *model = get_variable (job->contender->data, error);
  const gchar *clip = model ? get_variable ("GST_GPU_BENCH_CLIP", error) : NULL;
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  g_autofree gchar *chain = g_strdup_printf (
      "multifilesrc name=source loop=true "
      "caps=video/x-h264,stream-format=byte-stream,framerate=30/1 ! h264parse ! %s ! "
      "%s name=ours provider=%s backend=%s device-id=%d batch-size=%d ! fakesink",
      is_on_cuda (job) ? "nvh264dec" : "avdec_h264", job->contender->chain,
      is_on_cuda (job) ? "cuda" : "cpu", job->device.backend, job->device.id, BATCH);

  for (guint s = 0; clip && s < MAX (job->workload->streams, 1); s++) {
    GstElement *bin = gst_parse_bin_from_description_full (
        chain, FALSE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

    if (!bin)
      return NULL;
    gst_bin_add (GST_BIN (pipeline), bin);

    g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (bin), "source");
    GstElement *ours = gst_bin_get_by_name (GST_BIN (bin), "ours");
    g_ptr_array_add (elements, ours);
    g_object_set (source, "location", clip, NULL);
    g_object_set (ours, "model", model, NULL);
    gst_pad_add_probe (ours->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, add_objects,
        GINT_TO_POINTER (tally->objects), NULL);
    gst_pad_add_probe (ours->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, count_frame, tally, NULL);
  }
  return clip ? g_steal_pointer (&pipeline) : NULL;
}

/* Returns when more than `*frames` have come, and updates that. */
static gboolean
wait_for_frames (GstElement *pipeline, Tally *tally, guint64 *frames, GError **error)
{
  for (gint64 end = g_get_monotonic_time () + PATIENCE; g_get_monotonic_time () < end;) {
    g_autoptr (GstMessage) failure = gst_bus_pop_filtered (pipeline->bus, GST_MESSAGE_ERROR);

    if (failure) {
      gst_message_parse_error (failure, error, NULL);
      return FALSE;
    }

    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&tally->lock);
    if (tally->frames > *frames) {
      *frames = tally->frames;
      return TRUE;
    }
    g_cond_wait_until (&tally->counted, &tally->lock, g_get_monotonic_time () + WINDOW / 10);
  }
  return fail (error, "no frame came");
}

/* A window starts and ends as a frame leaves. The first ones see the batches grow. */
static gboolean
time_windows (BenchJob *job, GstElement *pipeline, Tally *tally, GError **error)
{
  guint64 frames = 20 * BATCH;
  gdouble times[WINDOWS];

  if (!wait_for_frames (pipeline, tally, &frames, error))
    return FALSE;
  for (gint w = -1; w < WINDOWS; w++) {
    const gint64 start = g_get_monotonic_time ();
    const guint64 first = frames;

    g_usleep (WINDOW);
    for (gint i = 0; i < 2; i++) {
      if (!wait_for_frames (pipeline, tally, &frames, error))
        return FALSE;
    }
    times[MAX (w, 0)] = (gdouble) (g_get_monotonic_time () - start) / (gdouble) (frames - first);
  }
  bench_job_set_median (job, times, WINDOWS);
  return TRUE;
}

static guint64
get_count (GstElement *element, const gchar *property, const gchar *field)
{
  g_autoptr (GstStructure) stats = NULL;

  g_object_get (element, property, &stats, NULL);
  return g_value_get_uint64 (gst_structure_get_value (stats, field));
}

static gboolean
check_run (BenchJob *job, GPtrArray *elements, Tally *tally, GError **error)
{
  guint64 uploads = 0, frames = 0,
          pictures = get_count (elements->pdata[0], "model-stats", "pictures");

  for (guint s = 0; s < elements->len; s++) {
    uploads += get_count (elements->pdata[s], "stats", "uploads");
    frames += get_count (elements->pdata[s], "stats", "frames");
  }
  job->remark = g_strdup_printf ("%.1f pictures in a run, %" G_GUINT64_FORMAT " uploads",
      (gdouble) pictures / (gdouble) get_count (elements->pdata[0], "model-stats", "runs"),
      uploads);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&tally->lock);
  if (2 * pictures < frames)
    return fail (error, "the streams do not share one model");
  return (!uploads || !is_on_cuda (job) || fail (error, "frames were uploaded")) &&
      (!tally->lacking || fail (error, "an object has no class"));
}

static gboolean
measure_elements (BenchJob *job, GError **error)
{
  g_autoptr (GPtrArray) elements = g_ptr_array_new_with_free_func (gst_object_unref);
  Tally tally = { .objects = job->workload->objects };
  g_autoptr (GstElement) pipeline = make_pipeline (job, &tally, elements, error);

  if (!pipeline)
    return FALSE;
  g_mutex_init (&tally.lock);
  g_cond_init (&tally.counted);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  gboolean ok =
      time_windows (job, pipeline, &tally, error) && check_run (job, elements, &tally, error);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_cond_clear (&tally.counted);
  g_mutex_clear (&tally.lock);
  return ok;
}

/* The peer goes through the library's thin wrapper of the C API, and nothing else of ours. */
typedef struct
{
  GstGpuSession *session;
  GstGpuStream *stream;
  GstGpuOperand *operands;
} Alone;

static gboolean
run_alone (gpointer data, guint batches, GError **error)
{
  const Alone *alone = data;
  GstGpuOperand *outputs = alone->operands + 1;
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < batches; i++) {
    ok = gst_gpu_session_queue (alone->session, alone->operands, outputs, 1, error);
    gst_gpu_session_release (alone->session, alone->operands, outputs);
  }
  return ok && gst_gpu_stream_wait (alone->stream, error);
}

/* Gives the operand memory with noise in it, since zeros would let the card run cooler. */
static gboolean
place (BenchJob *job, GstGpuOperand *operand, GPtrArray *owned, GError **error)
{
  const gint rows = (gint) (operand->info.size / (ROW * sizeof (gfloat))) + 1;
  g_autofree gfloat *noise = g_new (gfloat, (gsize) rows * ROW);
  GstGpuImageInfo info;

  for (gsize i = 0; i < (gsize) rows * ROW; i++)
    noise[i] = (gfloat) (i * 2654435761U % 1021) / 255 - 2;
  if (!is_on_cuda (job)) {
    g_ptr_array_add (owned, operand->data = g_steal_pointer (&noise));
    return TRUE;
  }

  GstGpuImage *image =
      gst_gpu_image_info_init (&info, gst_gpu_format_from_name ("GRAY_F32LE"), ROW, rows, error)
      ? gst_gpu_image_new_continuous (job->device.context, &info, error)
      : NULL;
  if (!image)
    return FALSE;
  g_ptr_array_add (owned, image);
  operand->data = gst_gpu_image_get_handle (image);
  return gst_gpu_image_upload (image, noise, info.size, &info, NULL, error);
}

static gboolean
time_alone (BenchJob *job, GstGpuSession *session, GstGpuStream *stream, GError **error)
{
  g_autoptr (GPtrArray) owned = g_ptr_array_new_with_free_func (
      is_on_cuda (job) ? (GDestroyNotify) gst_gpu_image_unref : g_free);
  g_autofree GstGpuOperand *operands = g_new0 (GstGpuOperand, 1 + session->n_outputs);
  const GstGpuTensorInfo *input = &session->inputs->info;
  const guint frames = BATCH / MAX (job->workload->objects, 1);
  Alone alone = { session, stream, operands };
  gdouble times[WINDOWS];

  if (session->n_inputs != 1 || input->bits != 32 || input->rank != 4 || input->shape[2] < 1 ||
      input->shape[3] < 1)
    return fail (error, "the model does not take one picture of float32, of a fixed size");
  operands->info = gst_gpu_shape_with_batch (input, BATCH);

  gboolean ok = place (job, operands, owned, error) &&
      gst_gpu_session_run (session, operands, operands + 1, error);
  gst_gpu_session_release (session, operands, operands + 1);
  for (gsize i = 0; ok && i < session->n_outputs; i++)
    ok = place (job, &operands[1 + i], owned, error);

  /* The first window finds how many batches fill one. */
  for (gint w = -1, batches = 8; ok && w < WINDOWS; w++) {
    const gint64 start = g_get_monotonic_time ();

    ok = run_alone (&alone, batches, error);
    gdouble each = (gdouble) (g_get_monotonic_time () - start) / batches;
    times[MAX (w, 0)] = each / frames;
    batches = (gint) ceil (WINDOW / each);
  }
  if (ok)
    bench_job_set_median (job, times, WINDOWS);
  return ok;
}

static gboolean
measure_runtime (BenchJob *job, GError **error)
{
  const gchar *folder = get_variable (job->contender->data, error);
  const GstGpuRuntime *runtime = folder ? gst_gpu_runtime_open (NULL, error) : NULL;
  g_autoptr (GstGpuStream) stream =
      runtime ? gst_gpu_stream_new (job->device.context, error) : NULL;

  if (!stream)
    return FALSE;

  g_autofree gchar *file = g_build_filename (folder, "model.onnx", NULL);
  GstGpuProvider provider = { "cpu" };
  if (is_on_cuda (job))
    provider = (GstGpuProvider){ "cuda", NULL, job->device.id, gst_gpu_stream_get_handle (stream) };

  g_autoptr (GstGpuSession) session = gst_gpu_session_new (runtime, file, &provider, error);
  return session && time_alone (job, session, stream, error);
}

/* clang-format off */
#define MODEL_ROW(element, properties, variable, share) BENCH_FLAG_FRESH_PROCESS, \
  .input = NV12_1080P, .output = NV12_1080P, .unit = "us", .contenders = { \
    { element, element properties, .measure = measure_elements, .data = (variable) }, \
    { "ONNX Runtime alone", .measure = measure_runtime, .data = (variable), .target = (share) } }

const BenchWorkload bench_model_workloads[] = {
  { "model-detect", "A detector behind 14 H.264 decoders, in batches of 16, for each frame",
    MODEL_ROW ("gpudetect", "", "GST_GPU_BENCH_DETECTOR", 0.9), .streams = 14 },
  { "model-classify", "A classifier on 16 objects of each frame, behind one decoder",
    MODEL_ROW ("gpuclassify", " threshold=0", "GST_GPU_BENCH_CLASSIFIER", 0.85), .objects = BATCH },
  { NULL },
};
/* clang-format on */
