/* Writes the values of placeholders.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fields.h"

#include <math.h>

#define DEFAULT_TIME_FORMAT "%F %T"
/* Keeps a number's digits within 64 bits. */
#define LARGEST_NUMBER 1e15

enum
{
  FRAME,
  PTS,
  TIME,
  FORMATTED_TIME,
  FPS,
  OBJECTS,
};

enum
{
  LABEL,
  CONFIDENCE,
  TRACK,
  ATTRIBUTES,
};

const gchar *const gst_gpu_caption_fields[] = { "frame", "pts", "time", "time:", "fps", "objects",
  NULL };
const gchar *const gst_gpu_label_fields[] = { "label", "confidence", "track", "attributes", NULL };

void
gst_gpu_caption_facts_measure (GstGpuCaptionFacts *facts)
{
  gint64 now = g_get_monotonic_time (), elapsed = now - facts->measuring_since;

  if (facts->frame > 0 && elapsed < G_USEC_PER_SEC)
    return;
  if (facts->frame > 0)
    facts->fps = (gdouble) (facts->frame - facts->measuring_from) * G_USEC_PER_SEC / elapsed;
  facts->measuring_since = now;
  facts->measuring_from = facts->frame;
}

/* The size of `value`, in whole steps of one `parts`th. */
static guint64
round_size (gdouble value, gint parts)
{
  return (guint64) (gint64) (MIN (fabs (value) * parts, LARGEST_NUMBER) + 0.5);
}

static void
append_stream_time (GString *text, GstClockTime time)
{
  guint64 milliseconds = time / GST_MSECOND, minutes = milliseconds / 60000;

  if (!GST_CLOCK_TIME_IS_VALID (time)) {
    g_string_append (text, "-:--:--.---");
    return;
  }
  gst_gpu_append_number (text, minutes / 60, 1, 0);
  g_string_append_c (text, ':');
  gst_gpu_append_number (text, minutes % 60, 2, 0);
  g_string_append_c (text, ':');
  gst_gpu_append_number (text, milliseconds % 60000, 2, 3);
}

static void
append_date (GString *text, GstGpuCaptionFacts *facts, const gchar *format)
{
  GTimeSpan passed =
      GST_CLOCK_TIME_IS_VALID (facts->stream_time) ? facts->stream_time / GST_USECOND : 0;
  g_autoptr (GDateTime) date =
      facts->epoch ? g_date_time_add (facts->epoch, passed) : g_date_time_new_now (facts->zone);
  g_autofree gchar *formatted = date ? g_date_time_format (date, format) : NULL;

  if (formatted)
    g_string_append (text, formatted);
  else
    facts->bad_format = format;
}

void
gst_gpu_fill_in_caption (GString *text, guint field, const gchar *argument, gpointer data)
{
  GstGpuCaptionFacts *facts = data;

  if (field == FRAME || field == OBJECTS)
    gst_gpu_append_number (text, field == FRAME ? facts->frame : facts->objects, 1, 0);
  else if (field == PTS)
    append_stream_time (text, facts->stream_time);
  else if (field == FPS)
    gst_gpu_append_number (text, round_size (facts->fps, 10), 1, 1);
  else
    append_date (text, facts, field == TIME ? DEFAULT_TIME_FORMAT : argument);
}

gboolean
gst_gpu_label_fields_need_whole (guint fields)
{
  return (fields & 1U << ATTRIBUTES) != 0;
}

static gchar *
join_attributes (const GstGpuDetection *whole)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < gst_gpu_detection_get_n_attributes (whole); i++) {
    g_string_append (text, i > 0 ? ", " : "");
    g_string_append (text, gst_gpu_detection_get_attribute (whole, i, NULL));
  }
  return g_string_free (text, text->len == 0);
}

void
gst_gpu_label_facts_init (
    GstGpuLabelFacts *facts, const GstGpuObject *object, const GstGpuDetection *whole, guint fields)
{
  facts->label = fields & 1U << LABEL ? object->label : 0;
  facts->has_confidence = (fields & 1U << CONFIDENCE) && object->has_confidence;
  facts->negative = facts->has_confidence && object->confidence < 0;
  facts->hundredths = facts->has_confidence ? round_size (object->confidence, 100) : 0;
  facts->has_track = (fields & 1U << TRACK) && object->has_track;
  facts->track = facts->has_track ? object->track : 0;
  facts->attributes = whole ? join_attributes (whole) : NULL;
}

void
gst_gpu_fill_in_label (GString *text, guint field, const gchar *argument, gpointer data)
{
  const GstGpuLabelFacts *facts = data;

  if (field == LABEL && facts->label) {
    g_string_append (text, g_quark_to_string (facts->label));
  } else if (field == CONFIDENCE && facts->has_confidence) {
    if (facts->negative)
      g_string_append_c (text, '-');
    gst_gpu_append_number (text, facts->hundredths, 1, 2);
  } else if (field == TRACK && facts->has_track) {
    gst_gpu_append_number (text, facts->track, 1, 0);
  } else if (field == ATTRIBUTES && facts->attributes) {
    g_string_append (text, facts->attributes);
  }
}
