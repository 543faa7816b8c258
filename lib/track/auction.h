/* Pairs boxes with tracks so that the pairs are worth the most together.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "neighbours.h"

#define GST_GPU_UNPAIRED G_MAXUINT

typedef struct
{
  /* The tracks that a box may have, and what each is worth to it: up to 1, and 0 for nothing. */
  guint count;
  guint lots[GST_GPU_MOST_NEIGHBOURS];
  gfloat worths[GST_GPU_MOST_NEIGHBOURS];
  /* The one that it gets, or GST_GPU_UNPAIRED. */
  guint won;
} GstGpuBidder;

void gst_gpu_auction_run (GstGpuBidder *bidders, guint n_bidders, guint n_lots);
