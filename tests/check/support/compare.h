/* Compares images, exactly or at the accuracy that the elements promise.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "image.h"

typedef enum
{
  /* Integers within 1 code of the rounded expectation, float32 within 1e-4 of the expected plane's
   * span, float16 within that plus one unit in the last place. Padding bytes are exact. */
  TEST_CLOSE,
  /* Equal to the expectation as the format stores it. */
  TEST_EXACT,
  /* Within 1 code once both are rounded to 255 steps of their range, as tone mapping promises. */
  TEST_8_BITS,
} TestMatch;

/* NULL if the images match, else a description of where and by how much they differ. */
char *test_image_difference (const TestImage *actual, const TestImage *expected, TestMatch match);

void test_assert_image_at (const char *file, int line, const TestImage *actual,
    const TestImage *expected, TestMatch match);
#define test_assert_close(actual, expected) \
  test_assert_image_at (__FILE__, __LINE__, actual, expected, TEST_CLOSE)
#define test_assert_exact(actual, expected) \
  test_assert_image_at (__FILE__, __LINE__, actual, expected, TEST_EXACT)

/* In decibels over the colour components, with the expected planes' span as the peak. */
double test_image_psnr (const TestImage *actual, const TestImage *expected);
