/* Runs many streams for a long time: every frame must come out right, and memory must stay level.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "faults/ledger.h"
#include "gauges.h"
#include "library/fixture.h"
#include "stream.h"

#include <stdlib.h>

#define POLL_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)
#define LAST_PERIOD (GAUGES_N_PERIODS - 1)

static int n_streams = 64;
static int n_frames = 1000000;

/* A stream's frames up to the end of a period. */
static guint
count_frames (guint stream, guint period)
{
  return ((guint) n_frames + stream) / n_streams * (period + 1) / GAUGES_N_PERIODS;
}

/* All streams do their share of a period before any begins the next, or a late starter's first
 * allocations would look like growth. Returns how many frames have come out so far. */
static guint
run_period (GPtrArray *streams, Gauges *gauges, guint period)
{
  gint64 last_progress = g_get_monotonic_time ();
  guint checked = 0;

  for (guint i = 0; i < streams->len; i++)
    stream_allow (streams->pdata[i], count_frames (i, period));

  for (gboolean busy = TRUE; busy;) {
    guint before = checked;

    g_usleep (POLL_INTERVAL);
    checked = 0;
    busy = FALSE;
    for (guint i = 0; i < streams->len; i++) {
      gboolean ended;
      guint count = stream_poll (streams->pdata[i], &ended);

      checked += count;
      busy |= !ended && (count < count_frames (i, period) || period == LAST_PERIOD);
    }
    gauges_read (gauges, period);

    if (checked > before)
      last_progress = g_get_monotonic_time ();
    test_assert (g_get_monotonic_time () - last_progress < GST_TIME_AS_USECONDS (TEST_PATIENCE),
        "the streams have stalled after %u frames", checked);
  }
  return checked;
}

static void
test_soak (void)
{
  g_autoptr (GPtrArray) streams = g_ptr_array_new_with_free_func ((GDestroyNotify) stream_free);
  Gauges gauges = { test_gpu_device () };
  LedgerBalance before = ledger_get_balance ();
  gint64 start = g_get_monotonic_time ();
  guint checked = 0;

  for (int i = 0; i < n_streams; i++)
    g_ptr_array_add (streams, stream_new (i, count_frames (i, LAST_PERIOD)));
  for (guint period = 0; period < GAUGES_N_PERIODS; period++)
    checked = run_period (streams, &gauges, period);
  test_note ("%u of %d frames in %d streams came out right and in order, in %.1f s", checked,
      n_frames, n_streams, (double) (g_get_monotonic_time () - start) / G_TIME_SPAN_SECOND);
  gauges_print (&gauges);

  g_assert_cmpuint (checked, ==, n_frames);
  g_ptr_array_foreach (streams, (GFunc) (GCallback) stream_assert_counts, NULL);
  gauges_assert_level (&gauges, n_streams, n_frames / n_streams);

  /* The context keeps its programs and some events. */
  g_ptr_array_set_size (streams, 0);
  LedgerBalance after = ledger_get_balance ();
  for (LedgerKind kind = LEDGER_EVENT; kind < LEDGER_N_KINDS; kind++)
    before.objects[kind] = after.objects[kind];
  ledger_assert_balance (&before);
}

int
main (int argc, char **argv)
{
  gboolean each_mode = FALSE;
  const GOptionEntry entries[] = {
    { "streams", 0, 0, G_OPTION_ARG_INT, &n_streams, "Pipelines that run at once (64)", "N" },
    { "frames", 0, 0, G_OPTION_ARG_INT, &n_frames, "Frames in all (1000000)", "N" },
    { "each-mode", 0, 0, G_OPTION_ARG_NONE, &each_mode, "Run pinned and mapped, not auto", NULL },
    { NULL },
  };
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;

  g_option_context_set_summary (options,
      "Sends numbered frames through gpuresize, gpurectfill, gpufontoverlay and gpunormalize, on\n"
      "each back end. GST_GPU_TEST_CONFIGS=cuda-* picks one.");
  g_option_context_add_main_entries (options, entries, NULL);
  if (!g_option_context_parse (options, &argc, &argv, &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  if (n_streams < 1 || n_streams > STREAM_MOST_STREAMS || n_frames / n_streams < GAUGES_N_PERIODS ||
      n_frames / n_streams >= STREAM_MOST_FRAMES) {
    g_printerr ("There must be 1 to %d streams, each of %d to %d frames\n", STREAM_MOST_STREAMS,
        GAUGES_N_PERIODS, STREAM_MOST_FRAMES - 1);
    return EXIT_FAILURE;
  }

  /* The run may be of any length, and notices a stall by itself. */
  g_setenv ("GST_GPU_TEST_TIMEOUT", "0", FALSE);
  return test_main (
      &(TestCase){ "soak", test_soak, each_mode ? TEST_EACH_CONFIG : TEST_EACH_BACKEND }, 1);
}
