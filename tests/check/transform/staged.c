/* The staged kernel against the reference, into rows whose padding must stay as it is.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "options.h"
#include "scenario.h"

#include <gst/gpu/gpu.h>

typedef struct
{
  GstGpuWorker *worker;
  /* Unless 0, every row starts `skew` bytes after a multiple of this. */
  int unit;
  int skew;
} Runner;

static Runner
runner_open (void)
{
  GstGpuBackend backend = test_backend_is ("cuda") ? GST_GPU_BACKEND_CUDA : GST_GPU_BACKEND_OPENCL;
  g_autoptr (GstGpuContext) context =
      gst_gpu_context_get_default (gst_gpu_device_find (backend, -1, NULL), NULL);
  GstGpuWorker *worker = gst_gpu_worker_new (context, GST_GPU_MEMORY_MODE_AUTO, NULL);

  g_setenv ("GST_GPU_KERNELS", "gpu", TRUE);
  test_log_watch ("* to * with the staged kernel");
  return (Runner){ worker };
}

static void
runner_close (Runner *runner)
{
  test_log_unwatch ();
  g_object_unref (runner->worker);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Runner, runner_close)

static GstGpuImage *
map (Runner *runner, GstBuffer *buffer, const TestVideo *video, GstMapFlags flags)
{
  g_autoptr (GstCaps) caps = test_video_to_caps (video);
  g_autoptr (GError) error = NULL;
  GstGpuImageInfo info;

  g_assert_true (gst_gpu_image_info_from_caps (&info, caps, NULL));
  GstGpuImage *image = gst_gpu_worker_map (runner->worker, buffer, &info, flags, &error);
  g_assert_no_error (error);
  return image;
}

/* Rows of 16, 4 or single samples, on the device, so that no copy lays them out anew. */
static GstBuffer *
pack_on_device (Runner *runner, const TestImage *image)
{
  static const int units[] = { 16, 16, 4, 1 };
  const TestVideo *video = &image->video;
  int wanted = runner->unit ? runner->unit : test_random_pick (units),
      unit = MAX (wanted, test_format_sample_size (video->format));
  TestLayout plain = test_layout_default (video), layout = { 0 };
  int n_planes = test_format_n_planes (video->format);

  for (int p = 0; p < n_planes; p++) {
    gsize rows = ((p + 1 < n_planes ? plain.offsets[p + 1] : plain.size) - plain.offsets[p]) /
        plain.strides[p];
    layout.offsets[p] = GST_ROUND_UP_N (layout.size, (gsize) unit) +
        (gsize) unit * test_random_int (0, 3) + runner->skew;
    layout.strides[p] = GST_ROUND_UP_N (plain.strides[p], unit) + unit * test_random_int (0, 3);
    layout.size = layout.offsets[p] + rows * layout.strides[p];
  }

  GstBuffer *buffer = test_image_pack_with_layout (image, &layout);
  GstAllocator *allocator = GST_ALLOCATOR (gst_gpu_worker_get_allocator (runner->worker));
  GstMemory *memory = gst_allocator_alloc (allocator, layout.size, NULL);
  GstMapInfo bytes;
  g_assert_true (gst_memory_map (memory, &bytes, GST_MAP_WRITE));
  gst_buffer_extract (buffer, 0, bytes.data, layout.size);
  gst_memory_unmap (memory, &bytes);
  gst_buffer_replace_all_memory (buffer, memory);
  return buffer;
}

/* Returns the result, once it has been compared with the reference. */
static TestImage *
run (Runner *runner, Scenario *scenario, const TestImage *image)
{
  const RefRect *crop = &scenario->params.crop;
  GstGpuTransformOptions options = test_transform_options (&scenario->params);

  scenario->output = test_video_resolve (&scenario->output);
  g_autofree char *from = test_video_describe (&scenario->input);
  g_autofree char *to = test_video_describe (&scenario->output);
  g_autofree char *properties = scenario_properties ("gpuresize", scenario);
  test_context ("%s ! gpuresize %s ! %s", from, properties, to);

  g_autoptr (TestImage) noise = test_image_new_random (&scenario->output);
  g_autoptr (GstBuffer) input = pack_on_device (runner, image);
  g_autoptr (GstBuffer) output = pack_on_device (runner, noise);
  g_autoptr (GstGpuTransform) transform =
      gst_gpu_transform_new (gst_gpu_worker_get_stream (runner->worker));
  g_autoptr (GError) error = NULL;
  GstGpuTransformInput source = { map (runner, input, &scenario->input, GST_MAP_READ),
    { crop->x, crop->y, crop->width, crop->height } };

  gst_gpu_transform_run (transform, &options, &source, 1,
      map (runner, output, &scenario->output, GST_MAP_WRITE), &error);
  g_assert_no_error (error);
  g_assert_true (gst_gpu_worker_submit (runner->worker, NULL));
  g_assert_true (gst_gpu_worker_drain (runner->worker, NULL));

  g_autoptr (TestImage) actual = test_image_unpack (&scenario->output, output);
  g_autoptr (TestImage) expected = ref_transform (image, &scenario->output, &scenario->params);
  test_assert_close (actual, expected);
  test_assert_guards (&scenario->output, output);
  return g_steal_pointer (&actual);
}

/* Returns whether the staged kernel ran it. */
static gboolean
check (Runner *runner, Scenario *scenario)
{
  int plans = test_log_count ();
  g_autoptr (TestImage) image = test_image_new_random (&scenario->input);
  g_autoptr (TestImage) actual = run (runner, scenario, image);

  return test_log_count () > plans;
}

static gboolean
turns (const Scenario *scenario)
{
  GstVideoOrientationMethod direction = scenario->params.direction;

  return direction == GST_VIDEO_ORIENTATION_90R || direction == GST_VIDEO_ORIENTATION_90L ||
      direction >= GST_VIDEO_ORIENTATION_UL_LR;
}

/* Several tiles each way, with the last ones partly filled. */
static Scenario
scenario_at_ratio (const TestFormat *from, const TestFormat *to, double ratio, int direction)
{
  Scenario scenario = { { from, .par_n = 1, .par_d = 1 }, { to, .par_n = 1, .par_d = 1 },
    { .no_antialias = ratio > 1, .direction = direction } };
  int size[2] = { test_random_int (130, 200), test_random_int (9, 70) }, x = turns (&scenario);

  if (to->sub_x > 1 && test_format_n_planes (to) == 1)
    size[x] &= ~1;
  scenario.output.width = size[x];
  scenario.output.height = size[!x];
  scenario.input.width = (int) (size[0] * ratio);
  scenario.input.height = (int) (size[1] * ratio);
  scenario_vary_color (&scenario);
  return scenario;
}

/* A chroma sample for four pixels may have more taps than it takes. */
static void
assert_staged (Runner *runner, Scenario scenario)
{
  test_assert (
      check (runner, &scenario) || scenario.output.format->sub_x == 4, "another kernel ran it");
}

static void
test_each_format_in_and_out (void)
{
  g_auto (Runner) runner = runner_open ();

  for (const TestFormat *each = NULL; (each = test_format_next (each, TEST_FORMATS_RAW));) {
    for (int i = 0; i < 4; i++) {
      const TestFormat *other = i < 2 ? test_format ("RGB") : test_format ("NV16");

      assert_staged (&runner, scenario_at_ratio (i % 2 ? each : other, i % 2 ? other : each, 1, 0));
    }
  }
}

static void
test_each_direction_and_ratio (void)
{
  static const double ratios[] = { 0.5, 1, 1.4, 3 };
  g_auto (Runner) runner = runner_open ();

  for (int direction = 0; direction <= GST_VIDEO_ORIENTATION_UR_LL; direction++) {
    for (gsize i = 0; i < 2 * G_N_ELEMENTS (ratios); i++) {
      const TestFormat *from = test_format_random (TEST_FORMATS_INTEGER);
      const TestFormat *to = i % 2 ? test_format_random (TEST_FORMATS_RAW) : from;

      if (direction > 0 || ratios[i / 2] != 1)
        assert_staged (&runner, scenario_at_ratio (from, to, ratios[i / 2], direction));
    }
  }
}

/* Some of these have more taps than it takes, and go to another kernel. */
static void
test_filters_fits_and_crops (void)
{
  g_auto (Runner) runner = runner_open ();
  int staged = 0;

  for (int i = 0; i < 120; i++) {
    Scenario scenario = i % 2 ? scenario_random (TEST_FORMATS_RAW, TEST_FORMATS_RAW, 40)
                              : scenario_at_ratio (test_format_random (TEST_FORMATS_RAW),
                                    test_format_random (TEST_FORMATS_RAW),
                                    test_random_double (0.2, 2), test_random_int (0, 7));

    scenario.params.method = test_random_int (REF_BILINEAR, REF_BICUBIC);
    scenario.params.no_antialias = test_random_int (0, 3) > 0;
    if (test_random_bool ())
      scenario_vary_fit (&scenario);
    if (test_random_bool ())
      scenario.params.crop = random_rect (scenario.input.width, scenario.input.height);
    staged += check (&runner, &scenario);
  }
  g_assert_cmpint (staged, >, 60);
}

static void
test_bayer (void)
{
  g_auto (Runner) runner = runner_open ();

  for (const TestFormat *from = NULL; (from = test_format_next (from, TEST_FORMATS_BAYER));) {
    const TestFormat *any = test_format_random (TEST_FORMATS_RAW);
    const TestFormat *to = from->depth > 12 ? test_format ("BGRx") : any;
    Scenario scaled =
        scenario_at_ratio (from, to, test_random_double (0.3, 2), test_random_int (0, 7));
    Scenario small = { { from, test_random_int (4, 7), test_random_int (4, 7) }, { to, 8, 6 } };

    assert_staged (&runner, scenario_at_ratio (from, test_format ("A420"), 1, 0));
    scaled.params.no_antialias = small.params.no_antialias = TRUE;
    if (test_random_bool ())
      scaled.params.crop = random_rect (scaled.input.width, scaled.input.height);
    if (test_random_bool ())
      scaled.params.fit = REF_CONTAIN;
    assert_staged (&runner, scaled);
    assert_staged (&runner, small);
  }
}

/* Rows that are not aligned get stand-ins, which must make no difference. */
static void
check_cells (Runner *runner, Scenario scenario, int n_packed)
{
  g_autoptr (TestImage) image = test_image_new_random (&scenario.input);
  int before = test_log_count ();

  runner->unit = 16;
  runner->skew = 0;
  g_autoptr (TestImage) direct = run (runner, &scenario, image);
  test_assert (test_log_count () == before + n_packed, "a stand-in was used");

  runner->skew = 4;
  g_autoptr (TestImage) indirect = run (runner, &scenario, image);
  test_assert (test_log_count () == before + n_packed, "no stand-in was used");
  test_assert_exact (direct, indirect);
}

static void
test_pixels_of_one_cell (void)
{
  static const char *const names[] = { "RGB10A2_LE", "BGR10A2_LE", "RGB10x2_LE", "BGR10x2_LE",
    "r210", "Y410", "RGB16", "BGR16", "RGB15", "BGR15" };
  static const char *const others[] = { "BGRA", "RGB", "NV16", "A444_10LE", "P010_10BE", "v210" };
  static const double ratios[] = { 0.5, 1, 1.4, 3 };
  g_auto (Runner) runner = runner_open ();

  test_log_unwatch ();
  test_log_watch ("the bit-packed * needs no stand-in");
  for (gsize n = 0; n < G_N_ELEMENTS (names); n++) {
    const TestFormat *packed = test_format (names[n]);

    for (int i = 0; gst_video_format_from_string (names[n]) && i < 9; i++) {
      const TestFormat *other =
          test_format (i % 3 < 2 ? test_random_pick (others) : test_random_pick (names));

      if (!gst_video_format_from_string (other->name))
        other = packed;
      Scenario scenario = scenario_at_ratio (i % 3 ? packed : other, i % 3 ? other : packed,
          i < 3 ? 1 : test_random_pick (ratios), i < 3 ? 0 : test_random_int (0, 7));
      if (i >= 6) {
        scenario.params.no_antialias = TRUE;
        scenario.params.fit = REF_CONTAIN;
        scenario.params.border = (guint32) test_random_int (0, 0xffff) * 0x10001;
        scenario.params.crop = random_rect (scenario.input.width, scenario.input.height);
      }
      check_cells (&runner, scenario, 1 + (i % 3 == 2));
    }
  }

  /* The largest tiles, and pictures narrower than a piece. */
  for (int i = 0; i < 4; i++) {
    int width = i < 2 ? 701 : 3;
    Scenario scenario = { test_video (i % 2 ? "r210" : "RGB16", width, 503),
      test_video (i % 2 ? "BGR15" : "Y410", width, 503) };

    check_cells (&runner, scenario, 2);
  }

  /* The mosaic is still read as it is, where the destination needs a stand-in. */
  test_log_unwatch ();
  test_log_watch ("rggb to RGB16 with the staged kernel");
  runner.skew = 0;
  assert_staged (&runner, scenario_at_ratio (test_format ("rggb"), test_format ("RGB16"), 1, 0));
}

/* Only a picture with more tiles than the device needs gets the largest ones. */
static void
test_large_tiles (void)
{
  static const char *const pairs[][2] = { { "NV12", "NV12" }, { "NV12", "RGB" },
    { "BGR", "P010_10LE" } };
  g_auto (Runner) runner = runner_open ();

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++) {
    Scenario scenario = { test_video (pairs[i][0], 1001, 703), test_video (pairs[i][1], 703, 1001),
      { .direction = GST_VIDEO_ORIENTATION_90R } };

    assert_staged (&runner, scenario);
  }
}

TEST_MAIN ({ "each-format-in-and-out", test_each_format_in_and_out, TEST_EACH_BACKEND },
    { "each-direction-and-ratio", test_each_direction_and_ratio, TEST_EACH_BACKEND },
    { "filters-fits-and-crops", test_filters_fits_and_crops, TEST_EACH_BACKEND },
    { "bayer", test_bayer, TEST_EACH_BACKEND },
    { "pixels-of-one-cell", test_pixels_of_one_cell, TEST_EACH_BACKEND },
    { "large-tiles", test_large_tiles, TEST_EACH_BACKEND })
