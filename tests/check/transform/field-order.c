/* Whichever rows the earlier field ends up in, the caps and the flags say so.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"

#include <gst/video/video.h>

#define TOP_FIRST ",field-order=top-field-first"
#define BOTTOM_FIRST ",field-order=bottom-field-first"
#define WIDTH 16
#define HEIGHT 24

static void
set_input (TestRig *rig, const char *mode, const char *order)
{
  test_rig_set_input_caps (rig,
      "video/x-raw,format=GRAY8,width=%d,height=%d,pixel-aspect-ratio=1/1,interlace-mode=%s%s",
      WIDTH, HEIGHT, mode, order);
}

/* The earlier field is white, and the later one black. */
static GstBuffer *
new_frame (gboolean top_first, guint flags)
{
  GstBuffer *frame = gst_buffer_new_allocate (NULL, (gsize) WIDTH * HEIGHT, NULL);

  for (gsize row = 0; row < HEIGHT; row++)
    gst_buffer_memset (frame, row * WIDTH, (row % 2 == 0) == top_first ? 255 : 0, WIDTH);
  GST_BUFFER_FLAG_SET (frame, flags);
  return frame;
}

/* Reads the output as a deinterlacer would, and returns whether its top field is the earlier. */
static gboolean
assert_white_is_first (TestRig *rig, GstBuffer *input)
{
  g_autoptr (GstBuffer) output = test_rig_process (rig, input);
  g_autoptr (GstCaps) caps = test_rig_output_caps (rig);
  GstVideoFrame frame;
  GstVideoInfo info;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  g_assert_true (gst_video_frame_map (&frame, &info, output, GST_MAP_READ));
  gboolean top_first = GST_VIDEO_FRAME_IS_TFF (&frame) != 0;
  gsize stride = GST_VIDEO_FRAME_PLANE_STRIDE (&frame, 0), row = info.height / 4 * 2 + !top_first;
  const guint8 *pixel = (guint8 *) frame.data[0] + row * stride + info.width / 2;

  g_assert_cmpint (pixel[0], ==, 255);
  g_assert_cmpint (pixel[stride], ==, 0);
  if (GST_VIDEO_INFO_FIELD_ORDER (&info) != GST_VIDEO_FIELD_ORDER_UNKNOWN)
    g_assert_cmpint (
        GST_VIDEO_INFO_FIELD_ORDER (&info) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST, ==, top_first);
  gst_video_frame_unmap (&frame);
  return top_first;
}

/* The properties change in mid-stream, under input caps that stay. */
static void
test_properties (void)
{
  static const struct
  {
    const char *properties;
    gboolean swaps;
  } steps[] = {
    { "video-direction=identity", FALSE },
    { "video-direction=vert", TRUE },
    { "video-direction=horiz", FALSE },
    { "video-direction=180", TRUE },
    { "crop=<0,1,16,20>", FALSE },
    { "video-direction=identity", TRUE },
    { "crop=<0,2,16,20>", FALSE },
    { "crop=<0,0,16,22> fit=contain", TRUE },
    { "anchor=top-left", FALSE },
    { "crop=<>", FALSE },
  };
  static const struct
  {
    const char *mode;
    const char *order;
    guint flags;
    gboolean top_first;
  } inputs[] = {
    { "interleaved", TOP_FIRST, 0, TRUE },
    { "interleaved", BOTTOM_FIRST, 0, FALSE },
    { "interleaved", "", GST_VIDEO_BUFFER_FLAG_TFF, TRUE },
    { "mixed", "", GST_VIDEO_BUFFER_FLAG_INTERLACED, FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("gpuresize add-borders=false");

    test_rig_set_output_caps (rig, "video/x-raw,width=%d,height=%d", WIDTH, HEIGHT);
    set_input (rig, inputs[i].mode, inputs[i].order);
    for (gsize k = 0; k < G_N_ELEMENTS (steps); k++) {
      test_context ("%s%s, then %s", inputs[i].mode, inputs[i].order, steps[k].properties);
      test_set (test_rig_element (rig), "%s", steps[k].properties);
      gboolean top_first =
          assert_white_is_first (rig, new_frame (inputs[i].top_first, inputs[i].flags));
      g_assert_cmpint (top_first != inputs[i].top_first, ==, steps[k].swaps);
    }
  }
}

static void
test_crop_meta (void)
{
  static const char *const elements[] = { "gpuconvert", "gpuresize add-borders=false", "gpuwarp",
    "gpurectfill" };

  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", elements[i]);

    /* Another format, so that nothing passes through. The drawing elements keep theirs. */
    if (i < 3)
      test_rig_set_output_caps (rig, "video/x-raw,format=RGBP,width=%d,height=%d", WIDTH, HEIGHT);
    set_input (rig, "interleaved", "");
    for (guint y = 0; y < 3; y++) {
      GstBuffer *frame = new_frame (TRUE, GST_VIDEO_BUFFER_FLAG_TFF);

      test_context ("%s from row %u", elements[i], y);
      test_frame_crop (frame, 0, y, WIDTH, HEIGHT - 4);
      g_assert_cmpint (assert_white_is_first (rig, frame), ==, y % 2 == 0);
    }
  }
}

/* Downstream gets the order that it asks for only if that is the true one. */
static void
test_demanded_order (void)
{
  for (int flip = 0; flip < 2; flip++) {
    for (int same = 0; same < 2; same++) {
      g_autoptr (TestRig) rig =
          test_rig_new ("gpuresize video-direction=%s", flip ? "vert" : "identity");

      test_context ("flip %d, same order %d", flip, same);
      test_rig_set_output_caps (rig, "video/x-raw%s", same ? TOP_FIRST : BOTTOM_FIRST);
      set_input (rig, "interleaved", TOP_FIRST);
      if (flip != same)
        assert_white_is_first (rig, new_frame (TRUE, 0));
      else
        g_assert_cmpint (test_rig_push (rig, new_frame (TRUE, 0)), ==, GST_FLOW_NOT_NEGOTIATED);
    }
  }
}

TEST_MAIN ({ "properties", test_properties, TEST_EACH_BACKEND },
    { "crop-meta", test_crop_meta, TEST_EACH_BACKEND },
    { "demanded-order", test_demanded_order, TEST_EACH_BACKEND })
