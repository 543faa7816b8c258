/* gpufontoverlay's labels against Pango's own rendering.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lettering.h"

#define BLACK 0xff000000

static void
test_labels (void)
{
  static const struct
  {
    const char *label;
    double confidence;
    RefBox box;
    const char *expected;
  } objects[] = {
    { "corner", 0.875, { 0, 0, 40, 40 }, "corner 0.88" },
    { "right edge", 1, { 310, 50, 40, 40 }, "right edge 1.00" },
    { "<b>&{frame}%s", -1, { -20, 90, 40, 400 }, "<b>&{frame}%s" },
    { "bad\xff", 0.05, { 150, 119, 9, 9 }, "bad\uFFFD 0.05" },
    { "outside", 0.5, { 320, 50, 40, 40 } },
    { "empty", 0.5, { 100, 50, 0, 40 } },
  };
  g_autoptr (TestRig) rig = test_rig_new ("gpufontoverlay auto-resize=false label-scale=0.75 "
                                          "use-markup=true background-color=0xa0203040");
  TestVideo video = test_video ("NV12", 320, 120);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  GstBuffer *buffer = test_image_pack (image, TEST_PACK_RANDOM);

  for (gsize i = 0; i < G_N_ELEMENTS (objects); i++) {
    test_add_object (buffer, objects[i].label, objects[i].box, objects[i].confidence);
    if (objects[i].expected)
      ref_label (image, objects[i].expected, 12, objects[i].box, 0xa0203040);
  }
  g_autoptr (TestImage) actual = test_draw (rig, &video, buffer);
  test_assert_close (actual, image);
}

static void
test_labels_share_the_palette (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill color-by=track ! gpufontoverlay "
                                          "auto-resize=false label-scale=1 color-by=track "
                                          "label-template=\"{label} #{track}\"");
  TestVideo video = test_video ("RGB", 160, 80);
  g_autoptr (TestImage) image = test_image_new (&video);
  GstBuffer *buffer = test_image_pack (image, TEST_PACK_DEFAULT);
  RefBox box = { 10, 40, 30, 30 };
  guint32 color = BLACK;

  gst_video_region_of_interest_meta_add_param (test_add_object (buffer, "bus", box, 0.5),
      gst_structure_new ("object_id", "id", G_TYPE_INT, 1234, NULL));
  g_autoptr (TestImage) actual = test_draw (rig, &video, buffer);
  for (int c = 0; c < 3; c++)
    color |= (guint32) *test_image_at (actual, c, 20, 50) << (16 - 8 * c);
  g_assert_cmphex (color, !=, BLACK);
  ref_fill (image, box, color);
  ref_label (image, "bus #1234", 16, box, color);
  test_assert_close (actual, image);
}

/* Each frame has a label of its own, and an object before it that is not chosen. */
static void
test_attributes (void)
{
  static const char *const attributes[] = { "red", "late" };
  static const char *const texts[] = { "bus", "bus red", "bus red, late" };
  g_autoptr (TestRig) rig = test_rig_new ("gpufontoverlay auto-resize=false label-scale=1 "
                                          "background-color=0xff000000 classes=bus "
                                          "label-template=\"{label} {attributes}\"");
  TestVideo video = test_video ("RGB", 160, 80);
  RefBox box = { 10, 40, 30, 30 };

  for (int frame = 0; frame < 6; frame++) {
    g_autoptr (TestImage) image = test_image_new (&video);
    GstBuffer *buffer = test_image_pack (image, TEST_PACK_DEFAULT);

    gst_video_region_of_interest_meta_add_param (test_add_object (buffer, "car", box, 0.5),
        gst_structure_new ("attribute", "label", G_TYPE_STRING, "blue", NULL));
    GstVideoRegionOfInterestMeta *bus = test_add_object (buffer, "bus", box, 0.5);
    for (int i = 0; i < frame % 3; i++)
      gst_video_region_of_interest_meta_add_param (
          bus, gst_structure_new ("attribute", "label", G_TYPE_STRING, attributes[i], NULL));

    g_autoptr (TestImage) actual = test_draw (rig, &video, buffer);
    ref_label (image, texts[frame % 3], 16, box, BLACK);
    test_assert_close (actual, image);
  }
}

static void
test_small_frames (void)
{
  static const struct
  {
    const char *settings;
    double size;
  } cases[] = { { "label-scale=0.5", 11 }, { "min-label-size=20", 20 }, { "min-label-size=0", 4 },
    { "min-label-size=11 label-scale=2", 16 } };
  g_autoptr (TestRig) rig = test_rig_new ("gpufontoverlay background-color=0xff000000");
  TestVideo video = test_video ("RGB", 320, 80);
  RefBox box = { 10, 40, 30, 30 };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestImage) image = test_image_new_numbered (&video, 1);
    GstBuffer *buffer = test_image_pack (image, TEST_PACK_DEFAULT);

    test_context ("%s", cases[i].settings);
    test_set (test_rig_element (rig), "%s", cases[i].settings);
    test_add_object (buffer, "bus", box, 0.5);
    g_autoptr (TestImage) actual = test_draw (rig, &video, buffer);
    ref_label (image, "bus 0.50", cases[i].size, box, BLACK);
    test_assert_close (actual, image);
  }
}

/* Around what is not black. */
static RefBox
find_ink (const TestImage *image)
{
  int left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;

  for (int y = 0; y < image->video.height; y++)
    for (int x = 0; x < image->video.width; x++)
      if (*test_image_at (image, 0, x, y) > 127) {
        left = MIN (left, x), right = MAX (right, x + 1);
        top = MIN (top, y), bottom = MAX (bottom, y + 1);
      }
  return (RefBox){ left, top, right - left, bottom - top };
}

/* As a caption and as a label. Each advance is rounded to whole pixels. */
static void
test_pixels_that_are_not_square (void)
{
  static const int ratios[][2] = { { 64, 45 }, { 1, 1 }, { 2, 1 }, { 10, 11 }, { 1, 2 } };
  static const char *const texts[] = { "O", "Gate 42", "\U0001F600" };
  g_autoptr (TestRig) rig = test_rig_new (
      "gpufontoverlay auto-resize=false label-scale=1 font-desc=\"Sans 60px\" outline-color=0");
  TestVideo video = test_video ("RGB", 640, 120);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (texts) * G_N_ELEMENTS (ratios); i++) {
    const char *text = texts[i / 2 % G_N_ELEMENTS (texts)];
    const int *ratio = ratios[i / 2 / G_N_ELEMENTS (texts)];
    g_autoptr (PangoLayout) layout = ref_layout_new ("Sans 60px", 1, text);
    g_autoptr (TestImage) square = test_image_new (&video);
    GstBuffer *buffer = test_image_pack (square, TEST_PACK_DEFAULT);

    test_context ("%s on pixels of %d/%d", text, ratio[0], ratio[1]);
    g_object_set (test_rig_element (rig), "text", i % 2 ? "" : text, NULL);
    if (i % 2)
      test_add_object (buffer, text, (RefBox){ 9, 100, 9, 9 }, -1);
    video.par_n = ratio[0], video.par_d = ratio[1];
    g_autoptr (TestImage) actual = test_draw (rig, &video, buffer);
    ref_text (square, layout, 25, 25, 0xffffffff);

    RefBox ink = find_ink (actual), expected = find_ink (square);
    g_assert_cmpfloat_with_epsilon (ink.height, expected.height, 1.5);
    g_assert_cmpfloat_with_epsilon (ink.width, (double) expected.width * ratio[1] / ratio[0],
        1.5 + 0.5 * (double) g_utf8_strlen (text, -1));
  }
}

static void
test_many_labels (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill mode=outline ! gpufontoverlay");
  TestVideo video = test_video ("NV12", 960, 540);
  g_autoptr (TestImage) image = test_image_new_numbered (&video, 0);
  GstBuffer *buffer = test_image_pack (image, TEST_PACK_DEFAULT);
  RefBox boxes[1000];

  for (int i = 0; i < 1000; i++) {
    boxes[i] = (RefBox){ test_random_int (-9, 959), test_random_int (-9, 539), 30, 20 };
    test_add_object (buffer, i % 2 ? "car" : "person", boxes[i], i % 100 / 100.0);
    ref_outline (image, boxes[i], 2, 0xff00ff00);
  }
  test_image_quantize (image);
  for (int i = 0; i < 1000; i++) {
    g_autofree char *text = g_strdup_printf ("%s 0.%02d", i % 2 ? "car" : "person", i % 100);
    ref_label (image, text, 12, boxes[i], 0);
  }
  g_autoptr (TestImage) actual = test_draw (rig, &video, buffer);
  test_assert_close (actual, image);
  g_assert_cmpuint (test_stats (test_child (rig->bin, "gpufontoverlay"), "launches"), ==, 1);
}

static void
check_label (TestRig *rig, int width, const char *label, double confidence, int track, double size,
    const char *expected)
{
  TestVideo video = test_video ("RGB", width, 60);
  g_autoptr (TestImage) image = test_image_new_numbered (&video, 0);
  GstBuffer *buffer = test_image_pack (image, TEST_PACK_DEFAULT);
  RefBox box = { 150, 30, 20, 20 };
  GstVideoRegionOfInterestMeta *region = test_add_object (buffer, label, box, confidence);

  if (track >= 0)
    gst_video_region_of_interest_meta_add_param (
        region, gst_structure_new ("object_id", "id", G_TYPE_INT, track, NULL));
  test_context ("\"%s\"", expected);
  if (*expected)
    ref_label (image, expected, size, box, 0);
  g_autoptr (TestImage) actual = test_draw (rig, &video, buffer);
  test_assert_close (actual, image);
}

/* Labels are kept between frames. Each of these differs from the one before in one way, and numbers
 * that are a large power of two apart are the likeliest to be confused. */
static void
test_no_stale_label (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpufontoverlay auto-resize=false label-scale=1");
  GstElement *element = test_rig_element (rig);

  check_label (rig, 200, "car", 0, 0, 16, "car 0.00");
  check_label (rig, 200, "car", -1, 0, 16, "car");
  check_label (rig, 200, "car", 40.96, 0, 16, "car 40.96");
  check_label (rig, 200, "bus", 40.96, 0, 16, "bus 40.96");
  test_set (element, "label-template={track}");
  check_label (rig, 200, "bus", 40.96, 0, 16, "0");
  check_label (rig, 200, "bus", 40.96, -1, 16, "");
  check_label (rig, 200, "bus", 40.96, 4096, 16, "4096");
  test_set (element, "label-template=#{track}");
  check_label (rig, 200, "bus", 40.96, 4096, 16, "#4096");
  test_set (element, "label-scale=0.75");
  check_label (rig, 200, "bus", 40.96, 4096, 12, "#4096");
  check_label (rig, 180, "bus", 40.96, 4096, 12, "#4096");
}

TEST_MAIN ({ "labels", test_labels },
    { "share-the-palette", test_labels_share_the_palette, TEST_EACH_BACKEND },
    { "attributes", test_attributes, TEST_EACH_BACKEND }, { "many", test_many_labels },
    { "small-frames", test_small_frames, TEST_EACH_BACKEND },
    { "pixels-that-are-not-square", test_pixels_that_are_not_square, TEST_EACH_BACKEND },
    { "none-is-stale", test_no_stale_label, TEST_EACH_BACKEND })
