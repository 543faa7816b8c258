/* The reference's composition: each layer is painted over those before it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include <math.h>

#include "parts.h"

static TestImage *
take_top_field (const TestImage *frame, RefRect *crop)
{
  TestVideo video = frame->video;
  const int top = (crop->y + 1) / 2, bottom = (crop->y + crop->height + 1) / 2;
  const int step = top < bottom ? 2 : 1;

  video.interlace = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  /* Resolved first, since the default colours go by the height. */
  video = test_video_resolve (&video);
  video.height = (video.height + step - 1) / step;
  if (step == 2)
    *crop = (RefRect){ crop->x, top, crop->width, bottom - top };

  TestImage *field = test_image_new (&video);
  for (int c = 0; c < 4; c++)
    for (int i = 0; i < field->planes[c].width * field->planes[c].height; i++)
      field->planes[c].data[i] =
          *test_image_at (frame, c, i % field->planes[c].width, i / field->planes[c].width * step);
  return field;
}

/* The layer as a whole frame of @video, whatever lies outside its place. */
static TestImage *
resize (const RefLayer *layer, const TestVideo *video, RefParams params)
{
  const TestImage *image = layer->image;
  g_autoptr (TestImage) rgb =
      image->video.format->family == TEST_BAYER ? ref_demosaic (image) : NULL;

  params.place = layer->place;
  params.crop =
      layer->crop.width ? layer->crop : (RefRect){ 0, 0, image->video.width, image->video.height };
  params.premultiply = TRUE;

  g_autoptr (TestImage) field =
      image->video.interlace ? take_top_field (rgb ? rgb : image, &params.crop) : NULL;
  return ref_transform (field ? field : image, video, &params);
}

static gboolean
holds (RefRect place, int x, int y)
{
  return x >= place.x && x - place.x < place.width && y >= place.y && y - place.y < place.height;
}

static double
saturate (const TestFormat *format, double value)
{
  return test_format_is_float (format) ? value : CLAMP (value, 0, test_format_max (format));
}

/* Gives the alpha of a layer at one sample of the frame, and its colour multiplied by that. */
static double
cover (const RefLayer *layer, const TestImage *resized, const TestFormat *format, int c, int x,
    int y, double *color)
{
  const int across = c ? format->sub_x : 1, down = c ? format->sub_y : 1;
  double alpha = 0, count = 0;

  *color = 0;
  if (!test_format_has_alpha (layer->image->video.format)) {
    alpha = holds (layer->place, x * across, y * down) ? layer->alpha : 0;
    *color = alpha * saturate (format, *test_image_at (resized, c, x, y));
    return alpha;
  }
  for (int row = y * down; row < MIN ((y + 1) * down, resized->video.height); row++)
    for (int column = x * across; column < MIN ((x + 1) * across, resized->video.width); column++) {
      double own = *test_image_at (resized, TEST_ALPHA, column, row) / test_format_max (format);

      own = holds (layer->place, column, row) ? CLAMP (own, 0, 1) * layer->alpha : 0;
      alpha += own;
      *color += own * saturate (format, *test_image_at (resized, c, column, row));
      count++;
    }
  *color /= count;
  return alpha / count;
}

/* Each colour sample of @frame has an alpha of its own in @alphas. */
static void
paint (TestImage *frame, TestImage *alphas, const RefLayer *layer, const RefParams *params)
{
  const TestFormat *format = frame->video.format;
  TestFormat full = *format;
  TestVideo video = frame->video;

  if (test_format_has_alpha (layer->image->video.format)) {
    full.sub_x = full.sub_y = 1;
    full.padded = FALSE;
    full.components[TEST_ALPHA].step = 1;
    video.format = &full;
  }

  g_autoptr (TestImage) resized = resize (layer, &video, *params);
  for (int c = 0; c < 3; c++)
    for (int i = 0; i < frame->planes[c].width * frame->planes[c].height; i++) {
      double *value = &frame->planes[c].data[i], *alpha = &alphas->planes[c].data[i], color;
      double own = cover (layer, resized, format, c, i % frame->planes[c].width,
          i / frame->planes[c].width, &color);
      double below = *alpha * (1 - own);

      /* Any less is the rounding error of a filter, and says nothing of the colour. */
      if (own > 1e-6)
        *value = (color + *value * below) / (*alpha = own + below);
    }
}

TestImage *
ref_compose (const RefLayer *layers, int count, const TestVideo *output, const RefParams *params)
{
  const TestVideo video = test_video_resolve (output);
  const RefColor color = ref_color (&video, &video, params);
  const gboolean has_alpha = test_format_has_alpha (video.format);
  const double opaque = test_format_max (video.format);
  TestImage *frame = test_image_new (&video);
  g_autoptr (TestImage) alphas = test_image_new (&video);
  double background[4];

  ref_color_border (&color, params->border, background);
  for (int c = 0; c < 4; c++)
    for (int i = 0; i < frame->planes[c].width * frame->planes[c].height; i++) {
      frame->planes[c].data[i] = background[c];
      alphas->planes[c].data[i] = has_alpha ? background[TEST_ALPHA] / opaque : 1;
    }
  for (int i = 0; i < count; i++)
    if (layers[i].place.width > 0 && layers[i].place.height > 0)
      paint (frame, alphas, &layers[i], params);
  for (int i = 0; has_alpha && i < video.width * video.height; i++)
    frame->planes[TEST_ALPHA].data[i] = alphas->planes[0].data[i] * opaque;
  return frame;
}
