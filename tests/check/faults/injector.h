/* Decides which of the library's driver calls fail. A program that links this stands between the
 * library and both drivers.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

typedef enum
{
  /* Of device or page-locked memory. */
  CALL_ALLOCATE = 1 << 0,
  /* A copy, a fill or a launch. */
  CALL_WORK = 1 << 1,
  /* A wait for queued work, or a question about it. */
  CALL_WAIT = 1 << 2,
  /* Making a stream, an event, a program or a kernel, and ordering streams. */
  CALL_OTHER = 1 << 3,
  /* Of CUDAMemory, by gstreamer-cuda. */
  CALL_ALLOCATE_STOCK = 1 << 4,
  /* The library does without what this makes, so it fails only on a lost device. */
  CALL_OPTIONAL = 1 << 5,
} CallKind;

typedef enum
{
  /* One call that is no wait fails. */
  FAULT_REFUSAL,
  /* An allocation fails, and every later one. */
  FAULT_FULL_MEMORY,
  /* A call fails as on a lost device, and every later one. */
  FAULT_LOSS,
  /* Work is accepted and never done, from one call on, and only waits tell of it. */
  FAULT_SILENT_LOSS,
  /* An allocation of CUDAMemory fails, and every later one. */
  FAULT_FULL_CUDA_MEMORY,
  N_FAULTS,
} Fault;

/* Has the fault strike at the call number `position`, from 0, among those that it can strike. */
void injector_arm (Fault fault, guint position);
/* Returns the name of the call that was struck, or NULL if there were too few. */
const char *injector_disarm (void);

/* The rest is for the drivers' stand-ins. */

typedef enum
{
  VERDICT_PASS,
  /* Return success, and do nothing. */
  VERDICT_DROP,
  VERDICT_NO_MEMORY,
  VERDICT_REFUSE,
  VERDICT_LOST,
} Verdict;

Verdict injector_judge (const char *call, CallKind kind);
/* A device that is really lost touches no memory any more. This one has to be waited for. */
gboolean injector_has_lost_device (void);
