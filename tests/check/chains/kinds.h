/* For each element: how to give it random settings, and what it must then put out.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "draw/canvas.h"
#include "model/scene.h"
#include "transform/scenario.h"
#include "warp/case.h"

#define MAX_SIDE 72
#define MAX_BOXES 3
#define MAX_INPUTS 3
#define N_FRAMES 24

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
    /* What a kind with few settings has chosen. */
    int choice;
  };
} Setting;

/* What a stage got for one frame, or for one slot of it, and what it made of that. */
typedef struct
{
  guint number;
  int n_inputs;
  const TestImage *inputs[MAX_INPUTS];
  /* Of the first input. */
  gboolean top_first;
  const TestImage *actual;
  /* How many more objects the output has than that input. */
  int new_objects;
} Shot;

typedef enum
{
  CHANGES_FORMAT = 1 << 0,
  CHANGES_SIZE = 1 << 1,
  MAKES_TENSORS = 1 << 2,
  BATCHES = 1 << 3,
  /* It makes one picture of several inputs, and gives it a time of its own. */
  COMPOSES = 1 << 4,
  MAKES_PROGRESSIVE = 1 << 5,
  /* These get an element before them that makes such input. */
  TAKES_GRAY = 1 << 6,
  TAKES_TENSORS = 1 << 7,
  HAS_MODEL = 1 << 8,
  HAS_NO_DEVICE = 1 << 9,

  /* It has request pads, at which frames wait. */
  AGGREGATES = BATCHES | COMPOSES,
} KindFlags;

typedef struct Kind Kind;
struct Kind
{
  const char *factory;
  KindFlags flags;
  /* Fills in the union, and returns all properties for test_set(). */
  char *(*vary) (const Kind *kind, Setting *setting);
  /* Fails unless the output is right. */
  void (*check) (const Setting *setting, const Shot *shot);
};

const Kind *kinds_find (const char *factory);
const Kind *kinds_pick (void);

/* Writes the files that the elements read, which are needed for as long as the result is kept.
 * Without ONNX Runtime, no kind with a model is picked, and the test counts as skipped. */
Folder *kinds_write_files (void);
