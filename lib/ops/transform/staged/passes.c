/* Groups a picture's outputs into the staged kernel's passes, and finds what each reads.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stage.h"

#include <math.h>

typedef struct
{
  gint component;
  GpuStagedOutput params;
  /* A bit for each component that it depends on. */
  guint inputs;
  gboolean clamps;
} Output;

static gboolean
lie_alike (const GstGpuComponent *a, const GstGpuComponent *b)
{
  return a->step == b->step && a->sub_x == b->sub_x && a->sub_y == b->sub_y;
}

static const GstGpuComponent *
get_input (const GstGpuStage *stage, gint component)
{
  return &stage->request->sources->info.format->components[component];
}

static const GstGpuComponent *
get_first_input_in (const GstGpuStage *stage, gint plane)
{
  gint c = 0;

  while (get_input (stage, c)->plane != plane)
    c++;
  return get_input (stage, c);
}

/* Notes that the component's plane is read, and returns its lead. */
static gint
use_plane (GstGpuStage *stage, gint component)
{
  gint plane = get_input (stage, component)->plane, lead = stage->job.n_sources;

  for (gint s = stage->job.n_sources - 1; s >= 0; s--) {
    const GstGpuStagedSource *known = &stage->sources[s];

    if (known->index == plane)
      return known->lead;
    if (lie_alike (get_first_input_in (stage, known->index), get_first_input_in (stage, plane)))
      lead = known->lead;
  }
  stage->sources[stage->job.n_sources++] = (GstGpuStagedSource){ plane, lead };
  return lead;
}

static gint
use_track (GstGpuStage *stage, gint sites, gint component, gint taps)
{
  const GpuInput *input = &stage->picture.jobs[sites].params.inputs[component];
  GstGpuStagedTrack track = { sites, use_plane (stage, component), taps, { input->x, input->y },
    { .steps = { input->address.x_step } } };

  for (gint t = 0; t < stage->n_tracks; t++) {
    const GstGpuStagedTrack *known = &stage->tracks[t];

    if (known->sites == sites && known->lead == track.lead && known->taps == taps &&
        known->params.steps[0] == track.params.steps[0])
      return t;
  }
  stage->tracks[stage->n_tracks] = track;
  return stage->n_tracks++;
}

static gboolean
overshoots (const GstGpuStage *stage, const GpuInput *input)
{
  const GpuAxis axes[2] = { input->x, input->y };

  for (gint axis = 0; axis < 2; axis++) {
    const gfloat *weights = GST_GPU_WORDS_AT (stage->tables, gfloat, axes[axis].weights);

    for (gint i = 0; i < GPU_STAGED_MOST_TAPS * axes[axis].length; i++) {
      if (weights[i] < 0)
        return TRUE;
    }
  }
  return FALSE;
}

/* 1, 2 or 4. Only routines of four taps clamp their inputs. */
static gint
count_taps (const GstGpuStage *stage, const GpuInput *input, gboolean clamps)
{
  const GpuAxis axes[2] = { input->x, input->y };
  gint most = 1;

  for (gint axis = 0; axis < 2; axis++) {
    const GpuSpan *spans = GST_GPU_WORDS_AT (stage->tables, GpuSpan, axes[axis].spans);

    for (gint i = 0; i < axes[axis].length; i++)
      most = MAX (most, spans[i].count);
  }
  return most > 2 || (clamps && overshoots (stage, input)) ? GPU_STAGED_MOST_TAPS : most;
}

static gboolean
is_one_bit (guint mask)
{
  return mask && !(mask & (mask - 1));
}

/* Whether all components lie in one pixel of four samples. */
static gboolean
has_whole_pixels (const GstGpuFormat *format)
{
  return format->n_planes == 1 && format->components[GST_GPU_ALPHA].step;
}

/* Any of the three that is not read stands in for one that is, with a factor of 0. */
static const gchar *
read_three (GstGpuStage *stage, gint sites, guint inputs, gboolean clamps)
{
  const GpuJob *job = &stage->picture.jobs[sites].params;
  GstGpuStagedPass *pass = &stage->passes[stage->n_passes];
  GpuStagedPass *params = &stage->job.passes[stage->n_passes];

  pass->n_inputs = 3;
  for (gint k = 0; k < 3; k++) {
    pass->inputs[k] = inputs & (1U << k) ? k : g_bit_nth_msf (inputs, -1);
    use_plane (stage, pass->inputs[k]);
  }

  gint first = pass->inputs[0], second = pass->inputs[1];
  gint taps[2] = { count_taps (stage, &job->inputs[first], clamps),
    count_taps (stage, &job->inputs[second], clamps) };
  if (!lie_alike (get_input (stage, second), get_input (stage, pass->inputs[2])))
    return "the second and third components lie differently";

  if (lie_alike (get_input (stage, first), get_input (stage, second))) {
    const GstGpuFormat *format = stage->request->sources->info.format;

    /* Samples that are far apart would meet in the banks of shared memory. */
    pass->packed = taps[0] == GPU_STAGED_MOST_TAPS && has_whole_pixels (format) && format->depth;
    params->routine = pass->packed ? GPU_STAGED_PACKED (taps[0]) : GPU_STAGED_THREE (taps[0]);
    if (taps[0] == GPU_STAGED_MOST_TAPS && params->n_outputs == 2 &&
        stage->request->destination->format->depth &&
        !(clamps && overshoots (stage, &job->inputs[first])))
      params->routine = GPU_STAGED_CHROMA (pass->packed);
    pass->tracks[0] = pass->tracks[1] = use_track (stage, sites, first, taps[0]);
  } else if (clamps) {
    return "components that lie differently are clamped before they mix";
  } else if (MAX (taps[0], taps[1]) > 2 && !stage->picture.tone.from) {
    /* The rings would not fit an item's registers, so the tiled kernel is faster. */
    return "components that lie differently mix, with more than two taps";
  } else {
    params->routine = GPU_STAGED_HALVED;
    if (!stage->picture.tone.from || taps[0] != GPU_STAGED_MOST_TAPS || taps[1] != 1) {
      taps[1] = MAX (MAX (taps[0], taps[1]), 2);
      taps[0] = taps[1] == GPU_STAGED_MOST_TAPS ? taps[1] : taps[0];
      params->routine = GPU_STAGED_MIXED (taps[0]);
    }
    pass->tracks[0] = use_track (stage, sites, first, taps[0]);
    pass->tracks[1] = use_track (stage, sites, second, taps[1]);
  }
  if (clamps) {
    params->least = ldexpf (job->color.least, job->input_type.shift);
    params->greatest = ldexpf (job->color.greatest, job->input_type.shift);
  }
  return NULL;
}

static void
read_one (GstGpuStage *stage, gint sites, gint component)
{
  GstGpuStagedPass *pass = &stage->passes[stage->n_passes];
  GpuStagedPass *params = &stage->job.passes[stage->n_passes];
  gint taps = count_taps (stage, &stage->picture.jobs[sites].params.inputs[component], FALSE);

  pass->n_inputs = 1;
  pass->inputs[0] = component;
  pass->tracks[0] = pass->tracks[1] = use_track (stage, sites, component, taps);
  params->routine = GPU_STAGED_ONE (taps);
  if (component != GST_GPU_ALPHA)
    params->outputs->row[0] = params->outputs->row[component];
}

static const gchar *
add_pass (GstGpuStage *stage, gint sites, const Output *outputs, gint count)
{
  GpuStagedPass *params = &stage->job.passes[stage->n_passes];
  const gchar *reason = NULL;
  gboolean clamps = FALSE;
  guint inputs = 0;

  *params = (GpuStagedPass){ GPU_STAGED_FILL, count, .sites = (gshort) sites, .least = -INFINITY,
    .greatest = INFINITY };
  for (gint o = 0; o < count; o++) {
    stage->passes[stage->n_passes].outputs[o] = outputs[o].component;
    params->outputs[o] = outputs[o].params;
    inputs |= outputs[o].inputs;
    clamps |= outputs[o].clamps;
  }

  if (is_one_bit (inputs) && count == 1)
    read_one (stage, sites, g_bit_nth_lsf (inputs, -1));
  else if (inputs)
    reason = read_three (stage, sites, inputs, clamps);
  stage->n_passes++;
  return reason;
}

/* Outputs share a pass where that saves reading an input twice, or a loop over the rows. */
static gboolean
can_share (const GstGpuStage *stage, const Output *a, const Output *b, gint n_colors)
{
  const GstGpuComponent *components = stage->request->destination->format->components;

  if (b->component == GST_GPU_ALPHA || a->clamps != b->clamps ||
      !lie_alike (&components[a->component], &components[b->component]))
    return FALSE;
  if (a->inputs == b->inputs || (a->inputs & b->inputs))
    return TRUE;
  return a->inputs && b->inputs && n_colors == 3 &&
      lie_alike (get_input (stage, 0), get_input (stage, 1));
}

static gboolean
is_opaque (const Output *output)
{
  return !output->inputs && output->params.least == 255;
}

/* For an output of bytes. */
static gboolean
is_unchanged (const Output *output)
{
  const GpuStagedOutput *params = &output->params;
  gint k = output->component % GST_GPU_ALPHA;

  return output->inputs == 1U << output->component && params->least == 0 &&
      params->greatest == 255 && fabsf (params->row[k] * 255 - 1) < 1e-6F &&
      fabsf (params->row[3]) < 1e-6F;
}

/* Makes the latest pass store words, whose bytes are the components' `sources`. */
static void
store_words (GstGpuStage *stage, const Output outputs[4], const gint sources[4])
{
  GpuStagedPass *params = &stage->job.passes[stage->n_passes - 1];

  for (gint c = 0; c < 4; c++) {
    gint offset = stage->request->destination->format->components[c].offset;

    params->order |= (is_opaque (&outputs[c]) && c == GST_GPU_ALPHA ? 4 : sources[c]) << 4 * offset;
    params->border |= ((guint) (gint) outputs[c].params.border & 0xff) << 8 * offset;
  }
}

/* Adds the one pass that makes pixels of four bytes, if no colour changes. */
static gboolean
try_pixels (GstGpuStage *stage, const Output outputs[4])
{
  const GstGpuFormat *format = stage->request->sources->info.format;
  gint sources[4];

  for (gint c = 0; c < 4; c++) {
    if (!is_unchanged (&outputs[c]) && !(c == GST_GPU_ALPHA && is_opaque (&outputs[c])))
      return FALSE;
    sources[c] = format->components[c].offset;
  }
  if (!has_whole_pixels (format) || format->type != GST_GPU_DATA_TYPE_UINT8)
    return FALSE;

  gint taps = count_taps (stage, stage->picture.jobs->params.inputs, TRUE);
  if (taps > 2)
    return FALSE;

  gint track = use_track (stage, 0, 0, taps);
  stage->passes[0] = (GstGpuStagedPass){ 3, { 0, 1, 2 }, { 0 }, { track, track }, TRUE };
  stage->job.passes[stage->n_passes++] = (GpuStagedPass){ GPU_STAGED_PIXELS (taps), 1 };
  store_words (stage, outputs, sources);
  return TRUE;
}

static const gchar *
add_passes (GstGpuStage *stage, gint sites)
{
  const GpuJob *job = &stage->picture.jobs[sites].params;
  const gchar *reason = NULL;
  Output outputs[4] = { 0 };
  gint count = 0, n_colors = 0;

  for (gint c = 0; c < 4; c++) {
    if (!(job->output_mask & (1 << c)))
      continue;

    Output *output = &outputs[count++];
    output->component = c;
    n_colors += c != GST_GPU_ALPHA;
    if (!gst_gpu_staged_fold_color (stage, job, c, &output->params, &output->clamps))
      return "the colour map is not one matrix";
    for (gint k = 0; k < 3; k++)
      output->inputs |= output->params.row[k] != 0 ? 1U << (c == GST_GPU_ALPHA ? c : k) : 0;
    if (stage->picture.tone.from && c != GST_GPU_ALPHA)
      output->inputs = 0x7;
  }

  const GstGpuFormat *format = stage->request->destination->format;
  gboolean words =
      stage->integers && format->type == GST_GPU_DATA_TYPE_UINT8 && has_whole_pixels (format);
  if (words && try_pixels (stage, outputs))
    return NULL;

  for (gint first = 0, end = 1; !reason && first < count; first = end++) {
    while (end < count && can_share (stage, &outputs[first], &outputs[end], n_colors))
      end++;
    reason = add_pass (stage, sites, &outputs[first], end - first);
    if (words && end - first == 3 && outputs->inputs && is_opaque (&outputs[GST_GPU_ALPHA])) {
      store_words (stage, outputs, (const gint[]){ 0, 1, 2, 3 });
      break;
    }
  }
  return reason;
}

const gchar *
gst_gpu_staged_choose_passes (GstGpuStage *stage)
{
  const gchar *reason = NULL;

  for (gint sites = 0; !reason && sites < stage->picture.n_jobs; sites++)
    reason = add_passes (stage, sites);
  return reason;
}
