/* gpuwarp as an element: bad properties, calibration files, negotiation, metas and navigation.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "case.h"

#include <gst/gpu/gpu.h>

#define CAMERA "camera-matrix=<50,50,32,24> "
#define FILE_AT_128X96 \
  "image_width: 128\nimage_height: 96\nK: [100, 0, 64.5, 0, 104, 46.5, 0, 0, 1]\n"

static const RefWarp lens_at_64x48 = { .border = 0xff000000,
  .camera = { 50, 52, 32, 23 },
  .n_distortion = 4,
  .distortion = { -0.2, 0.05, 0.01, 0.02 } };

/* Runs a frame with the properties as they are, which @warp must describe. */
static void
assert_warps_as (TestRig *rig, const RefWarp *warp)
{
  WarpCase c = { test_video ("RGB", 64, 48), test_video ("RGB", 64, 48), *warp };
  g_autoptr (TestImage) image = test_image_new_random (&c.input);
  g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
  warp_case_assert (&c, image, actual);
}

static void
test_bad_numbers (void)
{
  static const char *const rows[][2] = {
    { "matrix=<1,2,3,2,4,6>", "matrix is singular" },
    { "matrix=<0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9>", "matrix is singular" },
    { "matrix=<1,0,0,0,1,0,0,0,0> inverse=true", "matrix is singular" },
    { "matrix=<1,0,(double)nan,0,1,0>", "matrix must be finite" },
    { "matrix=<1,0,left,0,1,0>", "matrix must be finite" },
    { "matrix=<1,0,0,1>", "matrix must be 6 or 9" },
    { "matrix=<1,0,1e30,0,1,0>", "matrix" },
    { "matrix=<1,0,0,0,1,0,0,2,-47>", "horizon" },
    { "matrix=<1,0,0,0,1,0> angle=5", "angle and matrix" },
    { "angle=inf", "angle" },
    { "zoom=0", "zoom" },
    { "fisheye-focus=11", "fisheye-focus" },
    { CAMERA "fisheye-focus=1", "fisheye-focus" },
    { "camera-matrix=<0,50,32,24>", "camera-matrix" },
    { "camera-matrix=<50,0,32,0,50,24,0,0,1>", "camera-matrix" },
    { "distortion=<0.1,0,0,0>", "distortion needs" },
    { "lens-model=fisheye", "lens-model" },
    { CAMERA "distortion=<0.1,0>", "distortion" },
    { CAMERA "distortion=<0.1,0,0,0,0,0.1>", "distortion" },
    { CAMERA "distortion=<0.1,0,0,0,0.1> lens-model=fisheye", "distortion" },
    { CAMERA "distortion=<1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0>", "distortion" },
    { "calibration-file=/no/such/%s.yaml", "calibration-file /no/such/%s.yaml" },
  };
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  TestVideo video = test_video ("RGB", 64, 48);

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    warp_case_check (rig, &(WarpCase){ video, video, { .border = 0xff000000, .zoom = 1.25 } });
    test_context ("%s", rows[i][0]);
    test_set (test_rig_element (rig), "%s", rows[i][0]);
    test_rig_expect_error (rig, test_frame_new_random (&video, TEST_PACK_DEFAULT), rows[i][1]);
  }
}

static void
test_calibration_file (void)
{
  g_autoptr (TestFile) fisheye = test_file_new (
      FILE_AT_128X96 "D: [-0.2, 0.05, 0.01, 0.02, 0]\ndistortion_model: equidistant\n", -1);
  g_autoptr (TestFile) unnamed = test_file_new (FILE_AT_128X96 "D: [-0.2, 0.05, 0.01, 0.02]\n", -1);
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  GstElement *element = test_rig_element (rig);
  RefWarp warp = lens_at_64x48;
  GstGpuLensModel model;

  g_object_set (element, "calibration-file", fisheye, NULL);
  g_object_get (element, "lens-model", &model, NULL);
  g_assert_cmpint (model, ==, GST_GPU_LENS_MODEL_FISHEYE);
  warp.fisheye = TRUE;
  assert_warps_as (rig, &warp);
  g_assert_cmpuint (test_count_warnings (rig->bin, ""), ==, 0);

  /* Four coefficients suit both models. The last file's does not carry over. */
  g_object_set (element, "calibration-file", unnamed, NULL);
  assert_warps_as (rig, &lens_at_64x48);
  test_set (element, "zoom=1");
  assert_warps_as (rig, &lens_at_64x48);
  g_assert_cmpuint (test_count_warnings (rig->bin, "lens-model"), ==, 1);
  g_object_set (
      element, "lens-model", GST_GPU_LENS_MODEL_FISHEYE, "calibration-file", unnamed, NULL);
  assert_warps_as (rig, &warp);

  /* A camera matrix that is set afterwards is in the frame's pixels. */
  test_set (element, "lens-model=pinhole camera-matrix=<50,52,32,23>");
  assert_warps_as (rig, &lens_at_64x48);
  g_object_set (element, "calibration-file", NULL, NULL);
  assert_warps_as (rig, &(RefWarp){ 0 });

  g_autoptr (TestFile) misspelled =
      test_file_new (FILE_AT_128X96 "distortion_model: plumb_bob\ndistorsion: [1, 0, 0, 0]\n", -1);
  g_object_set (element, "calibration-file", misspelled, NULL);
  assert_warps_as (rig, &(RefWarp){ 0 });
  g_assert_cmpuint (test_count_warnings (rig->bin, "no distortion coefficients"), ==, 1);

  g_autoptr (TestFile) unknown =
      test_file_new (FILE_AT_128X96 "D: [0.1, 0, 0, 0]\ndistortion_model: double_sphere\n", -1);
  g_object_set (element, "calibration-file", unknown, NULL);
  TestVideo video = test_video ("RGB", 64, 48);
  test_rig_expect_error (rig, test_frame_new_random (&video, TEST_PACK_DEFAULT), "double_sphere");

  TestVideo wide = test_video ("RGB", 64, 36);
  g_object_set (element, "calibration-file", fisheye, NULL);
  test_rig_set_input (rig, &wide);
  test_rig_expect_error (
      rig, test_frame_new_random (&wide, TEST_PACK_DEFAULT), "another aspect ratio");
  test_rig_expect_error (rig, test_frame_new_random (&wide, TEST_PACK_DEFAULT), fisheye);
}

static void
test_prefers_input_and_passes_through (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  GstElement *element = test_rig_element (rig);

  assert_warps_as (rig, &(RefWarp){ 0 });
  g_assert_cmpuint (test_stats (element, "launches"), ==, 0);
  test_set (element, "angle=90");
  assert_warps_as (rig, &(RefWarp){ .border = 0xff000000, .angle = 90 });
  g_assert_cmpuint (test_stats (element, "launches"), ==, 1);
  test_set (element, "angle=0");
  assert_warps_as (rig, &(RefWarp){ 0 });
  g_assert_cmpuint (test_stats (element, "launches"), ==, 1);
}

static void
test_new_matrix_allocates_nothing (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  GstElement *element = test_rig_element (rig);
  guint64 allocations = 0;

  for (int i = 0; i < 40; i++) {
    test_set (element, "matrix=<1,0,%d,0,1,0>", i - 30);
    assert_warps_as (
        rig, &(RefWarp){ .border = 0xff000000, .n_matrix = 6, .matrix = { 1, 0, i - 30, 0, 1 } });
    if (i == 20)
      allocations = test_stats (element, "allocations");
  }
  g_assert_cmpuint (test_stats (element, "allocations"), ==, allocations);
  g_assert_cmpuint (test_stats (element, "launches"), ==, 40);
}

/* The bounds of the output's pixels that show @box, or FALSE if there are none. */
static gboolean
find_shown (const WarpCase *c, const RefRect *box, int bounds[4])
{
  memcpy (bounds, (int[]){ G_MAXINT, G_MAXINT, 0, 0 }, 4 * sizeof *bounds);
  for (int y = 0; y < c->output.height; y++)
    for (int x = 0; x < c->output.width; x++) {
      double p[2] = { x, y };
      if (!ref_warp_position (&c->input, &c->output, &c->warp, p) ||
          fabs (p[0] + 0.5 - box->x - box->width / 2.0) > box->width / 2.0 ||
          fabs (p[1] + 0.5 - box->y - box->height / 2.0) > box->height / 2.0)
        continue;
      bounds[0] = MIN (bounds[0], x);
      bounds[1] = MIN (bounds[1], y);
      bounds[2] = MAX (bounds[2], x + 1);
      bounds[3] = MAX (bounds[3], y + 1);
    }
  return bounds[2] > 0;
}

/* clang-format off */
static const RefWarp moving_warps[] = {
  { .angle = 30 },
  { .n_matrix = 9, .matrix = { 0.9, 0.2, -5, -0.1, 1.1, 8, 0.001, 0.002, 1 } },
  { .camera = { 90, 92, 81, 58 }, .n_distortion = 5, .distortion = { -0.3, 0.1, 0.01, -0.01 } },
  { .camera = { 60, 60, 78, 61 }, .fisheye = TRUE, .n_distortion = 4, .distortion = { 0.03 },
    .zoom = 0.6, .angle = -10 },
  { .focus = 1.5 },
  { .focus = -1.5 },
};
/* clang-format on */

static void
test_objects_follow (void)
{
  /* The first one's edges bulge, and the last is outside. */
  static const RefRect boxes[] = { { 50, 30, 65, 55 }, { 35, 40, 20, 15 }, { 500, 400, 9, 9 } };
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  WarpCase c = { test_video ("NV12", 160, 120), test_video ("NV12", 160, 120) };

  for (guint i = 0; i < G_N_ELEMENTS (moving_warps); i++) {
    GstBuffer *input = test_frame_new_random (&c.input, TEST_PACK_DEFAULT);
    for (int k = 0; k < 3; k++)
      gst_buffer_add_video_region_of_interest_meta (
          input, "car", boxes[k].x, boxes[k].y, boxes[k].width, boxes[k].height)
          ->id = k;
    c.warp = moving_warps[i];
    warp_case_prepare (rig, &c);
    g_autoptr (GstBuffer) output = test_rig_process (rig, input);

    for (int k = 0; k < 3; k++) {
      GstVideoRegionOfInterestMeta *box =
          gst_buffer_get_video_region_of_interest_meta_id (output, k);
      int bounds[4];
      g_assert_cmpint (find_shown (&c, &boxes[k], bounds), ==, k < 2);
      g_assert_cmpint (box != NULL, ==, k < 2);
      if (!box)
        continue;
      const guint moved[] = { box->x, box->y, box->x + box->w, box->y + box->h };
      for (int side = 0; side < 4; side++)
        g_assert_cmpint (ABS ((int) moved[side] - bounds[side]), <=, 1);
    }
  }
}

/* The lenses reach about 63 pixels from the centre. The boxes end before that, cross it at a side
 * and at a corner, hold the whole circle, and lie beyond it. */
static void
test_objects_at_the_turn (void)
{
  static const RefRect boxes[] = { { 100, 30, 20, 30 }, { 120, 40, 35, 30 }, { 100, 5, 30, 35 },
    { 10, 0, 145, 120 }, { 145, 95, 14, 20 } };
  static const double distortions[][4] = { { -0.3 }, { -0.3, 0.03, 0.002, -0.003 }, { -0.3 } };
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  WarpCase c = { test_video ("NV12", 160, 120), test_video ("NV12", 160, 120) };

  for (guint i = 0; i < G_N_ELEMENTS (distortions); i++) {
    GstBuffer *input = test_frame_new_random (&c.input, TEST_PACK_DEFAULT);
    for (guint k = 0; k < G_N_ELEMENTS (boxes); k++)
      gst_buffer_add_video_region_of_interest_meta (
          input, "face", boxes[k].x, boxes[k].y, boxes[k].width, boxes[k].height)
          ->id = (int) k;
    c.warp = (RefWarp){
      .camera = { 88, 88, 80, 60 }, .fisheye = i == 2, .n_distortion = 4, .zoom = i < 2 ? 0.5 : 0.3
    };
    memcpy (c.warp.distortion, distortions[i], sizeof distortions[i]);
    warp_case_prepare (rig, &c);
    g_autoptr (GstBuffer) output = test_rig_process (rig, input);

    for (guint k = 0; k < G_N_ELEMENTS (boxes); k++) {
      GstVideoRegionOfInterestMeta *box =
          gst_buffer_get_video_region_of_interest_meta_id (output, (int) k);
      int bounds[4];
      test_context ("lens %u, box %u", i, k);
      g_assert_cmpint (find_shown (&c, &boxes[k], bounds), ==, k < 4);
      g_assert_cmpint (box != NULL, ==, k < 4);
      if (!box)
        continue;
      /* It covers all that shows. A sharp tip may pass between the pixels' centres. */
      const int spare[] = { bounds[0] - (int) box->x, bounds[1] - (int) box->y,
        (int) (box->x + box->w) - bounds[2], (int) (box->y + box->h) - bounds[3] };
      for (int side = 0; side < 4; side++)
        test_assert (spare[side] >= 0 && spare[side] <= 3, "side %d by %d", side, spare[side]);
    }
  }
}

static void
test_objects_at_the_horizon (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp matrix=<8,32,-512,0,32,-216,0,1,-8>");
  TestVideo video = test_video ("RGBA", 64, 64);
  GstBuffer *input = test_frame_new_random (&video, TEST_PACK_DEFAULT);

  gst_buffer_add_video_region_of_interest_meta (input, "sky", 24, 0, 16, 6)->id = 0;
  gst_buffer_add_video_region_of_interest_meta (input, "road", 24, 0, 16, 48)->id = 1;
  test_rig_set_input (rig, &video);
  g_autoptr (GstBuffer) output = test_rig_process (rig, input);
  GstVideoRegionOfInterestMeta *road = gst_buffer_get_video_region_of_interest_meta_id (output, 1);
  g_assert_null (gst_buffer_get_video_region_of_interest_meta_id (output, 0));
  g_assert_nonnull (road);
  /* Row 47.5 goes to 32 + 40 / 39.5, and the rows nearer the horizon go on to the bottom. */
  g_assert_cmpuint (road->y, ==, 33);
  g_assert_cmpuint (road->y + road->h, ==, 64);
}

/* Navigation follows the lens, and the geometry meta leaves it out. */
static void
test_navigation_and_geometry (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp");
  WarpCase c = { test_video ("RGBA", 170, 130), test_video ("RGBA", 120, 90) };

  for (guint i = 0; i < G_N_ELEMENTS (moving_warps); i++) {
    GstBuffer *input = test_frame_new_random (&c.input, TEST_PACK_DEFAULT);
    test_frame_crop (input, 7, 4, 160, 120);
    c.warp = moving_warps[i];
    c.warp.crop = (RefRect){ 7, 4, 160, 120 };
    warp_case_prepare (rig, &c);
    g_autoptr (GstBuffer) output = test_rig_process (rig, input);

    double point[2] = { 30.5, 70.5 }, bent[2] = { 30, 70 }, straight[2] = { 30, 70 }, m[9];
    test_rig_navigate (rig, &point[0], &point[1]);
    g_assert_true (ref_warp_position (&c.input, &c.output, &c.warp, bent));
    g_assert_cmpfloat_with_epsilon (point[0], bent[0] + 0.5, 1e-6);
    g_assert_cmpfloat_with_epsilon (point[1], bent[1] + 0.5, 1e-6);

    int width, height;
    c.warp.fisheye = FALSE;
    c.warp.focus = 0;
    memset (c.warp.distortion, 0, sizeof c.warp.distortion);
    g_assert_true (ref_warp_position (&c.input, &c.output, &c.warp, straight));
    g_assert_true (gst_gpu_buffer_get_geometry (output, &width, &height, m));
    g_assert_true (width == 170 && height == 130);
    double x = straight[0] + 7.5, y = straight[1] + 4.5, w = m[6] * x + m[7] * y + m[8];
    g_assert_cmpfloat_with_epsilon ((m[0] * x + m[1] * y + m[2]) / w, 30.5, 1e-6);
    g_assert_cmpfloat_with_epsilon ((m[3] * x + m[4] * y + m[5]) / w, 70.5, 1e-6);
  }
}

TEST_MAIN ({ "bad-numbers", test_bad_numbers }, { "calibration-file", test_calibration_file },
    { "prefers-input-and-passes-through", test_prefers_input_and_passes_through },
    { "new-matrix-allocates-nothing", test_new_matrix_allocates_nothing },
    { "objects-follow", test_objects_follow, TEST_EACH_BACKEND },
    { "objects-at-the-turn", test_objects_at_the_turn, TEST_EACH_BACKEND },
    { "objects-at-the-horizon", test_objects_at_the_horizon, TEST_EACH_BACKEND },
    { "navigation-and-geometry", test_navigation_and_geometry, TEST_EACH_BACKEND })
