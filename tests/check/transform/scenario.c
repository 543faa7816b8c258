/* One transform, set on an element and checked against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"

static void
append_list (GString *text, const char *name, const RefList *list, RefList unset)
{
  list = list->count ? list : &unset;
  test_append_list (text, name, list->values, list->count);
}

char *
scenario_properties (const char *factory, const Scenario *scenario)
{
  static const char *const methods[] = { "bilinear", "nearest", "bicubic", "lanczos", "area" };
  static const char *const fits[] = { "stretch", "contain", "cover" };
  const RefParams *params = &scenario->params;
  const RefRect *crop = &params->crop;
  const TestVideo *output = &scenario->output;

  GString *text = g_string_new (NULL);
  g_string_printf (
      text, "tone-map=%d premultiply=%s", params->tone_map, params->premultiply ? "true" : "false");
  if (g_str_equal (factory, "gpuconvert"))
    return g_string_free (text, FALSE);

  g_string_append_printf (text,
      " method=%s antialias=%s fit=%s anchor=%s border-color=0x%08x video-direction=%d",
      methods[params->method], params->no_antialias ? "false" : "true", fits[params->fit],
      params->top_left ? "top-left" : "center", params->border, params->direction);
  test_append_number (text, "crop-fraction", params->crop_fraction ? params->crop_fraction : 1);
  test_append_list (
      text, "crop", (double[]){ crop->x, crop->y, crop->width, crop->height }, crop->width ? 4 : 0);
  if (g_str_equal (factory, "gpuresize"))
    return g_string_free (text, FALSE);

  append_list (text, "input-range", &params->input_range, (RefList){ 0 });
  append_list (text, "output-range", &params->output_range, (RefList){ 0 });
  append_list (text, "mean", &params->mean, (RefList){ 1, { 0 } });
  append_list (text, "std", &params->std, (RefList){ 1, { 1 } });
  if (output->format && output->format->tensor) {
    g_auto (GStrv) parts = g_strsplit (output->format->name, "-", -1);
    g_string_append_printf (text, " layout=%s channels=%s data-type=%s width=%d height=%d",
        parts[0], parts[1], parts[2], output->width, output->height);
  }
  return g_string_free (text, FALSE);
}

static const char *
factory_of (GstElement *element)
{
  return GST_OBJECT_NAME (gst_element_get_factory (element));
}

void
scenario_set_properties (GstElement *element, const RefParams *params)
{
  g_autofree char *properties =
      scenario_properties (factory_of (element), &(Scenario){ .params = *params });
  test_set (element, "%s", properties);
}

void
scenario_prepare (TestRig *rig, const Scenario *scenario)
{
  GstElement *element = test_rig_element (rig);
  const TestVideo *output = &scenario->output;
  g_autofree char *from = test_video_describe (&scenario->input);
  g_autofree char *to = test_video_describe (output);
  g_autofree char *properties = scenario_properties (factory_of (element), scenario);
  test_context ("%s (packing %d) ! %s %s ! %s (%s)", from, scenario->packing, factory_of (element),
      properties, to, output->format->name);

  test_set (element, "%s", properties);
  test_rig_set_output (rig, output);
  test_rig_set_input (rig, &scenario->input);
}

static void
assert_color_is_stated (const TestVideo *negotiated, const TestVideo *expected)
{
  if (expected->format->family != TEST_YUV)
    return;
  g_assert_cmpint (negotiated->matrix, ==, expected->matrix);
  g_assert_cmpint (negotiated->range, ==, expected->range);
  if (expected->format->sub_x > 1)
    g_assert_cmpint (negotiated->siting, ==, expected->siting);
}

TestImage *
scenario_run (TestRig *rig, const Scenario *scenario, const TestImage *image)
{
  scenario_prepare (rig, scenario);
  g_autoptr (GstBuffer) input = test_image_pack (image, scenario->packing);
  g_autoptr (GstBuffer) output = test_rig_process (rig, gst_buffer_copy (input));
  TestImage *actual = test_rig_unpack (rig, output);
  g_autoptr (TestImage) expected = ref_transform (image, &scenario->output, &scenario->params);

  /* Caps that pass through may stay as vague as they came. */
  TestVideo negotiated = actual->video;
  if (gst_buffer_peek_memory (output, 0) == gst_buffer_peek_memory (input, 0))
    negotiated = test_video_resolve (&negotiated);
  assert_color_is_stated (&negotiated, &expected->video);
  g_assert_cmpint (
      negotiated.interlace, ==, scenario->output.format->tensor ? 0 : image->video.interlace);
  test_assert_image_at (__FILE__, __LINE__, actual, expected,
      ref_match (&image->video, &scenario->output, scenario->params.tone_map));
  if (scenario->output.format->tensor)
    g_assert_cmpuint (gst_buffer_get_size (output), ==, test_layout_default (&negotiated).size);

  g_autoptr (TestImage) input_afterwards = test_image_unpack (&image->video, input);
  for (int c = 0; c < 4; c++) {
    const TestPlane *plane = &image->planes[c];
    for (int i = 0; i < plane->width * plane->height; i++)
      test_assert (isnan (plane->data[i]) || input_afterwards->planes[c].data[i] == plane->data[i],
          "the input was changed");
  }
  test_assert_guards (&image->video, input);

  for (int c = 0; c < 4; c++)
    actual->planes[c].span = expected->planes[c].span;
  return actual;
}

void
scenario_check (TestRig *rig, const Scenario *scenario)
{
  const TestFormat *format = scenario->input.format;
  g_autoptr (TestImage) image = test_image_new_random (&scenario->input);
  /* A frame that passes through keeps its padding. */
  if (format->padded && format == scenario->output.format)
    for (int i = 0; i < scenario->input.width * scenario->input.height; i++)
      image->planes[TEST_ALPHA].data[i] = test_format_max (format);
  test_image_free (scenario_run (rig, scenario, image));
}

GstBuffer *
frame_of_bytes (const TestVideo *video, guint8 value)
{
  gsize size = test_layout_default (video).size;
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, size, NULL);
  gst_buffer_memset (buffer, 0, value, size);
  return buffer;
}

void
assert_numbered (GstBuffer *buffer, guint number, const TestVideo *input, const TestVideo *output,
    const RefParams *params)
{
  g_autoptr (TestImage) source = test_image_new_numbered (input, number);
  g_autoptr (TestImage) expected = ref_transform (source, output, params);
  g_autoptr (TestImage) actual = test_image_unpack (output, buffer);
  g_autofree char *difference = test_image_difference (actual, expected, TEST_CLOSE);
  test_assert (!difference, "frame %u: %s", number, difference);
}

static TestVideo
random_video (TestFormatSet formats, int max_size)
{
  TestVideo video = { .format = test_format_random (formats), .par_n = 1, .par_d = 1 };
  video.width = test_random_int (1, test_random_int (0, 7) ? max_size : 4);
  video.height = test_random_int (1, test_random_int (0, 7) ? max_size : 4);
  return video;
}

Scenario
scenario_random (TestFormatSet inputs, TestFormatSet outputs, int max_size)
{
  /* Nearly a third of the input formats are Bayer, which needs a smaller share. */
  if (inputs != TEST_FORMATS_BAYER && test_random_int (0, 2))
    inputs &= ~TEST_FORMATS_BAYER;
  Scenario scenario = { .input = random_video (inputs, max_size) };
  scenario.output = random_video (outputs, max_size);
  scenario.packing = test_random_int (TEST_PACK_DEFAULT, TEST_PACK_PLANES);
  return scenario;
}

void
scenario_vary_filter (Scenario *scenario)
{
  scenario->params.method = test_random_int (REF_BILINEAR, REF_AREA);
  scenario->params.no_antialias = test_random_bool ();
}

void
scenario_vary_fit (Scenario *scenario)
{
  static const double fractions[] = { 1, 1, 0.875, 0.5, 0.9, 0.7 };
  RefParams *params = &scenario->params;
  params->fit = test_random_int (REF_CONTAIN, REF_COVER);
  params->top_left = !test_random_int (0, 3);
  params->crop_fraction = test_random_pick (fractions);
  params->border = (guint32) test_random_int (0, 0xffff) << 16;
  params->border |= test_random_int (0, 0xffff);
}

RefRect
random_rect (int width, int height)
{
  RefRect rect = { .width = test_random_int (1, width) };
  rect.height = test_random_int (1, height);
  rect.x = test_random_int (0, width - rect.width);
  rect.y = test_random_int (0, height - rect.height);
  return rect;
}

void
scenario_vary_crop (Scenario *scenario)
{
  RefRect *crop = &scenario->params.crop;
  *crop = random_rect (scenario->input.width, scenario->input.height);
  if (!test_random_int (0, 3)) {
    scenario->output.width = crop->width;
    scenario->output.height = crop->height;
  } else if (!test_random_int (0, 3)) {
    crop->width += test_random_int (0, 100);
    crop->height += test_random_int (0, 100);
  }
}

void
scenario_vary_direction (Scenario *scenario)
{
  scenario->params.direction =
      test_random_int (GST_VIDEO_ORIENTATION_90R, GST_VIDEO_ORIENTATION_UR_LL);
}

void
scenario_vary_color (Scenario *scenario)
{
  test_video_vary_color (&scenario->input, TRUE);
  test_video_vary_color (&scenario->output, FALSE);
}

void
scenario_vary_aspect (Scenario *scenario)
{
  static const int ratios[][2] = { { 1, 1 }, { 16, 15 }, { 64, 45 }, { 10, 11 }, { 1, 2 } };
  TestVideo *videos[] = { &scenario->input, &scenario->output };
  for (int i = 0; i < (scenario->output.format->tensor ? 1 : 2); i++) {
    const int *ratio = test_random_pick (ratios);
    videos[i]->par_n = ratio[0];
    videos[i]->par_d = ratio[1];
  }
}

static RefList
random_list (int count, double min, double max)
{
  RefList list = { count };
  for (int i = 0; i < count; i++)
    list.values[i] = test_random_double (min, max);
  return list;
}

static RefList
random_range (const TestFormat *format)
{
  double min = test_format_min (format), span = test_format_max (format) - min;
  RefList range = random_list (2, min - span / 4, min + span / 4);
  range.values[test_random_int (0, 7) > 0] += span;
  return range;
}

void
scenario_vary_numbers (Scenario *scenario)
{
  RefParams *params = &scenario->params;
  const TestFormat *format = scenario->output.format;
  int channels = format->family == TEST_GRAY ? 1 : 3;
  double top = test_format_max (format);
  if (test_random_bool ())
    params->input_range = random_range (scenario->input.format);
  if (test_random_bool ())
    params->output_range = random_range (format);
  if (test_random_bool ())
    params->mean = random_list (test_random_bool () ? channels : 1, -top / 4, top / 2);
  if (test_random_bool ())
    params->std = random_list (test_random_bool () ? channels : 1, 0.2, 2);
}

void
scenario_vary_all (Scenario *scenario)
{
  scenario_vary_filter (scenario);
  scenario_vary_color (scenario);
  if (test_random_bool ())
    scenario_vary_fit (scenario);
  if (test_random_bool ())
    scenario_vary_crop (scenario);
  if (test_random_bool ())
    scenario_vary_direction (scenario);
}
