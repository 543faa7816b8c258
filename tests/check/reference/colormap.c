/* The float64 definition of which colour of a map each value gets.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference.h"

#include <math.h>

TestImage *
ref_colormap (const TestImage *values, const guint32 colors[256], const RefParams *params)
{
  const RefRect crop = params->crop.width
      ? params->crop
      : (RefRect){ 0, 0, values->video.width, values->video.height };
  TestVideo video = test_video ("RGB", crop.width, crop.height);
  double first = INFINITY, last = -INFINITY;

  for (int i = 0; i < crop.width * crop.height; i++) {
    double value = *test_image_at (values, 0, crop.x + i % crop.width, crop.y + i / crop.width);

    first = isfinite (value) ? fmin (first, value) : first;
    last = isfinite (value) ? fmax (last, value) : last;
  }
  if (params->input_range.count) {
    first = params->input_range.values[0];
    last = params->input_range.values[1];
  }

  video.interlace = values->video.interlace;
  TestImage *image = test_image_new (&video);
  for (int i = 0; i < crop.width * crop.height; i++) {
    double value = *test_image_at (values, 0, crop.x + i % crop.width, crop.y + i / crop.width);
    double share =
        first == last || isinf (first) ? value == INFINITY : (value - first) / (last - first);
    guint32 color = isnan (value) ? 0 : colors[(int) fmin (fmax (share * 256, 0), 255)];

    for (int c = 0; c < 3; c++)
      image->planes[c].data[i] = color >> (16 - 8 * c) & 0xff;
  }
  return image;
}
