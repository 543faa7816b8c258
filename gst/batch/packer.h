/* Turns one round's frames, or their objects, into tensors.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/selection.h"
#include "transform/keeper.h"
#include "transform/settings.h"
#include "pad.h"

/* The aggregating thread's. The element keeps the first group of members up to date. */
typedef struct
{
  GstGpuElementDevice *device;
  const GstGpuSettings *settings;
  GstGpuTransformOptions options;
  GstGpuImageInfo out_info;
  GstBufferPool *pool;

  /* One for each run of slots that are turned alike, so that each keeps its plan. */
  GPtrArray *transforms;
  /* The round's pieces, one for each slot, and how many of them are in tensors by now. */
  GArray *pieces;
  guint packed;
  /* One tensor's GstGpuTransformInputs, their directions, and its GstGpuBatchSlots. */
  GArray *inputs;
  GArray *directions;
  GArray *slots;
  GstGpuKeeper keeper;
} GstGpuPacker;

void gst_gpu_packer_start (GstGpuPacker *packer);
void gst_gpu_packer_stop (GstGpuPacker *packer);

/* Starts a round: a piece for each frame or, with a `selection`, for each of their objects. The
 * array of GstGpuBatchFrames must stay as it is until the round is packed. A frame
 * with very many objects gets another buffer, in which they are folded. */
void gst_gpu_packer_begin (GstGpuPacker *packer, GArray *frames, const GstGpuSelection *selection);

/* Appends the round's next few tensors, or none if it is done. A failure is posted. */
GstFlowReturn gst_gpu_packer_pack (GstGpuPacker *packer, GQueue *tensors);
