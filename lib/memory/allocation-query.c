/* A worker's answers to the allocation query, for upstream and for its own output.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "memory/kinds/cuda.h"
#include "worker.h"

/* One being filled, one on the bus and one being read. */
#define INPUT_BUFFERS 3
/* One being written while downstream reads the other. */
#define OUTPUT_BUFFERS 2

typedef struct
{
  GstCaps *caps;
  gboolean cuda;
  gboolean need_pool;
  guint size;
} Request;

static gboolean
read_request (Request *request, GstQuery *query, GError **error)
{
  GstGpuImageInfo info;

  gst_query_parse_allocation (query, &request->caps, &request->need_pool);
  if (!request->caps)
    return gst_gpu_refuse (error, "the allocation query has no caps");
  if (!gst_gpu_image_info_from_caps (&info, request->caps, error))
    return FALSE;
  if (info.size * info.batch > G_MAXUINT)
    return gst_gpu_refuse (error,
        "a buffer of %" G_GSIZE_FORMAT " bytes is too large: GStreamer's pools end at 4 GiB",
        info.size * info.batch);

  request->size = (guint) (info.size * info.batch);
  request->cuda =
      gst_caps_features_contains (gst_caps_get_features (request->caps, 0), GST_GPU_CUDA_FEATURE);
  return TRUE;
}

/* Also updates the request's size, which a pool of pitched memory raises. */
static GstBufferPool *
make_pool (GstGpuWorker *self, Request *request, GstBufferPool *offered, guint min, guint max,
    gboolean video_meta, GError **error)
{
  g_autoptr (GstBufferPool) pool = request->cuda ? gst_gpu_cuda_pool_get (self->context, offered)
                                                 : gst_gpu_buffer_pool_new (self->allocator);

  if (!pool) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
        GST_GPU_CUDA_FEATURE " needs the CUDA back end and gstreamer-cuda");
    return NULL;
  }

  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, request->caps, request->size, min, max);
  if (video_meta || request->cuda)
    gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (request->cuda)
    gst_gpu_cuda_pool_add_stream (pool, config);
  if (!gst_buffer_pool_set_config (pool, config)) {
    if (pool == offered)
      return make_pool (self, request, NULL, min, 0, video_meta, error);
    g_set_error (
        error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "the buffer pool refused its configuration");
    return NULL;
  }

  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_get_params (config, NULL, &request->size, NULL, NULL);
  gst_structure_free (config);
  return g_steal_pointer (&pool);
}

/**
 * gst_gpu_worker_propose_allocation:
 * @worker: a worker
 * @query: upstream's allocation query
 * @error: why not
 *
 * Offers upstream memory that the device can reach, so that a software decoder writes straight into
 * page-locked memory, and says that any #GstVideoMeta will do.
 *
 * Returns: whether the query was answered
 */
gboolean
gst_gpu_worker_propose_allocation (GstGpuWorker *worker, GstQuery *query, GError **error)
{
  g_autoptr (GstBufferPool) pool = NULL;
  Request request;

  g_return_val_if_fail (GST_IS_GPU_WORKER (worker) && GST_IS_QUERY (query), FALSE);

  if (!read_request (&request, query, error))
    return FALSE;

  guint min = request.cuda ? GST_GPU_HELD_BUFFERS + 1 : INPUT_BUFFERS;
  if (request.need_pool && !(pool = make_pool (worker, &request, NULL, min, 0, FALSE, error)))
    return FALSE;
  gst_query_add_allocation_pool (query, pool, request.size, min, 0);
  if (!request.cuda)
    gst_query_add_allocation_param (query, GST_ALLOCATOR (worker->allocator), NULL);
  if (!gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

/**
 * gst_gpu_worker_decide_allocation:
 * @worker: a worker
 * @query: the allocation query that downstream has answered
 * @error: why not
 *
 * Puts a configured pool whose buffers the worker can write first in the query. Under plain caps
 * that is always its own, with GStreamer's default strides.
 *
 * Returns: whether there is such a pool
 */
gboolean
gst_gpu_worker_decide_allocation (GstGpuWorker *worker, GstQuery *query, GError **error)
{
  g_autoptr (GstBufferPool) offered = NULL;
  guint min = 0, max = 0;
  Request request;

  g_return_val_if_fail (GST_IS_GPU_WORKER (worker) && GST_IS_QUERY (query), FALSE);

  if (!read_request (&request, query, error))
    return FALSE;
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &offered, NULL, &min, &max);

  min += OUTPUT_BUFFERS;
  max = request.cuda && max > 0 ? MAX (min, max) : 0;
  gboolean video_meta = gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  g_autoptr (GstBufferPool) pool =
      make_pool (worker, &request, offered, min, max, video_meta, error);
  if (!pool)
    return FALSE;

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_set_nth_allocation_pool (query, 0, pool, request.size, min, max);
  else
    gst_query_add_allocation_pool (query, pool, request.size, min, max);
  return TRUE;
}
