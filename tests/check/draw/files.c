/* Picture files, font files and texts: what is read as stored, and what is refused at once.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lettering.h"

#include <fontconfig/fontconfig.h>
#include <glib/gstdio.h>
#include <gst/gpu/gpu.h>
#include <math.h>
#include <png.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MEBIBYTE (1 << 20)

static void
expect_refusal (const char *element, const char *property, const char *value, const char *words)
{
  g_autoptr (TestRig) rig = test_rig_new ("%s", element);
  TestVideo video = test_video ("RGB", 640, 16);

  test_context ("%s %s=%.60s", element, property, value);
  g_object_set (test_rig_element (rig), property, value, NULL);
  test_rig_set_input (rig, &video);
  test_rig_expect_error (rig, test_frame_new_numbered (&video, 0), words);
}

typedef struct
{
  int width, height, type, depth;
  gboolean interlaced;
  /* 0 for no gAMA chunk. */
  double gamma;
} Png;

/* A sample's code in 8 bits, which every depth can hold exactly. */
static int
get_code (const Png *png, int x, int y, int channel)
{
  int most = (1 << MIN (png->depth, 8)) - 1;

  return (32 * y + 7 * x + 53 * channel) % (most + 1) * 255 / most;
}

static void
fill_row (const Png *png, int channels, int y, guint8 *row)
{
  for (int i = 0; i < png->width * channels; i++) {
    int code = get_code (png, i / channels, y, i % channels);

    *row++ = (guint8) (png->depth < 8 ? code >> (8 - png->depth) : code);
    if (png->depth == 16)
      *row++ = (guint8) code;
  }
}

/* Of a large picture, only the start is written. */
static TestFile *
write_png (const Png *png)
{
  TestFile *path = test_file_new ("", 0);
  FILE *file = g_fopen (path, "wbe");
  png_structp writer = png_create_write_struct (PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_infop info = png_create_info_struct (writer);

  png_init_io (writer, file);
  png_set_IHDR (
      writer, info, png->width, png->height, png->depth, png->type, png->interlaced, 0, 0);
  if (png->gamma > 0)
    png_set_gAMA (writer, info, png->gamma);
  png_write_info (writer, info);
  png_set_packing (writer);
  if (png->width > 64) {
    png_write_chunk (writer, (png_const_bytep) "IDAT", (png_const_bytep) "\x78\x9c", 2);
  } else {
    guint8 row[64 * 8];

    for (int i = 0, n = png_set_interlace_handling (writer) * png->height; i < n; i++) {
      fill_row (png, png_get_channels (writer, info), i % png->height, row);
      png_write_row (writer, row);
    }
    png_write_end (writer, NULL);
  }
  png_destroy_write_struct (&writer, &info);
  g_assert_cmpint (fclose (file), ==, 0);
  return path;
}

static void
check_png (TestRig *rig, const Png *png)
{
  g_autoptr (TestFile) file = write_png (png);
  TestVideo video = test_video ("RGB", png->width, png->height);
  g_autoptr (TestImage) black = test_image_new_flat (&video, 0, 0, 0);
  gboolean color = png->type & PNG_COLOR_MASK_COLOR;

  test_context ("type %d, %d bits, interlaced %d", png->type, png->depth, png->interlaced);
  g_object_set (test_rig_element (rig), "location", file, NULL);
  g_autoptr (TestImage) actual = test_rig_process_image (rig, black, TEST_PACK_DEFAULT);
  for (int i = 0; i < 3 * png->width * png->height; i++) {
    int c = i % 3, x = i / 3 % png->width, y = i / 3 / png->width;
    double value = get_code (png, x, y, color ? c : 0) / 255.0;
    int alpha = png->type & PNG_COLOR_MASK_ALPHA ? get_code (png, x, y, color ? 3 : 1) : 255;

    if (png->gamma > 0)
      value = pow (value, 1 / (2.2 * png->gamma));
    g_assert_cmpfloat_with_epsilon (*test_image_at (actual, c, x, y), value * alpha, 0.51);
  }
}

static void
test_png_as_stored (void)
{
  static const int kinds[][2] = { { PNG_COLOR_TYPE_GRAY, 1 }, { PNG_COLOR_TYPE_GRAY, 4 },
    { PNG_COLOR_TYPE_GRAY, 8 }, { PNG_COLOR_TYPE_GRAY, 16 }, { PNG_COLOR_TYPE_GA, 8 },
    { PNG_COLOR_TYPE_GA, 16 }, { PNG_COLOR_TYPE_RGB, 8 }, { PNG_COLOR_TYPE_RGB, 16 },
    { PNG_COLOR_TYPE_RGBA, 8 }, { PNG_COLOR_TYPE_RGBA, 16 } };
  g_autoptr (TestRig) rig = test_rig_new ("gpuoverlay");

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (kinds); i++)
    check_png (rig, &(Png){ 13, 11, kinds[i / 2][0], kinds[i / 2][1], i % 2 == 1 });
  check_png (rig, &(Png){ 13, 11, PNG_COLOR_TYPE_RGB, 8, .gamma = 1 });
}

static void
test_huge_pictures (void)
{
  static const int sizes[][2] = { { 11000, 11000 }, { 16384, 16384 }, { 8192, 4097 }, { 16385, 1 },
    { 65536, 65536 } };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (TestFile) file = write_png (&(Png){ sizes[i][0], sizes[i][1], 0, 1 });

    expect_refusal ("gpuoverlay", "location", file, "the limit is 33554432");
  }
}

static void
test_files_without_end (void)
{
  static const char *const rows[][2] = { { "gpuwarp", "calibration-file" },
    { "gpufontoverlay", "font-file" }, { "gpuoverlay", "location" } };
  g_autoptr (TestFile) pipe = test_file_new ("", 0);
  g_autoptr (TestFile) hollow = test_file_new ("", 0);

  g_assert_true (g_unlink (pipe) == 0 && mkfifo (pipe, 0600) == 0);
  g_assert_cmpint (truncate (hollow, 2000 * MEBIBYTE), ==, 0);
  for (gsize i = G_N_ELEMENTS (rows); i-- > 0;) {
    expect_refusal (rows[i][0], rows[i][1], pipe, "not a regular file");
    expect_refusal (rows[i][0], rows[i][1], "/dev/zero", "not a regular file");
    expect_refusal (rows[i][0], rows[i][1], g_get_tmp_dir (), "not a regular file");
    expect_refusal (rows[i][0], rows[i][1], hollow, " MB");
  }
}

/* The bytes of an installed family's regular TrueType file, or NULL with the test skipped. */
static GByteArray *
read_font (const char *family)
{
  FcPattern *wanted = FcPatternBuild (NULL, FC_FULLNAME, FcTypeString, family, NULL);
  FcObjectSet *objects = FcObjectSetBuild (FC_FILE, NULL);
  FcFontSet *found = FcFontList (NULL, wanted, objects);
  FcChar8 *path;
  char *bytes = NULL;
  gsize size;

  if (found->nfont > 0 && FcPatternGetString (found->fonts[0], FC_FILE, 0, &path) == FcResultMatch)
    g_assert_true (g_file_get_contents ((const char *) path, &bytes, &size, NULL));
  else
    test_skip ("%s is not installed", family);
  FcFontSetDestroy (found);
  FcObjectSetDestroy (objects);
  FcPatternDestroy (wanted);
  return bytes ? g_byte_array_new_take ((guint8 *) bytes, size) : NULL;
}

static void
append_words (GByteArray *bytes, const guint32 *words, guint count)
{
  for (guint i = 0; i < count; i++)
    g_byte_array_append (bytes, (const guint8 *) &(guint32){ GUINT32_TO_BE (words[i]) }, 4);
}

#define APPEND(bytes, ...) \
  append_words (bytes, (const guint32[]){ __VA_ARGS__ }, sizeof ((guint32[]){ __VA_ARGS__ }) / 4)
/* A font's table has a tag, a checksum, an offset and a length. */
#define N_TABLES(font) GST_READ_UINT16_BE ((font)->data + 4)
#define TABLE(font, index, word) ((font)->data + 12 + 16 * (index) + 4 * (word))

/* With no table compressed. */
static TestFile *
write_woff (const GByteArray *font)
{
  g_autoptr (GByteArray) woff = g_byte_array_new ();
  guint count = N_TABLES (font), start = 12 + 16 * count, shift = 32 + 4 * count;

  APPEND (woff, 0x774f4646, 0x10000, font->len + shift, count << 16, font->len, 0, 0, 0, 0, 0, 0);
  for (guint i = 0; i < count; i++) {
    guint32 length = GST_READ_UINT32_BE (TABLE (font, i, 3));

    APPEND (woff, GST_READ_UINT32_BE (TABLE (font, i, 0)),
        GST_READ_UINT32_BE (TABLE (font, i, 2)) + shift, length, length,
        GST_READ_UINT32_BE (TABLE (font, i, 1)));
  }
  g_byte_array_append (woff, font->data + start, font->len - start);
  return test_file_new ((const char *) woff->data, woff->len);
}

/* Its first face is `first`, and all the others are `second`. */
static TestFile *
write_collection (const GByteArray *first, const GByteArray *second, guint count)
{
  g_autoptr (GByteArray) all = g_byte_array_new ();
  const guint starts[] = { 12 + 4 * count, 12 + 4 * count + first->len };

  APPEND (all, 0x74746366, 0x10000, count);
  for (guint i = 0; i < count; i++)
    APPEND (all, starts[i > 0]);
  for (guint k = 0; k < 2; k++) {
    const GByteArray *font = k ? second : first;

    g_byte_array_append (all, font->data, font->len);
    for (guint i = 0; i < N_TABLES (font); i++)
      GST_WRITE_UINT32_BE (
          TABLE (all, i, 2) + starts[k], GST_READ_UINT32_BE (TABLE (font, i, 2)) + starts[k]);
  }
  return test_file_new ((const char *) all->data, all->len);
}

static void
test_web_fonts (void)
{
  g_autoptr (GByteArray) font = read_font ("DejaVu Sans Mono");

  if (!font)
    return;

  g_autoptr (TestFile) woff = write_woff (font);
  g_autoptr (TestFile) woff2 = test_file_new ("wOF2\0\1\0\0", 8);
  expect_refusal ("gpufontoverlay", "font-file", woff, "WOFF web font");
  expect_refusal ("gpufontoverlay", "font-file", woff2, "WOFF2 web font");
}

static void
check_face (const char *file, const char *asked, const char *expected, guint warnings)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpufontoverlay auto-resize=false outline-color=0 xpad=5 "
                                          "ypad=3 text=Willing font-desc=\"%s\" font-file=%s",
      asked, file);
  TestVideo video = test_video ("RGB", 120, 32);
  g_autoptr (TestImage) image = test_image_new_numbered (&video, 1);
  g_autoptr (TestImage) actual = test_rig_process_image (rig, image, TEST_PACK_DEFAULT);
  g_autoptr (PangoLayout) layout = ref_layout_new (expected, 1, "Willing");

  test_context ("%s", asked);
  ref_text (image, layout, 5, 3, 0xffffffff);
  test_assert_close (actual, image);
  g_assert_cmpuint (test_count_warnings (rig->bin, "font-desc"), ==, warnings);
}

static void
test_collections (void)
{
  g_autoptr (GByteArray) mono = read_font ("DejaVu Sans Mono");
  g_autoptr (GByteArray) serif = mono ? read_font ("DejaVu Serif") : NULL;

  if (!serif)
    return;

  g_autoptr (TestFile) pair = write_collection (mono, serif, 2);
  g_autoptr (TestFile) crowd = write_collection (mono, serif, 257);
  check_face (pair, "Sans 12", "DejaVu Sans Mono 12", 0);
  check_face (pair, "dejavu serif 12", "DejaVu Serif 12", 0);
  check_face (pair, "DejaVu Sans Mono, DejaVu Serif 12", "DejaVu Sans Mono 12", 0);
  check_face (pair, "DejaVu Sheriff 12", "DejaVu Sans Mono 12", 1);
  expect_refusal ("gpufontoverlay", "font-file", crowd, "256 faces");
}

static void
test_font_files_do_not_leak (void)
{
  g_autoptr (GByteArray) bytes = read_font ("DejaVu Sans Mono");
  gint64 settled = 0;

  if (!bytes)
    return;

  g_autoptr (TestFile) file = test_file_new ((const char *) bytes->data, bytes->len);
  for (int i = 0; i < 40; i++) {
    /* Every other one fails after the file has been added. */
    g_autoptr (GstGpuFont) font = gst_gpu_font_new (i % 2 ? "5000" : "12", file, 1, NULL);

    g_assert_cmpint (font == NULL, ==, i % 2);
    g_assert_true (
        !font || gst_gpu_font_measure (font, "Gate", FALSE, &(GstGpuTextExtents){ 0 }, NULL));
    if (i == 9)
      settled = test_resident_bytes ();
  }
  if (test_is_instrumented ())
    test_skip ("a sanitizer keeps freed memory");
  else
    g_assert_cmpint (test_resident_bytes () - settled, <, 3 * MEBIBYTE);
}

/* Repeats `piece`, in which # is a rising number, up to 65,000 bytes. */
static char *
make_text (const char *piece)
{
  g_auto (GStrv) parts = g_strsplit (piece, "#", -1);
  GString *text = g_string_new (NULL);

  for (int i = 5000; text->len < 65000; i++) {
    g_autofree char *number = g_strdup_printf ("%d", i), *next = g_strjoinv (number, parts);

    g_string_append (text, next);
  }
  return g_string_free (text, FALSE);
}

/* Without the limits, each of these takes Pango from seconds to minutes. */
static void
test_slow_texts (void)
{
  static const struct
  {
    const char *piece;
    int width;
    /* Of the error, or NULL if it is laid out. */
    const char *words;
  } rows[] = { { "x", 615 }, { "#", 615 }, { "مرحبا", 615 }, { "some words ", 615 },
    { "x", 1, "lines" }, { "x\n", 615, "lines" }, { "\xcc\x81", 615, "combining marks" },
    { "x\t", 0, "tabs" }, { "xא", 0, "changes of script" },
    { "<span size='#'>x</span>", 615, "192 fonts" },
    { "<span font_features='liga=#'>x</span>", 1, "192 fonts" },
    { "<span size='#'>\xf1\x90\x80\x80</span>", 615, "that the font lacks" } };
  g_autoptr (GstGpuFont) font = gst_gpu_font_new (NULL, NULL, 1, NULL);

  if (!test_is_instrumented ()) {
    g_assert_cmpint (setrlimit (RLIMIT_CPU, &(struct rlimit){ 15, 15 }), ==, 0);
    g_assert_cmpint (
        setrlimit (RLIMIT_DATA, &(struct rlimit){ 512 * MEBIBYTE, 512 * MEBIBYTE }), ==, 0);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autofree char *text = make_text (rows[i].piece);
    g_autoptr (GError) error = NULL;
    GstGpuTextExtents extents;

    test_context ("%s in %d pixels", rows[i].piece, rows[i].width);
    gst_gpu_font_set_wrap (font, rows[i].width, GST_GPU_LINE_ALIGNMENT_START);
    if (gst_gpu_font_measure (font, text, *text == '<', &extents, &error))
      g_assert_true (!rows[i].words && extents.width > 550 && extents.width <= 615);
    else
      test_assert (rows[i].words && strstr (error->message, rows[i].words), "%s", error->message);
  }
}

static void
test_slow_caption (void)
{
  g_autofree char *text = make_text ("x");

  expect_refusal ("gpufontoverlay xpad=639", "text", text, "lines");
}

TEST_MAIN ({ "png-as-stored", test_png_as_stored, TEST_EACH_BACKEND },
    { "huge-pictures", test_huge_pictures, TEST_EACH_BACKEND },
    { "files-without-end", test_files_without_end, TEST_EACH_BACKEND },
    { "web-fonts", test_web_fonts, TEST_EACH_BACKEND },
    { "collections", test_collections, TEST_EACH_BACKEND },
    { "font-files-do-not-leak", test_font_files_do_not_leak, TEST_ONCE | TEST_FRESH_PROCESS },
    { "slow-texts", test_slow_texts, TEST_ONCE | TEST_FRESH_PROCESS },
    { "slow-caption", test_slow_caption, TEST_EACH_BACKEND })
