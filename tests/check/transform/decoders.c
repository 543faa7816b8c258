/* Frames from real decoders, and memory:CUDAMemory to and from NVIDIA's elements.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"
#include "support/device.h"

#define N_FRAMES 1000
#define FEW_FRAMES 50
#define SINK "appsink sync=false max-buffers=4"
#define CUDA_CAPS "video/x-raw(memory:CUDAMemory)"

/* Not a whole number of macroblocks, so that the decoder's surfaces are padded. */
static TestVideo
coded_video (void)
{
  return test_video ("I420", 104, 56);
}

static GstCaps *
pad_caps (GstElement *element, const char *pad_name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);
  return gst_pad_get_current_caps (pad);
}

static void
assert_cuda_memory (GstElement *element, const char *pad_name, gboolean expected)
{
  g_autoptr (GstCaps) caps = pad_caps (element, pad_name);
  test_assert (
      gst_caps_features_contains (gst_caps_get_features (caps, 0), "memory:CUDAMemory") == expected,
      "%s.%s negotiated %s", GST_ELEMENT_NAME (element), pad_name, gst_caps_to_string (caps));
}

static TestVideo
pad_video (GstElement *element, const char *pad_name)
{
  g_autoptr (GstCaps) caps = pad_caps (element, pad_name);
  return test_video_from_caps (caps, NULL);
}

static TestImage *
expected_frame (GstElement *first, const RefParams *params, const TestVideo *output, guint number)
{
  TestVideo input = pad_video (first, "sink"), middle = pad_video (first, "src");
  g_autoptr (TestImage) source = test_image_new_numbered (&input, number);
  g_autoptr (TestImage) step = ref_transform (source, &middle, params);
  return output->format == middle.format ? g_steal_pointer (&step)
                                         : ref_transform (step, output, NULL);
}

/* Plays to the last frame and checks each. @first is the element of ours that the frames reach
 * first; a later one must come after an exact step, which @first_params describes. A @min_psnr of
 * 0 asks for the usual accuracy. */
static void
check_frames (GstElement *pipeline, GstElement *first, const RefParams *first_params,
    guint n_frames, double min_psnr)
{
  g_autoptr (GPtrArray) period = g_ptr_array_new_with_free_func ((GDestroyNotify) test_image_free);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint number = 0; number < n_frames; number++) {
    g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "appsink");
    test_assert (sample, "the stream ended after %u frames", number);
    TestVideo output = test_video_from_caps (gst_sample_get_caps (sample), NULL);
    g_autoptr (TestImage) actual = test_image_unpack (&output, gst_sample_get_buffer (sample));
    g_assert_cmpuint (test_frame_number (gst_sample_get_buffer (sample)), ==, number);
    if (number < TEST_NUMBERED_PERIOD)
      g_ptr_array_add (period, expected_frame (first, first_params, &output, number));
    const TestImage *expected = period->pdata[number % TEST_NUMBERED_PERIOD];
    if (min_psnr) {
      double psnr = test_image_psnr (actual, expected);
      test_assert (psnr >= min_psnr, "frame %u has %.1f dB", number, psnr);
    } else {
      g_autofree char *difference = test_image_difference (actual, expected, TEST_CLOSE);
      test_assert (!difference, "frame %u: %s", number, difference);
    }
  }
  g_assert_null (test_pipeline_pull (pipeline, "appsink"));
  g_assert_cmpuint (test_stats (first, "frames"), ==, n_frames);
  g_assert_cmpuint (test_count_warnings (pipeline, ""), ==, 0);
}

static void
assert_transfers (GstElement *element, guint64 uploads, guint64 downloads)
{
  g_assert_cmpuint (test_stats (element, "uploads"), ==, uploads);
  g_assert_cmpuint (test_stats (element, "downloads"), ==, downloads);
}

static GstElement *
decode_to_tensors (const char *decoder, guint n_frames)
{
  TestVideo video = coded_video ();
  GstElement *pipeline = test_pipeline_new ("appsrc ! %s ! gpuresize method=nearest fit=stretch ! "
                                            "video/x-raw(ANY),width=70,height=44 ! "
                                            "gpunormalize width=48 height=32 ! " SINK,
      decoder);
  test_feed_h264 (pipeline, "appsrc", &video, n_frames);
  check_frames (pipeline, test_child (pipeline, "gpuresize"), &(RefParams){ .method = REF_NEAREST },
      n_frames, 0);
  /* The only downloads are the tensors that the test reads. */
  g_assert_cmpuint (test_stats (test_child (pipeline, "gpuresize"), "downloads"), ==, 0);
  assert_transfers (
      test_child (pipeline, "gpunormalize"), 0, test_memory_mode_is ("pinned") ? n_frames : 0);
  return pipeline;
}

static void
test_software_decoder_to_tensors (void)
{
  if (test_require_elements ("h264parse avdec_h264"))
    test_element_free (decode_to_tensors ("h264parse ! avdec_h264", FEW_FRAMES));
}

static void
check_device_path (const char *decoder, guint n_frames)
{
  g_autoptr (TestElement) pipeline = decode_to_tensors (decoder, n_frames);
  assert_cuda_memory (test_child (pipeline, "gpuresize"), "sink", TRUE);
  assert_transfers (test_child (pipeline, "gpuresize"), 0, 0);
}

static void
test_nvdec_to_tensors (void)
{
  if (test_require_cuda ("h264parse nvh264dec"))
    check_device_path ("h264parse ! nvh264dec", N_FRAMES);
}

static void
prefer_nvdec (void)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("nvh264dec");
  gst_plugin_feature_set_rank (GST_PLUGIN_FEATURE (factory), GST_RANK_PRIMARY + 100);
}

/* With no capsfilter anywhere. Under OpenCL, NVDEC must fall back to system memory. */
static void
test_decodebin (void)
{
  if (!test_require_elements ("decodebin h264parse nvh264dec"))
    return;
  prefer_nvdec ();
  TestVideo video = coded_video ();
  g_autoptr (TestElement) pipeline =
      test_pipeline_new ("appsrc ! decodebin ! gpunormalize width=48 height=32 ! " SINK);
  GstElement *normalize = test_child (pipeline, "gpunormalize");
  test_feed_h264 (pipeline, "appsrc", &video, FEW_FRAMES);
  check_frames (pipeline, normalize, NULL, FEW_FRAMES, 0);
  test_child (test_child (pipeline, "decodebin"), "nvh264dec");
  assert_cuda_memory (normalize, "sink", test_backend_is ("cuda"));
  if (test_backend_is ("cuda"))
    assert_transfers (normalize, 0, test_memory_mode_is ("pinned") ? FEW_FRAMES : 0);
}

static void
test_decodebin_through_two_elements (void)
{
  if (!test_require_cuda ("decodebin h264parse nvh264dec"))
    return;
  prefer_nvdec ();
  check_device_path ("decodebin", N_FRAMES);
}

static void
check_consumer (const char *format, const char *consumer, double min_psnr)
{
  TestVideo video = coded_video ();
  g_autoptr (TestElement) pipeline =
      test_pipeline_new ("appsrc ! h264parse ! nvh264dec ! gpuresize fit=stretch ! " CUDA_CAPS
                         ",format=%s,width=64,height=48 ! %s ! " SINK,
          format, consumer);
  GstElement *resize = test_child (pipeline, "gpuresize");
  test_feed_h264 (pipeline, "appsrc", &video, N_FRAMES);
  check_frames (pipeline, resize, NULL, N_FRAMES, min_psnr);
  assert_cuda_memory (resize, "sink", TRUE);
  assert_transfers (resize, 0, 0);
}

static void
test_nvdec_to_cudadownload (void)
{
  if (test_require_cuda ("h264parse nvh264dec cudadownload"))
    check_consumer ("NV12", "queue ! cudadownload ! video/x-raw", 0);
}

/* JPEG is lossy, but any other frame of the stream is below 20 dB. */
static void
test_nvdec_to_nvjpegenc (void)
{
  if (test_require_cuda ("h264parse nvh264dec nvjpegenc jpegdec"))
    check_consumer (
        "I420", "nvjpegenc quality=100 ! jpegdec idct-method=islow ! video/x-raw,format=I420", 40);
}

static gboolean
stock_cuda_memory_holds (const TestFormat *format)
{
  g_autoptr (TestElement) upload = test_element_new ("cudaupload");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (upload, "src");
  g_autoptr (GstCaps) offered = gst_pad_get_pad_template_caps (pad);
  g_autofree char *text = g_strdup_printf (CUDA_CAPS ",format=%s", format->name);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (text);
  return gst_caps_can_intersect (offered, wanted);
}

static void
check_between (const char *before, const TestFormat *format, const char *after, guint n_frames)
{
  TestVideo input = { format, 94, 58 };
  test_context ("%s: %s ! gpuresize ! %s", format->name, before, after);
  gboolean cuda_in = strstr (before, CUDA_CAPS) != NULL,
           cuda_out = strstr (after, CUDA_CAPS) != NULL;
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "appsrc ! %s ! gpuresize fit=stretch ! %s ! video/x-raw,format=%s,width=70,height=42 ! " SINK,
      before, after, format->name);
  GstElement *resize = test_child (pipeline, "gpuresize");
  test_feed (pipeline, "appsrc", &input, n_frames);
  check_frames (pipeline, resize, NULL, n_frames, 0);
  assert_cuda_memory (resize, "sink", cuda_in);
  assert_cuda_memory (resize, "src", cuda_out);
  assert_transfers (resize, cuda_in ? 0 : test_uploads_for (n_frames),
      !cuda_out && test_memory_mode_is ("pinned") ? n_frames : 0);
}

#define UPLOAD "cudaupload ! " CUDA_CAPS " ! queue"
#define DOWNLOAD CUDA_CAPS " ! queue ! cudadownload"

static void
test_each_cuda_format (void)
{
  if (!test_require_cuda ("cudaupload cudadownload"))
    return;
  g_assert_true (stock_cuda_memory_holds (test_format ("NV12")));
  for (const TestFormat *format = NULL;
       (format = test_format_next (format, TEST_FORMATS_INTEGER | TEST_FORMATS_EVERY));)
    if (stock_cuda_memory_holds (format))
      check_between (UPLOAD, format, DOWNLOAD, format == test_format ("NV12") ? N_FRAMES : 5);
}

static void
test_memory_feature_changes (void)
{
  check_between ("queue", test_format ("NV12"), "queue", 20);
  if (!test_require_cuda ("cudaupload cudadownload"))
    return;
  check_between (UPLOAD, test_format ("I420"), "queue", FEW_FRAMES);
  check_between ("queue", test_format ("RGBA"), DOWNLOAD, FEW_FRAMES);
}

/* Equal caps but for the memory feature. */
static void
test_convert_only_moves_memory (void)
{
  static const char *const chains[] = { UPLOAD " ! gpuconvert", "gpuconvert ! " DOWNLOAD,
    UPLOAD " ! gpuconvert ! " DOWNLOAD };
  if (!test_require_cuda ("cudaupload cudadownload"))
    return;
  TestVideo video = test_video ("NV12", 94, 58);
  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    test_context ("%s", chains[i]);
    g_autoptr (TestElement) pipeline =
        test_pipeline_new ("appsrc ! %s ! video/x-raw ! " SINK, chains[i]);
    test_feed (pipeline, "appsrc", &video, 20);
    test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
    for (guint number = 0; number < 20; number++) {
      g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "appsink");
      assert_numbered (gst_sample_get_buffer (sample), number, &video, &video, NULL);
    }
  }
}

TEST_MAIN ({ "software-decoder-to-tensors", test_software_decoder_to_tensors },
    { "nvdec-to-tensors", test_nvdec_to_tensors }, { "decodebin", test_decodebin },
    { "decodebin-through-two-elements", test_decodebin_through_two_elements },
    { "nvdec-to-cudadownload", test_nvdec_to_cudadownload, TEST_EACH_BACKEND },
    { "nvdec-to-nvjpegenc", test_nvdec_to_nvjpegenc, TEST_EACH_BACKEND },
    { "each-cuda-format", test_each_cuda_format, TEST_EACH_BACKEND },
    { "memory-feature-changes", test_memory_feature_changes },
    { "convert-only-moves-memory", test_convert_only_moves_memory })
