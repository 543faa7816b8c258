/* The query and the event by which sources of objects make their labels known.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "label-query.h"

#define NAME "GstGpuLabels"

GstEvent *
gst_gpu_event_new_labels (void)
{
  return gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_STICKY, gst_structure_new_empty (NAME));
}

gboolean
gst_gpu_event_is_labels (GstEvent *event)
{
  return GST_EVENT_TYPE (event) == GST_EVENT_CUSTOM_DOWNSTREAM_STICKY &&
      gst_event_has_name (event, NAME);
}

gboolean
gst_gpu_query_is_labels (GstQuery *query)
{
  const GstStructure *fields =
      GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM ? gst_query_get_structure (query) : NULL;

  return fields && gst_structure_has_name (fields, NAME);
}

void
gst_gpu_query_add_labels (GstQuery *query, GStrv labels)
{
  GstStructure *fields = gst_query_writable_structure (query);
  GPtrArray *all = g_value_get_boxed (gst_structure_get_value (fields, "labels"));

  if (!labels || !*labels)
    gst_structure_set (fields, "any", G_TYPE_BOOLEAN, TRUE, NULL);
  for (gsize i = 0; labels && labels[i]; i++)
    g_ptr_array_add (all, labels[i]);
  g_free (labels);
}

/* Other makers' elements do not know the query, and few of them have the class Analyzer. */
static gboolean
is_foreign_detector (GstElement *element)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  if (!factory ||
      g_strcmp0 (gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)), "gpu") == 0)
    return FALSE;

  g_autofree gchar *words = g_strconcat (GST_OBJECT_NAME (factory), " ",
      gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS), NULL);
  return g_regex_match_simple ("analy[sz]er|detect|infer|tensordec", words, G_REGEX_CASELESS, 0);
}

static gboolean
follows_foreign_detector (GstPad *sink, gpointer unused)
{
  g_autoptr (GstPad) source = gst_pad_get_peer (sink);
  g_autoptr (GstElement) element = source ? gst_pad_get_parent_element (source) : NULL;

  return (element && is_foreign_detector (element)) ||
      (source && gst_pad_forward (source, follows_foreign_detector, NULL));
}

static gboolean
ask (GstElement *element, GstPad *sink, gpointer query)
{
  gst_pad_peer_query (sink, query);
  if (follows_foreign_detector (sink, NULL))
    gst_gpu_query_add_labels (query, NULL);
  return TRUE;
}

/* Fills in `labels`, and returns whether there may be any others. */
static gboolean
ask_upstream (GstElement *element, GPtrArray *labels)
{
  g_autoptr (GstQuery) query = gst_query_new_custom (
      GST_QUERY_CUSTOM, gst_structure_new (NAME, "labels", G_TYPE_PTR_ARRAY, labels, NULL));

  gst_element_foreach_sink_pad (element, ask, query);
  return gst_structure_has_field (gst_query_get_structure (query), "any");
}

GPtrArray *
gst_gpu_element_query_labels (GstElement *element)
{
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);

  return ask_upstream (element, labels) || labels->len == 0 ? NULL : g_steal_pointer (&labels);
}

gboolean
gst_gpu_element_follows_source_of_objects (GstElement *element)
{
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);

  return ask_upstream (element, labels) || labels->len > 0;
}
