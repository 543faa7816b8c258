/* For each element: how to give it random settings, and what it must then put out.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kinds.h"

#include "draw/lettering.h"

static char *
vary_transform (const Kind *kind, Setting *setting)
{
  Scenario scenario = { setting->input, setting->output };

  if (!setting->idle && (kind->flags & CHANGES_SIZE))
    scenario_vary_all (&scenario);
  if (!setting->idle && (kind->flags & MAKES_TENSORS) &&
      (setting->last || !test_format_is_float (setting->output.format)))
    scenario_vary_numbers (&scenario);
  /* These two suit one input, and a batch has several. */
  if (kind->flags & BATCHES) {
    scenario.params.crop = (RefRect){ 0 };
    scenario.params.input_range = (RefList){ 0 };
  }
  setting->params = scenario.params;
  scenario.output = setting->output;
  return scenario_properties (kind->factory, &scenario);
}

static void
check_transform (
    const Setting *setting, guint number, const TestImage *input, const TestImage *actual)
{
  TestVideo output = test_video_resolve (&actual->video);
  g_autoptr (TestImage) expected = ref_transform (input, &output, &setting->params);

  test_assert_close (actual, expected);
}

static char *
vary_warp (const Kind *kind, Setting *setting)
{
  setting->warp = setting->idle ? (RefWarp){ 0 } : warp_random (&setting->input, &setting->output);
  return warp_case_properties (&(WarpCase){ .warp = setting->warp });
}

static void
check_warp (const Setting *setting, guint number, const TestImage *input, const TestImage *actual)
{
  WarpCase c = { input->video, test_video_resolve (&actual->video), setting->warp };

  warp_case_assert (&c, input, actual);
}

static Drawing
random_drawing (int min_size, int max_size)
{
  Drawing drawing = { .size = test_random_int (min_size, max_size) };

  drawing.color = (guint32) (test_random_bool () ? 255 : test_random_int (1, 254)) << 24;
  drawing.color |= test_random_int (0, 0xffffff);
  return drawing;
}

enum
{
  FILL,
  OUTLINE,
  BLUR,
  PIXELATE,
};

static char *
vary_rects (const Kind *kind, Setting *setting)
{
  static const char *const modes[] = { "fill", "outline", "blur", "pixelate" };
  Drawing *drawing = &setting->drawing;
  GString *text = g_string_new (NULL);

  *drawing = random_drawing (1, 9);
  drawing->mode = test_random_int (FILL, PIXELATE);
  drawing->n_boxes = setting->idle ? 0 : test_random_int (1, MAX_BOXES);
  g_string_printf (text, "mode=%s color=0x%08x line-width=%d strength=%d rects=<",
      modes[drawing->mode], drawing->color, drawing->size, drawing->size);
  for (int i = 0; i < drawing->n_boxes; i++) {
    RefBox box = drawing->boxes[i] = test_random_box (&setting->input);
    g_string_append_printf (
        text, "%s<%d,%d,%d,%d>", i ? "," : "", box.x, box.y, box.width, box.height);
  }
  return g_string_free (g_string_append_c (text, '>'), FALSE);
}

static void
check_rects (const Setting *setting, guint number, const TestImage *input, const TestImage *actual)
{
  const Drawing *drawing = &setting->drawing;
  g_autoptr (TestImage) expected = test_image_copy (input);

  for (int i = 0; i < drawing->n_boxes; i++) {
    if (drawing->mode == FILL)
      ref_fill (expected, drawing->boxes[i], drawing->color);
    else if (drawing->mode == OUTLINE)
      ref_outline (expected, drawing->boxes[i], drawing->size, drawing->color);
    else
      ref_mask (expected, input, drawing->boxes[i], drawing->size, drawing->mode == BLUR);
  }
  test_assert_close (actual, expected);
}

static char *
vary_caption (const Kind *kind, Setting *setting)
{
  static const char *const texts[] = { NULL, NULL, "Gate 4", "Gate 7", "Ærø Привет" };
  Drawing *drawing = &setting->drawing;

  *drawing = random_drawing (8, 24);
  drawing->text = test_random_pick (texts);
  return g_strdup_printf ("auto-resize=false outline-color=0 xpad=0 ypad=0 template={pts} "
                          "text='%s' font-desc='Sans %dpx' color=0x%08x silent=%s",
      drawing->text ? drawing->text : "", drawing->size, drawing->color,
      setting->idle ? "true" : "false");
}

static void
check_caption (
    const Setting *setting, guint number, const TestImage *input, const TestImage *actual)
{
  const Drawing *drawing = &setting->drawing;
  g_autoptr (TestImage) expected = test_image_copy (input);
  g_autofree char *font = g_strdup_printf ("Sans %dpx", drawing->size);
  g_autofree char *time = g_strdup_printf ("0:00:%02u.%03u", number / 30, number % 30 * 100 / 3);
  g_autoptr (PangoLayout) layout =
      ref_layout_new_for_video (font, &input->video, drawing->text ? drawing->text : time);

  pango_layout_set_width (layout, input->video.width * PANGO_SCALE);
  if (!setting->idle)
    ref_text (expected, layout, 0, 0, drawing->color);
  test_assert_close (actual, expected);
}

#define PICTURE_WIDTH 4
#define PICTURE_HEIGHT 3
/* Premultiplied, and each the same after the trip through a PNG's straight alpha. */
static const guint32 picture[PICTURE_WIDTH * PICTURE_HEIGHT] = { 0xffff0000, 0xff00ff00, 0,
  0x80808080, 0xff123456, 0x33330033, 0xffffffff, 0xc000c000, 0xff000000, 0x10000010, 0xffe0a040,
  0x80000000 };
static const char *picture_path;

TestFile *
kinds_write_picture (void)
{
  TestFile *file = test_file_new ("", 0);
  cairo_surface_t *surface = cairo_image_surface_create_for_data (
      (guchar *) picture, CAIRO_FORMAT_ARGB32, PICTURE_WIDTH, PICTURE_HEIGHT, 4 * PICTURE_WIDTH);

  g_assert_cmpint (cairo_surface_write_to_png (surface, file), ==, CAIRO_STATUS_SUCCESS);
  cairo_surface_destroy (surface);
  picture_path = file;
  return file;
}

/* The drawing's size is the opacity in eighths. */
static char *
vary_picture (const Kind *kind, Setting *setting)
{
  Drawing *drawing = &setting->drawing;
  RefBox *box = &drawing->boxes[0];
  GString *text = g_string_new (NULL);

  drawing->size = setting->idle ? 0 : test_random_int (1, 8);
  *box =
      (RefBox){ test_random_int (0, setting->input.width - 1), 0, PICTURE_WIDTH, PICTURE_HEIGHT };
  box->y = test_random_int (0, setting->input.height - 1);
  g_string_printf (text, "location='%s' offset-x=%d offset-y=%d", picture_path, box->x, box->y);
  test_append_number (text, "alpha", drawing->size / 8.0);
  return g_string_free (text, FALSE);
}

static void
check_picture (
    const Setting *setting, guint number, const TestImage *input, const TestImage *actual)
{
  g_autoptr (TestImage) expected = test_image_copy (input);

  ref_picture (expected,
      &(RefPicture){ picture, PICTURE_WIDTH, PICTURE_HEIGHT, TRUE, setting->drawing.size / 8.0,
          setting->drawing.boxes[0] });
  test_assert_close (actual, expected);
}

#define SCALES (CHANGES_FORMAT | CHANGES_SIZE)

const Kind kinds[N_KINDS] = {
  { "gpuconvert", CHANGES_FORMAT, vary_transform, check_transform },
  { "gpuresize", SCALES, vary_transform, check_transform },
  { "gpunormalize", SCALES | MAKES_TENSORS, vary_transform, check_transform },
  { "gpubatch", SCALES | MAKES_TENSORS | BATCHES, vary_transform, check_transform },
  { "gpuwarp", SCALES, vary_warp, check_warp },
  { "gpurectfill", 0, vary_rects, check_rects },
  { "gpufontoverlay", 0, vary_caption, check_caption },
  { "gpuoverlay", 0, vary_picture, check_picture },
};
