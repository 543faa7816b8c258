/* HDR, primaries and tone mapping against the reference, on every path.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference/parts.h"
#include "support/on-device.h"
#include "transform/scenario.h"
#include "warp/case.h"

#include <gst/app/app.h>
#include <gst/gpu/gpu.h>

#define PQ GST_VIDEO_TRANSFER_SMPTE2084
#define HLG GST_VIDEO_TRANSFER_ARIB_STD_B67
#define SDR GST_VIDEO_TRANSFER_BT709
#define WIDE GST_VIDEO_COLOR_PRIMARIES_BT2020
#define NARROW GST_VIDEO_COLOR_PRIMARIES_BT709

static const RefLight changes[][2] = {
  { { PQ, WIDE }, { SDR, NARROW } },
  { { HLG, WIDE }, { SDR, NARROW } },
  { { PQ, WIDE, 4000 }, { GST_VIDEO_TRANSFER_SRGB, NARROW } },
  { { SDR, NARROW }, { PQ, WIDE } },
  { { SDR, NARROW }, { HLG, WIDE } },
  { { PQ, WIDE, 10000 }, { HLG, WIDE } },
  { { HLG, WIDE }, { PQ, WIDE } },
  { { SDR, WIDE }, { SDR, NARROW } },
  { { SDR, NARROW }, { SDR, WIDE } },
  { { PQ, GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432, 600 }, { SDR, WIDE } },
  { { PQ, WIDE, 150 }, { GST_VIDEO_TRANSFER_GAMMA10, NARROW } },
  { { PQ, WIDE }, { HLG, WIDE } },
  { { GST_VIDEO_TRANSFER_GAMMA10, NARROW }, { PQ, WIDE } },
};

static void
set_light (TestVideo *video, RefLight light)
{
  video->transfer = light.transfer;
  video->primaries = light.primaries;
  video->peak = (int) light.peak;
  if (video->format->family == TEST_YUV) {
    video->matrix =
        light.primaries == WIDE ? GST_VIDEO_COLOR_MATRIX_BT2020 : GST_VIDEO_COLOR_MATRIX_BT709;
    video->range =
        test_random_int (0, 3) ? GST_VIDEO_COLOR_RANGE_16_235 : GST_VIDEO_COLOR_RANGE_0_255;
  }
}

static void
set_change (TestVideo *input, TestVideo *output, gsize index)
{
  set_light (input, changes[index % G_N_ELEMENTS (changes)][0]);
  set_light (output, changes[index % G_N_ELEMENTS (changes)][1]);
}

/* BT.2408's table 1 and BT.2087's matrix, which the reference is not written from. */
static void
test_reference (void)
{
  const RefLight sdr = { SDR, NARROW }, pq = { PQ, WIDE, 1000 }, hlg = { HLG, WIDE, 1000 };
  const RefLight linear[] = { { GST_VIDEO_TRANSFER_GAMMA10, NARROW },
    { GST_VIDEO_TRANSFER_GAMMA10, WIDE } };
  double white[3] = { 1, 1, 1 }, red[3] = { 1, 0, 0 };

  ref_light_convert (sdr, hlg, white);
  g_assert_cmpfloat_with_epsilon (white[0], 0.75, 5e-4);
  ref_light_convert (hlg, pq, white);
  g_assert_cmpfloat_with_epsilon (white[1], 0.58, 1e-3);
  ref_light_convert (linear[0], linear[1], red);
  g_assert_cmpfloat_with_epsilon (red[0], 0.6274, 1e-4);
  g_assert_cmpfloat_with_epsilon (red[1], 0.0691, 1e-4);
  g_assert_cmpfloat_with_epsilon (red[2], 0.0164, 1e-4);
}

/* Without `inputs`, every source is as decoders give it. */
static Scenario
random_scenario (TestFormatSet inputs, TestFormatSet outputs, int round)
{
  static const char *const decoded[] = { "P010_10LE", "I420_10LE", "I422_10LE", "P016_LE" };
  Scenario scenario = scenario_random (inputs ? inputs : TEST_FORMATS_RAW, outputs, 90);

  scenario_vary_all (&scenario);
  if (!inputs || round % 3 == 0)
    scenario.input.format = test_format (test_random_pick (decoded));
  scenario.input.siting = scenario.output.siting = 0;
  /* Negative weights or alpha could cancel, and leave the colour to rounding. */
  scenario.params.premultiply =
      scenario.params.method == REF_BILINEAR && !test_format_is_float (scenario.input.format);
  if (scenario.output.format->tensor) {
    set_light (&scenario.input, changes[round % 3][0]);
    scenario.params.tone_map = REF_TONE_MAP_ON;
    scenario_vary_numbers (&scenario);
  } else {
    set_change (&scenario.input, &scenario.output, round);
  }
  return scenario;
}

/* `kernels` is for GST_GPU_KERNELS, and some of the plans must match `path`. */
static void
check_path (const char *kernels, const char *path, TestFormatSet inputs)
{
  g_autoptr (TestRig) video = test_rig_new ("gpuresize");
  g_autoptr (TestRig) tensor = test_rig_new ("gpunormalize");

  g_setenv ("GST_GPU_KERNELS", kernels, TRUE);
  test_log_watch (path);
  for (int round = 0; round < 6 * (int) G_N_ELEMENTS (changes); round++) {
    gboolean to_tensor = round % 4 == 3;
    Scenario scenario =
        random_scenario (inputs, to_tensor ? TEST_FORMATS_TENSOR : TEST_FORMATS_RAW, round);

    scenario_check (to_tensor ? tensor : video, &scenario);
  }
  test_assert (test_log_count () > 10, "only %d plans were \"%s\"", test_log_count (), path);
  test_log_unwatch ();
  g_unsetenv ("GST_GPU_KERNELS");
}

static void
test_general (void)
{
  check_path ("general", "*: general", TEST_FORMATS_RAW);
}

static void
test_tiled (void)
{
  check_path ("tiled", "*tiled", TEST_FORMATS_INTEGER);
}

static void
test_staged (void)
{
  check_path ("gpu", "*_toned: * passes*", 0);
}

static void
test_blocks (void)
{
  static const char *const from[] = { "P010_10LE", "I420_10LE", "P016_LE", "I420_12LE" };
  static const char *const to[] = { "NV12", "I420", "NV21" };
  static const GstVideoChromaSite sitings[] = { GST_VIDEO_CHROMA_SITE_JPEG,
    GST_VIDEO_CHROMA_SITE_MPEG2, GST_VIDEO_CHROMA_SITE_COSITED };
  const int rounds = 6 * (int) G_N_ELEMENTS (changes);
  g_autoptr (TestRig) rig = test_rig_new ("gpuconvert");

  g_setenv ("GST_GPU_KERNELS", "gpu", TRUE);
  test_log_watch ("* go through toned_to_420");
  for (int round = 0; round < rounds; round++) {
    int width = test_random_int (1, round % 2 ? 9 : 300),
        height = test_random_int (1, round % 2 ? 9 : 40);
    Scenario scenario = { test_video (test_random_pick (from), width, height),
      test_video (test_random_pick (to), width, height), .packing = TEST_PACK_ALIGNED };

    scenario.input.siting = scenario.output.siting = test_random_pick (sitings);
    set_change (&scenario.input, &scenario.output, round);
    scenario_check (rig, &scenario);
  }
  /* The kernel does not take rows that are only aligned to 4 bytes. */
  g_assert_cmpint (test_log_count (), >, rounds / 5);
  test_log_unwatch ();
  g_unsetenv ("GST_GPU_KERNELS");
}

static void
test_serial (void)
{
  if (test_backend_is ("cuda"))
    test_skip ("only a CPU runs the serial kernel");
  else
    check_path ("", "* with the * kernel", TEST_FORMATS_INTEGER);
}

/* The jobs that players and models ask for. */
static void
test_common_jobs (void)
{
  static const struct
  {
    const char *from, *to;
    int size[2];
  } jobs[] = {
    { "P010_10LE", "NV12", { 256, 144 } },
    { "P010_10LE", "RGBA", { 256, 144 } },
    { "I420_10LE", "I420", { 256, 144 } },
    { "NV12", "P010_10LE", { 256, 144 } },
    { "P010_10BE", "I420_12BE", { 256, 144 } },
    { "v210", "RGB10A2_LE", { 256, 144 } },
    { "P010_10LE", "NV12", { 128, 72 } },
    { "P010_10LE", "nchw-rgb-float32", { 42, 24 } },
  };
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize");

  g_setenv ("GST_GPU_KERNELS", "gpu", TRUE);
  test_log_watch ("*: general");
  for (gsize i = 0; i < G_N_ELEMENTS (jobs); i++) {
    Scenario scenario = { test_video (jobs[i].from, 256, 144),
      test_video (jobs[i].to, jobs[i].size[0], jobs[i].size[1]), { .tone_map = REF_TONE_MAP_ON } };

    set_change (&scenario.input, &scenario.output, g_str_equal (jobs[i].from, "NV12") ? 3 : 0);
    scenario_check (rig, &scenario);
  }
  g_assert_cmpint (test_log_count (), ==, 0);
  test_log_unwatch ();
  g_unsetenv ("GST_GPU_KERNELS");
}

static void
test_two_passes (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  Scenario scenario = { test_video ("P010_10LE", 200, 900), test_video ("NV12", 4, 3) };

  set_change (&scenario.input, &scenario.output, 0);
  test_log_watch ("*two passes");
  scenario_check (rig, &scenario);
  g_assert_cmpint (test_log_count (), >, 0);
  test_log_unwatch ();
}

static void
test_warp (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");

  for (gsize round = 0; round < 3 * G_N_ELEMENTS (changes); round++) {
    WarpCase c = warp_case_random (
        test_format_random (TEST_FORMATS_RAW), test_format_random (TEST_FORMATS_RAW), 40);

    set_change (&c.input, &c.output, round);
    c.warp.tone_map = round % 5 == 4 ? REF_TONE_MAP_OFF : REF_TONE_MAP_AUTO;
    warp_case_check (rig, &c);
  }
}

static GstGpuContext *
open_context (void)
{
  GstGpuBackend backend = test_backend_is ("cuda") ? GST_GPU_BACKEND_CUDA : GST_GPU_BACKEND_OPENCL;

  return gst_gpu_context_get_default (gst_gpu_device_find (backend, -1, NULL), NULL);
}

/* A crop that moves has its filters made on the device. */
static void
test_regions (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize");
  Scenario scenario = { test_video ("P010_10LE", 160, 120), test_video ("nchw-rgb-float32", 24, 20),
    { .tone_map = REF_TONE_MAP_ON } };

  set_light (&scenario.input, changes[1][0]);
  g_setenv ("GST_GPU_KERNELS", "gpu", TRUE);
  test_log_watch ("1 of 1 slots * as regions*");
  for (int round = 0; round < 8; round++) {
    scenario.params.crop = (RefRect){ round, 2 * round, 100 - 9 * round, 90 };
    scenario_check (rig, &scenario);
  }
  g_assert_cmpint (test_log_count (), >, 0);
  test_log_unwatch ();
  g_unsetenv ("GST_GPU_KERNELS");
}

/* Each slot has its own colour space, and one has none. */
static void
test_batch (void)
{
  static const char *const kernels[] = { "", "tiled", "general" };
  static const RefLight lights[] = { { SDR, NARROW }, { PQ, WIDE, 2000 }, { HLG, WIDE }, { 0 } };
  const TestVideo slot = test_video ("nchw-rgb-float32", 12, 10);
  const gsize size = test_layout_default (&slot).size;

  for (gsize k = 0; k < G_N_ELEMENTS (kernels); k++) {
    g_setenv ("GST_GPU_KERNELS", kernels[k], TRUE);
    g_autoptr (TestElement) pipeline =
        test_pipeline_new ("gpubatch name=batch width=12 height=10 tone-map=on ! appsink name=out "
                           "appsrc format=time name=0 ! batch. "
                           "appsrc format=time name=1 ! batch. appsrc format=time name=2 ! batch. "
                           "appsrc format=time name=3 ! batch.");
    g_autoptr (GPtrArray) images =
        g_ptr_array_new_with_free_func ((GDestroyNotify) test_image_free);

    g_assert_null (test_element_start (pipeline, GST_STATE_PLAYING));
    for (guint i = 0; i < G_N_ELEMENTS (lights); i++) {
      GstElement *source = test_child (pipeline, (char[]){ (char) ('0' + i), 0 });
      TestVideo video = test_video (i % 2 ? "P010_10LE" : "NV12", 40, 30);

      set_light (&video, lights[i]);
      g_ptr_array_add (images, test_image_new_random (&video));
      g_autoptr (GstCaps) caps = test_video_to_caps (&video);
      GstBuffer *buffer = test_image_pack (images->pdata[i], TEST_PACK_DEFAULT);
      GST_BUFFER_PTS (buffer) = 0;
      g_object_set (source, "caps", caps, NULL);
      gst_app_src_push_buffer (GST_APP_SRC (source), buffer);
      gst_app_src_end_of_stream (GST_APP_SRC (source));
    }

    g_autoptr (GstSample) tensor = test_pipeline_pull (pipeline, "out");
    for (guint i = 0; i < images->len; i++) {
      const TestImage *image = images->pdata[i];
      g_autoptr (GstBuffer) part = gst_buffer_copy_region (
          gst_sample_get_buffer (tensor), GST_BUFFER_COPY_MEMORY, i * size, size);
      g_autoptr (TestImage) actual = test_image_unpack (&slot, part);
      g_autoptr (TestImage) expected =
          ref_transform (image, &slot, &(RefParams){ .tone_map = REF_TONE_MAP_ON });

      test_assert_image_at (
          __FILE__, __LINE__, actual, expected, ref_match (&image->video, &slot, REF_TONE_MAP_ON));
    }
  }
  g_unsetenv ("GST_GPU_KERNELS");
}

static GstVideoOverlayRectangle *
new_picture (guint32 argb)
{
  g_autoptr (GstBuffer) pixel = gst_buffer_new_memdup (&argb, sizeof argb);

  gst_buffer_add_video_meta (
      pixel, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 1, 1);
  return gst_video_overlay_rectangle_new_raw (
      pixel, 0, 0, 8, 8, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
}

/* Colours are filled in, drawn as a box, or drawn as a picture. */
static void
test_drawing (void)
{
  static const char *const formats[] = { "P010_10LE", "NV12", "RGBA", "Y444_10LE" };
  g_autoptr (GstGpuContext) context = open_context ();
  g_autoptr (GstGpuWorker) worker = gst_gpu_worker_new (context, GST_GPU_MEMORY_MODE_AUTO, NULL);
  GstGpuStream *stream = gst_gpu_worker_get_stream (worker);
  g_autoptr (GstGpuDrawList) list = gst_gpu_draw_list_new (stream);

  for (int round = 0; round < 24; round++) {
    TestVideo video = test_video (formats[round % 4], 8, 8);
    guint32 argb = round < 3 ? 0xffffffff : 0xff000000 | test_random_int (0, 0xffffff);
    double codes[4];

    set_light (&video, changes[round / 12][0]);
    video = test_video_resolve (&video);
    RefColor color = ref_color (&video, &video, &(RefParams){ 0 });
    ref_color_border (&color, argb, codes);

    g_autoptr (TestImage) expected = test_image_new_flat (&video, codes[0], codes[1], codes[2]);
    g_autoptr (GstBuffer) buffer =
        gst_buffer_new_allocate (GST_ALLOCATOR (gst_gpu_worker_get_allocator (worker)),
            test_layout_default (&video).size, NULL);
    gst_buffer_memset (buffer, 0, round, gst_buffer_get_size (buffer));
    GstGpuImage *image = test_worker_map (worker, buffer, &video, GST_MAP_READWRITE);

    test_context ("0x%08x on %s in round %d", argb, video.format->name, round);
    g_autoptr (GstVideoOverlayRectangle) picture = new_picture (argb);
    gst_gpu_draw_list_begin (list, 8, 8);
    if (round % 3 == 0)
      g_assert_true (gst_gpu_image_fill (image, argb, stream, NULL));
    else if (round % 3 == 1)
      gst_gpu_draw_list_add_fill (list, 0, 0, 8, 8, argb);
    else
      gst_gpu_draw_list_add_picture (list, picture);
    g_assert_true (gst_gpu_draw_list_run (list, image, NULL));
    g_assert_true (gst_gpu_worker_submit (worker, NULL) && gst_gpu_worker_drain (worker, NULL));

    g_autoptr (TestImage) actual = test_image_unpack (&video, buffer);
    test_assert_close (actual, expected);
  }
}

TEST_MAIN ({ "reference", test_reference, TEST_ONCE },
    { "general", test_general, TEST_EACH_BACKEND }, { "tiled", test_tiled, TEST_EACH_BACKEND },
    { "blocks", test_blocks }, { "staged", test_staged, TEST_EACH_BACKEND },
    { "serial", test_serial, TEST_EACH_BACKEND },
    { "common-jobs", test_common_jobs, TEST_EACH_BACKEND },
    { "two-passes", test_two_passes, TEST_EACH_BACKEND },
    { "regions", test_regions, TEST_EACH_BACKEND }, { "batch", test_batch, TEST_EACH_BACKEND },
    { "warp", test_warp, TEST_EACH_BACKEND }, { "drawing", test_drawing, TEST_EACH_BACKEND })
