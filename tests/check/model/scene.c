/* Folders, frames and checks for the suites of models.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scene.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

Folder *
folder_new (void)
{
  g_autoptr (Folder) folder = g_dir_make_tmp ("test-model-XXXXXX", NULL);

  g_assert_nonnull (folder);
  if (g_getenv ("GST_GPU_ONNXRUNTIME"))
    return g_steal_pointer (&folder);

  g_autofree char *path = model_write (folder, "model.onnx", model_meter ((ModelInput){ 0 }));
  g_autoptr (TestElement) element = test_element_new ("gpuinfer model=%s", path);
  g_autofree char *failure = test_element_start (element, GST_STATE_PAUSED);
  g_unlink (path);
  if (!failure || !strstr (failure, "no libonnxruntime.so was found"))
    return g_steal_pointer (&folder);
  test_skip ("ONNX Runtime is not installed");
  return NULL;
}

void
folder_free (Folder *folder) /* NOLINT(misc-no-recursion) */
{
  g_autoptr (GDir) entries =
      g_file_test (folder, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (folder, 0, NULL);

  for (const char *name; entries && (name = g_dir_read_name (entries));)
    folder_free (g_build_filename (folder, name, NULL));
  g_remove (folder);
  g_free (folder);
}

void
folder_set_model (const Folder *folder, Onnx *onnx)
{
  g_free (model_write (folder, "model.onnx", onnx));
}

void
folder_set_text (const Folder *folder, const char *name, const char *text)
{
  g_free (model_write_text (folder, name, text));
}

TestImage *
scene_new (const TestVideo *video, GstVideoRectangle light)
{
  gboolean yuv = video->format->family == TEST_YUV;
  double top = test_format_max (video->format), unit = (top + 1) / 256,
         chroma = yuv ? 128 * unit : 0;
  TestImage *image = test_image_new_flat (video, yuv ? 16 * unit : 0, chroma, chroma);

  for (int c = 0; c < (video->format->family == TEST_RGB ? 3 : 1); c++) {
    for (int y = light.y; y < light.y + light.h; y++) {
      for (int x = light.x; x < light.x + light.w; x++)
        *test_image_at (image, c, x, y) = yuv ? 235 * unit : top;
    }
  }
  return image;
}

GstBuffer *
scene_pack (const TestVideo *video, GstVideoRectangle light)
{
  g_autoptr (TestImage) image = scene_new (video, light);

  return test_image_pack (image, TEST_PACK_DEFAULT);
}

GPtrArray *
rig_find (TestRig *rig, const TestImage *image)
{
  test_rig_set_input (rig, &image->video);
  g_autoptr (GstBuffer) output = test_rig_process (rig, test_image_pack (image, TEST_PACK_DEFAULT));

  return gst_gpu_buffer_get_detections (output);
}

void
assert_object (const GstGpuDetection *object, const char *label, double confidence,
    GstVideoRectangle box, double tolerance)
{
  double x1, y1, x2, y2;

  gst_gpu_detection_get_box (object, &x1, &y1, &x2, &y2);
  g_assert_cmpstr (gst_gpu_detection_get_label (object), ==, label);
  g_assert_cmpfloat_with_epsilon (gst_gpu_detection_get_confidence (object), confidence, 1e-3);
  test_assert (fmax (fmax (fabs (x1 - box.x), fabs (x2 - box.x - box.w)),
                   fmax (fabs (y1 - box.y), fabs (y2 - box.y - box.h))) <= tolerance,
      "%s is %gx%g at %g,%g, and not %dx%d at %d,%d", label, x2 - x1, y2 - y1, x1, y1, box.w, box.h,
      box.x, box.y);
}

void
assert_light (GstBuffer *buffer, GstVideoRectangle light, double tolerance)
{
  g_assert_nonnull (buffer);
  g_autoptr (GPtrArray) objects = gst_gpu_buffer_get_detections (buffer);

  g_assert_cmpuint (objects->len, ==, light.w > 0);
  if (objects->len)
    assert_object (objects->pdata[0], "light", 0.9, light, tolerance);
}

guint64
model_stats (GstElement *element, const char *field)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 count;

  g_object_get (element, "model-stats", &stats, NULL);
  g_assert_true (stats && gst_structure_get_uint64 (stats, field, &count));
  return count;
}

void
assert_refused (const char *words, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *description = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autoptr (TestElement) element = test_element_new ("%s", description);
  g_autofree char *failure = test_element_start (element, GST_STATE_PAUSED);
  g_auto (GStrv) parts = g_strsplit (words, "|", -1);

  test_assert (failure, "%s started, instead of an error about %s", description, words);
  for (char **part = parts; *part; part++)
    test_assert (strstr (failure, *part), "\"%s\" lacks \"%s\"", failure, *part);
}

void
rig_flush (TestRig *rig)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_flush_start ()));
  g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE)));
  g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_segment (&segment)));
}
