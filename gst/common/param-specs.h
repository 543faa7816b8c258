/* The kinds of property that the elements share, lists of numbers among them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

#define GST_GPU_PARAM_FLAGS (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)

#define GST_GPU_MOST_NUMBERS 16

/* A list as the user gave it, usable or not, so that the error can wait for the streaming thread.
 */
typedef struct
{
  /* Beyond GST_GPU_MOST_NUMBERS, only the count is kept. */
  guint count;
  /* NaN stands for anything that is not a number. */
  gdouble values[GST_GPU_MOST_NUMBERS];
} GstGpuNumbers;

/* A GstValueArray that takes whole numbers as well as decimals. */
GParamSpec *gst_gpu_param_spec_numbers (const gchar *name, const gchar *nick, const gchar *blurb);

GParamSpec *gst_gpu_param_spec_color (
    const gchar *name, const gchar *nick, const gchar *blurb, guint32 color);

/* The resampling filter's two properties. */
GParamSpec *gst_gpu_param_spec_method (void);
GParamSpec *gst_gpu_param_spec_antialias (void);

/* Registers an enum that only properties use. Call it once for each. */
GType gst_gpu_register_enum (const gchar *name, const GEnumValue *values);

/* The number in a value of any numeric type, else NaN. */
gdouble gst_gpu_value_get_number (const GValue *value);

/* Fills in a list that is all zeros from a GstValueArray, and the reverse. */
void gst_gpu_numbers_from_value (GstGpuNumbers *numbers, const GValue *array);
void gst_gpu_numbers_to_value (const GstGpuNumbers *numbers, GValue *array);

gboolean gst_gpu_numbers_are_finite (const GstGpuNumbers *numbers);

/* Sets an error for an unusable property, which the message must name. Returns FALSE. */
gboolean gst_gpu_refuse_property (GError **error, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
