/* Runs a model on a buffer of tensors.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "format/number-type.h"
#include "memory/worker.h"
#include "model.h"

#include <gst/gpu/gpu-geometry.h>
#include <math.h>

/**
 * gst_gpu_model_get_input_caps:
 * @model: a model
 *
 * Describes the tensors that it takes. Where only the first length is open, the first structure has
 * the dimensions for a batch of one. The last has no dimensions.
 *
 * Returns: (transfer full): `other/tensors` caps without a `framerate`
 */
GstCaps *
gst_gpu_model_get_input_caps (GstGpuModel *model)
{
  g_return_val_if_fail (GST_IS_GPU_MODEL (model), NULL);

  const GstGpuSession *session = model->session;
  g_autofree GstGpuTensorInfo *infos = g_new (GstGpuTensorInfo, session->n_inputs);
  gboolean known = TRUE;

  for (gsize i = 0; i < session->n_inputs; i++) {
    infos[i] = session->inputs[i].info;
    infos[i].rank = MAX (infos[i].rank, 1);
    for (guint d = 0; d < infos[i].rank; d++) {
      known &= d == 0 || infos[i].shape[d] > 0;
      infos[i].shape[d] = MAX (infos[i].shape[d], 1);
    }
  }

  GstCaps *caps = gst_gpu_caps_new_for_tensors (infos, session->n_inputs);
  if (known)
    gst_caps_append_structure (caps, gst_structure_copy (gst_caps_get_structure (caps, 0)));
  gst_structure_remove_field (gst_caps_get_structure (caps, known), "dimensions");
  return caps;
}

/* Caps may lack or add outer dimensions of length 1. */
static gboolean
fit_input (GstGpuTensorInfo *given, const GstGpuTensorInfo *wanted)
{
  const GstGpuTensorInfo old = *given;

  if (old.kind != wanted->kind || old.bits != wanted->bits)
    return FALSE;
  /* The runtime tells neither a scalar nor an unknown rank. */
  if (wanted->rank == 0 && old.size > old.bits / 8)
    return TRUE;

  given->rank = wanted->rank;
  for (guint d = 0; d < given->rank; d++) {
    given->shape[d] = d + old.rank >= given->rank ? old.shape[d + old.rank - given->rank] : 1;
    if (wanted->shape[d] >= 0 && wanted->shape[d] != given->shape[d])
      return FALSE;
  }
  gst_gpu_shape_measure (given);
  return given->size == old.size;
}

static gboolean
read_caps (GstGpuModel *model, const GstCaps *caps, GstGpuRequest *request, GError **error)
{
  g_autoptr (GString) found = g_string_new (NULL);
  guint count = gst_gpu_caps_get_n_tensors (caps);
  gboolean fits = count == request->n_inputs;

  for (guint i = 0; i < MAX (count, 1); i++) {
    GstGpuTensorInfo info;

    if (!gst_gpu_tensor_info_from_caps (&info, caps, i, error))
      return FALSE;
    gst_gpu_shape_describe (&info, NULL, found);
    if ((fits = fits && fit_input (&info, &model->session->inputs[i].info)))
      request->inputs[i].info = info;
  }

  g_autofree gchar *wanted = fits ? NULL : gst_gpu_model_describe_inputs (model);
  return fits || gst_gpu_refuse (error, "it takes %s, and was given %s", wanted, found->str);
}

/* The tensors follow each other in the buffer, however many memories it has. */
static gboolean
read_buffer (GstGpuWorker *worker, GstBuffer *buffer, GstGpuRequest *request, GError **error)
{
  gsize offset = 0;

  for (GstGpuTensor *tensor = request->inputs; tensor < request->inputs + request->n_inputs;
       offset += tensor++->info.size) {
    guint first, count;
    gsize skip;

    if (!gst_buffer_find_memory (buffer, offset, tensor->info.size, &first, &count, &skip))
      return gst_gpu_refuse (error,
          "a buffer of %" G_GSIZE_FORMAT " bytes is too short for its caps",
          gst_buffer_get_size (buffer));

    GstMemory *memory = gst_buffer_peek_memory (buffer, first);
    if (count == 1 && skip == 0 && gst_gpu_memory_get_context (memory) == worker->context) {
      tensor->memory = gst_memory_ref (memory);
      continue;
    }

    guint8 *data = gst_gpu_request_allocate (request, tensor, &tensor->info, error)
        ? gst_gpu_tensor_on_host (tensor, TRUE, error)
        : NULL;
    if (!data)
      return FALSE;
    if (gst_buffer_extract (buffer, offset, data, tensor->info.size) != tensor->info.size)
      return gst_gpu_refuse (error, "the buffer cannot be read");
    g_atomic_pointer_add (&worker->uploads, 1);
  }
  return TRUE;
}

static GstCaps *
describe_outputs (GstGpuModel *model, const GstGpuRequest *request, GError **error)
{
  g_autofree GstGpuTensorInfo *infos = g_new (GstGpuTensorInfo, request->n_outputs);

  if (request->n_outputs > gst_buffer_get_max_memory ()) {
    gst_gpu_refuse (error, "it has %" G_GSIZE_FORMAT " outputs, and a buffer holds %u",
        request->n_outputs, gst_buffer_get_max_memory ());
    return NULL;
  }
  for (gsize i = 0; i < request->n_outputs; i++) {
    const GstGpuTensorInfo *info = &request->outputs[i].info;

    if (!gst_gpu_tensor_info_init (&infos[i], info->kind, info->bits,
            info->rank ? info->shape : &(gint64){ 1 }, MAX (info->rank, 1), error)) {
      g_prefix_error (error, "caps cannot describe %s: ", model->session->outputs[i].name);
      return NULL;
    }
  }
  return gst_gpu_caps_new_for_tensors (infos, request->n_outputs);
}

/* Whether a picture became a larger or a smaller one of the same shape. */
static gboolean
find_scaling (const GstCaps *input, const GstCaps *output, GstGpuGeometry *geometry)
{
  GstGpuImageInfo in, out;

  if (!gst_gpu_image_info_from_caps (&in, input, NULL) ||
      !gst_gpu_image_info_from_caps (&out, output, NULL) || in.batch != out.batch)
    return FALSE;

  gdouble across = (gdouble) out.width / in.width, down = (gdouble) out.height / in.height;
  *geometry = (GstGpuGeometry){ in.width, in.height, { across, 0, 0, 0, down, 0, 0, 0, 1 },
    { 0, 0, out.width, out.height } };
  return across != 1 && out.height > 1 && fabs (across * in.height - out.height) < 1;
}

/**
 * gst_gpu_model_run:
 * @model: a model
 * @worker: a worker in the model's context, whose allocator makes the outputs
 * @input: a buffer with the model's inputs, in its order, and their `other/tensors` caps
 * @error: that they do not fit the model, or why it failed
 *
 * Runs the model. On CUDA the tensors of a #GstGpuAllocator stay on the device, and the call may
 * return while the model is still running.
 *
 * The result has a memory for each output, and the input's times, flags and metas. If the model
 * turns a picture into one of another size and the same proportions, the metas are scaled with it.
 *
 * Returns: (transfer full): the outputs and their caps, or %NULL
 */
GstSample *
gst_gpu_model_run (GstGpuModel *model, GstGpuWorker *worker, GstSample *input, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_MODEL (model) && GST_IS_GPU_WORKER (worker), NULL);
  g_return_val_if_fail (GST_IS_SAMPLE (input), NULL);

  GstBuffer *buffer = gst_sample_get_buffer (input);
  const GstCaps *given = gst_sample_get_caps (input);
  g_autoptr (GstGpuRequest) request = gst_gpu_request_new (
      worker->allocator, model->session->n_inputs, model->session->n_outputs, 0);
  g_autoptr (GstCaps) caps = NULL;
  GstGpuGeometry geometry;

  if (!((buffer && given) || gst_gpu_refuse (error, "the sample lacks a buffer or caps")) ||
      !gst_gpu_model_check_worker (model, worker, error) ||
      !read_caps (model, given, request, error) || !read_buffer (worker, buffer, request, error) ||
      !gst_gpu_scheduler_run (model->scheduler, request, error) ||
      !(caps = describe_outputs (model, request, error))) {
    gst_gpu_model_blame (model, error);
    return NULL;
  }

  const GValue *rate = gst_structure_get_value (gst_caps_get_structure (given, 0), "framerate");
  if (rate)
    gst_caps_set_value (caps, "framerate", rate);

  g_autoptr (GstBuffer) output = gst_buffer_new ();
  for (gsize i = 0; i < request->n_outputs; i++)
    gst_buffer_append_memory (output, g_steal_pointer (&request->outputs[i].memory));
  /* The scheduler may hold the request a little longer, and a pool drops memory that is shared. */
  for (gsize i = 0; i < request->n_inputs; i++)
    g_clear_pointer (&request->inputs[i].memory, gst_memory_unref);
  gst_buffer_copy_into (output, buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  gst_gpu_buffer_move_metas (
      output, buffer, find_scaling (given, caps, &geometry) ? &geometry : NULL);
  return gst_sample_new (output, caps, gst_sample_get_segment (input), NULL);
}
