/* Works out a slot's jobs: their sizes, filters, colours and outputs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "job.h"

#include "ops/color.h"
#include "ops/tone.h"

#include <string.h>

#define SECOND_AND_THIRD 0x6
/* Only the latest filters are searched for one to share, or a batch's cost would be quadratic. */
#define MOST_SHARED_FILTERS 256

typedef struct
{
  GstGpuAxisFilter filter;
  GstGpuFilterTable table;
} KnownFilter;

void
gst_gpu_job_maker_init (GstGpuJobMaker *maker, const GstGpuTransformOptions *options,
    const GstGpuImageInfo *destination, GArray *words)
{
  *maker = (GstGpuJobMaker){ options, destination, words,
    g_array_new (FALSE, FALSE, sizeof (KnownFilter)) };
}

void
gst_gpu_job_maker_clear (GstGpuJobMaker *maker)
{
  g_array_unref (maker->known_filters);
}

static GstGpuFilterTable
get_table (GstGpuJobMaker *maker, const GstGpuAxisFilter *filter)
{
  guint count = maker->known_filters->len;

  for (guint i = count - MIN (count, MOST_SHARED_FILTERS); i < count; i++) {
    const KnownFilter *known = &g_array_index (maker->known_filters, KnownFilter, i);

    if (memcmp (&known->filter, filter, sizeof *filter) == 0)
      return known->table;
  }

  KnownFilter known = { *filter, gst_gpu_axis_filter_write (filter, maker->words) };
  g_array_append_val (maker->known_filters, known);
  return known.table;
}

GpuAxis
gst_gpu_job_maker_get_identity (GstGpuJobMaker *maker, gint length)
{
  GstGpuRange all = { 0, length };
  GstGpuAxisFilter filter = { GST_GPU_METHOD_NEAREST, .crop = all, .picture = all,
    .input_length = length, .samples = all };

  return get_table (maker, &filter).axis;
}

static gint
count_samples (const GstGpuImageInfo *info, gint component, gint axis)
{
  return GST_VIDEO_SUB_SCALE (
      gst_gpu_get_siting (info, component, axis).sub, axis == 0 ? info->width : info->height);
}

GstGpuRange
gst_gpu_find_shown (
    const GstGpuImageInfo *out, const GstGpuPlacement *placement, gint component, gint axis)
{
  GstGpuRange pixels =
      gst_gpu_range_clip (placement->picture[axis], axis == 0 ? out->width : out->height);
  gint sub = gst_gpu_get_siting (out, component, axis).sub,
       start = GST_VIDEO_SUB_SCALE (sub, MAX (pixels.start, placement->skipped[axis]));

  return (
      GstGpuRange){ start, MAX (GST_VIDEO_SUB_SCALE (sub, pixels.start + pixels.size) - start, 0) };
}

static gint
count_skipped (const GstGpuImageInfo *out, const GstGpuPicture *picture, gint component, gint axis)
{
  return GST_VIDEO_SUB_SCALE (
      gst_gpu_get_siting (out, component, axis).sub, picture->placement.skipped[axis]);
}

/* The filter from an input component to the sites of an output component, on the source's `axis`.
 */
static GstGpuFilterTable
get_filter (GstGpuJobMaker *maker, const GstGpuPicture *picture, gint input, gint output, gint axis)
{
  const GstGpuPlacement *placement = &picture->placement;
  const GstGpuImageInfo *in = &picture->source->info;
  gint out_axis = axis ^ placement->transpose;
  gboolean same_size = gst_gpu_placement_keeps_size (placement);
  GstGpuAxisFilter filter = {
    .method = same_size ? GST_GPU_METHOD_BILINEAR : maker->options->method,
    .antialias = same_size || maker->options->antialias,
    .flip = placement->flip[out_axis],
    .fields = axis == 1 && in->interleaved && gst_gpu_placement_keeps_fields (placement),
    .crop = placement->crop[axis],
    .picture = placement->picture[out_axis],
    .input = gst_gpu_get_siting (in, input, axis),
    .output = gst_gpu_get_siting (maker->destination, output, out_axis),
    .input_length = count_samples (in, input, axis),
    .samples = gst_gpu_find_shown (maker->destination, placement, output, out_axis),
  };

  return get_table (maker, &filter);
}

/* Sets the job's size and outputs, turned into the source's orientation. `lead` is any of them. */
static void
set_outputs (GpuJob *job, const GstGpuImageInfo *out, const GstGpuPicture *picture, gint lead)
{
  const GstGpuPlacement *placement = &picture->placement;
  gint skipped[2], length[2];
  GstGpuRange shown[2];

  for (gint axis = 0; axis < 2; axis++) {
    skipped[axis] = count_skipped (out, picture, lead, axis);
    length[axis] = count_samples (out, lead, axis) - skipped[axis];
    shown[axis] = gst_gpu_find_shown (out, placement, lead, axis);
    shown[axis].start -= skipped[axis];
    if (placement->flip[axis])
      shown[axis].start = length[axis] - shown[axis].start - shown[axis].size;
  }

  gint x = placement->transpose, y = !x;
  job->turned = placement->transpose;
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
      address.offset += (gpu_long) skipped[axis] * steps[axis];
      if (placement->flip[axis]) {
        address.offset += (gpu_long) (length[axis] - 1) * steps[axis];
        steps[axis] = -steps[axis];
      }
    }
    job->outputs[c] =
        (GpuAddress){ address.offset + (gpu_long) out->size * picture->slot, steps[x], steps[y] };
  }
}

/* Adds the job that makes the components in `output_mask`, which share their sites. */
static void
add_job (GstGpuJobMaker *maker, GstGpuPicture *picture, gint output_mask)
{
  const GstGpuImageInfo *in = &picture->source->info, *out = maker->destination;
  const GstGpuNormalization *normalization = &maker->options->normalization;
  gint lead = g_bit_nth_lsf (output_mask, -1);
  GstGpuJob *job = &picture->jobs[picture->n_jobs++];
  GpuJob *params = &job->params;

  params->output_mask = output_mask;
  params->output_type = gst_gpu_get_sample_type (out->format);
  gst_gpu_color_from_argb (params->border, maker->options->border_color, out, normalization);
  set_outputs (params, out, picture, lead);
  if (!in->format)
    return;

  params->input_type = gst_gpu_get_sample_type (in->format);
  gst_gpu_color_map_init (&params->color, in, out, normalization);
  if (picture->tone.from)
    gst_gpu_color_map_open (&params->color, in, out, normalization);
  params->input_mask = gst_gpu_color_map_get_input_mask (&params->color, output_mask);
  params->input_mask |= params->input_mask & SECOND_AND_THIRD ? SECOND_AND_THIRD : 0;
  params->input_mask |= picture->premultiplies << GST_GPU_ALPHA;
  for (gint c = 0; c < 4; c++) {
    params->inputs[c].address = gst_gpu_get_address (in, c);
    if (maker->words && (params->input_mask & (1 << c))) {
      GstGpuFilterTable x = get_filter (maker, picture, c, lead, 0);
      GstGpuFilterTable y = get_filter (maker, picture, c, lead, 1);

      params->inputs[c].x = x.axis;
      params->inputs[c].y = y.axis;
      job->vertical_taps[c] = y.most_taps;
      job->columns[c] = x.reach;
      job->most_taps[0] = MAX (job->most_taps[0], x.most_taps);
      job->most_taps[1] = MAX (job->most_taps[1], y.most_taps);
    }
  }
}

gboolean
gst_gpu_transform_premultiplies (const GstGpuTransformOptions *options,
    const GstGpuImageInfo *source, const GstGpuPlacement *placement)
{
  return options->premultiply && source->format && source->format->has_alpha &&
      options->method != GST_GPU_METHOD_NEAREST && !gst_gpu_placement_keeps_size (placement);
}

/* Completes a picture that has its source and its placement. */
static void
add_jobs (GstGpuJobMaker *maker, GstGpuPicture *picture)
{
  const GstGpuImageInfo *in = &picture->source->info, *out = maker->destination;
  const GstGpuComponent *components = out->format->components;
  gint full = 0, subsampled = 0;

  if (in->format) {
    picture->tone = gst_gpu_plan_tone (maker->options->tone_map, in, out);
    picture->premultiplies =
        gst_gpu_transform_premultiplies (maker->options, in, &picture->placement);
  }
  for (gint c = 0; c < 4; c++) {
    if (components[c].step)
      *(components[c].sub_x || components[c].sub_y ? &subsampled : &full) |= 1 << c;
  }

  add_job (maker, picture, full);
  /* A thin piece may lie between two samples of chroma. */
  if (subsampled && count_samples (out, 1, 0) > count_skipped (out, picture, 1, 0) &&
      count_samples (out, 1, 1) > count_skipped (out, picture, 1, 1))
    add_job (maker, picture, subsampled);
}

void
gst_gpu_job_maker_describe (
    GstGpuJobMaker *maker, const GstGpuPlanSource *source, gint slot, GstGpuPicture *picture)
{
  *picture = (GstGpuPicture){ slot, source };
  if (source->info.format)
    gst_gpu_placement_init (
        &picture->placement, maker->options, &source->info, &source->crop, maker->destination);
  add_jobs (maker, picture);
}

void
gst_gpu_job_maker_describe_piece (GstGpuJobMaker *maker, const GstGpuPlanSource *source,
    const GstGpuPiece *piece, GstGpuPicture *picture)
{
  const GstVideoRectangle *crop = &source->crop, *place = &piece->picture;

  maker->destination = &piece->view;
  *picture = (GstGpuPicture){ .source = source,
    .placement = {
        .crop = { { crop->x, crop->w }, { crop->y, crop->h } },
        .picture = { { place->x, place->w }, { place->y, place->h } },
        .skipped = { piece->skipped[0], piece->skipped[1] },
    } };
  add_jobs (maker, picture);
  /* Only now, since the slot of a batch also moves the outputs. */
  picture->slot = piece->slot;
}
