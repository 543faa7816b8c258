/* gpurectfill's pixels, properties and objects.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "canvas.h"

#include <math.h>

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define GREEN 0xff00ff00
#define N_BOXES 5

static const char *const modes[] = { "fill", "outline", "fill-outline", "blur", "pixelate" };

static void
set_rects (TestRig *rig, const RefBox *boxes, int count)
{
  g_autoptr (GString) text = g_string_new (NULL);
  for (int i = 0; i < count; i++)
    g_string_append_printf (text, "%s<%d,%d,%d,%d>", i ? "," : "", boxes[i].x, boxes[i].y,
        boxes[i].width, boxes[i].height);
  test_set (test_rig_element (rig), "rects=\"<%s>\"", text->str);
}

static int
get_cell_size (RefBox box, int strength)
{
  return strength ? strength : MAX ((int) ceil (MAX (box.width, box.height) / 8.0), 4);
}

/* Masks read the frame as it came, and the coarsest is on top. */
static void
expect_masks (TestImage *image, const RefBox *boxes, int count, int strength, gboolean blur)
{
  g_autoptr (TestImage) source = test_image_copy (image);
  for (int size = 1, done = 0; done < count; size++)
    for (int i = 0; i < count; i++)
      if (get_cell_size (boxes[i], strength) == size) {
        ref_mask (image, source, boxes[i], size, blur);
        done++;
      }
}

static void
check_mode (TestRig *rig, const TestVideo *video, const char *mode, int strength)
{
  guint32 color = (guint32) test_random_int (0, 0xffffff) |
      (guint32) (test_random_bool () ? 255 : test_random_int (1, 254)) << 24;
  int line_width = test_random_int (1, 5);
  RefBox boxes[N_BOXES];

  for (int i = 0; i < N_BOXES; i++)
    boxes[i] = test_random_box (video);
  test_context ("%s %dx%d, interlace %d, %s, strength %d", video->format->name, video->width,
      video->height, video->interlace, mode, strength);
  set_rects (rig, boxes, N_BOXES);
  test_set (test_rig_element (rig), "mode=%s color=%u line-width=%d strength=%d", mode, color,
      line_width, strength);

  g_autoptr (TestImage) image = test_image_new_random (video);
  g_autoptr (TestImage) actual = test_draw (rig, video, test_image_pack (image, TEST_PACK_RANDOM));
  if (g_str_equal (mode, "blur") || g_str_equal (mode, "pixelate"))
    expect_masks (image, boxes, N_BOXES, strength, *mode == 'b');
  for (int i = 0; i < N_BOXES; i++) {
    if (g_str_has_prefix (mode, "fill"))
      ref_fill (image, boxes[i], color);
    if (g_str_has_suffix (mode, "outline"))
      ref_outline (image, boxes[i], line_width, *mode == 'f' ? color | 0xff000000 : color);
  }
  test_assert_close (actual, image);
}

static void
test_every_format (void)
{
  static const GstVideoColorMatrix matrices[] = { GST_VIDEO_COLOR_MATRIX_BT601,
    GST_VIDEO_COLOR_MATRIX_BT709, GST_VIDEO_COLOR_MATRIX_BT2020 };
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill");

  for (const TestFormat *format = NULL; (format = test_format_next (format, TEST_FORMATS_RAW));) {
    TestVideo video = { format, test_random_int (30, 110), test_random_int (30, 80) };
    if (format->family == TEST_YUV) {
      video.matrix = test_random_pick (matrices);
      video.range =
          test_random_bool () ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235;
    }
    for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
      check_mode (rig, &video, modes[i], test_random_int (0, 12));
  }
}

static void
test_small_and_interlaced (void)
{
  static const char *const formats[] = { "NV12", "I420_10LE", "YUY2", "RGB", "A420", "Y41B",
    "YUV9" };
  static const int heights[] = { 1, 2, 3, 4, 5, 6, 7, 33, 34, 70 };
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill");

  for (gsize i = 0; i < 4 * G_N_ELEMENTS (heights); i++) {
    TestVideo video = test_video (
        i < 20 ? "NV12" : test_random_pick (formats), test_random_int (1, 9), heights[i / 2 % 10]);
    video.interlace = i % 2 ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : 0;
    check_mode (rig, &video, "fill-outline", 0);
    check_mode (rig, &video, "blur", 2);
  }
}

/* Each way in which a group shares out its cells, and a cell that is larger than the frame. */
static void
test_strengths (void)
{
  static const int strengths[] = { 0, 1, 3, 4, 9, 16, 33, 100, 20000 };
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill");
  TestVideo video = test_video ("P010_10LE", 211, 150);

  for (gsize i = 0; i < G_N_ELEMENTS (strengths); i++) {
    check_mode (rig, &video, "blur", strengths[i]);
    check_mode (rig, &video, "pixelate", strengths[i]);
  }
}

static void
test_boxes_outside (void)
{
  g_autoptr (TestRig) rig = test_rig_new (
      "gpurectfill rects=\"<<-10,-10,30,30>,<50,40,100,100>,<200,200,5,5>,<30,20,0,9>>\"");
  TestVideo video = test_video ("RGB", 64, 48);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  g_autoptr (TestImage) actual = test_draw (rig, &video, test_image_pack (image, TEST_PACK_PADDED));

  for (int i = 0; i < 64 * 48 * 3; i++) {
    int x = i % 64, y = i / 64 % 48, c = i / (64 * 48);
    if ((x < 20 && y < 20) || (x >= 50 && y >= 40))
      *test_image_at (image, c, x, y) = c == 1 ? 255 : 0;
  }
  test_assert_exact (actual, image);
}

static void
test_huge_boxes (void)
{
  static const RefBox boxes[] = { { 5, 7, G_MAXINT, G_MAXINT }, { G_MININT, 3, G_MAXINT, 9 },
    { G_MAXINT, G_MAXINT, G_MAXINT, 1 }, { -40, -40, 1000, 1000 }, { -40, 9, 1000, 20 } };
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill mode=outline");
  TestVideo video = test_video ("NV12", 128, 96);

  for (gsize i = 0; i < G_N_ELEMENTS (boxes); i++) {
    g_autoptr (TestImage) image = test_image_new_random (&video);
    GstBuffer *buffer = test_image_pack (image, TEST_PACK_DEFAULT);
    test_add_object (buffer, "huge", boxes[i], -1);
    g_autoptr (TestImage) actual = test_draw (rig, &video, buffer);
    ref_outline (image, boxes[i], 2, GREEN);
    test_assert_close (actual, image);
  }

  test_set (test_rig_element (rig), "mode=pixelate rects=\"<<-1e30,-1e30,3e30,3e30>>\"");
  g_autoptr (TestImage) image = test_image_new_random (&video);
  g_autoptr (TestImage) actual = test_draw (rig, &video, test_image_pack (image, 0));
  expect_masks (image, &(RefBox){ 0, 0, 128, 96 }, 1, 128, FALSE);
  test_assert_close (actual, image);
}

static void
test_fractions (void)
{
  g_autoptr (TestRig) rig =
      test_rig_new ("gpurectfill units=fraction rects=\"<<0.1,0.1,0.2,0.2>,<0.505,0.51,0.1,1>>\"");
  TestVideo video = test_video ("GRAY8", 100, 50);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  g_autoptr (TestImage) actual = test_draw (rig, &video, test_image_pack (image, 0));

  ref_fill (image, (RefBox){ 10, 5, 20, 10 }, GREEN);
  ref_fill (image, (RefBox){ 50, 25, 11, 25 }, GREEN);
  test_assert_exact (actual, image);
}

static void
test_covers_nan (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill rects=\"<<0,0,8,8>>\"");
  TestVideo video = test_video ("RGB_F32LE", 8, 8);
  g_autoptr (TestImage) image = test_image_new_flat (&video, NAN, INFINITY, -INFINITY);
  g_autoptr (TestImage) actual = test_draw (rig, &video, test_image_pack (image, 0));
  g_autoptr (TestImage) expected = test_image_new_flat (&video, 0, 1, 0);

  test_assert_exact (actual, expected);
}

static void
test_bad_rects (void)
{
  static const char *const values[] = { "<1,2,3,4>", "<<1,2,3>>", "<<1,2,3,4>,<1,2,3,4,5>>",
    "<<1,2,-3,4>>", "<<1,2,3,wide>>", "<<1,2,3,(double)nan>>" };
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill");
  TestVideo video = test_video ("NV12", 16, 16);

  test_rig_set_input (rig, &video);
  for (gsize i = 0; i < G_N_ELEMENTS (values); i++) {
    test_context ("%s", values[i]);
    test_set (test_rig_element (rig), "rects=\"%s\"", values[i]);
    test_rig_expect_error (rig, test_frame_new_numbered (&video, 0), "rects");
    test_rig_expect_error (rig, test_frame_new_numbered (&video, 1), "rects");
  }
  check_mode (rig, &video, "fill", 0);
}

static void
test_transparent_color (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill color=0xff0000 rects=\"<<0,0,8,8>>\"");
  TestVideo video = test_video ("NV12", 16, 16);

  for (guint i = 0; i < 3; i++)
    test_image_free (test_draw (rig, &video, test_frame_new_numbered (&video, i)));
  g_assert_cmpuint (test_count_warnings (rig->bin, "alpha"), ==, 1);
}

/* Object i is the pixel (i, 0). */
typedef void (*AddObjects) (GstBuffer *buffer);

static void
draw_objects (TestRig *rig, AddObjects add, const char *properties, guint32 colors[4])
{
  TestVideo video = test_video ("RGB", 4, 1);
  g_autoptr (TestImage) black = test_image_new (&video);
  GstBuffer *buffer = test_image_pack (black, TEST_PACK_DEFAULT);

  test_context ("%s", properties);
  test_set (test_rig_element (rig), "use-meta=true classes=\"\" min-confidence=0 color-by=none");
  test_set (test_rig_element (rig), "%s", properties);
  add (buffer);
  g_autoptr (TestImage) actual = test_draw (rig, &video, buffer);
  for (int i = 0; i < 4; i++)
    colors[i] = (guint32) (*test_image_at (actual, 0, i, 0) * 65536 +
        *test_image_at (actual, 1, i, 0) * 256 + *test_image_at (actual, 2, i, 0));
}

static const struct
{
  const char *label;
  double confidence;
  int track;
} objects[] = { { "car", 0.9, 7 }, { "traffic light", 0.7, 8 }, { "car", 0.2, 8 },
  { "行人", -1, 9 } };

static void
check_objects (AddObjects add)
{
  static const char *const filters[][2] = { { "use-meta=true", "####" },
    { "use-meta=false", "...." }, { "classes=car", "#.#." },
    { "classes=\"行人, traffic light,ca\"", ".#.#" }, { "min-confidence=0.7", "##.#" },
    { "classes=car min-confidence=0.5", "#..." } };
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill");
  guint32 colors[4];

  for (gsize i = 0; i < G_N_ELEMENTS (filters); i++) {
    draw_objects (rig, add, filters[i][0], colors);
    for (int k = 0; k < 4; k++)
      g_assert_cmphex (colors[k], ==, filters[i][1][k] == '#' ? 0x00ff00 : 0);
  }

  draw_objects (rig, add, "color-by=class", colors);
  g_assert_true (colors[0] == colors[2] && colors[0] != colors[1] && colors[1] != colors[3]);
  draw_objects (rig, add, "color-by=track", colors);
  g_assert_true (colors[1] == colors[2] && colors[0] != colors[1] && colors[1] != colors[3]);

  guint32 opaque = colors[0];
  draw_objects (rig, add, "color-by=track color=0x55000000", colors);
  g_assert_cmpuint (colors[0] >> 16, ==, lround ((opaque >> 16) / 3.0));
}

static void
add_region (GstBuffer *buffer, int i)
{
  gst_video_region_of_interest_meta_add_param (
      test_add_object (buffer, objects[i].label, (RefBox){ i, 0, 1, 1 }, objects[i].confidence),
      gst_structure_new ("object_id", "id", G_TYPE_INT, objects[i].track, NULL));
}

static void
add_regions (GstBuffer *buffer)
{
  for (int i = 0; i < 4; i++)
    add_region (buffer, i);
}

static void
test_regions (void)
{
  check_objects (add_regions);
}

#ifdef HAVE_GST_ANALYTICS
/* Every other object has its label in a related class. */
static void
add_detections (GstBuffer *buffer, int first, int end)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (buffer);

  for (int i = first; i < end; i++) {
    GQuark labels[] = { g_quark_from_string ("other"), g_quark_from_string (objects[i].label) };
    GstAnalyticsMtd detection, related;

    gst_analytics_relation_meta_add_od_mtd (
        meta, labels[i % 2], i, 0, 1, 1, (float) objects[i].confidence, &detection);
    gst_analytics_relation_meta_add_tracking_mtd (meta, objects[i].track, 0, &related);
    gst_analytics_relation_meta_set_relation (
        meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id, related.id);
    if (i % 2 == 0) {
      gst_analytics_relation_meta_add_cls_mtd (meta, 2, (float[]){ 0.1f, 0.8f }, labels, &related);
      gst_analytics_relation_meta_set_relation (
          meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id, related.id);
    }
  }
}

static void
add_analytics (GstBuffer *buffer)
{
  add_detections (buffer, 0, 4);
}

static void
add_both_kinds (GstBuffer *buffer)
{
  add_region (buffer, 0);
  add_detections (buffer, 1, 3);
  add_region (buffer, 3);
}
#endif

static void
test_analytics (void)
{
#ifdef HAVE_GST_ANALYTICS
  check_objects (add_analytics);
  check_objects (add_both_kinds);
#else
  test_skip ("built without gstreamer-analytics, which came with 1.24");
#endif
}

static void
test_launches_do_not_grow (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill mode=pixelate");
  TestVideo video = test_video ("NV12", 320, 240);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  GstBuffer *buffer = test_image_pack (image, TEST_PACK_DEFAULT);
  RefBox boxes[1000];

  for (gsize i = 0; i < G_N_ELEMENTS (boxes); i++) {
    boxes[i] = (RefBox){ test_random_int (-9, 320), test_random_int (-9, 240),
      test_random_int (1, 50), test_random_int (1, 30) };
    test_add_object (buffer, "face", boxes[i], -1);
  }
  g_autoptr (TestImage) actual = test_draw (rig, &video, buffer);
  expect_masks (image, boxes, G_N_ELEMENTS (boxes), 0, FALSE);
  test_assert_close (actual, image);
  g_assert_cmpuint (test_stats (test_rig_element (rig), "launches"), ==, 2);
}

TEST_MAIN ({ "every-format", test_every_format, TEST_EACH_BACKEND },
    { "small-and-interlaced", test_small_and_interlaced, TEST_EACH_BACKEND },
    { "strengths", test_strengths, TEST_EACH_BACKEND }, { "boxes-outside", test_boxes_outside },
    { "huge-boxes", test_huge_boxes, TEST_EACH_BACKEND },
    { "fractions", test_fractions, TEST_EACH_BACKEND },
    { "covers-nan", test_covers_nan, TEST_EACH_BACKEND },
    { "bad-rects", test_bad_rects, TEST_EACH_BACKEND },
    { "transparent-color", test_transparent_color, TEST_EACH_BACKEND },
    { "regions", test_regions, TEST_EACH_BACKEND },
    { "analytics", test_analytics, TEST_EACH_BACKEND },
    { "launches-do-not-grow", test_launches_do_not_grow })
