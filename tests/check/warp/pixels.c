/* gpuwarp's pixels against the reference and against known values, with every kernel.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "case.h"

static void
test_each_format (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  for (const TestFormat *f = NULL; (f = test_format_next (f, TEST_FORMATS_INPUT));) {
    WarpCase in = warp_case_random (f, test_format_random (TEST_FORMATS_RAW), 40);
    warp_case_check (rig, &in);
    if (f->family == TEST_BAYER)
      continue;
    WarpCase out = warp_case_random (test_format_random (TEST_FORMATS_RAW), f, 40);
    warp_case_check (rig, &out);
  }
}

/* Leaves most of the frame, so that the case's geometry still suits it. */
static void
vary_crop (WarpCase *c)
{
  RefRect *crop = &c->warp.crop;
  *crop =
      (RefRect){ test_random_int (0, 5), test_random_int (0, 5), c->input.width, c->input.height };
  c->input.width += crop->x + test_random_int (0, 3);
  c->input.height += crop->y + test_random_int (0, 3);
}

static void
test_crops_fields_and_colorimetry (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  for (int i = 0; i < 90; i++) {
    const TestFormat *from = test_format_random (i % 9 ? TEST_FORMATS_RAW : TEST_FORMATS_BAYER);
    WarpCase c = warp_case_random (from, test_format_random (TEST_FORMATS_RAW), 32);
    test_video_vary_color (&c.input, TRUE);
    test_video_vary_color (&c.output, FALSE);
    if (i % 3 != 1)
      vary_crop (&c);
    if (i % 3 != 0)
      c.input.interlace = c.output.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    warp_case_check (rig, &c);
  }
}

static void
compare_kernels (const char *kernel, const char *const *formats, int n_formats)
{
  g_autoptr (TestRig) tuned_rig = test_rig_new ("gpuwarp"), general_rig = test_rig_new ("gpuwarp");
  const int rounds = 40;

  test_log_watch (kernel);
  for (int i = 0; i < rounds; i++) {
    const TestFormat *from = test_format (formats[i % n_formats]);
    const TestFormat *to = i % 3 ? from : test_format (formats[test_random_int (0, n_formats - 1)]);
    WarpCase c = warp_case_random (from, to, 75);
    c.warp.method = i % 4 ? REF_BILINEAR : REF_NEAREST;
    c.packing = test_random_bool () ? TEST_PACK_ALIGNED : TEST_PACK_DEFAULT;
    if (i % 5 == 0)
      vary_crop (&c);

    g_autoptr (TestImage) image = test_image_new_random (&c.input);
    int before = test_log_count ();
    g_setenv ("GST_GPU_KERNELS", "general", TRUE);
    g_autoptr (TestImage) general = warp_case_process (general_rig, &c, image);
    g_unsetenv ("GST_GPU_KERNELS");
    g_assert_cmpint (test_log_count (), ==, before);
    g_autoptr (TestImage) tuned = warp_case_process (tuned_rig, &c, image);
    warp_case_assert (&c, image, general);
    warp_case_assert (&c, image, tuned);
    if (c.warp.method == REF_BILINEAR)
      test_assert_close (tuned, general);
  }
  test_log_unwatch ();
  g_assert_cmpint (test_log_count (), >=, rounds / 2);
}

static void
test_kernel_for_words (void)
{
  static const char *const formats[] = { "RGBA", "BGRA", "ARGB", "ABGR", "RGBx", "BGRx", "xRGB",
    "xBGR", "AYUV", "VUYA", "RGBA" };
  compare_kernels ("*with warp_words*", formats, G_N_ELEMENTS (formats));
}

static void
test_kernel_for_bytes (void)
{
  static const char *const formats[] = { "NV12", "NV21", "I420", "YV12", "NV16", "Y42B", "YUY2",
    "UYVY", "Y444", "NV24", "GRAY8", "RGB", "GBR" };
  compare_kernels ("*with warp_bytes*", formats, G_N_ELEMENTS (formats));
}

/* Each layout of the input, into each kind of output, over several groups. */
static void
test_kernel_for_colors (void)
{
  static const char *const inputs[] = { "NV12", "NV21", "I420", "YUY2", "AYUV", "BGRA", "xRGB",
    "RGB", "BGR", "GBRA", "GRAY8", "P010_10LE", "I420_10LE", "RGBA64_LE" };
  static const char *const outputs[] = { "ARGB", "BGR", "NV12", "UYVY", "VUYA", "P010_10LE",
    "GRAY16_LE", "RGBP_F32LE", "RGB_F32LE", "RGBA_F32LE", "RGBA_F16LE" };
  const int rounds = G_N_ELEMENTS (inputs) * G_N_ELEMENTS (outputs);
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");

  test_log_watch ("*with warp_colors*");
  for (int i = 0; i < rounds; i++) {
    WarpCase c = warp_case_random (test_format (inputs[i % G_N_ELEMENTS (inputs)]),
        test_format (outputs[i % G_N_ELEMENTS (outputs)]), 70);
    c.warp.method = i % 4 ? REF_BILINEAR : REF_NEAREST;
    test_video_vary_color (&c.input, TRUE);
    test_video_vary_color (&c.output, FALSE);
    if (i % 5 == 0)
      vary_crop (&c);
    warp_case_check (rig, &c);
  }
  test_log_unwatch ();
  g_assert_cmpint (test_log_count (), >=, rounds / 2);
}

/* Each lens would show the white picture again beyond its turn, which is worked out by hand. */
static void
test_border_beyond_the_turn (void)
{
  static const struct
  {
    gboolean fisheye;
    double distortion[8], turn;
  } lenses[] = {
    { FALSE, { -0.3 }, 1.0541 },               /* 1 - 0.9 r^2 = 0 */
    { FALSE, { -0.3, 0.03 }, 1.2135 },         /* rises again from 2.13 on */
    { FALSE, { 0, 0, 0, 0, 0, 1 }, 1 },        /* r / (1 + r^2) */
    { FALSE, { -0.5, 0, 0, 0, 0, -1 }, 1 },    /* a pole */
    { FALSE, { 0, 0, 0.09, -0.12 }, 1 / 0.9 }, /* 1 - 6 r |p| = 0 */
    { TRUE, { -0.5 }, 1.0642 },                /* 1 - 1.5 theta^2 = 0 */
  };
  static const char *const pairs[][2] = { { "RGBA", "RGBA" }, { "GRAY8", "GRAY8" },
    { "GRAY8", "RGBA" }, { "GRAY_F32LE", "GRAY8" } };
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");

  for (guint i = 0; i < 4 * G_N_ELEMENTS (lenses); i++) {
    WarpCase c = { test_video (pairs[i % 4][0], 64, 48), test_video (pairs[i % 4][1], 64, 48),
      { .border = OPAQUE_BLACK, .camera = { 30, 30, 32, 24 }, .zoom = 0.5, .n_distortion = 8 } };
    c.warp.fisheye = lenses[i / 4].fisheye;
    memcpy (c.warp.distortion, lenses[i / 4].distortion, sizeof c.warp.distortion);
    double top = i % 4 == 3 ? 1 : 255, turn = lenses[i / 4].turn;
    g_autoptr (TestImage) image = test_image_new_flat (&c.input, top, top, top);
    g_autoptr (TestImage) actual = warp_case_process (rig, &c, image);

    for (int y = 0; y < 48; y++)
      for (int x = 0; x < 64; x++) {
        double r = hypot (x - 32, y - 24) / 15;
        if (r > 1.001 * turn || r < 0.5 * turn)
          g_assert_cmpfloat (*test_image_at (actual, 0, x, y), ==, r > turn ? 0 : 255);
      }
    warp_case_assert (&c, image, actual);
  }
}

/* The pole at half a focal length is all but cancelled by a zero. */
static void
test_thin_ring_is_no_turn (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");

  for (int i = 0; i < 2; i++) {
    WarpCase c = { test_video ("GRAY8", 64, 48), test_video ("GRAY8", 64, 48),
      { .border = OPAQUE_BLACK,
          .camera = { 30, 30, 32, 24 },
          .n_distortion = 8,
          .distortion = { i ? -4.001 : -3.999, 0, 0, 0, 0, -4 } } };
    g_autoptr (TestImage) image = test_image_new_flat (&c.input, 255, 0, 0);
    g_autoptr (TestImage) actual = warp_case_process (rig, &c, image);

    g_assert_cmpfloat (*test_image_at (actual, 0, 60, 44), ==, 255);
  }
}

static void
test_quarter_turn (void)
{
  static const char *const formats[] = { "RGBA", "GRAY8", "RGB", "Y444_16LE", "RGB_F32LE", "NV12" };
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");

  for (guint i = 0; i < 6 * G_N_ELEMENTS (formats); i++) {
    WarpCase c = { test_video (formats[i / 6], 4, 2), test_video (formats[i / 6], 2, 4),
      { i % 3, 0xffff0000, .angle = 90 } };
    if (i % 2)
      c.warp = (RefWarp){ i % 3, 0xffff0000, 6, { 0, 1, 0, -1, 0, 3 } };
    g_autoptr (TestImage) image = test_image_new_random (&c.input);
    g_autoptr (TestImage) actual = warp_case_process (rig, &c, image);
    g_autoptr (TestImage) expected = test_image_new (&c.output);

    for (int k = 0; k < 4; k++)
      for (int y = 0; y < expected->planes[k].height; y++)
        for (int x = 0; x < expected->planes[k].width; x++)
          *test_image_at (expected, k, x, y) =
              *test_image_at (image, k, image->planes[k].width - 1 - y, x);
    test_assert_exact (actual, expected);
  }
}

/* Both sides of the horizon land in the output, and the far one would be a mirror image. */
static void
test_horizon (void)
{
  static const char *const formats[] = { "RGBA", "RGB", "RGBA64_LE" };
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");

  for (int i = 0; i < 6; i++) {
    /* Input row 8 is the horizon, and the rows below it crowd towards output row 32. */
    WarpCase c = { test_video (formats[i % 3], 64, 64), test_video (formats[i % 3], 64, 64),
      { REF_BILINEAR, 0xff0000ff, 9, { 8, 32, -512, 0, 32, -216, 0, 1, -8 } } };
    for (int k = 0; i >= 3 && k < 9; k++)
      c.warp.matrix[k] *= -1;
    double top = test_format_max (c.input.format);
    g_autoptr (TestImage) image = test_image_new_flat (&c.input, top, 0, 0);
    g_autoptr (TestImage) actual = warp_case_process (rig, &c, image);

    g_assert_cmpfloat (*test_image_at (actual, 0, 32, 40), ==, top);
    for (int k = 0; k < 33 * 64; k++) {
      g_assert_cmpfloat (actual->planes[0].data[k], ==, 0);
      g_assert_cmpfloat (actual->planes[2].data[k], ==, top);
    }
    warp_case_assert (&c, image, actual);
  }
}

/* Chroma at the frame's edge, in odd sizes too, takes nothing of the border. */
static void
test_identity_has_clean_edges (void)
{
  static const char *const pairs[][2] = { { "I420", "RGB" }, { "NV12", "NV12" }, { "RGB", "I420" },
    { "YUY2", "NV12" }, { "P010_10LE", "P010_10LE" }, { "rggb", "RGB" } };
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");

  for (guint i = 0; i < 6 * G_N_ELEMENTS (pairs); i++) {
    int size = 8 + i % 2;
    WarpCase c = { test_video (pairs[i / 6][0], size, size),
      test_video (pairs[i / 6][1], size, size), { i % 3, 0xff00ff00, 6, { 1, 0, 0, 0, 1, 0 } } };
    g_autoptr (TestImage) image = test_image_new_flat (&c.input, 81, 90, 240);
    g_autoptr (TestImage) actual = warp_case_process (rig, &c, image);
    g_autoptr (TestImage) expected = ref_transform (image, &c.output, NULL);
    test_assert_close (actual, expected);
  }
}

static void
test_border_colors (void)
{
  static const struct
  {
    const char *from, *to;
    guint32 border;
    double expected[4];
  } rows[] = {
    { "NV12", "NV12", OPAQUE_BLACK, { 16, 128, 128 } },
    { "RGBA", "I420", 0xffff0000, { 81, 90, 240 } },
    { "GRAY8", "RGB", 0xffc86432, { 200, 100, 50 } },
    { "BGRx", "RGBA", 0x40c86432, { 200, 100, 50, 64 } },
    { "RGBA", "BGRx", 0x00c86432, { 200, 100, 50, 255 } },
  };
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    WarpCase c = { test_video (rows[i].from, 16, 8), test_video (rows[i].to, 16, 8),
      { .border = rows[i].border, .n_matrix = 6, .matrix = { 1, 0, 8, 0, 1, 0 } } };
    g_autoptr (TestImage) image = test_image_new_random (&c.input);
    g_autoptr (TestImage) actual = warp_case_process (rig, &c, image);

    for (int k = 0; k < 4; k++)
      for (int y = 0; y < actual->planes[k].height; y++)
        for (int x = 0; x < actual->planes[k].width / 2; x++)
          g_assert_cmpfloat (*test_image_at (actual, k, x, y), ==, rows[i].expected[k]);
  }
}

static void
test_fields_stay_apart (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  WarpCase c = { test_video ("GRAY8", 72, 56), test_video ("GRAY8", 36, 28), { .angle = 20 } };
  c.input.interlace = c.output.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  g_autoptr (TestImage) image = test_image_new (&c.input);
  for (int i = 0; i < 72 * 56; i++)
    image->planes[0].data[i] = i / 72 % 2 * 255;

  g_autoptr (TestImage) actual = warp_case_process (rig, &c, image);
  for (int i = 0; i < 36 * 28; i++)
    g_assert_cmpint ((int) actual->planes[0].data[i], ==, i / 36 % 2 * 255);
}

/* The input is a sawtooth along its long side, so that each output value tells its position. */
static void
check_positions (TestRig *rig, WarpCase *c, int axis)
{
  const int period = 64;
  g_autoptr (TestImage) image = test_image_new (&c->input);
  for (int y = 0; y < c->input.height; y++)
    for (int x = 0; x < c->input.width; x++)
      *test_image_at (image, 0, x, y) = (axis ? y : x) % period;

  g_autoptr (TestImage) actual = warp_case_process (rig, c, image);
  double worst = 0;
  int checked = 0;
  for (int y = 0; y < c->output.height; y++)
    for (int x = 0; x < c->output.width; x++) {
      double p[2] = { x, y };
      if (!ref_warp_position (&c->input, &c->output, &c->warp, p) || MIN (p[0], p[1]) < 0.1 ||
          p[0] > c->input.width - 1.1 || p[1] > c->input.height - 1.1)
        continue;
      double expected = fmod (p[axis], period);
      if (expected > 0.1 && expected < period - 1.1) {
        worst = fmax (worst, fabs (*test_image_at (actual, 0, x, y) - expected));
        checked++;
      }
    }
  test_note ("%d positions within %.4f pixels", checked, worst);
  g_assert_cmpint (checked, >, 1000);
  g_assert_cmpfloat (worst, <=, 0.01);
}

static void
test_positions_at_the_largest_size (void)
{
  static const RefWarp warps[] = {
    { .n_matrix = 9, .matrix = { 1.27, 0.3, -41.7, 0.0001, 1.1, 0.3, 0.000017, 0.0002, 1 } },
    { .n_matrix = 6, .matrix = { -0.19, 0.01, 16300.3, 0.00001, 1, 0.2 } },
    { .camera = { 9000.3, 9000.7, 8100.4, 3.6 },
        .n_distortion = 8,
        .distortion = { -0.31, 0.12, 0.00002, -0.001, -0.02, 0.1, 0.02, 0.003 },
        .zoom = 0.77 },
    { .camera = { 6100.3, 6100.7, 8250.4, 3.6 },
        .fisheye = TRUE,
        .n_distortion = 4,
        .distortion = { 0.04, -0.011, 0.002, -0.0004 },
        .zoom = 0.35 },
    { .focus = 2 },
  };
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  const TestVideo wide = test_video ("GRAY_F32LE", 16384, 8);

  for (guint i = 0; i < G_N_ELEMENTS (warps); i++)
    check_positions (rig, &(WarpCase){ wide, wide, warps[i] }, 0);
  check_positions (
      rig, &(WarpCase){ test_video ("GRAY_F32LE", 8, 16384), wide, { .angle = 90.01 } }, 1);
}

/* The tuned kernels count in fixed point. */
static void
test_tuned_kernels_at_the_largest_size (void)
{
  static const char *const formats[] = { "RGBA", "NV12" };
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");

  for (int i = 0; i < 4; i++) {
    TestVideo video = test_video (formats[i / 2], i % 2 ? 16384 : 6, i % 2 ? 6 : 16384);
    WarpCase c = { video, video, { .zoom = 1.0371 } };
    warp_case_check (rig, &c);
  }
}

TEST_MAIN ({ "each-format", test_each_format },
    { "crops-fields-and-colorimetry", test_crops_fields_and_colorimetry, TEST_EACH_BACKEND },
    { "kernel-for-words", test_kernel_for_words }, { "kernel-for-bytes", test_kernel_for_bytes },
    { "kernel-for-colors", test_kernel_for_colors, TEST_EACH_BACKEND },
    { "border-beyond-the-turn", test_border_beyond_the_turn, TEST_EACH_BACKEND },
    { "thin-ring-is-no-turn", test_thin_ring_is_no_turn, TEST_EACH_BACKEND },
    { "quarter-turn", test_quarter_turn }, { "horizon", test_horizon },
    { "identity-has-clean-edges", test_identity_has_clean_edges, TEST_EACH_BACKEND },
    { "border-colors", test_border_colors },
    { "fields-stay-apart", test_fields_stay_apart, TEST_EACH_BACKEND },
    { "positions-at-the-largest-size", test_positions_at_the_largest_size, TEST_EACH_BACKEND },
    { "tuned-kernels-at-the-largest-size", test_tuned_kernels_at_the_largest_size,
        TEST_EACH_BACKEND })
