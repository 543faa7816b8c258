/* Turns a transform into jobs, chooses a kernel for each, and groups them into launches.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "plan.h"

#include "conversion.h"
#include "base/debug.h"
#include "core/program.h"
#include "ops/color.h"
#include "tiles.h"

#include <math.h>
#include <string.h>

/* The general kernel takes two passes once a sample has more taps than this on both axes. */
#define MOST_TAPS_IN_ONE_PASS 16
/* More vertical taps would cost the tiled kernel its accuracy and most of its parallelism. */
#define MOST_TILED_TAPS 256
#define SECOND_AND_THIRD 0x6
#define MOST_JOBS_IN_A_LAUNCH G_MAXUINT16
/* Only the latest filters are searched for one to share, or a batch's cost would be quadratic. */
#define MOST_SHARED_FILTERS 256
/* One picture adds far less than this, so that a word's index always fits a gint. */
#define MOST_PLAN_MIB 256

/* For a GPU and a CPU, and for 8 and 16 bits. */
static const GstGpuTransformKernel tiled_kernels[2][2] = {
  { GST_GPU_KERNEL_TILED8, GST_GPU_KERNEL_TILED16 },
  { GST_GPU_KERNEL_SERIAL8, GST_GPU_KERNEL_SERIAL16 },
};

typedef struct
{
  GpuJob job;
  GstGpuTransformKernel kernel;
  gint slot;
  gboolean to_scratch;
  guint groups[2];
} Task;

typedef struct
{
  GstGpuAxisFilter filter;
  GstGpuFilterTable table;
} KnownFilter;

typedef struct
{
  const GstGpuTransformOptions *options;
  const GstGpuImageInfo *destination;
  gboolean general_only;
  gboolean for_cpu;
  GstGpuPlan *plan;
  GArray *tasks;
  GArray *known_filters;
} Planner;

/* One slot's source and where it goes. */
typedef struct
{
  gint slot;
  const GstGpuImageInfo *source;
  GstGpuPlacement placement;
} Picture;

static GstGpuFilterTable
get_table (Planner *planner, const GstGpuAxisFilter *filter)
{
  guint count = planner->known_filters->len;

  for (guint i = count - MIN (count, MOST_SHARED_FILTERS); i < count; i++) {
    const KnownFilter *known = &g_array_index (planner->known_filters, KnownFilter, i);

    if (memcmp (&known->filter, filter, sizeof *filter) == 0)
      return known->table;
  }

  KnownFilter known = { *filter, gst_gpu_axis_filter_write (filter, planner->plan->words) };
  g_array_append_val (planner->known_filters, known);
  return known.table;
}

static GpuAxis
get_identity (Planner *planner, gint length)
{
  GstGpuRange all = { 0, length };
  GstGpuAxisFilter filter = { GST_GPU_METHOD_NEAREST, .crop = all, .picture = all,
    .input_length = length, .samples = all };

  return get_table (planner, &filter).axis;
}

static gint
count_samples (const GstGpuImageInfo *info, gint component, gint axis)
{
  return GST_VIDEO_SUB_SCALE (
      gst_gpu_get_siting (info, component, axis).sub, axis == 0 ? info->width : info->height);
}

/* The samples of an output component, on the destination's `axis`, whose first pixel is picture. */
static GstGpuRange
find_shown (const GstGpuImageInfo *out, const Picture *picture, gint component, gint axis)
{
  GstGpuRange pixels =
      gst_gpu_range_clip (picture->placement.picture[axis], axis == 0 ? out->width : out->height);
  gint sub = gst_gpu_get_siting (out, component, axis).sub,
       start = GST_VIDEO_SUB_SCALE (sub, pixels.start);

  return (GstGpuRange){ start, GST_VIDEO_SUB_SCALE (sub, pixels.start + pixels.size) - start };
}

/* The filter from an input component to the sites of an output component, on the source's `axis`.
 */
static GstGpuFilterTable
get_filter (Planner *planner, const Picture *picture, gint input, gint output, gint axis)
{
  const GstGpuPlacement *placement = &picture->placement;
  gint out_axis = axis ^ placement->transpose;
  gboolean same_size = placement->crop[0].size == placement->picture[placement->transpose].size &&
      placement->crop[1].size == placement->picture[!placement->transpose].size;
  GstGpuAxisFilter filter = {
    .method = same_size ? GST_GPU_METHOD_BILINEAR : planner->options->method,
    .antialias = same_size || planner->options->antialias,
    .flip = placement->flip[out_axis],
    .fields =
        axis == 1 && picture->source->interleaved && gst_gpu_placement_keeps_fields (placement),
    .crop = placement->crop[axis],
    .picture = placement->picture[out_axis],
    .input = gst_gpu_get_siting (picture->source, input, axis),
    .output = gst_gpu_get_siting (planner->destination, output, out_axis),
    .input_length = count_samples (picture->source, input, axis),
    .samples = find_shown (planner->destination, picture, output, out_axis),
  };

  return get_table (planner, &filter);
}

/* Sets the job's size and outputs, turned into the source's orientation. `lead` is any of them. */
static void
set_outputs (GpuJob *job, const GstGpuImageInfo *out, const Picture *picture, gint lead)
{
  const GstGpuPlacement *placement = &picture->placement;
  gint length[2];
  GstGpuRange shown[2];

  for (gint axis = 0; axis < 2; axis++) {
    length[axis] = count_samples (out, lead, axis);
    shown[axis] = find_shown (out, picture, lead, axis);
    if (placement->flip[axis])
      shown[axis].start = length[axis] - shown[axis].start - shown[axis].size;
  }

  gint x = placement->transpose, y = !x;
  job->width = length[x];
  job->height = length[y];
  job->left = shown[x].start;
  job->right = shown[x].start + shown[x].size;
  job->top = shown[y].start;
  job->bottom = shown[y].start + shown[y].size;

  for (gint c = 0; c < 4; c++) {
    GpuAddress address = gst_gpu_get_address (out, c);
    gint steps[2] = { address.x_step, address.y_step };

    for (gint axis = 0; axis < 2; axis++) {
      if (placement->flip[axis]) {
        address.offset += (gpu_long) (length[axis] - 1) * steps[axis];
        steps[axis] = -steps[axis];
      }
    }
    job->outputs[c] =
        (GpuAddress){ address.offset + (gpu_long) out->size * picture->slot, steps[x], steps[y] };
  }
}

static void
append_task (Planner *planner, Task *task)
{
  gboolean tiled = task->kernel != GST_GPU_KERNEL_GENERAL;

  task->groups[0] =
      gst_gpu_count_groups (task->job.width, tiled ? task->job.tile_width : GPU_GENERAL_WIDTH);
  task->groups[1] = gst_gpu_count_groups (task->job.height, GPU_TILE_HEIGHT);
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

  if (luma.kernel == GST_GPU_KERNEL_GENERAL || luma.kernel != chroma->kernel)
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
      .inputs = { { input->address, get_identity (planner, columns.size), input->y } },
      .outputs = { scratch },
    },
  };

  first.job.inputs[0].address.offset += (gpu_long) columns.start * input->address.x_step;
  append_task (planner, &first);
  planner->plan->scratch_size += (gsize) scratch.y_step * height;

  input->address = scratch;
  input->address.offset -= (gpu_long) columns.start * scratch.x_step;
  input->y = get_identity (planner, height);
}

/* Adds the tasks that make the components in `output_mask`, which share their sites. */
static void
add_tasks (
    Planner *planner, const GstGpuPlanSource *source, const Picture *picture, gint output_mask)
{
  const GstGpuImageInfo *in = picture->source, *out = planner->destination;
  const GstGpuNormalization *normalization = &planner->options->normalization;
  gint lead = g_bit_nth_lsf (output_mask, -1), most_taps[2] = { 0, 0 };
  Task task = { .slot = picture->slot };
  GpuJob *job = &task.job;
  GstGpuRange columns[4] = { 0 };

  job->output_mask = output_mask;
  job->output_type = gst_gpu_get_sample_type (out->format);
  gst_gpu_color_from_argb (job->border, planner->options->border_color, out, normalization);
  set_outputs (job, out, picture, lead);

  if (in) {
    job->input_type = gst_gpu_get_sample_type (in->format);
    gst_gpu_color_map_init (&job->color, in, out, normalization);
    job->input_mask = gst_gpu_color_map_get_input_mask (&job->color, output_mask);
    job->input_mask |= job->input_mask & SECOND_AND_THIRD ? SECOND_AND_THIRD : 0;
  }
  for (gint c = 0; in && c < 4; c++) {
    if (job->input_mask & (1 << c)) {
      GstGpuFilterTable x = get_filter (planner, picture, c, lead, 0);
      GstGpuFilterTable y = get_filter (planner, picture, c, lead, 1);

      job->inputs[c] = (GpuInput){ gst_gpu_get_address (in, c), x.axis, y.axis };
      columns[c] = x.reach;
      most_taps[0] = MAX (most_taps[0], x.most_taps);
      most_taps[1] = MAX (most_taps[1], y.most_taps);
    }
  }

  if (!planner->general_only && most_taps[1] <= MOST_TILED_TAPS &&
      gst_gpu_job_make_tiles (job, source, planner->plan->words)) {
    task.kernel = tiled_kernels[planner->for_cpu][job->input_type.type == GPU_UINT16];
  } else if (MIN (most_taps[0], most_taps[1]) > MOST_TAPS_IN_ONE_PASS) {
    for (gint c = 0; c < 4; c++) {
      if (job->input_mask & (1 << c))
        add_first_pass (planner, &task, &job->inputs[c], columns[c]);
    }
    job->input_type = (GpuSampleType){ GPU_FLOAT32 };
    task.slot = GST_GPU_SCRATCH;
  }
  append_task (planner, &task);

  GST_DEBUG ("slot %d: components %#x of %s from %#x of %s, %dx%d with the picture in %d,%d to "
             "%d,%d, up to %dx%d taps, %s",
      picture->slot, output_mask, out->format->name, job->input_mask,
      in ? in->format->name : "nothing", job->width, job->height, job->left, job->top, job->right,
      job->bottom, most_taps[0], most_taps[1],
      task.kernel != GST_GPU_KERNEL_GENERAL ? "tiled"
          : task.slot == GST_GPU_SCRATCH    ? "two passes"
                                            : "general");
}

static void
add_picture (Planner *planner, const GstGpuPlanSource *source, gint slot)
{
  const GstGpuComponent *components = planner->destination->format->components;
  Picture picture = { .slot = slot };
  gint full = 0, subsampled = 0;

  if (source->info.format) {
    picture.source = &source->info;
    gst_gpu_placement_init (
        &picture.placement, planner->options, &source->info, &source->crop, planner->destination);
  }
  for (gint c = 0; c < 4; c++) {
    if (components[c].step)
      *(components[c].sub_x || components[c].sub_y ? &subsampled : &full) |= 1 << c;
  }

  add_tasks (planner, source, &picture, full);
  if (subsampled) {
    add_tasks (planner, source, &picture, subsampled);
    even_out (planner->tasks);
  }
}

/* Adds the task to the launch, unless it needs another kernel or the launch is full. */
static gboolean
join_launch (GstGpuPlanLaunch *launch, Task *task)
{
  gboolean new_source =
      launch->n_sources == 0 || launch->sources[launch->n_sources - 1] != task->slot;

  if (launch->kernel != task->kernel || launch->to_scratch != task->to_scratch ||
      launch->groups[2] == MOST_JOBS_IN_A_LAUNCH ||
      (new_source && launch->n_sources == GPU_MAX_SOURCES))
    return FALSE;

  if (new_source)
    launch->sources[launch->n_sources++] = task->slot;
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
      GstGpuPlanLaunch next = {
        .kernel = task->kernel, .to_scratch = task->to_scratch, .jobs = index
      };

      g_array_append_val (plan->launches, next);
      launch = &g_array_index (plan->launches, GstGpuPlanLaunch, plan->launches->len - 1);
      join_launch (launch, task);
    }
    memcpy (GST_GPU_WORDS_AT (plan->words, void, index), &task->job, sizeof (GpuJob));
  }
}

GstGpuPlan *
gst_gpu_plan_new (const GstGpuTransformOptions *options, const GstGpuPlanSource *sources,
    const GstGpuImageInfo *destination, GstGpuDeviceKind device, GError **error)
{
  /* Tests and fault finding can ask for the "general" kernel alone, or a "gpu"'s on a CPU. */
  const gchar *forced = g_getenv ("GST_GPU_KERNELS");
  g_autoptr (GArray) tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  g_autoptr (GArray) known_filters = g_array_new (FALSE, FALSE, sizeof (KnownFilter));
  g_autoptr (GstGpuPlan) plan = g_new0 (GstGpuPlan, 1);
  Planner planner = {
    .options = options,
    .destination = destination,
    .general_only = g_strcmp0 (forced, "general") == 0,
    .for_cpu = device == GST_GPU_DEVICE_KIND_CPU && g_strcmp0 (forced, "gpu") != 0,
    .plan = plan,
    .tasks = tasks,
    .known_filters = known_filters,
  };

  plan->words = g_array_new (FALSE, TRUE, sizeof (gint32));
  plan->launches = g_array_new (FALSE, FALSE, sizeof (GstGpuPlanLaunch));
  if (!planner.general_only && !planner.for_cpu &&
      gst_gpu_plan_try_conversion (plan, options, sources, destination)) {
    GST_DEBUG ("%s to %s with a 4:2:0 conversion kernel", sources->info.format->name,
        destination->format->name);
    return g_steal_pointer (&plan);
  }

  for (gint slot = 0; slot < destination->batch; slot++) {
    add_picture (&planner, &sources[slot], slot);
    if (plan->words->len * sizeof (gint32) >> 20 >= MOST_PLAN_MIB) {
      gst_gpu_refuse (error, "the filters of a batch of %d take over %d MiB; use a smaller batch",
          destination->batch, MOST_PLAN_MIB);
      return NULL;
    }
  }
  add_launches (plan, tasks);
  return g_steal_pointer (&plan);
}

void
gst_gpu_plan_free (GstGpuPlan *plan)
{
  g_array_unref (plan->words);
  g_array_unref (plan->launches);
  g_free (plan);
}
