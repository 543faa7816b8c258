/* Launches the kernels that unpack and pack samples.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "packing.h"

#include "core/program.h"

#define ROW_ALIGNMENT 128

extern const GstGpuProgramSource gst_gpu_program_packing;

#define SHAPE(number, size, n_samples, sample_size, n_cells) \
  [number] = { size, n_samples, n_cells },

static const struct
{
  guint size;
  guint n_samples;
  guint n_cells;
} shapes[] = { GPU_FOR_CELLS (SHAPE) };

static guint
get_scale (guint from, guint to)
{
  return from ? (guint) ((((guint64) to << GPU_PACKING_PLACES) + from / 2) / from) : 0;
}

GpuFields
gst_gpu_describe_fields (const GstGpuFormat *format, gboolean packs)
{
  const GstGpuPacking *packing = format->packing;
  guint greatest = (1U << format->depth) - 1;
  GpuFields fields = { 0 };

  for (guint k = 0; k < packing->n_samples; k++) {
    guint mask = (1U << packing->bits[k]) - 1;

    fields.places[k] = packing->places[k];
    fields.masks[k] = mask;
    fields.scales[k] = packs ? get_scale (greatest, mask) : get_scale (mask, greatest);
  }
  return fields;
}

static void
describe_cells (GpuPacking *params, const GstGpuFormat *format, gboolean packs)
{
  const GstGpuPacking *packing = format->packing;

  while (shapes[params->shape].size != packing->size ||
      shapes[params->shape].n_samples != packing->n_samples)
    params->shape++;
  params->big_endian = packing->big_endian;
  params->fields = gst_gpu_describe_fields (format, packs);
}

static GpuPackingRows
describe_rows (const GstGpuImageInfo *info, guint plane, gint *rows)
{
  gsize row_size, count;

  gst_gpu_format_get_plane_size (info->format, plane, info->width, info->height, &row_size, &count);
  *rows = (gint) count;
  return (GpuPackingRows){ (gpu_long) info->offset[plane], info->stride[plane], (gint) row_size };
}

/* Only a row's last V can be cut off, and then there is another before it. */
static void
find_lacking (GpuPackingPlane *plane, const GstGpuImageInfo *info)
{
  const GstGpuPacking *packing = info->format->packing;
  const GstGpuComponent *v = &info->format->components[2];
  gint last = v->offset + ((info->width - 1) >> v->sub_x) * v->step;
  gint sample = last / (gint) gst_gpu_format_get_sample_size (info->format->unpacked);
  gint unneeded = packing->big_endian ? packing->places[sample % packing->n_samples] / 8 : 0;

  if ((sample / packing->n_samples + 1) * packing->size - unneeded > plane->from.row_size) {
    plane->lacking = last;
    plane->repeated = last - v->step;
  }
}

static gboolean
launch (GstGpuImage *from, GstGpuImage *to, GstGpuStream *stream, GError **error)
{
  gboolean packs = to->info.format->packing != NULL;
  const GstGpuFormat *format = (packs ? to : from)->info.format;
  GpuPacking params = { .from_size = (gpu_long) from->info.size,
    .to_size = (gpu_long) to->info.size };
  guint columns = 0, rows = 0;

  describe_cells (&params, format, packs);
  for (guint p = 0; p < G_N_ELEMENTS (params.planes); p++) {
    GpuPackingPlane *plane = &params.planes[p];

    plane->first_group = (gint) rows;
    if (p >= format->n_planes)
      continue;
    plane->from = describe_rows (&from->info, p, &plane->rows);
    plane->to = describe_rows (&to->info, p, &plane->rows);

    if (!packs && format->components[2].plane == p)
      find_lacking (plane, &from->info);

    gint cells = (gint) gst_gpu_count_groups (
        (packs ? plane->to : plane->from).row_size, format->packing->size);
    columns = MAX (columns,
        gst_gpu_count_groups (cells, (gint) shapes[params.shape].n_cells * GPU_PACKING_WIDTH));
    rows += gst_gpu_count_groups (plane->rows, GPU_PACKING_HEIGHT);
  }

  GstGpuArg args[] = { GST_GPU_ARG (to->allocation->block.handle),
    GST_GPU_ARG (from->allocation->block.handle), GST_GPU_ARG (params) };
  GstGpuLaunch how = { { columns, rows, to->info.batch },
    { GPU_PACKING_WIDTH, GPU_PACKING_HEIGHT, 1 }, args, G_N_ELEMENTS (args) };
  gpointer kernel = gst_gpu_context_get_kernel (
      stream->context, &gst_gpu_program_packing, packs ? "pack" : "unpack", error);
  return kernel && gst_gpu_stream_launch (stream, kernel, &how, error);
}

GstGpuImageInfo
gst_gpu_describe_stand_in (const GstGpuImageInfo *info)
{
  GstGpuImageInfo result = *info;

  if (info->format && info->format->packing) {
    result.format = info->format->unpacked;
    gst_gpu_image_info_pack (&result, ROW_ALIGNMENT);
  }
  return result;
}

GstGpuImage *
gst_gpu_get_stand_in (
    GstGpuImage *image, GstGpuAllocation **scratch, GstGpuStream *stream, GError **error)
{
  if (!image->info.format->packing)
    return gst_gpu_image_ref (image);

  GstGpuImageInfo info = gst_gpu_describe_stand_in (&image->info);
  gsize size = info.size * info.batch;
  /* The place of a missing pixel in an odd row's last pair is packed too, and nothing writes it. */
  if ((!*scratch || (*scratch)->block.size < size) &&
      (!gst_gpu_allocation_reserve (scratch, stream, GST_GPU_BLOCK_DEVICE, size, error) ||
          !gst_gpu_allocation_clear (*scratch, stream, error)))
    return NULL;
  return gst_gpu_image_new_in (*scratch, &info);
}

GstGpuImage *
gst_gpu_unpack (
    GstGpuImage *image, GstGpuAllocation **scratch, GstGpuStream *stream, GError **error)
{
  g_autoptr (GstGpuImage) stand_in = gst_gpu_get_stand_in (image, scratch, stream, error);

  if (stand_in && stand_in != image && !launch (image, stand_in, stream, error))
    return NULL;
  return g_steal_pointer (&stand_in);
}

gboolean
gst_gpu_pack (GstGpuImage *stand_in, GstGpuImage *image, GstGpuStream *stream, GError **error)
{
  return stand_in == image || launch (stand_in, image, stream, error);
}
