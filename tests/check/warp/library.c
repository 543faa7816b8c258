/* The warp through the library alone, with no element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "case.h"
#include "support/on-device.h"

/* Also into a tensor, and into padded rows whose padding must stay as it is. */
static void
test_crop_to_each_kind_of_output (void)
{
  static const char *const pairs[][2] = { { "NV12", "nchw-rgb-float32" }, { "BGRA", "RGBA" },
    { "NV12", "I420" }, { "RGB", "RGB" }, { "grbg12le", "RGBA64_LE" }, { "NV12", "BGRx" },
    { "RGBA", "NV12" }, { "I420", "nhwc-bgr-int8" }, { "NV21", "nhwc-bgr-float32" },
    { "P010_10LE", "nhwc-rgb-float16" } };
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstGpuWarp) warp = gst_gpu_warp_new (gst_gpu_worker_get_stream (worker));
  GstGpuWarpOptions options;

  gst_gpu_warp_options_init (&options);
  options.angle = 25;
  options.has_lens = TRUE;
  options.lens = (GstGpuLens){
    .camera_matrix = { 40, 41, 25, 19 }, .n_coefficients = 14, .coefficients = { -0.2, 0.03 }
  };

  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++) {
    WarpCase c = { test_video (pairs[i][0], 60, 50), test_video (pairs[i][1], 45, 35),
      { .border = 0xff000000,
          .angle = 25,
          .camera = { 40, 41, 25, 19 },
          .distortion = { -0.2, 0.03 },
          .crop = { 4, 6, 50, 40 } } };
    g_autoptr (TestImage) image = test_image_new_random (&c.input);
    g_autoptr (GstBuffer) input = test_image_pack (image, TEST_PACK_ALIGNED);
    g_autoptr (GstBuffer) output = test_worker_new_dirty (
        worker, &c.output, c.output.format->tensor ? TEST_PACK_DEFAULT : TEST_PACK_ALIGNED);

    test_context ("%s to %s", pairs[i][0], pairs[i][1]);
    g_assert_true (
        gst_gpu_warp_run (warp, &options, test_worker_map (worker, input, &c.input, GST_MAP_READ),
            &(GstVideoRectangle){ 4, 6, 50, 40 },
            test_worker_map (worker, output, &c.output, GST_MAP_WRITE), NULL));
    g_assert_true (gst_gpu_worker_submit (worker, NULL) && gst_gpu_worker_drain (worker, NULL));

    g_autoptr (TestImage) actual = test_image_unpack (&c.output, output);
    warp_case_assert (&c, image, actual);
    test_assert_guards (&c.output, output);
  }
}

static GstGpuImage *
new_image (GstGpuStream *stream, const char *format)
{
  GstGpuImageInfo info;
  g_assert_true (gst_gpu_image_info_init (&info, gst_gpu_format_from_name (format), 8, 8, NULL));
  return gst_gpu_image_new (gst_gpu_stream_get_context (stream), &info, NULL);
}

static void
assert_refused (GstGpuWarp *warp, const GstGpuWarpOptions *options, GstGpuImage *source,
    const GstVideoRectangle *crop, GstGpuImage *destination, const char *words)
{
  g_autoptr (GError) error = NULL;
  g_assert_false (gst_gpu_warp_run (warp, options, source, crop, destination, &error));
  g_assert_error (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID);
  test_assert (strstr (error->message, words), "\"%s\" lacks \"%s\"", error->message, words);
}

static void
test_bad_arguments (void)
{
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  GstGpuStream *stream = gst_gpu_worker_get_stream (worker);
  g_autoptr (GstGpuWarp) warp = gst_gpu_warp_new (stream);
  g_autoptr (GstGpuImage) from = new_image (stream, "RGBA"), to = new_image (stream, "RGBA");
  g_autoptr (GstGpuImage) bayer = new_image (stream, "rggb");
  g_autoptr (GstGpuImage) left = gst_gpu_image_get_view (from, 0, 0, 4, 8, NULL);
  g_autoptr (GstGpuImage) right = gst_gpu_image_get_view (from, 4, 0, 4, 8, NULL);
  GstGpuWarpOptions options;

  gst_gpu_warp_options_init (&options);
  g_assert_true (gst_gpu_warp_run (warp, &options, from, NULL, to, NULL));
  assert_refused (warp, &options, from, &(GstVideoRectangle){ 4, 0, 5, 8 }, to, "crop");
  assert_refused (warp, &options, from, NULL, from, "overlaps");
  assert_refused (warp, &options, from, NULL, left, "overlaps");
  g_assert_true (gst_gpu_warp_run (warp, &options, left, NULL, right, NULL));
  assert_refused (warp, &options, from, NULL, bayer, "Bayer");
  options.zoom = NAN;
  assert_refused (warp, &options, from, NULL, to, "zoom");
  options.zoom = 1;
  g_assert_true (gst_gpu_warp_run (warp, &options, from, NULL, to, NULL));
  g_assert_true (gst_gpu_stream_wait (stream, NULL));
}

TEST_MAIN ({ "crop-to-each-kind-of-output", test_crop_to_each_kind_of_output, TEST_EACH_BACKEND },
    { "bad-arguments", test_bad_arguments, TEST_EACH_BACKEND })
