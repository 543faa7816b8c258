/* Choosing the output's format, size and colorimetry, as videoconvertscale does.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

/* What an element would like its output to be, where downstream leaves that open. */
typedef struct
{
  gint width;
  gint height;
  gint par_n;
  gint par_d;
  /* Square pixels matter more than keeping the size. */
  gboolean square_pixels;
  /* An open side of a subsampled format is even, as encoders need it. */
  gboolean whole_chroma;
  /* A size that downstream leaves open stays as it is, whatever becomes of the other. */
  gboolean independent_sides;
  /* Floats if possible, else the input's depth. */
  gboolean floats;
  /* BT.709 in place of HDR or BT.2020. */
  gboolean sdr;
} GstGpuWish;

/* Returns fixed caps within `output`, which is raw video, or empty caps. */
GstCaps *gst_gpu_fixate_video (
    const GstCaps *output, const GstCaps *input, const GstGpuImageInfo *in, const GstGpuWish *wish);
