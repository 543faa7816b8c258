/* Writes the filters and jobs of a batch of regions, for the other transform kernels to run.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* These are the filters of lib/ops/transform/filter.c. Positions and distances are exact integers,
 * so floats suffice for the weights, and a weight that should be 0 is. */

#include "kernels/transform-planes.h"
#include "kernels/transform-regions-params.h"
#include "kernels/transform.h"

#define PI 3.14159265358979f

typedef GPU_GLOBAL const GpuPattern *Pattern;
typedef GPU_GLOBAL const GpuRegion *Region;

/* Where one output sample lies among the input's, and which of those it takes. */
typedef struct
{
  int method;
  bool antialias;
  /* Input sample k covers `pitch` times k to k + 1. The rest are in the same measure: an output
   * sample's extent, the filter's unit, and the distance at which its weights end. */
  gpu_long pitch;
  gpu_long position;
  gpu_long extent;
  gpu_long unit;
  gpu_long reach;
  /* The samples within reach, and the same clamped to the usable ones. */
  int from;
  int to;
  int first;
  int last;
  int nearest;
  /* The field that they are in, or 0. */
  int parity;
} Site;

GPU_FUNCTION int
divide_down (gpu_long numerator, gpu_long denominator)
{
  return (int) ((numerator < 0 ? numerator - denominator + 1 : numerator) / denominator);
}

/* The rows of `range` that have `parity`, counted within their field. */
GPU_FUNCTION GpuSpan
get_field (GpuSpan range, int parity)
{
  int first = (range.first - parity + 1) >> 1;
  GpuSpan field = { first, ((range.first + range.count - parity + 1) >> 1) - first };

  return field;
}

GPU_FUNCTION void
set_reach (Site *site)
{
  int lanczos_radius = site->antialias ? 3 : 4;
  int radius = site->method == GPU_LANCZOS ? lanczos_radius : site->method == GPU_BICUBIC ? 2 : 1;

  site->unit = site->antialias && site->extent > site->pitch ? site->extent : site->pitch;
  site->reach = site->method == GPU_AREA ? (site->pitch + site->extent) / 2 : radius * site->unit;
}

/* `index` counts the samples that show the picture, in the source's direction. */
GPU_FUNCTION Site
locate (Pattern pattern, Region region, int grid, int axis, int index)
{
  GpuGrid input = pattern->inputs[grid][axis], output = pattern->outputs[axis];
  GpuSpan crop = region->crop[axis], picture = region->picture[axis], shown = region->shown[axis];
  int flip = pattern->flip[axis], sample = shown.first + (flip ? shown.count - 1 - index : index);
  Site site = { region->keeps_size ? GPU_BILINEAR : pattern->method,
    region->keeps_size || pattern->antialias };

  if (axis == 1 && region->fields) {
    /* Each field of the picture comes from the one that it would copy if nothing were scaled. */
    int row = (sample - picture.first) & 1;

    site.parity = (crop.first + (flip ? picture.count - 1 - row : row)) & 1;
    picture = get_field (picture, sample & 1);
    crop = get_field (crop, site.parity);
    input.length = (input.length - site.parity + 1) >> 1;
    sample /= 2;
  }

  gpu_long halves = (2 * sample << output.sub) + output.phase - 2 * picture.first;
  if (flip)
    halves = 2 * picture.count - halves;
  site.position = halves * crop.count +
      (gpu_long) (2 * crop.first - input.phase + (1 << input.sub)) * picture.count;
  site.pitch = (gpu_long) picture.count << (input.sub + 1);
  site.extent = (gpu_long) crop.count << (output.sub + 1);
  set_reach (&site);

  int last = min ((crop.first + crop.count - 1) >> input.sub, input.length - 1);
  int first = min (crop.first >> input.sub, last);
  site.nearest = min (max (divide_down (site.position, site.pitch), first), last);
  site.from = site.to = site.nearest;
  if (site.method != GPU_NEAREST) {
    site.from = divide_down (site.position - site.reach - site.pitch / 2, site.pitch) + 1;
    site.to = divide_down (site.position + site.reach - site.pitch / 2 - 1, site.pitch);
  }
  site.first = min (max (site.from, first), last);
  site.last = min (max (site.to, first), last);
  return site;
}

/* The sine of pi times `part` over `whole`, for a part of 0 up to the whole. */
GPU_FUNCTION float
sine (gpu_long part, gpu_long whole)
{
  float x = PI * (float) (2 * part < whole ? part : whole - part) / (float) whole, sum = 1.0f;

  GPU_UNROLL
  for (int n = 12; n > 0; n -= 2)
    sum = 1.0f - sum * x * x * (1.0f / (float) (n * (n + 1)));
  return x * sum;
}

/* For a sample within reach. The weights need not sum to 1. */
GPU_FUNCTION float
get_weight (const Site *site, int sample)
{
  gpu_long unit = site->unit, offset = sample * site->pitch + site->pitch / 2 - site->position;
  gpu_long distance = offset < 0 ? -offset : offset, left = site->reach - distance;
  float scale = gpu_reciprocal_of_normal ((float) unit), x = (float) distance * scale;

  if (site->method == GPU_BILINEAR)
    return (float) left * scale;
  if (site->method == GPU_AREA)
    return (float) min (left, min (site->pitch, site->extent)) * scale;
  if (site->method == GPU_NEAREST || distance == 0)
    return 1.0f;
  if (site->method == GPU_BICUBIC) {
    float a = site->antialias ? -0.5f : -0.75f, end = (float) left * scale;

    return (float) (distance - unit) * scale *
        (distance < unit ? ((a + 2.0f) * x - 1.0f) * x - 1.0f : a * end * end);
  }

  int lobe = (distance >= unit) + (distance >= 2 * unit) + (distance >= 3 * unit);
  float radius = site->antialias ? 3.0f : 4.0f;
  return (lobe & 1 ? -radius : radius) * sine (distance - lobe * unit, unit) *
      sine (distance, site->reach) / (PI * PI * x * x);
}

/* With the weights of the samples beyond it, where an edge repeats. */
GPU_FUNCTION float
get_tap (const Site *site, int sample)
{
  bool repeats = !site->antialias && site->method != GPU_AREA;
  int from = repeats && sample == site->first ? site->from : max (sample, site->from);
  int to = repeats && sample == site->last ? site->to : min (sample, site->to);
  float sum = 0.0f;

  GPU_NO_UNROLL
  for (int k = from; k <= to; k++)
    sum += get_weight (site, k);
  return sum;
}

GPU_FUNCTION GpuAxis
get_axis (Region region, int first_filled, int grid, int axis)
{
  int spans = first_filled + region->tables[grid][axis], length = region->shown[axis].count;
  GpuAxis table = { spans, spans + GPU_SPAN_WORDS (length), length,
    axis == 1 && region->fields ? 2 : 1 };

  return table;
}

GPU_FUNCTION void
write_taps (GPU_GLOBAL int *words, GpuAxis table, int index, int room, const Site *site)
{
  GpuSpan span = { site->nearest, 0 };
  float sum = 0.0f, error = 0.0f;

  /* The sum carries its rounding error along. Zeros at either end are left out. */
  GPU_NO_UNROLL
  for (int k = site->first; k <= site->last; k++) {
    float weight = get_tap (site, k), next = sum + weight;

    error += (sum - next) + weight;
    sum = next;
    if (weight != 0.0f) {
      span.first = span.count > 0 ? span.first : k;
      span.count = k - span.first + 1;
    }
  }

  bool weighs = sum + error != 0.0f;
  float scale = 1.0f / (sum + error);
  GPU_GLOBAL float *weights = (GPU_GLOBAL float *) (words + table.weights) + 4 * index;
  span.first = weighs ? span.first : site->nearest;
  span.count = weighs ? min (span.count, room) : 1;

  GPU_NO_UNROLL
  for (int t = 0; t < ((room + 3) & ~3); t++) {
    float weight = t < span.count ? 1.0f : 0.0f;

    if (t < span.count && span.count > 1)
      weight = get_tap (site, span.first + t) * scale;
    weights[(t & ~3) * table.length + (t & 3)] = weight;
  }
  span.first = span.first * table.tap_step + site->parity;
  ((GPU_GLOBAL GpuSpan *) (words + table.spans))[index] = span;
}

GPU_FUNCTION int
count_tiles (Pattern pattern, Region region)
{
  return region->tile_width ? (pattern->job.width + region->tile_width - 1) / region->tile_width
                            : 0;
}

/* Where the picture starts among the job's `length` samples. */
GPU_FUNCTION int
find_start (Pattern pattern, Region region, int axis, int length)
{
  GpuSpan shown = region->shown[axis];

  return pattern->flip[axis] ? length - shown.first - shown.count : shown.first;
}

/* The chunks of a plane that a column of tiles reads. Its first and last samples tell. */
GPU_FUNCTION GpuSpan
find_chunks (Pattern pattern, Region region, int plane, int tile)
{
  int left = tile * region->tile_width - find_start (pattern, region, 0, pattern->job.width);
  int right = min (left + region->tile_width, region->shown[0].count);
  int samples = GPU_SAMPLES_IN_CHUNK (pattern->job.input_type.type == GPU_UINT16);
  int first = 1 << 30, last = -1;

  left = max (left, 0);
  GPU_NO_UNROLL
  for (int i = 0; i < 8 && left < right; i++) {
    int c = i / 2, at_right = i % 2;

    if (pattern->planes[c] == plane) {
      Site site = locate (pattern, region, pattern->grids[c][0], 0, at_right ? right - 1 : left);
      int place = pattern->job.inputs[c].tile_offset +
          (at_right ? site.last : site.first) * pattern->job.inputs[c].tile_step;

      first = min (first, place / samples);
      last = max (last, place / samples);
    }
  }

  GpuSpan chunks = { first, min (max (last + 1 - first, 0), region->most_chunks[plane]) };
  return chunks;
}

/* Makes the pattern's job the region's. */
GPU_FUNCTION void
complete_job (GPU_LOCAL GpuJob *job, Pattern pattern, Region region, int first_filled)
{
  job->source = region->source;
  job->tile_width = region->tile_width;
  job->tile_height = region->tile_height;
  job->left = find_start (pattern, region, 0, job->width);
  job->top = find_start (pattern, region, 1, job->height);
  job->right = job->left + region->shown[0].count;
  job->bottom = job->top + region->shown[1].count;

  for (int p = 0; p < 4; p++) {
    job->planes[p].spans = first_filled + region->chunks + 2 * p * count_tiles (pattern, region);
    job->planes[p].most_chunks = region->most_chunks[p];
  }
  for (int c = 0; c < 4; c++) {
    if (pattern->planes[c] >= 0)
      job->planes[pattern->planes[c]].most_taps = region->taps[pattern->grids[c][1]][1];
  }
  gpu_lay_out_planes (job);

  for (int c = 0; c < 4; c++) {
    job->outputs[c].offset += pattern->slot_size * region->slot;
    job->inputs[c].x = get_axis (region, first_filled, pattern->grids[c][0], 0);
    job->inputs[c].y = get_axis (region, first_filled, pattern->grids[c][1], 1);
    if (pattern->planes[c] >= 0)
      gpu_link_input (job, c, pattern->planes[c]);
  }
}

/* `words` is the plan again, of which it writes only what the host has left out. A group's first
 * index picks the region, its second a filter or the job, and its third a part of the samples. */
GPU_KERNEL (GPU_REGION_ITEMS, 1)
void
transform_regions (GPU_GLOBAL int *words, GPU_PLAN plan, GpuRegionList list)
{
  GPU_SHARED uint4 copy[sizeof (GpuJob) / sizeof (uint4)];
  Region region = (Region) (plan + list.regions) + GPU_GROUP_X;
  Pattern pattern = (Pattern) (plan + region->pattern);
  int index = GPU_GROUP_Z * GPU_REGION_ITEMS + GPU_ITEM_X;
  bool copies = GPU_GROUP_Y == GPU_REGION_FILTERS && index < (int) (sizeof copy / sizeof *copy);

  if (copies)
    copy[index] = ((GPU_GLOBAL const uint4 *) &pattern->job)[index];
  GPU_BARRIER ();
  if (copies && index == 0)
    complete_job ((GPU_LOCAL GpuJob *) copy, pattern, region, list.first_filled);
  GPU_BARRIER ();
  if (copies)
    ((GPU_GLOBAL uint4 *) (words + list.first_filled + region->job))[index] = copy[index];

  if (GPU_GROUP_Y < GPU_REGION_FILTERS) {
    int grid = GPU_GROUP_Y / 2, axis = GPU_GROUP_Y % 2, room = region->taps[grid][axis];

    if (room > 0 && index < region->shown[axis].count) {
      Site site = locate (pattern, region, grid, axis, index);

      write_taps (words, get_axis (region, list.first_filled, grid, axis), index, room, &site);
    }
  } else {
    int n_tiles = count_tiles (pattern, region);

    if (index < n_tiles * pattern->job.n_planes)
      ((GPU_GLOBAL GpuSpan *) (words + list.first_filled + region->chunks))[index] =
          find_chunks (pattern, region, index / n_tiles, index % n_tiles);
  }
}
