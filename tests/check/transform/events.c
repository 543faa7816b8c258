/* QoS, navigation and the orientation tag.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"

static void
test_late_frames_are_dropped (void)
{
  static const char *const elements[] = { "gpuconvert", "gpuresize", "gpunormalize" };
  Scenario scenario = { test_video ("NV12", 16, 16), test_video ("RGB", 16, 16) };
  for (gsize e = 0; e < G_N_ELEMENTS (elements); e++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", elements[e]);
    scenario_check (rig, &scenario);
    gst_harness_push_upstream_event (
        rig->harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND, 0));

    g_autoptr (TestImage) image = test_image_new_numbered (&scenario.input, 7);
    guint64 launches = test_stats (test_rig_element (rig), "launches");
    g_assert_cmpint (
        test_rig_push (rig, test_image_pack (image, TEST_PACK_DEFAULT)), ==, GST_FLOW_OK);
    g_assert_cmpuint (gst_harness_buffers_in_queue (rig->harness), ==, 0);
    g_assert_cmpuint (test_stats (test_rig_element (rig), "launches"), ==, launches);
    g_autoptr (GstMessage) message =
        gst_bus_pop_filtered (GST_ELEMENT_BUS (rig->bin), GST_MESSAGE_QOS);
    g_assert_nonnull (message);

    GstBuffer *in_time = test_image_pack (image, TEST_PACK_DEFAULT);
    GST_BUFFER_PTS (in_time) = 10 * GST_SECOND;
    g_autoptr (GstBuffer) output = test_rig_process (rig, in_time);
    assert_numbered (output, 7, &scenario.input, &scenario.output, NULL);
  }
}

static void
test_navigation_maps_back (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  for (int i = 0; i < 60; i++) {
    Scenario scenario = scenario_random (TEST_FORMATS_RAW, TEST_FORMATS_RAW, 60);
    scenario_vary_all (&scenario);
    scenario_check (rig, &scenario);
    RefGeometry geometry = ref_geometry (&scenario.input, &scenario.output, &scenario.params);
    const double *m = geometry.matrix;
    double source_x = geometry.crop.x + geometry.crop.width * test_random_double (0, 1);
    double source_y = geometry.crop.y + geometry.crop.height * test_random_double (0, 1);
    double x = m[0] * source_x + m[1] * source_y + m[2],
           y = m[3] * source_x + m[4] * source_y + m[5];
    test_rig_navigate (rig, &x, &y);
    g_assert_cmpfloat_with_epsilon (x, source_x, 1e-6);
    g_assert_cmpfloat_with_epsilon (y, source_y, 1e-6);
  }
}

static void
test_navigation_in_passthrough (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  TestVideo video = test_video ("RGB", 32, 32);
  scenario_check (rig, &(Scenario){ video, test_video ("RGB", 8, 8) });
  scenario_check (rig, &(Scenario){ video, video });
  double x = 5, y = 6;
  test_rig_navigate (rig, &x, &y);
  g_assert_true (x == 5 && y == 6);
}

/* Sends an orientation tag and a frame; returns the orientation that downstream is told. */
static char *
check_tag (TestRig *rig, const char *tag, GstVideoOrientationMethod applied)
{
  TestVideo input = test_video ("I420", 22, 14);
  RefParams params = { .direction = applied };
  gboolean transposed = ref_geometry (&input, &input, &params).transposed;
  TestVideo output = test_video ("I420", transposed ? 14 : 22, transposed ? 22 : 14);
  test_context ("%s", tag);
  test_rig_set_input (rig, &input);
  gst_harness_push_event (rig->harness,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, tag, GST_TAG_TITLE, "kept", NULL)));
  g_autoptr (TestImage) image = test_image_new_random (&input);
  g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
  g_autoptr (TestImage) expected = ref_transform (image, &output, &params);
  test_assert_close (actual, expected);

  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (rig->harness->sinkpad, GST_EVENT_TAG, 0);
  GstTagList *tags;
  char *told = NULL;
  g_assert_nonnull (event);
  gst_event_parse_tag (event, &tags);
  g_assert_cmpuint (gst_tag_list_get_tag_size (tags, GST_TAG_TITLE), ==, 1);
  return gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &told) ? told
                                                                          : g_strdup ("rotate-0");
}

static void
test_auto_direction_follows_the_tag (void)
{
  static const char *const tags[] = { "rotate-90", "rotate-180", "rotate-0", "rotate-270",
    "flip-rotate-0", "flip-rotate-90", "flip-rotate-180", "flip-rotate-270" };
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize video-direction=auto");
  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++) {
    g_autoptr (GstTagList) list = gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, tags[i], NULL);
    GstVideoOrientationMethod direction;
    g_assert_true (gst_video_orientation_from_tag (list, &direction));
    g_autofree char *told = check_tag (rig, tags[i], direction);
    g_assert_cmpstr (told, ==, "rotate-0");
  }
}

static void
test_fixed_direction_leaves_the_tag (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  g_autofree char *told = check_tag (rig, "rotate-90", GST_VIDEO_ORIENTATION_IDENTITY);
  g_assert_cmpstr (told, ==, "rotate-90");
}

static void
test_new_stream_forgets_the_tag (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize video-direction=auto");
  g_free (check_tag (rig, "rotate-90", GST_VIDEO_ORIENTATION_90R));
  gst_harness_push_event (rig->harness, gst_event_new_stream_start ("second"));
  TestVideo input = test_video ("I420", 20, 12);
  g_autoptr (TestImage) image = test_image_new_random (&input);
  g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
  test_assert_exact (actual, image);
}

TEST_MAIN ({ "late-frames-are-dropped", test_late_frames_are_dropped, TEST_EACH_BACKEND },
    { "navigation-maps-back", test_navigation_maps_back, TEST_EACH_BACKEND },
    { "navigation-in-passthrough", test_navigation_in_passthrough, TEST_EACH_BACKEND },
    { "auto-direction-follows-the-tag", test_auto_direction_follows_the_tag },
    { "fixed-direction-leaves-the-tag", test_fixed_direction_leaves_the_tag, TEST_EACH_BACKEND },
    { "new-stream-forgets-the-tag", test_new_stream_forgets_the_tag, TEST_EACH_BACKEND })
