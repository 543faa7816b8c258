/* The library's compositions against the reference, on each kind of kernel.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/on-device.h"
#include "support/support.h"
#include "transform/options.h"

#define MOST_LAYERS 5

typedef struct
{
  GstGpuWorker *worker;
  /* For each value of GST_GPU_KERNELS, which is read when a plan is made. */
  GstGpuComposer *composers[3];
} Bench;

static const char *const kernel_choices[] = { "", "gpu", "general" };

static Bench *
bench_new (void)
{
  Bench *bench = g_new (Bench, 1);

  bench->worker = test_worker_new ();
  for (gsize i = 0; i < G_N_ELEMENTS (kernel_choices); i++)
    bench->composers[i] = gst_gpu_composer_new (gst_gpu_worker_get_stream (bench->worker));
  return bench;
}

static void
bench_free (Bench *bench)
{
  g_unsetenv ("GST_GPU_KERNELS");
  for (gsize i = 0; i < G_N_ELEMENTS (kernel_choices); i++)
    g_object_unref (bench->composers[i]);
  g_object_unref (bench->worker);
  g_free (bench);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Bench, bench_free)

static GstVideoRectangle
to_rectangle (RefRect r)
{
  return (GstVideoRectangle){ r.x, r.y, r.width, r.height };
}

static TestImage *
compose (Bench *bench, gsize choice, const RefLayer *layers, int count, const TestVideo *output,
    const RefParams *params)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) test_mapped_free);
  g_autoptr (TestMapped) result = test_mapped_new_dirty (bench->worker, output, 1);
  g_autofree GstGpuLayer *own = g_new (GstGpuLayer, count);
  GstGpuComposer *composer = bench->composers[choice];
  GstGpuTransformOptions options = test_transform_options (params);
  const int alignment = choice == 2 ? 1 : 4;
  GError *error = NULL;

  for (int i = 0; i < count; i++) {
    TestMapped *input = test_mapped_new (bench->worker, layers[i].image, alignment);

    g_ptr_array_add (inputs, input);
    gst_gpu_layer_init (&own[i], input->image);
    own[i].crop = to_rectangle (layers[i].crop);
    own[i].place = to_rectangle (layers[i].place);
    own[i].alpha = layers[i].alpha;
  }
  g_setenv ("GST_GPU_KERNELS", kernel_choices[choice], TRUE);
  gst_gpu_composer_set_filter (composer, options.method, options.antialias);
  gst_gpu_composer_set_background (composer, params->border);
  gst_gpu_composer_run (composer, own, count, result->image, &error);
  g_assert_no_error (error);
  return test_mapped_read (bench->worker, result);
}

static void
check (Bench *bench, const RefLayer *layers, int count, const TestVideo *output,
    const RefParams *params)
{
  g_autoptr (TestImage) expected = ref_compose (layers, count, output, params);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *out = test_video_describe (output);
  TestMatch match = TEST_CLOSE;

  for (const RefLayer *layer = layers; layer < layers + MIN (count, MOST_LAYERS); layer++) {
    g_autofree char *in = test_video_describe (&layer->image->video);

    g_string_append_printf (text, "\n  %s, %d,%d %dx%d of it at %d,%d %dx%d, alpha %g", in,
        layer->crop.x, layer->crop.y, layer->crop.width, layer->crop.height, layer->place.x,
        layer->place.y, layer->place.width, layer->place.height, layer->alpha);
    if (ref_match (&layer->image->video, output, REF_TONE_MAP_AUTO) != TEST_CLOSE)
      match = TEST_8_BITS;
  }
  for (gsize choice = 0; choice < G_N_ELEMENTS (kernel_choices); choice++) {
    test_context ("kernels \"%s\", method %d, no antialiasing %d, on %#x in %s:%s",
        kernel_choices[choice], params->method, params->no_antialias, params->border, out,
        text->str);

    g_autoptr (TestImage) actual = compose (bench, choice, layers, count, output, params);
    test_assert_image_at (__FILE__, __LINE__, actual, expected, match);
  }
}

static TestVideo
make_video (const TestFormat *format, int least, int greatest)
{
  TestVideo video = test_video (
      format->name, test_random_int (least, greatest), test_random_int (least, greatest));

  test_video_vary_color (&video, FALSE);
  return test_video_resolve (&video);
}

static RefRect
make_part (int width, int height)
{
  RefRect part = { test_random_int (0, width - 1), test_random_int (0, height - 1) };

  part.width = test_random_int (1, width - part.x);
  part.height = test_random_int (1, height - part.y);
  return part;
}

/* Noise anywhere in and around the output, at its own size or another. */
static RefLayer
make_layer (TestVideo video, const TestVideo *output)
{
  if (test_random_int (0, 5) == 0 && video.format->family != TEST_BAYER) {
    video.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    video.height = GST_ROUND_UP_8 (video.height);
  }

  RefLayer layer = { test_image_new_random (&video),
    { test_random_int (-20, output->width), test_random_int (-20, output->height), video.width,
        video.height },
    test_random_int (0, 2) ? 1 : test_random_int (0, 8) / 8.0 };
  /* Colours are divided by the filtered alpha, and no clamp bounds those of floats near 0. */
  const TestPlane *alphas = &layer.image->planes[TEST_ALPHA];
  for (int i = 0; test_format_is_float (video.format) && i < alphas->width * alphas->height; i++)
    alphas->data[i] = test_format_quantize (video.format, 0.6 + 0.4 * alphas->data[i]);
  if (test_random_int (0, 2)) {
    layer.place.width = test_random_int (0, 3 * output->width / 2);
    layer.place.height = test_random_int (1, 3 * output->height / 2);
  }
  if (test_random_int (0, 3) == 0)
    layer.crop = make_part (video.width, video.height);
  return layer;
}

/* Takes the layers' images. */
static void
check_any_filter (Bench *bench, RefLayer *layers, int count, const TestVideo *output)
{
  RefParams params = { test_random_int (REF_BILINEAR, REF_AREA), test_random_int (0, 3) == 0,
    .border = test_random_int (0, 0xffffff) |
        (guint32) test_random_pick (((int[]){ 0, 99, 255 })) << 24 };

  check (bench, layers, count, output, &params);
  for (int i = 0; i < count; i++)
    test_image_free ((TestImage *) layers[i].image);
}

static void
check_random_scene (Bench *bench, const TestFormat *input, const TestFormat *to)
{
  const TestVideo output = make_video (to, 1, 140);
  const int count = test_random_int (input != NULL, MOST_LAYERS);
  RefLayer layers[MOST_LAYERS];

  for (int i = 0; i < count; i++) {
    const TestFormat *format = input ? input
        : test_random_bool ()        ? test_format_random (TEST_FORMATS_INTEGER)
                                     : test_format (test_random_bool () ? "NV12" : "BGRA");

    layers[i] = make_layer (make_video (format, 2, 70), &output);
  }
  check_any_filter (bench, layers, count, &output);
}

static void
test_every_output (void)
{
  g_autoptr (Bench) bench = bench_new ();

  for (const TestFormat *f = NULL; (f = test_format_next (f, TEST_FORMATS_RAW));)
    check_random_scene (bench, NULL, f);
}

static void
test_every_input (void)
{
  g_autoptr (Bench) bench = bench_new ();

  for (const TestFormat *f = NULL; (f = test_format_next (f, TEST_FORMATS_INPUT));)
    check_random_scene (bench, f, test_format_random (TEST_FORMATS_RAW));
}

/* Strips of one to three pixels begin and end at every place in a sample of chroma. */
static void
test_odd_positions (void)
{
  static const char *const formats[] = { "NV12", "YUY2", "Y41B", "YUV9", "A420", "v210" };
  g_autoptr (Bench) bench = bench_new ();

  for (gsize f = 0; f < G_N_ELEMENTS (formats); f++) {
    const TestVideo output = make_video (test_format (formats[f]), 45, 50);
    const TestVideo opaque = make_video (test_format ("I420"), 8, 20);
    const TestVideo clear = make_video (test_format ("RGBA"), 8, 20);
    g_autoptr (TestImage) first = test_image_new_random (&opaque);
    g_autoptr (TestImage) second = test_image_new_random (&clear);
    RefLayer layers[18];

    for (int i = 0; i < 18; i++) {
      const int start = i / 2 * 5, size = 1 + i / 2 % 3;

      layers[i] = (RefLayer){ i % 5 == 4 ? second : first,
        i % 2 ? (RefRect){ start, 1, size, 40 } : (RefRect){ 1, start, 40, size },
        i % 7 == 6 ? 0.5 : 1 };
    }
    check (bench, layers, 18, &output, &(RefParams){ .border = 0x80ff2000 });
  }
}

static TestVideo
with_light (TestVideo video, GstVideoTransferFunction transfer)
{
  const gboolean hdr = transfer != GST_VIDEO_TRANSFER_BT709;

  video.transfer = transfer;
  video.primaries = hdr ? GST_VIDEO_COLOR_PRIMARIES_BT2020 : GST_VIDEO_COLOR_PRIMARIES_BT709;
  video.matrix = hdr ? GST_VIDEO_COLOR_MATRIX_BT2020 : GST_VIDEO_COLOR_MATRIX_BT709;
  return video;
}

static void
test_hdr_beside_sdr (void)
{
  static const GstVideoTransferFunction curves[] = { GST_VIDEO_TRANSFER_BT709,
    GST_VIDEO_TRANSFER_SMPTE2084, GST_VIDEO_TRANSFER_ARIB_STD_B67 };
  g_autoptr (Bench) bench = bench_new ();

  for (int to = 0; to < 3; to++) {
    const TestVideo output =
        with_light (make_video (test_format (to ? "P010_10LE" : "NV12"), 60, 64), curves[to]);
    RefLayer layers[4];

    for (int i = 0; i < 4; i++) {
      const TestVideo video = with_light (
          make_video (test_format (i % 3 ? "P010_10LE" : "NV12"), 20, 40), curves[i % 3]);

      layers[i] = (RefLayer){ test_image_new_random (&video), { i % 2 * 27, i / 2 * 25, 30, 30 },
        i == 2 ? 0.75 : 1 };
    }
    check (bench, layers, 4, &output, &(RefParams){ .border = 0xffffffff });
    for (int i = 0; i < 4; i++)
      test_image_free ((TestImage *) layers[i].image);
  }
}

/* A picture of the greatest size, one far outside, and one so small that it takes two passes. */
static void
test_extreme_places (void)
{
  const int most = GST_GPU_MAX_LAYER_SIZE;
  const TestVideo output = test_video ("GRAY8", 40, 30), video = test_video ("GRAY8", 900, 700);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  const RefLayer layers[] = { { image, { -most / 2, 20 - most, most, most }, 1 },
    { image, { 3, 3, 2, 2 }, 1 }, { image, { 9, 9, 2, 1 }, 0.5 } };
  const RefLayer outside[] = { { image, { G_MAXINT, G_MAXINT, most, most }, 1 },
    { image, { G_MININT, G_MININT, most, most }, 0.5 } };
  const RefParams params = { .border = 0xff808080 };
  g_autoptr (Bench) bench = bench_new ();

  check (bench, layers, G_N_ELEMENTS (layers), &output, &params);

  g_autoptr (TestImage) actual = compose (bench, 0, outside, 2, &output, &params);
  g_autoptr (TestImage) flat = test_image_new_flat (&output, 128, 0, 0);
  test_assert_exact (actual, flat);
}

static guint64
count_work (Bench *bench, const char *what)
{
  g_autoptr (GstStructure) stats = gst_gpu_worker_get_stats (bench->worker);

  return g_value_get_uint64 (gst_structure_get_value (stats, what));
}

/* Letterboxed cells, so that there is background between them. */
static void
test_launches_of_a_wall (void)
{
  const TestVideo output = test_video ("NV12", 160, 96), video = test_video ("NV12", 48, 16);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  g_autoptr (Bench) bench = bench_new ();
  RefLayer layers[60];

  for (int i = 0; i < 60; i++)
    layers[i] = (RefLayer){ image, { i % 10 * 16, i / 10 * 16 + 4, 16, 6 }, 1 };
  check (bench, layers, 60, &output, &(RefParams){ 0 });

  for (gsize choice = 0; choice < 2; choice++) {
    for (int n = 1; n <= 60; n += n < 31 ? 15 : 29) {
      const guint64 before = count_work (bench, "launches");

      test_image_free (compose (bench, choice, layers, n, &output, &(RefParams){ 0 }));
      g_assert_cmpuint (count_work (bench, "launches") - before, ==, n / 32 + 1);
    }
  }
}

/* One composer and the same images, with one thing changed from run to run. */
static void
test_plan_follows_changes (void)
{
  const TestVideo output = test_video ("I420", 50, 40), video = test_video ("I420", 32, 24);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  g_autoptr (Bench) bench = bench_new ();
  g_autoptr (TestMapped) input = test_mapped_new (bench->worker, image, 4);
  g_autoptr (TestMapped) result = test_mapped_new_dirty (bench->worker, &output, 4);
  GstGpuComposer *composer = bench->composers[0];
  RefLayer layer = { image, { 2, 2, 20, 20 }, 1 };
  RefParams params = { .border = OPAQUE_BLACK };

  for (int step = 0; step < 9; step++) {
    layer.place.x += step == 2;
    layer.crop = step >= 3 ? (RefRect){ 4, 4, 26, 12 } : layer.crop;
    layer.alpha = step >= 4 ? 0.5 - 0.25 * (step >= 5) : 1;
    params.border = step >= 6 ? 0xff4080c0 : params.border;
    params.method = step >= 7 ? REF_BICUBIC : REF_BILINEAR;
    params.no_antialias = step >= 8;

    GstGpuLayer own = { input->image, to_rectangle (layer.crop), to_rectangle (layer.place),
      layer.alpha };
    GstGpuTransformOptions options = test_transform_options (&params);
    test_context ("step %d", step);
    gst_gpu_composer_set_filter (composer, options.method, options.antialias);
    gst_gpu_composer_set_background (composer, params.border);
    g_assert_true (gst_gpu_composer_run_pointers (
        composer, (GstGpuLayer *[]){ &own }, 1, result->image, NULL));

    g_autoptr (TestImage) actual = test_mapped_read (bench->worker, result);
    g_autoptr (TestImage) expected = ref_compose (&layer, 1, &output, &params);
    test_assert_close (actual, expected);
    input->image = test_worker_map (bench->worker, input->buffer, &video, GST_MAP_READ);
    result->image = test_worker_map (bench->worker, result->buffer, &output, GST_MAP_READWRITE);
  }
  g_assert_true (gst_gpu_worker_submit (bench->worker, NULL));
}

static void
test_refusals (void)
{
  const TestVideo video = test_video ("GRAY8", 1024, 1024), mosaic = test_video ("rggb", 8, 8);
  g_autoptr (Bench) bench = bench_new ();
  g_autoptr (TestMapped) in = test_mapped_new_dirty (bench->worker, &video, 4);
  g_autoptr (TestMapped) out = test_mapped_new_dirty (bench->worker, &video, 4);
  g_autoptr (TestMapped) bayer = test_mapped_new_dirty (bench->worker, &mosaic, 4);
  g_autofree GstGpuLayer *many = g_new (GstGpuLayer, GST_GPU_MAX_LAYERS + 1);
  GstGpuComposer *composer = bench->composers[0];
  const struct
  {
    GstGpuLayer layer;
    const char *words;
  } cases[] = {
    { { in->image, .alpha = NAN }, "layer 0: alpha" },
    { { in->image, .place = { 0, 0, -1, 4 } }, "width and height" },
    { { in->image, .place = { 0, 0, 4, GST_GPU_MAX_LAYER_SIZE + 1 } }, "16777216" },
    { { in->image, .crop = { 1000, 0, 30, 4 } }, "not inside" },
    { { out->image }, "overlaps" },
  };
  GError *error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    test_assert_refused (gst_gpu_composer_run (composer, &cases[i].layer, 1, out->image, &error),
        &error, cases[i].words);
  test_assert_refused (
      gst_gpu_composer_run (composer, NULL, 0, bayer->image, &error), &error, "Bayer");

  for (int i = 0; i <= GST_GPU_MAX_LAYERS; i++)
    many[i] = (GstGpuLayer){ in->image, .alpha = 1,
      .place =
          i % 2 ? (GstVideoRectangle){ i, 0, 1, 1024 } : (GstVideoRectangle){ 0, i, 1024, 1 } };
  test_assert_refused (
      gst_gpu_composer_run (composer, many, GST_GPU_MAX_LAYERS + 1, out->image, &error), &error,
      "1024 is the most");
  test_assert_refused (
      gst_gpu_composer_run (composer, many, GST_GPU_MAX_LAYERS, out->image, &error), &error,
      "rectangles");
  test_assert_refused (
      gst_gpu_layer_place_in_grid (many, gst_gpu_image_get_info (out->image), 4, 4, 0, &error),
      &error, "no cell 4");
  g_assert_true (gst_gpu_worker_submit (bench->worker, NULL));
}

TEST_MAIN ({ "every-output", test_every_output, TEST_EACH_BACKEND },
    { "every-input", test_every_input, TEST_EACH_BACKEND },
    { "odd-positions", test_odd_positions, TEST_EACH_BACKEND },
    { "hdr-beside-sdr", test_hdr_beside_sdr, TEST_EACH_BACKEND },
    { "extreme-places", test_extreme_places, TEST_EACH_BACKEND },
    { "launches-of-a-wall", test_launches_of_a_wall, TEST_EACH_BACKEND },
    { "plan-follows-changes", test_plan_follows_changes, TEST_EACH_BACKEND },
    { "refusals", test_refusals, TEST_EACH_BACKEND })
