/* The float64 definition of a right pixel for crop, resize, convert and normalise.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "support/compare.h"

/* The elements' default border. */
#define OPAQUE_BLACK 0xff000000

typedef enum
{
  REF_BILINEAR,
  REF_NEAREST,
  REF_BICUBIC,
  REF_LANCZOS,
  REF_AREA,
} RefMethod;

typedef enum
{
  REF_STRETCH,
  REF_CONTAIN,
  REF_COVER,
} RefFit;

typedef enum
{
  REF_TONE_MAP_AUTO,
  REF_TONE_MAP_ON,
  REF_TONE_MAP_OFF,
} RefToneMap;

typedef struct
{
  int x, y, width, height;
} RefRect;

/* A list property; a count of 0 leaves it at its default. */
typedef struct
{
  int count;
  double values[3];
} RefList;

/* All zero is the elements' defaults, except that the border is transparent and the fit stretches.
 */
typedef struct
{
  RefMethod method;
  gboolean no_antialias;
  RefFit fit;
  gboolean top_left;
  double crop_fraction; /* 0 is 1 */
  guint32 border;       /* ARGB */
  RefRect crop;         /* a width of 0 is the whole frame */
  GstVideoOrientationMethod direction;
  RefList input_range, output_range, mean, std;
  RefToneMap tone_map;
  gboolean premultiply;
  RefRect place; /* of the picture, instead of the fit; a width of 0 is none */
} RefParams;

typedef struct
{
  RefRect crop;    /* clipped to the input */
  RefRect picture; /* in the output; with `cover` it reaches beyond the frame */
  gboolean transposed;
  gboolean reversed[2]; /* the output's x or y runs against the input axis that it shows */
  double matrix[9];     /* from input to output coordinates */
} RefGeometry;

RefGeometry ref_geometry (const TestVideo *input, const TestVideo *output, const RefParams *params);

/* @output with the colorimetry and siting that it leaves open filled in. */
TestVideo ref_resolve_output (const TestVideo *input, const TestVideo *output);

/* The expected frame, neither rounded nor saturated. Interleaved and mixed input is treated field
 * by field. @params may be NULL. */
TestImage *ref_transform (const TestImage *input, const TestVideo *output, const RefParams *params);

/* How close to the reference a result must be. */
TestMatch ref_match (const TestVideo *input, const TestVideo *output, RefToneMap tone_map);

/* @image with each colour sample multiplied by the mean alpha that it covers or, for @weights,
 * replaced by that. */
TestImage *ref_weigh (const TestImage *image, gboolean fields, gboolean weights);

/* An RGB image, with the depth and the nominal range of @mosaic. */
TestImage *ref_demosaic (const TestImage *mosaic);

/* Between R, G, B of nominal range 0 to 1 and the codes of a resolved YUV stream; no clamping. */
void ref_yuv_to_rgb (const TestVideo *video, const double codes[3], double rgb[3]);
void ref_rgb_to_yuv (const TestVideo *video, const double rgb[3], double codes[3]);

/* The picture of field 0 or 1 of @frame. With neither neighbour, that is `bob`. */
TestImage *ref_deinterlace (const TestImage *previous, const TestImage *frame,
    const TestImage *next, gboolean top_first, int field);

/* Reads the method, the crop, the input range, `mean` and `std`. */
TestImage *ref_denormalize (
    const TestImage *tensor, const TestVideo *output, const RefParams *params);

/* An RGB image, for a map of 0xRRGGBB. Reads the crop and the input range. */
TestImage *ref_colormap (
    const TestImage *values, const guint32 colors[256], const RefParams *params);

typedef struct
{
  const TestImage *image;
  RefRect place;
  double alpha;
  RefRect crop; /* a width of 0 is the whole frame */
} RefLayer;

/* The layers over the border colour, from the bottom up. Reads the filter too. @output states all
 * of its colours. */
TestImage *ref_compose (
    const RefLayer *layers, int count, const TestVideo *output, const RefParams *params);
