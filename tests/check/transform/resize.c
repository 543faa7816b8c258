/* gpuresize against the reference, with random sizes, layouts and properties.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"

static void
check_random (int rounds, void (*vary) (Scenario *scenario))
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  for (int i = 0; i < rounds; i++) {
    Scenario scenario = scenario_random (TEST_FORMATS_INPUT, TEST_FORMATS_RAW, 70);
    vary (&scenario);
    scenario_check (rig, &scenario);
  }
}

static void
test_filters (void)
{
  check_random (300, scenario_vary_filter);
}

static void
test_colorimetry_and_siting (void)
{
  check_random (200, scenario_vary_color);
}

static void
test_fit (void)
{
  check_random (200, scenario_vary_fit);
}

static void
test_crop (void)
{
  check_random (200, scenario_vary_crop);
}

static void
test_direction (void)
{
  check_random (200, scenario_vary_direction);
}

static void
vary_fit_and_aspect (Scenario *scenario)
{
  scenario_vary_fit (scenario);
  scenario_vary_aspect (scenario);
  if (test_random_bool ())
    scenario_vary_direction (scenario);
}

static void
test_pixel_aspect_ratio (void)
{
  check_random (150, vary_fit_and_aspect);
}

static void
test_everything (void)
{
  check_random (500, scenario_vary_all);
}

static void
vary_interlacing (Scenario *scenario)
{
  if (scenario->input.format->family == TEST_BAYER)
    scenario->input.format = test_format ("I420");
  scenario->input.interlace =
      test_random_bool () ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : GST_VIDEO_INTERLACE_MODE_MIXED;
  scenario_vary_filter (scenario);
}

static void
test_interlaced (void)
{
  check_random (200, vary_interlacing);
}

static void
vary_interlacing_and_all (Scenario *scenario)
{
  vary_interlacing (scenario);
  scenario_vary_all (scenario);
}

static void
test_interlaced_everything (void)
{
  check_random (300, vary_interlacing_and_all);
}

static void
test_mixed_follows_each_buffer (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  Scenario scenario = { test_video ("I420", 32, 32), test_video ("NV12", 20, 20) };
  scenario.input.interlace = GST_VIDEO_INTERLACE_MODE_MIXED;
  scenario_prepare (rig, &scenario);
  for (int i = 0; i < 4; i++) {
    TestVideo video = scenario.input;
    if (i % 2)
      video.interlace = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
    g_autoptr (TestImage) image = test_image_new_random (&video);
    g_autoptr (GstBuffer) output =
        test_rig_process (rig, test_image_pack (image, TEST_PACK_DEFAULT));
    g_autoptr (TestImage) actual = test_rig_unpack (rig, output);
    g_autoptr (TestImage) expected = ref_transform (image, &scenario.output, NULL);
    test_assert_close (actual, expected);
    g_assert_cmpint (
        GST_BUFFER_FLAG_IS_SET (output, GST_VIDEO_BUFFER_FLAG_INTERLACED), ==, i % 2 == 0);
  }
}

static void
test_defaults_follow_the_height (void)
{
  static const char *const pairs[][2] = { { "NV12", "RGB" }, { "RGB", "I420" },
    { "I420", "YUY2" } };
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    for (int height = 576; height <= 577; height++) {
      const char *from = pairs[i][0], *to = pairs[i][1];
      scenario_check (rig, &(Scenario){ test_video (from, 8, height), test_video (to, 6, 40) });
      scenario_check (rig, &(Scenario){ test_video (from, 8, 40), test_video (to, 6, height) });
    }
}

static void
test_extreme_ratios (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  for (int i = 0; i < 60; i++) {
    Scenario scenario = scenario_random (TEST_FORMATS_INPUT, TEST_FORMATS_RAW, 9);
    TestVideo *large = i % 4 ? &scenario.input : &scenario.output;
    if (i % 3 != 0)
      large->width = test_random_int (150, i % 3 == 1 ? 300 : 3000);
    if (i % 3 != 2)
      large->height = test_random_int (150, i % 3 == 1 ? 300 : 3000);
    scenario_vary_filter (&scenario);
    if (i % 5 == 0)
      scenario_vary_direction (&scenario);
    scenario_check (rig, &scenario);
  }
}

/* Decoders and videocrop put the cropped size into the caps and the whole one into the video meta;
 * other producers leave the whole size in both. */
static void
check_crop_meta (TestRig *rig, gboolean caps_are_cropped)
{
  Scenario scenario = scenario_random (TEST_FORMATS_RAW, TEST_FORMATS_RAW, 50);
  scenario_vary_filter (&scenario);
  if (scenario.input.format == scenario.output.format)
    return;
  g_autoptr (TestImage) image = test_image_new_random (&scenario.input);
  RefRect rect = random_rect (scenario.input.width, scenario.input.height);
  RefParams combined = scenario.params;
  combined.crop = rect;
  if (test_random_bool ()) {
    RefRect *inner = &scenario.params.crop;
    *inner = random_rect (rect.width, rect.height);
    inner->width += test_random_int (0, 5);
    combined.crop = (RefRect){ rect.x + inner->x, rect.y + inner->y,
      MIN (inner->width, rect.width - inner->x), inner->height };
  }
  if (caps_are_cropped) {
    scenario.input.width = rect.width;
    scenario.input.height = rect.height;
  }
  scenario_prepare (rig, &scenario);

  GstBuffer *input = test_image_pack (image, TEST_PACK_PADDED);
  test_frame_crop (input, rect.x, rect.y, rect.width, rect.height);
  g_autoptr (GstBuffer) output = test_rig_process (rig, input);
  g_assert_null (gst_buffer_get_video_crop_meta (output));
  g_autoptr (TestImage) actual = test_rig_unpack (rig, output);
  g_autoptr (TestImage) expected = ref_transform (image, &scenario.output, &combined);
  g_autofree char *difference = test_image_difference (actual, expected, TEST_CLOSE);
  test_assert (!difference, "crop meta %d,%d %dx%d of %dx%d: %s", rect.x, rect.y, rect.width,
      rect.height, image->video.width, image->video.height, difference);
}

static void
test_crop_meta (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  for (int i = 0; i < 120; i++)
    check_crop_meta (rig, i % 2);
}

static void
test_crop_meta_of_videocrop (void)
{
  static const char *const chains[] = { "gpuconvert", "gpuresize", "gpunormalize" };
  if (!test_require_elements ("videocrop"))
    return;
  TestVideo input = test_video ("RGBA", 64, 48);
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (chains); i++) {
    /* With equal formats the element passes through, and downstream knows no crop meta. */
    TestVideo output = test_video (i % 2 ? "RGBA" : "BGR", 50, 40);
    test_context ("%s to %s", chains[i / 2], output.format->name);
    g_autoptr (TestElement) pipeline =
        test_pipeline_new ("appsrc ! videocrop left=5 right=9 top=3 bottom=5 ! %s ! "
                           "video/x-raw,format=%s ! appsink sync=false",
            chains[i / 2], output.format->name);
    test_feed (pipeline, "appsrc", &input, 1);
    test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
    g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "appsink");
    assert_numbered (gst_sample_get_buffer (sample), 0, &input, &output,
        &(RefParams){ .crop = { 5, 3, 50, 40 } });
  }
}

static void
test_crop_is_clipped (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  Scenario scenario = { test_video ("NV12", 40, 30), test_video ("RGB", 16, 16) };
  scenario.params.crop = (RefRect){ -7, -3, 30, 100 };
  scenario_check (rig, &scenario);
}

static void
test_directions_match_videoflip (void)
{
  if (!test_require_elements ("videoflip"))
    return;
  TestVideo video = test_video ("RGBA", 13, 6);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  for (int direction = 0; direction <= GST_VIDEO_ORIENTATION_UR_LL; direction++) {
    test_context ("direction %d", direction);
    g_autoptr (TestRig) ours = test_rig_new ("gpuresize video-direction=%d", direction);
    g_autoptr (TestRig) stock = test_rig_new ("videoflip video-direction=%d", direction);
    g_assert_true (GST_IS_VIDEO_DIRECTION (test_rig_element (ours)));
    g_autoptr (TestImage) actual = test_rig_process_image (ours, image, TEST_PACK_DEFAULT);
    g_autoptr (TestImage) expected = test_rig_process_image (stock, image, TEST_PACK_DEFAULT);
    test_assert_exact (actual, expected);
  }
}

static void
check_auto_fit (const char *description, const TestVideo *output, RefFit fit)
{
  test_context ("%s to %dx%d", description, output->width, output->height);
  g_autoptr (TestRig) rig = test_rig_new ("%s", description);
  TestVideo input = test_video ("RGB", 64, 48);
  test_rig_set_output (rig, output);
  g_autoptr (TestImage) image = test_image_new_random (&input);
  g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
  g_autoptr (TestImage) expected =
      ref_transform (image, output, &(RefParams){ .fit = fit, .border = OPAQUE_BLACK });
  test_assert_close (actual, expected);
}

static void
test_auto_fit (void)
{
  TestVideo output = test_video ("RGBA", 40, 40);
  /* A free pixel aspect ratio absorbs the difference. */
  check_auto_fit ("gpuresize", &output, REF_STRETCH);
  output.par_n = output.par_d = 1;
  check_auto_fit ("gpuresize", &output, REF_CONTAIN);
  check_auto_fit ("gpuresize add-borders=false", &output, REF_STRETCH);
  check_auto_fit ("gpuresize fit=contain add-borders=false", &output, REF_CONTAIN);
  check_auto_fit ("gpunormalize", &output, REF_STRETCH);
}

TEST_MAIN ({ "filters", test_filters }, { "colorimetry-and-siting", test_colorimetry_and_siting },
    { "fit", test_fit }, { "crop", test_crop }, { "direction", test_direction },
    { "pixel-aspect-ratio", test_pixel_aspect_ratio }, { "everything", test_everything },
    { "interlaced", test_interlaced }, { "interlaced-everything", test_interlaced_everything },
    { "mixed-follows-each-buffer", test_mixed_follows_each_buffer },
    { "defaults-follow-the-height", test_defaults_follow_the_height },
    { "extreme-ratios", test_extreme_ratios }, { "crop-meta", test_crop_meta },
    { "crop-meta-of-videocrop", test_crop_meta_of_videocrop },
    { "crop-is-clipped", test_crop_is_clipped },
    { "directions-match-videoflip", test_directions_match_videoflip, TEST_EACH_BACKEND },
    { "auto-fit", test_auto_fit, TEST_EACH_BACKEND })
