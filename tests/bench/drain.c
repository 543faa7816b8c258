/* The sink of a timed chain.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda-driver.h"
#include "rig.h"
#include "windows.h"

struct _BenchDrain
{
  const BenchJob *job;
  const BenchDevice *device;
  GstGpuWorker *worker; /* made on first use */
  GstPad *pad;
  GstCaps *caps;
  gboolean cpu_reader;
  GstBuffer *latest;
  gint count; /* atomic; it rises after `latest` is set */
};

static GstFlowReturn
drain_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  BenchDrain *drain = gst_pad_get_element_private (pad);
  guint8 byte;

  if (drain->cpu_reader && gst_buffer_extract (buffer, 0, &byte, 1) != 1) {
    gst_buffer_unref (buffer);
    return GST_FLOW_ERROR;
  }
  gst_clear_buffer (&drain->latest);
  drain->latest = buffer;
  g_atomic_int_inc (&drain->count);
  return GST_FLOW_OK;
}

static gboolean
drain_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return TRUE;
}

static gboolean
drain_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  BenchDrain *drain = gst_pad_get_element_private (pad);
  g_autoptr (GstCaps) result = NULL;
  GstCaps *caps;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      gst_query_parse_caps (query, &caps);
      result = caps ? gst_caps_intersect_full (caps, drain->caps, GST_CAPS_INTERSECT_FIRST)
                    : gst_caps_ref (drain->caps);
      gst_query_set_caps_result (query, result);
      return TRUE;
    case GST_QUERY_ACCEPT_CAPS:
      gst_query_parse_accept_caps (query, &caps);
      gst_query_set_accept_caps_result (query, gst_caps_can_intersect (caps, drain->caps));
      return TRUE;
    case GST_QUERY_ALLOCATION:
      gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
      return TRUE;
    default:
      return FALSE;
  }
}

BenchDrain *
bench_drain_new (const BenchJob *job, GstPad *peer, GError **error)
{
  BenchDrain *drain = g_new0 (BenchDrain, 1);

  drain->job = job;
  drain->device = &job->device;
  drain->caps = bench_job_make_caps (job, GST_PAD_SRC);
  drain->cpu_reader = job->workload->cpu_reader;
  drain->pad = gst_object_ref_sink (gst_pad_new ("drain", GST_PAD_SINK));
  gst_pad_set_element_private (drain->pad, drain);
  gst_pad_set_chain_function (drain->pad, drain_chain);
  gst_pad_set_event_function (drain->pad, drain_event);
  gst_pad_set_query_function (drain->pad, drain_query);
  gst_pad_set_active (drain->pad, TRUE);
  if (peer && gst_pad_link_full (peer, drain->pad, GST_PAD_LINK_CHECK_NOTHING) == GST_PAD_LINK_OK)
    return drain;

  g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "the chain has no free source pad");
  bench_drain_free (drain);
  return NULL;
}

void
bench_drain_free (BenchDrain *drain)
{
  gst_pad_set_active (drain->pad, FALSE);
  gst_object_unref (drain->pad);
  g_clear_object (&drain->worker);
  gst_clear_buffer (&drain->latest);
  gst_clear_caps (&drain->caps);
  g_free (drain);
}

guint
bench_drain_get_count (BenchDrain *drain)
{
  return g_atomic_int_get (&drain->count);
}

static GstGpuImage *
map_latest (BenchDrain *drain, GstGpuImageInfo *info, GError **error)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (drain->pad);

  if (!drain->worker)
    drain->worker = gst_gpu_worker_new (drain->device->context, GST_GPU_MEMORY_MODE_AUTO, error);
  if (!drain->worker || !gst_gpu_image_info_from_caps (info, caps, error))
    return NULL;
  return gst_gpu_worker_map (drain->worker, drain->latest, info, GST_MAP_READ, error);
}

gboolean
bench_drain_follow (BenchDrain *drain, GError **error)
{
  GstGpuImageInfo info;

  return map_latest (drain, &info, error) && gst_gpu_worker_submit (drain->worker, error);
}

gboolean
bench_drain_wait_for_reader (BenchDrain *drain, GError **error)
{
  return gst_gpu_stream_wait (gst_gpu_worker_get_stream (drain->worker), error);
}

gboolean
bench_drain_wait_for_device (BenchDrain *drain, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (drain->latest, 0);

  if (gst_memory_is_type (memory, "gst.cuda.memory"))
    return bench_cuda_wait_for_stock_memory (memory, error);
  if (!gst_memory_is_type (memory, GST_GPU_MEMORY_TYPE))
    return TRUE;
  if (g_str_equal (drain->device->backend, "cuda"))
    return bench_cuda_wait_for_context (drain->device, error);
  /* OpenCL cannot wait for a whole context. */
  return bench_drain_follow (drain, error) && bench_drain_wait_for_reader (drain, error);
}

/* Copies a frame into a buffer with the default strides. */
static GstBuffer *
make_dense (GstBuffer *buffer, GstCaps *caps)
{
  g_autoptr (GstBuffer) dense = NULL;
  GstVideoFrame from, to;
  GstVideoInfo info;
  gboolean copied = FALSE;

  if (!gst_video_info_from_caps (&info, caps) ||
      !gst_video_frame_map (&from, &info, buffer, GST_MAP_READ))
    return NULL;
  dense = gst_buffer_new_wrapped (g_malloc0 (info.size), info.size);
  if (gst_video_frame_map (&to, &info, dense, GST_MAP_WRITE)) {
    copied = gst_video_frame_copy (&to, &from);
    gst_video_frame_unmap (&to);
  }
  gst_video_frame_unmap (&from);
  return copied ? g_steal_pointer (&dense) : NULL;
}

static GBytes *
read_whole (BenchDrain *drain, gsize *size, GError **error)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (drain->pad);
  g_autoptr (GstBuffer) dense = gst_buffer_get_video_meta (drain->latest)
      ? make_dense (drain->latest, caps)
      : gst_buffer_ref (drain->latest);
  GstMapInfo map;
  GBytes *bytes;

  if (!dense || !gst_buffer_map (dense, &map, GST_MAP_READ)) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "the output cannot be read");
    return NULL;
  }
  bytes = g_bytes_new (map.data, map.size);
  *size = map.size;
  gst_buffer_unmap (dense, &map);
  return bytes;
}

static GBytes *
read_windows (BenchDrain *drain, gsize *size, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  GstGpuImageInfo info;
  GstGpuImage *image = map_latest (drain, &info, error);

  if (!image)
    return NULL;
  *size = info.size;
  bytes =
      bench_windows_download (drain->job, image, gst_gpu_worker_get_stream (drain->worker), error);
  return gst_gpu_worker_submit (drain->worker, bytes ? error : NULL) ? g_steal_pointer (&bytes)
                                                                     : NULL;
}

GBytes *
bench_drain_read (BenchDrain *drain, gsize *size, GError **error)
{
  if (!bench_check_memory (drain->latest, drain->caps, error))
    return NULL;
  return (drain->job->workload->flags & BENCH_FLAG_WINDOWS ? read_windows : read_whole) (
      drain, size, error);
}
