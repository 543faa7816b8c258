/* Gives each field its neighbours and its time.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "window.h"

#define NEWEST 2

GstGpuWindowFrame *
gst_gpu_window_advance (GstGpuWindow *window)
{
  GstGpuWindowFrame *frames = window->frames, spare = { frames[0].image };

  gst_clear_buffer (&frames[0].notes);
  frames[0] = frames[1];
  frames[1] = frames[NEWEST];
  frames[NEWEST] = spare;
  return &frames[NEWEST];
}

static const GstGpuWindowFrame *
get_frame (const GstGpuWindow *window, gint index)
{
  return index >= 0 && index <= NEWEST && window->frames[index].notes ? &window->frames[index]
                                                                      : NULL;
}

static gboolean
is_due (const GstGpuWindowFrame *frame)
{
  return frame->notes && frame->n_made < frame->n_pictures;
}

static gboolean
has_one_field (const GstGpuWindowFrame *frame)
{
  return GST_BUFFER_FLAG_IS_SET (frame->notes, GST_VIDEO_BUFFER_FLAG_ONEFIELD);
}

/* The image of `other`, if its fields alternate with those of `frame`. A progressive one has no
 * order, and suits both. */
static GstGpuImage *
get_neighbour (const GstGpuWindowFrame *frame, const GstGpuWindowFrame *other)
{
  return other && !has_one_field (frame) && !has_one_field (other) &&
          (other->order == frame->order || other->order == GST_VIDEO_FIELD_ORDER_UNKNOWN)
      ? other->image
      : NULL;
}

/* 0 if that is not known. */
static GstClockTime
measure_gap (const GstGpuWindowFrame *first, const GstGpuWindowFrame *second)
{
  return first && second && GST_BUFFER_PTS_IS_VALID (second->notes) &&
          GST_BUFFER_PTS (first->notes) < GST_BUFFER_PTS (second->notes)
      ? GST_BUFFER_PTS (second->notes) - GST_BUFFER_PTS (first->notes)
      : 0;
}

/* Fills in the times that a frame lacks, from its neighbours and the caps. */
static void
complete_times (const GstGpuWindow *window, const GstGpuWindowFrame *previous,
    const GstGpuWindowFrame *frame, const GstGpuWindowFrame *next)
{
  GstBuffer *notes = frame->notes;

  if (!GST_BUFFER_PTS_IS_VALID (notes) && previous && GST_BUFFER_PTS_IS_VALID (previous->notes) &&
      GST_BUFFER_DURATION_IS_VALID (previous->notes))
    GST_BUFFER_PTS (notes) =
        GST_BUFFER_PTS (previous->notes) + GST_BUFFER_DURATION (previous->notes);

  const GstClockTime guesses[] = { measure_gap (frame, next), window->nominal_duration,
    measure_gap (previous, frame) };
  for (gsize i = 0; i < G_N_ELEMENTS (guesses) && !GST_BUFFER_DURATION_IS_VALID (notes); i++) {
    if (guesses[i] > 0)
      GST_BUFFER_DURATION (notes) = guesses[i];
  }
}

static void
halve_times (GstGpuWindowPicture *picture)
{
  if (!GST_CLOCK_TIME_IS_VALID (picture->duration)) {
    if (picture->field == 1)
      picture->time = GST_CLOCK_TIME_NONE;
    return;
  }

  GstClockTime half = picture->duration / 2;
  picture->duration = picture->field == 0 ? half : picture->duration - half;
  if (picture->field == 1 && GST_CLOCK_TIME_IS_VALID (picture->time))
    picture->time += half;
}

gboolean
gst_gpu_window_take (GstGpuWindow *window, gboolean waits, GstGpuWindowPicture *picture)
{
  gint index = waits || is_due (&window->frames[1]) ? 1 : NEWEST;
  GstGpuWindowFrame *frame = &window->frames[index];

  if (!is_due (frame))
    return FALSE;

  gint step = window->backwards ? -1 : 1;
  const GstGpuWindowFrame *previous = get_frame (window, index - step);
  const GstGpuWindowFrame *next = get_frame (window, index + step);
  complete_times (window, previous, frame, next);
  *picture = (GstGpuWindowPicture){
    .previous = get_neighbour (frame, previous),
    .current = frame->image,
    .next = get_neighbour (frame, next),
    .notes = frame->notes,
    .order = frame->order,
    .field = window->backwards ? frame->n_pictures - 1 - frame->n_made : frame->n_made,
    .follows = frame->n_made > 0,
    .time = GST_BUFFER_PTS (frame->notes),
    .duration = GST_BUFFER_DURATION (frame->notes),
  };
  if (frame->n_pictures > 1)
    halve_times (picture);
  frame->n_made++;
  return TRUE;
}

gboolean
gst_gpu_window_is_waiting (const GstGpuWindow *window)
{
  return is_due (&window->frames[NEWEST]);
}

void
gst_gpu_window_forget (GstGpuWindow *window)
{
  for (gsize i = 0; i < G_N_ELEMENTS (window->frames); i++)
    gst_clear_buffer (&window->frames[i].notes);
}

void
gst_gpu_window_clear (GstGpuWindow *window)
{
  gst_gpu_window_forget (window);
  for (gsize i = 0; i < G_N_ELEMENTS (window->frames); i++)
    g_clear_pointer (&window->frames[i].image, gst_gpu_image_unref);
}
