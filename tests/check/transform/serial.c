/* The CPU device: each loop of its kernel against the reference, and frames read where they lie.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"
#include "support/device.h"
#include "support/on-device.h"

#include <sys/mman.h>
#include <unistd.h>

/* One for each step and size of a sample, and for each kind of word. */
static const char *const inputs[] = { "I420", "NV21", "UYVY", "RGB", "ARGB", "GRAY8", "P010_10LE",
  "I422_10LE", "RGBA64_LE" };
static const char *const outputs[] = { "YV12", "NV12", "YUY2", "UYVY", "BGR", "xBGR", "VUYA",
  "P012_LE", "GRAY16_LE", "RGBA64_LE", "RGBP_F32LE", "RGB_F32LE", "RGB_F16LE", "RGBA_F16LE" };

static GstGpuWorker *
new_cpu_worker (void)
{
  if (!test_device_is_cpu ()) {
    test_skip ("the device is not a CPU");
    return NULL;
  }
  GstGpuDevice *device = gst_gpu_device_find (GST_GPU_BACKEND_OPENCL, -1, NULL);
  g_autoptr (GstGpuContext) context = gst_gpu_context_get_default (device, NULL);
  return gst_gpu_worker_new (context, GST_GPU_MEMORY_MODE_AUTO, NULL);
}

typedef struct
{
  guint8 *data;
  gsize size;
} Pages;

static void
free_pages (gpointer data)
{
  g_autofree Pages *pages = data;

  munmap (pages->data, pages->size);
}

/* The frame in read-only pages, with its last byte just before one that cannot be read. */
static GstBuffer *
new_fenced_input (const TestImage *image, TestPacking packing)
{
  GstBuffer *buffer = test_image_pack (image, packing);
  gsize page = sysconf (_SC_PAGESIZE), size = gst_buffer_get_size (buffer);
  gsize usable = GST_ROUND_UP_N (size, page);
  /* 16-bit samples stay aligned. */
  gsize start = usable - GST_ROUND_UP_N (size, image->video.format->sample == TEST_U16 ? 2ul : 1ul);
  Pages *pages = g_new (Pages, 1);

  pages->size = usable + page;
  pages->data = mmap (NULL, pages->size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  g_assert_true (pages->data != MAP_FAILED);
  gst_buffer_extract (buffer, 0, pages->data + start, size);
  g_assert_no_errno (mprotect (pages->data, usable, PROT_READ));
  g_assert_no_errno (mprotect (pages->data + usable, page, PROT_NONE));
  gst_buffer_replace_all_memory (buffer,
      gst_memory_new_wrapped (
          GST_MEMORY_FLAG_READONLY, pages->data, usable, start, size, pages, free_pages));
  return buffer;
}

static guint64
count_uploads (GstGpuWorker *worker)
{
  g_autoptr (GstStructure) stats = gst_gpu_worker_get_stats (worker);
  guint64 uploads = G_MAXUINT64;

  gst_structure_get_uint64 (stats, "uploads", &uploads);
  return uploads;
}

static void
check (GstGpuWorker *worker, const Scenario *scenario)
{
  const RefParams *params = &scenario->params;
  TestVideo to = ref_resolve_output (&scenario->input, &scenario->output);
  g_autoptr (GstGpuTransform) transform =
      gst_gpu_transform_new (gst_gpu_worker_get_stream (worker));
  g_autoptr (TestImage) image = test_image_new_random (&scenario->input);
  g_autoptr (GstBuffer) input = new_fenced_input (image, scenario->packing);
  g_autoptr (GstBuffer) output = test_worker_new_dirty (worker, &to, TEST_PACK_ALIGNED);
  g_autofree char *from_text = test_video_describe (&scenario->input);
  g_autofree char *to_text = test_video_describe (&to);
  GstGpuTransformOptions options;

  test_context ("%s to %s, direction %d, method %d, fit %d", from_text, to_text, params->direction,
      params->method, params->fit);
  gst_gpu_transform_options_init (&options);
  options.direction = params->direction;
  options.method = params->method == REF_BICUBIC ? GST_GPU_METHOD_BICUBIC : GST_GPU_METHOD_BILINEAR;
  options.fit = params->fit == REF_CONTAIN ? GST_GPU_FIT_CONTAIN : GST_GPU_FIT_STRETCH;
  options.border_color = params->border;
  g_assert_true (gst_gpu_transform_apply (transform, &options,
      test_worker_map (worker, input, &scenario->input, GST_MAP_READ),
      test_worker_map (worker, output, &to, GST_MAP_WRITE), NULL));
  g_assert_true (gst_gpu_worker_submit (worker, NULL));
  gst_clear_buffer (&input);

  g_autoptr (TestImage) actual = test_image_unpack (&to, output);
  g_autoptr (TestImage) expected = ref_transform (image, &to, params);
  test_assert_close (actual, expected);
  test_assert_guards (&to, output);
}

/* Each pair of formats, as `vary` sizes it. Most must run in tiles whose log line is `tiles`. */
static void
check_pairs (void (*vary) (Scenario *scenario, guint round), const char *tiles)
{
  const guint rounds = G_N_ELEMENTS (inputs) * G_N_ELEMENTS (outputs);
  g_autoptr (GstGpuWorker) worker = new_cpu_worker ();

  if (!worker)
    return;
  test_log_watch (tiles);
  for (guint i = 0; i < rounds; i++) {
    Scenario scenario = { test_video (inputs[i % G_N_ELEMENTS (inputs)], 1, 1),
      test_video (outputs[i % G_N_ELEMENTS (outputs)], 1, 1) };

    scenario.packing = test_random_bool () ? TEST_PACK_DEFAULT : TEST_PACK_ALIGNED;
    scenario.params.border = (guint32) test_random_int (0, G_MAXINT - 1) << 1;
    scenario_vary_color (&scenario);
    vary (&scenario, i);
    check (worker, &scenario);
  }
  test_log_unwatch ();
  g_assert_cmpint (test_log_count (), >=, rounds * 3 / 4);
  g_assert_cmpuint (count_uploads (worker), ==, 0);
}

/* The same size, half or double, flipped or not; some are several tiles wide. */
static void
vary_patterns (Scenario *scenario, guint round)
{
  static const GstVideoOrientationMethod directions[] = { GST_VIDEO_ORIENTATION_IDENTITY,
    GST_VIDEO_ORIENTATION_HORIZ, GST_VIDEO_ORIENTATION_VERT, GST_VIDEO_ORIENTATION_180 };
  int width = round % 5 ? test_random_int (33, 140) : test_random_int (1025, 1200);
  int height = test_random_int (1, round % 5 ? 36 : 4), scale = test_random_int (0, 7);

  scenario->input.width = width << (scale == 0);
  scenario->input.height = height << (scale == 0);
  scenario->output.width = width << (scale == 1);
  scenario->output.height = height << (scale == 1);
  scenario->params.direction = test_random_pick (directions);
}

static void
test_row_by_row (void)
{
  check_pairs (vary_patterns, "*in tiles of *x1");
}

/* Each step of the source to each size of word, with and without bytes of the other job. */
static void
test_moved_bytes (void)
{
  static const char *const pairs[][2] = { { "NV12", "I420" }, { "NV21", "NV12" },
    { "Y42B", "UYVY" }, { "YUY2", "UYVY" }, { "UYVY", "NV16" }, { "YVYU", "Y42B" },
    { "ARGB", "BGRA" }, { "RGBx", "ABGR" }, { "xBGR", "RGB" }, { "BGRA", "GBRA" },
    { "AYUV", "NV24" }, { "GRAY8", "xRGB" } };
  g_autoptr (GstGpuWorker) worker = new_cpu_worker ();

  if (!worker)
    return;
  test_log_watch ("*moved in tiles*");
  for (guint i = 0; i < 3 * G_N_ELEMENTS (pairs); i++) {
    int width = test_random_int (32, 130), height = test_random_int (1, 40);
    int before = test_log_count ();
    Scenario scenario = { test_video (pairs[i / 3][0], width, height),
      test_video (pairs[i / 3][1], width, height), .packing = TEST_PACK_ALIGNED };

    if (i % 3 == 1) {
      scenario.packing = TEST_PACK_DEFAULT;
    } else if (i % 3 == 2) {
      scenario.params.fit = REF_CONTAIN;
      scenario.input.width = width & ~1;
      scenario.input.height = scenario.output.height = 2 * height;
      scenario.output.width += 12;
    }
    check (worker, &scenario);
    g_assert_cmpint (test_log_count (), >, before);
  }
  test_log_unwatch ();
}

static void
vary_ratios (Scenario *scenario, guint round)
{
  scenario->params.direction = test_random_int (0, 7);
  scenario->params.method = round % 4 ? REF_BILINEAR : REF_BICUBIC;
  scenario->params.fit = round % 5 ? REF_STRETCH : REF_CONTAIN;
  scenario->input.width = test_random_int (1, 300);
  scenario->input.height = test_random_int (1, 40);
  scenario->output.width = test_random_int (1, round % 2 ? 230 : 40);
  scenario->output.height = test_random_int (1, round % 2 ? 40 : 230);
}

static void
test_sixteen_rows_at_once (void)
{
  check_pairs (vary_ratios, "*in tiles of *x16");
}

/* The warp and the demosaicing read in place too. A frame in pieces is copied. */
static void
test_elements_copy_only_pieces (void)
{
  static const char *const elements[] = { "gpuresize", "gpuwarp angle=180" };
  g_autoptr (GstGpuWorker) worker = new_cpu_worker ();

  for (int i = 0; worker && i < 4; i++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", elements[i / 2]);
    TestVideo from = test_video (i % 2 ? "rggb" : "Y444", 64, 16), to = test_video ("RGBA", 64, 16);
    g_autoptr (TestImage) image = test_image_new_random (&from);
    g_autoptr (TestImage) expected = ref_transform (
        image, &to, &(RefParams){ .direction = i / 2 ? GST_VIDEO_ORIENTATION_180 : 0 });

    test_rig_set_output (rig, &to);
    test_rig_set_input (rig, &from);
    g_autoptr (GstBuffer) output =
        test_rig_process (rig, new_fenced_input (image, TEST_PACK_DEFAULT));
    g_autoptr (TestImage) actual = test_rig_unpack (rig, output);
    test_assert_close (actual, expected);
    g_assert_cmpuint (test_stats (test_rig_element (rig), "uploads"), ==, 0);
    if (i % 2)
      continue;

    g_autoptr (TestImage) copied = test_rig_process_image (rig, image, TEST_PACK_PLANES);
    test_assert_close (copied, expected);
    g_assert_cmpuint (test_stats (test_rig_element (rig), "uploads"), ==, 1);
  }
}

TEST_MAIN ({ "row-by-row", test_row_by_row, TEST_EACH_BACKEND },
    { "moved-bytes", test_moved_bytes, TEST_EACH_BACKEND },
    { "sixteen-rows-at-once", test_sixteen_rows_at_once, TEST_EACH_BACKEND },
    { "elements-copy-only-pieces", test_elements_copy_only_pieces, TEST_EACH_BACKEND })
