/* Packs images into buffers of any layout, and unpacks them again.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "buffer.h"

#include <math.h>
#include <string.h>

#include "runner.h"

/* GST_VIDEO_FORMAT_UNKNOWN for float, Bayer and tensors. */
static GstVideoFormat
stock_format (const TestFormat *format)
{
  if (format->tensor || format->family == TEST_BAYER || test_format_is_float (format))
    return GST_VIDEO_FORMAT_UNKNOWN;
  return gst_video_format_from_string (format->name);
}

/* The bytes of a bit-packed row up to the end of the word that holds a component's sample @x. */
static int
measure_fields (const TestGroup *group, int c, int x)
{
  int count = group->fields[c].count;
  return x / count * group->bytes +
      (group->fields[c].places[x % count] / (8 * group->word) + 1) * group->word;
}

static void
measure_plane (const TestVideo *video, int plane, int *row_bytes, int *rows)
{
  *row_bytes = *rows = 0;
  for (int c = 0; c < 4; c++) {
    const TestComponent *component = &video->format->components[c];
    if (!component->step || component->plane != plane)
      continue;
    const TestFormat *format = video->format;
    int samples = test_video_component_width (video, c);
    if (format->group && c == 0 && test_format_n_planes (format) == 1)
      samples = GST_ROUND_UP_N (samples, format->sub_x);
    samples -= test_video_lacks_sample (video, c, samples - 1);
    int bytes = format->group ? measure_fields (format->group, c, samples - 1)
                              : samples * component->step * test_format_sample_size (format);
    *row_bytes = MAX (*row_bytes, bytes);
    *rows = test_video_component_height (video, c);
  }
  /* The stride of UYVP leaves out the missing pixel of an odd row's last pair. */
  if (g_str_equal (video->format->name, "UYVP"))
    *row_bytes = MIN (*row_bytes, GST_ROUND_UP_4 ((5 * video->width + 1) / 2));
}

TestLayout
test_layout_default (const TestVideo *video)
{
  TestLayout layout = { 0 };
  GstVideoInfo info;
  if (stock_format (video->format)) {
    gst_video_info_set_interlaced_format (
        &info, stock_format (video->format), video->interlace, video->width, video->height);
    memcpy (layout.strides, info.stride, sizeof layout.strides);
    memcpy (layout.offsets, info.offset, sizeof layout.offsets);
    layout.size = info.size;
    return layout;
  }
  for (int p = 0; p < test_format_n_planes (video->format); p++) {
    int row_bytes, rows;
    measure_plane (video, p, &row_bytes, &rows);
    layout.strides[p] =
        video->format->family == TEST_BAYER ? GST_ROUND_UP_4 (row_bytes) : row_bytes;
    layout.offsets[p] = layout.size;
    layout.size += (gsize) layout.strides[p] * rows;
  }
  return layout;
}

static TestLayout
random_layout (const TestVideo *video, int alignment)
{
  TestLayout layout = { 0 };
  for (int p = 0; p < test_format_n_planes (video->format); p++) {
    int row_bytes, rows;
    measure_plane (video, p, &row_bytes, &rows);
    layout.strides[p] = GST_ROUND_UP_N (row_bytes + test_random_int (0, 67), alignment);
    layout.offsets[p] = layout.size + (gsize) test_random_int (0, 35) * alignment;
    layout.size = layout.offsets[p] + (gsize) layout.strides[p] * rows;
  }
  layout.size += test_random_int (0, 35);
  return layout;
}

static TestLayout
layout_of (const TestVideo *video, GstBuffer *buffer)
{
  TestLayout layout = test_layout_default (video);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  if (!meta)
    return layout;

  test_assert ((int) meta->width == video->width && (int) meta->height == video->height &&
          (int) meta->n_planes == test_format_n_planes (video->format),
      "a video meta of %ux%u with %u planes on %s %dx%d", meta->width, meta->height, meta->n_planes,
      video->format->name, video->width, video->height);
  layout.size = 0;
  for (int p = 0; p < (int) meta->n_planes; p++) {
    int row_bytes, rows;
    measure_plane (video, p, &row_bytes, &rows);
    g_assert_cmpint (meta->stride[p], >=, row_bytes);
    layout.strides[p] = meta->stride[p];
    layout.offsets[p] = meta->offset[p];
    layout.size =
        MAX (layout.size, meta->offset[p] + (gsize) meta->stride[p] * (rows - 1) + row_bytes);
  }
  return layout;
}

static void
store (const TestFormat *format, guint8 *bytes, double value)
{
  float single = (float) value;
  guint32 bits;
  if (format->sample == TEST_F32)
    memcpy (&bits, &single, sizeof bits);
  else if (format->sample == TEST_F16)
    bits = test_half_from_double (value);
  else
    bits = (int) (value * (1 << format->shift));
  for (int i = 0; i < test_format_sample_size (format); i++)
    bytes[i ^ format->big_endian] = (guint8) (bits >> 8 * i);
}

static double
load (const TestFormat *format, const guint8 *bytes)
{
  guint32 bits = 0;
  float single;
  for (int i = 0; i < test_format_sample_size (format); i++)
    bits |= (guint32) bytes[i ^ format->big_endian] << 8 * i;
  switch (format->sample) {
    case TEST_F32:
      memcpy (&single, &bits, sizeof single);
      return single;
    case TEST_F16:
      return test_half_to_double (bits);
    case TEST_S8:
      return (gint8) bits;
    default:
      return (double) bits / (1 << format->shift);
  }
}

typedef enum
{
  STORE,
  LOAD,
  ERASE,
} Transfer;

/* A component's row of a bit-packed format, bit by bit. */
static void
transfer_fields (Transfer what, const TestImage *image, int c, double *row, guint8 *bytes)
{
  const TestFormat *format = image->video.format;
  const TestGroup *group = format->group;
  int bits = group->fields[c].bits, count = group->fields[c].count;
  double unit = test_format_max (format) / ((1 << bits) - 1);
  for (int x = 0; x < image->planes[c].width; x++) {
    if (test_video_lacks_sample (&image->video, c, x)) {
      if (what == LOAD)
        row[x] = row[x - 1];
      continue;
    }
    int code = what == STORE ? (int) lround (row[x] / unit) : 0;
    for (int bit = 0; bit < bits; bit++) {
      int place = group->fields[c].places[x % count] + bit;
      guint8 *byte = bytes + (gsize) (x / count) * group->bytes +
          (format->big_endian ? group->bytes - 1 - place / 8 : place / 8);
      if (what == STORE)
        *byte = (*byte & ~(1 << place % 8)) | (code >> bit & 1) << place % 8;
      else
        code |= (*byte >> place % 8 & 1) << bit;
    }
    if (what == LOAD)
      row[x] = round (code * unit);
  }
}

static void
transfer (Transfer what, const TestImage *image, const TestLayout *layout, guint8 *bytes)
{
  const TestFormat *format = image->video.format;
  gsize size = test_format_sample_size (format);
  for (int c = 0; c < 4; c++) {
    const TestComponent *component = &format->components[c];
    int row_bytes, rows;
    measure_plane (&image->video, component->plane, &row_bytes, &rows);
    for (int y = 0; y < image->planes[c].height; y++) {
      guint8 *sample = bytes + layout->offsets[component->plane] +
          (gsize) y * layout->strides[component->plane] + component->offset * size;
      double *row = test_image_at (image, c, 0, y);
      /* What is packed is written in whole words and pairs of pixels. */
      if (what == ERASE && (format->group || format->big_endian)) {
        memset (sample - component->offset * size, TEST_GUARD_BYTE, row_bytes);
        continue;
      }
      if (format->group) {
        transfer_fields (what, image, c, row, sample);
        continue;
      }
      for (int x = 0; x < image->planes[c].width; x++, sample += component->step * size) {
        if (what == STORE)
          store (format, sample, row[x]);
        else if (what == LOAD)
          row[x] = load (format, sample);
        else
          memset (sample, TEST_GUARD_BYTE, size);
      }
    }
  }
}

/* Each memory is a heap block of its own that ends at its last byte, so that a sanitizer sees a
 * read beyond it. @cuts rise, and the last is the layout's size. */
static GstBuffer *
pack (const TestImage *image, const TestLayout *layout, const gsize *cuts, int n_cuts, gsize prefix)
{
  g_autofree guint8 *bytes = g_malloc (layout->size);
  memset (bytes, TEST_GUARD_BYTE, layout->size);
  transfer (STORE, image, layout, bytes);

  GstBuffer *buffer = gst_buffer_new ();
  gsize start = 0;
  for (int i = 0; i < n_cuts; start = cuts[i++]) {
    gsize size = cuts[i] - start;
    if (!size)
      continue;
    guint8 *block = g_malloc (prefix + size);
    memset (block, TEST_GUARD_BYTE, prefix);
    memcpy (block + prefix, bytes + start, size);
    gst_buffer_append_memory (
        buffer, gst_memory_new_wrapped (0, block, prefix + size, prefix, size, block, g_free));
  }
  if (image->video.interlace == GST_VIDEO_INTERLACE_MODE_MIXED)
    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  return buffer;
}

static GstBuffer *
with_video_meta (GstBuffer *buffer, const TestVideo *video, TestLayout layout)
{
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, stock_format (video->format),
      video->width, video->height, test_format_n_planes (video->format), layout.offsets,
      layout.strides);
  return buffer;
}

GstBuffer *
test_image_pack_with_layout (const TestImage *image, const TestLayout *layout)
{
  return with_video_meta (pack (image, layout, &layout->size, 1, 0), &image->video, *layout);
}

GstBuffer *
test_image_pack (const TestImage *image, TestPacking packing)
{
  const TestVideo *video = &image->video;
  if (packing == TEST_PACK_RANDOM)
    packing = test_random_int (TEST_PACK_DEFAULT, TEST_PACK_PLANES);

  if (packing == TEST_PACK_DEFAULT || packing == TEST_PACK_SPLIT) {
    TestLayout layout = test_layout_default (video);
    gsize cuts[] = { 0, 0, layout.size };
    if (packing == TEST_PACK_SPLIT) {
      cuts[1] = test_random_int (0, (int) layout.size);
      cuts[0] = test_random_int (0, (int) cuts[1]);
    }
    return pack (image, &layout, cuts, 3, 0);
  }

  int alignment = test_random_bool () ? 4 : 16;
  TestLayout layout = random_layout (video, packing == TEST_PACK_ALIGNED ? alignment : 1);
  gsize cuts[4];
  int n_cuts = packing == TEST_PACK_PLANES ? test_format_n_planes (video->format) : 1;
  for (int i = 0; i < n_cuts; i++)
    cuts[i] = i + 1 < n_cuts ? layout.offsets[i + 1] : layout.size;
  gsize prefix = packing == TEST_PACK_ALIGNED ? 0 : test_random_int (0, 19);
  return with_video_meta (pack (image, &layout, cuts, n_cuts, prefix), video, layout);
}

GstBuffer *
test_frame_new_random (const TestVideo *video, TestPacking packing)
{
  g_autoptr (TestImage) image = test_image_new_random (video);
  return test_image_pack (image, packing);
}

void
test_frame_crop (GstBuffer *buffer, guint x, guint y, guint width, guint height)
{
  GstVideoCropMeta *meta = gst_buffer_add_video_crop_meta (buffer);
  *meta = (GstVideoCropMeta){ meta->meta, x, y, width, height };
}

static void
transfer_buffer (Transfer what, const TestImage *image, GstBuffer *buffer, guint slot)
{
  TestLayout layout = layout_of (&image->video, buffer);
  GstMapInfo map;
  /* Mapping a writable buffer would merge its memories. */
  g_autoptr (GstBuffer) keep_as_is = what == LOAD ? gst_buffer_ref (buffer) : NULL;
  test_assert (gst_buffer_map (buffer, &map, what == LOAD ? GST_MAP_READ : GST_MAP_WRITE),
      "cannot map the buffer");
  test_assert (map.size >= (slot + 1) * layout.size, "%s %dx%d needs %zu bytes; the buffer has %zu",
      image->video.format->name, image->video.width, image->video.height, (slot + 1) * layout.size,
      map.size);
  transfer (what, image, &layout, map.data + slot * layout.size);
  gst_buffer_unmap (buffer, &map);
}

void
test_image_write (const TestImage *image, GstBuffer *buffer)
{
  transfer_buffer (STORE, image, buffer, 0);
}

TestImage *
test_image_unpack_slot (const TestVideo *video, GstBuffer *buffer, guint slot)
{
  TestImage *image = test_image_new (video);
  transfer_buffer (LOAD, image, buffer, slot);
  return image;
}

TestImage *
test_image_unpack (const TestVideo *video, GstBuffer *buffer)
{
  return test_image_unpack_slot (video, buffer, 0);
}

void
test_assert_guards (const TestVideo *video, GstBuffer *buffer)
{
  TestLayout layout = layout_of (video, buffer);
  g_autoptr (TestImage) image = test_image_new (video);
  g_autofree gpointer copy = NULL;
  gsize size;
  gst_buffer_extract_dup (buffer, 0, gst_buffer_get_size (buffer), &copy, &size);
  g_assert_cmpuint (size, >=, layout.size);

  guint8 *bytes = copy;
  transfer (ERASE, image, &layout, bytes);
  for (gsize i = 0; i < size; i++)
    test_assert (
        bytes[i] == TEST_GUARD_BYTE, "byte %zu, outside the samples, is now %#x", i, bytes[i]);
}
