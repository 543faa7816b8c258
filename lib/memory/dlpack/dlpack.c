/* Wraps a lent buffer in DLPack's managed tensors.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "loan.h"
#include "view.h"

#include <gst/gpu/gpu-dlpack.h>

#if HAVE_DLPACK
#include <dlpack/dlpack.h>
#include <string.h>

G_STATIC_ASSERT ((gint) GST_GPU_DLPACK_DEVICE_CPU == kDLCPU);
G_STATIC_ASSERT ((gint) GST_GPU_DLPACK_DEVICE_CUDA == kDLCUDA);

/* DLPack promises that the layout of version 1 stays, and headers before 1.0 lack it. */
#ifndef DLPACK_MAJOR_VERSION
#define DLPACK_FLAG_BITMASK_READ_ONLY 1
#define DLPACK_FLAG_BITMASK_IS_COPIED 2

struct DLManagedTensorVersioned
{
  struct
  {
    guint32 major, minor;
  } version;
  gpointer manager_ctx;
  void (*deleter) (struct DLManagedTensorVersioned *self);
  guint64 flags;
  DLTensor dl_tensor;
};
#endif

/* What DLPack asks of a tensor's address. */
#define ALIGNMENT 256

/* The consumer gets one of the two tensors. */
typedef struct
{
  DLManagedTensor managed;
  struct DLManagedTensorVersioned versioned;
  GstGpuView view;
  GstGpuLoan loan;
  /* A copy on the host, which needs no loan. */
  gpointer copy;
} Export;

static void
free_export (Export *self)
{
  gst_gpu_loan_end (&self->loan);
  g_aligned_free (self->copy);
  g_free (self);
}

static void
delete_managed (DLManagedTensor *managed)
{
  free_export (managed->manager_ctx);
}

static void
delete_versioned (struct DLManagedTensorVersioned *versioned)
{
  free_export (versioned->manager_ctx);
}

static gboolean
begin_on_host (Export *self, GstBuffer *buffer, gboolean copy, GError **error)
{
  gsize size = self->view.size;

  if (!gst_gpu_loan_begin_on_host (&self->loan, buffer, self->view.offset, size, error))
    return FALSE;
  if (copy) {
    self->copy = memcpy (g_aligned_alloc (1, size, ALIGNMENT), self->loan.data, size);
    gst_gpu_loan_end (&self->loan);
    self->loan = (GstGpuLoan){ .data = self->copy };
  }
  return TRUE;
}

/* The copy has no metas, which could keep other buffers from their pools. */
static gboolean
begin_on_cuda (Export *self, GstBuffer *buffer, guintptr stream, gboolean copy, GError **error)
{
  g_autoptr (GstBuffer) lent = copy
      ? gst_buffer_copy_region (buffer, GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, 0, -1)
      : gst_buffer_ref (buffer);
  gboolean on_host;

  if (lent &&
      (gst_gpu_loan_find_cuda_device (lent, &on_host) >= 0 ||
          gst_gpu_loan_find_cuda_device (buffer, &on_host) < 0))
    return gst_gpu_loan_begin_on_cuda (&self->loan, lent, self->view.offset, stream, error);
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED,
      "the buffer cannot be copied on its device; export it as it is, and copy the array");
  return FALSE;
}

static Export *
new_export (
    GstSample *sample, gint plane, gboolean cuda, guintptr stream, gboolean copy, GError **error)
{
  static const guint8 codes[] = { [GST_GPU_NUMBER_KIND_INT] = kDLInt,
    [GST_GPU_NUMBER_KIND_UINT] = kDLUInt,
    [GST_GPU_NUMBER_KIND_FLOAT] = kDLFloat };
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  Export *self = g_new0 (Export, 1);
  GstGpuView *view = &self->view;
  gboolean on_host;

  if (!gst_gpu_view_init (view, sample, plane, error) ||
      !(cuda ? begin_on_cuda (self, buffer, stream, copy, error)
             : begin_on_host (self, buffer, copy, error))) {
    free_export (self);
    return NULL;
  }

  /* The offset goes into the address, since several consumers ignore `byte_offset`. */
  const DLTensor tensor = {
    .data = self->loan.data,
    .device = { cuda ? kDLCUDA : kDLCPU,
        cuda ? gst_gpu_loan_find_cuda_device (buffer, &on_host) : 0 },
    .ndim = view->n_dimensions,
    .dtype = { codes[view->kind], 8 * view->item_size, 1 },
    .shape = view->shape,
    .strides = view->strides,
  };
  self->managed = (DLManagedTensor){ tensor, self, delete_managed };
  self->versioned = (struct DLManagedTensorVersioned){ { 1, 0 }, self, delete_versioned,
    copy ? DLPACK_FLAG_BITMASK_IS_COPIED : DLPACK_FLAG_BITMASK_READ_ONLY, tensor };
  return self;
}
#else
static gpointer
refuse_export (GError **error)
{
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
      "the library was built without DLPack's header, dlpack/dlpack.h");
  return NULL;
}
#endif

/**
 * gst_gpu_dlpack_get_device:
 * @sample: a tensor or a frame
 * @cuda_device_id: (out) (optional): the CUDA device that can address it, or -1
 *
 * Tells where a sample is at home. CUDA's device memory is a CUDA tensor. Everything else is a CPU
 * tensor, though what CUDA made with `memory-mode=mapped` may be exported as either.
 *
 * Returns: the kind of device to export it for
 */
GstGpuDlpackDevice
gst_gpu_dlpack_get_device (GstSample *sample, gint *cuda_device_id)
{
  g_return_val_if_fail (GST_IS_SAMPLE (sample), GST_GPU_DLPACK_DEVICE_CPU);

  GstBuffer *buffer = gst_sample_get_buffer (sample);
  gboolean on_host = TRUE;
  gint id = buffer ? gst_gpu_loan_find_cuda_device (buffer, &on_host) : -1;

  if (cuda_device_id)
    *cuda_device_id = id;
  return on_host ? GST_GPU_DLPACK_DEVICE_CPU : GST_GPU_DLPACK_DEVICE_CUDA;
}

/**
 * gst_gpu_dlpack_export:
 * @sample: a tensor or a frame, with its caps
 * @plane: the plane of a frame to export, or -1 for all of the sample
 * @device: where the consumer will read it
 * @stream: (type gsize): for CUDA, the consumer's `CUstream` in the device's primary context, which
 *   must outlive the tensor; 0 or 1 for the legacy default stream, 2 for the per-thread one, or all
 *   ones if it is unknown, in which case the host waits
 * @error: why not
 *
 * Lends the sample's memory for reading. A tensor has its caps' dimensions, outermost first. A
 * plane is (height, width), or (height, width, channels) if it has several; a whole frame of like
 * planes is (planes, height, width).
 *
 * For CUDA nothing is copied and the host does not wait: @stream waits for whoever writes the
 * buffer, and the buffer's next writer waits for what @stream holds when the tensor is deleted. For
 * the CPU the buffer is mapped, which downloads device memory.
 *
 * The tensor stays valid and unchanged until its deleter is called, on any thread.
 *
 * Returns: (type gpointer) (transfer none): a `DLManagedTensor`, which the caller must delete, or
 *   %NULL
 */
struct DLManagedTensor *
gst_gpu_dlpack_export (
    GstSample *sample, gint plane, GstGpuDlpackDevice device, guintptr stream, GError **error)
{
  g_return_val_if_fail (GST_IS_SAMPLE (sample), NULL);
  g_return_val_if_fail (
      device == GST_GPU_DLPACK_DEVICE_CPU || device == GST_GPU_DLPACK_DEVICE_CUDA, NULL);

#if HAVE_DLPACK
  Export *self =
      new_export (sample, plane, device == GST_GPU_DLPACK_DEVICE_CUDA, stream, FALSE, error);
  return self ? &self->managed : NULL;
#else
  return refuse_export (error);
#endif
}

/**
 * gst_gpu_dlpack_export_versioned:
 * @sample: a tensor or a frame, with its caps
 * @plane: the plane of a frame to export, or -1 for all of the sample
 * @device: where the consumer will read it
 * @stream: (type gsize): as for gst_gpu_dlpack_export()
 * @copy: whether the consumer gets a copy of its own, which it may write to
 * @error: why not
 *
 * Does what gst_gpu_dlpack_export() does, as DLPack 1.0. The tensor's flags say that it is
 * read-only, or else that it is a copy. A copy does not hold the sample's buffer.
 *
 * Returns: (type gpointer) (transfer none): a `DLManagedTensorVersioned`, which the caller must
 *   delete, or %NULL
 */
struct DLManagedTensorVersioned *
gst_gpu_dlpack_export_versioned (GstSample *sample, gint plane, GstGpuDlpackDevice device,
    guintptr stream, gboolean copy, GError **error)
{
  g_return_val_if_fail (GST_IS_SAMPLE (sample), NULL);
  g_return_val_if_fail (
      device == GST_GPU_DLPACK_DEVICE_CPU || device == GST_GPU_DLPACK_DEVICE_CUDA, NULL);

#if HAVE_DLPACK
  Export *self =
      new_export (sample, plane, device == GST_GPU_DLPACK_DEVICE_CUDA, stream, copy, error);
  return self ? &self->versioned : NULL;
#else
  return refuse_export (error);
#endif
}

/**
 * gst_gpu_dlpack_release_versioned:
 * @tensor: (type gpointer) (nullable): a tensor that no consumer has taken over
 *
 * Calls the tensor's deleter, for languages that cannot.
 */
void
gst_gpu_dlpack_release_versioned (struct DLManagedTensorVersioned *tensor)
{
#if HAVE_DLPACK
  if (tensor && tensor->deleter)
    tensor->deleter (tensor);
#endif
}

/**
 * gst_gpu_dlpack_release:
 * @tensor: (type gpointer) (nullable): a tensor that no consumer has taken over
 *
 * Calls the tensor's deleter, for languages that cannot.
 */
void
gst_gpu_dlpack_release (struct DLManagedTensor *tensor)
{
#if HAVE_DLPACK
  if (tensor && tensor->deleter)
    tensor->deleter (tensor);
#endif
}
