/* The small, grey frames of the soak, which are cheap to paint and to check in every pixel.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "chain.h"

/* From the top, in cells: bars for the code, too dim for a detector, and black with a light. */
#define PICTURE_ROWS 8
#define PICTURE_BAR_ROWS 4
#define PICTURE_WIDTH(cell) (N_BARS * (cell))
#define PICTURE_HEIGHT(cell) (PICTURE_ROWS * (cell))
#define PICTURE_LARGEST_CELL 60

#define GREY "video/x-raw,format=GRAY8"

typedef guint8 PictureRow[PICTURE_WIDTH (PICTURE_LARGEST_CELL)];

/* It swings from side to side by a pixel in each frame, so that a tracker keeps it. */
GstVideoRectangle picture_get_light (int cell, guint number);
/* The light is white, or else just bright enough for a detector. */
gboolean picture_is_white (guint number);

void picture_get_row (const Lane *lane, guint number, int y, guint8 *row);
void picture_fill (Lane *lane, GstVideoFrame *frame, guint number);

/* Changes the picture's row `y` into what must come out. Returns FALSE if anything may. */
typedef gboolean (*PictureEdit) (const Lane *lane, guint number, int y, guint8 *row);

/* The output must be dense and grey, with so many pictures below each other. `edit` may be NULL. */
void picture_check (
    const Lane *lane, GstBuffer *output, guint number, int n_pictures, PictureEdit edit);
void picture_check_inverse (Lane *lane, GstBuffer *output, guint number);
