/* Streams share a model and its batches, and nothing else. A rig's upstream is live.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scene.h"

#define STREAMS 16
/* Frames wait for each other, however slow the machine is. */
#define PATIENT "batch-timeout=60000000000"
/* ThreadSanitizer cannot see how the runtime's own threads are ordered. */
#define ONE_THREAD "provider-options=o,threads=1"

static GstVideoRectangle
light_of (guint number)
{
  return (GstVideoRectangle){ (int) number % 50, (int) number % 37, 10, 20 };
}

static TestRig *
stream_new (const Folder *folder, const char *properties)
{
  TestRig *rig = test_rig_new ("gpudetect model=%s " ONE_THREAD " %s", folder, properties);
  TestVideo video = test_video ("GRAY8", 64, 64);

  test_rig_set_input (rig, &video);
  return rig;
}

static GstFlowReturn
push_light (TestRig *rig, GstVideoRectangle light)
{
  TestVideo video = test_video ("GRAY8", 64, 64);

  return test_rig_push (rig, scene_pack (&video, light));
}

static void
push (TestRig *rig, guint number)
{
  g_assert_cmpint (push_light (rig, light_of (number)), ==, GST_FLOW_OK);
}

static void
expect (TestRig *rig, guint number)
{
  g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);

  test_assert_no_error (rig->bin);
  assert_light (output, light_of (number), 0);
}

static void
test_one_batch (void)
{
  REQUIRE_FOLDER (folder);
  g_autofree char *file = model_write (folder, "model.onnx", model_finder ((ModelInput){ 0 }));
  TestRig *rigs[STREAMS];

  for (guint s = 0; s < STREAMS; s++)
    rigs[s] = stream_new (s % 2 ? folder : file, "batch-size=32 " PATIENT);
  /* Each has tried the model once, and all count in one place. */
  GstElement *first = test_rig_element (rigs[0]);
  g_assert_cmpuint (model_stats (first, "runs"), ==, STREAMS);

  for (guint round = 0; round < 3; round++) {
    for (guint s = 0; s < STREAMS; s++)
      push (rigs[s], round + 3 * s);
    for (guint s = 0; s < STREAMS; s++)
      expect (rigs[s], round + 3 * s);
  }
  g_assert_cmpuint (model_stats (first, "runs"), ==, STREAMS + 3);
  g_assert_cmpuint (model_stats (first, "largest-batch"), ==, STREAMS);

  /* The last does not wait for those that have gone. */
  push (rigs[0], 5);
  for (guint s = 1; s < STREAMS; s++)
    test_rig_free (rigs[s]);
  expect (rigs[0], 5);
  test_rig_free (rigs[0]);
}

/* Ultralytics' nms=True gives zeros for the pictures beyond its export's batch. */
static void
test_batch_of_an_export (void)
{
  REQUIRE_FOLDER (folder);
  Onnx *onnx = model_finder ((ModelInput){ 0 });
  TestRig *rigs[4];

  onnx_metadata (onnx, "args", "{'batch': 2, 'dynamic': True, 'nms': True}");
  onnx_metadata (onnx, "batch", "2");
  folder_set_model (folder, onnx);
  for (guint s = 0; s < G_N_ELEMENTS (rigs); s++)
    rigs[s] = stream_new (folder, "batch-size=8 " PATIENT);
  for (guint s = 0; s < G_N_ELEMENTS (rigs); s++)
    push (rigs[s], s);
  for (guint s = 0; s < G_N_ELEMENTS (rigs); s++)
    expect (rigs[s], s);
  g_assert_cmpuint (model_stats (test_rig_element (rigs[0]), "largest-batch"), ==, 2);
  for (guint s = 0; s < G_N_ELEMENTS (rigs); s++)
    test_rig_free (rigs[s]);
}

static void
test_sizes_that_differ (void)
{
  REQUIRE_FOLDER (folder);

  folder_set_model (folder, model_finder ((ModelInput){ "N,3,H,W" }));
  g_autoptr (TestRig) square = stream_new (folder, "batch-size=4 width=64 height=64");
  g_autoptr (TestRig) wide = stream_new (folder, "batch-size=4 width=96 height=64");
  for (guint i = 0; i < 8; i++) {
    push (square, i);
    push (wide, i + 20);
    expect (square, i);
    expect (wide, i + 20);
  }
}

static void
test_flush (void)
{
  REQUIRE_FOLDER (folder);

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) a = stream_new (folder, "batch-size=8 " PATIENT);
  g_autoptr (TestRig) b = stream_new (folder, "batch-size=8 " PATIENT);
  g_autoptr (TestRig) c = stream_new (folder, "batch-size=8 " PATIENT);
  push (a, 1);
  push (b, 2);
  rig_flush (a);
  push (c, 3);
  push (a, 4);
  expect (b, 2);
  expect (c, 3);
  expect (a, 4);
}

static void
test_failure (void)
{
  REQUIRE_FOLDER (folder);
  static const char *const shapes[] = { "N,3,64,64", "4,3,64,64" };

  for (gsize s = 0; s < G_N_ELEMENTS (shapes); s++) {
    folder_set_model (folder, model_finder ((ModelInput){ shapes[s] }));
    g_autoptr (TestRig) good = stream_new (folder, "batch-size=8 " PATIENT);
    g_autoptr (TestRig) bad = stream_new (folder, "batch-size=8 interval=2 " PATIENT);

    /* The second frame would repeat the answer that fails, and it lies in the batch's second slot.
     */
    push (good, 1);
    g_assert_cmpint (push_light (bad, (GstVideoRectangle){ 0, 0, 64, 64 }), ==, GST_FLOW_OK);
    push_light (bad, light_of (2));
    expect (good, 1);
    test_expect_error (bad->bin, "model.onnx: it failed on images: float32 [");
    g_assert_cmpint (push_light (bad, light_of (3)), ==, GST_FLOW_ERROR);
    g_assert_true (gst_harness_push_event (bad->harness, gst_event_new_eos ()));
    g_assert_cmpuint (gst_harness_buffers_received (bad->harness), ==, 0);

    test_set (test_rig_element (good), "batch-timeout=0");
    push (good, 4);
    expect (good, 4);
    rig_flush (bad);
    test_set (test_rig_element (bad), "batch-timeout=0");
    push (bad, 5);
    expect (bad, 5);
  }
}

/* One neighbour sends nothing, one's sink takes nothing, and one sends all that it can. */
static void
test_none_starves (void)
{
  REQUIRE_FOLDER (folder);

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) silent = stream_new (folder, "");
  g_autoptr (TestElement) others = test_pipeline_new (
      "videotestsrc pattern=ball ! gpudetect model=%s " ONE_THREAD " ! appsink max-buffers=1 "
      "videotestsrc pattern=ball ! gpudetect model=%s " ONE_THREAD " ! fakesink",
      folder, folder);
  test_pipeline_set_state (others, GST_STATE_PLAYING);

  g_autoptr (TestRig) rig = stream_new (folder, "batch-size=4");
  for (guint i = 0; i < 30; i++) {
    push (rig, i);
    expect (rig, i);
  }
  g_assert_cmpuint (model_stats (test_rig_element (silent), "pictures"), >, 4 + 30);
  test_assert_no_error (others);
}

static void
test_latency (void)
{
  REQUIRE_FOLDER (folder);

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) rig = stream_new (folder, "");
  gst_harness_set_upstream_latency (rig->harness, 5 * GST_MSECOND);
  g_assert_cmpuint (gst_harness_query_latency (rig->harness), ==, 15 * GST_MSECOND);

  /* A pipeline asks again only when it is told to. */
  g_autoptr (GstBus) bus = gst_element_get_bus (rig->bin);
  TestVideo video = test_video ("RGB", 64, 64);
  test_rig_set_input (rig, &video);
  for (int frame = 0; frame < 3; frame++) {
    if (frame == 1)
      test_set (test_rig_element (rig), "batch-timeout=20000000");
    gst_buffer_unref (test_rig_process (rig, test_frame_new_numbered (&video, frame)));

    g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_LATENCY);
    g_assert_cmpint (message != NULL, ==, frame == 1);
  }
  g_assert_cmpuint (gst_harness_query_latency (rig->harness), ==, 25 * GST_MSECOND);
}

/* GST_GPU_TEST_FRAMES=108000 is an hour of video. The light jumps, so tracks begin and end. */
static void
test_level_memory (void)
{
  REQUIRE_FOLDER (folder);
  const guint frames = test_variable ("GST_GPU_TEST_FRAMES", 3000);
  gint64 least = G_MAXINT64;
  guint64 tracks = 0;

  if (test_is_instrumented ()) {
    test_skip ("a sanitizer's memory hides the process's");
    return;
  }
  g_autofree char *finder = model_write (folder, "finder/a.onnx", model_finder ((ModelInput){ 0 }));
  g_autofree char *labels = model_write_text (folder, "labels.txt", "a\nb\nc\n");
  folder_set_model (folder, model_meter ((ModelInput){ 0 }));
  g_autoptr (TestRig) rig =
      test_rig_new ("gpudetect model=%s ! gputrack ! "
                    "gpuclassify model=%s labels=%s mean=<0> threshold=0 interval=5",
          finder, folder, labels);
  TestVideo video = test_video ("GRAY8", 64, 64);

  test_rig_set_input (rig, &video);
  for (guint i = 0; i < frames; i++) {
    /* Memory that is given back once must not hide a later rise. */
    if (i >= frames / 3 && i % 100 == 0)
      least = MIN (least, test_resident_bytes ());
    push (rig, i);

    g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);
    g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (output);
    const GstGpuObject *object = (const GstGpuObject *) objects->data;

    test_assert_no_error (rig->bin);
    assert_light (output, light_of (i), 0);
    tracks = MAX (tracks, object->has_track ? object->track : 0);
  }

  gint64 growth = test_resident_bytes () - least;
  test_note ("resident memory grew by %" G_GINT64_FORMAT " KiB, with %" G_GUINT64_FORMAT " tracks",
      growth >> 10, tracks);
  g_assert_cmpuint (tracks, >, frames / 100);
  g_assert_cmpint (growth, <, 4 << 20);
}

static gint stop_cancelling;

static gpointer
keep_cancelling (gpointer predictor)
{
  while (!g_atomic_int_get (&stop_cancelling)) {
    gst_gpu_predictor_cancel (predictor);
    g_usleep (10);
  }
  return NULL;
}

/* Another decoder means a trial run, which a seek at that moment must not make fail. */
static void
configure_during_flushes (GstGpuPredictor *predictor)
{
  g_autoptr (GstStructure) chosen = gst_structure_from_string ("s,decoder=yolo", NULL);
  g_autoptr (GError) error = NULL;

  g_atomic_int_set (&stop_cancelling, FALSE);
  GThread *thread = g_thread_new ("flushes", keep_cancelling, predictor);
  for (guint i = 0; i < 100 && !error; i++)
    gst_gpu_predictor_configure (predictor, i % 2 ? NULL : chosen, &error);
  g_atomic_int_set (&stop_cancelling, TRUE);
  g_thread_join (thread);
  g_assert_no_error (error);
}

static void
test_library (void)
{
  REQUIRE_FOLDER (folder);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstStructure) options = gst_structure_from_string ("o,threads=1", NULL);
  g_autoptr (GstStructure) settings =
      gst_structure_from_string ("s,fit=stretch,threshold=0.2", NULL);
  TestVideo video = test_video ("GRAY8", 128, 64);
  g_autoptr (GstBuffer) frame = scene_pack (&video, (GstVideoRectangle){ 70, 8, 20, 30 });
  GstGpuImageInfo info;

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (GstGpuContext) context = gst_gpu_context_get_default (
      gst_gpu_device_find (
          test_backend_is ("cuda") ? GST_GPU_BACKEND_CUDA : GST_GPU_BACKEND_OPENCL, -1, NULL),
      NULL);
  g_autoptr (GstGpuWorker) worker = gst_gpu_worker_new (context, GST_GPU_MEMORY_MODE_AUTO, NULL);
  g_autoptr (GstGpuModel) model =
      gst_gpu_model_open (context, folder, NULL, "CPU", options, &error);
  g_autoptr (GstGpuModel) again =
      gst_gpu_model_open (context, folder, NULL, "CPUExecutionProvider", options, &error);
  g_assert_no_error (error);
  g_assert_true (model == again);

  g_autoptr (GstGpuPredictor) predictor =
      gst_gpu_predictor_new (model, worker, GST_GPU_TASK_DETECT, NULL, settings, &error);
  g_assert_true (
      gst_gpu_image_info_init (&info, gst_gpu_format_from_name ("GRAY8"), 128, 64, NULL));
  GstGpuImage *image = gst_gpu_worker_map (worker, frame, &info, GST_MAP_READ, NULL);
  g_autoptr (GstGpuPrediction) prediction =
      gst_gpu_predictor_start (predictor, image, NULL, 0, GST_VIDEO_ORIENTATION_90R, &error);
  g_assert_no_error (error);
  g_assert_null (gst_gpu_predictor_start (
      predictor, image, (int[]){ 100, 0, 64, 64 }, 4, GST_VIDEO_ORIENTATION_IDENTITY, NULL));
  g_assert_true (gst_gpu_worker_drain (worker, NULL));

  g_autoptr (GPtrArray) objects = gst_gpu_prediction_finish (prediction, NULL);
  g_assert_cmpuint (objects->len, ==, 1);
  assert_object (objects->pdata[0], "light", 0.9, (GstVideoRectangle){ 70, 8, 20, 30 }, 1e-6);
  g_assert_null (gst_gpu_prediction_finish (prediction, NULL));

  configure_during_flushes (predictor);
  gst_structure_set (settings, "treshold", G_TYPE_DOUBLE, 0.5, NULL);
  g_assert_false (gst_gpu_predictor_configure (predictor, settings, &error));
  g_assert_true (g_str_has_suffix (error->message, "there is no setting treshold"));

  /* A file that has changed is another model. */
  folder_set_model (folder, model_meter ((ModelInput){ 0 }));
  g_autoptr (GstGpuModel) newer = gst_gpu_model_open (context, folder, NULL, "cpu", options, NULL);
  g_assert_true (newer && newer != model);
}

TEST_MAIN ({ "one-batch", test_one_batch },
    { "batch-of-an-export", test_batch_of_an_export, TEST_EACH_BACKEND },
    { "sizes-that-differ", test_sizes_that_differ, TEST_EACH_BACKEND },
    { "flush", test_flush, TEST_EACH_BACKEND }, { "failure", test_failure, TEST_EACH_BACKEND },
    { "none-starves", test_none_starves, TEST_EACH_BACKEND },
    { "latency", test_latency, TEST_EACH_BACKEND },
    { "level-memory", test_level_memory, TEST_EACH_BACKEND },
    { "library", test_library, TEST_EACH_BACKEND })
