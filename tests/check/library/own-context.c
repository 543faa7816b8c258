/* The application's own contexts, and its device memory as images and as GstMemory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#ifdef HAVE_OPENCL
#include "opencl.h"
#endif

#include <gst/app/app.h>

#define SIDE 32
#define SIZE ((gsize) SIDE * SIDE)

static void
count_call (gpointer calls)
{
  g_atomic_int_inc ((gint *) calls);
}

static GstElement *
start_pipeline (GstGpuContext *context)
{
  GstElement *pipeline = test_pipeline_new (
      "appsrc name=source format=time caps=video/x-raw,format=GRAY8,width=%d,height=%d ! "
      "gpuresize ! video/x-raw,width=8,height=8 ! appsink name=sink sync=false",
      SIDE, SIDE);
  g_autoptr (GstContext) gst_context = gst_gpu_context_to_gst_context (context);

  gst_element_set_context (pipeline, gst_context);
  g_assert_null (test_element_start (pipeline, GST_STATE_PLAYING));
  return pipeline;
}

/* Sends the application's memory through, while its stream has yet to write the value. */
static void
check_pipeline (GstElement *pipeline, TestOwnContext *own, guint8 value)
{
  const TestNative *native = test_native ();
  gpointer handle = native->memory_new (own->handle, SIZE);
  int count = native->memory_count (handle), notified = 0;
  g_autoptr (GstAllocator) allocator =
      MUST (gst_gpu_allocator_new (own->context, GST_GPU_MEMORY_MODE_AUTO, &error));
  g_autoptr (GstGpuStream) stream = MUST (gst_gpu_stream_new (own->context, &error));
  g_autoptr (TestGate) gate = test_gate_new (stream, TEST_GATE_BRIEF);

  native->memory_set (own->handle, gst_gpu_stream_get_handle (stream), handle, value, SIZE);
  g_autoptr (GstGpuEvent) ready = MUST (gst_gpu_stream_record_event (stream, &error));
  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer,
      MUST (gst_gpu_allocator_wrap (
          GST_GPU_ALLOCATOR (allocator), handle, SIZE, ready, &notified, count_call, &error)));
  GST_BUFFER_PTS (buffer) = 0;
  g_assert_cmpint (gst_app_src_push_buffer (GST_APP_SRC (test_child (pipeline, "source")), buffer),
      ==, GST_FLOW_OK);

  g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "sink");
  guint8 pixels[8 * 8];
  buffer = gst_sample_get_buffer (sample);
  g_assert_true (gst_gpu_memory_get_context (gst_buffer_peek_memory (buffer, 0)) == own->context);
  g_assert_cmpuint (gst_buffer_extract (buffer, 0, pixels, sizeof pixels), ==, sizeof pixels);
  test_assert_bytes (pixels, sizeof pixels, value);
  g_assert_cmpuint (test_stats (test_child (pipeline, "gpuresize"), "uploads"), ==, 0);

  test_element_free (pipeline);
  g_assert_cmpint (g_atomic_int_get (&notified), ==, 1);
  test_assert_count (native->memory_count, handle, count);
  native->memory_free (own->handle, handle);
}

/* Leaves something in each of the context's caches. */
static void
use_everything (GstGpuContext *context)
{
  GstGpuImageInfo info = test_gpu_info ("GRAY8", SIDE, SIDE);
  g_autoptr (GstGpuStream) stream = MUST (gst_gpu_stream_new (context, &error));
  g_autoptr (GstGpuTimer) timer = MUST (gst_gpu_timer_new (stream, &error));
  g_autoptr (GstGpuImage) image = MUST (gst_gpu_image_new (context, &info, &error));

  MUST (gst_gpu_timer_start (timer, &error));
  MUST (gst_gpu_image_fill (image, TEST_GREY (3), stream, &error));
  test_assert_filled (image, 3);
}

static void
test_two_at_once_then_a_third (void)
{
  TestOwnContext *first = test_own_context_new (), *second = test_own_context_new ();
  GstElement *pipelines[] = { start_pipeline (first->context), start_pipeline (second->context) };

  g_assert_true (gst_gpu_context_get_handle (first->context) == first->handle);
  g_assert_true (gst_gpu_context_get_device (first->context) == test_gpu_device ());
  check_pipeline (pipelines[0], first, 11);
  check_pipeline (pipelines[1], second, 22);
  test_own_context_free (first);
  test_own_context_free (second);

  g_autoptr (TestOwnContext) third = test_own_context_new ();
  check_pipeline (start_pipeline (third->context), third, 33);
  use_everything (third->context);
}

static GstGpuContext *
adopt (gpointer handle, GError **error)
{
  return test_backend_is ("cuda") ? gst_gpu_context_adopt_cuda (handle, error)
                                  : gst_gpu_context_adopt_opencl (handle, NULL, error);
}

static void
test_adopted_once (void)
{
  g_autoptr (TestOwnContext) own = test_own_context_new ();
  g_autoptr (GstGpuContext) again = MUST (adopt (own->handle, &error));
  g_autoptr (GstGpuContext) standard =
      MUST (adopt (gst_gpu_context_get_handle (test_gpu_context ()), &error));

  g_assert_true (again == own->context);
  g_assert_true (standard == test_gpu_context ());
  MUST_FAIL (adopt (NULL, &error), INVALID, "NULL");
}

/* As when PyTorch has opened the device before any element does. */
static void
test_primary_adopted_first (void)
{
  int device = GPOINTER_TO_INT (gst_gpu_device_get_handle (test_gpu_device ()));
  GstGpuImageInfo info = test_gpu_info ("GRAY8", SIDE, SIDE);
  gpointer primary;

  if (!test_backend_is ("cuda")) {
    test_skip ("only CUDA has a primary context");
    return;
  }
  TEST_CUDA (cuDevicePrimaryCtxRetain, (gpointer *, int), &primary, device);
  g_autoptr (GstGpuContext) first = MUST (adopt (primary, &error));
  g_autoptr (GstGpuImage) image = MUST (gst_gpu_image_new (first, &info, &error));
  g_assert_true (test_gpu_context () == first);
  g_autoptr (GstGpuContext) again = MUST (adopt (primary, &error));
  g_assert_true (again == first);

  /* The default context stays open without the application. */
  TEST_CUDA (cuDevicePrimaryCtxRelease_v2, (int), device);
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  MUST (gst_gpu_image_fill (image, TEST_GREY (9), stream, &error));
  test_assert_filled (image, 9);
}

typedef struct
{
  gpointer context;
  gpointer memory;
} Owned;

static void
free_owned_memory (gpointer data)
{
  Owned *owned = data;

  g_assert_nonnull (owned->context);
  test_native ()->memory_free (owned->context, g_steal_pointer (&owned->memory));
}

static void
free_owned_context (gpointer data)
{
  test_native ()->context_free (g_steal_pointer (&((Owned *) data)->context));
}

/* The native context is tied to ours, whose last user is a wrapped image. */
static void
test_memory_ends_before_context (void)
{
  Owned owned = { test_native ()->context_new (gst_gpu_device_get_handle (test_gpu_device ())) };
  GstGpuContext *context = MUST (adopt (owned.context, &error));
  GstGpuImageInfo info = test_gpu_info ("GRAY8", SIDE, SIDE);

  g_object_set_data_full (G_OBJECT (context), "native", &owned, free_owned_context);
  owned.memory = test_native ()->memory_new (owned.context, SIZE);
  GstGpuImage *image = MUST (gst_gpu_image_new_wrapped (
      context, &info, owned.memory, SIZE, &owned, free_owned_memory, &error));
  gst_object_unref (context);
  gst_gpu_image_unref (image);
  g_assert_null (owned.memory);
  g_assert_null (owned.context);
}

static void
test_wrapped_image (void)
{
  const TestNative *native = test_native ();
  GstGpuContext *context = test_gpu_context ();
  gpointer own = gst_gpu_context_get_handle (context), handle = native->memory_new (own, SIZE);
  int count = native->memory_count (handle), notified = 0;
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  GstGpuImageInfo info = test_gpu_info ("GRAY8", 20, 9);
  /* A CUDA pointer may lie anywhere in its allocation. */
  gsize skipped = test_backend_is ("cuda") ? 35 : 0;
  guint8 bytes[SIDE][SIDE];

  info.stride[0] = SIDE;
  info.offset[0] = 2 * SIDE + 5 - skipped;
  GstGpuImage *image = MUST (gst_gpu_image_new_wrapped (
      context, &info, (guint8 *) handle + skipped, SIZE - skipped, &notified, count_call, &error));
  MUST (gst_gpu_image_fill (image, 0, NULL, &error));
  g_autoptr (TestGate) gate = test_gate_new (stream, TEST_GATE_BRIEF);
  native->memory_set (own, gst_gpu_stream_get_handle (stream), handle, 1, SIZE);
  MUST (gst_gpu_image_fill (image, TEST_GREY (2), stream, &error));
  gst_gpu_image_unref (image);
  g_assert_cmpint (notified, ==, 1);

  native->memory_read (own, handle, 0, bytes, SIZE);
  for (int y = 0; y < SIDE; y++) {
    for (int x = 0; x < SIDE; x++)
      g_assert_cmpint (bytes[y][x], ==, x >= 5 && x < 25 && y >= 2 && y < 11 ? 2 : 1);
  }

  MUST_FAIL (gst_gpu_image_new_wrapped (context, &info, handle, 100, &notified, count_call, &error),
      INVALID, "too short");
  MUST_FAIL (
      gst_gpu_image_new_wrapped (context, &info, handle, (gsize) 1 << 30, NULL, NULL, &error),
      INVALID, "the memory has");
  MUST_FAIL (
      gst_gpu_image_new_wrapped (context, &info, NULL, SIZE, NULL, NULL, &error), INVALID, "NULL");
  if (test_backend_is ("cuda"))
    MUST_FAIL (gst_gpu_image_new_wrapped (context, &info, bytes, SIZE, NULL, NULL, &error), INVALID,
        "not an address");
  info = test_gpu_info ("GRAY16_LE", 4, 4);
  info.stride[0] = 9;
  MUST_FAIL (gst_gpu_image_new_wrapped (context, &info, handle, SIZE, NULL, NULL, &error), INVALID,
      "aligned");
  g_assert_cmpint (notified, ==, 1);
  test_assert_count (native->memory_count, handle, count);
  native->memory_free (own, handle);
}

static void
test_wrapped_memory_on_the_host (void)
{
  const TestNative *native = test_native ();
  gpointer own = gst_gpu_context_get_handle (test_gpu_context ()),
           handle = native->memory_new (own, SIZE);
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  g_autoptr (GstAllocator) allocator = MUST (gst_gpu_allocator_new (test_gpu_context (),
      test_memory_mode_is ("mapped") ? GST_GPU_MEMORY_MODE_MAPPED : GST_GPU_MEMORY_MODE_PINNED,
      &error));
  gsize skipped = test_backend_is ("cuda") ? 35 : 0, size = 500;
  guint8 bytes[SIZE];
  GstMapInfo map;

  native->memory_set (own, gst_gpu_stream_get_handle (stream), handle, 1, SIZE);
  g_autoptr (GstGpuEvent) ready = MUST (gst_gpu_stream_record_event (stream, &error));
  GstMemory *memory = MUST (gst_gpu_allocator_wrap (
      GST_GPU_ALLOCATOR (allocator), (guint8 *) handle + skipped, size, ready, NULL, NULL, &error));
  g_autoptr (GstMemory) copy = gst_memory_copy (memory, 0, -1);
  g_assert_true (gst_memory_map (memory, &map, GST_MAP_READWRITE));
  g_assert_cmpuint (map.size, ==, size);
  test_assert_bytes (map.data, size, 1);
  memset (map.data, 2, size);
  gst_memory_unmap (memory, &map);
  gst_memory_unref (memory);

  /* The allocator must not hand the application's memory to anyone else. */
  g_autoptr (GstMemory) next =
      MUST (gst_gpu_allocator_alloc (GST_GPU_ALLOCATOR (allocator), size + skipped, &error));
  g_assert_true (gst_memory_map (next, &map, GST_MAP_READ));
  test_assert_bytes (map.data, size, 0);
  gst_memory_unmap (next, &map);

  native->memory_read (own, handle, 0, bytes, SIZE);
  test_assert_bytes (bytes, skipped, 1);
  test_assert_bytes (bytes + skipped, size, 2);
  test_assert_bytes (bytes + skipped + size, SIZE - skipped - size, 1);
  g_assert_true (gst_memory_map (copy, &map, GST_MAP_READ));
  test_assert_bytes (map.data, size, 1);
  gst_memory_unmap (copy, &map);
  native->memory_free (own, handle);
}

static void
test_wrong_context (void)
{
  const TestNative *native = test_native ();
  g_autoptr (TestOwnContext) own = test_own_context_new ();
  GstGpuContext *context = test_gpu_context ();
  GstGpuImageInfo info = test_gpu_info ("GRAY8", SIDE, SIDE);
  g_autoptr (GstGpuImage) theirs = MUST (gst_gpu_image_new (own->context, &info, &error));
  g_autoptr (GstGpuStream) their_stream = MUST (gst_gpu_stream_new (own->context, &error));
  g_autoptr (GstGpuEvent) their_event = MUST (gst_gpu_stream_record_event (their_stream, &error));
  g_autoptr (GstGpuImage) image = test_gpu_image_new ("GRAY8", SIDE, SIDE);
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  g_autoptr (GstGpuTransform) transform = gst_gpu_transform_new (stream);
  g_autoptr (GstAllocator) allocator =
      MUST (gst_gpu_allocator_new (context, GST_GPU_MEMORY_MODE_AUTO, &error));
  GstGpuAllocator *wrapper = GST_GPU_ALLOCATOR (allocator);
  gpointer memory = native->memory_new (own->handle, SIZE);
  const char *words = "another context";

  MUST_FAIL (
      gst_gpu_image_new_wrapped (context, &info, memory, SIZE, NULL, NULL, &error), INVALID, words);
  MUST_FAIL (
      gst_gpu_allocator_wrap (wrapper, memory, SIZE, NULL, NULL, NULL, &error), INVALID, words);
  MUST_FAIL (gst_gpu_allocator_wrap (
                 wrapper, gst_gpu_image_get_handle (image), SIZE, their_event, NULL, NULL, &error),
      INVALID, words);
  MUST_FAIL (gst_gpu_stream_new_wrapped (context, gst_gpu_stream_get_handle (their_stream), &error),
      INVALID, words);
  MUST_FAIL (gst_gpu_stream_wait_event (stream, their_event, &error), INVALID, words);
  MUST_FAIL (gst_gpu_image_copy (image, theirs, NULL, &error), INVALID, words);
  MUST_FAIL (gst_gpu_image_fill (image, 0, their_stream, &error), INVALID, words);
  MUST_FAIL (gst_gpu_transform_convert (transform, theirs, image, &error), INVALID, words);
  if (test_backend_is ("opencl"))
    MUST_FAIL (gst_gpu_event_new_wrapped (context, gst_gpu_event_get_handle (their_event), &error),
        INVALID, words);
  native->memory_free (own->handle, memory);
}

#ifdef HAVE_OPENCL
/* The chroma plane of NV12 has as many bytes as a 2D image of 5x6 RGBA pixels. */
static void
check_opencl_images (gboolean continuous)
{
  cl_context context = gst_gpu_context_get_handle (test_gpu_context ());
  const cl_image_format format = { CL_RGBA, CL_UNORM_INT8 };
  const cl_image_desc description = { CL_MEM_OBJECT_IMAGE2D, 5, 6 };
  const size_t origin[3] = { 0 }, region[3] = { 5, 6, 1 };
  GstGpuImageInfo info = test_gpu_info ("NV12", 20, 12);
  g_autoptr (GstGpuImage) image =
      MUST ((continuous ? gst_gpu_image_new_continuous : gst_gpu_image_new) (
          test_gpu_context (), &info, &error));
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  guint8 pixels[20 * 6], frame[20 * 18], back[20 * 6];

  for (gsize i = 0; i < sizeof pixels; i++)
    pixels[i] = test_random_int (0, 255);
  cl_mem source =
      clCreateImage (context, CL_MEM_COPY_HOST_PTR, &format, &description, pixels, NULL);
  cl_mem destination =
      clCreateImage (context, CL_MEM_READ_WRITE, &format, &description, NULL, NULL);
  MUST (gst_gpu_image_fill_values (image, (gdouble[4]){ 9 }, stream, &error));
  MUST (gst_gpu_image_copy_from_opencl_image (image, 1, source, stream, &error));
  MUST (gst_gpu_image_copy_to_opencl_image (image, 1, destination, NULL, &error));

  MUST (gst_gpu_image_download (image, frame, sizeof frame, NULL, NULL, &error));
  test_assert_bytes (frame, 20 * 12, 9);
  g_assert_cmpmem (frame + 20 * 12, sizeof pixels, pixels, sizeof pixels);
  TEST_OPENCL (clEnqueueReadImage (gst_gpu_stream_get_handle (stream), destination, CL_TRUE, origin,
      region, 0, 0, back, 0, NULL, NULL));
  g_assert_cmpmem (back, sizeof back, pixels, sizeof pixels);

  MUST_FAIL (
      gst_gpu_image_copy_from_opencl_image (image, 0, source, NULL, &error), INVALID, "6 rows");
  MUST_FAIL (
      gst_gpu_image_copy_to_opencl_image (image, 1, gst_gpu_image_get_handle (image), NULL, &error),
      INVALID, "not a 2D image");
  MUST_FAIL (gst_gpu_image_new_wrapped (test_gpu_context (), &info, source, 1, NULL, NULL, &error),
      INVALID, "not a buffer");
  TEST_OPENCL (clReleaseMemObject (source));
  TEST_OPENCL (clReleaseMemObject (destination));
}
#endif

static void
test_opencl_images (void)
{
  if (test_backend_is ("cuda")) {
    g_autoptr (GstGpuImage) image = test_gpu_image_new ("RGBA", 4, 4);

    MUST_FAIL (
        gst_gpu_image_copy_to_opencl_image (image, 0, image, NULL, &error), INVALID, "OpenCL");
  } else if (!gst_gpu_device_has_feature (test_gpu_device (), GST_GPU_FEATURE_TEXTURES)) {
    test_skip ("the device has no image objects");
  } else {
#ifdef HAVE_OPENCL
    check_opencl_images (TRUE);
    check_opencl_images (FALSE);
#endif
  }
}

TEST_MAIN ({ "two-at-once-then-a-third", test_two_at_once_then_a_third },
    { "adopted-once", test_adopted_once, TEST_EACH_BACKEND },
    { "primary-adopted-first", test_primary_adopted_first, TEST_EACH_BACKEND | TEST_FRESH_PROCESS },
    { "memory-ends-before-context", test_memory_ends_before_context, TEST_EACH_BACKEND },
    { "wrapped-image", test_wrapped_image, TEST_EACH_BACKEND },
    { "wrapped-memory-on-the-host", test_wrapped_memory_on_the_host },
    { "wrong-context", test_wrong_context, TEST_EACH_BACKEND },
    { "opencl-images", test_opencl_images, TEST_EACH_BACKEND })
