/* A model as ONNX Runtime has loaded it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "model/shape.h"
#include "provider.h"

/* An input or an output, as the model declares it. */
typedef struct
{
  gchar *name;
  /* ONNX's number for the type. */
  gint type;
  /* A length that is left open is -1, and the size is 0. */
  GstGpuTensorInfo info;
} GstGpuPort;

/* It never changes, and one thread at a time may run it. */
typedef struct
{
  const GstGpuRuntime *runtime;
  gpointer handle;
  /* Whether tensors lie on the CUDA device, and runs are queued on our stream. */
  gboolean on_device;
  /* Whether an input is an output too. No operator writes that output's place. */
  gboolean hands_back_input;
  /* Whether it may copy a tensor on CUDA's default stream, which does not wait for ours. */
  gboolean bypasses_stream;
  /* The runtime's description of that place, or of the host. */
  gpointer place;

  GstGpuPort *inputs;
  gsize n_inputs;
  GstGpuPort *outputs;
  gsize n_outputs;
} GstGpuSession;

/* A tensor in a run. Starts as zeros. */
typedef struct
{
  GstGpuTensorInfo info;
  gpointer data;
  /* The runtime's, until gst_gpu_session_release(). */
  gpointer value;
} GstGpuOperand;

/* A file that is no model is GST_GPU_ERROR_INVALID. */
GstGpuSession *gst_gpu_session_new (const GstGpuRuntime *runtime, const gchar *file,
    const GstGpuProvider *provider, GError **error);
void gst_gpu_session_free (GstGpuSession *session);

/* An entry of the model's metadata, or NULL. */
gchar *gst_gpu_session_get_metadata (const GstGpuSession *session, const gchar *key);

/* Runs the model to its end, and fills `outputs` with tensors on the host. */
gboolean gst_gpu_session_run (
    const GstGpuSession *session, GstGpuOperand *inputs, GstGpuOperand *outputs, GError **error);

/* Queues a run into outputs on the device, whose shapes the caller knows. Runs with the same
 * `number`, from 1, must have the same shapes and addresses. */
gboolean gst_gpu_session_queue (const GstGpuSession *session, GstGpuOperand *inputs,
    GstGpuOperand *outputs, gint number, GError **error);

/* Call this after either, whether it succeeded or not. */
void gst_gpu_session_release (
    const GstGpuSession *session, GstGpuOperand *inputs, GstGpuOperand *outputs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuSession, gst_gpu_session_free)
