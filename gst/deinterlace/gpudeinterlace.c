/* The gpudeinterlace element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gpudeinterlace
 *
 * Makes a whole frame of each field of interlaced video. Progressive frames pass untouched.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! video/x-raw,interlace-mode=interleaved ! gpudeinterlace ! fakesink
 * ```
 */

#include "common/caps.h"
#include "common/crop-meta.h"
#include "common/filter.h"
#include "common/queries.h"
#include "progressive-caps.h"
#include "window.h"

/* The latency of a stream that states no rate is that of PAL, the slowest interlaced one. */
#define LONGEST_FRAME (GST_SECOND / 25)

typedef enum
{
  FIELDS_ALL,
  FIELDS_FIRST,
} Fields;

G_DECLARE_FINAL_TYPE (GstGpuDeinterlace, gst_gpu_deinterlace, GST, GPU_DEINTERLACE, GstGpuFilter)

struct _GstGpuDeinterlace
{
  GstGpuFilter parent;

  GstGpuDeinterlaceMethod method;
  Fields fields;

  /* Under the object lock. */
  GstClockTime latency;

  /* The streaming thread's. Frames share the window, so all work is on one stream. */
  gboolean interlaced;
  gboolean warned_of_traces;
  GstGpuWindow window;
  /* A progressive frame that follows the pictures that are due. */
  GstBuffer *passing;
  GstGpuDeinterlacer *deinterlacer;
  GstGpuTransform *cropper;
};

G_DEFINE_TYPE (GstGpuDeinterlace, gst_gpu_deinterlace, GST_TYPE_GPU_FILTER)
GST_ELEMENT_REGISTER_DECLARE (gpudeinterlace);
GST_ELEMENT_REGISTER_DEFINE (
    gpudeinterlace, "gpudeinterlace", GST_RANK_NONE, gst_gpu_deinterlace_get_type ());

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_gpu_deinterlace_parent_class)

static gboolean
doubles_rate (GstGpuFilter *filter)
{
  GST_OBJECT_LOCK (filter);
  gboolean doubles = GST_GPU_DEINTERLACE (filter)->fields == FIELDS_ALL;
  GST_OBJECT_UNLOCK (filter);
  return doubles;
}

static GstCaps *
gst_gpu_deinterlace_transform_formats (
    GstGpuFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  return direction == GST_PAD_SINK ? gst_gpu_caps_to_progressive (caps, doubles_rate (filter))
                                   : gst_gpu_caps_from_progressive (caps, doubles_rate (filter));
}

static GstCaps *
gst_gpu_deinterlace_fixate_output (GstGpuFilter *filter, GstCaps *input, GstCaps *output)
{
  g_autoptr (GstCaps) offered = output;

  return gst_gpu_caps_fixate_progressive (input, offered, doubles_rate (filter));
}

static gboolean
waits_for_next (const GstGpuDeinterlace *self)
{
  return self->method == GST_GPU_DEINTERLACE_METHOD_ADAPTIVE;
}

static void
update_latency (GstGpuDeinterlace *self)
{
  GstClockTime frame =
      self->window.nominal_duration ? self->window.nominal_duration : LONGEST_FRAME;
  GstClockTime latency = self->interlaced && waits_for_next (self) ? frame : 0;

  GST_OBJECT_LOCK (self);
  gboolean changed = self->latency != latency;
  self->latency = latency;
  GST_OBJECT_UNLOCK (self);
  if (changed)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

static gboolean
gst_gpu_deinterlace_configure (GstGpuFilter *filter, GstCaps *output)
{
  GstGpuDeinterlace *self = GST_GPU_DEINTERLACE (filter);

  self->interlaced = filter->in_info.interleaved || filter->mixed_fields;
  gst_gpu_filter_set_passthrough (filter, !self->interlaced && filter->same_memory);
  update_latency (self);
  return TRUE;
}

static gboolean
gst_gpu_deinterlace_set_caps (GstBaseTransform *base, GstCaps *input, GstCaps *output)
{
  GST_GPU_DEINTERLACE (base)->window.nominal_duration = gst_gpu_caps_get_period (input);
  return PARENT_CLASS->set_caps (base, input, output);
}

/* Queues copying the visible part of `input` to `to`, and gives `notes` its metas. */
static gboolean
copy_frame (GstGpuDeinterlace *self, GstBuffer *input, GstGpuImage *to, GstBuffer *notes,
    GstGpuGeometry *geometry, GError **error)
{
  GstGpuFilter *filter = &self->parent;
  GstGpuStream *stream = gst_gpu_worker_get_stream (filter->device.worker);
  GstGpuImage *from = gst_gpu_element_device_map_input (
      &filter->device, input, &filter->in_info, GST_MAP_READ, error);

  if (!from)
    return FALSE;
  if (!gst_buffer_get_video_crop_meta (input)) {
    gst_gpu_buffer_move_metas (notes, input, NULL);
    return gst_gpu_image_copy (from, to, stream, error);
  }
  if (!self->cropper)
    self->cropper = gst_gpu_transform_new (stream);
  if (!gst_gpu_copy_visible_part (self->cropper, input, from, to, geometry, error))
    return FALSE;
  gst_gpu_buffer_move_metas (notes, input, geometry);
  return TRUE;
}

/* A box cannot follow pixels into another frame's picture. */
static void
warn_of_traces (GstGpuDeinterlace *self, GstBuffer *notes)
{
  if (self->warned_of_traces || !waits_for_next (self))
    return;

  g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (notes);
  self->warned_of_traces = objects->len > 0;
  if (self->warned_of_traces)
    GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS,
        ("method=adaptive mixes frames, so a moving object leaves a trace outside its box; to hide "
         "objects, mask them before this element or set method=bob"),
        (NULL));
}

/* Puts a frame into the window. No picture is made of a progressive one. */
static GstFlowReturn
keep_frame (GstGpuDeinterlace *self, GstBuffer *input)
{
  GstGpuFilter *filter = &self->parent;
  GstGpuWindowFrame *frame = gst_gpu_window_advance (&self->window);
  g_autoptr (GstBuffer) notes = gst_buffer_new ();
  GstGpuGeometry geometry = { 0 };
  GError *error = NULL;

  gst_buffer_copy_into (notes, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  if (gst_gpu_image_ensure_size (&frame->image, gst_gpu_worker_get_context (filter->device.worker),
          &filter->in_info, &error))
    copy_frame (self, input, frame->image, notes, &geometry, &error);

  GstFlowReturn flow = gst_gpu_filter_submit (filter, error);
  if (flow != GST_FLOW_OK)
    return flow;

  if (filter->in_info.interleaved) {
    gboolean top_first = filter->field_order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ||
        GST_BUFFER_FLAG_IS_SET (input, GST_VIDEO_BUFFER_FLAG_TFF);
    gboolean has_both = !GST_BUFFER_FLAG_IS_SET (input, GST_VIDEO_BUFFER_FLAG_ONEFIELD);

    frame->order = top_first == !geometry.swaps_fields ? GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
                                                       : GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
    frame->n_pictures = self->fields == FIELDS_ALL && has_both ? 2 : 1;
  }
  warn_of_traces (self, notes);
  frame->notes = g_steal_pointer (&notes);
  return GST_FLOW_OK;
}

/* Captions go with the first field alone, and a time code tells which field it is on. */
static gboolean
suit_to_field (GstBuffer *buffer, GstMeta **meta, gpointer data)
{
  const GstGpuWindowPicture *picture = data;

  if ((*meta)->info->api == GST_VIDEO_TIME_CODE_META_API_TYPE) {
    GstVideoTimeCode *code = &((GstVideoTimeCodeMeta *) *meta)->tc;

    if (code->config.flags & GST_VIDEO_TIME_CODE_FLAGS_INTERLACED)
      code->field_count = picture->field + 1;
  } else if ((*meta)->info->api == GST_VIDEO_CAPTION_META_API_TYPE && picture->field > 0) {
    *meta = NULL;
  }
  return TRUE;
}

static void
describe_picture (GstBuffer *output, GstGpuWindowPicture *picture, const GstGpuImageInfo *info)
{
  GST_BUFFER_PTS (output) = picture->time;
  GST_BUFFER_DURATION (output) = picture->duration;
  GST_BUFFER_DTS (output) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_OFFSET (output) = GST_BUFFER_OFFSET_END (output) = GST_BUFFER_OFFSET_NONE;
  GST_BUFFER_FLAG_UNSET (output,
      GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF |
          GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  if (picture->follows)
    GST_BUFFER_FLAG_UNSET (output, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
  gst_gpu_buffer_move_metas_to_field (output, picture->notes, info);
  gst_buffer_foreach_meta (output, suit_to_field, picture);
}

/* Ends the work on an output, and drops it after a failure. */
static GstFlowReturn
submit_output (GstGpuDeinterlace *self, GstBuffer **output, GError *error)
{
  GstFlowReturn flow = gst_gpu_filter_submit (&self->parent, error);

  if (flow != GST_FLOW_OK)
    gst_clear_buffer (output);
  return flow;
}

static GstFlowReturn
make_picture (GstGpuDeinterlace *self, GstGpuWindowPicture *picture, GstBuffer **output)
{
  GstGpuWorker *worker = self->parent.device.worker;
  GError *error = NULL;

  GstFlowReturn flow =
      PARENT_CLASS->prepare_output_buffer (GST_BASE_TRANSFORM (self), picture->notes, output);
  if (flow != GST_FLOW_OK)
    return flow;

  describe_picture (*output, picture, &self->parent.out_info);
  if (!self->deinterlacer)
    self->deinterlacer = gst_gpu_deinterlacer_new (gst_gpu_worker_get_stream (worker));
  GstGpuImage *to =
      gst_gpu_worker_map (worker, *output, &self->parent.out_info, GST_MAP_WRITE, &error);
  if (to)
    gst_gpu_deinterlacer_run (self->deinterlacer, self->method, picture->previous, picture->current,
        picture->next, picture->order, picture->field, to, &error);
  return submit_output (self, output, error);
}

/* Takes a progressive frame. It is copied only if downstream cannot read it as it is. */
static GstFlowReturn
pass_frame (GstGpuDeinterlace *self, GstBuffer *frame, GstBuffer **output)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  GstGpuFilter *filter = &self->parent;
  GError *error = NULL;

  if (gst_base_transform_is_passthrough (base) ||
      (filter->same_memory && gst_gpu_filter_peer_takes_layout (filter, frame) &&
          !gst_buffer_get_video_crop_meta (frame))) {
    *output = frame;
    return GST_FLOW_OK;
  }

  g_autoptr (GstBuffer) input = frame;
  GstFlowReturn flow = PARENT_CLASS->prepare_output_buffer (base, input, output);
  if (flow != GST_FLOW_OK)
    return flow;

  GstGpuImage *to =
      gst_gpu_worker_map (filter->device.worker, *output, &filter->out_info, GST_MAP_WRITE, &error);
  if (to)
    copy_frame (self, input, to, *output, &(GstGpuGeometry){ 0 }, &error);
  return submit_output (self, output, error);
}

/* Takes `input`. */
static GstFlowReturn
receive (GstGpuDeinterlace *self, GstBuffer *input)
{
  gboolean interleaved = self->parent.in_info.interleaved;
  GstFlowReturn flow = GST_FLOW_OK;

  /* A progressive frame is worth a copy only as the neighbour of one that waits. */
  if (interleaved || gst_gpu_window_is_waiting (&self->window))
    flow = keep_frame (self, input);
  else
    gst_gpu_window_forget (&self->window);
  gst_buffer_replace (&self->passing, interleaved || flow != GST_FLOW_OK ? NULL : input);
  gst_buffer_unref (input);
  return flow;
}

/* Called after each input until it gives no more. */
static GstFlowReturn
gst_gpu_deinterlace_generate_output (GstBaseTransform *base, GstBuffer **output)
{
  GstGpuDeinterlace *self = GST_GPU_DEINTERLACE (base);
  GstGpuWindowPicture picture;

  if (base->queued_buf) {
    GstFlowReturn flow = receive (self, g_steal_pointer (&base->queued_buf));

    if (flow != GST_FLOW_OK)
      return flow;
  }
  if (gst_gpu_window_take (&self->window, waits_for_next (self), &picture))
    return make_picture (self, &picture, output);
  return self->passing ? pass_frame (self, g_steal_pointer (&self->passing), output) : GST_FLOW_OK;
}

/* Sends the pictures of a frame that waits for the next. If the stream `breaks` here, that one will
 * not be its neighbour either. */
static GstFlowReturn
send_waiting (GstGpuDeinterlace *self, gboolean breaks)
{
  GstFlowReturn flow = GST_FLOW_OK;
  GstGpuWindowPicture picture;

  while (flow == GST_FLOW_OK && !gst_gpu_reporter_has_failed (&self->parent.device.reporter) &&
      gst_gpu_window_take (&self->window, FALSE, &picture)) {
    GstBuffer *output = NULL;

    flow = make_picture (self, &picture, &output);
    if (flow == GST_FLOW_OK)
      flow = gst_pad_push (GST_BASE_TRANSFORM_SRC_PAD (self), output);
  }
  if (breaks || flow != GST_FLOW_OK)
    gst_gpu_window_forget (&self->window);
  return flow;
}

static GstFlowReturn
gst_gpu_deinterlace_submit_input_buffer (GstBaseTransform *base, gboolean discont, GstBuffer *input)
{
  GstGpuDeinterlace *self = GST_GPU_DEINTERLACE (base);

  /* `discont` would stay set for as long as a frame waits. */
  GstFlowReturn flow = GST_BUFFER_IS_DISCONT (input) ? send_waiting (self, TRUE) : GST_FLOW_OK;
  if (flow != GST_FLOW_OK) {
    gst_buffer_unref (input);
    return flow;
  }

  self->window.backwards = base->segment.rate < 0;
  flow = PARENT_CLASS->submit_input_buffer (base, discont, input);
  /* The frame that waits is later still than one that came too late. */
  if (flow == GST_BASE_TRANSFORM_FLOW_DROPPED)
    gst_gpu_window_forget (&self->window);
  return flow;
}

static gboolean
gst_gpu_deinterlace_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstGpuDeinterlace *self = GST_GPU_DEINTERLACE (base);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_FLUSH_STOP) {
    gst_gpu_window_forget (&self->window);
    gst_clear_buffer (&self->passing);
  } else if (GST_EVENT_IS_SERIALIZED (event) && type != GST_EVENT_TAG) {
    /* Tags may overtake a frame: some streams renew theirs all the time. */
    GstFlowReturn flow = send_waiting (self,
        type == GST_EVENT_CAPS || type == GST_EVENT_SEGMENT || type == GST_EVENT_GAP ||
            type == GST_EVENT_STREAM_START);

    if (flow == GST_FLOW_NOT_NEGOTIATED)
      GST_ELEMENT_FLOW_ERROR (self, flow);
  }
  return PARENT_CLASS->sink_event (base, event);
}

static gboolean
gst_gpu_deinterlace_query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  GstGpuDeinterlace *self = GST_GPU_DEINTERLACE (base);

  if (!PARENT_CLASS->query (base, direction, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY && direction == GST_PAD_SRC) {
    GST_OBJECT_LOCK (self);
    GstClockTime own = self->latency;
    GST_OBJECT_UNLOCK (self);
    gst_gpu_query_add_latency (query, own);
  }
  return TRUE;
}

/* Stands for `generate_output`: GstBaseTransform makes no pool for a class that lacks it. */
static GstFlowReturn
gst_gpu_deinterlace_transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  g_return_val_if_reached (GST_FLOW_ERROR);
}

static gboolean
gst_gpu_deinterlace_stop (GstBaseTransform *base)
{
  GstGpuDeinterlace *self = GST_GPU_DEINTERLACE (base);

  gst_gpu_window_clear (&self->window);
  gst_clear_buffer (&self->passing);
  g_clear_object (&self->deinterlacer);
  g_clear_object (&self->cropper);
  self->warned_of_traces = FALSE;
  return TRUE;
}

static void
install_properties (GstGpuDeinterlaceClass *klass)
{
  static const GEnumValue fields[] = {
    { FIELDS_ALL, "A frame for each field, at twice the rate", "all" },
    { FIELDS_FIRST, "A frame for each frame's earlier field", "first" },
    { 0 },
  };
  const GstGpuProperty table[] = {
    { GST_GPU_MEMBER (GstGpuDeinterlace, method),
        g_param_spec_enum ("method", "Method",
            "bob interpolates within a field; adaptive keeps the detail of what does not move, and "
            "delays by a frame",
            GST_TYPE_GPU_DEINTERLACE_METHOD, GST_GPU_DEINTERLACE_METHOD_ADAPTIVE,
            GST_GPU_PARAM_FLAGS) },
    { GST_GPU_MEMBER (GstGpuDeinterlace, fields),
        g_param_spec_enum ("fields", "Fields", "Which fields become frames",
            gst_gpu_register_enum ("GstGpuDeinterlaceFields", fields), FIELDS_ALL,
            GST_GPU_PARAM_FLAGS),
        .renegotiates = TRUE },
  };

  gst_gpu_properties_install (klass, 0, table, G_N_ELEMENTS (table));
}

static void
gst_gpu_deinterlace_class_init (GstGpuDeinterlaceClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstGpuFilterClass *filter_class = GST_GPU_FILTER_CLASS (klass);

  install_properties (klass);
  gst_element_class_set_static_metadata (element_class, "GPU deinterlacer",
      "Filter/Effect/Video/Deinterlace/Hardware", "Deinterlaces video on a CUDA or OpenCL device",
      GST_GPU_AUTHORS);
  gst_gpu_add_pad_template (element_class, "sink", GST_PAD_SINK, GST_PAD_ALWAYS,
      gst_gpu_caps_add_compositions (gst_gpu_caps_new_template (FALSE), FALSE));
  gst_gpu_add_pad_template (element_class, "src", GST_PAD_SRC, GST_PAD_ALWAYS,
      gst_gpu_caps_add_compositions (gst_gpu_caps_new_template (FALSE), FALSE));

  base_class->stop = gst_gpu_deinterlace_stop;
  base_class->set_caps = gst_gpu_deinterlace_set_caps;
  base_class->query = gst_gpu_deinterlace_query;
  base_class->sink_event = gst_gpu_deinterlace_sink_event;
  base_class->submit_input_buffer = gst_gpu_deinterlace_submit_input_buffer;
  base_class->generate_output = gst_gpu_deinterlace_generate_output;
  base_class->transform = gst_gpu_deinterlace_transform;
  filter_class->transform_formats = gst_gpu_deinterlace_transform_formats;
  filter_class->fixate_output = gst_gpu_deinterlace_fixate_output;
  filter_class->configure = gst_gpu_deinterlace_configure;
}

static void
gst_gpu_deinterlace_init (GstGpuDeinterlace *self)
{
}
