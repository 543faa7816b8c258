/* One warp, set on the element and checked against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "case.h"

/* A fifth of what the element promises at any size, since these frames are small. */
#define POSITION_ERROR 0.002
/* Floats cannot tell on which side of a lens's turn a sample lies that is this near, in radii. */
#define TURN_ERROR 1e-5

char *
warp_case_properties (const WarpCase *c)
{
  static const char *const methods[] = { "bilinear", "nearest", "bicubic" };
  const RefWarp *warp = &c->warp;
  GString *text = g_string_new (NULL);

  g_string_printf (text, "method=%s border-color=0x%08x inverse=%s lens-model=%s",
      methods[warp->method], warp->border, warp->inverse ? "true" : "false",
      warp->fisheye ? "fisheye" : "pinhole");
  g_string_append_printf (
      text, " tone-map=%d premultiply=%s", warp->tone_map, warp->premultiply ? "true" : "false");
  test_append_list (text, "matrix", warp->matrix, warp->n_matrix);
  test_append_list (text, "camera-matrix", warp->camera, warp->camera[0] != 0 ? 4 : 0);
  test_append_list (text, "distortion", warp->distortion, warp->n_distortion);
  test_append_number (text, "angle", warp->angle);
  test_append_number (text, "zoom", warp->zoom != 0 ? warp->zoom : 1);
  test_append_number (text, "fisheye-focus", warp->focus);
  return g_string_free (text, FALSE);
}

void
warp_case_prepare (TestRig *rig, const WarpCase *c)
{
  const RefRect *crop = &c->warp.crop;
  g_autofree char *properties = warp_case_properties (c);
  g_autofree char *from = test_video_describe (&c->input), *to = test_video_describe (&c->output);

  test_context ("%s (packing %d, crop %d,%d %dx%d) ! gpuwarp %s ! %s", from, c->packing, crop->x,
      crop->y, crop->width, crop->height, properties, to);
  test_set (test_rig_element (rig), "%s", properties);
  test_rig_set_output (rig, &c->output);
  test_rig_set_input (rig, &c->input);
}

TestImage *
warp_case_process (TestRig *rig, const WarpCase *c, const TestImage *image)
{
  GstBuffer *input = test_image_pack (image, c->packing);
  const RefRect *crop = &c->warp.crop;

  if (crop->width)
    test_frame_crop (input, crop->x, crop->y, crop->width, crop->height);
  warp_case_prepare (rig, c);
  g_autoptr (GstBuffer) output = test_rig_process (rig, input);
  return test_rig_unpack (rig, output);
}

/* Moves each sample of @expected as far towards @actual as @other reaches. */
static void
approach (TestImage *expected, const TestImage *other, const TestImage *actual)
{
  for (int c = 0; c < 4; c++)
    for (int i = 0; i < expected->planes[c].width * expected->planes[c].height; i++) {
      double *value = &expected->planes[c].data[i], reach = other->planes[c].data[i];
      *value = CLAMP (actual->planes[c].data[i], fmin (*value, reach), fmax (*value, reach));
    }
}

void
warp_case_assert (const WarpCase *c, const TestImage *image, const TestImage *actual)
{
  g_autoptr (TestImage) expected = ref_warp (image, &c->output, &c->warp);
  TestMatch match = ref_match (&c->input, &c->output, c->warp.tone_map);
  g_autofree char *difference = test_image_difference (actual, expected, match);

  /* Bytes that were interpolated have no excuse: such an error moves them by half a code, unless
   * a curve or a division by alpha magnifies it. */
  gboolean strict = c->output.format->sample == TEST_U8 && c->warp.method != REF_NEAREST &&
      match == TEST_CLOSE && !c->warp.premultiply;
  for (int i = 0; difference && !strict && i < 4; i++) {
    RefWarp nudged = c->warp;
    nudged.nudge[0] = i & 1 ? POSITION_ERROR : -POSITION_ERROR;
    nudged.nudge[1] = i & 2 ? POSITION_ERROR : -POSITION_ERROR;
    g_autoptr (TestImage) other = ref_warp (image, &c->output, &nudged);
    approach (expected, other, actual);
  }
  for (int i = 0; difference && c->warp.camera[0] != 0 && i < 2; i++) {
    RefWarp nudged = c->warp;
    nudged.slack = i ? TURN_ERROR : -TURN_ERROR;
    g_autoptr (TestImage) other = ref_warp (image, &c->output, &nudged);
    approach (expected, other, actual);
  }
  test_assert_image_at (__FILE__, __LINE__, actual, expected, match);
}

void
warp_case_check (TestRig *rig, const WarpCase *c)
{
  g_autoptr (TestImage) image = test_image_new_random (&c->input);
  g_autoptr (TestImage) actual = warp_case_process (rig, c, image);
  warp_case_assert (c, image, actual);
}

/* About the two centres: any turn or flip, some scale and shear, and perhaps a horizon nearby. */
static void
random_matrix (RefWarp *warp, const TestVideo *input, const TestVideo *output)
{
  warp->n_matrix = test_random_bool () ? 6 : 9;
  warp->inverse = test_random_bool ();

  const TestVideo *from = warp->inverse ? output : input, *to = warp->inverse ? input : output;
  double turn = test_random_double (0, 2 * G_PI), *m = warp->matrix;
  double size = MAX (from->width, from->height) + 1, scale = MAX (to->width, to->height) / size;
  for (int row = 0; row < 2; row++) {
    double length = scale * test_random_double (0.6, 1.6) * (test_random_bool () ? 1 : -1);
    double direction = turn + row * test_random_double (1.2, 1.9);
    m[6 + row] = warp->n_matrix == 9 ? test_random_double (-1.2, 1.2) / size : 0;
    m[3 * row] = length * cos (direction);
    m[3 * row + 1] = length * sin (direction);
  }
  m[8] = 1;
  for (int i = 0; i < 6; i++) {
    double center = (i < 3 ? to->width : to->height) * 0.47;
    m[i] = (i % 3 < 2 ? m[i] : 0) + center * m[6 + i % 3];
  }

  double factor = warp->n_matrix == 9 && test_random_bool () ? -37.5 : 1;
  for (int row = 0; row < 3; row++) {
    m[3 * row + 2] -= m[3 * row] * from->width * 0.51 + m[3 * row + 1] * from->height * 0.52;
    for (int i = 0; i < 3; i++)
      m[3 * row + i] *= factor;
  }
}

static void
random_lens (RefWarp *warp, const TestVideo *input)
{
  static const int counts[] = { 4, 5, 8 };
  double size = MAX (input->width, input->height);

  warp->fisheye = test_random_bool ();
  warp->n_distortion = warp->fisheye ? 4 : test_random_pick (counts);
  for (int i = 0; i < warp->n_distortion; i++)
    warp->distortion[i] = test_random_double (i < 5 ? -1 : 0, 1) * (i == 0 ? 0.3 : 0.03);
  for (int i = 0; i < 2; i++) {
    warp->camera[i] = size * test_random_double (0.5, 1);
    warp->camera[2 + i] = (i ? input->height : input->width) * test_random_double (0.4, 0.6);
  }
}

static TestVideo
random_video (const TestFormat *format, int max_size)
{
  static const GstVideoChromaSite sitings[] = { GST_VIDEO_CHROMA_SITE_JPEG,
    GST_VIDEO_CHROMA_SITE_MPEG2, GST_VIDEO_CHROMA_SITE_COSITED };
  TestVideo video = { format, .par_n = 1, .par_d = 1 };

  video.width = test_random_int (1, test_random_int (0, 9) ? max_size : 3);
  video.height = test_random_int (1, test_random_int (0, 9) ? max_size : 3);
  if (format->sub_x > 1)
    video.siting = test_random_pick (sitings);
  return video;
}

RefWarp
warp_random (const TestVideo *input, const TestVideo *output)
{
  RefWarp result = { 0 }, *warp = &result;

  warp->method = test_random_int (REF_BILINEAR, REF_BICUBIC);
  warp->border = (guint32) test_random_int (0, 0xffffff) |
      (guint32) (test_random_bool () ? 255 : test_random_int (0, 255)) << 24;
  /* Never 1, so that no frame passes through. */
  warp->zoom = test_random_double (0.7, 1.4);

  int placement = test_random_int (0, 3), lens = test_random_int (0, 5);
  if (placement == 1)
    warp->angle = test_random_double (-400, 400);
  else if (placement > 1)
    random_matrix (warp, input, output);
  if (lens < 2)
    random_lens (warp, input);
  else if (lens == 2)
    warp->focus = test_random_double (-3, 3);
  return result;
}

WarpCase
warp_case_random (const TestFormat *from, const TestFormat *to, int max_size)
{
  WarpCase c = { .input = random_video (from, max_size) };

  c.output = random_video (to, max_size);
  c.packing = test_random_int (TEST_PACK_DEFAULT, TEST_PACK_PLANES);
  c.warp = warp_random (&c.input, &c.output);
  return c;
}
