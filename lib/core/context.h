/* A context's insides, and the one way to call its driver.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "device.h"

#include <gst/gpu/gpu-context.h>

#define GST_GPU_LATEST_UPLOADERS 4

struct _GstGpuContext
{
  GstObject parent;

  GstGpuDevice *device;
  const GstGpuDriver *driver;
  /* The driver's state, which each of its functions takes first. */
  gpointer state;
  /* Keeps an adopted native context alive, or NULL. */
  GObject *owner;
  /* The same for one that then became the default, and has to outlive the application's hold. */
  GstGpuContext *keeper;
  /* The error that lost the device. Set once, atomically. */
  GError *lost;

  /* The built-in programs loaded so far, by source. */
  GMutex programs_lock;
  GHashTable *programs;

  /* The streams that a checkpoint covers, not referenced, and the driver's stream for blocking
   * calls. */
  GMutex streams_lock;
  GPtrArray *streams;
  gpointer blocking_stream;
  /* Those of `streams` that last uploaded a frame, the latest first. Any may be NULL. */
  gpointer uploaders[GST_GPU_LATEST_UPLOADERS];

  /* Guards the deferred events of all streams. No other lock is taken under it. */
  GMutex deferred_lock;

  /* The blocks of released images, oldest first. */
  GMutex pool_lock;
  GQueue pool;
  gsize pool_size;
  gsize pool_limit;
};

/* Returns the context for a native one on `device`, the same for as long as anyone holds it. */
GstGpuContext *gst_gpu_context_adopt (
    GstGpuDevice *device, gpointer native, GObject *owner, GError **error);

/* Fails if the device was lost, or belongs to the process that this one was forked from. */
gboolean gst_gpu_context_check_alive (GstGpuContext *context, GError **error);

/* Takes a driver's error, adds the device's name and remembers a loss. Returns FALSE. */
gboolean gst_gpu_context_fail (GstGpuContext *context, GError *cause, GError **error);

/* Calls a driver function that can fail, and gives its result: FALSE or NULL on failure. */
#define GST_GPU_DRIVER_CALL(context, error, function, ...) \
  __extension__({ \
    GError *cause_ = NULL; \
    __typeof__ ((context)->driver->function (NULL, __VA_ARGS__, NULL)) result_ = 0; \
    if (gst_gpu_context_check_alive (context, error) && \
        !(result_ = (context)->driver->function ((context)->state, __VA_ARGS__, &cause_))) \
      gst_gpu_context_fail (context, cause_, error); \
    result_; \
  })

static inline gboolean
gst_gpu_context_is_inherited (GstGpuContext *context)
{
  return gst_gpu_backend_is_inherited (context->device->backend);
}

/* Calls a driver function that frees something. A forked child leaves that to its parent. */
#define GST_GPU_DRIVER_RELEASE(context, function, object) \
  (gst_gpu_context_is_inherited (context) \
          ? (void) 0 \
          : (context)->driver->function ((context)->state, object))
