/* Regions of interest that stay on a pool's buffer, to be written over for the next frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-geometry.h>
#include <gst/video/video.h>

typedef struct
{
  GstBuffer *buffer;
  gpointer state;
  /* The first that still is as an earlier frame left it, or NULL. */
  GstMeta *stale;
} GstGpuKeptRegions;

void gst_gpu_kept_regions_begin (GstGpuKeptRegions *kept, GstBuffer *buffer);

/* Makes the next stale region a copy of `region`, moved if there is a `geometry`. There must be
 * one. */
void gst_gpu_kept_regions_rewrite (GstGpuKeptRegions *kept,
    const GstVideoRegionOfInterestMeta *region, const GstGpuGeometry *geometry);

void gst_gpu_kept_regions_drop_stale (GstGpuKeptRegions *kept);
