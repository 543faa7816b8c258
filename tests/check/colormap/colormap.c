/* gpucolormap and its call: which colour each value gets. against_matplotlib.py has the colours.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference/reference.h"
#include "support/on-device.h"
#include "support/support.h"

#include <math.h>

#define BLACK 0
#define WHITE 0xffffff

static void
make_grays (guint32 colors[256], gboolean invert)
{
  for (guint32 i = 0; i < 256; i++)
    colors[i] = (invert ? 255 - i : i) * 0x010101;
}

static const TestFormat *
random_gray (void)
{
  const TestFormat *format;

  while ((format = test_format_random (TEST_FORMATS_RAW))->family != TEST_GRAY)
    continue;
  return format;
}

/* Noise in a random part of the format's range; floats get some that are not finite. */
static TestImage *
make_values (const TestVideo *video)
{
  const double oddities[] = { NAN, INFINITY, -INFINITY };
  TestImage *image = test_image_new_random (video);
  const double gain = test_random_double (0.1, 0.5);
  const double offset = test_random_double (0, 0.5) * test_format_max (video->format);

  for (int i = 0; i < video->width * video->height; i++) {
    double *value = &image->planes[0].data[i];

    *value = test_format_is_float (video->format) && test_random_int (0, 19) == 0
        ? test_random_pick (oddities)
        : test_format_quantize (video->format, *value * gain + offset);
  }
  return image;
}

static void
check_call (GstGpuWorker *worker, GstGpuColorizer *colorizer, TestVideo in, const char *format)
{
  const int left = test_random_int (0, in.width / 2), top = test_random_int (0, in.height / 2);
  const GstVideoRectangle crop = { left, top, in.width - left - in.width / 9, in.height - top };
  const TestVideo out = test_video (format, crop.w, crop.h);
  RefParams params = { .crop = { crop.x, crop.y, crop.w, crop.h } };
  g_autoptr (TestImage) values = make_values (&in);
  g_autoptr (TestMapped) source = test_mapped_new (worker, values, 1);
  g_autoptr (TestMapped) destination =
      test_mapped_new_dirty (worker, &out, test_random_bool () ? 1 : 4);
  g_autoptr (GError) error = NULL;
  GstGpuColormapOptions options;
  guint32 colors[256];

  gst_gpu_colormap_options_init (&options);
  options.colormap = GST_GPU_COLORMAP_GRAY;
  options.invert = test_random_bool ();
  if (test_random_bool ()) {
    const double top_value = test_format_max (in.format), first = test_random_bool () ? 0.2 : 0.9;

    params.input_range = (RefList){ 2, { first * top_value, 0.6 * top_value } };
    gst_gpu_colormap_options_set_input_range (&options, first * top_value, 0.6 * top_value);
  }
  test_context ("%s %dx%d to %s %dx%d, range %d", in.format->name, in.width, in.height, format,
      out.width, out.height, options.has_input_range);
  gst_gpu_colorizer_run (colorizer, &options, source->image, &crop, destination->image, &error);
  g_assert_no_error (error);

  make_grays (colors, options.invert);
  g_autoptr (TestImage) actual = test_mapped_read (worker, destination);
  g_autoptr (TestImage) rgb = ref_colormap (values, colors, &params);
  g_autoptr (TestImage) expected = ref_transform (rgb, &out, NULL);
  test_assert_close (actual, expected);
}

static void
test_any_layout (void)
{
  static const char *const outputs[] = { "RGBA", "xBGR", "BGRx", "ARGB", "RGB", "GBR" };
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstGpuColorizer) it = gst_gpu_colorizer_new (gst_gpu_worker_get_stream (worker));

  for (int round = 0; round < 60; round++)
    check_call (worker, it,
        test_video (random_gray ()->name, test_random_int (1, round % 4 ? 40 : 700),
            test_random_int (1, 30)),
        test_random_pick (outputs));
  /* More tiles than groups that measure. */
  check_call (worker, it, test_video ("GRAY_F32LE", 3, 9001), "RGBA");
}

static void
test_refusals (void)
{
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstGpuColorizer) it = gst_gpu_colorizer_new (gst_gpu_worker_get_stream (worker));
  const TestVideo gray = test_video ("GRAY8", 8, 8), color = test_video ("RGBA", 8, 8);
  g_autoptr (TestMapped) in = test_mapped_new_dirty (worker, &gray, 4);
  g_autoptr (TestMapped) out = test_mapped_new_dirty (worker, &color, 4);
  GstGpuColormapOptions options;
  GError *error = NULL;

  gst_gpu_colormap_options_init (&options);
  test_assert_refused (gst_gpu_colorizer_run (it, &options, out->image, NULL, in->image, &error),
      &error, "not RGBA");
  test_assert_refused (
      gst_gpu_colorizer_run (it, &options, in->image, NULL, in->image, &error), &error, "overlap");
  test_assert_refused (gst_gpu_colorizer_run (it, &options, in->image,
                           &(GstVideoRectangle){ 0, 0, 4, 4 }, out->image, &error),
      &error, "8x8 is not 4x4");
  g_assert_true (gst_gpu_worker_drain (worker, NULL));

  static const char *const ranges[] = { "<1>", "<2,2>", "<0,1e40>", "<1,1.000000001>" };
  for (gsize i = 0; i < G_N_ELEMENTS (ranges); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("gpucolormap");

    test_rig_set_input (rig, &gray);
    test_set (test_rig_element (rig), "input-range=%s", ranges[i]);
    test_rig_expect_error (rig, test_frame_new_random (&gray, TEST_PACK_DEFAULT), "input-range");
  }
}

/* Sends one row of floats. */
static void
paint_row (TestRig *rig, const double *values, int count, guint32 *colors)
{
  TestVideo video = test_video ("GRAY_F32LE", count, 1);
  g_autoptr (TestImage) image = test_image_new (&video);

  memcpy (image->planes[0].data, values, count * sizeof *values);
  g_autoptr (TestImage) result = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
  g_assert_cmpstr (result->video.format->name, ==, "RGBx");
  for (int x = 0; x < count; x++) {
    colors[x] = 0;
    for (int c = 0; c < 3; c++)
      colors[x] = colors[x] << 8 | (guint32) result->planes[c].data[x];
  }
}

static void
test_awkward_ranges (void)
{
  static const struct
  {
    double values[4];
    guint32 colors[4];
  } cases[] = {
    { { 5, 5, 5, 5 }, { WHITE, WHITE, WHITE, WHITE } },
    { { 5, INFINITY, -INFINITY, NAN }, { WHITE, BLACK, WHITE, BLACK } },
    { { NAN, INFINITY, -INFINITY, NAN }, { BLACK, BLACK, WHITE, BLACK } },
    { { -3e38, 0, 3e38, NAN }, { WHITE, 0x7f7f7f, BLACK, BLACK } },
    { { 0x1p-100, 0x2p-100, 0x5p-100, INFINITY }, { WHITE, 0xbfbfbf, BLACK, BLACK } },
  };
  g_autoptr (TestRig) rig = test_rig_new ("gpucolormap colormap=gray invert=true");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    guint32 colors[4];

    test_context ("case %zu", i);
    paint_row (rig, cases[i].values, 4, colors);
    g_assert_cmpmem (colors, sizeof colors, cases[i].colors, sizeof colors);
  }
}

static void
test_classes (void)
{
  const double values[] = { 0, 1, 16, 17, 2.6, 60000, -1, NAN, INFINITY };
  const guint numbers[] = { 0, 1, 16, 0, 3, 60000 % 17, 16 };
  g_autoptr (TestRig) rig = test_rig_new ("gpucolormap colormap=classes invert=true");
  guint32 colors[G_N_ELEMENTS (values)];

  paint_row (rig, values, G_N_ELEMENTS (values), colors);
  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    g_assert_cmphex (colors[i], ==,
        i < G_N_ELEMENTS (numbers) ? gst_gpu_palette_get_color (numbers[i]) & WHITE : BLACK);
  g_assert_cmphex (colors[0], !=, colors[1]);
}

/* The map is read from a ramp. Codes over this range are never near the edge of a colour. */
static void
check_colors (TestRig *rig, const char *name, const char *format, GstVideoInterlaceMode interlace)
{
  g_autoptr (TestRig) reader = test_rig_new ("gpucolormap colormap=%s", name);
  TestVideo in = test_video ("GRAY16_LE", 37, 22), out = test_video (format, 37, 22);
  double ramp[256];
  guint32 colors[256];

  for (int i = 0; i < 256; i++)
    ramp[i] = i;
  paint_row (reader, ramp, 256, colors);
  in.interlace = out.interlace = interlace;
  test_context ("%s to %s", name, format);
  test_set (test_rig_element (rig), "colormap=%s input-range=<1000.5,52200.5>", name);
  test_rig_set_output_caps (rig, "video/x-raw,format=%s", format);
  test_rig_set_input (rig, &in);

  g_autoptr (TestImage) values = test_image_new_random (&in);
  GstBuffer *input = test_image_pack (values, TEST_PACK_RANDOM);
  gst_buffer_add_video_region_of_interest_meta (input, "spot", 3, 4, 5, 6);
  g_autoptr (GstBuffer) output = test_rig_process (rig, input);
  g_autoptr (TestImage) actual = test_rig_unpack (rig, output);
  g_autoptr (TestImage) rgb =
      ref_colormap (values, colors, &(RefParams){ .input_range = { 2, { 1000.5, 52200.5 } } });
  g_autoptr (TestImage) expected = ref_transform (rgb, &out, NULL);
  test_assert_close (actual, expected);
  g_assert_cmpuint (gst_buffer_get_video_region_of_interest_meta (output)->y, ==, 4);
}

static void
test_any_output (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpucolormap");

  check_colors (rig, "turbo", "ABGR", 0);
  check_colors (rig, "viridis", "ABGR", 0);
  check_colors (rig, "viridis", "BGRA", 0);
  check_colors (rig, "inferno", "NV12", 0);
  check_colors (rig, "magma", "I420", GST_VIDEO_INTERLACE_MODE_INTERLEAVED);
}

static void
test_each_format (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpucolormap");

  for (const TestFormat *f = NULL;
       (f = test_format_next (f, TEST_FORMATS_RAW | TEST_FORMATS_EVERY));)
    check_colors (rig, "plasma", f->name, 0);
}

/* A map's colours are sRGB, also where the kernel could write the output's format itself. */
static void
test_other_color_spaces (void)
{
  static const GstVideoTransferFunction transfers[] = { GST_VIDEO_TRANSFER_SMPTE2084,
    GST_VIDEO_TRANSFER_BT2020_10 };
  g_autoptr (TestRig) plain = test_rig_new ("gpucolormap");
  g_autoptr (TestRig) rig = test_rig_new ("gpucolormap");
  TestVideo in = test_video ("GRAY8", 37, 22), out = test_video ("RGBx", 37, 22);
  g_autoptr (TestImage) values = test_image_new_random (&in);
  g_autoptr (TestImage) srgb = test_rig_process_image (plain, values, TEST_PACK_DEFAULT);

  srgb->video.transfer = GST_VIDEO_TRANSFER_SRGB;
  srgb->video.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
  out.primaries = GST_VIDEO_COLOR_PRIMARIES_BT2020;
  for (gsize i = 0; i < G_N_ELEMENTS (transfers); i++) {
    out.transfer = transfers[i];
    test_context ("transfer %d", out.transfer);
    test_rig_set_output (rig, &out);

    g_autoptr (TestImage) actual = test_rig_process_image (rig, values, TEST_PACK_DEFAULT);
    g_autoptr (TestImage) expected = ref_transform (srgb, &out, NULL);
    test_assert_close (actual, expected);
  }
}

static void
test_cuda_memory (void)
{
  if (!test_require_cuda ("cudaupload"))
    return;

  g_autoptr (TestRig) rig =
      test_rig_new ("gpucolormap ! video/x-raw(memory:CUDAMemory),format=BGRA ! gpuconvert");
  check_colors (rig, "turbo", "BGRA", 0);
}

TEST_MAIN ({ "any-layout", test_any_layout, TEST_EACH_BACKEND },
    { "refusals", test_refusals, TEST_EACH_BACKEND },
    { "awkward-ranges", test_awkward_ranges, TEST_EACH_BACKEND },
    { "classes", test_classes, TEST_EACH_BACKEND }, { "any-output", test_any_output },
    { "each-format", test_each_format, TEST_EACH_BACKEND },
    { "other-color-spaces", test_other_color_spaces },
    { "cuda-memory", test_cuda_memory, TEST_EACH_BACKEND })
