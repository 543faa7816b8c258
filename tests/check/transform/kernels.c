/* The tuned kernels against the general one, and both against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"

/* An element for each value of GST_GPU_KERNELS. A CPU device has tuned kernels of its own, and
 * "gpu" makes it run a GPU's instead. The third is "tiled" where that kernel is the one to test. */
static const char *choices[] = { "general", "", "gpu" };

typedef struct
{
  TestRig *rigs[G_N_ELEMENTS (choices)];
  /* A pattern for the log line of the kernel's plans. */
  const char *kernel;
  int plans[G_N_ELEMENTS (choices)];
} Contest;

static Contest *
contest_new (const char *element, const char *kernel)
{
  Contest *contest = g_new0 (Contest, 1);
  contest->kernel = kernel;
  choices[2] = g_str_has_suffix (kernel, "tiled") ? "tiled" : "gpu";
  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    contest->rigs[i] = test_rig_new ("%s", element);
  test_log_watch (kernel);
  return contest;
}

static void
contest_finish (Contest *contest)
{
  test_log_unwatch ();
  test_assert (contest->plans[0] == 0, "the general kernel was not forced");
  test_assert (contest->plans[2] > 0, "no plan was \"%s\"", contest->kernel);
  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    test_rig_free (contest->rigs[i]);
  g_free (contest);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Contest, contest_finish)

static TestImage *
run_choice (Contest *contest, gsize choice, const Scenario *scenario, const TestImage *image)
{
  int before = test_log_count ();
  g_setenv ("GST_GPU_KERNELS", choices[choice], TRUE);
  TestImage *result = scenario_run (contest->rigs[choice], scenario, image);
  contest->plans[choice] += test_log_count () - before;
  return result;
}

static gboolean
has_narrow_fields (const TestFormat *format)
{
  for (int c = 0; format->group && c < 4; c++) {
    if (format->group->fields[c].bits > 0 && format->group->fields[c].bits < format->depth)
      return TRUE;
  }
  return FALSE;
}

static void
compare_kernels (Contest *contest, const Scenario *scenario)
{
  if (scenario->input.format == scenario->output.format && scenario->input.format->padded)
    return;
  g_autoptr (TestImage) image = test_image_new_random (&scenario->input);
  g_autoptr (TestImage) general = run_choice (contest, 0, scenario, image);
  for (gsize i = 1; i < G_N_ELEMENTS (choices); i++) {
    g_autoptr (TestImage) tuned = run_choice (contest, i, scenario, image);
    /* Both have met the reference. Either side of a tie, narrow fields are a whole step apart. */
    if (!has_narrow_fields (scenario->output.format))
      test_assert_close (tuned, general);
  }
}

/* Several tiles in each direction, with the last ones partly filled, at an ordinary ratio. */
static Scenario
tiled_scenario (const TestFormat *from, const TestFormat *to)
{
  Scenario scenario = { { from, .par_n = 1, .par_d = 1 }, { to, .par_n = 1, .par_d = 1 } };
  scenario.output.width = test_random_int (60, 150);
  scenario.output.height = test_random_int (17, 50);
  double ratio = test_random_int (0, 4) ? test_random_double (0.4, 3.2) : 1;
  scenario.input.width = (int) (scenario.output.width * ratio);
  scenario.input.height = (int) (scenario.output.height * ratio);
  scenario.packing = test_random_bool () ? TEST_PACK_ALIGNED : TEST_PACK_DEFAULT;
  return scenario;
}

static void
test_each_input_to_tensors (void)
{
  g_autoptr (Contest) contest = contest_new ("gpunormalize", "*tiled");
  for (const TestFormat *from = NULL; (from = test_format_next (from, TEST_FORMATS_INTEGER));) {
    Scenario scenario = tiled_scenario (from, test_format_random (TEST_FORMATS_TENSOR));
    scenario_vary_numbers (&scenario);
    compare_kernels (contest, &scenario);
  }
}

static void
test_each_video_output (void)
{
  static const char *const inputs[] = { "NV12", "I420", "YUY2", "P010_10LE", "BGRx", "RGB" };
  g_autoptr (Contest) contest = contest_new ("gpuresize", "*tiled");
  for (const TestFormat *to = NULL; (to = test_format_next (to, TEST_FORMATS_RAW));) {
    Scenario scenario = tiled_scenario (test_format (test_random_pick (inputs)), to);
    scenario_vary_color (&scenario);
    compare_kernels (contest, &scenario);
  }
}

static void
test_decoded_video_to_each_tensor (void)
{
  static const char *const inputs[] = { "NV12", "I420", "P010_10LE" };
  g_autoptr (Contest) contest = contest_new ("gpunormalize", "*tiled");
  for (const TestFormat *to = NULL; (to = test_format_next (to, TEST_FORMATS_TENSOR));) {
    Scenario scenario = tiled_scenario (test_format (test_random_pick (inputs)), to);
    scenario_vary_filter (&scenario);
    scenario_vary_fit (&scenario);
    compare_kernels (contest, &scenario);
  }
}

static void
test_random_transforms (void)
{
  g_autoptr (Contest) contest = contest_new ("gpuresize", "*tiled");
  for (int i = 0; i < 100; i++) {
    const TestFormat *from = test_format_random (TEST_FORMATS_INTEGER);
    Scenario scenario = tiled_scenario (from, test_format_random (TEST_FORMATS_RAW));
    scenario_vary_all (&scenario);
    compare_kernels (contest, &scenario);
  }
}

/* From where a tile's input fits in local memory to where the transform takes two passes. */
static void
test_rising_ratios (void)
{
  g_autoptr (Contest) contest = contest_new ("gpunormalize", "*tiled");
  for (int width = 40; width < 1500; width += width / 3) {
    Scenario scenario = { test_video ("NV12", width, width / 4),
      test_video ("nchw-rgb-float32", 40, 10) };
    scenario_vary_filter (&scenario);
    compare_kernels (contest, &scenario);
  }
}

static void
test_detector_input (void)
{
  g_autoptr (Contest) contest = contest_new ("gpunormalize", "*tiled");
  compare_kernels (contest,
      &(Scenario){ test_video ("NV12", 1920, 1080), test_video ("nchw-rgb-float32", 640, 640),
          { .fit = REF_CONTAIN, .border = 0xff727272 } });
}

/* Three sizes of up to 9x9, so that all pairs of formats together meet each of them, and then one
 * of several blocks. */
static void
compare_same_size (Contest *contest, const char *from, const char *to, int turn)
{
  static const int large[][2] = { { 131, 17 }, { 160, 18 }, { 257, 35 }, { 144, 33 }, { 134, 20 } };
  for (int i = 0; i < 4; i++) {
    int small = (3 * turn + i) % 81;
    int width = i < 3 ? 1 + small % 9 : large[turn % 5][0];
    int height = i < 3 ? 1 + small / 9 : large[turn % 5][1];
    Scenario scenario = { test_video (from, width, height), test_video (to, width, height) };
    scenario.packing = test_random_int (0, 3) ? TEST_PACK_ALIGNED : TEST_PACK_RANDOM;
    scenario_vary_color (&scenario);
    compare_kernels (contest, &scenario);
  }
}

static void
check_420_kernel (gboolean to_rgb)
{
  static const char *const yuv[] = { "NV12", "NV21", "I420", "YV12" };
  static const char *const rgb[] = { "RGBA", "BGRA", "ARGB", "ABGR", "RGBx", "BGRx", "xRGB",
    "xBGR" };
  /* The second time, downstream takes any strides. */
  for (int pass = 0; pass < 2; pass++) {
    g_autoptr (Contest) contest = contest_new ("gpuconvert", "*4:2:0 conversion kernel");
    for (gsize i = 0; pass && i < G_N_ELEMENTS (choices); i++)
      gst_harness_add_propose_allocation_meta (
          contest->rigs[i]->harness, GST_VIDEO_META_API_TYPE, NULL);
    for (int turn = 0; turn < 4 * 8; turn++) {
      const char *formats[] = { yuv[turn % 4], rgb[turn / 4] };
      compare_same_size (contest, formats[!to_rgb], formats[to_rgb], turn + pass);
    }
  }
}

static void
test_420_to_rgb (void)
{
  check_420_kernel (TRUE);
}

static void
test_rgb_to_420 (void)
{
  check_420_kernel (FALSE);
}

static void
test_rgb_to_wide_chroma (void)
{
  static const char *const yuv[] = { "Y41B", "YUV9", "YVU9", "IYU1" };
  static const char *const rgb[] = { "RGBA", "BGRx", "ARGB", "xBGR" };

  for (int y = 0; y < 4; y++) {
    g_autoptr (Contest) contest = contest_new ("gpuconvert", "*4:2:0 conversion kernel");
    for (int turn = 7 * y; turn < 7 * y + 7; turn++)
      compare_same_size (contest, rgb[turn % 4], yuv[y], turn);
  }
}

static void
test_mosaics_and_cells_to_420 (void)
{
  static const char *const yuv[] = { "NV12", "NV21", "I420", "YV12" };
  static const char *const inputs[][4] = { { "rggb", "bggr", "grbg", "gbrg" },
    { "rggb10le", "bggr12le", "grbg14le", "gbrg16le" },
    { "rggb16le", "bggr14", "grbg12", "gbrg10" }, { "RGB10A2_LE", "BGR10A2_LE", "r210", "Y410" } };

  for (int i = 0; i < 4; i++) {
    g_autoptr (Contest) contest = contest_new ("gpuconvert", "*4:2:0 conversion kernel");
    for (int turn = 12 * i; turn < 12 * i + 12; turn++)
      compare_same_size (contest, inputs[i][turn / 3 % 4], yuv[turn % 4], turn);
  }
}

TEST_MAIN ({ "420-to-rgb", test_420_to_rgb }, { "rgb-to-420", test_rgb_to_420 },
    { "rgb-to-wide-chroma", test_rgb_to_wide_chroma },
    { "mosaics-and-cells-to-420", test_mosaics_and_cells_to_420 },
    { "each-input-to-tensors", test_each_input_to_tensors },
    { "each-video-output", test_each_video_output },
    { "decoded-video-to-each-tensor", test_decoded_video_to_each_tensor },
    { "random-transforms", test_random_transforms }, { "rising-ratios", test_rising_ratios },
    { "detector-input", test_detector_input })
