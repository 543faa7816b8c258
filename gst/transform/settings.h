/* The properties of the elements that run the transform.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/properties.h"

#include <gst/gpu/gpu.h>

/* Which of the settings an element offers as properties. The others keep their defaults. */
typedef enum
{
  /* The class must implement GstVideoDirection. */
  GST_GPU_SETTINGS_RESIZE = 1 << 0,
  GST_GPU_SETTINGS_NORMALIZE = 1 << 1,
  /* `width` and `height` must be set, and nothing else has a say in the output's size. */
  GST_GPU_SETTINGS_FIXED_SIZE = 1 << 2,
  /* The pictures go to a model of the element's own, which chooses what is not set. */
  GST_GPU_SETTINGS_FOR_MODEL = 1 << 3,
} GstGpuSettingsFlags;

/* As the user set them, usable or not. */
typedef struct
{
  GstGpuToneMap tone_map;
  gboolean premultiply;

  GstGpuMethod method;
  gboolean antialias;
  GstGpuFit fit;
  gboolean add_borders;
  gdouble crop_fraction;
  GstGpuAnchor anchor;
  guint32 border_color;
  GstGpuNumbers crop;
  GstGpuChoice direction;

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

/* `offset` is that of the settings in the instance. */
void gst_gpu_settings_install_properties (gpointer klass, gsize offset, GstGpuSettingsFlags flags);

/* Checks the settings and gives the transform's options. `tagged` is the stream's orientation. */
gboolean gst_gpu_settings_get_options (const GstGpuSettings *settings,
    GstVideoOrientationMethod tagged, GstGpuTransformOptions *options, GError **error);

/* The last part of that: reads the ranges, `mean` and `std` into the options, and checks those. */
gboolean gst_gpu_settings_read_normalization (
    const GstGpuSettings *settings, GstGpuTransformOptions *options, GError **error);

/* Checks that `mean` and `std` suit the normalised side's format. */
gboolean gst_gpu_settings_check_channels (
    const GstGpuSettings *settings, const GstGpuFormat *format, GError **error);

/* Checks what depends on the output's format, and posts a warning if values will be lost in it. */
gboolean gst_gpu_settings_check_output (const GstGpuSettings *settings, const GstGpuFormat *format,
    GstElement *element, GError **error);

/* Whether `mean` and `std` change any value. The settings must be usable. */
gboolean gst_gpu_settings_standardize (const GstGpuSettings *settings);

/* While properties are applied: whether gst_gpu_settings_check_output() has anything new to see. */
gboolean gst_gpu_settings_change_values (
    const GstGpuSettings *settings, const GstGpuProperties *properties);

/* Narrows `part`, the visible part of a frame, by the `crop` property. */
gboolean gst_gpu_settings_apply_crop (
    const GstGpuSettings *settings, GstVideoRectangle *part, GError **error);

/* Whether `video-direction` is `auto`. */
gboolean gst_gpu_settings_follow_tags (const GstGpuSettings *settings);

/* A tensor shows no tag to its model. Unless `*warned`, posts a warning and sets that if `tagged`
 * is ignored only because `video-direction` has not been set. */
void gst_gpu_settings_warn_of_tag (const GstGpuSettings *settings, GstVideoOrientationMethod tagged,
    GstElement *element, gboolean *warned);

gboolean gst_gpu_direction_transposes (GstVideoOrientationMethod direction);
