/* The soak's chain with boxes and ever new texts, whose caches fill and start again.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "chain.h"

#include <math.h>
#include <string.h>

/* From the top, a frame has bars for its number, a box that moves with the number, a label that
 * never changes, objects whose labels do, and a caption. All sizes are of the resized frame, which
 * is twice the tensor's. */
#define CHAIN \
  "video/x-raw,format=NV12,width=640,height=360,framerate=30/1 ! " \
  "gpuresize ! video/x-raw,width=512,height=288 ! " \
  "gpurectfill name=boxes color=0xffffffff ! " \
  "gpufontoverlay name=texts font-desc=\"Sans 16\" auto-resize=false label-scale=1 " \
  "use-markup=true valignment=bottom ypad=0 ! queue max-size-buffers=2 ! " \
  "gpunormalize width=256 height=144 method=area"
#define WIDTH 512
#define HEIGHT 288
#define TENSOR_WIDTH (WIDTH / 2)

#define CELL (WIDTH / N_BARS)
#define BOX_TOP (2 * CELL)
#define LABEL_TOP (3 * CELL)
#define LABEL_HEIGHT (3 * CELL)
#define OBJECTS_TOP (LABEL_TOP + 2 * LABEL_HEIGHT + CELL)
#define MOST_OBJECTS 12
#define CAPTION_HEIGHT (2 * CELL)

#define BLACK 16
#define WHITE 235
#define NO_COLOR 128

/* One caption in this many has large letters, which soon fill the atlas. */
#define FRAMES_FOR_LARGE_LETTERS 8

typedef struct
{
  GRand *random;
  /* As the first frame had it. */
  guint8 label[LABEL_HEIGHT / 2 * sizeof (float[TENSOR_WIDTH])];
} State;

static void
paint_bars (GstVideoFrame *frame, guint32 code)
{
  guint8 *luma = GST_VIDEO_FRAME_PLANE_DATA (frame, 0);
  int height = GST_VIDEO_FRAME_HEIGHT (frame), stride = GST_VIDEO_FRAME_PLANE_STRIDE (frame, 0);
  int bar_width = GST_VIDEO_FRAME_WIDTH (frame) / N_BARS;

  memset (luma, BLACK, stride * height);
  memset (GST_VIDEO_FRAME_PLANE_DATA (frame, 1), NO_COLOR, stride * height / 2);
  for (int y = 0; y < bar_width; y++) {
    for (int bar = 0; bar < N_BARS; bar++)
      memset (luma + y * stride + bar * bar_width, code >> bar & 1 ? WHITE : BLACK, bar_width);
  }
}

static void
add_objects (State *self, GstBuffer *buffer, guint number)
{
  static const char *const kinds[] = { "car", "person", "bicycle", "грузовик", "σκύλος", "bus" };

  gst_buffer_add_video_region_of_interest_meta (buffer, "Gate 4 Ærø", 40, 115, 20, 2);
  for (guint i = 0; i < number % MOST_OBJECTS; i++) {
    const char *kind = kinds[g_rand_int_range (self->random, 0, G_N_ELEMENTS (kinds))];
    GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta (buffer, kind,
        g_rand_int_range (self->random, 0, 600),
        g_rand_int_range (self->random, OBJECTS_TOP * 5 / 4, 290), 40, 20);

    gst_video_region_of_interest_meta_add_param (meta,
        gst_structure_new (
            "detection", "confidence", G_TYPE_DOUBLE, g_rand_double (self->random), NULL));
  }
}

/* No two are alike. */
static void
set_caption (State *self, GstElement *overlay, guint number)
{
  static const gunichar alphabets[][2] = { { 'A', 'Z' }, { 'a', 'z' }, { 0x3b1, 0x3c9 },
    { 0x410, 0x44f } };
  gboolean large = number % FRAMES_FOR_LARGE_LETTERS == 0;
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "%u <span font=\"%dpx\">", number,
      large ? g_rand_int_range (self->random, 56, 72) : 20);
  for (int i = 0; i < 4; i++) {
    const gunichar *range = alphabets[g_rand_int_range (self->random, 0, G_N_ELEMENTS (alphabets))];

    g_string_append_unichar (text, g_rand_int_range (self->random, range[0], range[1] + 1));
  }
  g_object_set (overlay, "text", g_string_append (text, "</span>")->str, NULL);
}

/* The drawing elements run on this thread too, so each frame gets its own properties. */
static void
fill_frame (Lane *lane, GstVideoFrame *frame, guint number)
{
  paint_bars (frame, lane_get_code (lane, number));
  add_objects (lane->state, frame->buffer, number);
  set_caption (lane->state, test_child (lane->pipeline, "texts"), number);
  test_set (test_child (lane->pipeline, "boxes"), "rects=<<%u,%d,%d,%d>>", number % N_BARS * CELL,
      BOX_TOP, CELL, CELL);
}

static const float *
get_row (const float *plane, int y)
{
  return plane + y / 2 * TENSOR_WIDTH;
}

/* A bit for each white cell in the row of cells at `top`. */
static guint32
read_cells (const float *plane, int top)
{
  const float *row = get_row (plane, top + CELL / 2);
  guint32 bits = 0;

  for (int i = 0; i < N_BARS; i++) {
    float value = row[(i * CELL + CELL / 2) / 2];

    test_assert (fabsf (value - roundf (value)) < 0.01F, "a cell is neither black nor white");
    bits |= (guint32) (value > 0.5F) << i;
  }
  return bits;
}

static gboolean
has_ink (const float *plane, int top, int height)
{
  for (const float *value = get_row (plane, top); value < get_row (plane, top + height); value++) {
    if (*value > 0.5F)
      return TRUE;
  }
  return FALSE;
}

static void
check_frame (Lane *lane, GstBuffer *buffer, guint number)
{
  State *self = lane->state;
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));

  const float *red = (const float *) map.data;
  gconstpointer label = get_row (red, LABEL_TOP);
  g_assert_cmphex (read_cells (red, 0), ==, lane_get_code (lane, number));
  g_assert_cmphex (read_cells (red, BOX_TOP), ==, 1U << number % N_BARS);
  test_assert (has_ink (red, HEIGHT - CAPTION_HEIGHT, CAPTION_HEIGHT),
      "frame %u of stream %u has no caption", number, lane->id);
  if (number == 0) {
    g_assert_true (has_ink (red, LABEL_TOP, LABEL_HEIGHT - CELL / 2));
    memcpy (self->label, label, sizeof self->label);
  }
  test_assert (memcmp (self->label, label, sizeof self->label) == 0,
      "the fixed label has changed in frame %u of stream %u", number, lane->id);

  gst_buffer_unmap (buffer, &map);
}

static void
begin (Lane *lane, const char *folder)
{
  ((State *) lane->state)->random = g_rand_new_with_seed (test_random_int (0, G_MAXINT - 1));
}

static void
end (Lane *lane, guint n_frames)
{
  g_rand_free (((State *) lane->state)->random);
}

const Chain chain_text = {
  "text",
  CHAIN,
  .state_size = sizeof (State),
  .begin = begin,
  .end = end,
  .fill = fill_frame,
  .check = check_frame,
};
