/* gpuinfer: any tensors in, the model's outputs out.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scene.h"

#define TENSORS "other/tensors,format=static,framerate=30/1,"

static void
assert_caps (TestRig *rig, const char *types, const char *dimensions)
{
  g_autoptr (GstCaps) caps = test_rig_output_caps (rig);
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  int numerator, denominator;

  g_assert_cmpstr (gst_structure_get_string (structure, "types"), ==, types);
  g_assert_cmpstr (gst_structure_get_string (structure, "dimensions"), ==, dimensions);
  g_assert_true (gst_structure_get_fraction (structure, "framerate", &numerator, &denominator));
  g_assert_cmpint (numerator, ==, 30);
}

static void
assert_memory (GstBuffer *buffer, guint index, const void *expected, gsize size)
{
  GstMapInfo map;

  g_assert_true (gst_memory_map (gst_buffer_peek_memory (buffer, index), &map, GST_MAP_READ));
  g_assert_cmpmem (map.data, map.size, expected, size);
  gst_memory_unmap (map.memory, &map);
}

static void
write_arithmetic (const Folder *folder)
{
  Onnx *onnx = onnx_new ();

  onnx_input (onnx, "a", ONNX_FLOAT32, "1,K");
  onnx_input (onnx, "b", ONNX_FLOAT32, "1");
  onnx_nodes (onnx,
      "product = Mul a,b\n"
      "deep = Reshape product,[1:1:1:-1:1]\n"
      "sum = ReduceSum a keepdims=0\n"
      "whole = Cast sum to=7");
  onnx_output (onnx, "deep", ONNX_FLOAT32, "1,1,1,K,1");
  onnx_output (onnx, "whole", ONNX_INT64, "");
  folder_set_model (folder, onnx);
}

static void
test_several_tensors (void)
{
  REQUIRE_FOLDER (folder);

  write_arithmetic (folder);
  g_autoptr (TestRig) rig = test_rig_new ("gpuinfer model=%s", folder);
  for (int round = 0; round < 6; round++) {
    int count = 2 + round / 3;
    float input[] = { 1, 2, 3, 4 }, expected[3];
    g_autofree char *dimensions = g_strdup_printf ("1:%d:1:1:1,1", count);

    input[count] = (float) round;
    for (int i = 0; i < count; i++)
      expected[i] = input[i] * (float) round;
    /* As NNStreamer may write them, with fewer and with more outer dimensions. */
    test_rig_set_input_caps (
        rig, TENSORS "num_tensors=2,types=\"float32,float32\",dimensions=\"%d,1:1:1\"", count);
    GstBuffer *buffer = gst_buffer_new_memdup (input, (count + 1) * sizeof *input);
    GST_BUFFER_PTS (buffer) = test_frame_time (round);

    g_autoptr (GstBuffer) output = test_rig_process (rig, buffer);
    assert_caps (rig, "float32,int64", dimensions);
    g_assert_cmpuint (test_frame_number (output), ==, round);
    assert_memory (output, 0, expected, count * sizeof *expected);
    assert_memory (output, 1, &(gint64){ count * (count + 1) / 2 }, sizeof (gint64));
  }
}

static void
test_tensors_that_do_not_fit (void)
{
  REQUIRE_FOLDER (folder);

  write_arithmetic (folder);
  g_autoptr (TestRig) rig = test_rig_new ("gpuinfer model=%s", folder);
  test_rig_set_input_caps (rig, TENSORS "num_tensors=1,types=uint8,dimensions=(string)8:4");
  test_rig_expect_error (rig, gst_buffer_new_allocate (NULL, 32, NULL),
      "it takes a: float32 [1,?], b: float32 [1], and was given uint8 [4,8]");
  test_rig_set_input_caps (
      rig, TENSORS "num_tensors=2,types=\"float32,float32\",dimensions=\"8:4,1\"");
  test_rig_expect_error (rig, gst_buffer_new_allocate (NULL, 132, NULL), "was given float32 [4,8]");
  test_rig_set_input_caps (
      rig, TENSORS "num_tensors=2,types=\"float32,float32\",dimensions=\"8,1\"");
  test_rig_expect_error (rig, gst_buffer_new_memdup ((char[35]){ 0 }, 35), "too short");
}

/* It halves the size, and inverts. gpunormalize learns the size and the type from it. */
static void
test_picture_to_picture (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("RGB", 64, 32);
  Onnx *onnx = model_begin ((ModelInput){ .type = ONNX_FLOAT16 });

  onnx_nodes (onnx,
      "half = Slice x,[0:0],[64:64],[2:3],[2:2]\n"
      "inverse = Sub 1,half");
  onnx_output (onnx, "inverse", ONNX_FLOAT32, "N,3,32,32");
  folder_set_model (folder, onnx);

  g_autoptr (TestRig) rig = test_rig_new (
      "gpunormalize fit=contain ! gpuinfer model=%s ! gpudenormalize method=nearest", folder);
  for (int i = 0; i < 3; i++) {
    GstVideoRectangle light = { 8 + 2 * i, 4, 20, 10 };
    g_autoptr (TestImage) image = scene_new (&video, light);
    g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);

    g_assert_true (actual->video.width == 64 && actual->video.height == 32);
    for (int at = 0; at < 64 * 32; at++)
      g_assert_cmpfloat (actual->planes[1].data[at], ==, 255 - image->planes[1].data[at]);
  }
  g_assert_cmpuint (test_stats (test_child (rig->bin, "gpuinfer"), "uploads"), ==, 0);
}

static void
test_batches_keep_their_slots (void)
{
  REQUIRE_FOLDER (folder);
  GstGpuBatchSlot slot;

  folder_set_model (folder, model_meter ((ModelInput){ 0 }));
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "gpubatch name=b width=64 height=64 ! gpuinfer model=%s ! appsink name=out "
      "videotestsrc num-buffers=1 pattern=red ! video/x-raw,format=RGB ! b. "
      "videotestsrc num-buffers=1 pattern=blue ! video/x-raw,format=RGB,width=100 ! b.",
      folder);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "out");
  float means[6];

  g_assert_cmpuint (
      gst_buffer_extract (gst_sample_get_buffer (sample), 0, means, sizeof means), ==, 24);
  for (int i = 0; i < 6; i++)
    g_assert_cmpfloat_with_epsilon (means[i], i % 5 == 0, 1e-3);
  g_assert_true (gst_gpu_buffer_get_batch_slot (gst_sample_get_buffer (sample), 1, &slot));
  g_assert_cmpint (slot.source_width, ==, 100);
}

/* No provider on a GPU has Det. The large tensor keeps the device busy when the run starts. */
static void
test_input_of_a_host_operator (void)
{
  REQUIRE_FOLDER (folder);
  const gsize large = sizeof (float) << 21;
  Onnx *onnx = onnx_new ();

  onnx_input (onnx, "large", ONNX_FLOAT32, "K");
  onnx_input (onnx, "small", ONNX_FLOAT32, "1,1,1");
  onnx_nodes (onnx,
      "same = Det small\n"
      "most = ReduceMax large");
  onnx_output (onnx, "same", ONNX_FLOAT32, "1");
  onnx_output (onnx, "most", ONNX_FLOAT32, "1");
  folder_set_model (folder, onnx);

  g_autoptr (TestRig) rig = test_rig_new ("gpuinfer model=%s", folder);
  test_rig_set_input_caps (
      rig, TENSORS "num_tensors=2,types=\"float32,float32\",dimensions=\"2097152,1:1:1\"");
  for (int round = 1; round < 7; round++) {
    const float value = (float) round;
    GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (large + 4), large + 4);

    gst_buffer_fill (buffer, large - 4, (float[]){ value, value }, 8);
    g_autoptr (GstBuffer) output = test_rig_process (rig, buffer);
    assert_memory (output, 0, &value, sizeof value);
    assert_memory (output, 1, &value, sizeof value);
  }
}

/* Completes a model whose second output is twice its input, "a". */
static TestRig *
new_doubler (const char *folder, Onnx *onnx, const char *first_output, const char *shape)
{
  onnx_input (onnx, "a", ONNX_FLOAT32, "1");
  onnx_nodes (onnx, "twice = Add a,a");
  onnx_output (onnx, first_output, ONNX_FLOAT32, shape);
  onnx_output (onnx, "twice", ONNX_FLOAT32, "1");
  folder_set_model (folder, onnx);

  TestRig *rig = test_rig_new ("gpuinfer model=%s", folder);
  test_rig_set_input_caps (rig, TENSORS "num_tensors=1,types=float32,dimensions=(string)1");
  return rig;
}

static void
check_doubler (TestRig *rig, float value, const float *first_output, gsize size)
{
  g_autoptr (GstBuffer) output = test_rig_process (rig, gst_buffer_new_memdup (&value, 4));

  assert_memory (output, 0, first_output, size);
  assert_memory (output, 1, &(float){ 2 * value }, sizeof value);
}

static void
test_input_as_output (void)
{
  REQUIRE_FOLDER (folder);
  g_autoptr (TestRig) rig = new_doubler (folder, onnx_new (), "a", "1");

  for (int round = 1; round < 4; round++) {
    const float value = (float) round;

    check_doubler (rig, value, &value, sizeof value);
  }
}

/* No operator writes such an output. Its place is on the device from the second run. */
static void
test_constant_output (void)
{
  REQUIRE_FOLDER (folder);
  static const float anchors[] = { 8, 16, 32 };
  Onnx *onnx = onnx_new ();

  onnx_floats (onnx, "anchors", "3", anchors);
  g_autoptr (TestRig) rig = new_doubler (folder, onnx, "anchors", "3");
  for (int round = 1; round < 4; round++)
    check_doubler (rig, (float) round, anchors, sizeof anchors);
}

static void
test_empty_stream (void)
{
  REQUIRE_FOLDER (folder);

  folder_set_model (folder, model_meter ((ModelInput){ 0 }));
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "videotestsrc num-buffers=0 ! gpunormalize ! gpuinfer model=%s ! appsink name=out", folder);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_assert_null (test_pipeline_pull (pipeline, "out"));
}

/* As from gpubatch, while frames have no objects. GStreamer warns of caps behind a segment. */
static void
test_gap_comes_first (void)
{
  REQUIRE_FOLDER (folder);
  const float input[] = { 1, 2, 3 };

  write_arithmetic (folder);
  g_autoptr (TestRig) rig = test_rig_new ("gpuinfer model=%s", folder);
  test_rig_set_input_caps (
      rig, TENSORS "num_tensors=2,types=\"float32,float32\",dimensions=\"2,1\"");
  g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_gap (0, GST_MSECOND)));
  g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, 0);

  g_autoptr (GstBuffer) output =
      test_rig_process (rig, gst_buffer_new_memdup (input, sizeof input));
  assert_caps (rig, "float32,int64", "1:2:1:1:1,1");
  assert_memory (output, 0, (float[]){ 3, 6 }, 2 * sizeof (float));
}

TEST_MAIN ({ "several-tensors", test_several_tensors },
    { "tensors-that-do-not-fit", test_tensors_that_do_not_fit, TEST_EACH_BACKEND },
    { "picture-to-picture", test_picture_to_picture },
    { "batches-keep-their-slots", test_batches_keep_their_slots, TEST_EACH_BACKEND },
    { "gap-comes-first", test_gap_comes_first, TEST_EACH_BACKEND },
    { "input-of-a-host-operator", test_input_of_a_host_operator, TEST_EACH_BACKEND },
    { "input-as-output", test_input_as_output, TEST_EACH_BACKEND },
    { "constant-output", test_constant_output, TEST_EACH_BACKEND },
    { "empty-stream", test_empty_stream, TEST_EACH_BACKEND })
