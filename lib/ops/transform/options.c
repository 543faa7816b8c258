/* A transform's options: defaults, setters and checks.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/error.h"

#include <gst/gpu/gpu-transform.h>
#include <math.h>
#include <string.h>

#define LEAST_CROP_FRACTION 0.01

/**
 * gst_gpu_transform_options_init:
 * @options: (out caller-allocates): the options to fill
 *
 * Sets the defaults: antialiased bilinear, stretched, upright, with black borders and values only
 * rescaled between the two formats' nominal ranges.
 */
void
gst_gpu_transform_options_init (GstGpuTransformOptions *options)
{
  g_return_if_fail (options);

  *options = (GstGpuTransformOptions){
    .method = GST_GPU_METHOD_BILINEAR,
    .antialias = TRUE,
    .crop_fraction = 1,
    .border_color = 0xff000000,
    .normalization.std = { 1, 1, 1 },
  };
}

/**
 * gst_gpu_transform_options_set_input_range:
 * @options: options
 * @least: the least value that comes in
 * @greatest: the greatest
 *
 * Replaces the source's nominal range.
 */
void
gst_gpu_transform_options_set_input_range (
    GstGpuTransformOptions *options, gdouble least, gdouble greatest)
{
  g_return_if_fail (options);

  options->normalization.has_input_range = TRUE;
  options->normalization.input_range[0] = least;
  options->normalization.input_range[1] = greatest;
}

/**
 * gst_gpu_transform_options_set_output_range:
 * @options: options
 * @least: what the least value becomes
 * @greatest: what the greatest becomes
 *
 * Replaces the destination's nominal range.
 */
void
gst_gpu_transform_options_set_output_range (
    GstGpuTransformOptions *options, gdouble least, gdouble greatest)
{
  g_return_if_fail (options);

  options->normalization.has_output_range = TRUE;
  options->normalization.output_range[0] = least;
  options->normalization.output_range[1] = greatest;
}

/**
 * gst_gpu_transform_options_set_mean_std:
 * @options: options
 * @mean: (array fixed-size=3): subtracted from red, green and blue, after the ranges
 * @std: (array fixed-size=3): divides the result
 *
 * Sets the arithmetic that a model was trained with.
 */
void
gst_gpu_transform_options_set_mean_std (
    GstGpuTransformOptions *options, const gdouble mean[3], const gdouble std[3])
{
  g_return_if_fail (options && mean && std);

  memcpy (options->normalization.mean, mean, sizeof options->normalization.mean);
  memcpy (options->normalization.std, std, sizeof options->normalization.std);
}

static gboolean
are_finite (const gdouble *values, gint count)
{
  for (gint i = 0; i < count; i++) {
    if (!(fabs (values[i]) <= G_MAXFLOAT))
      return FALSE;
  }
  return TRUE;
}

/* Whether the widest input, 16-bit codes, comes out finite in a channel. */
static gboolean
stays_finite (const GstGpuNormalization *numbers, gint channel)
{
  const gdouble nominal[2] = { 0, 1 };
  const gdouble *in = numbers->has_input_range ? numbers->input_range : nominal;
  const gdouble *out = numbers->has_output_range ? numbers->output_range : nominal;
  gdouble scale = fabs ((out[1] - out[0]) / (in[1] - in[0]));

  if (numbers->inverse)
    return (G_MAXUINT16 * fabs (numbers->std[channel]) + fabs (numbers->mean[channel]) +
               fabs (in[0])) *
            scale +
        fabs (out[0]) <=
        G_MAXFLOAT;
  return ((G_MAXUINT16 + fabs (in[0])) * scale + fabs (out[0]) + fabs (numbers->mean[channel])) /
      fabs (numbers->std[channel]) <=
      G_MAXFLOAT;
}

static const gchar *
find_problem (const GstGpuTransformOptions *options)
{
  const GstGpuNormalization *numbers = &options->normalization;

  if ((guint) options->method > GST_GPU_METHOD_AREA)
    return "method is not a known filter";
  if ((guint) options->fit > GST_GPU_FIT_COVER)
    return "fit is not a known way to fit";
  if ((guint) options->anchor > GST_GPU_ANCHOR_TOP_LEFT)
    return "anchor is not a known place";
  if ((guint) options->direction > GST_VIDEO_ORIENTATION_UR_LL)
    return "video-direction must be a quarter turn or a flip";
  if ((guint) options->tone_map > GST_GPU_TONE_MAP_OFF)
    return "tone-map must be auto, on or off";
  if (!(options->crop_fraction >= LEAST_CROP_FRACTION && options->crop_fraction <= 1))
    return "crop-fraction must be from " G_STRINGIFY (LEAST_CROP_FRACTION) " to 1";
  if (numbers->has_input_range &&
      (!are_finite (numbers->input_range, 2) ||
          fabs (numbers->input_range[1] - numbers->input_range[0]) < G_MINFLOAT))
    return "input-range must be two different finite numbers";
  if (numbers->has_output_range && !are_finite (numbers->output_range, 2))
    return "output-range must be two finite numbers";
  if (!are_finite (numbers->mean, 3))
    return "mean must be finite";
  for (gint c = 0; c < 3; c++) {
    if (!are_finite (&numbers->std[c], 1) || fabs (numbers->std[c]) < G_MINFLOAT)
      return "std must be finite and not 0";
    if (!stays_finite (numbers, c))
      return "input-range, output-range, mean and std give values too large for a float";
  }
  return NULL;
}

/**
 * gst_gpu_transform_options_check:
 * @options: the options
 * @error: names the unusable option, as the elements' properties spell it
 *
 * Returns: whether a transform can run with them
 */
gboolean
gst_gpu_transform_options_check (const GstGpuTransformOptions *options, GError **error)
{
  g_return_val_if_fail (options, FALSE);

  const gchar *problem = find_problem (options);
  return !problem || gst_gpu_refuse (error, "%s", problem);
}
