/* Images: layouts, copies, views, fills and the pool.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"
#include "reference/reference.h"

static TestImage *
random_pixels (const char *format, int width, int height)
{
  TestVideo video = test_video (format, width, height);
  TestImage *pixels = test_image_new_random (&video);

  test_context ("%s %dx%d", format, width, height);
  test_image_quantize (pixels);
  return pixels;
}

static void
assert_holds (GstGpuImage *image, const TestImage *expected)
{
  g_autoptr (TestImage) actual = test_gpu_image_download (image);

  test_assert_exact (actual, expected);
}

static void
test_round_trip (void)
{
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();

  for (const TestFormat *format = NULL;
       (format = test_format_next (format, TEST_FORMATS_INPUT | TEST_FORMATS_TENSOR));) {
    g_autoptr (TestImage) pixels =
        random_pixels (format->name, test_random_int (1, 70), test_random_int (1, 20));
    g_autoptr (GstGpuImage) pitched = test_gpu_image_upload (pixels);
    g_autoptr (GstGpuImage) continuous = MUST (gst_gpu_image_new_continuous (
        test_gpu_context (), gst_gpu_image_get_info (pitched), &error));

    g_assert_cmpint (gst_gpu_image_get_info (pitched)->stride[0] % 128, ==, 0);
    g_assert_true (gst_gpu_image_is_continuous (continuous));
    MUST (gst_gpu_image_copy (pitched, continuous, test_random_bool () ? stream : NULL, &error));
    assert_holds (continuous, pixels);
  }
}

/* The driver's own read shows where the pixels really are. */
static void
test_layout (void)
{
  GstGpuImageInfo info = test_gpu_info ("RGB", 5, 3), padded;
  guint8 dense[2][3][15], row[15], host[2][4][20];

  info.batch = 2;
  for (gsize i = 0; i < sizeof dense; i++)
    ((guint8 *) dense)[i] = i;
  g_autoptr (GstGpuImage) image = MUST (gst_gpu_image_new (test_gpu_context (), &info, &error));
  const GstGpuImageInfo *own = gst_gpu_image_get_info (image);
  g_assert_false (gst_gpu_image_is_continuous (image));
  MUST (gst_gpu_image_upload (image, dense, sizeof dense, NULL, NULL, &error));

  padded = info;
  padded.offset[0] = 23;
  padded.stride[0] = sizeof host[0][0];
  padded.size = sizeof host[0];
  memset (host, 0xee, sizeof host);
  MUST (gst_gpu_image_download (image, host, sizeof host, &padded, NULL, &error));
  for (int slot = 0; slot < 2; slot++) {
    for (int y = 0; y < 3; y++) {
      test_native ()->memory_read (gst_gpu_context_get_handle (test_gpu_context ()),
          gst_gpu_image_get_handle (image), slot * own->size + own->offset[0] + y * own->stride[0],
          row, sizeof row);
      g_assert_cmpmem (row, sizeof row, dense[slot][y], sizeof row);
      g_assert_cmpmem (&host[slot][y + 1][3], sizeof row, dense[slot][y], sizeof row);
      memset (&host[slot][y + 1][3], 0xee, sizeof row);
    }
  }
  test_assert_bytes (host, sizeof host, 0xee);
  MUST (gst_gpu_image_fill (image, TEST_GREY (9), NULL, &error));
  test_assert_filled (image, 9);
}

static void
paste (TestImage *whole, const TestImage *part, int left, int top)
{
  const TestFormat *format = whole->video.format;

  for (int c = 0; c < 4; c++) {
    gboolean chroma = format->family == TEST_YUV && (c == 1 || c == 2);

    for (int y = 0; y < part->planes[c].height; y++) {
      for (int x = 0; x < part->planes[c].width; x++)
        *test_image_at (whole, c, x + left / (chroma ? format->sub_x : 1),
            y + top / (chroma ? format->sub_y : 1)) = *test_image_at (part, c, x, y);
    }
  }
}

static void
test_views (void)
{
  static const GstVideoRectangle regions[] = { { 48, 8, 24, 8 }, { 72, 12, 3, 9 } };

  for (const TestFormat *format = NULL; (format = test_format_next (format, TEST_FORMATS_INPUT));) {
    g_autoptr (TestImage) expected = random_pixels (format->name, 75, 21);
    g_autoptr (GstGpuImage) image = test_gpu_image_upload (expected);

    for (const GstVideoRectangle *r = regions; r < regions + G_N_ELEMENTS (regions); r++) {
      g_autoptr (TestImage) part = random_pixels (format->name, r->w, r->h);
      g_autoptr (GstGpuImage) patch = test_gpu_image_upload (part);
      g_autoptr (GstGpuImage) outer = MUST (gst_gpu_image_get_view (image, 24, 4, 51, 17, &error));
      g_autoptr (GstGpuImage) view =
          MUST (gst_gpu_image_get_view (outer, r->x - 24, r->y - 4, r->w, r->h, &error));

      g_assert_true (gst_gpu_image_get_handle (view) == gst_gpu_image_get_handle (image));
      MUST (gst_gpu_image_copy (patch, view, NULL, &error));
      paste (expected, part, r->x, r->y);
      assert_holds (view, part);
    }
    assert_holds (image, expected);
  }
}

static void
test_view_keeps_pixels (void)
{
  GstGpuImage *image = test_gpu_image_new ("GRAY8", 64, 64);
  g_autoptr (GstGpuImage) view = MUST (gst_gpu_image_get_view (image, 3, 5, 7, 9, &error));

  MUST (gst_gpu_image_fill (image, TEST_GREY (1), NULL, &error));
  gst_gpu_image_unref (image);
  g_autoptr (GstGpuImage) next = test_gpu_image_new ("GRAY8", 64, 64);
  MUST (gst_gpu_image_fill (next, TEST_GREY (2), NULL, &error));
  test_assert_filled (view, 1);
}

static void
test_fill (void)
{
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  TestVideo rgba = test_video ("RGBA", 24, 8);
  g_autoptr (TestImage) color = test_image_new_flat (&rgba, 200, 100, 50);

  for (const TestFormat *format = NULL;
       (format = test_format_next (format, TEST_FORMATS_RAW | TEST_FORMATS_TENSOR));) {
    g_autoptr (TestImage) expected = random_pixels (format->name, 55, 13);
    g_autoptr (GstGpuImage) image = test_gpu_image_upload (expected);
    g_autoptr (GstGpuImage) view = MUST (gst_gpu_image_get_view (image, 24, 4, 24, 8, &error));
    TestVideo video = test_video (format->name, 24, 8);
    g_autoptr (TestImage) part = ref_transform (color, &video, NULL);

    MUST (gst_gpu_image_fill (view, 0xffc86432, stream, &error));
    paste (expected, part, 24, 4);
    g_autoptr (TestImage) actual = test_gpu_image_download (image);
    test_assert_close (actual, expected);
  }

  TestVideo deep = test_video ("P010_10LE", 35, 9);
  g_autoptr (GstGpuImage) image = test_gpu_image_new ("P010_10LE", 35, 9);
  g_autoptr (TestImage) expected = test_image_new_flat (&deep, 1023, 0, 513);
  MUST (gst_gpu_image_fill_values (image, (gdouble[4]){ 5000, -1, 512.7 }, NULL, &error));
  assert_holds (image, expected);
}

static gboolean
ensure (GstGpuImage **image, const char *format, int width, int height)
{
  GstGpuImageInfo info = test_gpu_info (format, width, height);
  gpointer before = *image ? gst_gpu_image_get_handle (*image) : NULL;

  MUST (gst_gpu_image_ensure_size (image, test_gpu_context (), &info, &error));
  g_assert_true (gst_gpu_image_get_info (*image)->format == info.format);
  g_assert_cmpint (gst_gpu_image_get_info (*image)->width, ==, width);
  g_assert_cmpint (gst_gpu_image_get_info (*image)->height, ==, height);
  return gst_gpu_image_get_handle (*image) != before;
}

static void
test_ensure_size (void)
{
  GstGpuImageInfo info = test_gpu_info ("RGB", 50, 50);
  g_autoptr (GstGpuImage) image = NULL;

  g_assert_true (ensure (&image, "RGBA", 100, 100));
  g_assert_false (ensure (&image, "NV12", 30, 20));
  g_assert_false (ensure (&image, "RGBA", 100, 100));
  g_assert_true (ensure (&image, "RGBA", 100, 101));
  MUST (gst_gpu_image_fill (image, 0x07070707, NULL, &error));
  g_assert_false (ensure (&image, "RGBA", 100, 101));

  g_autoptr (GstGpuImage) view = MUST (gst_gpu_image_get_view (image, 1, 1, 8, 8, &error));
  g_assert_false (ensure (&view, "RGBA", 8, 8));
  g_assert_true (ensure (&view, "RGBA", 9, 8));

  g_autoptr (GstGpuImage) dense =
      MUST (gst_gpu_image_new_continuous (test_gpu_context (), &info, &error));
  g_assert_true (ensure (&dense, "RGB", 77, 50));
  g_assert_true (gst_gpu_image_is_continuous (dense));

  info.width = 0;
  MUST_FAIL (
      gst_gpu_image_ensure_size (&image, test_gpu_context (), &info, &error), INVALID, "0x50");
  test_assert_filled (image, 7);
}

static void
test_pool (void)
{
  GstGpuContext *context = test_gpu_context ();
  gsize limit = gst_gpu_context_get_pool_limit (context), size = 256 * 100;

  gst_gpu_context_trim_pool (context);
  GstGpuImage *first = test_gpu_image_new ("GRAY8", 256, 100),
              *second = test_gpu_image_new ("GRAY8", 256, 100);
  gpointer handle = gst_gpu_image_get_handle (first);
  gst_gpu_image_unref (first);
  g_assert_cmpuint (gst_gpu_context_get_pool_size (context), ==, size);

  g_autoptr (GstGpuImage) small = test_gpu_image_new ("GRAY8", 256, 10);
  g_assert_cmpuint (gst_gpu_context_get_pool_size (context), ==, size);
  first = test_gpu_image_new ("GRAY8", 250, 98);
  g_assert_true (gst_gpu_image_get_handle (first) == handle);
  g_assert_cmpuint (gst_gpu_context_get_pool_size (context), ==, 0);

  gst_gpu_context_set_pool_limit (context, size + 1);
  gst_gpu_image_unref (first);
  gst_gpu_image_unref (second);
  g_assert_cmpuint (gst_gpu_context_get_pool_size (context), ==, size);
  gst_gpu_context_trim_pool (context);
  g_assert_cmpuint (gst_gpu_context_get_pool_size (context), ==, 0);

  gst_gpu_context_set_pool_limit (context, 0);
  g_clear_pointer (&small, gst_gpu_image_unref);
  g_assert_cmpuint (gst_gpu_context_get_pool_size (context), ==, 0);
  gst_gpu_context_set_pool_limit (context, limit);
}

/* The application's own call writes to an image late, after its release. */
static void
check_late_write (GstGpuStream *late, gboolean drop_stream)
{
  gpointer native = gst_gpu_context_get_handle (test_gpu_context ());

  gst_gpu_context_trim_pool (test_gpu_context ());
  g_autoptr (GstGpuStream) early = test_gpu_stream_new ();
  GstGpuImage *old = test_gpu_image_new ("GRAY8", 128, 16);
  MUST (gst_gpu_image_fill (old, 0, NULL, &error));

  g_autoptr (TestGate) gate =
      test_gate_new (late, drop_stream ? TEST_GATE_BRIEF : 10 * TEST_GATE_BRIEF);
  test_native ()->memory_set (
      native, gst_gpu_stream_get_handle (late), gst_gpu_image_get_handle (old), 1, 128 * 16);
  if (drop_stream)
    g_clear_object (&late);
  gst_gpu_image_unref (old);

  g_autoptr (GstGpuImage) image = test_gpu_image_new ("GRAY8", 128, 16);
  MUST (gst_gpu_image_fill (image, TEST_GREY (2), early, &error));
  MUST (gst_gpu_stream_wait (early, &error));
  test_gate_open (gate);
  MUST (gst_gpu_context_finish (test_gpu_context (), &error));
  test_assert_filled (image, 2);
  g_clear_object (&late);
}

static void
test_pool_respects_queued_work (void)
{
  gpointer native = gst_gpu_context_get_handle (test_gpu_context ());
  gpointer foreign = test_native ()->stream_new (native);

  check_late_write (test_gpu_stream_new (), FALSE);
  check_late_write (test_gpu_stream_new (), TRUE);
  check_late_write (
      MUST (gst_gpu_stream_new_wrapped (test_gpu_context (), foreign, &error)), FALSE);
  test_native ()->stream_free (native, foreign);
}

static void
test_pool_levels_off (void)
{
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  g_autoptr (GstGpuImage) last = test_gpu_image_new ("GRAY8", 128, 16);

  gst_gpu_context_trim_pool (test_gpu_context ());
  g_autoptr (TestGate) gate = test_gate_new (stream, TEST_GATE_BRIEF);
  for (guint i = 0; i <= 200; i++) {
    g_autoptr (GstGpuImage) image = test_gpu_image_new ("GRAY8", 128, 16);

    MUST (gst_gpu_image_fill (image, TEST_GREY (i), stream, &error));
    MUST (gst_gpu_image_copy (image, last, stream, &error));
  }
  g_assert_cmpuint (gst_gpu_context_get_pool_size (test_gpu_context ()), <=, 4 * 128 * 16);
  test_assert_filled (last, 200);
}

/* A region against one at every place around it. */
static void
test_overlap (void)
{
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  g_autoptr (GstGpuTransform) transform = gst_gpu_transform_new (stream);
  GstGpuImageInfo info = test_gpu_info ("RGB", 9, 6);
  g_autoptr (GstGpuImage) image =
      MUST (gst_gpu_image_new_continuous (test_gpu_context (), &info, &error));
  g_autoptr (GstGpuImage) middle = MUST (gst_gpu_image_get_view (image, 3, 2, 3, 2, &error));

  for (int y = 0; y <= 4; y++) {
    for (int x = 0; x <= 6; x++) {
      g_autoptr (GstGpuImage) view = MUST (gst_gpu_image_get_view (image, x, y, 3, 2, &error));

      if (ABS (x - 3) < 3 && ABS (y - 2) < 2) {
        MUST_FAIL (gst_gpu_image_copy (middle, view, NULL, &error), INVALID, "overlaps");
        continue;
      }
      MUST (gst_gpu_image_fill (middle, TEST_GREY (1 + 7 * y + x), NULL, &error));
      MUST (gst_gpu_image_copy (middle, view, NULL, &error));
      test_assert_filled (view, 1 + 7 * y + x);
    }
  }
  MUST_FAIL (gst_gpu_transform_resize (transform, middle, image, GST_GPU_METHOD_AREA, &error),
      INVALID, "overlaps");
}

static void
test_overlap_after_shrinking (void)
{
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  g_autoptr (GstGpuTransform) transform = gst_gpu_transform_new (stream);
  g_autoptr (GstGpuImage) old = test_gpu_image_new ("NV12", 640, 48);
  g_autoptr (GstGpuImage) image = gst_gpu_image_ref (old);
  GstGpuImageInfo half = test_gpu_info ("NV12", 320, 24);

  MUST (gst_gpu_image_ensure_size (&image, test_gpu_context (), &half, &error));
  MUST_FAIL (gst_gpu_transform_resize (transform, old, image, GST_GPU_METHOD_AREA, &error), INVALID,
      "overlaps");
}

#define ARENA 1024

/* Gives a 4x4 NV12 image or batch any layout, and sets `bit` for each of its bytes. */
static GstGpuImageInfo
scatter (int batch, guint8 *users, guint8 bit)
{
  GstGpuImageInfo info = test_gpu_info ("NV12", 4, 4);

  info.batch = batch;
  info.size = test_random_int (0, 200);
  for (gsize p = 0; p < 2; p++) {
    info.offset[p] = test_random_int (0, 200);
    info.stride[p] = test_random_bool () ? 24 : test_random_int (4, 60);
    for (gsize i = 0; i < (gsize) batch * 16; i++) {
      if (p == 0 || i % 16 < 8)
        users[i / 16 * info.size + info.offset[p] + i % 16 / 4 * info.stride[p] + i % 4] |= bit;
    }
  }
  return info;
}

/* The application wraps its memory twice. Just those pairs are refused that share a byte. */
static void
test_overlap_of_any_layouts (void)
{
  GstGpuContext *context = test_gpu_context ();
  g_autoptr (GstGpuImage) arena = test_gpu_image_new ("GRAY8", ARENA, 1);
  guint refused = 0;

  for (int round = 0; round < 400; round++) {
    guint8 users[ARENA] = { 0 };
    int batch = test_random_int (1, 3);
    g_autoptr (GError) cause = NULL;
    GstGpuImage *images[2];

    for (int i = 0; i < 2; i++) {
      GstGpuImageInfo info = scatter (batch, users, 1 << i);

      images[i] = MUST (gst_gpu_image_new_wrapped (
          context, &info, gst_gpu_image_get_handle (arena), ARENA, NULL, NULL, &error));
    }
    gboolean shared = memchr (users, 3, ARENA) != NULL;
    gst_gpu_image_copy (images[0], images[1], NULL, &cause);
    g_assert_cmpint (cause && strstr (cause->message, "destination overlaps"), ==, shared);
    if (!shared)
      g_assert_no_error (cause);
    refused += shared;
    gst_gpu_image_unref (images[0]);
    gst_gpu_image_unref (images[1]);
  }
  g_assert_true (refused > 0 && refused < 400);
}

/* OpenCL refuses a rectangle's copy between two strides of one buffer. */
static void
test_copy_within_one_memory (void)
{
  g_autoptr (GstGpuImage) arena = test_gpu_image_new ("GRAY8", 64, 1);
  GstGpuImageInfo in = test_gpu_info ("GRAY8", 3, 4), out = in;
  guint8 bytes[64], expected[64];

  in.offset[0] = 1;
  in.stride[0] = 5;
  out.offset[0] = 30;
  out.stride[0] = 7;
  for (gsize i = 0; i < sizeof bytes; i++)
    bytes[i] = expected[i] = (guint8) i;
  for (gsize y = 0; y < 4; y++)
    memcpy (expected + 30 + 7 * y, bytes + 1 + 5 * y, 3);

  gpointer handle = gst_gpu_image_get_handle (arena);
  g_autoptr (GstGpuImage) source = MUST (gst_gpu_image_new_wrapped (
      test_gpu_context (), &in, handle, sizeof bytes, NULL, NULL, &error));
  g_autoptr (GstGpuImage) destination = MUST (gst_gpu_image_new_wrapped (
      test_gpu_context (), &out, handle, sizeof bytes, NULL, NULL, &error));
  MUST (gst_gpu_image_upload (arena, bytes, sizeof bytes, NULL, NULL, &error));
  MUST (gst_gpu_image_copy (source, destination, NULL, &error));
  MUST (gst_gpu_image_download (arena, bytes, sizeof bytes, NULL, NULL, &error));
  g_assert_cmpmem (bytes, sizeof bytes, expected, sizeof expected);
}

/* Gives each plane a stride and a place that are multiples of 16, with gaps. */
static GstGpuImage *
wrap_aligned (GstGpuImage *arena, const TestVideo *video, TestLayout *layout)
{
  GstGpuImageInfo info = test_gpu_info (video->format->name, video->width, video->height);

  *layout = (TestLayout){ .size = 16 * test_random_int (0, 2) };
  for (guint p = 0; p < gst_gpu_format_get_n_planes (info.format); p++) {
    info.offset[p] = layout->offsets[p] = layout->size;
    info.stride[p] = layout->strides[p] =
        GST_ROUND_UP_16 (info.stride[p]) + 16 * test_random_int (0, 2);
    layout->size += (gsize) info.stride[p] * video->height;
  }
  return MUST (gst_gpu_image_new_wrapped (test_gpu_context (), &info,
      gst_gpu_image_get_handle (arena), layout->size, NULL, NULL, &error));
}

/* Such layouts are copied by a kernel, on CUDA and where OpenCL is asked for a GPU's kernels. */
static void
test_copy_of_aligned_rows (void)
{
  static const char *const formats[] = { "NV12", "I420", "GBRA", "RGB", "NV24", "P010_10LE" };
  g_autoptr (GstGpuImage) from = test_gpu_image_new ("GRAY8", 1024, 256),
                          to = test_gpu_image_new ("GRAY8", 1024, 256);

  g_setenv ("GST_GPU_KERNELS", "gpu", TRUE);
  for (int round = 0; round < 40; round++) {
    TestVideo video =
        test_video (test_random_pick (formats), test_random_int (1, 700), test_random_int (1, 40));
    g_autoptr (TestImage) pixels = test_image_new_random (&video);
    TestLayout in, out;
    g_autoptr (GstGpuImage) source = wrap_aligned (from, &video, &in),
                            destination = wrap_aligned (to, &video, &out);
    g_autoptr (GstBuffer) given = test_image_pack_with_layout (pixels, &in),
                          expected = test_image_pack_with_layout (pixels, &out);
    g_autofree guint8 *bytes = g_malloc0 (1024 * 256);

    test_context ("%s %dx%d", video.format->name, video.width, video.height);
    /* The source's gaps are zeros, which must not reach the destination's. */
    MUST (gst_gpu_image_upload (from, bytes, 1024 * 256, NULL, NULL, &error));
    MUST (gst_gpu_image_fill (to, TEST_GREY (TEST_GUARD_BYTE), NULL, &error));
    gst_buffer_extract (given, 0, bytes, in.size);
    MUST (gst_gpu_image_upload (
        source, bytes, in.size, gst_gpu_image_get_info (source), NULL, &error));
    MUST (gst_gpu_image_copy (source, destination, NULL, &error));
    MUST (gst_gpu_image_download (to, bytes, 1024 * 256, NULL, NULL, &error));
    g_assert_cmpint (gst_buffer_memcmp (expected, 0, bytes, out.size), ==, 0);
    test_assert_bytes (bytes + out.size, 1024 * 256 - out.size, TEST_GUARD_BYTE);
  }
}

static void
test_bad_input (void)
{
  static const GstVideoRectangle outside[] = { { -2, 0, 4, 4 }, { 0, -2, 4, 4 }, { 14, 0, 4, 4 },
    { 0, 6, 4, 4 }, { 0, 0, 0, 4 }, { 0, 0, 4, -4 }, { 2, 2, G_MAXINT, 2 }, { G_MAXINT, 0, 2, 2 } };
  g_autoptr (GstGpuImage) image = test_gpu_image_new ("NV12", 16, 8),
                          other = test_gpu_image_new ("I420", 16, 8);
  g_autoptr (GstGpuImage) mosaic = test_gpu_image_new ("rggb", 16, 8);
  GstGpuImageInfo layout = test_gpu_info ("NV12", 16, 8),
                  huge = test_gpu_info ("RGBA_F32LE", 16384, 16384);
  int references = GST_OBJECT_REFCOUNT_VALUE (test_gpu_context ());
  guint8 data[16 * 12] = { 0 };

  for (const GstVideoRectangle *r = outside; r < outside + G_N_ELEMENTS (outside); r++)
    MUST_FAIL (
        gst_gpu_image_get_view (image, r->x, r->y, r->w, r->h, &error), INVALID, "not inside");
  MUST_FAIL (gst_gpu_image_get_view (image, 1, 0, 4, 4, &error), INVALID, "2x2 grid");
  MUST_FAIL (gst_gpu_image_get_view (mosaic, 0, 0, 4, 3, &error), INVALID, "2x2 grid");
  MUST_FAIL (gst_gpu_image_copy (image, other, NULL, &error), INVALID, "I420");
  MUST_FAIL (gst_gpu_image_fill (mosaic, 0, NULL, &error), INVALID, "Bayer");
  MUST_FAIL (gst_gpu_image_upload (image, data, sizeof data - 1, NULL, NULL, &error), INVALID,
      "too short");
  MUST_FAIL (gst_gpu_image_download (image, data, sizeof data - 1, NULL, NULL, &error), INVALID,
      "too short");
  MUST_FAIL (
      gst_gpu_image_upload (other, data, sizeof data, &layout, NULL, &error), INVALID, "NV12");
  layout.stride[0] = 15;
  MUST_FAIL (
      gst_gpu_image_upload (image, data, sizeof data, &layout, NULL, &error), INVALID, "stride");

  huge.batch = 60000;
  MUST_FAIL (gst_gpu_image_new (test_gpu_context (), &huge, &error), NO_MEMORY, "cannot allocate");
  g_assert_cmpint (GST_OBJECT_REFCOUNT_VALUE (test_gpu_context ()), ==, references);
  MUST (gst_gpu_image_upload (image, data, sizeof data, NULL, NULL, &error));
  test_assert_filled (image, 0);
}

TEST_MAIN ({ "round-trip", test_round_trip, TEST_EACH_BACKEND },
    { "layout", test_layout, TEST_EACH_BACKEND }, { "views", test_views, TEST_EACH_BACKEND },
    { "view-keeps-pixels", test_view_keeps_pixels, TEST_EACH_BACKEND },
    { "fill", test_fill, TEST_EACH_BACKEND },
    { "ensure-size", test_ensure_size, TEST_EACH_BACKEND },
    { "pool", test_pool, TEST_EACH_BACKEND },
    { "pool-respects-queued-work", test_pool_respects_queued_work, TEST_EACH_BACKEND },
    { "pool-levels-off", test_pool_levels_off, TEST_EACH_BACKEND },
    { "overlap", test_overlap, TEST_EACH_BACKEND },
    { "overlap-after-shrinking", test_overlap_after_shrinking, TEST_EACH_BACKEND },
    { "overlap-of-any-layouts", test_overlap_of_any_layouts, TEST_EACH_BACKEND },
    { "copy-within-one-memory", test_copy_within_one_memory, TEST_EACH_BACKEND },
    { "copy-of-aligned-rows", test_copy_of_aligned_rows, TEST_EACH_BACKEND | TEST_FRESH_PROCESS },
    { "bad-input", test_bad_input, TEST_EACH_BACKEND })
