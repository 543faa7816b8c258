/* Takes a file's first video stream out of its container, as groups.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "groups.h"
#include "mp4.h"
#include "transport.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Enough to tell a file's type. */
#define HEAD_SIZE 65536
#define BLOCK_SIZE 65536
#define MOST_EQUAL_READS 1000
#define NO_VIDEO "it has no video stream"
#define LOSS "it is damaged: packets of its video are missing; remux it to read on past that"
#define PATIENCE (50 * G_TIME_SPAN_MILLISECOND)

struct _GstGpuPyDemuxer
{
  GstElement *pipeline;
  GstPad *sink;
  gboolean is_mp4;
  /* The streaming thread's. */
  GstGpuPyGrouper grouper;
  GstGpuPyTransport *transport;
  GstGpuPyEnding ending;
  /* Only a file that was read to its end is sought in, so its faults are known by then. */
  gboolean has_sought;
  GstPad *parser_input;
  gboolean has_edits;
  gboolean has_all_pads;
  guint64 read_offset;
  guint n_equal_reads;

  /* Held while elements are added. */
  GMutex plugging;
  gboolean closing;

  GMutex lock;
  GCond changed;
  GQueue groups;
  gboolean flushing;
  gboolean ended;
  GError *error;
};

/* Takes the error, if there is one. Only the first counts. */
static void
end (GstGpuPyDemuxer *self, GError *error)
{
  g_mutex_lock (&self->lock);
  if (!self->ended)
    self->error = g_steal_pointer (&error);
  self->ended = TRUE;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
  g_clear_error (&error);
}

static void
refuse (GstGpuPyDemuxer *self, const gchar *cause)
{
  end (self, g_error_new_literal (GST_GPU_PY_ERROR, GST_GPU_PY_ERROR_FILE, cause));
}

static void
clear_groups (GQueue *groups)
{
  g_queue_clear_full (groups, (GDestroyNotify) gst_gpu_py_group_free);
}

/* Waits until the earlier groups have been taken. */
static GstFlowReturn
hand_over (GstGpuPyDemuxer *self, GQueue *groups)
{
  g_mutex_lock (&self->lock);
  while (groups->length && self->groups.length && !self->flushing)
    g_cond_wait (&self->changed, &self->lock);

  GstFlowReturn flow = self->flushing ? GST_FLOW_FLUSHING
      : self->ended                   ? GST_FLOW_EOS
                                      : GST_FLOW_OK;
  while (flow == GST_FLOW_OK && groups->length) {
    g_queue_push_tail (&self->groups, g_queue_pop_head (groups));
    g_cond_broadcast (&self->changed);
  }
  g_mutex_unlock (&self->lock);
  clear_groups (groups);
  return flow;
}

static void
break_stream (GstGpuPyDemuxer *self)
{
  GQueue groups = G_QUEUE_INIT;

  gst_gpu_py_grouper_break (&self->grouper, &groups);
  hand_over (self, &groups);
}

/* The frames that are surely whole and rightly numbered come first. */
static void
refuse_rest (GstGpuPyDemuxer *self, const gchar *cause)
{
  gst_gpu_py_grouper_trim (&self->grouper);
  break_stream (self);
  refuse (self, cause);
}

static gboolean
has_loss (const GstGpuPyDemuxer *self)
{
  return self->transport && gst_gpu_py_transport_has_loss (self->transport);
}

/* What is wrong with the file's end, or NULL. */
static const gchar *
check_ending (GstGpuPyDemuxer *self)
{
  GstGpuPyEnding ending =
      self->transport ? gst_gpu_py_transport_get_ending (self->transport) : self->ending;

  if (has_loss (self))
    return LOSS;
  if (ending == GST_GPU_PY_ENDING_IN_PACKET)
    return "it is cut short: it ends within a packet";
  if (ending == GST_GPU_PY_ENDING_UNKNOWN &&
      gst_gpu_py_grouper_ends_broken (&self->grouper, &self->flushing))
    return "it is cut short: its last picture is not whole";
  return NULL;
}

static void
end_stream (GstGpuPyDemuxer *self)
{
  const gchar *fault = self->has_sought ? NULL : check_ending (self);

  if (fault)
    refuse_rest (self, fault);
  break_stream (self);
  end (self, NULL);
}

static GstFlowReturn
take_packet (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstGpuPyDemuxer *self = gst_pad_get_element_private (pad);
  GQueue groups = G_QUEUE_INIT;
  GError *error = NULL;

  if (!self->grouper.caps) {
    gst_buffer_unref (buffer);
    return GST_FLOW_NOT_NEGOTIATED;
  }
  if (has_loss (self)) {
    gst_buffer_unref (buffer);
    refuse_rest (self, LOSS);
    return GST_FLOW_EOS;
  }
  if (!gst_gpu_py_grouper_add (&self->grouper, buffer, &groups, &error))
    end (self, error);
  return hand_over (self, &groups);
}

static void
set_flushing (GstGpuPyDemuxer *self, gboolean flushing)
{
  g_mutex_lock (&self->lock);
  g_atomic_int_set (&self->flushing, flushing);
  self->ended = self->error != NULL;
  clear_groups (&self->groups);
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
}

static void
take_segment (GstGpuPyDemuxer *self, GstEvent *event)
{
  const GstSegment *edit = self->has_edits ? gst_gpu_py_mp4_get_edit (event) : NULL;
  GstGpuPyGrouper *grouper = &self->grouper;
  const GstSegment *segment;

  gst_event_parse_segment (event, &segment);
  if (edit)
    segment = edit;
  /* Each edit starts again from a key frame. The same one comes again for a later fragment. */
  if (edit && (segment->start != grouper->segment.start || segment->time != grouper->segment.time))
    break_stream (self);
  if (segment->format == GST_FORMAT_TIME)
    grouper->segment = *segment;
  grouper->edited = edit != NULL;
}

static gboolean
is_video (const GstCaps *caps)
{
  const gchar *type =
      gst_caps_get_size (caps) ? gst_structure_get_name (gst_caps_get_structure (caps, 0)) : "";

  return g_str_has_prefix (type, "video/") || g_str_has_prefix (type, "image/");
}

/* Those whose type does not say that they may hold video. */
static gboolean
is_container (const gchar *type)
{
  static const gchar *const types[] = { "application/mxf", "application/ogg",
    "application/vnd.rn-realmedia", "application/x-3gp", "application/x-yuv4mpeg", NULL };

  return g_strv_contains (types, type);
}

/* A parser puts them into the stream only before an IDR picture, and a file may start at another.
 */
static void
take_stored_parameters (GstGpuPyDemuxer *self)
{
  g_autoptr (GstCaps) caps =
      self->parser_input ? gst_pad_get_current_caps (self->parser_input) : NULL;

  if (caps && !self->grouper.headers.parameters.length)
    gst_gpu_py_read_codec_data (caps, &self->grouper.headers);
}

static gboolean
take_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstGpuPyDemuxer *self = gst_pad_get_element_private (pad);
  GstTagList *tags;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      gst_caps_replace (&self->grouper.caps, caps);
      take_stored_parameters (self);
      if (!is_video (caps))
        refuse (self, NO_VIDEO);
      break;
    case GST_EVENT_SEGMENT:
      take_segment (self, event);
      break;
    case GST_EVENT_TAG:
      gst_event_parse_tag (event, &tags);
      gst_video_orientation_from_tag (tags, &self->grouper.direction);
      break;
    case GST_EVENT_FLUSH_START:
      set_flushing (self, TRUE);
      break;
    case GST_EVENT_FLUSH_STOP:
      self->has_sought = TRUE;
      gst_gpu_py_grouper_flush (&self->grouper);
      set_flushing (self, FALSE);
      break;
    case GST_EVENT_EOS:
      end_stream (self);
      break;
    default:
      break;
  }
  gst_event_unref (event);
  return TRUE;
}

/* With start codes the parameters lie in the stream, so that like files have equal caps. */
static gboolean
answer_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  static GstStaticCaps parsed = GST_STATIC_CAPS (
      "video/x-h264, stream-format=byte-stream, alignment=au; "
      "video/x-h265, stream-format=byte-stream, alignment=au; "
      "video/x-av1, stream-format=obu-stream, alignment=tu; video/mpeg; video/x-divx; "
      "video/x-h263; video/x-vp9, alignment=super-frame; image/jpeg; image/png");
  GstCaps *filter;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_set_accept_caps_result (query, TRUE);
    return TRUE;
  }
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return FALSE;

  g_autoptr (GstCaps) all = gst_static_caps_get (&parsed);
  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) caps =
      filter ? gst_caps_intersect_full (filter, all, GST_CAPS_INTERSECT_FIRST) : gst_caps_ref (all);
  gst_query_set_caps_result (query, gst_caps_is_empty (caps) ? filter : caps);
  return TRUE;
}

/* These are not always framed by their container, or lack the size there. */
static gboolean
needs_parser (const GstCaps *caps)
{
  static const gchar *const types[] = { "video/x-h264", "video/x-h265", "video/mpeg", NULL };

  return g_strv_contains (types, gst_structure_get_name (gst_caps_get_structure (caps, 0)));
}

static gboolean
link_pads (GstPad *source, GstPad *sink, GError **error)
{
  return gst_pad_link_full (source, sink, GST_PAD_LINK_CHECK_NOTHING) == GST_PAD_LINK_OK ||
      gst_gpu_py_fail (error, GST_GPU_PY_ERROR_FILE, "its video stream cannot be linked");
}

/* Returns the parser, which the pipeline owns. */
static GstElement *
add_parser (GstGpuPyDemuxer *self, GstPad *pad, const GstCaps *caps, GError **error)
{
  /* Before GStreamer 1.24 this one has no rank. */
  GstElement *parser = gst_structure_has_name (gst_caps_get_structure (caps, 0), "image/jpeg")
      ? gst_gpu_py_make_element ("jpegparse", error)
      : gst_gpu_py_make_for_caps (GST_ELEMENT_FACTORY_TYPE_PARSER, caps, "parser", error);

  if (!parser)
    return NULL;
  /* Only one of the two ways gives a floating reference. */
  gst_bin_add (GST_BIN (self->pipeline), g_object_take_ref (parser));
  gst_object_unref (parser);
  self->parser_input = parser->sinkpads->data;
  return link_pads (pad, parser->sinkpads->data, error) &&
          link_pads (parser->srcpads->data, self->sink, error)
      ? parser
      : NULL;
}

static void
check_for_video (GstElement *demuxer, GstGpuPyDemuxer *self)
{
  self->has_all_pads = TRUE;
  if (!gst_pad_is_linked (self->sink))
    refuse (self, NO_VIDEO);
}

static GstPadProbeReturn
discard (GstPad *pad, GstPadProbeInfo *info, gpointer self)
{
  if (!(info->type & GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM))
    return GST_PAD_PROBE_DROP;
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_EOS)
    check_for_video (NULL, self);
  return GST_PAD_PROBE_OK;
}

static void
link_stream (GstGpuPyDemuxer *self, GstPad *pad, const GstCaps *caps, GError **error)
{
  if (self->transport)
    gst_gpu_py_transport_choose (self->transport, pad);
  if (self->is_mp4)
    gst_gpu_py_mp4_watch_track (pad);
  if (!needs_parser (caps)) {
    link_pads (pad, self->sink, error);
    return;
  }

  GstElement *parser = add_parser (self, pad, caps, error);
  if (parser)
    gst_element_set_state (parser, GST_STATE_PAUSED);
}

static void
add_stream (GstElement *demuxer, GstPad *pad, GstGpuPyDemuxer *self)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);
  g_autoptr (GstCaps) caps = current ? gst_caps_ref (current) : gst_pad_query_caps (pad, NULL);
  GError *error = NULL;

  g_mutex_lock (&self->plugging);
  if (is_video (caps) && !gst_pad_is_linked (self->sink) && !self->closing) {
    link_stream (self, pad, caps, &error);
  } else {
    if (is_video (caps) && self->has_all_pads)
      refuse (self, "its video stream gives way to another; remux it as one");
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, discard, self, NULL);
  }
  g_mutex_unlock (&self->plugging);
  if (error)
    end (self, error);
}

static GstBusSyncReply
take_message (GstBus *bus, GstMessage *message, gpointer self)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    end (self, gst_gpu_py_read_error (message));
  gst_message_unref (message);
  return GST_BUS_DROP;
}

/* At the end of a file, gst-libav 1.22's demuxers ask for more for ever. */
static GstPadProbeReturn
watch_reads (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstGpuPyDemuxer *self = data;

  self->n_equal_reads = info->offset == self->read_offset ? self->n_equal_reads + 1 : 0;
  self->read_offset = info->offset;
  if (self->n_equal_reads == MOST_EQUAL_READS)
    refuse (self, "this GStreamer's demuxer for it never comes to an end; convert it to MP4");
  return GST_PAD_PROBE_PASS;
}

static GstCaps *
find_type (const gchar *path, GError **error)
{
  g_autofree guint8 *head = g_malloc (HEAD_SIZE);
  const gchar *dot = strrchr (path, '.');
  FILE *file = fopen (path, "rbe");

  if (!file) {
    gst_gpu_py_fail (error, GST_GPU_PY_ERROR_FILE, "%s", g_strerror (errno));
    return NULL;
  }
  gsize size = fread (head, 1, HEAD_SIZE, file);
  (void) fclose (file);

  GstCaps *caps =
      gst_type_find_helper_for_data_with_extension (NULL, head, size, dot ? dot + 1 : NULL, NULL);
  if (!caps)
    gst_gpu_py_fail (error, GST_GPU_PY_ERROR_FILE, "it is not a video of any known type");
  return caps;
}

/* `lack` says that there is no demuxer. */
static gboolean
link_bare_stream (
    GstGpuPyDemuxer *self, GstPad *file, const GstCaps *type, const GError *lack, GError **error)
{
  static const gchar *const parsed[] = { "image/gif", "image/jpeg", "image/png", NULL };
  const gchar *name = gst_structure_get_name (gst_caps_get_structure (type, 0));
  gboolean is_picture = g_str_has_prefix (name, "image/");

  self->ending = GST_GPU_PY_ENDING_UNKNOWN;
  if (add_parser (self, file, type, NULL))
    return TRUE;
  /* No package would help with these. */
  if (is_picture && !g_strv_contains (parsed, name))
    return gst_gpu_py_fail (error, GST_GPU_PY_ERROR_FILE,
        "it is a picture of type %s, which cannot be read; convert it to PNG, JPEG or a video",
        name);
  return gst_gpu_py_fail (error, GST_GPU_PY_ERROR_PLUGIN, "%s", lack->message);
}

/* Makes up for what some demuxers get wrong or do not tell. */
static void
watch_file (GstGpuPyDemuxer *self, GstPad *file, const gchar *path, const GstCaps *type,
    GstElement *demuxer)
{
  const gchar *factory = GST_OBJECT_NAME (gst_element_get_factory (demuxer));

  self->is_mp4 = g_str_equal (factory, "qtdemux");
  if (self->is_mp4)
    gst_gpu_py_mp4_watch_file (file, &self->has_edits);
  else if (g_str_equal (factory, "tsdemux"))
    self->transport = gst_gpu_py_transport_watch (file, type);
  else if (g_str_equal (factory, "mpegpsdemux"))
    self->ending = gst_gpu_py_program_get_ending (path);
  else if (g_str_has_prefix (factory, "avdemux_"))
    gst_pad_add_probe (
        file, GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BLOCK, watch_reads, self, NULL);
}

static gboolean
build (GstGpuPyDemuxer *self, const gchar *path, GError **error)
{
  g_autoptr (GstCaps) type = find_type (path, error);
  g_autoptr (GstElement) source = type ? gst_gpu_py_make_element ("filesrc", error) : NULL;
  g_autoptr (GError) lack = NULL;

  if (!source)
    return FALSE;
  g_object_set (source, "location", path, "blocksize", BLOCK_SIZE, NULL);
  gst_bin_add (GST_BIN (self->pipeline), source);

  const gchar *name = gst_structure_get_name (gst_caps_get_structure (type, 0));
  GstElement *demuxer =
      gst_gpu_py_make_for_caps (GST_ELEMENT_FACTORY_TYPE_DEMUXER, type, "demuxer", &lack);
  if (!demuxer && !is_video (type) && !is_container (name))
    return gst_gpu_py_fail (error, GST_GPU_PY_ERROR_FILE, NO_VIDEO "; its type is %s", name);
  if (!demuxer)
    return link_bare_stream (self, source->srcpads->data, type, lack, error);

  watch_file (self, source->srcpads->data, path, type, demuxer);
  gst_bin_add (GST_BIN (self->pipeline), demuxer);
  g_signal_connect (demuxer, "pad-added", G_CALLBACK (add_stream), self);
  g_signal_connect (demuxer, "no-more-pads", G_CALLBACK (check_for_video), self);
  return link_pads (source->srcpads->data, demuxer->sinkpads->data, error) &&
      (!demuxer->srcpads || link_pads (demuxer->srcpads->data, self->sink, error));
}

GstGpuPyDemuxer *
gst_gpu_py_demuxer_new (const gchar *path, GError **error)
{
  GstGpuPyDemuxer *self = g_new0 (GstGpuPyDemuxer, 1);

  g_mutex_init (&self->plugging);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  gst_segment_init (&self->grouper.segment, GST_FORMAT_TIME);

  self->sink = gst_object_ref_sink (gst_pad_new ("packets", GST_PAD_SINK));
  gst_pad_set_element_private (self->sink, self);
  gst_pad_set_chain_function (self->sink, take_packet);
  gst_pad_set_event_function (self->sink, take_event);
  gst_pad_set_query_function (self->sink, answer_query);
  gst_pad_set_active (self->sink, TRUE);

  self->pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (self->pipeline), take_message, self, NULL);
  if (!build (self, path, error)) {
    gst_gpu_py_demuxer_free (self);
    return NULL;
  }
  if (gst_element_set_state (self->pipeline, GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE)
    refuse (self, "it cannot be opened");
  return self;
}

GstGpuPyGroup *
gst_gpu_py_demuxer_next (GstGpuPyDemuxer *self, gboolean *ended, GError **error)
{
  gint64 until = g_get_monotonic_time () + PATIENCE;

  g_mutex_lock (&self->lock);
  while (!self->groups.length && !self->ended &&
      g_cond_wait_until (&self->changed, &self->lock, until))
    continue;

  GstGpuPyGroup *group = g_queue_pop_head (&self->groups);
  *ended = !group && self->ended;
  if (*ended && self->error)
    g_propagate_error (error, g_error_copy (self->error));
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
  return group;
}

gboolean
gst_gpu_py_demuxer_seek (GstGpuPyDemuxer *self, gint64 position)
{
  return gst_pad_push_event (self->sink,
      gst_event_new_seek (1, GST_FORMAT_TIME,
          GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_BEFORE,
          GST_SEEK_TYPE_SET, position, GST_SEEK_TYPE_NONE, -1));
}

void
gst_gpu_py_demuxer_free (GstGpuPyDemuxer *self)
{
  g_mutex_lock (&self->plugging);
  self->closing = TRUE;
  g_mutex_unlock (&self->plugging);
  set_flushing (self, TRUE);
  gst_pad_set_active (self->sink, FALSE);
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_object_unref (self->pipeline);
  gst_object_unref (self->sink);

  gst_gpu_py_grouper_clear (&self->grouper);
  clear_groups (&self->groups);
  g_clear_error (&self->error);
  g_free (self->transport);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  g_mutex_clear (&self->plugging);
  g_free (self);
}
