/* A source whose frames the caller fills, in downstream's pool or in system memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "source.h"

#include "support/feed.h"

#include <gst/base/gstpushsrc.h>

typedef struct
{
  GstPushSrc parent;

  gboolean use_pool;
  SourceFill fill;
  gpointer data;
  GstVideoInfo info;
  guint next;
} SoakSource;

typedef GstPushSrcClass SoakSourceClass;

static GType soak_source_get_type (void);
G_DEFINE_TYPE (SoakSource, soak_source, GST_TYPE_PUSH_SRC)

static gboolean
source_set_caps (GstBaseSrc *base, GstCaps *caps)
{
  SoakSource *self = (SoakSource *) base;

  g_assert_true (gst_video_info_from_caps (&self->info, caps));
  gst_base_src_set_blocksize (base, (guint) self->info.size);
  return TRUE;
}

static gboolean
source_decide_allocation (GstBaseSrc *base, GstQuery *query)
{
  g_assert_cmpuint (gst_query_get_n_allocation_pools (query), ==, 1);
  if (!((SoakSource *) base)->use_pool) {
    gst_query_remove_nth_allocation_pool (query, 0);
    gst_query_remove_nth_allocation_param (query, 0);
  }
  return GST_BASE_SRC_CLASS (soak_source_parent_class)->decide_allocation (base, query);
}

static GstFlowReturn
source_fill (GstPushSrc *base, GstBuffer *buffer)
{
  SoakSource *self = (SoakSource *) base;
  GstVideoFrame frame;

  g_assert_true ((buffer->pool != NULL) == self->use_pool);
  if (!gst_video_frame_map (
          &frame, &self->info, buffer, GST_MAP_WRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
    return GST_FLOW_ERROR;
  GST_BUFFER_PTS (buffer) = test_frame_time (self->next);
  GST_BUFFER_DURATION (buffer) = test_frame_time (self->next + 1) - GST_BUFFER_PTS (buffer);

  gboolean filled = self->fill (&frame, self->next++, self->data);
  gst_video_frame_unmap (&frame);
  return filled ? GST_FLOW_OK : GST_FLOW_EOS;
}

static void
soak_source_class_init (SoakSourceClass *klass)
{
  static GstStaticPadTemplate template =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("video/x-raw"));

  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &template);
  GST_BASE_SRC_CLASS (klass)->set_caps = source_set_caps;
  GST_BASE_SRC_CLASS (klass)->decide_allocation = source_decide_allocation;
  klass->fill = source_fill;
}

static void
soak_source_init (SoakSource *self)
{
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}

GstElement *
source_new (gboolean use_pool, SourceFill fill, gpointer data)
{
  SoakSource *self = g_object_new (soak_source_get_type (), NULL);

  self->use_pool = use_pool;
  self->fill = fill;
  self->data = data;
  return GST_ELEMENT (self);
}
