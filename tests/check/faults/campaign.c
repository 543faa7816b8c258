/* Runs a pipeline again and again, with each fault at each of its driver calls.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "campaign.h"

#include "ledger.h"
#include "support/support.h"
#include "trial.h"

#include <string.h>

static const struct
{
  const char *name;
  /* What the error must say, on OpenCL and on CUDA. */
  const char *causes[2];
} faults[N_FAULTS] = {
  [FAULT_REFUSAL] = { "refusals", { " failed with CL_", " failed with CUDA_ERROR_" } },
  [FAULT_FULL_MEMORY] = { "full memories",
      { "CL_MEM_OBJECT_ALLOCATION_FAILURE", "CUDA_ERROR_OUT_OF_MEMORY" } },
  [FAULT_LOSS] = { "losses", { "CL_OUT_OF_RESOURCES", "CUDA_ERROR_ILLEGAL_ADDRESS" } },
  [FAULT_SILENT_LOSS] = { "silent losses",
      { "CL_OUT_OF_RESOURCES", "CUDA_ERROR_ILLEGAL_ADDRESS" } },
  [FAULT_FULL_CUDA_MEMORY] = { "full CUDAMemories", { NULL, "cannot allocate" } },
};

typedef struct
{
  char *description;
  /* From a run with no fault. Other suites check such frames' pixels. */
  GBytes *expected[TRIAL_FRAMES];
  char *objects[TRIAL_FRAMES];
  guint injected[N_FAULTS];
  guint survived;
} Campaign;

/* A frame that could be read is right, and with no error none is missing. */
static void
check_frames (const Campaign *campaign, const Trial *trial)
{
  for (int i = 0; i < TRIAL_FRAMES; i++) {
    if (trial->frames[i]) {
      test_assert (g_bytes_equal (trial->frames[i], campaign->expected[i]), "frame %d is wrong", i);
      g_assert_cmpstr (trial->objects[i], ==, campaign->objects[i]);
    } else {
      test_assert (trial->errors->len > 0 || !campaign->expected[i], "frame %d is lost", i);
    }
  }
}

/* gstreamer-cuda does not pass the driver's error on. */
static gboolean
names_cause (const GError *error, Fault fault, const char *device)
{
  return error->domain == GST_RESOURCE_ERROR &&
      strstr (error->message, faults[fault].causes[test_backend_is ("cuda")]) &&
      (fault == FAULT_FULL_CUDA_MEMORY ? error->code == GST_RESOURCE_ERROR_NO_SPACE_LEFT
                                       : strstr (error->message, device) != NULL);
}

/* The first error names the cause. A stock source adds its own as it stops, as after any failure.
 */
static void
check_errors (const Trial *trial, Fault fault)
{
  const char *device = gst_gpu_device_get_name (gst_gpu_context_get_device (trial->context));
  g_autoptr (GHashTable) senders = g_hash_table_new (NULL, NULL);

  test_assert (!trial->missed_loss, "the stream ended with no error");
  for (guint i = 0; i < trial->errors->len; i++) {
    GstMessage *message = trial->errors->pdata[i];
    const char *name = GST_MESSAGE_SRC_NAME (message);
    g_autoptr (GError) error = NULL;

    gst_message_parse_error (message, &error, NULL);
    if (i > 0 && !g_str_has_prefix (name, "gpu"))
      continue;
    test_assert (names_cause (error, fault, device), "the error of %s does not name the cause: %s",
        name, error->message);
    test_assert (g_hash_table_add (senders, GST_MESSAGE_SRC (message)),
        "%s posted a second error: %s", name, error->message);
  }
}

/* Returns FALSE if the run has too few calls for the fault to strike. */
static gboolean
inject (Campaign *campaign, Fault fault, guint position)
{
  gboolean restarts = fault == FAULT_FULL_MEMORY || fault == FAULT_FULL_CUDA_MEMORY;
  g_autoptr (Trial) trial = trial_new (campaign->description);

  test_context ("%s, at call %u: %s", faults[fault].name, position, campaign->description);
  injector_arm (fault, position);
  trial_run (trial, restarts ? GST_STATE_READY : GST_STATE_NULL);

  const char *call = injector_disarm ();
  test_context ("%s, at call %u, %s: %s", faults[fault].name, position, call ? call : "unreached",
      campaign->description);
  check_frames (campaign, trial);
  check_errors (trial, fault);
  g_assert_true (call || trial->errors->len == 0);
  campaign->injected[fault] += call != NULL;
  campaign->survived += call && trial->errors->len == 0;

  /* Once there is memory again, the same elements work. */
  if (restarts) {
    trial_run (trial, GST_STATE_NULL);
    g_assert_cmpuint (trial->errors->len, ==, 0);
    check_frames (campaign, trial);
  }
  return call != NULL;
}

static void
learn_frames (Campaign *campaign)
{
  g_autoptr (Trial) trial = trial_new (campaign->description);

  test_context ("no fault: %s", campaign->description);
  trial_run (trial, GST_STATE_NULL);
  if (trial->errors->len > 0) {
    g_autoptr (GError) error = NULL;

    gst_message_parse_error (trial->errors->pdata[0], &error, NULL);
    test_fail ("%s", error->message);
  }
  for (int i = 0; i < TRIAL_FRAMES; i++) {
    campaign->expected[i] = g_steal_pointer (&trial->frames[i]);
    campaign->objects[i] = g_steal_pointer (&trial->objects[i]);
    if (!strstr (campaign->description, READER))
      continue;
    g_assert_nonnull (campaign->expected[i]);
    for (int other = 0; other < i; other++)
      test_assert (!g_bytes_equal (campaign->expected[i], campaign->expected[other]),
          "a stale frame would pass for frame %d", i);
  }
}

static void
run_campaign (Campaign *campaign, Fault last)
{
  const int asked = (int) CLAMP (test_variable ("GST_GPU_TEST_FAULT_STEP", 1), 1, G_MAXINT16);
  LedgerBalance before = ledger_get_balance ();

  learn_frames (campaign);
  ledger_assert_balance (&before);
  for (Fault fault = 0; fault <= last; fault++) {
    const guint earlier = campaign->injected[fault];
    /* There are few of these, and each is another stage of a pool's start. */
    const int step = fault == FAULT_FULL_CUDA_MEMORY ? 1 : asked;

    for (guint position = test_random_int (0, step - 1);;) {
      gboolean struck = inject (campaign, fault, position);

      ledger_assert_balance (&before);
      if (!struck && (position == 0 || campaign->injected[fault] > earlier))
        break;
      /* The first position may lie beyond the last call. */
      position = struck ? position + step : position / 2;
    }
  }

  for (int i = 0; i < TRIAL_FRAMES; i++) {
    g_clear_pointer (&campaign->expected[i], g_bytes_unref);
    g_clear_pointer (&campaign->objects[i], g_free);
  }
  g_clear_pointer (&campaign->description, g_free);
}

guint
campaign_run (const char *format, const char *const *inputs, const char *description, Fault last)
{
  g_auto (GStrv) parts = g_strsplit (description, "INPUT", -1);
  g_autoptr (GString) counts = g_string_new (NULL);
  Campaign campaign = { 0 };
  guint total = 0;

  for (; *inputs; inputs++) {
    g_autofree char *input =
        g_strdup_printf ("videotestsrc ! %s,width=64,height=48,framerate=30/1%s", format, *inputs);

    campaign.description = g_strjoinv (input, parts);
    run_campaign (&campaign, last);
  }

  for (Fault fault = 0; fault <= last; fault++) {
    g_string_append_printf (counts, "%u %s, ", campaign.injected[fault], faults[fault].name);
    test_assert (campaign.injected[fault] > 0, "no %s struck", faults[fault].name);
    total += campaign.injected[fault];
  }
  test_note ("%u faults injected: %s%u of them harmless", total, counts->str, campaign.survived);
  return total;
}
