/* Copies requests into a batch and out of it, on the side where the session works.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "runner.h"

#include "base/debug.h"

#include <string.h>

#define MOST_KNOWN_SHAPES 64

/* Where one tensor of a batch lies. It only grows. */
typedef struct
{
  GstGpuAllocation *device;
  guint8 *host;
  gsize size;
} Room;

/* The outputs that some inputs' shapes have led to. */
typedef struct
{
  gint number;
  GstGpuTensorInfo outputs[];
} Known;

struct _GstGpuRunner
{
  const GstGpuSession *session;
  GstGpuStream *stream;

  /* For the inputs, and after them the outputs. */
  Room *rooms;
  GstGpuOperand *operands;
  /* Whether spare slots may hold an input that makes the model fail. */
  gboolean tainted;

  /* On the device an output needs its place before the run. So the first run of each shape leaves
   * its outputs to the runtime, as do all runs of a model whose shapes depend on the pixels. */
  GHashTable *known;
  gint last_number;
  gboolean never_places;
};

GstGpuRunner *
gst_gpu_runner_new (const GstGpuSession *session, GstGpuStream *stream)
{
  GstGpuRunner *self = g_new0 (GstGpuRunner, 1);

  self->session = session;
  self->stream = session->on_device ? stream : NULL;
  self->rooms = g_new0 (Room, session->n_inputs + session->n_outputs);
  self->operands = g_new0 (GstGpuOperand, session->n_inputs + session->n_outputs);
  self->known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->never_places = session->hands_back_input;
  return self;
}

void
gst_gpu_runner_free (GstGpuRunner *runner)
{
  if (runner->stream)
    gst_gpu_stream_wait (runner->stream, NULL);
  for (gsize i = 0; i < runner->session->n_inputs + runner->session->n_outputs; i++) {
    g_clear_pointer (&runner->rooms[i].device, gst_gpu_allocation_unref);
    g_free (runner->rooms[i].host);
  }
  g_hash_table_unref (runner->known);
  g_free (runner->operands);
  g_free (runner->rooms);
  g_free (runner);
}

static gboolean
clear_room (GstGpuRunner *self, Room *room, GError **error)
{
  if (self->stream)
    return gst_gpu_allocation_clear (room->device, self->stream, error);
  memset (room->host, 0, room->size);
  return TRUE;
}

static gboolean
reserve (GstGpuRunner *self, Room *room, gsize size, GError **error)
{
  if (room->size >= MAX (size, 1))
    return TRUE;

  room->size = 0;
  g_hash_table_remove_all (self->known);
  if (self->stream) {
    if (!gst_gpu_allocation_reserve (
            &room->device, self->stream, GST_GPU_BLOCK_DEVICE, size, error))
      return FALSE;
  } else {
    g_free (room->host);
    if (!(room->host = g_try_malloc (MAX (size, 1)))) {
      g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY,
          "cannot allocate a batch of %" G_GSIZE_FORMAT " bytes", size);
      return FALSE;
    }
  }
  room->size = MAX (size, 1);
  return clear_room (self, room, error);
}

/* Copies a part's share of a tensor to or from `at` bytes into a batch, which is either a block on
 * the device or on the host. */
static gboolean
copy_part (GstGpuRunner *self, const GstGpuPart *part, const GstGpuTensor *tensor, gboolean write,
    GstGpuRows batch, GError **error)
{
  const gsize size = part->count * tensor->info.size, start = part->first * tensor->info.size;

  if (size == 0)
    return TRUE;
  if (!batch.block)
    return gst_gpu_tensor_copy_on_host (
        tensor, write, start, batch.host + batch.offset, size, error);

  GstGpuAllocation *device = gst_gpu_tensor_begin (tensor, self->stream, write, error);
  if (!device)
    return FALSE;

  GstGpuRows own = { &device->block, .offset = tensor->memory->offset + start, .stride = size };
  batch.stride = size;
  return gst_gpu_stream_copy (
      self->stream, write ? &own : &batch, write ? &batch : &own, size, 1, error);
}

/* Tells the parts' tensors where the copies that were just queued end, and returns that. */
static GstGpuEvent *
seal_copies (
    GstGpuRunner *self, const GstGpuPart *parts, guint n_parts, gboolean outputs, GError **error)
{
  GstGpuEvent *done = gst_gpu_stream_seal (self->stream, error);

  for (guint p = 0; p < n_parts; p++) {
    const GstGpuRequest *request = parts[p].request;
    const GstGpuTensor *tensors = outputs ? request->outputs : request->inputs;

    for (gsize i = 0; i < (outputs ? request->n_outputs : request->n_inputs); i++) {
      if (tensors[i].memory)
        gst_gpu_tensor_end (&tensors[i], done, outputs);
    }
  }
  return done;
}

static gboolean
gather_input (GstGpuRunner *self, gsize index, const GstGpuPart *parts, guint n_parts, guint size,
    GError **error)
{
  const GstGpuTensorInfo *one = &parts->request->inputs[index].info;
  GstGpuOperand *operand = &self->operands[index];
  Room *room = &self->rooms[index];

  operand->info = parts->request->has_pictures ? gst_gpu_shape_with_batch (one, size) : *one;
  if (!reserve (self, room, operand->info.size, error) ||
      (self->tainted && !clear_room (self, room, error)))
    return FALSE;

  GstGpuRows batch = { self->stream ? &room->device->block : NULL, room->host };
  operand->data = batch.block ? batch.block->handle : batch.host;
  for (guint p = 0; p < n_parts; batch.offset += parts[p++].count * one->size) {
    if (!copy_part (self, &parts[p], &parts[p].request->inputs[index], FALSE, batch, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
gather (GstGpuRunner *self, const GstGpuPart *parts, guint n_parts, guint size, GError **error)
{
  gboolean ok = TRUE;

  for (gsize i = 0; ok && i < self->session->n_inputs; i++)
    ok = gather_input (self, i, parts, n_parts, size, error);
  if (!self->stream)
    return ok;

  g_autoptr (GstGpuEvent) done = seal_copies (self, parts, n_parts, FALSE, ok ? error : NULL);
  return ok && done && (!self->session->bypasses_stream || gst_gpu_event_wait (done, error));
}

static gchar *
describe_inputs (GstGpuRunner *self)
{
  GString *list = g_string_new (NULL);

  for (gsize i = 0; i < self->session->n_inputs; i++)
    gst_gpu_shape_describe (&self->operands[i].info, self->session->inputs[i].name, list);
  return g_string_free (list, FALSE);
}

static gboolean
remember_outputs (GstGpuRunner *self, const gchar *inputs, GError **error)
{
  const gsize n_in = self->session->n_inputs, n_out = self->session->n_outputs;
  g_autofree Known *known = g_malloc (sizeof *known + n_out * sizeof *known->outputs);

  for (gsize i = 0; i < n_out; i++) {
    known->outputs[i] = self->operands[n_in + i].info;
    if (!reserve (self, &self->rooms[n_in + i], known->outputs[i].size, error))
      return FALSE;
  }
  /* The runtime writes a constant output without our stream, which has just cleared its room. */
  if (!gst_gpu_stream_wait (self->stream, error))
    return FALSE;
  if (g_hash_table_size (self->known) == MOST_KNOWN_SHAPES)
    g_hash_table_remove_all (self->known);
  known->number = self->last_number = self->last_number % G_MAXINT + 1;
  g_hash_table_insert (self->known, g_strdup (inputs), g_steal_pointer (&known));
  return TRUE;
}

/* Sets `*queued` if the outputs will be in their rooms. Otherwise they are on the host. */
static gboolean
execute (GstGpuRunner *self, gboolean *queued, GError **error)
{
  const GstGpuSession *session = self->session;
  GstGpuOperand *inputs = self->operands, *outputs = inputs + session->n_inputs;
  g_autofree gchar *shapes = describe_inputs (self);
  const Known *known = self->never_places ? NULL : g_hash_table_lookup (self->known, shapes);
  g_autoptr (GError) cause = NULL;

  if (known) {
    for (gsize i = 0; i < session->n_outputs; i++)
      outputs[i] = (GstGpuOperand){ known->outputs[i],
        self->rooms[session->n_inputs + i].device->block.handle };
    if ((*queued = gst_gpu_session_queue (session, inputs, outputs, known->number, &cause)))
      return TRUE;
    GST_INFO ("running again, with outputs on the host: %s", cause->message);
    gst_gpu_session_release (session, inputs, outputs);
  }

  if (!gst_gpu_session_run (session, inputs, outputs, error)) {
    g_prefix_error (error, "it failed on %s: ", shapes);
    return FALSE;
  }
  for (gsize i = 0; known && i < session->n_outputs; i++)
    self->never_places |= !gst_gpu_shape_is_equal (&known->outputs[i], &outputs[i].info);
  return !self->stream || known || self->never_places || remember_outputs (self, shapes, error);
}

static gboolean
scatter_output (GstGpuRunner *self, gsize index, const GstGpuPart *parts, guint n_parts, guint size,
    gboolean queued, GError **error)
{
  const gsize place = self->session->n_inputs + index;
  const GstGpuOperand *operand = &self->operands[place];
  GstGpuRows batch = { queued ? &self->rooms[place].device->block : NULL,
    queued ? NULL : operand->data };
  GstGpuTensorInfo one = operand->info;

  if (parts->request->has_pictures && size > 1) {
    if (one.rank == 0 || one.shape[0] != size) {
      g_autoptr (GString) found = g_string_new (NULL);

      gst_gpu_shape_describe (&one, self->session->outputs[index].name, found);
      return gst_gpu_refuse (
          error, "for a batch of %u it gave %s; set batch-size=1", size, found->str);
    }
    one = gst_gpu_shape_with_batch (&one, 1);
  }

  for (guint p = 0; p < n_parts; batch.offset += parts[p++].count * one.size) {
    GstGpuTensor *tensor = &parts[p].request->outputs[index];

    if (!tensor->memory && !gst_gpu_request_allocate (parts[p].request, tensor, &one, error))
      return FALSE;
    if (!gst_gpu_shape_is_equal (&tensor->info, &one))
      return gst_gpu_refuse (
          error, "the shape of %s differs between pictures", self->session->outputs[index].name);
    if (!copy_part (self, &parts[p], tensor, TRUE, batch, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_runner_run (GstGpuRunner *runner, const GstGpuPart *parts, guint n_parts, guint size,
    GstGpuEvent **done, GError **error)
{
  const GstGpuSession *session = runner->session;
  gboolean queued = FALSE;
  gboolean ok = gather (runner, parts, n_parts, size, error) && execute (runner, &queued, error);

  for (gsize i = 0; ok && i < session->n_outputs; i++)
    ok = scatter_output (runner, i, parts, n_parts, size, queued, error);
  if (queued) {
    *done = seal_copies (runner, parts, n_parts, TRUE, ok ? error : NULL);
    ok &= *done != NULL;
  }
  gst_gpu_session_release (session, runner->operands, runner->operands + session->n_inputs);
  runner->tainted = !ok;
  return ok;
}
