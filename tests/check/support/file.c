/* Temporary files.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "file.h"

#include <glib/gstdio.h>

TestFile *
test_file_new (const char *contents, gssize size)
{
  char *path = NULL;
  /* The name must come through messages as it is. */
  g_assert_true (g_close (g_file_open_tmp ("test-%s-XXXXXX", &path, NULL), NULL));
  g_assert_true (g_file_set_contents_full (path, contents, size, 0, 0600, NULL));
  return path;
}

void
test_file_free (TestFile *path)
{
  g_unlink (path);
  g_free (path);
}
