/* Compares `classes` with the labels upstream, in a probe that sees one frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "class-check.h"

#include "classes.h"
#include "label-query.h"

#include <gst/gpu/gpu.h>
#include <string.h>

/* The warning explains so many names, and compares so many of their bytes. */
#define MOST_NAMES 8
#define MOST_BYTES 64

/* An element has one from the first event of labels. Under its object lock. */
typedef struct
{
  /* The events' sequence numbers, since a funnel repeats them at each change of input. */
  GHashTable *events;
  /* The warning that still holds, or NULL. */
  gchar *warning;
} Check;

static GQuark
check_quark (void)
{
  return g_quark_from_static_string ("gst-gpu-class-check");
}

static void
check_free (gpointer data)
{
  Check *check = data;

  g_hash_table_unref (check->events);
  g_free (check->warning);
  g_free (check);
}

/* Levenshtein's. */
static guint
count_edits (const gchar *a, const gchar *b)
{
  const guint length = (guint) strnlen (b, MOST_BYTES);
  guint row[MOST_BYTES + 1];

  for (guint j = 0; j <= length; j++)
    row[j] = j;
  for (guint i = 0; i < MOST_BYTES && a[i]; i++) {
    guint diagonal = row[0]++;

    for (guint j = 0; j < length; j++) {
      guint replaced = diagonal + (a[i] != b[j]);

      diagonal = row[j + 1];
      row[j + 1] = MIN (replaced, MIN (row[j], diagonal) + 1);
    }
  }
  return row[length];
}

/* A slip of the hand is nearest. Beyond that a word's start says more than its edits, by which
 * "people" would be an "apple". */
static guint
measure_distance (const gchar *name, const gchar *label)
{
  guint edits = count_edits (name, label), shared = 0;

  while (shared < MOST_BYTES && name[shared] && name[shared] == label[shared])
    shared++;
  return 3 * (gsize) edits <= strnlen (name, MOST_BYTES)
      ? edits
      : (MOST_BYTES + 1 - shared) * (MOST_BYTES + 1) + edits;
}

static const gchar *
find_nearest (const gchar *name, const GPtrArray *labels)
{
  const gchar *nearest = NULL;
  guint least = G_MAXUINT;

  for (guint i = 0; i < labels->len; i++) {
    g_autofree gchar *key = gst_gpu_classes_make_key (labels->pdata[i]);
    guint distance = measure_distance (name, key);

    if (distance < least) {
      least = distance;
      nearest = labels->pdata[i];
    }
  }
  return nearest;
}

/* Such an object was put there by the application, or by an element that we do not know. */
static gboolean
has_other_source (GstBuffer *buffer, GHashTable *keys)
{
  g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (buffer);

  for (guint i = 0; i < objects->len; i++) {
    GQuark label = g_array_index (objects, GstGpuObject, i).label;
    g_autofree gchar *key = gst_gpu_classes_make_key (label ? g_quark_to_string (label) : "");

    if (*key && !g_hash_table_contains (keys, key))
      return TRUE;
  }
  return FALSE;
}

/* Returns the warning, or NULL. */
static gchar *
compare (const GPtrArray *names, const GPtrArray *labels, GstBuffer *buffer)
{
  g_autoptr (GHashTable) keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) list = g_string_new (NULL);
  guint n_unknown = 0;

  for (guint i = 0; i < labels->len; i++)
    g_hash_table_add (keys, gst_gpu_classes_make_key (labels->pdata[i]));
  if (has_other_source (buffer, keys))
    return NULL;

  for (guint i = 0; i < names->len; i++) {
    g_autofree gchar *key = gst_gpu_classes_make_key (names->pdata[i]);

    if (*key && g_hash_table_add (keys, g_strdup (key)) && n_unknown++ < MOST_NAMES)
      g_string_append_printf (list, "%s\"%s\" (the nearest label is \"%s\")", list->len ? ", " : "",
          g_strstrip (names->pdata[i]), find_nearest (key, labels));
  }
  if (n_unknown > MOST_NAMES)
    g_string_append_printf (list, " and %u more", n_unknown - MOST_NAMES);
  if (n_unknown == 0)
    return NULL;

  g_autofree gchar *text = g_utf8_make_valid (list->str, -1);
  return g_strconcat ("classes names what no model upstream can find: ", text, NULL);
}

/* An element that has a `source` chooses objects only where that is `regions`. */
static gboolean
chooses_objects (GstElement *element)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), "source");
  gboolean use_meta;
  gint source;

  g_object_get (element, "use-meta", &use_meta, NULL);
  if (!spec)
    return use_meta;
  g_object_get (element, "source", &source, NULL);
  return use_meta &&
      source == g_enum_get_value_by_nick (G_PARAM_SPEC_ENUM (spec)->enum_class, "regions")->value;
}

static GstPadProbeReturn
check_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstElement *element = data;
  g_autofree gchar *classes = NULL;

  g_object_set_qdata (G_OBJECT (pad), check_quark (), NULL);
  g_object_get (element, "classes", &classes, NULL);

  g_autoptr (GPtrArray) labels = classes && *classes && chooses_objects (element)
      ? gst_gpu_element_query_labels (element)
      : NULL;
  g_autoptr (GPtrArray) names = labels ? gst_gpu_classes_split (classes) : NULL;
  g_autofree gchar *warning = labels ? compare (names, labels, info->data) : NULL;

  GST_OBJECT_LOCK (element);
  Check *check = g_object_get_qdata (G_OBJECT (element), check_quark ());
  gboolean is_new = warning && g_strcmp0 (warning, check->warning) != 0;
  g_free (check->warning);
  check->warning = g_strdup (warning);
  GST_OBJECT_UNLOCK (element);

  if (is_new)
    GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS, ("%s", warning), (NULL));
  return GST_PAD_PROBE_REMOVE;
}

/* A pad is marked while it has the probe. */
static gboolean
await_frame (GstElement *element, GstPad *pad, gpointer unused)
{
  if (g_object_replace_qdata (G_OBJECT (pad), check_quark (), NULL, pad, NULL, NULL))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, check_frame, element, NULL);
  return TRUE;
}

static void
follow_choice (GstElement *element, GParamSpec *spec, gpointer unused)
{
  gst_element_foreach_sink_pad (element, await_frame, NULL);
}

static Check *
add_check (GstElement *element)
{
  static const gchar *const signals[] = { "notify::classes", "notify::use-meta", "notify::source" };
  Check *check = g_new0 (Check, 1);

  check->events = g_hash_table_new (NULL, NULL);
  g_object_set_qdata_full (G_OBJECT (element), check_quark (), check, check_free);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect (element, signals[i], G_CALLBACK (follow_choice), NULL);
  return check;
}

/* Under the object lock. Pads lose their caps when they stop. */
static gboolean
is_starting (GstElement *element)
{
  for (const GList *item = element->sinkpads; item; item = item->next) {
    if (gst_pad_has_current_caps (item->data))
      return FALSE;
  }
  return TRUE;
}

void
gst_gpu_class_check_handle_event (GstPad *pad, GstEvent *event)
{
  gboolean starts = GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START;
  g_autoptr (GstElement) element =
      starts || gst_gpu_event_is_labels (event) ? gst_pad_get_parent_element (pad) : NULL;
  gboolean is_news = FALSE;

  if (!element || !g_object_class_find_property (G_OBJECT_GET_CLASS (element), "classes"))
    return;

  GST_OBJECT_LOCK (element);
  Check *check = g_object_get_qdata (G_OBJECT (element), check_quark ());
  if (!starts) {
    is_news = g_hash_table_add ((check ? check : add_check (element))->events,
        GUINT_TO_POINTER (gst_event_get_seqnum (event)));
  } else if (check && is_starting (element)) {
    g_hash_table_remove_all (check->events);
    g_clear_pointer (&check->warning, g_free);
  }
  GST_OBJECT_UNLOCK (element);

  if (is_news)
    await_frame (element, pad, NULL);
}
