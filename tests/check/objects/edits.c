/* Changing objects that are on a buffer, and the mark of repeated ones.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/support.h"

#include <gst/gpu/gpu.h>

#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
#include <gst/analytics/analytics.h>
#define LAST_META GST_GPU_OBJECT_META_ANALYTICS
#else
#define LAST_META GST_GPU_OBJECT_META_ROI
#endif

static const guint8 cells[] = { 1, 0, 1, 1 };

static void
add_object (GstBuffer *buffer, const char *label, GstGpuObjectMeta meta, gboolean known)
{
  g_autoptr (GstGpuDetection) object = gst_gpu_detection_new (10, 20, 40, 60, label, 0.5);
  g_autoptr (GBytes) mask = g_bytes_new_static (cells, sizeof cells);

  g_assert_true (gst_gpu_detection_set_keypoints (object, (float[]){ 15, 25, 1 }, 3, NULL));
  g_assert_true (gst_gpu_detection_set_mask (object, mask, 2, 2, NULL));
  if (known) {
    gst_gpu_detection_set_track (object, 1);
    gst_gpu_detection_add_attribute (object, "old", 0.25);
  }
  g_assert_true (gst_gpu_buffer_add_detections (buffer, &object, 1, meta, NULL));
}

/* Its label, box, keypoint, track and attributes. */
static void
assert_object (const GPtrArray *objects, guint index, const char *expected)
{
  const GstGpuDetection *object = objects->pdata[index];
  g_autoptr (GString) text = g_string_new (gst_gpu_detection_get_label (object));
  double x1, y1, x2, y2;
  int width, height;
  guint count;
  guint64 track;
  const float *point = gst_gpu_detection_get_keypoints (object, &count);
  GBytes *mask = gst_gpu_detection_get_mask (object, &width, &height);

  g_assert_true (point && mask && gst_gpu_detection_get_confidence (object) == 0.5);
  g_assert_cmpmem (g_bytes_get_data (mask, NULL), width * height, cells, sizeof cells);
  gst_gpu_detection_get_box (object, &x1, &y1, &x2, &y2);
  g_string_append_printf (text, " %g,%g,%g,%g %g,%g", x1, y1, x2, y2, point[0], point[1]);
  if (gst_gpu_detection_get_track (object, &track))
    g_string_append_printf (text, " #%d", (int) track);
  for (guint i = 0; i < gst_gpu_detection_get_n_attributes (object); i++)
    g_string_append_printf (text, " %s", gst_gpu_detection_get_attribute (object, i, NULL));
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_edits (void)
{
  for (int round = 0; round < 2 * (LAST_META + 1); round++) {
    g_autoptr (GstBuffer) made = gst_buffer_new ();
    g_autoptr (GstGpuObjectEdits) edits = gst_gpu_object_edits_new (4);

    test_context ("meta %d, folded %d", round / 2, round % 2);
    add_object (made, "a", round / 2, FALSE);
    add_object (made, "b", round / 2, TRUE);
    add_object (made, "c", round / 2, TRUE);
    add_object (made, "d", GST_GPU_OBJECT_META_ROI, FALSE);
    gst_gpu_object_edits_add_attribute (edits, 0, "red", 0.75);
    gst_gpu_object_edits_set_track (edits, 0, 5);
    gst_gpu_object_edits_add_attribute (edits, 1, "new", -1);
    gst_gpu_object_edits_set_track (edits, 1, 6);
    gst_gpu_object_edits_move (edits, 1, -100, 3);
    gst_gpu_object_edits_move (edits, 3, 7, -30);

    g_autoptr (GstBuffer) buffer =
        round % 2 ? gst_gpu_buffer_fold_objects (made) : gst_buffer_copy (made);
    g_assert_true (gst_gpu_buffer_edit_objects (buffer, edits, NULL));

    g_autoptr (GPtrArray) objects = gst_gpu_buffer_get_detections (buffer);
    g_autoptr (GPtrArray) before = gst_gpu_buffer_get_detections (made);
    g_assert_cmpuint (objects->len, ==, 4);
    assert_object (objects, 0, "a 10,20,40,60 15,25 #5 red");
    assert_object (objects, 1, "b -90,23,-60,63 -85,28 #6 old new");
    assert_object (objects, 2, "c 10,20,40,60 15,25 #1 old");
    assert_object (objects, 3, "d 17,-10,47,30 22,-5");
    assert_object (before, 1, "b 10,20,40,60 15,25 #1 old");
  }
}

static void
test_keeps_what_others_attached (void)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  g_autoptr (GstGpuObjectEdits) edits = gst_gpu_object_edits_new (LAST_META + 1);

#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
  static const GstAnalyticsMtdImpl own_type = { "own" };
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (buffer);
  GstAnalyticsMtd box, own;

  gst_analytics_relation_meta_add_od_mtd (meta, g_quark_from_string ("car"), 1, 2, 3, 4, 1, &box);
  *(guint64 *) gst_analytics_relation_meta_add_mtd (meta, &own_type, sizeof (guint64), &own) = 42;
  gst_analytics_relation_meta_set_relation (meta, GST_ANALYTICS_REL_TYPE_CONTAIN, box.id, own.id);
#endif
  GstVideoRegionOfInterestMeta *region =
      gst_buffer_add_video_region_of_interest_meta (buffer, "face", 1, 2, 3, 4);
  region->id = 8;
  region->parent_id = 3;
  gst_video_region_of_interest_meta_add_param (region, gst_structure_new_empty ("roi/vaapi"));

  for (guint i = 0; i <= LAST_META; i++) {
    gst_gpu_object_edits_add_attribute (edits, i, "red", 1);
    gst_gpu_object_edits_set_track (edits, i, 2);
    gst_gpu_object_edits_move (edits, i, 10, 20);
  }
  g_assert_true (gst_gpu_buffer_edit_objects (buffer, edits, NULL));

  region = gst_buffer_get_video_region_of_interest_meta_id (buffer, 8);
  g_assert_true (region->x == 11 && region->y == 22 && region->parent_id == 3);
  g_assert_nonnull (gst_video_region_of_interest_meta_get_param (region, "roi/vaapi"));
#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
  meta = gst_buffer_get_analytics_relation_meta (buffer);
  g_assert_true (gst_analytics_relation_meta_get_direct_related (
      meta, box.id, GST_ANALYTICS_REL_TYPE_CONTAIN, (GstAnalyticsMtdType) &own_type, NULL, &own));
  g_assert_cmpuint (*(guint64 *) gst_analytics_relation_meta_get_mtd_data (meta, own.id), ==, 42);
#endif
}

static void
test_refusals (void)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  g_autoptr (GstGpuObjectEdits) edits = gst_gpu_object_edits_new (2);
  g_autoptr (GError) error = NULL;

  add_object (buffer, "a", GST_GPU_OBJECT_META_ROI, FALSE);
  g_assert_false (gst_gpu_buffer_edit_objects (buffer, edits, &error));
  g_assert_nonnull (strstr (error->message, "for 2 objects, and the buffer has 1"));
  g_clear_error (&error);

  add_object (buffer, "b", GST_GPU_OBJECT_META_ROI, FALSE);
  g_autoptr (GstBuffer) shared = gst_buffer_ref (buffer);
  g_assert_false (gst_gpu_buffer_edit_objects (shared, edits, &error));
  g_assert_nonnull (strstr (error->message, "not writable"));
}

static void
test_repeated (void)
{
  static const char *const chains[] = { "gpuresize ! video/x-raw,width=32,height=24",
    "gpuwarp angle=10", "gpurectfill x=1 y=1 width=8 height=8", "gpunormalize ! gpudenormalize",
    "videoconvert ! video/x-raw,format=RGB", "videoscale ! video/x-raw,width=32,height=24" };
  TestVideo video = test_video ("I420", 64, 48);
  g_autoptr (TestImage) image = test_image_new (&video);

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s ! identity", chains[i]);

    test_rig_set_input (rig, &video);
    /* Pools give their buffers out again. */
    for (int frame = 0; frame < 9; frame++) {
      GstBuffer *input = test_image_pack (image, TEST_PACK_DEFAULT);

      test_context ("%s, frame %d", chains[i], frame);
      gst_gpu_buffer_set_objects_repeated (input, TRUE);
      gst_gpu_buffer_set_objects_repeated (input, frame % 3 != 0);

      g_autoptr (GstBuffer) output = test_rig_process (rig, input);
      g_autoptr (GstBuffer) copy = gst_buffer_copy (output);
      g_assert_cmpint (gst_gpu_buffer_get_objects_repeated (copy), ==, frame % 3 != 0);
    }
  }
}

TEST_MAIN ({ "edits", test_edits, TEST_ONCE },
    { "keeps-what-others-attached", test_keeps_what_others_attached, TEST_ONCE },
    { "refusals", test_refusals, TEST_ONCE }, { "repeated", test_repeated, TEST_EACH_BACKEND })
