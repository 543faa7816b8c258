/* Temporary files.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* A temporary file, which is removed when it is freed. A @size of -1 takes a string. */
typedef char TestFile;
TestFile *test_file_new (const char *contents, gssize size);
void test_file_free (TestFile *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestFile, test_file_free)
