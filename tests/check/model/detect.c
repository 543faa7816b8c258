/* gpudetect finds a rectangle where it was drawn, whatever lies between the frame and the model.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scene.h"

#include <gst/controller/gstdirectcontrolbinding.h>
#include <gst/controller/gstinterpolationcontrolsource.h>
#include <string.h>

/* The model's pixel is 3 of the frame's, and its edges are whole. */
#define WIDTH 192
#define HEIGHT 108
#define ONE_PIXEL 3

static const GstVideoRectangle light = { 30, 21, 72, 45 };

static GstVideoRectangle
random_light (void)
{
  return (GstVideoRectangle){ test_random_int (0, 90), test_random_int (0, 50),
    test_random_int (12, 90), test_random_int (12, 50) };
}

static void
check (TestRig *rig, const TestVideo *video, GstVideoRectangle drawn, double tolerance)
{
  g_autoptr (TestImage) image = scene_new (video, drawn);

  test_rig_set_input (rig, video);
  g_autoptr (GstBuffer) output = test_rig_process (rig, test_image_pack (image, TEST_PACK_RANDOM));
  assert_light (output, drawn, tolerance);
}

static void
test_inputs_of_models (void)
{
  REQUIRE_FOLDER (folder);
  const ModelInput inputs[] = { { 0 }, { "1,3,64,64" }, { "4,3,64,96" }, { .type = ONNX_FLOAT16 },
    { "N,64,64,3", ONNX_UINT8, TRUE }, { "N,3,65,67", ONNX_UINT8 }, { "N,1,64,64" },
    { "N,3,H,W" } };
  TestVideo video = test_video ("NV12", WIDTH, HEIGHT);

  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++) {
    Onnx *onnx = model_finder (inputs[i]);

    test_context ("input %zu", i);
    onnx_metadata (onnx, "imgsz", "[64, 96]");
    folder_set_model (folder, onnx);
    g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s", folder);
    check (rig, &video, random_light (), ONE_PIXEL);
    check (rig, &video, (GstVideoRectangle){ 0 }, 0);
    check (rig, &video, random_light (), ONE_PIXEL);
  }
}

static void
test_fits_and_formats (void)
{
  REQUIRE_FOLDER (folder);
  static const char *const settings[] = { "fit=contain", "anchor=top-left", "fit=stretch",
    "fit=contain crop=<20,10,150,90>" };
  static const char *const formats[] = { "I420", "BGRx", "P010_10LE", "GRAY8" };

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s", folder);
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++) {
    TestVideo video = test_video (formats[i], WIDTH - (int) i, HEIGHT + (int) i);

    video.par_n = 4 + (int) i % 2;
    video.par_d = 4;
    test_context ("%s on %s", settings[i], formats[i]);
    test_set (test_rig_element (rig), "%s", settings[i]);
    check (rig, &video, light, ONE_PIXEL + 1);
  }
}

static void
test_crop_meta (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("RGB", WIDTH, HEIGHT);
  GstBuffer *frame = scene_pack (&video, light);

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s", folder);
  test_rig_set_input (rig, &video);
  test_frame_crop (frame, 50, 10, 64, 64);
  g_autoptr (GstBuffer) output = test_rig_process (rig, frame);
  assert_light (output, (GstVideoRectangle){ 50, 21, 52, 45 }, 0);
}

static void
test_caps_with_open_fields (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("I420", WIDTH, HEIGHT);

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) rig =
      test_rig_new ("gpudetect model=%s ! video/x-raw,pixel-aspect-ratio=1/1 ! identity", folder);
  check (rig, &video, light, ONE_PIXEL);
}

static void
send_orientation (TestRig *rig, const char *tag)
{
  g_assert_true (gst_harness_push_event (
      rig->harness, gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, tag, NULL))));
}

/* The model names a box in its picture's top left corner, which is upright. */
static void
test_orientation (void)
{
  REQUIRE_FOLDER (folder);
  static const struct
  {
    const char *tag;
    GstVideoRectangle box;
  } cases[] = {
    { "rotate-0", { 0, 0, 16, 8 } },
    { "rotate-90", { 0, 48, 8, 16 } },
    { "rotate-180", { 48, 56, 16, 8 } },
    { "rotate-270", { 56, 0, 8, 16 } },
    { "flip-rotate-0", { 48, 0, 16, 8 } },
    { "flip-rotate-180", { 0, 56, 16, 8 } },
    { "flip-rotate-90", { 56, 48, 8, 16 } },
    { "flip-rotate-270", { 0, 0, 8, 16 } },
  };
  TestVideo square = test_video ("RGB", 64, 64), wide = test_video ("NV12", WIDTH, HEIGHT);
  g_autoptr (TestImage) blank = scene_new (&square, (GstVideoRectangle){ 0 });
  Onnx *onnx = model_begin ((ModelInput){ 0 });

  model_add_table (onnx, "output0", ONNX_FLOAT32, "N,1,6", (float[]){ 0, 0, 16, 8, 1, 0 }, NULL);
  model_add_names (onnx, "{0: 'corner'}");
  g_autofree char *corner = model_write (folder, "corner.onnx", onnx);
  folder_set_model (folder, model_finder ((ModelInput){ 0 }));

  g_autoptr (TestRig) fixed = test_rig_new ("gpudetect model=%s", corner);
  g_autoptr (TestRig) finder = test_rig_new ("gpudetect model=%s", folder);
  test_rig_set_input (fixed, &square);
  test_rig_set_input (finder, &wide);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    test_context ("%s", cases[i].tag);
    send_orientation (fixed, cases[i].tag);
    g_autoptr (GPtrArray) objects = rig_find (fixed, blank);
    g_assert_cmpuint (objects->len, ==, 1);
    assert_object (objects->pdata[0], "corner", 1, cases[i].box, 0);

    send_orientation (finder, cases[i].tag);
    check (finder, &wide, light, ONE_PIXEL);
  }

  test_set (test_rig_element (fixed), "video-direction=identity");
  g_autoptr (GPtrArray) objects = rig_find (fixed, blank);
  assert_object (objects->pdata[0], "corner", 1, cases[0].box, 0);
}

/* The odd rows have their light elsewhere, as after fast motion. */
static void
test_one_field (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("NV12", WIDTH, HEIGHT);

  video.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  g_autoptr (TestImage) image = scene_new (&video, light);
  g_autoptr (TestImage) later = scene_new (&video, (GstVideoRectangle){ 120, 70, 60, 30 });
  for (int y = 1; y < HEIGHT; y += 2)
    memcpy (
        test_image_at (image, 0, 0, y), test_image_at (later, 0, 0, y), WIDTH * sizeof (double));

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s", folder);
  g_autoptr (GPtrArray) objects = rig_find (rig, image);
  g_assert_cmpuint (objects->len, ==, 1);
  assert_object (objects->pdata[0], "light", 0.9, light, ONE_PIXEL);
}

/* Turns, fields, crops and the pixels' shape at once, with new caps while frames are under way. */
static void
test_all_geometry_at_once (void)
{
  REQUIRE_FOLDER (folder);
  static const char *const tags[] = { "rotate-0", "rotate-90", "rotate-180", "rotate-270",
    "flip-rotate-0", "flip-rotate-90", "flip-rotate-180", "flip-rotate-270" };
  GstVideoRectangle drawn[4 * G_N_ELEMENTS (tags)];

  folder_set_model (folder, model_finder ((ModelInput){ "N,3,256,320" }));
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s batch-size=4", folder);
  for (guint i = 0; i < G_N_ELEMENTS (drawn); i++) {
    TestVideo video = test_video ("NV12", WIDTH + 2 * (int) i, HEIGHT + 4 * (int) (i % 3));

    video.par_n = test_random_int (3, 6);
    video.par_d = 4;
    video.interlace = i % 2 ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : 0;
    drawn[i] = (GstVideoRectangle){ test_random_int (20, 80), test_random_int (20, 50),
      test_random_int (12, 70), test_random_int (12, 40) };

    GstBuffer *frame = scene_pack (&video, drawn[i]);
    if (i % 4 >= 2)
      test_frame_crop (frame, test_random_int (0, 15), test_random_int (0, 15), 160, 93);
    test_rig_set_input (rig, &video);
    send_orientation (rig, tags[i / 4]);
    g_assert_cmpint (test_rig_push (rig, frame), ==, GST_FLOW_OK);
  }
  for (guint i = 0; i < G_N_ELEMENTS (drawn); i++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);

    test_context ("frame %u", i);
    assert_light (output, drawn[i], 2);
  }
}

/* PQ's code 0.49 is 83 cd/m², which in SDR is well above half. */
static void
test_hdr_becomes_sdr (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("P010_10LE", WIDTH, HEIGHT);

  video.matrix = GST_VIDEO_COLOR_MATRIX_BT2020;
  video.range = GST_VIDEO_COLOR_RANGE_16_235;
  video.transfer = GST_VIDEO_TRANSFER_SMPTE2084;
  video.primaries = GST_VIDEO_COLOR_PRIMARIES_BT2020;
  g_autoptr (TestImage) image = scene_new (&video, light);
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    image->planes[0].data[i] = MIN (image->planes[0].data[i], 64 + 429);

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s", folder);
  g_autoptr (GPtrArray) mapped = rig_find (rig, image);
  g_assert_cmpuint (mapped->len, ==, 1);
  test_set (test_rig_element (rig), "tone-map=off");
  g_autoptr (GPtrArray) codes = rig_find (rig, image);
  g_assert_cmpuint (codes->len, ==, 0);
}

static GstVideoRectangle
light_of (guint number)
{
  return (GstVideoRectangle){ (int) number % 50, (int) number % 37, 10, 20 };
}

/* The same buffers come out, in order, each before the events that followed it. */
static void
test_frames_pass_as_they_are (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("GRAY8", 64, 64);
  GstBuffer *sent[40];

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s batch-size=4", folder);
  test_rig_set_input (rig, &video);
  for (guint i = 0; i < G_N_ELEMENTS (sent); i++)
    g_assert_cmpint (test_rig_push (rig, sent[i] = scene_pack (&video, light_of (i))), ==, 0);
  g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_eos ()));
  g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, G_N_ELEMENTS (sent));

  for (guint i = 0; i < G_N_ELEMENTS (sent); i++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);

    g_assert_true (output == sent[i] && gst_buffer_is_writable (output));
    g_assert_true (gst_buffer_is_all_memory_writable (output));
    assert_light (output, light_of (i), 0);
  }
  g_assert_cmpuint (model_stats (test_rig_element (rig), "largest-batch"), <=, 4);
}

static void
test_interval (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("GRAY8", 64, 64);
  /* A discontinuity at 4 and a flush at 8 start the count again. */
  static const guint looked_at[] = { 0, 0, 0, 3, 4, 4, 4, 7, 8, 8 };

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s interval=3", folder);
  guint64 before = model_stats (test_rig_element (rig), "pictures");
  test_rig_set_input (rig, &video);
  for (guint i = 0; i < G_N_ELEMENTS (looked_at); i++) {
    GstBuffer *frame = scene_pack (&video, light_of (i));

    if (i == 4)
      GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_DISCONT);
    if (i == 8)
      rig_flush (rig);
    g_autoptr (GstBuffer) output = test_rig_process (rig, frame);
    assert_light (output, light_of (looked_at[i]), 0);
    g_assert_cmpint (gst_gpu_buffer_get_objects_repeated (output), ==, looked_at[i] != i);
  }
  g_assert_cmpuint (model_stats (test_rig_element (rig), "pictures") - before, ==, 5);
}

/* Frames that are under way keep the threshold and the model that they came with. */
static void
test_changes_while_playing (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("GRAY8", 64, 64);
  g_autoptr (GstControlSource) steps = gst_interpolation_control_source_new ();
  g_autofree char *labels = model_write_text (folder, "labels.txt", "lamp\n");
  g_autofree char *other =
      model_write (folder, "other.onnx", model_finder ((ModelInput){ "1,3,64,64" }));

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s", folder);
  GstObject *element = GST_OBJECT (test_rig_element (rig));
  for (guint i = 0; i < 12; i++)
    gst_timed_value_control_source_set (
        GST_TIMED_VALUE_CONTROL_SOURCE (steps), test_frame_time (i), i % 2 ? 0.95 : 0.9);
  gst_object_add_control_binding (
      element, gst_direct_control_binding_new_absolute (element, "threshold", steps));

  test_rig_set_input (rig, &video);
  for (guint i = 0; i < 12; i++) {
    GstBuffer *frame = scene_pack (&video, light_of (i));

    if (i == 4)
      g_object_set (element, "model", other, NULL);
    if (i == 8)
      g_object_set (element, "labels", labels, NULL);
    GST_BUFFER_PTS (frame) = test_frame_time (i);
    g_assert_cmpint (test_rig_push (rig, frame), ==, GST_FLOW_OK);
  }
  for (guint i = 0; i < 12; i++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);
    g_autoptr (GPtrArray) objects = gst_gpu_buffer_get_detections (output);

    g_assert_cmpuint (objects->len, ==, i % 2 == 0);
    if (objects->len)
      assert_object (objects->pdata[0], i < 8 ? "light" : "lamp", 0.9, light_of (i), 0);
  }
}

static GstBuffer *
make_frame (const TestVideo *video, guint number)
{
  return scene_pack (video, light_of (number));
}

static void
test_seeks_and_restarts (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("GRAY8", 64, 64);
  g_autoptr (GstCaps) caps = test_video_to_caps (&video);

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestElement) pipeline =
      test_pipeline_new ("appsrc name=in ! gpudetect model=%s batch-size=4 ! appsink name=out "
                         "sync=false max-buffers=2",
          folder);
  test_feed_full (pipeline, "in", caps, &video, 1000, make_frame);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint round = 0; round < 12; round++) {
    guint start = test_random_int (0, 900);

    if (round % 5 == 4) {
      test_pipeline_set_state (pipeline, GST_STATE_READY);
      test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
    }
    g_assert_true (gst_element_seek_simple (
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, test_frame_time (start)));
    for (guint i = start; i <= start + round % 4; i++) {
      g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "out");

      g_assert_cmpuint (test_frame_number (gst_sample_get_buffer (sample)), ==, i);
      assert_light (gst_sample_get_buffer (sample), light_of (i), 0);
    }
  }
}

/* Between our elements, and in CUDAMemory, no frame crosses the bus. */
static void
check_stays_on_device (const char *caps)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("RGB", WIDTH, HEIGHT);

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestRig) rig =
      test_rig_new ("gpuconvert ! %s,format=NV12 ! gpudetect model=%s ! gpuresize", caps, folder);
  for (guint i = 0; i < 4; i++)
    check (rig, &video, random_light (), ONE_PIXEL);

  GstElement *element = test_child (rig->bin, "gpudetect");
  g_assert_cmpuint (test_stats (element, "uploads"), ==, 0);
  g_assert_cmpuint (test_stats (test_child (rig->bin, "gpuconvert"), "downloads"), ==, 0);

  g_autoptr (GstStructure) stats = NULL;
  gboolean on_device;
  g_object_get (element, "model-stats", &stats, NULL);
  g_assert_true (gst_structure_get_boolean (stats, "on-device", &on_device));
  g_assert_cmpint (
      on_device, ==, g_str_equal (gst_structure_get_string (stats, "provider"), "cuda"));
  g_assert_cmpuint (test_count_warnings (rig->bin, "runs on the CPU"), ==,
      test_backend_is ("cuda") && !on_device);
  if (on_device)
    g_assert_cmpuint (test_stats (element, "downloads"), ==, 0);
}

static void
test_own_memory (void)
{
  check_stays_on_device ("video/x-raw");
}

static void
test_cuda_memory (void)
{
  if (test_require_cuda ("cudadownload"))
    check_stays_on_device ("video/x-raw(memory:CUDAMemory)");
}

/* As an encoder does, the last element makes its context before ours has left NULL. */
static void
test_context_of_an_encoder (void)
{
  if (!test_require_cuda ("cudadownload"))
    return;

  REQUIRE_FOLDER (folder);
  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  g_autoptr (TestElement) pipeline =
      test_pipeline_new ("videotestsrc pattern=ball num-buffers=3 ! gpuconvert ! "
                         "video/x-raw(memory:CUDAMemory),format=NV12 ! "
                         "gpudetect model=%s ! cudadownload ! fakesink",
          folder);
  g_assert_cmpint (gst_element_set_state (test_child (pipeline, "cudadownload"), GST_STATE_PAUSED),
      ==, GST_STATE_CHANGE_SUCCESS);
  test_pipeline_set_state (pipeline, GST_STATE_READY);

  g_autoptr (GstContext) shared = gst_element_get_context (pipeline, GST_GPU_CONTEXT_TYPE);
  g_autoptr (GstGpuContext) used = gst_gpu_context_from_gst_context (shared);
  g_autoptr (GstGpuContext) primary =
      gst_gpu_context_get_default (gst_gpu_context_get_device (used), NULL);
  g_assert_true (gst_gpu_context_get_handle (used) == gst_gpu_context_get_handle (primary));
  test_pipeline_run (pipeline);
}

TEST_MAIN ({ "inputs-of-models", test_inputs_of_models },
    { "fits-and-formats", test_fits_and_formats, TEST_EACH_BACKEND },
    { "crop-meta", test_crop_meta, TEST_EACH_BACKEND },
    { "caps-with-open-fields", test_caps_with_open_fields, TEST_EACH_BACKEND },
    { "orientation", test_orientation, TEST_EACH_BACKEND },
    { "one-field", test_one_field, TEST_EACH_BACKEND },
    { "all-geometry-at-once", test_all_geometry_at_once, TEST_EACH_BACKEND },
    { "hdr-becomes-sdr", test_hdr_becomes_sdr, TEST_EACH_BACKEND },
    { "frames-pass-as-they-are", test_frames_pass_as_they_are },
    { "interval", test_interval, TEST_EACH_BACKEND },
    { "changes-while-playing", test_changes_while_playing, TEST_EACH_BACKEND },
    { "seeks-and-restarts", test_seeks_and_restarts }, { "own-memory", test_own_memory },
    { "cuda-memory", test_cuda_memory },
    { "context-of-an-encoder", test_context_of_an_encoder, TEST_EACH_BACKEND })
