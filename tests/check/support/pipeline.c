/* Elements and pipelines in the running configuration, their statistics and their bus.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pipeline.h"

#include <gst/app/app.h>
#include <string.h>

#include "runner.h"

static void
set_if_auto (GstElement *element, const char *property, const char *nick)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), property);
  g_auto (GValue) value = G_VALUE_INIT;
  test_assert (spec, "%s has no property %s", GST_ELEMENT_NAME (element), property);
  g_object_get_property (G_OBJECT (element), property, &value);
  if (g_param_value_defaults (spec, &value))
    gst_util_set_object_arg (G_OBJECT (element), property, nick);
}

static void
configure (GstElement *element)
{
  GstElementFactory *factory = gst_element_get_factory (element);
  if (GST_IS_BIN (element)) {
    for (GList *child = GST_BIN_CHILDREN (element); child; child = child->next)
      configure (child->data);
  } else if (factory && g_str_has_prefix (GST_OBJECT_NAME (factory), "gpu") &&
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), "backend")) {
    set_if_auto (element, "backend", test_config ()->backend);
    set_if_auto (element, "memory-mode", test_config ()->memory_mode);
  }
}

static GstElement *
adopt (GstElement *element, const char *description, const GError *error)
{
  test_assert (element && !error, "%s: %s", description, error ? error->message : "no element");
  configure (element);
  if (!GST_ELEMENT_BUS (element)) {
    g_autoptr (GstBus) bus = gst_bus_new ();
    gst_element_set_bus (element, bus);
  }
  return gst_object_ref_sink (element);
}

static GstElement *
launch (const char *format, va_list arguments)
{
  g_autofree char *description = g_strdup_vprintf (format, arguments);
  GError *error = NULL;
  GstElement *element = gst_parse_launch (description, &error);
  return adopt (element, description, error);
}

GstElement *
test_element_new (const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  GstElement *element = launch (format, arguments);
  va_end (arguments);
  return element;
}

GstElement *
test_pipeline_new (const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  GstElement *pipeline = launch (format, arguments);
  va_end (arguments);
  g_assert_true (GST_IS_PIPELINE (pipeline));
  return pipeline;
}

GstElement *
test_bin_new (const char *description)
{
  GError *error = NULL;
  GstElement *bin = gst_parse_bin_from_description (description, TRUE, &error);
  return adopt (bin, description, error);
}

void
test_element_free (GstElement *element)
{
  g_assert_cmpint (gst_element_set_state (element, GST_STATE_NULL), ==, GST_STATE_CHANGE_SUCCESS);
  /* Queued messages hold references to the element. */
  if (GST_ELEMENT_BUS (element))
    gst_bus_set_flushing (GST_ELEMENT_BUS (element), TRUE);
  gst_object_unref (element);
}

GstElement *
test_child (GstElement *bin, const char *name)
{
  GstElement *found = gst_bin_get_by_name (GST_BIN (bin), name);
  if (found) {
    gst_object_unref (found);
    return found;
  }
  for (GList *child = GST_BIN_CHILDREN (bin); child; child = child->next)
    if (g_str_equal (GST_OBJECT_NAME (gst_element_get_factory (child->data)), name)) {
      test_assert (!found, "there are several elements of the kind %s", name);
      found = child->data;
    }
  test_assert (found, "there is no element %s", name);
  return found;
}

void
test_set (GstElement *element, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_auto (GStrv) words = NULL;
  if (!*text)
    return;
  test_assert (g_shell_parse_argv (text, NULL, &words, NULL), "cannot parse %s", text);
  for (char **word = words; *word; word++) {
    g_auto (GStrv) pair = g_strsplit (*word, "=", 2);
    GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), pair[0]);
    test_assert (spec && pair[1], "%s has no property %s", GST_ELEMENT_NAME (element), pair[0]);
    g_auto (GValue) value = G_VALUE_INIT;
    g_value_init (&value, spec->value_type);
    if (G_VALUE_HOLDS_STRING (&value))
      g_value_set_string (&value, pair[1]);
    else
      test_assert (
          gst_value_deserialize_with_pspec (&value, pair[1], spec), "cannot parse %s", *word);
    g_object_set_property (G_OBJECT (element), pair[0], &value);
  }
}

void
test_append_list (GString *text, const char *name, const double *values, int count)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf (text, " %s=<", name);
  for (int i = 0; i < count; i++)
    g_string_append_printf (
        text, "%s%s", i ? "," : "", g_ascii_dtostr (number, sizeof number, values[i]));
  g_string_append_c (text, '>');
}

void
test_append_number (GString *text, const char *name, double value)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf (text, " %s=%s", name, g_ascii_dtostr (number, sizeof number, value));
}

/* The text of an error or a warning. */
static char *
message_text (GstMessage *message, gboolean with_details)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *debug = NULL;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, &debug);
  else
    gst_message_parse_warning (message, &error, &debug);
  if (!with_details)
    return g_strdup (error->message);
  return g_strdup_printf (
      "%s: %s\n%s", GST_MESSAGE_SRC_NAME (message), error->message, debug ? debug : "");
}

/* The texts of the warnings that have been taken off the bus, and not yet counted. */
static GAsyncQueue *
get_warnings (GstElement *top)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GAsyncQueue *texts = g_object_get_data (G_OBJECT (top), "test-warnings");

  if (!texts) {
    texts = g_async_queue_new_full (g_free);
    g_object_set_data_full (
        G_OBJECT (top), "test-warnings", texts, (GDestroyNotify) g_async_queue_unref);
  }
  return texts;
}

/* The bus drops whatever comes before the message that is asked for, so warnings are put aside. */
static GstMessage *
pop (GstElement *top, GstClockTime timeout, GstMessageType types)
{
  for (;;) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (top), timeout, types | GST_MESSAGE_WARNING);

    if (!message || GST_MESSAGE_TYPE (message) != GST_MESSAGE_WARNING)
      return g_steal_pointer (&message);
    g_async_queue_push (get_warnings (top), message_text (message, FALSE));
  }
}

static void
fail_if_error (GstMessage *message)
{
  if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    test_fail ("bus error from %s", message_text (message, TRUE));
}

char *
test_element_start (GstElement *element, GstState state)
{
  if (gst_element_set_state (element, state) != GST_STATE_CHANGE_FAILURE)
    return NULL;
  g_autoptr (GstMessage) message = pop (element, 0, GST_MESSAGE_ERROR);
  test_assert (message, "the state change failed without a bus error");
  return message_text (message, FALSE);
}

void
test_pipeline_set_state (GstElement *pipeline, GstState state)
{
  GstStateChangeReturn result = gst_element_set_state (pipeline, state);
  for (GstClockTime waited = 0; result == GST_STATE_CHANGE_ASYNC && waited < TEST_PATIENCE;
       waited += GST_SECOND) {
    result = gst_element_get_state (pipeline, NULL, NULL, GST_SECOND);
    if (result == GST_STATE_CHANGE_ASYNC)
      test_assert_no_error (pipeline);
  }
  if (result == GST_STATE_CHANGE_FAILURE || result == GST_STATE_CHANGE_ASYNC) {
    test_assert_no_error (pipeline);
    test_fail ("the pipeline did not reach the state %d", state);
  }
}

void
test_pipeline_run (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) message =
      pop (pipeline, TEST_PATIENCE, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
  test_assert (message, "the pipeline did not reach EOS");
  fail_if_error (message);
}

GstSample *
test_pipeline_pull (GstElement *pipeline, const char *name)
{
  GstAppSink *sink = GST_APP_SINK (test_child (pipeline, name));
  for (GstClockTime waited = 0; waited < TEST_PATIENCE; waited += GST_SECOND) {
    GstSample *sample = gst_app_sink_try_pull_sample (sink, GST_SECOND);
    if (sample)
      return sample;
    test_assert_no_error (pipeline);
    if (gst_app_sink_is_eos (sink))
      return NULL;
  }
  test_fail ("no sample reached %s", name);
}

static GstStructure *
stats_of (GstElement *element)
{
  GstStructure *stats = NULL;
  g_object_get (element, "stats", &stats, NULL);
  g_assert_nonnull (stats);
  return stats;
}

guint64
test_stats (GstElement *element, const char *field)
{
  g_autoptr (GstStructure) stats = stats_of (element);
  guint64 value = 0;
  test_assert (gst_structure_get_uint64 (stats, field, &value), "stats has no guint64 %s", field);
  return value;
}

char *
test_stats_string (GstElement *element, const char *field)
{
  g_autoptr (GstStructure) stats = stats_of (element);
  const char *value = gst_structure_get_string (stats, field);
  test_assert (value, "stats has no string %s", field);
  return g_strdup (value);
}

void
test_assert_no_error (GstElement *top)
{
  fail_if_error (pop (top, 0, GST_MESSAGE_ERROR));
}

void
test_expect_error (GstElement *top, const char *words)
{
  g_autoptr (GstMessage) message =
      pop (top, TEST_PATIENCE / 4, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
  test_assert (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR,
      "no bus error about \"%s\"", words);
  g_autofree char *text = message_text (message, FALSE);
  test_assert (strstr (text, words), "the bus error does not say \"%s\": %s", words,
      message_text (message, TRUE));
}

guint
test_count_warnings (GstElement *top, const char *words)
{
  guint count = 0;

  test_assert_no_error (top);
  for (char *text; (text = g_async_queue_try_pop (get_warnings (top))); g_free (text))
    count += strstr (text, words) != NULL;
  return count;
}
