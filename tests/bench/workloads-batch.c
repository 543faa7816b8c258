/* The workloads for gpubatch.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "workloads.h"

#define SLOTS 32
#define OBJECTS 64

/* Each input was given the same noise, so the first slot must be right and the others equal it. */
static gboolean
check_batch (BenchJob *job, GBytes *output, GError **error)
{
  const gsize size =
      g_bytes_get_size (output) / (bench_job_is_peer (job) ? 1 : job->contender->inputs);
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

/* Every object has another size on each frame. peer_cvcuda.py has the same. */
static RefRect
make_object (gint frame, gint i)
{
  return (RefRect){ (i * 197 + frame * 13) % 1560, (i * 89 + frame * 7) % 640,
    32 + (i * 37 + frame * 11) % 320, 32 + (i * 53 + frame * 17) % 400 };
}

static void
attach_objects (GstBuffer *buffer, guint noise_index, gint objects)
{
  for (gint i = 0; i < objects; i++) {
    const RefRect box = make_object ((gint) noise_index, i);

    gst_buffer_add_video_region_of_interest_meta (
        buffer, "car", box.x, box.y, box.width, box.height);
  }
}

static gboolean
check_objects (BenchJob *job, GBytes *output, GError **error)
{
  const TestVideo video = bench_check_get_output_video (job);
  const gsize size = g_bytes_get_size (output) / job->workload->objects;
  g_autoptr (TestImage) input = bench_check_get_input (job);

  for (gint i = 0; i < job->workload->objects; i++) {
    const RefParams params = { .no_antialias = bench_job_is_peer (job),
      .crop = make_object ((gint) job->input_index, i) };
    g_autoptr (GBytes) slot = g_bytes_new_from_bytes (output, i * size, size);
    g_autoptr (TestImage) expected = ref_transform (input, &video, &params);

    if (!bench_check_image (job, slot, expected, error)) {
      g_prefix_error (error, "slot %d: ", i);
      return FALSE;
    }
  }
  return TRUE;
}

/* clang-format off */
#define BATCH_CHAIN "gpubatch width=640 height=640 fit=contain"
#define TENSORS(side, slots) \
  "other/tensors,format=static,num_tensors=1,types=float32," \
  "dimensions=(string)" #side ":" #side ":3:" G_STRINGIFY (slots)
#define BATCH_TENSOR TENSORS (640, SLOTS) ",framerate=30/1"
#define SMALL_SLOTS "gpubatch width=32 height=32 fit=stretch"
#define CROPS(count) BENCH_FLAG_TIMESTAMPS | BENCH_FLAG_NOT_QUICK, .input = NV12_1080P, \
  .output = TENSORS (32, count), .annotate = attach_objects, .objects = (count), \
  .check = check_objects, \
  .contenders = { { "gpubatch", SMALL_SLOTS " source=regions batch-size=" #count, .inputs = 1 } }
#define PADS(count) BENCH_FLAG_NOT_QUICK, .input = VIDEO YUV_FIELDS (NV12, 640, 360), \
  .output = TENSORS (32, count) ",framerate=30/1", .check = check_batch, \
  .contenders = { { "gpubatch", SMALL_SLOTS, .inputs = (count) } }

const BenchWorkload bench_batch_workloads[] = {
  { "detector-batch", "The detector's input in a batch of 32 streams, on the device, for each frame",
    .input = NV12_1080P, .output = DETECTOR_TENSOR, .check = check_batch,
    .contenders = {
      { "gpubatch", BATCH_CHAIN, BATCH_TENSOR, .inputs = SLOTS, .data = &bench_letterbox },
      { "NPP in five calls", .measure = bench_measure_npp_detector,
        .data = &bench_area_letterbox, .target = 9 } } },
  { "cuda-detector-batch", "The detector's input in a batch of 32, from CUDAMemory, for each frame",
    BENCH_FLAG_NOT_QUICK, .input = NV12_1080P, .output = DETECTOR_TENSOR, .check = check_batch,
    .contenders = {
      { "gpubatch", BATCH_CHAIN, BATCH_TENSOR, .cuda_memory = TRUE, .inputs = SLOTS,
        .data = &bench_letterbox },
      { "CV-CUDA in three calls", .measure = bench_measure_cvcuda_detector, .inputs = SLOTS,
        .data = &bench_letterbox, .target = 5, .on_request = TRUE } } },
  { "cuda-objects", "64 objects of a 1080p frame in CUDAMemory to 224x224 float32, other sizes each frame",
    BENCH_FLAG_TIMESTAMPS, .input = NV12_1080P, .output = TENSORS (224, OBJECTS),
    .annotate = attach_objects, .objects = OBJECTS, .check = check_objects,
    .contenders = {
      { "gpubatch",
        "gpubatch source=regions width=224 height=224 fit=stretch batch-size=" G_STRINGIFY (OBJECTS),
        .cuda_memory = TRUE, .inputs = 1 },
      { "CV-CUDA and roi_align, not antialiased", .measure = bench_measure_cvcuda_objects,
        .target = 3, .on_request = TRUE } } },
  { "scale-crops", "20 objects of a 1080p frame to 32x32 float32", CROPS (20) },
  { "scale-crops-x10", "200 of them", CROPS (200), TENFOLD ("scale-crops") },
  { "scale-pads", "10 streams of 360p to 32x32 float32, for each frame", PADS (10) },
  { "scale-pads-x10", "100 of them, for each frame", PADS (100),
    .baseline = "scale-pads", .at_most = 1.2 },
  { NULL },
};
/* clang-format on */
