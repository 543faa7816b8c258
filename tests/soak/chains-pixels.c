/* The soak's chains that only work on pixels.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "picture.h"

static void
check_same (Lane *lane, GstBuffer *output, guint number)
{
  picture_check (lane, output, number, 1, NULL);
}

const Chain chain_tensor = {
  "tensor",
  "gpunormalize mean=<0.4> std=<0.3> ! gpudenormalize mean=<0.4> std=<0.3> ! " GREY,
  .small = TRUE,
  .fill = picture_fill,
  .check = check_same,
};

const Chain chain_colors = {
  "colors",
  "gpucolormap colormap=gray invert=true input-range=<0,255> ! " GREY,
  .small = TRUE,
  .fill = picture_fill,
  .check = picture_check_inverse,
};

static void
fill_fields (Lane *lane, GstVideoFrame *frame, guint number)
{
  picture_fill (lane, frame, number);
  GST_BUFFER_FLAG_SET (frame->buffer, GST_VIDEO_BUFFER_FLAG_TFF);
}

/* The first field is kept. The other is known where the rows within its reach are alike. */
static gboolean
is_known_row (const Lane *lane, guint number, int y, guint8 *row)
{
  const int reach = 4;

  return y % 2 == 0 || y + reach < PICTURE_BAR_ROWS * lane->cell;
}

static void
check_fields (Lane *lane, GstBuffer *output, guint number)
{
  picture_check (lane, output, number, 1, is_known_row);
}

const Chain chain_fields = {
  "fields",
  "video/x-raw,interlace-mode=interleaved ! gpudeinterlace fields=first",
  .small = TRUE,
  .fill = fill_fields,
  .check = check_fields,
};

static gboolean
turn_over (const Lane *lane, guint number, int y, guint8 *row)
{
  const int width = PICTURE_WIDTH (lane->cell), height = PICTURE_HEIGHT (lane->cell);
  PictureRow upright;

  picture_get_row (lane, number, height - 1 - y % height, upright);
  for (int x = 0; x < width; x++)
    row[x] = upright[width - 1 - x];
  return TRUE;
}

static void
begin_wall (Lane *lane, const char *folder)
{
  gst_child_proxy_set (GST_CHILD_PROXY (test_child (lane->pipeline, "wall")), "sink_1::ypos",
      PICTURE_HEIGHT (lane->cell), NULL);
}

static void
check_wall (Lane *lane, GstBuffer *output, guint number)
{
  picture_check (lane, output, number, 2, turn_over);
}

const Chain chain_wall = {
  "wall",
  "gpuwarp angle=180 method=nearest ! tee name=tee ! queue max-size-buffers=2 ! wall.sink_0 "
  "tee. ! queue max-size-buffers=2 ! wall.sink_1 gpucompositor name=wall ! " GREY,
  .small = TRUE,
  .begin = begin_wall,
  .fill = picture_fill,
  .check = check_wall,
};
