/* CUDAMemory as a kind: gstreamer-cuda's contexts, memory and pools, by each version's rules.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/debug.h"
#include "cuda-pool.h"
#include "kind.h"
#include "memory/worker.h"

#include <string.h>

#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

static GQuark
wrapper_quark (void)
{
  return g_quark_from_static_string ("gst-gpu-cuda-context");
}

/* What gstreamer-cuda can allocate, from each minor version on; it aborts on other formats. */
/* clang-format off */
static const struct
{
  guint since;
  const gchar *const *names;
} cuda_formats[] = {
  { 22, (const gchar *const[]){
      "I420", "YV12", "NV12", "NV21", "Y42B", "YUY2", "UYVY", "Y444",
      "P010_10LE", "P016_LE", "I420_10LE", "I422_10LE", "Y444_16LE",
      "BGRA", "RGBA", "RGBx", "BGRx", "ARGB", "ABGR", "RGB", "BGR", "RGBP", "BGRP", "GBR", "GBRA",
      "I422_12LE", "RGB10A2_LE", "BGR10A2_LE", NULL } },
  { 24, (const gchar *const[]){ "P012_LE", "I420_12LE", "Y444_10LE", "Y444_12LE",
      "GBR_10LE", "GBR_12LE", "GBR_16LE", NULL } },
  { 26, (const gchar *const[]){ "VUYA", NULL } },
};
/* clang-format on */

/* By the version that runs, which may be later than the one that this was built with. */
static gboolean
fits_format (const GstGpuFormat *format)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  for (gsize i = 0; i < G_N_ELEMENTS (cuda_formats) && cuda_formats[i].since <= minor; i++) {
    if (g_strv_contains (cuda_formats[i].names, format->name))
      return TRUE;
  }
  return FALSE;
}

/* Returns the GstCudaContext, not referenced. NVENC compares these by address, so an adopted
 * context keeps its neighbour's and any other has just one: the first `offer`, or its own. */
static GstCudaContext *
get_wrapper (GstGpuContext *context, GstCudaContext *offer)
{
  static GMutex lock;

  if (context->device->backend != GST_GPU_BACKEND_CUDA || !gst_cuda_load_library ())
    return NULL;
  gst_cuda_memory_init_once ();
  if (GST_IS_CUDA_CONTEXT (context->owner))
    return GST_CUDA_CONTEXT (context->owner);

  g_mutex_lock (&lock);
  GstCudaContext *wrapper = g_object_get_qdata (G_OBJECT (context), wrapper_quark ());
  if (!wrapper &&
      (wrapper = offer ? gst_object_ref (offer)
                       : gst_cuda_context_new_wrapped (gst_gpu_context_get_handle (context),
                             GPOINTER_TO_INT (context->device->description.handle)))) {
    GST_OBJECT_FLAG_SET (wrapper, GST_OBJECT_FLAGS (context) & GST_OBJECT_FLAG_MAY_BE_LEAKED);
    g_object_set_qdata_full (G_OBJECT (context), wrapper_quark (), wrapper, gst_object_unref);
  }
  g_mutex_unlock (&lock);
  return wrapper;
}

/* Each frame asks several times, and a search of the type's ancestors is slow. */
static gboolean
owns (GstMemory *memory)
{
  static gpointer last_owner;
  gpointer type = memory->allocator ? GSIZE_TO_POINTER (G_OBJECT_TYPE (memory->allocator)) : NULL;

  if (type && type == g_atomic_pointer_get (&last_owner))
    return TRUE;
  if (!gst_is_cuda_memory (memory))
    return FALSE;
  g_atomic_pointer_set (&last_owner, type);
  return TRUE;
}

static gboolean
is_same_context (GstCudaContext *theirs, GstGpuContext *ours)
{
  return theirs &&
      gst_cuda_context_get_handle (theirs) == ours->driver->context_get_native (ours->state);
}

static GstGpuContext *
import_context (GstContext *gst_context, gint device_id)
{
  g_autoptr (GstObject) wrapper = NULL;
  g_autoptr (GError) error = NULL;
  guint id;

  if (!gst_structure_get (gst_context_get_structure (gst_context), GST_CUDA_CONTEXT_TYPE,
          GST_TYPE_CUDA_CONTEXT, &wrapper, NULL) ||
      !wrapper)
    return NULL;
  g_object_get (wrapper, "cuda-device-id", &id, NULL);
  if (device_id >= 0 && id != (guint) device_id)
    return NULL;

  GstGpuDevice *device = gst_gpu_device_find (GST_GPU_BACKEND_CUDA, (gint) id, &error);
  GstGpuContext *context = device
      ? gst_gpu_context_adopt (device, gst_cuda_context_get_handle (GST_CUDA_CONTEXT (wrapper)),
            G_OBJECT (wrapper), &error)
      : NULL;
  if (context)
    get_wrapper (context, GST_CUDA_CONTEXT (wrapper));
  else
    GST_WARNING_OBJECT (wrapper, "not adopted: %s", error->message);
  return context;
}

static GstContext *
export_context (GstGpuContext *context)
{
  GstCudaContext *wrapper = get_wrapper (context, NULL);

  return wrapper ? gst_context_new_cuda_context (wrapper) : NULL;
}

static GstGpuContext *
get_context (GstMemory *memory)
{
  g_autoptr (GstContext) theirs =
      gst_context_new_cuda_context (GST_CUDA_MEMORY_CAST (memory)->context);
  return import_context (theirs, -1);
}

static gboolean
is_in (GstMemory *memory, GstGpuContext *context)
{
  return is_same_context (GST_CUDA_MEMORY_CAST (memory)->context, context);
}

static void
get_layout (GstMemory *memory, GstGpuImageInfo *info)
{
  const GstVideoInfo *video = &GST_CUDA_MEMORY_CAST (memory)->info;
  memcpy (info->offset, video->offset, sizeof info->offset);
  memcpy (info->stride, video->stride, sizeof info->stride);
}

#if MEMORY_HAS_STREAM
/* Whether its stream and its flags tell all. Whoever has wrapped memory may do more with it. */
static gboolean
is_pooled_on_stream (GstMemory *memory, GstCudaStream *stream)
{
  return stream && GST_IS_CUDA_POOL_ALLOCATOR (memory->allocator);
}

/* A worker writes on the memory's own stream, so that the next user needs no event. That stream's
 * handle becomes the access's state. `flags` are the memory's before the map. */
static gboolean
order_access (GstGpuAccess *access, guint flags, GError **error)
{
  GstMemory *memory = access->map.memory;
  GstGpuStream *stream = access->stream;
  /* The memory's users order their work on this, or with none on the default stream. */
  GstCudaStream *shared = gst_cuda_memory_get_stream (GST_CUDA_MEMORY_CAST (memory));
  gpointer theirs = access->state = gst_cuda_stream_get_handle (shared);

  if (access->write && theirs && gst_gpu_stream_can_move (stream))
    return gst_gpu_stream_move (stream, theirs, GST_MINI_OBJECT (shared), error);
  if (!access->write && is_pooled_on_stream (memory, shared)) {
    /* No stream holds up a producer that writes the host's side, from which an upload reads. */
    access->writers = flags & GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD ? NULL : theirs;
    if (access->writers && !(flags & GST_CUDA_MEMORY_TRANSFER_NEED_SYNC))
      return TRUE;
  }
  if (access->may_postpone && theirs) {
    access->postponed = theirs;
    return TRUE;
  }
  return gst_gpu_stream_follow_native (stream, theirs, error);
}

static gboolean
hold_up (gpointer writers, GstGpuEvent *running, GError **error)
{
  return gst_gpu_event_precede_native (running, writers, error);
}

/* The read came after the write, and nobody could write since. */
static void
give_back (GstBuffer *buffer)
{
  g_atomic_int_and (&GST_MINI_OBJECT_FLAGS (gst_buffer_peek_memory (buffer, 0)),
      ~(guint) GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
}
#else
static gboolean
order_access (GstGpuAccess *access, guint flags, GError **error)
{
  return TRUE;
}
#endif

static gboolean
begin (GstGpuAccess *access, GstGpuImageInfo *info, GError **error)
{
  GstMapInfo *map = &access->map;
  /* Another reader's gst_cuda_memory_sync() clears its flag before it waits, but holds the lock
   * that a map takes. So the flag's absence tells of finished work only before the map. */
  guint flags = GST_MEMORY_FLAGS (gst_buffer_peek_memory (access->buffer, 0));

  if (!gst_buffer_map (
          access->buffer, map, GST_MAP_CUDA | (access->write ? GST_MAP_READWRITE : GST_MAP_READ))) {
    g_set_error (
        error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "the buffer's CUDA memory cannot be mapped");
    return FALSE;
  }

  /* Only now, since the map may have queued an upload. */
  if (!order_access (access, flags, error)) {
    gst_buffer_unmap (access->buffer, map);
    return FALSE;
  }
  access->allocation = gst_gpu_allocation_wrap (access->stream->context, map->data, map->size);
  return TRUE;
}

static gboolean
end (GstGpuAccess *access, GstGpuEvent *done, GError **error)
{
  gpointer theirs = access->state;

  gst_buffer_unmap (access->buffer, &access->map);
  if (!done || !access->write)
    return TRUE;
  if (!theirs)
    return gst_gpu_event_wait (done, error);

  /* The write map has flagged the memory as needing its stream synchronised. */
  return theirs == access->stream->handle || gst_gpu_event_precede_native (done, theirs, error);
}

static GstBufferPool *
get_pool (GstGpuWorker *worker, GstBufferPool *offered, gboolean for_output)
{
  GstGpuContext *context = worker->context;

  if (GST_IS_CUDA_BUFFER_POOL (offered) &&
      is_same_context (GST_CUDA_BUFFER_POOL (offered)->context, context))
    return gst_object_ref (offered);

  GstCudaContext *wrapper = get_wrapper (context, NULL);
  return wrapper ? gst_gpu_cuda_pool_new (wrapper, for_output) : NULL;
}

#if MEMORY_HAS_STREAM
/* Upstream always gets the same one. NVDEC may take a new pool in the middle of a frame, and then
 * writes that frame on the stream of the old pool, to which it has no reference left. */
static GstCudaStream *
ref_producers_stream (GstGpuWorker *worker, GstCudaContext *context)
{
  GstCudaStream *stream = g_atomic_pointer_get (&worker->producers_stream);

  if (stream)
    return gst_cuda_stream_ref (stream);
  if (!(stream = gst_cuda_stream_new (context)))
    return NULL;
  if (!g_atomic_pointer_compare_and_exchange (&worker->producers_stream, NULL, stream))
    gst_cuda_stream_unref (stream);
  return gst_cuda_stream_ref (g_atomic_pointer_get (&worker->producers_stream));
}
#endif

/* Its rows are pitched, and with a stream of its own writing it need not block. */
static void
configure_pool (
    GstGpuWorker *worker, GstBufferPool *pool, GstStructure *config, gboolean for_output)
{
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
#if MEMORY_HAS_STREAM
  GstCudaStream *stream = gst_buffer_pool_config_get_cuda_stream (config);
  GstCudaContext *context = GST_CUDA_BUFFER_POOL (pool)->context;

  if (!stream)
    stream = for_output ? gst_cuda_stream_new (context) : ref_producers_stream (worker, context);
  if (stream)
    gst_buffer_pool_config_set_cuda_stream (config, stream);
  gst_clear_cuda_stream (&stream);
#endif
}

const GstGpuMemoryKind gst_gpu_memory_kind_cuda = {
  .feature = GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY,
  .backend = GST_GPU_BACKEND_CUDA,
  .input_buffers = GST_GPU_HELD_BUFFERS + 1,
  .owns = owns,
  .begin = begin,
  .end = end,
#if MEMORY_HAS_STREAM
  .hold_up = hold_up,
  .give_back = give_back,
#endif
  .get_context = get_context,
  .is_in = is_in,
  .get_layout = get_layout,
  .fits_format = fits_format,
  .get_pool = get_pool,
  .configure_pool = configure_pool,
  .context_type = GST_CUDA_CONTEXT_TYPE,
  .import_context = import_context,
  .export_context = export_context,
};
