/* Races, seeks and state changes in pipelines with several streaming threads.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"

/* The first step is exact, so the reference of both steps holds for the whole chain. */
#define CHAIN \
  "appsrc ! queue max-size-buffers=3 ! gpuresize method=nearest fit=stretch ! " \
  "video/x-raw,format=I420,width=40,height=30 ! queue max-size-buffers=3 ! " \
  "gpunormalize width=24 height=20 ! queue max-size-buffers=3 ! appsink sync=false max-buffers=2"

static TestVideo
source_video (void)
{
  return test_video ("NV12", 64, 48);
}

static GstElement *
chain_new (guint n_frames)
{
  TestVideo input = source_video ();
  GstElement *pipeline = test_pipeline_new (CHAIN);
  test_feed (pipeline, "appsrc", &input, n_frames);
  return pipeline;
}

static char *
difference_of (const TestImage *actual, guint number, RefRect crop, double mean)
{
  TestVideo input = source_video (), middle = test_video ("I420", 40, 30);
  g_autoptr (TestImage) source = test_image_new_numbered (&input, number);
  g_autoptr (TestImage) step =
      ref_transform (source, &middle, &(RefParams){ .method = REF_NEAREST, .crop = crop });
  g_autoptr (TestImage) expected = ref_transform (
      step, &actual->video, &(RefParams){ .mean = { 3, { mean, -mean, 2 * mean } } });
  return test_image_difference (actual, expected, TEST_CLOSE);
}

static TestImage *
pull_tensor (GstElement *pipeline, guint number)
{
  TestVideo tensor = test_video ("nchw-rgb-float32", 24, 20);
  g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "appsink");
  test_assert (sample, "frame %u is missing", number);
  g_assert_cmpuint (test_frame_number (gst_sample_get_buffer (sample)), ==, number);
  return test_image_unpack (&tensor, gst_sample_get_buffer (sample));
}

static void
expect_frame (GstElement *pipeline, guint number)
{
  g_autoptr (TestImage) actual = pull_tensor (pipeline, number);
  g_autofree char *difference = difference_of (actual, number, (RefRect){ 0 }, 0);
  test_assert (!difference, "frame %u: %s", number, difference);
}

static const RefRect crops[] = { { 0, 0, 30, 20 }, { 11, 7, 50, 41 } };

typedef struct
{
  GstElement *resize, *normalize;
  int stop;
} Swapper;

static void
swap (const Swapper *swapper, guint turn)
{
  const RefRect *crop = &crops[turn % 2];
  test_set (swapper->resize, "crop=<%d,%d,%d,%d>", crop->x, crop->y, crop->width, crop->height);
  test_set (swapper->normalize, "mean=%s", turn / 2 % 2 ? "<1,-1,2>" : "<0>");
}

static gpointer
keep_swapping (gpointer data)
{
  Swapper *swapper = data;
  for (guint turn = 0; !g_atomic_int_get (&swapper->stop); turn++) {
    swap (swapper, turn);
    test_stats (swapper->resize, "frames");
    g_usleep (300);
  }
  return NULL;
}

static void
test_properties_swapped_from_another_thread (void)
{
  g_autoptr (TestElement) pipeline = chain_new (1000);
  Swapper swapper = { test_child (pipeline, "gpuresize"), test_child (pipeline, "gpunormalize") };
  swap (&swapper, 0);
  GThread *thread = g_thread_new ("swapper", keep_swapping, &swapper);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);

  guint seen = 0;
  for (guint number = 0; number < 1000; number++) {
    g_autoptr (TestImage) actual = pull_tensor (pipeline, number);
    int state = 0;
    for (char *difference;
         (difference = difference_of (actual, number, crops[state % 2], state >= 2)); state++) {
      test_assert (state < 3, "frame %u matches no set of values: %s", number, difference);
      g_free (difference);
    }
    seen |= 1 << state;
  }
  g_atomic_int_set (&swapper.stop, TRUE);
  g_thread_join (thread);
  g_assert_null (test_pipeline_pull (pipeline, "appsink"));
  test_assert (seen & (seen - 1), "no change took effect");
}

static void
test_flushing_seeks (void)
{
  g_autoptr (TestElement) pipeline = chain_new (100000);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (int i = 0; i < 200; i++) {
    guint target = test_random_int (0, 90000);
    test_context ("seek %d, to frame %u", i, target);
    g_assert_true (gst_element_seek_simple (
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, test_frame_time (target)));
    for (int n = test_random_int (0, 2); n > 0; n--)
      expect_frame (pipeline, target++);
  }
  test_assert_no_error (pipeline);
}

static void
test_stop_during_preroll (void)
{
  g_autoptr (TestElement) pipeline = chain_new (100000);
  for (int i = 0; i < 30; i++) {
    g_assert_cmpint (
        gst_element_set_state (pipeline, GST_STATE_PAUSED), !=, GST_STATE_CHANGE_FAILURE);
    g_usleep (test_random_int (0, 1 << (i % 14)));
    test_pipeline_set_state (pipeline, i % 3 ? GST_STATE_NULL : GST_STATE_READY);
  }
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint number = 0; number < 10; number++)
    expect_frame (pipeline, number);
}

static gpointer
play_a_pipeline (gpointer unused)
{
  g_autoptr (TestElement) pipeline = chain_new (100);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint number = 0; number < 100; number++)
    expect_frame (pipeline, number);
  return NULL;
}

static void
test_pipelines_side_by_side (void)
{
  /* Enough that their uploads queue for the bus. */
  GThread *threads[8];
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("player", play_a_pipeline, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
}

TEST_MAIN ({ "pipelines-side-by-side", test_pipelines_side_by_side },
    { "properties-swapped-from-another-thread", test_properties_swapped_from_another_thread },
    { "flushing-seeks", test_flushing_seeks }, { "stop-during-preroll", test_stop_during_preroll })
