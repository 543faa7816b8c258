/* What the elements negotiate, convert and warn of for HDR, with values worked out by hand.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "transform/scenario.h"

#define P010 "video/x-raw,format=P010_10LE,width=8,height=8,framerate=30/1"
#define PQ P010 ",colorimetry=bt2100-pq"
#define DISPLAY(peak) \
  ",mastering-display-info=(string)\"35400:14600:8500:39850:6550:2300:15635:16450:" peak ":1\""
#define LEVEL(peak) ",content-light-level=(string)\"" peak ":100\""
#define BT709 "video/x-raw,format=NV12,colorimetry=bt709"

/* Luma for 203 cd/m² in PQ, and what BT.2390 makes of it from peaks of 1,000 and 4,000. */
#define WHITE 573
#define FROM_1000 214
#define FROM_4000 197

static GstBuffer *
new_gray (int luma)
{
  TestVideo video = test_video ("P010_10LE", 8, 8);
  g_autoptr (TestImage) image = test_image_new_flat (&video, luma, 512, 512);

  return test_image_pack (image, TEST_PACK_DEFAULT);
}

/* The first sample of the second frame that comes out. */
static double
convert (TestRig *rig, const char *input, const char *output, int luma)
{
  test_context ("%s to %s", input, output);
  test_rig_set_output_caps (rig, "%s", output);
  test_rig_set_input_caps (rig, "%s", input);
  gst_buffer_unref (test_rig_process (rig, new_gray (luma)));

  g_autoptr (GstBuffer) buffer = test_rig_process (rig, new_gray (luma));
  g_autoptr (TestImage) image = test_rig_unpack (rig, buffer);
  return image->planes[0].data[0];
}

static void
assert_field (TestRig *rig, const char *field, const char *expected)
{
  g_autoptr (GstCaps) caps = test_rig_output_caps (rig);

  g_assert_cmpstr (
      gst_structure_get_string (gst_caps_get_structure (caps, 0), field), ==, expected);
}

static void
test_choices (void)
{
  static const char *const elements[] = { "gpuconvert", "gpuresize", "gpuwarp" };

  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", elements[i]);

    g_assert_cmpfloat (convert (rig, PQ LEVEL ("1000"), BT709, WHITE), ==, FROM_1000);
    assert_field (rig, "content-light-level", NULL);
    g_assert_cmpfloat (convert (rig, PQ LEVEL ("1000"), "video/x-raw,format=NV12", WHITE), ==, 143);
    assert_field (rig, "colorimetry", "bt2100-pq");
    assert_field (rig, "content-light-level", "1000:100");

    /* The formats are equal, so these would pass through. */
    g_assert_cmpfloat (convert (rig, P010 ",colorimetry=bt2020-10", PQ, 940), ==, WHITE);
    g_assert_cmpfloat (convert (rig, PQ, P010 ",colorimetry=bt2100-hlg", WHITE), ==, 721);
    g_assert_cmpfloat (convert (rig, PQ, "video/x-raw", 940), ==, 940);
    test_set (test_rig_element (rig), "tone-map=on");
    g_assert_cmpfloat (convert (rig, PQ, "video/x-raw", 800), ==, 940);
    assert_field (rig, "colorimetry", "bt709");
    g_assert_cmpfloat_with_epsilon (convert (rig, PQ, "video/x-raw,format=RGB", WHITE), 230.5, 1);
    assert_field (rig, "colorimetry", "1:1:5:1");
    g_assert_cmpfloat_with_epsilon (convert (rig, PQ, "video/x-raw,format=GRAY8", WHITE), 230.5, 1);
    g_assert_cmpfloat (convert (rig, PQ, PQ, WHITE), ==, WHITE);

    test_set (test_rig_element (rig), "tone-map=off");
    g_assert_cmpfloat (convert (rig, PQ, BT709, WHITE), ==, 143);
    g_assert_cmpuint (test_count_warnings (rig->bin, ""), ==, 0);
  }
}

static void
test_peaks (void)
{
  static const struct
  {
    const char *caps;
    int luma;
    guint warnings;
  } cases[] = {
    { PQ, FROM_1000, 0 },
    { PQ LEVEL ("4000") DISPLAY ("10000000"), FROM_4000, 0 },
    { PQ LEVEL ("0") DISPLAY ("40000000"), FROM_4000, 0 },
    { PQ LEVEL ("200"), 235, 0 },
    { PQ LEVEL ("65535") DISPLAY ("40000000"), FROM_1000, 1 },
    { PQ DISPLAY ("1000"), FROM_1000, 1 },
    { PQ ",content-light-level=bright", FROM_1000, 1 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("gpuconvert");

    g_assert_cmpfloat (convert (rig, cases[i].caps, BT709, WHITE), ==, cases[i].luma);
    g_assert_cmpuint (test_count_warnings (rig->bin, "a peak of 1000"), ==, cases[i].warnings);
  }
}

static void
test_tensors (void)
{
  static const char *const elements[] = { "gpunormalize", "gpubatch" };
  static const char *const choices[] = { "auto", "on", "off" };

  for (gsize i = 0; i < 6; i++) {
    g_autoptr (TestElement) pipeline = test_pipeline_new (
        "videotestsrc num-buffers=3 pattern=white ! " P010 ",colorimetry=bt709 ! "
        "gpuconvert ! " PQ " ! %s width=4 height=4 tone-map=%s ! appsink name=out",
        elements[i / 3], choices[i % 3]);
    float first;

    test_context ("%s tone-map=%s", elements[i / 3], choices[i % 3]);
    test_element_start (pipeline, GST_STATE_PLAYING);
    for (int frame = 0; frame < 3; frame++) {
      g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "out");

      gst_buffer_extract (gst_sample_get_buffer (sample), 0, &first, sizeof first);
      g_assert_cmpfloat_with_epsilon (
          first, i % 3 == 1 ? (FROM_1000 - 16) / 219.0 : (WHITE - 64) / 876.0, 1 / 255.0);
    }
    g_assert_cmpuint (test_count_warnings (pipeline, "tone-map=on"), ==, i % 3 == 0);
  }
}

static void
test_white (void)
{
  static const char *const elements[] = { "gpurectfill rects=<<0,0,8,8>> color=0xffffffff",
    "gpuwarp matrix=<1,0,4,0,1,4> border-color=0xffffffff",
    "gpuresize crop=<0,0,2,8> fit=contain border-color=0xffffffff" };

  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", elements[i]);

    g_assert_cmpfloat (convert (rig, PQ, PQ, 64), ==, WHITE);
  }
}

TEST_MAIN ({ "choices", test_choices, TEST_EACH_BACKEND },
    { "peaks", test_peaks, TEST_EACH_BACKEND }, { "tensors", test_tensors, TEST_EACH_BACKEND },
    { "white", test_white, TEST_EACH_BACKEND })
