/* Prints as a key file what pipelines rely on: the plugin's elements, with their properties and pad
 * templates, and the library's registered types.
 * Usage: describe-registry PLUGIN [GET_TYPE_FUNCTION...]
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gmodule.h>
#include <gst/gst.h>

static GKeyFile *facts;

static void
add (const gchar *group, const gchar *key, const gchar *item)
{
  g_autofree gchar *before = g_key_file_get_value (facts, group, key, NULL);
  g_autofree gchar *after = g_strconcat (before ? before : "", item, ";", NULL);

  g_key_file_set_value (facts, group, key, after);
}

static gboolean
is_ours (GType type)
{
  return g_str_has_prefix (g_type_name (type), "GstGpu");
}

/* The constants are those of a C header, which an element's own enums do not have. */
static void
describe_values (const gchar *group, GType type, gboolean with_constants)
{
  if (!G_TYPE_IS_ENUM (type) && !G_TYPE_IS_FLAGS (type))
    return;

  g_autoptr (GTypeClass) klass = g_type_class_ref (type);
  gboolean is_enum = G_TYPE_IS_ENUM (type);
  guint n_values = is_enum ? G_ENUM_CLASS (klass)->n_values : G_FLAGS_CLASS (klass)->n_values;

  for (guint i = 0; i < n_values; i++) {
    const GFlagsValue *flag = is_enum ? NULL : &G_FLAGS_CLASS (klass)->values[i];
    GEnumValue value = flag ? (GEnumValue){ (gint) flag->value, flag->value_name, flag->value_nick }
                            : G_ENUM_CLASS (klass)->values[i];
    g_autofree gchar *nick = g_strdup_printf ("%s:%d", value.value_nick, value.value);
    g_autofree gchar *constant = g_strdup_printf ("%s:%d", value.value_name, value.value);

    add (group, "values", nick);
    if (with_constants)
      add (group, "constants", constant);
  }
}

/* Our own base classes are private, and are left out. */
static void
describe_ancestry (const gchar *group, GType type)
{
  g_autofree GType *interfaces = g_type_interfaces (type, NULL);

  for (GType parent = type; parent; parent = g_type_parent (parent))
    if (!is_ours (parent))
      add (group, "is", g_type_name (parent));
  for (const GType *interface = interfaces; interface && *interface; interface++)
    add (group, "is", g_type_name (*interface));
}

static void
describe_value (const gchar *group, const gchar *key, const GValue *value)
{
  gboolean is_null = g_value_fits_pointer (value) && !g_value_peek_pointer (value);
  g_autofree gchar *text = is_null ? NULL : gst_value_serialize (value);

  g_key_file_set_string (facts, group, key, text ? text : "NULL");
}

/* As abilities, so that more is never less: what may change while playing may when paused. */
static void
describe_flags (const gchar *group, guint flags)
{
  if (flags & G_PARAM_READABLE)
    add (group, "flags", "readable");
  if (flags & G_PARAM_WRITABLE)
    add (group, "flags", "writable");
  if (flags & G_PARAM_WRITABLE && !(flags & G_PARAM_CONSTRUCT_ONLY))
    add (group, "flags", "constructed");
  if (flags & (GST_PARAM_MUTABLE_READY | GST_PARAM_MUTABLE_PAUSED | GST_PARAM_MUTABLE_PLAYING))
    add (group, "flags", "ready");
  if (flags & (GST_PARAM_MUTABLE_PAUSED | GST_PARAM_MUTABLE_PLAYING))
    add (group, "flags", "paused");
  if (flags & GST_PARAM_MUTABLE_PLAYING)
    add (group, "flags", "playing");
  if (flags & GST_PARAM_CONTROLLABLE)
    add (group, "flags", "controllable");
}

#define DESCRIBE_RANGE(KIND, kind) \
  if (G_IS_PARAM_SPEC_##KIND (spec)) { \
    g_key_file_set_##kind (facts, group, "minimum", G_PARAM_SPEC_##KIND (spec)->minimum); \
    g_key_file_set_##kind (facts, group, "maximum", G_PARAM_SPEC_##KIND (spec)->maximum); \
  }

static void
describe_domain (const gchar *group, GParamSpec *spec)
{
  g_key_file_set_string (facts, group, "type", g_type_name (spec->value_type));
  describe_values (group, spec->value_type, FALSE);
  DESCRIBE_RANGE (INT, int64)
  DESCRIBE_RANGE (INT64, int64)
  DESCRIBE_RANGE (UINT, uint64)
  DESCRIBE_RANGE (UINT64, uint64)
  DESCRIBE_RANGE (FLOAT, double)
  DESCRIBE_RANGE (DOUBLE, double)

  if (GST_IS_PARAM_SPEC_ARRAY_LIST (spec) && GST_PARAM_SPEC_ARRAY_LIST (spec)->element_spec) {
    g_autofree gchar *inner = g_strconcat (group, " item", NULL);

    describe_domain (inner, GST_PARAM_SPEC_ARRAY_LIST (spec)->element_spec);
  }
}

/* A default is both what the class declares and what a new object has. */
static void
describe_object (const gchar *name, GObject *object)
{
  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (object), &n_specs);

  describe_ancestry (name, G_OBJECT_TYPE (object));
  for (guint i = 0; i < n_specs; i++) {
    GParamSpec *spec = specs[i];
    g_autofree gchar *group = g_strconcat (name, ":", spec->name, NULL);
    g_auto (GValue) value = G_VALUE_INIT;

    if (spec->owner_type == GST_TYPE_OBJECT || spec->owner_type == GST_TYPE_PAD)
      continue;
    describe_domain (group, spec);
    describe_flags (group, spec->flags);
    if (~spec->flags & G_PARAM_READWRITE)
      continue;
    describe_value (group, "default", g_param_spec_get_default_value (spec));
    g_object_get_property (object, spec->name, &value);
    describe_value (group, "initial", &value);
  }
}

static void
describe_template (const gchar *name, GstElement *element, GstPadTemplate *template)
{
  g_autofree gchar *group = g_strconcat (name, ".", template->name_template, NULL);
  g_autoptr (GstCaps) caps = gst_pad_template_get_caps (template);

  g_key_file_set_integer (facts, group, "direction", template->direction);
  g_key_file_set_integer (facts, group, "presence", template->presence);
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    g_autoptr (GstCaps) part = gst_caps_copy_nth (caps, i);
    g_autofree gchar *text = gst_caps_to_string (part);

    add (group, "caps", text);
  }

  g_autoptr (GstPad) pad = template->presence == GST_PAD_REQUEST
      ? gst_element_request_pad (element, template, NULL, NULL)
      : gst_element_get_static_pad (element, template->name_template);
  if (pad)
    describe_object (group, G_OBJECT (pad));
}

static void
describe_element (GstElementFactory *factory)
{
  const gchar *name = GST_OBJECT_NAME (factory);
  g_autoptr (GstElement) element = gst_object_ref_sink (gst_element_factory_create (factory, NULL));

  g_key_file_set_uint64 (
      facts, name, "rank", gst_plugin_feature_get_rank (GST_PLUGIN_FEATURE (factory)));
  describe_object (name, G_OBJECT (element));
  for (const GList *item = gst_element_get_pad_template_list (element); item; item = item->next)
    describe_template (name, element, item->data);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init (&argc, &argv);
  g_autoptr (GstPlugin) plugin = argc > 1 ? gst_plugin_load_file (argv[1], &error) : NULL;
  if (!plugin) {
    g_printerr ("%s\n", error ? error->message : "Name the plugin's file");
    return 1;
  }

  facts = g_key_file_new ();
  GList *features =
      gst_registry_get_feature_list_by_plugin (gst_registry_get (), gst_plugin_get_name (plugin));
  for (const GList *item = features; item; item = item->next)
    if (GST_IS_ELEMENT_FACTORY (item->data))
      describe_element (item->data);
  gst_plugin_feature_list_free (features);

  /* The plugin's handle finds the symbols of the library that it links. */
  GModule *module = g_module_open (argv[1], G_MODULE_BIND_LOCAL);
  for (gint i = 2; i < argc; i++) {
    GType (*get_type) (void) = NULL;

    if (!g_module_symbol (module, argv[i], (gpointer *) &get_type)) {
      g_printerr ("%s\n", g_module_error ());
      return 1;
    }
    describe_ancestry (g_type_name (get_type ()), get_type ());
    describe_values (g_type_name (get_type ()), get_type (), TRUE);
  }

  g_autofree gchar *text = g_key_file_to_data (facts, NULL, NULL);
  g_key_file_unref (facts);
  g_print ("%s", text);
  return 0;
}
