/* Finds lost packets and cuts in an MPEG transport stream, by ISO/IEC 13818-1.
 *
 * Where a stream's counter jumps, tsdemux drops a whole picture, and mostly says nothing. So the
 * counters are checked here, and it gets ones that never jump.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "transport.h"

#include <string.h>

#define SYNC_BYTE 0x47
#define HEADER_SIZE 4
#define PACKET_SIZE 188
/* With a timestamp before each packet. */
#define M2TS_STRIDE 192
#define PES_HEADER_SIZE 6
/* So many sync bytes in their places are no chance. */
#define SYNC_RUN 5

enum
{
  PROGRAMS_PID = 0,
  NULL_PID = 0x1fff,

  /* In the second byte, the fourth, and the sixth. */
  STARTS_UNIT = 0x40,
  HAS_FIELD = 0x20,
  HAS_PAYLOAD = 0x10,
  COUNTER = 0x0f,
  DISCONTINUITY = 0x80,
};

typedef struct
{
  /* The number of its last packet, from 1. */
  guint64 last;
  /* What its PES packet still lacks, if that states its length. */
  gint32 lacking;
  guint8 counter;
  guint8 given_counter;
  guint8 has_loss;
  /* Its last packet was the last of a PES packet. */
  guint8 is_closed;
} Stream;

struct _GstGpuPyTransport
{
  /* Some files have a few more bytes between the packets. */
  gint stride;
  guint video;

  /* The rest starts anew after a jump in the file. */
  guint64 offset;
  gboolean in_step;
  guint8 packet[PACKET_SIZE];
  gsize filled;
  guint64 n_packets;
  /* The last packet at which the counter of the table of programs jumped. */
  guint64 restart;
  Stream streams[NULL_PID + 1];
};

static guint
get_pid (const guint8 *packet)
{
  return GST_READ_UINT16_BE (packet + 1) & NULL_PID;
}

/* FFmpeg's counters start from 0, and GStreamer's from 1. */
static gboolean
counts_anew (const GstGpuPyTransport *self, const Stream *stream)
{
  const Stream *programs = &self->streams[PROGRAMS_PID];
  guint counter = self->packet[3] & COUNTER;

  return programs->last > stream->last &&
      (counter == 0 || (counter == 1 && programs->counter == 1));
}

/* Each of two joined files starts with its table of programs, and counts for itself. */
static gboolean
is_joint (const GstGpuPyTransport *self, const Stream *stream)
{
  return (self->packet[1] & STARTS_UNIT) && stream->lacking <= 0 &&
      (self->restart > stream->last || counts_anew (self, stream));
}

static void
follow_payload (Stream *stream, const guint8 *packet, gint field_size)
{
  const guint8 *payload = packet + HEADER_SIZE + field_size;
  gint size = PACKET_SIZE - HEADER_SIZE - field_size;

  if (packet[1] & STARTS_UNIT) {
    gboolean is_pes = size >= PES_HEADER_SIZE && GST_READ_UINT24_BE (payload) == 1;
    gint length = is_pes ? GST_READ_UINT16_BE (payload + 4) : 0;

    stream->lacking = length ? PES_HEADER_SIZE + length : 0;
  }
  /* A field with no flags only fills the packet up. */
  stream->is_closed = (stream->lacking > 0 && stream->lacking <= size) || field_size == 1 ||
      (field_size > 1 && !packet[5]);
  stream->lacking = MAX (stream->lacking - size, 0);
}

static void
check_packet (GstGpuPyTransport *self)
{
  const guint8 *packet = self->packet;
  Stream *stream = &self->streams[get_pid (packet)];
  gint field_size = packet[3] & HAS_FIELD ? MIN (1 + packet[4], PACKET_SIZE - HEADER_SIZE) : 0;
  gboolean may_jump = !stream->last || (field_size > 1 && (packet[5] & DISCONTINUITY));
  gboolean has_payload = (packet[3] & HAS_PAYLOAD) != 0;

  if (!has_payload && !may_jump)
    return;
  self->n_packets++;
  if (!may_jump && ((stream->counter + 1) ^ packet[3]) & COUNTER) {
    stream->has_loss |= !is_joint (self, stream);
    if (get_pid (packet) == PROGRAMS_PID)
      self->restart = self->n_packets;
  }
  stream->counter = packet[3] & COUNTER;
  stream->last = self->n_packets;
  if (has_payload)
    follow_payload (stream, packet, field_size);
}

/* The place of the first packet from `at` on, or the size. */
static gsize
find_packet (const GstGpuPyTransport *self, const GstMapInfo *map, gsize at)
{
  for (; at + (gsize) self->stride * (SYNC_RUN - 1) < map->size; at++) {
    gsize run = 0;

    while (run < SYNC_RUN && map->data[at + run * self->stride] == SYNC_BYTE)
      run++;
    if (run == SYNC_RUN)
      return at;
  }
  return map->size;
}

/* Moves up to the end of a header, of a packet or of the stride, and returns the new place. */
static gsize
take_bytes (GstGpuPyTransport *self, const GstMapInfo *map, gsize at)
{
  gsize goal = self->filled < HEADER_SIZE ? HEADER_SIZE
      : self->filled < PACKET_SIZE        ? PACKET_SIZE
                                          : (gsize) self->stride;
  gsize size = MIN (goal - self->filled, map->size - at);

  if (goal <= PACKET_SIZE)
    memcpy (self->packet + self->filled, map->data + at, size);
  self->filled += size;
  at += size;

  if (self->filled == HEADER_SIZE && (self->packet[3] & HAS_PAYLOAD)) {
    Stream *stream = &self->streams[get_pid (self->packet)];

    stream->given_counter = (stream->last ? stream->given_counter + 1 : self->packet[3]) & COUNTER;
    map->data[at - 1] = (self->packet[3] & ~COUNTER) | stream->given_counter;
  }
  if (self->filled == PACKET_SIZE)
    check_packet (self);
  self->filled %= self->stride;
  return at;
}

static GstPadProbeReturn
take_block (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstGpuPyTransport *self = data;
  GstBuffer *buffer = info->data = gst_buffer_make_writable (info->data);
  GstMapInfo map;

  if (GST_BUFFER_OFFSET (buffer) != self->offset)
    memset (&self->offset, 0, sizeof *self - offsetof (GstGpuPyTransport, offset));
  if (!gst_buffer_map (buffer, &map, GST_MAP_READWRITE))
    return GST_PAD_PROBE_OK;
  self->offset = GST_BUFFER_OFFSET (buffer) + map.size;
  for (gsize at = 0; at < map.size;) {
    if (self->filled == 0 && (!self->in_step || map.data[at] != SYNC_BYTE)) {
      at = find_packet (self, &map, at);
      self->in_step = at < map.size;
    }
    if (self->in_step)
      at = take_bytes (self, &map, at);
  }
  gst_buffer_unmap (buffer, &map);
  return GST_PAD_PROBE_OK;
}

GstGpuPyTransport *
gst_gpu_py_transport_watch (GstPad *file, const GstCaps *type)
{
  GstGpuPyTransport *self = g_new0 (GstGpuPyTransport, 1);

  gst_structure_get_int (gst_caps_get_structure (type, 0), "packetsize", &self->stride);
  self->stride = MAX (self->stride, PACKET_SIZE);
  self->video = NULL_PID;
  gst_pad_add_probe (file, GST_PAD_PROBE_TYPE_BUFFER, take_block, self, NULL);
  return self;
}

void
gst_gpu_py_transport_choose (GstGpuPyTransport *self, GstPad *video)
{
  const gchar *number = strrchr (GST_OBJECT_NAME (video), '_');

  if (number)
    self->video = g_ascii_strtoull (number + 1, NULL, 16) & NULL_PID;
}

gboolean
gst_gpu_py_transport_has_loss (const GstGpuPyTransport *self)
{
  return self->video != NULL_PID && self->streams[self->video].has_loss;
}

GstGpuPyEnding
gst_gpu_py_transport_get_ending (const GstGpuPyTransport *self)
{
  if (self->filled > 0 &&
      (self->filled < PACKET_SIZE || (self->stride == M2TS_STRIDE && self->filled > PACKET_SIZE)))
    return GST_GPU_PY_ENDING_IN_PACKET;
  for (guint pid = 0; pid < NULL_PID; pid++) {
    const Stream *stream = &self->streams[pid];

    if (stream->lacking > 0 && !stream->is_closed && !stream->has_loss)
      return GST_GPU_PY_ENDING_IN_PACKET;
  }
  return self->streams[self->video].is_closed ? GST_GPU_PY_ENDING_WHOLE : GST_GPU_PY_ENDING_UNKNOWN;
}
