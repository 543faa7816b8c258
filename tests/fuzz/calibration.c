/* libFuzzer's target for the calibration file reader.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ops/warp/calibration/calibration.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput (const uint8_t *bytes, size_t size);

static void
try_camera (GstGpuCalibration *calibration, const gchar *camera, gboolean rectify)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *warning = NULL;
  GstGpuLens lens = { 0 };

  if (gst_gpu_calibration_get_lens (calibration, camera, rectify, &lens, &warning, &error)) {
    g_assert_true (!error && gst_gpu_lens_check (&lens, NULL));
    g_assert_true (!warning || g_utf8_validate (warning, -1, NULL));
    (void) gst_gpu_lens_fit (&lens, 320, 240, &(GstGpuFittedLens){ 0 }, NULL);
  } else {
    g_assert_true (error && g_utf8_validate (error->message, -1, NULL));
  }
}

/* Any bytes give usable lenses or a reason, and never a GLib warning. */
int
LLVMFuzzerTestOneInput (const uint8_t *bytes, size_t size)
{
  g_autoptr (GError) error = NULL;

  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);

  g_autoptr (GstGpuCalibration) calibration =
      gst_gpu_calibration_parse ("file", (const gchar *) bytes, size, &error);
  g_assert_true (calibration ? !error : error && *error->message);
  for (gboolean rectify = FALSE; calibration && rectify <= TRUE; rectify++) {
    try_camera (calibration, NULL, rectify);
    try_camera (calibration, gst_gpu_calibration_get_cameras (calibration)[0], rectify);
    try_camera (calibration, rectify ? "1" : "left", rectify);
  }
  return 0;
}
