/* Objects into slots, and a model's detections back onto the kept frames.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "batcher.h"

static void
add_object (GstBuffer *frame, gint id, const char *label, double confidence, RefRect box)
{
  GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta (
      frame, label, box.x, box.y, box.width, box.height);

  region->id = id;
  gst_video_region_of_interest_meta_add_param (
      region, gst_structure_new ("detection", "confidence", G_TYPE_DOUBLE, confidence, NULL));
}

static void
assert_region (
    GstSample *tensor, guint index, gint pad, const TestVideo *video, gint id, RefRect box)
{
  RefParams params = letterbox;

  params.crop = box;
  g_assert_cmpint (assert_slot (tensor, index, pad, video, 3, &params).object_id, ==, id);
}

static void
test_regions (void)
{
  g_autoptr (TestElement) pipeline =
      batcher_new ("source=regions batch-size=3 classes=car,bus min-confidence=0.5", 2, FALSE);
  TestVideo videos[] = { test_video ("NV12", 64, 48), test_video ("RGB", 40, 40) };
  GstBuffer *first = numbered_frame (&videos[0], 3), *second = numbered_frame (&videos[1], 3);
  RefRect boxes[20] = { { 0, 0, 20, 21 }, { 50, 41, 14, 7 } };

  add_object (first, 0, "car", 0.9, (RefRect){ -10, -9, 30, 30 });
  add_object (first, 90, "car", 0.9, (RefRect){ 200, 200, 5, 5 });
  add_object (first, 91, "car", 0.9, (RefRect){ 5, 5, 0, 9 });
  add_object (first, 92, "dog", 0.9, (RefRect){ 5, 5, 9, 9 });
  add_object (first, 93, "car", 0.4, (RefRect){ 5, 5, 9, 9 });
  add_object (first, 1, "bus", 0.5, (RefRect){ 50, 41, G_MAXINT, 100 });
  for (gint i = 2; i < 20; i++) {
    boxes[i] = (RefRect){ test_random_int (0, 20), test_random_int (0, 20), test_random_int (1, 20),
      test_random_int (1, 20) };
    add_object (i < 16 ? first : second, i, "car", 1, boxes[i]);
  }

  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 2; i++) {
    batcher_push (pipeline, i, &videos[i], 2);
    batcher_push_buffer (pipeline, i, &videos[i], i ? second : first);
    batcher_end (pipeline, i);
  }
  for (gint i = 0; i < 20; i += 3) {
    g_autoptr (GstSample) tensor = batcher_pull (pipeline, 3);

    g_assert_cmpuint (GST_BUFFER_PTS (gst_sample_get_buffer (tensor)), ==, test_frame_time (3));
    for (gint id = i; id < MIN (i + 3, 20); id++)
      assert_region (tensor, id - i, id >= 16, &videos[id >= 16], id, boxes[id]);
    if (i == 18)
      assert_empty_slot (tensor, 2, -1);
  }
  g_assert_null (test_pipeline_pull (pipeline, "out"));
}

/* The gap in the tensors' place lets a sink preroll. */
static void
test_no_objects (void)
{
  g_autoptr (TestElement) pipeline =
      test_pipeline_new ("videotestsrc ! " BATCH " source=regions ! appsink name=out sync=true");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (test_child (pipeline, "out"), "sink");

  test_pipeline_set_state (pipeline, GST_STATE_PAUSED);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_assert_cmpstr (
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "dimensions"), ==, "24:20:3:16");
  g_assert_cmpuint (test_stats (test_child (pipeline, "batch"), "launches"), ==, 0);
}

/* Each width needs a filter of its own, of about 100 KiB. */
static void
test_too_many_filters (void)
{
  g_autoptr (TestElement) pipeline = batcher_new ("source=regions batch-size=4000", 1, FALSE);
  TestVideo video = test_video ("GRAY8", 16384, 2);
  GstBuffer *frame = numbered_frame (&video, 0);

  for (gint i = 0; i < 4000; i++)
    add_object (frame, i, "car", 1, (RefRect){ 0, 0, 16384 - i, 2 });
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  batcher_push_buffer (pipeline, 0, &video, frame);
  test_expect_error (pipeline, "use a smaller batch");
}

static GstSample *
detect (GstBuffer *tensor, guint slot, double x1, double y1, double x2, double y2, GError **error)
{
  g_autoptr (GstGpuDetection) detection = gst_gpu_detection_new (x1, y1, x2, y2, "<car>", 0.75);

  gst_gpu_detection_set_track (detection, 12);
  return gst_gpu_buffer_get_frame_with_detections (tensor, slot, &detection, 1, error);
}

/* The frame's last object must be what detect() gave it, and the frame must be @original. */
static void
assert_detected (GstSample *frame, GstBuffer *original, guint n_objects, RefRect box)
{
  g_assert_nonnull (frame);

  GstBuffer *buffer = gst_sample_get_buffer (frame);
  g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (buffer);
  g_assert_cmpuint (objects->len, ==, n_objects);

  const GstGpuObject *object = &g_array_index (objects, GstGpuObject, n_objects - 1);
  const RefRect actual = { object->x, object->y, object->width, object->height };
  test_assert (memcmp (&actual, &box, sizeof box) == 0, "the box is %d,%d %dx%d", actual.x,
      actual.y, actual.width, actual.height);
  g_assert_cmpstr (g_quark_to_string (object->label), ==, "<car>");
  g_assert_true (object->confidence == 0.75 && object->track == 12);
  g_assert_true (gst_buffer_peek_memory (buffer, 0) == gst_buffer_peek_memory (original, 0));
  g_assert_cmpuint (GST_BUFFER_PTS (buffer), ==, GST_BUFFER_PTS (original));
}

static void
assert_refused (GstBuffer *tensor, guint slot, double x1, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (detect (tensor, slot, x1, 0, 5, 5, &error));
  test_assert (strstr (error->message, words), "the error is: %s", error->message);
}

static void
test_boxes_back (void)
{
  g_autoptr (TestRig) rig =
      test_rig_new ("gpunormalize width=640 height=640 fit=contain keep-frames=true");
  TestVideo video = test_video ("GRAY8", 1920, 1080);
  g_autoptr (GstBuffer) input = gst_buffer_new_wrapped (g_malloc0 (1920UL * 1080), 1920UL * 1080);

  test_rig_set_input (rig, &video);
  g_autoptr (GstBuffer) output = test_rig_process (rig, gst_buffer_ref (input));
  g_autoptr (GstBuffer) tensor = gst_buffer_copy (output);
  g_autoptr (GstSample) frame = detect (tensor, 0, 308.4, 376.3, 463.9, 500.4, NULL);
  g_autoptr (GstSample) bare = detect (tensor, 0, 10, 10, 600, 140, NULL);
  g_autoptr (GstCaps) caps = test_video_to_caps (&video);

  assert_detected (frame, input, 1, (RefRect){ 925, 709, 467, 371 });
  g_assert_true (gst_caps_is_equal (gst_sample_get_caps (frame), caps));
  g_assert_null (gst_buffer_get_video_region_of_interest_meta_id (gst_sample_get_buffer (bare), 0));
  g_assert_null (gst_buffer_get_video_region_of_interest_meta_id (input, 0));
  assert_refused (tensor, 0, NAN, "finite");
  assert_refused (tensor, 1, 0, "no such slot");

  gst_clear_buffer (&output);
  gst_clear_buffer (&tensor);
  g_assert_cmpint (GST_MINI_OBJECT_REFCOUNT_VALUE (input), ==, 1);
  test_set (test_rig_element (rig), "keep-frames=false");
  tensor = test_rig_process (rig, gst_buffer_ref (input));
  assert_refused (tensor, 0, 0, "keep-frames");
}

/* The frame is the element's own input, whatever came before, and even if nothing changes. */
static void
test_kept_video (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize ! video/x-raw,width=32,height=16 ! "
                                          "gpunormalize keep-frames=true");
  TestVideo video = test_video ("RGBA", 64, 32), small = test_video ("RGBA", 32, 16);

  test_rig_set_output (rig, &small);
  test_rig_set_input (rig, &video);
  g_autoptr (GstBuffer) output = test_rig_process (rig, numbered_frame (&video, 1));
  g_autoptr (GstSample) frame = detect (output, 0, 2, 3, 10, 12, NULL);

  assert_detected (frame, gst_sample_get_buffer (frame), 1, (RefRect){ 2, 3, 8, 9 });
  g_autoptr (TestImage) original = test_image_new_numbered (&video, 1);
  g_autoptr (TestImage) expected = ref_transform (original, &small, NULL);
  gst_clear_buffer (&output);
  for (guint number = 2; number < 12; number++)
    gst_buffer_unref (test_rig_process (rig, numbered_frame (&video, number)));
  g_autoptr (TestImage) kept = test_image_unpack (&small, gst_sample_get_buffer (frame));
  test_assert_close (kept, expected);
}

static void
test_kept_in_batches (void)
{
  g_autoptr (TestElement) pipeline =
      batcher_new ("batch-size=3 keep-frames=true video-direction=180", 2, FALSE);
  TestVideo videos[] = { test_video ("NV12", 48, 40), test_video ("RGB", 96, 40) };
  g_autoptr (GstBuffer) first = numbered_frame (&videos[0], 0);
  g_autoptr (GstBuffer) second = numbered_frame (&videos[1], 1);

  add_object (second, 5, "bus", 1, (RefRect){ 60, 10, 12, 10 });
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint round = 0; round < 2; round++) {
    test_set (test_child (pipeline, "batch"), "source=%s", round ? "regions" : "frames");
    batcher_push_buffer (pipeline, 0, &videos[0], gst_buffer_ref (first));
    batcher_push_buffer (pipeline, 1, &videos[1], gst_buffer_ref (second));

    g_autoptr (GstSample) sample = batcher_pull (pipeline, 3);
    GstBuffer *tensor = gst_sample_get_buffer (sample);
    g_autoptr (GstSample) frame = detect (tensor, 0, 2, 6, 10, 12, NULL);
    assert_refused (tensor, 2, 0, "empty");
    if (round == 0) {
      g_autoptr (GstSample) other = detect (tensor, 1, 2, 6, 10, 12, NULL);

      assert_detected (frame, first, 1, (RefRect){ 28, 16, 16, 12 });
      assert_detected (other, second, 2, (RefRect){ 56, 12, 32, 24 });
    } else {
      assert_detected (frame, second, 2, (RefRect){ 67, 14, 4, 3 });
      g_assert_cmpint (
          gst_buffer_get_video_region_of_interest_meta_id (gst_sample_get_buffer (frame), 6)
              ->parent_id,
          ==, 5);
    }
  }
}

TEST_MAIN ({ "regions", test_regions }, { "no-objects", test_no_objects, TEST_EACH_BACKEND },
    { "too-many-filters", test_too_many_filters, TEST_EACH_BACKEND },
    { "boxes-back", test_boxes_back }, { "kept-video", test_kept_video },
    { "kept-in-batches", test_kept_in_batches })
