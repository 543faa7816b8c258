/* What gpuconvert, gpuresize and gpunormalize share, as views of one transform.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/converter.h"
#include "orientation.h"
#include "settings.h"

/* The instance of each of them, or its start. Their parent type is GstGpuConverter. */
typedef struct
{
  GstGpuConverter parent;

  GstGpuSettings settings;
  /* Whether `fit=auto` heeds `add-borders`; otherwise it stretches. */
  gboolean adds_borders;

  /* The streaming thread's. */
  GstGpuOrientation orientation;
  gboolean has_reset_tags;
  GstGpuTransformOptions options;
  /* The output format that the settings are known to suit, or NULL. */
  const GstGpuFormat *checked_format;
} GstGpuTransformElement;

#define GST_GPU_TRANSFORM_ELEMENT(object) ((GstGpuTransformElement *) GST_GPU_CONVERTER (object))

/* Makes a class run the transform, with those of its settings as properties. */
void gst_gpu_transform_element_class_init (gpointer klass, GstGpuSettingsFlags flags);

/* The settings that caps should follow, from any thread. */
GstGpuSettings gst_gpu_transform_element_get_settings (GstGpuTransformElement *self);

/* For a class that replaces these methods to call. */
gboolean gst_gpu_transform_element_configure (GstGpuFilter *filter, GstCaps *output);
void gst_gpu_transform_element_make_wish (GstGpuConverter *converter, GstGpuWish *wish);
