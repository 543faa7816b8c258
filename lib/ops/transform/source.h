/* A transform's source as the planner sees it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format/image-info.h"

/* What goes into a slot. A format of NULL means nothing. */
typedef struct
{
  GstGpuImageInfo info;
  GstVideoRectangle crop;
  /* The bytes in its buffer. */
  gsize capacity;
  /* Whether that is the buffer of the slot before. */
  gboolean repeats;
} GstGpuPlanSource;

/* Whether every row can be read in aligned units of that many bytes, without leaving the buffer. */
gboolean gst_gpu_source_has_units (const GstGpuPlanSource *source, gsize unit);
