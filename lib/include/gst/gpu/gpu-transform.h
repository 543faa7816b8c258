/* Crop, resample, orient, convert and normalise in one operation.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-geometry.h>
#include <gst/gpu/gpu-image.h>

G_BEGIN_DECLS

/**
 * GstGpuMethod:
 * @GST_GPU_METHOD_NEAREST: the pixel under the centre
 * @GST_GPU_METHOD_BILINEAR: a triangle filter
 * @GST_GPU_METHOD_BICUBIC: Pillow's cubic with antialiasing, OpenCV's without
 * @GST_GPU_METHOD_LANCZOS: Pillow's Lanczos-3 with antialiasing, OpenCV's Lanczos-4 without
 * @GST_GPU_METHOD_AREA: the mean of what the output pixel covers
 * @GST_GPU_METHOD_NEAREST_NEIGHBOUR: videoscale's name for @GST_GPU_METHOD_NEAREST
 */
typedef enum
{
  GST_GPU_METHOD_NEAREST,
  GST_GPU_METHOD_BILINEAR,
  GST_GPU_METHOD_BICUBIC,
  GST_GPU_METHOD_LANCZOS,
  GST_GPU_METHOD_AREA,
  GST_GPU_METHOD_NEAREST_NEIGHBOUR = GST_GPU_METHOD_NEAREST,
} GstGpuMethod;

/**
 * GstGpuFit:
 * @GST_GPU_FIT_AUTO: an element's own choice; to the library the same as @GST_GPU_FIT_STRETCH
 * @GST_GPU_FIT_STRETCH: fill the output, whatever the aspect ratio
 * @GST_GPU_FIT_CONTAIN: show the whole picture, with borders
 * @GST_GPU_FIT_COVER: fill the output, and cut what is left over
 */
typedef enum
{
  GST_GPU_FIT_AUTO,
  GST_GPU_FIT_STRETCH,
  GST_GPU_FIT_CONTAIN,
  GST_GPU_FIT_COVER,
} GstGpuFit;

/**
 * GstGpuAnchor:
 * @GST_GPU_ANCHOR_CENTER: borders or cuts are shared between both sides
 * @GST_GPU_ANCHOR_TOP_LEFT: borders or cuts are at the right and the bottom
 */
typedef enum
{
  GST_GPU_ANCHOR_CENTER,
  GST_GPU_ANCHOR_TOP_LEFT,
} GstGpuAnchor;

/**
 * GstGpuNormalization:
 * @has_input_range: whether @input_range replaces the source's nominal range
 * @has_output_range: whether @output_range replaces the destination's nominal range
 * @input_range: the least and the greatest value that comes in
 * @output_range: what those two become
 * @mean: subtracted from red, green and blue afterwards; grey uses the first
 * @std: divides the result
 * @inverse: whether to undo @mean and @std instead, before the ranges: a value is multiplied by
 *   @std, @mean is added, and for an integer destination the result is clamped to the input range
 *
 * The arithmetic on each resized, full-range red, green, blue or grey value. It is a part of
 * #GstGpuTransformOptions, and starts as those do.
 */
typedef struct
{
  gboolean has_input_range;
  gboolean has_output_range;
  gdouble input_range[2];
  gdouble output_range[2];
  gdouble mean[3];
  gdouble std[3];
  gboolean inverse;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING - 1];
} GstGpuNormalization;

/**
 * GstGpuTransformOptions:
 * @method: the filter
 * @antialias: whether to widen the filter when shrinking
 * @fit: what to do when the aspect ratios differ
 * @anchor: where the picture goes
 * @crop_fraction: with %GST_GPU_FIT_COVER, scale to cover the output divided by this
 * @border_color: the borders' colour, as ARGB
 * @direction: the turn or flip, from identity to the two transpositions
 * @normalization: the arithmetic on each value
 * @tone_map: when to convert transfer functions and primaries
 * @premultiply: whether to weigh colours by alpha while resampling
 *
 * Start from gst_gpu_transform_options_init().
 */
typedef struct
{
  GstGpuMethod method;
  gboolean antialias;
  GstGpuFit fit;
  GstGpuAnchor anchor;
  gdouble crop_fraction;
  guint32 border_color;
  GstVideoOrientationMethod direction;
  GstGpuNormalization normalization;
  GstGpuToneMap tone_map;
  gboolean premultiply;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING_LARGE - 8 / GLIB_SIZEOF_VOID_P];
} GstGpuTransformOptions;

/**
 * GstGpuTransformInput:
 * @image: (nullable): the source; without one, the slot is filled with the border colour
 * @crop: the part to read, inside the image; a width of 0 means all of it
 *
 * What goes into one slot of the destination. Start from zeros. It holds no reference to @image.
 */
typedef struct
{
  GstGpuImage *image;
  GstVideoRectangle crop;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstGpuTransformInput;

/**
 * GstGpuTransform:
 *
 * Runs transforms on one stream, which it keeps alive, and keeps the plan of the last one, so that
 * a series of like frames costs one launch each. Use it from one thread at a time.
 */
#define GST_TYPE_GPU_TRANSFORM (gst_gpu_transform_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuTransform, gst_gpu_transform, GST, GPU_TRANSFORM, GObject)

GST_GPU_API
void gst_gpu_transform_options_init (GstGpuTransformOptions *options);

GST_GPU_API
void gst_gpu_transform_options_set_input_range (
    GstGpuTransformOptions *options, gdouble least, gdouble greatest);

GST_GPU_API
void gst_gpu_transform_options_set_output_range (
    GstGpuTransformOptions *options, gdouble least, gdouble greatest);

GST_GPU_API
void gst_gpu_transform_options_set_mean_std (
    GstGpuTransformOptions *options, const gdouble mean[3], const gdouble std[3]);

GST_GPU_API
gboolean gst_gpu_transform_options_check (const GstGpuTransformOptions *options, GError **error);

GST_GPU_API
gboolean gst_gpu_transform_options_get_geometry (const GstGpuTransformOptions *options,
    const GstGpuImageInfo *source, const GstVideoRectangle *crop,
    const GstGpuImageInfo *destination, GstGpuGeometry *geometry, GError **error);

GST_GPU_API
GstGpuTransform *gst_gpu_transform_new (GstGpuStream *stream);

GST_GPU_API
gboolean gst_gpu_transform_run (GstGpuTransform *transform, const GstGpuTransformOptions *options,
    const GstGpuTransformInput *inputs, guint n_inputs, GstGpuImage *destination, GError **error);

GST_GPU_API
gboolean gst_gpu_transform_run_pointers (GstGpuTransform *transform,
    const GstGpuTransformOptions *options, GstGpuTransformInput *const *inputs, guint n_inputs,
    GstGpuImage *destination, GError **error);

GST_GPU_API
gboolean gst_gpu_transform_apply (GstGpuTransform *transform, const GstGpuTransformOptions *options,
    GstGpuImage *source, GstGpuImage *destination, GError **error);

GST_GPU_API
gboolean gst_gpu_transform_convert (
    GstGpuTransform *transform, GstGpuImage *source, GstGpuImage *destination, GError **error);

GST_GPU_API
gboolean gst_gpu_transform_resize (GstGpuTransform *transform, GstGpuImage *source,
    GstGpuImage *destination, GstGpuMethod method, GError **error);

GST_GPU_API
gboolean gst_gpu_transform_normalize (GstGpuTransform *transform, GstGpuImage *source,
    GstGpuImage *destination, const gdouble mean[3], const gdouble std[3], GError **error);

GST_GPU_API
gboolean gst_gpu_transform_denormalize (GstGpuTransform *transform, GstGpuImage *source,
    GstGpuImage *destination, const gdouble mean[3], const gdouble std[3], GError **error);

G_END_DECLS
