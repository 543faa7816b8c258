/* A pool of CUDAMemory that frees its buffers if it fails to start, and may have a second stream.
 * Work on a CUDAMemory runs in the order of the memory's stream, so consecutive frames can overlap
 * only if their memories have different streams.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda-pool.h"

typedef struct
{
  GstCudaBufferPool parent;

  /* Makes every other buffer, with a stream of its own, and keeps none. May be NULL. */
  GstBufferPool *twin;
  gint allocated;
} GstGpuCudaPool;

typedef GstCudaBufferPoolClass GstGpuCudaPoolClass;

static GType gst_gpu_cuda_pool_get_type (void);
G_DEFINE_TYPE (GstGpuCudaPool, gst_gpu_cuda_pool, GST_TYPE_CUDA_BUFFER_POOL)

#define PARENT_CLASS GST_BUFFER_POOL_CLASS (gst_gpu_cuda_pool_parent_class)

static gboolean
pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstGpuCudaPool *self = (GstGpuCudaPool *) pool;
  GstCaps *caps;
  guint size;

  if (!PARENT_CLASS->set_config (pool, config))
    return FALSE;
  if (!self->twin)
    return TRUE;

  GstStructure *other = gst_structure_copy (config);
  gst_buffer_pool_config_get_params (config, &caps, &size, NULL, NULL);
  gst_buffer_pool_config_set_params (other, caps, size, 0, 0);
#if MEMORY_HAS_STREAM
  GstCudaStream *stream = gst_cuda_stream_new (self->parent.context);
  if (stream)
    gst_buffer_pool_config_set_cuda_stream (other, stream);
  gst_clear_cuda_stream (&stream);
#endif
  return gst_buffer_pool_set_config (self->twin, other);
}

static gboolean
set_twin_active (GstBufferPool *pool, gboolean active)
{
  GstBufferPool *twin = ((GstGpuCudaPool *) pool)->twin;

  return !twin || gst_buffer_pool_set_active (twin, active);
}

static gboolean
pool_stop (GstBufferPool *pool)
{
  gboolean stopped = PARENT_CLASS->stop (pool);

  return set_twin_active (pool, FALSE) && stopped;
}

/* GstBufferPool never frees the buffers that it made before one failed. */
static gboolean
pool_start (GstBufferPool *pool)
{
  if (set_twin_active (pool, TRUE) && PARENT_CLASS->start (pool))
    return TRUE;
  pool_stop (pool);
  return FALSE;
}

static GstFlowReturn
pool_alloc_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstGpuCudaPool *self = (GstGpuCudaPool *) pool;

  return PARENT_CLASS->alloc_buffer (
      self->twin && (g_atomic_int_add (&self->allocated, 1) & 1) ? self->twin : pool, buffer,
      params);
}

static void
gst_gpu_cuda_pool_finalize (GObject *object)
{
  gst_clear_object (&((GstGpuCudaPool *) object)->twin);

  G_OBJECT_CLASS (gst_gpu_cuda_pool_parent_class)->finalize (object);
}

static void
gst_gpu_cuda_pool_class_init (GstGpuCudaPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_gpu_cuda_pool_finalize;
  pool_class->set_config = pool_set_config;
  pool_class->start = pool_start;
  pool_class->stop = pool_stop;
  pool_class->alloc_buffer = pool_alloc_buffer;
}

static void
gst_gpu_cuda_pool_init (GstGpuCudaPool *self)
{
}

GstBufferPool *
gst_gpu_cuda_pool_new (GstCudaContext *context, gboolean alternates)
{
  GstGpuCudaPool *self = gst_object_ref_sink (g_object_new (gst_gpu_cuda_pool_get_type (), NULL));

  self->parent.context = gst_object_ref (context);
  if (alternates && MEMORY_HAS_STREAM)
    self->twin = gst_cuda_buffer_pool_new (context);
  return GST_BUFFER_POOL (self);
}
