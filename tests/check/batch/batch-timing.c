/* gpubatch in time: live inputs that stall, end, join and leave; gaps, seeks and flushes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "batcher.h"

#include <gst/base/gstaggregator.h>
#include <gst/check/gsttestclock.h>

#define LATENCY (40 * GST_MSECOND)
#define POLL (10 * GST_MSECOND)

/* Time stands still in such a pipeline until the test lets a deadline pass. */
static GstElement *
start_live (const char *properties, guint n_inputs)
{
  GstElement *pipeline = batcher_new (properties, n_inputs, TRUE);
  g_autoptr (GstClock) clock = gst_test_clock_new ();

  gst_pipeline_use_clock (GST_PIPELINE (pipeline), clock);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

/* Lets the time come at which the batch must be waiting to leave. */
static GstSample *
pull_at_deadline (GstElement *pipeline, GstClockTime deadline)
{
  g_autoptr (GstClock) clock = gst_element_get_clock (pipeline);
  GstAppSink *sink = GST_APP_SINK (test_child (pipeline, "out"));
  GstClockID wait;

  gst_test_clock_wait_for_next_pending_id (GST_TEST_CLOCK (clock), &wait);
  g_assert_cmpuint (gst_clock_id_get_time (wait), ==, deadline);
  g_assert_null (gst_app_sink_try_pull_sample (sink, 0));
  gst_test_clock_set_time (GST_TEST_CLOCK (clock), deadline);
  gst_clock_id_unref (wait);
  /* Any event wakes the element, so by now it may be in another wait for the same time. */
  for (guint i = 0; i < TEST_PATIENCE / POLL; i++) {
    GstSample *tensor;

    if ((wait = gst_test_clock_process_next_clock_id (GST_TEST_CLOCK (clock))))
      gst_clock_id_unref (wait);
    if ((tensor = gst_app_sink_try_pull_sample (sink, POLL)))
      return tensor;
  }
  test_fail ("no batch left at the deadline");
}

static void
test_stalled_input (void)
{
  g_autoptr (TestElement) pipeline = start_live ("", 2);
  TestVideo video = test_video ("NV12", 48, 32), other = test_video ("RGB", 21, 40);

  /* The second input is silent at first, runs for two frames, stalls, and returns in another size.
   */
  for (guint number = 0; number < 8; number++) {
    const TestVideo *second = number == 2 || number == 3 ? &video : number == 7 ? &other : NULL;

    batcher_push (pipeline, 0, &video, number);
    if (second)
      batcher_push (pipeline, 1, second, number + 1);

    g_autoptr (GstSample) tensor = second
        ? batcher_pull (pipeline, 2)
        : pull_at_deadline (pipeline, test_frame_time (number) + LATENCY);
    g_assert_cmpuint (
        GST_BUFFER_PTS (gst_sample_get_buffer (tensor)), ==, test_frame_time (number));
    assert_slot (tensor, 0, 0, &video, number, &letterbox);
    if (second)
      assert_slot (tensor, 1, 1, second, number + 1, &letterbox);
    else
      assert_empty_slot (tensor, 1, 1);
  }
}

/* Such an input answers no query, as a decoder does while its camera is not connected. */
static void
test_unconnected_input (void)
{
  g_autoptr (TestElement) pipeline = start_live ("", 1);
  g_autoptr (GstPad) mute = gst_object_ref_sink (gst_pad_new ("mute", GST_PAD_SRC));
  g_autoptr (GstPad) pad =
      gst_element_request_pad_simple (test_child (pipeline, "batch"), "sink_1");
  TestVideo video = test_video ("NV12", 48, 32);

  gst_pad_set_query_function (mute, NULL);
  g_assert_cmpint (gst_pad_link_full (mute, pad, GST_PAD_LINK_CHECK_NOTHING), ==, GST_PAD_LINK_OK);
  batcher_push (pipeline, 0, &video, 0);

  g_autoptr (GstSample) tensor = pull_at_deadline (pipeline, LATENCY);
  assert_slot (tensor, 0, 0, &video, 0, &letterbox);
  assert_empty_slot (tensor, 1, 1);
}

/* A camera that cannot buffer for as long as a stalled one lags, with no queue between. */
static void
test_unlike_latencies (void)
{
  static const gint64 lags[] = { 10 * GST_MSECOND, 200 * GST_MSECOND };
  g_autoptr (TestElement) pipeline = batcher_new ("", 2, TRUE);
  g_autoptr (GstClock) clock = gst_test_clock_new ();
  TestVideo video = test_video ("NV12", 48, 32);

  for (guint i = 0; i < 2; i++)
    g_object_set (
        batcher_input (pipeline, i), "min-latency", lags[i], "max-latency", lags[i], NULL);
  gst_pipeline_use_clock (GST_PIPELINE (pipeline), clock);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_assert_cmpuint (gst_aggregator_get_latency (GST_AGGREGATOR (test_child (pipeline, "batch"))),
      ==, lags[1] + LATENCY);
  batcher_push (pipeline, 0, &video, 0);

  g_autoptr (GstSample) tensor = pull_at_deadline (pipeline, lags[1] + LATENCY);
  assert_slot (tensor, 0, 0, &video, 0, &letterbox);
  assert_empty_slot (tensor, 1, 1);
}

static void
test_join_end_and_leave (void)
{
  g_autoptr (TestElement) pipeline = start_live ("batch-size=2", 1);
  GstElement *batch = test_child (pipeline, "batch");
  TestVideo video = test_video ("NV12", 48, 32);

  batcher_push (pipeline, 0, &video, 0);
  g_autoptr (GstSample) alone = batcher_pull (pipeline, 2);
  assert_empty_slot (alone, 1, -1);

  batcher_add_input (pipeline, 7, TRUE);
  batcher_push (pipeline, 0, &video, 1);
  batcher_push (pipeline, 7, &video, 2);
  g_autoptr (GstSample) joined = batcher_pull (pipeline, 2);
  assert_slot (joined, 0, 0, &video, 1, &letterbox);
  assert_slot (joined, 1, 7, &video, 2, &letterbox);

  batcher_end (pipeline, 0);
  batcher_push (pipeline, 7, &video, 3);
  g_autoptr (GstSample) ended = batcher_pull (pipeline, 2);
  assert_empty_slot (ended, 0, 0);
  assert_slot (ended, 1, 7, &video, 3, &letterbox);

  g_autoptr (GstPad) pad = gst_element_get_static_pad (batch, "sink_0");
  gst_element_release_request_pad (batch, pad);
  batcher_push (pipeline, 7, &video, 4);
  g_autoptr (GstSample) left = batcher_pull (pipeline, 2);
  assert_slot (left, 0, 7, &video, 4, &letterbox);
  assert_empty_slot (left, 1, -1);

  batcher_add_input (pipeline, 8, TRUE);
  batcher_add_input (pipeline, 9, TRUE);
  for (guint i = 7; i <= 9; i++)
    batcher_push (pipeline, i, &video, 5);
  test_expect_error (pipeline, "batch-size");
}

/* On the real clock, so it only counts: each frame of each rate is in exactly one slot. */
static void
test_unlike_rates (void)
{
  g_autoptr (TestElement) pipeline = test_pipeline_new (BATCH
      " ! appsink name=out sync=false "
      "videotestsrc is-live=true num-buffers=24 ! video/x-raw,width=32,height=32,framerate=60/1 ! "
      "batch.sink_0  videotestsrc is-live=true num-buffers=4 ! "
      "video/x-raw,width=16,height=32,framerate=10/1 ! batch.sink_1");
  GstClockTime latest[2] = { 0 };
  guint counts[2] = { 0 };
  GstSample *tensor;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (; (tensor = test_pipeline_pull (pipeline, "out")); gst_sample_unref (tensor)) {
    for (guint i = 0; i < 2; i++) {
      GstGpuBatchSlot slot;

      g_assert_true (gst_gpu_buffer_get_batch_slot (gst_sample_get_buffer (tensor), i, &slot));
      if (slot.valid) {
        g_assert_true (counts[i]++ == 0 || slot.pts > latest[i]);
        latest[i] = slot.pts;
      }
    }
  }
  g_assert_cmpuint (counts[0], ==, 24);
  g_assert_cmpuint (counts[1], ==, 4);
}

static void
test_untimed_frames (void)
{
  g_autoptr (TestElement) live = start_live ("", 2);
  g_autoptr (TestElement) pipeline = batcher_new ("", 2, FALSE);
  TestVideo video = test_video ("GRAY8", 8, 8);

  batcher_push_buffer (live, 0, &video, test_frame_new_numbered (&video, 0));
  g_autoptr (GstSample) late = pull_at_deadline (live, LATENCY);
  assert_slot (late, 0, 0, &video, 0, &letterbox);

  /* More than the queue takes, so the first input has to wait for the second. */
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 2 * 50; i++)
    batcher_push_buffer (pipeline, i / 50, &video, test_frame_new_numbered (&video, i));
  for (guint i = 0; i < 50; i++) {
    g_autoptr (GstSample) tensor = batcher_pull (pipeline, 2);

    assert_slot (tensor, 0, 0, &video, i, &letterbox);
    assert_slot (tensor, 1, 1, &video, 50 + i, &letterbox);
  }
}

static void
send_to_pad (GstElement *pipeline, const char *name, GstEvent *event)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (test_child (pipeline, "batch"), name);

  g_assert_true (gst_pad_send_event (pad, event));
}

static void
test_gaps_and_offsets (void)
{
  g_autoptr (TestElement) pipeline = batcher_new ("", 2, FALSE);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (batcher_input (pipeline, 0), "src");
  TestVideo video = test_video ("NV12", 48, 32);

  gst_pad_set_offset (pad, GST_SECOND);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  batcher_push (pipeline, 0, &video, 0);
  batcher_push (pipeline, 1, &video, 60);
  g_autoptr (GstSample) both = batcher_pull (pipeline, 2);
  g_assert_cmpuint (GST_BUFFER_PTS (gst_sample_get_buffer (both)), ==, GST_SECOND);
  g_assert_cmpuint (assert_slot (both, 0, 0, &video, 0, &letterbox).pts, ==, 0);

  send_to_pad (pipeline, "sink_1", gst_event_new_gap (test_frame_time (61), test_frame_time (1)));
  batcher_push (pipeline, 0, &video, 1);
  g_autoptr (GstSample) one = batcher_pull (pipeline, 2);
  assert_slot (one, 0, 0, &video, 1, &letterbox);
  assert_empty_slot (one, 1, 1);
}

/* One input starts again while the other has a frame waiting, which must not be lost. */
static void
test_flush_of_one_input (void)
{
  g_autoptr (TestElement) pipeline = batcher_new ("", 2, FALSE);
  TestVideo video = test_video ("NV12", 48, 32);
  GstSegment segment;

  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 3; i++)
    batcher_push (pipeline, i % 2, &video, i);
  gst_sample_unref (batcher_pull (pipeline, 2));

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = test_frame_time (10);
  send_to_pad (pipeline, "sink_1", gst_event_new_flush_start ());
  send_to_pad (pipeline, "sink_1", gst_event_new_flush_stop (TRUE));
  send_to_pad (pipeline, "sink_1", gst_event_new_segment (&segment));
  batcher_push (pipeline, 1, &video, 5);
  batcher_push (pipeline, 1, &video, 11);

  g_autoptr (GstSample) tensor = batcher_pull (pipeline, 2);
  assert_slot (tensor, 0, 0, &video, 2, &letterbox);
  assert_slot (tensor, 1, 1, &video, 11, &letterbox);
}

static void
test_seeks (void)
{
  g_autoptr (TestElement) pipeline = batcher_new ("", 2, FALSE);
  TestVideo videos[] = { test_video ("NV12", 48, 32), test_video ("BGRx", 20, 30) };
  g_autoptr (GstQuery) seeking = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean seekable;
  gint64 end;

  for (guint i = 0; i < 2; i++) {
    test_feed (pipeline, i ? "in1" : "in0", &videos[i], 100 + 20 * i);
    g_object_set (batcher_input (pipeline, i), "duration", test_frame_time (100 + 20 * i), NULL);
  }
  g_object_set (test_child (pipeline, "out"), "max-buffers", 2, "async", TRUE, NULL);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_assert_true (gst_element_query (pipeline, seeking));
  gst_query_parse_seeking (seeking, NULL, &seekable, NULL, &end);
  g_assert_true (seekable);
  g_assert_cmpint (end, ==, test_frame_time (120));
  g_assert_false (gst_element_seek_simple (pipeline, GST_FORMAT_DEFAULT, GST_SEEK_FLAG_FLUSH, 5));

  for (guint n = 0; n < 200; n++) {
    guint target = n == 100 ? 97 : test_random_int (0, 97);

    g_assert_true (gst_element_seek_simple (
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, (gint64) test_frame_time (target)));
    for (guint number = target; number < target + 2; number++) {
      g_autoptr (GstSample) tensor = batcher_pull (pipeline, 2);
      GstClockTime pts = GST_BUFFER_PTS (gst_sample_get_buffer (tensor));
      const GstSegment *segment = gst_sample_get_segment (tensor);

      g_assert_cmpuint (pts, ==, test_frame_time (number) - test_frame_time (target));
      g_assert_cmpuint (gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts), ==, pts);
      g_assert_cmpuint (
          gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts), ==, test_frame_time (number));
      for (guint i = 0; i < 2; i++)
        assert_slot (tensor, i, (gint) i, &videos[i], number, &letterbox);
    }

    /* The next seek starts from the end of the stream. */
    for (GstSample *rest; n == 100 && (rest = test_pipeline_pull (pipeline, "out"));)
      gst_sample_unref (rest);
  }
}

/* Whether no input can seek or only some, the stream goes on as if nothing had been asked. */
static void
test_refused_seeks (void)
{
  TestVideo video = test_video ("NV12", 48, 32);

  for (guint seekable = 0; seekable < 2; seekable++) {
    g_autoptr (TestElement) pipeline = batcher_new ("", 2, FALSE);

    if (seekable)
      test_feed (pipeline, "in1", &video, 10);
    test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
    for (guint number = 0; number < 2; number++) {
      for (guint i = 0; i < 2 - seekable; i++)
        batcher_push (pipeline, i, &video, number);

      g_autoptr (GstSample) tensor = batcher_pull (pipeline, 2);
      for (guint i = 0; i < 2; i++)
        assert_slot (tensor, i, (gint) i, &video, number, &letterbox);
      g_assert_false (gst_element_seek_simple (
          pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, (gint64) test_frame_time (5)));
    }
  }
}

static gboolean
refuse_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return FALSE;
}

static guint
number_in_slot (GstSample *tensor, guint index)
{
  GstGpuBatchSlot slot;

  g_assert_true (gst_gpu_buffer_get_batch_slot (gst_sample_get_buffer (tensor), index, &slot));
  return test_frame_at (slot.pts);
}

/* Inputs say that they can seek and then refuse, as a demuxer does with a rate. They go on after
 * the frames that the flush took, and the output's running time starts again like the pipeline's.
 */
static void
check_failed_seek (const gboolean refuses[2])
{
  g_autoptr (TestElement) pipeline = batcher_new ("", 2, FALSE);
  TestVideo video = test_video ("NV12", 48, 32);
  guint first[2];

  for (guint i = 0; i < 2; i++) {
    test_feed (pipeline, i ? "in1" : "in0", &video, 120);
    if (refuses[i])
      gst_pad_set_event_function (batcher_input (pipeline, i)->srcpads->data, refuse_event);
  }
  g_object_set (test_child (pipeline, "out"), "max-buffers", 2, NULL);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint n = 0; n < 3; n++)
    gst_sample_unref (batcher_pull (pipeline, 2));
  g_assert_false (gst_element_seek_simple (
      pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, (gint64) test_frame_time (100)));

  for (guint n = 0; n < 5; n++) {
    g_autoptr (GstSample) tensor = batcher_pull (pipeline, 2);
    GstClockTime time = gst_segment_to_running_time (gst_sample_get_segment (tensor),
        GST_FORMAT_TIME, GST_BUFFER_PTS (gst_sample_get_buffer (tensor)));

    g_assert_cmpuint (test_frame_at (time), ==, n);
    for (guint i = 0; i < 2; i++) {
      if (n == 0)
        first[i] = number_in_slot (tensor, i);
      g_assert_true (refuses[i] ? first[i] >= 3 && first[i] <= 6 : first[i] == 100);
      assert_slot (tensor, i, (gint) i, &video, first[i] + n, &letterbox);
    }
  }

  /* One at the end leaves the stream ended. */
  for (GstSample *rest; (rest = test_pipeline_pull (pipeline, "out"));)
    gst_sample_unref (rest);
  g_assert_false (gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
  g_assert_null (test_pipeline_pull (pipeline, "out"));
}

static void
test_failed_seeks (void)
{
  check_failed_seek ((gboolean[]){ TRUE, TRUE });
  check_failed_seek ((gboolean[]){ TRUE, FALSE });
  check_failed_seek ((gboolean[]){ FALSE, TRUE });
}

static void
test_restarts (void)
{
  g_autoptr (TestElement) pipeline = batcher_new ("", 2, FALSE);
  TestVideo video = test_video ("NV12", 48, 32);

  for (guint n = 0; n < 12; n++) {
    test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
    for (guint i = 0; i < 3; i++)
      batcher_push (pipeline, i % 2, &video, n + i);

    /* A frame is left waiting, and the tensor outlives the run. */
    g_autoptr (GstSample) tensor = batcher_pull (pipeline, 2);
    test_pipeline_set_state (pipeline, n % 2 ? GST_STATE_NULL : GST_STATE_READY);
    assert_slot (tensor, 0, 0, &video, n, &letterbox);
    assert_slot (tensor, 1, 1, &video, n + 1, &letterbox);
  }
}

TEST_MAIN ({ "stalled-input", test_stalled_input },
    { "unconnected-input", test_unconnected_input, TEST_EACH_BACKEND },
    { "unlike-latencies", test_unlike_latencies, TEST_EACH_BACKEND },
    { "join-end-and-leave", test_join_end_and_leave },
    { "unlike-rates", test_unlike_rates, TEST_EACH_BACKEND },
    { "untimed-frames", test_untimed_frames, TEST_EACH_BACKEND },
    { "gaps-and-offsets", test_gaps_and_offsets, TEST_EACH_BACKEND },
    { "flush-of-one-input", test_flush_of_one_input, TEST_EACH_BACKEND }, { "seeks", test_seeks },
    { "refused-seeks", test_refused_seeks, TEST_EACH_BACKEND },
    { "failed-seeks", test_failed_seeks, TEST_EACH_BACKEND },
    { "restarts", test_restarts, TEST_EACH_BACKEND })
