/* Caps negotiation, beside videoconvertscale where the two must agree.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"
#include "support/device.h"

static const char *const elements[] = { "gpuconvert", "gpuresize", "gpunormalize" };

static TestVideo
negotiate (TestRig *rig, const TestVideo *input, const char *downstream)
{
  test_rig_set_output_caps (rig, "%s", downstream);
  test_rig_set_input (rig, input);
  gst_buffer_unref (test_rig_process (rig, frame_of_bytes (input, 0)));
  return test_rig_output (rig);
}

static void
assert_shape (TestVideo video, int width, int height, int par_n, int par_d)
{
  video = test_video_resolve (&video);
  test_assert (video.width == width && video.height == height && video.par_n == par_n &&
          video.par_d == par_d,
      "negotiated %dx%d at %d/%d, not %dx%d at %d/%d", video.width, video.height, video.par_n,
      video.par_d, width, height, par_n, par_d);
}

static double
distortion (const TestVideo *input, TestVideo output)
{
  output = test_video_resolve (&output);
  return fabs (log ((double) output.width * output.par_n * input->height * input->par_d /
      ((double) output.height * output.par_d * input->width * input->par_n)));
}

/* The same shape, or a truer one: with a fixed pixel aspect ratio and an open size, the stock
 * element applies that ratio the wrong way round. */
static void
test_sizes_match_videoconvertscale (void)
{
  static const int inputs[][4] = { { 64, 48, 1, 1 }, { 72, 58, 16, 15 }, { 33, 77, 1, 1 },
    { 90, 20, 1, 2 } };
  static const char *const widths[] = { "", ",width=40", ",width=[10,30]", ",width=[100,200]" };
  static const char *const heights[] = { "", ",height=36", ",height=[8,16]", ",height=[10,200]" };
  static const char *const aspects[] = { "", ",pixel-aspect-ratio=1/1", ",pixel-aspect-ratio=4/3",
    ",pixel-aspect-ratio=[1/2,2/1]" };
  if (!test_require_elements ("videoconvertscale"))
    return;
  g_autoptr (TestRig) ours = test_rig_new ("gpuresize");
  for (int i = 0; i < 4 * 4 * 4 * 4; i++) {
    const int *shape = inputs[i / 64];
    TestVideo input = { test_format ("RGBA"), shape[0], shape[1], .par_n = shape[2],
      .par_d = shape[3] };
    g_autofree char *downstream =
        g_strconcat ("video/x-raw", widths[i % 4], heights[i / 4 % 4], aspects[i / 16 % 4], NULL);
    test_context ("%dx%d at %d/%d to %s", shape[0], shape[1], shape[2], shape[3], downstream);
    g_autoptr (TestRig) stock = test_rig_new ("videoconvertscale");
    TestVideo expected = negotiate (stock, &input, downstream);
    expected = test_video_resolve (&expected);
    TestVideo actual = negotiate (ours, &input, downstream);
    if (distortion (&input, actual) >= distortion (&input, expected) - 1e-9)
      assert_shape (actual, expected.width, expected.height, expected.par_n, expected.par_d);
  }
}

static void
test_fits_prefer_square_pixels (void)
{
  static const char *const fits[] = { "stretch", "contain", "cover" };
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  TestVideo input = test_video ("RGBA", 64, 48);
  input.par_n = input.par_d = 1;
  assert_shape (negotiate (rig, &input, "video/x-raw,width=40,height=40"), 40, 40, 4, 3);
  assert_shape (negotiate (rig, &input, "video/x-raw,pixel-aspect-ratio=4/3"), 48, 48, 4, 3);
  for (gsize i = 0; i < G_N_ELEMENTS (fits); i++) {
    test_context ("fit=%s", fits[i]);
    test_set (test_rig_element (rig), "fit=%s", fits[i]);
    assert_shape (negotiate (rig, &input, "video/x-raw,width=40,height=40"), 40, 40, 1, 1);
    assert_shape (negotiate (rig, &input, "video/x-raw,width=40"), 40, 30, 1, 1);
  }
}

static void
test_open_size_follows_crop_and_direction (void)
{
  static const struct
  {
    RefParams params;
    int width, height;
  } steps[] = {
    { { .crop = { 4, 2, 20, 10 } }, 20, 10 },
    { { .crop = { 4, 2, 20, 10 }, .direction = GST_VIDEO_ORIENTATION_90R }, 10, 20 },
    { { .direction = GST_VIDEO_ORIENTATION_90L }, 48, 64 },
    { { .direction = GST_VIDEO_ORIENTATION_180 }, 64, 48 },
    { { 0 }, 64, 48 },
    { { .crop = { 50, 40, 100, 100 } }, 14, 8 },
  };
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  TestVideo input = test_video ("NV12", 64, 48);
  g_autoptr (TestImage) image = test_image_new_random (&input);
  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
    test_context ("step %zu", i);
    scenario_set_properties (test_rig_element (rig), &steps[i].params);
    TestVideo output = test_video ("NV12", steps[i].width, steps[i].height);
    g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
    g_autoptr (TestImage) expected = ref_transform (image, &output, &steps[i].params);
    test_assert_close (actual, expected);
  }
}

static void
test_least_lossy_format (void)
{
  static const char *const choices[][3] = {
    { "NV12", "RGBA,I420,NV12", "NV12" },
    { "NV12", "RGB,GRAY8,I420", "I420" },
    { "YUY2", "I420,Y42B", "Y42B" },
    { "Y444", "NV12,AYUV", "AYUV" },
    { "RGBA", "RGB,BGRx,ABGR", "ABGR" },
    { "RGB", "I420,GRAY8,BGRx", "BGRx" },
    { "P010_10LE", "NV12,I420_10LE", "I420_10LE" },
    { "I420_12LE", "P010_10LE,P016_LE", "P016_LE" },
    { "P016_LE", "NV12,P010_10LE", "P010_10LE" },
    { "I420", "GRAY8,RGB", "RGB" },
    { "GRAY16_LE", "GRAY8,GRAY_F32LE", "GRAY_F32LE" },
    { "RGBA_F32LE", "RGBA,RGBA64_LE", "RGBA64_LE" },
    { "RGB", "RGB_F32LE,BGR", "BGR" },
    { "rggb", "GRAY8,NV12,RGB", "RGB" },
    { "bggr12le", "RGB,RGBA64_LE", "RGBA64_LE" },
  };
  for (int e = 0; e < 2; e++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", elements[e]);
    for (gsize i = 0; i < G_N_ELEMENTS (choices); i++) {
      TestVideo input = test_video (choices[i][0], 8, 8);
      g_autofree char *downstream = g_strdup_printf ("video/x-raw,format={%s}", choices[i][1]);
      test_context ("%s ! %s ! %s", choices[i][0], elements[e], downstream);
      g_assert_cmpstr (negotiate (rig, &input, downstream).format->name, ==, choices[i][2]);
    }
  }
}

static void
assert_passes_through (TestRig *rig, const TestVideo *video, gboolean expected)
{
  guint64 launches = test_stats (test_rig_element (rig), "launches");
  guint64 uploads = test_stats (test_rig_element (rig), "uploads");
  test_rig_set_input (rig, video);
  g_autoptr (GstBuffer) input = frame_of_bytes (video, 0);
  g_autoptr (GstBuffer) output = test_rig_process (rig, gst_buffer_copy (input));
  g_assert_cmpint (
      gst_buffer_peek_memory (output, 0) == gst_buffer_peek_memory (input, 0), ==, expected);
  g_assert_cmpint (test_stats (test_rig_element (rig), "launches") == launches, ==, expected);
  g_assert_cmpint (
      test_stats (test_rig_element (rig), "uploads") - uploads, ==, test_uploads_for (!expected));
}

static void
test_passthrough (void)
{
  for (int e = 0; e < 2; e++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", elements[e]);
    for (const TestFormat *format = NULL; (format = test_format_next (format, TEST_FORMATS_RAW));) {
      TestVideo video = { format, 10, 6 };
      test_context ("%s, %s", elements[e], format->name);
      test_rig_set_output_caps (rig, "ANY");
      assert_passes_through (rig, &video, TRUE);
      test_rig_set_output (rig, &video);
      assert_passes_through (rig, &video, TRUE);
    }
  }
}

static void
test_passthrough_ends_and_resumes (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  TestVideo video = test_video ("NV12", 16, 16);
  assert_passes_through (rig, &video, TRUE);
  test_set (test_rig_element (rig), "video-direction=horiz");
  assert_passes_through (rig, &video, FALSE);
  test_set (test_rig_element (rig), "video-direction=identity");
  assert_passes_through (rig, &video, TRUE);
  test_rig_set_output_caps (rig, "video/x-raw,format=NV12,colorimetry=bt709");
  assert_passes_through (rig, &video, FALSE);
  test_rig_set_output_caps (rig, "video/x-raw");
  assert_passes_through (rig, &video, TRUE);
}

/* Downstream gets other memory than upstream sends, so only its other wishes go on. */
static void
test_metas_on_offer (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize video-direction=horiz");
  TestVideo video = test_video ("I420", 22, 14);
  g_autoptr (GstCaps) caps = test_video_to_caps (&video);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstStructure) padding =
      gst_structure_from_string ("video-meta,padding-right=10", NULL);
  const GType of_memory = GST_VIDEO_GL_TEXTURE_UPLOAD_META_API_TYPE;
  const GType other = GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE;
  const GstStructure *params;
  guint index;

  gst_harness_add_propose_allocation_meta (rig->harness, GST_VIDEO_META_API_TYPE, padding);
  gst_harness_add_propose_allocation_meta (rig->harness, of_memory, NULL);
  gst_harness_add_propose_allocation_meta (rig->harness, other, NULL);
  assert_passes_through (rig, &video, FALSE);
  g_assert_true (gst_pad_peer_query (rig->harness->srcpad, query));
  g_assert_false (gst_query_find_allocation_meta (query, of_memory, NULL));
  g_assert_true (gst_query_find_allocation_meta (query, other, NULL));
  g_assert_true (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, &index));
  gst_query_parse_nth_allocation_meta (query, index, &params);
  g_assert_null (params);
}

/* Upstream was told that any strides will do, and downstream never said so. */
static void
test_late_passthrough_keeps_default_strides (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize video-direction=horiz");
  TestVideo video = test_video ("I420", 22, 14);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  g_autoptr (GstCaps) caps = test_video_to_caps (&video);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  assert_passes_through (rig, &video, FALSE);
  g_assert_true (gst_pad_peer_query (rig->harness->srcpad, query));

  test_set (test_rig_element (rig), "video-direction=identity");
  assert_passes_through (rig, &video, TRUE);
  g_autoptr (GstBuffer) output = test_rig_process (rig, test_image_pack (image, TEST_PACK_ALIGNED));
  g_assert_null (gst_buffer_get_video_meta (output));
  g_autoptr (TestImage) actual = test_rig_unpack (rig, output);
  test_assert_close (actual, image);
}

static void
test_keeps_colorimetry_on_offer (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuconvert");
  TestVideo video = test_video ("I420", 16, 16);
  video.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  video.range = GST_VIDEO_COLOR_RANGE_16_235;
  g_autoptr (GstCaps) caps = test_video_to_caps (&video);
  test_rig_set_output_caps (rig, "video/x-raw,colorimetry=bt709;video/x-raw,colorimetry=(string)%s",
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "colorimetry"));
  assert_passes_through (rig, &video, TRUE);
}

static void
test_short_and_long_dimensions (void)
{
  static const char *const spellings[] = { "3:20:10", "3:20:10:1:1:1:1:1", "20:10:3" };
  TestVideo video = test_video ("NV12", 16, 16);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("gpunormalize");
    test_rig_set_output_caps (rig, "other/tensors,dimensions=(string)%s", spellings[i]);
    test_rig_set_input (rig, &video);
    g_autoptr (GstBuffer) output =
        test_rig_process (rig, test_image_pack (image, TEST_PACK_DEFAULT));
    g_assert_cmpuint (gst_buffer_get_size (output), ==, 3 * 20 * 10 * sizeof (float));
  }
}

static void
test_composition_feature_goes_through (void)
{
#define WITH_COMPOSITION "video/x-raw(memory:SystemMemory,meta:GstVideoOverlayComposition)"
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  test_rig_set_output_caps (rig, WITH_COMPOSITION ",width=8,height=4");
  test_rig_set_input_caps (rig, WITH_COMPOSITION ",format=GRAY8,width=16,height=8,framerate=30/1");
  g_autoptr (GstBuffer) output =
      test_rig_process (rig, gst_buffer_new_wrapped (g_malloc0 (128), 128));
  g_assert_cmpuint (gst_buffer_get_size (output), ==, 32);
}

static void
test_renegotiation_from_either_side (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  Scenario scenario = scenario_random (TEST_FORMATS_INPUT, TEST_FORMATS_RAW, 40);
  for (int i = 0; i < 60; i++) {
    Scenario next = scenario_random (TEST_FORMATS_INPUT, TEST_FORMATS_RAW, 40);
    if (i % 2) {
      scenario.input = next.input;
      test_rig_set_input (rig, &scenario.input);
    } else {
      scenario.output = next.output;
      test_rig_set_output (rig, &scenario.output);
    }
    g_autoptr (TestImage) image = test_image_new_numbered (&scenario.input, i);
    if (scenario.input.format == scenario.output.format)
      continue;
    g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
    g_autoptr (TestImage) expected = ref_transform (
        image, &scenario.output, &(RefParams){ .fit = REF_CONTAIN, .border = OPAQUE_BLACK });
    test_assert_close (actual, expected);
  }
}

static void
test_other_fields_survive (void)
{
  const char *fields = "framerate=25/1,interlace-mode=interleaved,field-order=bottom-field-first,"
                       "colorimetry=bt2100-pq,chroma-site=cosited,pixel-aspect-ratio=16/15";
  TestVideo input = test_video ("P010_10LE", 16, 16);
  for (int e = 0; e < 2; e++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", elements[e]);
    test_rig_set_output_caps (rig, "video/x-raw,format=I420_10LE");
    test_rig_set_input_caps (rig, "video/x-raw,format=P010_10LE,width=16,height=16,%s", fields);
    gst_buffer_unref (test_rig_process (rig, frame_of_bytes (&input, 0)));
    g_autoptr (GstCaps) caps = test_rig_output_caps (rig);
    g_autofree char *text = g_strconcat ("video/x-raw,", fields, NULL);
    g_autoptr (GstCaps) wanted = gst_caps_from_string (text);
    test_assert (
        gst_caps_is_subset (caps, wanted), "%s gave %s", elements[e], gst_caps_to_string (caps));
  }
}

static void
test_refused_caps (void)
{
  static const char *const refused[] = {
    "video/x-raw,format=NV12_64Z32,width=48,height=8",
    "video/x-raw,format=RGB8P,width=8,height=8",
    "video/x-raw,format=NV12_4L4,width=8,height=8",
    "video/x-raw,format=nonsense,width=8,height=8",
    "video/x-raw,format=rggb,width=8,height=8",
    "video/x-raw,format=NV12,width=16385,height=8",
    "video/x-raw,format=NV12,width=8,height=16385",
    "video/x-raw,format=RGBA,width=2147483647,height=2147483647",
    "video/x-raw,format=NV12,width=0,height=8",
    "video/x-raw,format=NV12,width=8",
    "video/x-raw,width=8,height=8",
    "video/x-raw,format=NV12,width=8,height=8,interlace-mode=alternate",
    "video/x-raw(format:Interlaced),format=NV12,width=8,height=8,interlace-mode=alternate",
    "video/x-raw(memory:GLMemory),format=RGBA,width=8,height=8",
    "video/x-bayer,format=rggb12be,width=8,height=8",
    "audio/x-raw,format=S16LE,rate=8000,channels=1",
  };
  for (gsize e = 0; e < G_N_ELEMENTS (elements); e++)
    for (gsize i = 0; i < G_N_ELEMENTS (refused); i++) {
      test_context ("%s ! %s", refused[i], elements[e]);
      g_autoptr (TestRig) rig = test_rig_new ("%s", elements[e]);
      test_rig_set_input_caps (rig, "%s,framerate=30/1", refused[i]);
      g_assert_cmpint (test_rig_push (rig, gst_buffer_new_allocate (NULL, 4096, NULL)), ==,
          GST_FLOW_NOT_NEGOTIATED);
      g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, 0);
    }
}

static void
test_refused_outputs (void)
{
  static const char *const refused[][2] = {
    { "gpuconvert", "video/x-raw,width=4" },
    { "gpuconvert", "video/x-raw,format=RGB8P" },
    { "gpuconvert", "video/x-raw,framerate=25/1" },
    { "gpuresize", "video/x-bayer" },
    { "gpuresize", "video/x-raw,width=16385" },
    { "gpuresize", "other/tensors" },
    { "gpunormalize", "other/tensors,types=float64" },
    { "gpunormalize", "other/tensors,dimensions=(string)20000:8:3:1" },
    { "gpunormalize", "other/tensors,dimensions=(string)8:8:3:2" },
    { "gpunormalize width=4 height=4", "other/tensors,dimensions=(string)6:6:3:1" },
    { "gpunormalize data-type=float32", "video/x-raw,format=RGB" },
  };
  TestVideo input = test_video ("NV12", 8, 8);
  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++) {
    test_context ("%s ! %s", refused[i][0], refused[i][1]);
    g_autoptr (TestRig) rig = test_rig_new ("%s", refused[i][0]);
    test_rig_set_output_caps (rig, "%s", refused[i][1]);
    test_rig_set_input (rig, &input);
    g_assert_cmpint (test_rig_push (rig, frame_of_bytes (&input, 0)), ==, GST_FLOW_NOT_NEGOTIATED);
  }
}

static gboolean
lists_cuda_memory (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    if (gst_caps_features_contains (gst_caps_get_features (caps, i), "memory:CUDAMemory"))
      return TRUE;
  return FALSE;
}

static void
test_cuda_memory_is_offered (void)
{
#ifndef HAVE_GST_CUDA
  test_skip ("built without gstreamer-cuda");
  return;
#endif
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (elements); i++) {
    const char *pad_name = i % 2 ? "src" : "sink";
    test_context ("%s.%s", elements[i / 2], pad_name);
    g_autoptr (TestElement) element = test_element_new ("%s", elements[i / 2]);
    g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);
    g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
    g_assert_true (lists_cuda_memory (template));
    test_pipeline_set_state (element, GST_STATE_READY);
    g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, NULL);
    g_assert_cmpint (lists_cuda_memory (caps), ==, test_backend_is ("cuda"));
    if (i % 2 == 0 && test_backend_is ("cuda"))
      g_assert_true (
          gst_caps_features_contains (gst_caps_get_features (caps, 0), "memory:CUDAMemory"));
  }
}

static void
test_any_sink_gets_plain_caps (void)
{
  TestVideo input = test_video ("rggb", 8, 8);
  for (gsize e = 0; e < G_N_ELEMENTS (elements); e++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", elements[e]);
    g_assert_cmpint (negotiate (rig, &input, "ANY").format->family, ==, TEST_RGB);
    g_autoptr (GstCaps) caps = test_rig_output_caps (rig);
    g_assert_false (lists_cuda_memory (caps));
  }
}

/* Sources choose their own caps here, from what the chain offers. */
static void
test_open_source (void)
{
  static const char *const chains[] = { "gpuconvert", "gpuresize", "gpunormalize",
    "gpuconvert ! gpuresize ! gpunormalize width=16 height=16",
    "gpuconvert ! video/x-raw,format=RGB_F32LE",
    "gpuresize ! video/x-raw,width=20 ! videoconvert ! video/x-raw,format=RGB16",
    "videoconvert ! gpuresize ! videoscale ! video/x-raw,width=20,height=20" };
  if (!test_require_elements ("videotestsrc videoconvert videoscale"))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    test_context ("%s", chains[i]);
    g_autoptr (TestElement) pipeline =
        test_pipeline_new ("videotestsrc pattern=white num-buffers=1 ! %s ! "
                           "queue ! appsink sync=false",
            chains[i]);
    test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
    g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "appsink");
    GstBuffer *buffer = gst_sample_get_buffer (sample);
    if (strstr (chains[i], "RGB16")) {
      g_assert_cmpint (gst_buffer_memcmp (buffer, 0, "\xff\xff", 2), ==, 0);
      continue;
    }
    TestVideo video = test_video_from_caps (gst_sample_get_caps (sample), NULL);
    g_autoptr (TestImage) image = test_image_unpack (&video, buffer);
    g_assert_cmpfloat (*test_image_at (image, 0, video.width / 2, video.height / 2), >,
        0.9 * test_format_max (video.format));
  }
}

TEST_MAIN (
    { "late-passthrough-keeps-default-strides", test_late_passthrough_keeps_default_strides },
    { "metas-on-offer", test_metas_on_offer, TEST_EACH_BACKEND },
    { "keeps-colorimetry-on-offer", test_keeps_colorimetry_on_offer },
    { "short-and-long-dimensions", test_short_and_long_dimensions },
    { "composition-feature-goes-through", test_composition_feature_goes_through },
    { "sizes-match-videoconvertscale", test_sizes_match_videoconvertscale, TEST_EACH_BACKEND },
    { "fits-prefer-square-pixels", test_fits_prefer_square_pixels, TEST_EACH_BACKEND },
    { "open-size-follows-crop-and-direction", test_open_size_follows_crop_and_direction },
    { "least-lossy-format", test_least_lossy_format, TEST_EACH_BACKEND },
    { "passthrough", test_passthrough },
    { "passthrough-ends-and-resumes", test_passthrough_ends_and_resumes },
    { "renegotiation-from-either-side", test_renegotiation_from_either_side },
    { "other-fields-survive", test_other_fields_survive, TEST_EACH_BACKEND },
    { "refused-caps", test_refused_caps, TEST_EACH_BACKEND },
    { "refused-outputs", test_refused_outputs, TEST_EACH_BACKEND },
    { "cuda-memory-is-offered", test_cuda_memory_is_offered, TEST_EACH_BACKEND },
    { "any-sink-gets-plain-caps", test_any_sink_gets_plain_caps, TEST_EACH_BACKEND },
    { "open-source", test_open_source, TEST_EACH_BACKEND })
