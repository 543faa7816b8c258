/* gpuoverlay: compositions, their negotiation, and the PNG picture.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lettering.h"

#include <fontconfig/fontconfig.h>
#include <glib/gstdio.h>

#define FEATURE "meta:GstVideoOverlayComposition"

/* Attaches a random picture in a composition of its own, and draws it on @expected. */
static void
add_picture (GstBuffer *buffer, TestImage *expected, int width, int height, RefBox box)
{
  RefPicture picture = { NULL, width, height, test_random_bool (),
    test_random_bool () ? 1 : test_random_int (1, 7) / 8.0, box };
  g_autofree guint32 *pixels = g_new (guint32, (gsize) width * height);
  int stride = 4 * (width + 3);
  g_autoptr (GstBuffer) padded = gst_buffer_new_allocate (NULL, 8 + (gsize) stride * height, NULL);

  for (int i = 0; i < width * height; i++) {
    int alpha = test_random_int (-40, 295);
    pixels[i] = alpha = CLAMP (alpha, 0, 255);
    /* A few premultiplied colours exceed their alpha, as textoverlay's may. */
    int most = picture.premultiplied && i % 8 ? alpha : 255;
    for (int c = 0; c < 3; c++)
      pixels[i] = pixels[i] << 8 | test_random_int (0, most);
  }
  for (int y = 0; y < height; y++)
    gst_buffer_fill (padded, 8 + (gsize) y * stride, pixels + y * width, 4 * (gsize) width);
  gst_buffer_add_video_meta_full (padded, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width,
      height, 1, (gsize[4]){ 8 }, (gint[4]){ stride });

  g_autoptr (GstVideoOverlayRectangle) rectangle =
      gst_video_overlay_rectangle_new_raw (padded, box.x, box.y, box.width, box.height,
          picture.premultiplied ? GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA : 0);
  gst_video_overlay_rectangle_set_global_alpha (rectangle, (float) picture.alpha);
  g_autoptr (GstVideoOverlayComposition) composition =
      gst_video_overlay_composition_new (rectangle);
  gst_buffer_add_video_overlay_composition_meta (buffer, composition);

  picture.pixels = pixels;
  ref_picture (expected, &picture);
}

static void
check_output (TestRig *rig, GstBuffer *input, const TestImage *expected)
{
  test_rig_set_input (rig, &expected->video);
  g_autoptr (GstBuffer) output = test_rig_process (rig, input);
  g_autoptr (TestImage) actual = test_image_unpack (&expected->video, output);

  test_assert_close (actual, expected);
  g_assert_null (gst_buffer_get_video_overlay_composition_meta (output));
}

static void
test_every_format (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuoverlay");

  for (const TestFormat *format = NULL; (format = test_format_next (format, TEST_FORMATS_RAW));) {
    TestVideo video = { format, test_random_int (30, 90), test_random_int (30, 70) };
    g_autoptr (TestImage) image = test_image_new_random (&video);
    GstBuffer *buffer = test_image_pack (image, TEST_PACK_RANDOM);
    RefBox box = test_random_box (&video);

    test_context ("%s", format->name);
    add_picture (buffer, image, box.width, box.height, box);
    add_picture (buffer, image, 17, 11, test_random_box (&video));
    check_output (rig, buffer, image);
  }
}

/* The input keeps its meta for whoever else has it. */
static void
test_out_of_view (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuoverlay");
  TestVideo video = test_video ("NV12", 32, 32);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  g_autoptr (GstBuffer) buffer = test_image_pack (image, TEST_PACK_DEFAULT);

  add_picture (buffer, image, 8, 8, (RefBox){ 32, 0, 8, 8 });
  check_output (rig, gst_buffer_ref (buffer), image);
  g_assert_nonnull (gst_buffer_get_video_overlay_composition_meta (buffer));
  g_assert_cmpuint (test_stats (test_rig_element (rig), "uploads"), ==, 0);
}

/* More than the atlas holds goes by, while one picture stays and a larger one makes it grow. */
static void
test_atlas_is_bounded (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuoverlay");
  TestVideo video = test_video ("RGB", 40, 30);
  g_autoptr (TestImage) base = test_image_new_random (&video);
  g_autoptr (GstBuffer) lasting = test_image_pack (base, TEST_PACK_DEFAULT);
  guint64 settled = 0;

  add_picture (lasting, base, 20, 20, (RefBox){ 0, 0, 20, 20 });
  for (int i = 0; i <= 32; i++) {
    g_autoptr (TestImage) image = test_image_copy (base);
    GstBuffer *buffer = gst_buffer_copy (lasting);
    int side = i < 32 ? 360 : 1500;

    add_picture (buffer, image, side, side, (RefBox){ 30 - side, 10, side, side });
    check_output (rig, buffer, image);
    guint64 allocations = test_stats (test_rig_element (rig), "allocations");
    if (i == 8)
      settled = allocations;
    else if (i == 31)
      g_assert_cmpuint (allocations, ==, settled);
  }
}

static void
test_negotiation (void)
{
  static const char *const features[] = { FEATURE, "memory:SystemMemory," FEATURE };
  g_autoptr (TestRig) rig = test_rig_new ("gpuoverlay");
  TestVideo video = test_video ("NV12", 32, 32);

  for (gsize i = 0; i < G_N_ELEMENTS (features); i++) {
    test_rig_set_input_caps (
        rig, "video/x-raw(%s),format=NV12,width=32,height=32,framerate=30/1", features[i]);
    gst_buffer_unref (test_rig_process (rig, test_frame_new_numbered (&video, 0)));

    g_autoptr (GstCaps) input = gst_pad_get_current_caps (rig->harness->srcpad);
    g_autoptr (GstCaps) output = test_rig_output_caps (rig);
    g_autoptr (GstQuery) query = gst_query_new_allocation (input, FALSE);
    g_assert_false (gst_caps_features_contains (gst_caps_get_features (output, 0), FEATURE));
    g_assert_true (gst_pad_peer_query (rig->harness->srcpad, query));
    g_assert_true (
        gst_query_find_allocation_meta (query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL));
  }

  /* Until it has a device, an element offers whatever CUDAMemory this build has. */
  g_autoptr (GstElement) idle = gst_object_ref_sink (gst_element_factory_make ("gpuoverlay", NULL));
  g_autoptr (GstCaps) offered = gst_pad_query_caps (GST_PAD (idle->sinkpads->data), NULL);
  g_autoptr (GstCaps) cuda = gst_caps_from_string ("video/x-raw(memory:CUDAMemory)");
  g_autoptr (GstCaps) both = gst_caps_from_string ("video/x-raw(memory:CUDAMemory," FEATURE ")");
  g_assert_cmpint (
      gst_caps_can_intersect (offered, both), ==, gst_caps_can_intersect (offered, cuda));
}

/* Where the system's fonts are smoothed for an LCD, textoverlay makes premultiplied colours that
 * exceed their alpha. Those have no one right blend. */
static void
use_grey_antialiasing (void)
{
  static const FcChar8 rule[] = "<fontconfig><match target='font'><edit name='rgba'>"
                                "<const>none</const></edit></match></fontconfig>";

  g_assert_true (FcConfigParseAndLoadFromMemory (FcConfigGetCurrent (), rule, FcTrue));
}

/* Each rectangle is blended once, though the second element repeats the first one's. */
static void
test_stock_overlays (void)
{
  static const char chain[] = "appsrc ! textoverlay text=One color=0x80ffffff font-desc=40 ! "
                              "timeoverlay font-desc=30";
  if (!test_require_elements ("textoverlay timeoverlay"))
    return;

  use_grey_antialiasing ();
  g_autoptr (TestElement) stock =
      test_pipeline_new ("%s ! video/x-raw ! appsink sync=false", chain);
  g_autoptr (TestElement) ours = test_pipeline_new ("%s ! gpuoverlay ! appsink sync=false", chain);
  TestVideo video = test_video ("RGB", 320, 160);
  test_feed (stock, "appsrc", &video, 3);
  test_feed (ours, "appsrc", &video, 3);
  test_pipeline_set_state (stock, GST_STATE_PLAYING);
  test_pipeline_set_state (ours, GST_STATE_PLAYING);
  for (guint i = 0; i < 3; i++) {
    g_autoptr (TestImage) expected = test_pull_image (stock);
    g_autoptr (TestImage) actual = test_pull_image (ours);

    /* The stock blender truncates twice. */
    for (int c = 0; c < 3; c++)
      for (int k = 0; k < video.width * video.height; k++)
        g_assert_cmpfloat_with_epsilon (
            actual->planes[c].data[k], expected->planes[c].data[k], 2.5);
  }
  g_assert_cmpuint (test_stats (test_child (ours, "gpuoverlay"), "launches"), ==, 3);
}

static void
test_png (void)
{
  static const guint32 pixels[] = { 0xffff0000, 0xff00ff00, 0, 0x80808080, 0xff123456, 0x33330033 };
  cairo_surface_t *surface =
      cairo_image_surface_create_for_data ((guchar *) pixels, CAIRO_FORMAT_ARGB32, 3, 2, 12);
  g_autoptr (TestRig) rig = test_rig_new ("gpuoverlay");
  TestVideo video = test_video ("I420", 20, 10);
  g_autofree char *path = NULL;
  const struct
  {
    const char *properties;
    double alpha;
    int x, y;
  } cases[] = { { "offset-x=5 offset-y=3", 1, 5, 3 },
    { "offset-x=-1 offset-y=-2 alpha=0.5", 0.5, 16, 6 }, { "offset-x=19 alpha=1", 1, 19, 6 },
    { "offset-x=-2147483648", 0 } };

  g_close (g_file_open_tmp ("logo-XXXXXX.png", &path, NULL), NULL);
  g_assert_cmpint (cairo_surface_write_to_png (surface, path), ==, CAIRO_STATUS_SUCCESS);
  cairo_surface_destroy (surface);
  g_object_set (test_rig_element (rig), "location", path, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestImage) image = test_image_new_random (&video);
    GstBuffer *buffer = test_image_pack (image, TEST_PACK_DEFAULT);

    test_set (test_rig_element (rig), "%s", cases[i].properties);
    ref_picture (image,
        &(RefPicture){ pixels, 3, 2, TRUE, cases[i].alpha, { cases[i].x, cases[i].y, 3, 2 } });
    check_output (rig, buffer, image);
  }

  g_assert_true (g_file_set_contents (path, "\x89PNG\r\n\x1a\nand no more", -1, NULL));
  g_object_set (test_rig_element (rig), "location", path, NULL);
  test_rig_expect_error (rig, test_frame_new_numbered (&video, 0), path);
  g_unlink (path);
  test_rig_expect_error (rig, test_frame_new_numbered (&video, 0), "location");
}

TEST_MAIN ({ "every-format", test_every_format, TEST_EACH_BACKEND },
    { "out-of-view", test_out_of_view, TEST_EACH_BACKEND },
    { "atlas-is-bounded", test_atlas_is_bounded, TEST_EACH_BACKEND },
    { "negotiation", test_negotiation, TEST_EACH_BACKEND },
    { "stock-overlays", test_stock_overlays }, { "png", test_png, TEST_EACH_BACKEND })
