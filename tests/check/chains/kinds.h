/* For each element: how to give it random settings, and what it must then put out.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "draw/canvas.h"
#include "transform/scenario.h"
#include "warp/case.h"

#define MAX_SIDE 72
#define MAX_BOXES 3

typedef struct
{
  int mode, size, n_boxes;
  guint32 color;
  RefBox boxes[MAX_BOXES];
  const char *text; /* NULL shows the frame's time */
} Drawing;

typedef struct
{
  TestVideo input, output;
  /* Nothing computes with the output, so its floats may lie far outside their nominal range. */
  gboolean last;
  /* The element has nothing to do, and may pass its input on. */
  gboolean idle;
  union
  {
    RefParams params;
    RefWarp warp;
    Drawing drawing;
  };
} Setting;

typedef enum
{
  CHANGES_FORMAT = 1 << 0,
  CHANGES_SIZE = 1 << 1,
  MAKES_TENSORS = 1 << 2,
  BATCHES = 1 << 3,
} KindFlags;

typedef struct Kind Kind;
struct Kind
{
  const char *factory;
  KindFlags flags;
  /* Fills in the union, and returns all properties for test_set(). */
  char *(*vary) (const Kind *kind, Setting *setting);
  /* Fails unless @actual is right for frame @number. */
  void (*check) (
      const Setting *setting, guint number, const TestImage *input, const TestImage *actual);
};

#define N_KINDS 8
extern const Kind kinds[N_KINDS];

/* Writes the picture for gpuoverlay, which is needed for as long as the result is kept. */
TestFile *kinds_write_picture (void);
