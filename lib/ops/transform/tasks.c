/* Gives each job to the tiled or the general kernel, and groups them into launches.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tasks.h"

#include "base/debug.h"
#include "ops/color.h"
#include "tiles.h"

#include <math.h>
#include <string.h>

/* The general kernel takes two passes once a sample has more taps than this on both axes. */
#define MOST_TAPS_IN_ONE_PASS 16
/* One more job costs about as much as this many groups that find nothing to do. */
#define GROUPS_WORTH_A_JOB 16
#define SQUARES_TRIED 7
#define TASKS_TRIED 16

extern const GstGpuProgramSource gst_gpu_program_transform_general;
extern const GstGpuProgramSource gst_gpu_program_transform_tiled;

/* For one source, and for several. */
#define KERNELS(program, name, width, height, variant) \
  { \
    { &gst_gpu_program_transform_##program, name, { width, height }, variant }, \
        { &gst_gpu_program_transform_##program, name "_batch", { width, height }, variant }, \
  }

static const GstGpuKernelInfo kernels[GST_GPU_TONED][2] = {
  [GST_GPU_GENERAL] =
      KERNELS (general, "transform_general", GPU_GENERAL_WIDTH, GPU_GENERAL_HEIGHT, 0),
  [GST_GPU_TILED8] = KERNELS (tiled, "transform_tiled8", GPU_TILE_LANES, GPU_TILE_WARPS, 1),
  [GST_GPU_TILED16] = KERNELS (tiled, "transform_tiled16", GPU_TILE_LANES, GPU_TILE_WARPS, 2),
};

/* One of each serves any number of sources, which saves more in building than it costs a launch. */
static const GstGpuKernelInfo toned_kernels[GST_GPU_TONED] = {
  { &gst_gpu_program_transform_general, "transform_general_toned",
      { GPU_GENERAL_WIDTH, GPU_GENERAL_HEIGHT }, 1 },
  { &gst_gpu_program_transform_tiled, "transform_tiled8_toned", { GPU_TILE_LANES, GPU_TILE_WARPS },
      3 },
  { &gst_gpu_program_transform_tiled, "transform_tiled16_toned", { GPU_TILE_LANES, GPU_TILE_WARPS },
      4 },
};

typedef struct
{
  GpuJob job;
  gboolean tiled;
  GstGpuTaskKernel kernel;
  gint slot;
  gboolean to_scratch;
  guint groups[2];
} Task;

typedef struct
{
  const GstGpuPlanRequest *request;
  GstGpuPlan *plan;
  GstGpuJobMaker *maker;
  GArray *tasks;
} Planner;

GstGpuTaskKernel
gst_gpu_get_task_kernel (const GpuJob *job, gboolean tiled)
{
  return (tiled ? GST_GPU_TILED8 + (job->input_type.type == GPU_UINT16) : GST_GPU_GENERAL) +
      (job->tone || job->weighing ? GST_GPU_TONED : 0);
}

static const GstGpuKernelInfo *
find_kernel (GstGpuTaskKernel kernel, guint n_sources)
{
  return kernel >= GST_GPU_TONED ? &toned_kernels[kernel - GST_GPU_TONED]
                                 : &kernels[kernel][n_sources > 1];
}

void
gst_gpu_launch_set_task_kernel (GstGpuPlanLaunch *launch, GstGpuTaskKernel kernel)
{
  launch->kernel = find_kernel (kernel, launch->n_sources);
  launch->always_batch = kernel >= GST_GPU_TONED;
}

/* Returns the word at which the bytes went, which is never 0. */
static gint
append_stage (GArray *words, gconstpointer bytes, gsize size)
{
  if (words->len == 0)
    gst_gpu_words_append (words, GPU_CHUNK);

  gint index = gst_gpu_words_append (words, size);
  memcpy (GST_GPU_WORDS_AT (words, void, index), bytes, size);
  return index;
}

void
gst_gpu_job_add_tone (GpuJob *job, const GstGpuPicture *picture, GArray *words)
{
  if (picture->tone.from)
    job->tone = append_stage (words, &picture->tone, sizeof picture->tone);
}

gboolean
gst_gpu_plan_check_size (const GstGpuPlanRequest *request, gsize n_words, GError **error)
{
  if (n_words * sizeof (gint32) >> 20 < GST_GPU_MOST_PLAN_MIB)
    return TRUE;
  if (request->pieces)
    return gst_gpu_refuse (error,
        "the filters of %d visible parts take over %d MiB; let fewer pictures overlap",
        request->n_pieces, GST_GPU_MOST_PLAN_MIB);
  return gst_gpu_refuse (error,
      "the filters of a batch of %d take over %d MiB; use a smaller batch",
      request->destination->batch, GST_GPU_MOST_PLAN_MIB);
}

static void
append_task (Planner *planner, Task *task)
{
  gboolean tiled = task->tiled;

  task->kernel = gst_gpu_get_task_kernel (&task->job, tiled);
  task->groups[0] =
      gst_gpu_count_groups (task->job.width, tiled ? task->job.tile_width : GPU_GENERAL_WIDTH);
  task->groups[1] =
      gst_gpu_count_groups (task->job.height, tiled ? task->job.tile_height : GPU_GENERAL_HEIGHT);
  g_array_append_val (planner->tasks, *task);
}

/* Appends the task as parts of that many groups. */
static void
append_parts (GArray *tasks, const Task *whole, const guint groups[2])
{
  Task part = *whole;

  for (guint y = 0; y < whole->groups[1]; y += groups[1]) {
    for (guint x = 0; x < whole->groups[0]; x += groups[0]) {
      part.job.first_tile[0] = (gint) x;
      part.job.first_tile[1] = (gint) y;
      part.groups[0] = MIN (groups[0], whole->groups[0] - x);
      part.groups[1] = MIN (groups[1], whole->groups[1] - y);
      g_array_append_val (tasks, part);
    }
  }
}

/* A launch gives every job the groups of its largest. If the last two tasks are a tiled luma and
 * its chroma, cuts the luma into parts of the chroma's size, so that few groups find nothing to do.
 */
static void
even_out (GArray *tasks)
{
  Task luma = g_array_index (tasks, Task, tasks->len - 2);
  const Task *chroma = &g_array_index (tasks, Task, tasks->len - 1);
  const guint groups[2] = { chroma->groups[0], chroma->groups[1] };

  if (!luma.tiled || luma.kernel != chroma->kernel)
    return;
  g_array_remove_index (tasks, tasks->len - 2);
  append_parts (tasks, &luma, groups);
}

/* What it costs, in groups, to run all tasks as parts of that many. */
static gdouble
get_cost (const GArray *tasks, const guint groups[2])
{
  gdouble parts = 0;

  for (guint i = 0; i < tasks->len; i++) {
    const guint *whole = g_array_index (tasks, Task, i).groups;

    parts += (gdouble) gst_gpu_count_groups ((gint) whole[0], (gint) groups[0]) *
        gst_gpu_count_groups ((gint) whole[1], (gint) groups[1]);
  }
  return parts * ((gdouble) groups[0] * groups[1] + GROUPS_WORTH_A_JOB);
}

/* The same for tasks of any sizes. Their parts are like one of the first tasks, or else square. */
static GArray *
even_out_all (const GArray *tasks)
{
  GArray *parts = g_array_new (FALSE, FALSE, sizeof (Task));
  gdouble least = INFINITY;
  guint best[2] = { 1, 1 };

  for (guint i = 0; i < SQUARES_TRIED + MIN (tasks->len, TASKS_TRIED); i++) {
    guint groups[2] = { 2U << (i % SQUARES_TRIED), 2U << (i % SQUARES_TRIED) };

    if (i >= SQUARES_TRIED)
      memcpy (groups, g_array_index (tasks, Task, i - SQUARES_TRIED).groups, sizeof groups);

    gdouble cost = get_cost (tasks, groups);
    if (cost < least) {
      least = cost;
      memcpy (best, groups, sizeof best);
    }
  }
  for (guint i = 0; i < tasks->len; i++)
    append_parts (parts, &g_array_index (tasks, Task, i), best);
  return parts;
}

/* Adds a task that filters `input` vertically into the scratch buffer, and points `input` there.
 * `weighing`, if any, has the input's grid first. */
static void
add_first_pass (Planner *planner, const Task *second, GpuInput *input, GstGpuRange columns,
    GpuWeighing *weighing)
{
  const GpuSampleType floats = { GPU_FLOAT32 };
  gint height = input->y.length, step = (weighing ? 2 : 1) * (gint) sizeof (gfloat);
  GpuAddress scratch = { (gpu_long) planner->plan->scratch_size, step, columns.size * step };
  Task first = {
    .slot = second->slot,
    .to_scratch = TRUE,
    .job = {
      .width = columns.size, .right = columns.size, .height = height, .bottom = height,
      .input_mask = 1, .output_mask = 1,
      .input_type = second->job.input_type, .output_type = floats,
      .color = { .before = { { 1 }, { 0, 1 } }, .after = { { 1 }, { 0, 1 } }, .least = -INFINITY, .greatest = INFINITY },
      .inputs = { { input->address, gst_gpu_job_maker_get_identity (planner->maker, columns.size), input->y } },
      .outputs = { scratch },
    },
  };

  first.job.inputs[0].address.offset += (gpu_long) columns.start * input->address.x_step;
  if (weighing) {
    weighing->makes_pairs = TRUE;
    weighing->grids[0].first[0] = columns.start;
    first.job.weighing = append_stage (planner->plan->words, weighing, sizeof *weighing);
    first.job.output_mask = 0x3;
    first.job.outputs[1] = scratch;
    first.job.outputs[1].offset += sizeof (gfloat);
  }
  append_task (planner, &first);
  planner->plan->scratch_size += (gsize) scratch.y_step * height;

  input->address = scratch;
  input->address.offset -= (gpu_long) columns.start * scratch.x_step;
  input->y = gst_gpu_job_maker_get_identity (planner->maker, height);
}

static gboolean
has_whole_pixels (const GstGpuFormat *format)
{
  return format->n_planes == 1 &&
      format->components[0].step == 4 * gst_gpu_format_get_sample_size (format);
}

/* Returns why the tiled kernels cannot serve the job, or NULL once it has its tiles. */
static const gchar *
make_tiles (Planner *planner, const GstGpuPicture *picture, const GstGpuJob *job, Task *task)
{
  if (planner->request->forced == GST_GPU_FORCE_GENERAL)
    return GST_GPU_GENERAL_IS_FORCED;
  if (planner->request->for_cpu)
    return "tiles do not suit a CPU";
  if (gst_gpu_plan_is_for_small_device (planner->request))
    return GST_GPU_DEVICE_IS_SMALL;
  if (picture->premultiplies && !has_whole_pixels (picture->source->info.format))
    return "colours are weighed by alpha that lies apart from them";
  if (!gst_gpu_tiles_take_taps (job->most_taps[1]))
    return "too many taps for tiles";
  if (!gst_gpu_job_make_tiles (
          &task->job, picture->source, job->vertical_taps, planner->plan->words))
    return "the input is not aligned integers, or no tile fits";
  task->tiled = TRUE;
  return NULL;
}

/* Whether two passes are quicker than one, and one buffer can hold what lies between them. */
static gboolean
takes_two_passes (const Planner *planner, const GstGpuPicture *picture, const GstGpuJob *job)
{
  guint64 size = planner->plan->scratch_size;

  for (gint c = 0; c < 4; c++) {
    if (job->params.input_mask & (1 << c))
      size += (guint64) job->columns[c].size * job->params.inputs[c].y.length *
          (picture->premultiplies ? 2 : 1) * sizeof (gfloat);
  }
  return MIN (job->most_taps[0], job->most_taps[1]) > MOST_TAPS_IN_ONE_PASS &&
      size <= planner->request->device->largest_allocation;
}

static void
add_task (Planner *planner, const GstGpuPicture *picture, const GstGpuJob *job)
{
  const GstGpuFormat *from = picture->source->info.format;
  Task task = { job->params, .slot = picture->slot };
  GpuJob *params = &task.job;
  const gchar *reason = make_tiles (planner, picture, job, &task);
  GpuWeighing weighing = { 0 };

  if (picture->premultiplies)
    weighing = gst_gpu_plan_weighing (&picture->source->info, 0, 0);
  if (reason && takes_two_passes (planner, picture, job)) {
    for (gint c = 0; c < 4; c++) {
      GpuWeighing own = weighing;

      own.grids[0] = weighing.grids[c > 0];
      if (params->input_mask & (1 << c))
        add_first_pass (planner, &task, &params->inputs[c], job->columns[c],
            picture->premultiplies && c != GST_GPU_ALPHA ? &own : NULL);
    }
    weighing.takes_pairs = TRUE;
    params->input_type = (GpuSampleType){ GPU_FLOAT32 };
    task.slot = GST_GPU_SCRATCH;
  }
  if (picture->premultiplies)
    params->weighing = append_stage (planner->plan->words, &weighing, sizeof weighing);
  gst_gpu_job_add_tone (params, picture, planner->plan->words);
  append_task (planner, &task);

  GST_DEBUG ("slot %d: components %#x of %s from %#x of %s, %dx%d with the picture in %d,%d to "
             "%d,%d, up to %dx%d taps, %s%s",
      picture->slot, params->output_mask, planner->maker->destination->format->name,
      params->input_mask, from ? from->name : "nothing", params->width, params->height,
      params->left, params->top, params->right, params->bottom, job->most_taps[0],
      job->most_taps[1], reason ? reason : "",
      !reason                            ? "tiled"
          : task.slot == GST_GPU_SCRATCH ? ": two passes"
                                         : ": general");
}

/* Adds the task to the launch, unless it needs another kernel or the launch is full. */
static gboolean
join_launch (GstGpuPlanLaunch *launch, Task *task)
{
  gboolean new_source =
      launch->n_sources == 0 || launch->sources[launch->n_sources - 1] != task->slot;

  if (launch->kernel != find_kernel (task->kernel, launch->n_sources) ||
      launch->to_scratch != task->to_scratch ||
      launch->groups[2] == GST_GPU_MOST_JOBS_IN_A_LAUNCH ||
      (new_source && launch->n_sources == GPU_MAX_SOURCES))
    return FALSE;

  if (new_source)
    launch->sources[launch->n_sources++] = task->slot;
  gst_gpu_launch_set_task_kernel (launch, task->kernel);
  task->job.source = (gint) launch->n_sources - 1;
  launch->groups[0] = MAX (launch->groups[0], task->groups[0]);
  launch->groups[1] = MAX (launch->groups[1], task->groups[1]);
  launch->groups[2]++;
  return TRUE;
}

/* First passes come first, and then the tasks of each kernel together. */
static gint
compare_tasks (gconstpointer a, gconstpointer b)
{
  const Task *first = a, *second = b;

  if (first->to_scratch != second->to_scratch)
    return second->to_scratch - first->to_scratch;
  return (gint) first->kernel - (gint) second->kernel;
}

static void
add_launches (GstGpuPlan *plan, GArray *tasks)
{
  GstGpuPlanLaunch *launch = NULL;

  g_array_sort (tasks, compare_tasks);
  for (guint i = 0; i < tasks->len; i++) {
    Task *task = &g_array_index (tasks, Task, i);
    gint index = gst_gpu_words_append (plan->words, sizeof (GpuJob));

    if (!launch || !join_launch (launch, task)) {
      GstGpuPlanLaunch next = { .kernel = find_kernel (task->kernel, 0),
        .to_scratch = task->to_scratch,
        .argument = { index },
        .argument_size = sizeof index };

      g_array_append_val (plan->launches, next);
      launch = &g_array_index (plan->launches, GstGpuPlanLaunch, plan->launches->len - 1);
      join_launch (launch, task);
    }
    memcpy (GST_GPU_WORDS_AT (plan->words, void, index), &task->job, sizeof (GpuJob));
  }
}

gboolean
gst_gpu_plan_add_tasks (
    GstGpuPlan *plan, const GstGpuPlanRequest *request, const gboolean *done, GError **error)
{
  const GstGpuImageInfo *destination = request->destination;
  g_autoptr (GArray) tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  g_auto (GstGpuJobMaker) maker;
  Planner planner = { request, plan, &maker, tasks };

  gst_gpu_job_maker_init (&maker, request->options, destination, plan->words);
  for (gint index = 0; index < gst_gpu_plan_count_pictures (request); index++) {
    GstGpuPicture picture;

    if (done && done[index])
      continue;
    gst_gpu_plan_describe_picture (request, &maker, index, &picture);
    for (gint i = 0; i < picture.n_jobs; i++)
      add_task (&planner, &picture, &picture.jobs[i]);
    if (picture.n_jobs > 1 && !request->pieces)
      even_out (tasks);

    /* A batch bounds its jobs, but nothing else bounds those of pieces. */
    gsize job_words = request->pieces ? tasks->len * sizeof (GpuJob) / sizeof (gint32) : 0;
    if (!gst_gpu_plan_check_size (
            request, plan->words->len + plan->n_filled_words + job_words, error))
      return FALSE;
  }

  g_autoptr (GArray) parts = request->pieces ? even_out_all (tasks) : g_array_ref (tasks);
  add_launches (plan, parts);
  return TRUE;
}
