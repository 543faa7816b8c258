/* The float64 definition of a right pixel for the warp.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "reference/reference.h"

/* All zero is the element's defaults, except that the border is transparent. */
typedef struct
{
  RefMethod method;
  guint32 border; /* ARGB */
  int n_matrix;
  double matrix[9];
  gboolean inverse;
  double angle;
  double camera[4]; /* an fx of 0 is no lens */
  gboolean fisheye;
  int n_distortion;
  double distortion[8];
  double zoom; /* 0 is 1 */
  double focus;
  RefRect crop;    /* a width of 0 is the whole frame */
  double nudge[2]; /* added to every position in the input */
  double slack;    /* the lens's turn lies farther out by this share of its radius */
  RefToneMap tone_map;
  gboolean premultiply;
} RefWarp;

/* Takes a position in the output to the crop, both with pixel centres on whole numbers. FALSE if it
 * shows nothing. */
gboolean ref_warp_position (
    const TestVideo *input, const TestVideo *output, const RefWarp *warp, double point[2]);

/* The expected frame, neither rounded nor saturated. */
TestImage *ref_warp (const TestImage *input, const TestVideo *output, const RefWarp *warp);
