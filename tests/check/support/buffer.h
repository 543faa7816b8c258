/* Packs images into buffers of any layout, and unpacks them again.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "image.h"

/* Every byte of a packed buffer that is no sample. As a float it is NaN. */
#define TEST_GUARD_BYTE 0xff

typedef struct
{
  int strides[4];
  gsize offsets[4];
  gsize size;
} TestLayout;

typedef enum
{
  TEST_PACK_DEFAULT, /* default strides in one memory, with no video meta */
  TEST_PACK_SPLIT,   /* the same bytes, cut into several memories at random places */
  TEST_PACK_ALIGNED, /* a video meta with random strides and offsets, all multiples of 4 or of 16 */
  TEST_PACK_PADDED,  /* the same at any byte, in a memory that has an offset of its own */
  TEST_PACK_PLANES,  /* like PADDED, with a memory for each plane */
  TEST_PACK_RANDOM,  /* one of the above */
} TestPacking;

/* What a consumer assumes of a buffer without a video meta. */
TestLayout test_layout_default (const TestVideo *video);

/* System memory. A frame of interlace-mode=mixed gets the INTERLACED flag. */
GstBuffer *test_image_pack (const TestImage *image, TestPacking packing);
/* System memory with a video meta that states @layout. */
GstBuffer *test_image_pack_with_layout (const TestImage *image, const TestLayout *layout);
/* test_image_new_random(), packed. */
GstBuffer *test_frame_new_random (const TestVideo *video, TestPacking packing);
/* Adds a crop meta. */
void test_frame_crop (GstBuffer *buffer, guint x, guint y, guint width, guint height);
/* Writes into an existing buffer, such as one from a pool, by its video meta if it has one. */
void test_image_write (const TestImage *image, GstBuffer *buffer);

/* Reads by the buffer's video meta if it has one. A short buffer fails the test. */
TestImage *test_image_unpack (const TestVideo *video, GstBuffer *buffer);
/* Reads one slot of a batched tensor. */
TestImage *test_image_unpack_slot (const TestVideo *video, GstBuffer *buffer, guint slot);

/* Fails unless each byte outside the samples of a buffer from test_image_pack() is untouched. */
void test_assert_guards (const TestVideo *video, GstBuffer *buffer);
