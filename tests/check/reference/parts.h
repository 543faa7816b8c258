/* What the reference's files share.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "reference.h"

/* Sample j of a plane lies at the luma coordinate step * j + twice_origin / 2. */
typedef struct
{
  int step, twice_origin;
} RefGrid;

/* One axis of one plane's way from the crop to the picture; lengths are in luma pixels. */
typedef struct
{
  int crop_start, crop_size, picture_start, picture_size;
  gboolean reversed;
  RefGrid from, to;
  int n_samples; /* in the input plane */
  RefMethod method;
  gboolean antialias;
} RefAxis;

typedef struct
{
  int first, count;
  double *weights;
} RefTaps;

/* The input samples that make output sample @index. The caller frees the weights. */
RefTaps ref_taps (const RefAxis *axis, int index);

/* What a stream's R, G and B stand for. */
typedef struct
{
  GstVideoTransferFunction transfer;
  GstVideoColorPrimaries primaries;
  double peak;
} RefLight;

/* What the stream leaves open is BT.709. */
RefLight ref_light (const TestVideo *video);
gboolean ref_light_is_hdr (RefLight light);
/* By enough to be converted. */
gboolean ref_lights_differ (RefLight a, RefLight b);
/* Between signals of 0 to 1. */
void ref_light_convert (RefLight from, RefLight to, double rgb[3]);

/* The colour stage, between resolved streams. */
typedef struct
{
  TestVideo input, output;
  gboolean clamped_rgb; /* YUV to YUV goes through clamped RGB */
  gboolean converts_light;
  double input_range[2], output_range[2], mean[3], std[3];
} RefColor;

RefColor ref_color (const TestVideo *input, const TestVideo *output, const RefParams *params);
/* From resampled input components to output components. */
void ref_color_convert (const RefColor *color, const double input[4], double output[4]);
/* A filtered component from the two images of ref_weigh(). */
double ref_color_unweigh (const RefColor *color, int component, double sum, double weight);
void ref_color_border (const RefColor *color, guint32 argb, double output[4]);
