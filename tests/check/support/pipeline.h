/* Elements and pipelines in the running configuration, their statistics and their bus.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* How long a test waits for something that must happen. */
#define TEST_PATIENCE (120 * GST_SECOND)

/* These constructors give the running configuration's backend and memory-mode to each element of
 * this plugin, where the property is still `auto`. */

/* One element with its properties, as in gst-launch: "gpuresize method=area". */
GstElement *test_element_new (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* A whole pipeline, in the NULL state. */
GstElement *test_pipeline_new (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* A bin whose unlinked pads are ghosted as "sink" and "src". */
GstElement *test_bin_new (const char *description);
/* Sets an element or a pipeline to NULL and drops the reference. */
void test_element_free (GstElement *element);
typedef GstElement TestElement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestElement, test_element_free)

/* The child called @name, or else the only one made by the factory @name. Not a new reference. */
GstElement *test_child (GstElement *bin, const char *name);
/* Sets properties, written as in gst-launch: "crop=<0,0,8,8> method=area". */
void test_set (GstElement *element, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Appends " NAME=<1,2.5>" for test_set(), exactly and in any locale. */
void test_append_list (GString *text, const char *name, const double *values, int count);
/* Appends " NAME=2.5". */
void test_append_number (GString *text, const char *name, double value);

/* Changes state without waiting for preroll. NULL on success, else the bus error's text. */
char *test_element_start (GstElement *element, GstState state);
/* Changes state and waits for it; an error fails the test. */
void test_pipeline_set_state (GstElement *pipeline, GstState state);
/* Plays until EOS, and stays in PLAYING; an error fails the test. */
void test_pipeline_run (GstElement *pipeline);
/* The next sample of the appsink @name, or NULL at EOS; an error or silence fails the test. */
GstSample *test_pipeline_pull (GstElement *pipeline, const char *name);

/* Fields of an element's `stats`. */
guint64 test_stats (GstElement *element, const char *field);
char *test_stats_string (GstElement *element, const char *field);

/* These read the bus of a pipeline or of a rig's bin, and drop the other messages before theirs. */
void test_assert_no_error (GstElement *top);
/* Waits for an error, whose message (not its debug text) must contain @words. */
void test_expect_error (GstElement *top, const char *words);
/* Takes the warnings posted so far and counts those that contain @words; an error fails the test.
 */
guint test_count_warnings (GstElement *top, const char *words);
