/* One run of a short pipeline, on a context of its own, and what came of it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

/* Enough for a pool's buffers to come round twice, after which downloads start early. */
#define TRIAL_FRAMES 5

typedef struct
{
  GstGpuContext *context;
  GstElement *pipeline;

  /* What the sink could read. Like most stock elements, it skips a frame that it cannot map. */
  GBytes *frames[TRIAL_FRAMES];
  /* Their objects, as JSON. */
  char *objects[TRIAL_FRAMES];
  /* The bus's errors, in order. */
  GPtrArray *errors;
  /* Whether the stream ended as if all were well, although the device was lost. */
  gboolean missed_loss;
  /* Whether cudadownload reads the frames. */
  gboolean stock_reader;
} Trial;

/* Every videotestsrc of the description sends TRIAL_FRAMES frames, each with an object and an
 * overlay composition, which cudaupload passes on. A fakesink with signal-handoffs=true reads them.
 */
Trial *trial_new (const char *description);
void trial_free (Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Trial, trial_free)

/* Plays until the end or an error, and goes to `state`. Forgets what an earlier call found. */
void trial_run (Trial *trial, GstState state);
