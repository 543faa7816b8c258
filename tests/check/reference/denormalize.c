/* The float64 definition of a tensor turned back into video.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference.h"

#include <math.h>

static double
pick (const RefList *list, int channel, double if_empty)
{
  return list->count ? list->values[channel % list->count] : if_empty;
}

/* The tensor as float RGB or grey in which 0 is black and 1 is white. */
static TestImage *
undo_numbers (const TestImage *tensor, const RefParams *params)
{
  const TestFormat *format = tensor->video.format;
  const double least = test_format_min (format), greatest = test_format_max (format);
  const double black = pick (&params->input_range, 0, least);
  const double white = pick (&params->input_range, 1, greatest);
  TestImage *image = test_image_copy (tensor);

  image->video.format = test_format (format->family == TEST_GRAY ? "GRAY_F32LE"
          : test_format_has_alpha (format)                       ? "RGBA_F32LE"
                                                                 : "RGB_F32LE");
  for (int c = 0; c < 4; c++) {
    TestPlane *plane = &image->planes[c];

    plane->span = 1;
    for (double *v = plane->data; v < plane->data + (gsize) plane->width * plane->height; v++)
      *v = c == TEST_ALPHA
          ? (*v - least) / (greatest - least)
          : (*v * pick (&params->std, c, 1) + pick (&params->mean, c, 0) - black) / (white - black);
  }
  return image;
}

static void
saturate (TestImage *image)
{
  for (int c = 0; c < 4; c++) {
    TestPlane *plane = &image->planes[c];

    for (double *v = plane->data; v < plane->data + (gsize) plane->width * plane->height; v++)
      *v = fmin (fmax (*v, 0), 1);
  }
}

TestImage *
ref_denormalize (const TestImage *tensor, const TestVideo *output, const RefParams *params)
{
  const RefParams geometry = { .method = params->method, .crop = params->crop };
  g_autoptr (TestImage) plain = undo_numbers (tensor, params);

  /* Chroma has its own filter, so this takes subsampled output only of values in range. */
  if (test_format_is_float (output->format) || output->format->sub_x * output->format->sub_y > 1)
    return ref_transform (plain, output, &geometry);

  TestVideo resized = test_video (plain->video.format->name, output->width, output->height);
  g_autoptr (TestImage) filtered = ref_transform (plain, &resized, &geometry);
  saturate (filtered);
  return ref_transform (filtered, output, NULL);
}
