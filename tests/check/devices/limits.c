/* What only a pretended OpenCL device shows: its limits on memory, and Mali's maps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/on-device.h"
#include "transform/scenario.h"

static void
check_resize (int from, int to, RefMethod method, const char *log_line)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  Scenario scenario = { test_video ("RGBA", from, from), test_video ("RGBA", to, to),
    .params.method = method };

  test_log_watch (log_line);
  scenario_check (rig, &scenario);
  test_log_unwatch ();
  g_assert_cmpint (test_log_count (), >, 0);
}

static void
test_shared_memory (void)
{
  check_resize (70, 95, REF_BILINEAR, "*too little shared memory: general");
  check_resize (70, 23, REF_BILINEAR, "*too little shared memory: general");
}

/* The device allows 1 MiB in a buffer. The larger frame fits that, and its first pass would not. */
static void
test_scratch_memory (void)
{
  check_resize (300, 96, REF_LANCZOS, "*: two passes");
  check_resize (500, 160, REF_LANCZOS, "*: general");
}

static void
test_large_frame (void)
{
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  GstGpuAllocator *allocator = gst_gpu_worker_get_allocator (worker);
  g_autoptr (GstMemory) largest = gst_gpu_allocator_alloc (allocator, 1 << 20, NULL);
  GError *error = NULL;

  g_assert_nonnull (largest);
  test_assert_refused (gst_gpu_allocator_alloc (allocator, (1 << 20) + 1, &error) != NULL, &error,
      "at most 1048576 bytes in one buffer");
}

static void
test_no_wide_integers (void)
{
  GError *error = NULL;

  test_assert_refused (
      gst_gpu_device_find (GST_GPU_BACKEND_OPENCL, -1, &error) != NULL, &error, "64-bit integers");
}

static guint64
get_stat (GstGpuWorker *worker, const char *name)
{
  g_autoptr (GstStructure) stats = gst_gpu_worker_get_stats (worker);
  guint64 value = G_MAXUINT64;

  gst_structure_get_uint64 (stats, name, &value);
  return value;
}

static GstBuffer *
new_buffer (GstGpuWorker *worker, gsize size)
{
  return gst_buffer_new_allocate (
      GST_ALLOCATOR (gst_gpu_worker_get_allocator (worker)), size, NULL);
}

/* Has the device copy `from` to `to`, which must then be all `value`. */
static void
check_copy (GstGpuWorker *worker, GstBuffer *from, GstBuffer *to, guint8 value)
{
  const TestVideo video = test_video ("GRAY8", 64, 64);
  g_autoptr (GstBuffer) expected = frame_of_bytes (&video, value);
  GstGpuImage *source = test_worker_map (worker, from, &video, GST_MAP_READ);
  GstMapInfo bytes;

  g_assert_true (gst_gpu_image_copy (source, test_worker_map (worker, to, &video, GST_MAP_WRITE),
      gst_gpu_worker_get_stream (worker), NULL));
  g_assert_true (gst_gpu_worker_submit (worker, NULL));
  g_assert_true (gst_buffer_map (expected, &bytes, GST_MAP_READ));
  g_assert_cmpint (gst_buffer_memcmp (to, 0, bytes.data, bytes.size), ==, 0);
  gst_buffer_unmap (expected, &bytes);
}

static void
test_mali_copies_nothing (void)
{
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstBuffer) from = new_buffer (worker, 4096), to = new_buffer (worker, 4096);
  GstMapInfo reader;

  for (guint8 value = 1; value < 4; value++) {
    gst_buffer_memset (from, 0, value, 4096);
    check_copy (worker, from, to, value);
  }

  /* The host and the device may read at once. */
  g_assert_true (gst_buffer_map (from, &reader, GST_MAP_READ));
  check_copy (worker, from, to, 3);
  g_assert_cmpint (reader.data[4095], ==, 3);
  gst_buffer_unmap (from, &reader);
  g_assert_cmpuint (get_stat (worker, "allocations"), ==, 2);
  g_assert_cmpuint (get_stat (worker, "uploads") + get_stat (worker, "downloads"), ==, 0);
}

/* As a decoder holds a reference frame. */
static void
test_mali_keeps_an_open_map (void)
{
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstBuffer) from = new_buffer (worker, 4096), to = new_buffer (worker, 4096);
  GstMapInfo writer;

  g_assert_true (gst_buffer_map (from, &writer, GST_MAP_READWRITE));
  memset (writer.data, 7, writer.size);
  check_copy (worker, from, to, 7);
  g_assert_cmpint (writer.data[4095], ==, 7);
  memset (writer.data, 8, writer.size);
  gst_buffer_unmap (from, &writer);
  check_copy (worker, from, to, 8);

  gst_buffer_memset (to, 0, 9, 4096);
  check_copy (worker, to, from, 9);
}

TEST_MAIN ({ "shared-memory", test_shared_memory, TEST_EACH_BACKEND },
    { "scratch-memory", test_scratch_memory, TEST_EACH_BACKEND },
    { "large-frame", test_large_frame, TEST_EACH_BACKEND },
    { "no-wide-integers", test_no_wide_integers, TEST_ONCE },
    { "mali-copies-nothing", test_mali_copies_nothing, TEST_EACH_BACKEND },
    { "mali-keeps-an-open-map", test_mali_keeps_an_open_map, TEST_EACH_BACKEND })
