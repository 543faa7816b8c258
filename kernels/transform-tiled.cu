/* The tuned transform for GPUs, for unsigned integer input with word-aligned rows.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* A group makes a tile in two steps. First it filters every plane vertically into shared memory. An
 * item loads whole chunks and keeps their samples in order, so it serves planar, semi-planar and
 * packed formats alike. Then each item takes one column of a band of four rows, filters it
 * horizontally, and converts and stores it. In a turned job the items first trade their results, so
 * that neighbours store along the destination's rows. */

#include "kernels/tone.h"
#include "kernels/transform.h"
#include "kernels/weighing-params.h"

/* An item has the loads of up to this many rows in flight before it uses the first. */
#define MOST_TAPS 6
#define BAND 4
/* The samples that an item stores of each component. */
#define RUN (GPU_TILE_WIDTH * GPU_TILE_HEIGHT / (GPU_TILE_LANES * GPU_TILE_WARPS))
/* The cells for one component of a column while items trade. The spare one spreads the banks. */
#define TRADED_CELLS (GPU_TILE_HEIGHT / BAND + 1)
#define RESIDENT_ITEMS 768

#define ITEM ((uint) (GPU_ITEM_Y * GPU_TILE_LANES + GPU_ITEM_X))

/* Elsewhere no barrier depends on a condition, or PoCL would compile what follows it many times. */
#define SKIPS_BARRIERS GPU_NVIDIA

typedef GPU_LOCAL const GpuJob *LocalJob;

/* The chunk of a plane that one item is filtering vertically. */
typedef struct
{
  GPU_GLOBAL const uchar *first;
  uint tap_stride;
  /* All rows take as many taps as the plane's longest, and repeat their last with a weight of 0. */
  uint last_tap;
  /* How many of its words exist, where it is not aligned. */
  int words;
  uint mask;
  float sums[16];
} Strip;

/* A column's horizontal taps for one component. */
typedef struct
{
  GpuSpan span;
  int first_chunk;
  float4 weights;
} Taps;

/* A spare cell after each chunk spreads both the stores and the loads over the banks. */
GPU_FUNCTION int
find_cell (int sample, bool deep)
{
  return sample + (sample >> (deep ? 3 : 4));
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

GPU_FUNCTION uint4
load_chunk (const Strip *strip, uint tap, bool aligned)
{
  GPU_GLOBAL const uint *words = (GPU_GLOBAL const uint *) (strip->first +
      (gpu_long) min (tap, strip->last_tap) * strip->tap_stride);

  if (aligned)
    return *(GPU_GLOBAL const uint4 *) words;
  return GPU_UINT4 (words[0], strip->words > 1 ? words[1] : 0, strip->words > 2 ? words[2] : 0,
      strip->words > 3 ? words[3] : 0);
}

GPU_FUNCTION void
add_taps (Strip *strip, float4 first, float4 second, int done, int count, bool aligned, bool deep)
{
  const float weights[MOST_TAPS] = { first.x, first.y, first.z, first.w, second.x, second.y };
  uint4 chunks[MOST_TAPS];

  GPU_UNROLL
  for (int t = 0; t < count; t++)
    chunks[t] = load_chunk (strip, (uint) (done + t), aligned);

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
add_all_taps (Strip *strip, GPU_GLOBAL const float4 *weights, int weights_stride, int count,
    bool aligned, bool deep)
{
  int done = 0;

  if (!aligned) {
    GPU_NO_UNROLL
    for (; done < count; done += 4, weights += weights_stride)
      add_taps (strip, *weights, *weights, done, 4, false, deep);
  } else if (count <= 2) {
    add_taps (strip, *weights, *weights, 0, 2, true, deep);
  } else if (count == 3) {
    add_taps (strip, *weights, *weights, 0, 3, true, deep);
  } else if (count == 5) {
    add_taps (strip, *weights, weights[weights_stride], 0, 5, true, deep);
  } else if (count == 6) {
    add_taps (strip, *weights, weights[weights_stride], 0, 6, true, deep);
  } else {
    GPU_NO_UNROLL
    for (; count - done > 2; done += 4, weights += weights_stride)
      add_taps (strip, *weights, *weights, done, 4, true, deep);
    if (done < count)
      add_taps (strip, *weights, *weights, done, 2, true, deep);
  }
}

/* The same for chunks of whole pixels, whose colours count by their alpha, as a fraction. */
GPU_FUNCTION void
add_weighed_taps (Strip *strip, GPU_PLAN plan, LocalJob job, GpuPlane plane, int y, bool deep)
{
  const int size = deep ? 2 : 1, alpha = job->inputs[3].tile_offset & 3;
  float per_code = 1.0f / (job->input_type.greatest * (float) (1 << job->input_type.shift));

  GPU_NO_UNROLL
  for (uint t = 0; t <= strip->last_tap; t++) {
    uint4 chunk = load_chunk (strip, t, plane.aligned);
    const uint words[4] = { chunk.x, chunk.y, chunk.z, chunk.w };
    float weight = gpu_get_weight (plan, plane.y, y, t) * GPU_TINY_SCALE;

    GPU_UNROLL
    for (int w = 0; w < 4; w += size) {
      uint code = deep
          ? ((alpha > 1 ? words[w + size - 1] : words[w]) >> 16 * (alpha & 1)) & strip->mask
          : (words[w] >> 8 * alpha) & 0xff;
      float weighed = weight * ((float) code * per_code);

      GPU_UNROLL
      for (int k = 0; k < 4; k++)
        strip->sums[4 * w / size + k] += (k == alpha ? weight : weighed) *
            (deep ? gpu_tiny_from_short (
                        (words[w + k / 2 * (size - 1)] >> 16 * (k & 1)) & strip->mask)
                  : gpu_tiny_from_byte (words[w], k));
    }
  }
}

/* Filters the tile's chunk number `index` for the picture's row `y`. `line` is that row's float in
 * its band's first cell. */
GPU_FUNCTION void
filter_chunk (GPU_SOURCE source, GPU_PLAN plan, LocalJob job, GpuPlane plane, int index, int y,
    GPU_LOCAL float *line, bool deep, bool toned)
{
  GpuSpan chunks = gpu_get_span (plan, plane.spans, GPU_TILE_X (job));
  GpuSpan rows = gpu_get_span (plan, plane.y.spans, y);
  int chunk = chunks.first + index, shift = job->input_type.shift;

  /* The second test is never true. It makes both spans load at once. */
  if ((index >= chunks.count) | (rows.count < 1))
    return;

  Strip strip = { source + plane.address.offset + (uint) chunk * GPU_CHUNK +
        (gpu_long) rows.first * plane.address.y_step,
    (uint) (plane.address.y_step * plane.y.tap_step), (uint) rows.count - 1,
    plane.row_words - 4 * chunk, 0xffffu >> shift << shift, { 0.0f } };
  if (toned && job->weighing)
    add_weighed_taps (&strip, plan, job, plane, y, deep);
  else
    add_all_taps (&strip, gpu_get_weights (plan, plane.y, y), plane.y.length, plane.most_taps,
        plane.aligned, deep);

  line += BAND * find_cell (plane.tile_offset + index * GPU_SAMPLES_IN_CHUNK (deep), deep);
  GPU_UNROLL
  for (int k = 0; k < GPU_SAMPLES_IN_CHUNK (deep); k++)
    line[BAND * k] = strip.sums[k];
}

/* log2 of the tile's bands, which are 1, 2 or 4. */
GPU_FUNCTION int
get_band_bits (LocalJob job)
{
  return (uint) job->tile_height / (2 * BAND);
}

/* The warps of a band take turns at its blocks, through all planes. */
GPU_FUNCTION void
filter_vertically (GPU_SOURCE source, GPU_PLAN plan, LocalJob job, int top, GPU_LOCAL float4 *cells,
    bool deep, bool toned)
{
  int bits = get_band_bits (job), band = GPU_ITEM_Y & ((1 << bits) - 1);
  int row = (uint) GPU_ITEM_X / GPU_TILE_BLOCK, y = top + band * BAND + row;
  GPU_LOCAL float *line = (GPU_LOCAL float *) (cells + band * (GPU_TILE_CELLS >> bits)) + row;

  if ((y < job->top) | (y >= job->bottom))
    return;

  GPU_NO_UNROLL
  for (int block = GPU_ITEM_Y >> bits; block < job->n_blocks; block += GPU_TILE_WARPS >> bits) {
    GpuPlane plane = job->planes[(uint) (job->block_planes >> 2 * block) & 3];

    filter_chunk (source, plan, job, plane,
        (block - plane.first_block) * GPU_TILE_BLOCK + (uint) GPU_ITEM_X % GPU_TILE_BLOCK,
        y - job->top, line, deep, toned);
  }
}

GPU_FUNCTION Taps
get_taps (GPU_PLAN plan, LocalJob job, int c, int column)
{
  GpuAxis axis = job->inputs[c].x;
  Taps taps = { gpu_get_span (plan, axis.spans, column),
    gpu_get_span (plan, job->inputs[c].tile_spans, GPU_TILE_X (job)).first,
    *gpu_get_weights (plan, axis, column) };

  return taps;
}

/* Filters `n_components` from `first` on, which share their taps. */
GPU_FUNCTION void
filter_horizontally (GPU_PLAN plan, LocalJob job, int column, Taps taps,
    GPU_LOCAL const float4 *cells, float values[RUN][4], int first, int n_components, bool deep)
{
  GpuAxis axis = job->inputs[first].x;
  GPU_GLOBAL const float4 *more = gpu_get_weights (plan, axis, column);
  float scale = deep ? GPU_TINY_REST / (float) (1 << job->input_type.shift) : GPU_TINY_REST;
  int step = job->inputs[first].tile_step;
  int band_step = job->tile_height > BAND ? GPU_TILE_CELLS >> get_band_bits (job) : 0;
  int start = taps.span.first * step - taps.first_chunk * GPU_SAMPLES_IN_CHUNK (deep);
  int places[2] = { start + job->inputs[first].tile_offset,
    start + job->inputs[first + n_components - 1].tile_offset };

  GPU_NO_UNROLL
  for (int left = taps.span.count; left > 0; left -= 4) {
    const float weights[4] = { taps.weights.x * scale, taps.weights.y * scale,
      taps.weights.z * scale, taps.weights.w * scale };

    more += axis.length;
    if (left > 4)
      taps.weights = *more;

    GPU_UNROLL
    for (int t = 0; t < 4; t++) {
      GPU_UNROLL
      for (int c = 0; c < n_components; c++) {
        GPU_LOCAL const float4 *next = cells + find_cell (places[c], deep);

        GPU_UNROLL
        for (int r = 0; r < RUN; r += BAND, next += band_step) {
          if (t == 0 || t < left) {
            float4 cell = *next;

            values[r][first + c] += weights[t] * cell.x;
            values[r + 1][first + c] += weights[t] * cell.y;
            values[r + 2][first + c] += weights[t] * cell.z;
            values[r + 3][first + c] += weights[t] * cell.w;
          }
        }
        places[c] += step;
      }
    }
  }
}

/* One of the colour map's two steps. */
GPU_FUNCTION void
apply_matrix (GPU_LOCAL const float4 *matrix, bool mixes, float values[RUN][4])
{
  float4 a = matrix[0], b = matrix[1], c = matrix[2];

  if (mixes) {
    GPU_UNROLL
    for (int r = 0; r < RUN; r++) {
      float x = values[r][0], y = values[r][1], z = values[r][2];

      values[r][0] = a.w + a.x * x + a.y * y + a.z * z;
      values[r][1] = b.w + b.x * x + b.y * y + b.z * z;
      values[r][2] = c.w + c.x * x + c.y * y + c.z * z;
    }
  } else {
    GPU_UNROLL
    for (int r = 0; r < RUN; r++) {
      values[r][0] = a.w + a.x * values[r][0];
      values[r][1] = b.w + b.y * values[r][1];
      values[r][2] = c.w + c.z * values[r][2];
    }
  }
}

GPU_FUNCTION void
unweigh (GPU_PLAN plan, LocalJob job, float values[RUN][4])
{
  GPU_GLOBAL const float *black = ((GPU_GLOBAL const GpuWeighing *) (plan + job->weighing))->black;

  GPU_UNROLL
  for (int r = 0; r < RUN; r++) {
    float scale = job->input_type.greatest * gpu_reciprocal_of_normal (values[r][3]);

    GPU_UNROLL
    for (int c = 0; c < 3; c++)
      values[r][c] = values[r][3] > 0x1p-64f ? values[r][c] * scale : black[c];
  }
}

GPU_FUNCTION void
convert (GPU_PLAN plan, LocalJob job, float values[RUN][4], bool toned)
{
  float least = job->color.least, greatest = job->color.greatest;

  if (toned && job->weighing)
    unweigh (plan, job, values);
  apply_matrix (
      (GPU_LOCAL const float4 *) job->color.before, job->mixes & GPU_MIXES_BEFORE, values);
  if (toned && job->tone) {
    GpuTone tone = *(GPU_GLOBAL const GpuTone *) (plan + job->tone);

    gpu_apply_tone (&tone, values, RUN);
  } else {
    GPU_UNROLL
    for (int c = 0; c < 3; c++) {
      GPU_UNROLL
      for (int r = 0; r < RUN; r++)
        values[r][c] = gpu_clamp (values[r][c], least, greatest);
    }
  }
  apply_matrix ((GPU_LOCAL const float4 *) job->color.after, job->mixes & GPU_MIXES_AFTER, values);

  if (job->output_mask & 8) {
    GPU_UNROLL
    for (int r = 0; r < RUN; r++)
      values[r][3] = gpu_clamp (values[r][3], least, greatest) * job->color.alpha_scale +
          job->color.alpha_offset;
  }
}

/* An item's samples in the job: `count` of them from `x`, `y` on, down or, if it is turned, across.
 */
typedef struct
{
  int x;
  int y;
  int count;
} Run;

GPU_FUNCTION void
store_words (GPU_DESTINATION destination, LocalJob job, Run run, float values[RUN][4])
{
  GpuAddress address = job->outputs[0];
  int step = job->turned ? address.x_step : address.y_step;

  address.offset &= ~(gpu_long) 3;
  GPU_GLOBAL uchar *pixel = destination + gpu_locate (address, run.x, run.y);
  GPU_UNROLL
  for (int r = 0; r < RUN; r++, pixel += step) {
    uint word = 0;

    GPU_UNROLL
    for (int c = 0; c < 4; c++)
      word |= (gpu_make_byte (values[r][c] * (1.0f / 255)) & 0xff)
          << (8 * ((int) job->outputs[c].offset & 3));
    if (r < run.count)
      *(GPU_GLOBAL uint *) pixel = word;
  }
}

GPU_FUNCTION void
store_samples (
    GPU_DESTINATION destination, LocalJob job, Run run, float values[RUN][4], int known_type)
{
  GpuSampleType type = job->output_type;
  int mask = job->output_mask;

  type.type = known_type;
  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (mask & (1 << c)) {
      GpuAddress address = job->outputs[c];
      GPU_GLOBAL uchar *sample = destination + gpu_locate (address, run.x, run.y);
      int step = job->turned ? address.x_step : address.y_step;

      GPU_UNROLL
      for (int r = 0; r < RUN; r++, sample += step) {
        if (r < run.count)
          gpu_store_sample (sample, type, values[r][c]);
      }
    }
  }
}

/* Chooses by type once for the run, not for each sample. */
GPU_FUNCTION void
store_run (GPU_DESTINATION destination, LocalJob job, Run run, float values[RUN][4])
{
  int type = job->output_type.type;

  if (type == GPU_FLOAT32)
    store_samples (destination, job, run, values, GPU_FLOAT32);
  else if (job->packed)
    store_words (destination, job, run, values);
  else if (type == GPU_FLOAT16)
    store_samples (destination, job, run, values, GPU_FLOAT16);
  else if (type == GPU_UINT16)
    store_samples (destination, job, run, values, GPU_UINT16);
  else
    store_samples (destination, job, run, values, GPU_UINT8);
}

/* Gives the item columns of one row for its rows of one column, in the components of `mask`. */
GPU_FUNCTION void
trade (GPU_LOCAL float4 *cells, int mask, float values[RUN][4])
{
  const int plane = GPU_TILE_WIDTH * TRADED_CELLS;
  GPU_LOCAL float4 *given =
      cells + ITEM % GPU_TILE_WIDTH * TRADED_CELLS + ITEM / GPU_TILE_WIDTH * (RUN / BAND);
  GPU_LOCAL const float *taken =
      (GPU_LOCAL const float *) (cells + ITEM / GPU_TILE_HEIGHT * RUN * TRADED_CELLS) +
      ITEM % GPU_TILE_HEIGHT;

  GPU_BARRIER ();
  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (mask & (1 << c)) {
      GPU_UNROLL
      for (int r = 0; r < RUN; r += BAND)
        given[c * plane + r / BAND] =
            GPU_FLOAT4 (values[r][c], values[r + 1][c], values[r + 2][c], values[r + 3][c]);
    }
  }
  GPU_BARRIER ();
  GPU_UNROLL
  for (int c = 0; c < 4; c++) {
    if (mask & (1 << c)) {
      GPU_UNROLL
      for (int r = 0; r < RUN; r++)
        values[r][c] = taken[BAND * (c * plane + r * TRADED_CELLS)];
    }
  }
}

/* Resamples and converts the item's run, if any of it shows the picture, once all have filtered. */
GPU_FUNCTION void
resample (GPU_PLAN plan, LocalJob job, Run run, GPU_LOCAL float4 *cells, float values[RUN][4],
    bool deep, bool toned)
{
  Taps first = { { 0, 0 } }, second = first;
  int column = run.x - job->left, mask = job->input_mask;
  bool shows = (run.count > 0) & (column >= 0) & (run.x < job->right) & (run.y + RUN > job->top) &
      (run.y < job->bottom);
  /* These arrive while the item waits for the others. */
  if (shows && (mask & 1))
    first = get_taps (plan, job, 0, column);
  if (shows && (mask & 2))
    second = get_taps (plan, job, 1, column);
  GPU_BARRIER ();

  if (shows) {
    cells += ITEM / GPU_TILE_WIDTH * (RUN / BAND) * (GPU_TILE_CELLS >> get_band_bits (job));
    filter_horizontally (plan, job, column, first, cells, values, 0, 1, deep);
    filter_horizontally (plan, job, column, second, cells, values, 1, 2, deep);
    if (mask & 8)
      filter_horizontally (
          plan, job, column, get_taps (plan, job, 3, column), cells, values, 3, 1, deep);
    convert (plan, job, values, toned);
  }
}

GPU_FUNCTION void
add_border (LocalJob job, Run run, float values[RUN][4])
{
  bool beside = (run.x < job->left) | (run.x >= job->right);

  if (beside | (run.y < job->top) | (run.y + RUN > job->bottom)) {
    GPU_UNROLL
    for (int r = 0; r < RUN; r++) {
      bool outside = beside | (run.y + r < job->top) | (run.y + r >= job->bottom);

      GPU_UNROLL
      for (int c = 0; c < 4; c++)
        values[r][c] = outside ? job->border[c] : values[r][c];
    }
  }
}

/* The group's tile, from `left`, `top` up to `right`, `bottom`. */
typedef struct
{
  int left;
  int top;
  int right;
  int bottom;
} Tile;

GPU_FUNCTION Tile
get_tile (LocalJob job)
{
  Tile tile = { GPU_TILE_X (job) * job->tile_width, GPU_TILE_Y (job) * job->tile_height };

  tile.right = min (tile.left + job->tile_width, job->width);
  tile.bottom = min (tile.top + job->tile_height, job->height);
  return tile;
}

GPU_FUNCTION Run
get_run (Tile tile, bool across)
{
  Run run = { tile.left + (int) (across ? ITEM / GPU_TILE_HEIGHT * RUN : ITEM % GPU_TILE_WIDTH),
    tile.top + (int) (across ? ITEM % GPU_TILE_HEIGHT : ITEM / GPU_TILE_WIDTH * RUN) };

  if (across)
    run.count = run.y < tile.bottom ? tile.right - run.x : 0;
  else
    run.count = run.x < tile.right ? tile.bottom - run.y : 0;
  return run;
}

GPU_FUNCTION void
make_tile (GPU_SOURCE source, GPU_DESTINATION destination, GPU_PLAN plan, LocalJob job,
    GPU_LOCAL float4 *cells, bool deep, bool toned)
{
  Tile tile = get_tile (job);
  float values[RUN][4] = { { 0.0f } };

  bool shows = (tile.left < job->right) & (tile.right > job->left) & (tile.top < job->bottom) &
      (tile.bottom > job->top);

  if (shows | !SKIPS_BARRIERS) {
    if (shows)
      filter_vertically (source, plan, job, tile.top, cells, deep, toned);
    resample (plan, job, get_run (tile, false), cells, values, deep, toned);
    add_border (job, get_run (tile, false), values);
    if (job->turned | !SKIPS_BARRIERS)
      trade (cells, job->turned ? job->output_mask : 0, values);
  } else {
    GPU_UNROLL
    for (int i = 0; i < RUN * 4; i++)
      values[i / 4][i % 4] = job->border[i % 4];
  }

  Run run = get_run (tile, job->turned);
  if (run.count > 0)
    store_run (destination, job, run, values);
}

/* Reading the job member by member would wait for global memory a dozen times in a row. */
GPU_FUNCTION LocalJob
fetch_job (GPU_LOCAL uint4 *copy, GPU_JOB job)
{
  if (ITEM < sizeof (GpuJob) / sizeof (uint4))
    copy[ITEM] = ((GPU_GLOBAL const uint4 *) job)[ITEM];
  GPU_BARRIER ();
  return (LocalJob) copy;
}

/* clang-format off */
#define TILED_KERNELS(define, name, deep, toned) \
  define ( \
      GPU_DENSE_KERNEL (GPU_TILE_LANES, GPU_TILE_WARPS, RESIDENT_ITEMS), name, \
      GPU_SHARED float4 cells[GPU_TILE_CELLS]; \
      GPU_SHARED uint4 copy[sizeof (GpuJob) / sizeof (uint4)]; \
      LocalJob job = fetch_job (copy, GPU_OWN_JOB);, \
      make_tile (source, destination, plan, job, cells, deep, toned);)
/* clang-format on */

#if GPU_WANTS(1)
TILED_KERNELS (GPU_TRANSFORM_KERNELS_AS, transform_tiled8, false, false)
#endif
#if GPU_WANTS(2)
TILED_KERNELS (GPU_TRANSFORM_KERNELS_AS, transform_tiled16, true, false)
#endif
#if GPU_WANTS(3)
TILED_KERNELS (GPU_BATCH_KERNEL_AS, transform_tiled8_toned, false, true)
#endif
#if GPU_WANTS(4)
TILED_KERNELS (GPU_BATCH_KERNEL_AS, transform_tiled16_toned, true, true)
#endif
