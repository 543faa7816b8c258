/* The labels that the `classes` property names.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib-object.h>

/* Counted references, which any thread may hold. Only one thread at a time may match. */
typedef struct GstGpuClasses GstGpuClasses;

#define GST_TYPE_GPU_CLASSES (gst_gpu_classes_get_type ())
GType gst_gpu_classes_get_type (void);

/* Reads names between commas, where `\,` is a comma in a name. Returns NULL if there are none. */
GstGpuClasses *gst_gpu_classes_new (const gchar *list);

/* Whether the label is one of the names, but for letter case and the white space around it. */
gboolean gst_gpu_classes_match (GstGpuClasses *classes, GQuark label);
