/* Plans parts of images whose places change from run to run. The host writes a small record for
 * each and sets room aside, and a kernel of its own writes the filters and jobs there.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/debug.h"
#include "job.h"
#include "kernels/transform-regions-params.h"
#include "paths.h"
#include "tasks.h"
#include "tiles.h"

#include <string.h>

G_STATIC_ASSERT (GPU_NEAREST == GST_GPU_METHOD_NEAREST && GPU_BILINEAR == GST_GPU_METHOD_BILINEAR &&
    GPU_BICUBIC == GST_GPU_METHOD_BICUBIC && GPU_LANCZOS == GST_GPU_METHOD_LANCZOS &&
    GPU_AREA == GST_GPU_METHOD_AREA);
G_STATIC_ASSERT (sizeof (GpuJob) <= GPU_REGION_ITEMS * GPU_CHUNK);

/* With more on both axes, the general kernel's one pass takes longer than the host does to plan
 * two. */
#define MOST_TAPS_IN_ONE_PASS 64

extern const GstGpuProgramSource gst_gpu_program_transform_regions;

static const GstGpuKernelInfo filling_kernel = { &gst_gpu_program_transform_regions,
  "transform_regions", { GPU_REGION_ITEMS, 1 } };

typedef struct
{
  GpuPattern params;
  /* Its word in the plan, and whether the tiled kernels can read its sources. */
  gint index;
  gboolean has_tiles;
} Pattern;

/* Regions that can share a launch have the same. */
#define CLASS(kernel, job) (2 * (kernel) + (job))

typedef struct
{
  const GstGpuPlanRequest *request;
  GstGpuPlan *plan;

  /* The last source's patterns, one for each of its jobs. */
  const GstGpuPlanSource *source;
  Pattern patterns[2];
  gint n_patterns;

  GpuRegion *regions;
  guint8 *classes;
  guint n_regions;
  guint used_classes;
  guint n_untiled;
  /* The words set aside for the device, and the most items that any of its rows needs. */
  gsize n_filled;
  gint most_items;
} Planner;

static GpuGrid
get_grid (const GstGpuImageInfo *info, gint component, gint axis)
{
  GstGpuSiting siting = gst_gpu_get_siting (info, component, axis);

  return (GpuGrid){ siting.sub, gst_gpu_siting_get_phase (siting),
    GST_VIDEO_SUB_SCALE (siting.sub, axis == 0 ? info->width : info->height) };
}

static void
add_pattern (Planner *planner, const GstGpuPicture *picture, const GpuJob *job, Pattern *pattern)
{
  const GstGpuPlanRequest *request = planner->request;
  GpuPattern *params = &pattern->params;

  *params = (GpuPattern){ *job, (gpu_long) request->destination->size, request->options->method,
    request->options->antialias };
  for (gint axis = 0; axis < 2; axis++) {
    gint out_axis = axis ^ picture->placement.transpose;

    params->flip[axis] = picture->placement.flip[out_axis];
    params->outputs[axis] =
        get_grid (request->destination, g_bit_nth_lsf (job->output_mask, -1), out_axis);
    for (gint c = 0; c < 4; c++) {
      if (job->input_mask & (1 << c)) {
        GpuGrid grid = get_grid (&picture->source->info, c, axis);

        params->grids[c][axis] = grid.sub > 0;
        params->inputs[grid.sub > 0][axis] = grid;
      }
    }
  }

  gst_gpu_job_add_tone (&params->job, picture, planner->plan->words);
  pattern->has_tiles = gst_gpu_job_begin_tiles (&params->job, picture->source, params->planes);
  pattern->index = gst_gpu_words_append (planner->plan->words, sizeof *params);
  memcpy (GST_GPU_WORDS_AT (planner->plan->words, void, pattern->index), params, sizeof *params);
}

static void
update_patterns (Planner *planner, const GstGpuPlanSource *source)
{
  const GstGpuPlanSource *last = planner->source;
  GstGpuPicture picture;

  if (last &&
      (source->repeats ||
          (last->capacity == source->capacity &&
              gst_gpu_image_info_is_equal (&last->info, &source->info))))
    return;

  gst_gpu_job_maker_describe (
      &(GstGpuJobMaker){ planner->request->options, planner->request->destination }, source, 0,
      &picture);
  for (gint i = 0; i < picture.n_jobs; i++)
    add_pattern (planner, &picture, &picture.jobs[i].params, &planner->patterns[i]);
  planner->source = source;
  planner->n_patterns = picture.n_jobs;
}

/* An input sample, an output sample and the filter, in a measure that makes all three whole; and
 * the samples that there are. */
typedef struct
{
  gint64 pitch;
  gint64 extent;
  gint64 width;
  gint most;
} Reach;

static Reach
get_reach (const GpuPattern *pattern, const GpuRegion *region, gint grid, gint axis)
{
  GstGpuMethod method = region->keeps_size ? GST_GPU_METHOD_BILINEAR : pattern->method;
  gboolean antialias = region->keeps_size || pattern->antialias;
  gint crop = region->crop[axis].count, picture = region->picture[axis].count;
  gint sub = pattern->inputs[grid][axis].sub;

  if (axis == 1 && region->fields) {
    crop = (crop + 1) / 2;
    picture /= 2;
  }

  gint64 pitch = (gint64) picture << sub, extent = (gint64) crop << pattern->outputs[axis].sub;
  gint64 width = method == GST_GPU_METHOD_NEAREST ? pitch
      : method == GST_GPU_METHOD_AREA
      ? pitch + extent
      : (antialias ? MAX (pitch, extent) : pitch) * 2 * gst_gpu_get_radius (method, antialias);
  return (Reach){ pitch, extent, width, sub ? (crop >> sub) + 2 : crop };
}

/* A bound on the input samples that `outputs` neighbouring samples take together. */
static inline gint
bound_samples (const Reach *reach, gint outputs)
{
  gint64 covered = (outputs - 1) * reach->extent + reach->width;

  return (gint) MIN ((covered + reach->pitch - 1) / reach->pitch, reach->most);
}

/* Bounds the chunks that a row of a tile reads of each plane, and returns their sum. */
static gint
bound_chunks (const GpuPattern *pattern, GpuRegion *region, const Reach across[2], gint tile_width)
{
  const GpuJob *job = &pattern->job;
  gint outputs = MIN (tile_width, region->shown[0].count), sum = 0;
  gint samples[2], bytes[4] = { 0 }, grids[4] = { 0 }, step[4] = { 0 };

  for (gint grid = 0; grid < 2; grid++)
    samples[grid] = region->taps[grid][0] ? bound_samples (&across[grid], outputs) : 0;
  for (gint c = 0; c < 4; c++) {
    gint p = pattern->planes[c], grid = pattern->grids[c][0];

    if (p >= 0) {
      bytes[p] = MAX (bytes[p], samples[grid] * job->inputs[c].address.x_step);
      step[p] = MAX (step[p], job->inputs[c].address.x_step);
      grids[p] |= 1 << grid;
    }
  }
  for (gint p = 0; p < job->n_planes; p++) {
    /* Luma and chroma in one plane may each reach a little further than the other. */
    bytes[p] += grids[p] == 3 ? 2 * step[p] : 0;
    sum += region->most_chunks[p] = (bytes[p] + GPU_CHUNK - 2) / GPU_CHUNK + 1;
  }
  return sum;
}

static gint
get_most_taps (const GpuRegion *region, gint axis)
{
  return MAX (region->taps[0][axis], region->taps[1][axis]);
}

static gboolean
choose_tile (const GpuPattern *pattern, GpuRegion *region, const Reach across[2])
{
  GstGpuTile tile = GST_GPU_LARGEST_TILE;

  if (!gst_gpu_tiles_take_taps (get_most_taps (region, 1)))
    return FALSE;
  while (bound_chunks (pattern, region, across, tile.width) >
      gst_gpu_tile_get_room (&tile, &pattern->job)) {
    if (!gst_gpu_tile_shrink (&tile)) {
      memset (region->most_chunks, 0, sizeof region->most_chunks);
      return FALSE;
    }
  }
  region->tile_width = tile.width;
  region->tile_height = tile.height;
  return TRUE;
}

/* Gives the reach of each grid along a row. */
static void
set_picture (GpuRegion *region, const GpuPattern *pattern, const GstGpuPlacement *placement,
    const GstGpuImageInfo *in, const GstGpuImageInfo *out, Reach across[2])
{
  gint lead = g_bit_nth_lsf (pattern->job.output_mask, -1);

  region->keeps_size = gst_gpu_placement_keeps_size (placement);
  region->fields = in->interleaved && gst_gpu_placement_keeps_fields (placement);
  for (gint axis = 0; axis < 2; axis++) {
    gint out_axis = axis ^ placement->transpose;
    GstGpuRange crop = placement->crop[axis], picture = placement->picture[out_axis];
    GstGpuRange shown = gst_gpu_find_shown (out, placement, lead, out_axis);

    region->crop[axis] = (GpuSpan){ crop.start, crop.size };
    region->picture[axis] = (GpuSpan){ picture.start, picture.size };
    region->shown[axis] = (GpuSpan){ shown.start, shown.size };
    for (gint grid = 0; grid < 2; grid++) {
      if (!pattern->inputs[grid][axis].length)
        continue;

      Reach reach = get_reach (pattern, region, grid, axis);
      region->taps[grid][axis] = bound_samples (&reach, 1);
      if (axis == 0)
        across[grid] = reach;
    }
  }
}

static gint
set_aside (Planner *planner, gsize words)
{
  planner->n_filled += words;
  return (gint) (planner->n_filled - words);
}

static void
set_tables_aside (Planner *planner, const GpuJob *job, GpuRegion *region)
{
  gint spans = region->tile_width
      ? job->n_planes * (gint) gst_gpu_count_groups (job->width, region->tile_width)
      : 0;

  region->chunks = set_aside (planner, GPU_SPAN_WORDS ((gsize) spans));
  planner->most_items = MAX (planner->most_items, spans);
  for (gint axis = 0; axis < 2; axis++) {
    gsize length = region->shown[axis].count;

    planner->most_items = MAX (planner->most_items, (gint) length);
    for (gint grid = 0; grid < 2; grid++) {
      if (region->taps[grid][axis])
        region->tables[grid][axis] = set_aside (
            planner, GPU_SPAN_WORDS (length) + length * GST_ROUND_UP_4 (region->taps[grid][axis]));
    }
  }
}

/* Returns FALSE, having added nothing, for a slot that needs two passes or is premultiplied. */
static gboolean
add_slot (Planner *planner, gint slot)
{
  const GstGpuPlanRequest *request = planner->request;
  const GstGpuPlanSource *source = &request->sources[slot];
  GpuRegion *regions = &planner->regions[planner->n_regions];
  GstGpuPlacement placement;

  update_patterns (planner, source);
  if (source->info.format)
    gst_gpu_placement_init (
        &placement, request->options, &source->info, &source->crop, request->destination);
  if (gst_gpu_transform_premultiplies (request->options, &source->info, &placement))
    return FALSE;

  for (gint i = 0; i < planner->n_patterns; i++) {
    const Pattern *pattern = &planner->patterns[i];
    GpuRegion *region = &regions[i];
    Reach across[2] = { 0 };

    *region = (GpuRegion){ pattern->index, .slot = slot };
    if (source->info.format)
      set_picture (
          region, &pattern->params, &placement, &source->info, request->destination, across);
    if (!(pattern->has_tiles && choose_tile (&pattern->params, region, across)) &&
        MIN (get_most_taps (region, 0), get_most_taps (region, 1)) > MOST_TAPS_IN_ONE_PASS)
      return FALSE;
  }

  for (gint i = 0; i < planner->n_patterns; i++) {
    const GpuJob *job = &planner->patterns[i].params.job;
    guint class = CLASS (gst_gpu_get_task_kernel (job, regions[i].tile_width > 0), i);

    set_tables_aside (planner, job, &regions[i]);
    planner->classes[planner->n_regions++] = class;
    planner->used_classes |= 1U << class;
    planner->n_untiled += regions[i].tile_width == 0;
  }
  return TRUE;
}

/* Adds the region to the launch, unless that is full. */
static gboolean
join_launch (Planner *planner, GstGpuPlanLaunch *launch, GpuRegion *region, gint last_slot)
{
  const GpuJob *job = &GST_GPU_WORDS_AT (planner->plan->words, GpuPattern, region->pattern)->job;
  const GstGpuPlanSource *source = &planner->request->sources[region->slot];
  gboolean new_source = launch->n_sources == 0 ||
      (source->info.format && !(source->repeats && last_slot == region->slot - 1));
  guint across = gst_gpu_count_groups (
      job->width, region->tile_width ? region->tile_width : GPU_GENERAL_WIDTH);
  guint down = gst_gpu_count_groups (
      job->height, region->tile_width ? region->tile_height : GPU_GENERAL_HEIGHT);

  if (launch->groups[2] == GST_GPU_MOST_JOBS_IN_A_LAUNCH ||
      (new_source && launch->n_sources == GPU_MAX_SOURCES))
    return FALSE;

  if (new_source)
    launch->sources[launch->n_sources++] = region->slot;
  region->source = (gint) launch->n_sources - 1;
  region->job = set_aside (planner, sizeof (GpuJob) / sizeof (gint32));
  launch->groups[0] = MAX (launch->groups[0], across);
  launch->groups[1] = MAX (launch->groups[1], down);
  launch->groups[2]++;
  return TRUE;
}

static void
add_launches (Planner *planner, guint class, gint first_filled)
{
  GArray *launches = planner->plan->launches;
  GstGpuPlanLaunch *launch = NULL;
  gint last_slot = -1;

  for (guint i = 0; i < planner->n_regions; i++) {
    GpuRegion *region = &planner->regions[i];

    if (planner->classes[i] != class)
      continue;
    if (!launch || !join_launch (planner, launch, region, last_slot)) {
      GstGpuPlanLaunch next = { .argument = { first_filled + (gint) planner->n_filled },
        .argument_size = sizeof (gint) };

      g_array_append_val (launches, next);
      launch = &g_array_index (launches, GstGpuPlanLaunch, launches->len - 1);
      join_launch (planner, launch, region, last_slot);
    }
    gst_gpu_launch_set_task_kernel (launch, class / 2);
    last_slot = region->slot;
  }
}

static void
finish_plan (Planner *planner)
{
  GstGpuPlan *plan = planner->plan;
  gsize size = planner->n_regions * sizeof (GpuRegion);
  GpuRegionList list = { gst_gpu_words_append (plan->words, size) };

  list.first_filled = (gint) plan->words->len;
  for (guint class = 0; planner->used_classes >> class; class ++) {
    if (planner->used_classes & (1U << class))
      add_launches (planner, class, list.first_filled);
  }
  memcpy (GST_GPU_WORDS_AT (plan->words, void, list.regions), planner->regions, size);

  plan->n_filled_words = planner->n_filled;
  plan->filling = (GstGpuPlanLaunch){ &filling_kernel,
    .groups = { planner->n_regions, GPU_REGION_FILTERS + 1,
        gst_gpu_count_groups (planner->most_items, GPU_REGION_ITEMS) },
    .argument_size = sizeof list };
  memcpy (plan->filling.argument, &list, sizeof list);
}

gboolean
gst_gpu_plan_wants_regions (const GstGpuPlanRequest *request)
{
  const GstGpuPlanSource *sources = request->sources;
  gboolean wants = request->moving;

  for (gint i = 1; !wants && i < request->destination->batch; i++)
    wants = sources[i].repeats &&
        memcmp (&sources[i].crop, &sources[i - 1].crop, sizeof sources->crop) != 0;

  const gchar *reason = request->for_cpu           ? "a CPU would only take the work from itself"
      : request->forced == GST_GPU_FORCE_GENERAL   ? GST_GPU_GENERAL_IS_FORCED
      : gst_gpu_plan_is_for_small_device (request) ? GST_GPU_DEVICE_IS_SMALL
                                                   : NULL;
  if (wants && reason)
    GST_DEBUG ("not as regions: %s", reason);
  return wants && !reason;
}

gboolean
gst_gpu_plan_add_regions (GstGpuPlan *plan, const GstGpuPlanRequest *request, GError **error)
{
  gint n_slots = request->destination->batch;
  g_autofree GpuRegion *regions = g_new (GpuRegion, 2 * (gsize) n_slots);
  g_autofree guint8 *classes = g_new (guint8, 2 * (gsize) n_slots);
  g_autofree gboolean *done = g_new (gboolean, n_slots);
  Planner planner = { request, plan, .regions = regions, .classes = classes, .most_items = 1 };
  gint n_done = 0;

  for (gint slot = 0; slot < n_slots; slot++) {
    n_done += done[slot] = add_slot (&planner, slot);
    if (!gst_gpu_plan_check_size (request, plan->words->len + planner.n_filled, error))
      return FALSE;
  }
  GST_DEBUG ("%d of %d slots of %s as regions, whose filters the device makes", n_done, n_slots,
      request->destination->format->name);
  GST_DEBUG ("%u of their jobs tiled, and %u general, whose input is not aligned integers or has "
             "too many taps for a tile",
      planner.n_regions - planner.n_untiled, planner.n_untiled);

  plan->n_filled_words = planner.n_filled;
  if (n_done < n_slots && !gst_gpu_plan_add_tasks (plan, request, done, error))
    return FALSE;
  if (n_done > 0)
    finish_plan (&planner);
  return TRUE;
}
