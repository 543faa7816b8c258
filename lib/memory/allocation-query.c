/* A worker's answers to the allocation query, for upstream and for its own output.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "worker.h"

/* One being written while downstream reads the other. */
#define OUTPUT_BUFFERS 2

typedef struct
{
  GstCaps *caps;
  const GstGpuMemoryKind *kind;
  gboolean need_pool;
  guint size;
  gboolean for_output;
} Request;

static const GstGpuMemoryKind *
refuse_memory (const gchar *feature, GError **error)
{
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
      "%s cannot be made by this build on this back end", feature);
  return NULL;
}

static const GstGpuMemoryKind *
find_kind (const GstCapsFeatures *features, GError **error)
{
  const GstGpuMemoryKind *kind = gst_gpu_memory_kind_from_features (features);

  for (guint i = 0; !kind && i < gst_caps_features_get_size (features); i++) {
    const gchar *feature = gst_caps_features_get_nth (features, i);

    if (g_str_has_prefix (feature, "memory:") &&
        !g_str_equal (feature, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY))
      return refuse_memory (feature, error);
  }
  return kind ? kind : &gst_gpu_memory_kind_own;
}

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
  request->kind = find_kind (gst_caps_get_features (request->caps, 0), error);
  return request->kind != NULL;
}

/* Also updates the request's size, which a pool of pitched memory raises. */
static GstBufferPool *
make_pool (GstGpuWorker *self, Request *request, GstBufferPool *offered, guint min, guint max,
    gboolean video_meta, GError **error)
{
  g_autoptr (GstBufferPool) pool = request->kind->get_pool (self, offered, request->for_output);

  if (!pool) {
    refuse_memory (request->kind->feature, error);
    return NULL;
  }

  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, request->caps, request->size, min, max);
  if (video_meta)
    gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (request->kind->configure_pool)
    request->kind->configure_pool (self, pool, config, request->for_output);
  if (!gst_buffer_pool_set_config (pool, config)) {
    if (pool == offered)
      return make_pool (self, request, NULL, min, 0, video_meta, error);
    /* gstreamer-cuda's pool allocates a frame to learn its pitch, and tells no cause. */
    if (request->kind->feature)
      g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY,
          "cannot allocate a buffer of %u bytes in %s", request->size, request->kind->feature);
    else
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
  Request request = { .for_output = FALSE };

  g_return_val_if_fail (GST_IS_GPU_WORKER (worker) && GST_IS_QUERY (query), FALSE);

  if (!read_request (&request, query, error))
    return FALSE;

  guint min = request.kind->input_buffers;
  if (request.need_pool && !(pool = make_pool (worker, &request, NULL, min, 0, FALSE, error)))
    return FALSE;
  gst_query_add_allocation_pool (query, pool, request.size, min, 0);
  if (request.kind == &gst_gpu_memory_kind_own)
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
  Request request = { .for_output = TRUE };

  g_return_val_if_fail (GST_IS_GPU_WORKER (worker) && GST_IS_QUERY (query), FALSE);

  if (!read_request (&request, query, error))
    return FALSE;
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &offered, NULL, &min, &max);

  min += OUTPUT_BUFFERS;
  /* Only a pool that downstream may have made itself has a reason for a limit. */
  max = request.kind->feature && max > 0 ? MAX (min, max) : 0;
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
