/* What one slot of a transform has to compute, whichever kernel then does it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "filter.h"
#include "kernels/tone-params.h"
#include "kernels/weighing-params.h"
#include "source.h"

typedef struct
{
  /* With no tiles yet. */
  GpuJob params;
  /* The most taps of any input, by axis; each input's most vertical ones, and its columns. */
  gint most_taps[2];
  gint vertical_taps[4];
  GstGpuRange columns[4];
} GstGpuJob;

/* One slot's source, where it goes, and a job for the outputs at full size and one for any others.
 */
typedef struct
{
  gint slot;
  const GstGpuPlanSource *source;
  GstGpuPlacement placement;
  GstGpuJob jobs[2];
  gint n_jobs;
  /* What goes between the two halves of the jobs' colour map, unless its `from` is 0. */
  GpuTone tone;
  gboolean premultiplies;
} GstGpuPicture;

typedef struct
{
  const GstGpuTransformOptions *options;
  const GstGpuImageInfo *destination;
  /* Where the filters' tables go. Not a reference. With NULL, jobs get no filters. */
  GArray *words;
  GArray *known_filters;
} GstGpuJobMaker;

void gst_gpu_job_maker_init (GstGpuJobMaker *maker, const GstGpuTransformOptions *options,
    const GstGpuImageInfo *destination, GArray *words);
void gst_gpu_job_maker_clear (GstGpuJobMaker *maker);

void gst_gpu_job_maker_describe (
    GstGpuJobMaker *maker, const GstGpuPlanSource *source, gint slot, GstGpuPicture *picture);

/* The same for a piece with a progressive source. Its view becomes the maker's destination. */
void gst_gpu_job_maker_describe_piece (GstGpuJobMaker *maker, const GstGpuPlanSource *source,
    const GstGpuPiece *piece, GstGpuPicture *picture);

/* Whether colours are weighed by alpha: only where that is asked for, and can change them. */
gboolean gst_gpu_transform_premultiplies (const GstGpuTransformOptions *options,
    const GstGpuImageInfo *source, const GstGpuPlacement *placement);

/* The samples of an output component, on the destination's `axis`, whose first pixel is picture. */
GstGpuRange gst_gpu_find_shown (
    const GstGpuImageInfo *out, const GstGpuPlacement *placement, gint component, gint axis);

/* A filter that copies that many samples. */
GpuAxis gst_gpu_job_maker_get_identity (GstGpuJobMaker *maker, gint length);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstGpuJobMaker, gst_gpu_job_maker_clear)
