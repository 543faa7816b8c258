/* The frames that wait for a model's answer, between the streaming thread and the source pad's.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

/* What the model has said of one frame, which later ones may repeat. Reference-counted. */
typedef struct
{
  /* GstGpuDetections; NULL until that frame has its answer. The source pad's thread's. */
  GPtrArray *objects;
} GstGpuFindings;

GstGpuFindings *gst_gpu_findings_ref (GstGpuFindings *findings);
void gst_gpu_findings_unref (GstGpuFindings *findings);

/* Something that a frame is to get. */
typedef struct
{
  GstGpuFindings *findings;
  /* For attributes: which of the findings has them, and which of the frame's objects gets them. */
  guint item;
  guint object;
} GstGpuNote;

typedef struct
{
  GstBuffer *buffer;
  /* The rectangles to look at, four ints each. */
  GArray *parts;
  /* NULL if there are none. */
  GstGpuPrediction *prediction;
  /* Where its results go. */
  GstGpuFindings *findings;
  /* GstGpuNotes, with a reference to their findings. */
  GArray *notes;
  /* Properties as they were when it came. */
  GstGpuObjectMeta meta;
  gboolean adds_object;
  /* So many findings mean that some may have been left out; or 0. */
  guint too_many;
} GstGpuFrame;

/* Takes `buffer`. */
GstGpuFrame *gst_gpu_frame_new (GstBuffer *buffer);
void gst_gpu_frame_free (GstGpuFrame *frame);

/* Has the model look at a rectangle, and returns a note of the answer, without a reference. */
GstGpuNote gst_gpu_frame_look_at (GstGpuFrame *frame, const GstVideoRectangle *part);
void gst_gpu_frame_add_note (GstGpuFrame *frame, GstGpuNote note);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuFrame, gst_gpu_frame_free)

/* Starts as flushing. */
typedef struct
{
  GMutex lock;
  GCond changed;
  GQueue frames;
  /* These count the frame that has been taken, until it is done. */
  guint n_frames;
  guint n_looked_at;
  guint n_pictures;
  guint taken_pictures;

  gboolean running;
  /* Nothing passes after a failure, until a flush. */
  gboolean failed;
  /* What downstream has answered, and upstream has not heard yet. */
  GstFlowReturn flow;
} GstGpuPending;

void gst_gpu_pending_init (GstGpuPending *pending);
void gst_gpu_pending_clear (GstGpuPending *pending);

/* Makes all waits fail. */
void gst_gpu_pending_interrupt (GstGpuPending *pending);
/* Drops all frames, and starts afresh if `running`. No thread may be using them. */
void gst_gpu_pending_reset (GstGpuPending *pending, gboolean running);

/* Waits until there are fewer pictures under way, and fewer frames that have any. */
GstFlowReturn gst_gpu_pending_wait_for_room (GstGpuPending *pending, guint pictures, guint frames);

/* Takes the frame, and returns what upstream should hear. */
GstFlowReturn gst_gpu_pending_add (GstGpuPending *pending, GstGpuFrame *frame);

/* Waits until all frames are done. Fails only if interrupted. */
gboolean gst_gpu_pending_drain (GstGpuPending *pending);

/* What upstream has not heard, which is then forgotten. */
GstFlowReturn gst_gpu_pending_take_flow (GstGpuPending *pending);

/* Waits for the oldest frame, or returns NULL if interrupted. After it, call one of the next two.
 */
GstGpuFrame *gst_gpu_pending_take (GstGpuPending *pending);
void gst_gpu_pending_done (GstGpuPending *pending, GstFlowReturn flow);
void gst_gpu_pending_fail (GstGpuPending *pending);

gboolean gst_gpu_pending_is_interrupted (GstGpuPending *pending);
