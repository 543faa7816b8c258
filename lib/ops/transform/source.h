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

/* A rectangle of some image that is all picture, or all border if its source is nothing. Only the
 * samples whose first pixel lies in it are written. */
typedef struct
{
  /* The index of its source. */
  gint slot;
  /* A view of that image, which ends with the rectangle and starts on the grid of its chroma. */
  GstGpuImageInfo view;
  /* The view's columns and rows before the rectangle. */
  gint skipped[2];
  /* Where the whole picture lies, from the view's corner. */
  GstVideoRectangle picture;
} GstGpuPiece;

/* Whether every row can be read in aligned units of that many bytes, without leaving the buffer. */
gboolean gst_gpu_source_has_units (const GstGpuPlanSource *source, gsize unit);

/* Whether offsets of 32 bits reach all of its rows. */
gboolean gst_gpu_image_info_is_within_4_gib (const GstGpuImageInfo *info);
