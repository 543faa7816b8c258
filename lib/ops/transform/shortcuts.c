/* The transform for one image at a time, in forms that are short and that bindings can call.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/image.h"

#include <gst/gpu/gpu-transform.h>

/**
 * gst_gpu_transform_apply:
 * @transform: a transform
 * @options: what to do
 * @source: an image
 * @destination: the image to fill, of any size and of any format but Bayer
 * @error: why not
 *
 * Like gst_gpu_transform_run(), for the whole of one source.
 *
 * Returns: whether it was queued
 */
gboolean
gst_gpu_transform_apply (GstGpuTransform *transform, const GstGpuTransformOptions *options,
    GstGpuImage *source, GstGpuImage *destination, GError **error)
{
  g_return_val_if_fail (source && destination, FALSE);

  return gst_gpu_transform_run (
      transform, options, &(GstGpuTransformInput){ source }, 1, destination, error);
}

/**
 * gst_gpu_transform_convert:
 * @transform: a transform
 * @source: an image
 * @destination: an image of the same size
 * @error: why not
 *
 * Queues a change of format and colorimetry, as `gpuconvert` makes it.
 *
 * Returns: whether it was queued
 */
gboolean
gst_gpu_transform_convert (
    GstGpuTransform *transform, GstGpuImage *source, GstGpuImage *destination, GError **error)
{
  g_return_val_if_fail (source && destination, FALSE);

  const GstGpuImageInfo *in = &source->info, *out = &destination->info;
  if (in->width != out->width || in->height != out->height)
    return gst_gpu_refuse (error, "a conversion keeps the size, and %dx%d is not %dx%d", out->width,
        out->height, in->width, in->height);
  return gst_gpu_transform_resize (transform, source, destination, GST_GPU_METHOD_BILINEAR, error);
}

/**
 * gst_gpu_transform_resize:
 * @transform: a transform
 * @source: an image
 * @destination: the image to fill, of any size and of any format but Bayer
 * @method: the filter, which is antialiased
 * @error: why not
 *
 * Queues stretching the source over the destination.
 *
 * Returns: whether it was queued
 */
gboolean
gst_gpu_transform_resize (GstGpuTransform *transform, GstGpuImage *source, GstGpuImage *destination,
    GstGpuMethod method, GError **error)
{
  GstGpuTransformOptions options;

  gst_gpu_transform_options_init (&options);
  options.method = method;
  return gst_gpu_transform_apply (transform, &options, source, destination, error);
}

static gboolean
apply_mean_std (GstGpuTransform *transform, GstGpuImage *source, GstGpuImage *destination,
    const gdouble mean[3], const gdouble std[3], gboolean inverse, GError **error)
{
  GstGpuTransformOptions options;

  gst_gpu_transform_options_init (&options);
  gst_gpu_transform_options_set_mean_std (&options, mean, std);
  options.normalization.inverse = inverse;
  return gst_gpu_transform_apply (transform, &options, source, destination, error);
}

/**
 * gst_gpu_transform_normalize:
 * @transform: a transform
 * @source: an image
 * @destination: the image to fill, usually a continuous one in a float or tensor format
 * @mean: (array fixed-size=3): subtracted from red, green and blue, which for floats are 0 to 1
 * @std: (array fixed-size=3): divides the result
 * @error: why not
 *
 * Queues resizing, converting and normalising in one pass, as `gpunormalize` does it.
 *
 * Returns: whether it was queued
 */
gboolean
gst_gpu_transform_normalize (GstGpuTransform *transform, GstGpuImage *source,
    GstGpuImage *destination, const gdouble mean[3], const gdouble std[3], GError **error)
{
  g_return_val_if_fail (mean && std, FALSE);

  return apply_mean_std (transform, source, destination, mean, std, FALSE, error);
}

/**
 * gst_gpu_transform_denormalize:
 * @transform: a transform
 * @source: one picture, usually in a float or tensor format
 * @destination: the image to fill, of any size and of any format but Bayer
 * @mean: (array fixed-size=3): added to red, green and blue, which for floats are then 0 to 1
 * @std: (array fixed-size=3): multiplies them first
 * @error: why not
 *
 * Queues the reverse of gst_gpu_transform_normalize(), as `gpudenormalize` does it. For a crop or
 * another range, set `inverse` in the options' #GstGpuNormalization.
 *
 * Returns: whether it was queued
 */
gboolean
gst_gpu_transform_denormalize (GstGpuTransform *transform, GstGpuImage *source,
    GstGpuImage *destination, const gdouble mean[3], const gdouble std[3], GError **error)
{
  g_return_val_if_fail (mean && std, FALSE);

  return apply_mean_std (transform, source, destination, mean, std, TRUE, error);
}
