/* Repairs the copying of analytics metas where GStreamer's own loses detections, as 1.28.1's does.
 * Any element that makes a shared buffer writable would otherwise take a mask's objects away.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/debug.h"
#include "move.h"

#include <gst/analytics/analytics.h>

static GstMetaTransformFunction stock_transform;

static gboolean
copies_keep_detections (void)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  GstAnalyticsMtd entry;
  gpointer state = NULL;

  gst_analytics_relation_meta_add_od_mtd (
      gst_buffer_add_analytics_relation_meta (buffer), 0, 0, 0, 1, 1, 1, &entry);

  g_autoptr (GstBuffer) copy = gst_buffer_copy (buffer);
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (copy);
  return meta &&
      gst_analytics_relation_meta_iterate (
          meta, &state, gst_analytics_od_mtd_get_mtd_type (), &entry);
}

static gboolean
transform (GstBuffer *destination, GstMeta *meta, GstBuffer *source, GQuark type, gpointer data)
{
  if (GST_META_TRANSFORM_IS_COPY (type))
    return gst_gpu_move_analytics (destination, meta, source, NULL);
  return stock_transform (destination, meta, source, type, data);
}

void
gst_gpu_mend_analytics_copies (void)
{
  /* GStreamer keeps a registration on the heap, for as long as it runs. */
  GstMetaInfo *info = (GstMetaInfo *) gst_analytics_relation_meta_get_info ();

  if (copies_keep_detections ())
    return;
  GST_INFO ("this GStreamer loses detections in a copy, so its copy of analytics is replaced");
  stock_transform = info->transform_func;
  g_atomic_pointer_set (&info->transform_func, transform);
}
