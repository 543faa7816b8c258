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

static guint
count_metas (GstBuffer *buffer)
{
  gpointer state = NULL;
  guint count = 0;

  while (gst_buffer_iterate_meta (buffer, &state))
    count++;
  return count;
}

static gint
compare_ids (gconstpointer a, gconstpointer b)
{
  return ((const GstGpuObject *) a)->id - ((const GstGpuObject *) b)->id;
}

#define GRID_COLUMNS 30

/* Boxes of 6x5 every 4 pixels, so that each meets its eight neighbours. */
static RefRect
get_grid_box (gint id)
{
  return (RefRect){ id % GRID_COLUMNS * 4, id / GRID_COLUMNS * 4, 6, 5 };
}

/* The grid's objects, at `scale` times their size; then `more`. */
static void
assert_grid (GstBuffer *frame, gint count, gint scale, guint more)
{
  g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (frame);

  g_assert_cmpuint (objects->len, ==, count + more);
  g_array_sort (objects, compare_ids);
  for (gint id = 0; id < count; id++) {
    const GstGpuObject *object = &g_array_index (objects, GstGpuObject, id);
    RefRect box = get_grid_box (id);

    test_assert (object->id == id && object->x == scale * box.x && object->y == scale * box.y &&
            object->width == scale * box.width,
        "object %d is now %d at %d,%d", id, object->id, object->x, object->y);
  }
}

static GstBuffer *
new_grid_frame (const TestVideo *video, gint count)
{
  GstBuffer *frame = numbered_frame (video, 3);

  for (gint id = 0; id < count; id++)
    add_object (frame, id, "car", 0.5, get_grid_box (id));
  return frame;
}

/* An object's tensor has its neighbours too, and its frame all objects. Returns the most metas that
 * either needed for that. */
static guint
check_grid (gint count)
{
  g_autoptr (TestElement) pipeline =
      batcher_new ("source=regions batch-size=1 keep-frames=true", 1, FALSE);
  TestVideo video = test_video ("NV12", 128, 64);
  guint most_metas = 0;

  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  batcher_push_buffer (pipeline, 0, &video, new_grid_frame (&video, count));
  for (gint id = 0; id < count; id++) {
    g_autoptr (GstSample) sample = batcher_pull (pipeline, 1);
    GstBuffer *tensor = gst_sample_get_buffer (sample);
    g_autoptr (GstSample) detected = detect (tensor, 0, 4, 4, 12, 8, NULL);
    GstBuffer *frame = gst_sample_get_buffer (detected);

    most_metas = MAX (most_metas, MAX (count_metas (tensor), count_metas (frame)));
    g_assert_cmpuint (gst_buffer_get_video_region_of_interest_meta_id (tensor, id)->w, ==, 24);
    g_assert_cmpuint (
        gst_buffer_get_video_region_of_interest_meta_id (frame, id)->x, ==, get_grid_box (id).x);
    g_assert_cmpint (
        gst_buffer_get_video_region_of_interest_meta_id (frame, count)->parent_id, ==, id);
    if (id == 45 || id == 200) {
      g_autoptr (GArray) neighbours = gst_gpu_buffer_get_objects (tensor);
      g_autoptr (GstBuffer) copy = gst_buffer_copy (frame);

      assert_region (sample, 0, 0, &video, id, get_grid_box (id));
      g_assert_cmpuint (neighbours->len, ==, 9);
      g_assert_cmpfloat (g_array_index (neighbours, GstGpuObject, 8).confidence, ==, 0.5);
      assert_grid (frame, count, 1, 1);
      g_assert_cmpuint (
          gst_buffer_get_n_meta (copy, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), ==, count + 1);
    }
  }
  return most_metas;
}

/* Up to the limit each object is a meta. Beyond it, what a slot gets does not grow. */
static void
test_crowds (void)
{
  g_assert_cmpuint (check_grid (300), >, 300);
  g_assert_cmpuint (check_grid (301), <, 8);
}

/* Through our scaler twice, and as GStreamer's would move them. */
static void
test_folded_objects_move (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize ! video/x-raw,width=256,height=128 ! "
                                          "gpuresize");
  TestVideo video = test_video ("GRAY8", 128, 64), large = test_video ("GRAY8", 512, 256);
  g_autoptr (GstBuffer) frame = new_grid_frame (&video, 70);
  g_autoptr (GstBuffer) folded = gst_gpu_buffer_fold_objects (frame);
  g_autoptr (GstBuffer) scaled = gst_buffer_new ();
  GstVideoInfo from, to;

  test_rig_set_output (rig, &large);
  test_rig_set_input (rig, &video);
  g_autoptr (GstBuffer) output = test_rig_process (rig, gst_gpu_buffer_unfold_object (folded, 7));
  assert_grid (output, 70, 4, 0);

  g_autoptr (GstBuffer) again = gst_gpu_buffer_fold_objects (output);
  g_assert_null (gst_buffer_get_video_region_of_interest_meta_id (again, 7));
  assert_grid (again, 70, 4, 0);

  gst_video_info_set_format (&from, GST_VIDEO_FORMAT_GRAY8, 128, 64);
  gst_video_info_set_format (&to, GST_VIDEO_FORMAT_GRAY8, 256, 128);
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (folded, &state));)
    meta->info->transform_func (scaled, meta, folded, gst_video_meta_transform_scale_get_quark (),
        &(GstVideoMetaTransform){ &from, &to });
  assert_grid (scaled, 70, 2, 0);
}

/* A pooled tensor's meta is rewritten where it lies, whatever its last user did to it. */
static void
test_slots_rewritten (void)
{
  g_autoptr (GstBuffer) tensor = gst_buffer_new ();

  for (gint round = 0; round < 5; round++) {
    GstGpuBatchSlot slot = { round % 2, round, 7 + round, 20 + round, 30 + round, 40 + round },
                    read;

    for (gint i = 0; i < 9; i++)
      slot.matrix[i] = i + round / 8.0;
    gst_gpu_buffer_set_batch_slots (tensor, &slot, 1);
    g_assert_true (gst_gpu_buffer_get_batch_slot (tensor, 0, &read));
    g_assert_true (read.valid == slot.valid && read.pad == slot.pad && read.pts == slot.pts &&
        read.object_id == slot.object_id && read.source_width == slot.source_width &&
        read.source_height == slot.source_height);
    for (gint i = 0; i < 9; i++)
      g_assert_cmpfloat (read.matrix[i], ==, slot.matrix[i]);

    GstStructure *meta = gst_custom_meta_get_structure (
        gst_buffer_get_custom_meta (tensor, GST_GPU_BATCH_META_NAME));
    GstStructure *fields =
        g_value_get_boxed (gst_value_array_get_value (gst_structure_get_value (meta, "slots"), 0));
    if (round == 1)
      gst_structure_set (fields, "pad", G_TYPE_STRING, "text", NULL);
    if (round == 2) {
      gst_structure_remove_field (fields, "source-width");
      gst_structure_set (fields, "other", G_TYPE_INT, 1, NULL);
    }
  }
}

TEST_MAIN ({ "crowds", test_crowds, TEST_EACH_BACKEND },
    { "folded-objects-move", test_folded_objects_move, TEST_EACH_BACKEND },
    { "slots-rewritten", test_slots_rewritten, TEST_ONCE }, { "regions", test_regions },
    { "no-objects", test_no_objects, TEST_EACH_BACKEND },
    { "too-many-filters", test_too_many_filters, TEST_EACH_BACKEND },
    { "boxes-back", test_boxes_back }, { "kept-video", test_kept_video },
    { "kept-in-batches", test_kept_in_batches })
