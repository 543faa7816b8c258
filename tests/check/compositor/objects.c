/* Objects move into their tiles, and a mask after the wall leaves nothing of them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "masks/marker.h"
#include "wall.h"

#define FRAMES 6

static void
push_at (GstElement *pipeline, guint pad, const TestVideo *video, GstBuffer *buffer, guint number)
{
  GST_BUFFER_PTS (buffer) = test_frame_time (number);
  GST_BUFFER_DURATION (buffer) = test_frame_time (1);
  batcher_push_buffer (pipeline, pad, video, buffer);
}

static Marker
make_marker (const TestVideo *video)
{
  Marker marker = { test_random_int (MARKER_SHAPED, marker_last_kind ()),
    .width = test_random_int (12, 24), .height = test_random_int (12, 24) };

  marker.x = test_random_int (-4, video->width - 10);
  marker.y = test_random_int (-4, video->height - 10);
  marker.round = marker.kind == MARKER_SHAPED && test_random_bool ();
  if (marker.kind == MARKER_TURNED || (marker.kind == MARKER_SHAPED && !marker.round))
    marker.angle = (float) test_random_double (-G_PI, G_PI);
  return marker;
}

/* The later inputs are slower, so their pictures are repeated, and the last is interlaced. The
 * first has wide pixels, and half of the frames are cropped. The same wall with no mask shows that
 * each frame has something to hide. */
static void
check_masked_wall (const char *layout, const char *shape)
{
  TestVideo videos[] = { test_video ("NV12", 64, 48), test_video ("RGB", 90, 40),
    test_video ("I420", 48, 64) };
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "gpucompositor name=batch %s ! video/x-raw,format=NV12,width=150,height=110 ! tee name=t ! "
      "appsink name=plain sync=false async=false t. ! " MASK " shape=%s ! "
      "appsink name=out sync=false async=false",
      layout, shape);

  videos[0].par_n = 4;
  videos[0].par_d = 3;
  videos[2].interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  for (guint pad = 0; pad < 3; pad++)
    batcher_add_input (pipeline, pad, FALSE);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint pad = 0; pad < 3; pad++) {
    for (guint n = 0; n <= FRAMES; n += pad + 1) {
      const Marker marker = make_marker (&videos[pad]);
      GstBuffer *frame = marker_frame (&videos[pad], &marker, 1);

      if (test_random_bool ()) {
        GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (frame);

        crop->x = test_random_int (0, 3);
        crop->y = test_random_int (0, 3);
        crop->width = videos[pad].width - 5;
        crop->height = videos[pad].height - 5;
      }
      push_at (pipeline, pad, &videos[pad], frame, n);
    }
  }

  for (guint n = 0; n <= FRAMES; n++) {
    g_autoptr (GstSample) sample = wall_pull (pipeline),
                          plain = test_pipeline_pull (pipeline, "plain");
    g_autoptr (TestImage) masked = wall_unpack (sample), shown = wall_unpack (plain);
    g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (gst_sample_get_buffer (plain));

    test_context ("frame %u of %s, masked by %s", n, layout, shape);
    g_assert_cmpint (marker_count (shown), >, 0);
    g_assert_cmpint (marker_count (masked), ==, 0);
    g_assert_cmpuint (objects->len, ==, 3);
  }
}

static void
test_mask_after_the_wall (void)
{
  static const char *const shapes[] = { "box", "oriented", "mask" };

  for (int round = 0; round < 9; round++) {
    check_masked_wall ("layout=grid", shapes[round % 3]);
    check_masked_wall ("method=nearest sink_0::xpos=1 sink_0::ypos=3 sink_1::xpos=51 "
                       "sink_1::width=77 sink_1::height=61 sink_2::ypos=55 sink_2::xpos=33 "
                       "sink_2::width=101 sink_2::height=55",
        shapes[round % 3]);
  }
}

static void
assert_box (const GstGpuDetection *detection, double x1, double y1, double x2, double y2)
{
  const double expected[4] = { x1, y1, x2, y2 };
  double box[4];

  gst_gpu_detection_get_box (detection, &box[0], &box[1], &box[2], &box[3]);
  for (int i = 0; i < 4; i++)
    g_assert_cmpfloat (box[i], ==, expected[i]);
}

/* One object that reaches over the right edge, one that is turned, one turned across the top, and
 * one outside. */
static GstBuffer *
make_frame (const TestVideo *video, GstGpuObjectMeta meta)
{
  static const float keypoints[] = { 60, 10, 0.5F, 70, 10, 0.5F };
  GstGpuDetection *objects[] = { gst_gpu_detection_new (56, 8, 80, 16, "edge", 0.5),
    gst_gpu_detection_new (20, 20, 36, 28, "turned", 0.5),
    gst_gpu_detection_new (0, 0, 32, 4, "across", 0.5),
    gst_gpu_detection_new (70, 0, 80, 8, "outside", 0.5) };
  GstBuffer *buffer = test_frame_new_numbered (video, 0);

  gst_gpu_detection_set_track (objects[0], 7);
  gst_gpu_detection_add_attribute (objects[0], "red", 0.25);
  g_assert_true (gst_gpu_detection_set_keypoints (objects[0], keypoints, 6, NULL));
  gst_gpu_detection_set_angle (objects[1], 0.5);
  gst_gpu_detection_set_angle (objects[2], 0.5);
  g_assert_true (gst_gpu_buffer_add_detections (buffer, objects, 4, meta, NULL));
  for (int i = 0; i < 4; i++)
    gst_gpu_detection_free (objects[i]);
  return buffer;
}

/* Of four inputs, one is transparent and one is outside the frame. */
static void
check_tiles (GstGpuObjectMeta meta)
{
  const TestVideo video = test_video ("GRAY8", 64, 48);
  g_autoptr (TestElement) pipeline = wall_new ("! video/x-raw,width=128,height=96", 4, FALSE);

  wall_set_pad (pipeline, 1, "xpos=70 ypos=50 width=32 height=24");
  wall_set_pad (pipeline, 2, "alpha=0");
  wall_set_pad (pipeline, 3, "xpos=128");
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);

  /* Enough frames for a buffer to come round, which must not keep its objects. */
  for (guint n = 0; n < FRAMES; n++) {
    for (guint pad = 0; pad < 4; pad++)
      push_at (pipeline, pad, &video, make_frame (&video, meta), n);

    g_autoptr (GstSample) sample = wall_pull (pipeline);
    g_autoptr (GPtrArray) found = gst_gpu_buffer_get_detections (gst_sample_get_buffer (sample));
    g_assert_cmpuint (found->len, ==, 6);
    assert_box (found->pdata[0], 56, 8, 64, 16);
    assert_box (found->pdata[3], 98, 54, 102, 58);

    for (int tile = 0; tile < 2; tile++) {
      GstGpuDetection **own = (GstGpuDetection **) found->pdata + 3 * tile;
      guint n_numbers;
      const float *points = gst_gpu_detection_get_keypoints (own[0], &n_numbers);
      guint64 track = 0;
      double box[4];

      g_assert_true (gst_gpu_detection_get_track (own[0], &track) && track == 7);
      g_assert_cmpstr (gst_gpu_detection_get_attribute (own[0], 0, NULL), ==, "red");
      g_assert_cmpuint (n_numbers, ==, 6);
      g_assert_cmpfloat (points[0], ==, tile ? 100 : 60);
      g_assert_cmpfloat (points[1], ==, tile ? 55 : 10);
      g_assert_cmpfloat (points[2], ==, 0.5);
      g_assert_cmpfloat (points[5], ==, 0);

      g_assert_cmpfloat_with_epsilon (gst_gpu_detection_get_angle (own[1]), 0.5, 1e-6);
      g_assert_cmpfloat (gst_gpu_detection_get_angle (own[2]), ==, 0);
      gst_gpu_detection_get_bounds (own[2], &box[0], &box[1], &box[2], &box[3]);
      g_assert_cmpfloat (box[1], ==, tile ? 50 : 0);
    }
  }
}

static void
test_regions (void)
{
  check_tiles (GST_GPU_OBJECT_META_ROI);
}

static void
test_analytics (void)
{
  if (marker_require (MARKER_TURNED))
    check_tiles (GST_GPU_OBJECT_META_ANALYTICS);
}

TEST_MAIN ({ "mask-after-the-wall", test_mask_after_the_wall, TEST_EACH_BACKEND },
    { "regions", test_regions, TEST_EACH_BACKEND },
    { "analytics", test_analytics, TEST_EACH_BACKEND })
