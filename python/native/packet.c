/* Reads the few header bits that tell where decoding can start.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "packet.h"

/* More than the standards have numbers for. */
#define MOST_PARAMETER_SETS 320

enum
{
  H265_FIRST_LEADING = 6,
  H265_FIRST_SKIPPED = 8,
  H265_LAST_LEADING = 9,
  H265_FIRST_KEY = 16,
  H265_BLA_WITH_LEADING = 16,
  H265_CRA = 21,
  H265_LAST_SLICE = 31,
  H265_VIDEO_SET = 32,
  H265_PICTURE_SET = 34,

  MPEG2_PICTURE = 0x00,
  MPEG2_GROUP = 0xb8,
  MPEG4_PICTURE = 0xb6,

  AV1_SEQUENCE = 1,
  AV1_FRAME_HEADER = 3,
  AV1_FRAME = 6,
};

GstGpuPyCodec
gst_gpu_py_codec_from_caps (const GstCaps *caps)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  gint version = 0;

  if (gst_structure_has_name (structure, "video/x-h264"))
    return GST_GPU_PY_CODEC_H264;
  if (gst_structure_has_name (structure, "video/x-h265"))
    return GST_GPU_PY_CODEC_H265;
  if (gst_structure_has_name (structure, "video/x-vp8"))
    return GST_GPU_PY_CODEC_VP8;
  if (gst_structure_has_name (structure, "video/x-vp9"))
    return GST_GPU_PY_CODEC_VP9;
  if (gst_structure_has_name (structure, "video/x-av1"))
    return GST_GPU_PY_CODEC_AV1;
  if (gst_structure_get_int (structure, "mpegversion", &version))
    return version <= 2 ? GST_GPU_PY_CODEC_MPEG2 : GST_GPU_PY_CODEC_MPEG4;
  return GST_GPU_PY_CODEC_OTHER;
}

gboolean
gst_gpu_py_next_unit (GstByteReader *bytes, guint8 *header)
{
  guint left = gst_byte_reader_get_remaining (bytes);
  guint offset =
      left < 4 ? G_MAXUINT : gst_byte_reader_masked_scan_uint32 (bytes, 0xffffff00, 0x100, 0, left);

  return offset != G_MAXUINT && gst_byte_reader_skip (bytes, offset + 3) &&
      gst_byte_reader_get_uint8 (bytes, header);
}

void
gst_gpu_py_keep_parameters (GQueue *parameters, GstByteReader bytes, gboolean renews)
{
  const guint8 *start = bytes.data + bytes.byte - 4;
  guint8 header;
  const guint8 *end =
      bytes.data + (gst_gpu_py_next_unit (&bytes, &header) ? bytes.byte - 4 : bytes.size);

  while (end[-1] == 0)
    end--;
  GBytes *unit = g_bytes_new (start, end - start);
  GList *same = g_queue_find_custom (parameters, unit, g_bytes_compare);
  if (renews) {
    g_queue_clear_full (parameters, (GDestroyNotify) g_bytes_unref);
  } else if (same || parameters->length == MOST_PARAMETER_SETS) {
    GList *old = same ? same : g_queue_peek_nth_link (parameters, MOST_PARAMETER_SETS / 2);

    g_bytes_unref (old->data);
    g_queue_delete_link (parameters, old);
  }
  g_queue_push_tail (parameters, unit);
}

static void
read_h265 (GstGpuPyPacket *packet, GstByteReader *bytes, GQueue *parameters)
{
  gboolean renewed = FALSE;
  guint8 header;

  packet->key = GST_GPU_PY_KEY_NONE;
  packet->hidden = TRUE;
  while (packet->hidden && gst_gpu_py_next_unit (bytes, &header)) {
    guint type = header >> 1 & 0x3f;

    if (type >= H265_VIDEO_SET && type <= H265_PICTURE_SET)
      gst_gpu_py_keep_parameters (parameters, *bytes, type == H265_VIDEO_SET && !renewed);
    renewed |= type == H265_VIDEO_SET;
    packet->hidden = type > H265_LAST_SLICE;
    packet->may_lead = type >= H265_FIRST_LEADING && type <= H265_LAST_LEADING;
    packet->needs_earlier = packet->may_lead && type >= H265_FIRST_SKIPPED;
    if (type == H265_CRA || type == H265_BLA_WITH_LEADING)
      packet->key = GST_GPU_PY_KEY_OPEN;
    else if (type >= H265_FIRST_KEY && type < H265_CRA)
      packet->key = GST_GPU_PY_KEY_CLOSED;
  }
}

/* A parser's flag can be wrong at the end of a stream. */
static void
read_mpeg (GstGpuPyPacket *packet, GstByteReader *bytes, gboolean mpeg2)
{
  gboolean closed = FALSE;
  guint32 bits = 0;
  guint8 header;

  packet->hidden = TRUE;
  while (packet->hidden && gst_gpu_py_next_unit (bytes, &header)) {
    gst_byte_reader_peek_uint32_be (bytes, &bits);
    packet->entry |= mpeg2 && header == MPEG2_GROUP;
    closed |= mpeg2 && header == MPEG2_GROUP && bits & 0x40;
    packet->hidden = header != (mpeg2 ? MPEG2_PICTURE : MPEG4_PICTURE);
  }
  packet->entry &= mpeg2 ? (bits >> 19 & 7) == 1 : bits >> 30 == 0;
  packet->key = !packet->entry ? GST_GPU_PY_KEY_NONE
      : closed                 ? GST_GPU_PY_KEY_CLOSED
                               : GST_GPU_PY_KEY_OPEN;
}

/* Whether a temporal unit starts with a key frame that is shown, or is a still picture. */
static gboolean
has_av1_key (GstByteReader bytes)
{
  guint8 header, byte;

  while (gst_byte_reader_get_uint8 (&bytes, &header) &&
      gst_byte_reader_skip (&bytes, header >> 2 & 1)) {
    guint type = header >> 3 & 15, size = 0;

    byte = header & 2 ? 0x80 : 0;
    for (guint shift = 0; (byte & 0x80) && shift < 32 && gst_byte_reader_get_uint8 (&bytes, &byte);
         shift += 7)
      size |= (byte & 0x7fU) << shift;
    if (!gst_byte_reader_peek_uint8 (&bytes, &byte))
      break;
    if (type == AV1_SEQUENCE && (byte & 0x08))
      return TRUE;
    if (type == AV1_FRAME_HEADER || type == AV1_FRAME)
      return byte >> 4 == 1;
    if (!gst_byte_reader_skip (&bytes, size))
      break;
  }
  return FALSE;
}

/* IVF has no flags, so there every frame comes as a key frame. */
static void
read_vpx_or_av1 (GstGpuPyPacket *packet, GstByteReader bytes, GstGpuPyCodec codec)
{
  guint8 first = 0;

  packet->hidden = !gst_byte_reader_peek_uint8 (&bytes, &first) ||
      (codec == GST_GPU_PY_CODEC_VP8 && !(first & 0x10));
  if (codec == GST_GPU_PY_CODEC_VP8)
    packet->entry &= !(first & 1);
  /* The bits `show_existing_frame` and `frame_type` come one later in profile 3. */
  else if (codec == GST_GPU_PY_CODEC_VP9)
    packet->entry &= !(first & ((first & 0x30) == 0x30 ? 0x06 : 0x0c));
  else
    packet->entry &= has_av1_key (bytes);
  if (!packet->entry)
    packet->key = GST_GPU_PY_KEY_NONE;
}

GstGpuPyPacket
gst_gpu_py_packet_read (GstBuffer *buffer, GstGpuPyCodec codec, GstGpuPyHeaders *headers)
{
  gboolean flagged = !GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  GstGpuPyPacket packet = { buffer, flagged ? GST_GPU_PY_KEY_OPEN : GST_GPU_PY_KEY_NONE, flagged };
  GstMapInfo map;

  if (codec == GST_GPU_PY_CODEC_OTHER || !gst_buffer_map (buffer, &map, GST_MAP_READ))
    return packet;

  GstByteReader bytes = GST_BYTE_READER_INIT (map.data, MIN (map.size, G_MAXUINT));
  if (codec == GST_GPU_PY_CODEC_H264)
    gst_gpu_py_read_h264 (&packet, &bytes, headers);
  else if (codec == GST_GPU_PY_CODEC_H265)
    read_h265 (&packet, &bytes, &headers->parameters);
  else if (codec == GST_GPU_PY_CODEC_MPEG2 || codec == GST_GPU_PY_CODEC_MPEG4)
    read_mpeg (&packet, &bytes, codec == GST_GPU_PY_CODEC_MPEG2);
  else
    read_vpx_or_av1 (&packet, bytes, codec);
  gst_buffer_unmap (buffer, &map);

  packet.start = bytes.byte;
  packet.entry = !packet.hidden && (packet.entry || packet.key);
  return packet;
}

/* Gives start codes to `count` units, each of which follows its length. */
static void
copy_units (GByteArray *to, GstByteReader *from, guint count)
{
  const guint8 *unit;
  guint16 size;

  while (count-- > 0 && gst_byte_reader_get_uint16_be (from, &size) &&
      gst_byte_reader_get_data (from, size, &unit))
    g_byte_array_append (g_byte_array_append (to, (const guint8[]){ 0, 0, 1 }, 3), unit, size);
}

/* The records avcC and hvcC of ISO/IEC 14496-15. */
void
gst_gpu_py_read_codec_data (const GstCaps *caps, GstGpuPyHeaders *headers)
{
  const GValue *value = gst_structure_get_value (gst_caps_get_structure (caps, 0), "codec_data");
  GstGpuPyCodec codec = gst_gpu_py_codec_from_caps (caps);
  GstMapInfo map;

  if ((codec != GST_GPU_PY_CODEC_H264 && codec != GST_GPU_PY_CODEC_H265) || !value ||
      !GST_VALUE_HOLDS_BUFFER (value) ||
      !gst_buffer_map (gst_value_get_buffer (value), &map, GST_MAP_READ))
    return;

  GstByteReader record = GST_BYTE_READER_INIT (map.data, map.size);
  GByteArray *units = g_byte_array_new ();
  guint16 count;
  guint8 byte;
  if (gst_byte_reader_skip (&record, codec == GST_GPU_PY_CODEC_H264 ? 5 : 22) && map.data[0] == 1 &&
      gst_byte_reader_get_uint8 (&record, &byte)) {
    if (codec == GST_GPU_PY_CODEC_H264) {
      copy_units (units, &record, byte & 0x1f);
      copy_units (units, &record, gst_byte_reader_get_uint8 (&record, &byte) ? byte : 0);
    }
    while (codec == GST_GPU_PY_CODEC_H265 && byte-- > 0 && gst_byte_reader_skip (&record, 1) &&
        gst_byte_reader_get_uint16_be (&record, &count))
      copy_units (units, &record, count);
  }
  gst_buffer_unmap (gst_value_get_buffer (value), &map);

  g_autoptr (GBytes) bytes = g_byte_array_free_to_bytes (units);
  g_autoptr (GstBuffer) buffer =
      g_bytes_get_size (bytes) ? gst_buffer_new_wrapped_bytes (bytes) : NULL;
  if (buffer)
    gst_gpu_py_packet_read (buffer, codec, headers);
}
