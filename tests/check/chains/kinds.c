/* For each element: how to give it random settings, and what it must then put out.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kinds.h"

#include "draw/lettering.h"
#include "finders.h"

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
check_transform (const Setting *setting, const Shot *shot)
{
  TestVideo output = test_video_resolve (&shot->actual->video);
  g_autoptr (TestImage) expected = ref_transform (shot->inputs[0], &output, &setting->params);

  test_assert_close (shot->actual, expected);
}

static char *
vary_warp (const Kind *kind, Setting *setting)
{
  setting->warp = setting->idle ? (RefWarp){ 0 } : warp_random (&setting->input, &setting->output);
  return warp_case_properties (&(WarpCase){ .warp = setting->warp });
}

static void
check_warp (const Setting *setting, const Shot *shot)
{
  WarpCase c = { shot->inputs[0]->video, test_video_resolve (&shot->actual->video), setting->warp };

  warp_case_assert (&c, shot->inputs[0], shot->actual);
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
  g_string_printf (text, "use-meta=false mode=%s color=0x%08x line-width=%d strength=%d rects=<",
      modes[drawing->mode], drawing->color, drawing->size, drawing->size);
  for (int i = 0; i < drawing->n_boxes; i++) {
    RefBox box = drawing->boxes[i] = test_random_box (&setting->input);
    g_string_append_printf (
        text, "%s<%d,%d,%d,%d>", i ? "," : "", box.x, box.y, box.width, box.height);
  }
  return g_string_free (g_string_append_c (text, '>'), FALSE);
}

static void
check_rects (const Setting *setting, const Shot *shot)
{
  const Drawing *drawing = &setting->drawing;
  g_autoptr (TestImage) expected = test_image_copy (shot->inputs[0]);

  for (int i = 0; i < drawing->n_boxes; i++) {
    if (drawing->mode == FILL)
      ref_fill (expected, drawing->boxes[i], drawing->color);
    else if (drawing->mode == OUTLINE)
      ref_outline (expected, drawing->boxes[i], drawing->size, drawing->color);
    else
      ref_mask (expected, shot->inputs[0], drawing->boxes[i], drawing->size, drawing->mode == BLUR);
  }
  test_assert_close (shot->actual, expected);
}

static char *
vary_caption (const Kind *kind, Setting *setting)
{
  static const char *const texts[] = { NULL, NULL, "Gate 4", "Gate 7", "Ærø Привет" };
  Drawing *drawing = &setting->drawing;

  *drawing = random_drawing (8, 24);
  drawing->text = test_random_pick (texts);
  return g_strdup_printf (
      "use-meta=false auto-resize=false outline-color=0 xpad=0 ypad=0 template={pts} "
      "text='%s' font-desc='Sans %dpx' color=0x%08x silent=%s",
      drawing->text ? drawing->text : "", drawing->size, drawing->color,
      setting->idle ? "true" : "false");
}

static void
check_caption (const Setting *setting, const Shot *shot)
{
  const Drawing *drawing = &setting->drawing;
  g_autoptr (TestImage) expected = test_image_copy (shot->inputs[0]);
  g_autofree char *font = g_strdup_printf ("Sans %dpx", drawing->size);
  g_autofree char *time =
      g_strdup_printf ("0:00:%02u.%03u", shot->number / 30, shot->number % 30 * 100 / 3);
  g_autoptr (PangoLayout) layout = ref_layout_new_for_video (
      font, &shot->inputs[0]->video, drawing->text ? drawing->text : time);

  pango_layout_set_width (layout, shot->inputs[0]->video.width * PANGO_SCALE);
  if (!setting->idle)
    ref_text (expected, layout, 0, 0, drawing->color);
  test_assert_close (shot->actual, expected);
}

#define PICTURE_WIDTH 4
#define PICTURE_HEIGHT 3
/* Premultiplied, and each the same after the trip through a PNG's straight alpha. */
static const guint32 picture[PICTURE_WIDTH * PICTURE_HEIGHT] = { 0xffff0000, 0xff00ff00, 0,
  0x80808080, 0xff123456, 0x33330033, 0xffffffff, 0xc000c000, 0xff000000, 0x10000010, 0xffe0a040,
  0x80000000 };
static const char *folder;
static gboolean has_runtime;

Folder *
kinds_write_files (void)
{
  g_autoptr (Folder) of_models = folder_new ();
  Folder *made = g_dir_make_tmp ("test-chains-XXXXXX", NULL);
  g_autofree char *file = g_build_filename (made, "picture.png", NULL);
  cairo_surface_t *surface = cairo_image_surface_create_for_data (
      (guchar *) picture, CAIRO_FORMAT_ARGB32, PICTURE_WIDTH, PICTURE_HEIGHT, 4 * PICTURE_WIDTH);

  g_assert_cmpint (cairo_surface_write_to_png (surface, file), ==, CAIRO_STATUS_SUCCESS);
  cairo_surface_destroy (surface);
  g_free (model_write (made, "inverter.onnx", model_inverter ("N,3,H,W")));
  finders_write_files (made);
  has_runtime = of_models != NULL;
  folder = made;
  return made;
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
  g_string_printf (
      text, "location='%s/picture.png' offset-x=%d offset-y=%d", folder, box->x, box->y);
  test_append_number (text, "alpha", drawing->size / 8.0);
  return g_string_free (text, FALSE);
}

static void
check_picture (const Setting *setting, const Shot *shot)
{
  g_autoptr (TestImage) expected = test_image_copy (shot->inputs[0]);

  ref_picture (expected,
      &(RefPicture){ picture, PICTURE_WIDTH, PICTURE_HEIGHT, TRUE, setting->drawing.size / 8.0,
          setting->drawing.boxes[0] });
  test_assert_close (shot->actual, expected);
}

/* A line right across, whose edges lie between pixels, is a band. */
static char *
vary_line (const Kind *kind, Setting *setting)
{
  Drawing *drawing = &setting->drawing;
  const int y = test_random_int (0, setting->input.height);

  *drawing = random_drawing (1, 5);
  drawing->mode = FILL;
  drawing->n_boxes = !setting->idle;
  drawing->boxes[0] = (RefBox){ -9, y - drawing->size, 2 * MAX_SIDE, 2 * drawing->size };
  if (setting->idle)
    return g_strdup ("use-meta=false lines=<>");
  return g_strdup_printf ("use-meta=false color=0x%08x line-width=%d lines=<<-9,%d,%d,%d>>",
      drawing->color, 2 * drawing->size, y, 2 * MAX_SIDE, y);
}

static char *
vary_fields (const Kind *kind, Setting *setting)
{
  return g_strdup ("method=bob fields=first");
}

static void
check_fields (const Setting *setting, const Shot *shot)
{
  const TestImage *input = shot->inputs[0];
  g_autoptr (TestImage) expected = input->video.interlace
      ? ref_deinterlace (NULL, input, NULL, shot->top_first, 0)
      : test_image_copy (input);

  test_assert_close (shot->actual, expected);
}

/* The choice is whether to invert. No code lies on the edge between two colours of that range. */
static char *
vary_colors (const Kind *kind, Setting *setting)
{
  setting->choice = test_random_bool ();
  return g_strdup_printf (
      "colormap=gray input-range=<10.25,200.25> invert=%s", setting->choice ? "true" : "false");
}

static void
check_colors (const Setting *setting, const Shot *shot)
{
  const TestVideo output = test_video_resolve (&shot->actual->video);
  guint32 colors[256];

  for (guint32 i = 0; i < G_N_ELEMENTS (colors); i++)
    colors[i] = (setting->choice ? 255 - i : i) * 0x010101;

  g_autoptr (TestImage) rgb = ref_colormap (
      shot->inputs[0], colors, &(RefParams){ .input_range = { 2, { 10.25, 200.25 } } });
  g_autoptr (TestImage) expected = ref_transform (rgb, &output, NULL);
  test_assert_close (shot->actual, expected);
}

/* Results stay between black and white, as the reference needs for subsampled output. */
static char *
vary_tensor (const Kind *kind, Setting *setting)
{
  const TestFormat *format = setting->input.format;
  const double middle = (test_format_min (format) + test_format_max (format)) / 2;
  const double std = test_random_double (0.1, 0.2);
  g_auto (GStrv) parts = g_strsplit (format->name, "-", -1);
  GString *text = g_string_new (NULL);

  setting->params = (RefParams){ .mean = { 1, { middle * (1 - std) } }, .std = { 1, { std } } };
  g_string_printf (text, "unfit=false layout=%s channels=%s", parts[0], parts[1]);
  test_append_list (text, "mean", setting->params.mean.values, 1);
  test_append_list (text, "std", setting->params.std.values, 1);
  return g_string_free (text, FALSE);
}

static void
check_tensor (const Setting *setting, const Shot *shot)
{
  const TestVideo output = test_video_resolve (&shot->actual->video);
  g_autoptr (TestImage) expected = ref_denormalize (shot->inputs[0], &output, &setting->params);

  test_assert_close (shot->actual, expected);
}

static char *
vary_model (const Kind *kind, Setting *setting)
{
  return g_strdup_printf ("model='%s/inverter.onnx'", folder);
}

static void
check_model (const Setting *setting, const Shot *shot)
{
  g_autoptr (TestImage) expected = test_image_copy (shot->inputs[0]);

  for (TestPlane *plane = expected->planes; plane < expected->planes + 3; plane++) {
    for (int i = 0; i < plane->width * plane->height; i++)
      plane->data[i] = 1 - plane->data[i];
  }
  test_assert_exact (shot->actual, expected);
}

static char *
vary_wall (const Kind *kind, Setting *setting)
{
  setting->params = (RefParams){ .no_antialias = test_random_bool (),
    .border = OPAQUE_BLACK | test_random_int (0, 0xffffff) };
  return g_strdup_printf ("layout=grid columns=1 antialias=%s background-color=0x%08x",
      setting->params.no_antialias ? "false" : "true", setting->params.border);
}

/* The cells meet between samples of chroma. */
static int
find_edge (const TestVideo *wall, int index, int count)
{
  const int grid = wall->format->sub_y;

  return index == count ? wall->height : index * wall->height / count / grid * grid;
}

static void
check_wall (const Setting *setting, const Shot *shot)
{
  const TestVideo output = test_video_resolve (&shot->actual->video);
  RefLayer layers[MAX_INPUTS];
  int count = 0;

  for (int i = 0; i < shot->n_inputs; i++) {
    const int top = find_edge (&output, i, shot->n_inputs);
    TestVideo cell = output;

    cell.height = find_edge (&output, i + 1, shot->n_inputs) - top;
    if (cell.height == 0)
      continue;
    layers[count] = (RefLayer){ shot->inputs[i],
      ref_geometry (&shot->inputs[i]->video, &cell, &(RefParams){ .fit = REF_CONTAIN }).picture,
      1 };
    layers[count++].place.y += top;
  }

  g_autoptr (TestImage) expected = ref_compose (layers, count, &output, &setting->params);
  test_assert_close (shot->actual, expected);
}

#define SCALES (CHANGES_FORMAT | CHANGES_SIZE)

static const Kind kinds[] = {
  { "gpuconvert", CHANGES_FORMAT, vary_transform, check_transform },
  { "gpuresize", SCALES, vary_transform, check_transform },
  { "gpunormalize", SCALES | MAKES_TENSORS, vary_transform, check_transform },
  { "gpudenormalize", SCALES | TAKES_TENSORS, vary_tensor, check_tensor },
  { "gpubatch", SCALES | MAKES_TENSORS | BATCHES, vary_transform, check_transform },
  { "gpucompositor", SCALES | COMPOSES | MAKES_PROGRESSIVE, vary_wall, check_wall },
  { "gpuwarp", SCALES, vary_warp, check_warp },
  { "gpudeinterlace", MAKES_PROGRESSIVE, vary_fields, check_fields },
  { "gpucolormap", CHANGES_FORMAT | TAKES_GRAY, vary_colors, check_colors },
  { "gpurectfill", 0, vary_rects, check_rects },
  { "gpudraw", 0, vary_line, check_rects },
  { "gpufontoverlay", 0, vary_caption, check_caption },
  { "gpuoverlay", 0, vary_picture, check_picture },
  { "gpuinfer", HAS_MODEL | TAKES_TENSORS | MAKES_TENSORS, vary_model, check_model },
  { "gpudetect", HAS_MODEL, finders_vary_detector, finders_check_count },
  { "gpuclassify", HAS_MODEL, finders_vary_classifier, finders_check_count },
  { "gputrack", HAS_NO_DEVICE, finders_vary_tracker, finders_check_count },
  { "gpuobjectreader", HAS_NO_DEVICE, finders_vary_reader, finders_check_reader },
  { "gpuobjectwriter", HAS_NO_DEVICE, finders_vary_writer, finders_check_count },
};

const Kind *
kinds_find (const char *factory)
{
  const Kind *kind = kinds;

  while (!g_str_equal (kind->factory, factory))
    kind++;
  return kind;
}

const Kind *
kinds_pick (void)
{
  for (;;) {
    const Kind *kind = &test_random_pick (kinds);

    if (has_runtime || !(kind->flags & HAS_MODEL))
      return kind;
  }
}
