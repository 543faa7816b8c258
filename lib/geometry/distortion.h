/* How a lens bends positions, both ways, in double precision.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/warp-params.h"

#include <glib.h>

/* A straight position p lies at center + focal * f ((p - center) / straight_focal) in the source.
 * All zeros is no lens. */
typedef struct
{
  /* Which f: GPU_DISTORTION_NONE or another of those. */
  gint kind;
  gdouble center[2];
  gdouble focal[2];
  gdouble straight_focal[2];
  gdouble k[8];
  /* The radius of f's argument at which f turns back. Nothing is seen from there on. */
  gdouble reach;
} GstGpuDistortion;

/* Sets `reach`, which may be infinite, from the kind and the coefficients. */
void gst_gpu_distortion_find_reach (GstGpuDistortion *distortion);

/* Whether a position in the source lies before the turn. */
gboolean gst_gpu_distortion_reaches (const GstGpuDistortion *distortion, const gdouble point[2]);

/* From a straight position to the source. Fails if it has no place there. */
gboolean gst_gpu_distortion_apply (const GstGpuDistortion *distortion, gdouble point[2]);

/* The reverse. If the lens takes no position there, gives the one that comes closest and fails. */
gboolean gst_gpu_distortion_undo (const GstGpuDistortion *distortion, gdouble point[2]);
