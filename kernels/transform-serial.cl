/* The tuned transform for CPUs: each item takes a band of rows through stages of vector loops.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* A CPU's compiler does little across items, so this uses OpenCL's vector arithmetic, which CUDA
 * lacks. Each stage has a loop for each class of layout, and any pair of formats combines those. */

#include "kernels/serial-filter.h"
#include "kernels/serial-move.h"
#include "kernels/serial-store.h"

#if GPU_WANTS(1)
#define GPU_REAL_IS_VECTOR
#include "kernels/tone.h"

SERIAL_STAGE void
apply_tone (SERIAL_JOB job, Tile *tiles, int vectors)
{
  GpuTone tone = job->tone;

  GPU_NO_UNROLL
  for (int i = 0; tone.from && i < vectors; i++) {
    float16 pixel[1][4] = { { tiles[0][i], tiles[1][i], tiles[2][i] } };

    gpu_apply_tone (&tone, pixel, 1);
    GPU_UNROLL
    for (int c = 0; c < 3; c++)
      tiles[c][i] = pixel[0][c];
  }
}
#else
#define apply_tone(job, tiles, vectors)
#endif

/* Fills a rectangle of the job, by way of `words`. */
SERIAL_STAGE void
store_border (GPU_DESTINATION destination, SERIAL_JOB job, int left, int top, int right, int bottom,
    uint16 *words)
{
  int x = job->turned ? top : left, end = job->turned ? bottom : right;
  int y = job->turned ? left : top, runs = job->turned ? right - left : bottom - top;

  GPU_NO_UNROLL
  for (int w = 0; x < end && runs > 0 && w < job->n_words; w++) {
    GPU_NO_UNROLL
    for (int i = 0; i < GPU_LANES; i++)
      words[i] = job->words[w].border;
    GPU_NO_UNROLL
    for (int from = x; from < end; from += GPU_LANES * GPU_LANES)
      store_words (destination, job, &job->words[w], from, y,
          min (end - from, GPU_LANES * GPU_LANES), runs, (const uint *) words, 0);
  }
}

/* Makes column `tile` of the tiles, in `rows` of the picture's from `y` on. */
GPU_FUNCTION void
make_tile (GPU_SOURCE source, GPU_DESTINATION destination, GPU_PLAN plan, SERIAL_JOB job, int tile,
    int y, int rows, float16 *scratch, Tile *tiles)
{
  int x = tile * job->tile_width, count = min (job->tile_width, job->right - job->left - x);
  int blocks = (count + GPU_LANES - 1) / GPU_LANES, vectors = job->by_rows ? blocks : count;

  GPU_NO_UNROLL
  for (int i = 0; i < job->n_inputs; i++) {
    SERIAL_INPUT input = &job->inputs[i];
    GpuSpan columns = gpu_get_span (plan, input->tiles, tile);

    if (job->by_rows)
      resample_row (source, plan, job, input, columns, x, count, y, scratch, tiles[i]);
    else
      resample_rows (
          source, plan, job, input, columns, x, count, y, y + rows - 1, scratch, tiles[i]);
  }
  if (job->has_matrix)
    apply_matrix (job, tiles, vectors);
  apply_tone (job, tiles, vectors);

  x += job->left;
  y += job->top;
  GPU_NO_UNROLL
  for (int w = 0; w < job->n_words; w++) {
    SERIAL_WORD word = &job->words[w];
    const float16 *words = scratch;

    make_words (job, word, tiles, vectors, (uint16 *) scratch);
    if (job->turned) {
      store_words (destination, job, word, y, x, rows, count, (const uint *) words, GPU_LANES);
      continue;
    }
    if (!job->by_rows) {
      words += blocks * GPU_LANES;
      transpose (scratch, blocks, scratch + blocks * GPU_LANES, 1, blocks);
    }
    store_words (
        destination, job, word, x, y, count, rows, (const uint *) words, blocks * GPU_LANES);
  }
}

SERIAL_STAGE void
make_band (GPU_SOURCE source, GPU_DESTINATION destination, GPU_PLAN plan, SERIAL_JOB job, int band)
{
  float16 scratch[GPU_SERIAL_COLUMNS + 4];
  Tile tiles[4];
  int start = band * job->band, end = min (start + job->band, job->height);
  int top = min (max (job->top, start), end), bottom = min (max (job->bottom, top), end);
  int step = job->by_rows ? 1 : GPU_LANES;

  store_border (destination, job, 0, start, job->width, top, (uint16 *) scratch);
  store_border (destination, job, 0, top, job->left, bottom, (uint16 *) scratch);
  store_border (destination, job, job->right, top, job->width, bottom, (uint16 *) scratch);
  store_border (destination, job, 0, bottom, job->width, end, (uint16 *) scratch);

  if (job->moves) {
    GPU_NO_UNROLL
    for (int w = 0; w < job->n_words; w++)
      move_word (source, destination, plan, job, &job->words[w], top, bottom);
    return;
  }
  GPU_NO_UNROLL
  for (int y = top; y < bottom; y += step) {
    GPU_NO_UNROLL
    for (int tile = 0; tile * job->tile_width < job->right - job->left; tile++)
      make_tile (source, destination, plan, job, tile, y - job->top, min (step, bottom - y),
          scratch, tiles);
  }
}

#define PICTURE ((GPU_GLOBAL const GpuSerialPicture *) (plan + pictures) + GPU_GROUP_Z)
#define PICK_SOURCE(n) PICTURE->source == (n) ? source##n:

GPU_FUNCTION void
make_bands (GPU_SOURCE source, GPU_DESTINATION destination, GPU_PLAN plan,
    GPU_GLOBAL const GpuSerialPicture *picture)
{
  GPU_NO_UNROLL
  for (int i = 0; i < picture->n_jobs; i++)
    make_band (source, destination, plan,
        (GPU_GLOBAL const GpuSerialJob *) (plan + picture->jobs[i]), GPU_GROUP_X);
}

#if GPU_WANTS(0)
GPU_KERNEL (1, 1)
void
transform_serial (GPU_DESTINATION destination, GPU_PLAN plan, int pictures, GPU_SOURCE source)
{
  make_bands (source, destination, plan, PICTURE);
}
#endif

GPU_KERNEL (1, 1)
void
transform_serial_batch (
    GPU_DESTINATION destination, GPU_PLAN plan, int pictures GPU_FOR_SOURCES (GPU_SOURCE_ARGUMENT))
{
  make_bands (GPU_FOR_SOURCES (PICK_SOURCE) source0, destination, plan, PICTURE);
}
