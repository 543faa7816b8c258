/* libFuzzer's target for the calibration file reader.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ops/warp/calibration/calibration.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput (const uint8_t *bytes, size_t size);

/* Any bytes give a usable lens or a reason, and never a GLib warning. */
int
LLVMFuzzerTestOneInput (const uint8_t *bytes, size_t size)
{
  g_autoptr (GError) error = NULL;
  GstGpuLens lens = { 0 };

  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  if (gst_gpu_lens_parse (&lens, (const gchar *) bytes, size, &error))
    g_assert_true (!error && gst_gpu_lens_check (&lens, NULL));
  else
    g_assert_true (error && *error->message);
  return 0;
}
