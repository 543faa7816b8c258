/* Counts frames while they follow each other, and otherwise goes by their time and rate.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "frame-count.h"

void
gst_gpu_frame_count_set_caps (GstGpuFrameCount *self, const GstCaps *caps)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);

  self->width = self->height = self->fps_n = 0;
  gst_structure_get_int (fields, "width", &self->width);
  gst_structure_get_int (fields, "height", &self->height);
  gst_structure_get_fraction (fields, "framerate", &self->fps_n, &self->fps_d);
}

static void
find_time (GstGpuFrameCount *self, const GstSegment *segment, GstBuffer *buffer)
{
  GstClockTime pts = GST_BUFFER_PTS (buffer), shown = GST_BUFFER_DURATION (buffer);
  GstClockTime period =
      self->fps_n > 0 ? gst_util_uint64_scale_int (GST_SECOND, self->fps_d, self->fps_n) : 0;

  self->duration = GST_CLOCK_TIME_IS_VALID (shown) ? MAX (shown, period) : period;
  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (pts)) {
    self->time = GST_CLOCK_TIME_NONE;
    return;
  }

  if (gst_segment_to_stream_time_full (segment, GST_FORMAT_TIME, pts, &self->time) < 0)
    self->time = GST_CLOCK_TIME_NONE;
  /* After a seek into a frame, a decoder cuts off the part of it that lies before the segment. */
  else if (pts == segment->start && shown < period && period - shown > GST_MSECOND)
    self->time -= MIN (period - shown, self->time);
}

void
gst_gpu_frame_count_advance (
    GstGpuFrameCount *self, const GstSegment *segment, GstBuffer *buffer, gboolean hurried)
{
  GstClockTime last_time = self->time, last_duration = self->duration;

  find_time (self, segment, buffer);

  gboolean timed = GST_CLOCK_TIME_IS_VALID (self->time);
  gboolean first = !self->started && segment->time == 0 && segment->rate > 0;
  gboolean lost = !self->started || self->jumped || segment->rate < 0 || self->number < 0;
  /* A decoder need not flag the frame after those that it skips. */
  gboolean skipped = GST_BUFFER_IS_DISCONT (buffer) ||
      ((hurried || (segment->flags & GST_SEGMENT_FLAG_TRICKMODE)) && self->time > last_time &&
          (self->time - last_time) / 3 > last_duration / 2);

  if (first && timed)
    self->origin = self->time;
  if (first || (timed && lost && self->time <= self->origin))
    self->number = 0;
  else if (timed && self->fps_n > 0 && (lost || skipped))
    self->number = (gint64) MIN (G_MAXINT64 / 2,
        gst_util_uint64_scale_round (
            self->time - MIN (self->origin, self->time), self->fps_n, self->fps_d * GST_SECOND));
  else
    self->number = lost ? -1 : self->number + 1;
  self->started = TRUE;
  self->jumped = FALSE;
}
