/* The first few fields of H.264's headers. GStreamer's own parser for them has no stable ABI.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "packet.h"

#include <string.h>

enum
{
  SLICE = 1,
  IDR = 5,
  SEI = 6,
  SEQUENCE_SET = 7,
  PICTURE_SET = 8,

  SEI_RECOVERY_POINT = 6,
  B_SLICE = 1,
  CHROMA_444 = 3,
};

/* Enough for a slice's header up to the order of its fields. */
#define SLICE_HEAD_SIZE 32

/* Moves over up to `most` bytes of a unit, and returns them without those that were put in to
 * prevent start codes. */
static GByteArray *
unescape (GstByteReader *bytes, guint most)
{
  GByteArray *plain = g_byte_array_new ();
  guint zeros = 0;
  guint8 byte;

  while (plain->len < most && gst_byte_reader_peek_uint8 (bytes, &byte)) {
    if (zeros >= 2 && byte < 3) {
      bytes->byte -= 2;
      return g_byte_array_set_size (plain, plain->len - 2);
    }
    bytes->byte++;
    if (zeros < 2 || byte != 3)
      g_byte_array_append (plain, &byte, 1);
    zeros = byte ? 0 : zeros + 1;
  }
  return plain;
}

static void
append_escaped (GByteArray *to, const GByteArray *plain)
{
  for (guint i = 0, zeros = 0; i < plain->len; i++) {
    if (zeros >= 2 && plain->data[i] <= 3) {
      g_byte_array_append (to, (const guint8[]){ 3 }, 1);
      zeros = 0;
    }
    g_byte_array_append (to, plain->data + i, 1);
    zeros = plain->data[i] ? 0 : zeros + 1;
  }
}

/* Bits past the end are 0. */
static guint
next_bits (GstBitReader *bits, guint count)
{
  guint32 value = 0;

  gst_bit_reader_get_bits_uint32 (bits, &value, count);
  return value;
}

/* An Exp-Golomb number. */
static guint
next_number (GstBitReader *bits)
{
  guint zeros = 0;

  while (zeros < 31 && !next_bits (bits, 1))
    zeros++;
  return (1U << zeros) - 1 + next_bits (bits, zeros);
}

static void
skip_numbers (GstBitReader *bits, guint count)
{
  while (count-- > 0 && gst_bit_reader_get_remaining (bits))
    next_number (bits);
}

static void
skip_scaling_list (GstBitReader *bits, guint size)
{
  for (guint8 scale = 8; size > 0 && scale != 0; size--) {
    guint code = next_number (bits);

    scale += code & 1 ? code / 2 + 1 : 0 - code / 2;
  }
}

/* Section 7.3.2.1.1 of the standard. */
static GstGpuPySequence
read_sequence (GstByteReader bytes)
{
  static const guint8 high_profiles[] = { 44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139,
    244 };
  g_autoptr (GByteArray) plain = unescape (&bytes, G_MAXUINT);
  GstBitReader bits = GST_BIT_READER_INIT (plain->data, plain->len);
  GstGpuPySequence sequence = { 0 };
  gint profile = (gint) next_bits (&bits, 24) >> 16;

  skip_numbers (&bits, 1);
  if (memchr (high_profiles, profile, sizeof high_profiles)) {
    gboolean full_chroma = next_number (&bits) == CHROMA_444;

    sequence.has_planes = full_chroma && next_bits (&bits, 1);
    skip_numbers (&bits, 2);
    for (guint i = 0, lists = next_bits (&bits, 2) & 1 ? (full_chroma ? 12 : 8) : 0; i < lists;
         i++) {
      if (next_bits (&bits, 1))
        skip_scaling_list (&bits, i < 6 ? 16 : 64);
    }
  }

  guint extra_bits = next_number (&bits), order_type = next_number (&bits);
  if (order_type == 1) {
    next_bits (&bits, 1);
    skip_numbers (&bits, 2);
    skip_numbers (&bits, next_number (&bits));
  }
  if (order_type == 0)
    sequence.order_bits = (guint8) (4 + next_number (&bits) % 13);
  skip_numbers (&bits, 1);
  next_bits (&bits, 1);
  skip_numbers (&bits, 2);
  sequence.has_fields = !next_bits (&bits, 1);
  sequence.number_bits = extra_bits <= 12 ? 4 + extra_bits : 0;
  return sequence;
}

/* Section 7.3.2.2, up to `bottom_field_pic_order_in_frame_present_flag`. */
static gboolean
read_picture_set (GstByteReader bytes)
{
  g_autoptr (GByteArray) plain = unescape (&bytes, SLICE_HEAD_SIZE);
  GstBitReader bits = GST_BIT_READER_INIT (plain->data, plain->len);

  skip_numbers (&bits, 2);
  return (next_bits (&bits, 2) & 1) != 0;
}

static gsize
next_sei_number (GstByteReader *bytes)
{
  gsize sum = 0;
  guint8 byte = 0xff;

  while (byte == 0xff && gst_byte_reader_get_uint8 (bytes, &byte))
    sum += byte;
  return sum;
}

/* Returns the first byte of a recovery point, or -1. */
static gint
find_recovery_point (GstByteReader bytes)
{
  g_autoptr (GByteArray) plain = unescape (&bytes, G_MAXUINT);
  GstByteReader messages = GST_BYTE_READER_INIT (plain->data, plain->len);

  for (;;) {
    gsize type = next_sei_number (&messages), size = next_sei_number (&messages);

    if (size >= gst_byte_reader_get_remaining (&messages))
      return -1;
    if (type == SEI_RECOVERY_POINT)
      return plain->data[messages.byte];
    messages.byte += size;
  }
}

/* Moves up to the slice's `frame_num`, and returns the slice's type. */
static guint
skip_to_number (GstBitReader *bits, const GstGpuPySequence *sequence)
{
  skip_numbers (bits, 1);
  guint type = next_number (bits) % 5;
  skip_numbers (bits, 1);
  next_bits (bits, sequence->has_planes ? 2 : 0);
  return type;
}

static gboolean
is_slice (guint8 header)
{
  return (header & 0x1f) >= SLICE && (header & 0x1f) <= IDR;
}

static void
read_slice (GstGpuPyPacket *packet, GstByteReader bytes, guint8 header, gboolean orders_fields)
{
  g_autoptr (GByteArray) head = unescape (&bytes, SLICE_HEAD_SIZE);
  GstBitReader bits = GST_BIT_READER_INIT (head->data, head->len);
  const GstGpuPySequence *sequence = &packet->sequence;

  packet->may_lead |= skip_to_number (&bits, sequence) == B_SLICE;
  packet->number = next_bits (&bits, sequence->number_bits);

  guint fields = sequence->has_fields && next_bits (&bits, 1) ? 1 + next_bits (&bits, 1) : 3;
  skip_numbers (&bits, (header & 0x1f) == IDR);
  packet->order = next_bits (&bits, sequence->order_bits);
  if (fields == 3 && sequence->has_fields && sequence->order_bits && orders_fields) {
    /* Even codes from 2 on are negative numbers. */
    guint delta = next_number (&bits);
    packet->bottom_first = delta > 0 && delta % 2 == 0;
  } else if (!packet->fields) {
    packet->bottom_first = fields == 2;
  }
  packet->fields |= fields;
}

/* A parser's flag marks every intra picture, though later ones may refer to pictures before it. */
void
gst_gpu_py_read_h264 (GstGpuPyPacket *packet, GstByteReader *bytes, GstGpuPyHeaders *headers)
{
  gboolean intra = packet->entry, renewed = FALSE;
  gint recovery = -1;
  guint8 header = 0;

  packet->key = GST_GPU_PY_KEY_NONE;
  packet->hidden = TRUE;
  while (packet->hidden && gst_gpu_py_next_unit (bytes, &header)) {
    guint type = header & 0x1f;

    if (type == SEI && recovery < 0)
      recovery = find_recovery_point (*bytes);
    if (type == SEQUENCE_SET || type == PICTURE_SET)
      gst_gpu_py_keep_parameters (&headers->parameters, *bytes, type == SEQUENCE_SET && !renewed);
    if (type == PICTURE_SET)
      headers->orders_fields = read_picture_set (*bytes);
    if (type == SEQUENCE_SET) {
      GstGpuPySequence sequence = read_sequence (*bytes);
      gboolean agrees = !renewed || memcmp (&sequence, &headers->sequence, sizeof sequence) == 0;

      headers->sequence = agrees ? sequence : (GstGpuPySequence){ 0 };
      renewed = TRUE;
    }
    packet->hidden = !is_slice (header);
  }
  if (packet->hidden)
    return;

  packet->disposable = (header & 0x60) == 0;
  packet->entry = intra || recovery >= 0;
  /* The two bits say that no frame need pass, and that the pictures then match exactly. */
  if ((header & 0x1f) == IDR)
    packet->key = GST_GPU_PY_KEY_CLOSED;
  else if (intra && recovery >= 0xc0)
    packet->key = GST_GPU_PY_KEY_OPEN;

  packet->sequence = headers->sequence;
  read_slice (packet, *bytes, header, headers->orders_fields);
  for (GstByteReader rest = *bytes; packet->fields != 3 && gst_gpu_py_next_unit (&rest, &header);) {
    if (is_slice (header))
      read_slice (packet, rest, header, headers->orders_fields);
  }
}

static void
renumber_slice (GByteArray *slice, const GstGpuPySequence *sequence, guint by)
{
  GstBitReader bits = GST_BIT_READER_INIT (slice->data, slice->len);

  skip_to_number (&bits, sequence);
  if (gst_bit_reader_get_remaining (&bits) < sequence->number_bits)
    return;

  guint number = next_bits (&bits, sequence->number_bits), changes = number ^ (number - by);
  for (guint i = 0, at = gst_bit_reader_get_pos (&bits) - 1; i < sequence->number_bits; i++, at--)
    slice->data[at / 8] ^= (changes >> i & 1) << (7 - at % 8);
}

GstBuffer *
gst_gpu_py_renumber_h264 (const GstGpuPyPacket *packet, guint by)
{
  GstMapInfo map;
  guint8 header;
  guint done = 0;

  if (!gst_buffer_map (packet->buffer, &map, GST_MAP_READ))
    return gst_buffer_new ();

  GByteArray *result = g_byte_array_sized_new (map.size);
  GstByteReader bytes = GST_BYTE_READER_INIT (map.data, map.size);
  while (gst_gpu_py_next_unit (&bytes, &header)) {
    if (!is_slice (header))
      continue;
    g_byte_array_append (result, map.data + done, bytes.byte - done);

    g_autoptr (GByteArray) slice = unescape (&bytes, G_MAXUINT);
    renumber_slice (slice, &packet->sequence, by);
    append_escaped (result, slice);
    done = bytes.byte;
  }
  g_byte_array_append (result, map.data + done, map.size - done);
  gst_buffer_unmap (packet->buffer, &map);

  gsize size = result->len;
  return gst_buffer_new_wrapped (g_byte_array_free (result, FALSE), size);
}
