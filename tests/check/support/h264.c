/* Writes H.264 in which every picture is an IDR of I_PCM macroblocks: the samples as they are.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "h264.h"

#include <gst/base/gstbitwriter.h>

#include "feed.h"
#include "image.h"
#include "runner.h"

enum
{
  NAL_IDR_SLICE = 5,
  NAL_SEQUENCE_PARAMETERS = 7,
  NAL_PICTURE_PARAMETERS = 8,
  SLICE_ALL_INTRA = 7,
  MACROBLOCK_PCM = 25,
};

static void
put (GstBitWriter *bits, guint32 value, guint count)
{
  g_assert_true (gst_bit_writer_put_bits_uint32 (bits, value, count));
}

/* Exp-Golomb. Zero is the same code in signed fields. */
static void
put_golomb (GstBitWriter *bits, guint32 value)
{
  put (bits, value + 1, 2 * g_bit_storage (value + 1) - 1);
}

static void
finish_unit (GByteArray *stream, int type, GstBitWriter *bits)
{
  put (bits, 1, 1);
  gst_bit_writer_align_bytes (bits, 0);
  g_byte_array_append (stream, (guint8[]){ 0, 0, 0, 1, 0x60 | type }, 5);
  const guint8 *bytes = gst_bit_writer_get_data (bits);
  for (guint i = 0, zeros = 0; i < gst_bit_writer_get_size (bits) / 8; i++) {
    if (zeros == 2 && bytes[i] <= 3) {
      g_byte_array_append (stream, (guint8[]){ 3 }, 1);
      zeros = 0;
    }
    g_byte_array_append (stream, &bytes[i], 1);
    zeros = bytes[i] ? 0 : zeros + 1;
  }
  gst_bit_writer_free (bits);
}

static int
macroblocks (int pixels)
{
  return (pixels + 15) / 16;
}

static void
write_sequence_parameters (GByteArray *stream, const TestVideo *video)
{
  GstBitWriter *bits = gst_bit_writer_new ();
  put (bits, 66, 8);    /* the baseline profile */
  put (bits, 0xc0, 8);  /* constrained */
  put (bits, 41, 8);    /* level 4.1 */
  put_golomb (bits, 0); /* seq_parameter_set_id */
  put_golomb (bits, 0); /* frame_num has 4 bits */
  put_golomb (bits, 2); /* pictures are shown in decoding order */
  put_golomb (bits, 1); /* max_num_ref_frames */
  put (bits, 0, 1);     /* no gaps in frame_num */
  put_golomb (bits, macroblocks (video->width) - 1);
  put_golomb (bits, macroblocks (video->height) - 1);
  put (bits, 7, 3); /* frame_mbs_only, direct_8x8_inference, frame_cropping */
  put_golomb (bits, 0);
  put_golomb (bits, (16 * macroblocks (video->width) - video->width) / 2);
  put_golomb (bits, 0);
  put_golomb (bits, (16 * macroblocks (video->height) - video->height) / 2);
  put (bits, 0, 1); /* no VUI */
  finish_unit (stream, NAL_SEQUENCE_PARAMETERS, bits);
}

static void
write_picture_parameters (GByteArray *stream)
{
  GstBitWriter *bits = gst_bit_writer_new ();
  put (bits, 3, 2); /* both parameter set ids are 0 */
  put (bits, 0, 2); /* CAVLC, no bottom field order */
  put (bits, 7, 3); /* one slice group, one reference in each list */
  put (bits, 0, 3); /* no weighted prediction */
  put (bits, 7, 3); /* no offsets to the quantisers */
  put (bits, 4, 3); /* deblocking control; no constrained intra, no redundant pictures */
  finish_unit (stream, NAL_PICTURE_PARAMETERS, bits);
}

static void
write_macroblock (GstBitWriter *bits, const TestImage *image, int column, int row)
{
  guint8 samples[384], *next = samples;
  for (int c = 0; c < 3; c++) {
    const TestPlane *plane = &image->planes[c];
    int side = c ? 8 : 16;
    for (int y = row * side; y < (row + 1) * side; y++)
      for (int x = column * side; x < (column + 1) * side; x++)
        *next++ = (guint8) *test_image_at (
            image, c, MIN (x, plane->width - 1), MIN (y, plane->height - 1));
  }
  put_golomb (bits, MACROBLOCK_PCM);
  gst_bit_writer_align_bytes (bits, 0);
  g_assert_true (gst_bit_writer_put_bytes (bits, samples, sizeof samples));
}

static void
write_picture (GByteArray *stream, const TestImage *image, guint number)
{
  int columns = macroblocks (image->video.width), rows = macroblocks (image->video.height);
  GstBitWriter *bits = gst_bit_writer_new_with_size (columns * rows * 388 + 64, TRUE);
  put_golomb (bits, 0); /* first_mb_in_slice */
  put_golomb (bits, SLICE_ALL_INTRA);
  put_golomb (bits, 0);          /* pic_parameter_set_id */
  put (bits, 0, 4);              /* frame_num */
  put_golomb (bits, number % 2); /* idr_pic_id must differ from the last one */
  put (bits, 0, 2);              /* earlier pictures are output; no long-term reference */
  put_golomb (bits, 0);          /* slice_qp_delta */
  put_golomb (bits, 1);          /* no deblocking */
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++)
      write_macroblock (bits, image, column, row);
  finish_unit (stream, NAL_IDR_SLICE, bits);
}

static GstBuffer *
make_access_unit (const TestVideo *video, guint number)
{
  g_autoptr (TestImage) image = test_image_new_numbered (video, number);
  GByteArray *stream = g_byte_array_new ();
  write_sequence_parameters (stream, video);
  write_picture_parameters (stream);
  write_picture (stream, image, number);
  g_autoptr (GBytes) bytes = g_byte_array_free_to_bytes (stream);
  return gst_buffer_new_wrapped_bytes (bytes);
}

void
test_feed_h264 (GstElement *pipeline, const char *name, const TestVideo *video, guint n_frames)
{
  g_autoptr (GstCaps) caps =
      gst_caps_from_string ("video/x-h264,stream-format=byte-stream,alignment=au,framerate=30/1");
  test_feed_full (pipeline, name, caps, video, n_frames, make_access_unit);
}
