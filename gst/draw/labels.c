/* A cache of labels, in which each has one place and displaces whatever was there.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "labels.h"

#define N_PLACES 2048
/* Primes that keep the confidences of neighbouring classes and tracks apart. */
#define LABEL_STEP 101
#define TRACK_STEP 397

struct _GstGpuLabels
{
  GstGpuTemplate *wording;
  guint fields;
  GstGpuFont *font;
  GstGpuLabel places[N_PLACES];
};

GstGpuLabels *
gst_gpu_labels_new (GstGpuTemplate *wording, GstGpuFont *font)
{
  GstGpuLabels *self = g_new0 (GstGpuLabels, 1);

  self->wording = wording;
  self->fields = gst_gpu_template_get_fields (wording);
  self->font = font;
  return self;
}

void
gst_gpu_labels_free (GstGpuLabels *self)
{
  for (gsize i = 0; i < N_PLACES; i++) {
    g_clear_object (&self->places[i].text);
    g_free (self->places[i].facts.attributes);
  }
  g_free (self);
}

gboolean
gst_gpu_labels_need_whole (const GstGpuLabels *self)
{
  return gst_gpu_label_fields_need_whole (self->fields);
}

static gboolean
are_equal (const GstGpuLabelFacts *a, const GstGpuLabelFacts *b)
{
  return a->label == b->label && a->has_confidence == b->has_confidence &&
      a->negative == b->negative && a->hundredths == b->hundredths &&
      a->has_track == b->has_track && a->track == b->track &&
      (a->attributes == b->attributes || g_strcmp0 (a->attributes, b->attributes) == 0);
}

const GstGpuLabel *
gst_gpu_labels_get (
    GstGpuLabels *self, const GstGpuObject *object, const GstGpuDetection *whole, GError **error)
{
  GstGpuLabelFacts facts;

  gst_gpu_label_facts_init (&facts, object, whole, self->fields);
  guint64 key = facts.hundredths + (guint64) facts.label * LABEL_STEP + facts.track * TRACK_STEP;
  if (facts.attributes)
    key += g_str_hash (facts.attributes);
  GstGpuLabel *label = &self->places[key % N_PLACES];
  if (label->text && are_equal (&label->facts, &facts)) {
    g_clear_pointer (&facts.attributes, g_free);
    return label;
  }

  gst_gpu_template_expand (self->wording, gst_gpu_fill_in_label, &facts);
  /* A missing value leaves its spaces behind. */
  const gchar *string = gst_gpu_template_strip (self->wording);
  g_free (label->facts.attributes);
  label->facts = facts;
  label->blank = !*string;
  if (!label->text)
    label->text = gst_gpu_shaped_text_new ();
  if (gst_gpu_shaped_text_set (label->text, self->font, string, FALSE, &label->extents, error))
    return label;
  g_clear_object (&label->text);
  return NULL;
}
