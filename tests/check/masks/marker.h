/* White objects on black frames, with each kind of meta. A mask must leave no white.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "support/support.h"

#define MASK "gpurectfill color=0xff000000"

typedef enum
{
  /* A region with a GstGpuDetection's angle or mask. */
  MARKER_SHAPED = -1,
  MARKER_REGION,
  /* These two need gstreamer-analytics, and the last 1.26. */
  MARKER_DETECTION,
  MARKER_TURNED,
} MarkerKind;

typedef struct
{
  MarkerKind kind;
  int x, y, width, height;
  /* Radians about the centre, from x towards y. */
  double angle;
  /* NULL is "face". */
  const char *label;
  /* The ellipse in its box, which must be upright, with a mask. */
  gboolean round;
} Marker;

/* The last kind that this build has. */
MarkerKind marker_last_kind (void);
/* FALSE, with the test skipped, unless the build has that kind. */
gboolean marker_require (MarkerKind kind);

/* A pixel is white if it lies wholly in a marker. The frame has no metas for them yet. */
GstBuffer *marker_paint (
    const TestVideo *video, const Marker *markers, int count, TestPacking packing);
/* A detection gets a class and a track too. */
void marker_attach (GstBuffer *buffer, const Marker *markers, int count);
/* Both of those. */
GstBuffer *marker_frame (const TestVideo *video, const Marker *markers, int count);

/* How many pixels are more white than not. A filter's fringe outside an edge is less. */
int marker_count (const TestImage *image);
/* The same for what comes out of the rig for @buffer, which it takes. */
int marker_count_after (TestRig *rig, GstBuffer *buffer);
