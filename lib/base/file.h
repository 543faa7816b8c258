/* Opening the files that users name.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "error.h"

#include <stdio.h>

/* Opens a regular file of at most `most_megabytes` MiB for reading, and never blocks. The message
 * gives the cause without the file's name. */
FILE *gst_gpu_file_open (const gchar *filename, guint most_megabytes, GError **error);

static inline void
gst_gpu_file_close (FILE *file)
{
  (void) fclose (file);
}

typedef FILE GstGpuFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuFile, gst_gpu_file_close)
