/* Pushes samples into a chain of elements at a constant rate.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "native.h"

#define PATIENCE (50 * GST_MSECOND)

struct _GstGpuPyWriter
{
  GstElement *pipeline;
  GstPad *source;
  gint fps_n;
  gint fps_d;
  guint64 n_frames;
  gint n_encoded;
  gboolean has_ended;
};

/* Others would pile up, since nobody reads them. */
static GstBusSyncReply
keep_outcome (GstBus *bus, GstMessage *message, gpointer data)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR ||
      GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    return GST_BUS_PASS;
  gst_message_unref (message);
  return GST_BUS_DROP;
}

/* Returns whether the stream has ended well. */
static gboolean
wait_for_outcome (GstGpuPyWriter *self, GstClockTime patience, GError **error)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop (GST_ELEMENT_BUS (self->pipeline), patience);

  if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    g_propagate_error (error, gst_gpu_py_read_error (message));
  return message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
}

static gboolean
fail (GstGpuPyWriter *self, const gchar *cause, GError **error)
{
  wait_for_outcome (self, PATIENCE, error);
  return !*error && gst_gpu_py_fail (error, GST_GPU_PY_ERROR_FILE, "%s", cause);
}

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

static gboolean
start (GstGpuPyWriter *self, GstElement *const *elements, guint n_elements, GError **error)
{
  for (guint i = 0; i < n_elements; i++) {
    gst_bin_add (GST_BIN (self->pipeline), elements[i]);
    if (i > 0 && !gst_element_link (elements[i - 1], elements[i]))
      return gst_gpu_py_fail (error, GST_GPU_PY_ERROR_FILE, "%s does not take what %s gives",
          GST_OBJECT_NAME (gst_element_get_factory (elements[i])),
          GST_OBJECT_NAME (gst_element_get_factory (elements[i - 1])));
  }
  gst_pad_add_probe (elements[n_elements - 2]->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      count_frame, &self->n_encoded, NULL);
  gst_pad_link_full (self->source, elements[0]->sinkpads->data, GST_PAD_LINK_CHECK_NOTHING);
  if (gst_element_set_state (self->pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
    return fail (self, "the encoder does not start", error);
  gst_pad_push_event (self->source, gst_event_new_stream_start ("gstgpu"));
  return TRUE;
}

GstGpuPyWriter *
gst_gpu_py_writer_new (
    GstElement *const *elements, guint n_elements, gint fps_n, gint fps_d, GError **error)
{
  GstGpuPyWriter *self = g_new (GstGpuPyWriter, 1);

  *self = (GstGpuPyWriter){ gst_object_ref_sink (gst_pipeline_new (NULL)),
    gst_object_ref_sink (gst_pad_new ("frames", GST_PAD_SRC)), fps_n, fps_d };
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (self->pipeline), keep_outcome, NULL, NULL);
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (self->pipeline), FALSE);
  gst_pad_set_active (self->source, TRUE);
  if (!start (self, elements, n_elements, error))
    g_clear_pointer (&self, gst_gpu_py_writer_free);
  return self;
}

static GstClockTime
get_time (const GstGpuPyWriter *self)
{
  return gst_util_uint64_scale (self->n_frames, self->fps_d * GST_SECOND, self->fps_n);
}

gboolean
gst_gpu_py_writer_push (GstGpuPyWriter *self, GstSample *sample, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_copy (gst_sample_get_caps (sample));
  g_autoptr (GstCaps) last = gst_pad_get_current_caps (self->source);
  GstSegment segment;

  gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, self->fps_n, self->fps_d, NULL);
  if (!last || !gst_caps_is_equal (last, caps))
    gst_pad_push_event (self->source, gst_event_new_caps (caps));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  if (!last)
    gst_pad_push_event (self->source, gst_event_new_segment (&segment));

  GstBuffer *buffer = gst_gpu_buffer_unfold_object (gst_sample_get_buffer (sample), -1);
  GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_DISCONT);
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_PTS (buffer) = get_time (self);
  self->n_frames++;
  GST_BUFFER_DURATION (buffer) = get_time (self) - GST_BUFFER_PTS (buffer);

  return gst_pad_push (self->source, buffer) == GST_FLOW_OK ||
      fail (self, "the frame has a format or a size that cannot be encoded", error);
}

gboolean
gst_gpu_py_writer_finish (GstGpuPyWriter *self, GError **error)
{
  if (!self->has_ended && !gst_pad_push_event (self->source, gst_event_new_eos ()))
    return fail (self, "the encoder has failed", error);
  self->has_ended = TRUE;
  if (!wait_for_outcome (self, PATIENCE, error))
    return FALSE;

  guint count = g_atomic_int_get (&self->n_encoded);
  return count >= self->n_frames ||
      gst_gpu_py_fail (error, GST_GPU_PY_ERROR_FILE,
          "the encoder has given only %u of %" G_GUINT64_FORMAT " frames", count, self->n_frames);
}

void
gst_gpu_py_writer_free (GstGpuPyWriter *self)
{
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_bus_set_flushing (GST_ELEMENT_BUS (self->pipeline), TRUE);
  gst_pad_set_active (self->source, FALSE);
  gst_object_unref (self->pipeline);
  gst_object_unref (self->source);
  g_free (self);
}
