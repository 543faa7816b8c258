/* Shares a tile's passes out among the staged kernel's teams, so that they end together.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stage.h"

/* Roughly in instructions. */
typedef struct
{
  gdouble start;
  gdouble row;
} Cost;

#define TONE_COST 80

static Cost
estimate_cost (const GstGpuStage *stage, gint index)
{
  const GstGpuStagedPass *pass = &stage->passes[index];
  const GpuStagedPass *params = &stage->job.passes[index];
  gboolean halves =
      params->routine >= GPU_STAGED_CHROMA (FALSE) || params->routine == GPU_STAGED_ONE (4);
  gint n_outputs = params->n_outputs == 2 && !halves ? 3 : params->n_outputs;
  Cost cost = { 60 + 20 * pass->n_inputs,
    8 + GPU_STAGED_COLUMNS * n_outputs * (pass->n_inputs + (stage->integers ? 3 : 7)) };

  if (stage->picture.tone.from && pass->n_inputs == 3)
    cost.row += GPU_STAGED_COLUMNS * TONE_COST;
  for (gint k = 0; k < pass->n_inputs; k++) {
    const GstGpuStagedTrack *track = &stage->tracks[pass->tracks[k > 0]];
    gint height = gst_gpu_staged_get_tile_size (stage, params->sites, 1);
    gdouble rows = (gdouble) (stage->sources[track->lead].most_rows - track->taps + 1) / height;
    gdouble push = GPU_STAGED_COLUMNS * (halves ? 12 : 4 * track->taps - 1);

    cost.start += (track->taps - 1) * push;
    cost.row += MIN (rows, track->taps) * push + GPU_STAGED_COLUMNS * (track->taps - 1) * 2;
  }
  return cost;
}

/* Fills each team in turn up to `limit`. Returns whether that left nothing over. */
static gboolean
fill_teams (GstGpuStage *stage, gdouble limit)
{
  GpuStagedJob *job = &stage->job;
  gint team = 0, n_parts = 0;
  gdouble left = limit;

  for (gint index = 0; index < stage->n_passes; index++) {
    Cost cost = estimate_cost (stage, index);
    gint height = gst_gpu_staged_get_tile_size (stage, job->passes[index].sites, 1);

    for (gint band = 0; band < job->passes[index].width; band += GPU_STAGED_BAND) {
      for (gint top = 0; top < height;) {
        gint rows = (gint) CLAMP ((left - cost.start) / cost.row, 0, height - top);

        if (rows > 0)
          job->parts[n_parts++] = (GpuStagedPart){ index, band, top, top + rows };
        top += rows;
        left -= cost.start + rows * cost.row;
        if (top < height && ++team == GPU_STAGED_TEAMS)
          return FALSE;
        if (top < height) {
          job->shares[team] = n_parts;
          left = limit;
        }
      }
    }
  }
  while (team < GPU_STAGED_TEAMS)
    job->shares[++team] = n_parts;
  return TRUE;
}

void
gst_gpu_staged_share_out (GstGpuStage *stage)
{
  gdouble too_little = 0, enough = 1e6;

  while (enough - too_little > 1) {
    gdouble limit = (too_little + enough) / 2;

    *(fill_teams (stage, limit) ? &enough : &too_little) = limit;
  }
  fill_teams (stage, enough);
}
