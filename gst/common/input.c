/* Answers the queries at an aggregator's sink pad, and asks upstream for its latency.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "input.h"

#include "caps.h"
#include "lacking.h"

#include <string.h>

#define QUERY_TICKET \
  ((GstQueryType) GST_QUERY_MAKE_TYPE (1000, GST_QUERY_TYPE_DOWNSTREAM | GST_QUERY_TYPE_SERIALIZED))

/* Without an answer about latency there is no deadline, and one stalled input holds up all. So a
 * camera that is not connected yet counts as having none, until its first frame makes the element
 * ask again. And no input has a maximum, which fails the query if it is below another's minimum. */
static GstPadProbeReturn
ask_latency (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  g_autoptr (GstPad) peer =
      GST_QUERY_TYPE (query) == GST_QUERY_LATENCY ? gst_pad_get_peer (pad) : NULL;
  GstClockTime least = 0;
  gboolean live = FALSE;

  if (!peer)
    return GST_PAD_PROBE_OK;
  if (gst_pad_query (peer, query))
    gst_query_parse_latency (query, &live, &least, NULL);
  gst_query_set_latency (query, live, least, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

void
gst_gpu_input_init (GstGpuInput *input, GstAggregatorPad *pad, GstGpuOfferFunc offer)
{
  const gchar *digits = strrchr (GST_OBJECT_NAME (pad), '_');
  guint64 number = digits ? g_ascii_strtoull (digits + 1, NULL, 10) : 0;

  *input = (GstGpuInput){ pad, (gint) MIN (number, G_MAXINT), offer,
    gst_query_new_custom (QUERY_TICKET, gst_structure_new_empty ("ticket")) };
  g_mutex_init (&input->query_lock);
  gst_pad_add_probe (GST_PAD (pad), GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      ask_latency, NULL, NULL);
  gst_gpu_pad_report_lacking_video (GST_PAD (pad));
}

void
gst_gpu_input_clear (GstGpuInput *input)
{
  gst_query_unref (input->ticket);
  g_mutex_clear (&input->query_lock);
}

static GstCaps *
get_possible_caps (GstGpuInput *input, GstGpuElementDevice *device)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (GST_PAD (input->pad));

  return gst_gpu_caps_for_backend (all, gst_gpu_element_device_get_backend (device));
}

static gboolean
answer_caps (GstGpuInput *input, GstGpuElementDevice *device, GstQuery *query)
{
  g_autoptr (GstCaps) possible = get_possible_caps (input, device);
  GstGpuImageInfo info;
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_parse_accept_caps (query, &caps);
    gst_query_set_accept_caps_result (query,
        gst_caps_can_intersect (caps, possible) &&
            gst_gpu_image_info_from_caps (&info, caps, NULL));
    return TRUE;
  }

  gst_query_parse_caps (query, &caps);
  g_autoptr (GstCaps) result = caps
      ? gst_caps_intersect_full (caps, possible, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (possible);
  if (input->offer)
    result = input->offer (result, GST_AGGREGATOR_SRC_PAD (device->element), caps != NULL);
  gst_query_set_caps_result (query, result);
  gst_gpu_query_put_common_formats_first (query);
  return TRUE;
}

static gboolean
answer (GstGpuInput *input, GstGpuElementDevice *device, GstQuery *query)
{
  GstQueryType type = GST_QUERY_TYPE (query);

  if (gst_gpu_element_device_answer_query (device, query))
    return TRUE;
  if (type == GST_QUERY_CAPS || type == GST_QUERY_ACCEPT_CAPS)
    return answer_caps (input, device, query);
  if (!gst_gpu_element_device_drain_for_query (device, query))
    return FALSE;
  if (type != GST_QUERY_ALLOCATION)
    return gst_pad_query_default (GST_PAD (input->pad), GST_OBJECT (device->element), query);

  gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return gst_gpu_element_device_propose_allocation (device, query);
}

/* At a flush, GStreamer 1.22 lets a query's sender go on, and free it, while it is being answered.
 */
gboolean
gst_gpu_input_queue_query (GstGpuInput *input, GstAggregator *owner, GstQuery *query)
{
  GstAggregatorClass *base = g_type_class_peek (GST_TYPE_AGGREGATOR);

  if (query && !GST_QUERY_IS_SERIALIZED (query))
    return base->sink_query_pre_queue (owner, input->pad, query);

  g_mutex_lock (&input->query_lock);
  input->query = query;
  input->answered = FALSE;
  g_mutex_unlock (&input->query_lock);
  base->sink_query_pre_queue (owner, input->pad, input->ticket);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&input->query_lock);
  input->query = NULL;
  return input->answered;
}

gboolean
gst_gpu_input_query (GstGpuInput *input, GstGpuElementDevice *device, GstQuery *query)
{
  if (query != input->ticket)
    return answer (input, device, query);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&input->query_lock);
  if (input->query)
    input->answered = answer (input, device, g_steal_pointer (&input->query));
  return TRUE;
}
