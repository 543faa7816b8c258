/* Each of the elements' driver calls fails in turn, and the device is lost at each point.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "injector.h"
#include "ledger.h"
#include "support/support.h"
#include "trial.h"

#include <string.h>
#include <sys/mman.h>

#define READER " ! fakesink signal-handoffs=true"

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
};

typedef struct
{
  char *description;
  /* From a run with no fault. Other suites check such frames' pixels. */
  GBytes *expected[TRIAL_FRAMES];
  guint injected[N_FAULTS];
  guint survived;
} Campaign;

static guint *n_injected;
/* GST_GPU_TEST_FAULT_STEP=N tries only every Nth call, from a random one. */
static int step = 1;

/* A frame that could be read is right, and with no error none is missing. */
static void
check_frames (const Campaign *campaign, const Trial *trial)
{
  for (int i = 0; i < TRIAL_FRAMES; i++) {
    if (trial->frames[i])
      test_assert (g_bytes_equal (trial->frames[i], campaign->expected[i]), "frame %d is wrong", i);
    else
      test_assert (trial->errors->len > 0 || !campaign->expected[i], "frame %d is lost", i);
  }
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
    test_assert (error->domain == GST_RESOURCE_ERROR && strstr (error->message, device) &&
            strstr (error->message, faults[fault].causes[test_backend_is ("cuda")]),
        "the error of %s does not name the cause: %s", name, error->message);
    test_assert (g_hash_table_add (senders, GST_MESSAGE_SRC (message)),
        "%s posted a second error: %s", name, error->message);
  }
}

/* Returns FALSE if the run has too few calls for the fault to strike. */
static gboolean
inject (Campaign *campaign, Fault fault, guint position)
{
  gboolean restarts = fault == FAULT_FULL_MEMORY;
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
    if (!strstr (campaign->description, READER))
      continue;
    g_assert_nonnull (campaign->expected[i]);
    for (int other = 0; other < i; other++)
      test_assert (!g_bytes_equal (campaign->expected[i], campaign->expected[other]),
          "a stale frame would pass for frame %d", i);
  }
}

static void
run_campaign (Campaign *campaign)
{
  LedgerBalance before = ledger_get_balance ();

  learn_frames (campaign);
  ledger_assert_balance (&before);
  for (Fault fault = 0; fault < N_FAULTS; fault++) {
    const guint earlier = campaign->injected[fault];

    for (guint position = test_random_int (0, step - 1);;) {
      gboolean struck = inject (campaign, fault, position);

      ledger_assert_balance (&before);
      if (!struck && (position == 0 || campaign->injected[fault] > earlier))
        break;
      /* The first position may lie beyond the last call. */
      position = struck ? position + step : position / 2;
    }
  }

  for (int i = 0; i < TRIAL_FRAMES; i++)
    g_clear_pointer (&campaign->expected[i], g_bytes_unref);
  g_clear_pointer (&campaign->description, g_free);
}

/* Each INPUT of the description is first in the offered pool, and then in system memory. */
static void
check_format (const char *format, const char *description)
{
  static const char *const inputs[] = { "", " ! identity drop-allocation=true" };
  g_auto (GStrv) parts = g_strsplit (description, "INPUT", -1);
  g_autoptr (GString) counts = g_string_new (NULL);
  Campaign campaign = { 0 };
  guint total = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++) {
    g_autofree char *input = g_strdup_printf (
        "videotestsrc ! %s,width=64,height=48,framerate=30/1%s", format, inputs[i]);

    campaign.description = g_strjoinv (input, parts);
    run_campaign (&campaign);
  }

  for (Fault fault = 0; fault < N_FAULTS; fault++) {
    g_string_append_printf (counts, "%u %s, ", campaign.injected[fault], faults[fault].name);
    test_assert (campaign.injected[fault] > 0, "no %s struck", faults[fault].name);
    total += campaign.injected[fault];
  }
  test_note ("%u faults injected: %s%u of them harmless", total, counts->str, campaign.survived);
  *n_injected += total;
}

static void
check (const char *description)
{
  check_format ("video/x-raw,format=NV12", description);
}

static void
test_convert (void)
{
  check ("INPUT ! gpuconvert ! video/x-raw,format=RGBA" READER);
}

static void
test_resize (void)
{
  check ("INPUT ! gpuresize ! video/x-raw,width=32,height=24" READER);
}

static void
test_normalize (void)
{
  check ("INPUT ! gpunormalize width=32 height=32 fit=contain" READER);
}

/* Demosaicing and the two passes of an extreme ratio each have scratch memory. */
static void
test_scratch (void)
{
  check_format ("video/x-bayer,format=rggb", "INPUT ! gpunormalize width=3 height=2" READER);
}

static void
test_batch (void)
{
  check ("gpubatch name=gpubatch width=32 height=32" READER " INPUT ! gpubatch. INPUT ! gpubatch.");
}

/* The second picture is blended, which takes scratch memory and a table of its own. */
static void
test_compositor (void)
{
  check ("gpucompositor name=gpucompositor sink_1::xpos=9 sink_1::width=20 sink_1::alpha=0.5" READER
         " INPUT ! gpucompositor. INPUT ! gpucompositor.");
}

static void
test_warp (void)
{
  check ("INPUT ! gpuwarp angle=10" READER);
}

static void
test_deinterlace (void)
{
  check_format ("video/x-raw,format=NV12,interlace-mode=interleaved",
      "INPUT ! gpudeinterlace fields=first" READER);
}

static void
test_colormap (void)
{
  check_format ("video/x-raw,format=GRAY8", "INPUT ! gpucolormap ! video/x-raw,format=NV12" READER);
}

static void
test_rectfill (void)
{
  check ("INPUT ! gpurectfill mode=pixelate" READER);
}

static void
test_lines (void)
{
  check ("INPUT ! gpudraw lines=<<0,0,32,16>>" READER);
}

static void
test_fontoverlay (void)
{
  check ("INPUT ! gpufontoverlay template={frame} auto-resize=false xpad=0 ypad=0" READER);
}

static void
test_overlay (void)
{
  check ("INPUT ! gpuoverlay" READER);
}

/* Only the elements' own waits can notice a loss here. */
static void
test_chain_with_no_reader (void)
{
  check ("INPUT ! gpuresize ! video/x-raw,width=32,height=24 ! gpurectfill ! fakesink");
}

int
main (void)
{
  static const TestCase cases[] = { { "gpuconvert", test_convert }, { "gpuresize", test_resize },
    { "gpunormalize", test_normalize }, { "scratch", test_scratch }, { "gpubatch", test_batch },
    { "gpucompositor", test_compositor }, { "gpuwarp", test_warp },
    { "gpudeinterlace", test_deinterlace }, { "gpucolormap", test_colormap },
    { "gpurectfill", test_rectfill }, { "gpudraw", test_lines },
    { "gpufontoverlay", test_fontoverlay }, { "gpuoverlay", test_overlay },
    { "chain-with-no-reader", test_chain_with_no_reader } };

  const char *text = g_getenv ("GST_GPU_TEST_FAULT_STEP");
  step = text ? (int) CLAMP (g_ascii_strtoll (text, NULL, 10), 1, G_MAXINT16) : 1;

  /* The runner's workers are other processes. */
  n_injected =
      mmap (NULL, sizeof *n_injected, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  g_assert_true (n_injected != MAP_FAILED);

  int status = test_main (cases, G_N_ELEMENTS (cases));
  test_note ("%u faults injected in all", *n_injected);
  return status;
}
