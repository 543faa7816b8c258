/* Prints what the second of two descriptions by describe-registry lacks of the first.
 * Usage: compare-registry OLD NEW [CAPS_FEATURE_TO_IGNORE]
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gst/gst.h>
#include <stdlib.h>

static const gchar *ignored_feature;

static gboolean
has_caps (const gchar *all, const gchar *part)
{
  g_autoptr (GstCaps) old = gst_caps_from_string (part);
  g_autoptr (GstCaps) new = gst_caps_from_string (all);

  if (ignored_feature && !gst_caps_is_any (old) &&
      gst_caps_features_contains (gst_caps_get_features (old, 0), ignored_feature))
    return TRUE;

  /* One format at a time, as the new caps may spread the formats over several structures. */
  old = gst_caps_normalize (old);
  return new &&gst_caps_is_subset (old, new);
}

static void
compare_list (const gchar *group, const gchar *key, const gchar *old, const gchar *new)
{
  g_auto (GStrv) old_items = g_strsplit (old, ";", -1);
  g_auto (GStrv) new_items = g_strsplit (new, ";", -1);

  for (gchar **item = old_items; **item; item++)
    if (g_str_equal (key, "caps") ? !has_caps (new, *item)
                                  : !g_strv_contains ((const gchar *const *) new_items, *item))
      g_print ("%s: %s lost %s\n", group, key, *item);
}

/* A range may widen, and all else stays. A long double holds any 64-bit integer. */
static gboolean
holds (const gchar *key, const gchar *old, const gchar *new)
{
  if (g_str_equal (key, "minimum"))
    return strtold (new, NULL) <= strtold (old, NULL);
  if (g_str_equal (key, "maximum"))
    return strtold (new, NULL) >= strtold (old, NULL);
  return g_str_equal (old, new);
}

static void
compare_group (GKeyFile *old_facts, GKeyFile *new_facts, const gchar *group)
{
  static const gchar *const lists[] = { "caps", "constants", "flags", "is", "values", NULL };
  g_auto (GStrv) keys = g_key_file_get_keys (old_facts, group, NULL, NULL);

  for (gchar **key = keys; *key; key++) {
    g_autofree gchar *old = g_key_file_get_value (old_facts, group, *key, NULL);
    g_autofree gchar *new = g_key_file_get_value (new_facts, group, *key, NULL);

    if (new &&g_strv_contains (lists, *key))
      compare_list (group, *key, old, new);
    else if (!new || !holds (*key, old, new))
      g_print ("%s: %s was %s, and is %s\n", group, *key, old, new ? new : "gone");
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GKeyFile) old_facts = g_key_file_new ();
  g_autoptr (GKeyFile) new_facts = g_key_file_new ();
  g_autoptr (GError) error = NULL;

  /* Numbers are read with a decimal point. */
  g_setenv ("LC_ALL", "C", TRUE);
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init (&argc, &argv);
  if (argc < 3 || !g_key_file_load_from_file (old_facts, argv[1], G_KEY_FILE_NONE, &error) ||
      !g_key_file_load_from_file (new_facts, argv[2], G_KEY_FILE_NONE, &error)) {
    g_printerr ("%s\n", error ? error->message : "Name two descriptions");
    return 1;
  }
  ignored_feature = argv[3];

  g_auto (GStrv) groups = g_key_file_get_groups (old_facts, NULL);
  for (gchar **group = groups; *group; group++) {
    if (g_key_file_has_group (new_facts, *group))
      compare_group (old_facts, new_facts, *group);
    else
      g_print ("%s is gone\n", *group);
  }
  return 0;
}
