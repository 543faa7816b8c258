/* The DLPack export as a C consumer sees it. The Python suites cover shapes and bad input.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "batcher.h"

#include <dlpack/dlpack.h>

#define N_KEPT 8

static GstSample *
process (TestRig *rig, const TestVideo *video, guint number)
{
  g_autoptr (GstBuffer) buffer = test_rig_process (rig, numbered_frame (video, number));
  g_autoptr (GstCaps) caps = test_rig_output_caps (rig);

  return gst_sample_new (buffer, caps, NULL, NULL);
}

static gpointer
delete_all (gpointer data)
{
  for (DLManagedTensor **tensor = data; *tensor; tensor++)
    (*tensor)->deleter (*tensor);
  return NULL;
}

static void
test_outlives_pipeline (void)
{
  TestVideo video = test_video ("NV12", 40, 30), output = test_video ("nchw-rgb-float32", 10, 6);
  TestRig *rig = test_rig_new ("gpunormalize width=10 height=6");
  DLManagedTensor *kept[N_KEPT + 1] = { 0 };

  test_rig_set_input (rig, &video);
  for (guint number = 0; number < 4 * N_KEPT; number++) {
    g_autoptr (GstSample) sample = process (rig, &video, number);

    if (number % 4 == 0)
      kept[number / 4] = gst_gpu_dlpack_export (sample, -1, GST_GPU_DLPACK_DEVICE_CPU, 0, NULL);
  }
  test_rig_free (rig);

  for (guint i = 0; i < N_KEPT; i++) {
    g_assert_nonnull (kept[i]);

    const DLTensor *tensor = &kept[i]->dl_tensor;
    const int64_t shape[] = { 1, 3, 6, 10 }, strides[] = { 180, 60, 10, 1 };
    g_assert_cmpint (tensor->device.device_type, ==, kDLCPU);
    g_assert_true (tensor->dtype.code == kDLFloat && tensor->dtype.bits == 32);
    g_assert_cmpmem (tensor->shape, tensor->ndim * sizeof *shape, shape, sizeof shape);
    g_assert_cmpmem (tensor->strides, tensor->ndim * sizeof *strides, strides, sizeof strides);

    g_autoptr (GstBuffer) bytes = gst_buffer_new_memdup (tensor->data, 180 * sizeof (float));
    g_autoptr (TestImage) actual = test_image_unpack (&output, bytes);
    g_autoptr (TestImage) frame = test_image_new_numbered (&video, 4 * i);
    g_autoptr (TestImage) expected = ref_transform (frame, &output, NULL);
    test_assert_close (actual, expected);
  }
  g_thread_join (g_thread_new ("consumer", delete_all, (gpointer) kept));
}

static void
test_on_device (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize");
  TestVideo video = test_video ("NV12", 40, 30);
  g_autoptr (GError) error = NULL;
  GstGpuImageInfo info;
  gint id;

  test_rig_set_input (rig, &video);
  g_autoptr (GstSample) sample = process (rig, &video, 0);
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstGpuContext *context = gst_gpu_memory_get_context (gst_buffer_peek_memory (buffer, 0));
  gboolean cuda = test_backend_is ("cuda");

  g_assert_cmpint (gst_gpu_dlpack_get_device (sample, &id), ==,
      cuda && test_memory_mode_is ("pinned") ? kDLCUDA : kDLCPU);
  g_assert_cmpint (
      id, ==, cuda ? gst_gpu_device_get_id (gst_gpu_context_get_device (context)) : -1);
  if (!cuda) {
    g_assert_null (gst_gpu_dlpack_export (sample, -1, GST_GPU_DLPACK_DEVICE_CUDA, 0, &error));
    g_assert_error (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID);
    return;
  }

  g_autoptr (GstGpuWorker) worker = gst_gpu_worker_new (context, GST_GPU_MEMORY_MODE_AUTO, NULL);
  g_assert_true (gst_gpu_image_info_from_caps (&info, gst_sample_get_caps (sample), NULL));
  gpointer address =
      gst_gpu_image_get_handle (gst_gpu_worker_map (worker, buffer, &info, GST_MAP_READ, NULL));
  const guintptr streams[] = { 0, 1, 2, (guintptr) -1,
    (guintptr) gst_gpu_stream_get_handle (gst_gpu_worker_get_stream (worker)) };
  g_assert_true (gst_gpu_worker_drain (worker, NULL));

  for (gsize i = 0; i < G_N_ELEMENTS (streams); i++) {
    DLManagedTensor *tensors[2] = { gst_gpu_dlpack_export (
        sample, -1, GST_GPU_DLPACK_DEVICE_CUDA, streams[i], &error) };

    g_assert_no_error (error);
    g_assert_true (tensors[0]->dl_tensor.data == address);
    g_assert_cmpint (tensors[0]->dl_tensor.device.device_type, ==, kDLCUDA);
    g_thread_join (g_thread_new ("consumer", delete_all, (gpointer) tensors));
  }
  g_assert_cmpint (GST_MINI_OBJECT_REFCOUNT_VALUE (buffer), ==, 1);
  g_assert_cmpuint (test_stats (test_rig_element (rig), "downloads"), ==, 0);
}

static void
test_cropped_frame (void)
{
  TestVideo video = test_video ("NV12", 40, 30);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  g_autoptr (GstBuffer) buffer = test_image_pack (image, TEST_PACK_PLANES);
  g_autoptr (GstCaps) caps = gst_caps_from_string ("video/x-raw,format=NV12,width=9,height=7");

  test_frame_crop (buffer, 6, 4, 9, 7);
  g_autoptr (GstSample) sample = gst_sample_new (buffer, caps, NULL, NULL);
  DLManagedTensor *chroma = gst_gpu_dlpack_export (sample, 1, GST_GPU_DLPACK_DEVICE_CPU, 0, NULL);
  const DLTensor *tensor = &chroma->dl_tensor;
  const int64_t shape[] = { 4, 5, 2 };

  g_assert_cmpmem (tensor->shape, tensor->ndim * sizeof *shape, shape, sizeof shape);
  for (int i = 0; i < 4 * 5 * 2; i++) {
    int y = i / 10, x = i / 2 % 5, c = i % 2;
    int64_t at = y * tensor->strides[0] + x * tensor->strides[1] + c * tensor->strides[2];

    g_assert_cmpfloat (
        ((guint8 *) tensor->data)[at], ==, *test_image_at (image, 1 + c, 3 + x, 2 + y));
  }
  gst_gpu_dlpack_release (chroma);
}

TEST_MAIN ({ "outlives-pipeline", test_outlives_pipeline }, { "on-device", test_on_device },
    { "cropped-frame", test_cropped_frame, TEST_ONCE })
