/* Properties that follow a GstControlSource, and properties that are unusable for a while.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "batch/batcher.h"
#include "draw/canvas.h"
#include "model/scene.h"
#include "warp/case.h"

#include <cairo.h>
#include <gst/controller/controller.h>

/* A ramp takes this many steps, from one frame to the next. */
#define N_STEPS 8
#define STEP (GST_SECOND / 4)

/* Timestamps, stream time and running time all differ, by more than a ramp's length. */
#define FIRST_PTS (20 * GST_SECOND)
#define FIRST_STREAM_TIME (10 * GST_SECOND)

static void
bind_ramp (GstElement *element, const char *property, GstClockTime start, double from, double to)
{
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();
  GstTimedValueControlSource *points = GST_TIMED_VALUE_CONTROL_SOURCE (source);

  g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (points, start, from);
  gst_timed_value_control_source_set (points, start + N_STEPS * STEP, to);
  g_assert_true (gst_object_add_control_binding (GST_OBJECT (element),
      gst_direct_control_binding_new_absolute (GST_OBJECT (element), property, source)));
}

static void
start_ramp (TestRig *rig, const TestVideo *video, const char *property, double from, double to)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = FIRST_PTS;
  segment.time = FIRST_STREAM_TIME;
  bind_ramp (test_rig_element (rig), property, FIRST_STREAM_TIME, from, to);
  test_rig_set_input (rig, video);
  g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_segment (&segment)));
}

static TestImage *
process_step (TestRig *rig, const TestImage *image, int step)
{
  GstBuffer *input = test_image_pack (image, TEST_PACK_DEFAULT);

  test_context ("step %d", step);
  GST_BUFFER_PTS (input) = FIRST_PTS + step * STEP;
  g_autoptr (GstBuffer) output = test_rig_process (rig, input);
  return test_rig_unpack (rig, output);
}

static void
test_line_width (void)
{
  g_autoptr (TestRig) rig =
      test_rig_new ("gpurectfill mode=outline color=0xffe01080 rects=\"<<3,2,40,30>>\"");
  TestVideo video = test_video ("NV12", 48, 36);

  start_ramp (rig, &video, "line-width", 1, 1 + N_STEPS);
  for (int step = 0; step <= N_STEPS; step++) {
    g_autoptr (TestImage) image = test_image_new_random (&video);
    g_autoptr (TestImage) actual = process_step (rig, image, step);

    ref_outline (image, (RefBox){ 3, 2, 40, 30 }, 1 + step, 0xffe01080);
    test_assert_close (actual, image);
  }
}

/* A line right across, whose edges lie between pixels, is a band. */
static void
test_stroke (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpudraw color=0xffe01080 lines=\"<<-9,17,60,17>>\"");
  TestVideo video = test_video ("RGB", 48, 36);

  start_ramp (rig, &video, "line-width", 2, 2 + 2 * N_STEPS);
  for (int step = 0; step <= N_STEPS; step++) {
    g_autoptr (TestImage) image = test_image_new_random (&video);
    g_autoptr (TestImage) actual = process_step (rig, image, step);

    ref_fill (image, (RefBox){ 0, 16 - step, 48, 2 + 2 * step }, 0xffe01080);
    test_assert_close (actual, image);
  }
}

/* The objects that come out of a black frame, with one of that confidence in the step's place. */
static GPtrArray *
process_object (TestRig *rig, const TestVideo *video, double confidence, int step)
{
  GstBuffer *input = scene_pack (video, (GstVideoRectangle){ 0 });

  test_context ("step %d", step);
  test_add_object (input, "car", (RefBox){ 20 * step, 0, 8, 8 }, confidence);
  GST_BUFFER_PTS (input) = FIRST_PTS + step * STEP;
  g_autoptr (GstBuffer) output = test_rig_process (rig, input);
  GPtrArray *objects = gst_gpu_buffer_get_detections (output);

  g_assert_cmpuint (objects->len, ==, 1);
  return objects;
}

/* Each frame's object is far from the last, so it has a track only if it may start one. */
static void
test_start_confidence (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gputrack min-hits=1");
  TestVideo video = test_video ("GRAY8", 200, 8);

  start_ramp (rig, &video, "start-confidence", 0.1, 0.9);
  for (int step = 0; step <= N_STEPS; step++) {
    g_autoptr (GPtrArray) objects = process_object (rig, &video, 0.55, step);

    g_assert_cmpint (
        gst_gpu_detection_get_track (objects->pdata[0], &(guint64){ 0 }), ==, step < 5);
  }
}

static void
test_top_k (void)
{
  REQUIRE_FOLDER (folder);
  Onnx *onnx = model_begin ((ModelInput){ 0 });
  TestVideo video = test_video ("GRAY8", 200, 8);

  model_add_table (onnx, "logits", ONNX_FLOAT32, "N,10", (float[10]){ 3, 2, 1 }, NULL);
  folder_set_model (folder, onnx);
  folder_set_text (folder, "labels.txt", "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n");
  g_autoptr (TestRig) rig = test_rig_new (
      "gpuclassify model=%s labels=%s/labels.txt mean=<0> threshold=0", folder, folder);

  start_ramp (rig, &video, "top-k", 1, 1 + N_STEPS);
  for (int step = 0; step <= N_STEPS; step++) {
    g_autoptr (GPtrArray) objects = process_object (rig, &video, 1, step);

    g_assert_cmpuint (gst_gpu_detection_get_n_attributes (objects->pdata[0]), ==, 1 + step);
  }
}

/* The element passes frames through before the ramp, and again in its middle. */
static void
test_angle (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  TestVideo video = test_video ("RGBA", 40, 30);
  WarpCase c = { video, video, { .border = 0xff000000 } };

  start_ramp (rig, &video, "angle", -7 * N_STEPS, 7 * N_STEPS);
  for (int step = 0; step <= N_STEPS; step++) {
    g_autoptr (TestImage) image = test_image_new_random (&video);
    g_autoptr (TestImage) actual = process_step (rig, image, step);

    c.warp.angle = 14 * step - 7 * N_STEPS;
    warp_case_assert (&c, image, actual);
  }
}

static void
test_alpha (void)
{
  static const guint32 pixels[] = { 0xffff0000, 0xff00ff00, 0, 0x80808080, 0xff123456, 0x33330033 };
  cairo_surface_t *surface =
      cairo_image_surface_create_for_data ((guchar *) pixels, CAIRO_FORMAT_ARGB32, 3, 2, 12);
  g_autoptr (TestFile) path = test_file_new ("", 0);
  g_autoptr (TestRig) rig = test_rig_new ("gpuoverlay offset-x=5 offset-y=3");
  TestVideo video = test_video ("BGRx", 20, 10);

  g_assert_cmpint (cairo_surface_write_to_png (surface, path), ==, CAIRO_STATUS_SUCCESS);
  cairo_surface_destroy (surface);
  g_object_set (test_rig_element (rig), "location", path, NULL);

  start_ramp (rig, &video, "alpha", 0, 1);
  for (int step = 0; step <= N_STEPS; step++) {
    g_autoptr (TestImage) image = test_image_new_random (&video);
    g_autoptr (TestImage) actual = process_step (rig, image, step);

    ref_picture (
        image, &(RefPicture){ pixels, 3, 2, TRUE, (double) step / N_STEPS, { 5, 3, 3, 2 } });
    test_assert_close (actual, image);
  }
}

/* Each frame leaves under the caps of its own value. */
static void
test_width_renegotiates (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize height=12");
  TestVideo video = test_video ("RGB", 40, 30);

  start_ramp (rig, &video, "width", 10, 10 + 2 * N_STEPS);
  for (int step = 0; step <= N_STEPS; step++) {
    g_autoptr (TestImage) image = test_image_new_random (&video);
    g_autoptr (TestImage) actual = process_step (rig, image, step);
    g_autoptr (TestImage) expected = ref_transform (image, &actual->video, &(RefParams){ 0 });

    g_assert_cmpint (actual->video.width, ==, 10 + 2 * step);
    test_assert_close (actual, expected);
  }
}

static void
test_batch_color (void)
{
  g_autoptr (TestElement) pipeline = batcher_new ("", 2, FALSE);
  TestVideo video = test_video ("RGB", 40, 10);
  RefParams params = letterbox;

  bind_ramp (
      test_child (pipeline, "batch"), "border-color", 0, 0xff000000U, 0xff000000U + 30 * N_STEPS);
  g_assert_null (test_element_start (pipeline, GST_STATE_PLAYING));
  for (guint step = 0; step <= N_STEPS; step++) {
    for (guint pad = 0; pad < 2; pad++) {
      GstBuffer *frame = numbered_frame (&video, step);

      GST_BUFFER_PTS (frame) = step * STEP;
      batcher_push_buffer (pipeline, pad, &video, frame);
    }

    g_autoptr (GstSample) tensor = batcher_pull (pipeline, 2);
    params.border = 0xff000000 + 30 * step;
    for (gint pad = 0; pad < 2; pad++)
      assert_slot (tensor, pad, pad, &video, step, &params);
  }
}

static void
test_every_number_is_controllable (void)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "gpu");
  guint n_numbers = 0;

  for (const GList *item = features; item; item = item->next) {
    g_autoptr (TestElement) element = test_element_new ("%s", GST_OBJECT_NAME (item->data));
    guint count;
    g_autofree GParamSpec **specs =
        g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

    for (guint i = 0; i < count; i++) {
      const GParamSpec *spec = specs[i];

      if (!g_str_has_prefix (g_type_name (spec->owner_type), "GstGpu") ||
          spec->value_type < G_TYPE_INT || spec->value_type > G_TYPE_DOUBLE)
        continue;
      test_context ("%s of %s", spec->name, GST_OBJECT_NAME (item->data));
      g_assert_cmpint (
          !(spec->flags & GST_PARAM_CONTROLLABLE), ==, !(spec->flags & GST_PARAM_MUTABLE_PLAYING));
      n_numbers++;
    }
  }
  g_assert_cmpuint (n_numbers, >, 0);
  gst_plugin_feature_list_free (features);
}

static gboolean
ask_for_pool (TestRig *rig)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  return gst_pad_peer_query (rig->harness->srcpad, query);
}

/* An allocation query makes GstBaseTransform renegotiate, with no frame or caps event before it. */
static void
test_unusable_values_negotiate_nothing (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  TestVideo video = test_video ("RGB", 40, 30);
  g_autoptr (TestImage) image = test_image_new_random (&video);

  test_image_free (test_rig_process_image (rig, image, TEST_PACK_DEFAULT));
  test_set (test_rig_element (rig), "crop=<0,0,8,8,8>");
  test_rig_expect_error (rig, test_image_pack (image, TEST_PACK_DEFAULT), "crop");
  test_rig_set_output_caps (rig, "video/x-raw");
  g_assert_true (ask_for_pool (rig));
  g_assert_cmpint (test_rig_output (rig).width, ==, 40);

  test_set (test_rig_element (rig), "crop=<0,0,8,6>");
  g_assert_true (ask_for_pool (rig));
  g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
  g_autoptr (TestImage) expected =
      ref_transform (image, &actual->video, &(RefParams){ .crop = { 0, 0, 8, 6 } });
  g_assert_cmpint (actual->video.width, ==, 8);
  test_assert_close (actual, expected);
}

static gboolean
would_take (TestRig *rig, const TestVideo *video)
{
  g_autoptr (GstCaps) caps = test_video_to_caps (video);
  g_autoptr (GstCaps) answer = gst_pad_peer_query_caps (rig->harness->srcpad, caps);

  return !gst_caps_is_empty (answer);
}

/* A source that negotiates sends nothing while its caps query has an empty answer. */
static void
test_caps_after_a_correction (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize width=8 height=12 mean=<1,2>");
  TestVideo video = test_video ("RGB", 40, 30);
  g_autoptr (TestImage) image = test_image_new_random (&video);

  test_rig_set_output_caps (rig, "video/x-raw,format=RGB,width=16");
  test_rig_set_input (rig, &video);
  test_expect_error (rig->bin, "mean");
  test_set (test_rig_element (rig), "width=16 mean=<0>");
  g_assert_true (would_take (rig, &video));
  test_image_free (test_rig_process_image (rig, image, TEST_PACK_DEFAULT));

  test_set (test_rig_element (rig), "width=99999");
  test_rig_expect_error (rig, test_image_pack (image, TEST_PACK_DEFAULT), "width");
  test_set (test_rig_element (rig), "width=16");
  g_assert_true (would_take (rig, &video));

  g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
  g_autoptr (TestImage) expected = ref_transform (image, &actual->video, &(RefParams){ 0 });
  test_assert_close (actual, expected);
}

TEST_MAIN ({ "controlled-line-width", test_line_width, TEST_EACH_BACKEND },
    { "controlled-stroke", test_stroke, TEST_EACH_BACKEND },
    { "controlled-start-confidence", test_start_confidence, TEST_ONCE },
    { "controlled-top-k", test_top_k, TEST_EACH_BACKEND },
    { "controlled-angle", test_angle, TEST_EACH_BACKEND },
    { "controlled-alpha", test_alpha, TEST_EACH_BACKEND },
    { "controlled-width-renegotiates", test_width_renegotiates, TEST_EACH_BACKEND },
    { "controlled-batch-color", test_batch_color, TEST_EACH_BACKEND },
    { "every-number-is-controllable", test_every_number_is_controllable, TEST_ONCE },
    { "caps-after-a-correction", test_caps_after_a_correction, TEST_EACH_BACKEND },
    { "unusable-values-negotiate-nothing", test_unusable_values_negotiate_nothing,
        TEST_EACH_BACKEND })
