/* gpudraw against Cairo.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tracing.h"

#include <gst/gpu/gpu.h>
#include <math.h>

#define DRAW "gpudraw color=0xffffffff"
#define MOST_POINTS 6
#define ROUNDS 12
#define KEYPOINTS 17

static GstBuffer *
make_frame (const TestVideo *video, GstGpuDetection *const *detections, guint count)
{
  g_autoptr (TestImage) black = test_image_new (video);
  GstBuffer *buffer = test_image_pack (black, TEST_PACK_RANDOM);

  g_assert_true (
      gst_gpu_buffer_add_detections (buffer, detections, count, GST_GPU_OBJECT_META_ROI, NULL));
  return buffer;
}

static void
check (TestRig *rig, const TestVideo *video, GstBuffer *buffer, RefTrace *trace, int alpha)
{
  g_autoptr (TestImage) drawn = test_draw (rig, video, buffer);

  ref_assert_coverage (drawn, trace, alpha);
}

/* Translucent, since a path that crosses itself must be blended once. */
static void
test_lines (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpudraw color=0x90ffffff");

  for (guint round = 0; round < ROUNDS; round++) {
    TestVideo video =
        test_video (REF_TRACE_FORMAT, test_random_int (1, 150), test_random_int (1, 150));
    g_autoptr (RefTrace) trace = ref_trace_new (&video);
    int count = test_random_int (2, MOST_POINTS), width = test_random_int (1, round % 3 ? 4 : 40);
    double numbers[2 * MOST_POINTS];

    test_set_random_path (rig, "lines", &video, numbers, count);
    test_set (test_rig_element (rig), "line-width=%d", width);
    ref_trace_path (trace, numbers, count);
    ref_trace_stroke (trace, width);
    check (rig, &video, make_frame (&video, NULL, 0), trace, 0x90);
  }
}

static void
test_arrows_and_circles (void)
{
  g_autoptr (TestRig) rig = test_rig_new (DRAW
      " units=fraction line-width=2 "
      "arrows=\"<<0.1,0.1,0.1,0.5,0.4,0.5,0.4,0.5>>\" circles=\"<<0.7,0.5,0.2>,<0.3,0.9,0>>\"");
  TestVideo video = test_video (REF_TRACE_FORMAT, 200, 100);
  g_autoptr (RefTrace) trace = ref_trace_new (&video);
  double back = 80 - 12 * cos (G_PI / 6);

  ref_trace_path (trace, (double[]){ 20, 10, 20, 50, 80, 50 }, 3);
  ref_trace_path (trace, (double[]){ back, 44, 80, 50, back, 56 }, 3);
  ref_trace_path (trace, (double[]){ 60, 90, 60, 90 }, 2);
  cairo_new_sub_path (trace);
  cairo_arc (trace, 140, 50, 40, 0, 2 * G_PI);
  ref_trace_stroke (trace, 2);
  check (rig, &video, make_frame (&video, NULL, 0), trace, 255);
}

static void
test_far_ends (void)
{
  g_autoptr (TestRig) rig = test_rig_new (DRAW
      " line-width=3 lines=\"<<-1e9,-5e8,1e9,5e8>,<500,0,600,90>>\" circles=\"<<50,40,900>>\"");
  TestVideo video = test_video (REF_TRACE_FORMAT, 100, 80);
  g_autoptr (RefTrace) trace = ref_trace_new (&video);

  ref_trace_path (trace, (double[]){ -20, -10, 200, 100 }, 2);
  ref_trace_stroke (trace, 3);
  check (rig, &video, make_frame (&video, NULL, 0), trace, 255);
}

/* They lie on a circle, and the third and the last are not sure enough. */
static GstGpuDetection *
make_pose (int count, gfloat points[][3])
{
  GstGpuDetection *detection = gst_gpu_detection_new (10, 10, 140, 140, "person", 0.9);

  for (int i = 0; i < count; i++) {
    points[i][0] = (float) (75 + 60 * cos (2 * G_PI * i / count));
    points[i][1] = (float) (75 + 60 * sin (2 * G_PI * i / count));
    points[i][2] = i == 2 || i == count - 1 ? 0.25F : 0.3F;
  }
  g_assert_true (gst_gpu_detection_set_keypoints (detection, points[0], 3 * count, NULL));
  return detection;
}

static void
join (RefTrace *trace, const gfloat *from, const gfloat *to)
{
  if (from[2] >= 0.3F && to[2] >= 0.3F)
    ref_trace_path (trace, (double[]){ from[0], from[1], to[0], to[1] }, 2);
}

/* Lines and dots are blended one after the other, so each is checked alone. */
static void
check_pose (TestRig *rig, int count, const int (*pairs)[2], gsize n_pairs, double radius)
{
  TestVideo video = test_video (REF_TRACE_FORMAT, 150, 150);
  g_autoptr (RefTrace) trace = ref_trace_new (&video);
  gfloat points[KEYPOINTS][3];
  g_autoptr (GstGpuDetection) detection = make_pose (count, points);

  for (gsize i = 0; i < n_pairs; i++)
    join (trace, points[pairs[i][0]], points[pairs[i][1]]);
  ref_trace_stroke (trace, 2);
  for (int i = 0; i < count; i++)
    join (trace, points[i], points[i]);
  ref_trace_stroke (trace, 2 * radius);
  check (rig, &video, make_frame (&video, &detection, 1), trace, 255);
}

static void
test_poses (void)
{
  static const int own[][2] = { { 0, 1 }, { 1, 3 }, { 2, 3 } };
  g_autoptr (TestRig) rig = test_rig_new (DRAW);

  check_pose (rig, KEYPOINTS - 1, NULL, 0, 3);
  test_set (test_rig_element (rig), "keypoint-radius=0");
  check_pose (rig, KEYPOINTS, ref_coco_bones, G_N_ELEMENTS (ref_coco_bones), 0);
  test_set (test_rig_element (rig), "skeleton=\"0-1, 1-3,2-3,3-9\"");
  check_pose (rig, 5, own, G_N_ELEMENTS (own), 0);
  test_set (test_rig_element (rig), "skeleton=none keypoint-radius=4.5");
  check_pose (rig, KEYPOINTS, NULL, 0, 4.5);
}

/* Two tracks swap places in the list. A trail starts anew at a discontinuity. */
static void
test_trails (void)
{
  enum
  {
    FRAMES = 10,
    TRAIL = 3,
    BREAK = 7
  };
  g_autoptr (TestRig) rig = test_rig_new (DRAW " trail=%d", TRAIL);
  TestVideo video = test_video (REF_TRACE_FORMAT, 140, 100);
  double centres[2][FRAMES][2];

  for (int frame = 0; frame < FRAMES; frame++) {
    g_autoptr (RefTrace) trace = ref_trace_new (&video);
    g_autoptr (GPtrArray) objects =
        g_ptr_array_new_with_free_func ((GDestroyNotify) gst_gpu_detection_free);
    int first = MAX (frame - TRAIL, frame < BREAK ? 0 : BREAK);

    for (int i = 0; i < 2; i++) {
      int track = (i + frame) % 2;
      double x = 10 + 12 * frame, y = 50 * track + test_random_int (10, 40);
      GstGpuDetection *object = gst_gpu_detection_new (x - 5, y - 5, x + 5, y + 5, "car", 0.9);

      gst_gpu_detection_set_track (object, track);
      g_ptr_array_add (objects, object);
      centres[track][frame][0] = x, centres[track][frame][1] = y;
      if (first < frame)
        ref_trace_path (trace, centres[track][first], frame - first + 1);
    }
    ref_trace_stroke (trace, 2);

    GstBuffer *buffer = make_frame (&video, (GstGpuDetection **) objects->pdata, objects->len);
    if (frame == BREAK)
      GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
    test_context ("frame %d", frame);
    check (rig, &video, buffer, trace, 255);
  }
}

static void
test_one_launch (void)
{
  g_autoptr (TestRig) rig = test_rig_new (DRAW " lines=\"<<0,0,90,90>>\" circles=\"<<50,40,9>>\"");
  TestVideo video = test_video ("NV12", 150, 150);
  gfloat points[KEYPOINTS][3];
  g_autoptr (GstGpuDetection) pose = make_pose (KEYPOINTS, points);
  GstGpuDetection *poses[100];

  for (gsize i = 0; i < G_N_ELEMENTS (poses); i++)
    poses[i] = pose;
  test_image_free (test_draw (rig, &video, make_frame (&video, poses, G_N_ELEMENTS (poses))));
  g_assert_cmpuint (test_stats (test_rig_element (rig), "launches"), ==, 1);
}

static void
test_bad_properties (void)
{
  static const char *const bad[][2] = { { "lines", "<<1,2>>" },
    { "lines", "<<1,2,3,(double)nan>>" }, { "arrows", "<<1,2,3,4,5>>" }, { "circles", "<<1,2>>" },
    { "circles", "<<1,2,-3>>" }, { "circles", "<<1,2,70000>>" }, { "skeleton", "0-1,2" },
    { "skeleton", "0-1024" }, { "skeleton", "hand" } };
  TestVideo video = test_video ("RGB", 32, 32);

  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++) {
    g_autoptr (TestRig) rig = test_rig_new (DRAW);

    test_context ("%s=%s", bad[i][0], bad[i][1]);
    test_rig_set_input (rig, &video);
    test_set (test_rig_element (rig), "%s=\"%s\"", bad[i][0], bad[i][1]);
    test_rig_expect_error (rig, make_frame (&video, NULL, 0), bad[i][0]);
  }
}

TEST_MAIN ({ "lines", test_lines },
    { "arrows-and-circles", test_arrows_and_circles, TEST_EACH_BACKEND },
    { "far-ends", test_far_ends, TEST_EACH_BACKEND }, { "poses", test_poses, TEST_EACH_BACKEND },
    { "trails", test_trails, TEST_EACH_BACKEND },
    { "one-launch", test_one_launch, TEST_EACH_BACKEND },
    { "bad-properties", test_bad_properties, TEST_EACH_BACKEND })
