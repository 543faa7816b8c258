/* Choosing what runs a model's operators.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime.h"

#include <gst/gst.h>

typedef struct
{
  /* In lower case, and never `auto`. */
  const gchar *name;
  /* The user's, or NULL. */
  const GstStructure *options;
  /* For the providers on CUDA: the device's ordinal, and our stream or NULL for one of theirs. */
  gint device;
  gpointer stream;
  /* Whether the options were meant for another provider, so that only the session's count. */
  gboolean stands_in;
} GstGpuProvider;

/* Whether a provider of that name reads and writes CUDA's device memory. */
gboolean gst_gpu_provider_uses_cuda (const gchar *name);

/* Adds the provider and its options to a session's. One that is missing is
 * GST_GPU_ERROR_UNAVAILABLE. */
gboolean gst_gpu_provider_add (const GstGpuProvider *provider, const GstGpuRuntime *runtime,
    gpointer session_options, GError **error);
