/* The source of a timed chain: frames on the device, from the proposed pool, or pageable.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

#define UNUSED_NOISE 1000 /* more frames than any pool here reaches */
#define MAX_KEPT_RINGS 12
#define FRAME_RATE 30
/* GST_CUDA_MEMORY_TRANSFER_NEED_SYNC, of GStreamer 1.24 and later. */
#define NEED_SYNC (GST_MEMORY_FLAG_LAST << 2)

struct _BenchFeed
{
  BenchSource source;
  const BenchWorkload *workload;
  GstPad *pad;
  GstGpuImageInfo image;
  GstVideoInfo info; /* of an unknown format for Bayer and floats, whose frames have no gaps */
  gboolean timestamps;
  gboolean into_aggregator;
  /* Whether each frame says, as NVDEC's do, that its stream may still be writing it. A peer works
   * on the stream that it gives a decoder, so this would cost it nothing. */
  gboolean unfinished;
  GstBufferPool *pool;
  GBytes *noise;
  GQuark written; /* marks a memory that holds noise */

  /* The frames that are pushed in turn. From a pool, each is replaced as it leaves, so that the
   * pool cannot hand out the same few again and again. */
  GstBuffer **ring;
  guint length;
  guint next;
  guint frames_written;
  gdouble device_bytes;
  guint64 number; /* of the next frame, for its timestamp */
};

/* Rings of the sweeps' frames, by their caps and device. Filling one takes longer than a case. */
static GHashTable *kept_rings;

static gboolean
is_stock_video (const BenchFeed *feed)
{
  return GST_VIDEO_INFO_FORMAT (&feed->info) != GST_VIDEO_FORMAT_UNKNOWN;
}

static GstMiniObject *
memory_of (GstBuffer *buffer)
{
  return GST_MINI_OBJECT (gst_buffer_peek_memory (buffer, 0));
}

static gboolean
copy_frame (BenchFeed *feed, GstBuffer *buffer, GBytes *bytes)
{
  g_autoptr (GstBuffer) noise = gst_buffer_new_wrapped_bytes (bytes);
  GstVideoFrame from, to;
  gboolean copied = FALSE;

  if (!is_stock_video (feed))
    return gst_buffer_fill (buffer, 0, g_bytes_get_data (bytes, NULL), feed->image.size) ==
        feed->image.size;
  if (!gst_video_frame_map (&from, &feed->info, noise, GST_MAP_READ))
    return FALSE;
  if (gst_video_frame_map (&to, &feed->info, buffer, GST_MAP_WRITE)) {
    copied = gst_video_frame_copy (&to, &from);
    gst_video_frame_unmap (&to);
  }
  gst_video_frame_unmap (&from);
  return copied;
}

static gboolean
write_noise (BenchFeed *feed, GstBuffer *buffer, guint index)
{
  g_autoptr (GBytes) bytes = bench_noise_get_frame (feed->noise, index);
  const gboolean copied = copy_frame (feed, buffer, bytes);

  if (feed->workload->annotate)
    feed->workload->annotate (buffer, index, feed->workload->objects);
  gst_mini_object_set_qdata (memory_of (buffer), feed->written, GINT_TO_POINTER (TRUE), NULL);
  return copied;
}

/* Does to a pool's buffer what a decoder would, but for the decoding: the noise of its first use
 * stays, and the map makes the chain upload it again. */
static gboolean
rewrite (BenchFeed *feed, GstBuffer *buffer)
{
  GstMapInfo map;

  if (!gst_mini_object_get_qdata (memory_of (buffer), feed->written))
    return write_noise (feed, buffer, feed->frames_written++);
  if (feed->source == BENCH_SOURCE_HANDED_OVER)
    return TRUE;
  if (!gst_buffer_map (buffer, &map, GST_MAP_WRITE))
    return FALSE;
  gst_buffer_unmap (buffer, &map);
  return TRUE;
}

static gboolean
returns_to_pool (const BenchFeed *feed)
{
  return feed->source == BENCH_SOURCE_POOL || feed->source == BENCH_SOURCE_HANDED_OVER;
}

static gboolean
start_stream (BenchFeed *feed, GstPad *peer, GstCaps *caps)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  return gst_pad_set_active (feed->pad, TRUE) &&
      gst_pad_link_full (feed->pad, peer, GST_PAD_LINK_CHECK_NOTHING) == GST_PAD_LINK_OK &&
      gst_pad_push_event (feed->pad, gst_event_new_stream_start ("bench")) &&
      gst_pad_push_event (feed->pad, gst_event_new_caps (caps)) &&
      gst_pad_push_event (feed->pad, gst_event_new_segment (&segment));
}

/* Takes the pool that the chain proposes, or a plain one where it proposes none. */
static gboolean
start_pool (BenchFeed *feed, GstCaps *caps, GstQuery *query)
{
  guint size = feed->image.size, min = 0;
  GstStructure *config;

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &feed->pool, &size, &min, NULL);
  if (!feed->pool)
    feed->pool = gst_video_buffer_pool_new ();

  config = gst_buffer_pool_get_config (feed->pool);
  gst_buffer_pool_config_set_params (config, caps, size, min, 0);
  if (is_stock_video (feed) &&
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
    gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  /* A pool that refuses a configuration offers one of its own. */
  return (gst_buffer_pool_set_config (feed->pool, config) ||
             gst_buffer_pool_set_config (feed->pool, gst_buffer_pool_get_config (feed->pool))) &&
      gst_buffer_pool_set_active (feed->pool, TRUE);
}

static gboolean
fill_ring (BenchFeed *feed)
{
  for (guint i = 0; i < feed->length; i++) {
    if (feed->source == BENCH_SOURCE_PAGEABLE)
      feed->ring[i] = gst_buffer_new_wrapped (g_malloc (feed->image.size), feed->image.size);
    else if (gst_buffer_pool_acquire_buffer (feed->pool, &feed->ring[i], NULL) != GST_FLOW_OK)
      return FALSE;
    if (!write_noise (feed, feed->ring[i], feed->frames_written++))
      return FALSE;
  }
  return TRUE;
}

static gboolean
take_kept_ring (BenchFeed *feed, const gchar *key)
{
  GPtrArray *kept = kept_rings ? g_hash_table_lookup (kept_rings, key) : NULL;

  for (guint i = 0; kept && i < feed->length; i++)
    feed->ring[i] = gst_buffer_ref (kept->pdata[i]);
  return kept != NULL;
}

static void
keep_ring (BenchFeed *feed, const gchar *key)
{
  GPtrArray *kept = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);

  if (!kept_rings)
    kept_rings =
        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  if (g_hash_table_size (kept_rings) >= MAX_KEPT_RINGS)
    g_hash_table_remove_all (kept_rings);
  for (guint i = 0; i < feed->length; i++)
    g_ptr_array_add (kept, gst_buffer_ref (feed->ring[i]));
  g_hash_table_insert (kept_rings, g_strdup (key), kept);
}

void
bench_feed_forget_rings (void)
{
  g_clear_pointer (&kept_rings, g_hash_table_unref);
}

static gboolean
make_ring (BenchFeed *feed, BenchJob *job, GstCaps *caps, gboolean gauged)
{
  const gboolean swept = (job->workload->flags & BENCH_FLAG_SWEPT) != 0;
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autofree gchar *text = gst_caps_to_string (caps);
  /* Only CUDAMemory is the same for us and for a peer. */
  g_autofree gchar *key = g_strdup_printf (
      "%s %s %d", text, job->device.backend, !job->in_cuda_memory && bench_job_is_peer (job));
  gdouble before;

  if (feed->source == BENCH_SOURCE_PAGEABLE)
    return fill_ring (feed);
  gst_pad_peer_query (feed->pad, query);
  if (swept && take_kept_ring (feed, key))
    return TRUE;
  before = gauged ? bench_read_device_gauge (job) : 0;
  if (!start_pool (feed, caps, query) || !fill_ring (feed))
    return FALSE;
  if (swept)
    keep_ring (feed, key);
  if (gauged)
    feed->device_bytes = bench_read_device_gauge (job) - before;
  return TRUE;
}

BenchFeed *
bench_feed_new (BenchJob *job, GstPad *peer, guint frames, GError **error)
{
  g_autoptr (BenchFeed) feed = g_new0 (BenchFeed, 1);
  g_autoptr (GstCaps) caps = bench_job_make_caps (job, GST_PAD_SINK);
  const gchar *problem = "does not take";

  feed->written = g_quark_from_static_string ("bench-written");
  feed->source = job->workload->source;
  feed->timestamps =
      feed->source == BENCH_SOURCE_HANDED_OVER || (job->workload->flags & BENCH_FLAG_TIMESTAMPS);
  feed->into_aggregator = job->contender->inputs > 0;
  feed->workload = job->workload;
  feed->pad = gst_object_ref_sink (gst_pad_new ("feed", GST_PAD_SRC));
  job->in_cuda_memory =
      gst_caps_features_contains (gst_caps_get_features (caps, 0), "memory:CUDAMemory");
  feed->unfinished = job->in_cuda_memory && !bench_job_is_peer (job);
  if (!gst_gpu_image_info_from_caps (&feed->image, caps, error))
    return NULL;
  gst_video_info_init (&feed->info);
  if (gst_video_format_from_string (gst_gpu_format_get_name (feed->image.format)))
    gst_video_info_from_caps (&feed->info, caps);

  if (start_stream (feed, peer, caps)) {
    if (frames == BENCH_NO_FRAMES)
      return g_steal_pointer (&feed);
    feed->noise = bench_noise_new_for_image (&feed->image);
    feed->length = frames ? frames : bench_noise_count_frames (job, feed->image.size);
    feed->ring = g_new0 (GstBuffer *, feed->length);
    if (make_ring (feed, job, caps, frames == 0))
      return bench_check_memory (feed->ring[0], caps, error) ? g_steal_pointer (&feed) : NULL;
    problem = "gives no writable frames for";
  }
  g_set_error (
      error, BENCH_ERROR, BENCH_ERROR_FAILED, "the chain %s %s", problem, job->workload->input);
  return NULL;
}

void
bench_feed_free (BenchFeed *feed)
{
  for (guint i = 0; i < feed->length; i++)
    gst_clear_buffer (&feed->ring[i]);
  if (feed->pool)
    gst_buffer_pool_set_active (feed->pool, FALSE);
  gst_clear_object (&feed->pool);
  gst_pad_set_active (feed->pad, FALSE);
  gst_object_unref (feed->pad);
  g_clear_pointer (&feed->noise, g_bytes_unref);
  g_free (feed->ring);
  g_free (feed);
}

GstFlowReturn
bench_feed_push (BenchFeed *feed)
{
  GstBuffer **slot = &feed->ring[feed->next], *buffer = *slot, *replacement;
  GstFlowReturn flow;

  feed->next = feed->next + 1 < feed->length ? feed->next + 1 : 0;
  if (feed->timestamps) {
    GST_BUFFER_PTS (buffer) = gst_util_uint64_scale (feed->number++, GST_SECOND, FRAME_RATE);
    GST_BUFFER_DURATION (buffer) = GST_SECOND / FRAME_RATE;
  }
  if (feed->unfinished)
    g_atomic_int_or (&memory_of (buffer)->flags, NEED_SYNC);
  if (!returns_to_pool (feed))
    return gst_pad_push (feed->pad, gst_buffer_ref (buffer));

  if (!rewrite (feed, buffer))
    return GST_FLOW_ERROR;
  flow = gst_buffer_pool_acquire_buffer (feed->pool, &replacement, NULL);
  if (flow != GST_FLOW_OK)
    return flow;
  *slot = replacement;
  return gst_pad_push (feed->pad, buffer);
}

/* Pushes the next frame and says which noise it holds. A pool's frame gets noise that it has not
 * held before, so the result is right only if it was really uploaded. */
GstFlowReturn
bench_feed_push_known (BenchFeed *feed, guint *noise_index)
{
  *noise_index = returns_to_pool (feed) ? UNUSED_NOISE : feed->next;
  if (returns_to_pool (feed) && !write_noise (feed, feed->ring[feed->next], *noise_index))
    return GST_FLOW_ERROR;
  /* A compositor would drop a frame from the past. */
  if (!feed->into_aggregator)
    feed->number = *noise_index;
  return bench_feed_push (feed);
}

guint
bench_feed_get_length (const BenchFeed *feed)
{
  return feed->length;
}

gsize
bench_feed_get_frame_size (const BenchFeed *feed)
{
  return feed->image.size;
}

gdouble
bench_feed_get_device_bytes (const BenchFeed *feed)
{
  return feed->device_bytes;
}
