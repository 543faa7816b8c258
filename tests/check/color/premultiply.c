/* Colours that are weighed by alpha, against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "transform/scenario.h"
#include "warp/case.h"

static const TestFormat *
random_format_with_alpha (void)
{
  const TestFormat *format;

  while (!test_format_has_alpha (format = test_format_random (TEST_FORMATS_RAW)))
    ;
  return format;
}

/* Noise with a transparent corner. Elsewhere alpha is at least a third, so that no filter's
 * negative weights cancel it and leave the colour to rounding. */
static TestImage *
new_picture (const TestVideo *video, gboolean has_hole)
{
  TestImage *image = test_image_new_random (video);
  double top = test_format_max (video->format);

  for (int y = 0; y < image->planes[TEST_ALPHA].height; y++)
    for (int x = 0; x < video->width; x++)
      *test_image_at (image, TEST_ALPHA, x, y) =
          has_hole && 2 * x < video->width && 2 * y < video->height
          ? 0
          : test_random_double (top / 3, top);
  test_image_quantize (image);
  return image;
}

static gboolean
has_no_lobes (RefMethod method)
{
  return method != REF_BICUBIC && method != REF_LANCZOS;
}

/* Pillow's result for white beside transparent black. */
static void
test_edge (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  Scenario scenario = { test_video ("RGBA", 12, 2), test_video ("RGBA", 8, 2),
    { .method = REF_AREA, .premultiply = TRUE } };
  g_autoptr (TestImage) image = test_image_new (&scenario.input);

  for (int i = 0; i < 4 * 2 * 4; i++)
    *test_image_at (image, i % 4, i / 8, i / 4 % 2) = 255;
  g_autoptr (TestImage) result = scenario_run (rig, &scenario, image);
  for (int c = 0; c < 4; c++) {
    g_assert_cmpfloat (*test_image_at (result, c, 2, 0), ==, c == TEST_ALPHA ? 170 : 255);
    g_assert_cmpfloat (*test_image_at (result, c, 3, 0), ==, 0);
  }
}

static void
test_transform (void)
{
  static const char *const kernels[] = { "", "tiled", "general" };
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");

  test_log_watch ("*tiled");
  for (int round = 0; round < 150; round++) {
    Scenario scenario = scenario_random (TEST_FORMATS_RAW, TEST_FORMATS_RAW, 70);

    scenario.input.format = round % 4 ? random_format_with_alpha () : test_format ("RGBA");
    if (round % 8 == 4)
      scenario.input.format = test_format ("RGBA64_LE");
    if (round % 10 == 0) {
      scenario.input.width += 200;
      scenario.input.height += 200;
      scenario.output.width = scenario.output.width % 5 + 1;
      scenario.output.height = scenario.output.height % 5 + 1;
    }
    scenario_vary_all (&scenario);
    scenario.params.premultiply = TRUE;
    if (round % 7 == 0)
      scenario.input.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;

    g_autoptr (TestImage) image =
        new_picture (&scenario.input, has_no_lobes (scenario.params.method));
    g_setenv ("GST_GPU_KERNELS", kernels[round % 3], TRUE);
    test_image_free (scenario_run (rig, &scenario, image));
  }
  g_assert_cmpint (test_log_count (), >, 5);
  test_log_unwatch ();
  g_unsetenv ("GST_GPU_KERNELS");
}

static void
test_warp (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");

  for (int round = 0; round < 60; round++) {
    WarpCase c = warp_case_random (round % 4 ? random_format_with_alpha () : test_format ("NV12"),
        round % 3 ? random_format_with_alpha () : test_format_random (TEST_FORMATS_RAW), 40);

    c.warp.premultiply = TRUE;
    if (round % 7 == 0)
      c.input.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;

    g_autoptr (TestImage) image = new_picture (&c.input, has_no_lobes (c.warp.method));
    g_autoptr (TestImage) actual = warp_case_process (rig, &c, image);
    warp_case_assert (&c, image, actual);
  }
}

TEST_MAIN ({ "edge", test_edge, TEST_EACH_BACKEND },
    { "transform", test_transform, TEST_EACH_BACKEND }, { "warp", test_warp, TEST_EACH_BACKEND })
