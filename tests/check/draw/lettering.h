/* The reference for text: Pango's own rendering of a whole layout, on the CPU.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "canvas.h"

#include <pango/pangocairo.h>

/* Lays out @text in @font with its size multiplied by @scale. Set wrapping or markup afterwards. */
PangoLayout *ref_layout_new (const char *font, double scale, const char *text);
/* At a scale of 1, with letters that look right on the video's pixels. */
PangoLayout *ref_layout_new_for_video (const char *font, const TestVideo *video, const char *text);

/* Its logical extents. */
RefBox ref_layout_box (PangoLayout *layout);

/* Draws it with the corner of those at (@x, @y). Markup and emoji keep their colours if @argb is
 * white; any other colour is for plain letters. */
void ref_text (TestImage *image, PangoLayout *layout, int x, int y, guint32 argb);

/* The outline of its letters, for a font of @size pixels. */
void ref_text_outline (
    TestImage *image, PangoLayout *layout, int x, int y, double size, guint32 argb);

/* A label in white on a @plate, with a black outline, where gpufontoverlay puts that of @object. */
void ref_label (TestImage *image, const char *text, double size, RefBox object, guint32 plate);
