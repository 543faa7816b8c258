/* Caches, pools, queues and the atlas stay within their bounds, however much passes through them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "injector.h"
#include "ledger.h"
#include "library/fixture.h"

#include <gst/app/app.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#define MEBIBYTE (1 << 20)

static gint64
count_driver_bytes (void)
{
  LedgerBalance balance = ledger_get_balance ();

  return balance.bytes[LEDGER_DEVICE_MEMORY] + balance.bytes[LEDGER_PAGE_LOCKED_MEMORY];
}

/* 0 where malloc() is not the C library's own, as under a sanitizer. */
static gint64
count_heap_bytes (void)
{
#ifdef __GLIBC__
  struct mallinfo2 heap = mallinfo2 ();

  return (gint64) (heap.uordblks + heap.hblkhd);
#else
  return 0;
#endif
}

/* Returns how many bytes the allocator keeps after it has made and got back `count` memories. */
static gint64
count_spare_bytes (guint count, gsize size)
{
  g_autoptr (GstAllocator) allocator =
      MUST (gst_gpu_allocator_new (test_gpu_context (), GST_GPU_MEMORY_MODE_PINNED, &error));
  gint64 before = count_driver_bytes ();

  for (guint i = 0; i < count; i++)
    gst_memory_unref (gst_allocator_alloc (allocator, size - i, NULL));
  return count_driver_bytes () - before;
}

static void
test_allocator_spares (void)
{
  g_assert_cmpint (count_spare_bytes (200, 4096), ==, 64 * 4096);
  g_assert_cmpint (count_spare_bytes (6, 64 * MEBIBYTE), ==, 256 * MEBIBYTE);
}

/* An element has changed its resolution and an image has gone, and then memory runs out for
 * another. */
static void
test_spares_make_way (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize channels=gray data-type=uint8");
  GstGpuImageInfo info = test_gpu_info ("GRAY8", 128, 16);

  gst_gpu_context_trim_pool (test_gpu_context ());
  for (int side = 2048; side >= 8; side /= 256) {
    TestVideo video = test_video ("GRAY8", side, side);

    test_rig_set_input (rig, &video);
    gst_buffer_unref (test_rig_process (rig, gst_buffer_new_allocate (NULL, side * side, NULL)));
  }
  gst_gpu_image_unref (test_gpu_image_new ("GRAY8", 1024, 1024));
  gint64 before = count_driver_bytes ();

  injector_arm (FAULT_REFUSAL, 0);
  g_autoptr (GstGpuImage) image = MUST (gst_gpu_image_new (test_gpu_context (), &info, &error));
  g_assert_nonnull (injector_disarm ());
  g_assert_cmpint (before - count_driver_bytes (), >=, 5 * MEBIBYTE - 128 * 16);
}

/* The host runs ahead of the device, and every frame has another plan. */
static void
test_plans_and_events (void)
{
  TestVideo video = test_video ("GRAY8", 64, 64);
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize width=8 height=8");
  gint64 before = count_driver_bytes (), events = ledger_get_balance ().objects[LEDGER_EVENT];

  test_rig_set_input (rig, &video);
  for (int i = 0; i < 1000; i++) {
    test_set (test_rig_element (rig), "crop=<0,0,%d,%d>", 8 + i % 50, 8 + i / 50);
    gst_buffer_unref (test_rig_process (rig, gst_buffer_new_allocate (NULL, 64 * 64, NULL)));
  }
  g_assert_cmpint (count_driver_bytes () - before, <, MEBIBYTE / 4);
  g_assert_cmpint (ledger_get_balance ().objects[LEDGER_EVENT] - events, <, 64);
}

/* Each frame adds about a quarter of a mebibyte to the atlas. */
static void
check_atlas (void (*add) (GstGpuDrawList *list, int frame, gpointer data), gpointer data)
{
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  g_autoptr (GstGpuImage) image = test_gpu_image_new ("RGBA", 32, 32);
  g_autoptr (GstGpuDrawList) list = gst_gpu_draw_list_new (stream);
  gint64 before = count_driver_bytes ();

  for (int frame = 0; frame < 200; frame++) {
    gst_gpu_draw_list_begin (list, 32, 32);
    add (list, frame, data);
    g_assert_false (gst_gpu_draw_list_is_empty (list));
    MUST (gst_gpu_draw_list_run (list, image, &error));
  }
  test_note ("%.1f MiB", (double) (count_driver_bytes () - before) / MEBIBYTE);
  g_assert_cmpint (count_driver_bytes () - before, <, 16 * MEBIBYTE);
}

static void
add_picture (GstGpuDrawList *list, int frame, gpointer data)
{
  g_autoptr (GstBuffer) pixels = gst_buffer_new_allocate (NULL, 256 * 256 * 4, NULL);

  gst_buffer_memset (pixels, 0, frame, 256 * 256 * 4);
  gst_buffer_add_video_meta (
      pixels, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 256, 256);

  g_autoptr (GstVideoOverlayRectangle) picture = gst_video_overlay_rectangle_new_raw (
      pixels, 0, 0, 32, 32, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
  gst_gpu_draw_list_add_picture (list, picture);
}

static void
add_glyph (GstGpuDrawList *list, int frame, gpointer font)
{
  g_autofree char *text = g_strdup_printf ("<span font=\"%dpx\">M</span>", 600 + frame);

  gst_gpu_draw_list_add_text (list, font, text, TRUE, -300, -400, 0xffffffff, 0);
}

static void
test_atlas_of_pictures (void)
{
  check_atlas (add_picture, NULL);
}

static void
test_atlas_of_glyphs (void)
{
  g_autoptr (GstGpuFont) font = MUST (gst_gpu_font_new (NULL, NULL, 1, &error));

  check_atlas (add_glyph, font);
}

/* The heap's peak must not rise in the second half of the texts. */
static void
check_font (int count, gboolean markup, char *(*make_text) (int number))
{
  g_autoptr (GstGpuFont) font = MUST (gst_gpu_font_new (NULL, NULL, 1, &error));
  gint64 before = count_heap_bytes (), peaks[2] = { 0 };

  for (int i = 0; i < count; i++) {
    g_autofree char *text = make_text (i);
    GstGpuTextExtents extents;

    MUST (gst_gpu_font_measure (font, text, markup, &extents, &error));
    if (i % (count / 500) == 0)
      peaks[i >= count / 2] = MAX (peaks[i >= count / 2], count_heap_bytes () - before);
  }
  if (peaks[0] == 0) {
    test_skip ("this allocator does not tell the heap's size");
    return;
  }
  test_note ("%.1f MiB, then %.1f", (double) peaks[0] / MEBIBYTE, (double) peaks[1] / MEBIBYTE);
  g_assert_cmpint (peaks[1], <, peaks[0] + peaks[0] / 8);
  g_assert_cmpint (peaks[1], <, 32 * MEBIBYTE);
}

static char *
make_sentence (int number)
{
  return g_strdup_printf ("%c%c%c is at the northern gate, and has been there for a while",
      'a' + number % 26, 'a' + number / 26 % 26, 'a' + number / (26 * 26));
}

static void
test_shapes (void)
{
  check_font (10000, FALSE, make_sentence);
}

static char *
make_size (int number)
{
  return g_strdup_printf ("<span size=\"%d\">x</span>", 10000 + 8 * number);
}

static void
test_fonts_of_markup (void)
{
  check_font (520, TRUE, make_size);
}

static GstPadProbeReturn
count_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

/* One input has no frame yet, and the other's timestamps are stuck. */
static void
test_batch_queue (void)
{
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "gpubatch name=batch width=8 height=8 ! fakesink appsrc ! batch. appsrc name=stuck "
      "format=time caps=video/x-raw,format=GRAY8,width=8,height=8,framerate=30/1 ! batch.");
  GstElement *source = test_child (pipeline, "stuck");
  static gint sent;

  sent = 0;
  gst_pad_add_probe (source->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, count_buffer, &sent, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (int i = 0; i < 200; i++) {
    GstBuffer *buffer = gst_buffer_new_allocate (NULL, 64, NULL);

    GST_BUFFER_PTS (buffer) = 0;
    gst_app_src_push_buffer (GST_APP_SRC (source), buffer);
  }
  while (g_atomic_int_get (&sent) < 16)
    g_usleep (G_TIME_SPAN_MILLISECOND);
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  g_assert_cmpint (g_atomic_int_get (&sent), <, 32);
}

TEST_MAIN ({ "allocator-spares", test_allocator_spares, TEST_EACH_BACKEND },
    { "spares-make-way", test_spares_make_way }, { "plans-and-events", test_plans_and_events },
    { "atlas-of-pictures", test_atlas_of_pictures, TEST_EACH_BACKEND },
    { "atlas-of-glyphs", test_atlas_of_glyphs, TEST_EACH_BACKEND },
    { "shapes", test_shapes, TEST_ONCE }, { "fonts-of-markup", test_fonts_of_markup, TEST_ONCE },
    { "batch-queue", test_batch_queue, TEST_EACH_BACKEND })
