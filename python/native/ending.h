/* How a file ends whose header states no size.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "packet.h"

typedef enum
{
  GST_GPU_PY_ENDING_WHOLE,
  /* The container does not tell whether its last picture is whole. */
  GST_GPU_PY_ENDING_UNKNOWN,
  GST_GPU_PY_ENDING_IN_PACKET,
} GstGpuPyEnding;

/* program.c */

/* Of an MPEG program stream. */
GstGpuPyEnding gst_gpu_py_program_get_ending (const gchar *path);

/* last-picture.c */

/* Whether FFmpeg finds the last of these packets broken. They start at a key frame, and
 * may need the `earlier` ones. The first of all need the `parameters`. Those two may be NULL.
 * Gives up once `*stop` is set. */
gboolean gst_gpu_py_last_picture_is_broken (GstGpuPyCodec codec, GstBuffer *parameters,
    const GArray *earlier, const GArray *packets, const gint *stop);
