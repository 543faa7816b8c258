/* A buffer pool of the library's memory, for video, Bayer and tensor caps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "allocator.h"
#include "base/debug.h"
#include "format/image-info.h"

#define GST_TYPE_GPU_BUFFER_POOL (gst_gpu_buffer_pool_get_type ())

typedef struct
{
  GstVideoBufferPool parent;

  GstAllocator *allocator;
  /* The ancestor that knows the caps: GstVideoBufferPool, or GstBufferPool for other formats. */
  GstBufferPoolClass *delegate;
} GstGpuBufferPool;

typedef GstVideoBufferPoolClass GstGpuBufferPoolClass;

static GType gst_gpu_buffer_pool_get_type (void);
G_DEFINE_TYPE (GstGpuBufferPool, gst_gpu_buffer_pool, GST_TYPE_VIDEO_BUFFER_POOL)

static gboolean
pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstGpuBufferPool *self = (GstGpuBufferPool *) pool;
  g_autoptr (GError) error = NULL;
  GstAllocationParams params;
  GstGpuImageInfo info;
  GstCaps *caps = NULL;

  if (!gst_buffer_pool_config_get_params (config, &caps, NULL, NULL, NULL) || !caps ||
      !gst_gpu_image_info_from_caps (&info, caps, &error)) {
    GST_WARNING_OBJECT (self, "unusable caps: %s", error ? error->message : "there are none");
    return FALSE;
  }

  gst_buffer_pool_config_get_allocator (config, NULL, &params);
  gst_buffer_pool_config_set_allocator (config, self->allocator, &params);
  self->delegate = g_type_class_peek (info.format->video_format == GST_VIDEO_FORMAT_UNKNOWN
          ? GST_TYPE_BUFFER_POOL
          : GST_TYPE_VIDEO_BUFFER_POOL);
  return self->delegate->set_config (pool, config);
}

/* GstBufferPool never frees the buffers that it made before one failed. */
static gboolean
pool_start (GstBufferPool *pool)
{
  GstBufferPoolClass *parent = GST_BUFFER_POOL_CLASS (gst_gpu_buffer_pool_parent_class);

  if (parent->start (pool))
    return TRUE;
  parent->stop (pool);
  return FALSE;
}

static GstFlowReturn
pool_alloc_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  return ((GstGpuBufferPool *) pool)->delegate->alloc_buffer (pool, buffer, params);
}

/* Without this, a producer's write map would first download the last frame. */
static GstFlowReturn
pool_acquire_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstFlowReturn flow = GST_BUFFER_POOL_CLASS (gst_gpu_buffer_pool_parent_class)
                           ->acquire_buffer (pool, buffer, params);

  if (flow == GST_FLOW_OK)
    gst_gpu_storage_discard (gst_gpu_memory_get_storage (gst_buffer_peek_memory (*buffer, 0)));
  return flow;
}

/* Whoever still has a reference to the memory keeps its contents: the buffer is not used again. */
static void
pool_release_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_n_memory (buffer) == 1 ? gst_buffer_peek_memory (buffer, 0) : NULL;

  if (!memory || !gst_gpu_memory_get_storage (memory) ||
      GST_MINI_OBJECT_REFCOUNT_VALUE (memory) > 1)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_TAG_MEMORY);
  GST_BUFFER_POOL_CLASS (gst_gpu_buffer_pool_parent_class)->release_buffer (pool, buffer);
}

static void
gst_gpu_buffer_pool_finalize (GObject *object)
{
  gst_object_unref (((GstGpuBufferPool *) object)->allocator);

  G_OBJECT_CLASS (gst_gpu_buffer_pool_parent_class)->finalize (object);
}

static void
gst_gpu_buffer_pool_class_init (GstGpuBufferPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_gpu_buffer_pool_finalize;
  pool_class->set_config = pool_set_config;
  pool_class->start = pool_start;
  pool_class->alloc_buffer = pool_alloc_buffer;
  pool_class->acquire_buffer = pool_acquire_buffer;
  pool_class->release_buffer = pool_release_buffer;
}

static void
gst_gpu_buffer_pool_init (GstGpuBufferPool *self)
{
}

GstBufferPool *
gst_gpu_buffer_pool_new (GstGpuAllocator *allocator)
{
  GstGpuBufferPool *self = gst_object_ref_sink (g_object_new (GST_TYPE_GPU_BUFFER_POOL, NULL));
  self->allocator = gst_object_ref (GST_ALLOCATOR (allocator));
  return GST_BUFFER_POOL (self);
}
