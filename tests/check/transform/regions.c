/* Batches of regions, whose filters the device makes, against the reference. Sources and slots have
 * any strides and offsets, and the bytes between their samples must stay as they are.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "library/fixture.h"
#include "options.h"
#include "scenario.h"

#define MOST_SLOTS 80
#define AS_REGIONS "* as regions, whose filters the device makes"

/* Pictures in a layout of the test's own, inside a plain grey image. */
typedef struct
{
  TestImage *pixels;
  TestLayout layout;
  GstGpuImage *bytes;
  GstGpuImage *image;
} Pictures;

static TestLayout
random_layout (const TestVideo *video)
{
  static const int units[] = { 16, 16, 16, 4, 4, 1 };
  int wanted = test_random_pick (units);
  int unit = MAX (wanted, test_format_sample_size (video->format));
  int n_planes = test_format_n_planes (video->format);
  TestLayout plain = test_layout_default (video), layout = { 0 };

  for (int p = 0; p < n_planes; p++) {
    gsize end = p + 1 < n_planes ? plain.offsets[p + 1] : plain.size;

    layout.offsets[p] = layout.size + (gsize) unit * test_random_int (0, 3);
    layout.strides[p] = GST_ROUND_UP_N (plain.strides[p], unit) + unit * test_random_int (0, 3);
    layout.size =
        layout.offsets[p] + (end - plain.offsets[p]) / plain.strides[p] * layout.strides[p];
  }
  return layout;
}

static GstGpuImageInfo
describe (const TestVideo *video)
{
  GstGpuImageInfo info;

  if (video->format->tensor)
    return test_gpu_info (video->format->name, video->width, video->height);

  g_autoptr (GstCaps) caps = test_video_to_caps (video);
  MUST (gst_gpu_image_info_from_caps (&info, caps, &error));
  return info;
}

/* `count` times the same noise. */
static Pictures
pictures_new (const TestVideo *video, int count)
{
  Pictures pictures = { test_image_new_random (video), random_layout (video) };
  const int row = 1024;
  gsize size = pictures.layout.size, rows = (size * count + row - 1) / row;
  g_autoptr (GstBuffer) buffer = test_image_pack_with_layout (pictures.pixels, &pictures.layout);
  g_autofree guint8 *data = g_malloc0 (rows * row);
  GstGpuImageInfo flat = test_gpu_info ("GRAY8", row, (int) rows), info = describe (video);

  for (int i = 0; i < count; i++)
    gst_buffer_extract (buffer, 0, data + i * size, size);
  pictures.bytes = MUST (gst_gpu_image_new_continuous (test_gpu_context (), &flat, &error));
  MUST (gst_gpu_image_upload (pictures.bytes, data, rows * row, &flat, NULL, &error));

  info.batch = count;
  info.size = size;
  memcpy (info.offset, pictures.layout.offsets, sizeof info.offset);
  memcpy (info.stride, pictures.layout.strides, sizeof info.stride);
  pictures.image = MUST (gst_gpu_image_new_wrapped (test_gpu_context (), &info,
      gst_gpu_image_get_handle (pictures.bytes), size * count, NULL, NULL, &error));
  return pictures;
}

static void
pictures_clear (Pictures *pictures)
{
  test_image_free (pictures->pixels);
  gst_gpu_image_unref (pictures->image);
  gst_gpu_image_unref (pictures->bytes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pictures, pictures_clear)

/* With no source, a slot is all border. */
typedef struct
{
  const Pictures *source;
  RefRect crop;
} Slot;

static TestImage *
expect (const Slot *slot, const TestVideo *output, RefParams params)
{
  params.crop = slot->crop;
  if (slot->source)
    return ref_transform (slot->source->pixels, output, &params);

  TestVideo dot = test_video ("RGBA", 1, 1);
  g_autoptr (TestImage) border = test_image_new_flat (
      &dot, (params.border >> 16) & 0xff, (params.border >> 8) & 0xff, params.border & 0xff);
  *test_image_at (border, TEST_ALPHA, 0, 0) = params.border >> 24;
  return ref_transform (border, output, NULL);
}

static void
check_slots (const Pictures *result, const Slot *slots, int n_slots, const RefParams *params)
{
  const TestVideo *output = &result->pixels->video;
  g_autoptr (GBytes) bytes = MUST (gst_gpu_image_download_bytes (result->bytes, &error));
  g_autoptr (GstBuffer) buffer = test_image_pack_with_layout (result->pixels, &result->layout);
  g_autofree char *properties = scenario_properties ("gpuresize", &(Scenario){ .params = *params });
  g_autofree char *to = test_video_describe (output);
  gsize size = result->layout.size;

  for (int i = 0; i < n_slots; i++) {
    const RefRect *crop = &slots[i].crop;
    g_autofree char *from =
        slots[i].source ? test_video_describe (&slots[i].source->pixels->video) : g_strdup ("none");

    test_context ("slot %d: %d,%d %dx%d of %s to %s (%s), %s", i, crop->x, crop->y, crop->width,
        crop->height, from, to, output->format->name, properties);
    gst_buffer_fill (buffer, 0, (const guint8 *) g_bytes_get_data (bytes, NULL) + i * size, size);
    g_autoptr (TestImage) actual = test_image_unpack (output, buffer);
    g_autoptr (TestImage) expected = expect (&slots[i], output, *params);
    test_assert_close (actual, expected);
    test_assert_guards (output, buffer);
  }
}

static void
run (GstGpuTransform *transform, const Slot *slots, int n_slots, const RefParams *params,
    const Pictures *result)
{
  GstGpuTransformOptions options = test_transform_options (params);
  GstGpuTransformInput inputs[MOST_SLOTS] = { 0 };

  for (int i = 0; i < n_slots; i++) {
    const RefRect *crop = &slots[i].crop;

    inputs[i] = (GstGpuTransformInput){ slots[i].source ? slots[i].source->image : NULL,
      { crop->x, crop->y, crop->width, crop->height } };
  }
  MUST (gst_gpu_transform_run (transform, &options, inputs, n_slots, result->image, &error));
}

static GstGpuTransform *
transform_new (void)
{
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();

  g_setenv ("GST_GPU_KERNELS", "gpu", TRUE);
  return gst_gpu_transform_new (stream);
}

/* The plan must log `pattern`. */
static void
check (const Slot *slots, int n_slots, const Scenario *scenario, const char *pattern)
{
  TestVideo output = test_video_resolve (&scenario->output);
  g_autoptr (GstGpuTransform) transform = transform_new ();
  g_auto (Pictures) result = pictures_new (&output, n_slots);

  test_log_watch (pattern);
  run (transform, slots, n_slots, &scenario->params, &result);
  test_assert (test_log_count () > 0, "no plan was \"%s\"", pattern);
  test_log_unwatch ();
  check_slots (&result, slots, n_slots, &scenario->params);
}

static Scenario
random_scenario (const TestFormat *from, const TestFormat *to)
{
  Scenario scenario = { { from, .par_n = 1, .par_d = 1 }, { to, .par_n = 1, .par_d = 1 } };

  scenario.input.width = test_random_int (40, 260);
  scenario.input.height = test_random_int (20, 90);
  scenario.output.width = test_random_int (1, test_random_bool () ? 150 : 24);
  scenario.output.height = test_random_int (1, 40);
  scenario_vary_filter (&scenario);
  scenario_vary_color (&scenario);
  if (test_random_bool ())
    scenario_vary_fit (&scenario);
  if (test_random_bool ())
    scenario_vary_direction (&scenario);
  return scenario;
}

/* The whole, a speck, the output's own size, and any others. */
static void
check_parts (const Scenario *scenario)
{
  g_auto (Pictures) source = pictures_new (&scenario->input, 1);
  int width = scenario->input.width, height = scenario->input.height;
  Slot slots[] = {
    { &source, { 0, 0, width, height } },
    { &source, random_rect (3, 3) },
    { &source,
        { 1, 1, MIN (scenario->output.width, width - 1),
            MIN (scenario->output.height, height - 1) } },
    { &source, random_rect (width, height) },
    { &source, random_rect (width, height) },
  };

  check (slots, G_N_ELEMENTS (slots), scenario, AS_REGIONS);
}

static void
test_each_input (void)
{
  for (const TestFormat *from = NULL;
       (from = test_format_next (from, TEST_FORMATS_RAW | TEST_FORMATS_BAYER));) {
    Scenario scenario = random_scenario (from, test_format_random (TEST_FORMATS_TENSOR));

    check_parts (&scenario);
  }
}

static void
test_each_output (void)
{
  static const char *const inputs[] = { "NV12", "I420", "YUY2", "P010_10LE", "BGRA", "RGB" };

  for (const TestFormat *to = NULL;
       (to = test_format_next (to, TEST_FORMATS_RAW | TEST_FORMATS_TENSOR));) {
    Scenario scenario = random_scenario (test_format (test_random_pick (inputs)), to);

    check_parts (&scenario);
  }
}

static void
test_fields (void)
{
  static const char *const formats[] = { "NV12", "UYVY", "RGBA" };

  for (int i = 0; i < 20; i++) {
    Scenario scenario = random_scenario (
        test_format (test_random_pick (formats)), test_format (test_random_pick (formats)));

    scenario.input.interlace = scenario.output.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    check_parts (&scenario);
  }
}

/* Through every size of tile to one pass of the general kernel, and on to two. */
static void
test_rising_ratios (void)
{
  static const char *const formats[] = { "NV12", "YUY2", "P010_10LE", "RGBA", "RGB_F32LE" };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    Scenario scenario = { test_video (formats[i], 2400, 300),
      test_video ("nchw-rgb-float32", 17, 3) };
    g_auto (Pictures) source = pictures_new (&scenario.input, 1);
    Slot slots[MOST_SLOTS];
    int n_slots = 0;

    scenario.params.method = test_random_int (REF_BILINEAR, REF_AREA);
    for (int width = 30; width < 2390; width += width / 3)
      slots[n_slots++] = (Slot){ &source, { test_random_int (0, 9), 1, width, width / 8 } };
    check (slots, n_slots, &scenario, AS_REGIONS);
  }
}

/* Strips that are enlarged or shrunk thousands of times, on one axis or by the fit. */
static void
test_strips (void)
{
  for (int i = 0; i < 10; i++) {
    Scenario scenario = random_scenario (test_format ("NV12"), test_format ("RGBA64_LE"));

    scenario.input =
        test_video (i % 2 ? "NV12" : "GRAY16_LE", i < 5 ? 16384 : 3, i < 5 ? 3 : 16384);
    scenario.output = test_video ("RGBA64_LE", test_random_int (1, 5), test_random_int (1, 5));

    g_auto (Pictures) source = pictures_new (&scenario.input, 1);
    int width = scenario.input.width, height = scenario.input.height;
    Slot slots[] = { { &source, { 0, 1, width, 1 } }, { &source, { 1, 0, 1, height } },
      { &source, { width - 1, height - 1, 1, 1 } }, { &source, random_rect (width, height) } };
    check (slots, G_N_ELEMENTS (slots), &scenario, AS_REGIONS);
  }
}

/* More sources than a launch takes, of several kernels, with empty slots among them. */
static void
test_mixed_sources (void)
{
  static const char *const formats[] = { "NV12", "NV12", "RGB", "P010_10LE", "RGB_F32LE" };
  Scenario scenario = random_scenario (test_format ("NV12"), test_format ("nhwc-rgb-float32"));
  Pictures sources[G_N_ELEMENTS (formats)];
  Slot slots[MOST_SLOTS] = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    TestVideo video = test_video (formats[i], 70, 50);

    sources[i] = pictures_new (&video, 1);
  }
  for (int i = 0; i < MOST_SLOTS; i++) {
    int source = i < 40 ? i % 2 : i < 42 ? 0 : test_random_int (-1, G_N_ELEMENTS (formats) - 1);

    if (source >= 0)
      slots[i] = (Slot){ &sources[source], random_rect (70, 50) };
  }
  slots[40].crop = (RefRect){ 0, 0, 70, 50 };
  slots[41].crop = (RefRect){ 3, 5, 9, 7 };
  check (slots, MOST_SLOTS, &scenario, AS_REGIONS);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    pictures_clear (&sources[i]);
}

/* A plan for parts of one image must not serve the same parts of two. */
static void
test_sources_part (void)
{
  TestVideo input = test_video ("NV12", 64, 48), output = test_video ("RGB", 20, 10);
  g_autoptr (GstGpuTransform) transform = transform_new ();
  g_autoptr (TestImage) noise = test_image_new_random (&input);
  g_autoptr (TestImage) other_noise = test_image_new_random (&input);
  g_autoptr (GstGpuImage) image = test_gpu_image_upload (noise);
  g_autoptr (GstGpuImage) other_image = test_gpu_image_upload (other_noise);
  Pictures sources[] = { { noise, .image = image }, { other_noise, .image = other_image } };
  g_auto (Pictures) result = pictures_new (&output, 2);
  RefParams params = { 0 };

  for (int round = 0; round < 4; round++) {
    Slot slots[] = { { &sources[round / 2], { 1, 2, 30, 20 } },
      { &sources[(round + 1) / 2 % 2], { 9, 8, 41, 33 } } };

    run (transform, slots, 2, &params, &result);
    check_slots (&result, slots, 2, &params);
  }
}

/* The host plans the first crop, and one that has come to rest. */
static void
test_moving_crop (void)
{
  Scenario scenario = random_scenario (test_format ("NV12"), test_format ("I420"));
  TestVideo output = test_video_resolve (&scenario.output);
  g_autoptr (GstGpuTransform) transform = transform_new ();
  g_auto (Pictures) source = pictures_new (&scenario.input, 1);
  g_auto (Pictures) result = pictures_new (&output, 1);
  Slot slot = { &source };

  test_log_watch (AS_REGIONS);
  for (int i = 0; i < 10; i++) {
    slot.crop = (RefRect){ MIN (i, 5), 1, 20 + 2 * MIN (i, 5), 17 };
    run (transform, &slot, 1, &scenario.params, &result);
    check_slots (&result, &slot, 1, &scenario.params);
    g_assert_cmpint (test_log_count (), ==, MIN (i, 5));
  }
  test_log_unwatch ();

  test_log_watch ("not with a 4:2:0 *");
  for (int i = 0; i < 100; i++)
    run (transform, &slot, 1, &scenario.params, &result);
  g_assert_cmpint (test_log_count (), >, 0);
  test_log_unwatch ();
  check_slots (&result, &slot, 1, &scenario.params);
}

/* The host's own tiles for whole frames, shrunk in each direction. */
static void
test_whole_frames (void)
{
  for (int i = 0; i < 48; i++) {
    Scenario scenario = random_scenario (test_format_random (TEST_FORMATS_INTEGER),
        test_format_random (i % 3 ? TEST_FORMATS_TENSOR : TEST_FORMATS_RAW));
    double ratio = test_random_double (1, 5);

    scenario.params.no_antialias = FALSE;
    scenario.params.direction = i % 8;
    scenario.output.width = test_random_int (17, 90);
    scenario.output.height = test_random_int (17, 90);
    scenario.input.width = (int) (ratio * test_random_int (30, 90));
    scenario.input.height = (int) (ratio * test_random_int (17, 50));

    g_auto (Pictures) source = pictures_new (&scenario.input, 1);
    check ((Slot[]){ { &source }, { &source } }, 2, &scenario, "slot 1: *");
  }
}

TEST_MAIN ({ "each-input", test_each_input, TEST_EACH_BACKEND },
    { "each-output", test_each_output, TEST_EACH_BACKEND },
    { "fields", test_fields, TEST_EACH_BACKEND },
    { "rising-ratios", test_rising_ratios, TEST_EACH_BACKEND },
    { "strips", test_strips, TEST_EACH_BACKEND },
    { "mixed-sources", test_mixed_sources, TEST_EACH_BACKEND },
    { "sources-part", test_sources_part, TEST_EACH_BACKEND },
    { "moving-crop", test_moving_crop, TEST_EACH_BACKEND },
    { "whole-frames", test_whole_frames, TEST_EACH_BACKEND })
