/* gpubatch with timestamps that mislead, and with a rate that downstream demands.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "batcher.h"

#include <gst/check/gsttestclock.h>

#define LATENCY (40 * GST_MSECOND)
#define HOUR (3600 * GST_SECOND)
#define FLOOD 2000
#define SMALL "video/x-raw,format=GRAY8,width=8,height=8"

typedef enum
{
  STAMP_JUMPS_BACK,
  STAMP_TINY,
  STAMP_MISSING,
  STAMP_BYTES,
  STAMP_STUCK_DTS,
  STAMP_GAP_BUFFERS,
  STAMP_GAP_EVENTS,
  N_STAMPS,
} Stamps;

typedef struct
{
  GstPad *pad;
  Stamps stamps;
  gint sent;
} Flood;

static gboolean
send_next (const Flood *flood, guint i)
{
  GstClockTime time = test_frame_time (i);

  if (flood->stamps == STAMP_GAP_EVENTS)
    return gst_pad_send_event (flood->pad, gst_event_new_gap (time, test_frame_time (1)));

  GstBuffer *buffer =
      gst_buffer_new_allocate (NULL, flood->stamps == STAMP_GAP_BUFFERS ? 0 : 64, NULL);
  GST_BUFFER_PTS (buffer) = time;
  if (flood->stamps == STAMP_JUMPS_BACK && i == 0)
    GST_BUFFER_PTS (buffer) = HOUR;
  if (flood->stamps == STAMP_TINY || flood->stamps == STAMP_GAP_BUFFERS)
    GST_BUFFER_PTS (buffer) = i;
  if (flood->stamps == STAMP_GAP_BUFFERS)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  if (flood->stamps == STAMP_MISSING) {
    GST_BUFFER_PTS (buffer) = GST_CLOCK_TIME_NONE;
    GST_BUFFER_DURATION (buffer) = 0;
  }
  if (flood->stamps == STAMP_STUCK_DTS)
    GST_BUFFER_DTS (buffer) = 0;
  return gst_pad_chain (flood->pad, buffer) == GST_FLOW_OK;
}

static gpointer
send_flood (gpointer data)
{
  Flood *flood = data;
  g_autoptr (GstCaps) caps = gst_caps_from_string (SMALL ",framerate=30/1");
  GstSegment segment;

  gst_segment_init (&segment, flood->stamps == STAMP_BYTES ? GST_FORMAT_BYTES : GST_FORMAT_TIME);
  gst_pad_send_event (flood->pad, gst_event_new_stream_start ("flood"));
  gst_pad_send_event (flood->pad, gst_event_new_caps (caps));
  gst_pad_send_event (flood->pad, gst_event_new_segment (&segment));
  for (guint i = 0; i < FLOOD && send_next (flood, i); i++)
    g_atomic_int_inc (&flood->sent);
  gst_pad_send_event (flood->pad, gst_event_new_eos ());
  return NULL;
}

/* The other input is silent, so nothing leaves. Then it ends, and all must, or the pipeline stops.
 */
static void
check_flood (Stamps stamps, gboolean stops)
{
  g_autoptr (TestElement) pipeline = batcher_new ("", 1, FALSE);
  g_autoptr (GstPad) pad =
      gst_element_request_pad_simple (test_child (pipeline, "batch"), "sink_1");
  gboolean gaps = stamps >= STAMP_GAP_BUFFERS;
  Flood flood = { pad, stamps };
  gint before = -1, received = 0;

  test_context ("timestamps of kind %d", stamps);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  GThread *thread = g_thread_new ("flood", send_flood, &flood);
  while (before < 1 || before != g_atomic_int_get (&flood.sent)) {
    before = g_atomic_int_get (&flood.sent);
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  }
  g_assert_cmpint (before, <=, gaps ? 1 + 1024 : 1 + 16);

  if (stops) {
    test_pipeline_set_state (pipeline, GST_STATE_READY);
  } else {
    batcher_end (pipeline, 0);
    for (GstSample *tensor; (tensor = test_pipeline_pull (pipeline, "out")); received++)
      gst_sample_unref (tensor);
    g_assert_cmpint (received, ==, gaps ? 0 : FLOOD);
  }
  g_thread_join (thread);
}

static void
test_queues_end (void)
{
  for (Stamps stamps = 0; stamps < N_STAMPS; stamps++)
    check_flood (stamps, stamps != STAMP_TINY && stamps != STAMP_GAP_EVENTS);
}

/* The other camera is silent, and time stands still but for each deadline. */
static void
check_future (guint first, guint last, GstClockTime lead)
{
  g_autoptr (TestElement) pipeline = batcher_new ("", 2, TRUE);
  g_autoptr (GstClock) clock = gst_test_clock_new ();
  GstAppSink *sink = GST_APP_SINK (test_child (pipeline, "out"));
  TestVideo video = test_video ("GRAY8", 8, 8);

  gst_pipeline_use_clock (GST_PIPELINE (pipeline), clock);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint number = 0; number < 6; number++) {
    GstBuffer *buffer = numbered_frame (&video, number);
    GstClockTime now = gst_clock_get_time (clock);
    GstClockTime pts = now + (number >= first && number <= last ? lead : 0);
    g_autoptr (GstSample) tensor = NULL;
    GstClockID wait;

    test_context ("frame %u", number);
    GST_BUFFER_PTS (buffer) = pts;
    batcher_push_buffer (pipeline, 0, &video, buffer);
    gst_test_clock_wait_for_next_pending_id (GST_TEST_CLOCK (clock), &wait);
    g_assert_cmpuint (gst_clock_id_get_time (wait), ==, now + LATENCY);
    gst_clock_id_unref (wait);

    gst_test_clock_set_time (GST_TEST_CLOCK (clock), now + LATENCY);
    while (!(tensor = gst_app_sink_try_pull_sample (sink, GST_MSECOND))) {
      if ((wait = gst_test_clock_process_next_clock_id (GST_TEST_CLOCK (clock))))
        gst_clock_id_unref (wait);
    }
    g_assert_cmpuint (GST_BUFFER_PTS (gst_sample_get_buffer (tensor)), ==, now);
    g_assert_cmpuint (assert_slot (tensor, 0, 0, &video, number, &letterbox).pts, ==, pts);
  }
}

static void
test_frames_from_the_future (void)
{
  check_future (2, 2, HOUR);
  check_future (0, 5, 2 * GST_SECOND);
  check_future (1, 3, G_MAXUINT64 - HOUR);
}

static GstElement *
start_at_rate (const char *before, const char *properties, const char *rates)
{
  GstElement *pipeline = test_pipeline_new (
      "videotestsrc num-buffers=25 ! " SMALL ",framerate=25/1 ! %s ! queue ! " BATCH
      " %s ! capsfilter caps=\"other/tensors,framerate=(fraction)%s\" ! appsink name=out "
      "sync=false",
      before, properties, rates);

  test_context ("%s, then %s %s", before, properties, rates);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

static void
assert_rate (GstSample *tensor, int rate)
{
  int n, d;

  g_assert_true (gst_structure_get_fraction (
      gst_caps_get_structure (gst_sample_get_caps (tensor), 0), "framerate", &n, &d));
  g_assert_cmpint (n, ==, rate * d);
}

static void
test_rates_are_kept (void)
{
  static const struct
  {
    const char *before, *rates;
    int stated, kept;
  } cases[] = {
    { "videorate", "5/1", 5, 5 },
    { "videorate ! videoconvert", "50/1", 50, 50 },
    { "videorate", "[1/1,10/1]", 10, 10 },
    { "videorate", "[1/1,30/1]", 25, 25 },
    { "identity", "25/1", 25, 25 },
    { "identity", "{5/1,0/1}", 0, 25 },
  };

  if (!test_require_elements ("videotestsrc videorate videoconvert"))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestElement) pipeline = start_at_rate (cases[i].before, "", cases[i].rates);

    for (guint number = 0; number < 4; number++) {
      g_autoptr (GstSample) tensor = batcher_pull (pipeline, 1);

      assert_rate (tensor, cases[i].stated);
      g_assert_cmpuint (
          GST_BUFFER_PTS (gst_sample_get_buffer (tensor)), ==, number * GST_SECOND / cases[i].kept);
    }
  }
}

static void
test_other_rates_are_refused (void)
{
  if (!test_require_elements ("videotestsrc"))
    return;
  for (int i = 0; i < 3; i++) {
    g_autoptr (TestElement) pipeline =
        start_at_rate ("identity", i == 2 ? "source=regions" : "", i == 1 ? "50/1" : "5/1");

    test_expect_error (pipeline, "framerate, 25/1");
  }
}

static void
test_rate_follows_the_input (void)
{
  g_autoptr (TestElement) pipeline = batcher_new ("", 1, FALSE);
  GstAppSrc *source = GST_APP_SRC (batcher_input (pipeline, 0));

  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (int rate = 10; rate <= 30; rate += 10) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (SMALL);

    gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, rate, 1, NULL);
    gst_app_src_set_caps (source, caps);
    gst_app_src_push_buffer (source, gst_buffer_new_allocate (NULL, 64, NULL));
    g_autoptr (GstSample) tensor = batcher_pull (pipeline, 1);
    assert_rate (tensor, rate);
  }
}

TEST_MAIN ({ "queues-end", test_queues_end, TEST_EACH_BACKEND },
    { "frames-from-the-future", test_frames_from_the_future, TEST_EACH_BACKEND },
    { "rates-are-kept", test_rates_are_kept, TEST_EACH_BACKEND },
    { "other-rates-are-refused", test_other_rates_are_refused, TEST_EACH_BACKEND },
    { "rate-follows-the-input", test_rate_follows_the_input, TEST_EACH_BACKEND })
