/* Which memory the drawing elements write, and NVDEC's frames staying on the device.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lettering.h"

#define BOXES "gpurectfill color=0x80ff00ff rects=\"<<3,5,21,14>>\""
#define SINK "appsink sync=false max-buffers=4"
#define CUDA_CAPS "video/x-raw(memory:CUDAMemory)"
#define N_DECODED 60

static const char *const elements[] = { "gpurectfill", "gpufontoverlay", "gpuoverlay" };

static TestImage *
expect_boxes (const TestVideo *video, guint number)
{
  TestImage *image = test_image_new_numbered (video, number);
  ref_fill (image, (RefBox){ 3, 5, 21, 14 }, 0x80ff00ff);
  return image;
}

static void
assert_frame (GstBuffer *buffer, const TestVideo *video, guint number, gboolean drawn)
{
  g_autoptr (TestImage) actual = test_image_unpack (video, buffer);
  g_autoptr (TestImage) expected =
      drawn ? expect_boxes (video, number) : test_image_new_numbered (video, number);
  test_assert_image_at (__FILE__, __LINE__, actual, expected, drawn ? TEST_CLOSE : TEST_EXACT);
}

/* The pool that the rig proposes, with at most @max buffers and @padding pixels after each row. */
static GstBufferPool *
open_pool (TestRig *rig, const TestVideo *video, guint max, guint padding)
{
  g_autoptr (GstCaps) caps = test_video_to_caps (video);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool;
  guint size;

  test_rig_set_input (rig, video);
  g_assert_true (gst_pad_peer_query (rig->harness->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, NULL);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, size, 0, max);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment (
      config, &(GstVideoAlignment){ .padding_right = padding });
  g_assert_true (gst_buffer_pool_set_config (pool, config));
  g_assert_true (gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

static GstBuffer *
take_frame (GstBufferPool *pool, const TestVideo *video, guint number)
{
  GstBufferPoolAcquireParams params = { .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT };
  g_autoptr (TestImage) image = test_image_new_numbered (video, number);
  GstBuffer *buffer;

  g_assert_cmpint (gst_buffer_pool_acquire_buffer (pool, &buffer, &params), ==, GST_FLOW_OK);
  test_image_write (image, buffer);
  return buffer;
}

static void
test_nothing_to_draw (void)
{
  TestVideo video = test_video ("NV12", 32, 24);

  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", elements[i]);
    g_autoptr (GstBuffer) input = test_frame_new_numbered (&video, 0);

    test_add_object (input, "outside", (RefBox){ 40, 0, 8, 8 }, 1);
    test_rig_set_input (rig, &video);
    g_autoptr (GstBuffer) output = test_rig_process (rig, gst_buffer_ref (input));
    g_assert_true (output == input);
    g_assert_cmpuint (test_stats (test_rig_element (rig), "uploads"), ==, 0);
    g_assert_cmpuint (test_stats (test_rig_element (rig), "launches"), ==, 0);
  }
}

/* Padded rows go on only to a consumer that reads video metas. */
static void
test_in_place (void)
{
  TestVideo video = test_video ("NV12", 32, 24);

  for (int i = 0; i < 3; i++) {
    g_autoptr (TestRig) rig = test_rig_new (BOXES);
    gboolean padded = i > 0, takes_meta = i == 2;

    if (takes_meta)
      gst_harness_add_propose_allocation_meta (rig->harness, GST_VIDEO_META_API_TYPE, NULL);
    g_autoptr (GstBufferPool) pool = open_pool (rig, &video, 0, padded ? 16 : 0);
    GstBuffer *input = take_frame (pool, &video, 7);
    g_autoptr (GstBuffer) output = test_rig_process (rig, input);
    const GstVideoMeta *meta = gst_buffer_get_video_meta (output);

    g_assert_cmpint (output->pool == pool, ==, !padded || takes_meta);
    g_assert_cmpint (meta ? meta->stride[0] : 32, ==, takes_meta ? 48 : 32);
    assert_frame (output, &video, 7, TRUE);
    gst_buffer_pool_set_active (pool, FALSE);
  }
}

/* As behind a tee: the buffer is shared, or only its memory is. */
static void
test_shared_input (void)
{
  g_autoptr (TestRig) rig = test_rig_new (BOXES);
  TestVideo video = test_video ("I420", 32, 24);
  g_autoptr (GstBufferPool) pool = open_pool (rig, &video, 0, 0);

  for (guint i = 0; i < 4; i++) {
    g_autoptr (GstBuffer) kept =
        i < 2 ? take_frame (pool, &video, i) : test_frame_new_numbered (&video, i);

    GST_BUFFER_OFFSET (kept) = i;
    test_add_object (kept, "outside", (RefBox){ 40, 0, 8, 8 }, 1);
    g_autoptr (GstBuffer) output =
        test_rig_process (rig, i % 2 ? gst_buffer_copy (kept) : gst_buffer_ref (kept));
    assert_frame (output, &video, i, TRUE);
    assert_frame (kept, &video, i, FALSE);
    g_assert_cmpuint (GST_BUFFER_OFFSET (output), ==, i);
    g_assert_nonnull (gst_buffer_get_video_region_of_interest_meta_id (output, 0));
  }
  gst_buffer_pool_set_active (pool, FALSE);
}

static void
check_tee (const char *before, const char *after)
{
  g_autoptr (TestElement) pipeline =
      test_pipeline_new ("appsrc ! %s ! tee name=t  t. ! queue ! " BOXES " ! %s ! " SINK
                         " name=drawn  t. ! queue ! %s ! " SINK " name=plain",
          before, after, after);
  TestVideo video = test_video ("NV12", 64, 48);

  test_feed (pipeline, "appsrc", &video, 30);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 30; i++) {
    g_autoptr (GstSample) drawn = test_pipeline_pull (pipeline, "drawn");
    g_autoptr (GstSample) plain = test_pipeline_pull (pipeline, "plain");
    assert_frame (gst_sample_get_buffer (drawn), &video, i, TRUE);
    assert_frame (gst_sample_get_buffer (plain), &video, i, FALSE);
  }
}

static void
test_tee (void)
{
  check_tee ("identity", "identity");
  check_tee (
      "gpuconvert ! video/x-raw,format=NV21 ! gpuconvert ! video/x-raw,format=NV12", "identity");
}

static void
test_held_buffers (void)
{
  g_autoptr (TestRig) rig = test_rig_new (BOXES);
  TestVideo video = test_video ("NV12", 32, 24);
  g_autoptr (GstBufferPool) pool = open_pool (rig, &video, 2, 0);
  GstBuffer *held[64];

  for (guint i = 0; i < G_N_ELEMENTS (held); i++)
    held[i] = test_rig_process (rig, take_frame (pool, &video, i));
  for (guint i = 0; i < G_N_ELEMENTS (held); i++) {
    assert_frame (held[i], &video, i, TRUE);
    gst_buffer_unref (held[i]);
  }
  gst_buffer_pool_set_active (pool, FALSE);
}

static void
test_crop_meta (void)
{
  g_autoptr (TestRig) rig = test_rig_new (BOXES);
  TestVideo whole = test_video ("RGB", 50, 40), part = test_video ("RGB", 32, 24);
  g_autoptr (TestImage) image = test_image_new_random (&whole);
  g_autoptr (TestImage) expected = test_image_new (&part);
  GstBuffer *buffer = test_image_pack (image, TEST_PACK_ALIGNED);

  test_frame_crop (buffer, 7, 9, 32, 24);
  for (int i = 0; i < 3 * 32 * 24; i++)
    *test_image_at (expected, i % 3, i / 3 % 32, i / 96) =
        *test_image_at (image, i % 3, 7 + i / 3 % 32, 9 + i / 96);
  ref_fill (expected, (RefBox){ 3, 5, 21, 14 }, 0x80ff00ff);
  g_autoptr (TestImage) actual = test_draw (rig, &part, buffer);
  test_assert_close (actual, expected);
}

static gint swapping;

static gpointer
swap_rects (gpointer element)
{
  for (guint i = 0; g_atomic_int_get (&swapping); i++, g_usleep (200))
    gst_util_set_object_arg (
        element, "rects", i % 2 ? "<<0,0,9,9>,<30,20,9,9>>" : "<<11,3,40,7>,<1,31,8,8>>");
  return NULL;
}

static void
test_races (void)
{
  static const RefBox sets[2][2] = { { { 0, 0, 9, 9 }, { 30, 20, 9, 9 } },
    { { 11, 3, 40, 7 }, { 1, 31, 8, 8 } } };
  g_autoptr (TestElement) pipeline =
      test_pipeline_new ("appsrc ! " BOXES " ! queue ! gpurectfill name=swapped "
                         "rects=\"<<0,0,9,9>,<30,20,9,9>>\" ! queue ! " SINK);
  TestVideo video = test_video ("NV12", 64, 40);
  guint seen[2] = { 0 };

  test_feed (pipeline, "appsrc", &video, 1000);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_atomic_int_set (&swapping, TRUE);
  GThread *thread = g_thread_new ("swap", swap_rects, test_child (pipeline, "swapped"));
  for (guint i = 0; i < 1000; i++) {
    g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "appsink");
    g_autoptr (TestImage) actual = test_image_unpack (&video, gst_sample_get_buffer (sample));

    for (int k = 0; k < 2; k++) {
      g_autoptr (TestImage) expected = expect_boxes (&video, i);
      ref_fill (expected, sets[k][0], 0xff00ff00);
      ref_fill (expected, sets[k][1], 0xff00ff00);
      g_autofree char *difference = test_image_difference (actual, expected, TEST_CLOSE);
      seen[k] += !difference;
    }
    test_assert (seen[0] + seen[1] == i + 1, "frame %u shows neither set of rectangles", i);
  }
  g_atomic_int_set (&swapping, FALSE);
  g_thread_join (thread);
  g_assert_true (seen[0] > 0 && seen[1] > 0);
}

static void
assert_on_device (GstElement *pipeline, const char *name, gboolean cuda_input)
{
  GstElement *element = test_child (pipeline, name);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (GST_PAD (element->sinkpads->data));

  if (cuda_input)
    g_assert_true (
        gst_caps_features_contains (gst_caps_get_features (caps, 0), "memory:CUDAMemory"));
  g_assert_cmpuint (test_stats (element, "uploads"), ==, 0);
  g_assert_cmpuint (test_stats (element, "downloads"), ==, 0);
  g_assert_cmpuint (test_stats (element, "launches"), ==, N_DECODED);
}

static GstElement *
start_decoding (const char *chain)
{
  GstElement *pipeline = test_pipeline_new ("appsrc ! h264parse ! %s ! " SINK, chain);
  TestVideo coded = test_video ("I420", 200, 120);

  test_context ("%s", chain);
  test_feed_h264 (pipeline, "appsrc", &coded, N_DECODED);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

#define CAPTION "gpufontoverlay auto-resize=false template=\"Gate {frame}\""
#define DOWNLOAD CUDA_CAPS " ! cudadownload ! video/x-raw"

static GstElement *
check_boxes_and_caption (const char *chain)
{
  GstElement *pipeline = start_decoding (chain);

  for (guint i = 0; i < N_DECODED; i++) {
    g_autoptr (TestImage) actual = test_pull_image (pipeline);
    g_autoptr (TestImage) expected = expect_boxes (&actual->video, i);
    g_autofree char *text = g_strdup_printf ("Gate %u", i);
    g_autoptr (PangoLayout) layout = ref_layout_new ("Sans 12", 1, text);

    ref_text_outline (expected, layout, 25, 25, 16, 0xff000000);
    ref_text (expected, layout, 25, 25, 0xffffffff);
    test_assert_close (actual, expected);
  }
  return pipeline;
}

/* The decoder keeps its frames as references, so they must not be drawn on. */
static void
test_software_decoder (void)
{
  if (test_require_elements ("h264parse avdec_h264"))
    test_element_free (check_boxes_and_caption ("avdec_h264 ! " BOXES " ! " CAPTION));
}

static void
test_nvdec_boxes_and_caption (void)
{
  static const char *const chains[] = { "nvh264dec ! " BOXES " ! " CAPTION " ! " DOWNLOAD,
    "nvh264dec ! " BOXES " ! " CUDA_CAPS " ! queue ! " CAPTION " ! " DOWNLOAD };
  if (!test_require_cuda ("h264parse nvh264dec cudadownload"))
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (TestElement) pipeline = check_boxes_and_caption (chains[i]);
    assert_on_device (pipeline, "gpurectfill", TRUE);
    assert_on_device (pipeline, "gpufontoverlay", i == 1);
  }
}

static GstPadProbeReturn
note_composition (GstPad *pad, GstPadProbeInfo *info, gpointer queue)
{
  GstVideoOverlayCompositionMeta *meta = gst_buffer_get_video_overlay_composition_meta (info->data);
  g_assert_nonnull (meta);
  g_async_queue_push (queue,
      gst_video_overlay_rectangle_ref (
          gst_video_overlay_composition_get_rectangle (meta->overlay, 0)));
  return GST_PAD_PROBE_OK;
}

static void
expect_rectangle (TestImage *image, GstVideoOverlayRectangle *rectangle)
{
  GstBuffer *pixels = gst_video_overlay_rectangle_get_pixels_unscaled_argb (
      rectangle, GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (pixels);
  RefPicture picture = { NULL, (int) meta->width, (int) meta->height, TRUE, 1 };
  GstMapInfo map;

  gst_video_overlay_rectangle_get_render_rectangle (rectangle, &picture.box.x, &picture.box.y,
      (guint *) &picture.box.width, (guint *) &picture.box.height);
  g_assert_true (gst_buffer_map (pixels, &map, GST_MAP_READ));
  picture.pixels = (const guint32 *) map.data;
  ref_picture (image, &picture);
  gst_buffer_unmap (pixels, &map);
}

static GstElement *
check_textoverlay (const char *decoder, const char *after)
{
  GstElement *pipeline = test_pipeline_new (
      "appsrc ! h264parse ! %s ! textoverlay text=Gate font-desc=60 ! gpuoverlay ! %s ! " SINK,
      decoder, after);
  GAsyncQueue *rectangles = g_async_queue_new ();
  TestVideo coded = test_video ("I420", 200, 120);

  gst_pad_add_probe (test_child (pipeline, "gpuoverlay")->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      note_composition, rectangles, (GDestroyNotify) g_async_queue_unref);
  test_feed_h264 (pipeline, "appsrc", &coded, N_DECODED);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < N_DECODED; i++) {
    g_autoptr (TestImage) actual = test_pull_image (pipeline);
    g_autoptr (TestImage) expected = test_image_new_numbered (&actual->video, i);
    g_autoptr (GstVideoOverlayRectangle) rectangle = g_async_queue_pop (rectangles);

    expect_rectangle (expected, rectangle);
    test_assert_close (actual, expected);
  }
  return pipeline;
}

static void
test_software_decoder_textoverlay (void)
{
  if (test_require_elements ("h264parse avdec_h264 textoverlay"))
    test_element_free (check_textoverlay ("avdec_h264", "identity"));
}

static void
test_nvdec_textoverlay (void)
{
  if (test_require_cuda ("h264parse nvh264dec textoverlay cudadownload")) {
    g_autoptr (TestElement) pipeline = check_textoverlay ("nvh264dec", DOWNLOAD);
    assert_on_device (pipeline, "gpuoverlay", TRUE);
  }
}

static void
test_cuda_tee (void)
{
  if (test_require_cuda ("cudaupload cudadownload"))
    check_tee ("cudaupload ! " CUDA_CAPS, DOWNLOAD);
}

/* With nothing to draw, the frame still has to move. */
static void
test_memory_feature_changes (void)
{
  static const char *const chains[] = { "cudaupload ! " CUDA_CAPS " ! gpurectfill ! video/x-raw",
    "gpufontoverlay ! " DOWNLOAD };
  TestVideo video = test_video ("NV12", 94, 58);
  if (!test_require_cuda ("cudaupload cudadownload"))
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (TestElement) pipeline = test_pipeline_new ("appsrc ! %s ! " SINK, chains[i]);
    test_feed (pipeline, "appsrc", &video, 10);
    test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
    for (guint number = 0; number < 10; number++) {
      g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "appsink");
      assert_frame (gst_sample_get_buffer (sample), &video, number, FALSE);
    }
  }
}

TEST_MAIN ({ "nothing-to-draw", test_nothing_to_draw, TEST_EACH_BACKEND },
    { "in-place", test_in_place }, { "shared-input", test_shared_input }, { "tee", test_tee },
    { "held-buffers", test_held_buffers }, { "crop-meta", test_crop_meta, TEST_EACH_BACKEND },
    { "races", test_races }, { "software-decoder", test_software_decoder },
    { "software-decoder-textoverlay", test_software_decoder_textoverlay, TEST_EACH_BACKEND },
    { "nvdec-boxes-and-caption", test_nvdec_boxes_and_caption, TEST_EACH_BACKEND },
    { "nvdec-textoverlay", test_nvdec_textoverlay, TEST_EACH_BACKEND },
    { "cuda-tee", test_cuda_tee, TEST_EACH_BACKEND },
    { "memory-feature-changes", test_memory_feature_changes, TEST_EACH_BACKEND })
