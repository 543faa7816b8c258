/* libFuzzer's target for the readers of JSON Lines, MOT and COCO.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#define _GNU_SOURCE

#include <gst/gpu/gpu.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput (const uint8_t *bytes, size_t size);

static GstGpuDetectionReader *
open_bytes (const void *bytes, size_t size, GstGpuObjectFormat format, GError **error)
{
  int descriptor = memfd_create ("objects", 0);
  g_autofree char *name = g_strdup_printf ("/proc/self/fd/%d", descriptor);

  g_assert_true (write (descriptor, bytes, size) == (gssize) size);
  GstGpuDetectionReader *reader = gst_gpu_detection_reader_new (name, format, error);
  close (descriptor);
  return reader;
}

/* NULL, with a reason, if the frame cannot be read. */
static char *
read_as_json (GstGpuDetectionReader *reader, gint64 frame, GError **error)
{
  GstClockTime pts = frame * GST_SECOND / 30;
  int width = frame % 2 ? 320 : 200;
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  g_autoptr (GPtrArray) found =
      gst_gpu_detection_reader_read (reader, frame, pts, GST_SECOND / 30, width, 240, error);

  if (!found)
    return NULL;
  g_assert_true (gst_gpu_buffer_add_detections (
      buffer, (GstGpuDetection *const *) found->pdata, found->len, GST_GPU_OBJECT_META_ROI, NULL));
  return gst_gpu_buffer_get_objects_as_json (buffer, frame, pts, width, 240, error);
}

static void
check_reason (gconstpointer result, const GError *error)
{
  g_assert_true (result ? !error : error && g_utf8_validate (error->message, -1, NULL));
}

/* Any bytes give objects or a reason, and never a GLib warning. What is written of those objects
 * reads back the same. */
int
LLVMFuzzerTestOneInput (const uint8_t *bytes, size_t size)
{
  static const gint64 frames[] = { 2, 0, 3 };
  g_autoptr (GError) error = NULL;

  if (!gst_is_initialized ()) {
    g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
    gst_init (NULL, NULL);
    g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  }

  g_autoptr (GstGpuDetectionReader) reader =
      open_bytes (bytes, size, size % 8 < 4 ? size % 4 : GST_GPU_OBJECT_FORMAT_AUTO, &error);
  check_reason (reader, error);
  for (gsize i = 0; reader && i < G_N_ELEMENTS (frames); i++) {
    g_autofree char *line = read_as_json (reader, frames[i], &error);

    check_reason (line, error);
    g_clear_error (&error);
    if (!line)
      continue;

    g_autoptr (GstGpuDetectionReader) again =
        open_bytes (line, strlen (line), GST_GPU_OBJECT_FORMAT_AUTO, NULL);
    g_autofree char *same = read_as_json (again, frames[i], NULL);
    g_assert_cmpstr (same, ==, line);
  }
  return 0;
}
