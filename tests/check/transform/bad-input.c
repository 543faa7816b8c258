/* Unusable properties and buffers are bus errors that name the cause.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"

/* The last property in each is the one at fault. */
static const char *const bad_numbers[] = {
  "std=<0>",
  "std=<1,0,1>",
  "std=<(double)inf>",
  "std=<1,1>",
  "mean=<(double)nan>",
  "mean=<0,0>",
  "mean=<0,0,0,0>",
  "mean=<text>",
  "channels=gray mean=<0.1,0.2,0.3>",
  "input-range=<5,5>",
  "input-range=<5>",
  "input-range=<0,(double)nan>",
  "output-range=<0,1,2>",
  "output-range=<(double)-inf,1>",
  "crop=<0,0,4>",
  "crop=<0,0,0,4>",
  "crop=<0,0,4,-4>",
  "crop=<100,100,4,4>",
  "crop=<0,0,(double)nan,4>",
  "crop=<2147483647,0,2147483647,4>",
  "video-direction=custom",
};

static void
check_bad_numbers (gboolean while_playing)
{
  TestVideo video = test_video ("NV12", 16, 16);
  for (gsize i = 0; i < G_N_ELEMENTS (bad_numbers); i++) {
    const char *space = strrchr (bad_numbers[i], ' ');
    const char *last = space ? space + 1 : bad_numbers[i];
    g_autofree char *property = g_strndup (last, strcspn (last, "="));
    test_context ("%s", bad_numbers[i]);
    g_autoptr (TestRig) rig = test_rig_new ("gpunormalize");
    if (while_playing) {
      test_rig_set_input (rig, &video);
      gst_buffer_unref (test_rig_process (rig, test_frame_new_random (&video, TEST_PACK_DEFAULT)));
    }
    test_set (test_rig_element (rig), "%s", bad_numbers[i]);
    test_rig_set_input (rig, &video);
    test_rig_expect_error (rig, test_frame_new_random (&video, TEST_PACK_DEFAULT), property);
  }
}

static void
test_bad_numbers_at_the_start (void)
{
  check_bad_numbers (FALSE);
}

static void
test_bad_numbers_while_playing (void)
{
  check_bad_numbers (TRUE);
}

static void
test_bad_crop_ends_passthrough (void)
{
  TestVideo video = test_video ("NV12", 16, 16);
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  test_rig_set_input (rig, &video);
  gst_buffer_unref (test_rig_process (rig, test_frame_new_random (&video, TEST_PACK_DEFAULT)));
  test_set (test_rig_element (rig), "crop=<1,2,3>");
  test_rig_expect_error (rig, test_frame_new_random (&video, TEST_PACK_DEFAULT), "crop");
}

/* GStreamer tries a failed negotiation several times, and the cause must be told once. */
static void
test_mistakes_in_a_launch_line (void)
{
  static const char *const cases[][2] = { { "gpunormalize std=<0>", "std" },
    { "gpurectfill rects=<1,2,3,4>", "rects" },
    { "gpunormalize ! gpudenormalize layout=nhwc", "layout" },
    { "gpuconvert ! gpucolormap input-range=<1>", "input-range" },
    { "gpuwarp matrix=<0,0,0,0,0,0>", "matrix" },
    { "gpuresize ! video/x-raw,format=RGBA_F32LE,width=16384,height=16384", "4 GiB" },
    { "gpubatch width=16384 height=16384 batch-size=2", "4 GiB" } };
  TestVideo video = test_video ("NV12", 16, 16);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestElement) pipeline =
        test_pipeline_new ("appsrc name=source ! %s ! fakesink", cases[i][0]);
    GstBus *bus = GST_ELEMENT_BUS (pipeline);

    test_context ("%s", cases[i][0]);
    test_feed (pipeline, "source", &video, 5);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    test_expect_error (pipeline, cases[i][1]);
    /* Which ends the streaming threads, and leaves their messages. */
    gst_element_set_state (pipeline, GST_STATE_READY);
    for (GstMessage *message; (message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR));
         gst_message_unref (message))
      g_assert_cmpstr (GST_MESSAGE_SRC_NAME (message), ==, "source");
  }
}

/* Each fault is followed by a good frame, which must come out right. */
static void
check_fault (TestRig *rig, const Scenario *scenario, GstBuffer *buffer, const char *words)
{
  scenario_prepare (rig, scenario);
  test_rig_expect_error (rig, buffer, words);
  test_assert_no_error (rig->bin);
  scenario_check (rig, scenario);
}

static void
test_short_buffers (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  for (const TestFormat *format = NULL; (format = test_format_next (format, TEST_FORMATS_INPUT));) {
    /* At this size the last byte of every layout is a sample. */
    Scenario scenario = { { format, 48, 8 }, test_video ("RGB", 5, 5) };
    gsize size = test_layout_default (&scenario.input).size;
    check_fault (rig, &scenario, gst_buffer_new_allocate (NULL, size - 1, NULL), "bytes");
    check_fault (rig, &scenario, gst_buffer_new_allocate (NULL, 1, NULL), "bytes");
  }
}

static void
test_empty_buffer (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  check_fault (rig, &(Scenario){ test_video ("NV12", 16, 8), test_video ("RGB", 5, 5) },
      gst_buffer_new (), "bytes");
}

static void
spoil_video_meta (GstVideoMeta *meta, int fault)
{
  switch (fault) {
    case 0:
      meta->offset[1] = gst_buffer_get_size (meta->buffer) - 1;
      break;
    case 1:
      meta->offset[0] = G_MAXSIZE - 8;
      break;
    case 2:
      meta->stride[0] = G_MAXINT;
      break;
    case 3:
      meta->stride[1] = 4;
      break;
    case 4:
      meta->stride[0] = -4096;
      break;
    case 5:
      meta->n_planes = 1;
      break;
    default:
      meta->height = 2;
      gst_buffer_set_size (meta->buffer, (gssize) meta->offset[1] + meta->stride[1]);
  }
}

static void
test_video_metas_that_point_outside (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  Scenario scenario = { test_video ("NV12", 16, 8), test_video ("RGB", 5, 5) };
  for (int i = 0; i < 14; i++) {
    GstBuffer *buffer =
        test_frame_new_random (&scenario.input, i % 2 ? TEST_PACK_PLANES : TEST_PACK_PADDED);
    spoil_video_meta (gst_buffer_get_video_meta (buffer), i / 2);
    test_context ("fault %d", i);
    check_fault (rig, &scenario, buffer, "");
  }
}

static void
test_crop_metas_that_point_outside (void)
{
  static const guint rects[][4] = { { 100, 0, 4, 4 }, { 0, G_MAXUINT - 1, 4, 4 } };
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  Scenario scenario = { test_video ("NV12", 16, 8), test_video ("RGB", 5, 5) };
  for (gsize i = 0; i < G_N_ELEMENTS (rects); i++) {
    GstBuffer *buffer = test_frame_new_random (&scenario.input, TEST_PACK_PADDED);
    test_frame_crop (buffer, rects[i][0], rects[i][1], rects[i][2], rects[i][3]);
    check_fault (rig, &scenario, buffer, "crop");
  }
}

/* Our own memory is checked as closely as foreign memory. */
static void
test_short_buffer_of_our_own (void)
{
  TestVideo video = test_video ("RGBA", 16, 8);
  g_autoptr (TestRig) first = test_rig_new ("gpuconvert");
  test_rig_set_output_caps (first, "video/x-raw,format=BGRA");
  test_rig_set_input (first, &video);
  GstBuffer *buffer = test_rig_process (first, test_frame_new_random (&video, TEST_PACK_DEFAULT));
  g_autoptr (TestRig) second = test_rig_new ("gpuresize");
  check_fault (
      second, &(Scenario){ test_video ("BGRA", 512, 512), test_video ("RGB", 5, 5) }, buffer, "");
}

TEST_MAIN ({ "bad-numbers-at-the-start", test_bad_numbers_at_the_start },
    { "bad-numbers-while-playing", test_bad_numbers_while_playing },
    { "bad-crop-ends-passthrough", test_bad_crop_ends_passthrough },
    { "mistakes-in-a-launch-line", test_mistakes_in_a_launch_line },
    { "short-buffers", test_short_buffers }, { "empty-buffer", test_empty_buffer },
    { "video-metas-that-point-outside", test_video_metas_that_point_outside },
    { "crop-metas-that-point-outside", test_crop_metas_that_point_outside },
    { "short-buffer-of-our-own", test_short_buffer_of_our_own })
