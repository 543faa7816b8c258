/* A model beside the application's own threads, buffers and child processes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "library/fixture.h"
#include "scene.h"
#include "support/on-device.h"

#include <float.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILD_SECONDS 30

/* It gives the greatest of its bytes. */
static GstGpuModel *
open_model (GstGpuWorker *worker, const Folder *folder, const char *options, GError **error)
{
  g_autoptr (GstStructure) structure = gst_structure_new_from_string (options);
  Onnx *onnx = onnx_new ();

  onnx_input (onnx, "bytes", ONNX_UINT8, "K");
  onnx_nodes (onnx, "most = ReduceMax bytes");
  onnx_output (onnx, "most", ONNX_UINT8, "1");
  folder_set_model (folder, onnx);
  return gst_gpu_model_open (
      gst_gpu_worker_get_context (worker), folder, NULL, NULL, structure, error);
}

static GstSample *
new_input (GstGpuWorker *worker, gsize size, guint8 value)
{
  g_autoptr (GstBuffer) buffer =
      gst_buffer_new_allocate (GST_ALLOCATOR (gst_gpu_worker_get_allocator (worker)), size, NULL);
  g_autofree char *text = g_strdup_printf (
      "other/tensors,format=static,num_tensors=1,types=uint8,dimensions=(string)%zu", size);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  gst_buffer_memset (buffer, 0, value, size);
  return gst_sample_new (buffer, caps, NULL, NULL);
}

static void
check_run (GstGpuModel *model, GstGpuWorker *worker, GstSample *input, guint8 value)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstSample) output = gst_gpu_model_run (model, worker, input, &error);

  g_assert_no_error (error);
  g_assert_cmpint (gst_buffer_memcmp (gst_sample_get_buffer (output), 0, &value, 1), ==, 0);
}

/* The runtime sets this mode on the thread that loads, as it does CUDA's current context. */
static void
test_thread_stays_as_it_was (void)
{
  REQUIRE_FOLDER (folder);
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstGpuModel) model =
      open_model (worker, folder, "o,threads=1,session.set_denormal_as_zero=1", NULL);
  volatile float least = FLT_MIN, half = least / 2;

  g_assert_nonnull (model);
  g_assert_true (half * 2 == least);
}

static void
test_fork (void)
{
  REQUIRE_FOLDER (folder);
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstGpuModel) model = open_model (worker, folder, "o,threads=2", NULL);
  g_autoptr (GstSample) input = new_input (worker, 64, 5);
  GError *error = NULL;
  int status = -1;

  check_run (model, worker, input, 5);
  fflush (NULL);
  pid_t child = fork ();
  if (child == 0) {
    signal (SIGALRM, SIG_DFL);
    alarm (CHILD_SECONDS);
    test_assert_refused (gst_gpu_model_run (model, worker, input, &error) != NULL, &error, "spawn");
    g_object_unref (model);
    _exit (0);
  }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
  check_run (model, worker, input, 5);
}

typedef struct
{
  GstGpuWorker *worker;
  GstBuffer *buffer;
  TestVideo video;
  gulong delay;
} Reader;

static gpointer
read_on_device (gpointer data)
{
  const Reader *reader = data;

  g_usleep (reader->delay);
  test_worker_map (reader->worker, reader->buffer, &reader->video, GST_MAP_READ);
  g_assert_true (gst_gpu_worker_drain (reader->worker, NULL));
  return NULL;
}

/* As behind a tee. The other reader comes at ever later points of the model's copy. */
static void
test_shared_input (void)
{
  REQUIRE_FOLDER (folder);
  g_autoptr (GstGpuWorker) worker = test_worker_new (), other = test_worker_new ();
  g_autoptr (GstGpuModel) model = open_model (worker, folder, "o,threads=1", NULL);

  for (guint8 round = 1; round < 7; round++) {
    g_autoptr (GstSample) input = new_input (worker, (gsize) 4096 * 4096, round);
    Reader reader = { other, gst_sample_get_buffer (input), test_video ("GRAY8", 4096, 4096),
      100UL << round };
    GThread *thread = g_thread_new ("reader", read_on_device, &reader);

    check_run (model, worker, input, round);
    g_thread_join (thread);
  }
}

static void
test_options_on_cuda (void)
{
  REQUIRE_FOLDER (folder);
  GError *error = NULL;

  if (!test_require_cuda ("gpuinfer"))
    return;

  /* Where the CPU stands in, it takes the session's options and leaves CUDA's. */
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  g_autoptr (GstGpuModel) fallen = open_model (worker, folder, "o,no_such_option=1", NULL);
  g_assert_nonnull (strstr (gst_gpu_model_get_warning (fallen), "runs on the CPU"));
  g_assert_null (
      open_model (worker, folder, "o,no_such_option=1,session.load_model_format=ORT", NULL));

  g_autoptr (GstGpuModel) model = open_model (worker, folder, "o", NULL);
  if (!gst_gpu_model_get_warning (model))
    test_assert_refused (
        open_model (worker, folder, "o,device_id=99", &error) != NULL, &error, "device-id");
}

/* The runtime copies such an output on CUDA's default stream, which does not wait for the input.
 * It is the first, because fetching any other would wait. */
static void
test_late_input_as_output (void)
{
  REQUIRE_FOLDER (folder);
  g_autoptr (GstGpuWorker) worker = test_worker_new ();
  GstGpuStream *stream = gst_gpu_worker_get_stream (worker);
  const GstGpuImageInfo info = test_gpu_info ("GRAY8", 4, 1);
  Onnx *onnx = onnx_new ();

  onnx_input (onnx, "bytes", ONNX_UINT8, "K");
  onnx_nodes (onnx, "same = Identity bytes");
  onnx_output (onnx, "bytes", ONNX_UINT8, "K");
  onnx_output (onnx, "same", ONNX_UINT8, "K");
  folder_set_model (folder, onnx);

  g_autoptr (GstGpuModel) model =
      MUST (gst_gpu_model_open (test_gpu_context (), folder, NULL, NULL, NULL, &error));
  for (guint8 value = 1; value <= 4; value++) {
    g_autoptr (GstSample) input = new_input (worker, info.size, 0);
    GstGpuImage *image = MUST (
        gst_gpu_worker_map (worker, gst_sample_get_buffer (input), &info, GST_MAP_WRITE, &error));
    g_autoptr (TestGate) gate = test_gate_new (stream, TEST_GATE_BRIEF);

    MUST (gst_gpu_image_fill (image, TEST_GREY (value), stream, &error));
    MUST (gst_gpu_worker_submit (worker, &error));
    check_run (model, worker, input, value);
  }
}

#define ALONE (TEST_EACH_BACKEND | TEST_FRESH_PROCESS)

TEST_MAIN ({ "late-input-as-output", test_late_input_as_output, TEST_EACH_BACKEND },
    { "thread-stays-as-it-was", test_thread_stays_as_it_was, ALONE }, { "fork", test_fork, ALONE },
    { "shared-input", test_shared_input, TEST_EACH_BACKEND },
    { "options-on-cuda", test_options_on_cuda, TEST_EACH_BACKEND })
