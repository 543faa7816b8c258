/* gpufontoverlay's captions against Pango's own rendering.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lettering.h"

#include <fontconfig/fontconfig.h>
#include <glib/gstdio.h>
#include <math.h>

#define WHITE 0xffffffff
#define BLACK 0xff000000
/* White letters of 16 pixels, with no outline. */
#define PLAIN "gpufontoverlay auto-resize=false outline-color=0 xpad=5 ypad=3 label-scale=1"

static void
set_string (TestRig *rig, const char *property, const char *value)
{
  g_object_set (test_rig_element (rig), property, value, NULL);
}

/* Pushes a frame, whose caption must be @layout at PLAIN's place. */
static void
check_layout (TestRig *rig, const TestVideo *video, PangoLayout *layout, GstClockTime time)
{
  g_autoptr (TestImage) image = test_image_new_numbered (video, 1);
  GstBuffer *buffer = test_image_pack (image, TEST_PACK_DEFAULT);

  GST_BUFFER_PTS (buffer) = time;
  g_autoptr (TestImage) actual = test_draw (rig, video, buffer);
  g_autofree char *change = test_image_difference (actual, image, TEST_CLOSE);
  g_assert_nonnull (change);
  pango_layout_set_width (layout, (video->width - 5) * PANGO_SCALE);
  ref_text (image, layout, 5, 3, WHITE);
  test_assert_close (actual, image);
}

static void
check_caption (TestRig *rig, const char *font, const char *expected, GstClockTime time)
{
  g_autoptr (PangoLayout) layout = ref_layout_new (font, 1, expected);
  TestVideo video = test_video ("RGB", 320, 48);

  test_context ("\"%s\" in %s", expected, font);
  check_layout (rig, &video, layout, time);
}

static void
check_script (const char *script, const char *text)
{
  static const int sizes[] = { 8, 13, 31, 150, 600 };
  g_autoptr (TestRig) rig = test_rig_new (PLAIN);

  set_string (rig, "text", text);
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autofree char *font = g_strdup_printf ("Sans %dpx", sizes[i]);
    g_autoptr (PangoLayout) layout = ref_layout_new (font, 1, text);
    TestVideo video = test_video ("RGB", MIN (sizes[i] * 12, 700), MIN (sizes[i] * 3, 560));

    if (script && pango_layout_get_unknown_glyphs_count (layout) > 0) {
      test_skip ("no installed font has %s", script);
      return;
    }
    test_context ("%s", font);
    set_string (rig, "font-desc", font);
    check_layout (rig, &video, layout, GST_CLOCK_TIME_NONE);
  }
}

static void
test_latin_and_cyrillic (void)
{
  check_script ("Latin and Cyrillic", "Ærø Привет office AVA q\u0323\u0307");
}

static void
test_arabic (void)
{
  check_script ("Arabic", "مرحبا بِالعالم والمستشفيات 42");
}

/* Each size puts the accents at another fraction of a pixel. */
static void
test_accents (void)
{
  static const char text[] = "q\u0323\u0307 j\u0303 b\u0331\u0301 بِ عَ";
  g_autoptr (TestRig) rig = test_rig_new (PLAIN);

  set_string (rig, "text", text);
  for (int size = 9; size < 29; size++) {
    g_autofree char *font = g_strdup_printf ("Sans %dpx", size);

    set_string (rig, "font-desc", font);
    check_caption (rig, font, text, GST_CLOCK_TIME_NONE);
  }
}

static void
test_cjk (void)
{
  check_script ("Chinese", "行人 横断歩道");
}

static void
test_emoji (void)
{
  g_autoptr (PangoLayout) layout = ref_layout_new ("Sans 12", 1, "🚗");
  const PangoGlyphItem *run = pango_layout_get_line_readonly (layout, 0)->runs->data;

  if (run->glyphs->glyphs[0].attr.is_color)
    check_script ("emoji", "🚗 😀 ok");
  else
    test_skip ("no installed font has colour emoji");
}

/* What no font has is a box with its number. */
static void
test_mixed_scripts (void)
{
  check_script (NULL, "Ærø Привет 行人 مرحبا \U000F1234");
}

static void
test_colors_in_formats (void)
{
  static const char *const formats[] = { "NV12", "YUY2", "P010_10LE", "BGRA", "GRAY8",
    "RGBP_F32LE" };
  g_autoptr (TestRig) rig = test_rig_new ("gpufontoverlay text=\"Gate 4, northbound lane\" "
                                          "color=0xe0ffd020 outline-color=0xc0102080 "
                                          "background-color=0x60008000 shaded-background=true");

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    TestVideo video = test_video (formats[i], i % 2 ? 960 : 480, 81);
    double scale = video.width / 640.0;
    g_autoptr (PangoLayout) layout = ref_layout_new ("Sans 12", scale, "Gate 4, northbound lane");
    g_autoptr (TestImage) image = test_image_new_random (&video);
    g_autoptr (TestImage) actual = test_draw (rig, &video, test_image_pack (image, 0));
    RefBox box = ref_layout_box (layout), plate = { 19, 19, box.width + 12, box.height + 12 };

    test_context ("%s", formats[i]);
    ref_fill (image, plate, 0x50000000);
    ref_fill (image, plate, 0x60008000);
    ref_text_outline (image, layout, 25, 25, 16 * scale, 0xc0102080);
    ref_text (image, layout, 25, 25, 0xe0ffd020);
    test_assert_close (actual, image);
  }
}

static void
test_alignment (void)
{
  g_autoptr (TestRig) rig = test_rig_new (PLAIN " text=Here");
  g_autoptr (PangoLayout) layout = ref_layout_new ("Sans 12", 1, "Here");
  TestVideo video = test_video ("GRAY8", 200, 100);
  int width = ref_layout_box (layout).width, height = ref_layout_box (layout).height;
  const struct
  {
    const char *properties;
    int x, y;
  } cases[] = {
    { "halignment=right valignment=bottom", 195 - width, 97 - height },
    { "halignment=1 valignment=4", (200 - width) / 2, (100 - height) / 2 },
    { "halignment=0 valignment=baseline", 5, 97 - height },
    { "halignment=4 valignment=3 xpos=0.25 ypos=0.75", 50 - width / 2, 75 - height / 2 },
    { "halignment=position valignment=position xpos=1 ypos=0", 200 - width, 0 },
    { "halignment=left valignment=top xpad=2147483647", 200, 0 },
    { "xpad=0 silent=true", 200, 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestImage) image = test_image_new (&video);

    test_context ("%s", cases[i].properties);
    test_set (test_rig_element (rig), "%s", cases[i].properties);
    g_autoptr (TestImage) actual = test_draw (rig, &video, test_image_pack (image, 0));
    ref_text (image, layout, cases[i].x, cases[i].y, WHITE);
    test_assert_close (actual, image);
  }
}

static int
measure_ink (const char *element)
{
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "videotestsrc pattern=black num-buffers=1 ! "
      "%s text=HHHH font-desc=\"Sans 40\" ! video/x-raw,format=RGB,width=960,height=200 ! appsink",
      element);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (TestImage) actual = test_pull_image (pipeline);
  TestVideo video = actual->video;
  int left = video.width, right = 0;

  for (int i = 0; i < video.width * video.height; i++)
    if (actual->planes[0].data[i] > 127) {
      left = MIN (left, i % video.width);
      right = MAX (right, i % video.width);
    }
  return right - left;
}

/* textoverlay rounds each advance before it scales. */
static void
test_size_of_textoverlay (void)
{
  if (test_require_elements ("textoverlay videotestsrc")) {
    int stock = measure_ink ("textoverlay");
    g_assert_cmpint (stock, >, 150);
    g_assert_cmpint (abs (measure_ink ("gpufontoverlay") - stock), <=, 4);
  }
}

static void
test_text_stays_text (void)
{
  g_autoptr (TestRig) rig = test_rig_new (PLAIN);

  set_string (rig, "text", "<b>&{frame}%s");
  check_caption (rig, "Sans 12", "<b>&{frame}%s", 0);
  for (const char *digit = "123"; *digit; digit++) {
    set_string (rig, "text", (char[]){ 'a', '\xff', *digit, 0 });
    check_caption (rig, "Sans 12", (char[]){ 'a', '\xef', '\xbf', '\xbd', *digit, 0 }, 0);
  }
}

static void
test_markup (void)
{
  static const char markup[] = "<b>Bold</b> <span color='#ff8000' size='20pt'>large</span> "
                               "<u>x</u><sup>2</sup> &amp; <span background='blue'> </span>";
  g_autoptr (TestRig) rig = test_rig_new (PLAIN " use-markup=true");
  g_autoptr (PangoLayout) layout = ref_layout_new ("Sans 12", 1, "");
  TestVideo video = test_video ("RGB", 320, 48);

  set_string (rig, "text", markup);
  pango_layout_set_markup (layout, markup, -1);
  check_layout (rig, &video, layout, 0);
}

static void
test_template (void)
{
  g_autoptr (TestRig) rig = test_rig_new (PLAIN);
  g_autoptr (GDateTime) epoch = g_date_time_new_utc (2024, 2, 28, 23, 59, 30);

  set_string (rig, "template", "{{{frame}}} {fps} {objects} {pts}");
  check_caption (rig, "Sans 12", "{0} 30.0 0 0:00:00.000", 0);
  set_string (rig, "template", "{frame} {pts} {time:%d.%m. %T}");
  g_object_set (test_rig_element (rig), "datetime-epoch", epoch, NULL);
  check_caption (rig, "Sans 12", "1 1:02:03.456 29.02. 01:01:33", 3723456789000);
  set_string (rig, "text", "first");
  check_caption (rig, "Sans 12", "first", 0);

  /* The wall clock, unless the year turns just now. */
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *century = g_date_time_format (now, "%C");
  g_object_set (
      test_rig_element (rig), "text", NULL, "template", "{time:%C}", "datetime-epoch", NULL, NULL);
  check_caption (rig, "Sans 12", century, 0);
}

/* Digits are swapped without shaping where the font allows it, and that must never show. */
static void
test_changing_digits (void)
{
  static const char *const fonts[] = { "Sans 12", "DejaVu Sans Oblique 11", "Noto Serif Display 14",
    "Noto Sans Gujarati 12" };
  static const char *const starts[] = { "A", "مرحبا " };
  g_autoptr (TestRig) rig = test_rig_new (PLAIN);

  for (gsize i = 0; i < 12 * G_N_ELEMENTS (fonts); i++) {
    g_autofree char *text = g_strdup_printf ("%s%d.%02d%% 1/%d", starts[i / 6 % 2],
        test_random_int (0, 9), test_random_int (0, 99), test_random_int (10, 99));

    if (i % 12 == 0)
      set_string (rig, "font-desc", fonts[i / 12]);
    set_string (rig, "text", text);
    check_caption (rig, fonts[i / 12], text, 0);
  }
}

/* Around the most that one word of an item, and a whole item, can choose. */
static void
test_many_digits (void)
{
  static const int lengths[] = { 8, 9, 16, 17, 24 };
  g_autoptr (TestRig) rig = test_rig_new (PLAIN);

  for (gsize i = 0; i < 3 * G_N_ELEMENTS (lengths); i++) {
    char text[25] = "";

    for (int k = 0; k < lengths[i / 3]; k++)
      text[k] = (char) test_random_int ('0', '9');
    set_string (rig, "text", text);
    check_caption (rig, "Sans 12", text, 0);
  }
}

static void
test_font_file (void)
{
  FcPattern *wanted = FcNameParse ((const FcChar8 *) "DejaVu Sans Mono");
  FcConfigSubstitute (NULL, wanted, FcMatchPattern);
  FcDefaultSubstitute (wanted);
  FcPattern *match = FcFontMatch (NULL, wanted, &(FcResult){ 0 });
  FcChar8 *installed = NULL, *family = NULL;
  g_autofree char *contents = NULL, *path = NULL;
  gsize size;

  FcPatternGetString (match, FC_FILE, 0, &installed);
  FcPatternGetString (match, FC_FAMILY, 0, &family);
  g_assert_true (g_file_get_contents ((const char *) installed, &contents, &size, NULL));
  g_close (g_file_open_tmp ("a font, XXXXXX.ttf", &path, NULL), NULL);
  g_assert_true (g_file_set_contents (path, contents, (gssize) size, NULL));

  g_autoptr (TestRig) rig = test_rig_new (PLAIN " font-desc=\"Serif 15\" text=\"Will it fit\"");
  g_autofree char *font = g_strdup_printf ("%s, 15", family);
  set_string (rig, "font-file", path);
  check_caption (rig, font, "Will it fit", 0);
  g_unlink (path);
  FcPatternDestroy (match);
  FcPatternDestroy (wanted);
}

static void
test_bad_properties (void)
{
  g_autofree char *long_text = g_strnfill (65537, 'x');
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  /* The property, a bad value, a good one, and a word of the error besides the property's name. */
  const char *const cases[][4] = {
    { "font-file", "/no/such.ttf", NULL, "/no/such.ttf" },
    { "font-file", program, NULL, "not a font" },
    { "font-desc", "Sans 5000", "Sans 12", "2048" },
    { "text", "<b>open", "", "markup" },
    { "text", "<span size='9000pt'>x</span>", "", "2048" },
    { "text", long_text, "", "65536" },
    { "template", "{nope}", "", "{nope}" },
    { "template", "{frame", "", "{frame" },
    { "template", "{time:%Q}", "", "%Q" },
    { "label-template", "{frame}", "", "{frame}" },
  };
  g_autoptr (TestRig) rig = test_rig_new (PLAIN " use-markup=true");
  TestVideo video = test_video ("RGB", 320, 48);

  test_rig_set_input (rig, &video);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    test_context ("%s=%.40s", cases[i][0], cases[i][1]);
    set_string (rig, cases[i][0], cases[i][1]);
    test_rig_expect_error (rig, test_frame_new_numbered (&video, 0), cases[i][0]);
    test_rig_expect_error (rig, test_frame_new_numbered (&video, 0), cases[i][3]);
    set_string (rig, cases[i][0], cases[i][2]);
  }

  test_set (test_rig_element (rig), "text=fine font-desc=\"No Such Family 12\"");
  check_caption (rig, "No Such Family 12", "fine", 0);
  g_assert_cmpuint (test_count_warnings (rig->bin, "No Such Family"), ==, 1);
}

static void
test_long_caption (void)
{
  g_autoptr (TestRig) rig = test_rig_new (PLAIN " font-desc=\"Sans 8\"");
  TestVideo video = test_video ("GRAY8", 640, 480);
  char text[5001] = { 0 };

  for (int i = 0; i < 5000; i++)
    text[i] = (char) (test_random_int (0, 6) ? test_random_int ('!', '~') : ' ');
  set_string (rig, "text", text);
  g_autoptr (PangoLayout) layout = ref_layout_new ("Sans 8", 1, text);
  check_layout (rig, &video, layout, 0);
}

static void
test_clock_allocates_nothing (void)
{
  g_autoptr (TestRig) rig = test_rig_new (PLAIN " template=\"{frame} {pts}\"");
  TestVideo video = test_video ("RGB", 320, 48);
  guint64 settled = 0;

  for (guint i = 0; i < 150; i++) {
    test_image_free (test_draw (rig, &video, test_frame_new_numbered (&video, i)));
    if (i == 30)
      settled = test_stats (test_rig_element (rig), "allocations");
  }
  check_caption (rig, "Sans 12", "150 0:00:05.000", 5 * GST_SECOND);
  g_assert_cmpuint (test_stats (test_rig_element (rig), "allocations"), ==, settled);
}

#define CASE(name, function) \
  { \
    name, function, TEST_EACH_BACKEND \
  }

TEST_MAIN (CASE ("latin-and-cyrillic", test_latin_and_cyrillic), CASE ("arabic", test_arabic),
    CASE ("accents", test_accents), CASE ("cjk", test_cjk), CASE ("emoji", test_emoji),
    { "mixed-scripts", test_mixed_scripts }, CASE ("colors-in-formats", test_colors_in_formats),
    CASE ("alignment", test_alignment), CASE ("size-of-textoverlay", test_size_of_textoverlay),
    { "text-stays-text", test_text_stays_text }, CASE ("markup", test_markup),
    CASE ("template", test_template), CASE ("changing-digits", test_changing_digits),
    CASE ("font-file", test_font_file), CASE ("bad-properties", test_bad_properties),
    CASE ("many-digits", test_many_digits), { "long-caption", test_long_caption },
    { "clock-allocates-nothing", test_clock_allocates_nothing })
