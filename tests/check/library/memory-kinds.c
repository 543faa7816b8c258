/* The kinds of memory, and that one user's wait holds up no other.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#define SIDE 64

static GstGpuWorker *
new_worker (void)
{
  return MUST (gst_gpu_worker_new (test_gpu_context (),
      test_memory_mode_is ("mapped") ? GST_GPU_MEMORY_MODE_MAPPED : GST_GPU_MEMORY_MODE_PINNED,
      &error));
}

static GstBuffer *
new_frame (GstGpuWorker *worker)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_buffer_append_memory (buffer,
      MUST (gst_gpu_allocator_alloc (gst_gpu_worker_get_allocator (worker), SIDE * SIDE, &error)));
  return buffer;
}

static void
fill (GstGpuWorker *worker, GstBuffer *buffer, guint8 value)
{
  GstGpuImageInfo info = test_gpu_info ("GRAY8", SIDE, SIDE);
  GstGpuImage *image = MUST (gst_gpu_worker_map (worker, buffer, &info, GST_MAP_WRITE, &error));

  MUST (gst_gpu_image_fill (image, TEST_GREY (value), gst_gpu_worker_get_stream (worker), &error));
  MUST (gst_gpu_worker_submit (worker, &error));
}

static void
test_kinds (void)
{
  g_autoptr (GstGpuWorker) worker = new_worker ();
  g_autoptr (GstBuffer) ours = new_frame (worker), plain = gst_buffer_new_and_alloc (1);
  const GstGpuMemoryKind *own = gst_gpu_memory_get_kind (gst_buffer_peek_memory (ours, 0));
  const GstGpuMemoryKind *system = gst_gpu_memory_get_kind (gst_buffer_peek_memory (plain, 0));
  g_autoptr (GstCaps) named = gst_caps_from_string ("video/x-raw(memory:CUDAMemory)");
  const GstGpuMemoryKind *cuda =
      gst_gpu_memory_kind_from_features (gst_caps_get_features (named, 0));

  g_assert_true (gst_gpu_memory_kind_is_on_device (own));
  g_assert_false (gst_gpu_memory_kind_is_on_device (system));
  g_assert_null (gst_gpu_memory_kind_get_feature (own));
  g_assert_null (gst_gpu_memory_kind_from_features (GST_CAPS_FEATURES_ANY));
  g_assert_null (gst_gpu_memory_kind_from_features (GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY));
  g_assert_true (gst_gpu_memory_kind_fits_backend (own, GST_GPU_BACKEND_OPENCL));
  g_assert_cmpint (
      cuda != NULL, ==, gst_gpu_format_fits_cuda_memory (test_gpu_info ("NV12", 2, 2).format));
  if (cuda) {
    g_assert_true (gst_gpu_memory_kind_fits_backend (cuda, GST_GPU_BACKEND_AUTO));
    g_assert_false (gst_gpu_memory_kind_fits_backend (cuda, GST_GPU_BACKEND_OPENCL));
    g_assert_false (gst_gpu_memory_kind_fits_format (cuda, test_gpu_info ("GRAY8", 2, 2).format));
  }
}

static guint pretended_minor;

/* Takes the place of GStreamer's function in the whole process. */
void
gst_version (guint *major, guint *minor, guint *micro, guint *nano)
{
  *major = GST_VERSION_MAJOR;
  *minor = pretended_minor ? pretended_minor : GST_VERSION_MINOR;
  *micro = GST_VERSION_MICRO;
  *nano = GST_VERSION_NANO;
}

static void
test_cuda_formats_by_version (void)
{
  static const struct
  {
    const char *name;
    guint since;
  } formats[] = { { "P016_LE", 22 }, { "P012_LE", 24 }, { "I420_12LE", 24 }, { "Y444_10LE", 24 },
    { "RGB10A2_LE", 22 }, { "I422_12LE", 22 }, { "Y444_12LE", 24 }, { "GBR_10LE", 24 },
    { "VUYA", 26 } };

  if (!gst_gpu_format_fits_cuda_memory (gst_gpu_format_from_name ("NV12"))) {
    test_skip ("this build has no CUDAMemory");
    return;
  }
  for (pretended_minor = 22; pretended_minor <= 28; pretended_minor += 2) {
    for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
      test_context ("%s on 1.%u", formats[i].name, pretended_minor);
      g_assert_cmpint (gst_gpu_format_fits_cuda_memory (gst_gpu_format_from_name (formats[i].name)),
          ==, pretended_minor >= formats[i].since);
    }
  }
  pretended_minor = 0;
}

static gpointer
read_on_host (gpointer buffer)
{
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));
  test_assert_bytes (map.data, map.size, 2);
  gst_buffer_unmap (buffer, &map);
  return NULL;
}

/* As behind a tee, with a CPU element in one branch and one of ours in the other. */
static void
test_waiting_reader_blocks_no_sibling (void)
{
  g_autoptr (GstGpuWorker) writer = new_worker (), sibling = new_worker ();
  g_autoptr (GstBuffer) buffer = new_frame (writer);
  GstGpuImageInfo info = test_gpu_info ("GRAY8", SIDE, SIDE);

  /* Loading a program and making the host's side may wait for a stream that is held. */
  fill (writer, buffer, 2);
  read_on_host (buffer);
  fill (writer, buffer, 1);

  g_autoptr (TestGate) gate = test_gate_new (gst_gpu_worker_get_stream (writer), TEST_GATE_LONG);
  fill (writer, buffer, 2);
  GThread *reader = g_thread_new ("reader", read_on_host, buffer);
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);

  MUST (gst_gpu_worker_map (sibling, buffer, &info, GST_MAP_READ, &error));
  MUST (gst_gpu_worker_submit (sibling, &error));
  g_assert_false (test_gate_is_open (gate));
  test_gate_open (gate);
  g_thread_join (reader);
}

/* The worker's next frame waits for another worker, or the application holds its stream. */
static void
test_reader_waits_for_no_later_hindrance (void)
{
  for (int own_stream = FALSE; own_stream <= TRUE; own_stream++) {
    g_autoptr (GstGpuWorker) worker = new_worker (), other = new_worker ();
    g_autoptr (GstBuffer) first = new_frame (worker), second = new_frame (worker);

    fill (worker, first, 2);
    read_on_host (first);
    fill (worker, first, 1);
    fill (worker, first, 2);

    g_autoptr (TestGate) gate =
        test_gate_new (gst_gpu_worker_get_stream (own_stream ? worker : other), TEST_GATE_LONG);
    fill (other, second, 3);
    fill (worker, second, 4);
    read_on_host (first);
    g_assert_false (test_gate_is_open (gate));
  }
}

TEST_MAIN ({ "kinds", test_kinds },
    { "cuda-formats-by-version", test_cuda_formats_by_version, TEST_ONCE },
    { "reader-waits-for-no-later-hindrance", test_reader_waits_for_no_later_hindrance },
    { "waiting-reader-blocks-no-sibling", test_waiting_reader_blocks_no_sibling })
