/* The tests' own table of pixel formats, and a stream's description to and from caps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/video/video.h>

typedef enum
{
  TEST_YUV,
  TEST_RGB,
  TEST_GRAY,
  TEST_BAYER,
} TestFamily;

typedef enum
{
  TEST_U8,
  TEST_S8,
  TEST_U16,
  TEST_F16,
  TEST_F32,
} TestSample;

/* Components are Y, U, V or R, G, B (grey and Bayer have only the first), then alpha. */
#define TEST_ALPHA 3

/* Where a component's samples lie in a row, counted in samples. A step of 0: it is absent. */
typedef struct
{
  int plane, offset, step;
} TestComponent;

/* A bit-packed row repeats a group of bytes, which is one number. Each component has `count` fields
 * in it, whose lowest bits are at `places`. A row ends with a whole word. */
typedef struct
{
  int bytes, word;
  struct
  {
    int bits, count, places[6];
  } fields[4];
} TestGroup;

typedef struct
{
  const char *name; /* as in caps; a tensor's is like "nchw-rgb-float32" */
  TestFamily family;
  TestSample sample;
  int depth;        /* significant bits of an integer sample */
  int sub_x, sub_y; /* luma pixels for each chroma sample */
  TestComponent components[4];
  int shift;       /* unused low bits */
  gboolean padded; /* the fourth component is padding, not alpha */
  gboolean tensor;
  gboolean big_endian;
  /* If set, a component's offset and step tell only that it exists. A field with fewer bits than
   * `depth` holds the nearest code of that depth. */
  const TestGroup *group;
} TestFormat;

/* Fails the test for an unknown name. */
const TestFormat *test_format (const char *name);

typedef enum
{
  TEST_FORMATS_INTEGER = 1 << 0, /* video/x-raw that the running GStreamer knows */
  TEST_FORMATS_FLOAT = 1 << 1,
  TEST_FORMATS_BAYER = 1 << 2,
  TEST_FORMATS_TENSOR = 1 << 3,
  /* Without this, a walk takes the common formats and a random few of the others, unless
   * GST_GPU_TEST_EVERY_FORMAT is 1. */
  TEST_FORMATS_EVERY = 1 << 4,
  TEST_FORMATS_RAW = TEST_FORMATS_INTEGER | TEST_FORMATS_FLOAT,
  TEST_FORMATS_INPUT = TEST_FORMATS_RAW | TEST_FORMATS_BAYER,
} TestFormatSet;

/* for (const TestFormat *f = NULL; (f = test_format_next (f, TEST_FORMATS_RAW));) */
const TestFormat *test_format_next (const TestFormat *previous, TestFormatSet set);
/* At least half of the picks are among the common formats. */
const TestFormat *test_format_random (TestFormatSet set);

/* Whether it is one of those that negotiation prefers. */
gboolean test_format_is_common (const TestFormat *format);
gboolean test_format_is_float (const TestFormat *format);
gboolean test_format_has_alpha (const TestFormat *format);
int test_format_sample_size (const TestFormat *format);
int test_format_n_planes (const TestFormat *format);
/* The nominal range: the code range of integers, 0 to 1 for floats. */
double test_format_min (const TestFormat *format);
double test_format_max (const TestFormat *format);

/* A stream. Zero in a field after the size means that the caps leave it out. */
typedef struct
{
  const TestFormat *format;
  int width, height;
  GstVideoColorMatrix matrix;
  GstVideoColorRange range;
  GstVideoChromaSite siting;
  GstVideoInterlaceMode interlace;
  int par_n, par_d;
  /* With a transfer, YUV must have its matrix and range too. */
  GstVideoTransferFunction transfer;
  GstVideoColorPrimaries primaries;
  int peak; /* the content's light level, in cd/m² */
} TestVideo;

TestVideo test_video (const char *format, int width, int height);
/* With each unknown field replaced by its default. */
TestVideo test_video_resolve (const TestVideo *video);
/* Gives YUV a random colorimetry and siting, or leaves them open. */
void test_video_vary_color (TestVideo *video, gboolean may_be_partial);
/* Caps at 30 frames a second. */
GstCaps *test_video_to_caps (const TestVideo *video);
/* Those caps as short text. */
char *test_video_describe (const TestVideo *video);
/* Of a tensor this describes one slot. Its caps do not tell BGR from RGB, nor the layouts apart at
 * some sizes, so @tensor_format gives the format expected; NULL means nchw-rgb-float32. */
TestVideo test_video_from_caps (const GstCaps *caps, const TestFormat *tensor_format);
