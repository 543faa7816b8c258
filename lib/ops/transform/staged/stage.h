/* What the steps that plan for the staged kernel hand to each other.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/transform-staged-params.h"
#include "ops/transform/job.h"
#include "ops/transform/paths.h"

/* Arrays of two are by the source's axis. */

/* A source plane that a pass reads. */
typedef struct
{
  gint index;
  /* The first of the planes that lie like it. They share its tracks and the members below. */
  gint lead;
  /* The rows that any tap reads, and for each row of the plane how many of those come before. */
  gint *rows;
  gint *ranks;
  /* The most rows that a tile stages, and the place of their list. */
  gint most_rows;
  gint list;
} GstGpuStagedSource;

/* A filter from the planes of a lead to one of the picture's jobs. */
typedef struct
{
  gint sites;
  gint lead;
  gint taps;
  GpuAxis axes[2];
  GpuStagedTrack params;
} GstGpuStagedTrack;

/* What a GpuStagedPass's places stand for. */
typedef struct
{
  gint n_inputs;
  gint inputs[3];
  gint outputs[3];
  gint tracks[2];
  /* Whether its inputs are loaded as one pixel. */
  gboolean packed;
} GstGpuStagedPass;

/* A Bayer source, and the planar RGB that stands in for it. */
typedef struct
{
  /* NULL for any other source. */
  const GstGpuPlanSource *raw;
  GstGpuFormat format;
  GstGpuPlanSource source;
  GstGpuPlanRequest request;
  /* The place of the list of raw rows. */
  gint list;
} GstGpuStagedMosaic;

/* Images whose pixels are bit-packed cells, and the request with their formats unpacked. */
typedef struct
{
  /* The source's and the destination's. */
  GpuStagedCells params[2];
  GstGpuPlanSource source;
  GstGpuImageInfo destination;
  GstGpuPlanRequest request;
} GstGpuStagedCells;

typedef struct
{
  const GstGpuPlanRequest *request;
  GstGpuStagedCells cells;
  GstGpuStagedMosaic mosaic;
  /* The picture's filters, which do not go to the device in this form. */
  GArray *tables;
  GstGpuPicture picture;
  /* Whether neither image holds floats, and the kernel knows the output's type. */
  gboolean integers;

  GpuStagedJob job;
  GstGpuStagedSource sources[4];
  GstGpuStagedTrack tracks[8];
  GstGpuStagedPass passes[4];
  gint n_tracks;
  gint n_passes;

  /* In pixels. */
  gint tile[2];
  gint strip_sizes[2];
} GstGpuStage;

/* Each step that can fail returns NULL, or why the kernel cannot serve. */

/* color.c: one component of a job's colour map, as a single map between two limits. `clamps` is set
 * if it holds only for inputs inside the map's range. */
gboolean gst_gpu_staged_fold_color (
    const GstGpuStage *stage, const GpuJob *job, gint c, GpuStagedOutput *output, gboolean *clamps);

/* passes.c: fills in the passes but for their places, the tracks, and which planes are read. */
const gchar *gst_gpu_staged_choose_passes (GstGpuStage *stage);

/* layout.c: chooses the tile, and gives everything its place. */
const gchar *gst_gpu_staged_lay_out (GstGpuStage *stage);

/* A source's plane with its unit, and no place yet. */
GpuStagedPlane gst_gpu_staged_describe_plane (const GstGpuPlanSource *source, gint index);

/* cells.c: replaces the stage's request, if either image has such cells. */
const gchar *gst_gpu_staged_open_cells (GstGpuStage *stage);

/* mosaic.c: the first replaces the stage's request, and the second follows the choice of passes. */
const gchar *gst_gpu_staged_open_mosaic (GstGpuStage *stage);
const gchar *gst_gpu_staged_describe_mosaic (GstGpuStage *stage);

/* The most that is staged of the mosaic for that many demosaiced rows or columns. */
gint gst_gpu_staged_count_raw_rows (gint rows);
gint gst_gpu_staged_count_raw_units (const GstGpuStage *stage, gint columns);

void gst_gpu_staged_write_raw_reach (
    const GstGpuStage *stage, gint axis, gint index, GpuStagedStrip *strip);

/* shares.c: gives each team its parts. */
void gst_gpu_staged_share_out (GstGpuStage *stage);

/* strips.c */

void gst_gpu_staged_find_rows (GstGpuStage *stage);
gint gst_gpu_staged_count_tiles (const GstGpuStage *stage, gint axis);

/* What the tiles at `index` need of a lead's planes: pieces of a row, or a run of its `rows`. */
GstGpuRange gst_gpu_staged_get_reach (const GstGpuStage *stage, gint lead, gint axis, gint index);

/* Fills in a strip that is all zeros. */
const gchar *gst_gpu_staged_write_strip (
    const GstGpuStage *stage, gint axis, gint index, GpuStagedStrip *strip);

/* The samples of one of the picture's jobs along a tile. */
static inline gint
gst_gpu_staged_get_tile_size (const GstGpuStage *stage, gint sites, gint axis)
{
  gint component = g_bit_nth_lsf (stage->picture.jobs[sites].params.output_mask, -1);
  gint turned = axis ^ stage->picture.placement.transpose;

  return stage->tile[axis] >>
      gst_gpu_get_siting (stage->request->destination, component, turned).sub;
}

/* Where the strip of an axis lies in shared memory. */
static inline gint
gst_gpu_staged_get_strip_place (const GstGpuStage *stage, gint axis)
{
  return (gint) sizeof (GpuStagedJob) + axis * stage->strip_sizes[0];
}
