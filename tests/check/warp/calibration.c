/* The calibration file reader: what people really save, and what it must refuse.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "case.h"

#include <errno.h>
#include <gst/gpu/gpu.h>
#include <locale.h>

#define K "612.5, 0, 318.25, 0, 610, 241.75, 0, 0, 1"
#define D "-0.28, 0.09, 0.0005, -3e-05, 0"
#define SIZE "image_width: 640\nimage_height: 480\n"
#define SHORT "K: [" K "]\nD: [" D "]\n"

/* clang-format off */
static const char *const same_camera[] = {
  "%YAML:1.0\n---\nplace: \"the gate\\'s post\"\n" SIZE "# flags: +fix_k4\nfisheye_model: 0\n"
  "camera_matrix: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n"
  "   data: [ 6.1250000000000000e+02, 0., 3.1825000000000000e+02, 0., 610.,\n"
  "       2.4175000000000000e+02, 0., 0., 1. ]\n"
  "distortion_coefficients: !!opencv-matrix\n   rows: 5\n   cols: 1\n   dt: d\n"
  "   data: [ " D " ]\nerrors: [ .Nan, .Inf ]\n",
  /* Older OpenCV writes no "---", and appending starts another document. */
  "%YAML:1.0\nK: [" K "]\nimage_size: [ 640, 480 ]\n...\n---\nD: [" D "]\n",
  "<?xml version=\"1.0\"?>\n<opencv_storage>\n<!-- caf\xe9 -->\n<imageSize>640 480</imageSize>\n"
  "<cameraMatrix type_id=\"opencv-matrix\">\n  <rows>3</rows>\n  <cols>3</cols>\n  <dt>d</dt>\n"
  "  <data>\n    612.5 0. 318.25 0. 610. <!-- cy -->\n    241.75 0. 0. 1.</data></cameraMatrix>\n"
  "<distCoeffs><_>-0.28</_><_>0.09</_><_>5e-4</_><_>-3e-5</_></distCoeffs>\n"
  "<distortion_model>\"plumb bob\"</distortion_model></opencv_storage>\n",
  "{\n  // flags: [+fix_k4\n  \"image_width\": 640, \"image_height\": 480.0, \"url\": \"a//b\",\n"
  "  \"camera_matrix\": { \"type_id\": \"opencv-matrix\", \"rows\": 3, \"cols\": 3,\n"
  "    \"data\": [" K "] }, \"dist_coeffs\": [[" D "]], \"note\": null }\n",
  /* OpenCV's JSON is not JSON where a number is not finite or a string has an apostrophe. */
  "{\n  \"place\": \"the gate\\'s post\"\n  // flags: +fix_k4\n  ,\n  \"image_size\": [ 640., 480. ],\n"
  "  \"errors\": [ .Nan, .Inf, -.Inf ], \"K\": [" K "], \"D\": [" D "] }\n",
  SHORT "resolution: 640x480\n",
  "{\"K\": [" K "], \"D\": [" D "], \"image_size\": {\"height\": 480, \"width\": 640}}",
  SIZE "camera_name: gate\ncamera_matrix:\n  rows: 3\n  cols: 3\n  data: [" K "]\n"
  "distortion_model: plumb_bob\ndistortion_coefficients:\n  rows: 1\n  cols: 5\n  data: [" D "]\n"
  "projection_matrix:\n  rows: 3\n  cols: 4\n  data: [500, 0, 320, 0, 0, 500, 240, 0, 0, 0, 1, 0]\n",
  /* The message itself, twice. */
  "height: 480\nwidth: 640\ndistortion_model: \"plumb_bob\"\n" SHORT "roi:\n  width: 0\n---\n"
  "height: 480\nwidth: 640\n" SHORT "---\n",
  "{\"roi\": {\"width\": 10, \"height\": 5}, \"width\": 640, \"height\": 480, \"k\": [" K "],\n"
  " \"d\": [" D ", 0, 0, 0], \"distortion_model\": \"rational_polynomial\"}",
  "{'mtx': [[612.5, 0, 318.25], [0, 610, 241.75], [0, 0, 1]], 'dist': [[" D "]],\n"
  " 'resolution': [640, 480],}",
  "Image Width: '640'\nIMAGE-HEIGHT: 480\nwidth: 9\nheight: 6\nk: 3\nCamera Matrix: &k [" K "]\n"
  "K: *k\nDistortion:\n- [-0.28]\n- [+.09]\n- ['5E-4']\n- [-0.00003]\n",
  SIZE "camera:\n  intrinsics:\n    K: [" K "]\n  distortion:\n    D: [" D "]\n",
  "```yaml\n" SIZE "K:\n\trows: 3\n\tdata: [" K "]\nD:\xc2\xa0[" D "]\n```\n",
  /* CR alone ends a line, and Ctrl-Z the file. */
  "image_width: 640\rimage_height: 480\rK:\r\tdata: [" K "]\rD: [" D "]\r\x1a",
  "cam0:\n  camera_model: pinhole\n  intrinsics: [612.5, 610, 318.25, 241.75]\n"
  "  distortion_model: radtan\n  distortion_coeffs: [" D "]\n  resolution: [640, 480]\n",
};

static const char *const refusals[][2] = {
  { "", "no camera matrix" },
  { SIZE "D: [" D "]\n", "no camera matrix" },
  { "M1: [" K "]\nM2: [" K "]\n", "M1, M2" },
  { SHORT "distortion_model: double_sphere\n", "double_sphere" },
  { SHORT "model: omni\n", "omni" },
  { SHORT "distortion_model: equidistant\nfisheye_model: 0\n", "ambiguous" },
  { SHORT "camera_matrix: [600, 0, 320, 0, 600, 240, 0, 0, 1]\n", "ambiguous" },
  { SHORT SIZE "image_width: 320\n", "ambiguous" },
  { "left: {K: [" K "], D: [0.1, 0, 0, 0]}\nright: {K: [" K "], D: [" D "]}\n", "ambiguous" },
  { "{\"K\": [" K "], \"D\": [" D "], \"D\": [0.1, 0, 0, 0]}", "ambiguous" },
  { "K: [0, 0, 0, 0, 0, 0, 0, 0, 0]\n", "singular" },
  { "K: [612.5, 0, 0, 0, 610, 0, 318, 241, 1]\n", "transposed" },
  { "K: [612.5, 40, 318, 0, 610, 241, 0, 0, 1]\n", "skew" },
  { "K: [612.5, 0, .Nan, 0, 610, 241, 0, 0, 1]\n", "not a finite number" },
  { "K: [1e999, 0, 318, 0, 610, 241, 0, 0, 1]\n", "not a finite number" },
  { "K: [612.5, 610, 318]\n", "has 3 numbers" },
  { "K: {rows: 3, cols: 4, data: [" K "]}\n", "3 by 4" },
  { "<a><K>" K "</K><D>-0,28 0,09 0,0 0,0</D></a>", "with a point" },
  { "K: [" K "]\nD:\n- -0,28\n- 0,09\n- 0\n- 0\n", "with a point" },
  { "K: [" K "]\nD: {a: none}\n", "neither a list" },
  { "K: [" K "]\nD: [0.1, 0, 0, 0, 0, 0, 0, 0, 0.2, 0, 0, 0]\n", "thin prism" },
  { "K: [" K "]\nD: [0.1, 0, 0, 0, 0.2]\ndistortion_model: equidistant\n", "fisheye" },
  { SHORT "image_width: 640\n", "one width and one height" },
  { SHORT "resolution: {width: 640}\n", "one width and one height" },
  { SHORT "resolution: 640x480x3\n", "one width and one height" },
  { "{ // OpenCV\n \"K\": [1, 0, .Nan, 0, 1, 2, 0, 0, 1]}", "not a finite number" },
  { SHORT "image_width: 640.5\nimage_height: 480\n", "whole pixels" },
  { SHORT "a: [1, 2\n", "not valid YAML: line" },
  { "K:\n\trows: 3\n  data: [" K "]\n", "mixes tabs and spaces" },
  { "K: &k [*k]\n", "alias" },
  { "a: &a {K: [" K "]}\nb: {<<: *a}\n", "merge key" },
  { "{\"K\": [1, 0, 2, 0, 1, 2, 0, 0, 1]}\n{\"K\": [" K "]}", "not one object" },
  { "<a><K>" K "</a>", "not valid XML" },
  { "{\"K\": [" K "]", "not valid JSON" },
};
/* clang-format on */

static void
assert_same_camera (const char *contents, gssize size)
{
  static const double camera[] = { 612.5, 610, 318.25, 241.75 };
  static const double distortion[GST_GPU_LENS_MAX_COEFFICIENTS] = { -0.28, 0.09, 0.0005, -3e-5 };
  g_autoptr (TestFile) file = test_file_new (contents, size);
  g_autoptr (GError) error = NULL;
  GstGpuLens lens = { 0 };

  gst_gpu_lens_load (&lens, file, &error);
  g_assert_no_error (error);
  g_assert_cmpint (lens.model, ==, GST_GPU_LENS_MODEL_PINHOLE);
  g_assert_cmpint (lens.width, ==, 640);
  g_assert_cmpint (lens.height, ==, 480);
  g_assert_cmpuint (lens.n_coefficients, >=, 4);
  g_assert_cmpmem (lens.camera_matrix, sizeof camera, camera, sizeof camera);
  g_assert_cmpmem (lens.coefficients, sizeof distortion, distortion, sizeof distortion);
}

static void
test_dialects_and_encodings (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (same_camera); i++) {
    test_context ("sample %u", i);
    assert_same_camera (same_camera[i], -1);

    g_autofree char *valid = g_utf8_make_valid (same_camera[i], -1);
    g_autoptr (GString) windows = g_string_new (valid);
    g_string_replace (windows, "\n", "\r\n", 0);
    g_string_prepend (windows, "\xef\xbb\xbf");
    assert_same_camera (windows->str, -1);

    glong count;
    g_autofree gunichar2 *wide = g_utf8_to_utf16 (windows->str, -1, NULL, &count, NULL);
    assert_same_camera ((const char *) wide, 2 * count);
    for (glong k = 0; k < count; k++)
      wide[k] = GUINT16_SWAP_LE_BE (wide[k]);
    assert_same_camera ((const char *) wide, 2 * count);
    /* With half of its terminator, and with all. */
    assert_same_camera ((const char *) wide, 2 * count + 1);
    assert_same_camera ((const char *) wide, 2 * count + 2);
  }
}

static void
test_decimal_comma_locale (void)
{
  if (!setlocale (LC_NUMERIC, "de_DE") && !setlocale (LC_NUMERIC, "de_DE.UTF-8")) {
    test_skip ("the locale de_DE is not installed");
    return;
  }
  g_assert_cmpstr (localeconv ()->decimal_point, ==, ",");
  test_dialects_and_encodings ();
  g_assert_nonnull (setlocale (LC_NUMERIC, "C"));
}

static void
test_models (void)
{
  static const struct
  {
    const char *line;
    gboolean named, fisheye;
  } rows[] = { { "distortion_model: equidistant", TRUE, TRUE }, { "fisheye_model: 1", TRUE, TRUE },
    { "Model: KANNALA_BRANDT", TRUE, TRUE }, { "distortion_model: Plumb_Bob", TRUE, FALSE },
    { "camera_model: pinhole\ndistortion_model: equidistant", TRUE, TRUE },
    { "model: C920\ndistortion_model: plumb_bob", TRUE, FALSE },
    { "distortion_model: ''", FALSE, TRUE }, { "", FALSE, TRUE } };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autofree char *text = g_strconcat (SHORT, rows[i].line, NULL);
    g_autoptr (TestFile) file = test_file_new (text, -1);
    GstGpuLens lens = { !rows[i].named || !rows[i].fisheye };

    test_context ("%s", text);
    g_assert_true (gst_gpu_lens_load (&lens, file, NULL));
    g_assert_cmpint (lens.model_from_file, ==, rows[i].named);
    g_assert_cmpint (lens.model == GST_GPU_LENS_MODEL_FISHEYE, ==, rows[i].fisheye);
  }
}

static void
assert_path_refused (const char *path, const char *words)
{
  g_autoptr (GError) error = NULL;
  GstGpuLens lens = { .width = 7 };

  g_assert_false (gst_gpu_lens_load (&lens, path, &error));
  g_assert_error (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID);
  test_assert (strstr (error->message, path) && strstr (error->message, words),
      "\"%s\" lacks the name or \"%s\"", error->message, words);
  g_assert_cmpint (lens.width, ==, 7);
}

static void
assert_refused (const char *contents, gssize size, const char *words)
{
  g_autoptr (TestFile) file = test_file_new (contents, size);
  test_context ("%.200s", contents);
  assert_path_refused (file, words);
}

static void
test_refusals (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++)
    assert_refused (refusals[i][0], -1, refusals[i][1]);
  assert_refused ("PK\3\4\0\0", 6, "binary");
  assert_path_refused ("/no/such/camera.yaml", g_strerror (ENOENT));
  assert_path_refused (g_get_tmp_dir (), "not a regular file");
}

static char *
repeat (const char *start, const char *piece, int count)
{
  GString *text = g_string_new (start);
  for (int i = 0; i < count; i++)
    g_string_append (text, piece);
  return g_string_free (text, FALSE);
}

static void
test_absurd_files (void)
{
  static const char *const rows[][3] = { { "", "[", "nests" }, { "", "{\"a\":", "nests" },
    { "a: ", "[", "nests" }, { "", "- ", "nests" }, { "", "<a>", "nests" },
    { "[\"\\\\\",", "[/*]*/", "nests" }, { "{", "\"a\":1,", "keys" }, { "K: [", "1,", "YAML" },
    { "", "%TAG\n", "directives" }, { SHORT, "# padding\n", "over 1 MB" } };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autofree char *text = repeat (rows[i][0], rows[i][1], 150000);
    assert_refused (text, -1, rows[i][2]);
  }
}

/* Expanded, the last list would have 10^24 items. */
static void
test_aliases_do_not_multiply (void)
{
  g_autoptr (GString) text = g_string_new ("a0: &a0 []\n");
  for (int level = 1; level <= 40; level++) {
    g_autofree char *alias = g_strdup_printf ("*a%d,", level - 1), *items = repeat ("", alias, 10);
    g_string_append_printf (text, "a%d: &a%d [%s]\n", level, level, items);
    if (level != 24)
      continue;
    g_autofree char *unused = g_strconcat (text->str, SIZE SHORT, NULL);
    g_autofree char *used = g_strconcat (text->str, "K: *a24\n", NULL);
    assert_same_camera (unused, -1);
    assert_refused (used, -1, "empty item");
  }
  assert_refused (text->str, -1, "nests");
}

static void
test_cameras_and_warnings (void)
{
  g_autoptr (TestFile) file = test_file_new (
      "left: {K: [1, 0, 2, 0, 1, 2, 0, 0, 1]}\nright:\n  K: [" K "]\n  binning_y: 2\n"
      "  P: [500, 0, 320, -50, 0, 504, 240, 0, 0, 0, 1, 0]\n"
      "  roi: {x_offset: 8, y_offset: 4, width: 320, height: 200}\n",
      -1);
  g_autoptr (GstGpuCalibration) calibration = gst_gpu_calibration_new (file, NULL);
  const char *const names[] = { "left", "right", NULL };
  const float projection[] = { 500, 504, 320, 240 };
  const int window[] = { 8, 4, 320, 200 };
  g_autofree char *warning = NULL, *none = NULL;
  GstGpuLens lens = { 0 };

  g_assert_cmpstrv (gst_gpu_calibration_get_cameras (calibration), names);
  g_assert_true (gst_gpu_calibration_get_lens (calibration, "right", TRUE, &lens, &none, NULL));
  g_assert_null (none);
  g_assert_cmpmem (lens.projection, sizeof lens.projection, projection, sizeof projection);
  g_assert_cmpmem (lens.window, sizeof lens.window, window, sizeof window);
  g_assert_true (gst_gpu_lens_shows_window (&lens, 320, 100));
  g_assert_false (gst_gpu_lens_shows_window (&lens, 320, 240));

  g_assert_true (gst_gpu_calibration_get_lens (calibration, "1", FALSE, &lens, &warning, NULL));
  g_assert_true (g_str_has_prefix (warning, file) && strstr (warning, "P is not applied"));
  g_assert_cmpfloat (lens.projection[0], ==, 0);
  g_assert_cmpfloat (lens.camera_matrix[0], ==, 612.5);
}

TEST_MAIN ({ "cameras-and-warnings", test_cameras_and_warnings, TEST_ONCE },
    { "dialects-and-encodings", test_dialects_and_encodings, TEST_ONCE },
    { "decimal-comma-locale", test_decimal_comma_locale, TEST_ONCE },
    { "models", test_models, TEST_ONCE }, { "refusals", test_refusals, TEST_ONCE },
    { "absurd-files", test_absurd_files, TEST_ONCE },
    { "aliases-do-not-multiply", test_aliases_do_not_multiply, TEST_ONCE })
