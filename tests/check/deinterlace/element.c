/* gpudeinterlace in a stream: its times, events, caps, metas and latency.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference/reference.h"
#include "support/support.h"

#include <gst/gpu/gpu.h>

#define CAPS "video/x-raw,format=NV12,width=36,height=24,"
#define INTERLEAVED CAPS "framerate=25/1,interlace-mode=interleaved"
#define FRAME (40 * GST_MSECOND)
#define NONE GST_CLOCK_TIME_NONE
#define TFF GST_VIDEO_BUFFER_FLAG_TFF
#define INTERLACED GST_VIDEO_BUFFER_FLAG_INTERLACED
#define N_FRAMES 6
/* In place of a frame's number. */
#define ABSENT (-1)

typedef struct
{
  TestRig *rig;
  TestImage *frames[N_FRAMES];
  gboolean top_first;
} Stream;

static Stream *
stream_new (const char *properties, const char *caps)
{
  Stream *stream = g_new0 (Stream, 1);
  TestVideo video = test_video ("NV12", 36, 24);

  stream->rig = test_rig_new ("gpudeinterlace %s", properties);
  stream->top_first = TRUE;
  test_rig_set_input_caps (stream->rig, "%s", caps);
  for (int i = 0; i < N_FRAMES; i++)
    stream->frames[i] = test_image_new_random (&video);
  return stream;
}

/* Fails if an output was not looked at. */
static void
stream_free (Stream *stream)
{
  g_assert_cmpuint (gst_harness_buffers_in_queue (stream->rig->harness), ==, 0);
  test_assert_no_error (stream->rig->bin);
  test_rig_free (stream->rig);
  for (int i = 0; i < N_FRAMES; i++)
    test_image_free (stream->frames[i]);
  g_free (stream);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stream, stream_free)

static GstBuffer *
make_frame (Stream *stream, int number, guint flags)
{
  GstBuffer *buffer = test_image_pack (stream->frames[number], TEST_PACK_DEFAULT);

  GST_BUFFER_PTS (buffer) = number * FRAME;
  GST_BUFFER_DURATION (buffer) = FRAME;
  GST_BUFFER_FLAG_SET (buffer, flags);
  return buffer;
}

static void
push_buffer (Stream *stream, GstBuffer *buffer)
{
  g_assert_cmpint (gst_harness_push (stream->rig->harness, buffer), ==, GST_FLOW_OK);
}

static void
push (Stream *stream, int number, guint flags)
{
  push_buffer (stream, make_frame (stream, number, flags));
}

static void
send (Stream *stream, GstEvent *event)
{
  g_assert_true (gst_harness_push_event (stream->rig->harness, event));
}

static void
send_segment (Stream *stream, double rate)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = rate;
  segment.stop = GST_SECOND;
  send (stream, gst_event_new_segment (&segment));
}

static GstBuffer *
pull (Stream *stream)
{
  GstBuffer *buffer = gst_harness_try_pull (stream->rig->harness);

  g_assert_nonnull (buffer);
  return buffer;
}

/* The next output must be that field of frame @number, made with those neighbours. */
static GstBuffer *
pull_field (Stream *stream, int previous, int number, int next, int field)
{
  test_context ("field %d of %s frame %d, between %d and %d", field,
      stream->frames[number]->video.format->name, number, previous, next);

  GstBuffer *buffer = pull (stream);
  g_autoptr (TestImage) expected =
      ref_deinterlace (previous == ABSENT ? NULL : stream->frames[previous], stream->frames[number],
          next == ABSENT ? NULL : stream->frames[next], stream->top_first, field);
  g_autoptr (TestImage) actual = test_image_unpack (&expected->video, buffer);

  test_assert_close (actual, expected);
  g_assert_false (GST_BUFFER_FLAGS (buffer) & (INTERLACED | TFF));
  return buffer;
}

static void
assert_times (GstBuffer *buffer, GstClockTime time, GstClockTime duration)
{
  g_assert_cmpuint (GST_BUFFER_PTS (buffer), ==, time);
  g_assert_cmpuint (GST_BUFFER_DURATION (buffer), ==, duration);
  gst_buffer_unref (buffer);
}

static void
expect_both (Stream *stream, int previous, int number, int next)
{
  for (int field = 0; field < 2; field++)
    assert_times (pull_field (stream, previous, number, next, field),
        number * FRAME + field * FRAME / 2, FRAME / 2);
}

static void
assert_output_caps (Stream *stream, const char *text)
{
  g_autoptr (GstCaps) caps = test_rig_output_caps (stream->rig);
  g_autoptr (GstCaps) expected = gst_caps_from_string (text);
  g_autofree char *actual = gst_caps_to_string (caps);

  test_assert (gst_caps_is_equal (caps, expected), "the output is %s", actual);
}

static void
test_field_orders (void)
{
  static const struct
  {
    const char *caps;
    guint flags;
    gboolean top_first;
  } cases[] = {
    { INTERLEAVED, TFF, TRUE },
    { INTERLEAVED, 0, FALSE },
    { INTERLEAVED ",field-order=top-field-first", 0, TRUE },
    { INTERLEAVED ",field-order=bottom-field-first", 0, FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Stream) stream = stream_new ("", cases[i].caps);

    stream->top_first = cases[i].top_first;
    for (int n = 0; n < N_FRAMES; n++)
      push (stream, n, cases[i].flags);
    send (stream, gst_event_new_eos ());
    for (int n = 0; n < N_FRAMES; n++)
      expect_both (stream, n - 1, n, n + 1 < N_FRAMES ? n + 1 : ABSENT);
    assert_output_caps (stream, CAPS "framerate=50/1,interlace-mode=progressive");
    g_assert_cmpuint (test_stats (test_rig_element (stream->rig), "uploads"), <=, N_FRAMES);
  }
}

static void
test_changes_while_playing (void)
{
  g_autoptr (Stream) stream = stream_new ("method=bob", INTERLEAVED);
  GstElement *element = test_rig_element (stream->rig);

  push (stream, 0, TFF);
  expect_both (stream, ABSENT, 0, ABSENT);
  test_set (element, "method=adaptive");
  push (stream, 1, TFF);
  push (stream, 2, TFF);
  expect_both (stream, 0, 1, 2);

  test_set (element, "fields=first");
  push (stream, 3, TFF);
  expect_both (stream, 1, 2, 3);
  push (stream, 4, TFF);
  assert_times (pull_field (stream, 2, 3, 4, 0), 3 * FRAME, FRAME);
  assert_output_caps (stream, CAPS "framerate=25/1,interlace-mode=progressive");

  test_set (element, "method=bob");
  push (stream, 5, TFF);
  assert_times (pull_field (stream, ABSENT, 4, ABSENT, 0), 4 * FRAME, FRAME);
  assert_times (pull_field (stream, ABSENT, 5, ABSENT, 0), 5 * FRAME, FRAME);
}

/* No frame is lost at a break, and none is a neighbour across it. */
static void
test_breaks (void)
{
  for (int kind = 0; kind < 4; kind++) {
    g_autoptr (Stream) stream = stream_new ("", INTERLEAVED);

    push (stream, 0, TFF);
    push (stream, 1, TFF);
    if (kind == 1)
      send_segment (stream, 1);
    else if (kind == 2)
      send (stream, gst_event_new_gap (2 * FRAME, FRAME));
    else if (kind == 3)
      test_rig_set_input_caps (stream->rig, INTERLEAVED ",colorimetry=bt709");
    g_assert_cmpuint (gst_harness_buffers_received (stream->rig->harness), ==, kind ? 4 : 2);
    push (stream, 3, TFF | (kind ? 0 : GST_BUFFER_FLAG_DISCONT));
    push (stream, 4, TFF);
    push (stream, 5, TFF);

    expect_both (stream, ABSENT, 0, 1);
    expect_both (stream, 0, 1, ABSENT);
    for (int field = 0; field < 2; field++) {
      g_autoptr (GstBuffer) buffer = pull_field (stream, ABSENT, 3, 4, field);

      g_assert_cmpint (GST_BUFFER_IS_DISCONT (buffer), ==, kind == 0 && field == 0);
    }
    expect_both (stream, 3, 4, 5);
  }
}

static void
test_flush_and_reverse (void)
{
  g_autoptr (Stream) stream = stream_new ("", INTERLEAVED);

  push (stream, 0, TFF);
  send (stream, gst_event_new_flush_start ());
  send (stream, gst_event_new_flush_stop (TRUE));
  send_segment (stream, -1);
  for (int n = 5; n >= 3; n--)
    push (stream, n, TFF);
  send (stream, gst_event_new_eos ());
  for (int n = 5; n >= 3; n--) {
    for (int field = 1; field >= 0; field--)
      assert_times (pull_field (stream, n > 3 ? n - 1 : ABSENT, n, n < 5 ? n + 1 : ABSENT, field),
          n * FRAME + field * FRAME / 2, FRAME / 2);
  }
}

/* A frame that is dropped as too late parts its neighbours. */
static void
test_late_frames (void)
{
  g_autoptr (Stream) stream = stream_new ("", INTERLEAVED);

  push (stream, 0, TFF);
  gst_harness_push_upstream_event (
      stream->rig->harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 1, FRAME / 4, FRAME));
  for (int n = 1; n <= 4; n++)
    push (stream, n, TFF);
  expect_both (stream, ABSENT, 2, 3);
  expect_both (stream, 2, 3, 4);
}

static void
test_short_buffer (void)
{
  g_autoptr (Stream) stream = stream_new ("", INTERLEAVED);
  GstBuffer *buffer = make_frame (stream, 1, TFF);

  push (stream, 0, TFF);
  gst_buffer_set_size (buffer, 100);
  test_rig_expect_error (stream->rig, buffer, "too short");
}

static void
test_new_size (void)
{
  g_autoptr (Stream) stream = stream_new ("", INTERLEAVED);
  TestVideo video = test_video ("YUY2", 51, 33);

  push (stream, 0, TFF);
  test_rig_set_input_caps (stream->rig,
      "video/x-raw,format=YUY2,width=51,height=33,framerate=25/1,interlace-mode=interleaved");
  expect_both (stream, ABSENT, 0, ABSENT);
  for (int n = 1; n <= 2; n++) {
    test_image_free (stream->frames[n]);
    stream->frames[n] = test_image_new_random (&video);
    push (stream, n, TFF);
  }
  expect_both (stream, ABSENT, 1, 2);
}

static void
test_each_format (void)
{
  g_autoptr (Stream) stream = stream_new ("", INTERLEAVED);

  for (const TestFormat *f = NULL;
       (f = test_format_next (f, TEST_FORMATS_RAW | TEST_FORMATS_EVERY));) {
    TestVideo video = test_video (f->name, 37, 22);

    video.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    test_rig_set_input (stream->rig, &video);
    for (int n = 0; n < 2; n++) {
      test_image_free (stream->frames[n]);
      stream->frames[n] = test_image_new_random (&video);
      /* Padding is compared exactly, so it must not be noise. */
      for (int i = 0; f->padded && i < video.width * video.height; i++)
        stream->frames[n]->planes[TEST_ALPHA].data[i] = test_format_max (f);
      push (stream, n, TFF);
    }
    send_segment (stream, 1);
    expect_both (stream, ABSENT, 0, 1);
    expect_both (stream, 0, 1, ABSENT);
  }
}

static void
assert_passes (Stream *stream, GstBuffer *sent)
{
  g_autoptr (GstBuffer) received = pull (stream);

  g_assert_true (received == sent);
  gst_buffer_unref (sent);
}

static void
test_progressive (void)
{
  g_autoptr (Stream) stream = stream_new ("", CAPS "framerate=25/1");
  GstBuffer *frame = make_frame (stream, 0, 0);

  push_buffer (stream, gst_buffer_ref (frame));
  assert_passes (stream, frame);
  assert_output_caps (stream, CAPS "framerate=25/1,interlace-mode=progressive");

  test_rig_set_input_caps (stream->rig, INTERLEAVED);
  push (stream, 1, TFF);
  test_rig_set_input_caps (stream->rig, CAPS "framerate=25/1,interlace-mode=progressive");
  frame = make_frame (stream, 2, 0);
  push_buffer (stream, gst_buffer_ref (frame));
  expect_both (stream, ABSENT, 1, ABSENT);
  assert_passes (stream, frame);
}

static void
test_mixed (void)
{
  g_autoptr (Stream) stream = stream_new ("", CAPS "framerate=25/1,interlace-mode=mixed");
  GstBuffer *first = make_frame (stream, 0, 0), *middle = make_frame (stream, 2, 0);

  push_buffer (stream, gst_buffer_ref (first));
  assert_passes (stream, first);
  push (stream, 1, INTERLACED | TFF);
  push_buffer (stream, gst_buffer_ref (middle));
  expect_both (stream, ABSENT, 1, 2);
  assert_passes (stream, middle);

  /* The order changes after frame 3, and frame 5 has one field. */
  push (stream, 3, INTERLACED | TFF);
  push (stream, 4, INTERLACED);
  push (stream, 5, INTERLACED | GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  expect_both (stream, 2, 3, ABSENT);
  stream->top_first = FALSE;
  expect_both (stream, ABSENT, 4, ABSENT);

  /* Downstream takes no video meta, so it gets a copy. */
  push_buffer (stream, test_image_pack (stream->frames[0], TEST_PACK_PADDED));
  assert_times (pull_field (stream, ABSENT, 5, ABSENT, 0), 5 * FRAME, FRAME);
  g_autoptr (GstBuffer) copy = pull (stream);
  g_autoptr (TestImage) image = test_image_unpack (&stream->frames[0]->video, copy);
  g_assert_null (gst_buffer_get_video_meta (copy));
  test_assert_exact (image, stream->frames[0]);
}

static void
test_missing_times (void)
{
  static const struct
  {
    const char *rate;
    GstClockTime in[3], out[6];
  } cases[] = {
    { "25/1", { 0, NONE, NONE }, { 0, 20, 40, 60, 80, 100 } },
    { "0/1", { 0, 30, 80 }, { 0, 15, 30, 55, 80, 105 } },
    { "25/1", { NONE, NONE, NONE }, { NONE, NONE, NONE, NONE, NONE, NONE } },
    { "0/1", { 0, NONE, NONE }, { 0, NONE, NONE, NONE, NONE, NONE } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *caps =
        g_strconcat (CAPS "interlace-mode=interleaved,framerate=", cases[i].rate, NULL);
    g_autoptr (Stream) stream = stream_new ("", caps);

    for (int n = 0; n < 3; n++) {
      GstBuffer *buffer = make_frame (stream, n, TFF);

      GST_BUFFER_PTS (buffer) = cases[i].in[n] == NONE ? NONE : cases[i].in[n] * GST_MSECOND;
      GST_BUFFER_DURATION (buffer) = NONE;
      push_buffer (stream, buffer);
    }
    send (stream, gst_event_new_eos ());
    for (int n = 0; n < 6; n++) {
      g_autoptr (GstBuffer) buffer =
          pull_field (stream, n / 2 - 1, n / 2, n < 4 ? n / 2 + 1 : ABSENT, n % 2);

      g_assert_cmpuint (GST_BUFFER_PTS (buffer), ==,
          cases[i].out[n] == NONE ? NONE : cases[i].out[n] * GST_MSECOND);
    }
  }
}

static void
test_metas (void)
{
  g_autoptr (Stream) stream = stream_new ("", INTERLEAVED);

  for (int n = 0; n < 3; n++) {
    GstBuffer *buffer = make_frame (stream, n, TFF);

    gst_buffer_add_video_region_of_interest_meta (buffer, "face", 3 + n, 4, 5, 6);
    gst_buffer_add_video_caption_meta (
        buffer, GST_VIDEO_CAPTION_TYPE_CEA608_RAW, (const guint8 *) "ab", 2);
    gst_buffer_add_video_time_code_meta_full (
        buffer, 25, 1, NULL, GST_VIDEO_TIME_CODE_FLAGS_INTERLACED, 0, 0, 0, n, 1);
    push_buffer (stream, buffer);
  }
  send (stream, gst_event_new_eos ());
  for (int n = 0; n < 6; n++) {
    g_autoptr (GstBuffer) buffer = pull (stream);
    g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (buffer);
    const GstVideoTimeCode *code = &gst_buffer_get_video_time_code_meta (buffer)->tc;

    g_assert_cmpuint (objects->len, ==, 1);
    g_assert_cmpint (g_array_index (objects, GstGpuObject, 0).x, ==, 3 + n / 2);
    g_assert_cmpint (gst_buffer_get_video_caption_meta (buffer) != NULL, ==, n % 2 == 0);
    g_assert_cmpint (2 * code->frames + code->field_count - 1, ==, n);
  }
}

/* An odd top edge makes the top field the bottom one. */
static void
test_crop_meta (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpudeinterlace method=bob fields=first");
  TestVideo whole = test_video ("RGBA", 40, 30), part = test_video ("RGBA", 20, 16);
  g_autoptr (TestImage) image = test_image_new_random (&whole);
  GstBuffer *input = test_image_pack (image, TEST_PACK_ALIGNED);
  g_autoptr (TestImage) cut =
      ref_transform (image, &part, &(RefParams){ .crop = { 7, 5, 20, 16 } });
  g_autoptr (TestImage) expected = ref_deinterlace (NULL, cut, NULL, FALSE, 0);

  part.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  test_rig_set_input (rig, &part);
  test_frame_crop (input, 7, 5, 20, 16);
  GST_BUFFER_FLAG_SET (input, TFF);
  gst_buffer_add_video_region_of_interest_meta (input, "face", 10, 10, 4, 4);

  g_autoptr (GstBuffer) output = test_rig_process (rig, input);
  g_autoptr (TestImage) actual = test_rig_unpack (rig, output);
  test_assert_close (actual, expected);
  g_assert_cmpuint (gst_buffer_get_video_region_of_interest_meta (output)->x, ==, 3);
}

static void
test_latency (void)
{
  static const struct
  {
    const char *properties, *caps;
    GstClockTime latency;
  } cases[] = {
    { "", CAPS "framerate=50/1,interlace-mode=mixed", FRAME / 2 },
    { "fields=first", INTERLEAVED, FRAME },
    { "", CAPS "framerate=0/1,interlace-mode=interleaved", FRAME },
    { "method=bob", INTERLEAVED, 0 },
    { "", CAPS "framerate=25/1", 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Stream) stream = stream_new (cases[i].properties, cases[i].caps);

    gst_harness_set_upstream_latency (stream->rig->harness, 7);
    g_assert_cmpuint (gst_harness_query_latency (stream->rig->harness), ==, 7 + cases[i].latency);
  }
}

/* Downstream's rate reaches the source halved, and a seek starts afresh. */
static void
test_pipeline (void)
{
  if (!test_require_elements ("videotestsrc"))
    return;

  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "videotestsrc ! video/x-raw,format=I420,width=32,height=16,interlace-mode=interleaved ! "
      "gpudeinterlace ! video/x-raw,framerate=50/1 ! appsink name=out sync=false max-buffers=1");
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (int second = 2; second >= 1; second--) {
    g_assert_true (gst_element_seek (pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
        GST_SEEK_TYPE_SET, second * GST_SECOND, GST_SEEK_TYPE_NONE, 0));
    for (int n = 0; n < 5; n++) {
      g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "out");

      assert_times (gst_buffer_ref (gst_sample_get_buffer (sample)),
          second * GST_SECOND + n * FRAME / 2, FRAME / 2);
    }
  }
}

static void
test_cuda_memory (void)
{
  static const char *const chains[] = {
    "gpuconvert ! video/x-raw(memory:CUDAMemory) ! gpudeinterlace ! video/x-raw",
    "gpudeinterlace ! video/x-raw(memory:CUDAMemory) ! gpuconvert ! video/x-raw",
    "gpuconvert ! video/x-raw(memory:CUDAMemory) ! gpudeinterlace ! "
    "video/x-raw(memory:CUDAMemory) ! gpuconvert ! video/x-raw",
  };

  if (!test_require_cuda ("cudaupload"))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (Stream) stream = stream_new ("", INTERLEAVED);

    test_rig_free (stream->rig);
    stream->rig = test_rig_new ("%s ! identity", chains[i]);
    test_rig_set_input_caps (stream->rig, CAPS "framerate=25/1,interlace-mode=mixed");
    for (int n = 0; n < N_FRAMES; n++)
      push (stream, n, n + 1 < N_FRAMES ? INTERLACED | TFF : 0);
    for (int n = 0; n + 1 < N_FRAMES; n++)
      expect_both (stream, n - 1, n, n + 1);

    g_autoptr (GstBuffer) last = pull (stream);
    g_autoptr (TestImage) image = test_image_unpack (&stream->frames[0]->video, last);
    test_assert_exact (image, stream->frames[N_FRAMES - 1]);
  }
}

TEST_MAIN ({ "field-orders", test_field_orders },
    { "changes-while-playing", test_changes_while_playing, TEST_EACH_BACKEND },
    { "breaks", test_breaks, TEST_EACH_BACKEND },
    { "flush-and-reverse", test_flush_and_reverse, TEST_EACH_BACKEND },
    { "late-frames", test_late_frames, TEST_EACH_BACKEND },
    { "short-buffer", test_short_buffer, TEST_EACH_BACKEND }, { "new-size", test_new_size },
    { "each-format", test_each_format, TEST_EACH_BACKEND },
    { "progressive", test_progressive, TEST_EACH_BACKEND }, { "mixed", test_mixed },
    { "missing-times", test_missing_times, TEST_EACH_BACKEND },
    { "metas", test_metas, TEST_EACH_BACKEND }, { "crop-meta", test_crop_meta, TEST_EACH_BACKEND },
    { "latency", test_latency, TEST_EACH_BACKEND }, { "pipeline", test_pipeline },
    { "cuda-memory", test_cuda_memory, TEST_EACH_BACKEND })
