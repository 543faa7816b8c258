/* Runs many streams for a long time: every frame must come out right, and memory must stay level.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "faults/ledger.h"
#include "gauges.h"
#include "library/fixture.h"
#include "picture.h"
#include "stream.h"

#include <stdlib.h>

#define POLL_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)
#define LAST_PERIOD (GAUGES_N_PERIODS - 1)
#define USUAL_MIX "text,colors,fields,files,tensor,wall,infer,detect"

static const Chain *const chains[] = { &chain_text, &chain_colors, &chain_fields, &chain_files,
  &chain_tensor, &chain_wall, &chain_infer, &chain_detect };

static int n_streams = 64;
static int n_frames = 10000000;
static int cell = 4;
static int mapped_percent = 50;
/* The streams take these chains in turn. */
static GPtrArray *mix;

/* The frames of all streams, or of those with one chain. */
typedef struct
{
  guint streams, ended;
  guint frames, fewest;
} Tally;

static Tally
poll_streams (GPtrArray *streams, const Chain *chain)
{
  Tally tally = { .fewest = G_MAXUINT };

  for (guint i = 0; i < streams->len; i++) {
    gboolean ended;
    guint count = stream_poll (streams->pdata[i], &ended);

    if (!chain || chain == stream_get_chain (streams->pdata[i]))
      tally = (Tally){ tally.streams + 1, tally.ended + ended, tally.frames + count,
        MIN (tally.fewest, count) };
  }
  return tally;
}

/* All streams do their share of a period before any begins the next, or a late starter's first
 * allocations would look like growth. */
static Tally
run_period (GPtrArray *streams, Quota *quota, Gauges *gauges, guint period)
{
  gint64 last_progress = g_get_monotonic_time ();
  Tally tally = { 0 };

  quota_offer (quota, (n_frames + period) / GAUGES_N_PERIODS, period == LAST_PERIOD);
  do {
    guint before = tally.frames;

    g_usleep (POLL_INTERVAL);
    tally = poll_streams (streams, NULL);
    gauges_read (gauges, period);

    if (tally.frames > before)
      last_progress = g_get_monotonic_time ();
    test_assert (g_get_monotonic_time () - last_progress < GST_TIME_AS_USECONDS (TEST_PATIENCE),
        "the streams have stalled after %u frames", tally.frames);
  } while (period == LAST_PERIOD ? tally.ended < streams->len : !quota_is_used_up (quota));
  return tally;
}

/* Each chain gets both kinds of source, and the pinned streams before the mapped ones. */
static GPtrArray *
start_streams (Quota *quota, const Folder *folder, gboolean has_runtime)
{
  GPtrArray *streams = g_ptr_array_new_with_free_func ((GDestroyNotify) stream_free);

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    if (chains[i]->write_files)
      chains[i]->write_files (folder, cell);
  }
  for (int id = 0; id < n_streams; id++) {
    const guint turn = id / mix->len, place = id % mix->len;
    StreamPlan plan = { id, mix->pdata[place], folder, cell, .use_pool = (turn + place) % 2 == 0 };

    if (plan.chain->needs_runtime && !has_runtime)
      plan.chain = &chain_tensor;
    plan.mapped = plan.chain->small && 100 * (n_streams - id) <= mapped_percent * n_streams;
    g_ptr_array_add (streams, stream_new (&plan, quota));
  }
  return streams;
}

static void
print_chains (GPtrArray *streams)
{
  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    Tally tally = poll_streams (streams, chains[i]);

    if (tally.streams > 0)
      test_note ("%-7s %9u frames in %u streams, and at least %u in each", chains[i]->name,
          tally.frames, tally.streams, tally.fewest);
  }
}

static void
test_soak (void)
{
  /* Without ONNX Runtime the other chains still run, and the test counts as skipped. */
  g_autoptr (Folder) of_models = folder_new ();
  g_autoptr (Folder) folder = g_dir_make_tmp ("gpu-soak-XXXXXX", NULL);
  g_autoptr (Quota) quota = quota_new (n_streams);
  Gauges gauges = { test_gpu_device () };
  LedgerBalance before = ledger_get_balance ();
  gint64 start = g_get_monotonic_time ();
  g_autoptr (GPtrArray) streams = start_streams (quota, folder, of_models != NULL);
  Tally tallies[GAUGES_N_PERIODS];

  for (guint period = 0; period < GAUGES_N_PERIODS; period++)
    tallies[period] = run_period (streams, quota, &gauges, period);
  test_note ("%u of %d frames in %d streams came out right and in order, in %.1f s",
      tallies[LAST_PERIOD].frames, n_frames, n_streams,
      (double) (g_get_monotonic_time () - start) / G_TIME_SPAN_SECOND);
  print_chains (streams);
  gauges_print (&gauges);

  g_assert_cmpuint (tallies[LAST_PERIOD].frames, ==, n_frames);
  gauges_assert_level (&gauges, n_streams, tallies[GAUGES_N_PERIODS / 2 - 1].fewest);

  /* The context keeps its programs and some events. */
  g_ptr_array_set_size (streams, 0);
  gst_gpu_context_trim_pool (test_gpu_context ());
  LedgerBalance after = ledger_get_balance ();
  for (LedgerKind kind = LEDGER_EVENT; kind < LEDGER_N_KINDS; kind++)
    before.objects[kind] = after.objects[kind];
  ledger_assert_balance (&before);
}

static gboolean
read_mix (const char *option, const char *value, gpointer data, GError **error)
{
  g_auto (GStrv) names = g_strsplit (value, ",", -1);

  for (char **name = names; *name; name++) {
    gsize i = 0;

    while (i < G_N_ELEMENTS (chains) && !g_str_equal (chains[i]->name, *name))
      i++;
    if (i == G_N_ELEMENTS (chains)) {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "There is no chain %s", *name);
      return FALSE;
    }
    g_ptr_array_add (mix, (gpointer) chains[i]);
  }
  return TRUE;
}

static gboolean
check_numbers (void)
{
  if (n_streams < 1 || n_streams > CHAIN_MOST_STREAMS || n_frames / n_streams < GAUGES_N_PERIODS)
    g_printerr ("There must be 1 to %d streams, each of %d frames or more\n", CHAIN_MOST_STREAMS,
        GAUGES_N_PERIODS);
  else if (cell < 4 || cell > PICTURE_LARGEST_CELL || cell % 4 != 0)
    g_printerr ("A cell must be a multiple of 4, up to %d\n", PICTURE_LARGEST_CELL);
  else
    return TRUE;
  return FALSE;
}

int
main (int argc, char **argv)
{
  gboolean each_mode = FALSE;
  const GOptionEntry entries[] = {
    { "streams", 0, 0, G_OPTION_ARG_INT, &n_streams, "Pipelines that run at once (64)", "N" },
    { "frames", 0, 0, G_OPTION_ARG_INT, &n_frames, "Frames in all (10000000)", "N" },
    { "chains", 0, 0, G_OPTION_ARG_CALLBACK, read_mix,
        "What the streams take in turn, with repeats for more of one (" USUAL_MIX ")", "NAMES" },
    { "cell", 0, 0, G_OPTION_ARG_INT, &cell,
        "Frames are 32 by 8 cells of this size, but those of text (4)", "PIXELS" },
    { "mapped", 0, 0, G_OPTION_ARG_INT, &mapped_percent,
        "The share of the streams, but those of text, whose memory is mapped and not auto (50)",
        "PERCENT" },
    { "each-mode", 0, 0, G_OPTION_ARG_NONE, &each_mode, "Run pinned and mapped, not auto", NULL },
    { NULL },
  };
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;

  mix = g_ptr_array_new ();
  g_option_context_set_summary (options,
      "Sends numbered frames through chains of elements, on each back end.\n"
      "GST_GPU_TEST_CONFIGS=cuda-* picks one.");
  g_option_context_add_main_entries (options, entries, NULL);
  if (!g_option_context_parse (options, &argc, &argv, &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  if (!check_numbers ())
    return EXIT_FAILURE;
  if (mix->len == 0)
    read_mix (NULL, USUAL_MIX, NULL, NULL);

  /* The run may be of any length, and notices a stall by itself. */
  g_setenv ("GST_GPU_TEST_TIMEOUT", "0", FALSE);
  return test_main (
      &(TestCase){ "soak", test_soak, each_mode ? TEST_EACH_CONFIG : TEST_EACH_BACKEND }, 1);
}
