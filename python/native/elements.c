/* Starts GStreamer, finds elements, sets their properties and reads their errors.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "native.h"

#include <string.h>

gboolean
gst_gpu_py_fail (GError **error, GstGpuPyError code, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (GST_GPU_PY_ERROR, code, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
gst_gpu_py_start (const gchar *plugin, GError **error)
{
  if (!gst_init_check (NULL, NULL, error))
    return FALSE;

  g_autoptr (GstPlugin) loaded = plugin ? gst_plugin_load_file (plugin, error) : NULL;
  if (plugin && !loaded)
    return FALSE;

  g_autoptr (GstPlugin) base = gst_registry_find_plugin (gst_registry_get (), "typefindfunctions");
  return base ||
      gst_gpu_py_fail (error, GST_GPU_PY_ERROR_PLUGIN, "GStreamer's base plugins are missing");
}

GstElement *
gst_gpu_py_make_element (const gchar *factory, GError **error)
{
  GstElement *element = gst_element_factory_make (factory, NULL);

  if (!element)
    gst_gpu_py_fail (error, GST_GPU_PY_ERROR_PLUGIN, "GStreamer has no element %s", factory);
  return element ? gst_object_ref_sink (element) : NULL;
}

/* What reads a playlist would fetch whatever that names. */
static gboolean
may_fetch (GstElementFactory *factory)
{
  const gchar *kind = gst_element_factory_get_metadata (factory, GST_ELEMENT_METADATA_KLASS);

  return strstr (kind, "Adaptive") || strstr (kind, "Network");
}

GList *
gst_gpu_py_find_factories (GstElementFactoryListType type, const GstCaps *caps)
{
  /* A search of the registry takes longer than opening a clip. */
  static GMutex lock;
  static GList *all;
  static guint32 cookie;
  GList *found = NULL;

  g_mutex_lock (&lock);
  guint32 current = gst_registry_get_feature_list_cookie (gst_registry_get ());
  if (!all || cookie != current) {
    gst_plugin_feature_list_free (all);
    all = gst_element_factory_list_get_elements (GST_ELEMENT_FACTORY_TYPE_DEMUXER |
            GST_ELEMENT_FACTORY_TYPE_PARSER | GST_ELEMENT_FACTORY_TYPE_DECODER,
        GST_RANK_MARGINAL);
    cookie = current;
  }
  for (GList *link = all; link; link = link->next) {
    if (gst_element_factory_list_is_type (link->data, type) && !may_fetch (link->data) &&
        gst_element_factory_can_sink_any_caps (link->data, caps))
      found = g_list_prepend (found, gst_object_ref (link->data));
  }
  g_mutex_unlock (&lock);
  return g_list_sort (found, gst_plugin_feature_rank_compare_func);
}

GstElement *
gst_gpu_py_make_for_caps (
    GstElementFactoryListType type, const GstCaps *caps, const gchar *what, GError **error)
{
  GList *factories = gst_gpu_py_find_factories (type, caps);
  GstElement *element = factories ? gst_element_factory_create (factories->data, NULL) : NULL;

  gst_plugin_feature_list_free (factories);
  if (!element)
    gst_gpu_py_fail (error, GST_GPU_PY_ERROR_PLUGIN, "GStreamer has no %s for %s", what,
        gst_structure_get_name (gst_caps_get_structure (caps, 0)));
  return element;
}

GError *
gst_gpu_py_read_error (GstMessage *message)
{
  g_autoptr (GError) cause = NULL;
  GstObject *source = GST_MESSAGE_SRC (message);
  GstGpuPyError code = GST_GPU_PY_ERROR_FILE;

  gst_message_parse_error (message, &cause, NULL);
  if (source && g_str_has_prefix (G_OBJECT_TYPE_NAME (source), "GstGpu") &&
      cause->domain != GST_STREAM_ERROR)
    code = g_error_matches (cause, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS)
        ? GST_GPU_PY_ERROR_VALUE
        : GST_GPU_PY_ERROR_DEVICE;
  return g_error_new_literal (GST_GPU_PY_ERROR, code, cause->message);
}

static gboolean
is_settable (const GParamSpec *spec)
{
  return spec && (spec->flags & G_PARAM_WRITABLE) && !(spec->flags & G_PARAM_CONSTRUCT_ONLY);
}

gchar *
gst_gpu_py_list_properties (GObject *object)
{
  GString *names = g_string_new (NULL);
  guint count;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (object), &count);

  for (guint i = 0; i < count; i++) {
    if (is_settable (specs[i]))
      g_string_append_printf (names, "%s ", specs[i]->name);
  }
  return g_string_free (names, FALSE);
}

gboolean
gst_gpu_py_property_is_text (GObject *object, const gchar *name)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (object), name);

  return spec && spec->value_type == G_TYPE_STRING;
}

static gchar *
describe_values (GParamSpec *spec)
{
  if (G_IS_PARAM_SPEC_ENUM (spec)) {
    const GEnumClass *values = G_PARAM_SPEC_ENUM (spec)->enum_class;
    GString *text = g_string_new ("one of");

    for (guint i = 0; i < values->n_values; i++)
      g_string_append_printf (text, "%s %s", i ? "," : "", values->values[i].value_nick);
    return g_string_free (text, FALSE);
  }
  if (G_IS_PARAM_SPEC_INT (spec))
    return g_strdup_printf ("a whole number from %d to %d", G_PARAM_SPEC_INT (spec)->minimum,
        G_PARAM_SPEC_INT (spec)->maximum);
  if (G_IS_PARAM_SPEC_UINT (spec))
    return g_strdup_printf ("a whole number from %u to %u", G_PARAM_SPEC_UINT (spec)->minimum,
        G_PARAM_SPEC_UINT (spec)->maximum);
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    return g_strdup_printf ("a number from %g to %g", G_PARAM_SPEC_DOUBLE (spec)->minimum,
        G_PARAM_SPEC_DOUBLE (spec)->maximum);
  if (spec->value_type == GST_TYPE_ARRAY)
    return g_strdup ("a list");
  return g_strdup_printf (
      "a %s", G_IS_PARAM_SPEC_BOOLEAN (spec) ? "bool" : g_type_name (spec->value_type));
}

gboolean
gst_gpu_py_set_property (GObject *object, const gchar *name, const gchar *text, GError **error)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (object), name);
  g_auto (GValue) value = G_VALUE_INIT;

  g_return_val_if_fail (is_settable (spec), FALSE);

  g_value_init (&value, spec->value_type);
  if (spec->value_type == G_TYPE_STRING) {
    g_value_set_string (&value, text);
  } else {
    /* One number stands for a list of one. */
    g_autofree gchar *spelt = spec->value_type == GST_TYPE_ARRAY && text[0] != '<'
        ? g_strdup_printf ("<%s>", text)
        : g_strdup (text);

    /* GStreamer would wrap a number that is too large for a guint. */
    if (!gst_value_deserialize_with_pspec (&value, spelt, spec) ||
        (spec->value_type == G_TYPE_UINT && g_ascii_strtoull (text, NULL, 0) > G_MAXUINT) ||
        (spec->value_type != GST_TYPE_ARRAY && g_param_value_validate (spec, &value))) {
      g_autofree gchar *values = describe_values (spec);

      return gst_gpu_py_fail (error, GST_GPU_PY_ERROR_VALUE, "%s", values);
    }
  }
  g_object_set_property (object, name, &value);
  return TRUE;
}

void
gst_gpu_py_set_if_there (GstElement *element, const gchar *name, gint value)
{
  g_autofree gchar *text = g_strdup_printf ("%d", value);

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (element), name))
    gst_gpu_py_set_property (G_OBJECT (element), name, text, NULL);
}
