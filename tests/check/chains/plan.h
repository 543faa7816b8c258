/* A random chain: its elements and links, and what each is set to as the frames go by.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kinds.h"

#define N_SCENES 4
/* The source, the elements with one more before each, and at most one sink for each of those. */
#define MAX_ELEMENTS 8
#define MAX_STAGES (2 * (2 * MAX_ELEMENTS + 1))

/* How a stage's output is kept until it is checked. Only the last makes the host wait for it. */
typedef enum
{
  TAP_HOLD, /* by a reference, so that the next element must not write to it */
  TAP_COPY, /* as a copy on the device, which leaves it writable */
  TAP_READ, /* as a copy made after the CPU has read it */
} Tap;

typedef struct
{
  const Kind *kind; /* NULL for the source, which has no input, and for a sink */
  int n_inputs, inputs[MAX_INPUTS];
  int queues[MAX_INPUTS]; /* the length of the queue before each input, or 0 for none */
  int n_consumers;
  gboolean tensor;
  /* The one format that it makes, for an element that takes no other, or NULL. */
  const TestFormat *format;
  Tap tap;
  Setting settings[N_SCENES];
  char *properties[N_SCENES];
} Stage;

typedef struct
{
  /* The source is the first, and each comes after its inputs. */
  int n_stages;
  Stage stages[MAX_STAGES];
  int scene_of[N_FRAMES];
  GstSample *frames[N_FRAMES];
  /* Whether the sinks wait for a frame in PAUSED, which takes a queue in each branch. */
  gboolean prerolls;
} Plan;

Plan *plan_new_random (void);
void plan_free (Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Plan, plan_free)

static inline gboolean
stage_is_sink (const Stage *stage)
{
  return stage->n_consumers == 0;
}

static inline gboolean
stage_has (const Stage *stage, KindFlags flag)
{
  return stage->kind && (stage->kind->flags & flag);
}

/* A launch line without properties. Stage N is called sN, and the caps filter after it fN. */
char *plan_describe (const Plan *plan);
/* What that filter lets through: only what the stage itself can choose. NULL if it has none. */
GstCaps *stage_filter_caps (const Stage *stage, int scene);
