/* The deinterlacer through the library alone, against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference/reference.h"
#include "support/device.h"
#include "support/on-device.h"
#include "support/support.h"

#define TOP GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
#define BOTTOM GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST
#define ADAPTIVE GST_GPU_DEINTERLACE_METHOD_ADAPTIVE

/* Columns of @still as they are, nearly so, and of other noise. Padding is opaque. */
static TestImage *
disturb (const TestImage *still)
{
  const TestFormat *format = still->video.format;
  TestImage *image = test_image_new_random (&still->video);

  for (int c = 0; c < 4; c++) {
    TestPlane *plane = &image->planes[c];

    for (int i = 0; i < plane->width * plane->height; i++) {
      const double shares[] = { 1, 0, 0.05 }, share = shares[i % plane->width % 3];

      plane->data[i] = c == TEST_ALPHA && format->padded
          ? test_format_max (format)
          : share * plane->data[i] + (1 - share) * still->planes[c].data[i];
    }
  }
  test_image_quantize (image);
  return image;
}

/* @neighbours has a bit for the previous frame, and one for the next. */
static void
check (GstGpuWorker *worker, GstGpuDeinterlacer *deinterlacer, TestVideo video, int alignment,
    gboolean bob, int neighbours)
{
  const gboolean top_first = test_random_bool ();
  const int field = test_random_int (0, 1);
  g_autoptr (TestImage) still = test_image_new_random (&video);
  g_autoptr (TestImage) previous = neighbours & 1 ? disturb (still) : NULL;
  g_autoptr (TestImage) frame = disturb (still);
  g_autoptr (TestImage) next = neighbours & 2 ? disturb (still) : NULL;
  g_autoptr (TestMapped) before = previous ? test_mapped_new (worker, previous, alignment) : NULL;
  g_autoptr (TestMapped) now = test_mapped_new (worker, frame, alignment);
  g_autoptr (TestMapped) after = next ? test_mapped_new (worker, next, alignment) : NULL;
  g_autoptr (TestMapped) out = test_mapped_new_dirty (worker, &video, alignment);
  g_autoptr (GError) error = NULL;

  test_context ("%s %dx%d aligned to %d, bob %d, neighbours %d, top first %d, field %d",
      video.format->name, video.width, video.height, alignment, bob, neighbours, top_first, field);
  gst_gpu_deinterlacer_run (deinterlacer, bob ? GST_GPU_DEINTERLACE_METHOD_BOB : ADAPTIVE,
      before ? before->image : NULL, now->image, after ? after->image : NULL,
      top_first ? TOP : BOTTOM, field, out->image, &error);
  g_assert_no_error (error);

  g_autoptr (TestImage) actual = test_mapped_read (worker, out);
  g_autoptr (TestImage) expected =
      ref_deinterlace (bob ? NULL : previous, frame, bob ? NULL : next, top_first, field);
  test_assert_close (actual, expected);

  /* The field's own rows are not merely close. */
  for (int y = top_first != (field == 0); y < video.height; y += 2)
    g_assert_cmpmem (test_image_at (actual, 0, 0, y), video.width * sizeof (double),
        test_image_at (frame, 0, 0, y), video.width * sizeof (double));
}

static void
test_each_format (void)
{
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstGpuDeinterlacer) it = gst_gpu_deinterlacer_new (gst_gpu_worker_get_stream (worker));

  for (const TestFormat *f = NULL; (f = test_format_next (f, TEST_FORMATS_RAW));) {
    /* An odd row of Y210 ends in a spare sample, which is no guard: it loses its unused bits. */
    const int grid = f->shift && test_format_n_planes (f) == 1 ? f->sub_x : 1;

    for (int round = 0; round < 4; round++)
      check (worker, it,
          test_video (f->name, grid * test_random_int (1, 70), test_random_int (1, 25)),
          round % 2 ? 4 : 1, round > 1 && test_random_bool (),
          round > 1 ? test_random_int (0, 3) : 3);
  }
}

static void
test_each_size_and_neighbour (void)
{
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstGpuDeinterlacer) it = gst_gpu_deinterlacer_new (gst_gpu_worker_get_stream (worker));

  for (int height = 1; height <= 12; height++) {
    for (int neighbours = 0; neighbours < 4; neighbours++)
      check (worker, it, test_video ("I420", 4 + neighbours + 30 * test_random_bool (), height), 4,
          FALSE, neighbours);
  }
  check (worker, it, test_video ("NV12", 1027, 37), 4, FALSE, 3);
  check (worker, it, test_video ("P010_10LE", 301, 19), 4, FALSE, 3);
  check (worker, it, test_video ("RGB", 201, 19), 1, FALSE, 3);
}

static void
test_gpu_kernels (void)
{
  if (!test_device_is_cpu ()) {
    test_skip ("the other tests have run them");
    return;
  }
  g_setenv ("GST_GPU_KERNELS", "gpu", TRUE);
  test_each_format ();
  test_each_size_and_neighbour ();
  g_unsetenv ("GST_GPU_KERNELS");
}

static void
test_refusals (void)
{
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstGpuDeinterlacer) it = gst_gpu_deinterlacer_new (gst_gpu_worker_get_stream (worker));
  const TestVideo video = test_video ("NV12", 8, 8), taller = test_video ("NV12", 8, 12),
                  mosaic = test_video ("rggb", 8, 8);
  g_autoptr (TestMapped) in = test_mapped_new_dirty (worker, &video, 4);
  g_autoptr (TestMapped) out = test_mapped_new_dirty (worker, &video, 4);
  g_autoptr (TestMapped) other = test_mapped_new_dirty (worker, &taller, 4);
  g_autoptr (TestMapped) bayer = test_mapped_new_dirty (worker, &mosaic, 4);
  const struct
  {
    const char *words;
    GstGpuImage *frame, *next;
    int method, order, field;
  } cases[] = {
    { "next frame is NV12 8x12", in->image, other->image, ADAPTIVE, TOP },
    { "destination is NV12 8x8", other->image, NULL, ADAPTIVE, TOP },
    { "overlap", in->image, out->image, ADAPTIVE, TOP },
    { "Bayer", bayer->image, NULL, ADAPTIVE, TOP },
    { "method", in->image, NULL, 7, TOP },
    { "field order", in->image, NULL, ADAPTIVE, GST_VIDEO_FIELD_ORDER_UNKNOWN },
    { "no field 2", in->image, NULL, ADAPTIVE, TOP, 2 },
  };
  GError *error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    test_assert_refused (gst_gpu_deinterlacer_run (it, cases[i].method, NULL, cases[i].frame,
                             cases[i].next, cases[i].order, cases[i].field, out->image, &error),
        &error, cases[i].words);
  g_assert_true (gst_gpu_worker_drain (worker, NULL));
}

TEST_MAIN ({ "each-format", test_each_format, TEST_EACH_BACKEND },
    { "each-size-and-neighbour", test_each_size_and_neighbour, TEST_EACH_BACKEND },
    { "gpu-kernels", test_gpu_kernels, TEST_EACH_BACKEND },
    { "refusals", test_refusals, TEST_EACH_BACKEND })
