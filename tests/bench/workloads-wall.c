/* The workloads for gpucompositor.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "workloads.h"

/* Each input was given the same noise, and fills its cell. The contender's data is the columns. */
static gboolean
check_wall (BenchJob *job, GBytes *output, GError **error)
{
  const gint columns = GPOINTER_TO_INT (job->contender->data);
  const TestVideo video = bench_check_get_output_video (job);
  g_autoptr (TestImage) input = bench_check_get_input (job);
  g_autoptr (TestImage) expected = test_image_new (&video);
  TestVideo cell = video;

  cell.width /= columns;
  cell.height /= (gint) job->contender->inputs / columns;

  g_autoptr (TestImage) tile =
      ref_transform (input, &cell, &(RefParams){ .no_antialias = bench_job_is_peer (job) });
  for (gint c = 0; c < TEST_ALPHA; c++) {
    for (gint y = 0; y < expected->planes[c].height; y++) {
      for (gint x = 0; x < expected->planes[c].width; x++)
        *test_image_at (expected, c, x, y) =
            *test_image_at (tile, c, x % tile->planes[c].width, y % tile->planes[c].height);
    }
  }
  return bench_check_image (job, output, expected, error);
}

/* clang-format off */
#define CELL(n, x, y) \
  " sink_" #n "::xpos=" #x " sink_" #n "::ypos=" #y " sink_" #n "::width=480 sink_" #n "::height=270"
#define ROW(a, b, c, d, y) CELL (a, 0, y) CELL (b, 480, y) CELL (c, 960, y) CELL (d, 1440, y)
#define CELLS \
  ROW (0, 1, 2, 3, 0) ROW (4, 5, 6, 7, 270) ROW (8, 9, 10, 11, 540) ROW (12, 13, 14, 15, 810)

#define WALL BENCH_FLAG_TIMESTAMPS | BENCH_FLAG_NOT_QUICK, .check = check_wall
#define TILES(count, height) WALL, .input = VIDEO YUV_FIELDS (NV12, 640, 360), \
  .output = VIDEO YUV_FIELDS (NV12, 1920, height), \
  .contenders = { { "gpucompositor", "gpucompositor layout=grid columns=10", .inputs = (count), \
    .data = GINT_TO_POINTER (10) } }

const BenchWorkload bench_wall_workloads[] = {
  { "cuda-wall", "16 streams of 1080p NV12 as a 1080p wall, in CUDAMemory, for each input frame",
    WALL, .input = NV12_1080P, .output = NV12_1080P,
    .contenders = {
      { "gpucompositor", "gpucompositor layout=grid", .cuda_memory = TRUE, .inputs = 16,
        .data = GINT_TO_POINTER (4) },
      { "cudacompositor, not antialiased", "cudacompositor" CELLS,
        CUDA_VIDEO YUV_FIELDS (NV12, 1920, 1080), .cuda_input = TRUE, .inputs = 16,
        .data = GINT_TO_POINTER (4), .target = 2 } } },
  { "scale-tiles", "10 streams of 360p as tiles of 192x108, for each input frame", TILES (10, 108) },
  { "scale-tiles-x10", "100 of them, for each input frame", TILES (100, 1080),
    .baseline = "scale-tiles", .at_most = 1.2 },
  { NULL },
};
/* clang-format on */
