/* Filters a buffer's objects by class and confidence.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "selection.h"

#include "param-specs.h"

enum
{
  USE_META,
  CLASSES,
  MIN_CONFIDENCE,
};

void
gst_gpu_selection_install_properties (GObjectClass *klass, guint first_id)
{
  g_object_class_install_property (klass, first_id + USE_META,
      g_param_spec_boolean ("use-meta", "Use meta",
          "Read objects from region-of-interest and analytics metas", TRUE, GST_GPU_PARAM_FLAGS));
  g_object_class_install_property (klass, first_id + CLASSES,
      g_param_spec_string ("classes", "Classes",
          "The labels to keep, separated by commas; empty keeps all", "", GST_GPU_PARAM_FLAGS));
  g_object_class_install_property (klass, first_id + MIN_CONFIDENCE,
      g_param_spec_double ("min-confidence", "Minimum confidence",
          "Leave out objects with less confidence; those with none are kept", 0, G_MAXDOUBLE, 0,
          GST_GPU_PARAM_FLAGS));
}

void
gst_gpu_selection_init (GstGpuSelection *selection, gpointer element, guint first_id)
{
  *selection = (GstGpuSelection){ element, first_id, .use_meta = TRUE, .classes = g_strdup (""),
    .labels = g_array_new (FALSE, FALSE, sizeof (GQuark)) };
}

void
gst_gpu_selection_clear (GstGpuSelection *selection)
{
  g_free (selection->classes);
  g_array_unref (selection->labels);
}

static void
set_classes (GstGpuSelection *selection, const gchar *classes)
{
  g_auto (GStrv) names = g_strsplit (classes, ",", -1);

  g_free (selection->classes);
  selection->classes = g_strdup (classes);
  g_array_set_size (selection->labels, 0);
  for (gchar **name = names; *name; name++) {
    if (*g_strstrip (*name))
      g_array_append_vals (selection->labels, &(GQuark){ g_quark_from_string (*name) }, 1);
  }
}

gboolean
gst_gpu_selection_set_property (GstGpuSelection *selection, guint id, const GValue *value)
{
  guint own_id = id - selection->first_id;

  GST_OBJECT_LOCK (selection->element);
  if (own_id == USE_META)
    selection->use_meta = g_value_get_boolean (value);
  else if (own_id == CLASSES)
    set_classes (selection, g_value_get_string (value) ? g_value_get_string (value) : "");
  else if (own_id == MIN_CONFIDENCE)
    selection->min_confidence = g_value_get_double (value);
  GST_OBJECT_UNLOCK (selection->element);
  return own_id < GST_GPU_SELECTION_N_PROPERTIES;
}

gboolean
gst_gpu_selection_get_property (GstGpuSelection *selection, guint id, GValue *value)
{
  guint own_id = id - selection->first_id;

  GST_OBJECT_LOCK (selection->element);
  if (own_id == USE_META)
    g_value_set_boolean (value, selection->use_meta);
  else if (own_id == CLASSES)
    g_value_set_string (value, selection->classes);
  else if (own_id == MIN_CONFIDENCE)
    g_value_set_double (value, selection->min_confidence);
  GST_OBJECT_UNLOCK (selection->element);
  return own_id < GST_GPU_SELECTION_N_PROPERTIES;
}

static gboolean
keeps (const GstGpuSelection *selection, const GstGpuObject *object)
{
  /* As floats, since analytics metas hold those: 0.7f is less than 0.7. */
  if (selection->min_confidence > 0 && object->has_confidence &&
      (gfloat) object->confidence < (gfloat) selection->min_confidence)
    return FALSE;
  for (guint i = 0; i < selection->labels->len; i++) {
    GQuark label = g_array_index (selection->labels, GQuark, i);

    if (label == object->label || label == object->kind)
      return TRUE;
  }
  return selection->labels->len == 0;
}

GArray *
gst_gpu_selection_get_objects (GstGpuSelection *selection, GstBuffer *buffer)
{
  GST_OBJECT_LOCK (selection->element);
  GArray *objects = selection->use_meta ? gst_gpu_buffer_get_objects (buffer)
                                        : g_array_new (FALSE, FALSE, sizeof (GstGpuObject));
  GstGpuObject *all = (GstGpuObject *) objects->data;
  guint kept = 0;

  for (guint i = 0; i < objects->len; i++) {
    if (keeps (selection, &all[i]) && kept++ < i)
      all[kept - 1] = all[i];
  }
  GST_OBJECT_UNLOCK (selection->element);
  return g_array_set_size (objects, kept);
}
