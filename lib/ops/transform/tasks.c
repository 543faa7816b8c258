/* Gives each job to the tiled or the general kernel, and groups them into launches.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tasks.h"

#include "base/debug.h"
#include "job.h"
#include "tiles.h"

#include <math.h>
#include <string.h>

/* The general kernel takes two passes once a sample has more taps than this on both axes. */
#define MOST_TAPS_IN_ONE_PASS 16

extern const GstGpuProgramSource gst_gpu_program_transform_general;
extern const GstGpuProgramSource gst_gpu_program_transform_tiled;

/* For one source, and for several. */
#define KERNELS(program, name, width, height, variant) \
  { \
    { &gst_gpu_program_transform_##program, name, { width, height }, variant }, \
        { &gst_gpu_program_transform_##program, name "_batch", { width, height }, variant }, \
  }

static const GstGpuKernelInfo kernels[][2] = {
  [GST_GPU_GENERAL] =
      KERNELS (general, "transform_general", GPU_GENERAL_WIDTH, GPU_GENERAL_HEIGHT, 0),
  [GST_GPU_TILED8] = KERNELS (tiled, "transform_tiled8", GPU_TILE_LANES, GPU_TILE_WARPS, 1),
  [GST_GPU_TILED16] = KERNELS (tiled, "transform_tiled16", GPU_TILE_LANES, GPU_TILE_WARPS, 2),
};

typedef struct
{
  GpuJob job;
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
gst_gpu_get_tiled_kernel (const GpuJob *job)
{
  return GST_GPU_TILED8 + (job->input_type.type == GPU_UINT16);
}

const GstGpuKernelInfo *
gst_gpu_get_task_kernel (GstGpuTaskKernel kernel, gboolean several_sources)
{
  return &kernels[kernel][several_sources];
}

gboolean
gst_gpu_plan_check_size (const GstGpuPlanRequest *request, gsize n_words, GError **error)
{
  return n_words * sizeof (gint32) >> 20 < GST_GPU_MOST_PLAN_MIB ||
      gst_gpu_refuse (error, "the filters of a batch of %d take over %d MiB; use a smaller batch",
          request->destination->batch, GST_GPU_MOST_PLAN_MIB);
}

static void
append_task (Planner *planner, Task *task)
{
  gboolean tiled = task->kernel != GST_GPU_GENERAL;

  task->groups[0] =
      gst_gpu_count_groups (task->job.width, tiled ? task->job.tile_width : GPU_GENERAL_WIDTH);
  task->groups[1] =
      gst_gpu_count_groups (task->job.height, tiled ? task->job.tile_height : GPU_GENERAL_HEIGHT);
  g_array_append_val (planner->tasks, *task);
}

/* A launch gives every job the groups of its largest. If the last two tasks are a tiled luma and
 * its chroma, cuts the luma into parts of the chroma's size, so that few groups find nothing to do.
 */
static void
even_out (GArray *tasks)
{
  Task luma = g_array_index (tasks, Task, tasks->len - 2), part = luma;
  const Task *chroma = &g_array_index (tasks, Task, tasks->len - 1);

  if (luma.kernel == GST_GPU_GENERAL || luma.kernel != chroma->kernel)
    return;
  memcpy (part.groups, chroma->groups, sizeof part.groups);
  g_array_remove_index (tasks, tasks->len - 2);
  for (guint y = 0; y < luma.groups[1]; y += part.groups[1]) {
    for (guint x = 0; x < luma.groups[0]; x += part.groups[0]) {
      part.job.first_tile[0] = (gint) x;
      part.job.first_tile[1] = (gint) y;
      g_array_append_val (tasks, part);
    }
  }
}

/* Adds a task that filters `input` vertically into the scratch buffer, and points `input` there. */
static void
add_first_pass (Planner *planner, const Task *second, GpuInput *input, GstGpuRange columns)
{
  const GpuSampleType floats = { GPU_FLOAT32 };
  gint height = input->y.length;
  GpuAddress scratch = { (gpu_long) planner->plan->scratch_size, sizeof (gfloat),
    columns.size * (gint) sizeof (gfloat) };
  Task first = {
    .slot = second->slot,
    .to_scratch = TRUE,
    .job = {
      .width = columns.size, .right = columns.size, .height = height, .bottom = height,
      .input_mask = 1, .output_mask = 1,
      .input_type = second->job.input_type, .output_type = floats,
      .color = { .before = { { 1 } }, .after = { { 1 } }, .least = -INFINITY, .greatest = INFINITY },
      .inputs = { { input->address, gst_gpu_job_maker_get_identity (planner->maker, columns.size), input->y } },
      .outputs = { scratch },
    },
  };

  first.job.inputs[0].address.offset += (gpu_long) columns.start * input->address.x_step;
  append_task (planner, &first);
  planner->plan->scratch_size += (gsize) scratch.y_step * height;

  input->address = scratch;
  input->address.offset -= (gpu_long) columns.start * scratch.x_step;
  input->y = gst_gpu_job_maker_get_identity (planner->maker, height);
}

/* Returns why the tiled kernels cannot serve the job, or NULL once it has its tiles. */
static const gchar *
make_tiles (Planner *planner, const GstGpuPicture *picture, const GstGpuJob *job, Task *task)
{
  if (planner->request->forced == GST_GPU_FORCE_GENERAL)
    return "as GST_GPU_KERNELS asks";
  if (planner->request->for_cpu)
    return "tiles do not suit a CPU";
  if (!gst_gpu_tiles_take_taps (job->most_taps[1]))
    return "too many taps for tiles";
  if (!gst_gpu_job_make_tiles (
          &task->job, picture->source, job->vertical_taps, planner->plan->words))
    return "the input is not aligned integers, or no tile fits";
  task->kernel = gst_gpu_get_tiled_kernel (&task->job);
  return NULL;
}

static void
add_task (Planner *planner, const GstGpuPicture *picture, const GstGpuJob *job)
{
  const GstGpuFormat *from = picture->source->info.format;
  Task task = { job->params, GST_GPU_GENERAL, picture->slot };
  GpuJob *params = &task.job;
  const gchar *reason = make_tiles (planner, picture, job, &task);

  if (reason && MIN (job->most_taps[0], job->most_taps[1]) > MOST_TAPS_IN_ONE_PASS) {
    for (gint c = 0; c < 4; c++) {
      if (params->input_mask & (1 << c))
        add_first_pass (planner, &task, &params->inputs[c], job->columns[c]);
    }
    params->input_type = (GpuSampleType){ GPU_FLOAT32 };
    task.slot = GST_GPU_SCRATCH;
  }
  append_task (planner, &task);

  GST_DEBUG ("slot %d: components %#x of %s from %#x of %s, %dx%d with the picture in %d,%d to "
             "%d,%d, up to %dx%d taps, %s%s",
      picture->slot, params->output_mask, planner->request->destination->format->name,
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

  if ((launch->kernel != &kernels[task->kernel][launch->n_sources > 1]) ||
      launch->to_scratch != task->to_scratch ||
      launch->groups[2] == GST_GPU_MOST_JOBS_IN_A_LAUNCH ||
      (new_source && launch->n_sources == GPU_MAX_SOURCES))
    return FALSE;

  if (new_source)
    launch->sources[launch->n_sources++] = task->slot;
  launch->kernel = &kernels[task->kernel][launch->n_sources > 1];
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
      GstGpuPlanLaunch next = { .kernel = kernels[task->kernel],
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
  for (gint slot = 0; slot < destination->batch; slot++) {
    GstGpuPicture picture;

    if (done && done[slot])
      continue;
    gst_gpu_job_maker_describe (&maker, &request->sources[slot], slot, &picture);
    for (gint i = 0; i < picture.n_jobs; i++)
      add_task (&planner, &picture, &picture.jobs[i]);
    if (picture.n_jobs > 1)
      even_out (tasks);
    if (!gst_gpu_plan_check_size (request, plan->words->len + plan->n_filled_words, error))
      return FALSE;
  }
  add_launches (plan, tasks);
  return TRUE;
}
