/* One coded picture, and what its headers say of the pictures around it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/base/base.h>

typedef enum
{
  GST_GPU_PY_CODEC_OTHER,
  GST_GPU_PY_CODEC_H264,
  GST_GPU_PY_CODEC_H265,
  GST_GPU_PY_CODEC_MPEG2,
  GST_GPU_PY_CODEC_MPEG4,
  GST_GPU_PY_CODEC_VP8,
  GST_GPU_PY_CODEC_VP9,
  GST_GPU_PY_CODEC_AV1,
} GstGpuPyCodec;

typedef enum
{
  GST_GPU_PY_KEY_NONE,
  /* Pictures that follow it and are shown before it, its leading ones, need earlier pictures. */
  GST_GPU_PY_KEY_OPEN,
  GST_GPU_PY_KEY_CLOSED,
} GstGpuPyKey;

/* What an H.264 sequence says of its slices' headers. With no bits, it is unknown. */
typedef struct
{
  guint8 number_bits;
  guint8 has_planes;
  guint8 has_fields;
  /* Of `pic_order_cnt_lsb`, or 0 if the slices have none. */
  guint8 order_bits;
} GstGpuPySequence;

/* What is in force at a point of a stream. */
typedef struct
{
  /* Parameter sets, as GBytes. */
  GQueue parameters;
  GstGpuPySequence sequence;
  /* Whether H.264's frames tell their bottom field's place in the order. */
  gboolean orders_fields;
} GstGpuPyHeaders;

typedef struct
{
  GstBuffer *buffer;
  GstGpuPyKey key;
  /* A decoder starts here, though the first pictures may be incomplete. */
  gboolean entry;
  /* It is of a type that leading pictures have. */
  gboolean may_lead;
  /* H.265's: it is a leading one that needs pictures before its key frame. */
  gboolean needs_earlier;
  /* No other picture needs it. */
  gboolean disposable;
  /* It gives no frame. */
  gboolean hidden;
  /* Where its picture starts, after any headers. */
  gsize start;
  /* Which of its group's frames it is, or -1 for none. */
  gint frame;

  /* H.264's: the `frame_num`, and 1 for a top field, 2 for a bottom one or 3 for both. */
  GstGpuPySequence sequence;
  guint number;
  guint fields;
  gboolean bottom_first;
  /* Its `pic_order_cnt_lsb`. */
  guint order;
} GstGpuPyPacket;

GstGpuPyCodec gst_gpu_py_codec_from_caps (const GstCaps *caps);

/* Borrows the buffer, and brings the headers up to date. H.264 and H.265 must have start codes. */
GstGpuPyPacket gst_gpu_py_packet_read (
    GstBuffer *buffer, GstGpuPyCodec codec, GstGpuPyHeaders *headers);

/* Takes the parameter sets that a container keeps apart. */
void gst_gpu_py_read_codec_data (const GstCaps *caps, GstGpuPyHeaders *headers);

/* Moves past the next start code, and gives the byte after it. */
gboolean gst_gpu_py_next_unit (GstByteReader *bytes, guint8 *header);

/* Keeps the unit whose first byte was just read. If it `renews` them, the others go. */
void gst_gpu_py_keep_parameters (GQueue *parameters, GstByteReader bytes, gboolean renews);

/* h264.c */

void gst_gpu_py_read_h264 (GstGpuPyPacket *packet, GstByteReader *bytes, GstGpuPyHeaders *headers);

/* Returns the packet's data with `by` taken from the `frame_num` of each slice. */
GstBuffer *gst_gpu_py_renumber_h264 (const GstGpuPyPacket *packet, guint by);
