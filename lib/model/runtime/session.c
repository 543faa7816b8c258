/* Loads a model, reads what it declares, and runs it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "session.h"

#include "base/debug.h"

#define CALL(self, error, ...) GST_GPU_RUNTIME_CALL ((self)->runtime, error, __VA_ARGS__)

#define CUDA_PLACE "Cuda"

/* The number of a run that CUDA must not record as a graph. */
#define NO_GRAPH (-1)

/* By ONNX's numbers. Booleans are bytes. */
static const struct
{
  GstGpuNumberKind kind;
  guint bits;
} types[] = {
  [1] = { GST_GPU_NUMBER_KIND_FLOAT, 32 },
  [2] = { GST_GPU_NUMBER_KIND_UINT, 8 },
  [3] = { GST_GPU_NUMBER_KIND_INT, 8 },
  [4] = { GST_GPU_NUMBER_KIND_UINT, 16 },
  [5] = { GST_GPU_NUMBER_KIND_INT, 16 },
  [6] = { GST_GPU_NUMBER_KIND_INT, 32 },
  [7] = { GST_GPU_NUMBER_KIND_INT, 64 },
  [9] = { GST_GPU_NUMBER_KIND_UINT, 8 },
  [10] = { GST_GPU_NUMBER_KIND_FLOAT, 16 },
  [11] = { GST_GPU_NUMBER_KIND_FLOAT, 64 },
  [12] = { GST_GPU_NUMBER_KIND_UINT, 32 },
  [13] = { GST_GPU_NUMBER_KIND_UINT, 64 },
};

/* Takes the runtime's description, and fills in the type and the shape of a port that has a name.
 */
static gboolean
read_type (const GstGpuSession *self, gpointer description, GstGpuPort *port, GError **error)
{
  gpointer tensor = NULL;
  gsize rank = 0;

  gboolean ok = CALL (self, error, type_get_tensor, description, &tensor) &&
      (!tensor ||
          (CALL (self, error, tensor_get_item_type, tensor, &port->type) &&
              CALL (self, error, tensor_get_rank, tensor, &rank) &&
              CALL (self, error, tensor_get_shape, tensor, port->info.shape,
                  MIN (rank, GST_GPU_MAX_RANK))));
  self->runtime->type_free (description);
  if (!ok)
    return FALSE;
  if (!tensor || (guint) port->type >= G_N_ELEMENTS (types) || !types[port->type].bits ||
      rank > GST_GPU_MAX_RANK) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED,
        "%s is not a tensor of integers or IEEE floats with at most %d dimensions", port->name,
        GST_GPU_MAX_RANK);
    return FALSE;
  }
  port->info.kind = types[port->type].kind;
  port->info.bits = types[port->type].bits;
  port->info.rank = rank;
  return TRUE;
}

/* Takes a string of the runtime's, or NULL. */
static gchar *
take_text (const GstGpuSession *self, gchar *theirs)
{
  gchar *ours = g_strdup (theirs);

  if (theirs)
    CALL (self, NULL, allocator_free, self->runtime->allocator, theirs);
  return ours;
}

static gboolean
read_ports (GstGpuSession *self, gboolean inputs, GError **error)
{
#define EITHER(for_input, for_output, ...) \
  gst_gpu_runtime_check (self->runtime, \
      (inputs ? self->runtime->for_input : self->runtime->for_output) (self->handle, __VA_ARGS__), \
      error)
  gsize *count = inputs ? &self->n_inputs : &self->n_outputs;

  if (!EITHER (session_count_inputs, session_count_outputs, count))
    return FALSE;
  if (*count == 0) {
    g_set_error (
        error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "it has no %s", inputs ? "input" : "output");
    return FALSE;
  }

  GstGpuPort *ports = *(inputs ? &self->inputs : &self->outputs) = g_new0 (GstGpuPort, *count);
  for (gsize i = 0; i < *count; i++) {
    gpointer description;
    gchar *name;

    if (!EITHER (
            session_get_input_name, session_get_output_name, i, self->runtime->allocator, &name))
      return FALSE;
    ports[i].name = take_text (self, name);
    if (!EITHER (session_get_input_type, session_get_output_type, i, &description) ||
        !read_type (self, description, &ports[i], error))
      return FALSE;
  }
  return TRUE;
#undef EITHER
}

/* Whether the operators at those ports surely run on the device. The runtime fetches an input for
 * one that has fallen back to the CPU, and delivers its output, without our stream. */
static gboolean
has_ports_on_device (const GstGpuSession *self, gboolean inputs)
{
  const GstGpuRuntime *runtime = self->runtime;
  const gsize count = inputs ? self->n_inputs : self->n_outputs;
  g_autofree gpointer *places = g_new0 (gpointer, count);
  const gchar *name;

  gboolean all = runtime->session_get_input_places &&
      (inputs ? CALL (self, NULL, session_get_input_places, self->handle, places, count)
              : CALL (self, NULL, session_get_output_places, self->handle, places, count));
  for (gsize i = 0; all && i < count; i++)
    all = places[i] && CALL (self, NULL, place_get_name, places[i], &name) &&
        g_str_equal (name, CUDA_PLACE);
  return all;
}

static gboolean
has_input_as_output (const GstGpuSession *session)
{
  for (gsize i = 0; i < session->n_inputs; i++) {
    for (gsize o = 0; o < session->n_outputs; o++) {
      if (g_str_equal (session->inputs[i].name, session->outputs[o].name))
        return TRUE;
    }
  }
  return FALSE;
}

GstGpuSession *
gst_gpu_session_new (
    const GstGpuRuntime *runtime, const gchar *file, const GstGpuProvider *provider, GError **error)
{
  g_autoptr (GstGpuSession) self = g_new0 (GstGpuSession, 1);
  gpointer options;

  self->runtime = runtime;
  self->on_device = provider->stream != NULL;
  if (!CALL (self, error, options_new, &options))
    return NULL;

  gboolean ok = gst_gpu_provider_add (provider, runtime, options, error) &&
      CALL (self, error, session_new, runtime->env, file, options, &self->handle) &&
      read_ports (self, TRUE, error) && read_ports (self, FALSE, error) &&
      CALL (self, error, place_new, self->on_device ? CUDA_PLACE : "Cpu", 0,
          self->on_device ? provider->device : 0, 0, &self->place);
  runtime->options_free (options);
  if (!ok)
    return NULL;

  self->hands_back_input = has_input_as_output (self);
  self->bypasses_stream = self->on_device &&
      (self->hands_back_input || !has_ports_on_device (self, TRUE) ||
          !has_ports_on_device (self, FALSE));
  if (self->bypasses_stream)
    GST_INFO ("each run waits for the last, since the runtime may copy a tensor on its own");
  return g_steal_pointer (&self);
}

static void
free_ports (GstGpuPort *ports, gsize count)
{
  for (gsize i = 0; ports && i < count; i++)
    g_free (ports[i].name);
  g_free (ports);
}

void
gst_gpu_session_free (GstGpuSession *session)
{
  free_ports (session->inputs, session->n_inputs);
  free_ports (session->outputs, session->n_outputs);
  g_clear_pointer (&session->place, session->runtime->place_free);
  g_clear_pointer (&session->handle, session->runtime->session_free);
  g_free (session);
}

gchar *
gst_gpu_session_get_metadata (const GstGpuSession *session, const gchar *key)
{
  gpointer metadata;
  gchar *value = NULL;

  if (!CALL (session, NULL, session_get_metadata, session->handle, &metadata))
    return NULL;
  CALL (session, NULL, metadata_look_up, metadata, session->runtime->allocator, key, &value);
  session->runtime->metadata_free (metadata);
  return take_text (session, value);
}

static gboolean
wrap (const GstGpuSession *self, const GstGpuPort *ports, GstGpuOperand *operands, gsize count,
    GError **error)
{
  for (gsize i = 0; i < count; i++) {
    const GstGpuTensorInfo *info = &operands[i].info;

    if (!CALL (self, error, value_wrap, self->place, operands[i].data, info->size, info->shape,
            info->rank, ports[i].type, &operands[i].value))
      return FALSE;
  }
  return TRUE;
}

static gboolean
run (const GstGpuSession *self, GstGpuOperand *inputs, GstGpuOperand *outputs, gint number,
    GError **error)
{
  const gsize n_in = self->n_inputs, n_out = self->n_outputs;
  g_autofree const gchar **names = g_new (const gchar *, n_in + n_out);
  g_autofree gpointer *values = g_new0 (gpointer, n_in + n_out);
  g_autofree gchar *graph = g_strdup_printf ("%d", number);
  gpointer options;

  if (!wrap (self, self->inputs, inputs, n_in, error) ||
      !CALL (self, error, run_options_new, &options))
    return FALSE;
  for (gsize i = 0; i < n_in + n_out; i++) {
    names[i] = (i < n_in ? self->inputs[i] : self->outputs[i - n_in]).name;
    values[i] = (i < n_in ? &inputs[i] : &outputs[i - n_in])->value;
  }

  gboolean ok = CALL (self, error, run_options_set, options, "gpu_graph_id", graph) &&
      CALL (self, error, run_options_set, options, "disable_synchronize_execution_providers",
          number == NO_GRAPH ? "0" : "1") &&
      CALL (self, error, session_run, self->handle, options, names, values, n_in, names + n_in,
          n_out, values + n_in);
  self->runtime->run_options_free (options);
  for (gsize i = 0; i < n_out; i++)
    outputs[i].value = values[n_in + i];
  return ok;
}

gboolean
gst_gpu_session_run (
    const GstGpuSession *session, GstGpuOperand *inputs, GstGpuOperand *outputs, GError **error)
{
  if (!run (session, inputs, outputs, NO_GRAPH, error))
    return FALSE;
  for (gsize i = 0; i < session->n_outputs; i++) {
    GstGpuPort found = { session->outputs[i].name };
    gpointer description;

    if (!CALL (session, error, value_get_type, outputs[i].value, &description) ||
        !read_type (session, description, &found, error) ||
        !CALL (session, error, value_get_data, outputs[i].value, &outputs[i].data))
      return FALSE;
    outputs[i].info = found.info;
    gst_gpu_shape_measure (&outputs[i].info);
  }
  return TRUE;
}

gboolean
gst_gpu_session_queue (const GstGpuSession *session, GstGpuOperand *inputs, GstGpuOperand *outputs,
    gint number, GError **error)
{
  return wrap (session, session->outputs, outputs, session->n_outputs, error) &&
      run (session, inputs, outputs, number, error);
}

void
gst_gpu_session_release (
    const GstGpuSession *session, GstGpuOperand *inputs, GstGpuOperand *outputs)
{
  for (gsize i = 0; i < session->n_inputs; i++)
    g_clear_pointer (&inputs[i].value, session->runtime->value_free);
  for (gsize i = 0; i < session->n_outputs; i++)
    g_clear_pointer (&outputs[i].value, session->runtime->value_free);
}
