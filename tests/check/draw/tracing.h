/* The reference for shapes: how much of each pixel Cairo covers.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "canvas.h"

#include <cairo.h>

/* An empty sheet in the frame's coordinates, with round caps and joins, and the even-odd rule. */
typedef cairo_t RefTrace;
RefTrace *ref_trace_new (const TestVideo *video);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RefTrace, cairo_destroy)

/* Adds an open path through x and y of each point. */
void ref_trace_path (RefTrace *trace, const double *numbers, int n_points);
void ref_trace_stroke (RefTrace *trace, double width);
/* Closes the path and fills it, and all within @grow of it. */
void ref_trace_fill (RefTrace *trace, double grow);

/* The pairs of keypoints in the skeleton of COCO's people. */
extern const int ref_coco_bones[19][2];

/* The covered share of a pixel. */
double ref_trace_at (RefTrace *trace, int x, int y);

/* The format of the frames below, which have white drawn on black. */
#define REF_TRACE_FORMAT "GRAY16_LE"

/* Each pixel has the trace's coverage, to within 1/16, of a white with that @alpha. */
void ref_assert_coverage (const TestImage *drawn, RefTrace *trace, int alpha);
/* Each pixel is black or white: white if @least touches it, and black unless @most does. */
void ref_assert_hidden (const TestImage *drawn, RefTrace *least, RefTrace *most);

/* Blends a colour by the coverage that was @drawn in a white with the same alpha. */
void ref_blend_drawn (TestImage *image, const TestImage *drawn, guint32 argb);

/* Fills @numbers with points in and a little around the frame, and sets the rig's @property to
 * that one path. */
void test_set_random_path (
    TestRig *rig, const char *property, const TestVideo *video, double *numbers, int n_points);
