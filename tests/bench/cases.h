/* A conversion that is spelled out on the command line.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "check.h"

#define BENCH_CASE_SYNTAX "FORMAT:WxH:FORMAT:WxH[:PROPERTY=VALUE]..."

typedef struct
{
  const GstGpuFormat *format; /* NULL is a tensor */
  gint width, height;
  const gchar *data_type; /* of a tensor */
} BenchFrame;

typedef struct
{
  BenchFrame from, to;
  RefParams params;
} BenchCase;

/* In the order of GstVideoOrientationMethod. */
#define BENCH_N_DIRECTIONS 8
extern const gchar *const bench_directions[BENCH_N_DIRECTIONS + 1];

gboolean bench_case_parse (BenchCase *self, const gchar *text, GError **error);

/* Our element with its properties, in gst-launch's syntax. */
gchar *bench_case_make_chain (const BenchCase *self);

/* Whether the reference has the format, which a newer library's may lack. */
gboolean bench_format_is_known (const GstGpuFormat *format);
