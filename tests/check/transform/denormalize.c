/* gpudenormalize and its call: tensors back to video.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"
#include "support/on-device.h"

#include <math.h>

#define IMAGENET "mean=<0.485,0.456,0.406> std=<0.229,0.224,0.225>"
#define TENSOR "other/tensors,format=static,num_tensors=1,framerate=30/1,"

/* Unless they may `overshoot`, results stay between black and white, whatever the filter. */
static RefParams
random_numbers (const TestFormat *format, gboolean overshoot)
{
  const double least = test_format_min (format), span = test_format_max (format) - least;
  RefParams params = { .method = test_random_int (REF_BILINEAR, REF_AREA) };

  params.mean.count = params.std.count = format->family == TEST_GRAY || test_random_bool () ? 1 : 3;
  for (int c = 0; c < 3; c++) {
    params.std.values[c] = test_random_double (0.1, overshoot ? 1.5 : 0.25);
    params.mean.values[c] =
        (least + span / 2) * (1 - params.std.values[c]) + span * test_random_double (-0.1, 0.1);
  }
  if (test_random_bool ())
    params.input_range = (RefList){ 2, { least - 0.3 * span, least + 1.1 * span } };
  return params;
}

static void
check_tensor (TestRig *rig, const TestFormat *format, const TestFormat *output)
{
  static const char *const methods[] = { "bilinear", "nearest", "bicubic", "lanczos", "area" };
  TestVideo in = test_video (format->name, test_random_int (1, 50), test_random_int (1, 40));
  TestVideo out = test_random_bool ()
      ? test_video (output->name, in.width, in.height)
      : test_video (output->name, test_random_int (1, 70), test_random_int (1, 50));
  RefParams params = random_numbers (format, output->sub_x * output->sub_y == 1);
  g_auto (GStrv) parts = g_strsplit (format->name, "-", -1);
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (
      text, "layout=%s channels=%s method=%s", parts[0], parts[1], methods[params.method]);
  test_append_list (text, "mean", params.mean.values, params.mean.count);
  test_append_list (text, "std", params.std.values, params.std.count);
  test_append_list (text, "input-range", params.input_range.values, params.input_range.count);
  test_context ("%s %dx%d to %s %dx%d: %s", format->name, in.width, in.height, output->name,
      out.width, out.height, text->str);
  test_set (test_rig_element (rig), "%s", text->str);
  test_rig_set_output (rig, &out);

  g_autoptr (TestImage) tensor = test_image_new_random (&in);
  g_autoptr (TestImage) actual = test_rig_process_image (rig, tensor, TEST_PACK_SPLIT);
  g_autoptr (TestImage) expected = ref_denormalize (tensor, &out, &params);
  test_assert_close (actual, expected);
}

static void
test_each_tensor (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpudenormalize");

  for (const TestFormat *f = NULL; (f = test_format_next (f, TEST_FORMATS_TENSOR));)
    check_tensor (rig, f, test_format_random (TEST_FORMATS_RAW));
}

static void
test_each_format (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpudenormalize");

  for (const TestFormat *f = NULL;
       (f = test_format_next (f, TEST_FORMATS_RAW | TEST_FORMATS_EVERY));)
    check_tensor (rig, test_format_random (TEST_FORMATS_TENSOR), f);
}

static void
test_call (void)
{
  static const char *const pairs[][2] = { { "RGBP_F32LE", "NV12" }, { "RGB_F16LE", "BGRx" },
    { "RGBA", "I420" }, { "RGB", "GRAY16_LE" }, { "GRAY_F32LE", "RGB" } };
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstGpuTransform) it = gst_gpu_transform_new (gst_gpu_worker_get_stream (worker));

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (pairs); i++) {
    TestVideo in = test_video (pairs[i / 2][0], 37, 23);
    TestVideo out = test_video (pairs[i / 2][1], i % 2 ? 37 : 51, i % 2 ? 23 : 19);
    RefParams params = random_numbers (in.format, out.format->sub_x == 1);
    g_autoptr (TestImage) tensor = test_image_new_random (&in);
    g_autoptr (TestMapped) source = test_mapped_new (worker, tensor, i % 2 ? 4 : 1);
    g_autoptr (TestMapped) destination = test_mapped_new_dirty (worker, &out, i % 2 ? 4 : 1);

    test_context ("%s to %s", in.format->name, out.format->name);
    params.method = REF_BILINEAR;
    params.input_range.count = 0;
    params.mean.count = params.std.count = in.format->family == TEST_GRAY ? 1 : 3;
    for (int c = params.mean.count; c < 3; c++) {
      params.mean.values[c] = params.mean.values[0];
      params.std.values[c] = params.std.values[0];
    }
    g_assert_true (gst_gpu_transform_denormalize (
        it, source->image, destination->image, params.mean.values, params.std.values, NULL));

    g_autoptr (TestImage) actual = test_mapped_read (worker, destination);
    g_autoptr (TestImage) expected = ref_denormalize (tensor, &out, &params);
    test_assert_close (actual, expected);
  }
}

/* The shape tells the layout and the channels. */
static void
test_undoes_gpunormalize (void)
{
  static const char *const cases[][3] = {
    { "RGB", IMAGENET, IMAGENET },
    { "RGB", "layout=nhwc channels=bgr " IMAGENET, "channels=bgr " IMAGENET },
    { "RGBA", "channels=rgba output-range=<-1,1>", "input-range=<-1,1>" },
    { "RGB", "data-type=int8", "" },
    { "GRAY8", "channels=gray data-type=uint8", "" },
    { "GRAY_F32LE", "channels=gray", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestRig) rig =
        test_rig_new ("gpunormalize %s ! gpudenormalize %s", cases[i][1], cases[i][2]);
    TestVideo video = test_video (cases[i][0], 33, 21);
    g_autoptr (TestImage) image = test_image_new_random (&video);

    test_context ("%s", cases[i][1]);
    g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
    if (test_format_is_float (video.format))
      test_assert_close (actual, image);
    else
      test_assert_exact (actual, image);
  }
}

/* The source is white, and the borders are not. It changes its size in mid-stream. */
static void
test_unfit (void)
{
  static const struct
  {
    const char *properties;
    int in[2], out[2];
    RefRect box;
  } cases[] = {
    { "fit=contain", { 128, 72 }, { 128, 72 }, { 40, 20, 12, 8 } },
    { "fit=contain", { 64, 128 }, { 64, 128 }, { 40, 20, 12, 8 } },
    { "anchor=top-left", { 64, 128 }, { 64, 128 }, { 40, 20, 12, 8 } },
    { "video-direction=90r", { 128, 72 }, { 72, 128 }, { 44, 40, 8, 12 } },
    { "video-direction=identity fit=cover anchor=center", { 128, 64 }, { 64, 64 },
        { 8, 20, 12, 8 } },
    { "fit=stretch", { 128, 64 }, { 128, 64 }, { 40, 20, 12, 8 } },
  };
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize width=32 height=32 ! gpudenormalize");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    TestVideo in = test_video ("RGB", cases[i].in[0], cases[i].in[1]);
    TestVideo out = test_video ("RGB", cases[i].out[0], cases[i].out[1]);
    g_autoptr (TestImage) expected = test_image_new_flat (&out, 255, 255, 255);
    GstBuffer *input = frame_of_bytes (&in, 255);

    test_context ("%s", cases[i].properties);
    test_set (test_rig_element (rig), "%s", cases[i].properties);
    test_rig_set_input (rig, &in);
    gst_buffer_add_video_region_of_interest_meta (input, "thing", 40, 20, 12, 8);

    g_autoptr (GstBuffer) output = test_rig_process (rig, input);
    g_autoptr (TestImage) actual = test_rig_unpack (rig, output);
    const GstVideoRegionOfInterestMeta *meta =
        gst_buffer_get_video_region_of_interest_meta (output);
    const RefRect box = { (int) meta->x, (int) meta->y, (int) meta->w, (int) meta->h };
    test_assert_exact (actual, expected);
    g_assert_cmpmem (&box, sizeof box, &cases[i].box, sizeof box);
  }

  TestVideo wide = test_video ("RGB", 128, 64);
  test_set (test_rig_element (rig), "fit=contain");
  test_set (test_child (rig->bin, "gpudenormalize"), "unfit=false");
  g_autoptr (GstBuffer) output = test_rig_process (rig, frame_of_bytes (&wide, 255));
  g_autoptr (TestImage) boxed = test_rig_unpack (rig, output);
  g_assert_cmpint (boxed->video.width, ==, 32);
  g_assert_cmpfloat (*test_image_at (boxed, 0, 0, 7), ==, 0);
  g_assert_cmpfloat (*test_image_at (boxed, 0, 0, 8), ==, 255);
}

/* A depth model's values reach a colour map as they are. */
static void
test_depth (void)
{
  static const float depths[] = { 10, 50, NAN, 30, 20, 40 };
  static const double shades[] = { 0, 255, 0, 128, 64, 192 };
  g_autoptr (TestRig) rig = test_rig_new ("gpudenormalize ! gpucolormap colormap=gray");

  test_rig_set_input_caps (rig, TENSOR "types=float32,dimensions=(string)2:3:1");
  g_autoptr (GstBuffer) output =
      test_rig_process (rig, gst_buffer_new_memdup (depths, sizeof depths));
  g_autoptr (TestImage) image = test_rig_unpack (rig, output);
  g_assert_cmpmem (image->planes[1].data, sizeof shades, shades, sizeof shades);
}

/* White becomes reference white, which is 58% of PQ's range. */
static void
test_hdr_output (void)
{
  static const float ends[] = { -1, 1 };
  static const char *const chains[] = { "gpudenormalize mean=<0.5> std=<0.5>",
    "gpudenormalize ! gpucolormap colormap=gray" };

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", chains[i]);

    test_rig_set_output_caps (rig, "video/x-raw,format=Y444_10LE,colorimetry=bt2100-pq");
    test_rig_set_input_caps (rig, TENSOR "types=float32,dimensions=(string)2:1:1:1");
    g_autoptr (GstBuffer) output =
        test_rig_process (rig, gst_buffer_new_memdup (ends, sizeof ends));
    g_autoptr (TestImage) image = test_rig_unpack (rig, output);
    g_assert_cmpfloat (image->planes[0].data[0], ==, 64);
    g_assert_cmpfloat_with_epsilon (image->planes[0].data[1], 64 + 0.5807 * 876, 1);
  }
}

static void
test_refusals (void)
{
  static const char *const cases[][3] = {
    { "", "types=float32,dimensions=(string)8:8:5:1", "dimensions=8:8:5:1 is not one picture" },
    { "", "types=float32,dimensions=(string)8:8:3:2", "8:8:3:2 is not one picture: it is a batch" },
    { "", "types=float32,dimensions=(string)8:8:3:1:2", "8:8:3:1:2" },
    { "", "types=float32,dimensions=(string)1000:1", "1000:1 is not one picture" },
    { "", "types=float32,dimensions=(string)20000:2:1:1", "20000x2" },
    { "", "types=int64,dimensions=(string)8:8:1:1", "types=int64" },
    { "", "types=int32,dimensions=(string)8:8:1:1", "float32, float16, uint8 or int8" },
    { "", "types=float32", "is not one picture" },
    { "layout=nhwc", "types=float32,dimensions=(string)8:8:3:1", "layout" },
    { "channels=gray", "types=float32,dimensions=(string)8:8:3:1", "channels" },
    { "mean=<1,2,3>", "types=float32,dimensions=(string)8:8:1:1", "mean" },
    { "std=<0>", "types=float32,dimensions=(string)8:8:3:1", "std" },
    { "input-range=<1,1>", "types=float32,dimensions=(string)8:8:3:1", "input-range" },
    { "", "types=float32,dimensions=(string)64:64:3:1", "too short" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("gpudenormalize %s", cases[i][0]);

    test_context ("%s %s", cases[i][0], cases[i][1]);
    test_rig_set_input_caps (rig, TENSOR "%s", cases[i][1]);
    test_rig_expect_error (rig, gst_buffer_new_wrapped (g_malloc0 (4096), 4096), cases[i][2]);
  }
}

static void
test_cuda_memory (void)
{
  if (!test_require_cuda ("cudaupload"))
    return;

  g_autoptr (TestRig) rig =
      test_rig_new ("gpunormalize " IMAGENET " ! gpudenormalize " IMAGENET
                    " ! video/x-raw(memory:CUDAMemory) ! gpuconvert ! video/x-raw ! identity");
  TestVideo video = test_video ("RGB", 33, 21);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
  test_assert_exact (actual, image);
}

TEST_MAIN ({ "each-tensor", test_each_tensor, TEST_EACH_BACKEND },
    { "each-format", test_each_format, TEST_EACH_BACKEND },
    { "call", test_call, TEST_EACH_BACKEND }, { "undoes-gpunormalize", test_undoes_gpunormalize },
    { "unfit", test_unfit, TEST_EACH_BACKEND }, { "depth", test_depth, TEST_EACH_BACKEND },
    { "hdr-output", test_hdr_output, TEST_EACH_BACKEND },
    { "refusals", test_refusals, TEST_EACH_BACKEND },
    { "cuda-memory", test_cuda_memory, TEST_EACH_BACKEND })
