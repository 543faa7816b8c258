/* One transform, set on an element and checked against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "reference/reference.h"
#include "support/support.h"

typedef struct
{
  TestVideo input, output;
  RefParams params;
  TestPacking packing;
} Scenario;

/* All properties of an element of that kind, for test_set(). */
char *scenario_properties (const char *factory, const Scenario *scenario);
/* Sets every property of @element that @params describes. */
void scenario_set_properties (GstElement *element, const RefParams *params);
/* Sets the properties and both caps, and names the scenario in case the test fails. */
void scenario_prepare (TestRig *rig, const Scenario *scenario);
/* The element's output for @image, which has been checked against the reference. */
TestImage *scenario_run (TestRig *rig, const Scenario *scenario, const TestImage *image);
/* Does so with noise. */
void scenario_check (TestRig *rig, const Scenario *scenario);

/* A frame of the default layout in which every byte is @value. */
GstBuffer *frame_of_bytes (const TestVideo *video, guint8 value);
/* Fails unless @buffer is the reference's result for that numbered frame. @params may be NULL. */
void assert_numbered (GstBuffer *buffer, guint number, const TestVideo *input,
    const TestVideo *output, const RefParams *params);

/* Random formats, sizes up to @max_size, and packing, with default properties. */
Scenario scenario_random (TestFormatSet inputs, TestFormatSet outputs, int max_size);
/* Each of these varies one more side of a scenario. */
void scenario_vary_filter (Scenario *scenario);
void scenario_vary_fit (Scenario *scenario);
void scenario_vary_crop (Scenario *scenario);
void scenario_vary_direction (Scenario *scenario);
void scenario_vary_color (Scenario *scenario);
void scenario_vary_aspect (Scenario *scenario);
void scenario_vary_numbers (Scenario *scenario);
/* Filter and colour always, and each of fit, crop and direction half of the time. */
void scenario_vary_all (Scenario *scenario);

/* A rectangle inside a frame of that size. */
RefRect random_rect (int width, int height);
