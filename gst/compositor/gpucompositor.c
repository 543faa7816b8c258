/* The gpucompositor element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gpucompositor
 *
 * Makes one picture of several streams, which may differ in size, format, rate and memory: a wall
 * with `layout=grid`, or else whatever the pads' properties say, as compositor does. Objects move
 * into their tiles.
 *
 * ```
 * gst-launch-1.0 gpucompositor name=wall layout=grid ! fakesink \
 *     videotestsrc ! wall.  videotestsrc pattern=ball ! wall.
 * ```
 */

#include "common/caps.h"
#include "common/queries.h"
#include "output-caps.h"
#include "screen.h"
#include "wall-time.h"

#include "common/compat.h"

#include <gst/video/navigation.h>

typedef enum
{
  LAYOUT_MANUAL,
  LAYOUT_GRID,
} Layout;

G_DECLARE_FINAL_TYPE (GstGpuCompositor, gst_gpu_compositor, GST, GPU_COMPOSITOR, GstVideoAggregator)

struct _GstGpuCompositor
{
  GstVideoAggregator parent;

  GstGpuProperties properties;
  GstGpuElementDevice device;
  GstGpuMethod method;
  gboolean antialias;
  guint background_color;
  Layout layout;
  guint columns;

  /* The aggregating thread's. */
  GstGpuScreen screen;
  /* The last caps that were chosen with an input to go by, or NULL. */
  GstCaps *chosen;
  /* Whether the last negotiation failed. */
  gboolean refused;
  GstGpuWallTime time;
};

static void init_child_proxy (GstChildProxyInterface *proxy);

G_DEFINE_TYPE_WITH_CODE (GstGpuCompositor, gst_gpu_compositor, GST_TYPE_VIDEO_AGGREGATOR,
    G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, init_child_proxy))
GST_ELEMENT_REGISTER_DECLARE (gpucompositor);
GST_ELEMENT_REGISTER_DEFINE (
    gpucompositor, "gpucompositor", GST_RANK_NONE, gst_gpu_compositor_get_type ());

#define PARENT_CLASS GST_AGGREGATOR_CLASS (gst_gpu_compositor_parent_class)
#define MEMBER(name) GST_GPU_MEMBER (GstGpuCompositor, name)

/* Returns the sink pads, from the bottom up. */
static GPtrArray *
list_pads (gpointer element)
{
  GST_OBJECT_LOCK (element);
  GPtrArray *pads = g_ptr_array_new_full (GST_ELEMENT (element)->numsinkpads, gst_object_unref);
  for (const GList *item = GST_ELEMENT (element)->sinkpads; item; item = item->next)
    g_ptr_array_add (pads, gst_object_ref (item->data));
  GST_OBJECT_UNLOCK (element);
  return pads;
}

static GObject *
get_child (GstChildProxy *proxy, guint index)
{
  GST_OBJECT_LOCK (proxy);
  GObject *pad = g_list_nth_data (GST_ELEMENT (proxy)->sinkpads, index);
  if (pad)
    gst_object_ref (pad);
  GST_OBJECT_UNLOCK (proxy);
  return pad;
}

static guint
count_children (GstChildProxy *proxy)
{
  GST_OBJECT_LOCK (proxy);
  guint count = GST_ELEMENT (proxy)->numsinkpads;
  GST_OBJECT_UNLOCK (proxy);
  return count;
}

static void
init_child_proxy (GstChildProxyInterface *proxy)
{
  proxy->get_child_by_index = get_child;
  proxy->get_children_count = count_children;
}

static GstPad *
gst_gpu_compositor_request_new_pad (
    GstElement *element, GstPadTemplate *template, const gchar *name, const GstCaps *caps)
{
  GstPad *pad = GST_ELEMENT_CLASS (PARENT_CLASS)->request_new_pad (element, template, name, caps);

  if (pad)
    gst_child_proxy_child_added (GST_CHILD_PROXY (element), G_OBJECT (pad), GST_OBJECT_NAME (pad));
  return pad;
}

static void
gst_gpu_compositor_release_pad (GstElement *element, GstPad *pad)
{
  gst_child_proxy_child_removed (GST_CHILD_PROXY (element), G_OBJECT (pad), GST_OBJECT_NAME (pad));
  GST_ELEMENT_CLASS (PARENT_CLASS)->release_pad (element, pad);
  gst_gpu_wall_time_note_release (&GST_GPU_COMPOSITOR (element)->time, GST_AGGREGATOR (element));
}

static void
gst_gpu_compositor_finalize (GObject *object)
{
  gst_gpu_element_device_clear (&GST_GPU_COMPOSITOR (object)->device);

  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static GstStateChangeReturn
gst_gpu_compositor_change_state (GstElement *element, GstStateChange transition)
{
  return gst_gpu_element_device_change_state (
      &GST_GPU_COMPOSITOR (element)->device, gst_gpu_compositor_parent_class, transition);
}

static gboolean
gst_gpu_compositor_start (GstAggregator *aggregator)
{
  GstGpuCompositor *self = GST_GPU_COMPOSITOR (aggregator);

  gst_gpu_screen_start (&self->screen, &self->device);
  gst_gpu_wall_time_reset (&self->time);
  self->refused = FALSE;
  return PARENT_CLASS->start (aggregator);
}

static gboolean
gst_gpu_compositor_stop (GstAggregator *aggregator)
{
  GstGpuCompositor *self = GST_GPU_COMPOSITOR (aggregator);
  g_autoptr (GPtrArray) pads = list_pads (self);

  for (guint i = 0; i < pads->len; i++)
    gst_gpu_compositor_pad_reset (pads->pdata[i]);
  gst_gpu_screen_stop (&self->screen);
  gst_clear_caps (&self->chosen);
  gst_gpu_properties_reset (&self->properties);
  return PARENT_CLASS->stop (aggregator);
}

static GstFlowReturn
gst_gpu_compositor_flush (GstAggregator *aggregator)
{
  GstGpuCompositor *self = GST_GPU_COMPOSITOR (aggregator);
  GstFlowReturn flow = PARENT_CLASS->flush (aggregator);

  gst_gpu_wall_time_reset (&self->time);
  return gst_gpu_element_device_flush (&self->device) ? flow : GST_FLOW_ERROR;
}

/* The base class aborts on a segment that is not in time. */
static GstFlowReturn
gst_gpu_compositor_queue_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  const GstSegment *segment = NULL;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    gst_event_parse_segment (event, &segment);
  if (!segment || segment->format == GST_FORMAT_TIME)
    return PARENT_CLASS->sink_event_pre_queue (aggregator, pad, event);

  GST_ELEMENT_ERROR (aggregator, STREAM, FORMAT,
      ("%s: the stream is not measured in time; on an appsrc, set format=time",
          GST_OBJECT_NAME (pad)),
      (NULL));
  gst_event_unref (event);
  return GST_FLOW_ERROR;
}

static gboolean
gst_gpu_compositor_sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    gst_gpu_element_device_drain (&GST_GPU_COMPOSITOR (aggregator)->device);
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return PARENT_CLASS->sink_event (aggregator, pad, event);

  g_autoptr (GstEvent) given = event;
  gst_event_parse_caps (given, &caps);
  if (!gst_gpu_compositor_pad_set_caps (GST_GPU_COMPOSITOR_PAD (pad), caps))
    return FALSE;

  g_autoptr (GstCaps) plain = gst_gpu_compositor_make_plain_caps (caps, TRUE);
  return PARENT_CLASS->sink_event (aggregator, pad, gst_event_new_caps (plain));
}

static gboolean
gst_gpu_compositor_src_event (GstAggregator *aggregator, GstEvent *event)
{
  gboolean handled = FALSE;
  gdouble x, y;

  if (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION ||
      !gst_navigation_event_get_coordinates (event, &x, &y))
    return PARENT_CLASS->src_event (aggregator, event);

  g_autoptr (GPtrArray) pads = list_pads (aggregator);
  for (guint i = 0; i < pads->len; i++)
    handled |= gst_gpu_compositor_pad_navigate (pads->pdata[i], event, x, y);
  gst_event_unref (event);
  return handled;
}

static gboolean
gst_gpu_compositor_queue_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  gboolean answered =
      gst_gpu_input_queue_query (&GST_GPU_COMPOSITOR_PAD (pad)->input, aggregator, query);

  /* The picture that shows stays out of upstream's pool until the next one has come. */
  if (answered && GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    gst_gpu_query_add_held_buffers (query, 1);
  return answered;
}

static gboolean
gst_gpu_compositor_sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  return gst_gpu_input_query (
      &GST_GPU_COMPOSITOR_PAD (pad)->input, &GST_GPU_COMPOSITOR (aggregator)->device, query);
}

static gboolean
gst_gpu_compositor_src_query (GstAggregator *aggregator, GstQuery *query)
{
  return gst_gpu_element_device_answer_query (&GST_GPU_COMPOSITOR (aggregator)->device, query) ||
      PARENT_CLASS->src_query (aggregator, query);
}

static gboolean
apply (GstObject *owner, GError **error)
{
  GstGpuCompositor *self = GST_GPU_COMPOSITOR (owner);

  gst_gpu_composer_set_filter (self->screen.composer, self->method, self->antialias);
  gst_gpu_composer_set_background (self->screen.composer, self->background_color);
  self->screen.columns = self->columns;
  return TRUE;
}

static gboolean
update (GstGpuCompositor *self, const GPtrArray *pads, GError **error)
{
  for (guint i = 0; i < pads->len; i++) {
    if (!gst_gpu_compositor_pad_update (pads->pdata[i], error))
      return FALSE;
  }
  return gst_gpu_properties_update (&self->properties, apply, error) &&
      (pads->len <= GST_GPU_MAX_LAYERS ||
          gst_gpu_refuse_property (
              error, "there are %u pads, and %d is the most", pads->len, GST_GPU_MAX_LAYERS));
}

static GstFlowReturn
gst_gpu_compositor_update_src_caps (
    GstAggregator *aggregator, GstCaps *downstream, GstCaps **result)
{
  GstGpuCompositor *self = GST_GPU_COMPOSITOR (aggregator);
  g_autoptr (GPtrArray) pads = list_pads (self);
  GError *error = NULL;

  if (!update (self, pads, &error))
    return gst_gpu_reporter_fail (&self->device.reporter, error);

  GstGpuCompositorWish wish = { pads, self->layout == LAYOUT_GRID,
    self->background_color >> 24 < 0xff, self->chosen };
  g_autoptr (GstCaps) offers = gst_gpu_caps_choose_memory (
      gst_gpu_caps_for_backend (downstream, gst_gpu_element_device_get_backend (&self->device)),
      aggregator->srcpad);
  g_autoptr (GstCaps) caps = gst_gpu_compositor_choose_caps (offers, &wish);
  if (gst_caps_is_empty (caps)) {
    GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
        ("downstream takes no progressive video with a frame rate, in memory of this back end"),
        ("it takes %" GST_PTR_FORMAT, downstream));
    return GST_FLOW_NOT_NEGOTIATED;
  }

  self->screen.grid = wish.grid;
  for (guint i = 0; i < pads->len; i++) {
    if (((GstGpuCompositorPad *) pads->pdata[i])->latest.caps)
      gst_caps_replace (&self->chosen, caps);
  }
  *result = g_steal_pointer (&caps);
  return GST_FLOW_OK;
}

/* Does for floats what the base class does for the formats that it knows. */
static gboolean
set_output_info (GstAggregator *aggregator, GstCaps *plain)
{
  GstVideoAggregator *base = GST_VIDEO_AGGREGATOR (aggregator);
  GstSegment *segment = &GST_AGGREGATOR_PAD (aggregator->srcpad)->segment;
  guint64 position = segment->position;
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, plain))
    return FALSE;
  /* Nothing else makes it count frames anew from here. */
  if (info.fps_n != base->info.fps_n || info.fps_d != base->info.fps_d) {
    PARENT_CLASS->flush (aggregator);
    segment->position = position;
  }
  GST_OBJECT_LOCK (base);
  base->info = info;
  GST_OBJECT_UNLOCK (base);
  return TRUE;
}

static gboolean
gst_gpu_compositor_negotiated_src_caps (GstAggregator *aggregator, GstCaps *caps)
{
  GstGpuCompositor *self = GST_GPU_COMPOSITOR (aggregator);
  g_autoptr (GstCaps) plain = gst_gpu_compositor_make_plain_caps (caps, FALSE);

  if (!gst_gpu_image_info_from_caps (&self->screen.info, caps, NULL) ||
      !(plain == caps ? PARENT_CLASS->negotiated_src_caps (aggregator, caps)
                      : set_output_info (aggregator, plain)))
    return FALSE;

  gint fps_n = 1, fps_d = 1;
  gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &fps_n, &fps_d);
  GstClockTime frame = gst_util_uint64_scale (GST_SECOND, fps_d, fps_n);
  gst_aggregator_set_latency (aggregator, frame, frame);
  return TRUE;
}

static gboolean
gst_gpu_compositor_negotiate (GstAggregator *aggregator)
{
  GstGpuCompositor *self = GST_GPU_COMPOSITOR (aggregator);

  self->refused = !PARENT_CLASS->negotiate (aggregator);
  return !self->refused;
}

static gboolean
gst_gpu_compositor_decide_allocation (GstAggregator *aggregator, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool =
      gst_gpu_element_device_decide_allocation (&GST_GPU_COMPOSITOR (aggregator)->device, query);

  return pool != NULL;
}

static GstFlowReturn
gst_gpu_compositor_create_output_buffer (GstVideoAggregator *base, GstBuffer **output)
{
  GstGpuReporter *reporter = &GST_GPU_COMPOSITOR (base)->device.reporter;
  g_autoptr (GstBufferPool) pool = gst_aggregator_get_buffer_pool (GST_AGGREGATOR (base));

  if (gst_gpu_reporter_has_failed (reporter) || gst_gpu_reporter_has_refused_caps (reporter))
    return GST_FLOW_ERROR;
  if (!pool)
    return GST_FLOW_NOT_NEGOTIATED;

  /* If downstream offers the same pool again, the base class deactivates it as the old one. */
  GstFlowReturn flow = gst_buffer_pool_set_active (pool, TRUE)
      ? gst_buffer_pool_acquire_buffer (pool, output, NULL)
      : GST_FLOW_ERROR;
  return flow == GST_FLOW_ERROR ? gst_gpu_reporter_fail (reporter, NULL) : flow;
}

static GstFlowReturn
gst_gpu_compositor_aggregate_frames (GstVideoAggregator *base, GstBuffer *output)
{
  GstGpuCompositor *self = GST_GPU_COMPOSITOR (base);
  g_autoptr (GPtrArray) pads = list_pads (self);
  GError *error = NULL;

  gst_gpu_properties_sync (
      &self->properties, &GST_AGGREGATOR_PAD (GST_AGGREGATOR_SRC_PAD (self))->segment, output);
  if (!update (self, pads, &error) || !gst_gpu_screen_show (&self->screen, pads, output, &error))
    return gst_gpu_reporter_fail (&self->device.reporter, error);

  g_atomic_pointer_add (&self->device.frames, 1);
  return GST_FLOW_OK;
}

/* The base class fails on such a frame without a word. */
static gboolean
report_missing_time (GstElement *element, GstPad *pad, gpointer data)
{
  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (GST_AGGREGATOR_PAD (pad));

  if (!next || GST_BUFFER_PTS_IS_VALID (next))
    return TRUE;
  GST_ELEMENT_ERROR (
      element, STREAM, FORMAT, ("%s: a frame has no timestamp", GST_OBJECT_NAME (pad)), (NULL));
  return FALSE;
}

static GstFlowReturn
gst_gpu_compositor_aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstGpuCompositor *self = GST_GPU_COMPOSITOR (aggregator);

  /* When a live frame is due, the base class comes here all the same, and would for ever. */
  if (self->refused) {
    if (GST_PAD_IS_FLUSHING (aggregator->srcpad))
      return GST_FLOW_FLUSHING;
    GST_ELEMENT_FLOW_ERROR (self, GST_FLOW_NOT_NEGOTIATED);
    return GST_FLOW_NOT_NEGOTIATED;
  }

  /* A new layout gets its caps before the next frame is begun. */
  gst_gpu_properties_update (&self->properties, apply, NULL);
  if ((self->layout == LAYOUT_GRID) != self->screen.grid) {
    gst_pad_mark_reconfigure (aggregator->srcpad);
    return GST_FLOW_OK;
  }

  GstFlowReturn flow = gst_gpu_wall_time_aggregate (&self->time, aggregator, timeout);
  if (flow == GST_FLOW_ERROR)
    gst_element_foreach_sink_pad (GST_ELEMENT (self), report_missing_time, NULL);
  if (flow == GST_FLOW_EOS && !gst_gpu_element_device_drain (&self->device))
    return GST_FLOW_ERROR;
  return flow;
}

static void
install_properties (GstGpuCompositorClass *klass)
{
  static const GEnumValue layouts[] = {
    { LAYOUT_MANUAL, "Where each pad's properties say", "manual" },
    { LAYOUT_GRID, "In equal cells, in the order of the pads' numbers", "grid" },
    { 0 },
  };
  const GstGpuProperty table[] = {
    { MEMBER (layout),
        g_param_spec_enum ("layout", "Layout", "Where the pictures go",
            gst_gpu_register_enum ("GstGpuCompositorLayout", layouts), LAYOUT_MANUAL,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (columns),
        g_param_spec_uint ("columns", "Columns",
            "The cells in a row of the grid; 0 makes it as square as it can be", 0,
            GST_GPU_MAX_LAYERS, 0, GST_GPU_PARAM_FLAGS) },
    { MEMBER (method), gst_gpu_param_spec_method () },
    { MEMBER (antialias), gst_gpu_param_spec_antialias () },
    { MEMBER (background_color),
        gst_gpu_param_spec_color ("background-color", "Background colour",
            "The colour beneath the pictures, as ARGB", 0xff000000) },
  };

  gst_gpu_properties_class_init (klass, offsetof (GstGpuCompositor, properties));
  gst_gpu_element_device_install_properties (klass, offsetof (GstGpuCompositor, device));
  gst_gpu_properties_install (klass, 0, table, G_N_ELEMENTS (table));
}

static void
gst_gpu_compositor_class_init (GstGpuCompositorClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);
  GstVideoAggregatorClass *video_class = GST_VIDEO_AGGREGATOR_CLASS (klass);
  g_autoptr (GstCaps) video = gst_gpu_caps_new_template (TRUE);

  G_OBJECT_CLASS (klass)->finalize = gst_gpu_compositor_finalize;
  install_properties (klass);

  gst_element_class_set_static_metadata (element_class, "GPU video compositor",
      "Filter/Editor/Video/Compositor/Hardware",
      "Makes one picture of several streams, such as a wall of cameras, on a CUDA or OpenCL device",
      GST_GPU_AUTHORS);
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new_with_gtype (
          "sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, video, GST_TYPE_GPU_COMPOSITOR_PAD));
  gst_gpu_add_pad_template (
      element_class, "src", GST_PAD_SRC, GST_PAD_ALWAYS, gst_gpu_caps_new_template (FALSE));
  element_class->change_state = gst_gpu_compositor_change_state;
  element_class->request_new_pad = gst_gpu_compositor_request_new_pad;
  element_class->release_pad = gst_gpu_compositor_release_pad;

  aggregator_class->start = gst_gpu_compositor_start;
  aggregator_class->stop = gst_gpu_compositor_stop;
  aggregator_class->flush = gst_gpu_compositor_flush;
  aggregator_class->clip = gst_gpu_compositor_pad_clip;
  aggregator_class->sink_event_pre_queue = gst_gpu_compositor_queue_event;
  aggregator_class->sink_event = gst_gpu_compositor_sink_event;
  aggregator_class->src_event = gst_gpu_compositor_src_event;
  aggregator_class->sink_query_pre_queue = gst_gpu_compositor_queue_query;
  aggregator_class->sink_query = gst_gpu_compositor_sink_query;
  aggregator_class->src_query = gst_gpu_compositor_src_query;
  aggregator_class->negotiate = gst_gpu_compositor_negotiate;
  aggregator_class->update_src_caps = gst_gpu_compositor_update_src_caps;
  aggregator_class->negotiated_src_caps = gst_gpu_compositor_negotiated_src_caps;
  aggregator_class->decide_allocation = gst_gpu_compositor_decide_allocation;
  aggregator_class->aggregate = gst_gpu_compositor_aggregate;
  video_class->create_output_buffer = gst_gpu_compositor_create_output_buffer;
  video_class->aggregate_frames = gst_gpu_compositor_aggregate_frames;

  gst_type_mark_as_plugin_api (GST_TYPE_GPU_COMPOSITOR_PAD, 0);
}

static void
gst_gpu_compositor_init (GstGpuCompositor *self)
{
  gst_gpu_element_device_init (&self->device, GST_ELEMENT (self));
}
