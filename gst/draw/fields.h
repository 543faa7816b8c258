/* The placeholders of captions and labels, and their values.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "template.h"

#include <gst/gpu/gpu.h>

extern const gchar *const gst_gpu_caption_fields[];
extern const gchar *const gst_gpu_label_fields[];

/* What a caption can say of the current frame. */
typedef struct
{
  guint64 frame;
  GstClockTime stream_time;
  guint objects;
  /* What the stream time counts from, or NULL for the wall clock in `zone`. */
  GDateTime *epoch;
  GTimeZone *zone;
  gdouble fps;

  /* The monotonic time and the frame at which the measurement of `fps` began. */
  gint64 measuring_since;
  guint64 measuring_from;

  /* A {time} format that could not be used, or NULL. */
  const gchar *bad_format;
} GstGpuCaptionFacts;

/* Updates `fps`, about once a second. Call it for each frame. */
void gst_gpu_caption_facts_measure (GstGpuCaptionFacts *facts);

/* All that a label says of an object. Equal facts give equal texts. */
typedef struct
{
  GQuark label;
  gboolean has_confidence;
  gboolean has_track;
  gboolean negative;
  /* The confidence's size. */
  guint64 hundredths;
  guint64 track;
  /* Their labels as one text, which the facts own, or NULL. */
  gchar *attributes;
} GstGpuLabelFacts;

/* Leaves out what is not among `fields`, which has a bit for each of gst_gpu_label_fields.
 * `whole` is the same object if the fields need that, else NULL. */
void gst_gpu_label_facts_init (GstGpuLabelFacts *facts, const GstGpuObject *object,
    const GstGpuDetection *whole, guint fields);

gboolean gst_gpu_label_fields_need_whole (guint fields);

/* GstGpuFillIn functions, for a GstGpuCaptionFacts and a GstGpuLabelFacts. */
void gst_gpu_fill_in_caption (GString *text, guint field, const gchar *argument, gpointer data);
void gst_gpu_fill_in_label (GString *text, guint field, const gchar *argument, gpointer data);
