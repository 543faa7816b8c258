/* One pipeline of the soak, which numbers its frames and checks each at the end of the chain.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stream.h"

#include "source.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

/* From the top, a frame has bars for its number, a box that moves with the number, a label that
 * never changes, objects whose labels do, and a caption. All sizes are of the resized frame, which
 * is twice the tensor's. */
#define CHAIN \
  "capsfilter name=first caps=video/x-raw,format=NV12,width=640,height=360,framerate=30/1 ! " \
  "gpuresize name=resize ! video/x-raw,width=512,height=288 ! " \
  "gpurectfill name=boxes color=0xffffffff ! " \
  "gpufontoverlay name=texts font-desc=\"Sans 16\" auto-resize=false label-scale=1 " \
  "use-markup=true valignment=bottom ypad=0 ! queue max-size-buffers=2 ! " \
  "gpunormalize name=normalize width=256 height=144 method=area ! " \
  "fakesink name=sink signal-handoffs=true"
#define WIDTH 512
#define HEIGHT 288
#define TENSOR_WIDTH (WIDTH / 2)

#define N_BARS 32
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

struct _Stream
{
  guint id;
  guint n_frames;
  GstElement *pipeline;
  GstElement *overlay;
  GRand *random;
  gboolean ended;

  GMutex lock;
  GCond raised;
  guint allowed;

  /* Changed atomically. */
  guint checked;
  /* As the first frame had it. */
  guint8 label[LABEL_HEIGHT / 2 * sizeof (float[TENSOR_WIDTH])];
};

static guint32
get_code (const Stream *self, guint number)
{
  return self->id * STREAM_MOST_FRAMES + number;
}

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
add_objects (Stream *self, GstBuffer *buffer, guint number)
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
set_caption (Stream *self, guint number)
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
  g_object_set (self->overlay, "text", g_string_append (text, "</span>")->str, NULL);
}

/* The drawing elements run on this thread too, so each frame gets its own properties. */
static void
fill_frame (GstVideoFrame *frame, guint number, gpointer data)
{
  Stream *self = data;

  g_mutex_lock (&self->lock);
  while (number >= self->allowed)
    g_cond_wait (&self->raised, &self->lock);
  g_mutex_unlock (&self->lock);

  paint_bars (frame, get_code (self, number));
  add_objects (self, frame->buffer, number);
  set_caption (self, number);
  test_set (test_child (self->pipeline, "boxes"), "rects=<<%u,%d,%d,%d>>", number % N_BARS * CELL,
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
check_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Stream *self)
{
  guint number = self->checked;
  GstMapInfo map;

  g_assert_cmpuint (test_frame_number (buffer), ==, number);
  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));

  const float *red = (const float *) map.data;
  gconstpointer label = get_row (red, LABEL_TOP);
  g_assert_cmphex (read_cells (red, 0), ==, get_code (self, number));
  g_assert_cmphex (read_cells (red, BOX_TOP), ==, 1U << number % N_BARS);
  test_assert (has_ink (red, HEIGHT - CAPTION_HEIGHT, CAPTION_HEIGHT),
      "frame %u of stream %u has no caption", number, self->id);
  if (number == 0) {
    g_assert_true (has_ink (red, LABEL_TOP, LABEL_HEIGHT - CELL / 2));
    memcpy (self->label, label, sizeof self->label);
  }
  test_assert (memcmp (self->label, label, sizeof self->label) == 0,
      "the fixed label has changed in frame %u of stream %u", number, self->id);

  gst_buffer_unmap (buffer, &map);
  g_atomic_int_inc (&self->checked);
}

Stream *
stream_new (guint id, guint n_frames)
{
  Stream *self = g_new0 (Stream, 1);

  g_mutex_init (&self->lock);
  g_cond_init (&self->raised);
  self->id = id;
  self->n_frames = n_frames;
  self->random = g_rand_new_with_seed (test_random_int (0, G_MAXINT - 1));
  self->pipeline = test_pipeline_new (CHAIN);
  self->overlay = test_child (self->pipeline, "texts");
  g_signal_connect (test_child (self->pipeline, "sink"), "handoff", G_CALLBACK (check_frame), self);

  GstElement *source = source_new (n_frames, id % 2 == 0, fill_frame, self);
  gst_bin_add (GST_BIN (self->pipeline), source);
  g_assert_true (gst_element_link (source, test_child (self->pipeline, "first")));
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
  return self;
}

void
stream_free (Stream *stream)
{
  test_element_free (stream->pipeline);
  g_rand_free (stream->random);
  g_mutex_clear (&stream->lock);
  g_cond_clear (&stream->raised);
  g_free (stream);
}

void
stream_allow (Stream *stream, guint n_frames)
{
  g_mutex_lock (&stream->lock);
  stream->allowed = n_frames;
  g_cond_signal (&stream->raised);
  g_mutex_unlock (&stream->lock);
}

guint
stream_poll (Stream *stream, gboolean *ended)
{
  GstBus *bus = GST_ELEMENT_BUS (stream->pipeline);

  for (GstMessage *message; (message = gst_bus_pop (bus)); gst_message_unref (message)) {
    GError *error = NULL;

    stream->ended |= GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      gst_message_parse_error (message, &error, NULL);
    g_assert_no_error (error);
  }
  *ended = stream->ended;
  return g_atomic_int_get (&stream->checked);
}

void
stream_assert_counts (Stream *stream)
{
  static const char *const names[] = { "resize", "boxes", "texts", "normalize" };

  g_assert_cmpuint (g_atomic_int_get (&stream->checked), ==, stream->n_frames);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_cmpuint (
        test_stats (test_child (stream->pipeline, names[i]), "frames"), ==, stream->n_frames);
}
