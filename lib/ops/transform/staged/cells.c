/* Plans for pixels that are one bit-packed cell, which the other steps take for four samples.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ops/packing.h"
#include "stage.h"

static GpuStagedCells
unpack_format (GstGpuImageInfo *info, gboolean packs)
{
  const GstGpuFormat *format = info->format;

  if (!gst_gpu_format_has_pixel_cells (format))
    return (GpuStagedCells){ 0 };
  info->format = format->unpacked;
  return (GpuStagedCells){ gst_gpu_describe_fields (format, packs),
    format->packing->big_endian ? 0x0123 : 0x3210 };
}

const gchar *
gst_gpu_staged_open_cells (GstGpuStage *stage)
{
  const GstGpuPlanRequest *request = stage->request;
  const GstGpuImageInfo *in = &request->sources->info, *out = request->destination;
  GstGpuStagedCells *cells = &stage->cells;

  cells->source = *request->sources;
  cells->destination = *out;
  cells->params[0] = unpack_format (&cells->source.info, FALSE);
  cells->params[1] = unpack_format (&cells->destination, TRUE);
  if (!cells->params[0].order && !cells->params[1].order)
    return NULL;

  if (!in->format->depth || !out->format->depth || in->format->model == GST_GPU_COLOR_MODEL_BAYER ||
      gst_gpu_tone_map_converts (request->options->tone_map, in, out))
    return "bit-packed pixels meet floats, a mosaic or another colour space";
  if ((cells->params[0].order && !gst_gpu_source_has_units (request->sources, GPU_CHUNK)) ||
      (cells->params[1].order && (out->offset[0] | out->stride[0]) % GPU_CHUNK))
    return "rows of bit-packed pixels are not aligned to 16 bytes";

  cells->request = *request;
  cells->request.sources = &cells->source;
  cells->request.destination = &cells->destination;
  stage->request = &cells->request;
  return NULL;
}
