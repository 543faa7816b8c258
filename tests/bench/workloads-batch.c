/* The workload for gpubatch.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "workloads.h"

#define SLOTS 32

/* Each input was given the same noise, so the first slot must be right and the others equal it. */
static gboolean
check_batch (BenchJob *job, GBytes *output, GError **error)
{
  const gsize size = g_bytes_get_size (output) / (bench_job_is_peer (job) ? 1 : SLOTS);
  g_autoptr (GBytes) first = g_bytes_new_from_bytes (output, 0, size);

  for (gsize offset = size; offset < g_bytes_get_size (output); offset += size) {
    g_autoptr (GBytes) slot = g_bytes_new_from_bytes (output, offset, size);

    if (!g_bytes_equal (slot, first)) {
      g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED,
          "slot %" G_GSIZE_FORMAT " differs from the first", offset / size);
      return FALSE;
    }
  }
  return bench_check_transform (job, first, error);
}

/* clang-format off */
#define BATCH_CHAIN "gpubatch width=640 height=640 fit=contain"
#define BATCH_TENSOR \
  "other/tensors,format=static,num_tensors=1,types=float32," \
  "dimensions=(string)640:640:3:" G_STRINGIFY (SLOTS) ",framerate=30/1"

const BenchWorkload bench_batch_workloads[] = {
  { "detector-batch", "The detector's input in a batch of 32 streams, on the device, for each frame",
    .input = NV12_1080P, .output = DETECTOR_TENSOR, .check = check_batch,
    .contenders = {
      { "gpubatch", BATCH_CHAIN, BATCH_TENSOR, .inputs = SLOTS, .data = &bench_letterbox },
      { "NPP in five calls", .measure = bench_measure_npp_detector,
        .data = &bench_area_letterbox, .target = 9 } } },
  { NULL },
};
/* clang-format on */
