/* The gputrack element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gputrack
 *
 * Gives each object the number of its track, and moves objects on through the frames that a
 * detector has skipped. It touches no pixel, uses no device, and never drops an object.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! gpuobjectreader location=objects.jsonl ! gputrack ! \
 *   gpurectfill mode=outline color-by=track ! autovideosink
 * ```
 */

#include "common/caps.h"
#include "common/plugin.h"
#include "common/properties.h"
#include "common/reporter.h"

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#define USUAL_PERIOD (GST_SECOND / 30)
/* A new segment carries on from the last if it leaves out less than this many frames. */
#define SEAMLESS_FRAMES 3

#define MEMBER(name) GST_GPU_MEMBER (GstGpuTrack, name)

G_DECLARE_FINAL_TYPE (GstGpuTrack, gst_gpu_track, GST, GPU_TRACK, GstBaseTransform)

struct _GstGpuTrack
{
  GstBaseTransform parent;

  GstGpuProperties properties;
  GstGpuReporter reporter;
  guint64 max_age;
  guint min_hits;
  gdouble start_confidence;

  /* The rest is the streaming thread's. */
  GstGpuTracker *tracker;
  gint width;
  gint height;
  /* By the caps, or 0. */
  GstClockTime period;
  /* The tracker's time, which runs forwards whatever the stream's does. */
  GstClockTime clock;
  /* The last frame's stream time, real or guessed, and its duration. */
  GstClockTime position;
  GstClockTime duration;
  gboolean new_segment;
};

G_DEFINE_TYPE (GstGpuTrack, gst_gpu_track, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DECLARE (gputrack);
GST_ELEMENT_REGISTER_DEFINE (gputrack, "gputrack", GST_RANK_NONE, gst_gpu_track_get_type ());

static gboolean
apply (GstObject *owner, GError **error)
{
  GstGpuTrack *self = GST_GPU_TRACK (owner);

  gst_gpu_tracker_configure (self->tracker, self->max_age, self->min_hits, self->start_confidence);
  return TRUE;
}

static gboolean
gst_gpu_track_set_caps (GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
  GstGpuTrack *self = GST_GPU_TRACK (base);
  const GstStructure *fields = gst_caps_get_structure (input, 0);

  self->width = self->height = 0;
  gst_structure_get_int (fields, "width", &self->width);
  gst_structure_get_int (fields, "height", &self->height);
  self->period = gst_gpu_caps_get_period (input);
  return TRUE;
}

static void
start_anew (GstGpuTrack *self)
{
  gst_gpu_tracker_reset (self->tracker);
  self->position = GST_CLOCK_TIME_NONE;
  self->duration = USUAL_PERIOD;
}

static gboolean
gst_gpu_track_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstGpuTrack *self = GST_GPU_TRACK (base);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START)
    start_anew (self);
  if (type == GST_EVENT_SEGMENT)
    self->new_segment = TRUE;
  return GST_BASE_TRANSFORM_CLASS (gst_gpu_track_parent_class)->sink_event (base, event);
}

/* Objects move in stream time, whatever the rate of playing. Where that is missing or stands still,
 * frames follow each other by their durations. */
static void
advance_clock (GstGpuTrack *self, GstBuffer *buffer)
{
  const GstSegment *segment = &self->parent.segment;
  GstClockTime shown = GST_BUFFER_DURATION (buffer), step = self->duration;
  GstClockTime position = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
  gboolean forwards = segment->rate * segment->applied_rate > 0;

  if (GST_CLOCK_TIME_IS_VALID (position) && GST_CLOCK_TIME_IS_VALID (self->position)) {
    GstClockTime distance = MAX (position, self->position) - MIN (position, self->position);
    gboolean onwards = forwards ? position > self->position : position < self->position;

    if (self->new_segment ? distance / SEAMLESS_FRAMES > step : !onwards && distance > GST_SECOND)
      gst_gpu_tracker_reset (self->tracker);
    else if (onwards)
      step = distance;
  } else if (GST_CLOCK_TIME_IS_VALID (self->position)) {
    position = forwards ? self->position + step : self->position - MIN (step, self->position);
  }

  self->clock += step;
  self->position = position;
  self->new_segment = FALSE;
  if (GST_CLOCK_TIME_IS_VALID (shown) && shown > 0)
    self->duration = shown;
  else
    self->duration = self->period ? self->period : USUAL_PERIOD;
}

static GstFlowReturn
gst_gpu_track_transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstGpuTrack *self = GST_GPU_TRACK (base);
  GError *error = NULL;
  gint width = self->width, height = self->height;

  gst_gpu_buffer_get_uncropped_size (buffer, &width, &height);
  gst_gpu_properties_sync (&self->properties, &base->segment, buffer);
  advance_clock (self, buffer);
  return gst_gpu_properties_update (&self->properties, apply, &error) &&
          gst_gpu_tracker_process (self->tracker, buffer, self->clock, width, height, &error)
      ? GST_FLOW_OK
      : gst_gpu_reporter_fail (&self->reporter, error);
}

static gboolean
gst_gpu_track_start (GstBaseTransform *base)
{
  GstGpuTrack *self = GST_GPU_TRACK (base);

  self->tracker = gst_gpu_tracker_new ();
  start_anew (self);
  return TRUE;
}

static gboolean
gst_gpu_track_stop (GstBaseTransform *base)
{
  GstGpuTrack *self = GST_GPU_TRACK (base);

  g_clear_object (&self->tracker);
  gst_gpu_properties_reset (&self->properties);
  return TRUE;
}

static void
gst_gpu_track_finalize (GObject *object)
{
  gst_gpu_reporter_clear (&GST_GPU_TRACK (object)->reporter);

  G_OBJECT_CLASS (gst_gpu_track_parent_class)->finalize (object);
}

static void
gst_gpu_track_class_init (GstGpuTrackClass *klass)
{
  GstBaseTransformClass *base = GST_BASE_TRANSFORM_CLASS (klass);
  GstElementClass *element = GST_ELEMENT_CLASS (klass);
  const GstGpuProperty table[] = {
    { MEMBER (max_age),
        g_param_spec_uint64 ("max-age", "Maximum age",
            "How many nanoseconds a track waits for an object that has gone missing", 0,
            60 * GST_SECOND, GST_SECOND, GST_GPU_PARAM_FLAGS) },
    { MEMBER (min_hits),
        g_param_spec_uint ("min-hits", "Minimum hits",
            "How many times in a row an object must be found before it gets a track", 1, G_MAXUINT,
            2, GST_GPU_PARAM_FLAGS) },
    { MEMBER (start_confidence),
        g_param_spec_double ("start-confidence", "Start confidence",
            "Objects with less confidence carry tracks on, but start none", 0, G_MAXFLOAT, 0.5,
            GST_GPU_PARAM_FLAGS) },
  };

  G_OBJECT_CLASS (klass)->finalize = gst_gpu_track_finalize;
  gst_gpu_properties_class_init (klass, offsetof (GstGpuTrack, properties));
  gst_gpu_properties_install (klass, 0, table, G_N_ELEMENTS (table));
  gst_gpu_add_any_video_templates (element);
  gst_element_class_set_static_metadata (element, "Object tracker", "Filter/Analyzer/Video",
      "Follows objects from frame to frame, and gives each the number of its track",
      GST_GPU_AUTHORS);
  base->start = gst_gpu_track_start;
  base->stop = gst_gpu_track_stop;
  base->set_caps = gst_gpu_track_set_caps;
  base->sink_event = gst_gpu_track_sink_event;
  base->transform_ip = gst_gpu_track_transform_ip;
}

static void
gst_gpu_track_init (GstGpuTrack *self)
{
  gst_gpu_reporter_init (&self->reporter, GST_ELEMENT (self));
  gst_base_transform_set_in_place (&self->parent, TRUE);
  gst_base_transform_set_gap_aware (&self->parent, TRUE);
}
