/* Plans the demosaicing of each tile's source, which the other steps take for planar RGB.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stage.h"

/* The filter's reach, and the bits that its results have below a code. */
#define HALO 2
#define FRACTION 4

const gchar *
gst_gpu_staged_open_mosaic (GstGpuStage *stage)
{
  GstGpuStagedMosaic *mosaic = &stage->mosaic;
  const GstGpuPlanSource *raw = stage->request->sources;
  gint depth = raw->info.format->depth;

  if (MIN (raw->info.width, raw->info.height) <= HALO + 1)
    return "the mosaic is smaller than its filter";
  if (depth + FRACTION > 16 && stage->request->destination->format->depth != 8)
    return "words would lose bits of the demosaiced samples";

  mosaic->raw = raw;
  mosaic->format = *gst_gpu_format_for_demosaiced (depth);
  mosaic->format.type = GST_GPU_DATA_TYPE_UINT16;
  mosaic->format.shift = MIN (FRACTION, 16 - depth);
  for (gint c = 0; c < 3; c++)
    mosaic->format.components[c].step = sizeof (guint16);
  mosaic->source = *raw;
  mosaic->source.info.format = &mosaic->format;
  mosaic->request = *stage->request;
  mosaic->request.sources = &mosaic->source;
  stage->request = &mosaic->request;
  return NULL;
}

const gchar *
gst_gpu_staged_describe_mosaic (GstGpuStage *stage)
{
  const GstGpuImageInfo *raw = &stage->mosaic.raw->info;
  gint shift = stage->mosaic.format.shift;

  gboolean alike = stage->job.n_sources == 3;
  for (gint index = 0; index < stage->n_passes; index++)
    alike &= stage->passes[index].n_inputs != 1;
  for (gint s = 0; alike && s < 3; s++)
    alike &= stage->sources[s].index == s;
  if (!alike)
    return "a colour of the mosaic is not read with the others";

  stage->job.mosaic = (GpuStagedMosaic){ raw->format->red_x, raw->format->red_y,
    raw->format->components[0].step, ((1 << raw->format->depth) - 1) << shift, FRACTION - shift };
  stage->job.sources[GPU_STAGED_RAW] = gst_gpu_staged_describe_plane (stage->mosaic.raw, 0);
  stage->job.sources[GPU_STAGED_RAW].size[0] = raw->width;
  return NULL;
}

/* Cells may start a column early, and end a column or a row late. */
gint
gst_gpu_staged_count_raw_rows (gint rows)
{
  return GST_ROUND_UP_2 (rows) + 2 * HALO;
}

gint
gst_gpu_staged_count_raw_units (const GstGpuStage *stage, gint columns)
{
  gint unit = stage->job.sources[GPU_STAGED_RAW].unit;

  return ((columns + 2 * HALO) * stage->job.mosaic.sample_size + 2 * unit - 2) / unit;
}

void
gst_gpu_staged_write_raw_reach (
    const GstGpuStage *stage, gint axis, gint index, GpuStagedStrip *strip)
{
  const GstGpuImageInfo *raw = &stage->mosaic.raw->info;
  GstGpuRange reach = gst_gpu_staged_get_reach (stage, 0, axis, index);

  if (reach.size == 0)
    return;
  if (axis == 0) {
    gint size = stage->job.mosaic.sample_size, unit = stage->job.sources[GPU_STAGED_RAW].unit;
    gint first = MAX (reach.start - HALO, 0) * size / unit * unit;
    gint end = MIN (reach.start + reach.size + HALO, raw->width) * size;

    strip->reach[GPU_STAGED_RAW] = (GpuStagedReach){ first, GST_ROUND_UP_N (end - first, unit) };
    return;
  }

  gint count = gst_gpu_staged_count_raw_rows (reach.size), last = raw->height - 1;
  gint *rows =
      G_STRUCT_MEMBER_P (strip, stage->mosaic.list - gst_gpu_staged_get_strip_place (stage, 1));
  strip->reach[GPU_STAGED_RAW] = (GpuStagedReach){ stage->mosaic.list, count };
  for (gint i = 0; i < count; i++)
    rows[i] = last - ABS (last - ABS (reach.start - HALO + i));
}
