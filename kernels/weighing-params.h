/* How colours are weighed by alpha while they are filtered; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/pixel-params.h"

/* Sample i of an input covers the alpha samples from (first + i) << sub on, by axis. */
typedef struct
{
  int sub[2];
  int first[2];
} GpuWeighedGrid;

typedef struct GPU_ALIGNED
{
  GpuAddress alpha;
  /* Of component 0, and of components 1 and 2. */
  GpuWeighedGrid grids[2];
  int last[2];
  /* The first of two passes makes pairs of floats, a weighed sum and its weight, and the second
   * takes them. */
  int makes_pairs;
  int takes_pairs;
  /* What has no weight at all becomes this. */
  float black[3];
} GpuWeighing;
