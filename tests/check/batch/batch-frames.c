/* gpubatch with a slot for each pad: pixels, metas, properties and bad input.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "batcher.h"
#include "support/device.h"

static GstElement *
start (const char *properties, guint n_inputs)
{
  GstElement *pipeline = batcher_new (properties, n_inputs, FALSE);

  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

/* Each round, every input changes its format and size. */
static void
test_unlike_inputs (void)
{
  g_autoptr (TestElement) pipeline = start ("batch-size=5 mean=<0.485,0.456,0.406> std=<0.25>", 5);
  RefParams params = letterbox;

  params.mean = (RefList){ 3, { 0.485, 0.456, 0.406 } };
  params.std = (RefList){ 1, { 0.25 } };
  for (guint round = 0; round < 6; round++) {
    TestVideo videos[5];

    for (guint i = 0; i < 5; i++) {
      videos[i] = test_video (test_format_random (TEST_FORMATS_INPUT)->name,
          test_random_int (1, 90), test_random_int (1, 90));
      batcher_push (pipeline, i, &videos[i], 5 * round + 4 - i);
    }
    g_autoptr (GstSample) tensor = batcher_pull (pipeline, 5);
    g_assert_cmpuint (
        GST_BUFFER_PTS (gst_sample_get_buffer (tensor)), ==, test_frame_time (5 * round));
    for (guint i = 0; i < 5; i++)
      g_assert_cmpuint (
          assert_slot (tensor, i, (gint) i, &videos[i], 5 * round + 4 - i, &params).pts, ==,
          test_frame_time (5 * round + 4 - i));
  }
  g_assert_cmpuint (test_stats (test_child (pipeline, "batch"), "frames"), ==, 30);
}

static void
test_one_launch (void)
{
  g_autoptr (TestElement) pipeline = start ("", 32);
  GstElement *batch = test_child (pipeline, "batch");

  for (guint round = 0; round < 3; round++) {
    for (guint i = 0; i < 32; i++) {
      TestVideo video = test_video ("NV12", 40 + 4 * (int) (i % 3), 36);
      GstBuffer *frame = test_frame_new_numbered (&video, round + i);

      batcher_push_buffer (pipeline, i, &video, frame);
    }
    g_autoptr (GstSample) tensor = batcher_pull (pipeline, 32);
    for (guint i = 0; i < 32; i++) {
      TestVideo video = test_video ("NV12", 40 + 4 * (int) (i % 3), 36);

      assert_slot (tensor, i, (gint) i, &video, round + i, &letterbox);
    }
    g_assert_cmpuint (test_stats (batch, "launches"), ==, round + 1);
  }
}

/* Frames that one of our elements made stay on the device, and the slot maps the first source. */
static void
test_memory_and_geometry (void)
{
  g_autoptr (TestElement) pipeline = test_pipeline_new (BATCH
      " ! appsink name=out sync=false  appsrc name=in0 format=time ! gpuresize crop=<8,4,48,40> ! "
      "video/x-raw,width=48,height=40 ! batch.sink_0  appsrc name=in1 format=time ! batch.sink_1");
  TestVideo video = test_video ("RGBA", 64, 48);
  RefParams cropped = letterbox;

  cropped.crop = (RefRect){ 8, 4, 48, 40 };
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint number = 0; number < 4; number++) {
    batcher_push (pipeline, 0, &video, number);
    GstBuffer *whole = test_frame_new_numbered (&video, number);
    GST_BUFFER_PTS (whole) = test_frame_time (number);
    GST_BUFFER_DURATION (whole) = test_frame_time (1);
    batcher_push_buffer (pipeline, 1, &video, whole);

    g_autoptr (GstSample) tensor = batcher_pull (pipeline, 2);
    GstGpuBatchSlot slot = assert_slot (tensor, 0, 0, &video, number, &cropped);
    gdouble box[] = { 1, 2, 100, 10 };

    assert_slot (tensor, 1, 1, &video, number, &letterbox);
    g_assert_true (gst_gpu_batch_slot_map_box_to_source (&slot, box, box + 1, box + 2, box + 3));
    g_assert_true (box[0] == 10 && box[1] == 8 && box[2] == 64 && box[3] == 24);
  }
  g_assert_cmpuint (
      test_stats (test_child (pipeline, "batch"), "uploads"), ==, test_uploads_for (4));
  g_assert_cmpuint (test_stats (test_child (pipeline, "gpuresize"), "downloads"), ==, 0);
}

/* The meta is read here by its fields' names, as a program without the library would. */
static void
test_ends_and_spare_slots (void)
{
  g_autoptr (TestElement) pipeline = start ("batch-size=3", 2);
  TestVideo video = test_video ("I420", 33, 17);

  for (guint number = 0; number < 12; number++) {
    batcher_push (pipeline, 1, &video, number);
    if (number < 6)
      batcher_push (pipeline, 0, &video, number + 1);
    if (number == 6)
      batcher_end (pipeline, 0);

    g_autoptr (GstSample) tensor = batcher_pull (pipeline, 3);
    if (number < 6)
      assert_slot (tensor, 0, 0, &video, number + 1, &letterbox);
    else
      assert_empty_slot (tensor, 0, 0);
    assert_slot (tensor, 1, 1, &video, number, &letterbox);
    assert_empty_slot (tensor, 2, -1);

    const GValue *slots = gst_structure_get_value (
        gst_custom_meta_get_structure (
            gst_buffer_get_custom_meta (gst_sample_get_buffer (tensor), "GstGpuBatchMeta")),
        "slots");
    g_autoptr (GstStructure) expected = gst_structure_from_string (
        "slot, valid=true, pad=1, object-id=-1, source-width=33, source-height=17", NULL);
    const GstStructure *fields = gst_value_get_structure (gst_value_array_get_value (slots, 1));
    gst_structure_set (expected, "pts", G_TYPE_UINT64, test_frame_time (number), NULL);
    g_assert_true (gst_structure_is_subset (fields, expected));
    g_assert_cmpuint (gst_value_array_get_size (gst_structure_get_value (fields, "matrix")), ==, 9);
  }
  batcher_end (pipeline, 1);
  g_assert_null (test_pipeline_pull (pipeline, "out"));
}

static void
test_changes_while_playing (void)
{
  g_autoptr (TestElement) pipeline = start ("", 1);
  GstElement *batch = test_child (pipeline, "batch");
  TestVideo video = test_video ("NV12", 50, 30), packed = test_video ("nhwc-bgr-uint8", 9, 20);
  const RefParams params = { REF_BICUBIC, .crop = { 3, 5, 20, 21 }, .direction = 1 };

  batcher_push (pipeline, 0, &video, 0);
  g_autoptr (GstSample) before = batcher_pull (pipeline, 1);
  test_set (batch,
      "batch-size=2 width=9 fit=stretch method=bicubic crop=<3,5,20,21> "
      "video-direction=90r");
  batcher_push (pipeline, 0, &video, 1);
  g_autoptr (GstSample) after = batcher_pull (pipeline, 2);
  test_set (batch, "layout=nhwc channels=bgr data-type=uint8");
  batcher_push (pipeline, 0, &video, 2);
  g_autoptr (GstSample) last = batcher_pull (pipeline, 2);

  assert_slot (before, 0, 0, &video, 0, &letterbox);
  assert_slot (after, 0, 0, &video, 1, &params);
  assert_empty_slot (after, 1, -1);
  g_autoptr (TestImage) frame = test_image_new_numbered (&video, 2);
  g_autoptr (TestImage) expected = ref_transform (frame, &packed, &params);
  g_autoptr (TestImage) actual = test_image_unpack_slot (&packed, gst_sample_get_buffer (last), 0);
  g_assert_cmpuint (gst_buffer_get_size (gst_sample_get_buffer (last)), ==, 2UL * 9 * 20 * 3);
  test_assert_close (actual, expected);
}

static void
test_orientation_tags (void)
{
  g_autoptr (TestElement) pipeline = start ("video-direction=auto batch-size=3", 2);
  TestVideo video = test_video ("NV12", 50, 30);
  RefParams turned = letterbox;

  turned.direction = GST_VIDEO_ORIENTATION_90R;
  batcher_push (pipeline, 0, &video, 0);
  batcher_push (pipeline, 1, &video, 0);
  gst_sample_unref (batcher_pull (pipeline, 3));
  g_autoptr (GstPad) pad = gst_element_get_static_pad (test_child (pipeline, "batch"), "sink_1");
  gst_pad_send_event (
      pad, gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-90", NULL)));
  batcher_push (pipeline, 0, &video, 0);
  batcher_push (pipeline, 1, &video, 0);

  g_autoptr (GstSample) tensor = batcher_pull (pipeline, 3);
  assert_slot (tensor, 0, 0, &video, 0, &letterbox);
  assert_slot (tensor, 1, 1, &video, 0, &turned);
  assert_empty_slot (tensor, 2, -1);
}

static void
test_steady_allocations (void)
{
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      BATCH " ! fakesink "
            "videotestsrc num-buffers=200 ! video/x-raw,format=NV12,width=32,height=32 ! batch. "
            "videotestsrc num-buffers=200 ! video/x-raw,format=RGBA,width=16,height=32 ! batch.");
  GstElement *batch = test_child (pipeline, "batch");

  test_pipeline_run (pipeline);
  g_assert_cmpuint (test_stats (batch, "frames"), ==, 400);
  g_assert_cmpuint (test_stats (batch, "allocations"), <, 40);
}

static void
test_bad_input (void)
{
  static const char *const cases[][2] = {
    { "batch-size=1", "batch-size" },
    { "batch-size=70000", "batch-size" },
    { "width=0", "width" },
    { "height=0", "height" },
    { "std=<0>", "std" },
    { "crop=<500,0,4,4>", "crop" },
    { "channels=gray mean=<1,2,3>", "mean" },
    { "width=16384 height=16384", "too large" },
    { "! other/tensors,dimensions=(string)24:20:3:7", "negotiate" },
    { "", "sink_1: the buffer is too short" },
  };
  TestVideo video = test_video ("NV12", 32, 32);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    test_context ("%s", cases[i][0]);
    g_autoptr (TestElement) pipeline = start (cases[i][0], 2);

    batcher_push (pipeline, 0, &video, 0);
    batcher_push_buffer (pipeline, 1, &video,
        *cases[i][0] ? numbered_frame (&video, 0) : gst_buffer_new_allocate (NULL, 100, NULL));
    test_expect_error (pipeline, cases[i][1]);
    g_assert_null (gst_app_sink_try_pull_sample (GST_APP_SINK (test_child (pipeline, "out")), 0));
  }
}

TEST_MAIN ({ "unlike-inputs", test_unlike_inputs }, { "one-launch", test_one_launch },
    { "memory-and-geometry", test_memory_and_geometry },
    { "ends-and-spare-slots", test_ends_and_spare_slots },
    { "changes-while-playing", test_changes_while_playing },
    { "orientation-tags", test_orientation_tags, TEST_EACH_BACKEND },
    { "steady-allocations", test_steady_allocations },
    { "bad-input", test_bad_input, TEST_EACH_BACKEND })
