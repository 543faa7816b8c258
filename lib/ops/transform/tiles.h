/* Fitting a job to the tiled kernels.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "filter.h"
#include "source.h"

typedef struct
{
  gint width;
  gint height;
} GstGpuTile;

#define GST_GPU_LARGEST_TILE ((GstGpuTile){ GPU_TILE_WIDTH, GPU_TILE_HEIGHT })

/* Goes on to the next size to try, if there is one. */
gboolean gst_gpu_tile_shrink (GstGpuTile *tile);
/* How many chunks, of all planes together, a row of the job's tile may read. */
gint gst_gpu_tile_get_room (const GstGpuTile *tile, const GpuJob *job);

gboolean gst_gpu_tiles_take_taps (gint vertical_taps);

/* Fills in what does not depend on the filters, and gives each component's index in the job's
 * planes, or -1. Returns FALSE if the tiled kernels cannot read the source. */
gboolean gst_gpu_job_begin_tiles (GpuJob *job, const GstGpuPlanSource *source, gint planes[4]);

/* Fills in the job's planes and tiles, and appends their tables to `words`. `vertical_taps` has the
 * most of each component. Returns FALSE if the tiled kernels cannot serve the job. */
gboolean gst_gpu_job_make_tiles (
    GpuJob *job, const GstGpuPlanSource *source, const gint vertical_taps[4], GArray *words);
