/* Every input and output format against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"

static const int sizes[][2] = { { 1, 1 }, { 320, 1 }, { 1, 240 }, { 2, 2 }, { 3, 3 }, { 37, 23 } };

/* Each size as it is, then from and to another one. */
static void
check_sizes (TestRig *rig, const TestFormat *from, const TestFormat *to, gboolean scaled)
{
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    Scenario scenario = { { from, sizes[i][0], sizes[i][1] }, { to, sizes[i][0], sizes[i][1] } };
    scenario.packing = test_random_int (TEST_PACK_DEFAULT, TEST_PACK_PLANES);
    if (scaled) {
      TestVideo *other = test_random_bool () ? &scenario.input : &scenario.output;
      other->width = 19;
      other->height = 11;
    }
    scenario_check (rig, &scenario);
  }
}

static void
check_inputs (const char *element, const char *output, gboolean scaled)
{
  g_autoptr (TestRig) rig = test_rig_new ("%s", element);
  for (const TestFormat *format = NULL; (format = test_format_next (format, TEST_FORMATS_INPUT));)
    check_sizes (rig, format, test_format (output), scaled);
}

static void
check_outputs (const char *element, const char *input, TestFormatSet outputs, gboolean scaled)
{
  g_autoptr (TestRig) rig = test_rig_new ("%s", element);
  for (const TestFormat *format = NULL; (format = test_format_next (format, outputs));)
    check_sizes (rig, test_format (input), format, scaled);
}

static void
test_convert_inputs (void)
{
  check_inputs ("gpuconvert", "RGBA_F32LE", FALSE);
}

static void
test_resize_inputs (void)
{
  check_inputs ("gpuresize", "P016_LE", TRUE);
}

static void
test_normalize_inputs (void)
{
  check_inputs ("gpunormalize", "nchw-rgba-float32", TRUE);
}

static void
test_convert_outputs (void)
{
  check_outputs ("gpuconvert", "RGBA64_LE", TEST_FORMATS_RAW, FALSE);
}

static void
test_resize_outputs (void)
{
  check_outputs ("gpuresize", "NV12", TEST_FORMATS_RAW, TRUE);
}

static void
test_normalize_video_outputs (void)
{
  check_outputs ("gpunormalize", "BGRA", TEST_FORMATS_RAW, TRUE);
}

static void
test_normalize_tensor_outputs (void)
{
  check_outputs ("gpunormalize", "I420", TEST_FORMATS_TENSOR, TRUE);
}

static void
test_pairs (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuconvert");
  for (const TestFormat *from = NULL;
       (from = test_format_next (from, TEST_FORMATS_INPUT | TEST_FORMATS_EVERY));)
    for (const TestFormat *to = NULL;
         (to = test_format_next (to, TEST_FORMATS_RAW | TEST_FORMATS_EVERY));)
      if (test_variable ("GST_GPU_TEST_EVERY_FORMAT", 0) || test_random_int (0, 15) == 0)
        scenario_check (rig, &(Scenario){ { from, 7, 5 }, { to, 7, 5 } });
}

static void
test_random_conversions (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuconvert");
  for (int i = 0; i < 300; i++) {
    Scenario scenario = scenario_random (TEST_FORMATS_INPUT, TEST_FORMATS_RAW, 70);
    scenario.output.width = scenario.input.width;
    scenario.output.height = scenario.input.height;
    scenario_vary_color (&scenario);
    scenario_check (rig, &scenario);
  }
}

static void
test_repacking_is_lossless (void)
{
  static const char *const pairs[][2] = { { "RGBA", "ABGR" }, { "RGB", "GBR" }, { "NV12", "YV12" },
    { "I420", "NV21" }, { "YUY2", "Y42B" }, { "NV16", "UYVY" }, { "AYUV", "VUYA" },
    { "P010_10LE", "I420_10LE" }, { "NV12", "P016_LE" }, { "GRAY8", "GRAY16_LE" },
    { "v210", "Y210" }, { "UYVP", "NV16_10LE32" }, { "NV12_10LE40", "P010_10BE" },
    { "IYU1", "Y41B" }, { "RGB16", "RGB" }, { "RGB10A2_LE", "GBRA_10BE" }, { "Y410", "A444_10LE" },
    { "A420", "AV12" }, { "RGB_F32LE", "RGBP_F32LE" }, { "RGBP_F16LE", "RGBA_F32LE" } };
  g_autoptr (TestRig) rig = test_rig_new ("gpuconvert");
  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++) {
    TestVideo from = test_video (pairs[i][0], 41, 27), to = test_video (pairs[i][1], 41, 27);
    g_autoptr (TestImage) image = test_image_new_random (&from);
    g_autoptr (TestImage) there = scenario_run (rig, &(Scenario){ from, to }, image);
    g_autoptr (TestImage) back = scenario_run (rig, &(Scenario){ there->video, from }, there);
    test_assert_exact (back, image);
  }
}

/* A tolerance of one code would let truncation through. */
static void
test_rounding_is_unbiased (void)
{
  static const char *const outputs[] = { "RGB", "NV12", "P010_10LE", "GRAY16_LE" };
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  for (gsize i = 0; i < G_N_ELEMENTS (outputs); i++) {
    Scenario scenario = { test_video ("BGRA", 151, 97), test_video (outputs[i], 101, 71) };
    g_autoptr (TestImage) image = test_image_new_random (&scenario.input);
    g_autoptr (TestImage) actual = scenario_run (rig, &scenario, image);
    g_autoptr (TestImage) expected = ref_transform (image, &scenario.output, NULL);
    double bias = 0;
    for (int j = 0; j < 101 * 71; j++)
      bias += (actual->planes[0].data[j] - expected->planes[0].data[j]) / (101 * 71);
    g_assert_cmpfloat (fabs (bias), <, 0.05);
  }
}

static void
test_low_bits_are_ignored (void)
{
  static const char *const inputs[] = { "P010_10LE", "P012_LE" };
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  for (int i = 0; i < 4; i++) {
    Scenario scenario = { test_video (inputs[i % 2], 32, 18),
      test_video ("P016_LE", i < 2 ? 32 : 20, 18) };
    g_autoptr (TestImage) image = test_image_new_random (&scenario.input);
    for (int c = 0; c < 3; c++)
      for (int j = 0; j < image->planes[c].width * image->planes[c].height; j++)
        image->planes[c].data[j] += 15.0 / 16;
    test_image_free (scenario_run (rig, &scenario, image));
  }
}

static void
test_values_that_are_not_finite (void)
{
  static const char *const pairs[][2] = { { "GRAY_F32LE", "GRAY8" }, { "GRAY_F16LE", "GRAY16_LE" },
    { "GRAY_F32LE", "GRAY_F16LE" }, { "RGB_F32LE", "BGR" }, { "RGBA_F16LE", "RGBA_F32LE" } };
  static const double values[] = { NAN, INFINITY, -INFINITY, 60000, -60000 };
  g_autoptr (TestRig) rig = test_rig_new ("gpuconvert");
  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++) {
    Scenario scenario = { test_video (pairs[i][0], 16, 3), test_video (pairs[i][1], 16, 3) };
    g_autoptr (TestImage) image = test_image_new_flat (&scenario.input, 0.25, 0.5, 0.75);
    for (int j = 0; j < (int) G_N_ELEMENTS (values); j++)
      *test_image_at (image, 0, 3 * j + 1, 1) = values[j];
    test_image_free (scenario_run (rig, &scenario, image));
  }
}

static void
test_largest_sides (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  scenario_check (rig, &(Scenario){ test_video ("NV12", 16384, 2), test_video ("RGB", 16383, 3) });
  scenario_check (rig, &(Scenario){ test_video ("RGB", 3, 16383), test_video ("I420", 2, 16384) });
  scenario_check (
      rig, &(Scenario){ test_video ("I420", 16384, 1), test_video ("RGB_F32LE", 1, 16384) });
}

TEST_MAIN ({ "convert-inputs", test_convert_inputs }, { "resize-inputs", test_resize_inputs },
    { "normalize-inputs", test_normalize_inputs }, { "convert-outputs", test_convert_outputs },
    { "resize-outputs", test_resize_outputs },
    { "normalize-video-outputs", test_normalize_video_outputs },
    { "normalize-tensor-outputs", test_normalize_tensor_outputs },
    { "pairs", test_pairs, TEST_EACH_BACKEND }, { "random-conversions", test_random_conversions },
    { "repacking-is-lossless", test_repacking_is_lossless },
    { "rounding-is-unbiased", test_rounding_is_unbiased },
    { "low-bits-are-ignored", test_low_bits_are_ignored },
    { "values-that-are-not-finite", test_values_that_are_not_finite },
    { "largest-sides", test_largest_sides })
