/* The properties of the elements that run the transform.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/device.h"
#include "common/param-specs.h"

/* A class's own property ids start here. */
#define GST_GPU_SETTINGS_N_PROPERTIES (GST_GPU_BINDING_N_PROPERTIES + 19)

/* A choice that downstream may make while the property has not been set. */
typedef struct
{
  gint value;
  gboolean set;
} GstGpuChoice;

/* A plain value, as the user set it and not yet checked. */
typedef struct
{
  GstGpuMethod method;
  gboolean antialias;
  GstGpuFit fit;
  gboolean add_borders;
  gdouble crop_fraction;
  GstGpuAnchor anchor;
  guint32 border_color;
  GstGpuNumbers crop;
  GstVideoOrientationMethod direction;

  gint width;
  gint height;
  GstGpuNumbers input_range;
  GstGpuNumbers output_range;
  GstGpuNumbers mean;
  GstGpuNumbers std;
  gboolean keep_frames;
  GstGpuChoice layout;
  GstGpuChoice channels;
  GstGpuChoice data_type;
} GstGpuSettings;

/* The class must implement GstVideoDirection. */
void gst_gpu_settings_install_resize_properties (GObjectClass *klass);
void gst_gpu_settings_install_normalize_properties (GObjectClass *klass, gboolean needs_size);

void gst_gpu_settings_init (GstGpuSettings *settings);

/* These return whether the id is one of the settings. */
gboolean gst_gpu_settings_set_property (GstGpuSettings *settings, guint id, const GValue *value);
gboolean gst_gpu_settings_get_property (const GstGpuSettings *settings, guint id, GValue *value);

/* Checks the settings and gives the transform's options. `tagged` is the stream's orientation. */
gboolean gst_gpu_settings_get_options (const GstGpuSettings *settings,
    GstVideoOrientationMethod tagged, GstGpuTransformOptions *options, GError **error);

/* Checks what depends on the output's format, and posts a warning if values will be lost in it. */
gboolean gst_gpu_settings_check_output (const GstGpuSettings *settings, const GstGpuFormat *format,
    GstElement *element, GError **error);

/* Whether `mean` and `std` change any value. The settings must be usable. */
gboolean gst_gpu_settings_standardize (const GstGpuSettings *settings);

/* Whether going from one to the other changes the size, layout, channels or type asked for. */
gboolean gst_gpu_settings_change_tensor (const GstGpuSettings *before, const GstGpuSettings *after);

/* Whether going from one to the other may call for other output caps, `video-direction` aside. */
gboolean gst_gpu_settings_change_shape (const GstGpuSettings *before, const GstGpuSettings *after);

/* Narrows `part`, the visible part of a frame, by the `crop` property. */
gboolean gst_gpu_settings_apply_crop (
    const GstGpuSettings *settings, GstVideoRectangle *part, GError **error);

gboolean gst_gpu_direction_transposes (GstVideoOrientationMethod direction);
