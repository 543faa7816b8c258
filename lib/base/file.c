/* Refuses what could block for ever or has no end: pipes, devices and huge files.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean
refuse_with_errno (GError **error)
{
  return gst_gpu_refuse (error, "%s", g_strerror (errno));
}

static gboolean
check_status (const struct stat *status, guint most_megabytes, GError **error)
{
  if (!S_ISREG (status->st_mode))
    return gst_gpu_refuse (error, "it is not a regular file");
  return status->st_size <= (gint64) most_megabytes << 20 ||
      gst_gpu_refuse (error, "it is over %u MB", most_megabytes);
}

FILE *
gst_gpu_file_open (const gchar *filename, guint most_megabytes, GError **error)
{
  struct stat status;

  /* Merely opening a device or a pipe has effects. */
  if (stat (filename, &status) == 0 && !check_status (&status, most_megabytes, error))
    return NULL;

  /* The name may lead elsewhere by now. */
  gint descriptor = open (filename, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  FILE *file = NULL;
  if (descriptor < 0 || fstat (descriptor, &status) != 0 ||
      (check_status (&status, most_megabytes, error) && !(file = fdopen (descriptor, "rb"))))
    (void) refuse_with_errno (error);
  if (descriptor >= 0 && !file)
    close (descriptor);
  return file;
}
