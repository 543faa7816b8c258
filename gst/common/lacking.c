/* Watches a sink pad's negotiation for formats and sizes that it will refuse.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lacking.h"

#include <gst/gpu/gpu.h>

/* A chain of elements is no longer than this, unless it is a loop. */
#define MOST_LINKS 64

/* The last cause of each kind, under the pad's object lock. */
typedef struct
{
  gchar *warning;
  gchar *error;
} Posted;

static void
free_posted (gpointer posted)
{
  g_free (((Posted *) posted)->warning);
  g_free (((Posted *) posted)->error);
  g_free (posted);
}

static gboolean
is_video (const GstStructure *structure)
{
  return gst_structure_has_name (structure, "video/x-raw") ||
      gst_structure_has_name (structure, "video/x-bayer");
}

/* The first format of the caps, if they are video and the pad takes none of their formats. */
static gchar *
find_lacking_format (GstPad *pad, const GstCaps *caps)
{
  g_autoptr (GstCaps) taken = gst_pad_get_pad_template_caps (pad);
  const GValue *first = NULL;

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GValue *formats = gst_structure_get_value (gst_caps_get_structure (caps, i), "format");

    if (!formats || !is_video (gst_caps_get_structure (caps, i)))
      return NULL;
    for (guint k = 0; k < gst_caps_get_size (taken); k++) {
      const GValue *ours = gst_structure_get_value (gst_caps_get_structure (taken, k), "format");

      if (!ours || gst_value_intersect (NULL, formats, ours))
        return NULL;
    }
    first = first ? first : formats;
  }
  if (first && GST_VALUE_HOLDS_LIST (first) && gst_value_list_get_size (first) > 0)
    first = gst_value_list_get_value (first, 0);
  return first && G_VALUE_HOLDS_STRING (first) ? g_value_dup_string (first) : NULL;
}

/* Returns NULL unless the caps are video that the pad refuses. */
static gchar *
explain (GstPad *pad, const GstCaps *caps, gboolean are_complete)
{
  g_autofree gchar *format = find_lacking_format (pad, caps);
  g_autoptr (GError) error = NULL;
  GstGpuImageInfo info;

  if (format)
    return g_strdup_printf ("cannot take video in the format %s; put a %s before this element",
        format, gst_gpu_format_from_name (format) ? "gpuconvert" : "videoconvert");
  if (are_complete && gst_caps_is_fixed (caps) && is_video (gst_caps_get_structure (caps, 0)) &&
      !gst_gpu_image_info_from_caps (&info, caps, &error))
    return g_strdup_printf ("cannot take this video: %s", error->message);
  return NULL;
}

static void
post (GstPad *pad, gchar **last, gboolean is_error, gchar *cause)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);

  GST_OBJECT_LOCK (pad);
  gboolean is_new = g_strcmp0 (*last, cause) != 0;
  g_free (*last);
  *last = g_strdup (cause);
  GST_OBJECT_UNLOCK (pad);

  if (element && cause && is_new)
    gst_element_message_full (element, is_error ? GST_MESSAGE_ERROR : GST_MESSAGE_WARNING,
        GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, cause, NULL, __FILE__, GST_FUNCTION, __LINE__);
  else
    g_free (cause);
}

/* The sink pad, this one or one upstream, that has no peer yet; else NULL. */
static GstPad *
find_open_end (GstPad *pad)
{
  g_autoptr (GstPad) end = gst_object_ref (pad);

  for (gint i = 0; end && i < MOST_LINKS; i++) {
    g_autoptr (GstPad) peer = gst_pad_get_peer (end);

    if (!peer)
      return g_steal_pointer (&end);
    gst_object_unref (end);
    end = gst_pad_get_single_internal_link (peer);
  }
  return NULL;
}

static gboolean
offer_if_unlinked (GstElement *element, GstPad *source, gpointer end)
{
  g_autoptr (GstCaps) caps = gst_pad_is_linked (source) ? NULL : gst_pad_get_current_caps (source);

  if (caps && is_video (gst_caps_get_structure (caps, 0)))
    gst_caps_unref (gst_pad_query_caps (end, caps));
  return TRUE;
}

static void
offer_unlinked_pads (const GValue *element, gpointer end)
{
  gst_element_foreach_src_pad (g_value_get_object (element), offer_if_unlinked, end);
}

/* Linking a decoder's new pad asks what we take, and fails without showing what it has. So the open
 * end is asked about each waiting pad's caps. Those reach us if nothing on the way converts them.
 */
static void
look_for_waiting_video (GstPad *pad)
{
  g_autoptr (GstPad) end = find_open_end (pad);
  g_autoptr (GstObject) owner = end ? gst_pad_get_parent (end) : NULL;
  g_autoptr (GstObject) bin = owner ? gst_object_get_parent (owner) : NULL;

  if (GST_IS_BIN (bin)) {
    g_autoptr (GstIterator) elements = gst_bin_iterate_elements (GST_BIN (bin));

    while (gst_iterator_foreach (elements, offer_unlinked_pads, end) == GST_ITERATOR_RESYNC)
      gst_iterator_resync (elements);
  }
}

static void
watch_query (GstPad *pad, GstQuery *query, Posted *posted)
{
  gboolean is_proposal = GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS;
  GstCaps *caps;
  gchar *cause;

  if (is_proposal)
    gst_query_parse_accept_caps (query, &caps);
  else
    gst_query_parse_caps (query, &caps);

  if (!caps && !gst_pad_has_current_caps (pad) && gst_pad_is_active (pad))
    look_for_waiting_video (pad);
  else if (caps && (cause = explain (pad, caps, is_proposal)))
    post (pad, &posted->warning, FALSE, cause);
}

static GstPadProbeReturn
watch (GstPad *pad, GstPadProbeInfo *info, gpointer posted)
{
  GstCaps *caps;

  if (GST_IS_QUERY (info->data)) {
    GstQueryType type = GST_QUERY_TYPE (info->data);

    if (type == GST_QUERY_CAPS || type == GST_QUERY_ACCEPT_CAPS)
      watch_query (pad, info->data, posted);
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS) {
    gst_event_parse_caps (info->data, &caps);
    post (pad, &((Posted *) posted)->error, TRUE, explain (pad, caps, TRUE));
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_STREAM_START) {
    post (pad, &((Posted *) posted)->warning, FALSE, NULL);
    post (pad, &((Posted *) posted)->error, TRUE, NULL);
  }
  return GST_PAD_PROBE_OK;
}

void
gst_gpu_pad_report_lacking_video (GstPad *pad)
{
  gst_pad_add_probe (pad,
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM |
          GST_PAD_PROBE_TYPE_PUSH,
      watch, g_new0 (Posted, 1), free_posted);
}
