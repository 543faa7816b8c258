/* Each tool's calibration file through gpuwarp: where its output reads, and what it says.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "case.h"

#define K "[400, 0, 320, 0, 400, 240, 0, 0, 1]"
#define D "[-0.3, 0.1, 0, 0, 0]"
#define OTHER_K "[380, 0, 310, 0, 384, 250, 0, 0, 1]"
#define OTHER_D "[-0.1, 0.02, 0.001, -0.002, 0.005]"
#define P "[340, 0, 320, 0, 0, 340, 240, 0, 0, 0, 1, 0]"
#define OTHER_P "[350, 0, 330, -42, 0, 352, 236, 0, 0, 0, 1, 0]"
#define R "[0.99875, 0, 0.04998, 0.002, 0.9992, -0.03994, -0.04994, 0.03999, 0.99795]"
#define IDENTITY "[1, 0, 0, 0, 1, 0, 0, 0, 1]"
#define SIZE "width: 640\nheight: 480\n"
#define MESSAGE SIZE "distortion_model: plumb_bob\nK: " K "\nD: " D "\n"
#define WINDOW "roi: {x_offset: 160, y_offset: 120, height: 240, width: 320, do_rectify: false}\n"
#define INI(name, rest) \
  "# oST version 5.0 parameters\n\n[image]\n\nwidth\n640\n\nheight\n480\n\n[" name "]\n\n" rest
#define FIRST_INI \
  "camera matrix\n400.0 0 320\n0 400 240\n0 0 1\n\ndistortion\n-0.3 0.1 0 0 0\n\nrectification\n" \
  "1 0 0\n0 1 0\n0 0 1\n\nprojection\n340 0 320 0\n0 340 240 0\n0 0 1 0\n"
#define COLMAP \
  "# Camera list with one line of data per camera:\n#   CAMERA_ID, MODEL, WIDTH, HEIGHT, " \
  "PARAMS[]\n"

/* In the pixels of the calibrated frame. */
typedef struct
{
  double k[4], d[8];
  gboolean fisheye;
  /* Zeros leave the camera as it is. */
  double p[4], r[9];
} Camera;

#define FIRST \
  { 400, 400, 320, 240 }, { -0.3, 0.1 }
#define OTHER \
  { 380, 384, 310, 250 }, { -0.1, 0.02, 0.001, -0.002, 0.005 }

static const Camera first = { FIRST }, other = { OTHER }, ideal = { { 400, 400, 320, 240 } };
static const Camera projected = { FIRST, .p = { 340, 340, 320, 240 } };
static const Camera fisheye = { { 400, 400, 320, 240 }, { -0.3, 0.1, 0.02, -0.01 }, TRUE };
static const Camera rational = { { 400, 400, 320, 240 },
  { 0.6, -0.2, 0.001, -0.002, 0.03, 0.9, -0.1, 0.02 } };
static const Camera turned = { OTHER, .p = { 350, 352, 330, 236 },
  .r = { 0.99875, 0, 0.04998, 0.002, 0.9992, -0.03994, -0.04994, 0.03999, 0.99795 } };

typedef struct
{
  const char *file, *properties;
  /* NULL if it is refused. */
  const Camera *camera;
  /* Words of the error or of the only warning; NULL if nothing is said. */
  const char *words;
  /* The frames' size, and what they show of the calibrated 640x480; zeros for 160x120 and all. */
  int size[2], part[4];
} Row;

/* OpenCV's initUndistortRectifyMap. A rotation's inverse is its transpose. */
static void
find_source (const Camera *camera, double point[2])
{
  const double *p = camera->p[0] ? camera->p : camera->k, *d = camera->d, *r = camera->r;
  double x = (point[0] - p[2]) / p[0], y = (point[1] - p[3]) / p[1];

  if (r[0]) {
    double w = r[2] * x + r[5] * y + r[8], u = (r[0] * x + r[3] * y + r[6]) / w;

    y = (r[1] * x + r[4] * y + r[7]) / w;
    x = u;
  }

  double q = x * x + y * y, t = atan (sqrt (q)), s = t * t, gain, dx = 0, dy = 0;
  if (camera->fisheye) {
    gain = q > 0 ? t * (1 + s * (d[0] + s * (d[1] + s * (d[2] + s * d[3])))) / sqrt (q) : 1;
  } else {
    gain = (1 + q * (d[0] + q * (d[1] + q * d[4]))) / (1 + q * (d[5] + q * (d[6] + q * d[7])));
    dx = 2 * d[2] * x * y + d[3] * (q + 2 * x * x);
    dy = d[2] * (q + 2 * y * y) + 2 * d[3] * x * y;
  }
  point[0] = camera->k[0] * (x * gain + dx) + camera->k[2];
  point[1] = camera->k[1] * (y * gain + dy) + camera->k[3];
}

/* The input holds its own coordinates, so that the output is the map. */
static TestImage *
run_map (TestRig *rig, int width, int height)
{
  TestVideo video = test_video ("RGB_F32LE", width, height);
  g_autoptr (TestImage) image = test_image_new (&video);

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      *test_image_at (image, 0, x, y) = x;
      *test_image_at (image, 1, x, y) = y;
    }
  return test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
}

static void
assert_map (TestRig *rig, const Row *row)
{
  const int *size = row->size[0] ? row->size : (const int[]){ 160, 120 };
  const int *part = row->part[2] ? row->part : (const int[]){ 0, 0, 640, 480 };
  g_autoptr (TestImage) map = run_map (rig, size[0], size[1]);
  int checked = 0;

  for (int i = 0; i < 64; i++) {
    const int pixel[2] = { i % 8 * (size[0] - 1) / 7, i / 8 * (size[1] - 1) / 7 };
    double point[2];

    for (int a = 0; a < 2; a++)
      point[a] = (pixel[a] + 0.5) * part[2 + a] / size[a] - 0.5 + part[a];
    find_source (row->camera, point);
    for (int a = 0; a < 2; a++)
      point[a] = (point[a] - part[a] + 0.5) * size[a] / part[2 + a] - 0.5;
    if (MIN (point[0], point[1]) < 0.1 || point[0] > size[0] - 1.1 || point[1] > size[1] - 1.1)
      continue;
    for (int a = 0; a < 2; a++)
      g_assert_cmpfloat_with_epsilon (*test_image_at (map, a, pixel[0], pixel[1]), point[a], 0.01);
    checked++;
  }
  g_assert_cmpint (checked, >=, 30);
}

static void
check_row (const Row *row, const char *text, gboolean file_first)
{
  g_autoptr (TestFile) file = test_file_new (text, -1);
  g_autoptr (TestRig) rig = file_first
      ? test_rig_new ("gpuwarp calibration-file=%s %s", file, row->properties)
      : test_rig_new ("gpuwarp %s calibration-file=%s", row->properties, file);

  if (!row->camera) {
    TestVideo video = test_video ("RGB", 64, 48);

    test_rig_set_input (rig, &video);
    test_rig_expect_error (rig, test_frame_new_numbered (&video, 0), row->words);
    return;
  }
  assert_map (rig, row);
  assert_map (rig, row);
  g_assert_cmpuint (test_count_warnings (rig->bin, row->words ? row->words : ""), ==, !!row->words);
}

/* As it is, and as Windows saves it, with the properties set in the other order. */
static void
check_rows (const Row *rows, gsize count)
{
  /* Keeps the device open. */
  g_autoptr (TestRig) keeper = test_rig_new ("gpuwarp zoom=2");

  test_image_free (run_map (keeper, 8, 8));
  for (const Row *row = rows; row < rows + count; row++) {
    g_autoptr (GString) windows = g_string_new (row->file);

    test_context ("%s with\n%s", row->properties, row->file);
    check_row (row, row->file, TRUE);
    g_string_replace (windows, "\n", " \r\n", 0);
    check_row (row, g_string_prepend (windows, "\xef\xbb\xbf")->str, FALSE);
  }
}

#define CHECK_ROWS(...) \
  const Row rows[] = { __VA_ARGS__ }; \
  check_rows (rows, G_N_ELEMENTS (rows))

static void
assert_reads (const char *text, const char *properties, int width, double x, double y)
{
  g_autoptr (TestFile) file = test_file_new (text, -1);
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp calibration-file=%s %s", file, properties);
  g_autoptr (TestImage) map = run_map (rig, width, width * 3 / 4);

  g_assert_cmpfloat_with_epsilon (*test_image_at (map, 0, 40, 40), x, 0.06);
  g_assert_cmpfloat_with_epsilon (*test_image_at (map, 1, 40, 40), y, 0.06);
}

/* clang-format off */
static void
test_ros_projection (void)
{
  static const Camera zoomed = { FIRST, .p = { 680, 680, 320, 240 } };
  static const Camera straight = { { 400, 400, 320, 240 }, .p = { 700, 704, 330, 236 } };

  CHECK_ROWS (
    { MESSAGE "R: " IDENTITY "\nP: " P "\n", "", &first, "P is not applied without rectify=true" },
    { MESSAGE "R: " IDENTITY "\nP: " P "\n", "rectify=true", &projected },
    { MESSAGE "P: " P "\n", "rectify=true zoom=2", &zoomed },
    { SIZE "K: " K "\nD: [0, 0, 0, 0, 0]\nP: " OTHER_P "\n", "rectify=true zoom=2", &straight },
    { SIZE "K: " OTHER_K "\nD: " OTHER_D "\nrectification_matrix: {rows: 3, cols: 3, data: " R "}\n"
      "projection_matrix: {rows: 3, cols: 4, data: " OTHER_P "}\n", "rectify=true", &turned },
    { MESSAGE "rectification_matrix: " R "\n", "", &first, "rectification_matrix is not" },
    { MESSAGE "new_camera_matrix: [340, 0, 320, 0, 340, 240, 0, 0, 1]\n", "rectify=true", &projected },
    /* Nothing to apply, and poses. */
    { MESSAGE "R: " IDENTITY "\nP: [400, 0, 320, -40, 0, 400, 240, 0, 0, 0, 1, 0]\n", "", &first },
    { MESSAGE "R: [0, 0, 0, 0, 0, 0, 0, 0, 0]\nP: []\n", "", &first },
    { MESSAGE "R: " R "\nT: [0.1, 0, 0]\nviews: [{R: " R "}]\n", "", &first },
    { MESSAGE, "rectify=true", &first, "has no rectification_matrix" },
    { MESSAGE "P: [1, 2, 3]\n", "", &first, "P is not of the form" },
    { MESSAGE "P: [1, 2, 3]\n", "rectify=true", NULL, "P is not of the form" },
    { MESSAGE "R: " K "\nP: " P "\n", "rectify=true", NULL, "R is not" });
  assert_reads (MESSAGE "P: " P "\n", "", 640, 86.8, 73.4);
  assert_reads (MESSAGE "P: " P "\n", "rectify=true", 640, 57.2, 52.3);
}

static void
test_ros_window (void)
{
  CHECK_ROWS (
    { MESSAGE WINDOW, "", &first, NULL, { 320, 240 }, { 160, 120, 320, 240 } },
    { MESSAGE WINDOW "binning_x: 2\nbinning_y: 2\n", "", &first, NULL, { 0 }, { 160, 120, 320, 240 } },
    { MESSAGE "binning_x: 4\nbinning_y: 8\n", "", &first, NULL, { 160, 60 } },
    { MESSAGE "P: " P "\nroi: {x_offset: 200, y_offset: 150, width: 200, height: 100}\n",
      "rectify=true", &projected, NULL, { 200, 100 }, { 200, 150, 200, 100 } },
    { MESSAGE "binning_x: 0\nroi: {x_offset: 0, y_offset: 0, height: 0, width: 0}\n", "", &first },
    { MESSAGE "roi: {x_offset: 0, y_offset: 0, height: 480, width: 640}\n", "", &first },
    { MESSAGE WINDOW, "", &first, "roi of 320x240 is not applied", { 640, 480 } },
    { MESSAGE "roi: {x_offset: 600, y_offset: 0, height: 240, width: 320}\n", "", &first, "roi is not" },
    { MESSAGE "roi: [12, 9, 600, 440]\n", "", &first, "roi is not applied" });
  assert_reads (MESSAGE WINDOW, "", 320, 44.5, 43.0);
}

#define KALIBR \
  "cam0:\n  camera_model: pinhole\n  intrinsics: [400, 400, 320, 240]\n  distortion_model: equidistant\n" \
  "  distortion_coeffs: [-0.3, 0.1, 0.02, -0.01]\n  resolution: [640, 480]\n" \
  "cam1:\n  T_cn_cnm1: [[1, 0, 0, 0.1], [0, 1, 0, 0]]\n  intrinsics: [380, 384, 310, 250]\n" \
  "  distortion_model: radtan\n  distortion_coeffs: " OTHER_D "\n  resolution: [640, 480]\n"
#define STEREO SIZE "M1: " K "\nD1: " D "\nM2: " OTHER_K "\nD2: " OTHER_D "\nR: " R "\nT: [-0.1, 0, 0]\n"
#define RECTIFIED STEREO "R1: " IDENTITY "\nR2: " R "\nP1: " P "\nP2: " OTHER_P "\n"

static void
test_two_cameras (void)
{
  CHECK_ROWS (
    { KALIBR, "", NULL, "cam0, cam1; set camera" },
    { KALIBR, "camera=cam0", &fisheye }, { KALIBR, "camera=CAM1", &other }, { KALIBR, "camera=1", &other },
    { KALIBR, "camera=2", NULL, "cam0, cam1" }, { KALIBR, "camera=left", NULL, "cam0, cam1" },
    { STEREO, "", NULL, "M1, M2" }, { STEREO, "camera=0", &first }, { STEREO, "camera=M2", &other },
    { RECTIFIED, "camera=1", &other, "R2 and P2 are not applied" },
    { RECTIFIED, "camera=1 rectify=true", &turned }, { RECTIFIED, "rectify=true camera=M1", &projected },
    { SIZE "cameraMatrixL: " K "\ndist_left: " D "\ncameraMatrixR: " OTHER_K "\nright_dist: " OTHER_D "\n",
      "camera=right", &other },
    { "LEFT.K: " K "\nLEFT.D: " D "\nRIGHT.width: 640\nRIGHT.height: 480\nRIGHT.K: " OTHER_K
      "\nRIGHT.D: " OTHER_D "\nRIGHT.R: " R "\nRIGHT.P: " OTHER_P "\n", "camera=right rectify=true", &turned },
    { "{\"size\": 2, \"resolution\": [640, 480], \"cameras\": [{\"name\": \"gate\", \"K\": " K ", \"D\": " D "},\n"
      "{\"name\": \"yard\", \"K\": " OTHER_K ", \"D\": " OTHER_D "}]}", "camera=yard", &other },
    /* One camera never borrows another's coefficients. */
    { SIZE "a: {K: " K "}\nb: {K: " OTHER_K ", D: " OTHER_D "}\n", "camera=a", &ideal, "no distortion" },
    { SIZE "a: {K: " K ", D: " D "}\nb: {K: " K ", D: " D "}\n", "", &first, "a, b; set camera" },
    { MESSAGE "camera_name: gate\n", "camera=gate", &first }, { MESSAGE, "camera=0", &first },
    { MESSAGE "camera_name: gate\n", "camera=yard", NULL, "gate" });
}

static void
test_scalar_keys (void)
{
  CHECK_ROWS (
    { SIZE "fx: 400\nfy: 400\ncx: 320\ncy: 240\nk1: -0.3\nk2: 0.1\np1: 0\np2: 0\n", "", &first },
    { "{\"width\": 640, \"height\": 480, \"intrinsics\": {\"fx\": 380, \"fy\": 384, \"cx\": 310, \"cy\": 250},\n"
      "\"distortion\": {\"k1\": -0.1, \"k2\": 0.02, \"k3\": 0.005, \"p1\": 0.001, \"p2\": -0.002}}", "", &other },
    { "%YAML:1.0\nCamera.type: \"PinHole\"\nCamera.fx: 400\nCamera.fy: 400\nCamera.cx: 320\nCamera.cy: 240\n"
      "Camera.k1: -0.3\nCamera.k2: 0.1\nCamera.p1: 0\nCamera.p2: 0\nCamera.width: 640\nCamera.height: 480\n"
      "Camera.fps: 30\nViewer.ViewpointF: 500\n", "", &first },
    { "Camera.type: KannalaBrandt8\nCamera1.fx: 1\nCamera2.fx: 400\nCamera2.fy: 400\nCamera2.cx: 320\n"
      "Camera2.cy: 240\nCamera2.k1: -0.3\nCamera2.k2: 0.1\nCamera2.k3: 0.02\nCamera2.k4: -0.01\n"
      "Camera.width: 640\nCamera.height: 480\n", "camera=Camera2", &fisheye },
    { "model_type: PINHOLE\nimage_width: 640\nimage_height: 480\n"
      "distortion_parameters: {k1: -0.3, k2: 0.1, p1: 0, p2: 0}\n"
      "projection_parameters: {fx: 400, fy: 400, cx: 320, cy: 240}\n", "", &first },
    { "<camera><width>640</width><height>480</height><fx>400</fx><fy>400</fy><cx>320</cx><cy>240</cy>"
      "<k1>0.6</k1><k2>-0.2</k2><k3>0.03</k3><k4>0.9</k4><k5>-0.1</k5><k6>0.02</k6><p1>0.001</p1>"
      "<p2>-0.002</p2></camera>", "", &rational },
    { SIZE "fx: 400\nfy: 400\nppx: 320\nppy: 240\ncoeffs: " D "\n", "", &first },
    { "w=640\nh = 480\nfx=400\nfy=400\ncx=320\ncy=240\ndist = " D "\n", "", &first },
    { SIZE "K: " K "\nD: {k1: -0.3, k2: 0.1, k3: 0.02, k4: -0.01}\n", "", &fisheye },
    { "fx: 400\ncx: 320\ncy: 240\n", "", NULL, "fy is missing" },
    { "fx: 400,5\nfy: 400\ncx: 320\ncy: 240\n", "", NULL, "with a point" },
    { "fx: 0.6\nfy: 0.8\ncx: 0.5\ncy: 0.5\n", "", NULL, "not pixels" },
    { "model: fisheye\nfx: 400\nfy: 400\ncx: 320\ncy: 240\np1: 0.1\n", "", NULL, "has no p1" });
}

static void
test_opencv_yaml (void)
{
  CHECK_ROWS (
    { "%YAML:1.0\n" SIZE "K: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n   data:" K "\nD: " D "\n",
      "", &first },
    { "%YAML:1.0\nimage_size:{ width:640, height:480 }\nurl: http://a:1/b\nK:!!opencv-matrix\n  rows:3\n"
      "  cols:3\n  data:[400, 0, 320,\n    0, 400, 240, 0, 0, 1]\nD:" D "\n", "", &first },
    { MESSAGE "note: taken at\n  gate:4\n", "", &first });
}

static void
test_other_tools (void)
{
  CHECK_ROWS (
    { INI ("gate", FIRST_INI), "", &first, "projection is not applied" },
    { "[image]\nwidth 640\nheight 480\n[gate]\n" FIRST_INI, "rectify=true", &projected },
    { "D = " D "\nNone\n" INI ("narrow_stereo/left", FIRST_INI) INI ("narrow_stereo/right",
      "camera matrix\n380 0 310\n0 384 250\n0 0 1\ndistortion\n-0.1 0.02 0.001 -0.002 0.005\n"),
      "camera=right", &other },
    { "[LEFT_CAM]\nfx=1\n[RIGHT_CAM]\nwidth=640\nheight=480\nfx=400\nfy=400\ncx=320\ncy=240\nk1=-0.3\n"
      "k2=0.1\np1=0\n", "camera=1", &first },
    { COLMAP "1 RADIAL 640 480 400 320.5 240.5 -0.3 0.1\n", "", &first },
    { "7 SIMPLE_PINHOLE 640 480 400 320.5 240.5\n", "", &ideal },
    { COLMAP "1 OPENCV_FISHEYE 640 480 400 400 320.5 240.5 -0.3 0.1 0.02 -0.01\n", "", &fisheye },
    { COLMAP "1 FOV 640 480 1 1 1 1 1\n2 FULL_OPENCV 640 480 400 400 320.5 240.5 0.6 -0.2 0.001 -0.002 "
      "0.03 0.9 -0.1 0.02\n", "camera=2", &rational },
    { COLMAP "1 THIN_PRISM_FISHEYE 640 480 1 1 1 1 1 1 1 1 1 1 1 1\n", "", NULL, "COLMAP's THIN_PRISM_FISHEYE" },
    { COLMAP "1 PINHOLE 640 480 400 320 240\n", "", NULL, "line 3 of COLMAP's" },
    { "{\"height\": 480, \"intrinsic_matrix\": [400, 0, 0, 0, 400, 0, 320, 240, 1], \"width\": 640,\n"
      "\"P\": " P "}", "rectify=true zoom=2",
      &(const Camera){ { 400, 400, 320, 240 }, .p = { 680, 680, 320, 240 } }, "no distortion" },
    { "{\"IntrinsicMatrix\": [[400, 0, 0], [0, 400, 0], [321, 241, 1]]}", "", NULL, "transposed" });
}

static void
test_nothing_is_dropped_silently (void)
{
  CHECK_ROWS (
    { MESSAGE "xi: 1.2\n", "", &first, "xi is not applied" },
    { MESSAGE "k3: 0.05\n", "", &first, "k3 is not applied" },
    { MESSAGE "M2: " OTHER_K "\n", "", &first, "M2 is not applied" },
    { MESSAGE "Camera.type: KannalaBrandt8\n", "", &first, "Camera.type is not applied" },
    { SIZE "K: [400, 2, 320, 0, 400, 240, 0, 0, 1]\nD: " D "\n", "", &first, "skew in K" },
    { SIZE "K: " K "\nRadialDistortion: [-0.3, 0.1]\n", "", &ideal, "RadialDistortion is not" },
    { SIZE "K: " K "\ndistortion: {k1: -0.3, k2: 0.1, p1: 0, q7: 0.2}\n", "", &first, "q7 is not" },
    /* What repeats the lens, or has nothing to do with it. */
    { MESSAGE "fx: 400.0\ncy: 240\nk1: -0.3\nxi: 0\nrms: 0.3\nrvecs: [[1, 2, 3]]\ndir: my folder\n"
      "board: {width: 9, height: 6}\nfilter: {alpha: 0.5, type: box}\n", "", &first });
}
/* clang-format on */

/* Setting rectify keeps what the user has overridden, and setting camera replaces it. */
static void
test_changes_while_playing (void)
{
  g_autoptr (TestFile) file = test_file_new (RECTIFIED, -1);
  g_autoptr (TestRig) rig = test_rig_new ("gpuwarp camera=0 calibration-file=%s", file);
  GstElement *element = test_rig_element (rig);
  TestVideo video = test_video ("RGB_F32LE", 160, 120);

  assert_map (rig, &(Row){ .camera = &first });
  test_set (element, "distortion=<-0.2,0,0,0,0> rectify=true");
  assert_map (rig,
      &(Row){
          .camera = &(Camera){ { 400, 400, 320, 240 }, { -0.2 }, .p = { 340, 340, 320, 240 } } });
  test_set (element, "camera=M2");
  assert_map (rig, &(Row){ .camera = &turned });
  test_set (element, "camera-matrix=<100,100,80,60>");
  test_rig_expect_error (rig, test_frame_new_numbered (&video, 0), "camera-matrix");
}

TEST_MAIN ({ "ros-projection", test_ros_projection, TEST_EACH_BACKEND },
    { "ros-window", test_ros_window, TEST_EACH_BACKEND },
    { "two-cameras", test_two_cameras, TEST_EACH_BACKEND },
    { "scalar-keys", test_scalar_keys, TEST_EACH_BACKEND },
    { "opencv-yaml", test_opencv_yaml, TEST_EACH_BACKEND },
    { "other-tools", test_other_tools, TEST_EACH_BACKEND },
    { "nothing-is-dropped-silently", test_nothing_is_dropped_silently, TEST_EACH_BACKEND },
    { "changes-while-playing", test_changes_while_playing, TEST_EACH_BACKEND })
