/* Counts lines of the library's debug log, which alone tells which kernel a plan chose.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "log.h"

static int count;

static void
count_line (GstDebugCategory *category, GstDebugLevel level, const char *file, const char *function,
    int line, GObject *object, GstDebugMessage *message, gpointer pattern)
{
  if (g_str_equal (gst_debug_category_get_name (category), "gpu") &&
      g_pattern_match_simple (pattern, gst_debug_message_get (message)))
    g_atomic_int_inc (&count);
}

void
test_log_watch (const char *pattern)
{
  g_atomic_int_set (&count, 0);
  if (!g_getenv ("GST_DEBUG"))
    gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_set_threshold_from_string ("gpu:DEBUG", FALSE);
  gst_debug_add_log_function (count_line, (gpointer) pattern, NULL);
}

int
test_log_count (void)
{
  return g_atomic_int_get (&count);
}

void
test_log_unwatch (void)
{
  gst_debug_remove_log_function (count_line);
  gst_debug_unset_threshold_for_name ("gpu");
  if (!g_getenv ("GST_DEBUG"))
    gst_debug_add_log_function (gst_debug_log_default, NULL, NULL);
}
