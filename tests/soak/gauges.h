/* Follows the process's memory through the soak, and judges whether it is level.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

#define GAUGES_N_PERIODS 10

typedef enum
{
  /* Resident bytes, which include page-locked memory and all of a CPU device's. */
  GAUGE_HOST,
  /* Bytes and objects that the library holds of the driver. */
  GAUGE_PAGE_LOCKED,
  GAUGE_DEVICE,
  GAUGE_OBJECTS,
  /* The bytes in use on a discrete GPU, by the driver's own word; 0 on other devices. */
  GAUGE_WHOLE_GPU,
  N_GAUGES,
} Gauge;

/* Caches fill and start again, so each period keeps its highest readings. */
typedef struct
{
  GstGpuDevice *device;
  gint64 peaks[GAUGES_N_PERIODS][N_GAUGES];
} Gauges;

void gauges_read (Gauges *gauges, guint period);
void gauges_print (const Gauges *gauges);
/* Fails the test if the run's second half needed more than its first. The last argument
 * counts the frames of the slowest stream. */
void gauges_assert_level (const Gauges *gauges, guint n_streams, guint fewest_at_half_time);
