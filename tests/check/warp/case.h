/* One warp, set on the element and checked against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "support/support.h"
#include "warp-reference.h"

typedef struct
{
  TestVideo input, output;
  RefWarp warp;
  TestPacking packing;
} WarpCase;

/* All of the element's properties, for test_set(). */
char *warp_case_properties (const WarpCase *c);
/* Sets every property and both caps, and names the case in case the test fails. */
void warp_case_prepare (TestRig *rig, const WarpCase *c);
/* The element's output for @image, with the crop as a meta. */
TestImage *warp_case_process (TestRig *rig, const WarpCase *c, const TestImage *image);
/* Fails unless each sample is right for a position within 0.002 pixels of the reference's. */
void warp_case_assert (const WarpCase *c, const TestImage *image, const TestImage *actual);
/* Both of those, with noise. */
void warp_case_check (TestRig *rig, const WarpCase *c);

/* A random filter, border and geometry of any kind. */
RefWarp warp_random (const TestVideo *input, const TestVideo *output);
/* The same with random sizes and packing. */
WarpCase warp_case_random (const TestFormat *from, const TestFormat *to, int max_size);
