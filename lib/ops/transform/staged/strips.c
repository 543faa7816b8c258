/* What each column and each row of tiles reads, and its filters' entries.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stage.h"

#include <string.h>

/* A tile's samples along an axis. The first of those shown has the filter's span `start`. */
typedef struct
{
  GpuStagedShown shown;
  gint start;
} Run;

/* Tiles count from the destination's corner, so that they are aligned there. */
static Run
get_run (const GstGpuStage *stage, gint sites, gint axis, gint index)
{
  const GpuJob *job = &stage->picture.jobs[sites].params;
  const GstGpuPlacement *placement = &stage->picture.placement;
  gint size = gst_gpu_staged_get_tile_size (stage, sites, axis);
  gint length = axis ? job->height : job->width, picture = axis ? job->top : job->left;
  gint origin =
      placement->flip[axis ^ placement->transpose] ? length - (index + 1) * size : index * size;
  gint first = CLAMP (picture - origin, 0, size);
  gint end = CLAMP ((axis ? job->bottom : job->right) - origin, first, size);
  gint inside = MIN (origin + size, length) - MAX (origin, 0);

  return (Run){ { first, end, end - first < inside }, origin + first - picture };
}

static const GpuSpan *
get_spans (const GstGpuStage *stage, const GstGpuStagedTrack *track, gint axis)
{
  return GST_GPU_WORDS_AT (stage->tables, GpuSpan, track->axes[axis].spans);
}

static void
get_plane_size (const GstGpuStage *stage, gint source, gsize size[2])
{
  const GstGpuImageInfo *in = &stage->request->sources->info;

  gst_gpu_format_get_plane_size (
      in->format, stage->sources[source].index, in->width, in->height, &size[0], &size[1]);
}

void
gst_gpu_staged_find_rows (GstGpuStage *stage)
{
  for (gint s = 0; s < stage->job.n_sources; s++) {
    GstGpuStagedSource *source = &stage->sources[s];
    gsize size[2];

    if (source->lead != s)
      continue;
    get_plane_size (stage, s, size);
    source->rows = g_new (gint, size[1]);
    source->ranks = g_new0 (gint, size[1] + 1);
    for (const GstGpuStagedTrack *track = stage->tracks; track < stage->tracks + stage->n_tracks;
         track++) {
      const GpuSpan *spans = get_spans (stage, track, 1);

      for (gint i = 0; track->lead == s && i < track->axes[1].length; i++) {
        for (gint t = 0; t < spans[i].count; t++)
          source->ranks[spans[i].first + t + 1] = 1;
      }
    }
    for (gint y = 0; y < (gint) size[1]; y++) {
      source->rows[source->ranks[y]] = y;
      source->ranks[y + 1] = source->ranks[y] + (stage->mosaic.raw || source->ranks[y + 1]);
    }
  }
}

gint
gst_gpu_staged_count_tiles (const GstGpuStage *stage, gint axis)
{
  const GpuJob *job = &stage->picture.jobs[0].params;

  return (gint) gst_gpu_count_groups (axis ? job->height : job->width, stage->tile[axis]);
}

GstGpuRange
gst_gpu_staged_get_reach (const GstGpuStage *stage, gint lead, gint axis, gint index)
{
  gint first = G_MAXINT, end = 0, unit = stage->job.sources[lead].unit;

  for (const GstGpuStagedTrack *track = stage->tracks; track < stage->tracks + stage->n_tracks;
       track++) {
    if (track->lead != lead)
      continue;

    Run run = get_run (stage, track->sites, axis, index);
    const GpuSpan *spans = get_spans (stage, track, axis);
    gint step = axis ? 1 : track->params.steps[0];
    for (gint i = run.start; i < run.start + run.shown.end - run.shown.first; i++) {
      first = MIN (first, spans[i].first * step);
      end = MAX (end, (spans[i].first + spans[i].count) * step);
    }
  }

  if (end == 0)
    return (GstGpuRange){ 0, 0 };
  if (axis == 1) {
    const gint *ranks = stage->sources[lead].ranks;
    return (GstGpuRange){ ranks[first], ranks[end] - ranks[first] };
  }
  return (GstGpuRange){ first / unit, (end + unit - 1) / unit - first / unit };
}

/* Writes an entry whose window has `skipped` taps before the span's first. */
static void
write_entry (gint *entry, gint offset, const gfloat *weights, GpuSpan span, gint skipped)
{
  entry[0] = offset;
  for (gint t = skipped ? 0 : 1; t < span.count; t++)
    memcpy (&entry[skipped + t], &weights[t], sizeof *weights);
}

static const gchar *
write_entries (const GstGpuStage *stage, const GstGpuStagedTrack *track, gint axis, gint index,
    GstGpuRange reach, gint *entries)
{
  Run run = get_run (stage, track->sites, axis, index);
  gint last = track->taps - 1, step = track->params.steps[axis];

  for (gint i = run.shown.first, k = run.start; i < run.shown.end; i++, k++) {
    const gfloat *weights =
        GST_GPU_WORDS_AT (stage->tables, gfloat, track->axes[axis].weights + 4 * k);
    GpuSpan span = get_spans (stage, track, axis)[k];
    gint *entry = entries + (gsize) i * track->taps;

    if (axis == 0) {
      gint start = reach.start * stage->job.sources[track->lead].unit;

      write_entry (entry, span.first * step - start, weights, span, 0);
      continue;
    }

    gint first = stage->sources[track->lead].ranks[span.first] - reach.start;
    last = MAX (last, first + span.count - 1);
    if (first <= last - track->taps)
      return "the filter goes back to rows that it has left";
    write_entry (entry, last * step, weights, span, first - (last - track->taps + 1));
  }
  return NULL;
}

const gchar *
gst_gpu_staged_write_strip (const GstGpuStage *stage, gint axis, gint index, GpuStagedStrip *strip)
{
  gint place = gst_gpu_staged_get_strip_place (stage, axis);
  const gchar *reason = NULL;

  for (gint sites = 0; sites < stage->picture.n_jobs; sites++)
    strip->shown[sites] = get_run (stage, sites, axis, index).shown;

  for (gint s = 0; s < stage->job.n_sources; s++) {
    const GstGpuStagedSource *source = &stage->sources[s];

    if (source->lead != s) {
      strip->reach[s] = strip->reach[source->lead];
      continue;
    }

    GstGpuRange reach = gst_gpu_staged_get_reach (stage, s, axis, index);
    if (axis == 0) {
      strip->reach[s] = (GpuStagedReach){ reach.start * stage->job.sources[s].unit,
        reach.size * stage->job.sources[s].unit };
    } else {
      strip->reach[s] = (GpuStagedReach){ source->list, reach.size };
      memcpy (G_STRUCT_MEMBER_P (strip, source->list - place), source->rows + reach.start,
          reach.size * sizeof (gint));
    }
    for (const GstGpuStagedTrack *track = stage->tracks;
         !reason && track < stage->tracks + stage->n_tracks; track++) {
      if (track->lead == s)
        reason = write_entries (stage, track, axis, index, reach,
            G_STRUCT_MEMBER_P (strip, track->params.entries[axis] - place));
    }
  }
  if (stage->mosaic.raw)
    gst_gpu_staged_write_raw_reach (stage, axis, index, strip);
  return reason;
}
