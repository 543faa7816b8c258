/* A bounded queue of frames, with what each is to get.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pending.h"

/* Frames that are not looked at wait behind those that are. */
#define MOST_FRAMES 64

#define LOCK(pending) g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(pending)->lock)

GstGpuFindings *
gst_gpu_findings_ref (GstGpuFindings *findings)
{
  return g_atomic_rc_box_acquire (findings);
}

static void
clear_findings (gpointer findings)
{
  g_clear_pointer (&((GstGpuFindings *) findings)->objects, g_ptr_array_unref);
}

void
gst_gpu_findings_unref (GstGpuFindings *findings)
{
  g_atomic_rc_box_release_full (findings, clear_findings);
}

static void
clear_note (gpointer note)
{
  gst_gpu_findings_unref (((GstGpuNote *) note)->findings);
}

GstGpuFrame *
gst_gpu_frame_new (GstBuffer *buffer)
{
  GstGpuFrame *frame = g_new0 (GstGpuFrame, 1);

  frame->buffer = buffer;
  frame->parts = g_array_new (FALSE, FALSE, 4 * sizeof (gint));
  frame->findings = g_atomic_rc_box_new0 (GstGpuFindings);
  frame->notes = g_array_new (FALSE, FALSE, sizeof (GstGpuNote));
  g_array_set_clear_func (frame->notes, clear_note);
  return frame;
}

void
gst_gpu_frame_free (GstGpuFrame *frame)
{
  g_clear_object (&frame->prediction);
  gst_clear_buffer (&frame->buffer);
  gst_gpu_findings_unref (frame->findings);
  g_array_unref (frame->parts);
  g_array_unref (frame->notes);
  g_free (frame);
}

GstGpuNote
gst_gpu_frame_look_at (GstGpuFrame *frame, const GstVideoRectangle *part)
{
  const gint numbers[] = { part->x, part->y, part->w, part->h };

  g_array_append_vals (frame->parts, numbers, 1);
  return (GstGpuNote){ frame->findings, frame->parts->len - 1 };
}

void
gst_gpu_frame_add_note (GstGpuFrame *frame, GstGpuNote note)
{
  gst_gpu_findings_ref (note.findings);
  g_array_append_val (frame->notes, note);
}

void
gst_gpu_pending_init (GstGpuPending *pending)
{
  g_mutex_init (&pending->lock);
  g_cond_init (&pending->changed);
}

void
gst_gpu_pending_clear (GstGpuPending *pending)
{
  gst_gpu_pending_reset (pending, FALSE);
  g_mutex_clear (&pending->lock);
  g_cond_clear (&pending->changed);
}

void
gst_gpu_pending_interrupt (GstGpuPending *pending)
{
  LOCK (pending);

  pending->running = FALSE;
  g_cond_broadcast (&pending->changed);
}

gboolean
gst_gpu_pending_is_interrupted (GstGpuPending *pending)
{
  LOCK (pending);

  return !pending->running;
}

/* Unlocks before it frees the frames, whose pools may call anything. */
static void
drop_and_unlock (GstGpuPending *self)
{
  GQueue frames = self->frames;

  g_queue_init (&self->frames);
  self->n_frames = self->n_looked_at = self->n_pictures = 0;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
  g_queue_clear_full (&frames, (GDestroyNotify) gst_gpu_frame_free);
}

void
gst_gpu_pending_reset (GstGpuPending *pending, gboolean running)
{
  g_mutex_lock (&pending->lock);
  pending->running = running;
  pending->failed = FALSE;
  pending->flow = GST_FLOW_OK;
  drop_and_unlock (pending);
}

static GstFlowReturn
get_state (const GstGpuPending *self)
{
  return !self->running ? GST_FLOW_FLUSHING : self->failed ? GST_FLOW_ERROR : GST_FLOW_OK;
}

GstFlowReturn
gst_gpu_pending_wait_for_room (GstGpuPending *pending, guint pictures, guint frames)
{
  LOCK (pending);

  while (pending->running &&
      (pending->n_pictures >= pictures || pending->n_looked_at >= frames ||
          pending->n_frames >= MOST_FRAMES))
    g_cond_wait (&pending->changed, &pending->lock);
  return get_state (pending);
}

GstFlowReturn
gst_gpu_pending_take_flow (GstGpuPending *pending)
{
  LOCK (pending);
  GstFlowReturn flow = pending->flow;

  pending->flow = GST_FLOW_OK;
  return flow;
}

GstFlowReturn
gst_gpu_pending_add (GstGpuPending *pending, GstGpuFrame *frame)
{
  g_mutex_lock (&pending->lock);
  GstFlowReturn state = get_state (pending);
  if (state == GST_FLOW_OK) {
    pending->n_frames++;
    pending->n_looked_at += frame->parts->len > 0;
    pending->n_pictures += frame->parts->len;
    g_queue_push_tail (&pending->frames, frame);
    g_cond_broadcast (&pending->changed);
  }
  g_mutex_unlock (&pending->lock);

  if (state == GST_FLOW_OK)
    return gst_gpu_pending_take_flow (pending);
  gst_gpu_frame_free (frame);
  return state;
}

gboolean
gst_gpu_pending_drain (GstGpuPending *pending)
{
  LOCK (pending);

  while (pending->running && pending->n_frames > 0)
    g_cond_wait (&pending->changed, &pending->lock);
  return pending->running;
}

GstGpuFrame *
gst_gpu_pending_take (GstGpuPending *pending)
{
  LOCK (pending);

  while (pending->running && g_queue_is_empty (&pending->frames))
    g_cond_wait (&pending->changed, &pending->lock);
  if (!pending->running)
    return NULL;

  GstGpuFrame *frame = g_queue_pop_head (&pending->frames);
  pending->taken_pictures = frame->parts->len;
  return frame;
}

void
gst_gpu_pending_done (GstGpuPending *pending, GstFlowReturn flow)
{
  LOCK (pending);

  pending->n_frames--;
  pending->n_looked_at -= pending->taken_pictures > 0;
  pending->n_pictures -= pending->taken_pictures;
  /* A pad that has been linked again takes frames, but an error must be heard. */
  if (pending->flow > GST_FLOW_NOT_NEGOTIATED)
    pending->flow = flow;
  g_cond_broadcast (&pending->changed);
}

void
gst_gpu_pending_fail (GstGpuPending *pending)
{
  g_mutex_lock (&pending->lock);
  pending->failed = TRUE;
  drop_and_unlock (pending);
}
