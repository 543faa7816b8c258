/* The tuned transform for GPUs, for unsigned integer input with word-aligned rows.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* A group makes a tile in two steps. First it filters every plane vertically into shared memory. An
 * item loads whole chunks and keeps their samples in order, so it serves planar, semi-planar and
 * packed formats alike. Then each item takes a run of one column, filters it horizontally, and
 * converts and stores it. */

#include "kernels/tone.h"
#include "kernels/transform-tiled-store.h"
#include "kernels/weighing-params.h"

/* An item has the loads of up to this many rows in flight before it uses the first. */
#define MOST_TAPS 6
/* The bytes that one prefetch brings. */
#define PREFETCHED 128
#define MOST_TAPS_UNFETCHED 12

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

/* Sends for all that the tile reads, or each of a warp's loads would wait for memory in turn. The
 * warps share out the planes. */
GPU_FUNCTION void
prefetch_tile (GPU_SOURCE source, GPU_PLAN plan, LocalJob job, int top, int bottom)
{
  int bits = job->n_planes > 2 ? 2 : job->n_planes - 1, p = GPU_ITEM_Y & ((1 << bits) - 1);

  if (p >= job->n_planes)
    return;

  GpuPlane plane = job->planes[p];
  GpuSpan chunks = gpu_get_span (plan, plane.spans, GPU_TILE_X (job));
  GpuSpan first = gpu_get_span (plan, plane.y.spans, max (top, job->top) - job->top);
  GpuSpan last = gpu_get_span (plan, plane.y.spans, min (bottom, job->bottom) - 1 - job->top);
  int rows = last.first + (last.count - 1) * plane.y.tap_step + 1 - first.first;
  int start = chunks.first * GPU_CHUNK, end = start + chunks.count * GPU_CHUNK;
  int item = (GPU_ITEM_Y >> bits) * GPU_TILE_LANES + GPU_ITEM_X;

  /* Without antialiasing, most rows may be skipped. */
  if (rows > (bottom - top) * plane.most_taps)
    return;

  GPU_NO_UNROLL
  for (int row = item / 4; row < rows; row += GPU_TILE_WARPS * GPU_TILE_LANES / 4 >> bits) {
    GPU_GLOBAL const uchar *line =
        source + plane.address.offset + (gpu_long) (first.first + row) * plane.address.y_step;

    GPU_NO_UNROLL
    for (int x = (start & -PREFETCHED) + (item & 3) * PREFETCHED; x < end; x += 4 * PREFETCHED)
      gpu_prefetch (line + x);
  }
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
mix_colors (GPU_LOCAL const float4 *matrix, float values[RUN][4])
{
  float4 a = matrix[0], b = matrix[1], c = matrix[2];

  GPU_UNROLL
  for (int r = 0; r < RUN; r++) {
    float x = values[r][0], y = values[r][1], z = values[r][2];

    values[r][0] = a.w + a.x * x + a.y * y + a.z * z;
    values[r][1] = b.w + b.x * x + b.y * y + b.z * z;
    values[r][2] = c.w + c.x * x + c.y * y + c.z * z;
  }
}

/* The same where no component depends on another, for those in `mask`. */
GPU_FUNCTION void
scale_colors (GPU_LOCAL const float4 *matrix, int mask, float values[RUN][4])
{
  GPU_UNROLL
  for (int c = 0; c < 3; c++) {
    if (mask & (1 << c)) {
      float4 row = matrix[c];

      GPU_UNROLL
      for (int r = 0; r < RUN; r++)
        values[r][c] = row.w + (c == 0 ? row.x : c == 1 ? row.y : row.z) * values[r][c];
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
  bool tones = toned && job->tone;
  int mask = tones || job->mixes & GPU_MIXES_AFTER ? 7 : job->output_mask;

  if (toned && job->weighing)
    unweigh (plan, job, values);
  if (job->mixes & GPU_MIXES_BEFORE)
    mix_colors ((GPU_LOCAL const float4 *) job->color.before, values);
  else
    scale_colors ((GPU_LOCAL const float4 *) job->color.before, mask, values);

  if (tones) {
    GpuTone tone = *(GPU_GLOBAL const GpuTone *) (plan + job->tone);

    gpu_apply_tone (&tone, values, RUN);
  }
  GPU_UNROLL
  for (int c = 0; c < 3; c++) {
    if (!tones && mask & (1 << c)) {
      GPU_UNROLL
      for (int r = 0; r < RUN; r++)
        values[r][c] = gpu_clamp (values[r][c], least, greatest);
    }
  }

  if (job->mixes & GPU_MIXES_AFTER)
    mix_colors ((GPU_LOCAL const float4 *) job->color.after, values);
  else
    scale_colors ((GPU_LOCAL const float4 *) job->color.after, mask, values);

  if (job->output_mask & 8) {
    GPU_UNROLL
    for (int r = 0; r < RUN; r++)
      values[r][3] = gpu_clamp (values[r][3], least, greatest) * job->color.alpha_scale +
          job->color.alpha_offset;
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

GPU_FUNCTION void
make_tile (GPU_SOURCE source, GPU_DESTINATION destination, GPU_PLAN plan, LocalJob job,
    GPU_LOCAL float4 *cells, bool deep, bool toned)
{
  Tile tile = get_tile (job);
  float values[RUN][4] = { { 0.0f } };

  bool shows = (tile.left < job->right) & (tile.right > job->left) & (tile.top < job->bottom) &
      (tile.bottom > job->top);

  if (shows | !SKIPS_BARRIERS) {
    /* A warp with few blocks of few taps has little to gain. */
    if (shows & (GPU_NVIDIA > 0) & (job->warp_taps > MOST_TAPS_UNFETCHED))
      prefetch_tile (source, plan, job, tile.top, tile.bottom);
    if (shows)
      filter_vertically (source, plan, job, tile.top, cells, deep, toned);
    resample (plan, job, get_run (tile, ITEM, false), cells, values, deep, toned);
  }

  if (shows) {
    add_border (job, get_run (tile, ITEM, false), values);
  } else {
    GPU_UNROLL
    for (int i = 0; i < RUN * 4; i++)
      values[i / 4][i % 4] = job->border[i % 4];
  }
  store_tile (destination, job, tile, !shows, cells, values);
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

/* Six groups fit a multiprocessor. */
#define RESIDENT_ITEMS (6 * GPU_TILE_LANES * GPU_TILE_WARPS)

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
