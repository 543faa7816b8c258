/* A worker's order against the other users of GStreamer's CUDAMemory, whose streams are held back.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#if defined(HAVE_GST_CUDA) && GST_CHECK_VERSION(1, 24, 0)
#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcuda.h>

#define SIDE 64
#define CAPS "video/x-raw(memory:CUDAMemory),format=Y444,width=64,height=64"

/* Two frames of one pool, each with the stream on which its other users work and with an image to
 * copy it to. */
typedef struct
{
  GstGpuWorker *worker;
  GstBufferPool *pool;
  GstGpuImageInfo info;
  GstBuffer *frames[2];
  GstGpuStream *streams[2];
  GstGpuImage *copies[2];
} Scene;

static void
scene_free (Scene *scene)
{
  g_object_unref (scene->worker);
  for (int i = 0; i < 2; i++) {
    g_object_unref (scene->streams[i]);
    gst_gpu_image_unref (scene->copies[i]);
    gst_buffer_unref (scene->frames[i]);
  }
  gst_buffer_pool_set_active (scene->pool, FALSE);
  gst_object_unref (scene->pool);
  g_free (scene);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Scene, scene_free)

static GstCudaMemory *
get_memory (GstBuffer *frame)
{
  return GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (frame, 0));
}

/* With the worker's pool for upstream, or for its output. NULL skips the test. */
static Scene *
scene_new (gboolean output)
{
  if (!test_backend_is ("cuda")) {
    test_skip ("CUDAMemory needs the CUDA back end");
    return NULL;
  }

  g_autoptr (GstCaps) caps = gst_caps_from_string (CAPS);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  Scene *scene = g_new0 (Scene, 1);

  scene->info = test_gpu_info ("Y444", SIDE, SIDE);
  scene->worker = MUST (gst_gpu_worker_new (test_gpu_context (), GST_GPU_MEMORY_MODE_AUTO, &error));
  MUST ((output ? gst_gpu_worker_decide_allocation : gst_gpu_worker_propose_allocation) (
      scene->worker, query, &error));
  gst_query_parse_nth_allocation_pool (query, 0, &scene->pool, NULL, NULL, NULL);
  g_assert_true (gst_buffer_pool_set_active (scene->pool, TRUE));
  for (int i = 0; i < 2; i++) {
    g_assert_cmpint (
        gst_buffer_pool_acquire_buffer (scene->pool, &scene->frames[i], NULL), ==, GST_FLOW_OK);
    GstCudaStream *stream = gst_cuda_memory_get_stream (get_memory (scene->frames[i]));
    scene->streams[i] = MUST (gst_gpu_stream_new_wrapped (
        test_gpu_context (), gst_cuda_stream_get_handle (stream), &error));
    scene->copies[i] = test_gpu_image_new ("Y444", SIDE, SIDE);
    /* Making the host's side may wait for a stream that is held. */
    gst_buffer_extract (scene->frames[i], 0, &(guint8){ 0 }, 1);
  }
  /* So may loading a program. */
  MUST (gst_gpu_image_copy (scene->copies[0], scene->copies[1], NULL, &error));
  return scene;
}

/* As a stock element writes: on the memory's stream, and with no wait. */
static void
produce (Scene *scene, int i, guint8 value)
{
  GstMapInfo map;

  g_assert_true (gst_buffer_map (scene->frames[i], &map, GST_MAP_WRITE | GST_MAP_CUDA));
  test_native ()->memory_set (gst_gpu_context_get_handle (test_gpu_context ()),
      gst_gpu_stream_get_handle (scene->streams[i]), map.data, value, map.size);
  gst_buffer_unmap (scene->frames[i], &map);
}

/* And as one reads. */
static void
consume (Scene *scene, int i, GstGpuImage *copy)
{
  const GstVideoInfo *video = &get_memory (scene->frames[i])->info;
  GstGpuImageInfo info = scene->info;
  GstMapInfo map;

  memcpy (info.offset, video->offset, sizeof info.offset);
  memcpy (info.stride, video->stride, sizeof info.stride);
  g_assert_true (gst_buffer_map (scene->frames[i], &map, GST_MAP_READ | GST_MAP_CUDA));
  g_autoptr (GstGpuImage) image = MUST (gst_gpu_image_new_wrapped (
      test_gpu_context (), &info, map.data, map.size, NULL, NULL, &error));
  MUST (gst_gpu_image_copy (image, copy, scene->streams[i], &error));
  gst_buffer_unmap (scene->frames[i], &map);
}

/* The worker copies the frame to an image, or the image to the frame. */
static void
work (Scene *scene, int i, GstMapFlags flags, GstGpuImage *other)
{
  GstGpuImage *image =
      MUST (gst_gpu_worker_map (scene->worker, scene->frames[i], &scene->info, flags, &error));
  gboolean write = (flags & GST_MAP_WRITE) != 0;

  MUST (gst_gpu_image_copy (write ? other : image, write ? image : other,
      gst_gpu_worker_get_stream (scene->worker), &error));
  MUST (gst_gpu_worker_submit (scene->worker, &error));
}

/* The worker's read of the first frame, and the next frame, with which it lets go of the first. */
static void
read_both (Scene *scene)
{
  work (scene, 0, GST_MAP_READ, scene->copies[0]);
  g_assert_false (gst_buffer_is_writable (scene->frames[0]));
  work (scene, 1, GST_MAP_READ, scene->copies[1]);
  g_assert_true (gst_buffer_is_writable (scene->frames[0]));
}

static GstGpuImage *
new_filled (guint8 value)
{
  GstGpuImage *image = test_gpu_image_new ("Y444", SIDE, SIDE);
  guint8 bytes[3 * SIDE * SIDE];

  memset (bytes, value, sizeof bytes);
  MUST (gst_gpu_image_upload (image, bytes, sizeof bytes, NULL, NULL, &error));
  return image;
}

/* Each round finds the frames as the worker has left them. */
static void
test_read_follows_producer (void)
{
  g_autoptr (Scene) scene = scene_new (FALSE);

  for (guint8 value = 1; scene && value <= 3; value++) {
    g_autoptr (TestGate) gate = test_gate_new (scene->streams[0], TEST_GATE_BRIEF);

    produce (scene, 0, value);
    read_both (scene);
    MUST (gst_gpu_worker_drain (scene->worker, &error));
    test_assert_filled (scene->copies[0], value);
  }
}

/* As in a batch, but the second frame is written only after the first is mapped. */
static void
check_reads_follow_together (gboolean own_streams, int slow)
{
  g_autoptr (Scene) scene = scene_new (own_streams);

  if (!scene)
    return;
  GstAllocator *allocator = GST_ALLOCATOR (gst_gpu_worker_get_allocator (scene->worker));
  g_autoptr (GstBuffer) output = gst_buffer_new_allocate (allocator, scene->info.size, NULL);
  g_autoptr (TestGate) gate = NULL;
  GstGpuImage *images[2];

  /* Its memory is made now, while no stream is held. */
  MUST (gst_gpu_worker_map (scene->worker, output, &scene->info, GST_MAP_WRITE, &error));
  MUST (gst_gpu_worker_drain (scene->worker, &error));
  for (int i = 0; i < 2; i++)
    produce (scene, i, 1);
  for (int i = 0; i < 2; i++) {
    if (i == slow)
      gate = test_gate_new (scene->streams[i], TEST_GATE_BRIEF);
    produce (scene, i, 2);
    images[i] = MUST (gst_gpu_worker_map (
        scene->worker, scene->frames[i], &scene->info, GST_MAP_READ | GST_GPU_MAP_MORE, &error));
  }
  MUST (gst_gpu_worker_map (scene->worker, output, &scene->info, GST_MAP_WRITE, &error));
  for (int i = 0; i < 2; i++)
    MUST (gst_gpu_image_copy (
        images[i], scene->copies[i], gst_gpu_worker_get_stream (scene->worker), &error));
  MUST (gst_gpu_worker_drain (scene->worker, &error));
  test_assert (test_gate_is_open (gate), "the read has not waited for its producer");
  for (int i = 0; i < 2; i++)
    test_assert_filled (scene->copies[i], 2);
}

static void
test_reads_follow_together (void)
{
  for (int slow = 0; slow < 2; slow++) {
    check_reads_follow_together (FALSE, slow);
    check_reads_follow_together (TRUE, slow);
  }
}

static GstMemoryMapFunction stock_map;

/* gst_cuda_memory_sync() clears the flag first, and then waits for the stream. */
static gpointer
map_before_a_sync (GstMemory *memory, gsize size, GstMapFlags flags)
{
  gpointer data = stock_map (memory, size, flags);

  GST_MEMORY_FLAG_UNSET (memory, GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
  return data;
}

/* Behind a tee, an encoder begins to wait for the frame just as the worker has mapped it. */
static void
test_read_beside_a_sync (void)
{
  g_autoptr (Scene) scene = scene_new (FALSE);

  if (!scene)
    return;
  GstMemory *memory = gst_buffer_peek_memory (scene->frames[0], 0);
  g_autoptr (TestGate) gate = test_gate_new (scene->streams[0], TEST_GATE_BRIEF);

  produce (scene, 0, 7);
  stock_map = memory->allocator->mem_map;
  memory->allocator->mem_map = map_before_a_sync;
  work (scene, 0, GST_MAP_READ, scene->copies[0]);
  memory->allocator->mem_map = stock_map;
  g_assert_false (GST_MEMORY_FLAG_IS_SET (memory, GST_CUDA_MEMORY_TRANSFER_NEED_SYNC));
  MUST (gst_gpu_worker_drain (scene->worker, &error));
  test_assert_filled (scene->copies[0], 7);
}

static void
test_producer_follows_read (void)
{
  g_autoptr (Scene) scene = scene_new (FALSE);

  if (!scene)
    return;
  produce (scene, 0, 1);
  read_both (scene);
  produce (scene, 0, 2);

  g_autoptr (TestGate) gate =
      test_gate_new (gst_gpu_worker_get_stream (scene->worker), TEST_GATE_LONG);
  read_both (scene);
  produce (scene, 0, 3);
  g_usleep (TEST_GATE_BRIEF * G_TIME_SPAN_MILLISECOND);
  test_assert (!test_gate_is_open (gate), "the host has waited for the read");
  test_gate_open (gate);
  test_assert_filled (scene->copies[0], 2);
}

/* As in a batch. The frames of upstream's pool share a stream, and those of an output's do not. */
static void
check_producers_follow_one_read (gboolean own_streams)
{
  g_autoptr (Scene) scene = scene_new (own_streams);

  if (!scene)
    return;
  GstGpuStream *stream = gst_gpu_worker_get_stream (scene->worker);
  for (int i = 0; i < 2; i++)
    produce (scene, i, 1);

  g_autoptr (TestGate) gate = test_gate_new (stream, TEST_GATE_LONG);
  for (int i = 0; i < 2; i++) {
    GstGpuImage *image = MUST (
        gst_gpu_worker_map (scene->worker, scene->frames[i], &scene->info, GST_MAP_READ, &error));

    MUST (gst_gpu_image_copy (image, scene->copies[i], stream, &error));
  }
  /* The second lets go of the frames. */
  for (int i = 0; i < 2; i++)
    MUST (gst_gpu_worker_submit (scene->worker, &error));
  for (int i = 0; i < 2; i++)
    produce (scene, i, 2);
  g_usleep (TEST_GATE_BRIEF * G_TIME_SPAN_MILLISECOND);
  test_assert (!test_gate_is_open (gate), "the host has waited for the read");
  test_gate_open (gate);
  for (int i = 0; i < 2; i++)
    test_assert_filled (scene->copies[i], 1);
}

static void
test_producers_follow_one_read (void)
{
  check_producers_follow_one_read (FALSE);
  check_producers_follow_one_read (TRUE);
}

/* Such a producer waits for no stream, and the upload of its last frame may not have begun. */
static void
test_producer_on_the_host (void)
{
  g_autoptr (Scene) scene = scene_new (FALSE);

  if (!scene)
    return;
  gst_buffer_memset (scene->frames[0], 0, 1, G_MAXSSIZE);
  g_autoptr (TestGate) gate = test_gate_new (scene->streams[0], TEST_GATE_BRIEF);
  read_both (scene);
  gst_buffer_memset (scene->frames[0], 0, 2, G_MAXSSIZE);
  test_assert_filled (scene->copies[0], 1);
}

/* Its owner may free it, or write it on any stream, as soon as it has it back. */
static void
test_memory_of_no_pool (void)
{
  g_autoptr (Scene) scene = scene_new (FALSE);

  if (!scene)
    return;
  GstCudaMemory *model = get_memory (scene->frames[1]);
  gst_buffer_replace_memory (scene->frames[0], 0,
      gst_cuda_allocator_alloc (
          NULL, model->context, gst_cuda_memory_get_stream (model), &model->info));

  g_autoptr (TestGate) gate =
      test_gate_new (gst_gpu_worker_get_stream (scene->worker), TEST_GATE_BRIEF);
  read_both (scene);
  g_assert_true (test_gate_is_open (gate));
}

/* Once the application has the handle of the worker's stream, the work must stay on that. */
static void
test_write_lies_between_consumers (void)
{
  for (int exposed = FALSE; exposed <= TRUE; exposed++) {
    g_autoptr (Scene) scene = scene_new (TRUE);

    if (!scene)
      return;
    GstGpuStream *stream = gst_gpu_worker_get_stream (scene->worker);
    gpointer handle = exposed ? gst_gpu_stream_get_handle (stream) : NULL;
    g_autoptr (GstGpuImage) next = new_filled (2);

    for (int i = 0; i < 2; i++) {
      produce (scene, i, 1);
      g_autoptr (TestGate) gate = test_gate_new (scene->streams[i], TEST_GATE_BRIEF);
      consume (scene, i, scene->copies[0]);
      work (scene, i, GST_MAP_WRITE, next);
      consume (scene, i, scene->copies[1]);
      test_assert_filled (scene->copies[0], 1);
      test_assert_filled (scene->copies[1], 2);
    }
    g_assert_true (!exposed || gst_gpu_stream_get_handle (stream) == handle);
  }
}

/* Two frames share an image, as an operation's frames share its tables. */
static void
test_stream_stays_in_order (void)
{
  g_autoptr (Scene) scene = scene_new (TRUE);

  if (!scene)
    return;
  g_autoptr (GstGpuImage) shared = new_filled (1), next = new_filled (2);
  g_autoptr (TestGate) gate = test_gate_new (scene->streams[0], TEST_GATE_BRIEF);

  work (scene, 0, GST_MAP_WRITE, shared);
  MUST (gst_gpu_image_copy (next, shared, gst_gpu_worker_get_stream (scene->worker), &error));
  work (scene, 1, GST_MAP_WRITE, shared);
  for (int i = 0; i < 2; i++)
    consume (scene, i, scene->copies[i]);
  test_assert_filled (scene->copies[0], 1);
  test_assert_filled (scene->copies[1], 2);
}

static void
test_frames_overlap (void)
{
  if (test_variable ("GST_GPU_TEST_INSTRUMENTED", 0)) {
    test_skip ("under compute-sanitizer, one stream's kernel waits for another's");
    return;
  }

  g_autoptr (Scene) scene = scene_new (TRUE);

  if (!scene)
    return;
  g_autoptr (GstGpuImage) image = new_filled (5);
  g_autoptr (TestGate) gate = test_gate_new (scene->streams[0], TEST_GATE_LONG);
  guint8 byte;

  for (int i = 0; i < 2; i++) {
    gst_gpu_worker_switch_stream (scene->worker, scene->frames[i]);
    work (scene, i, GST_MAP_WRITE, image);
  }
  gst_buffer_extract (scene->frames[1], 0, &byte, 1);
  g_assert_cmpint (byte, ==, 5);
  g_assert_false (test_gate_is_open (gate));
}

/* NVDEC writes one more frame on the old pool's stream. */
static void
test_new_pool_keeps_the_stream (void)
{
  g_autoptr (Scene) scene = scene_new (FALSE);

  if (!scene)
    return;
  g_autoptr (GstCaps) caps = gst_caps_from_string (CAPS);
  g_autoptr (GstBufferPool) pool = NULL;

  gst_caps_set_simple (caps, "width", G_TYPE_INT, 2 * SIDE, NULL);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  MUST (gst_gpu_worker_propose_allocation (scene->worker, query, &error));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);

  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (pool);
  GstCudaStream *stream = gst_buffer_pool_config_get_cuda_stream (config);
  g_assert_true (stream == gst_cuda_memory_get_stream (get_memory (scene->frames[0])));
  gst_cuda_stream_unref (stream);
}

TEST_MAIN ({ "read-follows-producer", test_read_follows_producer, TEST_EACH_BACKEND },
    { "reads-follow-together", test_reads_follow_together, TEST_EACH_BACKEND },
    { "read-beside-a-sync", test_read_beside_a_sync, TEST_EACH_BACKEND },
    { "new-pool-keeps-the-stream", test_new_pool_keeps_the_stream, TEST_EACH_BACKEND },
    { "producer-follows-read", test_producer_follows_read, TEST_EACH_BACKEND },
    { "producers-follow-one-read", test_producers_follow_one_read, TEST_EACH_BACKEND },
    { "producer-on-the-host", test_producer_on_the_host, TEST_EACH_BACKEND },
    { "memory-of-no-pool", test_memory_of_no_pool, TEST_EACH_BACKEND },
    { "write-lies-between-consumers", test_write_lies_between_consumers, TEST_EACH_BACKEND },
    { "stream-stays-in-order", test_stream_stays_in_order, TEST_EACH_BACKEND },
    { "frames-overlap", test_frames_overlap, TEST_EACH_BACKEND })
#else
static void
test_absent (void)
{
  test_skip ("CUDAMemory has streams only with gstreamer-cuda 1.24 or later");
}

TEST_MAIN ({ "streams", test_absent, TEST_ONCE })
#endif
