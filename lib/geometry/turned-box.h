/* Boxes at an angle, as GStreamer's oriented detections are.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "geometry.h"

/* An upright box, turned about its centre. */
typedef struct
{
  GstVideoRectangle upright;
  /* Radians from the x axis towards the y axis. */
  gfloat angle;
} GstGpuTurnedBox;

/* The whole pixels of the upright box around it. */
GstVideoRectangle gst_gpu_turned_box_get_bounds (const GstGpuTurnedBox *box);

/* Replaces a source box with one around all that it goes to, or fails if that is out of view. An
 * upright box stays upright and is clipped. A turned one lies along its moved width, unclipped. */
gboolean gst_gpu_geometry_move_turned_box (const GstGpuGeometry *geometry, GstGpuTurnedBox *box);
