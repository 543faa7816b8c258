/* Test images as images of the library, in any layout and between guard bytes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

#include "buffer.h"
#include "runner.h"

typedef struct
{
  TestVideo video;
  GstBuffer *buffer;
  /* Valid until the worker submits. */
  GstGpuImage *image;
} TestMapped;

static inline GstGpuWorker *
test_worker_new (void)
{
  GstGpuBackend backend = test_backend_is ("cuda") ? GST_GPU_BACKEND_CUDA : GST_GPU_BACKEND_OPENCL;
  GstGpuDevice *device = gst_gpu_device_find (backend, -1, NULL);
  g_autoptr (GstGpuContext) context = gst_gpu_context_get_default (device, NULL);

  return gst_gpu_worker_new (context, GST_GPU_MEMORY_MODE_AUTO, NULL);
}

/* Valid until the worker submits. */
static inline GstGpuImage *
test_worker_map (GstGpuWorker *worker, GstBuffer *buffer, const TestVideo *video, GstMapFlags flags)
{
  g_autoptr (GstCaps) caps = test_video_to_caps (video);
  g_autoptr (GError) error = NULL;
  GstGpuImageInfo info;

  g_assert_true (gst_gpu_image_info_from_caps (&info, caps, NULL));
  /* Caps do not tell the order of a tensor's channels. */
  if (g_str_has_prefix (video->format->name, "nhwc-bgr"))
    g_assert_true (gst_gpu_image_info_from_tensor_caps (
        &info, caps, GST_GPU_LAYOUT_NHWC, GST_GPU_CHANNELS_BGR, NULL));
  GstGpuImage *image = gst_gpu_worker_map (worker, buffer, &info, flags, &error);
  g_assert_no_error (error);
  return image;
}

/* Moves the buffer's bytes into memory that the device can write, and returns it. */
static inline GstBuffer *
test_worker_take_in (GstGpuWorker *worker, GstBuffer *buffer)
{
  gsize size = gst_buffer_get_size (buffer);
  GstMemory *memory =
      gst_allocator_alloc (GST_ALLOCATOR (gst_gpu_worker_get_allocator (worker)), size, NULL);
  GstMapInfo bytes;

  g_assert_true (gst_memory_map (memory, &bytes, GST_MAP_WRITE));
  gst_buffer_extract (buffer, 0, bytes.data, size);
  gst_memory_unmap (memory, &bytes);
  gst_buffer_replace_all_memory (buffer, memory);
  return buffer;
}

/* Noise and guard bytes there. */
static inline GstBuffer *
test_worker_new_dirty (GstGpuWorker *worker, const TestVideo *video, TestPacking packing)
{
  g_autoptr (TestImage) noise = test_image_new_random (video);

  return test_worker_take_in (worker, test_image_pack (noise, packing));
}

/* Rows start at random multiples of @alignment, or of the sample's size if that is more. */
static inline TestMapped *
test_mapped_new (GstGpuWorker *worker, const TestImage *image, int alignment)
{
  const TestVideo *video = &image->video;
  const TestLayout dense = test_layout_default (video);
  const int unit = MAX (alignment, test_format_sample_size (video->format));
  TestLayout layout = { 0 };

  for (int p = 0; p < test_format_n_planes (video->format); p++) {
    layout.strides[p] = GST_ROUND_UP_N (dense.strides[p] + test_random_int (0, 19), unit);
    layout.offsets[p] = layout.size + (gsize) test_random_int (1, 9) * unit;
    layout.size = layout.offsets[p] + (gsize) layout.strides[p] * (video->height + 1);
  }

  TestMapped *mapped = g_new (TestMapped, 1);

  mapped->video = *video;
  mapped->buffer = test_worker_take_in (worker, test_image_pack_with_layout (image, &layout));
  mapped->image = test_worker_map (worker, mapped->buffer, video, GST_MAP_READWRITE);
  return mapped;
}

/* Noise, for an operation to overwrite. */
static inline TestMapped *
test_mapped_new_dirty (GstGpuWorker *worker, const TestVideo *video, int alignment)
{
  g_autoptr (TestImage) noise = test_image_new_random (video);

  return test_mapped_new (worker, noise, alignment);
}

/* Submits, and fails if a guard byte has changed. */
static inline TestImage *
test_mapped_read (GstGpuWorker *worker, TestMapped *mapped)
{
  g_assert_true (gst_gpu_worker_submit (worker, NULL));
  test_assert_guards (&mapped->video, mapped->buffer);
  return test_image_unpack (&mapped->video, mapped->buffer);
}

static inline void
test_mapped_free (TestMapped *mapped)
{
  gst_buffer_unref (mapped->buffer);
  g_free (mapped);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestMapped, test_mapped_free)

/* Fails unless a call returned FALSE with an error that contains @words, which it clears. */
static inline void
test_assert_refused (gboolean result, GError **error, const char *words)
{
  test_assert (!result && *error && strstr ((*error)->message, words), "expected \"%s\", got: %s",
      words, *error ? (*error)->message : "no error");
  g_clear_error (error);
}
