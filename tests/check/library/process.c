/* What the process that uses a device may lack: a driver of its own after a fork, or a cache.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Large enough to be staged by several threads. */
#define WIDTH 2048
#define HEIGHT 1024
#define CHILD_SECONDS 30

static GstBuffer *
shrink (TestRig *rig)
{
  TestVideo video = test_video ("GRAY8", WIDTH, HEIGHT);
  GstBuffer *frame = gst_buffer_new_allocate (NULL, (gsize) WIDTH * HEIGHT, NULL);

  gst_buffer_memset (frame, 0, 77, (gsize) WIDTH * HEIGHT);
  test_rig_set_input (rig, &video);
  test_rig_set_output_caps (rig, "video/x-raw,format=GRAY8,width=512,height=256");
  return test_rig_process (rig, frame);
}

static void
assert_shrunk (GstBuffer *buffer)
{
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));
  test_assert_bytes (map.data, map.size, 77);
  gst_buffer_unmap (buffer, &map);
}

static void
ignore_callback (const GError *error, gpointer data)
{
}

static void
assert_refused_in_child (GstGpuContext *context, GstGpuStream *stream, GstGpuImage *image)
{
  GstGpuDevice *device = gst_gpu_context_get_device (context);
  guint64 bytes;

  g_autoptr (TestElement) element = test_element_new ("gpuresize");
  g_autofree char *refusal = test_element_start (element, GST_STATE_READY);
  test_assert (refusal && strstr (refusal, "spawn"), "an element says: %s", refusal);

  MUST_FAIL (gst_gpu_device_find (test_gpu_backend (), -1, &error), UNAVAILABLE, "spawn");
  MUST_FAIL (gst_gpu_device_get_free_memory (device, &bytes, &error), UNAVAILABLE, "spawn");
  MUST_FAIL (gst_gpu_context_get_default (device, &error), UNAVAILABLE, "spawn");
  MUST_FAIL (gst_gpu_context_finish (context, &error), UNAVAILABLE, "spawn");
  MUST_FAIL (gst_gpu_stream_new (context, &error), UNAVAILABLE, "spawn");
  MUST_FAIL (gst_gpu_stream_wait (stream, &error), UNAVAILABLE, "spawn");
  MUST_FAIL (gst_gpu_image_fill (image, 0, stream, &error), UNAVAILABLE, "spawn");
  MUST_FAIL (gst_gpu_image_download_bytes (image, &error), UNAVAILABLE, "spawn");
}

/* The child inherits work that is still queued, and drops all that it has, as Python does at exit.
 */
static void
test_fork_after_use (void)
{
  GstGpuContext *context = test_gpu_context ();
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  g_autoptr (GstBuffer) frame = shrink (rig);
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  g_autoptr (GstGpuImage) image = test_gpu_image_new ("GRAY8", 16, 16);

  MUST (gst_gpu_image_fill (image, TEST_GREY (1), NULL, &error));
  g_autoptr (TestGate) gate = test_gate_new (stream, TEST_GATE_LONG);
  MUST (gst_gpu_image_fill (image, TEST_GREY (2), stream, &error));
  MUST (gst_gpu_stream_add_callback (stream, ignore_callback, NULL, &error));

  /* Both processes would read the bus's one socket. */
  gst_bus_set_flushing (GST_ELEMENT_BUS (rig->bin), TRUE);
  fflush (NULL);
  pid_t child = fork ();
  if (child == 0) {
    signal (SIGALRM, SIG_DFL);
    alarm (CHILD_SECONDS);
    assert_refused_in_child (context, stream, image);
    g_clear_pointer (&image, gst_gpu_image_unref);
    g_clear_object (&stream);
    gst_clear_buffer (&frame);
    g_clear_pointer (&rig, test_rig_free);
    /* What the parent's other threads held would count as leaked. */
    if (test_is_instrumented ())
      _exit (0);
    exit (0);
  }

  int status = -1;
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
  test_gate_open (gate);
  test_assert_filled (image, 2);
  assert_shrunk (frame);
}

/* FALSE, with the test skipped, if OpenCL runs on another driver. */
static gboolean
keep_only_pocl (void)
{
  const char *vendors = g_getenv ("OCL_ICD_VENDORS");
  g_autofree char *file =
      g_build_filename (vendors ? vendors : "/etc/OpenCL/vendors", "pocl.icd", NULL);

  if (!test_backend_is ("opencl") || !g_file_test (file, G_FILE_TEST_EXISTS)) {
    test_skip ("only PoCL needs a cache");
    return FALSE;
  }
  g_setenv ("OCL_ICD_VENDORS", file, TRUE);
  g_unsetenv ("OCL_ICD_FILENAMES");
  return TRUE;
}

static void
test_no_home (void)
{
  if (!keep_only_pocl ())
    return;
  g_unsetenv ("POCL_CACHE_DIR");
  g_unsetenv ("XDG_CACHE_HOME");
  g_setenv ("HOME", "/dev/null", TRUE);
  MUST_FAIL (gst_gpu_device_find (GST_GPU_BACKEND_OPENCL, -1, &error), UNAVAILABLE,
      "cache in /dev/null/.cache/pocl");
  MUST_FAIL (
      gst_gpu_device_find (GST_GPU_BACKEND_OPENCL, -1, &error), UNAVAILABLE, "POCL_CACHE_DIR");
}

/* The folder is there when PoCL starts. Permissions would not stop the superuser from writing it.
 */
static void
test_unwritable_cache (void)
{
  if (!keep_only_pocl ())
    return;

  g_autofree char *top = MUST (g_dir_make_tmp (NULL, &error));
  g_autofree char *link = g_build_filename (top, "cache", NULL);
  g_assert_cmpint (symlink (top, link), ==, 0);
  g_setenv ("POCL_CACHE_DIR", link, TRUE);
  g_autoptr (GstGpuImage) image = test_gpu_image_new ("GRAY8", 16, 16);
  g_assert_cmpint (g_unlink (link), ==, 0);
  g_assert_cmpint (symlink ("/dev/null", link), ==, 0);

  MUST_FAIL (gst_gpu_image_fill (image, TEST_GREY (1), NULL, &error), BUILD, "POCL_CACHE_DIR");

  g_autoptr (GDir) files = MUST (g_dir_open (top, 0, &error));
  for (const char *name; (name = g_dir_read_name (files));) {
    g_autofree char *path = g_build_filename (top, name, NULL);

    g_unlink (path);
  }
  g_rmdir (top);
}

#define ALONE (TEST_EACH_BACKEND | TEST_FRESH_PROCESS)

TEST_MAIN ({ "fork-after-use", test_fork_after_use, TEST_FRESH_PROCESS },
    { "no-home", test_no_home, ALONE }, { "unwritable-cache", test_unwritable_cache, ALONE })
