/* One pipeline of the soak, which numbers its frames and checks each at the end of the chain.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stream.h"

#include "picture.h"
#include "source.h"

/* A frame is checked once so many more have come, when its work is mostly over. */
#define HELD_FRAMES 3

struct _Stream
{
  Lane lane;
  const Chain *chain;
  Quota *quota;
  gboolean ended;

  /* The streaming threads', until the end. */
  guint sent;
  GQueue held;
  /* Changed atomically. */
  guint checked;
};

static gboolean
fill_frame (GstVideoFrame *frame, guint number, gpointer data)
{
  Stream *self = data;

  if (!quota_take (self->quota, self->lane.id))
    return FALSE;
  self->chain->fill (&self->lane, frame, number);
  self->sent++;
  return TRUE;
}

static void
check_oldest (Stream *self)
{
  g_autoptr (GstBuffer) output = g_queue_pop_head (&self->held);
  guint number = self->checked, lap = self->chain->lap;

  g_assert_cmpuint (test_frame_number (output), ==, lap ? number % lap : number);
  self->chain->check (&self->lane, output, number);
  g_atomic_int_inc (&self->checked);
}

static void
take_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Stream *self)
{
  g_queue_push_tail (&self->held, gst_buffer_ref (buffer));
  if (self->held.length > HELD_FRAMES)
    check_oldest (self);
}

static gboolean
has_device (GstElement *element)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (element), "memory-mode") != NULL;
}

static GstElement *
make_pipeline (const StreamPlan *plan)
{
  g_autoptr (GString) text = g_string_new ("identity name=first silent=true ! ");

  if (plan->chain->small)
    g_string_append_printf (text, "capsfilter caps=" GREY ",width=%d,height=%d,framerate=30/1 ! ",
        PICTURE_WIDTH (plan->cell), PICTURE_HEIGHT (plan->cell));
  g_string_append (text, plan->chain->elements);
  g_string_replace (text, "FOLDER", plan->folder, 0);

  GstElement *pipeline = test_pipeline_new (
      "%s ! fakesink name=sink signal-handoffs=true enable-last-sample=false", text->str);
  for (GList *child = GST_BIN_CHILDREN (pipeline); child; child = child->next) {
    if (plan->mapped && test_memory_mode_is ("auto") && has_device (child->data))
      test_set (child->data, "memory-mode=mapped");
  }
  return pipeline;
}

Stream *
stream_new (const StreamPlan *plan, Quota *quota)
{
  Stream *self = g_new0 (Stream, 1);
  GstElement *pipeline = make_pipeline (plan);
  GstElement *source = source_new (plan->use_pool, fill_frame, self);

  self->lane = (Lane){ plan->id, pipeline, plan->cell, g_malloc0 (plan->chain->state_size) };
  self->chain = plan->chain;
  self->quota = quota;
  if (self->chain->begin)
    self->chain->begin (&self->lane, plan->folder);
  g_signal_connect (test_child (pipeline, "sink"), "handoff", G_CALLBACK (take_frame), self);
  gst_bin_add (GST_BIN (pipeline), source);
  g_assert_true (gst_element_link (source, test_child (pipeline, "first")));
  g_assert_cmpstr (test_element_start (pipeline, GST_STATE_PLAYING), ==, NULL);
  return self;
}

void
stream_free (Stream *stream)
{
  test_element_free (stream->lane.pipeline);
  g_free (stream->lane.state);
  g_free (stream);
}

const Chain *
stream_get_chain (const Stream *stream)
{
  return stream->chain;
}

/* Every element has counted each frame. */
static void
finish (Stream *self)
{
  while (self->held.length > 0)
    check_oldest (self);
  g_assert_cmpuint (self->checked, ==, self->sent);
  for (GList *child = GST_BIN_CHILDREN (self->lane.pipeline); child; child = child->next) {
    if (has_device (child->data))
      g_assert_cmpuint (test_stats (child->data, "frames"), ==, self->sent);
  }
  if (self->chain->end)
    self->chain->end (&self->lane, self->sent);
  self->ended = TRUE;
}

guint
stream_poll (Stream *stream, gboolean *ended)
{
  GstBus *bus = GST_ELEMENT_BUS (stream->lane.pipeline);

  for (GstMessage *message; (message = gst_bus_pop (bus)); gst_message_unref (message)) {
    GError *error = NULL;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      finish (stream);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      gst_message_parse_error (message, &error, NULL);
    g_assert_no_error (error);
  }
  *ended = stream->ended;
  return g_atomic_int_get (&stream->checked);
}
