/* A model's insides.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "scheduler.h"

#include <gst/gpu/gpu-model.h>

/* Nothing changes once it is loaded. */
struct _GstGpuModel
{
  GObject parent;

  GstGpuContext *context;
  gchar *file;
  /* Under which it is shared. */
  gchar *key;

  GMutex load_lock;
  gchar *provider;
  gchar *warning;
  GstGpuStream *stream;
  GstGpuScheduler *scheduler;
  /* The scheduler's. */
  const GstGpuSession *session;
};

/* Fails unless the worker is of the model's context, and of this process. */
gboolean gst_gpu_model_check_worker (GstGpuModel *model, GstGpuWorker *worker, GError **error);

/* Lists the inputs, for a message. */
gchar *gst_gpu_model_describe_inputs (GstGpuModel *model);

/* Puts the model's name before an error, which may be unwanted. Returns FALSE. */
gboolean gst_gpu_model_blame (GstGpuModel *model, GError **error);
