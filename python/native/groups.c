/* Numbers and times frames from their packets alone, and finds what each group needs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "groups.h"

#include "ending.h"

#include <string.h>

#define MOST_GROUP_BYTES ((guint64) 2 << 30)
/* What holding a packet costs besides its data. */
#define PACKET_OVERHEAD 512
/* Where every frame is a key frame, a group has up to this many. */
#define MOST_INTRA_PACKETS 32
#define MOST_INTRA_BYTES (32 << 20)
/* Timestamps that lie this many times closer than their mean are not believed. */
#define CROWDING 8
/* FFmpeg's choice where a stream states no rate. */
#define DEFAULT_DURATION (GST_SECOND / 25)

#define PACKET(array, i) (&g_array_index (array, GstGpuPyPacket, i))
#define PTS(array, i) GST_BUFFER_PTS (PACKET (array, i)->buffer)

struct _GstGpuPyRun
{
  GArray *packets;
  GstCaps *caps;
  GstBuffer *parameters;
  guint64 size;
  /* Some picture has no timestamp, or an earlier one than the picture before it. */
  gboolean untimed;
  gboolean reordered;
  gboolean intra;
  GstClockTime last_pts;
  /* So many pictures after the key frame lead it, as their headers tell. */
  guint n_leading;
};

static void
clear_packet (gpointer packet)
{
  gst_buffer_unref (((GstGpuPyPacket *) packet)->buffer);
}

static GArray *
new_packets (void)
{
  GArray *packets = g_array_new (FALSE, FALSE, sizeof (GstGpuPyPacket));

  g_array_set_clear_func (packets, clear_packet);
  return packets;
}

static GstGpuPyPacket *
append_packet (GArray *packets, const GstGpuPyPacket *packet)
{
  gst_buffer_ref (packet->buffer);
  g_array_append_vals (packets, packet, 1);
  return PACKET (packets, packets->len - 1);
}

static void
free_run (GstGpuPyRun *run)
{
  g_array_unref (run->packets);
  gst_caps_unref (run->caps);
  gst_clear_buffer (&run->parameters);
  g_free (run);
}

/* In Matroska, the leading pictures of a key frame at 0 come with that time or with none. */
static gboolean
is_before_zero (const GstGpuPyRun *run, const GstGpuPyPacket *packet)
{
  GstClockTime pts = GST_BUFFER_PTS (packet->buffer);

  return packet->may_lead && PACKET (run->packets, 0)->key == GST_GPU_PY_KEY_OPEN &&
      PTS (run->packets, 0) == 0 && (pts == 0 || !GST_CLOCK_TIME_IS_VALID (pts));
}

/* H.264's count of the order wraps, so the upper half of its differences are negative. */
static gboolean
leads_by_header (const GstGpuPyPacket *key, const GstGpuPyPacket *packet)
{
  guint bits = packet->sequence.order_bits;

  return key->key == GST_GPU_PY_KEY_OPEN && packet->may_lead &&
      (packet->needs_earlier || (bits > 0 && ((packet->order - key->order) >> (bits - 1) & 1)));
}

static void
extend_run (GstGpuPyRun *run, const GstGpuPyPacket *packet)
{
  GstClockTime pts = GST_BUFFER_PTS (packet->buffer);

  if (run->packets->len == run->n_leading + 1 && leads_by_header (PACKET (run->packets, 0), packet))
    run->n_leading++;
  append_packet (run->packets, packet);
  run->size += gst_buffer_get_size (packet->buffer) + PACKET_OVERHEAD;
  run->intra &= packet->key != GST_GPU_PY_KEY_NONE;
  if (packet->hidden || (run->last_pts == 0 && is_before_zero (run, packet)))
    return;
  run->untimed |= !GST_CLOCK_TIME_IS_VALID (pts);
  run->reordered |= pts < run->last_pts;
  run->last_pts = pts;
}

static gboolean
is_h26x (const GstGpuPyRun *run)
{
  GstGpuPyCodec codec = gst_gpu_py_codec_from_caps (run->caps);

  return codec == GST_GPU_PY_CODEC_H264 || codec == GST_GPU_PY_CODEC_H265;
}

/* Whether the picture is shown before the run's key frame, and needs the run before. */
static gboolean
leads (const GstGpuPyRun *run, guint i)
{
  if (run->untimed)
    return i > 0 && i <= run->n_leading;
  return PACKET (run->packets, 0)->key != GST_GPU_PY_KEY_CLOSED &&
      !PACKET (run->packets, i)->hidden &&
      (PTS (run->packets, i) < PTS (run->packets, 0) ||
          is_before_zero (run, PACKET (run->packets, i)));
}

static gint
compare_times (gconstpointer first, gconstpointer second)
{
  GstClockTime a = *(const GstClockTime *) first, b = *(const GstClockTime *) second;

  return (a > b) - (a < b);
}

/* Some files give B-frames their decoding times. Where joined files overlap, FFmpeg gives those
 * to a few frames only, a tick apart. */
static gboolean
has_display_times (const GstGpuPyRun *run)
{
  if (run->untimed || !run->reordered)
    return FALSE;

  g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (GstClockTime));
  for (guint i = 0; i < run->packets->len; i++) {
    if (!PACKET (run->packets, i)->hidden && !is_before_zero (run, PACKET (run->packets, i)))
      g_array_append_val (sorted, PTS (run->packets, i));
  }
  g_array_sort (sorted, compare_times);

  const GstClockTime *times = (const GstClockTime *) sorted->data;
  for (guint i = 1, last = sorted->len - 1; i < sorted->len; i++) {
    if (times[i] - times[i - 1] <= (times[last] - times[0]) / last / CROWDING)
      return FALSE;
  }
  return TRUE;
}

/* Whether it is known which frames lie on each side of the key frame between them. */
static gboolean
can_part (const GstGpuPyRun *run, const GstGpuPyRun *next)
{
  if (!is_h26x (run))
    return !run->untimed && !next->untimed;
  if (PACKET (next->packets, 0)->key == GST_GPU_PY_KEY_CLOSED || next->packets->len == 1 ||
      !PACKET (next->packets, 1)->may_lead)
    return TRUE;
  return !run->untimed && has_display_times (next);
}

static gboolean
has_same_parameters (const GstGpuPyRun *run, const GstGpuPyRun *next)
{
  GstMapInfo map;

  if (!run->parameters || !next->parameters ||
      !gst_buffer_map (next->parameters, &map, GST_MAP_READ))
    return run->parameters == next->parameters;

  gboolean same = map.size == gst_buffer_get_size (run->parameters) &&
      gst_buffer_memcmp (run->parameters, 0, map.data, map.size) == 0;
  gst_buffer_unmap (next->parameters, &map);
  return same;
}

static gboolean
must_join (const GstGpuPyRun *run, const GstGpuPyRun *next)
{
  return !can_part (run, next) ||
      (run->intra && next->intra && run->packets->len < MOST_INTRA_PACKETS &&
          run->size < MOST_INTRA_BYTES && run->caps == next->caps &&
          has_same_parameters (run, next) && PTS (next->packets, 0) >= run->last_pts);
}

static gint
compare_pts (gconstpointer first, gconstpointer second)
{
  GstClockTime a = GST_BUFFER_PTS ((*(GstGpuPyPacket *const *) first)->buffer),
               b = GST_BUFFER_PTS ((*(GstGpuPyPacket *const *) second)->buffer);

  return (a > b) - (a < b);
}

/* Takes the run's packets, and those of the next that are shown before its key frame. Returns the
 * frames' packets in display order, as far as that is known. */
static GPtrArray *
choose_packets (GstGpuPyGroup *group, const GstGpuPyRun *run, const GstGpuPyRun *next)
{
  gboolean h264 = gst_gpu_py_codec_from_caps (run->caps) == GST_GPU_PY_CODEC_H264;
  GPtrArray *frames = g_ptr_array_new ();
  guint borrowed = 0;

  for (guint i = 0; i < run->packets->len; i++) {
    const GstGpuPyPacket *packet = PACKET (run->packets, i);
    gboolean leading = leads (run, i);

    /* H.264 counts its reference pictures, so those must pass though they cannot be shown. */
    if (!leading || (h264 && !packet->disposable))
      append_packet (group->packets, packet)->frame = leading || packet->hidden ? -1 : 0;
  }
  for (guint i = 0; next && i < next->packets->len; i++)
    borrowed = leads (next, i) ? i + 1 : borrowed;
  guint own = group->packets->len;
  for (guint i = 0; i < borrowed; i++)
    append_packet (group->packets, PACKET (next->packets, i))->frame = leads (next, i) ? 0 : -1;

  for (guint i = 0; i < group->packets->len; i++) {
    PACKET (group->packets, i)->disposable |= run->intra && !borrowed;
    if (PACKET (group->packets, i)->frame == 0)
      g_ptr_array_add (frames, PACKET (group->packets, i));
  }
  if (!run->untimed)
    g_ptr_array_sort (frames, compare_pts);
  for (guint i = 0; i < frames->len; i++)
    ((GstGpuPyPacket *) frames->pdata[i])->frame = (gint) i;

  guint n_outputs = group->info.n_frames = frames->len;
  for (guint i = own; i < group->packets->len; i++) {
    GstGpuPyPacket *packet = PACKET (group->packets, i);

    if (packet->frame < 0 && !packet->hidden)
      packet->frame = (gint) n_outputs++;
  }
  group->info.lacks_pictures = gst_gpu_py_codec_from_caps (run->caps) == GST_GPU_PY_CODEC_H265 &&
      PACKET (run->packets, 0)->key == GST_GPU_PY_KEY_OPEN;
  group->info.uncertain = run->untimed && !is_h26x (run);
  group->numbered = !run->untimed && (run->intra || (is_h26x (run) && has_display_times (run)));
  return frames;
}

static gint64
get_nominal_duration (const GstCaps *caps)
{
  gint n = 0, d = 0;

  gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &n, &d);
  return n > 0 && d > 0 ? (gint64) gst_util_uint64_scale_int (GST_SECOND, d, n) : DEFAULT_DURATION;
}

/* Where pictures have no timestamps, the nth is shown when the nth is decoded. */
static gboolean
has_decoding_times (GPtrArray *frames)
{
  GstClockTime last = 0;

  for (guint i = 0; i < frames->len; i++) {
    GstClockTime dts = GST_BUFFER_DTS (((GstGpuPyPacket *) frames->pdata[i])->buffer);

    if (dts > G_MAXINT64 / 4 || (i > 0 && dts <= last))
      return FALSE;
    last = dts;
  }
  return TRUE;
}

static void
choose_shown (const GstGpuPyGrouper *self, GstGpuPyGroupInfo *info, GPtrArray *frames)
{
  info->n_shown = 0;
  for (guint i = 0; i < frames->len; i++) {
    GstClockTime pts = GST_BUFFER_PTS (((GstGpuPyPacket *) frames->pdata[i])->buffer);

    info->first_shown += pts < self->segment.start;
    info->n_shown += pts >= self->segment.start && pts < self->segment.stop;
  }
}

/* When the next group's first frame is shown, or GST_CLOCK_TIME_NONE. */
static GstClockTime
get_first_pts (const GstGpuPyRun *run)
{
  GstClockTime first = GST_CLOCK_TIME_NONE;

  for (guint i = 0; run && !run->untimed && i < run->packets->len; i++) {
    if (!PACKET (run->packets, i)->hidden && !leads (run, i))
      first = MIN (first, PTS (run->packets, i));
  }
  return first;
}

static void
set_times (GstGpuPyGrouper *self, GstGpuPyGroupInfo *info, GPtrArray *frames,
    const GstGpuPyRun *run, const GstGpuPyRun *next)
{
  GstGpuPyPacket **shown = (GstGpuPyPacket **) frames->pdata + info->first_shown;
  gint64 nominal = get_nominal_duration (run->caps), *times = g_new0 (gint64, info->n_shown + 1);
  gint64 offset = self->edited ? (gint64) (self->segment.time - self->segment.start) : 0;
  gboolean by_dts = run->untimed && has_decoding_times (frames);
  guint n = info->n_shown;

  info->times = times;
  if (n == 0)
    return;
  for (guint i = 0; i < n; i++) {
    GstClockTime time = by_dts ? GST_BUFFER_DTS (shown[i]->buffer)
        : run->untimed         ? (GstClockTime) nominal * i
                               : GST_BUFFER_PTS (shown[i]->buffer);

    times[i] = (gint64) MIN (time, G_MAXINT64 / 4) + offset;
  }

  /* The last frame lasts until the next, or else as long as it says or as the one before. */
  GstClockTime until = run->untimed ? GST_CLOCK_TIME_NONE : get_first_pts (next);
  GstClockTime stated = GST_BUFFER_DURATION (shown[n - 1]->buffer);
  if (self->edited && until >= self->segment.stop)
    until = GST_CLOCK_TIME_NONE;
  if (until <= G_MAXINT64 / 4 && (gint64) until + offset > times[n - 1])
    times[n] = (gint64) until + offset;
  else if (stated > 0 && stated <= G_MAXINT64 / 4 && !run->untimed)
    times[n] = times[n - 1] + (gint64) stated;
  else if (n > 1)
    times[n] = 2 * times[n - 1] - times[n - 2];
  else
    times[n] = times[0] + nominal;

  /* Time starts at the first frame, and goes on where timestamps jump back. */
  if (!self->has_begun || times[0] + self->shift <= self->last || (run->untimed && !by_dts))
    self->shift = self->end - times[0];
  for (guint i = 0; i <= n; i++)
    times[i] += self->shift;
  self->has_begun = TRUE;
  self->last = times[n - 1];
  self->end = times[n];
}

static void
describe (const GstGpuPyGrouper *self, GstGpuPyGroup *group, const GstGpuPyRun *run)
{
  GstGpuPyGroupInfo *info = &group->info;
  GstVideoOrientationMethod direction = group->direction = self->direction;
  gboolean turned = direction == GST_VIDEO_ORIENTATION_90R ||
      direction == GST_VIDEO_ORIENTATION_90L || direction == GST_VIDEO_ORIENTATION_UL_LR ||
      direction == GST_VIDEO_ORIENTATION_UR_LL;

  /* A decoder starts anew for other caps, so they keep only what it needs. */
  group->caps = gst_caps_copy (run->caps);
  GstStructure *structure = gst_caps_get_structure (group->caps, 0);
  gst_structure_remove_fields (structure, "level", "tier", "codec-alpha", NULL);
  gst_structure_set (structure, "framerate", GST_TYPE_FRACTION, 25, 1, NULL);
  gst_structure_get_int (structure, "width", turned ? &info->height : &info->width);
  gst_structure_get_int (structure, "height", turned ? &info->width : &info->height);
  info->position =
      (gint64) gst_segment_to_stream_time (&self->segment, GST_FORMAT_TIME, PTS (run->packets, 0));
}

static GstGpuPyGroup *
make_group (GstGpuPyGrouper *self, const GstGpuPyRun *run, const GstGpuPyRun *next)
{
  GstGpuPyGroup *group = g_new0 (GstGpuPyGroup, 1);

  group->packets = new_packets ();
  gst_buffer_replace (&group->parameters, run->parameters);
  g_autoptr (GPtrArray) frames = choose_packets (group, run, next);
  group->info.n_shown = frames->len;
  if (self->edited && !run->untimed)
    choose_shown (self, &group->info, frames);
  set_times (self, &group->info, frames, run, next);
  describe (self, group, run);
  return group;
}

static void
close_run (GstGpuPyGrouper *self, GQueue *groups)
{
  GstGpuPyRun *next = g_steal_pointer (&self->growing);

  if (self->whole && next && must_join (self->whole, next)) {
    for (guint i = 0; i < next->packets->len; i++)
      extend_run (self->whole, PACKET (next->packets, i));
    free_run (next);
    return;
  }
  if (self->whole)
    g_queue_push_tail (groups, make_group (self, self->whole, next));
  g_clear_pointer (&self->whole, free_run);
  self->whole = next;
}

/* A stream with no container brings a frame's two fields apart. */
static gboolean
pair_fields (GstGpuPyRun *run, const GstGpuPyPacket *second)
{
  GstGpuPyPacket *first = PACKET (run->packets, run->packets->len - 1);

  if (first->fields * second->fields != 2 || first->number != second->number ||
      first->disposable != second->disposable)
    return FALSE;
  first->buffer = gst_buffer_append (first->buffer, gst_buffer_ref (second->buffer));
  first->fields = 3;
  run->size += gst_buffer_get_size (second->buffer);
  return TRUE;
}

static GstBuffer *
join_parameters (const GQueue *parameters)
{
  GByteArray *all = g_byte_array_new ();

  for (const GList *link = parameters->head; link; link = link->next)
    g_byte_array_append (all, g_bytes_get_data (link->data, NULL), g_bytes_get_size (link->data));

  g_autoptr (GBytes) bytes = g_byte_array_free_to_bytes (all);
  return parameters->length ? gst_buffer_new_wrapped_bytes (bytes) : NULL;
}

gboolean
gst_gpu_py_grouper_add (GstGpuPyGrouper *self, GstBuffer *buffer, GQueue *groups, GError **error)
{
  g_autoptr (GstBuffer) owned = buffer;
  GstGpuPyPacket packet =
      gst_gpu_py_packet_read (owned, gst_gpu_py_codec_from_caps (self->caps), &self->headers);

  /* What comes before the first key frame cannot be decoded. */
  if (gst_buffer_get_size (buffer) == 0 || (!self->growing && !packet.entry))
    return TRUE;
  if (self->growing && pair_fields (self->growing, &packet))
    return TRUE;
  if (!self->growing || (packet.key && !packet.hidden)) {
    if (self->growing)
      close_run (self, groups);
    self->growing = g_new (GstGpuPyRun, 1);
    *self->growing = (GstGpuPyRun){ new_packets (), gst_caps_ref (self->caps),
      join_parameters (&self->headers.parameters), .intra = TRUE };
  }
  extend_run (self->growing, &packet);
  return self->growing->size + (self->whole ? self->whole->size : 0) <= MOST_GROUP_BYTES ||
      gst_gpu_py_fail (error, GST_GPU_PY_ERROR_FILE,
          "more than 2 GiB lie between the places where decoding can start; remux it as MP4, or "
          "encode it with key frames");
}

/* Headers that no picture follows are a fault to a decoder. */
static void
end_at_picture (GstGpuPyRun *run)
{
  while (run && run->packets->len > 1 && PACKET (run->packets, run->packets->len - 1)->hidden)
    g_array_set_size (run->packets, run->packets->len - 1);
}

void
gst_gpu_py_grouper_break (GstGpuPyGrouper *self, GQueue *groups)
{
  end_at_picture (self->growing);
  while (self->growing || self->whole)
    close_run (self, groups);
}

gboolean
gst_gpu_py_grouper_ends_broken (GstGpuPyGrouper *self, const gint *stop)
{
  const GstGpuPyRun *run = self->growing;

  if (!run)
    return FALSE;
  end_at_picture (self->growing);

  const GstGpuPyRun *earlier =
      PACKET (run->packets, 0)->key == GST_GPU_PY_KEY_CLOSED ? NULL : self->whole;
  return gst_gpu_py_last_picture_is_broken (gst_gpu_py_codec_from_caps (run->caps),
      (earlier ? earlier : run)->parameters, earlier ? earlier->packets : NULL, run->packets, stop);
}

/* The last picture that is shown after all before it. Where that is unknown, the first. */
static guint
find_last_anchor (const GstGpuPyRun *run)
{
  gboolean h264 = gst_gpu_py_codec_from_caps (run->caps) == GST_GPU_PY_CODEC_H264;
  guint anchor = 0;

  for (guint i = 1; i < run->packets->len; i++) {
    const GstGpuPyPacket *packet = PACKET (run->packets, i);

    if (!packet->hidden &&
        (run->untimed ? h264 && !packet->may_lead
                      : PTS (run->packets, i) > PTS (run->packets, anchor)))
      anchor = i;
  }
  return anchor;
}

void
gst_gpu_py_grouper_trim (GstGpuPyGrouper *self)
{
  guint kept = self->growing ? find_last_anchor (self->growing) : 0;

  if (kept)
    g_array_set_size (self->growing->packets, kept);
  else
    g_clear_pointer (&self->growing, free_run);
}

void
gst_gpu_py_grouper_flush (GstGpuPyGrouper *self)
{
  g_clear_pointer (&self->whole, free_run);
  g_clear_pointer (&self->growing, free_run);
}

void
gst_gpu_py_grouper_clear (GstGpuPyGrouper *self)
{
  gst_gpu_py_grouper_flush (self);
  gst_clear_caps (&self->caps);
  g_queue_clear_full (&self->headers.parameters, (GDestroyNotify) g_bytes_unref);
}

const GstGpuPyGroupInfo *
gst_gpu_py_group_get_info (const GstGpuPyGroup *group)
{
  return &group->info;
}

static guint64
mix (guint64 hash, guint64 word)
{
  hash = (hash ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

static guint64
mix_buffer (guint64 hash, GstBuffer *buffer, gsize start)
{
  guint64 word = 0;
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return hash;

  gsize at = start;
  for (; at + sizeof word <= map.size; at += sizeof word) {
    memcpy (&word, map.data + at, sizeof word);
    hash = mix (hash, word);
  }
  memcpy (&word, map.data + at, map.size - at);
  hash = mix (mix (hash, word), map.size - start);
  gst_buffer_unmap (buffer, &map);
  return hash;
}

/* After a seek, a parser repeats other headers than it did before. */
guint64
gst_gpu_py_group_hash (const GstGpuPyGroup *group)
{
  guint64 hash = group->parameters ? mix_buffer (0, group->parameters, 0) : 0;

  for (guint i = 0; i < group->packets->len; i++) {
    const GstGpuPyPacket *packet = PACKET (group->packets, i);

    hash = mix_buffer (mix (hash, packet->frame), packet->buffer, packet->start);
  }
  return mix (hash, group->direction);
}

gchar *
gst_gpu_py_group_describe (const GstGpuPyGroup *group)
{
  return gst_caps_to_string (group->caps);
}

void
gst_gpu_py_group_free (GstGpuPyGroup *group)
{
  g_array_unref (group->packets);
  gst_caps_unref (group->caps);
  gst_clear_buffer (&group->parameters);
  g_free ((gpointer) group->info.times);
  g_free (group);
}
