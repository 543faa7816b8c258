/* Plans a transform of integer samples for a CPU.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "serial.h"

#include "base/debug.h"
#include "paths.h"

#include <string.h>

/* More vertical taps would cost a plain sum its accuracy. */
#define MOST_TAPS 256

extern const GstGpuProgramSource gst_gpu_program_transform_serial;

/* For one source, for several, and for any number with the non-linear colour stage. */
static const GstGpuKernelInfo kernels[] = {
  { &gst_gpu_program_transform_serial, "transform_serial", { 1, 1 } },
  { &gst_gpu_program_transform_serial, "transform_serial_batch", { 1, 1 } },
  { &gst_gpu_program_transform_serial, "transform_serial_batch", { 1, 1 }, 1 },
};

static gboolean
has_integers (const GstGpuPlanRequest *request)
{
  for (gint i = 0; i < gst_gpu_plan_count_pictures (request); i++) {
    const GstGpuFormat *format = request->sources[gst_gpu_plan_get_slot (request, i)].info.format;

    if (format && format->type != GST_GPU_DATA_TYPE_UINT8 &&
        format->type != GST_GPU_DATA_TYPE_UINT16)
      return FALSE;
  }
  return TRUE;
}

/* The luma of a band lies in the same rows as its chroma. */
static gint
get_band (const GstGpuPicture *picture, const GstGpuFormat *to, gint index)
{
  const GstGpuComponent *chroma = &to->components[1];

  return GPU_LANES << (index > 0                ? 0
                 : picture->placement.transpose ? chroma->sub_x
                                                : chroma->sub_y);
}

/* Whether a word of a job that goes by single rows is bytes of one source pixel, as they are. */
static gboolean
only_moves (const GpuSerialJob *serial, const GpuSerialWord *word)
{
  const GpuSerialTerm *terms = &serial->terms[word->terms.first];

  if (word->terms.count == 0 || word->address.x_step != word->size)
    return FALSE;

  const GpuSerialInput *first = &serial->inputs[terms[0].inputs[0]];
  gint step = first->address.x_step;
  for (gint t = 0; t < word->terms.count; t++) {
    const GpuSerialInput *input = &serial->inputs[terms[t].inputs[0]];

    if (terms[t].n_factors > 0 || input->pattern != GPU_PATTERN_COPY ||
        input->address.offset - input->place != first->address.offset - first->place ||
        input->address.x_step != step || input->address.y_step != first->address.y_step)
      return FALSE;
  }
  return step == 4 || (step < 3 && word->size != 3);
}

/* Appends one of the picture's jobs to the plan's words and returns its index, or -1. */
static gint
add_job (const GstGpuJobMaker *maker, const GstGpuPicture *picture, gint index)
{
  GArray *words = maker->words;
  const GstGpuJob *job = &picture->jobs[index];
  const GpuJob *params = &job->params;
  const GstGpuFormat *from = picture->source->info.format, *to = maker->destination->format;
  GstGpuMethod method = maker->options->method;
  GpuSerialJob serial = {
    .width = params->width,
    .height = params->height,
    .left = params->left,
    .top = params->top,
    .right = params->right,
    .bottom = params->bottom,
    .band = get_band (picture, to, index),
    .turned = picture->placement.transpose,
    .capacity = (gpu_long) picture->source->capacity,
    .sample_mask = params->input_type.type == GPU_UINT8
        ? 0xff
        : 0xffffu >> params->input_type.shift << params->input_type.shift,
    .tone = picture->tone,
  };
  gint mask = gst_gpu_serial_job_set_outputs (&serial, params, from, to,
      method == GST_GPU_METHOD_BICUBIC || method == GST_GPU_METHOD_LANCZOS);

  if (job->most_taps[1] > MOST_TAPS ||
      !gst_gpu_serial_job_set_inputs (&serial, job, from, mask, words))
    return -1;
  serial.moves = serial.by_rows && job->most_taps[1] == 1;
  for (gint i = 0; i < serial.n_words; i++)
    serial.moves = serial.moves && only_moves (&serial, &serial.words[i]);
  GST_DEBUG ("slot %d: components %#x from %#x, up to %dx%d taps, %s in tiles of %dx%d",
      picture->slot, params->output_mask, mask, job->most_taps[0], job->most_taps[1],
      serial.moves ? "moved" : "filtered", serial.tile_width, serial.by_rows ? 1 : GPU_LANES);

  gint place = gst_gpu_words_append (words, sizeof serial);
  memcpy (GST_GPU_WORDS_AT (words, void, place), &serial, sizeof serial);
  return place;
}

/* The launch that takes the next picture, which is at that word, with its slot as the last. */
static GstGpuPlanLaunch *
join_launch (GArray *launches, gint slot, gint place)
{
  GstGpuPlanLaunch *launch =
      launches->len ? &g_array_index (launches, GstGpuPlanLaunch, launches->len - 1) : NULL;
  gboolean new_source = !launch || launch->sources[launch->n_sources - 1] != slot;

  if (!launch || (new_source && launch->n_sources == GPU_MAX_SOURCES)) {
    GstGpuPlanLaunch next = {
      .groups = { 1, 1 }, .argument = { place }, .argument_size = sizeof place
    };

    g_array_append_val (launches, next);
    launch = &g_array_index (launches, GstGpuPlanLaunch, launches->len - 1);
  }
  if (new_source)
    launch->sources[launch->n_sources++] = slot;
  launch->groups[2]++;
  return launch;
}

/* Two pieces would then write the same word. */
static gboolean
splits_words (const GstGpuImageInfo *out, const GstGpuPicture *picture)
{
  const GstGpuComponent *components = out->format->components;

  return picture->placement.skipped[0] && components[0].plane == components[1].plane;
}

static const gchar *
add_pictures (GstGpuPlan *plan, const GstGpuPlanRequest *request)
{
  gint count = gst_gpu_plan_count_pictures (request);
  gint first = gst_gpu_words_append (plan->words, count * sizeof (GpuSerialPicture));
  g_auto (GstGpuJobMaker) maker;

  gst_gpu_job_maker_init (&maker, request->options, request->destination, plan->words);
  for (gint index = 0; index < count; index++) {
    gint place = first + index * (gint) (sizeof (GpuSerialPicture) / sizeof (gint32));
    GstGpuPicture picture;

    gst_gpu_plan_describe_picture (request, &maker, index, &picture);

    GstGpuPlanLaunch *launch = join_launch (plan->launches, picture.slot, place);
    if (splits_words (maker.destination, &picture))
      return "pieces meet within a packed pixel's chroma";
    if (picture.premultiplies)
      return "colours are weighed by alpha";
    if (picture.tone.from && picture.source->info.format->model == GST_GPU_COLOR_MODEL_GRAY)
      return "the colour space of grey changes";
    launch->always_batch |= picture.tone.from != 0;
    launch->kernel = &kernels[launch->always_batch ? 2 : launch->n_sources > 1];

    GpuSerialPicture entry = { (gint) launch->n_sources - 1, picture.n_jobs };
    for (gint i = 0; i < picture.n_jobs; i++) {
      if ((entry.jobs[i] = add_job (&maker, &picture, i)) < 0)
        return "too many taps";
    }
    memcpy (GST_GPU_WORDS_AT (plan->words, void, place), &entry, sizeof entry);
    launch->groups[0] = MAX (launch->groups[0],
        gst_gpu_count_groups (
            picture.jobs[0].params.height, get_band (&picture, maker.destination->format, 0)));
    if (plan->words->len * sizeof (gint32) >> 20 >= GST_GPU_MOST_PLAN_MIB)
      return "the filters take too much memory";
  }
  return NULL;
}

const gchar *
gst_gpu_plan_try_serial (GstGpuPlan *plan, const GstGpuPlanRequest *request)
{
  const gchar *reason =
      has_integers (request) ? add_pictures (plan, request) : "the input is not unsigned integers";

  if (reason) {
    g_array_set_size (plan->words, 0);
    g_array_set_size (plan->launches, 0);
  }
  return reason;
}
