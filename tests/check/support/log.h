/* Counts lines of the library's debug log, which alone tells which kernel a plan chose.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* From now on counts the lines that match @pattern, a string that stays, such as "*tiled". */
void test_log_watch (const char *pattern);
int test_log_count (void);
void test_log_unwatch (void);
