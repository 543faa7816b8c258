/* Which of a buffer's objects an element works on: use-meta, classes and min-confidence.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

/* How many property ids the selection takes. */
#define GST_GPU_SELECTION_N_PROPERTIES 3

/* A member of the element. Its functions take the element's object lock. */
typedef struct
{
  GstObject *element;
  guint first_id;

  gboolean use_meta;
  gchar *classes;
  /* The quarks of `classes`. */
  GArray *labels;
  gdouble min_confidence;
} GstGpuSelection;

void gst_gpu_selection_install_properties (GObjectClass *klass, guint first_id);

void gst_gpu_selection_init (GstGpuSelection *selection, gpointer element, guint first_id);
void gst_gpu_selection_clear (GstGpuSelection *selection);

/* These return whether the id is one of the selection's. */
gboolean gst_gpu_selection_set_property (GstGpuSelection *selection, guint id, const GValue *value);
gboolean gst_gpu_selection_get_property (GstGpuSelection *selection, guint id, GValue *value);

/* Returns a new array of the GstGpuObjects that the properties keep, empty boxes included. */
GArray *gst_gpu_selection_get_objects (GstGpuSelection *selection, GstBuffer *buffer);
