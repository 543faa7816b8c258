/* Video with an orientation tag, on its way to a model and back.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "marker.h"

#include <gst/app/app.h>
#include <gst/gpu/gpu.h>

#define WIDTH 48
#define HEIGHT 32

static const char *const elements[] = { "gpunormalize", "gpubatch", "gpubatch source=regions" };

/* Where each tag shows the marker at 8,4 of 12x6, and whether the picture then stands on end. */
static const Marker stored = { MARKER_REGION, 8, 4, 12, 6 };
static const struct
{
  const char *tag;
  gboolean on_end;
  Marker shown;
} turns[] = {
  { "rotate-90", TRUE, { MARKER_REGION, 22, 8, 6, 12 } },
  { "rotate-180", FALSE, { MARKER_REGION, 28, 22, 12, 6 } },
  { "rotate-270", TRUE, { MARKER_REGION, 4, 28, 6, 12 } },
  { "flip-rotate-0", FALSE, { MARKER_REGION, 28, 4, 12, 6 } },
  { "rotate-0", FALSE, { MARKER_REGION, 8, 4, 12, 6 } },
};

static GstElement *
start (const char *element, const char *properties, const char *tag, const TestVideo *video)
{
  GstElement *pipeline =
      test_pipeline_new ("appsrc name=in format=time ! queue ! %s "
                         "width=24 height=24 %s ! appsink name=out sync=false async=false",
          element, properties);
  g_autoptr (GstCaps) caps = test_video_to_caps (video);

  test_context ("%s %s, with %s", element, properties, tag);
  gst_app_src_set_caps (GST_APP_SRC (test_child (pipeline, "in")), caps);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  gst_element_send_event (test_child (pipeline, "in"),
      gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, tag, NULL)));
  return pipeline;
}

static GstSample *
process (GstElement *pipeline, const TestVideo *video, guint number)
{
  GstBuffer *buffer = marker_frame (video, &stored, 1);

  GST_BUFFER_PTS (buffer) = test_frame_time (number);
  gst_app_src_push_buffer (GST_APP_SRC (test_child (pipeline, "in")), buffer);
  return test_pipeline_pull (pipeline, "out");
}

static void
assert_box (const GstGpuObject *object, int x, int y, int width, int height)
{
  test_assert (
      object->x == x && object->y == y && object->width == width && object->height == height,
      "%d,%d %dx%d is not %d,%d %dx%d", object->x, object->y, object->width, object->height, x, y,
      width, height);
}

/* A sample is all that an appsrc gets, so the pixels themselves must be upright. */
static void
check_kept_frame (const char *element, const char *format, gsize turn)
{
  const Marker *shown = &turns[turn].shown;
  TestVideo video = test_video (format, WIDTH, HEIGHT);
  TestVideo upright = turns[turn].on_end ? test_video (format, HEIGHT, WIDTH) : video;
  g_autoptr (GstBuffer) painted = marker_paint (&upright, shown, 1, TEST_PACK_DEFAULT);
  g_autoptr (TestImage) expected = test_image_unpack (&upright, painted);
  g_autoptr (TestElement) pipeline =
      start (element, "video-direction=auto keep-frames=true", turns[turn].tag, &video);
  /* The tensor's top left quarter. */
  g_autoptr (GstGpuDetection) found = gst_gpu_detection_new (0, 0, 12, 12, "eye", 1);

  for (guint number = 0; number < 3; number++) {
    g_autoptr (GstSample) tensor = process (pipeline, &video, number);
    g_autoptr (GstSample) frame = gst_gpu_buffer_get_frame_with_detections (
        gst_sample_get_buffer (tensor), 0, &found, 1, NULL);
    TestVideo kept = test_video_from_caps (gst_sample_get_caps (frame), NULL);
    g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (gst_sample_get_buffer (frame));
    const GstGpuObject *object = (GstGpuObject *) objects->data;

    g_assert_true (kept.format == upright.format);
    g_assert_cmpint (kept.width, ==, upright.width);
    g_assert_cmpint (kept.height, ==, upright.height);
    g_autoptr (TestImage) actual = test_image_unpack (&kept, gst_sample_get_buffer (frame));
    test_assert_close (actual, expected);
    g_assert_cmpuint (test_frame_number (gst_sample_get_buffer (frame)), ==, number);

    g_assert_cmpuint (objects->len, ==, 2);
    assert_box (&object[0], shown->x, shown->y, shown->width, shown->height);
    if (strstr (element, "regions"))
      assert_box (&object[1], shown->x, shown->y, shown->width / 2, shown->height / 2);
    else
      assert_box (&object[1], 0, 0, upright.width / 2, upright.height / 2);
  }
  g_assert_cmpuint (test_count_warnings (pipeline, ""), ==, 0);
}

static void
test_kept_frames_are_upright (void)
{
  static const char *const formats[] = { "NV12", "RGB", "YUY2", "I420" };

  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    for (gsize turn = 0; turn < G_N_ELEMENTS (turns); turn++)
      check_kept_frame (elements[i], formats[(i + turn) % G_N_ELEMENTS (formats)], turn);
  }
}

static void
test_ignored_tags (void)
{
  static const struct
  {
    const char *properties, *tag;
    guint warnings;
  } cases[] = {
    { "", "rotate-90", 1 },
    { "", "flip-rotate-0", 1 },
    { "", "rotate-0", 0 },
    { "video-direction=identity", "rotate-90", 0 },
    { "video-direction=90r", "rotate-90", 0 },
  };
  TestVideo video = test_video ("NV12", WIDTH, HEIGHT);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestElement) pipeline =
        start (elements[i % 2], cases[i / 2].properties, cases[i / 2].tag, &video);

    for (guint number = 0; number < 3; number++)
      gst_sample_unref (process (pipeline, &video, number));
    g_assert_cmpuint (
        test_count_warnings (pipeline, "video-direction=auto"), ==, cases[i / 2].warnings);
  }
}

TEST_MAIN ({ "kept-frames-are-upright", test_kept_frames_are_upright },
    { "ignored-tags", test_ignored_tags, TEST_EACH_BACKEND })
