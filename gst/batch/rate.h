/* gpubatch's frame rate. It neither drops nor repeats, so batches come at its fastest input's.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "pad.h"

typedef struct
{
  /* 0/1 if no input states one. */
  gint n;
  gint d;
  /* Whether no input that has yet to state its rate could raise this. */
  gboolean is_final;
} GstGpuBatchRate;

/* Of a round's GstGpuBatchFrames. */
GstGpuBatchRate gst_gpu_batch_rate_measure (const GArray *frames);

/* Sets the rate in one of downstream's offers, or 0/1 where that is preferred or all that fits.
 * Fails if the offer allows only rates that would not be kept. */
gboolean gst_gpu_batch_rate_fixate (
    const GstGpuBatchRate *rate, gboolean prefers_none, GstStructure *offer);

/* Takes the caps that an input may have, and puts first those at a rate that the peer of `src`
 * demands. With `only`, those are all that is left, if there are any: a videorate must see no
 * other.
 */
GstCaps *gst_gpu_batch_rate_prefer_demanded (GstCaps *caps, GstPad *src, gboolean only);
