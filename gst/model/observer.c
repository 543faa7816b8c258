/* An observer's properties, and a frame's way through it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "observer.h"

#include "common/caps.h"
#include "common/crop-meta.h"
#include "common/label-query.h"

#define MEMBER(name) GST_GPU_MEMBER (GstGpuObserver, name)

/* More would only add to a live stream's delay when the model cannot keep up. */
#define MOST_LIVE_FRAMES 3

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GstGpuObserver, gst_gpu_observer, GST_TYPE_GPU_MODEL_ELEMENT,
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL))

static const gchar *const setting_names[] = { "width", "height", "layout", "channels", "data-type",
  "method", "antialias", "fit", "anchor", "crop-fraction", "border-color", "tone-map",
  "premultiply", "input-range", "output-range", "mean", "std", "threshold", "batch-size", NULL };

/* Takes `predictor`, which may be NULL. */
static void
set_predictor (GstGpuObserver *self, GstGpuPredictor *predictor)
{
  GST_OBJECT_LOCK (self);
  g_autoptr (GstGpuPredictor) old = self->predictor;
  self->predictor = predictor;
  GST_OBJECT_UNLOCK (self);
  self->announced_labels = FALSE;
  self->predictor_model = predictor ? self->parent.model : NULL;
  GST_GPU_OBSERVER_GET_CLASS (self)->forget (self);
}

static gboolean
gst_gpu_observer_apply (GstGpuModelElement *base, GError **error)
{
  GstGpuObserver *self = GST_GPU_OBSERVER (base);
  const GstGpuObserverClass *klass = GST_GPU_OBSERVER_GET_CLASS (self);
  g_autoptr (GstStructure) settings = gst_structure_new ("settings", "batch-timeout", G_TYPE_UINT64,
      self->applied_live ? self->batch_timeout : 0, NULL);
  GstGpuTransformOptions checked;

  if (!gst_gpu_settings_get_options (
          &self->settings, GST_VIDEO_ORIENTATION_IDENTITY, &checked, error))
    return FALSE;
  if (self->predictor && self->applied_live &&
      gst_gpu_properties_changed (&base->properties, &self->batch_timeout))
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
  gst_gpu_properties_copy_set (&base->properties, setting_names, settings);
  gst_gpu_properties_copy_set (&base->properties, klass->setting_names, settings);
  if (self->predictor_model == base->model &&
      !gst_gpu_properties_changed (&base->properties, &base->location) &&
      !gst_gpu_properties_changed (&base->properties, &self->labels))
    return gst_gpu_predictor_configure (self->predictor, settings, error);

  gst_gpu_pending_drain (&self->pending);
  GstGpuPredictor *predictor = gst_gpu_predictor_new (
      base->model, base->device.worker, klass->task, self->labels, settings, error);
  if (predictor)
    set_predictor (self, predictor);
  return predictor != NULL;
}

static void
follow_liveness (GstGpuObserver *self)
{
  if (!self->asked_upstream) {
    g_autoptr (GstQuery) query = gst_query_new_latency ();

    self->asked_upstream = TRUE;
    gst_pad_query (self->parent.srcpad, query);
  }
  if (self->applied_live != g_atomic_int_get (&self->live)) {
    self->applied_live = !self->applied_live;
    gst_gpu_properties_invalidate (&self->parent.properties);
  }
}

static GstVideoOrientationMethod
get_direction (const GstGpuObserver *self)
{
  return !self->settings.direction.set || gst_gpu_settings_follow_tags (&self->settings)
      ? gst_gpu_orientation_get (&self->orientation)
      : (GstVideoOrientationMethod) self->settings.direction.value;
}

static gboolean
find_visible_part (GstGpuObserver *self, GstBuffer *buffer, GstVideoRectangle *part, GError **error)
{
  GstGpuImageInfo whole = self->info;

  gst_gpu_buffer_get_uncropped_size (buffer, &whole.width, &whole.height);
  return gst_gpu_get_visible_part (buffer, &whole, part, error) &&
      gst_gpu_settings_apply_crop (&self->settings, part, error);
}

/* Waits until the frame has been read, so that the worker has let go of it when it is pushed, and
 * the next element can draw on it in place. */
static gboolean
start_prediction (GstGpuObserver *self, GstGpuFrame *frame, GError **error)
{
  GstGpuElementDevice *device = &self->parent.device;
  GstGpuImageInfo info = self->info;

  if (self->mixed_fields)
    info.interleaved = GST_BUFFER_FLAG_IS_SET (frame->buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);

  GstGpuImage *image =
      gst_gpu_element_device_map_input (device, frame->buffer, &info, GST_MAP_READ, error);
  if (image)
    frame->prediction = gst_gpu_predictor_start (self->predictor, image,
        (const gint *) frame->parts->data, 4 * frame->parts->len, get_direction (self), error);
  return gst_gpu_worker_drain (device->worker, frame->prediction ? error : NULL) &&
      frame->prediction;
}

GstFlowReturn
gst_gpu_observer_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstGpuObserver *self = GST_GPU_OBSERVER (parent);
  GstGpuModelElement *base = &self->parent;
  const GstGpuObserverClass *klass = GST_GPU_OBSERVER_GET_CLASS (self);
  g_autoptr (GstGpuFrame) frame = gst_gpu_frame_new (buffer);
  g_autoptr (GError) error = NULL;
  GstVideoRectangle visible;

  if (!self->info.format)
    return GST_FLOW_NOT_NEGOTIATED;
  follow_liveness (self);
  gst_gpu_properties_sync (&base->properties, &self->segment, buffer);
  if (!gst_gpu_model_element_update (base))
    return GST_FLOW_ERROR;
  /* The predictor is new, so no frame is pending. */
  if (!self->announced_labels)
    self->announced_labels = gst_pad_push_event (base->srcpad, gst_gpu_event_new_labels ());

  GstFlowReturn flow =
      gst_gpu_pending_wait_for_room (&self->pending, gst_gpu_predictor_get_depth (self->predictor),
          self->applied_live ? MOST_LIVE_FRAMES : G_MAXUINT);
  if (flow != GST_FLOW_OK)
    return flow;

  if (GST_BUFFER_IS_DISCONT (buffer))
    klass->forget (self);
  frame->meta = self->meta;
  if (find_visible_part (self, buffer, &visible, &error))
    klass->plan (self, frame, &visible);
  if (!error && (frame->parts->len == 0 || start_prediction (self, frame, &error))) {
    g_atomic_pointer_add (&base->device.frames, 1);
    return gst_gpu_pending_add (&self->pending, g_steal_pointer (&frame));
  }

  /* The frames before it are good, and no later one may wait for its answer. */
  klass->forget (self);
  return gst_gpu_pending_drain (&self->pending)
      ? gst_gpu_reporter_fail (&base->device.reporter, g_steal_pointer (&error))
      : GST_FLOW_FLUSHING;
}

static gboolean
finish_frame (GstGpuObserver *self, GstGpuFrame *frame, GError **error)
{
  if (frame->prediction) {
    if (!(frame->findings->objects = gst_gpu_prediction_finish (frame->prediction, error)))
      return FALSE;
    if (gst_gpu_prediction_has_nan (frame->prediction) && !self->warned_of_nan) {
      self->warned_of_nan = TRUE;
      GST_ELEMENT_WARNING (self, STREAM, FAILED,
          ("the model gave NaN, which makes no object, so some may be missed; a model in float16 "
           "may have overflowed"),
          (NULL));
    }
    if (frame->too_many && frame->findings->objects->len >= frame->too_many &&
        !self->warned_of_crowd) {
      self->warned_of_crowd = TRUE;
      GST_ELEMENT_WARNING (self, STREAM, FAILED,
          ("a frame has reached max-objects=%u, so some objects may be missed; raise it",
              frame->too_many),
          (NULL));
    }
    g_clear_object (&frame->prediction);
  }
  if (frame->notes->len == 0)
    return TRUE;
  frame->buffer = gst_buffer_make_writable (frame->buffer);
  return GST_GPU_OBSERVER_GET_CLASS (self)->annotate (frame, error);
}

void
gst_gpu_observer_push_next (gpointer observer)
{
  GstGpuObserver *self = observer;
  g_autoptr (GstGpuFrame) frame = gst_gpu_pending_take (&self->pending);
  g_autoptr (GError) error = NULL;

  if (!frame) {
    gst_pad_pause_task (self->parent.srcpad);
  } else if (finish_frame (self, frame, &error)) {
    gst_gpu_pending_done (
        &self->pending, gst_pad_push (self->parent.srcpad, g_steal_pointer (&frame->buffer)));
  } else {
    if (!gst_gpu_pending_is_interrupted (&self->pending))
      gst_gpu_reporter_fail (&self->parent.device.reporter, g_steal_pointer (&error));
    gst_gpu_pending_fail (&self->pending);
  }
}

static GstStateChangeReturn
gst_gpu_observer_change_state (GstElement *element, GstStateChange transition)
{
  GstGpuObserver *self = GST_GPU_OBSERVER (element);
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_gpu_observer_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
      transition == GST_STATE_CHANGE_READY_TO_NULL) {
    gst_gpu_pending_reset (&self->pending, FALSE);
    set_predictor (self, NULL);
    self->info.format = NULL;
    self->orientation = (GstGpuOrientation){ 0 };
    self->asked_upstream = self->warned_of_nan = self->warned_of_crowd = FALSE;
    g_atomic_int_set (&self->live, FALSE);
  }
  return result;
}

static void
gst_gpu_observer_constructed (GObject *object)
{
  G_OBJECT_CLASS (gst_gpu_observer_parent_class)->constructed (object);
  gst_gpu_observer_connect_pads (GST_GPU_OBSERVER (object));
}

static void
gst_gpu_observer_finalize (GObject *object)
{
  gst_gpu_pending_clear (&GST_GPU_OBSERVER (object)->pending);

  G_OBJECT_CLASS (gst_gpu_observer_parent_class)->finalize (object);
}

static void
install_properties (GstGpuObserverClass *klass)
{
  const GstGpuProperty table[] = {
    { MEMBER (labels),
        g_param_spec_string ("labels", "Labels",
            "A text file with a label on each line, instead of the model's own", NULL,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (threshold),
        g_param_spec_double (
            "threshold", "Threshold", "The least confidence", 0, 1, 0.5, GST_GPU_PARAM_FLAGS) },
    { MEMBER (batch_size),
        g_param_spec_uint ("batch-size", "Batch size",
            "The most pictures in one run, over all the elements that share the model; 0 chooses",
            0, 1024, 0, GST_GPU_PARAM_FLAGS) },
    { MEMBER (batch_timeout),
        g_param_spec_uint64 ("batch-timeout", "Batch timeout",
            "How long a live frame waits for those of other streams, in nanoseconds", 0,
            60 * GST_SECOND, 10 * GST_MSECOND, GST_GPU_PARAM_FLAGS) },
    { MEMBER (interval),
        g_param_spec_uint ("interval", "Interval",
            "Look at a frame, or when classifying at a track, only every Nth time, and repeat the "
            "answer between",
            1, G_MAXUINT, 1, GST_GPU_PARAM_FLAGS) },
    { MEMBER (meta),
        g_param_spec_enum ("meta", "Meta", "How new objects travel on a frame",
            GST_TYPE_GPU_OBJECT_META, GST_GPU_OBJECT_META_ROI, GST_GPU_PARAM_FLAGS) },
  };

  gst_gpu_settings_install_properties (klass, offsetof (GstGpuObserver, settings),
      GST_GPU_SETTINGS_RESIZE | GST_GPU_SETTINGS_NORMALIZE | GST_GPU_SETTINGS_FOR_MODEL);
  gst_gpu_properties_install (klass, 0, table, G_N_ELEMENTS (table));
}

static void
gst_gpu_observer_class_init (GstGpuObserverClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstCaps *caps = gst_gpu_caps_add_compositions (gst_gpu_caps_new_template (TRUE), FALSE);

  G_OBJECT_CLASS (klass)->constructed = gst_gpu_observer_constructed;
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_observer_finalize;
  element_class->change_state = gst_gpu_observer_change_state;
  klass->parent_class.apply = gst_gpu_observer_apply;
  install_properties (klass);
  gst_gpu_add_pad_template (
      element_class, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, gst_caps_ref (caps));
  gst_gpu_add_pad_template (element_class, "src", GST_PAD_SRC, GST_PAD_ALWAYS, caps);
  gst_type_mark_as_plugin_api (GST_TYPE_GPU_OBSERVER, 0);
}

static void
gst_gpu_observer_init (GstGpuObserver *self)
{
  gst_gpu_pending_init (&self->pending);
}
