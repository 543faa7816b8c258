/* The tuned transform for GPUs, for unsigned integer input with word-aligned rows.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* A group makes a tile in two steps. First, each row of items filters one output row's worth of
 * every plane vertically into shared memory. It loads whole chunks and keeps their samples in
 * order, so it serves planar, semi-planar and packed formats alike. Then each item takes one column
 * of the tile, filters it horizontally, and converts and stores it. */

#include "kernels/transform.h"

/* An item has the loads of up to this many rows in flight before it uses the first. */
#define MOST_TAPS 6

typedef GPU_LOCAL const GpuJob *LocalJob;

/* The chunk of a plane that one item is filtering vertically. */
typedef struct
{
  GPU_GLOBAL const uchar *next;
  int tap_stride;
  /* How many of its words exist, or 0 to load all four at once. */
  int words;
  uint mask;
  float sums[16];
} Strip;

/* Items store 64 bytes apart. Shuffling each 16 floats by their place spreads them over the banks.
 */
GPU_FUNCTION int
shuffle (int index)
{
  return index ^ ((index >> 3) & 12);
}

GPU_FUNCTION void
add_word (float *sums, uint word, uint mask, float weight, int index, bool deep)
{
  if (deep) {
    sums[2 * index] += weight * gpu_tiny_from_short (word & mask);
    sums[2 * index + 1] += weight * gpu_tiny_from_short ((word >> 16) & mask);
  } else {
    GPU_UNROLL
    for (int b = 0; b < 4; b++)
      sums[4 * index + b] += weight * gpu_tiny_from_byte (word, b);
  }
}

GPU_FUNCTION void
add_taps (Strip *strip, float4 first, float4 second, int count, bool deep)
{
  const float weights[MOST_TAPS] = { first.x, first.y, first.z, first.w, second.x, second.y };
  uint4 chunks[MOST_TAPS];

  if (strip->words == 0) {
    GPU_UNROLL
    for (int t = 0; t < count; t++, strip->next += strip->tap_stride)
      chunks[t] = *(GPU_GLOBAL const uint4 *) strip->next;
  } else {
    GPU_UNROLL
    for (int t = 0; t < count; t++, strip->next += strip->tap_stride) {
      GPU_GLOBAL const uint *words = (GPU_GLOBAL const uint *) strip->next;

      chunks[t] = GPU_UINT4 (words[0], strip->words > 1 ? words[1] : 0,
          strip->words > 2 ? words[2] : 0, strip->words > 3 ? words[3] : 0);
    }
  }

  GPU_UNROLL
  for (int t = 0; t < count; t++) {
    float weight = weights[t] * GPU_TINY_SCALE;

    add_word (strip->sums, chunks[t].x, strip->mask, weight, 0, deep);
    add_word (strip->sums, chunks[t].y, strip->mask, weight, 1, deep);
    add_word (strip->sums, chunks[t].z, strip->mask, weight, 2, deep);
    add_word (strip->sums, chunks[t].w, strip->mask, weight, 3, deep);
  }
}

/* Gives add_taps() constant counts, so that its arrays are registers. */
GPU_FUNCTION void
add_all_taps (
    Strip *strip, GPU_GLOBAL const float4 *weights, int weights_stride, int left, bool deep)
{
  GPU_NO_UNROLL
  for (; left > MOST_TAPS || left == 4; left -= 4, weights += weights_stride)
    add_taps (strip, *weights, *weights, 4, deep);

  if (left == 1)
    add_taps (strip, *weights, *weights, 1, deep);
  else if (left == 2)
    add_taps (strip, *weights, *weights, 2, deep);
  else if (left == 3)
    add_taps (strip, *weights, *weights, 3, deep);
  else if (left == 5)
    add_taps (strip, *weights, weights[weights_stride], 5, deep);
  else if (left == 6)
    add_taps (strip, *weights, weights[weights_stride], 6, deep);
}

GPU_FUNCTION void
filter_vertically (GPU_SOURCE source, GPU_PLAN plan, GpuPlane plane, int tile, int row, int shift,
    GPU_LOCAL float *line, bool deep)
{
  GpuSpan chunks = gpu_get_span (plan, plane.spans, tile);
  GpuSpan rows = gpu_get_span (plan, plane.y.spans, row);
  const int floats = deep ? 8 : 16;

  GPU_NO_UNROLL
  for (int i = GPU_ITEM_X; i < chunks.count; i += GPU_TILE_LANES) {
    int chunk = chunks.first + i;
    Strip strip = { source + plane.address.offset + (gpu_long) rows.first * plane.address.y_step +
          chunk * GPU_CHUNK,
      plane.address.y_step * plane.y.tap_step, plane.aligned ? 0 : plane.row_words - 4 * chunk,
      0xffffu >> shift << shift, { 0.0f } };

    add_all_taps (&strip, gpu_get_weights (plan, plane.y, row), plane.y.length, rows.count, deep);

    GPU_UNROLL
    for (int k = 0; k < floats; k += 4)
      *(GPU_LOCAL float4 *) (line + shuffle (plane.tile_offset + i * floats + k)) =
          GPU_FLOAT4 (strip.sums[k], strip.sums[k + 1], strip.sums[k + 2], strip.sums[k + 3]);
  }
}

/* Filters `n_components` from `first` on, which share their taps. */
GPU_FUNCTION void
filter_horizontally (GPU_PLAN plan, LocalJob job, int x, GPU_LOCAL const float *lines,
    float values[GPU_TILE_HEIGHT][4], int first, int n_components, bool deep)
{
  GpuInput input = job->inputs[first];
  GPU_GLOBAL const float4 *more = gpu_get_weights (plan, input.x, x);
  float4 next = *more;
  GpuSpan taps = gpu_get_span (plan, input.x.spans, x);
  float scale = deep ? GPU_TINY_REST / (float) (1 << job->input_type.shift) : GPU_TINY_REST;
  int step = input.tile_step;
  int start = taps.first * step -
      gpu_get_span (plan, input.tile_spans, GPU_TILE_X (job)).first * (deep ? 8 : 16);
  int places[2] = { start + input.tile_offset,
    start + job->inputs[first + n_components - 1].tile_offset };

  GPU_NO_UNROLL
  for (int left = taps.count; left > 0; left -= 4) {
    const float weights[4] = { next.x, next.y, next.z, next.w };

    more += input.x.length;
    if (left > 4)
      next = *more;

    GPU_UNROLL
    for (int t = 0; t < 4; t++) {
      if (t >= left)
        break;
      GPU_UNROLL
      for (int c = 0; c < n_components; c++) {
        GPU_LOCAL const float *sample = lines + shuffle (places[c]);

        GPU_UNROLL
        for (int r = 0; r < GPU_TILE_HEIGHT; r++)
          values[r][first + c] += weights[t] * scale * sample[r * GPU_TILE_FLOATS];
        places[c] += step;
      }
    }
  }
}

GPU_FUNCTION void
convert_column (LocalJob job, float values[GPU_TILE_HEIGHT][4])
{
  GpuColorMap color = job->color;

  if (job->mixes) {
    GPU_UNROLL
    for (int r = 0; r < GPU_TILE_HEIGHT; r++)
      gpu_convert_color (&color, values[r], true);
    return;
  }
  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (job->output_mask & (1 << c)) {
      GPU_UNROLL
      for (int r = 0; r < GPU_TILE_HEIGHT; r++)
        values[r][c] = gpu_convert_component (&color, c, values[r][c]);
    }
  }
}

GPU_FUNCTION void
store_words (GPU_DESTINATION destination, LocalJob job, int x, int top, int n_rows,
    float values[GPU_TILE_HEIGHT][4])
{
  GpuAddress address = job->outputs[0];

  address.offset &= ~(gpu_long) 3;
  GPU_GLOBAL uchar *pixel = destination + gpu_locate (address, x, top);
  GPU_UNROLL
  for (int r = 0; r < GPU_TILE_HEIGHT; r++, pixel += address.y_step) {
    uint word = 0;

    GPU_UNROLL
    for (int c = 0; c < 4; c++)
      word |= (gpu_make_byte (values[r][c] * (1.0f / 255)) & 0xff)
          << (8 * ((int) job->outputs[c].offset & 3));
    if (r < n_rows)
      *(GPU_GLOBAL uint *) pixel = word;
  }
}

GPU_FUNCTION void
store_samples (GPU_DESTINATION destination, LocalJob job, int x, int top, int n_rows,
    float values[GPU_TILE_HEIGHT][4], int known_type)
{
  GpuSampleType type = job->output_type;
  int mask = job->output_mask;

  type.type = known_type;
  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (mask & (1 << c)) {
      GpuAddress address = job->outputs[c];
      GPU_GLOBAL uchar *sample = destination + gpu_locate (address, x, top);

      GPU_UNROLL
      for (int r = 0; r < GPU_TILE_HEIGHT; r++, sample += address.y_step) {
        if (r < n_rows)
          gpu_store_sample (sample, type, values[r][c]);
      }
    }
  }
}

/* Chooses by type once for the column, not for each sample. */
GPU_FUNCTION void
store_column (
    GPU_DESTINATION destination, LocalJob job, int x, int top, float values[GPU_TILE_HEIGHT][4])
{
  int type = job->output_type.type, n_rows = job->height - top;

  if (type == GPU_FLOAT32)
    store_samples (destination, job, x, top, n_rows, values, GPU_FLOAT32);
  else if (job->packed)
    store_words (destination, job, x, top, n_rows, values);
  else if (type == GPU_FLOAT16)
    store_samples (destination, job, x, top, n_rows, values, GPU_FLOAT16);
  else if (type == GPU_UINT16)
    store_samples (destination, job, x, top, n_rows, values, GPU_UINT16);
  else
    store_samples (destination, job, x, top, n_rows, values, GPU_UINT8);
}

/* `rows` are those of the tile that show the picture, which it has filtered into `lines`. */
GPU_FUNCTION void
make_column (GPU_DESTINATION destination, GPU_PLAN plan, LocalJob job, int x, int top, GpuSpan rows,
    GPU_LOCAL const float *lines, bool deep)
{
  int column = x - job->left, mask = job->input_mask;
  float values[GPU_TILE_HEIGHT][4] = { { 0.0f } };

  if ((column < 0) | (x >= job->right))
    rows.count = 0;

  if (rows.count > 0) {
    if (mask & 1)
      filter_horizontally (plan, job, column, lines, values, 0, 1, deep);
    if (mask & 2)
      filter_horizontally (plan, job, column, lines, values, 1, 2, deep);
    if (mask & 8)
      filter_horizontally (plan, job, column, lines, values, 3, 1, deep);
    convert_column (job, values);
  }

  if (rows.count < GPU_TILE_HEIGHT) {
    GPU_UNROLL
    for (int r = 0; r < GPU_TILE_HEIGHT; r++) {
      GPU_UNROLL
      for (int c = 0; c < 4; c++)
        values[r][c] =
            r >= rows.first && r < rows.first + rows.count ? values[r][c] : job->border[c];
    }
  }
  store_column (destination, job, x, top, values);
}

GPU_FUNCTION void
make_tile (GPU_SOURCE source, GPU_DESTINATION destination, GPU_PLAN plan, LocalJob job,
    GPU_LOCAL float *lines, bool deep)
{
  int left = GPU_TILE_X (job) * job->tile_width, top = GPU_TILE_Y (job) * GPU_TILE_HEIGHT;
  int width = top < job->height ? min (job->tile_width, job->width - left) : 0;
  int item = GPU_ITEM_Y * GPU_TILE_LANES + GPU_ITEM_X;
  GpuSpan rows = { max (job->top - top, 0), 0 };

  rows.count = min (job->bottom - top, GPU_TILE_HEIGHT) - rows.first;
  if ((width > 0) & (GPU_ITEM_Y >= rows.first) & (GPU_ITEM_Y < rows.first + rows.count)) {
    GPU_NO_UNROLL
    for (int p = 0; p < job->n_planes; p++)
      filter_vertically (source, plan, job->planes[p], GPU_TILE_X (job),
          top + GPU_ITEM_Y - job->top, job->input_type.shift, lines + GPU_ITEM_Y * GPU_TILE_FLOATS,
          deep);
  }
  GPU_BARRIER ();

  if (item < width)
    make_column (destination, plan, job, left + item, top, rows, lines, deep);
}

/* Reading the job member by member would wait for global memory a dozen times in a row. */
GPU_FUNCTION void
fetch_job (GPU_LOCAL uint4 *copy, GPU_JOB job)
{
  int item = GPU_ITEM_Y * GPU_TILE_LANES + GPU_ITEM_X;

  if (item < (int) (sizeof (GpuJob) / sizeof (uint4)))
    copy[item] = ((GPU_GLOBAL const uint4 *) job)[item];
  GPU_BARRIER ();
}

#define TILED_BODY(deep) \
  GPU_SHARED float4 lines[GPU_TILE_HEIGHT * GPU_TILE_FLOATS / 4]; \
  GPU_SHARED uint4 copy[sizeof (GpuJob) / sizeof (uint4)]; \
  fetch_job (copy, job); \
  make_tile (source, destination, plan, (LocalJob) copy, (GPU_LOCAL float *) lines, deep);

#if GPU_WANTS(1)
GPU_TRANSFORM_KERNELS (transform_tiled8, GPU_TILE_LANES, GPU_TILE_HEIGHT, TILED_BODY (false))
#endif
#if GPU_WANTS(2)
GPU_TRANSFORM_KERNELS (transform_tiled16, GPU_TILE_LANES, GPU_TILE_HEIGHT, TILED_BODY (true))
#endif
