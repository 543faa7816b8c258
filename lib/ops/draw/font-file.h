/* Giving a font map a file of the user's.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <pango/pango.h>

/* Gives the map the installed fonts and the file's, and puts the file first among the families of
 * `description`. Nothing changes for the rest of the process. `unchosen` tells whether the file has
 * several families, of which the description names none. */
gboolean gst_gpu_font_map_add_file (PangoFontMap *map, const gchar *file,
    PangoFontDescription *description, gboolean *unchosen, GError **error);

/* Fails unless `font`, which the map gave for that description, comes from the file. */
gboolean gst_gpu_check_font_file (PangoFont *font, const gchar *file, GError **error);

/* Call this before the map is dropped. */
void gst_gpu_font_map_remove_file (PangoFontMap *map);
