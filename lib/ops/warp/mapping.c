/* A warp's options: defaults, checks, and the mapping and geometry that follow from them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mapping.h"

#include "geometry/lens.h"
#include "ops/sampling.h"

#include <math.h>
#include <string.h>

#define MOST_FOCUS 10
/* A weaker effect moves no pixel by a thousandth. */
#define LEAST_FOCUS 1e-4
#define LEAST_ZOOM 0.001
#define MOST_ZOOM 1000
/* A sum this much smaller than its terms is 0 but for rounding. */
#define CANCELLED 1e-12

/**
 * gst_gpu_warp_options_init:
 * @options: (out caller-allocates): the options to fill
 *
 * Sets the defaults: bilinear, with a black border, and nothing but scaling to the destination.
 */
void
gst_gpu_warp_options_init (GstGpuWarpOptions *options)
{
  g_return_if_fail (options);

  *options = (GstGpuWarpOptions){
    .method = GST_GPU_WARP_METHOD_BILINEAR,
    .border_color = 0xff000000,
    .matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 },
    .zoom = 1,
  };
}

/* A homography means the same at any scale; this one keeps its products in range, and is exact. */
static void
normalize (gdouble result[9], const gdouble matrix[9])
{
  gdouble largest = 0;
  gint exponent;

  for (gint i = 0; i < 9; i++)
    largest = MAX (largest, fabs (matrix[i]));
  frexp (largest, &exponent);
  for (gint i = 0; i < 9; i++)
    result[i] = ldexp (matrix[i], -exponent);
}

static gboolean
is_singular (const gdouble matrix[9])
{
  gdouble m[9], determinant = 0, magnitude = 0;

  normalize (m, matrix);
  for (gint i = 0; i < 3; i++) {
    gdouble plus = m[i] * m[3 + (i + 1) % 3] * m[6 + (i + 2) % 3];
    gdouble minus = m[i] * m[3 + (i + 2) % 3] * m[6 + (i + 1) % 3];

    determinant += plus - minus;
    magnitude += fabs (plus) + fabs (minus);
  }
  return !isnormal (determinant) || fabs (determinant) <= CANCELLED * magnitude;
}

static const gchar *
find_problem (const GstGpuWarpOptions *options)
{
  if ((guint) options->method > GST_GPU_WARP_METHOD_BICUBIC)
    return "method is not a known filter";
  if ((guint) options->tone_map > GST_GPU_TONE_MAP_OFF)
    return "tone-map must be auto, on or off";
  if (options->has_matrix && !gst_gpu_are_finite (options->matrix, 9))
    return "matrix must be finite numbers";
  if (options->has_matrix && is_singular (options->matrix))
    return "matrix is singular";
  if (!isfinite (options->angle))
    return "angle must be finite";
  if (options->has_matrix && options->angle != 0)
    return "angle and matrix cannot be used together";
  if (!(options->zoom >= LEAST_ZOOM && options->zoom <= MOST_ZOOM))
    return "zoom must be from " G_STRINGIFY (LEAST_ZOOM) " to " G_STRINGIFY (MOST_ZOOM);
  if (!(fabs (options->fisheye_focus) <= MOST_FOCUS))
    return "fisheye-focus must be from -" G_STRINGIFY (MOST_FOCUS) " to " G_STRINGIFY (MOST_FOCUS);
  if (options->has_lens && options->fisheye_focus != 0)
    return "fisheye-focus cannot be used together with a camera-matrix";
  return NULL;
}

/**
 * gst_gpu_warp_options_check:
 * @options: the options
 * @error: names the unusable option, as the element's properties spell it
 *
 * Returns: whether they are usable, as far as can be told without the images
 */
gboolean
gst_gpu_warp_options_check (const GstGpuWarpOptions *options, GError **error)
{
  g_return_val_if_fail (options, FALSE);

  const gchar *problem = find_problem (options);
  if (problem)
    return gst_gpu_refuse (error, "%s", problem);
  return !options->has_lens || gst_gpu_lens_check (&options->lens, error);
}

static void
set_lens (GstGpuDistortion *distortion, const GstGpuLens *lens, const gdouble camera[4])
{
  guint count = gst_gpu_lens_count_significant (lens);

  memcpy (distortion->k, lens->coefficients, count * sizeof *distortion->k);
  distortion->kind = lens->model == GST_GPU_LENS_MODEL_FISHEYE ? GPU_DISTORTION_FISHEYE
      : count > 0                                              ? GPU_DISTORTION_PINHOLE
                                                               : GPU_DISTORTION_NONE;
  for (gint axis = 0; axis < 2; axis++) {
    distortion->center[axis] = camera[2 + axis];
    if (distortion->kind != GPU_DISTORTION_NONE)
      distortion->focal[axis] = distortion->straight_focal[axis] = camera[axis];
  }
}

/* An ideal fisheye, one way or the other, that sees the corners at the angle whose tangent is
 * `focus` and leaves them where they are. */
static void
set_effect (GstGpuDistortion *distortion, gdouble focus, gint width, gint height)
{
  gdouble corner = hypot (width, height) / 2;
  gdouble flat = corner / fabs (focus), curved = corner / atan (fabs (focus));

  distortion->kind = focus > 0 ? GPU_DISTORTION_BULGE : GPU_DISTORTION_FISHEYE;
  distortion->focal[0] = distortion->focal[1] = focus > 0 ? flat : curved;
  distortion->straight_focal[0] = distortion->straight_focal[1] = focus > 0 ? curved : flat;
}

/* About the origin, and exact at quarter turns. */
static void
set_rotation (gdouble matrix[9], gdouble degrees)
{
  gdouble turn = fmod (degrees, 360), c = cos (turn * G_PI / 180), s = sin (turn * G_PI / 180);

  if (fmod (turn, 90) == 0) {
    c = round (c);
    s = round (s);
  }
  memcpy (matrix, (const gdouble[9]){ c, s, 0, -s, c, 0, 0, 0, 1 }, 9 * sizeof *matrix);
}

/* What follows the lens and the zoom. */
static void
set_placement (gdouble matrix[9], const GstGpuWarpOptions *options, const GstVideoRectangle *crop,
    const GstGpuImageInfo *destination)
{
  gdouble given[9];

  if (!options->has_matrix) {
    gboolean fit = options->angle == 0;

    set_rotation (matrix, options->angle);
    gst_gpu_matrix_prepend_shift (matrix, (1 - crop->w) / 2.0, (1 - crop->h) / 2.0);
    gst_gpu_matrix_append (matrix, fit ? (gdouble) destination->width / crop->w : 1,
        fit ? (gdouble) destination->height / crop->h : 1, (destination->width - 1) / 2.0,
        (destination->height - 1) / 2.0);
  } else if (options->inverse) {
    normalize (given, options->matrix);
    gst_gpu_matrix_invert (matrix, given);
  } else {
    normalize (matrix, options->matrix);
  }
}

static gboolean
set_matrices (GstGpuWarpMapping *mapping, const GstGpuWarpOptions *options,
    const GstGpuFittedLens *lens, const GstGpuImageInfo *destination, GError **error)
{
  const gdouble *center = lens ? &lens->projection[2] : mapping->distortion.center,
                zoom = options->zoom;
  gdouble *m = mapping->forward;

  set_placement (m, options, &mapping->crop, destination);
  gst_gpu_matrix_multiply (m, m,
      (const gdouble[9]){
          zoom, 0, center[0] * (1 - zoom), 0, zoom, center[1] * (1 - zoom), 0, 0, 1 });
  if (lens)
    gst_gpu_matrix_multiply (m, m, lens->rectification);

  /* The side of the horizon that holds the source's centre is the visible one. */
  gdouble x = m[6] * (mapping->crop.w - 1) / 2, y = m[7] * (mapping->crop.h - 1) / 2;
  gdouble side = x + y + m[8];
  if (fabs (side) <= CANCELLED * (fabs (x) + fabs (y) + fabs (m[8])))
    return gst_gpu_refuse (
        error, "matrix puts the input's centre on the horizon, so that neither side is in view");
  for (gint i = 0; i < 9; i++)
    m[i] /= side;

  if (!gst_gpu_matrix_invert (mapping->backward, m) || !gst_gpu_are_finite (mapping->backward, 9))
    return gst_gpu_refuse (error, "matrix or camera-matrix is out of range");
  return TRUE;
}

gboolean
gst_gpu_warp_mapping_init (GstGpuWarpMapping *mapping, const GstGpuWarpOptions *options,
    const GstGpuImageInfo *source, const GstVideoRectangle *crop,
    const GstGpuImageInfo *destination, GError **error)
{
  GstGpuFittedLens lens;
  GstVideoRectangle part;

  if (!gst_gpu_resolve_crop (source, crop, &part, error) ||
      !gst_gpu_warp_options_check (options, error))
    return FALSE;

  *mapping = (GstGpuWarpMapping){ part,
    { GPU_DISTORTION_NONE, { (part.w - 1) / 2.0, (part.h - 1) / 2.0 }, { 1, 1 }, { 1, 1 } } };
  if (options->has_lens) {
    if (!gst_gpu_lens_fit (&options->lens, part.w, part.h, &lens, error))
      return FALSE;
    set_lens (&mapping->distortion, &options->lens, lens.camera);
  }
  if (fabs (options->fisheye_focus) >= LEAST_FOCUS)
    set_effect (&mapping->distortion, options->fisheye_focus, part.w, part.h);
  gst_gpu_distortion_find_reach (&mapping->distortion);
  return set_matrices (mapping, options, options->has_lens ? &lens : NULL, destination, error);
}

/**
 * gst_gpu_warp_options_get_geometry:
 * @options: the options
 * @source: the source's description
 * @crop: (nullable): the part of the source that counts as the frame, or %NULL for all of it
 * @destination: the destination's description
 * @geometry: (out caller-allocates): where the pixels go
 * @error: why the options do not suit these images
 *
 * Tells where a warp puts the source's pixels, without running it. The geometry's picture is their
 * bounding box, or with a lens the whole destination.
 *
 * Returns: whether there is such a warp
 */
gboolean
gst_gpu_warp_options_get_geometry (const GstGpuWarpOptions *options, const GstGpuImageInfo *source,
    const GstVideoRectangle *crop, const GstGpuImageInfo *destination, GstGpuGeometry *geometry,
    GError **error)
{
  GstGpuWarpMapping mapping;

  g_return_val_if_fail (options && source && destination && geometry, FALSE);

  if (!gst_gpu_warp_mapping_init (&mapping, options, source, crop, destination, error))
    return FALSE;

  /* A geometry's pixel centres lie at one half. */
  const GstVideoRectangle *part = &mapping.crop;
  gdouble *m = mapping.forward;
  gst_gpu_matrix_prepend_shift (m, -0.5 - part->x, -0.5 - part->y);
  gst_gpu_matrix_append (m, 1, 1, 0.5, 0.5);
  mapping.distortion.center[0] += 0.5 + part->x;
  mapping.distortion.center[1] += 0.5 + part->y;

  *geometry = (GstGpuGeometry){
    .source_width = source->width,
    .source_height = source->height,
    .picture = { 0, 0, destination->width, destination->height },
    .swaps_fields = part->y % 2 &&
        gst_gpu_can_keep_fields (source->format->components[1].sub_y, part->h, destination->height),
  };
  for (gint i = 0; i < 9; i++)
    geometry->matrix[i] = m[i] / (fabs (m[8]) > CANCELLED ? fabs (m[8]) : 1);
  gst_gpu_geometry_set_distortion (geometry, &mapping.distortion);

  if (mapping.distortion.kind == GPU_DISTORTION_NONE) {
    GstVideoRectangle shown;

    geometry->picture =
        gst_gpu_geometry_move_object (geometry, part->x, part->y, part->w, part->h, &shown)
        ? shown
        : (GstVideoRectangle){ 0 };
  }
  gst_gpu_geometry_set_resamples_fields (geometry,
      source->interleaved &&
          gst_gpu_can_keep_fields (
              source->format->components[1].sub_y, part->h, destination->height));
  return TRUE;
}
