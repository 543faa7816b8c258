/* The running videoconvert's formats: in the templates, against it, negotiated, and from files.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"

/* With no chroma filter and no dither, between formats of one colour model it only moves bits. */
#define VIDEOCONVERT "videoconvert dither=none chroma-mode=none matrix-mode=none"

static GstCaps *
template_caps (const char *element, GstPadDirection direction)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (element);
  for (const GList *link = gst_element_factory_get_static_pad_templates (factory); link;
       link = link->next) {
    GstStaticPadTemplate *pad = link->data;
    if (pad->direction == direction)
      return gst_static_pad_template_get_caps (pad);
  }
  test_fail ("%s has no such pad", element);
}

/* The names of videoconvert's formats but the tiled and paletted ones. */
static GPtrArray *
list_stock_formats (void)
{
  g_autoptr (GstCaps) caps = template_caps ("videoconvert", GST_PAD_SINK);
  const GValue *names = gst_structure_get_value (gst_caps_get_structure (caps, 0), "format");
  GPtrArray *result = g_ptr_array_new ();
  for (guint i = 0; i < gst_value_list_get_size (names); i++) {
    const GstVideoFormatInfo *info = gst_video_format_get_info (
        gst_video_format_from_string (g_value_get_string (gst_value_list_get_value (names, i))));
    if (!GST_VIDEO_FORMAT_INFO_IS_TILED (info) && !GST_VIDEO_FORMAT_INFO_HAS_PALETTE (info))
      g_ptr_array_add (result, (gpointer) info->name);
  }
  g_assert_cmpuint (result->len, >, 100);
  return result;
}

static void
test_templates (void)
{
  /* Each takes any video, makes any, or both. */
  static const struct
  {
    const char *name;
    gboolean takes, makes;
  } elements[] = { { "gpuconvert", TRUE, TRUE }, { "gpuresize", TRUE, TRUE },
    { "gpunormalize", TRUE, TRUE }, { "gpuwarp", TRUE, TRUE }, { "gpurectfill", TRUE, TRUE },
    { "gpudraw", TRUE, TRUE }, { "gpuoverlay", TRUE, TRUE }, { "gpufontoverlay", TRUE, TRUE },
    { "gpudeinterlace", TRUE, TRUE }, { "gpubatch", TRUE, FALSE }, { "gpucompositor", TRUE, TRUE },
    { "gpudetect", TRUE, TRUE }, { "gpuclassify", TRUE, TRUE }, { "gpudenormalize", FALSE, TRUE },
    { "gpucolormap", FALSE, TRUE } };
  if (!test_require_elements ("videoconvert"))
    return;
  g_autoptr (GPtrArray) names = list_stock_formats ();
  for (gsize e = 0; e < G_N_ELEMENTS (elements); e++) {
    g_autoptr (GstCaps) in = template_caps (elements[e].name, GST_PAD_SINK);
    g_autoptr (GstCaps) out = template_caps (elements[e].name, GST_PAD_SRC);
    for (guint i = 0; i < names->len; i++) {
      g_autoptr (GstCaps) caps =
          gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, names->pdata[i], NULL);
      test_assert ((!elements[e].takes || gst_caps_can_intersect (caps, in)) &&
              (!elements[e].makes || gst_caps_can_intersect (caps, out)),
          "%s lacks %s", elements[e].name, (char *) names->pdata[i]);
    }
  }
}

/* Converts the bytes of a buffer, so that the tests' own table of layouts has no part in it. */
static GstBuffer *
convert (TestRig *rig, GstBuffer *buffer, const TestVideo *from, const TestVideo *to)
{
  test_rig_set_output (rig, to);
  test_rig_set_input (rig, from);
  return test_rig_process (rig, gst_buffer_copy_deep (buffer));
}

/* Noise in which chroma is flat, since videoconvert filters it in other ways. */
static GstBuffer *
new_noise (const TestVideo *video, const TestFormat *format)
{
  g_autoptr (TestImage) image = test_image_new_random (video);
  for (int i = 0; i < video->width * video->height; i++)
    for (int c = 1; c < 3; c++) {
      double *samples = image->planes[c].data;
      if (format->sub_x > 1 || format->family == TEST_GRAY)
        samples[i] = format->family == TEST_GRAY ? 0x8000 : samples[0];
    }
  return test_image_pack (image, TEST_PACK_DEFAULT);
}

/* Within a code of the format's own depth: videoconvert truncates, and widens by repeating bits. */
static void
compare (GString *report, const char *action, const TestVideo *wide, GstBuffer *ours,
    GstBuffer *theirs, const TestFormat *format)
{
  const GstVideoFormatInfo *info =
      gst_video_format_get_info (gst_video_format_from_string (format->name));
  g_autoptr (TestImage) actual = test_image_unpack (wide, ours);
  g_autoptr (TestImage) expected = test_image_unpack (wide, theirs);
  for (guint c = 0; c < info->n_components; c++) {
    int drop = 16 - (int) info->depth[c];
    for (int i = 0; i < wide->width * wide->height; i++) {
      int got = (int) actual->planes[c].data[i], wanted = (int) expected->planes[c].data[i];
      if (ABS ((got >> drop) - (wanted >> drop)) <= 1)
        continue;
      g_string_append_printf (report,
          "\n%s %s %dx%d: component %u at (%d,%d) is %#x, and videoconvert's %#x", action,
          format->name, wide->width, wide->height, c, i % wide->width, i / wide->width, got,
          wanted);
      return;
    }
  }
}

static void
test_against_videoconvert (void)
{
  if (!test_require_elements ("videoconvert"))
    return;
  static const int widths[] = { 5, 7, 13, 23 };
  g_autoptr (GPtrArray) names = list_stock_formats ();
  g_autoptr (GString) report = g_string_new (NULL);
  g_autoptr (TestRig) ours = test_rig_new ("gpuconvert");
  g_autoptr (TestRig) theirs = test_rig_new (VIDEOCONVERT);
  for (guint i = 0; i < names->len; i++) {
    const TestFormat *format = test_format (names->pdata[i]);
    /* At other odd widths, videoconvert writes beyond a row of UYVP or NV12_10LE32. */
    TestVideo video = { format, 24 * test_random_int (0, 5) + test_random_pick (widths),
      2 * test_random_int (1, 9) + 1 };
    /* It also swaps the U and V of an odd row's last pixel in these two. */
    video.width += g_str_equal (format->name, "VYUY") || g_str_equal (format->name, "NV61");
    TestVideo wide = video;
    wide.format = test_format (format->family == TEST_RGB ? "ARGB64" : "AYUV64");
    if (format->family != TEST_RGB) {
      wide.matrix = video.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
      wide.range = video.range =
          format->family == TEST_GRAY ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235;
    }
    test_context ("%s %dx%d", format->name, video.width, video.height);
    g_autoptr (GstBuffer) noise = new_noise (&wide, format);
    g_autoptr (GstBuffer) their_frame = convert (theirs, noise, &wide, &video);
    g_autoptr (GstBuffer) expected = convert (theirs, their_frame, &video, &wide);

    g_autoptr (GstBuffer) read = convert (ours, their_frame, &video, &wide);
    compare (report, "reading", &wide, read, expected, format);

    g_autoptr (GstBuffer) our_frame = convert (ours, noise, &wide, &video);
    g_autoptr (GstBuffer) written = convert (theirs, our_frame, &video, &wide);
    compare (report, "writing", &wide, written, expected, format);
  }
  test_assert (report->len == 0, "%s", report->str);
}

static void
assert_format (GstPad *pad, const char *expected)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_assert_cmpstr (
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"), ==, expected);
}

static void
test_common_output_wins (void)
{
  static const char *const cases[][3] = { { "I422_10LE", "{Y210,v210,I422_12LE,GRAY8}", "GRAY8" },
    { "RGBA64_LE", "{ARGB64,RGB}", "RGB" }, { "NV16", "{RGB16,NV61}", "NV61" },
    { "v210", "{NV12,I422_12LE}", "I422_12LE" }, { "A420", "{AYUV,A420}", "A420" },
    { "RGB", "{RGB15,RGB16}", "RGB16" } };
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("gpuconvert");
    TestVideo video = test_video (cases[i][0], 12, 8);
    test_rig_set_output_caps (rig, "video/x-raw,format=%s", cases[i][1]);
    test_rig_set_input (rig, &video);
    assert_format (rig->harness->sinkpad, cases[i][2]);
  }
}

/* videotestsrc takes the first format that it is offered, in its own order or in ours. */
static void
test_sources_pick_a_common_format (void)
{
  static const char *const chains[][2] = { { "gpuconvert", "NV12" }, { "gpunormalize", "NV12" },
    { "queue ! gpurectfill", "RGBA64_LE" }, { "tee ! gpuwarp ! gpuresize", "RGBA64_LE" },
    { "gpubatch width=8 height=8", "RGBA64_LE" }, { "videoconvert ! gpurectfill", "RGBA64_LE" } };
  if (!test_require_elements ("videotestsrc"))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    test_context ("%s", chains[i][0]);
    g_autoptr (TestElement) pipeline =
        test_pipeline_new ("videotestsrc num-buffers=1 ! %s ! fakesink", chains[i][0]);
    test_pipeline_run (pipeline);
    assert_format (test_child (pipeline, "videotestsrc")->srcpads->data, chains[i][1]);
  }
}

/* Encodes a flat colour, and takes the file to a tensor through decodebin alone. */
static void
check_file (const char *format, const char *encoder, const char *decoded)
{
  g_autoptr (TestFile) file = test_file_new ("", 0);
  gboolean gray = g_str_has_prefix (format, "GRAY");
  const double color[] = { 0x90 / 255.0, (gray ? 0x90 : 0x60) / 255.0,
    (gray ? 0x90 : 0x40) / 255.0 };
  test_context ("%s ! %s", format, encoder);

  g_autoptr (TestElement) writer =
      test_pipeline_new ("videotestsrc num-buffers=1 pattern=solid-color foreground-color=%s ! "
                         "video/x-raw,format=RGBA,width=96,height=64 ! gpuconvert ! "
                         "video/x-raw,format=%s ! %s ! filesink location=%s",
          gray ? "0xff909090" : "0xff906040", format, encoder, file);
  test_pipeline_run (writer);
  test_pipeline_set_state (writer, GST_STATE_NULL);

  g_autoptr (TestElement) reader = test_pipeline_new (
      "filesrc location=%s ! decodebin ! gpunormalize width=16 height=16 ! appsink", file);
  test_pipeline_set_state (reader, GST_STATE_PLAYING);
  g_autoptr (GstSample) sample = test_pipeline_pull (reader, "appsink");
  TestVideo video = test_video_from_caps (gst_sample_get_caps (sample), NULL);
  g_autoptr (TestImage) tensor = test_image_unpack (&video, gst_sample_get_buffer (sample));
  for (int c = 0; c < 3; c++)
    g_assert_cmpfloat_with_epsilon (*test_image_at (tensor, c, 8, 8), color[c], 3 / 255.0);
  assert_format (test_child (reader, "gpunormalize")->sinkpads->data, decoded);
}

static void
test_png_files (void)
{
  if (!test_require_elements ("videotestsrc decodebin pngenc pngdec"))
    return;
  check_file ("GRAY16_BE", "pngenc", "GRAY16_BE");
}

static void
test_studio_files (void)
{
  if (!test_require_elements ("videotestsrc decodebin qtmux matroskamux avenc_ffv1"))
    return;
  check_file ("v210", "qtmux", "v210");
  check_file ("Y41B", "avenc_ffv1 ! matroskamux", "Y41B");
  check_file ("I422_12LE", "avenc_ffv1 ! matroskamux", "I422_12LE");
  check_file ("Y444_12LE", "avenc_ffv1 ! matroskamux", "Y444_12LE");
  check_file ("GBR_10LE", "avenc_ffv1 ! matroskamux", "GBR_10LE");
  check_file ("A420", "avenc_ffv1 ! matroskamux", "A420");
  check_file ("A444_10LE", "avenc_ffv1 ! matroskamux", "A444_10LE");
}

TEST_MAIN ({ "templates", test_templates, TEST_ONCE },
    { "against-videoconvert", test_against_videoconvert, TEST_EACH_BACKEND },
    { "common-output-wins", test_common_output_wins, TEST_EACH_BACKEND },
    { "sources-pick-a-common-format", test_sources_pick_a_common_format, TEST_EACH_BACKEND },
    { "png-files", test_png_files, TEST_EACH_BACKEND },
    { "studio-files", test_studio_files, TEST_EACH_BACKEND })
