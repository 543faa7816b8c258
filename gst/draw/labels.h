/* Objects' labels, kept shaped from frame to frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "fields.h"

typedef struct
{
  GstGpuLabelFacts facts;
  /* NULL in a free place. */
  GstGpuShapedText *text;
  gboolean blank;
  GstGpuTextExtents extents;
} GstGpuLabel;

typedef struct _GstGpuLabels GstGpuLabels;

/* The template and the font, whose wrapping must stay as it is, outlive the result. */
GstGpuLabels *gst_gpu_labels_new (GstGpuTemplate *wording, GstGpuFont *font);

void gst_gpu_labels_free (GstGpuLabels *self);

gboolean gst_gpu_labels_need_whole (const GstGpuLabels *self);

/* Returns the object's label, valid until the next call, or NULL if it cannot be shaped. `whole` is
 * the same object if the labels need that, else NULL. */
const GstGpuLabel *gst_gpu_labels_get (
    GstGpuLabels *self, const GstGpuObject *object, const GstGpuDetection *whole, GError **error);
