/* Deadlines, the output's segment, gaps, and the queries about time.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "timeline.h"

#include <math.h>

void
gst_gpu_timeline_reset (GstGpuTimeline *timeline)
{
  g_atomic_int_set (&timeline->stale, TRUE);
  g_atomic_int_set (&timeline->interrupted, FALSE);
  timeline->origin = 0;
  timeline->announced = FALSE;
}

GstClockTime
gst_gpu_timeline_get_next_time (GstGpuTimeline *timeline)
{
  GstElement *element = GST_ELEMENT (timeline->owner);
  GstClockTime earliest = GST_CLOCK_TIME_NONE, now = gst_element_get_current_running_time (element);

  GST_OBJECT_LOCK (element);
  for (const GList *item = element->sinkpads; item; item = item->next) {
    GstClockTime time = gst_gpu_batch_pad_peek_time (item->data, now);

    earliest = MIN (earliest, time);
  }
  GST_OBJECT_UNLOCK (element);
  return earliest;
}

/* In this segment running time counts from `origin`, and the frame keeps its stream time. */
static void
make_segment (GstSegment *segment, const GstGpuBatchFrame *frame, GstClockTime origin)
{
  const GstSegment *input = &frame->segment;

  gst_segment_init (segment, GST_FORMAT_TIME);
  if (!GST_CLOCK_TIME_IS_VALID (frame->start))
    return;

  GstClockTime stream_time = gst_segment_to_stream_time (input, GST_FORMAT_TIME,
      gst_segment_position_from_running_time (input, GST_FORMAT_TIME, frame->start));
  segment->start = MIN (origin, frame->start);
  segment->applied_rate = input->rate * input->applied_rate;
  if (!GST_CLOCK_TIME_IS_VALID (stream_time))
    return;

  gdouble passed = (gdouble) (frame->start - segment->start) * segment->applied_rate;
  GstClockTime distance = (GstClockTime) MIN (fabs (passed), (gdouble) G_MAXINT64);
  segment->time = passed < 0 ? stream_time + distance : stream_time - MIN (distance, stream_time);
}

void
gst_gpu_timeline_advance (GstGpuTimeline *timeline, const GstGpuBatchFrame *first)
{
  GstSegment *current = &GST_AGGREGATOR_PAD (timeline->owner->srcpad)->segment, wanted;

  if (g_atomic_int_compare_and_exchange (&timeline->stale, TRUE, FALSE)) {
    if (g_atomic_int_compare_and_exchange (&timeline->interrupted, TRUE, FALSE))
      timeline->origin = GST_CLOCK_TIME_IS_VALID (first->start) ? first->start : 0;
    make_segment (&wanted, first, timeline->origin);
    gst_aggregator_update_segment (timeline->owner, &wanted);
    timeline->announced = FALSE;
  }

  GST_OBJECT_LOCK (timeline->owner);
  if (GST_CLOCK_TIME_IS_VALID (first->start))
    current->position = first->start;
  GST_OBJECT_UNLOCK (timeline->owner);
}

void
gst_gpu_timeline_push_gap (GstGpuTimeline *timeline, const GstGpuBatchFrame *first)
{
  GstPad *pad = timeline->owner->srcpad;

  if (!GST_CLOCK_TIME_IS_VALID (first->start))
    return;

  /* Before 1.26 GstAggregator sends its segment only ahead of a buffer. */
  if (!timeline->announced) {
    GST_OBJECT_LOCK (timeline->owner);
    GstEvent *segment = gst_event_new_segment (&GST_AGGREGATOR_PAD (pad)->segment);
    GST_OBJECT_UNLOCK (timeline->owner);

    if (timeline->seqnum != GST_SEQNUM_INVALID)
      gst_event_set_seqnum (segment, timeline->seqnum);
    gst_pad_push_event (pad, segment);
    timeline->announced = TRUE;
  }
  gst_pad_push_event (pad,
      gst_event_new_gap (first->start,
          GST_CLOCK_TIME_IS_VALID (first->end) ? first->end - first->start : GST_CLOCK_TIME_NONE));
}

typedef struct
{
  GstFormat format;
  guint answers;
  gboolean seekable;
  gint64 longest;
} Survey;

static gboolean
ask_seeking (GstElement *element, GstPad *pad, gpointer data)
{
  Survey *survey = data;
  g_autoptr (GstQuery) query = gst_query_new_seeking (survey->format);

  survey->seekable = FALSE;
  if (gst_pad_peer_query (pad, query))
    gst_query_parse_seeking (query, NULL, &survey->seekable, NULL, NULL);
  return survey->seekable;
}

static gboolean
ask_duration (GstElement *element, GstPad *pad, gpointer data)
{
  Survey *survey = data;
  gint64 duration;

  if (!gst_pad_peer_query_duration (pad, survey->format, &duration))
    return TRUE;
  survey->answers++;
  /* One endless input makes the output endless. */
  survey->longest = duration < 0 ? -1 : MAX (survey->longest, duration);
  return duration >= 0;
}

/* An input's bytes and frames are not the output's. */
static gboolean
survey_time (GstGpuTimeline *timeline, GstElementForeachPadFunc ask, Survey *survey)
{
  if (survey->format == GST_FORMAT_TIME)
    gst_element_foreach_sink_pad (GST_ELEMENT (timeline->owner), ask, survey);
  return survey->answers > 0;
}

gboolean
gst_gpu_timeline_query_seeking (GstGpuTimeline *timeline, GstQuery *query)
{
  Survey survey = { 0 };

  gst_query_parse_seeking (query, &survey.format, NULL, NULL, NULL);
  survey_time (timeline, ask_seeking, &survey);
  gboolean ends = survey_time (timeline, ask_duration, &survey);
  gst_query_set_seeking (query, survey.format, survey.seekable, 0, ends ? survey.longest : -1);
  return TRUE;
}

gboolean
gst_gpu_timeline_query_duration (GstGpuTimeline *timeline, GstQuery *query)
{
  Survey survey = { 0 };

  gst_query_parse_duration (query, &survey.format, NULL);
  if (!survey_time (timeline, ask_duration, &survey))
    return FALSE;
  gst_query_set_duration (query, survey.format, survey.longest);
  return TRUE;
}

/* GstAggregator stops its thread for a flushing seek, and leaves it so if an input refuses. */
static void
go_on_after_failed_seek (GstGpuTimeline *timeline, gboolean had_ended)
{
  GstPad *pad = timeline->owner->srcpad;

  g_atomic_int_set (&timeline->interrupted, TRUE);
  g_atomic_int_set (&timeline->stale, TRUE);
  if (had_ended)
    gst_pad_push_event (pad, gst_event_new_eos ());
  else if (gst_pad_is_active (pad))
    GST_PAD_ACTIVATEMODEFUNC (pad) (pad, GST_OBJECT (timeline->owner), GST_PAD_MODE_PUSH, TRUE);
}

gboolean
gst_gpu_timeline_seek (
    GstGpuTimeline *timeline, GstEvent *event, gboolean (*forward) (GstAggregator *, GstEvent *))
{
  Survey survey = { 0 };
  GstSeekFlags flags;

  gst_event_parse_seek (event, NULL, &survey.format, &flags, NULL, NULL, NULL, NULL);
  /* GstAggregator would stop its thread, and wait for ever for a flush from every input. */
  survey_time (timeline, ask_seeking, &survey);
  if (!survey.seekable) {
    GST_WARNING_OBJECT (
        timeline->owner, "refusing a seek: it must be in time, and every input must be seekable");
    gst_event_unref (event);
    return FALSE;
  }

  /* It puts the seek into the output's segment, whether or not that works. */
  g_autoptr (GstEvent) end = gst_pad_get_sticky_event (timeline->owner->srcpad, GST_EVENT_EOS, 0);
  gboolean handled = forward (timeline->owner, event);
  if (!handled && (flags & GST_SEEK_FLAG_FLUSH))
    go_on_after_failed_seek (timeline, end != NULL);
  else
    g_atomic_int_set (&timeline->stale, TRUE);
  return handled;
}
