/* Work for a model: inputs, and later their outputs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "memory/allocator.h"
#include "shape.h"

typedef struct
{
  /* Of one picture, in a request that has pictures. They follow each other in the memory. */
  GstGpuTensorInfo info;
  /* A GstGpuAllocator's, in the model's context. */
  GstMemory *memory;
} GstGpuTensor;

typedef struct _GstGpuClient GstGpuClient;

/* Reference-counted. Its maker fills in the inputs, and may read the outputs after a wait. */
typedef struct
{
  /* Makes the outputs. */
  GstGpuAllocator *allocator;
  /* Pictures may share a run with others. Otherwise the inputs run as they are, and count as 1. */
  gboolean has_pictures;
  guint count;
  /* The monotonic time until which it waits for others. */
  gint64 deadline;

  GstGpuTensor *inputs;
  gsize n_inputs;
  GstGpuTensor *outputs;
  gsize n_outputs;

  /* Under the scheduler's lock: how many pictures have gone into runs, and come out. */
  GstGpuClient *client;
  guint taken;
  guint finished;
  GError *error;
  /* The end of its last run, where the device may still be at that. */
  GstGpuEvent *done;
} GstGpuRequest;

/* Some of a request's pictures. */
typedef struct
{
  GstGpuRequest *request;
  guint first;
  guint count;
} GstGpuPart;

/* With `pictures` of 0 the request has none. */
GstGpuRequest *gst_gpu_request_new (
    GstGpuAllocator *allocator, gsize n_inputs, gsize n_outputs, guint pictures);
GstGpuRequest *gst_gpu_request_ref (GstGpuRequest *request);
void gst_gpu_request_unref (GstGpuRequest *request);

/* Gives one of its tensors a shape, and memory for all of its pictures. */
gboolean gst_gpu_request_allocate (
    GstGpuRequest *request, GstGpuTensor *tensor, const GstGpuTensorInfo *info, GError **error);

/* Whether both have pictures, with the same shapes. */
gboolean gst_gpu_request_can_join (const GstGpuRequest *a, const GstGpuRequest *b);

/* Blocks until the host may use the tensor, and returns its bytes. They stay there until the device
 * next uses it. */
guint8 *gst_gpu_tensor_on_host (const GstGpuTensor *tensor, gboolean write, GError **error);

/* Copies `size` bytes to or from `start` bytes into a tensor, which others may be reading. */
gboolean gst_gpu_tensor_copy_on_host (const GstGpuTensor *tensor, gboolean write, gsize start,
    guint8 *bytes, gsize size, GError **error);

/* Orders `stream` after the tensor's earlier users. It starts at its memory's offset in the result,
 * which is no reference. Queue the work, and then call gst_gpu_tensor_end(). */
GstGpuAllocation *gst_gpu_tensor_begin (
    const GstGpuTensor *tensor, GstGpuStream *stream, gboolean write, GError **error);
void gst_gpu_tensor_end (const GstGpuTensor *tensor, GstGpuEvent *done, gboolean write);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuRequest, gst_gpu_request_unref)
