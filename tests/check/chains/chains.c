/* The property test: random chains of all elements stay right through whatever is done to them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/*   GST_GPU_TEST_CHAINS       how many chains to run in each configuration
 *   GST_GPU_TEST_FIRST_CHAIN  the number of the first, as a failure prints it
 */

#include "player.h"

#define DEFAULT_CHAINS 25
#define N_STEPS 10

typedef struct
{
  const Plan *plan;
  Player *player;
  /* The frame that the sinks must give next. */
  guint next;
  guint checked;
  /* How many had been checked at the last pause, plus 1. */
  guint paused_at;
} Run;

static int
random_stage (const Plan *plan, gboolean sink)
{
  for (;;) {
    int index = test_random_int (1, plan->n_stages - 1);
    if (stage_is_sink (&plan->stages[index]) == sink)
      return index;
  }
}

static void
set_state (Run *run, GstState state)
{
  player_log (run->player, "%s, ", gst_element_state_get_name (state));
  test_pipeline_set_state (player_pipeline (run->player), state);
}

static void
watch (Run *run, guint count)
{
  player_log (run->player, "%u frames from %u, ", count, run->next);
  for (; count > 0 && run->next < N_FRAMES; count--, run->checked++)
    player_check_frame (run->player, run->next++);
  if (count > 0)
    player_check_end (run->player);
}

/* Sent to one end only, since appsrc would carry out the copy from each further sink as well. */
static void
seek (Run *run)
{
  int stage = test_random_bool () ? random_stage (run->plan, TRUE) : 0;

  run->next = test_random_int (0, N_FRAMES - 1);
  player_log (run->player, "seek to %u at s%d, ", run->next, stage);
  g_assert_true (gst_element_seek_simple (player_element (run->player, stage), GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH, (gint64) test_frame_time (run->next)));
}

/* A bin can leave a sink in PAUSED if a flush comes while it is on its way back to PLAYING, so this
 * waits for that and then tells every element again. */
static void
seek_while_playing (Run *run)
{
  seek (run);
  for (int i = 0; i < 2; i++)
    test_pipeline_set_state (player_pipeline (run->player), GST_STATE_PLAYING);
}

/* Behind a tee, a full branch can keep the frame from a sink that waits for one, until a flush. */
static void
pause_and_go_on (Run *run)
{
  gboolean may_stall = FALSE;

  /* A full appsink that wakes from one pause only in the next keeps its lock for ever. */
  if (run->paused_at == run->checked + 1)
    watch (run, 1);
  run->paused_at = run->checked + 1;
  for (int i = 0; i < run->plan->n_stages; i++)
    may_stall |= run->plan->prerolls && run->plan->stages[i].n_consumers > 1;
  player_log (run->player, "PAUSED, ");
  g_assert_null (test_element_start (player_pipeline (run->player), GST_STATE_PAUSED));
  if (may_stall || test_random_bool ())
    seek (run);
  test_pipeline_set_state (player_pipeline (run->player), GST_STATE_PAUSED);
  set_state (run, GST_STATE_PLAYING);
}

/* Sometimes once more, in the middle of the preroll. */
static void
restart (Run *run)
{
  GstState state = test_random_int (0, 2) ? GST_STATE_READY : GST_STATE_NULL;

  player_log (run->player, "%s, ", gst_element_state_get_name (state));
  player_stop (run->player, state);
  if (test_random_bool ()) {
    player_log (run->player, "a broken-off preroll, ");
    g_assert_null (test_element_start (player_pipeline (run->player), GST_STATE_PAUSED));
    g_usleep (test_random_int (0, 3000));
    player_stop (run->player, GST_STATE_READY);
  }
  run->next = 0;
  set_state (run, GST_STATE_PLAYING);
}

/* None of this may show in any frame. */
static void
disturb (Run *run)
{
  int stage = random_stage (run->plan, FALSE);
  GstElement *element = player_element (run->player, stage);

  player_log (run->player, "disturb s%d, ", stage);
  player_repeat_setting (run->player, stage);
  if (!stage_has (&run->plan->stages[stage], HAS_NO_DEVICE))
    test_stats (element, "frames");
  gst_caps_unref (gst_pad_query_caps (element->sinkpads->data, NULL));
  if (test_random_bool ())
    gst_pad_send_event (element->srcpads->data, gst_event_new_reconfigure ());
}

static guint
run_chain (guint number)
{
  static void (*const steps[]) (Run *) = { seek_while_playing, seek_while_playing, pause_and_go_on,
    restart, disturb, disturb };

  test_begin_round (number);
  g_autofree char *title = g_strdup_printf ("GST_GPU_TEST_FIRST_CHAIN=%u", number);
  g_autoptr (Plan) plan = plan_new_random ();
  g_autoptr (Player) player = player_new (plan, title);
  Run run = { plan, player };

  set_state (&run, GST_STATE_PLAYING);
  for (int i = 0; i < N_STEPS; i++) {
    watch (&run, test_random_int (i == 0, 6));
    test_random_pick (steps) (&run);
  }
  watch (&run, test_random_bool () ? N_FRAMES + 1 : 1);
  return run.checked;
}

static void
test_random_chains (void)
{
  guint first = test_variable ("GST_GPU_TEST_FIRST_CHAIN", 0), checked = 0;
  guint count = test_variable ("GST_GPU_TEST_CHAINS", DEFAULT_CHAINS);
  g_autoptr (Folder) folder = kinds_write_files ();

  for (guint i = 0; i < count; i++)
    checked += run_chain (first + i);
  test_note ("%u frames through %u chains", checked, count);
  g_assert_cmpuint (checked, >, 0);
}

TEST_MAIN ({ "random-chains", test_random_chains })
