/* Pushes a group's packets through a decoder, and its wanted frames through gpunormalize.
 *
 * Frames are numbered by counting them as they leave the decoder, as FFmpeg does. The numbers that
 * the packets carry only check that, and tell which may be left out.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "groups.h"

#include <string.h>

#define FRAME_META "GstGpuPyFrameMeta"
#define LIBAV_SLICE_THREADS 2
#define MOST_CHUNK_FRAMES 256
#define MOST_CHUNK_BYTES (32 << 20)
/* A buffer for each smaller tensor would cost more than its copy. */
#define LEAST_KEPT_SIZE 32768
/* Decoders get regular timestamps, which mean nothing. */
#define TICK (GST_SECOND / 25)

struct _GstGpuPyDecoder
{
  GstElement *pipeline;
  GstElement *normalize;
  GstPad *source;
  GstPad *sink;
  GstGpuWorker *worker;
  gboolean on_cpu;
  /* The decoder, if it is gst-libav's. */
  GstVideoDecoder *libav;
  gboolean upright;
  GstVideoOrientationMethod direction;
  GstCaps *caps;
  GError *error;
  GQueue warnings;

  const GstGpuPyGroup *group;
  const guint *wanted;
  guint n_wanted;
  gboolean running;
  /* The packets to push, and the frames that will come of them. */
  GPtrArray *packets;
  GArray *frames;
  guint first_number;
  guint n_pushed;
  guint n_decoded;
  guint n_chosen;
  guint n_converted;
  /* A frame was not the one that its place suggests, so their count must be checked. */
  gboolean doubtful;

  GstGpuTensorInfo frame;
  gsize chunk_size;
  guint batch;
  guint place;
  GstBufferList *chunk;
  guint chunk_frames;
  gboolean keeps_tensors;
  guint n_in_chunk;
  GQueue chunks;
};

/* Takes the error. Only the first counts. */
static GstFlowReturn
keep_error (GstGpuPyDecoder *self, GError *error)
{
  if (self->error)
    g_error_free (error);
  else
    self->error = error;
  return GST_FLOW_ERROR;
}

static void
refuse (GstGpuPyDecoder *self, const gchar *cause)
{
  keep_error (self, g_error_new_literal (GST_GPU_PY_ERROR, GST_GPU_PY_ERROR_FILE, cause));
}

static GstBusSyncReply
take_message (GstBus *bus, GstMessage *message, gpointer data)
{
  GstGpuPyDecoder *self = data;
  g_autoptr (GError) warning = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    keep_error (self, gst_gpu_py_read_error (message));
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING &&
      GST_MESSAGE_SRC (message) == GST_OBJECT (self->normalize)) {
    gst_message_parse_warning (message, &warning, NULL);
    g_queue_push_tail (&self->warnings, g_strdup (warning->message));
  }
  gst_message_unref (message);
  return GST_BUS_DROP;
}

/* Drops the frames that are not wanted, before anything converts them. */
static GstPadProbeReturn
choose_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstGpuPyDecoder *self = data;
  GstCustomMeta *meta = gst_buffer_get_custom_meta (GST_PAD_PROBE_INFO_BUFFER (info), FRAME_META);
  gboolean bottom_first = FALSE;
  gint stated = 0;

  if (meta)
    gst_structure_get (gst_custom_meta_get_structure (meta), "frame", G_TYPE_INT, &stated,
        "bottom-first", G_TYPE_BOOLEAN, &bottom_first, NULL);
  if (!self->running || self->error || (stated < 0 && !self->group->info.uncertain))
    return GST_PAD_PROBE_DROP;

  guint place = self->n_decoded++;
  guint frame = place < self->frames->len ? g_array_index (self->frames, guint, place) : G_MAXUINT;
  if (meta && (guint) stated != frame) {
    self->doubtful = TRUE;
    if (self->group->numbered)
      refuse (self, "it is damaged: a frame cannot be decoded");
  }
  if (self->error || self->n_chosen == self->n_wanted || self->wanted[self->n_chosen] != frame)
    return GST_PAD_PROBE_DROP;
  self->n_chosen++;

  /* GStreamer's base class for H.264, and so NVDEC, flags every frame as top field first. */
  if (bottom_first && !self->libav) {
    info->data = gst_buffer_make_writable (info->data);
    GST_BUFFER_FLAG_UNSET (info->data, GST_VIDEO_BUFFER_FLAG_TFF);
  }
  return GST_PAD_PROBE_OK;
}

static void
close_chunk (GstGpuPyDecoder *self)
{
  GstGpuTensorInfo tensor = self->frame;

  if (!self->chunk)
    return;
  tensor.shape[0] = self->n_in_chunk;
  tensor.size *= self->n_in_chunk;

  g_autoptr (GstCaps) caps = gst_gpu_caps_new_for_tensors (&tensor, 1);
  GstSample *sample = gst_sample_new (NULL, caps, NULL, NULL);
  gst_sample_set_buffer_list (sample, self->chunk);
  g_queue_push_tail (&self->chunks, sample);
  gst_clear_buffer_list (&self->chunk);
  self->n_in_chunk = 0;
}

/* Whether the next frames fill a batch of their own. On a CPU they are then copied only once, while
 * they are in the cache. */
static gboolean
starts_batch (const GstGpuPyDecoder *self)
{
  return self->on_cpu && self->batch > 0 && (self->place + self->n_converted) % self->batch == 0 &&
      self->n_wanted - self->n_converted >= self->batch &&
      self->batch <= self->chunk_size / self->frame.size;
}

/* Chunks have few sizes, so that their memory is used again. */
static guint
count_chunk_frames (const GstGpuPyDecoder *self)
{
  guint frames = 1;

  while (frames < MIN (self->n_wanted, MOST_CHUNK_FRAMES) &&
      self->frame.size * frames * 2 <= MIN (self->chunk_size, MOST_CHUNK_BYTES))
    frames *= 2;
  return frames;
}

/* On a GPU a copy is cheap and an allocation is not. On a CPU it is the other way round. */
static gboolean
open_chunk (GstGpuPyDecoder *self, GError **error)
{
  gboolean is_batch = starts_batch (self);

  self->chunk = gst_buffer_list_new ();
  self->chunk_frames = is_batch ? self->batch : count_chunk_frames (self);
  self->keeps_tensors = self->on_cpu && !is_batch && self->frame.size >= LEAST_KEPT_SIZE;
  if (self->keeps_tensors)
    return TRUE;

  GstBuffer *buffer =
      gst_gpu_py_new_buffer (self->worker, self->chunk_frames * self->frame.size, error);
  if (!buffer) {
    gst_clear_buffer_list (&self->chunk);
    return FALSE;
  }
  if (is_batch)
    GST_BUFFER_FLAG_SET (buffer, GST_GPU_PY_BUFFER_FLAG_BATCH);
  gst_buffer_list_add (self->chunk, buffer);
  return TRUE;
}

static gboolean
add_to_chunk (GstGpuPyDecoder *self, GstBuffer *tensor, GError **error)
{
  gsize size = self->frame.size;

  /* The pool then forgets it, and so keeps only a few buffers, which stay in the cache. */
  if (self->keeps_tensors) {
    gst_buffer_list_add (
        self->chunk, gst_buffer_copy_region (tensor, GST_BUFFER_COPY_MEMORY, 0, -1));
    return TRUE;
  }

  gboolean ok = gst_gpu_py_copy_bytes (self->worker, gst_buffer_list_get (self->chunk, 0),
      self->n_in_chunk * size, tensor, 0, size, error);
  return gst_gpu_worker_submit (self->worker, ok ? error : NULL) && ok;
}

static GstFlowReturn
take_tensor (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstGpuPyDecoder *self = gst_pad_get_element_private (pad);
  g_autoptr (GstBuffer) tensor = buffer;
  GError *error = NULL;

  if ((!self->chunk && !open_chunk (self, &error)) || !add_to_chunk (self, tensor, &error))
    return keep_error (self, error);
  self->n_converted++;
  if (++self->n_in_chunk == self->chunk_frames || starts_batch (self))
    close_chunk (self);
  return GST_FLOW_OK;
}

static gboolean
take_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstGpuPyDecoder *self = gst_pad_get_element_private (pad);
  gboolean ok = TRUE;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    close_chunk (self);
    gst_event_parse_caps (event, &caps);
    ok = gst_gpu_tensor_info_from_caps (&self->frame, caps, 0, NULL);
  }
  gst_event_unref (event);
  return ok;
}

/* A decoder that takes its input to be live would use no threads for whole frames. */
static gboolean
answer_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return gst_pad_query_default (pad, parent, query);
  gst_query_set_latency (query, FALSE, 0, GST_CLOCK_TIME_NONE);
  return TRUE;
}

/* Adds an element after `*pad`, which becomes its source pad. */
static void
append (GstGpuPyDecoder *self, GstPad **pad, GstElement *element)
{
  gst_bin_add (GST_BIN (self->pipeline), element);
  gst_pad_link_full (*pad, element->sinkpads->data, GST_PAD_LINK_CHECK_NOTHING);
  *pad = element->srcpads->data;
}

/* A field alone makes the frame, so that it is the same whichever others are read. */
static GstElement *
make_deinterlacer (GstElement *normalize, GError **error)
{
  static const gchar *const shared[] = { "backend", "device-id", "memory-mode" };
  GstElement *element = gst_gpu_py_make_element ("gpudeinterlace", error);

  for (gsize i = 0; element && i < G_N_ELEMENTS (shared); i++) {
    g_auto (GValue) value = G_VALUE_INIT;

    g_object_get_property (G_OBJECT (normalize), shared[i], &value);
    g_object_set_property (G_OBJECT (element), shared[i], &value);
  }
  if (element) {
    gst_util_set_object_arg (G_OBJECT (element), "method", "bob");
    gst_util_set_object_arg (G_OBJECT (element), "fields", "first");
  }
  return element;
}

static gboolean
build (GstGpuPyDecoder *self, const gchar *factory, gint threads, const GstGpuPyGroup *group,
    GError **error)
{
  g_autoptr (GstElement) decoder = gst_gpu_py_make_element (factory, error);
  g_autoptr (GstElement) deinterlacer = decoder ? make_deinterlacer (self->normalize, error) : NULL;
  GstPad *pad = self->source;

  if (!deinterlacer || !(self->worker = gst_gpu_py_open_device (self->normalize, error)))
    return FALSE;

  GstGpuDevice *device = gst_gpu_context_get_device (gst_gpu_worker_get_context (self->worker));
  self->on_cpu = gst_gpu_device_get_kind (device) == GST_GPU_DEVICE_KIND_CPU;
  if (gst_gpu_py_needs_parser (factory, group)) {
    GstElement *parser =
        gst_gpu_py_make_for_caps (GST_ELEMENT_FACTORY_TYPE_PARSER, group->caps, "parser", error);

    if (!parser)
      return FALSE;
    append (self, &pad, parser);
  }
  gst_gpu_py_set_if_there (decoder, "max-threads", threads);
  gst_gpu_py_set_if_there (decoder, "n-threads", threads);
  gst_gpu_py_set_if_there (decoder, "threads", threads);
  if (g_str_has_prefix (factory, "avdec_") && GST_IS_VIDEO_DECODER (decoder))
    self->libav = GST_VIDEO_DECODER (decoder);
  /* After those, gst-libav 1.28 drops the packet at hand unless it has been decoded already. */
  if (self->libav && group->info.lacks_pictures)
    gst_gpu_py_set_if_there (decoder, "thread-type", LIBAV_SLICE_THREADS);
  append (self, &pad, decoder);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, choose_frame, self, NULL);
  if (self->on_cpu)
    gst_gpu_py_offer_pictures (pad);
  append (self, &pad, deinterlacer);
  append (self, &pad, self->normalize);
  gst_pad_link_full (pad, self->sink, GST_PAD_LINK_CHECK_NOTHING);

  /* Ours open first, so that NVDEC joins them in the context that PyTorch has too. */
  if (gst_element_set_state (self->pipeline, GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE)
    refuse (self, "its decoder does not start");
  if (self->error) {
    g_propagate_error (error, g_steal_pointer (&self->error));
    return FALSE;
  }
  gst_pad_push_event (self->source, gst_event_new_stream_start ("gstgpu"));
  return TRUE;
}

static gpointer
register_meta (gpointer data)
{
  static const gchar *tags[] = { NULL };

  return (gpointer) gst_meta_register_custom (FRAME_META, tags, NULL, NULL, NULL);
}

GstGpuPyDecoder *
gst_gpu_py_decoder_new (const gchar *factory, gint threads, GstElement *normalize, gboolean upright,
    const GstGpuPyGroup *group, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  static GstStaticPadTemplate tensors = GST_STATIC_PAD_TEMPLATE (
      "tensors", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_GPU_TENSOR_MEDIA_TYPE));
  GstGpuPyDecoder *self = g_new0 (GstGpuPyDecoder, 1);

  g_once (&once, register_meta, NULL);
  self->normalize = normalize;
  self->upright = upright;
  self->direction = GST_VIDEO_ORIENTATION_AUTO;
  self->packets = g_ptr_array_new ();
  self->frames = g_array_new (FALSE, FALSE, sizeof (guint));

  self->source = gst_object_ref_sink (gst_pad_new ("packets", GST_PAD_SRC));
  gst_pad_set_query_function (self->source, answer_query);
  gst_pad_set_active (self->source, TRUE);
  self->sink = gst_object_ref_sink (gst_pad_new_from_static_template (&tensors, "tensors"));
  gst_pad_set_element_private (self->sink, self);
  gst_pad_set_chain_function (self->sink, take_tensor);
  gst_pad_set_event_function (self->sink, take_event);
  gst_pad_set_active (self->sink, TRUE);

  self->pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (self->pipeline), take_message, self, NULL);
  if (!build (self, factory, threads, group, error))
    g_clear_pointer (&self, gst_gpu_py_decoder_free);
  return self;
}

static gint
compare_frames (gconstpointer first, gconstpointer second)
{
  guint a = *(const guint *) first, b = *(const guint *) second;

  return (a > b) - (a < b);
}

static gboolean
is_wanted (const GstGpuPyDecoder *self, gint frame)
{
  return frame >= 0 &&
      bsearch (&(guint){ frame }, self->wanted, self->n_wanted, sizeof (guint), compare_frames);
}

/* Where frames are surely numbered, what no wanted one needs is not even decoded. */
static void
choose_packets (GstGpuPyDecoder *self)
{
  GArray *all = self->group->packets;
  gboolean sparing = self->group->numbered && self->n_wanted > 0;
  guint end = all->len;

  while (
      sparing && end > 0 && !is_wanted (self, g_array_index (all, GstGpuPyPacket, end - 1).frame))
    end--;
  g_ptr_array_set_size (self->packets, 0);
  g_array_set_size (self->frames, 0);
  for (guint i = 0; i < end; i++) {
    GstGpuPyPacket *packet = &g_array_index (all, GstGpuPyPacket, i);

    if (sparing && packet->disposable && !is_wanted (self, packet->frame))
      continue;
    g_ptr_array_add (self->packets, packet);
    if (packet->frame >= 0)
      g_array_append_val (self->frames, packet->frame);
  }
  g_array_sort (self->frames, compare_frames);
}

void
gst_gpu_py_decoder_begin (GstGpuPyDecoder *self, const GstGpuPyGroup *group, const guint *wanted,
    guint n_wanted, gsize chunk_size, guint batch, guint place)
{
  GstSegment segment;

  self->group = group;
  self->wanted = wanted;
  self->n_wanted = n_wanted;
  self->chunk_size = chunk_size;
  self->batch = batch;
  self->place = place;
  self->n_pushed = self->n_decoded = self->n_chosen = self->n_converted = 0;
  self->doubtful = FALSE;
  choose_packets (self);

  if (self->upright && self->direction != group->direction)
    g_object_set (self->normalize, "video-direction", self->direction = group->direction, NULL);
  if (!self->caps || !gst_caps_is_equal (self->caps, group->caps)) {
    gst_caps_replace (&self->caps, group->caps);
    gst_pad_push_event (self->source, gst_event_new_caps (group->caps));
  }
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (self->source, gst_event_new_segment (&segment));
  self->running = TRUE;
}

/* gst-libav takes a picture for a ghost, and drops it, if its thread is slow to begin with it. */
static void
vouch_for_frames (GstVideoDecoder *decoder)
{
  GList *frames = gst_video_decoder_get_frames (decoder);

  for (GList *link = frames; link; link = link->next)
    g_atomic_int_and (&((GstVideoCodecFrame *) link->data)->flags,
        ~(guint) GST_VIDEO_CODEC_FRAME_FLAG_DECODE_ONLY);
  g_list_free_full (frames, (GDestroyNotify) gst_video_codec_frame_unref);
}

static void
push_packet (GstGpuPyDecoder *self)
{
  const GstGpuPyPacket *packet = self->packets->pdata[self->n_pushed];

  /* gst-libav 1.22 loses the pictures for which FFmpeg fills a gap in H.264's numbers, as it does
   * where a stream starts at an open group. So they are made to start from 0. */
  if (self->n_pushed == 0 || packet->key == GST_GPU_PY_KEY_CLOSED)
    self->first_number = self->libav ? packet->number : 0;
  GstBuffer *buffer = self->first_number
      ? gst_gpu_py_renumber_h264 (packet, self->first_number)
      : gst_buffer_copy_region (packet->buffer, GST_BUFFER_COPY_MEMORY, 0, -1);

  if (self->n_pushed == 0 && self->group->parameters)
    buffer = gst_buffer_append (gst_buffer_copy (self->group->parameters), buffer);
  if (self->n_pushed++ == 0)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  if (!packet->entry)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  GST_BUFFER_PTS (buffer) = (packet->frame + 1) * TICK;
  GST_BUFFER_DURATION (buffer) = TICK;
  gst_structure_set (
      gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, FRAME_META)), "frame",
      G_TYPE_INT, packet->frame, "bottom-first", G_TYPE_BOOLEAN, packet->bottom_first, NULL);

  GstFlowReturn flow = gst_pad_push (self->source, buffer);
  if (self->libav)
    vouch_for_frames (self->libav);
  if (flow == GST_FLOW_NOT_NEGOTIATED)
    refuse (self, "its pictures have a format or a size that cannot be decoded or converted");
  else if (flow != GST_FLOW_OK)
    refuse (self, "it is damaged: the decoder has failed");
}

static void
check_count (GstGpuPyDecoder *self)
{
  gboolean whole = self->group->info.uncertain
      ? self->n_decoded > 0 && self->n_decoded <= self->frames->len
      : self->n_decoded == self->frames->len;

  if (!whole)
    keep_error (self,
        g_error_new (GST_GPU_PY_ERROR, GST_GPU_PY_ERROR_FILE,
            "it is damaged: %u packets decode to %u frames", self->frames->len, self->n_decoded));
}

/* Pushes a packet, or ends the group and leaves the decoder ready for any other. */
static void
advance (GstGpuPyDecoder *self)
{
  gboolean satisfied = self->n_wanted > 0 && self->n_chosen == self->n_wanted && !self->doubtful;

  if (!satisfied && self->n_pushed < self->packets->len) {
    push_packet (self);
    return;
  }
  if (!satisfied) {
    gst_pad_push_event (self->source, gst_event_new_eos ());
    check_count (self);
  }
  if (self->n_converted != self->n_chosen)
    refuse (self, "its pictures have a format or a size that cannot be converted");
  self->running = FALSE;
  gst_pad_push_event (self->source, gst_event_new_flush_start ());
  gst_pad_push_event (self->source, gst_event_new_flush_stop (TRUE));
  close_chunk (self);
}

GstSample *
gst_gpu_py_decoder_read (
    GstGpuPyDecoder *self, const gint *stop, GstGpuTensorInfo *tensor, GError **error)
{
  while (self->running && !self->chunks.length && !self->error && !g_atomic_int_get (stop))
    advance (self);
  if (self->error) {
    g_propagate_error (error, g_error_copy (self->error));
    return NULL;
  }

  GstSample *chunk = g_queue_pop_head (&self->chunks);
  if (chunk)
    gst_gpu_tensor_info_from_caps (tensor, gst_sample_get_caps (chunk), 0, NULL);
  return chunk;
}

guint
gst_gpu_py_decoder_get_count (GstGpuPyDecoder *self)
{
  return self->n_decoded;
}

gchar *
gst_gpu_py_decoder_take_warning (GstGpuPyDecoder *self)
{
  return g_queue_pop_head (&self->warnings);
}

void
gst_gpu_py_decoder_free (GstGpuPyDecoder *self)
{
  self->running = FALSE;
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_pad_set_active (self->source, FALSE);
  gst_pad_set_active (self->sink, FALSE);
  gst_object_unref (self->pipeline);
  gst_object_unref (self->source);
  gst_object_unref (self->sink);

  gst_clear_buffer_list (&self->chunk);
  g_queue_clear_full (&self->chunks, (GDestroyNotify) gst_sample_unref);
  g_queue_clear_full (&self->warnings, g_free);
  g_clear_object (&self->worker);
  g_ptr_array_unref (self->packets);
  g_array_unref (self->frames);
  gst_clear_caps (&self->caps);
  g_clear_error (&self->error);
  g_free (self);
}
