/* Launches the kernels that pick rows and make masks, and fetches their results.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sieve.h"

#include "core/program.h"
#include "kernels/sieve-params.h"

#include <math.h>

/* The kernel's floats must not lose a row that the host would keep. */
#define SLACK 1e-3
/* So many more rows than the last picture had come with the first copy. */
#define SPARE_ROWS 32

extern const GstGpuProgramSource gst_gpu_program_sieve;

void
gst_gpu_sieve_clear (GstGpuSieve *sieve)
{
  if (sieve->stream)
    gst_gpu_stream_wait (sieve->stream, NULL);
  gst_gpu_table_clear (&sieve->table);
  g_clear_pointer (&sieve->marks, gst_gpu_allocation_unref);
  g_clear_pointer (&sieve->device, gst_gpu_allocation_unref);
  g_clear_pointer (&sieve->host, gst_gpu_allocation_unref);
  g_clear_object (&sieve->stream);
}

static gboolean
launch (GstGpuSieve *self, const gchar *name, guint groups, const GstGpuArg *args, guint n_args,
    GError **error)
{
  gpointer kernel =
      gst_gpu_context_get_kernel (self->stream->context, &gst_gpu_program_sieve, name, error);

  return kernel &&
      gst_gpu_stream_launch (self->stream, kernel,
          &(GstGpuLaunch){ { groups, 1, 1 }, { GPU_SIEVE_GROUP, 1, 1 }, args, n_args }, error);
}

/* Brings the start of the result to the host. Even after a failure nothing is running, so the
 * outputs' memory need not know of our reads. */
static gboolean
fetch (GstGpuSieve *self, gboolean ok, gsize size, GError **error)
{
  ok = ok &&
      gst_gpu_allocation_reserve (&self->host, self->stream, GST_GPU_BLOCK_PINNED, size, error) &&
      gst_gpu_stream_copy (self->stream,
          &(GstGpuRows){ .host = self->host->block.host, .stride = size },
          &(GstGpuRows){ &self->device->block, .stride = size }, size, 1, error);
  return gst_gpu_stream_wait (self->stream, ok ? error : NULL) && ok;
}

static GpuSieve
describe_table (const GstGpuHead *head, const GstGpuTensor *outputs, gdouble threshold)
{
  gint apart = head->boxes_apart < 0 ? 0 : head->first_score;
  gdouble least = threshold * (1 - SLACK);

  return (GpuSieve){
    .n_rows = head->n_rows,
    .n_columns = head->n_columns,
    .columns_apart = apart,
    .apart_is_half = apart && outputs[head->boxes_apart].info.bits == 16,
    .is_half = outputs[head->table].info.bits == 16,
    .row_step = head->transposed ? 1 : head->n_columns - apart,
    .column_step = head->transposed ? head->n_rows : 1,
    .has_objectness = head->has_objectness,
    .first_score = head->first_score,
    .n_scores = head->n_scores,
    .softmax = head->scoring == GST_GPU_SCORING_SOFTMAX,
    .least =
        (gfloat) (head->scoring == GST_GPU_SCORING_SIGMOID ? log (least / (1 - least)) : least),
  };
}

static gsize
measure_rows (const GstGpuHead *head, gint count)
{
  return (GPU_SIEVE_HEADER + (gsize) count * (1 + head->n_columns)) * sizeof (gfloat);
}

static gboolean
queue_rows (GstGpuSieve *self, const GstGpuHead *head, const GstGpuTensor *outputs,
    gdouble threshold, GError **error)
{
  GpuSieve params = describe_table (head, outputs, threshold);
  guint groups = gst_gpu_count_groups (head->n_rows, GPU_SIEVE_GROUP);
  GstGpuAllocation *table =
      gst_gpu_tensor_begin (&outputs[head->table], self->stream, FALSE, error);
  GstGpuAllocation *apart = table && params.columns_apart
      ? gst_gpu_tensor_begin (&outputs[head->boxes_apart], self->stream, FALSE, error)
      : table;

  if (!apart ||
      !gst_gpu_allocation_reserve (&self->marks, self->stream, GST_GPU_BLOCK_DEVICE,
          (gsize) groups * (GPU_SIEVE_GROUP + 1) * sizeof (gint32), error) ||
      !gst_gpu_allocation_reserve (&self->device, self->stream, GST_GPU_BLOCK_DEVICE,
          measure_rows (head, head->n_rows), error))
    return FALSE;

  GstGpuArg marking[] = { GST_GPU_ARG (self->marks->block.handle),
    GST_GPU_ARG (table->block.handle), GST_GPU_ARG (params) };
  GstGpuArg gathering[] = { GST_GPU_ARG (self->device->block.handle), marking[0], marking[1],
    GST_GPU_ARG (apart->block.handle), marking[2] };
  return launch (self, "mark_rows", groups, marking, G_N_ELEMENTS (marking), error) &&
      launch (self, "gather_rows", groups, gathering, G_N_ELEMENTS (gathering), error);
}

gboolean
gst_gpu_sieve_find_rows (GstGpuSieve *sieve, const GstGpuHead *head, const GstGpuTensor *outputs,
    gdouble threshold, GstGpuRowsOver *rows, GError **error)
{
  gint guess = MIN (sieve->expected + sieve->expected / 2 + SPARE_ROWS, head->n_rows);

  *rows = (GstGpuRowsOver){ 0 };
  if (head->n_rows == 0)
    return TRUE;
  if (!fetch (sieve, queue_rows (sieve, head, outputs, threshold, error),
          measure_rows (head, guess), error))
    return FALSE;

  const gint32 *header = (const gint32 *) sieve->host->block.host;
  rows->count = sieve->expected = header[0];
  rows->has_nan = header[1] != 0;
  if (rows->count > guess && !fetch (sieve, TRUE, measure_rows (head, rows->count), error))
    return FALSE;
  rows->numbers = (const gfloat *) sieve->host->block.host + GPU_SIEVE_HEADER;
  return TRUE;
}

const guint8 *
gst_gpu_sieve_make_masks (GstGpuSieve *sieve, const GstGpuHead *head, const GstGpuTensor *outputs,
    const GstGpuMaskOrder *orders, guint count, GError **error)
{
  const GstGpuTensor *tensor = &outputs[head->prototypes];
  GpuPrototypes params = { (gint) tensor->info.shape[3], (gint) tensor->info.shape[2],
    head->n_weights, tensor->info.bits == 16 };
  const gdouble scales[2] = { (gdouble) params.width / head->width,
    (gdouble) params.height / head->height };
  g_autoptr (GByteArray) table = g_byte_array_new ();
  gint cells = 0;

  for (const GstGpuMaskOrder *order = orders; order < orders + count; order++) {
    GpuMask mask = { cells, order->width, order->height };

    for (gint i = 0; i < 6; i++)
      mask.matrix[i] = (gfloat) (order->matrix[i] * scales[i / 3] - (i % 3 == 2 ? 0.5 : 0));
    g_byte_array_append (table, (const guint8 *) &mask, sizeof mask);
    g_byte_array_append (table, (const guint8 *) order->weights, head->n_weights * sizeof (gfloat));
    cells += mask.width * mask.height;
    params.groups_per_mask = MAX (params.groups_per_mask,
        (gint) gst_gpu_count_groups (mask.width * mask.height, GPU_SIEVE_GROUP));
  }

  GstGpuAllocation *prototypes = gst_gpu_tensor_begin (tensor, sieve->stream, FALSE, error);
  gboolean ok = prototypes &&
      gst_gpu_table_write (&sieve->table, sieve->stream, table->data, table->len, error) &&
      gst_gpu_allocation_reserve (
          &sieve->device, sieve->stream, GST_GPU_BLOCK_DEVICE, cells, error);
  if (ok) {
    GstGpuArg args[] = { GST_GPU_ARG (sieve->device->block.handle),
      GST_GPU_ARG (sieve->table.device->block.handle), GST_GPU_ARG (prototypes->block.handle),
      GST_GPU_ARG (params) };

    ok = launch (
        sieve, "make_masks", count * params.groups_per_mask, args, G_N_ELEMENTS (args), error);
  }
  return fetch (sieve, ok, cells, error) ? sieve->host->block.host : NULL;
}
