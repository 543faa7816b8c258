/* Wraps a lent buffer in a DLManagedTensor.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "loan.h"
#include "view.h"

#include <gst/gpu/gpu-dlpack.h>

#if HAVE_DLPACK
#include <dlpack/dlpack.h>

G_STATIC_ASSERT ((gint) GST_GPU_DLPACK_DEVICE_CPU == kDLCPU);
G_STATIC_ASSERT ((gint) GST_GPU_DLPACK_DEVICE_CUDA == kDLCUDA);

typedef struct
{
  DLManagedTensor managed;
  GstGpuView view;
  GstGpuLoan loan;
} Export;

static void
delete_export (DLManagedTensor *managed)
{
  Export *self = managed->manager_ctx;

  gst_gpu_loan_end (&self->loan);
  g_free (self);
}

static DLManagedTensor *
new_export (GstSample *sample, gint plane, gboolean cuda, guintptr stream, GError **error)
{
  static const guint8 codes[] = { [GST_GPU_NUMBER_KIND_INT] = kDLInt,
    [GST_GPU_NUMBER_KIND_UINT] = kDLUInt,
    [GST_GPU_NUMBER_KIND_FLOAT] = kDLFloat };
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  Export *self = g_new0 (Export, 1);
  GstGpuView *view = &self->view;
  gboolean on_host;

  self->managed.manager_ctx = self;
  self->managed.deleter = delete_export;
  if (!gst_gpu_view_init (view, sample, plane, error) ||
      !(cuda ? gst_gpu_loan_begin_on_cuda (&self->loan, buffer, view->offset, stream, error)
             : gst_gpu_loan_begin_on_host (&self->loan, buffer, view->offset, view->size, error))) {
    delete_export (&self->managed);
    return NULL;
  }

  /* The offset goes into the address, since several consumers ignore `byte_offset`. */
  self->managed.dl_tensor = (DLTensor){
    .data = self->loan.data,
    .device = { cuda ? kDLCUDA : kDLCPU,
        cuda ? gst_gpu_loan_find_cuda_device (buffer, &on_host) : 0 },
    .ndim = view->n_dimensions,
    .dtype = { codes[view->kind], 8 * view->item_size, 1 },
    .shape = view->shape,
    .strides = view->strides,
  };
  return &self->managed;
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
  return new_export (sample, plane, device == GST_GPU_DLPACK_DEVICE_CUDA, stream, error);
#else
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
      "the library was built without DLPack's header, dlpack/dlpack.h");
  return NULL;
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
