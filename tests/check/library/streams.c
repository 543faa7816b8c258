/* Streams, events, host callbacks and timers.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#define CALLS 50

/* With the fill's program loaded, since loading one may wait for a stream that is held. */
static GstGpuImage *
new_image (void)
{
  GstGpuImage *image = test_gpu_image_new ("GRAY8", 64, 8);

  MUST (gst_gpu_image_fill (image, 0, NULL, &error));
  return image;
}

static gboolean
stream_is_done (GstGpuStream *stream)
{
  gboolean done;

  MUST (gst_gpu_stream_query (stream, &done, &error));
  return done;
}

static gboolean
event_is_done (GstGpuEvent *event)
{
  gboolean done;

  MUST (gst_gpu_event_query (event, &done, &error));
  return done;
}

static void
test_query (void)
{
  g_autoptr (GstGpuImage) image = new_image ();
  g_autoptr (GstGpuStream) first = test_gpu_stream_new (), second = test_gpu_stream_new ();

  g_assert_true (stream_is_done (second));
  g_autoptr (TestGate) gate = test_gate_new (first, TEST_GATE_LONG);
  MUST (gst_gpu_image_fill (image, TEST_GREY (1), first, &error));
  g_autoptr (GstGpuEvent) event = MUST (gst_gpu_stream_record_event (first, &error));
  MUST (gst_gpu_stream_wait_event (second, event, &error));
  MUST (gst_gpu_image_fill (image, TEST_GREY (2), second, &error));
  g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  g_assert_false (stream_is_done (first) || stream_is_done (second) || event_is_done (event));

  test_gate_open (gate);
  while (!stream_is_done (first) || !event_is_done (event))
    g_usleep (100);
  MUST (gst_gpu_stream_wait (second, &error));
  g_assert_true (stream_is_done (second));
  test_assert_filled (image, 2);
}

static void
test_blocking_calls_come_last (void)
{
  g_autoptr (GstGpuImage) image = new_image ();
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  g_autoptr (TestGate) gate = test_gate_new (stream, TEST_GATE_BRIEF);

  MUST (gst_gpu_image_fill (image, TEST_GREY (5), stream, &error));
  test_assert_filled (image, 5);
}

typedef struct
{
  GstGpuStream *stream;
  GstGpuImage *image;
  TestGate *gate;
  gint calls;
  gint number;
} Record;

typedef struct
{
  Record *record;
  gint number;
} Call;

static void
count_in_order (const GError *failure, gpointer data)
{
  Call *call = data;

  g_assert_no_error (failure);
  g_assert_true (test_gate_is_open (call->record->gate));
  g_usleep (200);
  g_assert_cmpint (g_atomic_int_add (&call->record->calls, 1), ==, call->number);
}

static void
test_callbacks_in_order (void)
{
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  g_autoptr (TestGate) gate = test_gate_new (stream, TEST_GATE_BRIEF);
  Record record = { .gate = gate };
  Call calls[CALLS];

  for (int i = 0; i < CALLS; i++) {
    calls[i] = (Call){ &record, i };
    MUST (gst_gpu_stream_add_callback (stream, count_in_order, &calls[i], &error));
  }
  MUST (gst_gpu_stream_wait (stream, &error));
  g_assert_cmpint (g_atomic_int_get (&record.calls), ==, CALLS);
}

/* Allocates, waits for its own stream, queues more, and in the end drops that stream. */
static void
use_the_library (const GError *failure, gpointer data)
{
  Record *record = data;
  g_autoptr (GstGpuImage) scratch = test_gpu_image_new ("GRAY8", 64, 8);

  g_assert_no_error (failure);
  test_assert_filled (record->image, record->number++);
  MUST (gst_gpu_image_fill (scratch, TEST_GREY (record->number), record->stream, &error));
  MUST (gst_gpu_stream_wait (record->stream, &error));
  MUST (gst_gpu_context_finish (test_gpu_context (), &error));
  MUST (gst_gpu_image_copy (scratch, record->image, record->stream, &error));
  if (record->number < 3)
    MUST (gst_gpu_stream_add_callback (record->stream, use_the_library, record, &error));
  else
    g_clear_object (&record->stream);
  g_atomic_int_inc (&record->calls);
}

static void
test_callbacks_may_call_the_library (void)
{
  g_autoptr (GstGpuImage) image = new_image ();
  Record record = { test_gpu_stream_new (), image };

  MUST (gst_gpu_stream_add_callback (record.stream, use_the_library, &record, &error));
  for (int i = 0; i < 3; i++)
    MUST (gst_gpu_context_finish (test_gpu_context (), &error));
  g_assert_cmpint (g_atomic_int_get (&record.calls), ==, 3);
  test_assert_filled (image, 3);
}

static void
test_finish (void)
{
  g_autoptr (GstGpuStream) first = test_gpu_stream_new (), second = test_gpu_stream_new ();
  g_autoptr (TestGate) early = test_gate_new (first, TEST_GATE_BRIEF / 2);
  g_autoptr (TestGate) late = test_gate_new (second, TEST_GATE_BRIEF);
  Record record = { .gate = early };
  Call call = { &record };

  MUST (gst_gpu_stream_add_callback (first, count_in_order, &call, &error));
  MUST (gst_gpu_context_finish (test_gpu_context (), &error));
  g_assert_true (test_gate_is_open (early) && test_gate_is_open (late));
  g_assert_cmpint (g_atomic_int_get (&record.calls), ==, 1);
}

/* The stream is held for a span that the host measures from inside and from outside. */
static void
test_timer (void)
{
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  g_autoptr (GstGpuTimer) timer = MUST (gst_gpu_timer_new (stream, &error));
  GstClockTime elapsed;

  MUST_FAIL (gst_gpu_timer_stop (timer, &error), INVALID, "not started");
  for (gulong pause = 90; pause >= 30; pause /= 3) {
    GstClockTime before = gst_util_get_timestamp ();

    MUST (gst_gpu_timer_start (timer, &error));
    MUST_FAIL (gst_gpu_timer_get_elapsed (timer, &elapsed, &error), INVALID, "not stopped");
    MUST (gst_gpu_stream_wait (stream, &error));
    g_autoptr (TestGate) gate = test_gate_new (stream, TEST_GATE_LONG);
    MUST (gst_gpu_timer_stop (timer, &error));
    g_usleep (pause * G_TIME_SPAN_MILLISECOND);
    test_gate_open (gate);
    MUST (gst_gpu_timer_get_elapsed (timer, &elapsed, &error));
    /* The two clocks need not tick quite alike. */
    g_assert_cmpuint (elapsed + GST_MSECOND, >=, pause * GST_MSECOND);
    g_assert_cmpuint (elapsed, <=, gst_util_get_timestamp () - before + GST_MSECOND);
  }
}

static void
test_native_handles (void)
{
  const TestNative *native = test_native ();
  gpointer context = gst_gpu_context_get_handle (test_gpu_context ()),
           handle = native->stream_new (context);
  g_autoptr (GstGpuImage) image = new_image ();
  g_autoptr (GstGpuStream) ours = test_gpu_stream_new ();
  GstGpuStream *theirs = MUST (gst_gpu_stream_new_wrapped (test_gpu_context (), handle, &error));
  g_autoptr (TestGate) gate = test_gate_new (theirs, TEST_GATE_BRIEF);
  guint8 pixel;

  g_assert_true (gst_gpu_stream_get_handle (theirs) == handle);
  native->memory_set (context, handle, gst_gpu_image_get_handle (image), 1, 64);
  gpointer mark = native->event_record (context, handle);
  GstGpuEvent *wrapped = MUST (gst_gpu_event_new_wrapped (test_gpu_context (), mark, &error));
  MUST (gst_gpu_stream_wait_event (ours, wrapped, &error));
  MUST (gst_gpu_image_fill (image, TEST_GREY (2), ours, &error));

  g_autoptr (GstGpuEvent) done = MUST (gst_gpu_stream_record_event (ours, &error));
  native->event_wait (context, gst_gpu_event_get_handle (done));
  g_assert_true (test_gate_is_open (gate));
  native->memory_read (context, gst_gpu_image_get_handle (image), 0, &pixel, 1);
  g_assert_cmpint (pixel, ==, 2);

  /* Both are still the application's. */
  gst_gpu_event_unref (wrapped);
  g_object_unref (theirs);
  native->event_wait (context, mark);
  native->event_free (context, mark);
  native->stream_free (context, handle);
}

static gint64
get_thread_time (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

static void
test_waits_sleep (void)
{
  static const char *const waits[] = { "event", "stream", "context" };
  g_autoptr (GstGpuStream) stream = test_gpu_stream_new ();
  g_autoptr (GstGpuImage) image = test_gpu_image_new ("GRAY8", 16, 16);

  MUST (gst_gpu_image_fill (image, TEST_GREY (9), NULL, &error));
  for (gsize i = 0; i < G_N_ELEMENTS (waits); i++) {
    g_autoptr (TestGate) gate = test_gate_new (stream, TEST_GATE_BRIEF);

    test_context ("the %s's wait", waits[i]);
    MUST (gst_gpu_image_fill (image, TEST_GREY (i), stream, &error));
    g_autoptr (GstGpuEvent) event = MUST (gst_gpu_stream_record_event (stream, &error));
    gint64 before = get_thread_time ();
    MUST (i == 0     ? gst_gpu_event_wait (event, &error)
            : i == 1 ? gst_gpu_stream_wait (stream, &error)
                     : gst_gpu_context_finish (test_gpu_context (), &error));
    g_assert_true (test_gate_is_open (gate));
    g_assert_cmpint (get_thread_time () - before, <, TEST_GATE_BRIEF * G_TIME_SPAN_MILLISECOND / 3);
    test_assert_filled (image, i);
  }
}

#define PICTURE_SIDE 16

static void
draw_picture (GstGpuDrawList *list, GstGpuStream *stream, GstVideoOverlayRectangle *picture,
    GstGpuImage *image)
{
  gst_gpu_draw_list_begin (list, PICTURE_SIDE, PICTURE_SIDE);
  gst_gpu_draw_list_add_picture (list, picture);
  gst_gpu_draw_list_switch_stream (list, stream);
  MUST (gst_gpu_draw_list_run (list, image, &error));
}

static GstVideoOverlayRectangle *
new_picture (guint8 value)
{
  guint32 bgra = GUINT32_TO_LE (TEST_GREY (value));
  g_autoptr (GstBuffer) pixels = gst_buffer_new_memdup (&bgra, sizeof bgra);

  gst_buffer_add_video_meta (
      pixels, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 1, 1);
  return gst_video_overlay_rectangle_new_raw (
      pixels, 0, 0, PICTURE_SIDE, PICTURE_SIDE, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
}

/* A stream draws a picture that another has yet to upload, and later does not wait for that one. */
static void
test_draw_list_on_several_streams (void)
{
  g_autoptr (GstGpuStream) first = test_gpu_stream_new (), second = test_gpu_stream_new (),
                           third = test_gpu_stream_new ();
  g_autoptr (GstGpuImage) a = test_gpu_image_new ("GRAY8", PICTURE_SIDE, PICTURE_SIDE),
                          b = test_gpu_image_new ("GRAY8", PICTURE_SIDE, PICTURE_SIDE);
  g_autoptr (GstGpuDrawList) list = gst_gpu_draw_list_new (first);
  g_autoptr (GstVideoOverlayRectangle) picture = NULL;

  /* Until every table has its memory, an allocation may wait for a stream that is held. */
  for (guint8 value = 1; value <= 6; value++) {
    g_autoptr (TestGate) gate = value > 4 ? test_gate_new (first, TEST_GATE_BRIEF) : NULL;

    g_clear_pointer (&picture, gst_video_overlay_rectangle_unref);
    picture = new_picture (value);
    draw_picture (list, first, picture, a);
    draw_picture (list, second, picture, b);
    test_assert_filled (a, value);
    test_assert_filled (b, value);
  }

  g_autoptr (TestGate) gate = test_gate_new (first, TEST_GATE_LONG);
  draw_picture (list, first, picture, a);
  draw_picture (list, second, picture, b);
  MUST (gst_gpu_stream_wait (second, &error));
  g_assert_false (test_gate_is_open (gate));
  test_gate_open (gate);

  MUST (gst_gpu_image_fill (a, TEST_GREY (0), NULL, &error));
  draw_picture (list, third, picture, a);
  test_assert_filled (a, 6);
}

typedef struct
{
  GstGpuStream *stream;
  guint first_grey;
  GstGpuImage *images[CALLS];
} Filler;

static gpointer
fill_all (gpointer data)
{
  Filler *filler = data;

  for (guint i = 0; i < CALLS; i++)
    MUST (gst_gpu_image_fill (
        filler->images[i], TEST_GREY (filler->first_grey + i), filler->stream, &error));
  return NULL;
}

/* On CUDA they are one graph, which changes while its earlier launches still wait. The gate is on
 * another stream, since it takes the native handle. */
static void
test_queued_launches_keep_their_arguments (void)
{
  g_setenv ("GST_GPU_GRAPHS", "always", TRUE);

  g_autoptr (GstGpuImage) loaded = new_image ();
  g_autoptr (GstGpuStream) held = test_gpu_stream_new (), stream = test_gpu_stream_new ();
  Filler fillers[3];
  GThread *threads[G_N_ELEMENTS (fillers)];

  for (guint t = 0; t < G_N_ELEMENTS (fillers); t++) {
    fillers[t] = (Filler){ stream, 1 + t * CALLS };
    for (guint i = 0; i < CALLS; i++)
      fillers[t].images[i] =
          test_gpu_image_new ("GRAY8", test_random_int (1, 700), test_random_int (1, 60));
  }

  g_autoptr (TestGate) gate = test_gate_new (held, TEST_GATE_LONG);
  g_autoptr (GstGpuEvent) opened = MUST (gst_gpu_stream_record_event (held, &error));
  MUST (gst_gpu_stream_wait_event (stream, opened, &error));
  for (guint t = 0; t < G_N_ELEMENTS (fillers); t++)
    threads[t] = g_thread_new (NULL, fill_all, &fillers[t]);
  for (guint t = 0; t < G_N_ELEMENTS (fillers); t++)
    g_thread_join (threads[t]);
  g_assert_false (test_gate_is_open (gate));
  test_gate_open (gate);

  for (guint i = 0; i < G_N_ELEMENTS (fillers) * CALLS; i++) {
    g_autoptr (GstGpuImage) image = fillers[i / CALLS].images[i % CALLS];

    test_assert_filled (image, 1 + i);
  }
}

/* PoCL 5 aborts unless the library keeps a wider launch apart from the others of its kernel. */
static void
test_launches_that_widen (void)
{
  g_autoptr (GstGpuStream) first = test_gpu_stream_new (), second = test_gpu_stream_new ();
  g_autoptr (GstGpuImage) narrow = test_gpu_image_new ("GRAY8", 2048, 2048);

  for (int round = 1; round <= CALLS; round++) {
    g_autoptr (GstGpuImage) wide = test_gpu_image_new ("GRAY8", 64, 2048 + 64 * round);
    g_autoptr (TestGate) gate = test_gate_new (first, TEST_GATE_BRIEF);
    g_autoptr (GstGpuEvent) opened = MUST (gst_gpu_stream_record_event (first, &error));

    MUST (gst_gpu_stream_wait_event (second, opened, &error));
    MUST (gst_gpu_image_fill (narrow, TEST_GREY (round), first, &error));
    MUST (gst_gpu_image_fill (wide, TEST_GREY (round), second, &error));
    test_gate_open (gate);
    test_assert_filled (wide, round);
  }
  test_assert_filled (narrow, CALLS);
}

TEST_MAIN ({ "draw-list-on-several-streams", test_draw_list_on_several_streams, TEST_EACH_BACKEND },
    { "queued-launches-keep-their-arguments", test_queued_launches_keep_their_arguments,
        TEST_EACH_BACKEND | TEST_FRESH_PROCESS },
    { "launches-that-widen", test_launches_that_widen, TEST_EACH_BACKEND | TEST_FRESH_PROCESS },
    { "waits-sleep", test_waits_sleep, TEST_EACH_BACKEND },
    { "query", test_query, TEST_EACH_BACKEND },
    { "blocking-calls-come-last", test_blocking_calls_come_last, TEST_EACH_BACKEND },
    { "callbacks-in-order", test_callbacks_in_order, TEST_EACH_BACKEND },
    { "callbacks-may-call-the-library", test_callbacks_may_call_the_library, TEST_EACH_BACKEND },
    { "finish", test_finish, TEST_EACH_BACKEND }, { "timer", test_timer, TEST_EACH_BACKEND },
    { "native-handles", test_native_handles, TEST_EACH_BACKEND })
