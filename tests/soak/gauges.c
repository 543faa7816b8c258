/* Follows the process's memory through the soak, and judges whether it is level.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gauges.h"

#include "faults/ledger.h"
#include "support/runner.h"

#define MEBIBYTE (1 << 20)

/* A stream's cache of shaped texts is full after about this many frames. */
#define FRAMES_TO_FILL_CACHES 5000

/* A pool makes its last buffer only once the threads' timing asks for it, which may be late. So
 * each stream may add a frame or two, or a few events; the host's heap also settles a little. */
static const struct
{
  const char *name;
  gint64 unit;
  gint64 allowance;
  gint64 allowance_for_a_stream;
} scales[N_GAUGES] = {
  [GAUGE_HOST] = { "host MiB", MEBIBYTE, 8 * MEBIBYTE, MEBIBYTE / 2 },
  [GAUGE_PAGE_LOCKED] = { "page-locked MiB", MEBIBYTE, MEBIBYTE, MEBIBYTE / 8 },
  [GAUGE_DEVICE] = { "device MiB", MEBIBYTE, MEBIBYTE, MEBIBYTE / 8 },
  [GAUGE_OBJECTS] = { "driver objects", 1, 32, 8 },
  [GAUGE_WHOLE_GPU] = { "whole GPU MiB", MEBIBYTE, 8 * MEBIBYTE, MEBIBYTE / 8 },
};

static gint64
read_whole_gpu (GstGpuDevice *device)
{
  guint64 free_bytes;

  if (gst_gpu_device_get_kind (device) != GST_GPU_DEVICE_KIND_DISCRETE_GPU ||
      !gst_gpu_device_get_free_memory (device, &free_bytes, NULL))
    return 0;
  return (gint64) (gst_gpu_device_get_total_memory (device) - free_bytes);
}

void
gauges_read (Gauges *gauges, guint period)
{
  LedgerBalance balance = ledger_get_balance ();
  gint64 readings[N_GAUGES] = {
    [GAUGE_HOST] = test_resident_bytes (),
    [GAUGE_PAGE_LOCKED] = balance.bytes[LEDGER_PAGE_LOCKED_MEMORY],
    [GAUGE_DEVICE] = balance.bytes[LEDGER_DEVICE_MEMORY],
    [GAUGE_WHOLE_GPU] = read_whole_gpu (gauges->device),
  };

  for (int kind = 0; kind < LEDGER_N_KINDS; kind++)
    readings[GAUGE_OBJECTS] += balance.objects[kind];
  for (int gauge = 0; gauge < N_GAUGES; gauge++)
    gauges->peaks[period][gauge] = MAX (gauges->peaks[period][gauge], readings[gauge]);
}

void
gauges_print (const Gauges *gauges)
{
  test_note ("The peaks in each tenth of the frames:");
  for (int gauge = 0; gauge < N_GAUGES; gauge++) {
    g_autoptr (GString) line = g_string_new (NULL);

    for (int period = 0; period < GAUGES_N_PERIODS; period++)
      g_string_append_printf (line, " %7.*f", scales[gauge].unit > 1,
          (double) gauges->peaks[period][gauge] / (double) scales[gauge].unit);
    test_note ("%-15s%s", scales[gauge].name, line->str);
  }
}

void
gauges_assert_level (const Gauges *gauges, guint n_streams, guint fewest_at_half_time)
{
  gboolean judges_host = !test_is_instrumented () && fewest_at_half_time >= FRAMES_TO_FILL_CACHES;

  g_assert_cmpint (gauges->peaks[GAUGES_N_PERIODS - 1][GAUGE_PAGE_LOCKED], >, 0);
  g_assert_cmpint (gauges->peaks[GAUGES_N_PERIODS - 1][GAUGE_OBJECTS], >, 0);
  if (test_memory_mode_is ("pinned"))
    g_assert_cmpint (gauges->peaks[GAUGES_N_PERIODS - 1][GAUGE_DEVICE], >, 0);
  if (test_backend_is ("cuda") &&
      gst_gpu_device_get_kind (gauges->device) == GST_GPU_DEVICE_KIND_DISCRETE_GPU)
    g_assert_cmpint (gauges->peaks[GAUGES_N_PERIODS - 1][GAUGE_WHOLE_GPU], >, 0);
  else if (gauges->peaks[GAUGES_N_PERIODS - 1][GAUGE_WHOLE_GPU] == 0)
    test_note ("the whole GPU is not judged: that takes a discrete one that tells its free memory");
  if (!judges_host)
    test_note ("host memory is not judged: that takes %d frames in each stream, and no sanitizer",
        2 * FRAMES_TO_FILL_CACHES);

  for (int gauge = judges_host ? GAUGE_HOST : GAUGE_HOST + 1; gauge < N_GAUGES; gauge++) {
    gint64 allowed = scales[gauge].allowance + n_streams * scales[gauge].allowance_for_a_stream;
    gint64 halves[2] = { 0 };

    for (int period = 0; period < GAUGES_N_PERIODS; period++) {
      gint64 *half = &halves[period >= GAUGES_N_PERIODS / 2];

      *half = MAX (*half, gauges->peaks[period][gauge]);
    }
    test_assert (halves[1] - halves[0] <= allowed, "%s rose by %.1f, and may by %.1f",
        scales[gauge].name, (double) (halves[1] - halves[0]) / (double) scales[gauge].unit,
        (double) allowed / (double) scales[gauge].unit);
  }
}
