/* The function table behind which a kind of memory lives.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "core/image.h"

#include <gst/gpu/gpu-memory-kind.h>
#include <gst/gpu/gpu-worker.h>

/* One use of a buffer by the work on a stream. */
typedef struct
{
  const GstGpuMemoryKind *kind;
  GstBuffer *buffer;
  GstGpuStream *stream;
  gboolean write;
  /* NULL for a reader outside the library, which takes only memory that is on its device. */
  GstGpuWorker *worker;

  /* Set by `begin`: a reference to what the device addresses, and where the buffer starts in it. */
  GstGpuAllocation *allocation;
  gsize start;
  /* Set by `begin`, for a read: the queue of the memory's next writer, if `hold_up` can stop it. */
  gpointer writers;
  /* Whether `begin` may leave the wait for a native stream to the worker, and that stream. */
  gboolean may_postpone;
  gpointer postponed;

  /* The kind's own. */
  gpointer state;
  GstMapInfo map;
} GstGpuAccess;

/* Every function may be called from any thread. Those after `end` may be NULL. */
struct _GstGpuMemoryKind
{
  /* Its caps feature, or NULL if it travels under plain caps. */
  const gchar *feature;
  /* The one back end that can address it, or GST_GPU_BACKEND_AUTO for all. */
  GstGpuBackend backend;
  /* The least number of buffers in a pool that is offered to upstream. */
  guint input_buffers;
  /* Whether the memory itself makes its next writer wait for a read that is still running. If not,
   * the reader keeps the buffer until it is done. */
  gboolean tracks_reads;

  gboolean (*owns) (GstMemory *memory);
  /* Orders the access's stream after the work pending on the buffer. `info` is the buffer's
   * layout, and becomes that of a copy if one is made; it is NULL without a worker. */
  gboolean (*begin) (GstGpuAccess *access, GstGpuImageInfo *info, GError **error);
  /* `done` follows the work that was queued since; with none, nothing is running any more. */
  gboolean (*end) (GstGpuAccess *access, GstGpuEvent *done, GError **error);
  /* Before the worker lets go of a buffer that it has kept, either its writers are made to wait for
   * the end of a read that may still be running, or the memory is told that the read is over. */
  gboolean (*hold_up) (gpointer writers, GstGpuEvent *running, GError **error);
  void (*give_back) (GstBuffer *buffer);

  /* For memory on a device: returns its context, if that can be used, and tells whether `context`
   * can address it. */
  GstGpuContext *(*get_context) (GstMemory *memory);
  gboolean (*is_in) (GstMemory *memory, GstGpuContext *context);
  /* Gives `info` the layout that the memory knows itself to have. */
  void (*get_layout) (GstMemory *memory, GstGpuImageInfo *info);
  gboolean (*fits_format) (const GstGpuFormat *format);

  /* Returns `offered`, which may be NULL, if the worker can write its buffers, else a new pool or
   * NULL, for the worker's output or for upstream's. Then adds what such a pool needs to its
   * configuration. */
  GstBufferPool *(*get_pool) (GstGpuWorker *worker, GstBufferPool *offered, gboolean for_output);
  void (*configure_pool) (
      GstGpuWorker *worker, GstBufferPool *pool, GstStructure *config, gboolean for_output);

  /* The GstContext by which the kind's own elements share a device. Importing gives NULL if it is
   * on another device than `device_id`, where that is not -1, or cannot be used. */
  const gchar *context_type;
  GstGpuContext *(*import_context) (GstContext *gst_context, gint device_id);
  GstContext *(*export_context) (GstGpuContext *context);
};

/* The library's own memory, and whatever no other kind owns. */
extern const GstGpuMemoryKind gst_gpu_memory_kind_own;
extern const GstGpuMemoryKind gst_gpu_memory_kind_system;

/* The kind of a buffer that is one memory. Any other is system memory. */
const GstGpuMemoryKind *gst_gpu_get_buffer_kind (GstBuffer *buffer);

/* Calls the kind's `end`, and lets go of the allocation. */
gboolean gst_gpu_access_end (GstGpuAccess *access, GstGpuEvent *done, GError **error);
