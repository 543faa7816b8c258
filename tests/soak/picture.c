/* The small, grey frames of the soak, which are cheap to paint and to check in every pixel.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "picture.h"

#include <stdlib.h>
#include <string.h>

#define BAR 100
#define GREY_LIGHT 160
#define WHITE_LIGHT 255
#define LIGHT_CELLS 8

GstVideoRectangle
picture_get_light (int cell, guint number)
{
  int way = (N_BARS - LIGHT_CELLS) * cell;

  return (GstVideoRectangle){ abs ((int) (number % (2 * way)) - way), (PICTURE_BAR_ROWS + 1) * cell,
    LIGHT_CELLS * cell, 2 * cell };
}

gboolean
picture_is_white (guint number)
{
  return number % 3 == 0;
}

void
picture_get_row (const Lane *lane, guint number, int y, guint8 *row)
{
  const int cell = lane->cell;
  const GstVideoRectangle light = picture_get_light (cell, number);
  const guint32 code = lane_get_code (lane, number);

  memset (row, 0, PICTURE_WIDTH (cell));
  if (y >= light.y && y < light.y + light.h)
    memset (row + light.x, picture_is_white (number) ? WHITE_LIGHT : GREY_LIGHT, light.w);
  for (int bar = 0; y < PICTURE_BAR_ROWS * cell && bar < N_BARS; bar++) {
    if (code >> bar & 1)
      memset (row + bar * cell, BAR, cell);
  }
}

void
picture_fill (Lane *lane, GstVideoFrame *frame, guint number)
{
  guint8 *pixels = GST_VIDEO_FRAME_PLANE_DATA (frame, 0);

  for (int y = 0; y < PICTURE_HEIGHT (lane->cell); y++)
    picture_get_row (lane, number, y, pixels + y * GST_VIDEO_FRAME_PLANE_STRIDE (frame, 0));
}

void
picture_check (const Lane *lane, GstBuffer *output, guint number, int n_pictures, PictureEdit edit)
{
  const int width = PICTURE_WIDTH (lane->cell), height = PICTURE_HEIGHT (lane->cell);
  PictureRow row;
  GstMapInfo map;

  g_assert_true (gst_buffer_map (output, &map, GST_MAP_READ));
  g_assert_cmpuint (map.size, ==, n_pictures * width * height);
  for (int y = 0; y < n_pictures * height; y++) {
    const guint8 *actual = map.data + y * width;

    picture_get_row (lane, number, y % height, row);
    if ((edit && !edit (lane, number, y, row)) || memcmp (actual, row, width) == 0)
      continue;
    for (int x = 0; x < width; x++)
      test_assert (actual[x] == row[x], "frame %u of stream %u has %d at %d,%d, and not %d", number,
          lane->id, actual[x], x, y, row[x]);
  }
  gst_buffer_unmap (output, &map);
}

static gboolean
invert (const Lane *lane, guint number, int y, guint8 *row)
{
  for (int x = 0; x < PICTURE_WIDTH (lane->cell); x++)
    row[x] = 255 - row[x];
  return TRUE;
}

void
picture_check_inverse (Lane *lane, GstBuffer *output, guint number)
{
  picture_check (lane, output, number, 1, invert);
}
