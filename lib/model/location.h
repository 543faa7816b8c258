/* Finding a model's files.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Returns the ONNX file that `location` is or holds, unless it plainly is something else. The
 * message gives the cause and the cure without the location. */
gchar *gst_gpu_location_find_model (const gchar *location, GError **error);

/* The folder in which that file's configuration would lie. */
gchar *gst_gpu_location_get_folder (const gchar *file);

/* Text that is the same for each name of the file, and changes when the file does. */
gchar *gst_gpu_location_identify (const gchar *file);
