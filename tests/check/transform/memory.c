/* Pools, transfers and the lifetime of the frames that the elements hand out.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"
#include "support/device.h"

/* The first step is exact, so the reference of the second one holds for the whole chain. */
#define CHAIN "gpuresize ! video/x-raw,format=I420 ! gpunormalize width=24 height=20"

static TestVideo
source_video (void)
{
  return test_video ("NV12", 54, 38);
}

static void
assert_tensor (GstBuffer *buffer, guint number)
{
  TestVideo input = source_video (), tensor = test_video ("nchw-rgb-float32", 24, 20);
  assert_numbered (buffer, number, &input, &tensor, NULL);
}

static GstBuffer *
process_numbered (TestRig *rig, guint number)
{
  TestVideo input = source_video ();
  test_rig_set_input (rig, &input);
  return test_rig_process (rig, test_frame_new_numbered (&input, number));
}

static guint64
if_pinned (guint64 count)
{
  return test_memory_mode_is ("pinned") ? count : 0;
}

static void
test_transfers_in_a_chain (void)
{
  g_autoptr (TestRig) rig = test_rig_new (CHAIN);
  GstElement *resize = test_child (rig->bin, "gpuresize");
  GstElement *normalize = test_child (rig->bin, "gpunormalize");
  guint64 allocations = 0;
  for (guint number = 0; number < 150; number++) {
    if (number == 50)
      allocations = test_stats (resize, "allocations") + test_stats (normalize, "allocations");
    g_autoptr (GstBuffer) output = process_numbered (rig, number);
    assert_tensor (output, number);
  }
  g_assert_cmpuint (allocations, >, 0);
  g_assert_cmpuint (
      test_stats (resize, "allocations") + test_stats (normalize, "allocations"), ==, allocations);
  g_assert_cmpuint (test_stats (resize, "frames"), ==, 150);
  g_assert_cmpuint (test_stats (resize, "uploads"), ==, test_uploads_for (150));
  g_assert_cmpuint (test_stats (resize, "downloads"), ==, 0);
  g_assert_cmpuint (test_stats (normalize, "frames"), ==, 150);
  g_assert_cmpuint (test_stats (normalize, "launches"), ==, 150);
  g_assert_cmpuint (test_stats (normalize, "uploads"), ==, 0);
  g_assert_cmpuint (test_stats (normalize, "downloads"), ==, if_pinned (150));
}

static void
test_downloads_are_lazy (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize width=24 height=20");
  for (guint number = 0; number < 10; number++)
    gst_buffer_unref (process_numbered (rig, number));
  g_assert_cmpuint (test_stats (test_rig_element (rig), "downloads"), ==, 0);
  g_autoptr (GstBuffer) output = process_numbered (rig, 10);
  assert_tensor (output, 10);
  assert_tensor (output, 10);
  g_assert_cmpuint (test_stats (test_rig_element (rig), "downloads"), ==, if_pinned (1));
}

static GstBufferPool *
activate (GstBufferPool *pool, const TestVideo *video, guint size, guint min, guint max)
{
  g_autoptr (GstCaps) caps = test_video_to_caps (video);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, size, min, max);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  g_assert_true (gst_buffer_pool_set_config (pool, config));
  g_assert_true (gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

static GstBufferPool *
offered_pool (TestRig *rig, const TestVideo *video)
{
  g_autoptr (GstCaps) caps = test_video_to_caps (video);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;
  guint size, min, max;
  g_assert_true (gst_pad_peer_query (rig->harness->srcpad, query));
  g_assert_true (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  g_assert_cmpuint (gst_query_get_n_allocation_pools (query), >, 0);
  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, &min, &max);
  g_assert_nonnull (pool);
  return activate (pool, video, size, min, max);
}

static GstBuffer *
numbered_from_pool (GstBufferPool *pool, const TestVideo *video, guint number)
{
  GstBuffer *buffer = NULL;
  g_assert_cmpint (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), ==, GST_FLOW_OK);
  g_autoptr (TestImage) image = test_image_new_numbered (video, number);
  test_image_write (image, buffer);
  return buffer;
}

static void
test_offered_pool (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize");
  GstElement *element = test_rig_element (rig);
  for (const TestFormat *format = NULL; (format = test_format_next (format, TEST_FORMATS_INPUT));) {
    Scenario scenario = { { format, 37, 21 }, test_video ("nchw-rgb-float32", 16, 12) };
    scenario_prepare (rig, &scenario);
    g_autoptr (GstBufferPool) pool = offered_pool (rig, &scenario.input);
    guint64 uploads = test_stats (element, "uploads");
    GstBuffer *outputs[4];
    for (guint number = 0; number < 4; number++)
      outputs[number] = test_rig_process (rig, numbered_from_pool (pool, &scenario.input, number));
    for (guint number = 0; number < 4; number++) {
      assert_numbered (outputs[number], number, &scenario.input, &scenario.output, NULL);
      gst_buffer_unref (outputs[number]);
    }
    g_assert_cmpuint (test_stats (element, "uploads") - uploads, ==, if_pinned (4));
    gst_buffer_pool_set_active (pool, FALSE);
  }
}

static void
test_stock_source_uses_the_pool (void)
{
  if (!test_require_elements ("videotestsrc"))
    return;
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "videotestsrc num-buffers=20 ! video/x-raw,format=NV12,width=54,height=38 ! " CHAIN
      " ! fakesink");
  test_pipeline_run (pipeline);
  g_assert_cmpuint (test_stats (test_child (pipeline, "gpuresize"), "uploads"), ==, if_pinned (20));
  g_assert_cmpuint (test_stats (test_child (pipeline, "gpunormalize"), "frames"), ==, 20);
  g_assert_cmpuint (test_stats (test_child (pipeline, "gpunormalize"), "uploads"), ==, 0);
  g_assert_cmpuint (test_stats (test_child (pipeline, "gpunormalize"), "downloads"), ==, 0);
}

static void
check_output_layouts (gboolean takes_video_meta)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  if (takes_video_meta)
    gst_harness_add_propose_allocation_meta (rig->harness, GST_VIDEO_META_API_TYPE, NULL);
  for (const TestFormat *format = NULL; (format = test_format_next (format, TEST_FORMATS_RAW));) {
    Scenario scenario = { source_video (), { format, 37, 21 } };
    scenario_prepare (rig, &scenario);
    g_autoptr (GstBuffer) output = process_numbered (rig, 1);
    g_autoptr (GstBuffer) bare = gst_buffer_copy_region (output, GST_BUFFER_COPY_MEMORY, 0, -1);
    assert_numbered (takes_video_meta ? output : bare, 1, &scenario.input, &scenario.output, NULL);
    if (!takes_video_meta)
      g_assert_cmpuint (
          gst_buffer_get_size (output), ==, test_layout_default (&scenario.output).size);
  }
}

static void
test_default_strides_without_video_meta (void)
{
  check_output_layouts (FALSE);
}

static void
test_strides_with_video_meta (void)
{
  check_output_layouts (TRUE);
}

static void
test_held_buffers (void)
{
  TestVideo input = source_video ();
  g_autoptr (TestRig) rig = test_rig_new (CHAIN);
  g_autoptr (GstBufferPool) pool =
      activate (gst_video_buffer_pool_new (), &input, test_layout_default (&input).size, 2, 2);
  GstBuffer *held[64] = { NULL };
  test_rig_set_input (rig, &input);
  for (guint number = 0; number < 4 * 64; number++) {
    GstBuffer **slot = &held[number % 64];
    if (*slot) {
      assert_tensor (*slot, number - 64);
      gst_clear_buffer (slot);
    }
    if (number < 3 * 64)
      *slot = test_rig_process (rig, numbered_from_pool (pool, &input, number));
    if (*slot && number % 2)
      assert_tensor (*slot, number);
  }
  gst_buffer_pool_set_active (pool, FALSE);
}

/* A reference on the memory alone does not keep its buffer out of the pool. */
static void
test_held_memories (void)
{
  g_autoptr (TestRig) rig = test_rig_new (CHAIN);
  GstBuffer *held[24];
  for (guint number = 0; number < G_N_ELEMENTS (held); number++) {
    g_autoptr (GstBuffer) output = process_numbered (rig, number);
    if (number % 3 == 0) {
      held[number] = gst_buffer_copy (output);
    } else if (number % 3 == 1) {
      held[number] = gst_buffer_copy_deep (output);
    } else {
      held[number] =
          gst_buffer_append (gst_buffer_copy_region (output, GST_BUFFER_COPY_MEMORY, 0, 1001),
              gst_buffer_copy_region (output, GST_BUFFER_COPY_MEMORY, 1001, -1));
    }
  }
  for (guint number = 0; number < G_N_ELEMENTS (held); number++) {
    assert_tensor (held[number], number);
    gst_buffer_unref (held[number]);
  }
}

static void
test_foreign_input_is_let_go (void)
{
  TestVideo video = source_video ();
  for (int flush = 0; flush < 2; flush++) {
    g_autoptr (TestRig) rig = test_rig_new (CHAIN);
    g_autoptr (GstBuffer) input = test_frame_new_numbered (&video, 3);
    test_rig_set_input (rig, &video);
    g_autoptr (GstBuffer) output = test_rig_process (rig, gst_buffer_ref (input));
    if (flush)
      gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
    gst_harness_push_event (
        rig->harness, flush ? gst_event_new_flush_stop (TRUE) : gst_event_new_eos ());
    g_assert_true (gst_buffer_is_writable (input) && gst_buffer_is_all_memory_writable (input));
    gst_buffer_memset (input, 0, 0, gst_buffer_get_size (input));
    assert_tensor (output, 3);
  }
}

static void
check_and_free (gpointer buffer, gpointer unused)
{
  assert_tensor (buffer, test_frame_number (buffer));
  gst_buffer_unref (buffer);
}

static void
test_buffers_outlive_the_pipeline (void)
{
  GPtrArray *buffers = g_ptr_array_new ();
  TestRig *rig = test_rig_new (CHAIN);
  for (guint number = 0; number < 32; number++)
    g_ptr_array_insert (buffers, test_random_int (0, (int) number), process_numbered (rig, number));
  test_rig_free (rig);

  GThreadPool *threads = g_thread_pool_new (check_and_free, NULL, 4, TRUE, NULL);
  for (guint i = 0; i < buffers->len; i++)
    g_thread_pool_push (threads, buffers->pdata[i], NULL);
  g_thread_pool_free (threads, FALSE, TRUE);
  g_ptr_array_unref (buffers);
}

static GstPadProbeReturn
paint_first_row (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstMapInfo map;
  info->data = gst_buffer_make_writable (info->data);
  g_assert_true (gst_buffer_map (info->data, &map, GST_MAP_WRITE));
  memset (map.data, 200, source_video ().width);
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

/* One branch writes part of each frame on the CPU, with a write-only map, and goes back to the
 * device. The others must see the source. */
static void
check_tee (const char *before)
{
  TestVideo input = source_video ();
  TestVideo tensor = test_video ("nchw-rgb-float32", 24, 20);
  test_context ("%s ! tee", before);
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "appsrc ! %s ! tee name=t "
      "t. ! identity name=painter ! queue ! gpunormalize width=24 height=20 ! appsink name=painted "
      "sync=false "
      "t. ! queue ! gpunormalize width=24 height=20 ! appsink name=tensors sync=false "
      "t. ! queue ! appsink name=frames sync=false",
      before);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (test_child (pipeline, "painter"), "src");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, paint_first_row, NULL, NULL);
  test_feed (pipeline, "appsrc", &input, 50);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);

  for (guint number = 0; number < 50; number++) {
    g_autoptr (GstSample) painted = test_pipeline_pull (pipeline, "painted");
    g_autoptr (GstSample) tensors = test_pipeline_pull (pipeline, "tensors");
    g_autoptr (GstSample) frames = test_pipeline_pull (pipeline, "frames");
    TestVideo video = test_video_from_caps (gst_sample_get_caps (frames), NULL);
    g_autoptr (TestImage) source = test_image_new_numbered (&video, number);
    g_autoptr (TestImage) frame = test_image_unpack (&video, gst_sample_get_buffer (frames));
    test_assert_exact (frame, source);
    assert_tensor (gst_sample_get_buffer (tensors), number);

    for (int x = 0; x < input.width; x++)
      *test_image_at (source, 0, x, 0) = 200;
    g_autoptr (TestImage) expected = ref_transform (source, &tensor, NULL);
    g_autoptr (TestImage) actual = test_image_unpack (&tensor, gst_sample_get_buffer (painted));
    test_assert_close (actual, expected);
  }
}

static void
test_tee (void)
{
  check_tee ("identity");
  check_tee ("gpuconvert ! video/x-raw,format=I420");
}

static void
test_cpu_writes_between_elements (void)
{
  g_autoptr (TestRig) rig = test_rig_new (CHAIN);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (test_child (rig->bin, "gpuresize"), "src");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, paint_first_row, NULL, NULL);
  TestVideo input = source_video (), tensor = test_video ("nchw-rgb-float32", 24, 20);
  for (guint number = 0; number < 10; number++) {
    g_autoptr (TestImage) source = test_image_new_numbered (&input, number);
    g_autoptr (TestImage) actual = test_rig_process_image (rig, source, TEST_PACK_DEFAULT);
    for (int x = 0; x < input.width; x++)
      *test_image_at (source, 0, x, 0) = 200;
    g_autoptr (TestImage) expected = ref_transform (source, &tensor, NULL);
    test_assert_close (actual, expected);
  }
  g_assert_cmpuint (
      test_stats (test_child (rig->bin, "gpunormalize"), "uploads"), ==, if_pinned (10));
}

TEST_MAIN ({ "transfers-in-a-chain", test_transfers_in_a_chain },
    { "downloads-are-lazy", test_downloads_are_lazy }, { "offered-pool", test_offered_pool },
    { "stock-source-uses-the-pool", test_stock_source_uses_the_pool },
    { "default-strides-without-video-meta", test_default_strides_without_video_meta },
    { "strides-with-video-meta", test_strides_with_video_meta },
    { "held-buffers", test_held_buffers }, { "held-memories", test_held_memories },
    { "foreign-input-is-let-go", test_foreign_input_is_let_go },
    { "buffers-outlive-the-pipeline", test_buffers_outlive_the_pipeline }, { "tee", test_tee },
    { "cpu-writes-between-elements", test_cpu_writes_between_elements })
