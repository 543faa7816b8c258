/* A worker's insides.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "allocator.h"
#include "base/vector.h"
#include "kinds/kind.h"
#include "layout.h"

/* How many frames the host may be ahead of the device. Half of them must keep a GPU busy for as
 * long as the host's shortest sleep lasts. */
#define GST_GPU_FRAMES_IN_FLIGHT 32
#define GST_GPU_CPU_FRAMES_IN_FLIGHT 8
/* How many of upstream's buffers are kept between frames, until the device has read them. */
#define GST_GPU_HELD_BUFFERS 1

/* A buffer that is mapped. */
typedef struct
{
  GstGpuAccess access;
  GstGpuImage *image;
} GstGpuMapping;

/* A reference that a frame's work needs. */
typedef struct
{
  GstMiniObject *object;
  /* For a buffer that is read, its kind and the access's `writers`. */
  const GstGpuMemoryKind *kind;
  gpointer writers;
} GstGpuHold;

typedef GST_GPU_VECTOR (GstGpuHold) GstGpuHolds;

struct _GstGpuWorker
{
  GObject parent;

  /* Kept alive by the streams. */
  GstGpuContext *context;
  /* The current one of the two. */
  GstGpuStream *stream;
  GstGpuStream *streams[2];
  guint next_stream;
  GstGpuAllocator *allocator;
  GstTaskPool *staging_threads;
  /* The stream of every pool offered to upstream, a GstMiniObject. Set once, atomically. */
  gpointer producers_stream;

  /* Of the last buffer that was read, and of the last that was written. */
  GstGpuGoodLayout layouts[2];
  /* One for each map since the last submit. */
  GST_GPU_VECTOR (GstGpuMapping) accesses;
  /* The native stream that this frame's work has yet to follow, or NULL. */
  gpointer postponed;
  /* This frame's, and the last frame's. */
  GstGpuHolds holding;
  GstGpuHolds held;
  /* The ends of the latest frames, oldest first. */
  GstGpuEvent *in_flight[GST_GPU_FRAMES_IN_FLIGHT];
  guint n_in_flight;

  /* Changed atomically. */
  gsize uploads;
};

/* Follows the postponed stream unless it is `next`, which takes its place. */
gboolean gst_gpu_worker_postpone (GstGpuWorker *worker, gpointer next, GError **error);

/* Ends the maps. `done` follows their work; with none, nothing is running any more. */
gboolean gst_gpu_worker_end_accesses (GstGpuWorker *worker, GstGpuEvent *done, GError **error);
