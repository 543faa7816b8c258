/* A worker's streams and statistics, and the frames that it has in flight.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "worker.h"

#include "base/object.h"

#include <string.h>

static GQuark stream_quark;

GST_GPU_DEFINE_TYPE (GstGpuWorker, gst_gpu_worker, G_TYPE_OBJECT)

static void
gst_gpu_worker_finalize (GObject *object)
{
  GstGpuWorker *self = GST_GPU_WORKER (object);

  if (self->allocator)
    gst_gpu_worker_drain (self, NULL);
  /* A forked child has none of the threads that this would wait for. */
  if (self->staging_threads && !gst_gpu_context_is_inherited (self->context)) {
    gst_task_pool_cleanup (self->staging_threads);
    gst_object_unref (self->staging_threads);
  }
  g_free (self->accesses.data);
  g_free (self->holding.data);
  g_free (self->held.data);
  g_clear_pointer (&self->producers_stream, gst_mini_object_unref);
  gst_clear_object (&self->allocator);
  g_clear_object (&self->streams[0]);
  g_clear_object (&self->streams[1]);

  G_OBJECT_CLASS (gst_gpu_worker_parent_class)->finalize (object);
}

static void
gst_gpu_worker_class_init (GstGpuWorkerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_worker_finalize;
  stream_quark = g_quark_from_static_string ("gst-gpu-worker-stream");
}

static void
gst_gpu_worker_init (GstGpuWorker *self)
{
}

/**
 * gst_gpu_worker_new:
 * @context: a context
 * @mode: the kind of memory that its allocator makes
 * @error: the driver's error
 *
 * Returns: (transfer full): a worker, or %NULL
 */
GstGpuWorker *
gst_gpu_worker_new (GstGpuContext *context, GstGpuMemoryMode mode, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);

  g_autoptr (GstGpuWorker) self = create_instance ();
  self->context = context;
  if (!(self->stream = self->streams[0] = gst_gpu_stream_new (context, error)) ||
      !(self->streams[1] = gst_gpu_stream_new (context, error)) ||
      !(self->allocator = (GstGpuAllocator *) gst_gpu_allocator_new (context, mode, error)))
    return NULL;
  return g_steal_pointer (&self);
}

/**
 * gst_gpu_worker_get_context:
 * @worker: a worker
 *
 * Returns: (transfer none): its context
 */
GstGpuContext *
gst_gpu_worker_get_context (GstGpuWorker *worker)
{
  g_return_val_if_fail (GST_IS_GPU_WORKER (worker), NULL);

  return worker->context;
}

/**
 * gst_gpu_worker_get_stream:
 * @worker: a worker
 *
 * Mapping CUDAMemory for writing may move the stream onto the memory's own native stream. Once
 * gst_gpu_stream_get_handle() has told its handle, that stays.
 *
 * Returns: (transfer none): the stream on which mapped images may be used
 */
GstGpuStream *
gst_gpu_worker_get_stream (GstGpuWorker *worker)
{
  g_return_val_if_fail (GST_IS_GPU_WORKER (worker), NULL);

  return worker->stream;
}

/**
 * gst_gpu_worker_switch_stream:
 * @worker: a worker with nothing mapped
 * @output: the buffer that the next frame's work writes
 *
 * Makes one of the worker's two streams the current one, so that the next frame can start on the
 * device while the last one ends. A buffer that comes round again gets the stream that it had. Work
 * whose frames share any other memory must not switch.
 *
 * Returns: (transfer none): the current stream
 */
GstGpuStream *
gst_gpu_worker_switch_stream (GstGpuWorker *worker, GstBuffer *output)
{
  g_return_val_if_fail (GST_IS_GPU_WORKER (worker) && GST_IS_BUFFER (output), NULL);
  g_return_val_if_fail (worker->accesses.length == 0, worker->stream);

  guint number =
      GPOINTER_TO_UINT (gst_mini_object_get_qdata (GST_MINI_OBJECT (output), stream_quark));
  if (number == 0) {
    number = 1 + worker->next_stream++ % G_N_ELEMENTS (worker->streams);
    gst_mini_object_set_qdata (
        GST_MINI_OBJECT (output), stream_quark, GUINT_TO_POINTER (number), NULL);
  }
  worker->stream = worker->streams[number - 1];
  return worker->stream;
}

/**
 * gst_gpu_worker_get_allocator:
 * @worker: a worker
 *
 * Returns: (transfer none): its allocator
 */
GstGpuAllocator *
gst_gpu_worker_get_allocator (GstGpuWorker *worker)
{
  g_return_val_if_fail (GST_IS_GPU_WORKER (worker), NULL);

  return worker->allocator;
}

static guint64
read_count (gsize *count)
{
  return (gsize) g_atomic_pointer_get (count);
}

/**
 * gst_gpu_worker_get_stats:
 * @worker: a worker
 *
 * Gives `backend` and `device` as strings, and these counts as #guint64: `launches` on its stream,
 * `uploads` of frames that it mapped, `downloads` of its allocator's memory, and `allocations` of
 * device and page-locked memory.
 *
 * Returns: (transfer full): a structure named `stats`
 */
GstStructure *
gst_gpu_worker_get_stats (GstGpuWorker *worker)
{
  g_return_val_if_fail (GST_IS_GPU_WORKER (worker), NULL);

  GstGpuTransfers *transfers = gst_gpu_allocator_get_transfers (worker->allocator);
  GstGpuDevice *device = worker->context->device;
  guint64 launches = 0, allocations = read_count (&transfers->allocations);

  for (gsize i = 0; i < G_N_ELEMENTS (worker->streams); i++) {
    launches += read_count (&worker->streams[i]->launches);
    allocations += read_count (&worker->streams[i]->allocations);
  }
  /* clang-format off */
  return gst_structure_new ("stats",
      "backend", G_TYPE_STRING, gst_gpu_backend_get_name (device->backend),
      "device", G_TYPE_STRING, device->description.name,
      "launches", G_TYPE_UINT64, launches,
      "uploads", G_TYPE_UINT64, read_count (&worker->uploads),
      "downloads", G_TYPE_UINT64, read_count (&transfers->downloads),
      "allocations", G_TYPE_UINT64, allocations,
      NULL);
  /* clang-format on */
}

/* Waits for the oldest `count` frames, and forgets them. Only each stream's last needs a call. */
static gboolean
retire (GstGpuWorker *self, guint count, GError **error)
{
  gsize waited[G_N_ELEMENTS (self->streams)] = { 0 };
  gboolean ok = TRUE;

  for (guint i = count; i-- > 0;) {
    g_autoptr (GstGpuEvent) done = self->in_flight[i];

    if (done->stream_id != waited[0] && done->stream_id != waited[1]) {
      waited[waited[0] != 0] = done->stream_id;
      ok &= gst_gpu_event_wait (done, ok ? error : NULL);
    }
  }
  self->n_in_flight -= count;
  memmove (self->in_flight, self->in_flight + count, self->n_in_flight * sizeof *self->in_flight);
  return ok;
}

/* Their work is over, or has failed. */
static void
let_go (GstGpuHolds *holds, gboolean succeeded)
{
  for (guint i = 0; i < holds->length; i++) {
    const GstGpuHold *hold = &holds->data[i];

    if (succeeded && hold->kind && hold->kind->give_back)
      hold->kind->give_back (GST_BUFFER_CAST (hold->object));
    gst_mini_object_unref (hold->object);
  }
  holds->length = 0;
}

/* Lets go of what the last frame held. The host waits only if the device cannot. */
static gboolean
release_last_frame (GstGpuWorker *self, GError **error)
{
  GstGpuHolds *held = &self->held;
  guint ordered = 0;

  for (gpointer stopped = NULL; ordered < held->length; ordered++) {
    const GstGpuHold *hold = &held->data[ordered];

    if (!hold->writers ||
        (hold->writers != stopped &&
            !hold->kind->hold_up (hold->writers, self->in_flight[self->n_in_flight - 1], NULL)))
      break;
    stopped = hold->writers;
  }

  gboolean waits = ordered < held->length, ok = !waits || retire (self, self->n_in_flight, error);
  let_go (held, waits && ok);
  return ok;
}

/**
 * gst_gpu_worker_submit:
 * @worker: a worker
 * @error: the driver's error, which may come from an earlier frame's work
 *
 * Ends a frame: whoever uses the mapped buffers next will wait for the work queued since they were
 * mapped, so they may be pushed or dropped at once. Call it after a failure too. It blocks only
 * when the device is several frames behind, or one frame with input that is not ours. A CPU device
 * reads such input in place, and is waited for.
 *
 * Returns: whether all is well
 */
gboolean
gst_gpu_worker_submit (GstGpuWorker *worker, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_WORKER (worker), FALSE);

  gboolean ok = gst_gpu_worker_postpone (worker, NULL, error);
  GstGpuEvent *done = gst_gpu_stream_seal_frame (worker->stream, ok ? error : NULL);
  if (!done) {
    gst_gpu_worker_end_accesses (worker, NULL, NULL);
    let_go (&worker->holding, FALSE);
    return FALSE;
  }

  ok &= gst_gpu_worker_end_accesses (worker, done, ok ? error : NULL);
  ok &= release_last_frame (worker, ok ? error : NULL);
  guint most = worker->context->device->description.kind == GST_GPU_DEVICE_KIND_CPU
      ? GST_GPU_CPU_FRAMES_IN_FLIGHT
      : GST_GPU_FRAMES_IN_FLIGHT;
  if (worker->n_in_flight == most)
    ok &= retire (worker, most / 2, ok ? error : NULL);
  worker->in_flight[worker->n_in_flight++] = done;

  GstGpuHolds released = worker->held;
  worker->held = worker->holding;
  worker->holding = released;
  return ok;
}

/**
 * gst_gpu_worker_drain:
 * @worker: a worker
 * @error: the failure of any queued work
 *
 * Submits what is mapped, waits for the device and lets go of every buffer. Call it at the end of
 * a stream, at a flush, and before upstream changes its pool.
 *
 * Returns: whether the work succeeded
 */
gboolean
gst_gpu_worker_drain (GstGpuWorker *worker, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_WORKER (worker), FALSE);

  gboolean ok = worker->accesses.length == 0 || gst_gpu_worker_submit (worker, error);
  for (gsize i = 0; i < G_N_ELEMENTS (worker->streams); i++) {
    GstGpuStream *stream = worker->streams[i];

    ok &= gst_gpu_stream_wait (stream, ok ? error : NULL);
    if (gst_gpu_stream_can_move (stream))
      gst_gpu_stream_move (stream, stream->home, NULL, NULL);
  }
  ok &= retire (worker, worker->n_in_flight, ok ? error : NULL);

  let_go (&worker->holding, FALSE);
  let_go (&worker->held, ok);
  return ok;
}
