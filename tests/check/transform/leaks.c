/* Memory levels off under restarts and caps changes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gmodule.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "faults/ledger.h"
#include "scenario.h"

/* Each round moves frames of 200 KiB or more, so one lost in each is several times this. */
#define MAX_GROWTH (16 << 20)

/* Events and spare blocks come and go. One object lost in each round is several times this. */
#define MAX_NEW_OBJECTS 48

typedef struct
{
  /* `held` is the library's memory of any driver; `device` has an NVIDIA driver's own too. */
  gint64 host, held, device;
  gint64 objects;
} Usage;

static gint64
resident_bytes (void)
{
#ifdef __GLIBC__
  malloc_trim (0);
#endif
  return test_resident_bytes ();
}

static gpointer
cuda_function (GModule *driver, const char *name)
{
  gpointer function = NULL;
  test_assert (g_module_symbol (driver, name, &function), "the CUDA driver lacks %s", name);
  return function;
}

/* What all processes use of the first NVIDIA GPU, through either API; 0 without one. */
static gint64
device_bytes (void)
{
  static gpointer context;
  GModule *driver = g_module_open ("libcuda.so.1", G_MODULE_BIND_LOCAL);
  if (!driver)
    return 0;
  int (*init) (unsigned) = cuda_function (driver, "cuInit");
  int (*retain) (gpointer *, int) = cuda_function (driver, "cuDevicePrimaryCtxRetain");
  int (*push) (gpointer) = cuda_function (driver, "cuCtxPushCurrent_v2");
  int (*pop) (gpointer *) = cuda_function (driver, "cuCtxPopCurrent_v2");
  int (*get_info) (gsize *, gsize *) = cuda_function (driver, "cuMemGetInfo_v2");
  if (!context && (init (0) || retain (&context, 0)))
    return 0;

  gsize free_bytes = 0, total_bytes = 0;
  g_assert_false (push (context) || get_info (&free_bytes, &total_bytes) || pop (&context));
  return (gint64) (total_bytes - free_bytes);
}

/* In mapped mode the device works on page-locked memory. */
static gint64
held_bytes (void)
{
  LedgerBalance balance = ledger_get_balance ();
  return balance.bytes[LEDGER_DEVICE_MEMORY] + balance.bytes[LEDGER_PAGE_LOCKED_MEMORY];
}

static Usage
measure (void)
{
  Usage usage = { .held = held_bytes (), .device = device_bytes () };
  LedgerBalance balance = ledger_get_balance ();
  for (int kind = 0; kind < LEDGER_N_KINDS; kind++)
    usage.objects += balance.objects[kind];
  usage.host = resident_bytes ();
  return usage;
}

/* The first quarter of the rounds warms caches up. */
static void
check_levels_off (int rounds, void (*run_round) (gpointer data, int round), gpointer data)
{
  Usage before = measure ();
  if (test_is_instrumented ())
    rounds /= 10;
  for (int round = 0; round < rounds; round++) {
    if (round == rounds / 4)
      before = measure ();
    run_round (data, round);
  }
  if (test_is_instrumented ()) {
    test_skip ("a tenth of the rounds ran, but a sanitizer's own memory hides the level");
    return;
  }
  Usage after = measure ();
  test_note ("host %+d KiB, held of the driver %+d KiB in %+d objects",
      (int) ((after.host - before.host) / 1024), (int) ((after.held - before.held) / 1024),
      (int) (after.objects - before.objects));
  g_assert_cmpint (after.held - before.held, <, MAX_GROWTH);
  g_assert_cmpint (after.objects - before.objects, <, MAX_NEW_OBJECTS);
  g_assert_cmpint (after.host - before.host, <, MAX_GROWTH);

  g_assert_true (before.device > 0 || !test_backend_is ("cuda"));
  if (before.device > 0) {
    test_note ("the whole GPU %+d KiB", (int) ((after.device - before.device) / 1024));
    g_assert_cmpint (after.device - before.device, <, MAX_GROWTH);
  }
}

/* Checks the last byte, and that the ledger is not blind to frames. */
static void
check_output (GstBuffer *buffer, int expected)
{
  guint8 byte = 0;
  gst_buffer_extract (buffer, gst_buffer_get_size (buffer) - 1, &byte, 1);
  g_assert_cmpint (byte, ==, expected);
  g_assert_cmpint (held_bytes (), >=, gst_buffer_get_size (buffer));
}

/* Each step is cheap on a CPU device, and leaves the last pixel of a flat frame as it is. There is
 * no text, because what the font libraries hold swings by 20 MiB from one restart to the next. */
#define CHAIN \
  "gpuconvert ! video/x-raw,format=ARGB ! gpuresize video-direction=vert ! " \
  "video/x-raw,format=RGBA ! gpuwarp method=nearest zoom=2 ! gpurectfill rects=<<1,1,9,9>>"

static GstBuffer *
make_frame (const TestVideo *video, guint number)
{
  return frame_of_bytes (video, 77);
}

static void
restart (gpointer pipeline, int round)
{
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "appsink");
  check_output (gst_sample_get_buffer (sample), 77);
  test_pipeline_set_state (pipeline, GST_STATE_NULL);
}

static void
test_restarts (void)
{
  TestVideo video = test_video ("BGRA", 512, 256);
  g_autoptr (GstCaps) caps = test_video_to_caps (&video);
  g_autoptr (TestElement) pipeline = test_pipeline_new ("appsrc ! " CHAIN " ! appsink sync=false");
  test_feed_full (pipeline, "appsrc", caps, &video, 1, make_frame);
  check_levels_off (200, restart, pipeline);
}

static void
change_caps (gpointer rig, int round)
{
  TestVideo video = test_video ("BGRA", 256 + round % 125, 200 + round / 125);
  test_rig_set_input (rig, &video);
  g_autoptr (GstBuffer) output = test_rig_process (rig, frame_of_bytes (&video, round % 256));
  check_output (output, round % 256);
}

static void
test_caps_changes (void)
{
  g_autoptr (TestRig) rig = test_rig_new (CHAIN " ! identity");
  check_levels_off (500, change_caps, rig);
}

/* The flush finds a frame that waits for the next. */
static void
change_gray_caps (gpointer data, int round)
{
  TestRig *rig = data;
  TestVideo video = test_video ("GRAY8", 256 + round % 125, 200 + round / 125);

  video.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  test_rig_set_input (rig, &video);
  g_assert_cmpint (test_rig_push (rig, frame_of_bytes (&video, round % 256)), ==, GST_FLOW_OK);

  g_autoptr (GstBuffer) output = test_rig_process (rig, frame_of_bytes (&video, round % 256));
  check_output (output, round % 256);
  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE));
}

static void
test_fields_to_false_colors (void)
{
  g_autoptr (TestRig) rig =
      test_rig_new ("gpudeinterlace fields=first ! gpunormalize channels=gray data-type=uint8 ! "
                    "gpudenormalize ! gpucolormap colormap=gray input-range=<0,255> ! "
                    "video/x-raw,format=xRGB ! identity");
  check_levels_off (200, change_gray_caps, rig);
}

TEST_MAIN ({ "restarts", test_restarts }, { "fields-to-false-colors", test_fields_to_false_colors },
    { "caps-changes", test_caps_changes })
