/* PoCL compiles through files. With no folder for them it has no device, or fails every build.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pocl.h"

#include "device.h"

#include <errno.h>
#include <glib/gstdio.h>

static gchar *
get_cache_folder (void)
{
  const gchar *chosen = g_getenv ("POCL_CACHE_DIR"), *caches = g_getenv ("XDG_CACHE_HOME"),
              *home = g_getenv ("HOME");

  if (chosen && *chosen)
    return g_strdup (chosen);
  if (caches && *caches)
    return g_strconcat (caches, "/pocl/kcache", NULL);
  return home ? g_strconcat (home, "/.cache/pocl/kcache", NULL) : g_strdup ("/tmp/pocl/kcache");
}

gboolean
gst_gpu_opencl_is_pocl (cl_platform_id platform)
{
  g_autofree gchar *name =
      platform ? gst_gpu_opencl_get_platform_string (platform, CL_PLATFORM_NAME) : NULL;

  return g_strcmp0 (name, "Portable Computing Language") == 0;
}

gchar *
gst_gpu_opencl_find_cache_problem (cl_platform_id platform)
{
  if (!gst_gpu_opencl_is_pocl (platform))
    return NULL;

  g_autofree gchar *folder = get_cache_folder ();
  g_autofree gchar *probe = g_build_filename (folder, "XXXXXX", NULL);
  if (g_mkdir_with_parents (folder, 0700) == 0 && g_mkdtemp (probe)) {
    g_rmdir (probe);
    return NULL;
  }

  const gchar *reason = g_strerror (errno);
  g_autofree gchar *printable = g_filename_display_name (folder);
  return g_strdup_printf (
      "PoCL cannot write its cache in %s (%s); set POCL_CACHE_DIR to a folder that it can write",
      printable, reason);
}
