/* A frame as float64 planes, one for each component, in the format's own units.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format.h"

typedef struct
{
  int width, height; /* 0 for a component that the format lacks */
  double *data;      /* dense rows */
  /* The width of the range of values, which scales the tolerance of float output. */
  double span;
} TestPlane;

/* Values are codes (0 to 1023 for P010) or floats. An expected image may hold unrounded and
 * unsaturated values. In P010 and P012, a fraction is what the unused low bits hold. */
typedef struct
{
  TestVideo video;
  TestPlane planes[4];
} TestImage;

/* All zero. */
TestImage *test_image_new (const TestVideo *video);
/* Noise over the whole code range, padding included; floats lie in -0.25 to 1.25. */
TestImage *test_image_new_random (const TestVideo *video);
/* One colour, opaque. Grey takes @first alone. */
TestImage *test_image_new_flat (const TestVideo *video, double first, double second, double third);
/* A pattern that differs in every sample from number to number, and repeats after
 * TEST_NUMBERED_PERIOD of them. Thread-safe. */
#define TEST_NUMBERED_PERIOD 223
TestImage *test_image_new_numbered (const TestVideo *video, guint number);
TestImage *test_image_copy (const TestImage *image);
void test_image_free (TestImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestImage, test_image_free)

/* The sample at (@x, @y) of a component's own grid. */
static inline double *
test_image_at (const TestImage *image, int component, int x, int y)
{
  const TestPlane *plane = &image->planes[component];
  return &plane->data[(gsize) y * plane->width + x];
}

/* The size of a component's grid; 0 if the format lacks it. */
int test_video_component_width (const TestVideo *video, int component);
int test_video_component_height (const TestVideo *video, int component);

/* Whether a row has no room for sample @x of a component, which then repeats the one before it.
 * That is the last V, in NV12_10LE32 and NV16_10LE32 at widths of 6n + 3, and in UYVP at widths of
 * 8n + 3. */
gboolean test_video_lacks_sample (const TestVideo *video, int component, int x);

/* The nearest to @code that a component holds, which may have fewer bits than the format's depth.
 */
double test_format_coarsen (const TestFormat *format, int component, double code);
/* What @format stores for @value: rounded and saturated, with NaN as 0, for integers. */
double test_format_quantize (const TestFormat *format, double value);
/* Quantizes every sample, as an element's output would be before the next one reads it. */
void test_image_quantize (TestImage *image);

guint16 test_half_from_double (double value);
double test_half_to_double (guint16 bits);
